"""Settings, the run folder, training, generations and sweeps, for either subject."""
