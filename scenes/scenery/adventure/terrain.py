"""Paints the adventure's level from its map: what stands behind the characters, and the ground."""

import functools
import math
import random

import numpy as np
import pygame

from tuftfx.scenes.scenery.adventure import level, sprites
from tuftfx.scenes.scenery.adventure.level import BOUNDS, CAVE, POOL, ROCK, TILE
from tuftfx.scenes.scenery.adventure.painting import Field, grid, noise, paint, shifted
from tuftfx.scenes.scenery.adventure.palette import (
    AUTUMN,
    GREEN,
    INK,
    LETTERS,
    STONE,
    TORCHLIT,
    WATER,
)

_STONE_SIZE, _STONES_ACROSS = (12, 8), 9  # the pattern repeats after that many
_TREES = ((26, 62), (172, 46), (1010, 58), (1130, 44))  # each one's x and height


@functools.cache
def image() -> pygame.Surface:
    """The whole level. The sky is clear."""
    picture = pygame.Surface(BOUNDS.size, pygame.SRCALPHA)
    _cave_wall(picture)
    for x, height in _TREES:
        draw_tree(picture, pygame.Vector2(x, level.ground_at(x) + 4), height)
    _ruins(picture)
    _platforms(picture)
    _rock(picture)
    _cave_props(picture)
    return picture


@functools.cache
def water(frame: int) -> pygame.Surface:
    """The pool, which is drawn over the characters. It has 8 frames."""
    picture, (x, y) = pygame.Surface(POOL.size, pygame.SRCALPHA), grid(POOL.size)
    phase = math.tau * frame / 8
    is_wet = ~ROCK[POOL.left : POOL.right, POOL.top : POOL.bottom]
    paint(picture, is_wet, (WATER[1] + "a0", WATER[0] + "c0"), (y + (x + y) % 2 > 4))
    glints = (y % 3 == 0) & (np.sin(x / 4 + 5 * y + phase) + np.sin(x / 9 - y) > 1.3 + y / 20)
    paint(
        picture, is_wet & (glints | (y == 0)), WATER, 2 + (y == 0) * (np.sin(x / 3 - phase) > 0.3)
    )
    return picture


@functools.cache
def _stones() -> tuple[Field, Field, Field]:
    """A pattern of cobbles: the x and y of each pixel's stone, and -1, 0 or 1 for its shading."""
    (width, height), count = _STONE_SIZE, _STONES_ACROSS
    x, y = grid((width * count, height * count))
    jitter = np.random.default_rng(5).uniform(0.1, 0.9, (2, count, count))
    offsets = []
    for across, down in np.ndindex(3, 3):
        column, row = x // width + across - 1, y // height + down - 1
        within = jitter[:, column % count, row % count]
        offsets.append([(column + within[0]) * width // 1 - x, (row + within[1]) * height // 1 - y])
    to_stones = np.array(offsets, int)
    nearest = np.hypot(to_stones[:, 0] / width, to_stones[:, 1] / height).argmin(axis=0)
    to_stone = np.take_along_axis(to_stones, nearest[None, None], 0)[0]
    x, y = grid(BOUNDS.size)
    to_x, to_y = to_stone[:, x % (width * count), y % (height * count)]
    stone = (x + to_x) * 1000 + y + to_y
    is_gap = (stone != shifted(stone, -1, 0)) | (stone != shifted(stone, 0, -1))
    shading = np.where(is_gap, -1, shifted(is_gap, 0, 1))
    return (x + to_x).clip(0, BOUNDS.width - 1), (y + to_y).clip(0, BOUNDS.height - 1), shading


def _torchlight(x: Field, y: Field) -> Field:
    """From 1 at a torch to 0 at the edge of its light."""
    distances = [np.hypot(x - place.x, y - place.y + 14) for place in level.places("t")]
    return np.asarray((1 - np.min(distances, axis=0) / 66).clip(0))


def _cave_wall(picture: pygame.Surface) -> None:
    area = CAVE.inflate(2 * TILE, 0)
    x, y = grid(area.size)
    x, y = x + area.left, y + area.top
    along = x + 7 * (y // 7 % 2)
    brick_x, brick_y = x - along % 14 + 7, y - y % 7 + 3
    wear = np.random.default_rng(1).random((BOUNDS.width, BOUNDS.height))[brick_x, brick_y]
    is_gap = (along % 14 == 0) | (y % 7 == 6)
    tone = 0.9 + 4.6 * _torchlight(brick_x, brick_y) ** 1.3 + 0.9 * wear - is_gap
    tone += (y % 7 == 0) & ~is_gap & (tone > 2.5)
    is_inside = abs(brick_x - CAVE.centerx) < CAVE.width / 2 - 16 * wear + 6
    paint(picture.subsurface(area), is_inside, TORCHLIT, tone)


def _rock(picture: pygame.Surface) -> None:
    x, y = grid(BOUNDS.size)
    depth, inner = np.zeros(BOUNDS.size, np.int8), ROCK
    for _ in range(8):
        inner = inner & shifted(inner, 3, 0) & shifted(inner, -3, 0)
        inner &= shifted(inner, 0, 3) & shifted(inner, 0, -3)
        depth += inner
    stone_x, stone_y, shading = _stones()
    # A whole stone has one tone, so the rock darkens inward a stone at a time.
    tone = 4.1 - 0.42 * depth[stone_x, stone_y] + 0.3 * ((stone_x + stone_y) % 3)
    paint(picture, ROCK, STONE, np.where(shading < 0, tone - 2, tone + shading * (tone >= 2)))
    paint(
        picture, ROCK & ~(shifted(ROCK, 0, -1) & shifted(ROCK, 1, 0) & shifted(ROCK, -1, 0)), [INK]
    )

    below_top = y - np.maximum.accumulate(np.where(ROCK, -99, y), axis=1) - 1
    is_sheltered = (x > CAVE.left) & (x < CAVE.right) & (y > CAVE.top)
    is_bare = is_sheltered | ((y - below_top >= POOL.top) & (x < POOL.right))
    paint(picture, ROCK & is_bare & (below_top < 2), STONE, 5 - below_top)
    turf = (3 + 5 * noise(x, 2.5, 2)).astype(int)
    tone = np.select([below_top == 0, below_top < turf - 2, below_top < turf], [3, 2, 1])
    paint(picture, ROCK & ~is_bare & (below_top <= turf), GREEN, tone)


def draw_tree(picture: pygame.Surface, foot: pygame.Vector2, height: int) -> None:
    """An autumn tree, on a 32-bit image. `height` is to the middle of its crown."""
    rng = random.Random(height)
    crown = foot - (-4, height)
    for color, width, shift in ((STONE[1], 7, 0), (AUTUMN[0], 4, 1), (LETTERS["L"], 1, 2)):
        trunk = [
            foot + pygame.Vector2(shift, 0),
            foot + pygame.Vector2(shift - 2, -height / 3),
            crown + pygame.Vector2(shift, 0),
        ]
        pygame.draw.lines(picture, color, False, trunk, width)
        for side in (-1, 1):
            pygame.draw.line(
                picture, color, trunk[1] - (0, 6), crown + pygame.Vector2(16 * side, 6), width // 2
            )
    area = pygame.Rect(0, 0, 110, 80)
    area.center = round(crown.x), round(crown.y)
    area = area.clip(picture.get_rect())
    across, down = grid(area.size)
    across, down = across + area.left - crown.x, down + area.top - crown.y
    leaves = np.random.default_rng(height).random((60, 60))[
        (across + down // 2 % 2).astype(int) // 3, down.astype(int) // 2
    ]
    clumps = [pygame.Vector2(rng.random() ** 0.5, 0).rotate(137.5 * n) for n in range(24)]
    for clump in sorted(clumps, key=lambda each: -each.y):
        radius = height * rng.uniform(0.14, 0.2)
        u = (across - 0.46 * height * clump.x) / (1.25 * radius)
        v = (down - 0.24 * height * clump.y) / radius
        tone = 2.1 + 0.5 * u - 1.3 * v + 0.5 * clump.x - 0.7 * clump.y + 0.8 * leaves
        paint(picture.subsurface(area), np.hypot(u, v) < 0.8 + 0.3 * leaves, AUTUMN, tone)


def _pillar(picture: pygame.Surface, x: int, height: int) -> None:
    shaft = pygame.Rect(x - 5, level.ground_at(x) - height, 10, height + 4)
    for left, tone in enumerate((1, 3, 3, 4, 3, 4, 5, 4, 5, 1)):
        picture.fill(STONE[tone], (shaft.left + left, shaft.top, 1, shaft.height))
    for y in range(shaft.top + 11, shaft.bottom, 11):
        picture.fill(STONE[2], (shaft.left + 1, y, 8, 1))
    _block(picture, pygame.Rect(x - 7, shaft.top - 4, 14, 6))


def _block(picture: pygame.Surface, area: pygame.Rect) -> None:
    picture.fill(STONE[1], area)
    picture.fill(STONE[4], area.inflate(-2, -2))
    picture.fill(STONE[6], (area.left + 1, area.top + 1, area.width - 2, 1))


def _ruins(picture: pygame.Surface) -> None:
    """The arch round the portal, a pillar for each torch beside it, and some that stand alone."""
    portal = level.places("P")[0]
    area = pygame.Rect(portal.x - 24, portal.y - 50, 48, 50)
    x, y = grid(area.size)
    x, y = x - 23.5, y - 26.0
    radius = np.hypot(x, np.minimum(y, 0))
    course = np.where(y < 0, np.arctan2(-y, x) * 20, y) % 9
    tone = np.where(
        (course < 1) | (radius < 16) | (radius > 23), 1, 4 + (radius > 21) - (radius < 18)
    )
    paint(picture.subsurface(area), (radius > 15) & (radius < 24), STONE, tone)
    paint(picture.subsurface(area), radius <= 15, STONE, 1)
    for torch in level.places("t"):
        if torch.x > CAVE.right:
            _pillar(picture, int(torch.x), level.ground_at(torch.x) - int(torch.y))
    for along, height in ((104, 20), (444, 34), (966, 40), (1190, 16)):
        _pillar(picture, along, height)


def _platforms(picture: pygame.Surface) -> None:
    for place in level.places("-"):
        plank = pygame.Rect(place.x - TILE / 2, place.y - TILE, TILE, 5)
        for side in (-1, 1):
            if level.letter_at(place + pygame.Vector2(side * TILE, -1)) != "-":
                post = pygame.Rect(plank.centerx + 3 * side - 1, plank.top, 3, 90)
                picture.fill(STONE[1], post)
                picture.fill(AUTUMN[0], (post.centerx, post.top, 2, post.height))
                brace = (post.centerx, post.top + 14), (post.centerx - 10 * side, post.top + 4)
                pygame.draw.line(picture, AUTUMN[0], *brace, 2)
        picture.fill(INK, plank)
        picture.fill(LETTERS["L"], (*plank.topleft, TILE, 4))
        for left in (plank.left, plank.centerx):
            picture.fill(LETTERS["l"], (left, plank.top, 7, 3))
            picture.fill(LETTERS["S"], (left, plank.top, 7, 1))


def _cave_props(picture: pygame.Surface) -> None:
    rng = random.Random(3)
    for x in range(CAVE.left - 10, CAVE.right + 10, 5):
        roof, length = int(np.argmin(ROCK[x, CAVE.top :])) + CAVE.top - 2, rng.randint(6, 18)
        if abs(x - CAVE.centerx) > CAVE.width / 2 - 40:  # vines hang where there is daylight
            for y in range(roof, roof + 2 * length - 8, 2):
                picture.fill(GREEN[1], (x, y, 1, 2))
                picture.set_at((x + (1 if y % 4 < 2 else -1), y), GREEN[rng.choice((2, 2, 3))])
        elif rng.random() < 0.35:
            tip = (x, roof + length)
            pygame.draw.polygon(picture, STONE[3], [(x - 3, roof - 1), (x + 3, roof - 1), tip])
            pygame.draw.line(picture, STONE[4], (x - 2, roof), tip)
    for x in range(CAVE.left + 30, CAVE.right - 10, 37):
        prop = sprites.plain(rng.choice((sprites.MUSHROOM, sprites.CRYSTAL)))
        picture.blit(prop, prop.get_rect(midbottom=(x, level.ground_at(x) + 1)))
    for place in level.places("t"):
        picture.blit(sprites.outlined(sprites.TORCH), place - (3, 12))
