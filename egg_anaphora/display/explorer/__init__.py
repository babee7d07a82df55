"""One run's page, with its agents behind it. See docs/explore.md."""
