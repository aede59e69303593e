"""Places and steps blades on the GPU, with the CPU's kernels."""

from enum import IntEnum

import numpy as np

from tuftfx.compute.device.calls import OVERRIDES, LocalArray, Overrides
from tuftfx.compute.glsl import AS_SUBROUTINE, IN_FLOAT32
from tuftfx.compute.simulation.clocks import winds_with_clocks
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.tufts import DeviceTufts, Tuft
from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.deflectors.kinds import TILES, intersect_shape, miss
from tuftfx.systems.deflectors.shapes import BladeSegment, Crossing
from tuftfx.systems.deflectors.sweep import skin_at
from tuftfx.systems.grass import system as cpu
from tuftfx.systems.grass.collision.contacts import SCRATCH_SIZE, collide_blade, collide_tuft
from tuftfx.systems.grass.collision.grabbing import bend_to_pin, try_to_grab
from tuftfx.systems.grass.collision.segment_cast import intersect
from tuftfx.systems.grass.collision.surroundings import surroundings_key
from tuftfx.systems.grass.collision.trials import blocked_by_deflector, first_blocked
from tuftfx.systems.grass.planting import placement
from tuftfx.systems.grass.planting.placement import TRAVEL, GrassPlacementInputs
from tuftfx.systems.grass.region import Bounds, sleep_unless_inside
from tuftfx.systems.grass.step import (
    GrassStepInputs,
    collide_and_settle,
    load_and_swing,
    step_tufts,
)
from tuftfx.systems.grass.storage.tufts import BLADES, tuft_at
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import maximum
from tuftfx.systems.kernels.types import Array, Floats, Ints, Record

_MAX_NEAR_COLLIDERS = 64
"""A blade heeds so many of the colliders within its reach. Each invocation lists its own."""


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


class _Colliders(IntEnum):
    """What blades can meet. A patch that grabs needs `ANY`, since it tests a pusher as a shape."""

    NONE, PUSHERS, ANY = range(3)


_SWING: dict[object, object] = {collide_and_settle: _false}
_COLLIDE: dict[object, object] = {load_and_swing: _false, surroundings_key: _zero, "TRIALS": 2}
_NO_SHAPES = {bend_to_pin: _false, try_to_grab: _false, "intersect_shape": miss}
_SUBROUTINES = dict.fromkeys(
    (collide_blade, first_blocked, blocked_by_deflector, intersect), AS_SUBROUTINE
)
"""A blade is tested against shapes from six places, and a driver would inline each test."""

_PASSES: dict[_Colliders, list[dict[object, object]]] = {
    _Colliders.NONE: [{collide_tuft: _false, surroundings_key: _zero}],
    _Colliders.PUSHERS: [_SWING, _COLLIDE | _NO_SHAPES],
    _Colliders.ANY: [_SWING, _COLLIDE | _SUBROUTINES],
}
"""The overrides for each of a step's shaders. A driver compiles two sooner than both as one."""


class DeviceGrass(cpu.Grass):
    """The grass system of the GL back end, which runs one shader invocation for each blade."""

    def __init__(self, device_pool: DevicePool) -> None:
        self.tufts = DeviceTufts(lambda: device_pool.device)
        super().__init__(device_pool.sim, self.tufts)
        self._device_pool, self._is_placing, self._met = device_pool, False, _Colliders.NONE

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
        length = _MAX_NEAR_COLLIDERS + 1  # the last place may be written over
        scratch = LocalArray(np.float32, (SCRATCH_SIZE // BLADES,))
        lists = LocalArray(np.int32, (3 * length,), starts_as_zeros=False, is_indexed_freely=True)
        geometry, winds = self._device_pool.geometry.arrays(), winds_with_clocks(inputs.winds)
        inputs = inputs._replace(geometry=geometry, winds=winds)
        own = scratch, lists, LocalArray(np.int32, (1,))
        self._met = self._most_colliders(inputs.colliders)
        for overrides in map(Overrides, _PASSES[self._met]):
            for part in self.tufts.buffers():
                arguments = *own, part, inputs, bounds, overrides
                self._device_pool.device.run(_step_blade, part.count, *arguments)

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
        self._met = max(self._met, other._met)

    def start_afresh(self) -> None:
        """Have every blade placed again, for when the GPU's placed copy has been lost."""
        self.tufts.needs_placing = self.tufts.rows["needs_placing"] = True

    def _most_colliders(self, colliders: Array) -> _Colliders:
        """What a step's shaders must have code for. It never falls, so they seldom change."""
        grabs = any(instance.fields["grabbing"] for instance in self.instances.values())
        if len(colliders) and (grabs or not colliders["is_pusher"].all()):
            return _Colliders.ANY
        return max(self._met, _Colliders.PUSHERS if len(colliders) else _Colliders.NONE)
