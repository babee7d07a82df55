"""What `sweep` is made of: grids, the plan, and two ways to run it. Only workers import torch."""
