"""Places and steps blades on the GPU, with the CPU's kernels."""

import numpy as np

from tuftfx.compute.device.calls import LocalArray, Overrides
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.tufts import DeviceTufts, Tuft
from tuftfx.systems.deflectors.kinds import KINDS, miss
from tuftfx.systems.grass import system as cpu
from tuftfx.systems.grass.collision.contacts import SCRATCH_SIZE, collide_tuft
from tuftfx.systems.grass.collision.grabbing import bend_to_pin, try_to_grab
from tuftfx.systems.grass.planting import placement
from tuftfx.systems.grass.planting.placement import TRAVEL, GrassPlacementInputs
from tuftfx.systems.grass.step import GrassStepInputs, step_tufts
from tuftfx.systems.grass.storage.tufts import BLADES
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Array, Floats, Ints

_MIN_LIST_LENGTH = 16
_BLADE_QUERIES = [kind.blade_query for kind in KINDS.values()]


@equation
def _place_blade(nth: int, tuft: Tuft, inputs: GrassPlacementInputs, mode: int) -> None:
    placement.place_tufts(tuft.blades, tuft.rows, inputs, mode)


@equation
def _step_blade(
    nth: int, scratch: Floats, lists: Ints, tuft: Tuft, inputs: GrassStepInputs, overrides: None
) -> None:
    step_tufts(0, 1, scratch, lists, tuft.blades, tuft.rows, inputs)


def _false(out: object, *arguments: object) -> bool:
    """Stands in for an equation that has nothing to do."""
    return False


class DeviceGrass(cpu.Grass):
    """The grass system of the GL back end, which runs one shader invocation for each blade."""

    def __init__(self, device_pool: DevicePool) -> None:
        self.tufts = DeviceTufts(lambda: device_pool.device)
        super().__init__(device_pool.sim, self.tufts)
        self._device_pool, self._has_had_colliders = device_pool, False

    def place(self, inputs: GrassPlacementInputs, mode: int) -> None:
        patches, rows = inputs.patches, self.tufts.rows
        # The patches' rows stay on the CPU. With no tufts, this only notes which have moved.
        placement.place_blades(self.tufts.blades, rows[:0], inputs, mode)
        if mode == TRAVEL:
            is_due = patches["motion"].any()
        else:
            is_due = patches["jumped"].any() or rows["needs_placing"].any()
        if is_due:
            with self._device_pool.device.context_scope() as device:
                for part in self.tufts.buffers():
                    device.run(_place_blade, part.count, part, inputs, mode)
            rows["needs_placing"] &= mode == TRAVEL

    def step(self, inputs: GrassStepInputs) -> None:
        # A list's length is part of the shader, so it is a power of two that seldom changes.
        length = max(1 << (len(inputs.colliders) - 1).bit_length(), _MIN_LIST_LENGTH)
        scratch = LocalArray(np.float32, (SCRATCH_SIZE // BLADES,))
        lists = LocalArray(np.int32, (3 * length,), False)
        device, overrides = self._device_pool.device, self._unused_equations(inputs.colliders)
        inputs = inputs._replace(geometry=self._device_pool.geometry.arrays())
        for part in self.tufts.buffers():
            device.run(_step_blade, part.count, scratch, lists, part, inputs, overrides)

    def place_new_blades(self) -> None:
        super().place_new_blades()
        self.tufts.download()

    def place_new_blades_on_device(self) -> None:
        """Place new and teleported blades, and leave them on the GPU to be drawn."""
        super().place_new_blades()

    def download(self) -> None:
        """Bring the blades to the CPU."""
        self.tufts.download()

    def forget(self) -> None:
        """Drop the GPU's copy of the blades."""
        self.tufts.forget()

    def start_afresh(self) -> None:
        """Have every blade placed again, for when the GPU's placed copy has been lost."""
        self.tufts.rows["needs_placing"] = True

    def _unused_equations(self, colliders: Array) -> Overrides:
        """Overrides for what cannot happen. GLSL inlines every call, which is slow to compile."""
        self._has_had_colliders |= len(colliders) > 0
        if not self._has_had_colliders:
            return Overrides({collide_tuft: _false})
        kinds, unused = colliders["kind"], dict[object, object]()
        if not any(instance.fields["grabbing"] for instance in self.instances.values()):
            unused |= {bend_to_pin: _false, try_to_grab: _false}
            kinds = kinds[~colliders["is_pusher"]]  # only a grab needs a pusher's blade query
        used = {_BLADE_QUERIES[kind] for kind in set(kinds.tolist())}
        return Overrides(unused | {query: miss for query in _BLADE_QUERIES if query not in used})
