"""The window: a gallery of the demos, and a player that reloads, tunes and records a scene.

`play.py` has the loop and the keys. `playback.py` has all of playing that needs no window.
"""
