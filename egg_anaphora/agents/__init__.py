"""Agents and channels beyond the paper's, and the choice among them by flag."""
