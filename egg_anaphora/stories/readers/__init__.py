"""Mentions from corpora and tables. No torch."""
