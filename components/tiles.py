"""A tile map as a deflector."""

from collections.abc import Mapping, Set
from dataclasses import KW_ONLY
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components import checks, outlines
from tuftfx.components.checks import VectorLike
from tuftfx.components.data import described, named
from tuftfx.components.deflectors import Deflector
from tuftfx.components.outlines import Segments

MOST_CELLS = 2**26
_cell_number = checks.whole(-(2**30), 2**30)


class Cells:
    """Which cells are solid. `grid[0, 0]` is the cell at (`top`, `left`)."""

    __slots__ = ("_grid", "_left", "_top")

    def __init__(self, grid: NDArray[np.bool_], top: int = 0, left: int = 0) -> None:
        self._grid, self._top, self._left = checks.read_only(grid), top, left

    grid = property(lambda self: self._grid)
    top = property(lambda self: self._top)
    left = property(lambda self: self._left)

    def __contains__(self, cell: tuple[int, int]) -> bool:
        row, column = cell[0] - self._top, cell[1] - self._left
        height, width = self._grid.shape
        return 0 <= row < height and 0 <= column < width and bool(self._grid[row, column])

    def __iter__(self) -> Any:
        return map(tuple, (np.argwhere(self._grid) + np.array((self._top, self._left))).tolist())

    def __len__(self) -> int:
        return int(self._grid.sum())

    def __repr__(self) -> str:
        return f"<{len(self)} solid cells>"

    def changed(self, row: int, column: int, solid: bool) -> "Cells":
        height, width = self._grid.shape
        own = [(self._top, self._left), (self._top + height - 1, self._left + width - 1)]
        grid, top, left = _empty_grid([(row, column), *(own if height * width else [])])
        if height * width:
            grid[self._top - top :, self._left - left :][:height, :width] = self._grid
        grid[row - top, column - left] = solid
        return Cells(grid, top, left)


def _empty_grid(cells: Any) -> tuple[NDArray[np.bool_], int, int]:
    (top, left), (bottom, right) = np.min(cells, axis=0).tolist(), np.max(cells, axis=0).tolist()
    _check_extent(bottom - top + 1, right - left + 1)
    return np.zeros((bottom - top + 1, right - left + 1), bool), top, left


def _check_extent(height: int, width: int) -> None:
    if height * width > MOST_CELLS:
        raise ValueError(f"they span {height:,} by {width:,}, which is over {MOST_CELLS:,} cells")


def _cell(value: Any) -> tuple[int, int]:
    if not checks.is_sequence(value) or len(value) != 2:
        raise TypeError(f"a cell is (row, column), not {value!r}")
    return _cell_number(value[0]), _cell_number(value[1])


def _cells(value: Any) -> Cells:
    if isinstance(value, Cells):
        return value
    if isinstance(value, Set | Mapping):
        cells = np.array([_cell(cell) for cell in value]).reshape(-1, 2)
        if not len(cells):
            return Cells(np.zeros((0, 0), bool))
        grid, top, left = _empty_grid(cells)
        grid[cells[:, 0] - top, cells[:, 1] - left] = True
        return Cells(grid, top, left)
    if checks.is_sequence(value) and len(value) and all(isinstance(row, str) for row in value):
        width = max(map(len, value))
        value = [[mark not in " .0" for mark in row.ljust(width)] for row in value]
    array = checks.float_array(value)
    if array.ndim != 2:
        raise ValueError("must be an array as [row][column], or a set of (row, column) cells")
    _check_extent(*array.shape)
    return Cells(array > 0)


def _pair(check: Any) -> Any:
    def check_pair(value: Any) -> tuple[float, float]:
        if checks.is_sequence(value) and len(value) != 2:
            raise ValueError(f"must be a number or (x, y), not {value!r}")
        x, y = value if checks.is_sequence(value) else (value, value)
        return check(x), check(y)

    return check_pair


@described
class TileDeflector(Deflector):
    """Solid cells on a grid. In 3D they run without end along local Z.

    Read or change one cell as `tiles[row, column]`. A particle inside a solid cell can leave it.

    Attributes:
        cells: An array as `[row][column]`, solid where it is above 0; rows of text, solid where
            not " ", "." or "0"; or a set of (row, column), which may be negative. It is copied.
        size: Of a cell in world units, or (width, height).
        offset: Where the corner of cell (0, 0) lies, as (x, y).
    """

    cells: Annotated[Any, _cells]
    _: KW_ONLY
    size: Annotated[float | VectorLike, _pair(checks.extent)]
    offset: Annotated[VectorLike, _pair(checks.number)] = (0, 0)

    __iter__ = None  # __getitem__ answers for every cell, so Python's fallback would never end

    def __getitem__(self, cell: tuple[int, int]) -> bool:
        return named("TileDeflector cell", _cell, cell) in self.cells

    def __setitem__(self, cell: tuple[int, int], solid: bool) -> None:
        if self[cell] != bool(solid):
            self.cells = named(
                "TileDeflector cell", lambda at: self.cells.changed(*_cell(at), bool(solid)), cell
            )

    def _outline(self, dims: int) -> Segments:
        edges = outlines.cell_edges(self.cells.grid) + np.array((self.cells.left, self.cells.top))
        return outlines.padded(edges * self.size + self.offset)
