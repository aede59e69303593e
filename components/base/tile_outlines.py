"""The edges and areas of a map's tiles, for outlines, births and roots. A cell is 1 wide here."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import outlines
from tuftfx.components.base.tile_cells import Cells, IndexedGrid
from tuftfx.components.tile_legend import HEIGHT_STEPS, CellValue, Tile

Points = NDArray[np.float64]
"""An array whose last axis is (x, y)."""

_BLOCK = Tile()


class TileSurface(NamedTuple):
    """A tile with its flips worked out.

    Attributes:
        first, last: The surface's height at the low and the high end of the tile's base, in
            `HEIGHT_STEPS`.
        is_transposed: The base runs along Y.
        is_inverted: The base is the cell's top or left side, and not its bottom or right.
    """

    first: int
    last: int
    is_transposed: bool
    is_inverted: bool


def surface_of(tile: Tile) -> TileSurface:
    reverses, inverts = (tile.flip_v, tile.flip_h) if tile.transpose else (tile.flip_h, tile.flip_v)
    first, last = (tile.right, tile.left) if reverses else (tile.left, tile.right)
    steps = round(first * HEIGHT_STEPS), round(last * HEIGHT_STEPS)
    return TileSurface(*steps, tile.transpose, inverts)


def _corners(tile: CellValue) -> Points:
    """A tile's four corners, clockwise with y down. Its surface joins the first two."""
    first, last, is_transposed, is_inverted = surface_of(tile if isinstance(tile, Tile) else _BLOCK)
    heights = np.array((first, last, 0, 0)) / HEIGHT_STEPS
    corners = np.column_stack([(0, 1, 1, 0), heights if is_inverted else 1 - heights])
    corners = corners[:, ::-1] if is_transposed else corners
    return corners[[1, 0, 3, 2]] if is_transposed != is_inverted else corners


class _Shapes:
    """A map's tiles as arrays, with a row for each value that `indices` can pick."""

    def __init__(self, cells: Cells) -> None:
        self.indices, tiles = _distinct(cells.tiles())
        self._origin = np.array((cells.left, cells.top))
        self.corners = np.array(list(map(_corners, tiles)))
        self.is_filled, self.is_block = np.array(tiles, bool), np.array([t is True for t in tiles])
        self.is_one_way = np.array([isinstance(tile, Tile) and tile.one_way for tile in tiles])
        self.sides = np.stack([self.corners, np.roll(self.corners, -1, axis=1)], axis=2)
        has_length = (self.sides[:, :, 0] != self.sides[:, :, 1]).any(axis=2)
        is_surface = np.arange(4) == 0
        self.has_side = has_length & self.is_filled[:, None]
        self.has_side &= is_surface | ~self.is_one_way[:, None]

    def pick(self, chosen: NDArray[np.bool_]) -> tuple[Points, NDArray[np.intp]]:
        """The first corner and the index of each chosen cell."""
        return np.argwhere(chosen)[:, ::-1] + self._origin, self.indices[chosen]

    def span_at(self, y: float, has_side: NDArray[np.bool_]) -> Points:
        """The least and greatest x of each tile's side that lies along a line, or two zeros."""
        lies_along = has_side & (self.sides[..., 1] == y).all(axis=2)
        return np.sort((self.sides[..., 0] * lies_along[..., None]).sum(axis=1), axis=1)


def _distinct(grid: IndexedGrid) -> IndexedGrid:
    """The same grid, with one index for each tile. A tile set's many blocks need only one."""
    table = {tile: index for index, tile in enumerate(dict.fromkeys(grid.values))}
    if len(table) == len(grid.values):
        return grid
    renumbered = np.array([table[tile] for tile in grid.values], grid.indices.dtype)
    return IndexedGrid(renumbered[grid.indices], tuple(table))


def edges(cells: Cells) -> Points:
    """The outline of the blocks, and that of each other tile, with shape (n, 2, 2)."""
    shapes = _Shapes(cells)
    blocks = outlines.cell_edges(shapes.is_block[shapes.indices])
    places, index = shapes.pick((shapes.is_filled & ~shapes.is_block)[shapes.indices])
    others = (shapes.sides[index] + places[:, None, None])[shapes.has_side[index]]
    return np.concatenate([blocks + np.array((cells.left, cells.top)), others])


def triangles(cells: Cells) -> Points:
    """Triangles that cover the tiles, with shape (n, 3, 2). Some may have no area."""
    shapes = _Shapes(cells)
    places, index = shapes.pick(cells.grid)
    halves = shapes.corners[:, [(0, 1, 2), (0, 2, 3)]]
    return np.asarray(halves[index] + places[:, None, None]).reshape(-1, 3, 2)


def tops(cells: Cells) -> Points:
    """The edges that face up and are not covered, each left to right, with shape (n, 2, 2)."""
    shapes = _Shapes(cells)
    above = np.pad(shapes.indices, ((1, 0), (0, 0)))[:-1]
    is_buried = shapes.is_block[shapes.indices] & shapes.is_block[above]
    chosen = cells.grid & ~is_buried
    places, index = shapes.pick(chosen)

    # A side that faces up is the top of its cell, or else the surface, which nothing can cover.
    faces_up = shapes.has_side & (shapes.sides[:, :, 0, 0] < shapes.sides[:, :, 1, 0])
    start, end = shapes.span_at(0, faces_up)[index].T
    low, high = shapes.span_at(1, shapes.has_side & ~shapes.is_one_way[:, None])[above[chosen]].T
    # What covers a top reaches one end of it, so that only one piece is left.
    start, end = np.where(low > 0, (start, np.minimum(end, low)), (np.maximum(start, high), end))
    level = np.stack([np.column_stack([x, 0 * x]) for x in (start, end)], axis=1)
    has_surface = faces_up[:, 0] & shapes.sides[:, 0, :, 1].any(axis=1)
    both = np.stack([level, shapes.sides[index, 0]], axis=1) + places[:, None, None]
    return np.asarray(both[np.column_stack([start < end, has_surface[index]])])
