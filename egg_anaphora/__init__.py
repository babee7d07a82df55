"""Does anaphora emerge between neural agents? A game for EGG, and a test."""
