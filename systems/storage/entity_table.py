"""One row for each entity that has some component, in entity order."""

import bisect
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tuftfx.systems.storage.heap import grown_to
from tuftfx.systems.storage.state import State


class EntityTable(State):
    """`rows` has exactly one row for each of `entities`, and is replaced when they change."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.entities: list[int] = []
        self._room: NDArray[Any] = np.zeros(4, dtype)
        self.rows = self._room[:0]

    def row(self, entity: int) -> Any:
        """A view of the row of an entity that has one."""
        return self.rows[bisect.bisect_left(self.entities, entity)]

    def put(self, entity: int, row: Any) -> None:
        place, count = bisect.bisect_left(self.entities, entity), len(self.entities)
        if place == count or self.entities[place] != entity:
            self.entities.insert(place, entity)
            self._room = grown_to(self._room, count + 1)
            self._room[place + 1 : count + 1] = self._room[place:count]
            self.rows = self._room[: count + 1]
        self.rows[place] = row

    def drop(self, entity: int) -> None:
        place = bisect.bisect_left(self.entities, entity)
        del self.entities[place]
        self.rows[place:-1] = self.rows[place + 1 :]
        self.rows = self.rows[:-1]
