"""Sorts items on the GPU, builds their primitives in a buffer, and draws that buffer."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer, ScratchBuffers
from tuftfx.compute.device.calls import Constant, LocalArray
from tuftfx.compute.device.sort import DeviceSort
from tuftfx.compute.draw.cpu_primitives import CpuPrimitives
from tuftfx.compute.draw.geometry_shaders import NO_BLEND, OutputBuffer, SortKeys, key_blade
from tuftfx.compute.draw.mixed_pipeline import mixed_pipeline, save_vertex_texture, with_triangles
from tuftfx.compute.draw.passes import Passes
from tuftfx.render.geometry.batches import BATCH, QUAD, QUADS, VERTEX, BatchWriter
from tuftfx.render.opengl import state
from tuftfx.render.opengl.api import GL
from tuftfx.render.opengl.pipeline import SelectPipeline
from tuftfx.render.opengl.undo import Undo
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import maximum, minimum
from tuftfx.systems.kernels.types import Array, Ints
from tuftfx.systems.storage.heap import record_type

_COMMAND = record_type(vertices="i4", instances="i4", first_vertex="i4", first_instance="i4")
_MAX_OUTPUT_LENGTH = 3 * 2**20
_VERTEX_WORDS = VERTEX.itemsize // 4
_Run = tuple[int, int, int]  # a blend, a first row and a count


class Dispatch(NamedTuple):
    """Some particles, edges or blades, and the shaders that make `size` primitives of each.

    The shaders are called as `build(nth, output, *arguments)` and, if the items are sorted,
    `key(nth, keys, view, *arguments)`. Unless it `has_triangles`, they are all quads.
    """

    items: int
    size: int
    build: Callable[..., None]
    arguments: tuple[object, ...]
    key: Callable[..., None] | None = None
    has_triangles: bool = False


@equation
def _write_command(nth: int, bounds: Ints, start: int, length: int, out: Array) -> None:
    first, last = maximum(bounds[nth] - start, 0), minimum(bounds[nth + 1] - start, length)
    row = out[nth]
    row.vertices, row.instances = 4, maximum(last - first, 0)
    row.first_vertex, row.first_instance = 0, minimum(first, length)


@dataclass
class IndirectDraw:
    """Draws the items of some dispatches in one order. Use it inside the device's `call`.

    They are built with the atlas's `frames` and `slots`, and a draw's `view`. The last dispatch may
    copy primitives that were built `on_cpu`. Each primitive is one QUAD row. A triangle's points
    into a buffer of vertices, which has the CPU's first, and then room for three for each row.
    """

    buffers: ScratchBuffers
    dispatches: list[Dispatch]
    passes: Passes
    frames: Array
    slots: Array
    view: Array
    on_cpu: CpuPrimitives | None = None

    def __post_init__(self) -> None:
        self._device, dispatches = self.buffers.device, self.dispatches
        # A sort has one size for its first items, and then 1.
        wide = max((nth + 1 for nth, each in enumerate(dispatches) if each.size > 1), default=0)
        size = max(each.size for each in dispatches)
        dispatches[:wide] = [each._replace(size=size) for each in dispatches[:wide]]
        self._cpu_vertices = self.on_cpu.vertices if self.on_cpu else np.zeros(0, np.int32)
        self._builds_triangles = any(each.has_triangles for each in dispatches)
        self.has_triangles = self._builds_triangles or len(self._cpu_vertices) > 0

    def __call__(self, select: SelectPipeline) -> None:
        """Sort, and then build and draw a bufferful of rows at a time. `draw_all` calls it."""
        total = sum(each.items * each.size for each in self.dispatches)
        max_length = min(total, self._max_length())
        if self.has_triangles:
            vertices = self._vertices(max_length)
            vertices.write(0, self._cpu_vertices)
            select = with_triangles(select, self._device, vertices, self.view)
        order, bounds = self._sort() if self.passes.bits else (None, None)
        for start in range(0, total, max_length or 1):
            length = min(max_length, total - start)
            output, commands, runs = self._build_part(order, bounds, start, length)
            if commands:
                self._draw_commands(select, output, commands)
            elif runs:
                _draw_runs(select, output, runs)

    def build_without_drawing(self) -> None:
        """Compile its shaders, by running those that are compute shaders."""
        order, bounds = self._sort() if self.passes.bits else (None, None)
        self._build_part(order, bounds, 0, 1)
        if self.has_triangles:
            mixed_pipeline(self._device)

    def _max_length(self) -> int:
        """How many rows are built at a time."""
        device = self._device
        if not self._builds_triangles:
            return min(_MAX_OUTPUT_LENGTH, device.max_buffer_bytes // QUAD.itemsize)
        words = min(device.max_buffer_bytes // 4, device.max_texels) - len(self._cpu_vertices)
        return max(min(_MAX_OUTPUT_LENGTH, words // _VERTEX_WORDS) // 3, 1)

    def _vertices(self, length: int) -> Buffer:
        """The buffer of vertices, for a part of `length` rows."""
        built = 3 * _VERTEX_WORDS * length if self._builds_triangles else 0
        return self.buffers.buffer("vertices", len(self._cpu_vertices) + built)

    def _build_part(
        self, order: DeviceSort | None, bounds: Buffer | None, start: int, length: int
    ) -> tuple[Buffer, Buffer | None, list[_Run]]:
        """Build `length` rows from `start`, and return them with the commands or runs to draw."""
        self._device.await_reads()
        output = self.buffers.buffer("output", length * QUAD.itemsize // 4)
        if self.on_cpu and len(self.dispatches) == 1:  # they are in order already
            mine = self.on_cpu.part(slice(start, start + length))
            output.write(0, mine.rows)
            return output, None, _runs_in(mine.blends)
        blends = None
        if not self.passes.blends:
            blends = self.buffers.buffer("blends", length)
            blends.fill(0, length, NO_BLEND)
        self._build(order, output, blends, start, length)
        commands = bounds and self._commands(bounds, start, length)
        if blends:  # this waits for the GPU
            return output, commands, _runs_in(blends.read(0, np.empty(length, np.int32)))
        return output, commands, [(self.passes.blends[0], 0, length)]

    def _sort(self) -> tuple[DeviceSort, Buffer | None]:
        """The order of the items and, if the passes are known, where each starts."""
        dispatches, passes, first = self.dispatches, self.passes, 0
        order = DeviceSort(self.buffers, sum(each.items for each in dispatches), passes.bits)
        given = iter((order.marks, *order.keys))
        is_used = (True, passes.has_births, passes.has_orders, True, True, True)
        buffers = [next(given, None) if each else None for each in is_used]
        arrays = list(map(self.buffers.optional, SortKeys._fields, buffers))
        for each in dispatches:
            assert each.key
            keys = SortKeys._make([*arrays, first, *passes.ranks, passes.min_layer, passes.built])
            if each.key is key_blade:  # which has no room to bind the keys that it leaves at 0
                keys = keys._replace(births=None, orders=None)
                for unbound in filter(None, buffers[1:3]):
                    unbound.fill(first, each.items, 0)
            self._device.run(each.key, each.items, keys, self.view, *each.arguments)
            first += each.items
        order.sort(sum(each.items for each in dispatches if each.size > 1), dispatches[0].size)
        return order, order.bounds(np.array(passes.firsts, np.int32)) if passes.blends else None

    def _build(
        self, order: DeviceSort | None, rows: Buffer, blends: Buffer | None, start: int, length: int
    ) -> None:
        """Fill `rows` with `length` of the draw's primitives, from `start`."""
        arrays = rows.as_array(QUAD), self.buffers.optional("blends", blends)
        order_places = self.buffers.optional("places", order.places if order else None)
        first_vertex, item, row = len(self._cpu_vertices) // _VERTEX_WORDS, 0, 0
        for each in self.dispatches:
            end = row + each.items * each.size
            if order or (row < start + length and end > start):
                places = order_places, item if order else row
                vertices = self._vertices(length).as_array(VERTEX) if each.has_triangles else None
                own = *places, Constant(each.size), self._local_writer(each)
                output = OutputBuffer._make([*arrays, vertices, first_vertex, start, length, *own])
                self._device.run(each.build, each.items, output, *each.arguments)
            item, row = item + each.items, end

    def _local_writer(self, dispatch: Dispatch) -> BatchWriter:
        """A writer for each invocation, with room for one item."""
        lengths = {QUAD: dispatch.size, VERTEX: 3 * dispatch.size * dispatch.has_triangles}
        rows = [LocalArray(dtype, (n,), is_indexed_freely=n > 1) for dtype, n in lengths.items()]
        batches, counts = LocalArray(BATCH, (2,)), LocalArray(np.int32, (3,))
        return BatchWriter._make([*rows, batches, counts, self.frames, self.slots, self.view])

    def _commands(self, bounds: Buffer, start: int, length: int) -> Buffer:
        """Have the GPU write a `_COMMAND` for each pass's part of some rows."""
        count = len(self.passes.blends)
        commands = self.buffers.buffer("commands", count * _COMMAND.itemsize // 4)
        out = commands.as_array(_COMMAND)
        self._device.run(_write_command, count, bounds.as_array(), start, length, out)
        return commands

    def _draw_commands(self, select: SelectPipeline, output: Buffer, commands: Buffer) -> None:
        """Draw passes whose lengths only the GPU knows."""
        GL.glBindBuffer(GL.GL_DRAW_INDIRECT_BUFFER, commands.name)
        select(QUADS, self.passes.blends[0]).bind_vertices(output.name)
        for nth, blend in enumerate(self.passes.blends):
            select(QUADS, blend)
            GL.glDrawArraysIndirect(GL.GL_TRIANGLE_STRIP, nth * _COMMAND.itemsize)


def draw_all(undo: Undo, draws: Sequence[IndirectDraw], select: SelectPipeline) -> None:
    """Carry out some draws, inside the device's `call`, and have `undo` restore what they bind."""
    previous = state.get_integer(GL.GL_DRAW_INDIRECT_BUFFER_BINDING)
    undo.add(GL.glBindBuffer, GL.GL_DRAW_INDIRECT_BUFFER, previous)
    if any(each.has_triangles for each in draws):
        save_vertex_texture(undo)
    for each in draws:
        each(select)


def _draw_runs(select: SelectPipeline, output: Buffer, runs: list[_Run]) -> None:
    select(QUADS, runs[0][0]).bind_vertices(output.name)
    for blend, first, count in runs:
        select(QUADS, blend)
        GL.glDrawArraysInstancedBaseInstance(GL.GL_TRIANGLE_STRIP, 0, 4, count, first)


def _runs_in(blends: Array) -> list[_Run]:
    """The runs of one blend, in the blends of some rows."""
    starts = [*np.flatnonzero(np.diff(blends, prepend=NO_BLEND - 1)).tolist(), len(blends)]
    runs = [(int(blends[first]), first, end - first) for first, end in itertools.pairwise(starts)]
    return [run for run in runs if run[0] != NO_BLEND]
