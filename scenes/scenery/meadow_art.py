"""The meadow demo's flower images, and its backdrop: the view from a hill."""

import random

import pygame

from tuftfx.scenes.scenery import landscape
from tuftfx.scenes.scenery.pen import Pen, smooth_pen

HORIZON, SUN = 230, (250, 138)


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
    """Draw the sky, the far hills and the lake, and the hilltop that the grass stands on."""
    width = surface.get_width()
    for y in range(HORIZON):
        t = y / HORIZON
        blue = pygame.Color("#4584cc").lerp("#a4c4dc", min(1.7 * t, 1))
        surface.fill(blue.lerp("#f8c490", min(1.25 * t, 1) ** 2.5), (0, y, width, 1))
    landscape.glow(surface, SUN, 420, "#44280c", aspect=1.6)
    landscape.glow(surface, SUN, 90, "#303038")
    clouds = ((690, 104, 300), (90, 74, 190), (450, 62, 130), (900, 140, 170))
    for seed, (x, y, cloud_width) in enumerate(clouds):
        landscape.cloud(surface, (x, y), cloud_width, ("#fff6e4f0", "#f0dcdce0"), seed)
    with smooth_pen(surface) as pen:
        pen.ellipse("#fffdf0", SUN, 27, 27)
        landscape.hill(pen, "#b4aec0", landscape.ridge(186, 22, 560, 12))
        landscape.hill(pen, "#8fa0b0", landscape.ridge(216, 12, 430, 5))
        landscape.forest(pen, "#6f948e", landscape.ridge(246, 6, 600, 2), 13, 2)
        pen.ellipse("#a8c8d4", (300, 274), 330, 21)
        for n in range(6):  # the sun's reflection
            pen.ellipse("#fff4d8", (SUN[0] + n % 3 * 7 - 7, 257 + 4.4 * n), 22 + n * 13 % 25, 1.1)
        _draw_slope(pen, ("#94b068", "#5a8a66"), level=278, tilt=-0.075, trees=9)
        _draw_slope(pen, ("#729c4c", "#3f7450"), level=312, tilt=0.05, trees=15)
        for step in range(40):  # the ground under the grass darkens as it comes nearer
            soil = pygame.Color("#74903a").lerp("#123426", (step / 39) ** 0.6)
            pen.ellipse(soil, (width / 2, 706 + 6 * step), 1050, 400)
    landscape.glow(surface, (SUN[0], 210), 380, "#4a3410", aspect=2)


def _draw_slope(
    pen: Pen, colors: tuple[str, str], *, level: int, tilt: float, trees: float
) -> None:
    """Draw a green slope with copses on it. `trees` is about half of their height."""
    rng, ridge = random.Random(level), landscape.ridge(level, 9, 520, 3)

    def skyline(x: float) -> float:
        return ridge(x + 9 * level) + tilt * (x - pen.size[0] / 2)

    landscape.hill(pen, colors[0], skyline)
    for _ in range(5):
        middle = rng.uniform(0, pen.size[0])
        for _ in range(6):
            x = rng.gauss(middle, 2 * trees)
            landscape.pine(pen, colors[1], (x, skyline(x) + 3), trees * rng.uniform(1.4, 2.6), rng)
