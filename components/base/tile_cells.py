"""The cells of a tile map: how they are stored and edited, and the check that reads them."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.tile_legend import (
    MAX_TILE_NUMBER,
    NO_LEGEND,
    CellValue,
    Legend,
    Tile,
    cell_value,
)

MAX_CELLS = 2**26
_cell_number = checks.integer(-(2**30), 2**30)


class IndexedGrid(NamedTuple):
    """A grid of small numbers, each the index of its cell's value. `values[0]` is False."""

    indices: NDArray[Any]
    values: tuple[CellValue, ...]


class Cells:
    """An immutable set of the cells that hold a tile, as (row, column).

    Each keeps the value that it was given, so that a legend can be changed later. `grid[0, 0]` is
    (`top`, `left`).
    """

    _values: tuple[CellValue, ...] = (False, True)
    _legend = NO_LEGEND
    _edits: Mapping[int, CellValue] = MappingProxyType({})
    """Values that replace those of `_grid`, by flattened place, so that a change copies little."""

    def __init__(
        self, grid: NDArray[Any], top: int = 0, left: int = 0,
        values: Sequence[CellValue] = _values, legend: Legend = NO_LEGEND,
    ) -> None:  # fmt: skip
        """`grid` holds indices into `values`."""
        self._grid = checks.read_only(grid.astype(_index_type(values), copy=False))
        self._top, self._left, self._values, self._legend = top, left, tuple(values), legend

    def __reduce__(self) -> tuple[object, ...]:
        indices, values = self.indexed()
        return Cells, (indices, self._top, self._left, values, self._legend)

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        """A pickle from before legends has a grid of booleans, and its corner."""
        vars(self).update(vars(Cells(state[1]["_grid"], state[1]["_top"], state[1]["_left"])))

    top = property(lambda self: self._top)
    left = property(lambda self: self._left)
    legend = property(lambda self: self._legend)

    @property
    def grid(self) -> NDArray[np.bool_]:
        """Which cells hold a tile of any kind."""
        indices, tiles = self.tiles()
        grid: NDArray[np.bool_] = indices != 0 if all(tiles[1:]) else np.array(tiles, bool)[indices]
        grid.flags.writeable = False
        return grid

    @property
    def has_shapes(self) -> bool:
        """Whether its values or its legend have any tile but a whole block."""
        values = itertools.chain(self._values, self._edits.values(), self._legend)
        return any(isinstance(self._legend.tile_for(value), Tile) for value in values)

    def indexed(self) -> IndexedGrid:
        """Every cell's value."""
        if not self._edits:
            return IndexedGrid(self._grid, self._values)
        edited, values = _index(self._edits.values(), self._values)
        indices = self._grid.astype(_index_type(values))
        indices.reshape(-1)[list(self._edits)] = edited
        return IndexedGrid(indices, values)

    def tiles(self) -> IndexedGrid:
        """Every cell's tile, by the legend: False, True for a whole block, or a `Tile`."""
        indices, values = self.indexed()
        return IndexedGrid(indices, tuple(map(self._legend.tile_for, values)))

    def value_at(self, row: int, column: int) -> CellValue:
        place = self._place_of(row, column)
        return False if place is None else self._value_in(place)

    def __contains__(self, cell: tuple[int, int]) -> bool:
        return bool(self._legend.tile_for(self.value_at(*cell)))

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return map(tuple, (np.argwhere(self.grid) + np.array((self._top, self._left))).tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cells) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def _content(self) -> tuple[object, ...]:
        indices, tiles = self.tiles()
        shaped: list[object] = []
        if self.has_shapes:
            places = np.flatnonzero(np.array([isinstance(tile, Tile) for tile in tiles])[indices])
            shaped = [*places.tolist(), *map(tiles.__getitem__, indices.flat[places].tolist())]
        return (self._top, self._left, indices.shape, self.grid.tobytes(), *shaped)

    def __len__(self) -> int:
        return int(self.grid.sum())

    def __repr__(self) -> str:
        return f"<{len(self)} solid cells>"

    def with_legend(self, legend: Legend) -> "Cells":
        """The same values, read by a legend."""
        return self if legend is self._legend else self._sharing_grid(_legend=legend)

    def changed(self, row: int, column: int, value: CellValue) -> "Cells":
        """A copy with one cell set, whose grid grows to hold that cell."""
        place = self._place_of(row, column)
        # Each change copies the edits, so past this many it is cheaper to copy the grid.
        if place is not None and 64 * len(self._edits) ** 2 < self._grid.size:
            edits = {**self._edits, place: value}
            if value == self._values[self._grid.flat[place]]:
                del edits[place]
            return self._sharing_grid(_edits=edits)
        old, values = self.indexed()
        if len(values) > 255:  # a game may give its cells ever new tiles
            old, values = _without_unused(old, values)
        (index,), values = _index([value], values)
        height, width = old.shape
        corners = [(self._top, self._left), (self._top + height - 1, self._left + width - 1)]
        grid, top, left = _empty_grid([(row, column), *(corners if old.size else [])], values)
        if old.size:
            grid[self._top - top :, self._left - left :][:height, :width] = old
        grid[row - top, column - left] = index
        return Cells(grid, top, left, values, self._legend)

    def differences(self, other: "Cells") -> dict[int, bool | Tile] | None:
        """The tiles of `other` where it may differ, by flattened place. None if that is not known.

        It is known while both come from one grid by a few calls of `changed`.
        """
        if self._grid is not other._grid or self._legend is not other._legend:
            return None
        places = (place for place, _ in self._edits.items() ^ other._edits.items())
        return {place: other._legend.tile_for(other._value_in(place)) for place in places}

    def _sharing_grid(self, **changes: object) -> "Cells":
        cells = object.__new__(Cells)
        vars(cells).update(vars(self), **changes)
        return cells

    def _value_in(self, place: int) -> CellValue:
        return self._edits.get(place, self._values[self._grid.flat[place]])

    def _place_of(self, row: int, column: int) -> int | None:
        """Where a cell is in the flattened grid, if it is in the grid."""
        row, column, (height, width) = row - self._top, column - self._left, self._grid.shape
        return row * width + column if 0 <= row < height and 0 <= column < width else None


def _index_type(values: Sequence[CellValue]) -> np.dtype[Any]:
    return np.min_scalar_type(len(values) - 1)


def _index(
    values: Iterable[CellValue], known: Sequence[CellValue] = (False,)
) -> tuple[list[int], tuple[CellValue, ...]]:
    """The index of each value, among those that are `known` and then the new ones."""
    table = {value: index for index, value in enumerate(known)}
    return [table.setdefault(value, len(table)) for value in values], tuple(table)


def _without_unused(indices: NDArray[Any], values: Sequence[Any]) -> IndexedGrid:
    """A grid with only the values that it uses, each once and in its stored form."""
    is_used = np.zeros(len(values), bool)
    is_used[indices] = True
    used, kept = _index(map(cell_value, itertools.compress(values, is_used)))
    renumbered = np.zeros(len(values), _index_type(kept))
    renumbered[is_used] = used
    return IndexedGrid(renumbered[indices], kept)


def _empty_grid(
    cells: Sequence[tuple[int, int]], values: Sequence[CellValue]
) -> tuple[NDArray[Any], int, int]:
    """The smallest grid that covers `cells`, and its top and left."""
    (top, left), (bottom, right) = np.min(cells, axis=0).tolist(), np.max(cells, axis=0).tolist()
    _check_extent(bottom - top + 1, right - left + 1)
    return np.zeros((bottom - top + 1, right - left + 1), _index_type(values)), top, left


def _check_extent(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise ValueError(f"they span {height:,} by {width:,}, which is over {MAX_CELLS:,} cells")


def as_cell(value: Any) -> tuple[int, int]:
    """The check for one cell's place."""
    if not checks.is_sequence(value) or len(value) != 2:
        raise TypeError(f"a cell is (row, column), not {value!r}")
    return _cell_number(value[0]), _cell_number(value[1])


def as_cells(value: Any) -> Cells:
    """The check for the cells of a map, in any of their forms."""
    if isinstance(value, Cells):
        return value
    if isinstance(value, Set | Mapping):
        return _from_mapping(value if isinstance(value, Mapping) else dict.fromkeys(value, True))
    rows = value.strip("\n").splitlines() if isinstance(value, str) else value
    if isinstance(rows, list | tuple) and rows:
        if any(map(checks.is_rect, rows)):
            raise TypeError("for Rects, write {(r.y // size, r.x // size) for r in rects}")
        if all(isinstance(row, tuple) and len(row) == 2 for row in rows):
            raise TypeError("these could be cells or rows: make them a set, or else an array")
        if any(map(_has_text_or_tiles, rows)):
            return _from_rows(rows)
    array = _number_grid(rows)
    if array.dtype == bool:
        return Cells(array)
    numbers = array.clip(np.int32(0), np.int32(MAX_TILE_NUMBER + 1)).astype(np.intp, copy=False)
    numbers[array > numbers] = MAX_TILE_NUMBER + 1  # no legend can name a fraction
    indices, values = _without_unused(numbers, range(numbers.max(initial=0) + 1))
    return Cells(indices, values=values)


def indexed_cells(values: Any, grid: Any, origin: Any) -> Cells:
    """Cells as a file holds them when text cannot: 0 in `grid` is empty, and n the nth value."""
    array = _number_grid(grid)
    if (array != array.clip(0, np.intp(len(values))).round()).any():
        raise ValueError(f"its grid must have whole numbers from 0 to {len(values)}")
    indices, stored = _without_unused(array.astype(np.int32), [False, *values])
    return Cells(indices, *as_cell(origin), stored)


def _number_grid(rows: Any) -> NDArray[Any]:
    is_whole = isinstance(rows, np.ndarray) and rows.dtype.kind in "biu"
    array = np.asarray(rows) if is_whole else checks.float_array(rows)
    if array.ndim != 2:
        raise ValueError("must be an array or text as [row][column], or a set of (row, column)")
    _check_extent(*array.shape)
    return array


def _has_text_or_tiles(row: Any) -> bool:
    kinds = set(map(type, row)) if isinstance(row, str | list | tuple) else ()
    return any(issubclass(kind, str | Tile) for kind in kinds)


def _from_rows(rows: Sequence[Any]) -> Cells:
    lengths = np.array(list(map(len, rows)))
    _check_extent(len(rows), lengths.max())
    of_character = functools.cache(cell_value)
    stored = (map(of_character if isinstance(row, str) else cell_value, row) for row in rows)
    indices, values = _index(itertools.chain.from_iterable(stored))
    grid = np.zeros((len(rows), lengths.max()), _index_type(values))
    grid[np.arange(lengths.max()) < lengths[:, None]] = indices
    return Cells(grid, values=values)


def _from_mapping(given: Mapping[Any, Any]) -> Cells:
    filled = {as_cell(cell): value for cell in given if (value := cell_value(given[cell]))}
    if not filled:
        return Cells(np.zeros((0, 0), bool))
    indices, values = _index(filled.values())
    grid, top, left = _empty_grid(list(filled), values)
    grid[tuple((np.array(list(filled)) - (top, left)).T)] = indices
    return Cells(grid, top, left, values)
