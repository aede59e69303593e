"""Holds the pool's columns in GPU buffers. A driver limits a buffer's size, so they are paged."""

import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.calls import BufferImage
from tuftfx.compute.device.device import Device
from tuftfx.compute.device.sort import prefix_sum, prefix_sum_size
from tuftfx.compute.simulation.death_schedule import DeathSchedule
from tuftfx.compute.simulation.row import (
    SWAPPED_COLUMNS,
    PageLayout,
    RegisterRows,
    Rows,
    SpecialisedRows,
)
from tuftfx.compute.simulation.stages import KernelCall, run_stages
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import bits_from_float
from tuftfx.systems.kernels.types import Array, Ints, i32
from tuftfx.systems.lifetime import begin_block
from tuftfx.systems.motion.fields import apply_motion_fields
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import Claim, Pool

MAX_PAGE_ROWS = 2**20
_ALWAYS_KEPT = c.MUTATIONS | {c.KEY}
"""A mutation outlasts its claim, and a particle's key may be claimed after its birth."""
_MAX_COLUMNS_IN_REGISTERS, _COLUMNS_PER_STAGE = 26, 2
"""What fits in a GPU's registers four times over, and the share of that a kernel takes."""

_CACHE_LINE = 32  # words; a column starts on a line, and columns do not share cache sets


class Columns(NamedTuple):
    """Which columns are stored, and the bits of the others."""

    stored: tuple[int, ...]
    singles: dict[int, int]

    @staticmethod
    def of(pool: Pool, dt: float) -> "Columns":
        """A pool's columns, as a page has them. No row there is newborn, so each lives `dt`."""
        stored = tuple(n for n in pool.stored_columns if n not in (c.DURATION, c.DEATHS))
        return Columns(stored, pool.single_values | {c.DURATION: bits_from_float(dt)})

    def narrowed(self, claim: Claim) -> "Columns":
        """The columns of those rows alone that have a `claim`. Shaders then skip the rest."""
        spare = {n: claim.get(n, 0) for n in self.stored if n not in _ALWAYS_KEPT}
        singles = {n: bits for n, bits in spare.items() if bits is not None}
        return Columns(tuple(n for n in self.stored if n not in singles), self.singles | singles)

    def any_set(self, columns: frozenset[int]) -> bool:
        """As `Pool.any_set`."""
        defaults = c.DEFAULT_BITS
        has_value = (self.singles[n] != defaults.get(n, 0) for n in columns & self.singles.keys())
        return not columns.isdisjoint(self.stored) or any(has_value)


def max_page_rows(device: Device) -> int:
    """The most rows that a page can have, with room for every column that it may come to store."""
    words = min(device.max_buffer_bytes // 4, device.max_texels)
    return min(MAX_PAGE_ROWS, (words // c.COUNT // _CACHE_LINE - 2) * _CACHE_LINE)


def _fits_in_registers(layout: PageLayout, stages: tuple[KernelCall, ...]) -> bool:
    """Whether four rows would leave the kernels enough. The motion fields take too many."""
    share = len(layout.stored) + _COLUMNS_PER_STAGE * len(stages)
    return share <= _MAX_COLUMNS_IN_REGISTERS and apply_motion_fields not in dict(stages)


@equation
def _mark_survivor(row: int, page: Ints, expiry: int, now: int, rows: int, marks: Ints) -> None:
    marks[row] = row < rows and i32(page[expiry + row] - now) > 0


@equation
def _move_row(
    row: int, old: Ints, rows: int, before: Ints, new: Ints, expected: int, starts: Array
) -> None:
    """Copy a survivor to a new page. If too few survive, dead rows make up the number."""
    place = before[row] if before[row + 1] > before[row] else before[rows] + row - before[row]
    if place < expected:
        for column in range(len(starts)):
            new[starts[column, 1] + place] = old[starts[column, 0] + row]


class _Placement(NamedTuple):
    """Where a page's rows are. It is replaced whole, so an exception cannot leave half of one.

    Attributes:
        starts: The first word of each stored column.
        capacity: How many rows fit from there on.
        dropped: How many would fit before that, where rows have been dropped.
    """

    buffer: Buffer
    columns: Columns
    starts: dict[int, int]
    layout: PageLayout
    capacity: int
    dropped: int = 0

    @staticmethod
    def allocate(device: Device, columns: Columns, capacity: int) -> "_Placement":
        pitch = _CACHE_LINE * (math.ceil(capacity / _CACHE_LINE) | 1)
        starts = {column: nth * pitch for nth, column in enumerate(columns.stored)}
        buffer = Buffer(device, pitch * len(starts))
        return _Placement(buffer, columns, starts, PageLayout.of(starts, columns.singles), capacity)

    def starting_at(self, starts: dict[int, int]) -> "_Placement":
        return self._replace(starts=starts, layout=self.layout.moved(starts))

    def shifted(self, rows: int) -> "_Placement":
        """The placement whose first row is `rows` further on, or back."""
        moved = self.starting_at({column: start + rows for column, start in self.starts.items()})
        return moved._replace(capacity=self.capacity - rows, dropped=self.dropped + rows)


class Page:
    """One buffer of particles in birth order, with a run of words for each stored column.

    Its `rows` can be read after an exception at any line. Its schedule and cohorts may be wrong.
    """

    def __init__(self, device: Device, columns: Columns, capacity: int) -> None:
        self.rows, self.death_schedule, self._device = 0, DeathSchedule(), device
        self._cohorts: deque[tuple[int, int]] = deque()
        """Runs of rows, each as its length and a tick by which all of it has died."""
        self._at = _Placement.allocate(device, columns, capacity)

    @property
    def columns(self) -> Columns:
        return self._at.columns

    @property
    def capacity(self) -> int:
        return self._at.capacity

    @property
    def dead(self) -> int:
        return self.rows - self.death_schedule.alive

    def argument(self, dims: int, now: int) -> Rows:
        """The rows, for a shader that has an invocation for each."""
        return Rows(self._at.buffer, self._at.layout, dims, now)

    def run_stages(self, dims: int, now: int, stages: tuple[KernelCall, ...]) -> None:
        """Run kernels on every row, in one shader. A small one keeps four rows in registers."""
        at, begins_step = self._at, stages[0][0] is begin_block
        if not _fits_in_registers(at.layout, stages):
            rows = SpecialisedRows(at.buffer, at.layout, dims, now)
            self._device.run(run_stages, self.rows, rows, stages)
            return
        if begins_step:
            at = at.starting_at({n: at.starts[SWAPPED_COLUMNS.get(n, n)] for n in at.starts})
        pool = RegisterRows(at.buffer, at.layout, dims, now, self.rows, begins_step)
        self._device.run(run_stages, math.ceil(self.rows / 4), pool, stages)
        self._at = at

    def append(self, columns: Mapping[int, Array]) -> None:
        """Upload some rows, which are given by column, after those that are here."""
        starts, end = self._at.starts.items(), self.rows
        self._at.buffer.write_parts([(start + end, columns[n].tobytes()) for n, start in starts])
        self.rows += len(columns[c.EXPIRY])

    def note_cohort(self, rows: int, last_death: int) -> None:
        """Note the tick by which all the rows that were just added will have died."""
        if self._cohorts and self._cohorts[-1][0] < _CACHE_LINE:
            earlier, tick = self._cohorts.pop()
            rows, last_death = rows + earlier, max(last_death, tick)
        self._cohorts.append((rows, last_death))

    def drop_oldest(self, tick: int) -> None:
        """Drop the leading rows that are dead by `tick`, which needs no other row to move."""
        dead = 0
        while self._cohorts and self._cohorts[0][1] <= tick:
            dead += self._cohorts.popleft()[0]
        if dead % _CACHE_LINE:
            self._cohorts.appendleft((dead % _CACHE_LINE, tick))
        if dropped := dead - dead % _CACHE_LINE:
            self.rows, self._at = self.rows - dropped, self._at.shifted(dropped)

    def reclaim_dropped(self) -> None:
        """Win back the room of dropped rows, if the others fit in it. A copy must not overlap."""
        at = self._at
        if at.dropped >= self.rows:
            for start in at.starts.values():
                at.buffer.copy(start - at.dropped, at.buffer, start, self.rows)
            self._at = at.shifted(-at.dropped)

    def read(self, column: int, into: Array | None = None) -> Array:
        """Download one column, as int32."""
        into = np.empty(self.rows, np.int32) if into is None else into
        if column in self._at.starts:
            return self._at.buffer.read(self._at.starts[column], into)
        into[:] = self.columns.singles.get(column, 0)
        return into

    def reshape(self, columns: Columns, capacity: int) -> None:
        """Move the rows to a new buffer, which has other columns or another capacity."""
        old, new = self._at, _Placement.allocate(self._device, columns, capacity)
        for column, start in new.starts.items():
            if column in old.starts:
                new.buffer.copy(start, old.buffer, old.starts[column], self.rows)
            else:
                new.buffer.fill(start, self.rows, old.columns.singles.get(column, 0))
        self._at = new

    def take_survivors(self, old: "Page", now: int) -> None:
        """Append the rows of another page that are alive at tick `now`."""
        device, rows, expected = self._device, old.rows, old.death_schedule.alive
        marks = Buffer(device, prefix_sum_size(rows + 1))
        source, target = BufferImage(old._at.buffer), BufferImage(self._at.buffer)
        starts = [(old._at.starts[n], start + self.rows) for n, start in self._at.starts.items()]
        expiry, before = old._at.starts[c.EXPIRY], marks.as_array()
        device.run(_mark_survivor, rows + 1, source, expiry, now, rows, before)
        prefix_sum(device, marks, rows + 1)
        device.run(_move_row, rows, source, rows, before, target, expected, np.array(starts, "i4"))
        self.rows += expected
        self.death_schedule.merge(old.death_schedule)
        self.note_cohort(expected, max(tick for _, tick in old._cohorts))
