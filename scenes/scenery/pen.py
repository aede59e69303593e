"""Draws anti-aliased shapes, by drawing them large and shrinking the result."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np
import pygame

Point = tuple[float, float] | pygame.Vector2
Color = str | pygame.Color
_SUPERSAMPLING = 3


class Pen:
    """Draws shapes on a Surface that is `scale` times as large as the picture.

    Coordinates, lengths and `size` are in the picture's pixels.
    """

    def __init__(self, surface: pygame.Surface, scale: int) -> None:
        self._surface, self._scale = surface, scale
        self.size = (surface.get_width() // scale, surface.get_height() // scale)

    def polygon(self, color: Color, points: Sequence[Point]) -> None:
        scaled = [(x * self._scale, y * self._scale) for x, y in points]
        pygame.draw.polygon(self._surface, color, scaled)

    def ellipse(self, color: Color, center: Point, radius_x: float, radius_y: float) -> None:
        box = (center[0] - radius_x, center[1] - radius_y, 2 * radius_x, 2 * radius_y)
        pygame.draw.ellipse(self._surface, color, [self._scale * each for each in box])

    def stroke(
        self, color: Color, points: Sequence[Point], width: float, end_width: float = 0
    ) -> None:
        """Draw a line with round joints, which narrows to `end_width` if that is given."""
        radii = np.linspace(width, end_width or width, len(points)) / 2
        for n, (point, radius) in enumerate(zip(points, radii, strict=True)):
            self.ellipse(color, point, radius, radius)
            if n and point != points[n - 1]:
                a, b = pygame.Vector2(points[n - 1]), pygame.Vector2(point)
                side = (b - a).normalize().rotate(90)
                at_a, at_b = side * radii[n - 1], side * radius
                self.polygon(color, [a + at_a, b + at_b, b - at_b, a - at_a])


@contextlib.contextmanager
def smooth_pen(surface: pygame.Surface) -> Iterator[Pen]:
    """A pen that anti-aliases. What it draws reaches the Surface when the block ends."""
    enlarged = pygame.transform.scale_by(surface, _SUPERSAMPLING)
    yield Pen(enlarged, _SUPERSAMPLING)
    pygame.transform.smoothscale(enlarged, surface.get_size(), surface)
