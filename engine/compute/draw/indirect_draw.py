"""Sorts items on the GPU, builds their quads or vertices in a buffer, and draws that buffer."""

import itertools
from collections.abc import Callable
from ctypes import c_void_p
from typing import NamedTuple

import numpy as np
from OpenGL import GL

from tuftfx.compute.device.buffers import Buffer, ScratchBuffers
from tuftfx.compute.device.calls import Constant, LocalArray
from tuftfx.compute.device.sort import DeviceSort
from tuftfx.compute.draw.geometry_shaders import NO_BLEND, OutputBuffer, SortKeys
from tuftfx.compute.draw.passes import Passes
from tuftfx.render.geometry.batches import (
    BATCH,
    QUAD,
    QUADS,
    VERTEX,
    VERTICES,
    BatchWriter,
    SelectPipeline,
)
from tuftfx.render.opengl import state
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import maximum, minimum
from tuftfx.systems.kernels.types import Array, Ints
from tuftfx.systems.storage.heap import record_type

_ROW_TYPES = {QUADS: QUAD, VERTICES: VERTEX}
_GL_MODES = {QUADS: GL.GL_TRIANGLE_STRIP, VERTICES: GL.GL_TRIANGLES}
_COMMAND = record_type(vertices="i4", instances="i4", first_vertex="i4", first_instance="i4")
_MAX_OUTPUT_LENGTH = 3 * 2**20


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


class IndirectDraw:
    """Builds and draws one `kind` of primitive, with the atlas's `frames` and a draw's `view`."""

    def __init__(
        self, buffers: ScratchBuffers, select: SelectPipeline, kind: int, frames: Array, view: Array
    ) -> None:
        self._buffers, self._device, self._select = buffers, buffers.device, select
        self._kind, self._frames, self._view = kind, frames, view

    def draw(self, dispatches: list[Dispatch], passes: Passes) -> None:
        """Draw the items of all the dispatches in one order, a bufferful of rows at a time."""
        device, row_bytes = self._device, _ROW_TYPES[self._kind].itemsize
        if dispatches[-1].size > 1:  # a sort has one size for the first items, and 1 for the rest
            size = max(each.size for each in dispatches)
            dispatches = [each._replace(size=size) for each in dispatches]
        total = sum(each.items * each.size for each in dispatches)
        max_length = min(_MAX_OUTPUT_LENGTH, device.max_buffer_bytes // row_bytes // 3 * 3)
        with device.context_scope():
            order, bounds = self._sort(dispatches, passes) if passes.bits else None, None
            if order and passes.blends:
                bounds = order.bounds(np.array(passes.firsts, np.int32))
        for start in range(0, total, max_length):
            length, commands = min(max_length, total - start), None
            with device.context_scope():
                device.await_reads()
                output = self._buffers.buffer("output", length * row_bytes // 4)
                blends = None if passes.blends else self._empty_blends(length)
                self._build(dispatches, order, output, blends, start, length)
                if bounds:
                    commands = self._commands(bounds, len(passes.blends), start, length)
                runs = _runs_in(blends, length) if blends else [(passes.blends[0], 0, length)]
            if commands:
                self._draw_commands(output, commands, passes.blends)
            elif runs:
                self._draw_runs(output, runs)

    def _sort(self, dispatches: list[Dispatch], passes: Passes) -> DeviceSort:
        order = DeviceSort(self._buffers, sum(each.items for each in dispatches), passes.bits)
        arrays, first = (
            [order.marks.as_array(), *(each.as_array() for each in order.keys), None, None][:4],
            0,
        )
        for each in dispatches:
            assert each.key
            keys = SortKeys._make([*arrays, first, *passes.ranks, passes.min_layer])
            self._device.run(each.key, each.items, keys, self._view, *each.arguments)
            first += each.items
        order.sort(sum(each.items for each in dispatches if each.size > 1), dispatches[0].size)
        return order

    def _empty_blends(self, length: int) -> Buffer:
        blends = self._buffers.buffer("blends", length)
        blends.fill(0, length, NO_BLEND)
        return blends

    def _build(
        self, dispatches: list[Dispatch], order: DeviceSort | None, rows: Buffer,
        blends: Buffer | None, start: int, length: int,
    ) -> None:  # fmt: skip
        """Fill `rows` with `length` of the draw's primitives, from `start`."""
        kind = self._kind
        common = (
            rows.as_array(_ROW_TYPES[kind]),
            blends and blends.as_array(),
            Constant(kind),
            start,
            length,
        )
        item = row = 0
        for each in dispatches:
            end = row + each.items * each.size
            if order or (row < start + length and end > start):
                places = (order.places.as_array(), item) if order else (None, row)
                own = Constant(each.size), self._local_writer(each.size)
                output = OutputBuffer._make([*common, *places, *own])
                self._device.run(each.build, each.items, output, *each.arguments)
            item, row = item + each.items, end

    def _local_writer(self, size: int) -> BatchWriter:
        """A writer for each invocation, with room for one item."""
        rows = [
            LocalArray(dtype, (size * (kind == self._kind),)) for kind, dtype in _ROW_TYPES.items()
        ]
        batches, counts = LocalArray(BATCH, (2,)), LocalArray(np.int32, (3,))
        return BatchWriter._make([*rows, batches, counts, self._frames, self._view])

    def _commands(self, bounds: Buffer, count: int, start: int, length: int) -> Buffer:
        commands = self._buffers.buffer("commands", count * _COMMAND.itemsize // 4)
        arguments = (
            Constant(self._kind),
            bounds.as_array(),
            start,
            length,
            commands.as_array(_COMMAND),
        )
        self._device.run(_write_command, count, *arguments)
        return commands

    def _draw_commands(self, output: Buffer, commands: Buffer, blends: list[int]) -> None:
        """Draw passes whose lengths only the GPU knows."""
        previous = state.get_integer(GL.GL_DRAW_INDIRECT_BUFFER_BINDING)
        GL.glBindBuffer(GL.GL_DRAW_INDIRECT_BUFFER, commands.name)
        self._select(self._kind, blends[0]).bind_vertices(output.name)
        for nth, blend in enumerate(blends):
            self._select(self._kind, blend)
            GL.glDrawArraysIndirect(_GL_MODES[self._kind], c_void_p(nth * _COMMAND.itemsize))
        GL.glBindBuffer(GL.GL_DRAW_INDIRECT_BUFFER, previous)

    def _draw_runs(self, output: Buffer, runs: list[tuple[int, int, int]]) -> None:
        self._select(self._kind, runs[0][0]).bind_vertices(output.name)
        for blend, first, count in runs:
            self._select(self._kind, blend)
            vertices, instances, vertex, instance = _command(self._kind, first, count)
            GL.glDrawArraysInstancedBaseInstance(
                _GL_MODES[self._kind], vertex, vertices, instances, instance
            )


def _runs_in(buffer: Buffer, length: int) -> list[tuple[int, int, int]]:
    """The runs in a buffer of blends, as (blend, first row, count). This waits for the GPU."""
    blends = buffer.read(0, np.empty(length, np.int32))
    starts = [*np.flatnonzero(np.diff(blends, prepend=NO_BLEND - 1)).tolist(), length]
    runs = [(int(blends[first]), first, end - first) for first, end in itertools.pairwise(starts)]
    return [run for run in runs if run[0] != NO_BLEND]
