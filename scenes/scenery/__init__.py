"""What the demos need beside particles: backdrops, images, text, meshes and keyboard input.

Each `NAME_art` module belongs to the demo of that name, and the others are shared.
"""
