"""Playable demos, one in each module. They use only the public API."""
