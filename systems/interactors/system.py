"""Applies the interactors: by kind, and within a kind by entity."""

from functools import partial
from typing import Any

import numpy as np

from tuftfx.systems.interactors import formulas  # noqa: F401 (importing it fills KINDS)
from tuftfx.systems.interactors.kinds import KINDS, Kind
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.randomness import key_of
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage.pool import BLOCK, FIRST, ROWS
from tuftfx.systems.storage.roster import Roster

_UNFILTERED = np.zeros(0, np.float32)


class Interactors(System):
    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self._tables = [(kind, Roster(kind.dtype)) for kind in KINDS]
        self._rosters = {kind.component: roster for kind, roster in self._tables}
        self._active: list[tuple[Kind, Roster]] = []
        self._exposures = np.zeros(BLOCK, np.float32)
        for kind, roster in self._tables:
            if kind.component:
                put, drop = partial(self._put, kind, roster), partial(self._drop, roster)
                sim.entities.listen(kind.component, put, drop)
        sim.effects.on_added.append(self._notice_own_forces)

    def process(self, world: object = None) -> None:
        sim = self.sim
        pool, filters = sim.pool, sim.filters
        first, last = pool.header[FIRST], pool.header[ROWS]
        if first < last:
            tracks, time = sim.tracks.heap.rows, sim.tick * sim.dt
            scratch = self._exposures if filters.in_use else _UNFILTERED
            for kind, roster in self._active:
                kind.apply(
                    pool.data, first, last, roster.rows, tracks, time, filters.ignored, scratch
                )

    def rows_of(self, component: type) -> Array:
        """The table of one kind, for other things that it acts on."""
        return self._rosters[component].rows

    def _put(self, kind: Kind, roster: Roster, entity: int, component: Any) -> None:
        sim = self.sim
        common = (
            sim.tracks.slot(entity),
            sim.filters.class_of(component),
            key_of(sim.seed, entity),
        )
        roster.put(entity, (*common, *kind.pack(component, sim)))
        self._list_active()

    def _drop(self, roster: Roster, entity: int) -> None:
        roster.drop(entity)
        self._list_active()

    def _notice_own_forces(self, slot: int) -> None:
        effect = self.sim.effects.entries[slot].variant.effect
        if effect.acceleration is not None or effect.drag != 0:
            for kind, roster in self._tables:
                if kind.component is None:
                    roster.put(0, (0, 0, 0))
            self._list_active()

    def _list_active(self) -> None:
        self._active = [(kind, roster) for kind, roster in self._tables if roster.entities]
