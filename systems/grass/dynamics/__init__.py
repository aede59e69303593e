"""The forces on a blade, and how it swings under them."""
