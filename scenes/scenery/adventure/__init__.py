"""The level, characters, art and effects of the adventure demo."""
