"""End layers that the agents are made of."""
