"""Measures of a language: arrays in, numbers out. NumPy and SciPy, no torch."""
