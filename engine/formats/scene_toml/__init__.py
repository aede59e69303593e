"""Reads and writes tuftfx's own TOML files."""
