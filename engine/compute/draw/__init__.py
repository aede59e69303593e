"""Builds and draws the quads and triangles of whatever is on the GPU, without reading it back."""
