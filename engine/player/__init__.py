"""The window: a gallery of the demos, and a player that reloads, tunes and records a scene."""
