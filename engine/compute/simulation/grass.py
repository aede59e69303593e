"""Places and steps blades on the GPU, with the CPU's kernels."""

import numpy as np

from tuftfx.components.deflectors import MeshDeflector
from tuftfx.compute.device.calls import OVERRIDES, LocalArray, Overrides
from tuftfx.compute.glsl import IN_FLOAT32
from tuftfx.compute.simulation.clocks import winds_with_clocks
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.tufts import DeviceTufts, Tuft
from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.deflectors.kinds import KINDS, TILES, intersect_shape, miss
from tuftfx.systems.deflectors.shapes import BladeSegment, Crossing
from tuftfx.systems.deflectors.sweep import skin_at
from tuftfx.systems.grass import system as cpu
from tuftfx.systems.grass.collision.contacts import SCRATCH_SIZE, collide_tuft
from tuftfx.systems.grass.collision.grabbing import bend_to_pin, try_to_grab
from tuftfx.systems.grass.collision.surroundings import cells_key, faces_key, surroundings_key
from tuftfx.systems.grass.planting import placement
from tuftfx.systems.grass.planting.placement import TRAVEL, GrassPlacementInputs
from tuftfx.systems.grass.region import Bounds, sleep_unless_inside
from tuftfx.systems.grass.step import GrassStepInputs, step_tufts
from tuftfx.systems.grass.storage.tufts import BLADES, tuft_at
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import maximum
from tuftfx.systems.kernels.types import Array, Floats, Ints, Record

_MIN_LIST_LENGTH = 32
_BLADE_QUERIES = [kind.blade_query for kind in KINDS.values()]
_PART_KEYS = {TILES: cells_key, KINDS[MeshDeflector].number: faces_key}


@equation
def _place_blade(nth: int, tuft: Tuft, inputs: GrassPlacementInputs, mode: int) -> None:
    placement.place_tufts(tuft.blades, tuft.rows, inputs, mode)


@equation
def _step_blade(
    nth: int,
    scratch: Floats,
    lists: Ints,
    only_tuft: Ints,
    tuft: Tuft,
    inputs: GrassStepInputs,
    bounds: Bounds,
    overrides: None,
) -> None:
    if tuft.rows[0].count and sleep_unless_inside(tuft.rows[0], tuft_at(tuft.blades, 0), bounds[0]):
        step_tufts(only_tuft, scratch, lists, tuft.blades, tuft.rows, inputs)


@equation
def _intersect_with_skin(geometry: Geometry, shape: Record, segment: BladeSegment) -> Crossing:
    """In float32 a surface needs a thickness of a few steps, even with no gap. Tiles are solid."""
    start, step, gap, scale = segment
    gap = maximum(gap, 0.0 if shape.kind == TILES else skin_at(start))
    return _intersect_any_shape(geometry, shape, BladeSegment(start, step, gap, scale))


_intersect_any_shape = intersect_shape  # under a name that is not overridden
OVERRIDES.update({collide_tuft: IN_FLOAT32, surroundings_key: IN_FLOAT32})
OVERRIDES["intersect_shape"] = _intersect_with_skin


def _false(out: object, *arguments: object) -> bool:
    """Stands in for an equation that has nothing to do."""
    return False


def _zero(out: object, *arguments: object) -> int:
    """Stands in for an equation that has nothing to hash."""
    return 0


class DeviceGrass(cpu.Grass):
    """The grass system of the GL back end, which runs one shader invocation for each blade."""

    def __init__(self, device_pool: DevicePool) -> None:
        self.tufts = DeviceTufts(lambda: device_pool.device)
        super().__init__(device_pool.sim, self.tufts)
        self._device_pool, self._has_had_colliders = device_pool, False
        self._is_placing, self._kinds_met = False, frozenset[int]()

    def recover(self) -> None:
        super().recover()
        if self._is_placing:  # a patch's row may say that it has jumped, when its blades have not
            self.download()
            self.start_afresh()
            self._is_placing = False

    def place(self, inputs: GrassPlacementInputs, mode: int) -> None:
        tufts, rows, self._is_placing = self.tufts, self.tufts.rows, True
        # The patches' rows stay on the CPU. With no tufts, this only notes which have moved.
        if placement.place_blades(tufts.blades, rows[:0], tufts.needs_placing, inputs, mode):
            self._device_pool.device.call(self._place_on_device, inputs, mode)
            rows["needs_placing"] &= mode == TRAVEL
            rows["needs_waking"] &= mode == TRAVEL
            tufts.needs_placing &= mode == TRAVEL
        self._is_placing = False

    def _place_on_device(self, inputs: GrassPlacementInputs, mode: int) -> None:
        for part in self.tufts.buffers():
            self._device_pool.device.run(_place_blade, part.count, part, inputs, mode)

    def step(self, inputs: GrassStepInputs, bounds: Array) -> None:
        # A list's length is part of the shader, so it is a power of two that seldom changes.
        length = max(1 << (len(inputs.colliders) - 1).bit_length(), _MIN_LIST_LENGTH)
        scratch = LocalArray(np.float32, (SCRATCH_SIZE // BLADES,))
        lists = LocalArray(np.int32, (3 * length,), starts_as_zeros=False, is_indexed_freely=True)
        device, overrides = self._device_pool.device, self._unused_equations(inputs.colliders)
        geometry, winds = self._device_pool.geometry.arrays(), winds_with_clocks(inputs.winds)
        inputs = inputs._replace(geometry=geometry, winds=winds)
        own = scratch, lists, LocalArray(np.int32, (1,))
        for part in self.tufts.buffers():
            device.run(_step_blade, part.count, *own, part, inputs, bounds, overrides)

    def place_new_blades(self) -> None:
        super().place_new_blades()
        self.tufts.download()

    def place_new_blades_on_device(self) -> None:
        """Place new and teleported blades, and leave them on the GPU to be drawn."""
        super().place_new_blades()

    def download(self) -> None:
        """Bring the blades to the CPU."""
        self.tufts.download()

    save_from_device = download

    @property
    def is_on_device(self) -> bool:
        return self.tufts.is_on_device

    def forget(self) -> None:
        """Drop the GPU's copy of the blades."""
        self.tufts.forget()

    def expect_colliders_of(self, other: "DeviceGrass") -> None:
        """Step from now on with a shader that has code for the colliders that another has met."""
        self._has_had_colliders |= other._has_had_colliders
        self._kinds_met |= other._kinds_met

    def start_afresh(self) -> None:
        """Have every blade placed again, for when the GPU's placed copy has been lost."""
        self.tufts.needs_placing = self.tufts.rows["needs_placing"] = True

    def _unused_equations(self, colliders: Array) -> Overrides:
        """Overrides for what has never happened. A driver inlines every call, which is slow."""
        self._has_had_colliders |= len(colliders) > 0
        if not self._has_had_colliders:
            return Overrides({collide_tuft: _false, surroundings_key: _zero})
        kinds, unused = colliders["kind"], dict[object, object]({"TRIALS": 2})
        if not any(instance.fields["grabbing"] for instance in self.instances.values()):
            unused |= {bend_to_pin: _false, try_to_grab: _false}
            kinds = kinds[~colliders["is_pusher"]]  # only a grab needs a pusher's blade query
        met = self._kinds_met = self._kinds_met.union(kinds.tolist())
        unused |= {key: _zero for kind, key in _PART_KEYS.items() if kind not in met}
        used = {_BLADE_QUERIES[kind] for kind in met}
        return Overrides(unused | {query: miss for query in _BLADE_QUERIES if query not in used})
