"""Applies the interactors: by kind, and within a kind by entity."""

from functools import partial
from typing import Any

import numpy as np

from tuftfx.components.interactors import Atmosphere, GlobalWind, Gravity, MutationBox
from tuftfx.systems import threads
from tuftfx.systems.interactors import formulas  # noqa: F401 (importing it fills KINDS)
from tuftfx.systems.interactors.custom import compiled
from tuftfx.systems.interactors.kinds import KINDS, Kind
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.randomness import key_of
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.heap import new_revision
from tuftfx.systems.storage.pool import BLOCK, FIRST, ROWS
from tuftfx.systems.storage.roster import Roster

STEADY = [kind for kind in KINDS if kind.component in (Gravity, Atmosphere, GlobalWind)]
"""The kinds that free flight can take on, in their order."""

_WORTH_A_THREAD = 100 * BLOCK
_OWN_FORCES = frozenset((c.DRAG, *range(c.ACCELERATION, c.ACCELERATION + 3)))
_UNFILTERED = np.zeros(0, np.float32)


class Interactors(System):
    _scratch = ("_exposures",)

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self._tables = [(kind, Roster(kind.dtype)) for kind in KINDS]
        self._rosters = {kind.component: roster for kind, roster in self._tables}
        self._active: list[tuple[Kind, Roster]] = []
        self._exposures = list(np.zeros((threads.MOST_THREADS, BLOCK), np.float32))
        self.steady = [self._rosters[kind.component] for kind in STEADY]
        for kind, roster in self._tables:
            self._listen(kind, roster)
        sim.on_tidy.append(self.tidy_mutations)

    def learn(self, component: type) -> None:
        """Take on one of the game's kinds. It acts after ours, but for the kill zone."""
        if not self.sim.entities.is_known(component):
            kind = compiled(component)
            self._tables.insert(-1, (kind, roster := Roster(kind.dtype)))
            self._listen(kind, roster)

    def process(self, world: object = None) -> None:
        pool = self.sim.pool
        if self.sim.in_free_flight or pool.header[FIRST] == pool.header[ROWS]:
            return
        first, last = pool.header[FIRST], pool.header[ROWS]
        for kind, table in self.acting():
            job = partial(self._apply, kind, table)
            least = _WORTH_A_THREAD // len(table) if kind.is_separable else last
            threads.share(job, first, last, least=max(least, BLOCK), align=BLOCK)

    def acting(self) -> list[tuple[Kind, Array]]:
        """The kinds that have anything to do, in order, each with its table."""
        has_own = self.sim.pool.any_set(_OWN_FORCES)
        return [(kind, roster.rows) for kind, roster in self._active if kind.component or has_own]

    def surroundings(self) -> tuple[Any, ...]:
        """What every kind's kernel takes after its table."""
        sim = self.sim
        return sim.tracks.heap.rows, sim.tick * sim.dt, sim.dt, sim.filters.ignored

    def _apply(self, kind: Kind, table: Array, first: int, last: int, thread: int) -> None:
        scratch = self._exposures[thread] if self.sim.filters.in_use else _UNFILTERED
        kind.apply(self.sim.pool.data, first, last, table, *self.surroundings(), scratch)

    def _listen(self, kind: Kind, roster: Roster) -> None:
        if kind.component is None:
            roster.put(0, (0, 0, 0))
            self._list_active()
        else:
            put, drop = partial(self._put, kind, roster), partial(self._drop, roster)
            self.sim.entities.listen(kind.component, put, drop)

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

    def tidy_mutations(self) -> None:
        """Forget the textures that no box gives and no particle wears, and renumber the rest."""
        sim = self.sim
        boxes = self.rows_of(MutationBox)
        if not len(boxes):
            sim.pool.release(MutationBox)
        if not sim.new_textures:
            return
        worn, given = sim.pool.column(c.NEW_TEXTURE, np.int32), boxes["to_texture"].astype(int)
        kept = np.zeros(len(sim.new_textures) + 1, bool)
        kept[0] = kept[worn] = kept[given] = True
        if not kept.all():
            numbers = np.cumsum(kept) - 1
            sim.new_textures = {t: int(numbers[n]) for t, n in sim.new_textures.items() if kept[n]}
            boxes["to_texture"] = numbers[given]
            if worn.flags.writeable:
                worn[:] = numbers[worn]
            sim.effects.revision = new_revision()

    def _list_active(self) -> None:
        self._active = [(kind, roster) for kind, roster in self._tables if roster.entities]
        others = (r for kind, r in self._active if kind.component and r not in self.steady)
        gusts = self.rows_of(GlobalWind)["gusts"].tolist()
        is_plain = all(len(roster.entities) < 2 for roster in self.steady) and not any(gusts)
        self.sim.note_detour(Interactors, applies=any(others) or not is_plain)
