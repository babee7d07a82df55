"""The report's sections about sentences."""
