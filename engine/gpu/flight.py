"""Steps the particles that are on the GPU, with the kernels that the CPU's systems use.

As each of those systems runs, its kernel falls *due*. All that are due run as one shader, so a
row is loaded once and stored once. The deflectors' sweep is large, and has a shader of its own.
"""

import math
from typing import Any

import numpy as np

from tuftfx.components.interactors import KillZone, MutationBox
from tuftfx.gpu.calls import Call, Known, Local, OneRow
from tuftfx.gpu.hits import DeviceHits
from tuftfx.gpu.row import HeldRows, Layout
from tuftfx.gpu.store import Store
from tuftfx.systems.deflectors.deflect import deflect
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.carrying import carry_particles, jump_particles
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.interactors.system import STEADY, Interactors
from tuftfx.systems.kernels import equation
from tuftfx.systems.lifetime import Lifetime, begin_block
from tuftfx.systems.motion import Motion, move
from tuftfx.systems.orbits import circle
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import DIE
from tuftfx.systems.storage.pool import NOW, Particles
from tuftfx.systems.storage.sources import RUNNING, STOPPED

_ONE_ROW = (Known(0), Known(1))
_UNLIMITED = np.iinfo(np.int32).max
_LEAST_WORTH_A_CENSUS = 2**16

_Stage = tuple[Any, tuple[Any, ...]]
"""A kernel, and its arguments after the pool."""


@equation
def run_stages(row: int, pool: Particles, stages: tuple[_Stage, ...]) -> None:
    for stage, arguments in stages:
        stage(pool, *arguments)


class _Shadowed:
    """A CPU system, which works on the newborn, with the GPU's share of its work around it."""

    def __init__(self, *parts: Any) -> None:
        self._before, self._system, self._after = parts

    def process(self, world: object = None) -> None:
        if self._before:
            self._before()
        self._system.process(world)
        self._after()


class Flight:
    """Its methods need the device to be borrowed."""

    def __init__(self, store: Store) -> None:
        self._store, self._sim = store, store.sim
        self.hits = DeviceHits(store.sim)
        self._due: list[_Stage] = []
        self._alive_when_sure = 0
        self._translated: set[Any] = set()
        self._interactors: Interactors = self._sim.systems[Interactors]
        on_tidy = self._sim.on_tidy
        on_tidy[on_tidy.index(self._interactors.tidy_mutations)] = self._tidy_mutations
        self._sim.recount = self.count_deaths
        self._sim.tracks.on_jump.append(self._jump)

    def shadowed(self, system: Any) -> Any:
        """What runs in a system's place, under the same name."""
        around = {
            Lifetime: (self._before_lifetime, self._after_lifetime),
            Emission: (None, self._after_emission),
            Interactors: (None, self._after_interactors),
            Motion: (None, self._after_motion),
            Deflectors: (None, self._after_deflectors),
        }.get(type(system))
        if around is None:
            return system
        return type(type(system).__name__, (_Shadowed,), {})(around[0], system, around[1])

    def try_translating(self, kind: Any) -> None:
        """Raise now, and not in a step, for an interactor that has no GLSL."""
        if kind not in self._translated:
            pool = HeldRows(None, Layout.of({}, {}), self._sim.dims, 0, 0, has_traded=False)
            Call(run_stages, (pool, (self._stage_of(kind, np.zeros(0, kind.dtype)),))).translated()
            self._translated.add(kind)

    def count_deaths(self) -> None:
        """Wait for the GPU, if it may have killed any. Inside a step, that may still be due."""
        if self._store.is_unsure:
            with self._store.device.borrowed():
                self.catch_up()
                self._store.take_census()

    def catch_up(self) -> None:
        """Run the kernels that are due."""
        store, stages, self._due = self._store, tuple(self._due), []
        dims, now = self._sim.dims, self._sim.pool.header[NOW]
        store.conform()
        for page in store.pages if stages else ():
            pool = page.held(dims, now, begins_step=stages[0][0] is begin_block)
            store.device.run(run_stages, math.ceil(page.rows / 4), pool, stages)

    def _tidy_mutations(self) -> None:
        """That judges by the pool's rows, and would wipe marks that only ours have."""
        if not self._store.may_have_marks:
            self._interactors.tidy_mutations()

    def _before_lifetime(self) -> None:
        store = self._store
        store.adopt()
        has_grown = store.alive > 2 * self._alive_when_sure + _LEAST_WORTH_A_CENSUS
        if store.is_unsure and (has_grown or self._counts_matter()):
            store.take_census()
        if not store.is_unsure:
            self._alive_when_sure = store.alive
        store.squeeze()

    def _after_lifetime(self) -> None:
        self._store.retire()
        self._due.append((begin_block, _ONE_ROW))

    def _after_emission(self) -> None:
        sim = self._sim
        if sim.systems[Emission].local:
            self._due.append((carry_particles, (sim.sources.table.rows, sim.tracks.heap.rows)))

    def _after_interactors(self) -> None:
        for kind, table in self._interactors.acting():
            self._due.append(self._stage_of(kind, table))
            self._store.is_unsure |= kind.component is KillZone
            if kind.component is MutationBox:
                self._store.note_marks()

    def _after_motion(self) -> None:
        if self._sim.pool.any_set(c.ORBITING):
            self._due.append((circle, (*_ONE_ROW, self._sim.dt)))
        self._due.append((move, _ONE_ROW))

    def _after_deflectors(self) -> None:
        self.catch_up()
        if self._store.pages and len(self._sim.systems[Deflectors].placed_rows()):
            self._deflect()
        if self._store.is_unsure and self._counts_matter():
            self._store.take_census()

    def _jump(self, entity: int) -> None:
        """An entity is being teleported, and takes its local particles along."""
        sim, emission = self._sim, self._sim.systems[Emission]
        for slot in [slot for slot in emission.local if emission.installed[slot].entity == entity]:
            track, no_paths = int(sim.sources.table.rows["track"][slot]), Local(np.float32, (1,))
            arguments = (sim.effects.table.rows, no_paths, slot, sim.tracks.heap.rows, track)
            self._due.append((jump_particles, arguments))
            with self._store.device.borrowed():
                self.catch_up()

    def _stage_of(self, kind: Any, table: Any) -> _Stage:
        """Most worlds have one gravity and one atmosphere, and a loop costs more than they do."""
        if len(table) == 1 and (kind in STEADY or kind.component is None):
            table = OneRow(table)
        exposures = Local(np.float32, (int(self._sim.filters.in_use),))
        return kind.apply, (*_ONE_ROW, table, *self._interactors.surroundings(), exposures)

    def _deflect(self) -> None:
        sim, store, first = self._sim, self._store, 0
        tables = store.geometry.among(sim.systems[Deflectors].tables())
        self.hits.begin_step(store.device)
        for page in store.pages:
            scratch = (Local(np.int32, (1,)), self.hits.argument(first), Known(0))
            stage = (deflect, (*_ONE_ROW, *tables, *scratch, sim.dt))
            pool = page.argument(sim.dims, sim.pool.header[NOW])
            store.device.run(run_stages, page.rows, pool, (stage,))
            first += page.rows
        store.is_unsure |= bool((sim.effects.table.rows["contact"] == DIE).any())

    def _counts_matter(self) -> bool:
        """Whether a birth or an event could hang on a particle's having been killed."""
        sources = self._sim.sources.table
        rows = sources.rows[1 : sources.used]
        limited = (rows["capacity"] < _UNLIMITED) | (rows["shared"] != 0) | (rows["ring"] != 0)
        ending = (rows["state"] == STOPPED) | ((rows["state"] == RUNNING) & ~rows["runs_on"])
        return bool(((limited | ending) & (rows["alive"] > 0)).any())
