"""Step 1: moves each entity to where its Transform, or what it follows, says."""
