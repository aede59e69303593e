"""Draws the skies, hills and trees that several demos have in their backdrops.

Lengths are in pixels, with y down.
"""

import math
import random
from collections.abc import Callable, Sequence

import numpy as np
import pygame

from tuftfx.scenes.scenery.pen import Pen, Point, smooth_pen

Skyline = Callable[[float], float]  # the y at each x


def stars(surface: pygame.Surface, count: int, bottom: int, seed: int) -> None:
    """Scatter stars from the top of the Surface, fading into the sky toward the y `bottom`."""
    rng = random.Random(seed)
    for _ in range(count):
        x, y = rng.randrange(surface.get_width()), rng.randrange(bottom)
        brightness = (0.15 + 0.85 * rng.random() ** 4) * (1 - y / bottom) ** 0.6
        surface.set_at((x, y), surface.get_at((x, y)).lerp("#f4f0ff", brightness))
        if brightness > 0.7:
            glow(surface, (x, y), 5, "#303850")


def glow(
    surface: pygame.Surface, center: Point, radius: float, color: str, aspect: float = 1
) -> None:
    """Add light that fades to nothing at `radius`. It is `aspect` times as wide as it is tall."""
    area = pygame.Rect(0, 0, 2 * radius + 1, 2 * radius / aspect + 1)
    area.center = (round(center[0]), round(center[1]))
    area = area.clip(surface.get_rect())
    x, y = np.ogrid[area.left : area.right, area.top : area.bottom]
    falloff = np.clip(1 - np.hypot(x - center[0], (y - center[1]) * aspect) / radius, 0, 1) ** 2.4
    dither = np.random.default_rng(1).random(falloff.shape) * (falloff > 0)  # against banding
    light = falloff[..., None] * tuple(pygame.Color(color))[:3] + dither[..., None]
    image = pygame.surfarray.make_surface(light.clip(0, 255).astype(np.uint8))
    surface.blit(image, area, special_flags=pygame.BLEND_RGB_ADD)


def ridge(level: float, height: float, length: float, seed: int) -> Skyline:
    """A random skyline.

    Its hills are about `length` apart, and rise and fall about `height` from the y `level`.
    """
    rng = random.Random(seed)
    waves = [(2.1**n * math.tau / length, 0.45**n, rng.uniform(0, math.tau)) for n in range(5)]
    return lambda x: level + height * sum(a * math.sin(k * x + phase) for k, a, phase in waves)


def hill(pen: Pen, color: str, skyline: Skyline) -> None:
    """Fill everything below a skyline."""
    crest = [(x, skyline(x)) for x in range(0, pen.size[0] + 3, 3)]
    pen.polygon(color, [*crest, pen.size, (0, pen.size[1])])


def pine(pen: Pen, color: str, foot: Point, height: float, rng: random.Random) -> None:
    """Draw the silhouette of a pine tree that stands on `foot`."""
    x, y = foot
    tiers = max(int(height**0.58), 4)
    pen.polygon(color, [(x - height / 50, y + 4), (x, y - height), (x + height / 50, y + 4)])
    for tier in range(1, tiers + 1):
        down, gap = 0.9 * height * tier / tiers, height / tiers
        top = (x, max(y - height + down - 2.1 * gap, y - height))
        for side in (-1, 1):
            reach = side * (0.012 * height + 0.21 * down) * rng.uniform(0.72, 1.15)
            low = y - height + down + rng.uniform(-0.2, 0.2) * gap
            bough = [(0.45, -0.75), (1, 0), (0.7, -0.1), (0.6, 0.12), (0.35, -0.1), (0, 0.1)]
            pen.polygon(color, [top, *((x + reach * out, low + gap * dy) for out, dy in bough)])


def forest(pen: Pen, color: str, skyline: Skyline, height: float, seed: int) -> None:
    """Draw a hill that is crowned with pines of about this height."""
    rng, x = random.Random(seed), 0.0
    hill(pen, color, skyline)
    while x < pen.size[0]:
        pine(pen, color, (x, skyline(x) + height / 8), height * rng.uniform(0.55, 1.2), rng)
        x += height * rng.uniform(0.08, 0.36)


def crescent(pen: Pen, color: str, center: Point, radius: float) -> None:
    """Draw a crescent moon."""
    arc = [pygame.Vector2(0, radius).rotate(6 * n) for n in range(31)]
    outline = [*arc, *(pygame.Vector2(0.42 * point.x, point.y) for point in reversed(arc))]
    pen.polygon(color, [point.rotate(-28) + center for point in outline])


def cloud(
    surface: pygame.Surface, center: Point, width: int, colors: Sequence[str], seed: int
) -> None:
    """Draw a cloud with a flat base at `center`. The colours are of its lit edge and its body."""
    image, rng = pygame.Surface((width, width // 3), pygame.SRCALPHA), random.Random(seed)
    image.fill(colors[0][:7] + "00")
    base = image.get_height()
    swells = [0.03 + 0.11 * math.sin(n * math.pi / 11) ** 2 for n in range(12)]
    radii = [width * rng.uniform(0.6, 1.2) * swell for swell in swells]
    with smooth_pen(image) as pen:
        for drop, color in enumerate(colors):
            for n, radius in enumerate(radii):
                x = width * (0.06 + 0.88 * n / 11) + drop * radius / 5
                pen.ellipse(color, (x, base + (drop - 1) * radius / 3), 1.3 * radius, radius)
    surface.blit(image, image.get_rect(midbottom=center))
