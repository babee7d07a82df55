"""The report's sections about stories."""
