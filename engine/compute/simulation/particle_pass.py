"""Steps the particles that are on the GPU, with the kernels that the CPU's systems use.

As each of those systems runs, its kernel falls *due*. All that are due run as one shader, so a
row is loaded once and stored once. The deflectors' sweep is large, and has a shader of its own.
"""

import math
from typing import Any

import numpy as np

from tuftfx.components.interactors import KillZone, MutationBox
from tuftfx.compute.device.calls import Call, Local, OneRow
from tuftfx.compute.simulation.collision import DeviceHits, deflect_pages
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.row import HeldRows, PageLayout
from tuftfx.compute.simulation.stages import ONE_ROW, KernelCall, run_stages
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.local_space import carry_particles, jump_particles
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.interactors.system import FUSIBLE_KINDS, Interactors
from tuftfx.systems.lifetime import Lifetime, begin_block
from tuftfx.systems.motion.orbits import move_on_orbits
from tuftfx.systems.motion.system import Motion, move
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import NOW
from tuftfx.systems.storage.sources import RUNNING, STOPPED

_UNLIMITED = np.iinfo(np.int32).max
_LEAST_WORTH_A_CENSUS = 2**16


class _Shadowed:
    """A CPU system, which works on the newborn, with the GPU's share of its work around it."""

    def __init__(self, *parts: Any) -> None:
        self._before, self._system, self._after = parts
        self.name = self._system.name

    def process(self, world: object = None) -> None:
        if self._before:
            self._before()
        self._system.process(world)
        self._after()


class ParticlePass:
    """Its methods need the device to be borrowed."""

    def __init__(self, store: DevicePool) -> None:
        self._store, self._sim = store, store.sim
        self.hits = DeviceHits(store.sim)
        self._due: list[KernelCall] = []
        self._alive_when_sure = 0
        self._translated: set[Any] = set()
        self._interactors: Interactors = self._sim.systems[Interactors]
        on_release_unused = self._sim.on_release_unused
        on_release_unused[on_release_unused.index(self._interactors.release_unused_textures)] = (
            self._release_unused_textures
        )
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
        return _Shadowed(around[0], system, around[1])

    def try_translating(self, kind: Any) -> None:
        """Raise now, and not in a step, for an interactor that has no GLSL."""
        if kind not in self._translated:
            pool = HeldRows(None, PageLayout.of({}, {}), self._sim.dims, 0, 0, has_traded=False)
            Call(run_stages, (pool, (self._stage_of(kind, np.zeros(0, kind.dtype)),))).translated()
            self._translated.add(kind)

    def count_deaths(self) -> None:
        """Wait for the GPU, if it may have killed any. Inside a step, that may still be due."""
        if self._store.needs_recount:
            with self._store.device.context_scope():
                self.catch_up()
                self._store.recount()

    def catch_up(self) -> None:
        """Run the kernels that are due."""
        store, stages, self._due = self._store, tuple(self._due), []
        dims, now = self._sim.dims, self._sim.pool.header[NOW]
        store.conform()
        for page in store.pages if stages else ():
            pool = page.held(dims, now, begins_step=stages[0][0] is begin_block)
            store.device.run(run_stages, math.ceil(page.rows / 4), pool, stages)

    def _release_unused_textures(self) -> None:
        """That judges by the pool's rows, and would wipe marks that only ours have."""
        if not self._store.may_have_marks:
            self._interactors.release_unused_textures()

    def _before_lifetime(self) -> None:
        store = self._store
        store.upload()
        has_grown = store.alive > 2 * self._alive_when_sure + _LEAST_WORTH_A_CENSUS
        if store.needs_recount and (has_grown or self._counts_matter()):
            store.recount()
        if not store.needs_recount:
            self._alive_when_sure = store.alive
        store.compact()

    def _after_lifetime(self) -> None:
        self._store.retire()
        self._due.append((begin_block, ONE_ROW))

    def _after_emission(self) -> None:
        sim = self._sim
        if sim.systems[Emission].local:
            self._due.append((carry_particles, (sim.sources.table.rows, sim.tracks.heap.rows)))

    def _after_interactors(self) -> None:
        for kind, table in self._interactors.acting():
            self._due.append(self._stage_of(kind, table))
            self._store.needs_recount |= kind.component is KillZone
            if kind.component is MutationBox:
                self._store.note_marks()

    def _after_motion(self) -> None:
        if self._sim.pool.any_set(c.ORBITING):
            self._due.append((move_on_orbits, (*ONE_ROW, self._sim.dt)))
        self._due.append((move, ONE_ROW))

    def _after_deflectors(self) -> None:
        self.catch_up()
        if self._store.pages and len(self._sim.systems[Deflectors].placed_rows()):
            deflect_pages(self._store, self.hits)
        if self._store.needs_recount and self._counts_matter():
            self._store.recount()

    def _jump(self, entity: int) -> None:
        """An entity is being teleported, and takes its local particles along."""
        sim, emission = self._sim, self._sim.systems[Emission]
        for slot in [slot for slot in emission.local if emission.instances[slot].entity == entity]:
            track, no_paths = int(sim.sources.table.rows["track"][slot]), Local(np.float32, (1,))
            arguments = (sim.effects.table.rows, no_paths, slot, sim.tracks.heap.rows, track)
            self._due.append((jump_particles, arguments))
            with self._store.device.context_scope():
                self.catch_up()

    def _stage_of(self, kind: Any, table: Any) -> KernelCall:
        """Most worlds have one gravity and one atmosphere, and a loop costs more than they do."""
        if len(table) == 1 and (kind in FUSIBLE_KINDS or kind.component is None):
            table = OneRow(table)
        exposures = Local(np.float32, (int(self._sim.filters.in_use),))
        return kind.apply, (*ONE_ROW, table, *self._interactors.surroundings(), exposures)

    def _counts_matter(self) -> bool:
        """Whether a birth or an event could hang on a particle's having been killed."""
        sources = self._sim.sources.table
        rows = sources.rows[1 : sources.used]
        limited = (rows["capacity"] < _UNLIMITED) | (rows["shared"] != 0) | (rows["ring"] != 0)
        ending = (rows["state"] == STOPPED) | ((rows["state"] == RUNNING) & ~rows["runs_on"])
        return bool(((limited | ending) & (rows["alive"] > 0)).any())
