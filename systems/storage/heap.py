"""Growable numpy arrays, for the tables that kernels read.

A kernel cannot follow Python's references, so data of varying length, such as a curve's keys or
an emitter's generators, is a run of rows in a `Heap`. Other rows refer to it by where it starts.
"""

import bisect
import itertools
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tuftfx.systems.kernels.types import Record
from tuftfx.systems.storage.state import State

new_revision = itertools.count(1).__next__
"""Returns a number for a table's new state, which a renderer compares with the one that it cached.

No number comes twice, even after a rollback.
"""


def grown_to(array: NDArray[Any], length: int) -> NDArray[Any]:
    """`array` if it has at least `length` rows, or else a longer copy, padded with zeros."""
    if len(array) >= length:
        return array
    longer = np.zeros(max(length, len(array) * 3 // 2), array.dtype)
    longer[: len(array)] = array
    return longer


class Heap(State):
    """Allocates runs of rows in one array, so that a kernel takes them all as a single argument.

    A run never moves. Row 0 is never handed out, so 0 can mean "none".

    Attributes:
        rows: The array. It is replaced when the heap grows: read it afresh for each call.
        used: The end of the last run. Freed rows before it are zeros.
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self.rows: NDArray[Any] = np.zeros(8, dtype)
        self.used = 1
        self._lengths: dict[int, int] = {}
        self._gaps: list[tuple[int, int]] = []  # (start, length), in order

    def allocate(self, length: int = 1) -> int:
        """Reserve a run of zeroed rows, in the first gap that fits, and return its start."""
        if length == 0:
            return 0
        for nth, (start, room) in enumerate(self._gaps):
            if room >= length:
                self._gaps[nth : nth + 1] = [(start + length, room - length)] * (room > length)
                break
        else:
            start = self.used
            self.rows = grown_to(self.rows, start + length)
            self.used += length
        self._lengths[start] = length
        return start

    def store(self, rows: Any) -> int:
        """Copy `rows` into a new run, and return its start."""
        start = self.allocate(len(rows))
        if start:
            self.rows[start : start + len(rows)] = rows
        return start

    def run(self, span: Record) -> NDArray[Any]:
        """A writable view of the rows that a `SPAN` field points to."""
        first, count = span.item()
        return self.rows[first : first + count]

    def free(self, start: int) -> None:
        """Zero a run, and merge it with the gaps on either side."""
        if start == 0:
            return
        start = int(start)
        stop = start + self._lengths.pop(start)
        self.rows[start:stop].view(np.uint8).fill(0)  # ten times as quick as field by field
        nth = bisect.bisect(self._gaps, (start, 0))
        if nth < len(self._gaps) and self._gaps[nth][0] == stop:
            stop += self._gaps.pop(nth)[1]
        if nth and sum(self._gaps[nth - 1]) == start:
            nth -= 1
            start = self._gaps.pop(nth)[0]
        if stop == self.used:
            self.used = start
        else:
            self._gaps.insert(nth, (start, stop - start))


def record_type(**fields: DTypeLike) -> np.dtype[Any]:
    """The structured dtype of a table's rows. Kernels read its fields as attributes."""
    return np.dtype(list(fields.items()), align=True)


def set_fields(rows: NDArray[Any], index: int, **values: Any) -> None:
    """Set some fields of one row."""
    row = rows[index]
    for name, value in values.items():
        row[name] = value
