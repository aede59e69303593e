"""The adventure's map, and where its ground is."""

import numpy as np
import pygame
from numpy.typing import NDArray

import tuftfx as fx

TILE = 16
VIEW_SIZE = (320, 180)

# @ is the start, P the portal, o a gem, t a torch, s a slime, k a skeleton, v a bat and x a keg.
# J and D are where the demo jumps and dashes when it plays itself.
_MEADOW = r"""
    .............................
    .............................
    .............................
    .............................
    .............................
    ....................oo.......
    .............oo.J..---.......
    .............----............
    ............J..s.............
    ..@.D....sab#####\..v......Dk
    ##################\....../###
    #############################
    #############################
"""
_CAVE = r"""
    .../######################\..
    ../########################\.
    ./##########################.
    .###########################.
    .#########q..p######q.p#####.
    .p####q.................p##q.
    .............................
    ..........v......v...........
    ....t......o.o...........t...
    ........t.----...t.......k...
    ######cdJ............xkab####
    #############################
    #############################
"""
_SHRINE = r"""
    ..........................
    ..........................
    ..........................
    ..........................
    ..........................
    ..........................
    ...................t...t..
    ........o.o...v.....kP....
    .......----......./#######
    D....J........ab##########
    ##########################
    ##########################
    ##########################
"""
ROWS = ["".join(row) for row in zip(_MEADOW.split(), _CAVE.split(), _SHRINE.split(), strict=True)]
SHAPES = {
    "#": fx.Tile(), "-": fx.Tile(one_way=True), "/": fx.Tile(0, 1), "\\": fx.Tile(1, 0),
    "a": fx.Tile(0, 0.5), "b": fx.Tile(0.5, 1), "c": fx.Tile(1, 0.5), "d": fx.Tile(0.5, 0),
    "p": fx.Tile(0, 1, flip_v=True), "q": fx.Tile(1, 0, flip_v=True),
}  # fmt: skip
BOUNDS = pygame.Rect(0, 0, len(ROWS[0]) * TILE, len(ROWS) * TILE)
POOL = pygame.Rect(18 * TILE, 10 * TILE + 8, 8 * TILE, 8)
CAVE = pygame.Rect(31 * TILE, 3 * TILE, 25 * TILE, 9 * TILE)


def deflector() -> fx.TileDeflector:
    """The same map for the particles to collide with."""
    legend = dict.fromkeys("@PotskvxJD", False) | SHAPES
    return fx.TileDeflector(ROWS, size=TILE, legend=legend, friction=0.3)


def places(letter: str) -> list[pygame.Vector2]:
    """The middle of the bottom of each cell that has a letter, from left to right."""
    cells = [(x, y) for y, row in enumerate(ROWS) for x, each in enumerate(row) if each == letter]
    return [pygame.Vector2(x + 0.5, y + 1) * TILE for x, y in sorted(cells)]


def letter_at(point: pygame.Vector2) -> str:
    return ROWS[int(point.y // TILE)][int(point.x // TILE)] if BOUNDS.collidepoint(point) else "."


def _pixels(*, one_way: bool) -> NDArray[np.bool_]:
    """Which pixels the one-way tiles fill, or the others, as `[x, y]`."""
    x, y = (np.indices((TILE, TILE)) + 0.5) / TILE
    letters = np.array([list(row) for row in ROWS]).T
    filled = np.zeros(BOUNDS.size, bool)
    for letter, tile in SHAPES.items():
        if tile.one_way == one_way:
            cell = (y if tile.flip_v else 1 - y) <= tile.left + (tile.right - tile.left) * x
            filled |= np.kron(letters == letter, cell).astype(bool)
    return filled


def _tops(filled: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return filled & ~np.roll(filled, 1, axis=1)


ROCK = _pixels(one_way=False)
GROUND, PLATFORMS = _tops(ROCK), _tops(_pixels(one_way=True))
"""The pixels that can be stood on, as `[x, y]`."""


def is_rock(x: float, top: float, bottom: float) -> bool:
    """Whether a vertical line touches rock. The level's two ends count as rock."""
    if not 0 <= x < BOUNDS.width:
        return True
    return bool(ROCK[int(x), max(int(top), 0) : max(int(bottom) + 1, 0)].any())


def first_surface(surfaces: NDArray[np.bool_], x: float, top: float, bottom: float) -> int | None:
    """The y of the highest of `GROUND` or `PLATFORMS` on a vertical line."""
    first = max(int(np.ceil(top)), 0)
    found = np.flatnonzero(surfaces[int(x), first : max(int(bottom) + 1, 0)])
    return first + int(found[0]) if len(found) else None


def ground_at(x: float) -> int:
    """The y of the lowest ground at an x."""
    return int(np.flatnonzero(GROUND[int(x)])[-1])
