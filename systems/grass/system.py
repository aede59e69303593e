"""The system that keeps a world's patches of grass, and steps their blades."""

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.grass import GrassPatch
from tuftfx.components.interactors import GlobalWind, LocalWind
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.grass.blade import trace_blades
from tuftfx.systems.grass.collision.collider_table import ColliderTable
from tuftfx.systems.grass.collision.contacts import SCRATCH_SIZE
from tuftfx.systems.grass.dynamics.loads import WindInputs
from tuftfx.systems.grass.planting import placement
from tuftfx.systems.grass.planting.placement import GrassPlacementInputs
from tuftfx.systems.grass.step import GROUP_TUFTS, GrassStepInputs, step_tufts
from tuftfx.systems.grass.storage.patch_instance import GrassStorage, PatchInstance
from tuftfx.systems.grass.storage.tufts import Tufts
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.kernels import threads
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.random import key_of
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage.filters import ignores
from tuftfx.systems.storage.heap import grown_to, new_revision

_MIN_TUFTS = 96  # for a thread to be worth waking


class Grass(System):
    """Plants each `GrassPatch`, and in each step places its blades and then bends them.

    Every patch's blades lie in one `storage`, so a step is the same few calls for any number. To
    keep and move blades elsewhere, a back end passes its own `tufts`, and overrides `place`, `step`
    and `place_new_blades`.

    Attributes:
        instances: By entity.
        revision: Changes whenever any patch's look may have.
    """

    scratch_attributes = ("_scratch", "_lists")

    def __init__(self, sim: Simulation, tufts: Tufts | None = None) -> None:
        super().__init__(sim)
        self.storage, self.revision = GrassStorage(sim.dims, tufts or Tufts()), 0
        self.instances: dict[int, PatchInstance] = {}
        self._colliders = ColliderTable(sim)
        self._skinned: list[PatchInstance] = []
        self._refinements: frozenset[int] = frozenset()
        self._ignored: Array | None = None
        self._filters_revision = self._stepped_tick = 0
        self._scratch = np.zeros((threads.MAX_THREADS, SCRATCH_SIZE), np.float32)
        self._lists = np.zeros(0, np.int32)
        sim.entities.listen(GrassPatch, self._put, self._drop, self._validate)

    def process(self, world: object = None) -> None:
        self._stepped_tick = self.sim.tick
        if not self.instances:
            return
        sim = self.sim
        if self._ignored is None or self._filters_revision != sim.filters.revision:
            self._ignored, self._filters_revision = self._scan_patches(), sim.filters.revision
        placed_on = self._placement_inputs()
        self.place(placed_on, placement.JUMP_TO_START)
        for instance in self._skinned:
            instance.deform(1 / max(sim.until - (sim.tick - 1), 1))
        self.place(placed_on, placement.TRAVEL)
        colliders, interactors = self._colliders.posed(self._refinements), sim.systems[Interactors]
        winds = WindInputs(
            interactors.rows_of(GlobalWind), interactors.rows_of(LocalWind), placed_on.tracks,
            self._ignored, sim.tick * sim.dt, sim.dims,
        )  # fmt: skip
        patches, loads = placed_on.patches, self.storage.loads.rows
        geometry = sim.systems[Deflectors].geometry.arrays
        self.step(GrassStepInputs(patches, loads, winds, colliders, geometry, sim.tick, sim.dt))

    def place(self, inputs: GrassPlacementInputs, mode: int) -> None:
        """Run `place_blades` on every tuft. A back end overrides this."""
        tufts = self.storage.tufts
        placement.place_blades(tufts.blades, tufts.rows, inputs, mode)

    def step(self, inputs: GrassStepInputs) -> None:
        """Run `step_tufts` on every tuft. A back end overrides this."""
        tufts, length = self.storage.tufts, 3 * len(inputs.colliders)
        self._lists = grown_to(self._lists, length * threads.MAX_THREADS)

        def step(first: int, last: int, thread: int) -> None:
            scratch, lists = self._scratch[thread], self._lists[length * thread :]
            step_tufts(first, last, scratch, lists, tufts.blades, tufts.rows, inputs)

        threads.parallel_for(step, 0, len(tufts.rows), min_per_thread=_MIN_TUFTS, align=GROUP_TUFTS)

    def place_new_blades(self) -> None:
        """Place new and teleported blades, as the next step would, so that `storage` can be read.

        A back end that keeps blades elsewhere extends this, to download them.
        """
        # Earlier in a step than this system, the tracks have moved on and the blades have not.
        mode = placement.JUMP_TO_END if self._stepped_tick == self.sim.tick else placement.ONLY_NEW
        self.place(self._placement_inputs(), mode)

    def apply_assignments(self) -> None:
        """Apply what was assigned since the last step, short of planting anything again."""
        entities = self.sim.entities
        for watcher in list(entities.changed) if self.instances else ():
            instance = self.instances.get(watcher.entity)
            if instance and instance.component is watcher.component and instance.is_current:
                entities.flush_one(watcher.entity, GrassPatch)

    def trace(self, slots: Array) -> tuple[Array, Array]:
        """The vertices of some blades and the facings there, each with shape (n, 5, dims)."""
        self.place_new_blades()
        rows = np.empty((2, len(slots), SEGMENTS + 1, 3), np.float32)
        trace_blades(self.storage.tufts.blades, slots, *rows.view(VEC)[..., 0])
        vertices, facings = rows[..., : self.sim.dims]
        return vertices, facings

    def _placement_inputs(self) -> GrassPlacementInputs:
        sim, storage = self.sim, self.storage
        return GrassPlacementInputs(
            storage.patches.rows, sim.tracks.heap.rows, storage.vertices.rows, storage.corners.rows,
            sim.dims, sim.dt,
        )  # fmt: skip

    def _scan_patches(self) -> Array:
        """Note what the patches need. Returns what each ignores, as `[filter class, patch]`."""
        instances, classes = self.instances.values(), self.sim.filters.classes
        self._skinned = [instance for instance in instances if instance.fields["skin"]]
        self._refinements = frozenset(instance.fields["refinement"] for instance in instances)
        ignored = np.zeros((len(self.sim.filters.ignored), self.storage.patches.used), bool)
        for (kind, group), number in classes.items():
            for instance in instances:
                ignored[number, instance.number] = ignores(instance.component, kind, group)
        return ignored

    def _put(self, entity: int, patch: GrassPatch) -> None:
        instance, self.revision = self.instances.get(entity), new_revision()
        if instance and instance.component is patch and instance.is_current:
            scanned = ("refinement", "interactors", "deflectors")
            if any(getattr(patch, name) != instance.fields[name] for name in scanned):
                self._ignored = None
            instance.refresh()
            return
        key = key_of(self.sim.seed, entity) if patch.seed is None else key_of(patch.seed)
        track = self.sim.tracks.slot(entity)
        self.instances[entity] = PatchInstance(self.storage, patch, key, track)
        if instance:
            instance.release()
        self._ignored = None

    def _validate(self, entity: int, patch: GrassPatch) -> None:
        if instance := self.instances.get(entity):
            instance.validate()

    def _drop(self, entity: int) -> None:
        self.instances.pop(entity).release()
        self._ignored, self._skinned, self.revision = None, [], new_revision()
        if not self.instances:
            self._colliders.release_meshes()
