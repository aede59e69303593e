"""Step 5: moves particles by their velocities, and as their effects' fields of motion say."""
