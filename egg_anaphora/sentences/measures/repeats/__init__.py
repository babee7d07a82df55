"""The parts of the anaphora test. decision.py gives the method."""
