"""A file for each kind of agent, under its name. What they share is in parts/."""
