"""Step 5: moves particles by their velocities and along their orbits."""
