"""The fireflies game's images: its clearing by night and at dawn, its jar and its spiders."""

import math
import random

import pygame

import tuftfx as fx
from tuftfx.scenes.scenery import landscape
from tuftfx.scenes.scenery.pen import Pen, smooth_pen

JAR = pygame.Rect(792, 214, 92, 118)
JAR_WALL = [(-38, -59), (-35, -46), (-46, -32), (-46, 59)]
JAR_OUTLINE = [*JAR_WALL, *((-x, y) for x, y in reversed(JAR_WALL))]


def draw_clearing(surface: pygame.Surface) -> None:
    """Draw the clearing by moonlight."""
    landscape.stars(surface, 520, 380, seed=6)
    landscape.glow(surface, (170, 400), 420, "#3c6c58")
    _draw_land(surface, "#d4ecd0", ("#184e58", "#103c48", "#0a2c36"))


def dawn_image() -> pygame.Surface:
    """The same clearing at sunrise, to fade in as the night runs out."""
    surface = pygame.Surface(fx.Scene.size, pygame.SRCALPHA)  # without it, an alpha of 255 is slow
    for y in range(surface.get_height()):
        t = min(y / 440, 1)
        color = pygame.Color("#1c2458").lerp("#a04c80", t).lerp("#ff9860", t**3.5)
        surface.fill(color, (0, y, surface.get_width(), 1))
    landscape.glow(surface, (170, 400), 380, "#806020")
    _draw_land(surface, "#fff0b0", ("#7a4470", "#483460", "#202848"))
    return surface


def _draw_land(surface: pygame.Surface, orb_color: str, hill_colors: tuple[str, str, str]) -> None:
    """Draw the moon or the sun, the hills from far to near, and the tree that holds the jar."""
    with smooth_pen(surface) as pen:
        pen.ellipse(orb_color, (170, 392), 58, 58)
        landscape.hill(pen, hill_colors[0], landscape.ridge(424, 22, 700, 3))
        landscape.forest(pen, hill_colors[1], landscape.ridge(478, 14, 520, 8), 48, 3)
        landscape.forest(pen, hill_colors[2], landscape.ridge(548, 8, 420, 1), 96, 6)
        _draw_tree(pen)


def _draw_tree(pen: Pen) -> None:
    rng, bark = random.Random(7), "#04141a"
    pen.stroke(bark, [(975, 620), (960, 420), (966, 240), (950, 90), (960, -20)], 110, 56)
    bough = [(950, 130), (890, 84), (838, 72), (770, 48), (700, 44), (630, 18)]
    pen.stroke(bark, bough, 30, 5)
    for side in (-35, 35):
        pen.stroke("#7a8a70", [(JAR.centerx, 82), (JAR.centerx + side, JAR.top + 6)], 1.2)
    for color, count in (("#0a2a2e", 420), (bark, 520)):
        for _ in range(count):
            x = 980 - 400 * rng.random() ** 1.3
            y = rng.uniform(-20, 8 + 0.17 * (x - 580) + 14 * math.sin(x / 23))
            along = pygame.Vector2(rng.uniform(14, 26), 0).rotate(rng.uniform(20, 170))
            across = along.rotate(90) * 0.24
            leaf = [along * t + across * w for t, w in ((0, 0), (0.4, 1), (1, 0), (0.4, -1))]
            pen.polygon(color, [(x + point.x, y + point.y) for point in leaf])


def jar_image() -> pygame.Surface:
    image = pygame.Surface(JAR.inflate(12, 12).size, pygame.SRCALPHA)
    image.fill("#b0f0e800")
    x, y = image.get_rect().center
    outline = [(x + dx, y + dy) for dx, dy in JAR_OUTLINE]
    with smooth_pen(image) as pen:
        pen.polygon("#b0f0e818", outline)
        pen.stroke("#b0f0e8a0", outline, 2.5)
        pen.stroke("#ffffff50", [(x - 35, y - 22), (x - 35, y + 30)], 5)
        pen.stroke("#c8a870", [(x - 36, y - 49), (x + 36, y - 49)], 3)
    return image


def spider_image() -> pygame.Surface:
    image = pygame.Surface((40, 40), pygame.SRCALPHA)
    legs = (((8, 8), (10, 2)), ((12, 14), (18, 11)), ((12, 24), (17, 31)), ((7, 29), (8, 38)))
    with smooth_pen(image) as pen:
        for side in (-1, 1):
            for knee_and_foot in legs:
                joints = [(20 + side * x, y) for x, y in knee_and_foot]
                pen.stroke("#02080c", [(20, 22), *joints], 2, 1)
        pen.ellipse("#02080c", (20, 16), 6.5, 8)
        pen.ellipse("#02080c", (20, 26), 4.5, 4.5)
        for x in (18, 22):
            pen.ellipse("#ff6a50", (x, 27), 1.3, 1.3)
    return image
