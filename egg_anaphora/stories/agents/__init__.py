"""Agents that read a story's cards."""
