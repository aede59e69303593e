"""Step 3: generators place orders for births, and the nursery fills them."""
