"""The meadow demo's flower images, and its backdrop: the view down a valley."""

import random

import pygame

from tuftfx.scenes.scenery import landscape
from tuftfx.scenes.scenery.pen import Pen, smooth_pen

HORIZON, SUN = 212, (250, 118)


def flower_image(petal: str, heart: str, petals: int) -> pygame.Surface:
    """A flower on its stalk, to use as a blade's texture. `petal` and `heart` are colours."""
    image = pygame.Surface((36, 128), pygame.SRCALPHA)
    image.fill(petal + "00")
    with smooth_pen(image) as pen:
        pen.stroke("#4d9a3a", [(18, 127), (18, 16)], 2.6)
        reach = 17 - 36 / petals
        for n in range(petals):
            offset = pygame.Vector2(reach, 0).rotate(360 * n / petals - 90)
            color = pygame.Color(petal).lerp(heart, 0.09 - 0.09 * offset.y / reach)
            tip = (18 + offset.x, 15 + 0.75 * offset.y)
            pen.stroke(color, [(18, 15), tip], 2, 72 / petals)
        pen.ellipse(heart, (18, 15), 4.4, 3.4)
    return image


def draw_valley(surface: pygame.Surface) -> None:
    """Draw the sky, the far hills and woods, and the ground that the grass stands on."""
    width = surface.get_width()
    for y in range(HORIZON):
        t = y / HORIZON
        blue = pygame.Color("#4584cc").lerp("#a4c4dc", min(1.7 * t, 1))
        surface.fill(blue.lerp("#f8c490", min(1.25 * t, 1) ** 2.5), (0, y, width, 1))
    landscape.glow(surface, SUN, 420, "#44280c", aspect=1.6)
    landscape.glow(surface, SUN, 90, "#303038")
    clouds = ((690, 90, 300), (90, 64, 190), (450, 52, 130), (900, 122, 170))
    for seed, (x, y, cloud_width) in enumerate(clouds):
        landscape.cloud(surface, (x, y), cloud_width, ("#fff6e4f0", "#f0dcdce0"), seed)
    with smooth_pen(surface) as pen:
        pen.ellipse("#fffdf0", SUN, 27, 27)
        landscape.hill(pen, "#b4aec0", landscape.ridge(164, 20, 560, 12))
        landscape.hill(pen, "#94a2b4", landscape.ridge(190, 10, 430, 5))
        landscape.forest(pen, "#7c9c98", landscape.ridge(HORIZON - 4, 3, 600, 2), 10, 2)
        _draw_copses(pen)
    for y in range(HORIZON, surface.get_height()):  # the ground darkens as it comes nearer
        lit = pygame.Color("#c0c87c").lerp("#5c8838", min((y - HORIZON) / 80, 1))
        surface.fill(lit.lerp("#123426", min(max(y - HORIZON - 60, 0) / 130, 1)), (0, y, width, 1))
    landscape.glow(surface, (SUN[0], HORIZON - 20), 380, "#4a3410", aspect=2)


def _draw_copses(pen: Pen) -> None:
    """Draw the clumps of trees at the far edge of the meadow."""
    rng = random.Random(7)
    for middle, height in ((40, 30), (520, 20), (640, 26), (880, 38)):
        for color in ("#648c7c", "#4f7c68"):
            for _ in range(7):
                foot = (rng.gauss(middle, height), HORIZON + 2)
                landscape.pine(pen, color, foot, height * rng.uniform(0.55, 1.1), rng)
