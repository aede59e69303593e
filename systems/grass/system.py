"""The system that keeps a world's patches of grass, and steps their blades."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from tuftfx.components.base.data import same_objects
from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.base.introspection import field_values
from tuftfx.components.grass import GrassPatch
from tuftfx.components.interactors import GlobalWind, LocalWind
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.grass.blade import trace_blades
from tuftfx.systems.grass.collision.collider_table import ColliderTable
from tuftfx.systems.grass.collision.contacts import SCRATCH_SIZE
from tuftfx.systems.grass.dynamics.loads import FLUTTER_PERIOD, WindInputs
from tuftfx.systems.grass.planting import placement
from tuftfx.systems.grass.planting.placement import GrassPlacementInputs
from tuftfx.systems.grass.region import GrassRegion
from tuftfx.systems.grass.step import GrassStepInputs, step_tufts
from tuftfx.systems.grass.storage.patch_instance import PatchInstance
from tuftfx.systems.grass.storage.shared import GrassStorage
from tuftfx.systems.grass.storage.tufts import GROUP_TUFTS, Tufts
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.kernels import threads
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.random import key_of
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage.filters import ignores
from tuftfx.systems.storage.heap import aligned_words, grown_to, new_revision

_MIN_TUFTS, _MIN_TUFTS_WITH_COLLIDERS = 256, 96  # for a thread to be worth waking
_PIECES = 3  # for each thread, because a tuft with contacts costs as much as several without
_SCANNED = ("refinement", "interactors", "deflectors")


class Grass(System):
    """Plants each `GrassPatch`, and in each step places its blades and then bends them.

    Every patch's blades lie in one `storage`, so a step is the same few calls for any number. To
    keep and move blades elsewhere, a back end passes its own `tufts`, and overrides `place`, `step`
    and `place_new_blades`.

    Attributes:
        instances: By entity.
        region: Where blades are stepped.
        revision: Changes whenever any patch's look may have.
    """

    scratch_attributes = ("_scratch", "_lists")

    def __init__(self, sim: Simulation, tufts: Tufts | None = None) -> None:
        super().__init__(sim)
        self.storage, self.revision = GrassStorage(sim.dims, tufts or Tufts()), 0
        self.instances: dict[int, PatchInstance] = {}
        self.region, self._colliders = GrassRegion(sim.dims), ColliderTable(sim)
        # By entity: the patches that have a skin, and the levels of those that refine meshes.
        self._skinned: dict[int, PatchInstance] = {}
        self._refinements: dict[int, int] = {}
        self._ignored = np.zeros((0, 0), bool)  # [filter class, patch]
        self._unscanned: set[int] = set()  # the entities that those three do not yet describe
        self._scanned_for: tuple[int, int] | None = None
        self._showing: set[int] = set()  # the entities that show more than has been applied
        self._previews: dict[int, PatchInstance] = {}
        self._stepped_tick = 0
        self._scratch = aligned_words(threads.MAX_THREADS * SCRATCH_SIZE, np.float32)
        self._lists = np.zeros(0, np.int32)
        sim.entities.listen(GrassPatch, self._put, self._drop, self._validate)

    def process(self, world: object = None) -> None:
        self._stepped_tick = self.sim.tick
        if not self.instances:
            return
        sim = self.sim
        for entity in self._showing:  # a game's system has assigned to it, and then read it
            self._show(self.instances[entity], self.instances[entity].fields)
        self._scan_patches()
        placed_on = self._placement_inputs(self.storage)
        self.place(placed_on, placement.JUMP_TO_START)
        for instance in self._skinned.values():
            instance.deform(1 / max(sim.until - (sim.tick - 1), 1))
        self.place(placed_on, placement.TRAVEL)
        colliders = self._colliders.posed(frozenset(self._refinements.values()))
        interactors, time = sim.systems[Interactors], sim.tick * sim.dt
        winds = WindInputs(
            interactors.rows_of(GlobalWind), interactors.rows_of(LocalWind), placed_on.tracks,
            self._ignored, time, time % FLUTTER_PERIOD, sim.dims,
        )  # fmt: skip
        patches, loads = placed_on.patches, self.storage.loads.rows
        geometry = sim.systems[Deflectors].geometry.arrays
        inputs = GrassStepInputs(patches, loads, winds, colliders, geometry, sim.tick, sim.dt)
        self.step(inputs, self.region.bounds())

    def recover(self) -> None:
        components = self.sim.entities.components
        self.instances = {
            entity: instance
            for entity, instance in self.instances.items()
            if GrassPatch in components.get(entity, ())
        }
        self.storage.keep_only({each.number: each.slots for each in self.instances.values()})
        for instance in self.instances.values():
            instance.number_blades()
        self._showing &= self.instances.keys()
        self._previews, self._scanned_for, self.revision = {}, None, new_revision()
        self._colliders.recover()

    def resume(self) -> None:
        self._stepped_tick = self.sim.tick

    def place(self, inputs: GrassPlacementInputs, mode: int) -> None:
        """Run `place_blades` on every tuft. A back end overrides this."""
        placement.place(self.storage.tufts, inputs, mode)

    def step(self, inputs: GrassStepInputs, bounds: Array) -> None:
        """Run `step_tufts` on the tufts that reach into `bounds`. A back end overrides this."""
        tufts, length = self.storage.tufts, 3 * len(inputs.colliders)
        self._lists = grown_to(self._lists, length * threads.MAX_THREADS)
        numbers = self.region.tufts_inside(tufts, bounds)

        def step(first: int, last: int, thread: int) -> None:
            scratch = self._scratch[SCRATCH_SIZE * thread :]
            lists = self._lists[length * thread : length * (thread + 1)]
            step_tufts(numbers[first:last], scratch, lists, tufts.blades, tufts.rows, inputs)

        fewest = _MIN_TUFTS_WITH_COLLIDERS if length else _MIN_TUFTS
        threads.parallel_for(
            step, 0, len(numbers), min_per_thread=fewest, align=GROUP_TUFTS, pieces=_PIECES
        )

    def place_new_blades(self) -> None:
        """Place new and teleported blades, as the next step would, so that `storage` can be read.

        A back end that keeps blades elsewhere extends this, to download them.
        """
        self.place(self._placement_inputs(self.storage), self._mode_for_reading())

    def show_assignments(self) -> None:
        """Show what was assigned since the last step, short of planting anything again."""
        for watcher in self.sim.entities.changed if self.instances else ():
            instance = self.instances.get(watcher.entity)
            if instance and instance.component is watcher.component:
                is_current = instance.is_current
                self._show(
                    instance, field_values(instance.component) if is_current else instance.fields
                )

    def instance_to_read(self, entity: int) -> PatchInstance:
        """The blades of an entity that has a patch, as they will be once its fields are applied.

        This applies none. If the patch is to be planted again, it returns a preview, which has a
        storage of its own.
        """
        instance, patch = self.instances.get(entity), self._patch_of(entity)
        if not instance or instance.component is not patch:  # a recovery has yet to put it
            return self.instance_to_edit(entity)
        if instance.is_current:
            self._show(instance, field_values(patch))
            return instance
        if entity not in self._previews or not self._previews[entity].is_up_to_date:
            self._previews[entity] = self._planted(
                GrassStorage(self.sim.dims, Tufts()), entity, patch
            )
        return self._previews[entity]

    def instance_to_edit(self, entity: int) -> PatchInstance:
        """The blades of an entity that has a patch, with all that was assigned to it applied."""
        self.sim.entities.flush_one(entity, GrassPatch)
        self.revision = new_revision()
        return self.instances[entity]

    def placed(self, storage: GrassStorage) -> Tufts:
        """The tufts of an `instance_to_read`'s storage, each blade at its place in the world."""
        if storage is self.storage:
            self.place_new_blades()
        else:
            placement.place(
                storage.tufts, self._placement_inputs(storage), self._mode_for_reading()
            )
        return storage.tufts

    def vertices_of(self, instance: PatchInstance) -> Array:
        """The vertices of all the blades of an `instance_to_read`, with shape (n, 5, dims)."""
        return np.ascontiguousarray(self.trace(instance.slots, instance.storage)[0])

    def trace(self, slots: Array, storage: GrassStorage | None = None) -> tuple[Array, Array]:
        """The vertices of some blades and the facings there, each with shape (n, 5, dims)."""
        blades = self.placed(storage or self.storage).blades
        rows = np.empty((2, len(slots), SEGMENTS + 1, 3), np.float32)
        trace_blades(blades, np.ascontiguousarray(slots, np.int64), *rows.view(VEC)[..., 0])
        vertices, facings = rows[..., : self.sim.dims]
        return vertices, facings

    def _mode_for_reading(self) -> int:
        # Earlier in a step than this system, the tracks have moved on and the blades have not.
        return placement.JUMP_TO_END if self._stepped_tick == self.sim.tick else placement.ONLY_NEW

    def _placement_inputs(self, storage: GrassStorage) -> GrassPlacementInputs:
        sim = self.sim
        return GrassPlacementInputs(
            storage.patches.rows, sim.tracks.heap.rows, storage.vertices.rows, storage.corners.rows,
            sim.dims, sim.dt,
        )  # fmt: skip

    def _scan_patches(self) -> None:
        """Note what new and changed patches need, and which winds and deflectors they ignore."""
        filters, capacity = self.sim.filters, len(self.storage.patches.rows)
        if self._scanned_for != (filters.revision, capacity):
            self._ignored = np.zeros((len(filters.ignored), capacity), bool)
            self._skinned, self._refinements, self._unscanned = {}, {}, set(self.instances)
            self._scanned_for = (filters.revision, capacity)
        while self._unscanned:
            self._skinned.pop(entity := self._unscanned.pop(), None)
            self._refinements.pop(entity, None)
            instance = self.instances[entity]
            patch = SimpleNamespace(**instance.fields)
            if patch.skin:
                self._skinned[entity] = instance
            if patch.refinement:
                self._refinements[entity] = patch.refinement
            for (kind, group), number in filters.classes.items():
                self._ignored[number, instance.number] = ignores(patch, kind, group)

    def _patch_of(self, entity: int) -> GrassPatch:
        patch: GrassPatch = self.sim.entities.components[entity][GrassPatch]
        return patch

    def _planted(self, storage: GrassStorage, entity: int, patch: GrassPatch) -> PatchInstance:
        key = key_of(self.sim.seed, entity) if patch.seed is None else key_of(patch.seed)
        return PatchInstance(storage, entity, patch, key, self.sim.tracks.slot(entity))

    def _show(self, instance: PatchInstance, fields: dict[str, Any]) -> None:
        revision = instance.revision
        if not same_objects(fields.values(), instance.fields.values()):
            self._showing.add(instance.entity)
        instance.show(fields)
        if instance.revision != revision:
            self.revision = new_revision()

    def _put(self, entity: int, patch: GrassPatch) -> None:
        instance, self.revision = self.instances.get(entity), new_revision()
        if instance and instance.component is patch and instance.is_current:
            if any(getattr(patch, name) is not instance.fields[name] for name in _SCANNED):
                self._unscanned.add(entity)
            instance.apply()
        else:
            self.instances[entity] = self._planted(self.storage, entity, patch)
            self._unscanned.add(entity)
            if instance:
                instance.release()
        self._previews.pop(entity, None)
        self._showing.discard(entity)

    def _validate(self, entity: int, patch: GrassPatch) -> None:
        if (instance := self.instances.get(entity)) and instance.component is patch:
            instance.validate()

    def _drop(self, entity: int) -> None:
        if instance := self.instances.pop(entity, None):
            instance.release()
        for by_entity in (self._skinned, self._refinements, self._previews):
            by_entity.pop(entity, None)
        self._unscanned.discard(entity)
        self._showing.discard(entity)
        self.revision = new_revision()
        if not self.instances:
            self._colliders.release_meshes()
