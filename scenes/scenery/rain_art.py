"""The rain demo's level, a tea house by a pond, and its images."""

import functools
import math
import random

import pygame

from tuftfx.scenes.scenery import landscape
from tuftfx.scenes.scenery.pen import Pen

TILE = 12
LEVEL = """\
........................................
........................................
........................................
........................................
........................................
........................................
........................................
........................................
.....====...............................
...========.............................
.============...................#####...
.................................###....
..................................#.....
.........................####...........
..........................##............
..==========............................
==============..........................
...................................=====
.................................=======
........................................
........................................
###############.........................
################..............##########
################.............###########
#################...........############
""".splitlines()
WIDTH, HEIGHT = TILE * len(LEVEL[0]), TILE * len(LEVEL)
POND = HEIGHT - 29  # the y of its surface
LANTERNS = [(23, 145), (145, 145), (11, 217), (157, 217), (407, 241)]
# The umbrella's outline.
CANOPY = [
    (27 * math.sin(n * math.pi / 12), 6 - 17 * math.cos(n * math.pi / 12)) for n in range(-6, 7)
]


def draw_evening(surface: pygame.Surface) -> None:
    """Draw everything behind the tiles: the moon, hills, pond, walls and lanterns."""
    landscape.glow(surface, (310, 58), 240, "#2c3458", aspect=1.6)
    pygame.draw.circle(surface, "#8f9fd4", (310, 58), 19)
    landscape.glow(surface, (306, 54), 44, "#484c50")
    pen = Pen(surface, 1)
    landscape.hill(pen, "#283158", landscape.ridge(150, 26, 420, 4))
    landscape.forest(pen, "#20284c", landscape.ridge(196, 14, 300, 9), 26, 1)
    landscape.forest(pen, "#161d3a", landscape.ridge(246, 8, 260, 3), 52, 2)
    for depth in range(HEIGHT - POND):
        water = pygame.Color("#3d5488").lerp("#151d3c", depth / (HEIGHT - POND))
        surface.fill(water if depth else "#7c9ad0", (0, POND + depth, WIDTH, 1))
        if depth % 3 == 2:  # the moon's reflection
            half = 13 - depth // 4 + depth * 5 % 7
            surface.fill(water.lerp("#c0ccf8", 0.4), (310 - half, POND + depth, 2 * half, 1))
    for left, top, width, height in ((42, 132, 84, 48), (30, 204, 108, 48), (426, 228, 60, 36)):
        _draw_paper_wall(surface, pygame.Rect(left, top, width, height))
    for x, y in LANTERNS:
        surface.fill("#120e1c", (x, y - 13, 1, 9))
        pygame.draw.rect(surface, "#e8542c", (x - 4, y - 5, 9, 11), border_radius=3)
        pygame.draw.rect(surface, "#ffc060", (x - 2, y - 3, 5, 7), border_radius=2)


def _draw_paper_wall(surface: pygame.Surface, wall: pygame.Rect) -> None:
    surface.fill("#3a1c26", wall)
    for left in range(wall.left + 5, wall.right - 20, 26):
        pane = pygame.Rect(left, wall.top + 8, 22, wall.height - 16)
        surface.fill("#c8823c", pane)
        landscape.glow(surface, pane.center, 34, "#605030")
        for x in range(pane.left + 7, pane.right - 1, 7):
            surface.fill("#6a3426", (x, pane.top, 1, pane.height))
        for y in range(pane.top + 8, pane.bottom, 8):
            surface.fill("#6a3426", (pane.left, y, pane.width, 1))


def tile_map_image(cells: dict[tuple[int, int], str]) -> pygame.Surface:
    """The whole tile map. `cells` has each tile's character from `LEVEL`, by (row, column)."""
    image = pygame.Surface((WIDTH, HEIGHT), pygame.SRCALPHA)
    for (row, column), kind in cells.items():
        tile = _tile_image(kind, (row * 97 + column) % 23, is_top=(row - 1, column) not in cells)
        image.blit(tile, (column * TILE, row * TILE))
    return image


@functools.cache
def _tile_image(kind: str, seed: int, *, is_top: bool) -> pygame.Surface:
    """Roof tiles for "=", and stones with moss on top for "#"."""
    image, rng = pygame.Surface((TILE, TILE)), random.Random(seed)
    image.fill("#0e1226")
    if kind == "=":
        for x in range(0, TILE, 4):
            image.fill("#24405c", (x, 0, 3, TILE - 1))
            image.fill("#38648a", (x, 0, 1, TILE - 2))
        image.fill("#7fb0d8" if is_top else "#1a2c48", (0, 0, TILE, 1))
        return image
    for x, y, width in ((0, 0, 11), (0, 6, 5), (6, 6, 6)):
        image.fill(pygame.Color("#222946").lerp("#343c60", rng.random()), (x, y, width, 5))
    for x in range(TILE * is_top):
        image.fill("#27604c", (x, 0, 1, rng.randint(2, 5)))
        image.fill("#5cb078", (x, 0, 1, rng.randint(1, 2)))
    return image


def umbrella_image() -> pygame.Surface:
    image = pygame.Surface((57, 38), pygame.SRCALPHA)
    image.fill("#c9a070", (28, 0, 1, 34))
    pygame.draw.lines(image, "#c9a070", False, [(28, 33), (27, 36), (24, 36), (23, 33)])
    for narrowing, color in ((1, "#c02c40"), (0.68, "#f0e0d0"), (0.28, "#e8404c")):
        pygame.draw.polygon(image, color, [(28 + x * narrowing, 12 + y) for x, y in CANOPY])
    for x in (5, 15, 28, 41, 51):
        pygame.draw.ellipse(image, (0, 0, 0, 0), (x - 5, 16, 11, 5))
    image.fill("#c9a070", (28, 16, 1, 6))
    return image


def ripple_image() -> pygame.Surface:
    image = pygame.Surface((48, 12), pygame.SRCALPHA)
    pygame.draw.ellipse(image, "white", image.get_rect(), 2)
    return image
