"""The pool's columns in GPU memory. A driver limits a buffer's size, so they come in pages."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tuftfx.gpu.buffers import Buffer
from tuftfx.gpu.calls import Image
from tuftfx.gpu.device import Device
from tuftfx.gpu.ledger import Ledger
from tuftfx.gpu.row import Layout, Rows
from tuftfx.gpu.sorting import accumulate, room_to_accumulate
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import bits_from_float
from tuftfx.systems.kernels.types import Array, Ints, i32
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import Pool

LONGEST_PAGE = 2**20
_LINE = 32  # words; a strip starts on a line, and strips do not share cache sets


class Columns(NamedTuple):
    """Which columns are stored, and the bits of the others."""

    stored: tuple[int, ...]
    singles: Mapping[int, int]

    @staticmethod
    def of(pool: Pool, dt: float) -> "Columns":
        """No row on the GPU is newborn, so each lives the whole step."""
        stored = tuple(column for column in pool._stored if column not in (c.DURATION, c.DEATHS))
        return Columns(stored, pool._single | {c.DURATION: bits_from_float(dt)})


def longest_page(device: Device) -> int:
    """In rows, with room for every column that it may come to store."""
    words = min(device.largest_buffer // 4, device.most_texels)
    return min(LONGEST_PAGE, (words // c.COUNT // _LINE - 2) * _LINE)


@equation
def _mark_survivor(row: int, page: Ints, expiry: int, now: int, rows: int, marks: Ints) -> None:
    marks[row] = row < rows and i32(page[expiry + row] - now) > 0


@equation
def _move_row(
    row: int, old: Ints, old_pitch: int, rows: int, before: Ints,
    new: Ints, new_pitch: int, first: int, expected: int, strips: int,
) -> None:  # fmt: skip
    """If fewer survive than expected, dead rows make up the number."""
    place = before[row] if before[row + 1] > before[row] else before[rows] + row - before[row]
    if place < expected:
        for strip in range(strips):
            new[strip * new_pitch + first + place] = old[strip * old_pitch + row]


class Page:
    """Rows in birth order, with one strip of the buffer for each stored column."""

    def __init__(self, device: Device, columns: Columns, capacity: int) -> None:
        self.rows, self.ledger, self._device = 0, Ledger(), device
        self._allocate(columns, capacity)

    def argument(self, dims: int, now: int, *, held: bool = False) -> Rows:
        return Rows(self._buffer, self._layout, dims, now, held)

    def append(self, pool: Pool, rows: slice) -> None:
        strips = [(start + self.rows, pool.column(n)[rows]) for n, start in self._starts.items()]
        self._buffer.write_parts([(first, values.tobytes()) for first, values in strips])
        self.rows += rows.stop - rows.start

    def read(self, column: int, into: Array | None = None) -> Array:
        into = np.empty(self.rows, np.int32) if into is None else into
        if column in self._starts:
            return self._buffer.read(self._starts[column], into)
        into[:] = self.columns.singles.get(column, 0)
        return into

    def reshape(self, columns: Columns, capacity: int) -> None:
        old, starts, singles = self._buffer, self._starts, self.columns.singles
        self._allocate(columns, capacity)
        for column, start in self._starts.items():
            if column in starts:
                self._buffer.copy(start, old, starts[column], self.rows)
            else:
                self._buffer.fill(start, self.rows, singles.get(column, 0))

    def take_survivors(self, old: "Page", now: int) -> None:
        device, rows, expected = self._device, old.rows, old.ledger.alive
        marks = Buffer(device, room_to_accumulate(rows + 1))
        source, target = Image(old._buffer), Image(self._buffer)
        device.run(_mark_survivor, rows + 1, source, old._starts[c.EXPIRY], now, rows, marks.of())
        accumulate(device, marks, rows + 1)
        device.run(
            _move_row, rows, source, old._pitch, rows, marks.of(),
            target, self._pitch, self.rows, expected, len(self._starts),
        )  # fmt: skip
        self.rows += expected
        self.ledger.absorb(old.ledger)

    def _allocate(self, columns: Columns, capacity: int) -> None:
        pitch = _LINE * (math.ceil(capacity / _LINE) | 1)
        self._buffer = Buffer(self._device, pitch * len(columns.stored))
        self.columns, self.capacity, self._pitch = columns, capacity, pitch
        self._starts = {column: nth * pitch for nth, column in enumerate(columns.stored)}
        self._layout = Layout.of(self._starts, dict(columns.singles))
