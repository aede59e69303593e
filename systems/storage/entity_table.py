"""A table for kernels, with one row for each entity that has some component."""

import bisect
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tuftfx.systems.kernels.types import Record
from tuftfx.systems.storage.heap import whole_row
from tuftfx.systems.storage.state import State


class _Contents(NamedTuple):
    """Rows in entity order, and the changes that have yet to be merged into them."""

    entities: tuple[int, ...]
    rows: NDArray[Any]
    added: dict[int, NDArray[Any]]
    dropped: set[int]

    def find(self, entity: int) -> int | None:
        """The place of an entity in `entities`, even if it has been dropped."""
        index = bisect.bisect_left(self.entities, entity)
        return index if index < len(self.entities) and self.entities[index] == entity else None


class EntityTable(State):
    """Rows of one type, by entity, and in entity order.

    Additions and removals wait until `rows` or `entities` is read, so that any number of them
    costs one copy of the table. Each change is one statement, so an exception cannot tear it.
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self._contents = _Contents((), np.zeros(1, dtype)[:0], {}, set())

    def __len__(self) -> int:
        entities, _, added, dropped = self._contents
        return len(entities) + len(added) - len(dropped)

    def __contains__(self, entity: int) -> bool:
        contents = self._contents
        if entity in contents.added:
            return True
        return entity not in contents.dropped and contents.find(entity) is not None

    @property
    def entities(self) -> tuple[int, ...]:
        """Those that have a row, in order."""
        return self._merged().entities

    @cached_property
    def rows(self) -> NDArray[Any]:
        """One for each of `entities`. The array is replaced when they change."""
        return self._merged().rows

    def row(self, entity: int) -> Record:
        """A view of the row of an entity that has one, good until the next read of `rows`."""
        entities, rows, added, _ = self._contents
        return added[entity][0] if entity in added else rows[bisect.bisect_left(entities, entity)]

    def put(self, entity: int, row: Any) -> None:
        """Set an entity's row, adding it if it is new."""
        contents = self._contents
        index = contents.find(entity)
        if index is None:
            new = np.zeros(1, contents.rows.dtype)
            new[0] = row
            vars(self).pop("rows", None)
            contents.added[entity] = new
        else:
            contents.rows[index] = row
            contents.dropped.discard(entity)

    def drop(self, entity: int) -> None:
        """Remove an entity's row, if it has one."""
        contents = self._contents
        vars(self).pop("rows", None)
        if contents.find(entity) is None:
            contents.added.pop(entity, None)
        else:
            contents.dropped.add(entity)

    def _merged(self) -> _Contents:
        old, rows, added, dropped = self._contents
        if added or dropped:
            raw_type = whole_row(rows.dtype)
            raw, start = rows.view(raw_type), 0
            entities, pieces = list[int](), []
            for entity in sorted([*added, *dropped]):
                index = bisect.bisect_left(old, entity)
                entities += old[start:index]
                pieces.append(raw[start:index])
                if entity in added:
                    entities.append(entity)
                    pieces.append(added[entity].view(raw_type))
                start = index + (entity in dropped)
            # With a spare row behind it, a kernel can load the first row of an empty table.
            merged = np.concatenate([*pieces, raw[start:], np.zeros(1, raw_type)])
            self._contents = _Contents(
                (*entities, *old[start:]), merged.view(rows.dtype)[:-1], {}, set()
            )
        return self._contents
