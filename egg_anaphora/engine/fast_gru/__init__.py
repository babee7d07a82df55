"""The tuned path: the engine's GRU agents, computed faster."""
