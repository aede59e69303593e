"""Predicts when the particles on the GPU will die, so that counting them needs no read-back.

A life is drawn at birth, on the CPU. So capacities, even rings and "finished" events can be kept
exactly, without asking the GPU anything.
"""

from typing import NamedTuple

import numpy as np

from tuftfx.systems.kernels.types import Array
from tuftfx.systems.storage.sources import Sources

_NEVER, _MAX_UNSORTED = 2**63, 2**14


class Deaths(NamedTuple):
    """How many particles die at each tick, in order of `ticks`.

    A counter says what they count against: the slot of an even ring << 32 | a source << 1 | whether
    they are that source's descendants.
    """

    ticks: Array
    counters: Array
    counts: Array

    @property
    def sources(self) -> Array:
        return (self.counters & (2**32 - 1)) >> 1

    @property
    def are_descendants(self) -> Array:
        return (self.counters & 1).astype(np.int32)

    def part(self, which: slice) -> "Deaths":
        return Deaths(self.ticks[which], self.counters[which], self.counts[which])


def _grouped(ticks: Array, counters: Array, counts: Array | None = None) -> Deaths:
    """One entry for each tick and counter."""
    first_tick, width = int(ticks.min()), int(counters.max()) + 1
    if (int(ticks.max()) - first_tick) * width + width < 8 * len(ticks) + 1024:
        totals = np.bincount((ticks - first_tick) * width + counters, counts)
        keys = np.flatnonzero(totals)
        return Deaths(keys // width + first_tick, keys % width, totals[keys].astype(np.int32))
    order = np.lexsort((counters, ticks))
    ticks, counters = ticks[order], counters[order]
    starts = np.flatnonzero(np.diff(ticks, prepend=-1) | np.diff(counters, prepend=-1))
    each = np.ones(len(order), np.int32) if counts is None else counts[order]
    return Deaths(ticks[starts], counters[starts], np.add.reduceat(each, starts).astype(np.int32))


class DeathSchedule:
    """The deaths that are to come on one page.

    They are kept in a few sorted lists, each much longer than the next, so that a step's work
    stays small. Births are not sorted into them until there are many, or one is due.
    """

    def __init__(self) -> None:
        self.alive = 0
        self._lists: list[Deaths] = []
        self._unsorted: list[tuple[Array, Array]] = []
        self._unsorted_count, self._sort_by = 0, _NEVER

    def add(self, ticks: Array, owners: Array, ring_slots: Array) -> None:
        """Schedule one death for each of `ticks`."""
        if len(ticks):
            self.alive += len(ticks)
            counters = np.empty_like(ticks)
            counters[:] = ring_slots.astype(np.int64) << 32 | (np.abs(owners) << 1 | (owners < 0))
            self._unsorted.append((ticks, counters))
            self._unsorted_count += len(ticks)
            self._sort_by = min(self._sort_by, int(ticks.min()))
            if self._unsorted_count > _MAX_UNSORTED:
                self._sort()

    def merge(self, other: "DeathSchedule") -> None:
        """Add the deaths of another page, whose survivors have moved to this one."""
        self.alive += other.alive
        for deaths in other.entries():
            self._insert(deaths)

    def pop_due(self, tick: int) -> list[Deaths]:
        """Remove and return those that are due by `tick`."""
        if tick >= self._sort_by:
            self._sort()
        due = []
        for nth, deaths in enumerate(self._lists):
            if deaths.ticks[0] <= tick:
                count = int(deaths.ticks.searchsorted(tick, "right"))
                due.append(deaths.part(slice(count)))
                self._lists[nth] = deaths.part(slice(count, None))
                self.alive -= int(due[-1].counts.sum())
        self._lists = [deaths for deaths in self._lists if len(deaths.ticks)]
        return due

    def entries(self) -> list[Deaths]:
        """Every death that is still to come."""
        self._sort()
        return self._lists

    def _sort(self) -> None:
        if self._unsorted:
            self._insert(_grouped(*map(np.concatenate, zip(*self._unsorted, strict=True))))
        self._unsorted, self._unsorted_count, self._sort_by = [], 0, _NEVER

    def _insert(self, deaths: Deaths) -> None:
        while self._lists and len(self._lists[-1].ticks) < 4 * len(deaths.ticks) + 256:
            deaths = _grouped(*map(np.concatenate, zip(self._lists.pop(), deaths, strict=True)))
        self._lists.append(deaths)


def add_to_counts(sources: Sources, lists: list[Deaths], sign: int) -> None:
    """Add lives to their emitters' counts, or with a `sign` of -1 take them off."""
    rows, counts = sources.table.rows, sources.counts.rows
    for deaths in lists:
        owners, ring_slots, change = (
            deaths.sources,
            deaths.counters >> 32,
            deaths.counts * np.int32(sign),
        )
        inherited = change * deaths.are_descendants
        np.add.at(rows["descendants"], owners, inherited)
        np.add.at(rows["alive"], owners, own := change - inherited)
        np.add.at(counts, rows["shared"][owners], own)
        in_ring = np.flatnonzero(ring_slots)
        np.add.at(counts, rows["ring"][owners[in_ring]] + ring_slots[in_ring] - 1, change[in_ring])
