"""Where the simulation keeps its numbers."""
