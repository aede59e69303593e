"""Step 7: spring points, and the particles that they are drawn as."""
