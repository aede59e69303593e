"""A tile map as a deflector, and as a shape."""

import numbers
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import KW_ONLY
from functools import partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks, outlines
from tuftfx.components.base.checks import Flag, VectorLike
from tuftfx.components.base.data import Check, described
from tuftfx.components.base.errors import named
from tuftfx.components.base.outlines import Segments
from tuftfx.components.deflectors import Deflector
from tuftfx.components.shapes import Shape

MAX_CELLS = 2**26
_cell_number = checks.integer(-(2**30), 2**30)


class Cells:
    """An immutable set of solid cells, as (row, column). `grid[0, 0]` is (`top`, `left`)."""

    __slots__ = ("_grid", "_left", "_top")

    _flipped: frozenset[int] = frozenset()
    """The places in the flattened `_grid` that are the other way round in `grid`."""

    def __init__(self, grid: NDArray[np.bool_], top: int = 0, left: int = 0) -> None:
        self._grid, self._top, self._left = checks.read_only(grid), top, left

    @property
    def grid(self) -> NDArray[np.bool_]:
        return self._grid

    top = property(lambda self: self._top)
    left = property(lambda self: self._left)

    def __contains__(self, cell: tuple[int, int]) -> bool:
        place = self._place_of(*cell)
        return place is not None and bool(self._grid.flat[place]) != (place in self._flipped)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return map(tuple, (np.argwhere(self.grid) + np.array((self._top, self._left))).tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cells) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def _content(self) -> tuple[int, int, tuple[int, ...], bytes]:
        return (self._top, self._left, self._grid.shape, self.grid.tobytes())

    def __len__(self) -> int:
        return int(self.grid.sum())

    def __repr__(self) -> str:
        return f"<{len(self)} solid cells>"

    def changed(self, row: int, column: int, solid: bool) -> "Cells":
        """A copy with one cell set, whose grid grows to hold that cell."""
        place = self._place_of(row, column)
        # Each change copies the set of flips, so past this many it is cheaper to copy the grid.
        if place is not None and 64 * len(self._flipped) ** 2 < self._grid.size:
            flips = {place} if ((row, column) in self) != solid else set()
            return _EditedCells(self, self._flipped ^ flips)
        height, width = self._grid.shape
        corners = [(self._top, self._left), (self._top + height - 1, self._left + width - 1)]
        grid, top, left = _empty_grid([(row, column), *(corners if height * width else [])])
        if height * width:
            grid[self._top - top :, self._left - left :][:height, :width] = self.grid
        grid[row - top, column - left] = solid
        return Cells(grid, top, left)

    def differences(self, other: "Cells") -> list[int] | None:
        """The places in the flattened grid at which `other` differs, or None if that is not known.

        It is known while both come from one grid by a few calls of `changed`.
        """
        is_related = (self._top, self._left) == (other._top, other._left)
        is_related = is_related and self._grid is other._grid
        return list(self._flipped ^ other._flipped) if is_related else None

    def _place_of(self, row: int, column: int) -> int | None:
        """Where a cell is in the flattened grid, if it is in the grid."""
        row, column, (height, width) = row - self._top, column - self._left, self._grid.shape
        return row * width + column if 0 <= row < height and 0 <= column < width else None


class _EditedCells(Cells):
    """Cells that share the grid of those that they came from, so that one change copies little."""

    __slots__ = ("_flipped",)

    def __init__(self, original: Cells, flipped: frozenset[int]) -> None:
        self._grid, self._top, self._left = original._grid, original._top, original._left
        self._flipped = flipped

    def __reduce__(self) -> tuple[object, ...]:
        return Cells, (self.grid, self._top, self._left)

    @property
    def grid(self) -> NDArray[np.bool_]:
        grid = self._grid.copy()
        grid.reshape(-1)[list(self._flipped)] ^= True
        return checks.read_only(grid)


def _empty_grid(cells: Sequence[tuple[int, int]]) -> tuple[NDArray[np.bool_], int, int]:
    """The smallest grid that covers `cells`, and its top and left."""
    (top, left), (bottom, right) = np.min(cells, axis=0).tolist(), np.max(cells, axis=0).tolist()
    _check_extent(bottom - top + 1, right - left + 1)
    return np.zeros((bottom - top + 1, right - left + 1), bool), top, left


def _check_extent(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise ValueError(f"they span {height:,} by {width:,}, which is over {MAX_CELLS:,} cells")


def _cell(value: Any) -> tuple[int, int]:
    if not checks.is_sequence(value) or len(value) != 2:
        raise TypeError(f"a cell is (row, column), not {value!r}")
    return _cell_number(value[0]), _cell_number(value[1])


def _is_solid(tile: Any) -> bool:
    if isinstance(tile, str):
        return tile.strip(" .0") != "" and not re.fullmatch(r" *-\d+ *", tile)  # as from a CSV
    return bool(float(tile) > 0 if isinstance(tile, numbers.Real) else tile)


def _cells(value: Any) -> Cells:
    if isinstance(value, Cells):
        return value
    if isinstance(value, Set | Mapping):
        tiles = value if isinstance(value, Mapping) else dict.fromkeys(value, True)
        return _from_coordinates([_cell(cell) for cell, tile in tiles.items() if _is_solid(tile)])
    rows = value.strip("\n").splitlines() if isinstance(value, str) else value
    if isinstance(rows, list | tuple) and rows:
        if any(map(checks.is_rect, rows)):
            raise TypeError("for Rects, write {(r.y // size, r.x // size) for r in rects}")
        if all(isinstance(row, tuple) and len(row) == 2 for row in rows):
            raise TypeError("these could be cells or rows: make them a set, or else an array")
        if any(isinstance(row, str | list) and row and isinstance(row[0], str) for row in rows):
            width = max(map(len, rows))
            _check_extent(len(rows), width)  # before short rows are filled out
            rows = [[*map(_is_solid, row), *[False] * (width - len(row))] for row in rows]
    array = checks.float_array(rows)
    if array.ndim != 2:
        raise ValueError("must be an array or text as [row][column], or a set of (row, column)")
    _check_extent(*array.shape)
    return Cells(array > 0)


def _from_coordinates(solid: list[tuple[int, int]]) -> Cells:
    if not solid:
        return Cells(np.zeros((0, 0), bool))
    grid, top, left = _empty_grid(solid)
    grid[tuple((np.array(solid) - (top, left)).T)] = True
    return Cells(grid, top, left)


def _on_both_axes(check: Check) -> Check:
    both = checks.pair(check, "a number or (x, y)")
    return lambda value: both(value if checks.is_sequence(value) else (value, value))


_CellSize = Annotated[float | VectorLike, _on_both_axes(checks.extent)]
_Offset = Annotated[VectorLike, _on_both_axes(checks.number)]


@described
class TileDeflector(Deflector):
    """Solid cells on a grid. In 3D they run without end along local Z.

    Read or change one cell as `tiles[row, column]`. A particle inside a solid cell can leave it.

    Attributes:
        cells: An array as `[row][column]`, solid where it is above 0; rows of text, solid where
            not " ", "." or "0"; or a set or dict of (row, column), which may be negative.
            It is copied.
        size: Of a cell in world units, or (width, height).
        offset: Where the corner of cell (0, 0) lies, as (x, y).
    """

    cells: Annotated[Any, _cells]
    _: KW_ONLY
    size: _CellSize
    offset: _Offset = (0, 0)

    __iter__ = None  # __getitem__ answers for every cell, so Python's fallback would never end

    def __getitem__(self, cell: tuple[int, int]) -> bool:
        return named("TileDeflector cell", _cell, cell) in self.cells

    def __setitem__(self, cell: tuple[int, int], tile: Any) -> None:
        solid = _is_solid(tile)
        if self[cell] != solid:
            change = partial(self.cells.changed, *_cell(cell))
            self.cells = named("TileDeflector cell", change, solid)

    def _outline(self, dims: int) -> Segments:
        return _solid_outline(self)


@described
class TileShape(Shape):
    """The solid cells of a tile map.

    Attributes:
        cells, size, offset: As for a `TileDeflector`.
        tops: Use only the top edge of each cell that has no solid cell above it.
    """

    cells: Annotated[Any, _cells]
    _: KW_ONLY
    size: _CellSize
    offset: _Offset = (0, 0)
    tops: Flag = False

    def _check_together(self) -> None:
        if not self.cells.grid.any():
            raise ValueError("TileShape.cells: none is solid")

    def _outline(self, dims: int) -> Segments:
        if not self.tops:
            return _solid_outline(self)
        starts = outlines.padded(cell_corners(self).astype(np.float32))  # as births have them
        width, _ = np.asarray(self.size, np.float32)
        return np.stack([starts, starts + np.array((width, 0, 0))], axis=1)

    def _measure(self, dims: int) -> float:
        width, height = np.asarray(self.size)
        return float(len(cell_corners(self)) * width * (1 if self.tops else height))


def cell_corners(shape: TileShape) -> NDArray[np.float64]:
    """The first corner of each cell that the shape uses, as (x, y) in the local frame."""
    grid = shape.cells.grid
    used = grid & ~np.pad(grid, ((1, 0), (0, 0)))[:-1] if shape.tops else grid
    cells = np.argwhere(used)[:, ::-1] + (shape.cells.left, shape.cells.top)
    return np.asarray(cells * np.asarray(shape.size) + shape.offset)


def _solid_outline(tiles: TileDeflector | TileShape) -> Segments:
    edges = outlines.cell_edges(tiles.cells.grid) + np.array((tiles.cells.left, tiles.cells.top))
    return outlines.padded(edges * tiles.size + tiles.offset)
