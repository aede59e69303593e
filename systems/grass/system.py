"""Keeps the patches, and steps their blades."""

from typing import Any

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.grass import GrassPatch
from tuftfx.components.interactors import GlobalWind, LocalWind
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.grass.blade import trace_blades
from tuftfx.systems.grass.collision.collider_table import ColliderTable
from tuftfx.systems.grass.collision.contacts import SCRATCH_SIZE
from tuftfx.systems.grass.planting.placement import (
    JUMP_TO_END,
    JUMP_TO_START,
    ONLY_NEW,
    TRAVEL,
    place_blades,
)
from tuftfx.systems.grass.step import GROUP, step_tufts
from tuftfx.systems.grass.storage.patch_instance import GrassStorage, PatchInstance
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.kernels import threads
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.random import key_of
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage.filters import ignores
from tuftfx.systems.storage.heap import grown_to, new_revision

_TUFTS_A_THREAD = 96


class Grass(System):
    """Every patch's blades lie in one `storage`, so a step is the same few calls for any number.

    Attributes:
        instances: By entity.
        revision: Changes whenever any patch's look may have.
    """

    scratch_attributes = ("_work", "_lists")

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self.storage, self.revision = GrassStorage(sim.dims), 0
        self.instances: dict[int, PatchInstance] = {}
        self._obstacles = ColliderTable(sim)
        self._skinned: list[PatchInstance] = []
        self._levels: frozenset[int] = frozenset()
        self._ignored: Array | None = None
        self._surveyed = self._stepped = 0
        self._work = np.zeros((threads.MAX_THREADS, SCRATCH_SIZE), np.float32)
        self._lists = np.zeros(0, np.int32)
        sim.entities.listen(GrassPatch, self._put, self._drop, self._validate)

    def process(self, world: object = None) -> None:
        self._stepped = self.sim.tick
        if not self.instances:
            return
        sim, storage = self.sim, self.storage
        if self._ignored is None or self._surveyed != sim.filters.revision:
            self._ignored, self._surveyed = self._survey(), sim.filters.revision
        self._place(JUMP_TO_START)
        for instance in self._skinned:
            instance.deform(1 / max(sim.until - (sim.tick - 1), 1))
        self._place(TRAVEL)
        colliders, winds = self._obstacles.posed(self._levels), sim.systems[Interactors]
        shapes = sim.systems[Deflectors].shapes
        tables = (
            storage.patches.rows, storage.loads.rows,
            self._ignored, winds.rows_of(GlobalWind), winds.rows_of(LocalWind),
            sim.tracks.heap.rows, colliders, shapes.nodes.rows, shapes.faces.rows,
            shapes.cells.rows, sim.tick, sim.tick * sim.dt, sim.dt, sim.dims,
        )  # fmt: skip
        self._step(tables, colliders)

    def _step(self, tables: tuple[Any, ...], colliders: Array) -> None:
        tufts, room = self.storage.tufts, 3 * len(colliders)
        self._lists = grown_to(self._lists, room * threads.MAX_THREADS)
        tables = (tufts.blades, tufts.rows, *tables)

        def step(first: int, last: int, thread: int) -> None:
            step_tufts(first, last, self._work[thread], self._lists[room * thread :], *tables)

        threads.parallel_for(step, 0, len(tufts.rows), min_per_thread=_TUFTS_A_THREAD, align=GROUP)

    def settle(self) -> None:
        """Put new and teleported blades in place, as the next step would, to be seen or read."""
        self._place(self._settling)

    def show_assigned(self) -> None:
        """Take up what was assigned since the last step, short of planting anything again."""
        entities = self.sim.entities
        for watcher in list(entities.changed) if self.instances else ():
            instance = self.instances.get(watcher.entity)
            if instance and instance.component is watcher.component and instance.is_current:
                entities.flush_one(watcher.entity, GrassPatch)

    @property
    def _settling(self) -> int:
        """Earlier in a step than this system, the tracks have moved on and the blades have not."""
        return JUMP_TO_END if self._stepped == self.sim.tick else ONLY_NEW

    def trace(self, slots: Array) -> tuple[Array, Array]:
        """The vertices of some blades and the facings there, each with shape (n, 5, dims)."""
        self.settle()
        rows = np.empty((2, len(slots), SEGMENTS + 1, 3), np.float32)
        trace_blades(self.storage.tufts.blades, slots, *rows.view(VEC)[..., 0])
        vertices, facings = rows[..., : self.sim.dims]
        return vertices, facings

    def _place(self, mode: int) -> None:
        tufts = self.storage.tufts
        place_blades(tufts.blades, tufts.rows, *self._beds(), mode)

    def _beds(self) -> tuple[Array, Array, Array, Array, int, float]:
        """What blades are placed on."""
        sim, storage = self.sim, self.storage
        skins = storage.vertices.rows, storage.corners.rows
        return storage.patches.rows, sim.tracks.heap.rows, *skins, sim.dims, sim.dt

    def _survey(self) -> Array:
        """Note what the patches need. Returns what each ignores, as `[filter class, patch]`."""
        instances, classes = self.instances.values(), self.sim.filters.classes
        self._skinned = [instance for instance in instances if instance.fields["skin"]]
        self._levels = frozenset(instance.fields["refinement"] for instance in instances)
        ignored = np.zeros((len(self.sim.filters.ignored), self.storage.patches.used), bool)
        for (kind, group), number in classes.items():
            for instance in instances:
                ignored[number, instance.number] = ignores(instance.component, kind, group)
        return ignored

    def _put(self, entity: int, it: GrassPatch) -> None:
        instance, self.revision = self.instances.get(entity), new_revision()
        if instance and instance.component is it and instance.is_current:
            surveyed = ("refinement", "interactors", "deflectors")
            if any(getattr(it, name) != instance.fields[name] for name in surveyed):
                self._ignored = None
            instance.refresh()
            return
        key = key_of(self.sim.seed, entity) if it.seed is None else key_of(it.seed)
        self.instances[entity] = PatchInstance(self.storage, it, key, self.sim.tracks.slot(entity))
        if instance:
            instance.release()
        self._ignored = None

    def _validate(self, entity: int, it: GrassPatch) -> None:
        if instance := self.instances.get(entity):
            instance.validate()

    def _drop(self, entity: int) -> None:
        self.instances.pop(entity).release()
        self._ignored, self._skinned, self.revision = None, [], new_revision()
        if not self.instances:
            self._obstacles.forget()
