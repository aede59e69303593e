"""Arrays that grow."""

import bisect
import itertools
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tuftfx.systems.storage.state import State

new_revision = itertools.count(1).__next__
"""Numbers a table's states, for renderers to compare. None comes twice, even in a rollback."""


def grown_to(array: NDArray[Any], length: int) -> NDArray[Any]:
    """`array`, or a longer copy of it, padded with zeros."""
    if len(array) >= length:
        return array
    longer = np.zeros(max(length, len(array) * 3 // 2), array.dtype)
    longer[: len(array)] = array
    return longer


class Heap(State):
    """Runs of rows in one array, so that a kernel takes them all as a single argument.

    A run never moves. Row 0 is never handed out, so 0 can mean "none". `rows` is replaced when
    the heap grows: read it afresh for each call.
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self.rows: NDArray[Any] = np.zeros(8, dtype)
        self.used = 1
        self._lengths: dict[int, int] = {}
        self._gaps: list[tuple[int, int]] = []

    def allocate(self, length: int = 1) -> int:
        """The start of a run of zeroed rows."""
        if length == 0:
            return 0
        for place, (start, room) in enumerate(self._gaps):
            if room >= length:
                self._gaps[place : place + 1] = [(start + length, room - length)] * (room > length)
                break
        else:
            start = self.used
            self.rows = grown_to(self.rows, start + length)
            self.used += length
        self._lengths[start] = length
        return start

    def store(self, rows: Any) -> int:
        start = self.allocate(len(rows))
        if start:
            self.rows[start : start + len(rows)] = rows
        return start

    def free(self, start: int) -> None:
        if start == 0:
            return
        start = int(start)
        stop = start + self._lengths.pop(start)
        self.rows[start:stop].view(np.uint8).fill(0)  # ten times as quick as field by field
        place = bisect.bisect(self._gaps, (start, 0))
        if place < len(self._gaps) and self._gaps[place][0] == stop:
            stop += self._gaps.pop(place)[1]
        if place and sum(self._gaps[place - 1]) == start:
            place -= 1
            start = self._gaps.pop(place)[0]
        if stop == self.used:
            self.used = start
        else:
            self._gaps.insert(place, (start, stop - start))


def record_type(**fields: DTypeLike) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


def set_fields(rows: NDArray[Any], place: int, **values: Any) -> None:
    """Set some fields of one row."""
    row = rows[place]
    for name, value in values.items():
        row[name] = value
