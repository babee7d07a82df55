"""Measures of a table of mentions, or of the agents that told it. No torch."""
