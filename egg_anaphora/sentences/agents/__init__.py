"""Agents that read and say sentences."""
