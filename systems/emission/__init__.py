"""Step 3, emission: generators queue spawn requests, and the spawner makes particles of them."""
