"""Playable demos, one in each module, and the presets. They use only the public API.

A demo is found by its module's name, so what the demos share is in the package `scenery`.
"""
