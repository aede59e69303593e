"""Shipping a game: the native module, and PyInstaller's hook."""
