"""What agents are made of, and how they are spoken to."""
