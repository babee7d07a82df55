"""One run from start to finish: its agents, optimiser, callbacks, checkpoints and display."""
