"""Growable numpy arrays, for the tables that kernels read.

A kernel cannot follow Python's references, so data of varying length, such as a curve's keys or
an emitter's generators, is a run of rows in a `Heap`. Other rows refer to it by where it starts.
"""

import bisect
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tuftfx.systems.kernels.types import Record
from tuftfx.systems.storage.state import State

CACHE_LINE = 16  # in words of 32 bits

new_revision = itertools.count(1).__next__
"""Returns a number for a table's new state, which a renderer compares with the one that it cached.

No number comes twice, even after a rollback.
"""


def aligned_words(length: int, dtype: DTypeLike, *, zeroed: bool = True) -> NDArray[Any]:
    """32-bit words that start on a cache line, so that no vector load lies across two."""
    padded = (np.zeros if zeroed else np.empty)(length + CACHE_LINE, dtype)
    return padded[-(padded.ctypes.data // 4) % CACHE_LINE :][:length]


def grown_to(array: NDArray[Any], length: int) -> NDArray[Any]:
    """`array` if it has at least `length` rows, or else a longer copy, padded with zeros."""
    if len(array) >= length:
        return array
    longer = np.zeros(max(length, len(array) * 3 // 2), array.dtype)
    bytes_of(longer)[: array.nbytes] = bytes_of(array)
    return longer


def whole_row(dtype: np.dtype[Any]) -> np.dtype[np.void]:
    """A type to view records as, for numpy to copy each at once and not field by field."""
    return np.dtype((np.void, dtype.itemsize))


def bytes_of(array: NDArray[Any]) -> memoryview:
    """The memory of an array of rows. Copying that is ten times as quick as field by field."""
    return array.view(np.uint8).data


class _Gaps(State):
    """The free runs of a heap that lie before its last run in use."""

    flat_attributes = ("_stops", "_starts")

    def __init__(self) -> None:
        self._stops: dict[int, int] = {}  # by start
        self._starts: dict[int, int] = {}  # by stop
        self._by_length: dict[int, list[int]] = {}  # starts, negated and sorted: the first is last

    def add(self, start: int, stop: int) -> None:
        if start < stop:
            self._stops[start], self._starts[stop] = stop, start
            bisect.insort(self._by_length.setdefault(stop - start, []), -start)

    def take(self, length: int) -> int:
        """Remove `length` rows from the first gap that has them, and return their start, or 0."""
        firsts = [-starts[-1] for room, starts in self._by_length.items() if room >= length]
        if not firsts:
            return 0
        start = min(firsts)
        self.add(start + length, self._remove(start))
        return start

    def take_around(self, start: int, stop: int) -> tuple[int, int]:
        """Remove the gaps on either side of a run, and return the ends of all three together."""
        if start in self._starts:
            self._remove(start := self._starts[start])
        return start, self._remove(stop) if stop in self._stops else stop

    def _remove(self, start: int) -> int:
        stop = self._stops.pop(start)
        starts = self._by_length[stop - start]
        del self._starts[stop], starts[bisect.bisect_left(starts, -start)]
        if not starts:
            del self._by_length[stop - start]
        return stop


class Heap(State):
    """Allocates runs of rows in one array, so that a kernel takes them all as a single argument.

    A run never moves. Row 0 is never handed out, so 0 can mean "none". After an exception at any
    line, the worst that is left is a run which nobody knows of, and `keep_only` frees those.

    Attributes:
        rows: The array. It is replaced when the heap grows: read it afresh for each call.
        used: The end of the last run. Freed rows before it are zeros.
    """

    flat_attributes = ("_lengths",)

    def __init__(self, dtype: DTypeLike) -> None:
        self.rows: NDArray[Any] = np.zeros(8, dtype)
        self.used = 1
        self._lengths: dict[int, int] = {}  # by start
        self._gaps: _Gaps | None = None

    def allocate(self, length: int = 1) -> int:
        """Reserve a run of zeroed rows, in the first gap that fits, and return its start."""
        if length == 0:
            return 0
        gaps = self._take_gaps()
        start = gaps.take(length)
        if not start:
            start = self.used
            self.rows = grown_to(self.rows, start + length)
            self.used += length
        self._lengths[start], self._gaps = length, gaps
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
        """Zero a run, and merge it with the gaps on either side. A free one is left alone."""
        start = int(start)
        if start not in self._lengths:
            return
        gaps, stop = self._take_gaps(), start + self._lengths[start]
        self.rows[start:stop].view(np.uint8).fill(0)  # ten times as quick as field by field
        del self._lengths[start]
        start, stop = gaps.take_around(start, stop)
        if stop == self.used:
            self.used = start
        else:
            gaps.add(start, stop)
        self._gaps = gaps

    def keep_only(self, starts: Iterable[int]) -> None:
        """Free every run but these, to take back what an exception has leaked."""
        for start in self._lengths.keys() - set(starts):
            self.free(start)
        self._gaps = self._take_gaps()

    def _take_gaps(self) -> _Gaps:
        """The gaps, for the caller to put back when done. If one never did, they are found anew."""
        gaps, self._gaps = self._gaps, None
        if gaps is None:
            gaps, end = _Gaps(), 1
            for start, length in sorted(self._lengths.items()):
                gaps.add(end, start)
                end = start + length
            self.used = end
        return gaps


def record_type(**fields: DTypeLike) -> np.dtype[Any]:
    """The structured dtype of a table's rows. Kernels read its fields as attributes."""
    return np.dtype(list(fields.items()), align=True)


def set_fields(rows: NDArray[Any], index: int, **values: Any) -> None:
    """Set some fields of one row."""
    row = rows[index]
    for name, value in values.items():
        row[name] = value
