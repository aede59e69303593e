"""Collides particles on the GPU, where their hits stay until they are asked for."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.calls import Constant, Float64, LocalArray, Overrides, ShaderCall
from tuftfx.compute.device.device import Device
from tuftfx.compute.device.mirror import Mirror
from tuftfx.compute.glsl import AS_SUBROUTINE, IN_FLOAT32
from tuftfx.compute.glsl.memory import ArrayRef
from tuftfx.compute.glsl.values import INT, Code, Value
from tuftfx.compute.glsl.writer import CodeWriter
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.stages import ONE_ROW
from tuftfx.systems.deflectors import deflect
from tuftfx.systems.deflectors.broad_phase import mark_near
from tuftfx.systems.deflectors.grid import ENTRIES_PER_DEFLECTOR, HashGrid
from tuftfx.systems.deflectors.hits import HIT, HitList
from tuftfx.systems.deflectors.sweep import DeflectorTables, contact_with, skin_across, world_normal
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.kernels import equation
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.effects import DIE
from tuftfx.systems.storage.heap import grown_to
from tuftfx.systems.storage.pool import NOW, PoolArray, wrap_int32
from tuftfx.systems.storage.rotation import stop_spinning

MAX_HITS = 2**17
_HEADER = 2  # words: the count, and padding

PRECISIONS = dict.fromkeys(
    (
        mark_near, deflect.no_motion, deflect.initial_state, deflect.surface_at, deflect.react,
        deflect.stick, deflect.carry_stuck, world_normal, skin_across, stop_spinning,
        math.acos, math.sin,
    ),
    IN_FLOAT32,
)  # fmt: skip
"""What makes no particle leak in float32: the broad phase, responses, and a deflector's turn.

Wherever these send a particle, the sweep tests the way there in float64. test_gpu_shaders.py shows
what would go wrong with each of the other parts in float32.
"""

_SUBROUTINES = dict.fromkeys(
    (deflect.deflect_particle, contact_with, deflect.respond, deflect.next_leg_end, deflect.dodge),
    AS_SUBROUTINE,
)
"""Each then has the registers to itself, while the particle's state waits in memory."""


@dataclass(frozen=True)
class _HitAppender:
    """Stands in for the array of hits. Whatever the index, it gives the next free record."""

    entries: ArrayRef

    def get_length(self) -> int:
        return 2**30

    def get_item(self, out: CodeWriter, key: Value) -> Value:
        count = f"{self.entries.words.name}[0]"
        # It stops counting soon after it is full, so that the count cannot wrap.
        take_next = f"{count} > {MAX_HITS}u ? {MAX_HITS} : int(atomicAdd({count}, 1u))"
        place = out.let_with_effects(take_next, INT)
        return self.entries.get_item(out, Code(f"min({place.text}, {MAX_HITS})", INT))


class _HitsArgument(NamedTuple):
    """The `hits` argument of `deflect`."""

    buffer: Buffer

    def bind(self, call: ShaderCall) -> _HitAppender:
        return _HitAppender(ArrayRef(call.buffer(self.buffer), HIT, _HEADER, (MAX_HITS + 1,)))


class _DeviceDeflectors:
    """The deflectors and their grid on the GPU, which is sent only what changes."""

    def __init__(self) -> None:
        self._mirror: Mirror | None = None
        self._revision = 0

    def tables(self, device: Device, system: Deflectors) -> DeflectorTables:
        """The collision kernel's inputs, for a shader."""
        tables = system.tables()
        if self._mirror is None or self._revision != system.placed_revision:
            levels, entries, heads, filled, shift = tables.grid
            entries = entries[: len(tables.deflectors) * ENTRIES_PER_DEFLECTOR]
            arrays = (tables.deflectors, levels, entries, heads, filled)
            mirror, self._mirror = self._mirror, None  # so that one left half updated is dropped
            if mirror is None or not mirror.suits(arrays):
                mirror = Mirror(device, arrays)
            rows, *grid = mirror.update(arrays)
            self._parts: dict[str, Any] = {
                "deflectors": rows,
                "grid": HashGrid._make([*grid, shift]),
            }
            self._mirror, self._revision = mirror, system.placed_revision
        return tables._replace(**self._parts)


class DeviceHits:
    """The hits that shaders have listed since the latest `update` or `step` call began.

    Attributes:
        overflowed: Whether that call made more than `MAX_HITS`, and the rest were lost.
        deflectors: What the shaders test particles with.
    """

    def __init__(self, sim: Simulation) -> None:
        self.overflowed, self.deflectors = False, _DeviceDeflectors()
        self._hits: HitList = sim.systems[Deflectors].hits
        self._revision = self._hits.revision
        self._buffer: Buffer | None = None
        self._sim, self._has_any = sim, False

    @property
    def is_on_device(self) -> bool:
        """Whether there may be hits that `fetch` has yet to bring."""
        self._reset_if_new_call()
        return self._has_any

    def forget(self) -> None:
        """Drop all that is on the GPU."""
        self._buffer, self._has_any, self.deflectors = None, False, _DeviceDeflectors()

    def argument(self, device: Device) -> _HitsArgument:
        """What `deflect` lists one more step's hits in."""
        self._reset_if_new_call()
        if self._buffer is None:
            self._buffer = Buffer(device, _HEADER + (MAX_HITS + 1) * HIT.itemsize // 4)
        if not self._has_any:
            self._buffer.fill(0, _HEADER, 0)
        self._has_any = True
        return _HitsArgument(self._buffer)

    def fetch(self) -> None:
        """Download the hits, and put them among the CPU's, in order of step and then of birth."""
        self._reset_if_new_call()
        if not self._has_any or self._buffer is None:
            return
        sim, hits, count = self._sim, self._hits, int(self._buffer.read(0, np.zeros(1, "i4"))[0])
        fetched = self._buffer.read(_HEADER, np.zeros(min(count, MAX_HITS), HIT))
        merged = np.concatenate([hits.rows[: hits.count], fetched], dtype=HIT)
        steps = merged["tick"] - np.int32(sim.pool.header[NOW])
        births = (merged["id"] - np.int32(wrap_int32(sim.born))).view(np.uint32)
        rows = grown_to(merged[np.lexsort((births, steps))], len(hits.rows))
        # Events may have yet to act on the CPU's hits of this step. The GPU's set nothing off.
        step_start = int(np.count_nonzero(steps)) if hits.step_start < hits.count else len(merged)
        self.overflowed = self.overflowed or count > MAX_HITS
        # One statement, so that no exception can leave them to be merged a second time.
        hits.rows, hits.count, hits.step_start, self._has_any = rows, len(merged), step_start, False

    def _reset_if_new_call(self) -> None:
        """Drop the hits on the GPU if the CPU's have been cleared since, as each call does."""
        if self._revision != self._hits.revision:
            self._revision, self._has_any, self.overflowed = self._hits.revision, False, False


@equation
def _deflect_row(row: int, pool: PoolArray, arguments: tuple[Any, ...], overrides: None) -> None:
    deflect.deflect(pool, *arguments)


def deflect_pages(device_pool: DevicePool, hits: DeviceHits) -> None:
    """Collide every particle on the GPU with the deflectors, and list their hits."""
    sim = device_pool.sim
    tables = hits.deflectors.tables(device_pool.device, sim.systems[Deflectors])
    tables = tables._replace(geometry=device_pool.geometry.arrays())
    scratch = (LocalArray(np.int32, (1,)), hits.argument(device_pool.device), Constant(0))
    arguments = (*ONE_ROW, tables, *scratch, Float64(sim.dt)), Overrides(_SUBROUTINES | PRECISIONS)
    for page in device_pool.pages:
        pool = page.argument(sim.dims, sim.pool.header[NOW])
        device_pool.device.run(_deflect_row, page.rows, pool, *arguments)
    contacts = sim.effects.table.rows["contact"][device_pool.effect_slots]
    device_pool.needs_recount |= bool((contacts == DIE).any())
