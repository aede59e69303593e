"""Makes small images from rows of letters."""

from collections.abc import Mapping

import pygame


def image_from_text(text: str, palette: Mapping[str, str]) -> pygame.Surface:
    """An image with a pixel for each letter. A letter that is not in the palette is clear."""
    rows = text.split()
    image = pygame.Surface((len(rows[0]), len(rows)), pygame.SRCALPHA)
    for y, row in enumerate(rows):
        for x, letter in enumerate(row):
            image.set_at((x, y), palette.get(letter, (0, 0, 0, 0)))
    return image
