"""Gets a game ready for machines that have no Python.

`linking` builds the native module, so that the game needs no numba. `freezing` knows what a frozen
game must carry, and the files in `hooks/` tell that to PyInstaller.
"""
