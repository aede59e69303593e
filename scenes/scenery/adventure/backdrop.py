"""Paints the adventure's sky, and the layers of distance that scroll across it."""

import functools
import random

import numpy as np
import pygame

from tuftfx.scenes.scenery.adventure import level
from tuftfx.scenes.scenery.adventure.painting import grid, noise, paint, shifted
from tuftfx.scenes.scenery.adventure.palette import SKY, STONE


@functools.cache
def sky() -> pygame.Surface:
    """Bands of dusk that are dithered where they meet, and a low sun."""
    image, (x, y) = pygame.Surface(level.VIEW_SIZE, pygame.SRCALPHA), grid(level.VIEW_SIZE)
    paint(image, x + y >= 0, SKY[:-1], y / 14.5 + 0.2 * ((x + y) % 2) + 0.1 * (y % 2))
    distance = np.hypot(x - 218, y - 62)
    paint(image, (distance < 31) & ((x + y) % 2 == 0), SKY, np.minimum(y / 14.5 + 1, 6))
    paint(image, distance < 26, SKY[6:])
    paint(image, distance < 24, (SKY[7], "#fff0c8"), (y < 70) + 0 * x)
    return image


@functools.cache
def layers() -> list[tuple[pygame.Surface, float]]:
    """Each layer from far to near, with the share of the camera's travel that it scrolls by."""
    painters = ((_clouds, 0.04), (_mountains, 0.1), (_castle, 0.22), (_far_pines, 0.38),
                (_near_pines, 0.58))  # fmt: skip
    painted = []
    for painter, share in painters:
        size = pygame.Vector2(level.VIEW_SIZE).lerp(level.BOUNDS.size, share) + pygame.Vector2(2)
        painter(image := pygame.Surface(size, pygame.SRCALPHA))
        painted.append((image, share))
    return painted


def _clouds(image: pygame.Surface) -> None:
    x, y = grid(image.get_size())
    rng = random.Random(4)
    for left, base, width, tone in (
        (-20, 20, 170, 2), (170, 14, 200, 1), (110, 40, 90, 3), (250, 50, 110, 4), (10, 58, 100, 4),
        (165, 74, 70, 5),
    ):  # fmt: skip
        cloud = np.zeros(image.get_size(), bool)
        for along in range(0, width, 9):
            radius = 2 + rng.uniform(4, width / 13 + 3) * np.sin(np.pi * along / width)
            cloud |= np.hypot((x - left - along) / 1.8, y - base + 1) < radius
        cloud &= y <= base + 3 * noise(x // 12, 1.5, base)
        # Its body is between two of the sky's colours, or it would vanish against one of them.
        body = pygame.Color(SKY[tone - 1]).lerp(SKY[tone], 0.55)
        is_lit, is_rim = ~shifted(cloud, -3, -3), ~shifted(cloud, -1, -1)
        ramp = f"#{int(body):08x}", SKY[tone], SKY[tone + 1]
        paint(image, cloud, ramp, np.where(is_rim, 2, is_lit))


def _mountains(image: pygame.Surface) -> None:
    x, y = grid(image.get_size())
    for peak, top in ((150, 66), (300, 70), (40, 52), (390, 58), (105, 74), (255, 86)):
        rock = y > top + 0.72 * abs(x - peak) + 7 * noise(x, 7, peak) - 4
        ridge = peak + 14 * (noise(y, 6, top) - 0.4) * np.clip((y - top) / 14, 0, 1)
        is_lit = (x > ridge) if peak < 218 else (x < ridge)
        in_mist = y + 3 * ((x + y) % 2) > 112
        paint(image, rock, ("#834484", "#964e88", "#a85888"), np.where(in_mist, 2, is_lit))


def _castle(image: pygame.Surface) -> None:
    x, y = grid(image.get_size())
    wall, window = "#643a7c", SKY[7]
    paint(image, y > 104 + 22 * noise(x, 46, 3) + 3 * noise(x, 6, 4), [wall])
    for left in (96, 420):
        image.fill(wall, (left, 94, 52, 40))
        for along in range(0, 52, 4):
            image.fill(wall, (left + along, 92, 2, 2))
        for along, width, top in ((-4, 9, 82), (14, 13, 66), (29, 7, 78), (46, 9, 86)):
            tower = pygame.Rect(left + along, top, width, 50)
            image.fill(wall, tower)
            image.fill(SKY[3], (tower.right - 1, top, 1, 92 - top))
            roof = [(tower.left - 1, top), (tower.centerx, top - width - 3), (tower.right, top)]
            pygame.draw.polygon(image, SKY[2], roof)
            image.fill(window, (tower.centerx, top + 5, 1, 2))


def _pines(image: pygame.Surface, ground: int, height: int, colors: tuple[str, str]) -> None:
    """A line of trees, in a colour for their bodies and one for the edges that the sun lights."""
    x, y = grid(image.get_size())
    rng = random.Random(ground)
    trees = y > ground + 5 * noise(x, 30, ground)
    for middle in range(0, image.get_width(), height // 5):
        if rng.random() < 0.7:
            top, near = (
                ground - rng.randint(height // 3, height),
                slice(max(middle - 20, 0), middle + 20),
            )
            tier = (y - top) % (height // 7)
            trees[near] |= (y >= top) & (abs(x[near] - middle) <= 0.17 * (y - top) + 0.5 * tier)
    paint(image, trees, colors, ~shifted(trees, -1, 1))


def _far_pines(image: pygame.Surface) -> None:
    _pines(image, 132, 30, ("#483070", SKY[2]))


def _near_pines(image: pygame.Surface) -> None:
    _pines(image, 152, 52, (STONE[2], "#3a2e62"))
