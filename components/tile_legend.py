"""The shape of one tile, and the legend that says which values in a map stand for which."""

import numbers
import re
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY
from typing import Any, TypeAlias

import numpy as np

from tuftfx.components.base import checks
from tuftfx.components.base.checks import Flag, Fraction
from tuftfx.components.base.data import Value, described
from tuftfx.components.base.errors import named

HEIGHT_STEPS = 15360
"""Heights are rounded to this many steps of a cell, so thirds, fifths and 1024ths are exact."""

MAX_TILE_NUMBER = 2**16 - 1
"""The largest number that a legend can name."""


@described
class Tile(Value):
    """A ramp, a part of a block or a one-way platform, in one cell of a tile map.

    It fills its cell from the bottom up to a straight surface. `Tile(0, 1)` rises to the right at
    45 degrees, and `Tile(0.5, 0.5)` is a half block.

    Attributes:
        left, right: The surface's height at each side, as a fraction of the cell's.
        one_way: It is its surface alone, which stops only what comes from above.
        flip_h: Mirror it left to right.
        flip_v: Turn it upside down, so that it hangs from the ceiling.
        transpose: Swap its X and Y before those flips, as Tiled's diagonal flip does. It then
            stands on the right side of its cell.
    """

    left: Fraction = 1
    right: Fraction = 1
    _: KW_ONLY
    one_way: Flag = False
    flip_h: Flag = False
    flip_v: Flag = False
    transpose: Flag = False

    def _check_together(self) -> None:
        if not round(max(self.left, self.right) * HEIGHT_STEPS):
            raise ValueError("Tile: left or right must be above 0; for an empty cell, use False")


CellValue: TypeAlias = bool | str | Tile
"""What a cell was given: False if empty, text that a legend can name, a tile, or else True."""


def cell_value(given: Any) -> CellValue:
    """The stored form of anything in a map. 12 and "12" are the same, as a file's keys are text."""
    if isinstance(given, str):
        is_empty = given.strip(" .0") == "" or re.fullmatch(r" *-\d+ *", given)  # as from a CSV
        return False if is_empty else given.strip(" ")
    if isinstance(given, numbers.Real) and not isinstance(given, bool):
        number = float(given)
        return str(int(number)) if 0 < number <= MAX_TILE_NUMBER and not number % 1 else number > 0
    return given if isinstance(given, Tile) else bool(given)


class Legend(Mapping[str, bool | Tile]):
    """An immutable mapping from a map's values to tiles. False is empty, and True a block."""

    def __init__(self, entries: Mapping[str, bool | Tile]) -> None:
        self._entries = dict(entries)

    def __getitem__(self, key: Any) -> bool | Tile:
        name = cell_value(key)
        if not isinstance(name, str):
            raise KeyError(key)
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __hash__(self) -> int:
        return hash(frozenset(self._entries.items()))

    def __repr__(self) -> str:
        return repr(self._entries)

    def tile_for(self, value: CellValue) -> bool | Tile:
        """What fills a cell that has this value: nothing, a whole block or a tile."""
        tile = self._entries.get(value, True) if isinstance(value, str) else value
        if isinstance(tile, Tile) and tile.left == tile.right == 1 and not tile.one_way:
            return True
        return tile


NO_LEGEND = Legend({})


def as_legend(value: Any) -> Legend:
    """The check for a legend."""
    if value is None or isinstance(value, Legend):
        return value or NO_LEGEND
    if not isinstance(value, Mapping):
        raise TypeError(f'must be a dict such as {{"/": fx.Tile(0, 1)}}, not {value!r}')
    entries: dict[str, bool | Tile] = {}
    for key, given in value.items():
        name, tile = _name(key), named(repr(key), _tile, given)
        if not name and tile:
            raise ValueError(f"{key!r} is always empty, so give its cells another value")
        if name and entries.setdefault(name, tile) != tile:
            raise ValueError(f"{name} is given twice, as two different tiles")
    return Legend(entries)


def _name(key: Any) -> str:
    """A legend's key as cells store it, or "" for one that is always empty."""
    if not isinstance(key, str) and not checks.is_number(key):
        raise TypeError(f"a key must be text or a whole number, not {key!r}")
    is_digits = isinstance(key, str) and re.fullmatch(r"[0-9]{1,18}", key)
    name = cell_value(key)
    if name is True or (is_digits and int(key) > MAX_TILE_NUMBER):
        raise ValueError(f"a number must be whole, and at most {MAX_TILE_NUMBER:,}, not {key!r}")
    return name if isinstance(name, str) else ""


def _tile(given: Any) -> bool | Tile:
    if isinstance(given, Tile):
        return given
    if given is None or isinstance(given, bool | np.bool_):
        return bool(given)
    if isinstance(given, Mapping):
        return Tile(**given)
    if checks.is_sequence(given) and len(given) == 2:
        return Tile(*given)
    raise TypeError(f"must be an fx.Tile, (left, right), or False for empty, not {given!r}")
