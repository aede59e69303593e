"""Where each blade stands, and its size, shape and colour."""
