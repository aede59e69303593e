"""Applies the interactors: by kind, and within a kind by entity."""

from functools import partial
from typing import Any

import numpy as np

from tuftfx.components.interactors import Atmosphere, GlobalWind, Gravity, MutationBox
from tuftfx.systems.interactors import formulas  # noqa: F401 (importing it fills KINDS)
from tuftfx.systems.interactors.custom import compiled
from tuftfx.systems.interactors.kinds import KINDS, InteractorKind
from tuftfx.systems.kernels import threads
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.random import key_of
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.heap import new_revision
from tuftfx.systems.storage.pool import BLOCK, FIRST, ROWS

FUSIBLE_KINDS = [kind for kind in KINDS if kind.component in (Gravity, Atmosphere, GlobalWind)]
"""The kinds that free flight can take on, in their order."""

_WORTH_A_THREAD = 100 * BLOCK
_OWN_FORCES = frozenset((c.DRAG, *range(c.ACCELERATION, c.ACCELERATION + 3)))
_UNFILTERED = np.zeros(0, np.float32)


class Interactors(System):
    scratch_attributes = ("_exposures",)

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self._tables = [(kind, EntityTable(kind.dtype)) for kind in KINDS]
        self._entity_tables = {kind.component: entity_table for kind, entity_table in self._tables}
        self._active: list[tuple[InteractorKind, EntityTable]] = []
        self._exposures = list(np.zeros((threads.MAX_THREADS, BLOCK), np.float32))
        self.steady = [self._entity_tables[kind.component] for kind in FUSIBLE_KINDS]
        for kind, entity_table in self._tables:
            self._listen(kind, entity_table)
        sim.on_release_unused.append(self.release_unused_textures)

    def learn(self, component: type) -> None:
        """Take on one of the game's kinds. It acts after ours, but for the kill zone."""
        if not self.sim.entities.is_known(component):
            kind = compiled(component)
            self._tables.insert(-1, (kind, entity_table := EntityTable(kind.dtype)))
            self._listen(kind, entity_table)

    def process(self, world: object = None) -> None:
        pool = self.sim.pool
        if self.sim.is_fused or pool.header[FIRST] == pool.header[ROWS]:
            return
        first, last = pool.header[FIRST], pool.header[ROWS]
        for kind, table in self.acting():
            job = partial(self._apply, kind, table)
            min_per_thread = _WORTH_A_THREAD // len(table) if kind.is_separable else last
            threads.parallel_for(
                job, first, last, min_per_thread=max(min_per_thread, BLOCK), align=BLOCK
            )

    def acting(self) -> list[tuple[InteractorKind, Array]]:
        """The kinds that have anything to do, in order, each with its table."""
        has_own = self.sim.pool.any_set(_OWN_FORCES)
        return [
            (kind, entity_table.rows)
            for kind, entity_table in self._active
            if kind.component or has_own
        ]

    def surroundings(self) -> tuple[Any, ...]:
        """What every kind's kernel takes after its table."""
        sim = self.sim
        return sim.tracks.heap.rows, sim.tick * sim.dt, sim.dt, sim.filters.ignored

    def _apply(
        self, kind: InteractorKind, table: Array, first: int, last: int, thread: int
    ) -> None:
        scratch = self._exposures[thread] if self.sim.filters.in_use else _UNFILTERED
        kind.apply(self.sim.pool.data, first, last, table, *self.surroundings(), scratch)

    def _listen(self, kind: InteractorKind, entity_table: EntityTable) -> None:
        if kind.component is None:
            entity_table.put(0, (0, 0, 0))
            self._list_active()
        else:
            put, drop = partial(self._put, kind, entity_table), partial(self._drop, entity_table)
            self.sim.entities.listen(kind.component, put, drop)

    def rows_of(self, component: type) -> Array:
        """The table of one kind, for other things that it acts on."""
        return self._entity_tables[component].rows

    def _put(
        self, kind: InteractorKind, entity_table: EntityTable, entity: int, component: Any
    ) -> None:
        sim = self.sim
        common = (
            sim.tracks.slot(entity),
            sim.filters.class_of(component),
            key_of(sim.seed, entity),
        )
        entity_table.put(entity, (*common, *kind.pack(component, sim)))
        self._list_active()

    def _drop(self, entity_table: EntityTable, entity: int) -> None:
        entity_table.drop(entity)
        self._list_active()

    def release_unused_textures(self) -> None:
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
        self._active = [
            (kind, entity_table) for kind, entity_table in self._tables if entity_table.entities
        ]
        others = (r for kind, r in self._active if kind.component and r not in self.steady)
        gusts = self.rows_of(GlobalWind)["gusts"].tolist()
        is_plain = all(len(entity_table.entities) < 2 for entity_table in self.steady) and not any(
            gusts
        )
        self.sim.block_fusion(Interactors, applies=any(others) or not is_plain)
