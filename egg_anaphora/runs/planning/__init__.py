"""What a run will be: what it starts from, its settings and its folder. Nothing is written."""
