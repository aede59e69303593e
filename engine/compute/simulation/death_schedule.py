"""When the particles on the GPU will die.

A life is drawn at birth, on the CPU. So capacities, even rings and "finished" events can be kept
exactly, without asking the GPU anything.
"""

from typing import NamedTuple

import numpy as np

from tuftfx.systems.kernels.types import Array
from tuftfx.systems.storage.sources import Sources

_NEVER, _MAX_UNSORTED = 2**63, 2**14


class Deaths(NamedTuple):
    """In order of `ticks`. An account is a slot of an even ring << 32 | a source."""

    ticks: Array
    accounts: Array
    counts: Array

    def part(self, which: slice) -> "Deaths":
        return Deaths(self.ticks[which], self.accounts[which], self.counts[which])


def _tallied(ticks: Array, accounts: Array, counts: Array | None = None) -> Deaths:
    """One entry for each tick and account."""
    soonest, width = int(ticks.min()), int(accounts.max()) + 1
    if (int(ticks.max()) - soonest) * width + width < 8 * len(ticks) + 1024:
        totals = np.bincount((ticks - soonest) * width + accounts, counts)
        keys = np.flatnonzero(totals)
        return Deaths(keys // width + soonest, keys % width, totals[keys].astype(np.int32))
    order = np.lexsort((accounts, ticks))
    ticks, accounts = ticks[order], accounts[order]
    starts = np.flatnonzero(np.diff(ticks, prepend=-1) | np.diff(accounts, prepend=-1))
    each = np.ones(len(order), np.int32) if counts is None else counts[order]
    return Deaths(ticks[starts], accounts[starts], np.add.reduceat(each, starts).astype(np.int32))


class DeathSchedule:
    """A few sorted lists, each much longer than the next, so that a step's work stays small.

    Births are not sorted into them until there are many, or one is due.
    """

    def __init__(self) -> None:
        self.alive = 0
        self._lists: list[Deaths] = []
        self._unsorted: list[tuple[Array, Array]] = []
        self._unsorted_count, self._sort_by = 0, _NEVER

    def expect(self, ticks: Array, owners: Array, ring_slots: Array) -> None:
        if len(ticks):
            self.alive += len(ticks)
            accounts = np.empty_like(ticks)
            accounts[:] = ring_slots.astype(np.int64) << 32 | owners
            self._unsorted.append((ticks, accounts))
            self._unsorted_count += len(ticks)
            self._sort_by = min(self._sort_by, int(ticks.min()))
            if self._unsorted_count > _MAX_UNSORTED:
                self._sort()

    def absorb(self, other: "DeathSchedule") -> None:
        self.alive += other.alive
        for deaths in other.entries():
            self._add(deaths)

    def take(self, tick: int) -> list[Deaths]:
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
        self._sort()
        return self._lists

    def _sort(self) -> None:
        if self._unsorted:
            self._add(_tallied(*map(np.concatenate, zip(*self._unsorted, strict=True))))
        self._unsorted, self._unsorted_count, self._sort_by = [], 0, _NEVER

    def _add(self, deaths: Deaths) -> None:
        while self._lists and len(self._lists[-1].ticks) < 4 * len(deaths.ticks) + 256:
            deaths = _tallied(*map(np.concatenate, zip(self._lists.pop(), deaths, strict=True)))
        self._lists.append(deaths)


def count(sources: Sources, lists: list[Deaths], sign: int) -> None:
    """Add lives to their emitters' counts, or with a `sign` of -1 take them off."""
    rows, counts = sources.table.rows, sources.counts.rows
    for _, accounts, lives in lists:
        owners, ring_slots, change = accounts & (2**32 - 1), accounts >> 32, lives * np.int32(sign)
        np.add.at(rows["alive"], owners, change)
        np.add.at(counts, rows["shared"][owners], change)
        held = np.flatnonzero(ring_slots)
        np.add.at(counts, rows["ring"][owners[held]] + ring_slots[held] - 1, change[held])
