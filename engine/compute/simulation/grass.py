"""Places and steps blades on the GPU, with the CPU's kernels."""

from typing import Any

import numpy as np

from tuftfx.compute.device.calls import Local, Overrides
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.tufts import DeviceTufts, Tuft
from tuftfx.systems.deflectors.shapes import no_crossing
from tuftfx.systems.deflectors.table import MESH, TILES
from tuftfx.systems.grass import system as cpu
from tuftfx.systems.grass.collision import contacts, grabbing, segment_cast
from tuftfx.systems.grass.collision.colliders import PUSHER
from tuftfx.systems.grass.collision.contacts import SCRATCH_SIZE
from tuftfx.systems.grass.planting import placement
from tuftfx.systems.grass.planting.placement import TRAVEL, place_blades
from tuftfx.systems.grass.step import step_tufts
from tuftfx.systems.grass.storage.tufts import BLADES
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Array

_FEWEST_LISTED = 16
_MEETS: dict[Any, set[int]] = {
    segment_cast._meet_mesh: {MESH},
    segment_cast._meet_tiles: {TILES},
    segment_cast._meet_convex: set(range(PUSHER + 1)) - {MESH, TILES},
}


@equation
def _place_blade(nth: int, tuft: Tuft, tables: Any, changes: None) -> None:
    place_blades(tuft.blades, tuft.rows, *tables)


@equation
def _step_blade(nth: int, scratch: Any, tuft: Tuft, tables: Any, changes: None) -> None:
    step_tufts(0, 1, scratch[0], scratch[1], tuft.blades, tuft.rows, *tables)


def _false(out: object, *arguments: object) -> bool:
    """Stands in for an equation that has nothing to do."""
    return False


@equation
def _never(first: Any, second: Any, third: Any, fourth: Any = None) -> Any:
    return no_crossing()


class DeviceGrass(cpu.Grass):
    def __init__(self, store: DevicePool) -> None:
        super().__init__(store.sim)
        self.tufts = self.storage.tufts = DeviceTufts(lambda: store.device)
        self._store, self._has_had_colliders = store, False

    def settle(self) -> None:
        self.settle_there()
        self.tufts.download()

    def settle_there(self) -> None:
        self._place(self._settling)

    def download(self) -> None:
        self.tufts.download()

    def forget(self) -> None:
        self.tufts.forget()

    def start_afresh(self) -> None:
        """What the GPU held is lost, and the CPU's copy may never have been placed."""
        self.tufts.rows["unplaced"] = True

    def _place(self, mode: int) -> None:
        patches, rows = self.storage.patches.rows, self.tufts.rows
        tables = (*self._beds(), mode)
        place_blades(self.tufts.blades, rows[:0], *tables)  # notices which patches have moved
        if mode == TRAVEL:
            is_due = patches["motion"].any()
        else:
            is_due = patches["jumped"].any() or rows["unplaced"].any()
        if is_due:
            changes = Overrides({placement._notice_moves: _false})
            with self._store.device.context_scope() as device:
                for strip in self.tufts.strips():
                    device.run(_place_blade, strip.count, strip, tables, changes)
            rows["unplaced"] &= mode == TRAVEL

    def _step(self, tables: tuple[Any, ...], listed: Array) -> None:
        room = 3 * max(1 << (len(listed) - 1).bit_length(), _FEWEST_LISTED)
        scratch = (Local(np.float32, (SCRATCH_SIZE // BLADES,)), Local(np.int32, (room,), False))
        changes = self._unneeded(set(listed["kind"].tolist()))
        tables = self._store.geometry.among(tables)
        for strip in self.tufts.strips():
            self._store.device.run(_step_blade, strip.count, scratch, strip, tables, changes)

    def _unneeded(self, kinds: set[int]) -> Overrides:
        """Leave out what cannot happen. GLSL inlines every call, which is slow to compile."""
        self._has_had_colliders |= bool(kinds)
        if not self._has_had_colliders:
            return Overrides({contacts.collide_tuft: _false})
        unneeded: dict[Any, Any] = {}
        if not any(instance.fields["grabbing"] for instance in self.instances.values()):
            unneeded |= {grabbing.hold: _false, grabbing.try_to_grab: _false}
            kinds = kinds - {PUSHER}  # only a grab needs to know where it meets one
        return Overrides(
            unneeded | {meet: _never for meet in _MEETS if kinds.isdisjoint(_MEETS[meet])}
        )
