"""Turns particles, blades and debug outlines into batches of quads and triangles."""
