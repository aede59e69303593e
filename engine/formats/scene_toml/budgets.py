"""Measures a scene's values against `limits`, because a few words can ask for gigabytes."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from tuftfx.components.base.data import Component, Data
from tuftfx.components.base.introspection import field_values
from tuftfx.components.base.tile_cells import Cells
from tuftfx.components.composite import Composite
from tuftfx.components.effect import Effect
from tuftfx.components.grass import GrassPatch, blade_count
from tuftfx.components.image_shape import ImageShape
from tuftfx.components.springs import SpringPoints
from tuftfx.formats import limits

_TABLE_SIZE = 100
_NUMBERS_PER_PIECE = 6  # a place and a colour
_Value = TypeVar("_Value")


def numbers_in(values: Iterable[object]) -> int:
    """Count the elements of those values that are arrays or tile grids, or tuples of them."""
    count = 0
    for value in values:
        if isinstance(value, np.ndarray | Cells):
            count += (value.grid if isinstance(value, Cells) else value).size
        elif isinstance(value, tuple):
            count += numbers_in(value)
    return count


class EntityTotals:
    """Adds up what a world would store for a file's components, and raises once past a limit.

    A value that entities share counts for each, as each gets a copy of it.
    """

    def __init__(self, dims: int) -> None:
        self._dims, self._arrays = dims, limits.array_total()
        self._blades = limits.RunningTotal(limits.MAX_BLADES, "blades")
        self._points = limits.RunningTotal(limits.MAX_SPRING_POINTS, "spring points")

    def add(self, component: Component) -> None:
        if isinstance(component, GrassPatch):
            self._blades.add(blade_count(component, self._dims))
        elif isinstance(component, SpringPoints):
            self._points.add(len(component.points))
        self._add_arrays(component)

    def _add_arrays(self, data: Data) -> None:
        values = field_values(data).values()
        self._arrays.add(numbers_in(values))
        if isinstance(data, ImageShape):
            self._arrays.add(_NUMBERS_PER_PIECE * data.count)
        for part in data.emitters if isinstance(data, Composite) else values:
            if isinstance(part, Data) and not isinstance(part, Effect):  # which is stored once
                self._add_arrays(part)


class ExpansionLimit:
    """Refuses a value that is too large once the names that it uses are expanded.

    A chain of names that each use the last one twice makes a value too large to hash or print.
    """

    def __init__(self) -> None:
        self._sizes: dict[int, tuple[int, object]] = {}

    def check(self, value: _Value) -> _Value:
        if self._size(value) > limits.MAX_VALUES:
            raise ValueError(f"spelt out, it is over the limit of {limits.MAX_VALUES:,} values")
        return value

    def _size(self, value: object) -> int:
        if isinstance(value, str | np.ndarray):
            return 1 + (len(value) if isinstance(value, str) else value.nbytes) // 16
        if not isinstance(value, list | tuple | dict | Data):
            return 1
        if id(value) not in self._sizes:
            table = field_values(value) if isinstance(value, Data) else value
            own, parts = (_TABLE_SIZE, table.values()) if isinstance(table, dict) else (1, table)
            self._sizes[id(value)] = (own + sum(map(self._size, parts)), value)  # keeps its id
        return self._sizes[id(value)][0]
