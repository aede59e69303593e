"""Keeps particles in GPU memory, and moves them there from the CPU's pool and back."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tuftfx.compute.device.device import Device
from tuftfx.compute.simulation.cpu_only import CpuOnlyRows
from tuftfx.compute.simulation.death_schedule import Deaths, DeathSchedule, add_to_counts
from tuftfx.compute.simulation.geometry import FrozenGeometry
from tuftfx.compute.simulation.pages import Columns, Page, max_page_rows
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.lifetime import FORCED_COMPACTION_INTERVAL
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import (
    ALIVE,
    DEATHS_COUNTED,
    DIED,
    NEWBORN,
    NOW,
    ROWS,
    Claim,
    Pool,
    wrap_int32,
)

_COMPACT_AT_ONE_IN = 3
_RELEASE_INTERVAL = 32
_MIN_PAGE_ROWS = 1024
_SCHEDULE_COLUMNS = (c.EXPIRY, c.EFFECT, c.SOURCE, c.RING_SLOT)


class _PoolRows(NamedTuple):
    """A copy of a pool's rows, of its header's counts of them, and of their numbers in hits."""

    columns: dict[int, Array]
    header: dict[int, int]
    hit_rows: Array

    @staticmethod
    def of(pool: Pool, hit_rows: Array) -> "_PoolRows":
        columns = {column: pool.column(column, np.int32).copy() for column in pool.stored_columns}
        header = {field: pool.header[field] for field in (ROWS, NEWBORN, ALIVE)}
        return _PoolRows(columns, header, hit_rows.copy())


class DevicePool:
    """The pool's counterpart on the GPU. Call its methods through `on_device`.

    The pages' rows are primary. The rest is derived from them, and `recover` does without it.

    Attributes:
        on_device: Calls a function, with any arguments, in the GL context. A world that has nothing
            on the GPU first moves to another `device`, if this one cannot be used.
        pages: In birth order.
        cpu_only: Finds the rows that stay in the pool.
        needs_recount: Whether particles may have been killed since the schedules were last right.
        preloaded: The columns that `preload` compiled shaders for, or None if it was never called.
    """

    def __init__(self, sim: Simulation, device: Device, on_device: Callable[..., Any]) -> None:
        self.sim, self.device, self.on_device = sim, device, on_device
        self.geometry, self.cpu_only = FrozenGeometry(sim), CpuOnlyRows(sim)
        self.pages: list[Page] = []
        self.needs_recount = False
        self.preloaded: Claim | None = None
        self._tick = 0
        """How far the death schedules have got. The pool's clock goes back during a prewarm."""
        self._mutated_until = -1
        self._last_death: dict[int, int] = {}
        """For each effect slot that we hold, the tick of its last death."""
        self._rows_before_upload: int | None = None
        """During an upload, how many of the pages' rows are not also in the pool."""
        self._pool_rows: _PoolRows | None = None
        """During a download, which writes over them, the rows that the pool had."""

    @property
    def alive(self) -> int:
        return _alive_in(self.pages)

    @property
    def rows(self) -> int:
        return sum(page.rows for page in self.pages)

    @property
    def effect_slots(self) -> list[int]:
        """The effects of all particles that are still to be drawn, and of some that lately were."""
        return list(self._last_death)

    @property
    def has_mutated_particles(self) -> bool:
        """Whether a particle that a mutation box could have changed is still to be drawn."""
        return self._tick <= self._mutated_until

    def deaths(self) -> list[Deaths]:
        """One for each particle that is alive here, or was killed since the last recount."""
        return [deaths for page in self.pages for deaths in page.death_schedule.entries()]

    def note_mutation(self) -> None:
        """Note that a mutation box may have changed any particle that is here now."""
        self._mutated_until = max(self._last_death.values(), default=-1)

    def upload(self) -> None:
        """Move the rows of the CPU's pool here, between steps, but for those that must stay."""
        sim, pool, header = self.sim, self.sim.pool, self.sim.pool.header
        self._tick = sim.tick - (sim.tick - header[NOW]) % 2**32  # late, early in a step
        columns, words, stays = self.match_columns(), pool.stored_words(), self.cpu_only.by_row()
        self._age_newborns()
        if stays.all():
            return
        first = int(stays.argmin())
        leaving, staying, alive = words[:, first : len(stays)], words[:, :0], 0
        if stays.any():
            staying = words.take(first + np.flatnonzero(stays[first:]), axis=1)
            leaving = words.take(np.flatnonzero(~stays), axis=1)
            alive = int(np.count_nonzero(pool.living() & stays))
        self._rows_before_upload, end = self.rows, first + staying.shape[1]
        self._append(dict(zip(pool.stored_columns, leaving, strict=True)), columns)
        gap, counts = words[:, first:end], [ROWS, NEWBORN, DIED, DEATHS_COUNTED, ALIVE]
        # One statement, so that no exception can leave a row in both places, or in neither.
        gap[:], pool.data[counts], self._rows_before_upload = staying, (end, end, 0, 0, alive), None
        self._update_room()

    def _append(self, rows: dict[int, Array], columns: Columns) -> None:
        """Add rows, which are given by column, to the last page and to as many more as it takes."""
        first, last = 0, len(rows[c.EXPIRY])
        while first < last:
            page = self._page_for(last - first, columns)
            end = min(last, first + page.capacity - page.rows)
            part = {column: values[first:end] for column, values in rows.items()}
            page.append(part)
            values = (part.get(n, self.sim.pool.column_words(n)[:1]) for n in _SCHEDULE_COLUMNS)
            page.note_cohort(end - first, self._schedule_deaths(page, *values))
            first = end
        if any(rows[column].any() for column in c.MUTATIONS.intersection(rows)):
            self.note_mutation()

    def download(self) -> None:
        """Put every row back in the pool, in birth order among those that are there."""
        self.recount()
        self._move_to_pool()

    def match_pool_to_pages(self) -> None:
        """Between steps, leave the pool's rows as an upload and a download would.

        So what is read does not depend on whether a draw has uploaded the newborns.
        """
        pool, columns = self.sim.pool, self.cpu_only.other_columns()
        self._age_newborns()
        if spare := set(pool.stored_columns).difference(columns.stored, (c.DURATION, c.DEATHS)):
            leaving = ~self.cpu_only.by_row()
            for column in spare:
                pool.column(column, np.int32)[leaving] = columns.singles[column]

    def _age_newborns(self) -> None:
        pool = self.sim.pool
        pool.column(c.DURATION)[:], pool.header[NEWBORN] = self.sim.dt, pool.header[ROWS]

    def recover(self) -> None:
        """Put every row in the pool, after an exception at any line. Counts may be off."""
        if (left := self._rows_before_upload) is not None:
            for page in self.pages:
                page.rows = min(page.rows, left)
                left -= page.rows
            self._rows_before_upload = None
        self._move_to_pool()

    def _move_to_pool(self) -> None:
        """If this is cut short, the pool is whole once it has been called again."""
        pool, count, hits = self.sim.pool, self.rows, self.sim.systems[Deflectors].hits
        if count:
            # `on_hit` has yet to use this step's hits, which name their particles by row.
            hit_rows = hits.rows["row"][hits.step_start : hits.count]
            if self._pool_rows is None:
                pool.reserve(count)
                self._pool_rows = _PoolRows.of(pool, hit_rows)
            columns, header, _ = saved = self._pool_rows
            pool.header[ROWS] = header[ROWS] + count
            for column in columns.keys() - {c.DEATHS}:  # a list of rows, and not a value for each
                values, first = pool.column(column, np.int32), 0
                values[count:] = columns[column]
                for page in self.pages:
                    page.read(column, values[first : first + page.rows])
                    first += page.rows
            if pool.is_stored(c.EFFECT):  # kernels look up a dead row's effect, which may have gone
                is_gone = pool.column(c.EXPIRY, np.int32)[:count] - np.int32(pool.header[NOW]) < 0
                pool.column(c.EFFECT, np.int32)[:count][is_gone] = 0
            if len(places := _sort_by_birth(pool, count)):  # an exception can leave the lists stale
                listed = columns[c.DEATHS][: pool.header[DIED]]
                pool.column(c.DEATHS, np.int32)[: len(listed)] = places.take(listed, mode="clip")
                hit_rows[:] = places.take(saved.hit_rows, mode="clip")
            pool.header[NEWBORN] = header[NEWBORN] + count
            pool.header[ALIVE] = header[ALIVE] + self.alive
        self.clear()

    def clear(self) -> None:
        """Drop every row, and release the effects that they held."""
        self.pages, self._pool_rows = [], None
        for slot in list(self._last_death):
            self._release(slot)
        self.forget()

    def forget(self) -> None:
        """Drop every row, when a rollback or a download has already settled the effects' holds."""
        self.pages, self._last_death, self._pool_rows, self._rows_before_upload = [], {}, None, None
        self.needs_recount, self._mutated_until = False, -1
        self._update_room()

    def match_columns(self) -> Columns:
        """Have each page store the columns that its effects need."""
        columns = self.cpu_only.other_columns()
        for page in self.pages:
            if page.columns != columns:
                page.reshape(columns, page.capacity)
        return columns

    def compact(self) -> None:
        """Before a step, drop rows that died earlier. Moving the rest costs several steps."""
        self.pages = [page for page in self.pages if page.death_schedule.alive]
        for page in self.pages:
            page.drop_oldest(self._tick)
        if self._tick % FORCED_COMPACTION_INTERVAL == 0:
            for group in self._groups():
                if len(group) > 1 or group[0].dead:
                    self._rebuild(group)
        while (self.rows - self.alive) * _COMPACT_AT_ONE_IN > self.rows:
            self._rebuild(max(self._groups(), key=lambda group: sum(page.dead for page in group)))

    def rebuild_every_page(self) -> None:
        """Compact each page, even one that has no dead rows."""
        for page in [page for page in self.pages if page.death_schedule.alive]:
            self._rebuild([page])

    def count_expired(self) -> None:
        """Take the lives that run out in this step off their emitters' counts."""
        sim, self._tick = self.sim, self.sim.tick
        for page in self.pages:
            add_to_counts(sim.sources, page.death_schedule.pop_due(sim.tick), -1)
        self._update_room()
        if sim.tick % _RELEASE_INTERVAL == 0:
            for slot in [slot for slot, tick in self._last_death.items() if tick < sim.tick]:
                self._release(slot)

    def recount(self) -> None:
        """If particles may have been killed, wait for the GPU and count them."""
        if self.needs_recount:
            self._last_death = dict.fromkeys(self._last_death, 0)
            for page in self.pages:
                add_to_counts(self.sim.sources, page.death_schedule.entries(), -1)
                page.death_schedule = DeathSchedule()
                self._schedule_deaths(page, *map(page.read, _SCHEDULE_COLUMNS))
                add_to_counts(self.sim.sources, page.death_schedule.entries(), 1)
            self.needs_recount = False
            self._update_room()

    def _schedule_deaths(
        self, page: Page, expiry: Array, effects: Array, owners: Array, rings: Array
    ) -> int:
        """Schedule some rows' deaths, and return the tick of the last.

        An array can be one value that all the rows have.
        """
        sim, tick = self.sim, self._tick
        left = expiry - np.int32(wrap_int32(tick))
        latest = _max_by_slot(effects, left)
        for slot, steps in latest.items():
            entry, held = sim.effects.entries[slot], self._last_death
            last_death = max(held.get(slot, 0), tick + steps)
            entry.holds, held[slot] = entry.holds + (slot not in held), last_death
        if left.min() <= 0:
            living = left > 0
            left, owners, rings = (
                np.broadcast_to(each, living.shape)[living] for each in (left, owners, rings)
            )
        page.death_schedule.add(left.astype(np.int64) + tick, owners, rings)
        return tick + max(latest.values(), default=0)

    def _release(self, slot: int) -> None:
        """Let go of an effect. The hold and our note of it change in one statement."""
        entry = self.sim.effects.entries[slot]
        others = {other: tick for other, tick in self._last_death.items() if other != slot}
        entry.holds, self._last_death = entry.holds - 1, others

    def _page_for(self, rows: int, columns: Columns) -> Page:
        """The last page, with room for one or more rows. Only a short page is copied to grow."""
        max_rows = max_page_rows(self.device)
        if not self.pages:
            self.pages.append(Page(self.device, columns, self._capacity_for(rows)))
        page = self.pages[-1]
        if page.rows + rows > page.capacity:
            page.reclaim_dropped()
        can_grow = page.rows < max_rows // 2 and page.capacity < max_rows
        if page.rows + rows > page.capacity and can_grow:
            page.reshape(columns, self._capacity_for(page.rows + rows))
        elif page.rows == page.capacity:
            self.pages.append(Page(self.device, columns, max_rows))
        return self.pages[-1]

    def _groups(self) -> list[list[Page]]:
        """The pages in order, with neighbours that have few survivors put together."""
        groups: list[list[Page]] = []
        few = max_page_rows(self.device) // 4
        for page in self.pages:
            if groups and _alive_in([*groups[-1], page]) < few:
                groups[-1].append(page)
            else:
                groups.append([page])
        return groups

    def _rebuild(self, group: list[Page]) -> None:
        """Put the survivors of some pages on one new page."""
        alive, first = _alive_in(group), self.pages.index(group[0])
        room = self._capacity_for(alive) if group[-1] is self.pages[-1] else alive
        page = Page(self.device, group[0].columns, room)
        for old in group:
            page.take_survivors(old, wrap_int32(self._tick))
        self.pages[first : first + len(group)] = [page]

    def _capacity_for(self, rows: int) -> int:
        return min(max(2 * rows, _MIN_PAGE_ROWS), max_page_rows(self.device))

    def _update_room(self) -> None:
        self.sim.room = self.sim.max_particles - self.alive


def _alive_in(pages: list[Page]) -> int:
    return sum(page.death_schedule.alive for page in pages)


def _sort_by_birth(pool: Pool, count: int) -> Array:
    """Merge the first `count` rows with the rest, and return the new places of the rest."""
    ids = pool.column(c.ID + 1, np.int32).astype(np.int64) << 32 | pool.column(c.ID, np.uint32)
    if count == len(ids) or ids[count] > ids[:count].max():
        return np.arange(count, len(ids))
    order = np.argsort(ids, kind="stable")
    for column in set(pool.stored_columns) - {c.DEATHS}:
        values = pool.column(column, np.int32)
        values[:] = values.take(order)
    return np.flatnonzero(order >= count)


def _max_by_slot(slots: Array, values: Array) -> dict[int, int]:
    """The greatest value of each slot. Slots whose values are all negative are left out."""
    if len(slots) == 1:
        return {int(slots[0]): top} if (top := int(values.max())) >= 0 else {}
    maxima = np.full(slots.max() + 1, -1, np.int32)
    np.maximum.at(maxima, slots, values)
    return {slot: int(maxima[slot]) for slot in np.flatnonzero(maxima >= 0).tolist()}
