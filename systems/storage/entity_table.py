"""A table for kernels, with one row for each entity that has some component."""

import bisect
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tuftfx.systems.kernels.types import Record
from tuftfx.systems.storage.heap import grown_to
from tuftfx.systems.storage.state import State


class EntityTable(State):
    """Rows of one type, by entity, and in entity order.

    `rows` has exactly one for each of `entities`, and is replaced when they change.
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self.entities: list[int] = []
        self._buffer: NDArray[Any] = np.zeros(4, dtype)
        self.rows = self._buffer[:0]

    def row(self, entity: int) -> Record:
        """A view of the row of an entity that has one."""
        return self.rows[bisect.bisect_left(self.entities, entity)]

    def put(self, entity: int, row: Any) -> None:
        """Set an entity's row, adding it if it is new."""
        index, count = bisect.bisect_left(self.entities, entity), len(self.entities)
        if index == count or self.entities[index] != entity:
            self.entities.insert(index, entity)
            self._buffer = grown_to(self._buffer, count + 1)
            self._buffer[index + 1 : count + 1] = self._buffer[index:count]
            self.rows = self._buffer[: count + 1]
        self.rows[index] = row

    def drop(self, entity: int) -> None:
        """Remove the row of an entity that has one."""
        index = bisect.bisect_left(self.entities, entity)
        del self.entities[index]
        self.rows[index:-1] = self.rows[index + 1 :]
        self.rows = self.rows[:-1]
