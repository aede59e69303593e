"""Paints lots of items on a sheet, which is a buffer of quads or of vertices, and draws it."""

import itertools
from collections.abc import Callable
from ctypes import c_void_p
from typing import Any, NamedTuple

import numpy as np
from OpenGL import GL

from tuftfx.compute.device.buffers import Buffer, ScratchBuffers
from tuftfx.compute.device.calls import Constant, Local
from tuftfx.compute.device.sort import DeviceSort
from tuftfx.compute.draw.geometry_shaders import BLANK, Keys, OutputBuffer
from tuftfx.compute.draw.passes import Plan
from tuftfx.render.geometry.batches import BATCH, QUAD, QUADS, VERTEX, VERTICES
from tuftfx.render.opengl import state
from tuftfx.render.opengl.pipeline import Pipeline
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import maximum, minimum
from tuftfx.systems.kernels.types import Array, Ints
from tuftfx.systems.storage.heap import record_type

Ready = Callable[[int, int], Pipeline]
"""The renderer's: it sets a blend, and returns what draws a kind of piece."""

_PIECES = {QUADS: QUAD, VERTICES: VERTEX}
_SHAPES = {QUADS: GL.GL_TRIANGLE_STRIP, VERTICES: GL.GL_TRIANGLES}
_COMMAND = record_type(vertices="i4", instances="i4", first_vertex="i4", first_instance="i4")
_MAX_OUTPUT_LENGTH = 3 * 2**20


class Dispatch(NamedTuple):
    """Items that one dispatch paints, with `brush(nth, sheet, *arguments)`.

    `key(nth, keys, view, *arguments)` notes whether each is drawn, and what it is sorted by.
    """

    items: int
    pieces: int
    key: Any
    brush: Callable[..., None]
    arguments: tuple[Any, ...]


@equation
def _numbers_for(kind: int, first: int, count: int) -> tuple[int, int, int, int]:
    """As in a `_COMMAND`."""
    return (4, count, 0, first) if kind == QUADS else (count, 1, first, 0)


@equation
def _write_command(nth: int, kind: int, bounds: Ints, start: int, room: int, out: Array) -> None:
    first, last = maximum(bounds[nth] - start, 0), minimum(bounds[nth + 1] - start, room)
    it, numbers = out[nth], _numbers_for(kind, minimum(first, room), maximum(last - first, 0))
    it.vertices, it.instances, it.first_vertex, it.first_instance = numbers


class IndirectDraw:
    """For one kind of piece in one draw. `frames` and `view` are the painter's."""

    def __init__(
        self, scratch_buffers: ScratchBuffers, ready: Ready, kind: int, frames: Array, view: Array
    ) -> None:
        self._scratch_buffers, self._device, self._ready = (
            scratch_buffers,
            scratch_buffers.device,
            ready,
        )
        self._kind, self._frames, self._view = kind, frames, view

    def draw(self, lots: list[Dispatch], plan: Plan) -> None:
        """As many pieces at a time as a buffer can hold."""
        device, size = self._device, _PIECES[self._kind].itemsize
        total = sum(lot.items * lot.pieces for lot in lots)
        most = min(_MAX_OUTPUT_LENGTH, device.max_buffer_bytes // size // 3 * 3)
        with device.context_scope():
            order = self._order(lots, plan) if plan.bits else None
            bounds = (
                order.bounds(np.array(plan.firsts, np.int32)) if order and plan.blends else None
            )
        for start in range(0, total, most):
            room, commands = min(most, total - start), None
            with device.context_scope():
                device.await_reads()
                sheet = self._scratch_buffers.buffer("sheet", room * size // 4)
                notes = None if plan.blends else self._blank_notes(room)
                self._paint(lots, order, sheet, notes, start, room)
                if bounds:
                    commands = self._commands(bounds, len(plan.blends), start, room)
                runs = _runs_in(notes, room) if notes else [(plan.blends[0], 0, room)]
            if commands:
                self._obey(sheet, commands, plan.blends)
            elif runs:
                self._draw_runs(sheet, runs)

    def _order(self, lots: list[Dispatch], plan: Plan) -> DeviceSort:
        order, first = (
            DeviceSort(self._scratch_buffers, sum(lot.items for lot in lots), plan.bits),
            0,
        )
        keys = [*(each.of() for each in order.keys), None, None][:3]
        for lot in lots:
            noted = Keys._make([order.marks.of(), *keys, first, *plan.ranks, plan.first_layer])
            self._device.run(lot.key, lot.items, noted, self._view, *lot.arguments)
            first += lot.items
        order.sort(sum(lot.items for lot in lots if lot.pieces > 1), lots[0].pieces)
        return order

    def _blank_notes(self, room: int) -> Buffer:
        notes = self._scratch_buffers.buffer("blends", room)
        notes.fill(0, room, BLANK)
        return notes

    def _paint(
        self, lots: list[Dispatch], order: DeviceSort | None, sheet: Buffer, notes: Buffer | None,
        start: int, room: int,
    ) -> None:  # fmt: skip
        head = (
            sheet.of(_PIECES[self._kind]),
            notes and notes.of(),
            Constant(self._kind),
            start,
            room,
        )
        item = place = 0
        for lot in lots:
            end = place + lot.items * lot.pieces
            if order or (place < start + room and end > start):
                where = (order.places.of(), item) if order else (None, place)
                own = OutputBuffer._make(
                    [*head, *where, Constant(lot.pieces), self._own_canvas(lot)]
                )
                self._device.run(lot.brush, lot.items, own, *lot.arguments)
            item, place = item + lot.items, end

    def _own_canvas(self, lot: Dispatch) -> tuple[Any, ...]:
        pieces = [Local(dtype, (lot.pieces * (k == self._kind),)) for k, dtype in _PIECES.items()]
        return (*pieces, Local(BATCH, (2,)), Local(np.int32, (3,)), self._frames, self._view)

    def _commands(self, bounds: Buffer, count: int, start: int, room: int) -> Buffer:
        commands = self._scratch_buffers.buffer("commands", count * _COMMAND.itemsize // 4)
        arguments = (Constant(self._kind), bounds.of(), start, room, commands.of(_COMMAND))
        self._device.run(_write_command, count, *arguments)
        return commands

    def _obey(self, sheet: Buffer, commands: Buffer, blends: list[int]) -> None:
        """Only the GPU knows how many pieces each pass has."""
        hosts = state.integer(GL.GL_DRAW_INDIRECT_BUFFER_BINDING)
        GL.glBindBuffer(GL.GL_DRAW_INDIRECT_BUFFER, commands.name)
        self._ready(self._kind, blends[0]).feed(sheet.name)
        for nth, blend in enumerate(blends):
            self._ready(self._kind, blend)
            GL.glDrawArraysIndirect(_SHAPES[self._kind], c_void_p(nth * _COMMAND.itemsize))
        GL.glBindBuffer(GL.GL_DRAW_INDIRECT_BUFFER, hosts)

    def _draw_runs(self, sheet: Buffer, runs: list[tuple[int, int, int]]) -> None:
        self._ready(self._kind, runs[0][0]).feed(sheet.name)
        for blend, first, count in runs:
            self._ready(self._kind, blend)
            vertices, instances, vertex, instance = _numbers_for(self._kind, first, count)
            GL.glDrawArraysInstancedBaseInstance(
                _SHAPES[self._kind], vertex, vertices, instances, instance
            )


def _runs_in(notes: Buffer, room: int) -> list[tuple[int, int, int]]:
    """Each is a blend, its first piece and their number. This waits for the GPU."""
    blends = notes.read(0, np.empty(room, np.int32))
    starts = [*np.flatnonzero(np.diff(blends, prepend=BLANK - 1)).tolist(), room]
    runs = [(int(blends[first]), first, end - first) for first, end in itertools.pairwise(starts)]
    return [run for run in runs if run[0] != BLANK]
