"""Run folders, their formats and migrations."""
