"""Still water, which mirrors the scenery and the particles above it."""

import math
import random
from typing import Any

import numpy as np
import pygame

import tuftfx as fx


class Water:
    """Reflecting water that fills a picture below the y `level`.

    `squash` multiplies the height of the particles' reflections.
    """

    def __init__(self, size: tuple[int, int], level: int, color: str, squash: float = 1) -> None:
        (width, height), self._level = size, level
        flip = np.diag([1.0, -squash, 1, 1])
        flip[1, 3] = level * (1 + squash)
        pixels = np.diag([2 / width, -2 / height, -1, 1])
        pixels[:2, 3] = -1, 1
        self._mirror = fx.MatrixCamera(flip, pixels)
        self._ripples = _ripple_image(width, height - level, pygame.Color(color))

    def reflect_scenery(self, surface: pygame.Surface) -> None:
        """Mirror the backdrop into the water. Call it last in `draw_backdrop`."""
        width, height = surface.get_size()
        for depth in range(height - self._level):
            row = surface.subsurface((0, self._level - 1 - depth, width, 1)).copy()
            sway = (1 + depth / 16) * math.sin(depth * 1.1 + 3 * math.sin(depth / 4))
            for x in (0, round(sway)):
                surface.blit(row, (x, self._level + depth))

    def reflect(self, canvas: fx.Canvas, world: fx.World, **options: Any) -> None:
        """Draw a world upside down, and the ripples over that. The options are `World.draw`'s."""
        canvas.draw(world, camera=self._mirror, **options)
        canvas.blit(self._ripples, (0, self._level))


def _ripple_image(width: int, height: int, color: pygame.Color) -> pygame.Surface:
    image, rng = pygame.Surface((width, height), pygame.SRCALPHA), random.Random(1)
    for y in range(height):
        color.a = 80 + 110 * y // height
        image.fill(color, (0, y, width, 1))
        color.a += 45
        for _ in range(9):
            image.fill(color, (rng.uniform(-20, width), y, rng.uniform(10, 30 + y), 1))
    return image
