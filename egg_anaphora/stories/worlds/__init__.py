"""Who is mentioned when, and what the agents remember of it. No torch."""
