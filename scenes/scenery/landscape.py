"""Landscape that several demos paint behind their particles."""

import contextlib
import math
import random
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pygame

Point = tuple[float, float]
Paint = str | pygame.Color
_FINER = 3


class Pen:
    """Draws in a Surface's own pixels, on a finer one."""

    def __init__(self, surface: pygame.Surface, zoom: int) -> None:
        self._surface, self._zoom = surface, zoom

    def polygon(self, color: Paint, points: Sequence[Point]) -> None:
        pygame.draw.polygon(
            self._surface, color, [(x * self._zoom, y * self._zoom) for x, y in points]
        )

    def ellipse(self, color: Paint, center: Point, across: float, down: float) -> None:
        box = (center[0] - across, center[1] - down, 2 * across, 2 * down)
        pygame.draw.ellipse(self._surface, color, [self._zoom * each for each in box])

    def stroke(
        self, color: Paint, points: Sequence[Point], width: float, end_width: float = 0
    ) -> None:
        """A line with round joints, which narrows to `end_width` if that is given."""
        radii = np.linspace(width, end_width or width, len(points)) / 2
        for n, (point, radius) in enumerate(zip(points, radii, strict=True)):
            self.ellipse(color, point, radius, radius)
            if n and point != points[n - 1]:
                a, b = pygame.Vector2(points[n - 1]), pygame.Vector2(point)
                side = (b - a).normalize().rotate(90)
                ends = (
                    a + side * radii[n - 1],
                    b + side * radius,
                    b - side * radius,
                    a - side * radii[n - 1],
                )
                self.polygon(color, [(end.x, end.y) for end in ends])


@contextlib.contextmanager
def smooth_pen(surface: pygame.Surface) -> Iterator[Pen]:
    """What is drawn with it reaches the Surface, with soft edges, when the block ends."""
    fine = pygame.transform.scale_by(surface, _FINER)
    yield Pen(fine, _FINER)
    pygame.transform.smoothscale(fine, surface.get_size(), surface)


def stars(surface: pygame.Surface, count: int, lowest: int, seed: int) -> None:
    """They fade into the sky toward `lowest`."""
    dice = random.Random(seed)
    for _ in range(count):
        x, y = dice.randrange(surface.get_width()), dice.randrange(lowest)
        brightness = (0.15 + 0.85 * dice.random() ** 4) * (1 - y / lowest) ** 0.6
        surface.set_at((x, y), surface.get_at((x, y)).lerp("#f4f0ff", brightness))
        if brightness > 0.7:
            glow(surface, (x, y), 5, "#303850")


def glow(
    surface: pygame.Surface, center: Point, radius: float, color: str, flat: float = 1
) -> None:
    """Add light that fades to nothing at `radius`. It is `flat` times as wide as it is tall."""
    area = pygame.Rect(0, 0, 2 * radius + 1, 2 * radius / flat + 1)
    area.center = (round(center[0]), round(center[1]))
    area = area.clip(surface.get_rect())
    x, y = np.ogrid[area.left : area.right, area.top : area.bottom]
    share = np.clip(1 - np.hypot(x - center[0], (y - center[1]) * flat) / radius, 0, 1) ** 2.4
    grain = np.random.default_rng(1).random(share.shape) * (share > 0)  # hides the bands
    light = share[..., None] * tuple(pygame.Color(color))[:3] + grain[..., None]
    image = pygame.surfarray.make_surface(light.clip(0, 255).astype(np.uint8))
    surface.blit(image, area, special_flags=pygame.BLEND_RGB_ADD)


def ridge(level: float, height: float, length: float, seed: int) -> Callable[[float], float]:
    """The y of a skyline at each x. Its hills are about `length` apart."""
    dice = random.Random(seed)
    waves = [(2.1**n * math.tau / length, 0.45**n, dice.uniform(0, math.tau)) for n in range(5)]
    return lambda x: level + height * sum(size * math.sin(k * x + at) for k, size, at in waves)


def hill(pen: Pen, color: str, skyline: Callable[[float], float], size: tuple[int, int]) -> None:
    crest = [(x, skyline(x)) for x in range(0, size[0] + 3, 3)]
    pen.polygon(color, [*crest, size, (0, size[1])])


def pine(pen: Pen, color: str, foot: Point, height: float, dice: random.Random) -> None:
    x, y = foot
    tiers = max(int(height**0.58), 4)
    pen.polygon(color, [(x - height / 50, y + 4), (x, y - height), (x + height / 50, y + 4)])
    for tier in range(1, tiers + 1):
        down, gap = 0.9 * height * tier / tiers, height / tiers
        top = (x, max(y - height + down - 2.1 * gap, y - height))
        for side in (-1, 1):
            reach = side * (0.012 * height + 0.21 * down) * dice.uniform(0.72, 1.15)
            low = y - height + down + dice.uniform(-0.2, 0.2) * gap
            bough = [(0.45, -0.75), (1, 0), (0.7, -0.1), (0.6, 0.12), (0.35, -0.1), (0, 0.1)]
            pen.polygon(color, [top, *((x + reach * out, low + gap * dy) for out, dy in bough)])


def forest(
    pen: Pen,
    color: str,
    skyline: Callable[[float], float],
    size: tuple[int, int],
    height: float,
    seed: int,
) -> None:
    """A hill that is crowned with pines of about a height."""
    dice, x = random.Random(seed), 0.0
    hill(pen, color, skyline, size)
    while x < size[0]:
        pine(pen, color, (x, skyline(x) + height / 8), height * dice.uniform(0.55, 1.2), dice)
        x += height * dice.uniform(0.08, 0.36)


def crescent(pen: Pen, color: str, center: Point, radius: float) -> None:
    arc = [pygame.Vector2(0, radius).rotate(6 * n) for n in range(31)]
    outline = [*arc, *(pygame.Vector2(0.42 * point.x, point.y) for point in reversed(arc))]
    pen.polygon(
        color, [(center[0] + p.x, center[1] + p.y) for p in (p.rotate(-28) for p in outline)]
    )


def cloud(
    surface: pygame.Surface, center: Point, width: int, colors: Sequence[str], seed: int
) -> None:
    """A heap with a flat base. The colours are of its lit edge and of its body."""
    image, dice = pygame.Surface((width, width // 3), pygame.SRCALPHA), random.Random(seed)
    image.fill(colors[0][:7] + "00")
    base = image.get_height()
    heaps = [
        (
            width * (0.06 + 0.88 * n / 11),
            width * dice.uniform(0.6, 1.2) * (0.03 + 0.11 * math.sin(n * math.pi / 11) ** 2),
        )
        for n in range(12)
    ]
    with smooth_pen(image) as pen:
        for drop, color in enumerate(colors):
            for x, radius in heaps:
                pen.ellipse(
                    color,
                    (x + drop * radius / 5, base + (drop - 1) * radius / 3),
                    1.3 * radius,
                    radius,
                )
    surface.blit(image, image.get_rect(midbottom=center))
