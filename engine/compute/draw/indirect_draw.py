"""Sorts items on the GPU, builds their quads or vertices in a buffer, and draws that buffer."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer, ScratchBuffers
from tuftfx.compute.device.calls import Constant, LocalArray
from tuftfx.compute.device.sort import DeviceSort
from tuftfx.compute.draw.cpu_primitives import CpuPrimitives
from tuftfx.compute.draw.geometry_shaders import NO_BLEND, OutputBuffer, SortKeys
from tuftfx.compute.draw.mixed_pipeline import with_triangles
from tuftfx.compute.draw.passes import Passes
from tuftfx.render.geometry.batches import BATCH, QUADS, ROW_TYPES, VERTICES, BatchWriter
from tuftfx.render.opengl import state
from tuftfx.render.opengl.api import GL
from tuftfx.render.opengl.pipeline import SelectPipeline
from tuftfx.render.opengl.undo import Undo, with_undo
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import maximum, minimum
from tuftfx.systems.kernels.types import Array, Ints
from tuftfx.systems.storage.heap import record_type

_GL_MODES = {QUADS: GL.GL_TRIANGLE_STRIP, VERTICES: GL.GL_TRIANGLES}
_COMMAND = record_type(vertices="i4", instances="i4", first_vertex="i4", first_instance="i4")
_MAX_OUTPUT_LENGTH = 3 * 2**20
_Run = tuple[int, int, int]  # a blend, a first row and a count


class Dispatch(NamedTuple):
    """Some particles, edges or blades, and the shaders that make `size` quads or vertices of each.

    The shaders are called as `build(nth, output, *arguments)` and, if the items are sorted,
    `key(nth, keys, view, *arguments)`.
    """

    items: int
    size: int
    build: Callable[..., None]
    arguments: tuple[object, ...]
    key: Callable[..., None] | None = None


@equation
def _command(kind: int, first: int, count: int) -> tuple[int, int, int, int]:
    """The fields of the `_COMMAND` that draws a run of quads or vertices."""
    return (4, count, 0, first) if kind == QUADS else (count, 1, first, 0)


@equation
def _write_command(nth: int, kind: int, bounds: Ints, start: int, length: int, out: Array) -> None:
    first, last = maximum(bounds[nth] - start, 0), minimum(bounds[nth + 1] - start, length)
    row, fields = out[nth], _command(kind, minimum(first, length), maximum(last - first, 0))
    row.vertices, row.instances, row.first_vertex, row.first_instance = fields


@dataclass
class IndirectDraw:
    """Draws the items of some dispatches in one order, when the GL renderer calls it.

    They are all made of one `kind` of primitive, with the atlas's `frames` and `slots`, and a
    draw's `view`. The last dispatch may copy primitives that were built `on_cpu`.
    """

    buffers: ScratchBuffers
    kind: int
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

    def __call__(self, select: SelectPipeline) -> None:
        with_undo(self._draw, select)

    def build_without_drawing(self) -> None:
        """Run its compute shaders, which compiles them. Call it inside the device's `call`."""
        order, bounds = self._sort() if self.passes.bits else (None, None)
        self._build_part(order, bounds, 0, 1)

    def _draw(self, undo: Undo, select: SelectPipeline) -> None:
        """Sort, and then build and draw a bufferful of rows at a time."""
        if self.on_cpu and len(self.on_cpu.vertices):
            select = with_triangles(undo, select, self.buffers, self.on_cpu.vertices, self.view)
        device, passes, row_bytes = self._device, self.passes, ROW_TYPES[self.kind].itemsize
        total = sum(each.items * each.size for each in self.dispatches)
        max_length = min(_MAX_OUTPUT_LENGTH, device.max_buffer_bytes // row_bytes // 3 * 3)
        order, bounds = device.call(self._sort) if passes.bits else (None, None)
        for start in range(0, total, max_length):
            length = min(max_length, total - start)
            output, commands, runs = device.call(self._build_part, order, bounds, start, length)
            if commands:
                with_undo(self._draw_commands, select, output, commands)
            elif runs:
                self._draw_runs(select, output, runs)

    def _build_part(
        self, order: DeviceSort | None, bounds: Buffer | None, start: int, length: int
    ) -> tuple[Buffer, Buffer | None, list[_Run]]:
        """Build `length` rows from `start`, and return them with the commands or runs to draw."""
        self._device.await_reads()
        output = self.buffers.buffer("output", length * ROW_TYPES[self.kind].itemsize // 4)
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
        given = (each.as_array() for each in (order.marks, *order.keys))
        is_used = (True, passes.has_births, passes.has_orders, True, True, True)
        arrays = [next(given, None) if each else None for each in is_used]
        for each in dispatches:
            assert each.key
            keys = SortKeys._make([*arrays, first, *passes.ranks, passes.min_layer])
            self._device.run(each.key, each.items, keys, self.view, *each.arguments)
            first += each.items
        order.sort(sum(each.items for each in dispatches if each.size > 1), dispatches[0].size)
        return order, order.bounds(np.array(passes.firsts, np.int32)) if passes.blends else None

    def _build(
        self, order: DeviceSort | None, rows: Buffer, blends: Buffer | None, start: int, length: int
    ) -> None:
        """Fill `rows` with `length` of the draw's primitives, from `start`."""
        arrays = rows.as_array(ROW_TYPES[self.kind]), blends and blends.as_array()
        kind, item, row = Constant(self.kind), 0, 0
        for each in self.dispatches:
            end = row + each.items * each.size
            if order or (row < start + length and end > start):
                places = (order.places.as_array(), item) if order else (None, row)
                own = Constant(each.size), self._local_writer(each.size)
                output = OutputBuffer._make([*arrays, kind, start, length, *places, *own])
                self._device.run(each.build, each.items, output, *each.arguments)
            item, row = item + each.items, end

    def _local_writer(self, size: int) -> BatchWriter:
        """A writer for each invocation, with room for one item."""
        lengths = {kind: size * (kind == self.kind) for kind in (QUADS, VERTICES)}
        rows = [LocalArray(ROW_TYPES[k], (n,), is_indexed_freely=n > 1) for k, n in lengths.items()]
        batches, counts = LocalArray(BATCH, (2,)), LocalArray(np.int32, (3,))
        return BatchWriter._make([*rows, batches, counts, self.frames, self.slots, self.view])

    def _commands(self, bounds: Buffer, start: int, length: int) -> Buffer:
        """Have the GPU write a `_COMMAND` for each pass's part of some rows."""
        count, kind = len(self.passes.blends), Constant(self.kind)
        commands = self.buffers.buffer("commands", count * _COMMAND.itemsize // 4)
        out = commands.as_array(_COMMAND)
        self._device.run(_write_command, count, kind, bounds.as_array(), start, length, out)
        return commands

    def _draw_commands(
        self, undo: Undo, select: SelectPipeline, output: Buffer, commands: Buffer
    ) -> None:
        """Draw passes whose lengths only the GPU knows."""
        previous = state.get_integer(GL.GL_DRAW_INDIRECT_BUFFER_BINDING)
        undo.add(GL.glBindBuffer, GL.GL_DRAW_INDIRECT_BUFFER, previous)
        GL.glBindBuffer(GL.GL_DRAW_INDIRECT_BUFFER, commands.name)
        select(self.kind, self.passes.blends[0]).bind_vertices(output.name)
        for nth, blend in enumerate(self.passes.blends):
            select(self.kind, blend)
            GL.glDrawArraysIndirect(_GL_MODES[self.kind], nth * _COMMAND.itemsize)

    def _draw_runs(self, select: SelectPipeline, output: Buffer, runs: list[_Run]) -> None:
        kind, mode = self.kind, _GL_MODES[self.kind]
        select(kind, runs[0][0]).bind_vertices(output.name)
        for blend, first, count in runs:
            select(kind, blend)
            vertices, instances, vertex, instance = _command(kind, first, count)
            GL.glDrawArraysInstancedBaseInstance(mode, vertex, vertices, instances, instance)


def _runs_in(blends: Array) -> list[_Run]:
    """The runs of one blend, in the blends of some rows."""
    starts = [*np.flatnonzero(np.diff(blends, prepend=NO_BLEND - 1)).tolist(), len(blends)]
    runs = [(int(blends[first]), first, end - first) for first, end in itertools.pairwise(starts)]
    return [run for run in runs if run[0] != NO_BLEND]
