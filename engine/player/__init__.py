"""Plays a demo in a window, or takes its picture."""
