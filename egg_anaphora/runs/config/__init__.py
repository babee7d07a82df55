"""Settings, recipes and flags. No torch."""
