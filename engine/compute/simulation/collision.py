"""Collides particles on the GPU, where their hits stay until they are asked for."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.calls import INVOCATION, Constant, LocalArray, ShaderCall
from tuftfx.compute.device.device import Device
from tuftfx.compute.device.mirror import Mirror
from tuftfx.compute.glsl.memory import ArrayRef
from tuftfx.compute.glsl.values import INT, Code, Value
from tuftfx.compute.glsl.writer import CodeWriter
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.stages import ONE_ROW, run_stages
from tuftfx.systems.deflectors.deflect import deflect
from tuftfx.systems.deflectors.grid import ENTRIES_PER_DEFLECTOR, HashGrid
from tuftfx.systems.deflectors.hits import HIT, HitList
from tuftfx.systems.deflectors.sweep import DeflectorTables
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.effects import DIE
from tuftfx.systems.storage.heap import grown_to, record_type
from tuftfx.systems.storage.pool import NOW

MAX_HITS = 2**17
_ENTRY = record_type(hit=HIT, step="i4", row="i4")
_HEADER = 2  # words: the count, and padding


@dataclass(frozen=True)
class _HitAppender:
    """Stands in for the array of hits. Whatever the index, it gives the next free record."""

    entries: ArrayRef
    step: Code
    first_row: Code

    def get_length(self) -> int:
        return 2**30

    def get_item(self, out: CodeWriter, key: Value) -> Value:
        count = f"{self.entries.words.name}[0]"
        # It stops counting soon after it is full, so that the count cannot wrap.
        place = out.let(f"{count} > {MAX_HITS}u ? {MAX_HITS} : int(atomicAdd({count}, 1u))", INT)
        entry = self.entries.get_item(out, Code(f"min({place.text}, {MAX_HITS})", INT))
        entry.set_attribute(out, "step", self.step)
        entry.set_attribute(out, "row", Code(f"({self.first_row.text} + {INVOCATION.text})", INT))
        return entry.get_attribute(out, "hit")


class _HitsArgument(NamedTuple):
    """The `hits` argument of `deflect`, for one page in one step."""

    buffer: Buffer
    step: int
    first_row: int

    def bind(self, call: ShaderCall) -> _HitAppender:
        entries = ArrayRef(call.buffer(self.buffer), _ENTRY, _HEADER, (MAX_HITS + 1,))
        return _HitAppender(entries, call.bind(self.step), call.bind(self.first_row))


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
        self._cpu_counts: list[int] = []
        """For each step that is listed here, how many hits the CPU had listed before it."""

    @property
    def is_on_device(self) -> bool:
        """Whether there may be hits that `fetch` has yet to bring."""
        self._reset_if_new_call()
        return bool(self._cpu_counts)

    def forget(self) -> None:
        """Drop all that is on the GPU."""
        self._buffer, self._cpu_counts, self.deflectors = None, [], _DeviceDeflectors()

    def begin_step(self, device: Device) -> None:
        """Make the buffer ready for one more step's hits."""
        self._reset_if_new_call()
        if self._buffer is None:
            self._buffer = Buffer(device, _HEADER + (MAX_HITS + 1) * _ENTRY.itemsize // 4)
        if not self._cpu_counts:
            self._buffer.fill(0, _HEADER, 0)
        self._cpu_counts.append(self._hits.step_start)

    def argument(self, first_row: int) -> _HitsArgument:
        """What `deflect` lists this step's hits in, for the page that starts at `first_row`."""
        assert self._buffer is not None
        return _HitsArgument(self._buffer, len(self._cpu_counts) - 1, first_row)

    def fetch(self) -> None:
        """Download the hits, and put them among the CPU's, in order of step and then of birth."""
        self._reset_if_new_call()
        if not self._cpu_counts or self._buffer is None:
            return
        hits, count = self._hits, int(self._buffer.read(0, np.zeros(1, np.int32))[0])
        entries = self._buffer.read(_HEADER, np.zeros(min(count, MAX_HITS), _ENTRY))
        entries = entries[np.lexsort((entries["row"], entries["step"]))]
        places = np.array(self._cpu_counts)[entries["step"]]
        merged = np.insert(hits.rows[: hits.count], places, entries["hit"])
        rows, step_start = grown_to(merged, len(hits.rows)), hits.step_start + len(entries)
        self.overflowed = self.overflowed or count > MAX_HITS
        # One statement, so that no exception can leave them to be merged a second time.
        hits.rows, hits.count, hits.step_start, self._cpu_counts = rows, len(merged), step_start, []

    def _reset_if_new_call(self) -> None:
        """Drop the hits on the GPU if the CPU's have been cleared since, as each call does."""
        if self._revision != self._hits.revision:
            self._revision, self._cpu_counts, self.overflowed = self._hits.revision, [], False


def deflect_pages(device_pool: DevicePool, hits: DeviceHits) -> None:
    """Collide every particle on the GPU with the deflectors, and list their hits."""
    sim, first = device_pool.sim, 0
    tables = hits.deflectors.tables(device_pool.device, sim.systems[Deflectors])
    tables = tables._replace(geometry=device_pool.geometry.arrays())
    hits.begin_step(device_pool.device)
    for page in device_pool.pages:
        scratch = (LocalArray(np.int32, (1,)), hits.argument(first), Constant(0))
        stage = (deflect, (*ONE_ROW, tables, *scratch, sim.dt))
        pool = page.argument(sim.dims, sim.pool.header[NOW])
        device_pool.device.run(run_stages, page.rows, pool, (stage,))
        first += page.rows
    device_pool.needs_recount |= bool((sim.effects.table.rows["contact"] == DIE).any())
