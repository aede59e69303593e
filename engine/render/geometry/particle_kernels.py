"""The kernels that add particles, the edges of spring grids, and debug wires to the batches."""

from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.render.atlas import SOLID
from tuftfx.render.geometry.batches import QUADS, STYLE, VERTICES, BatchWriter
from tuftfx.render.geometry.debug import WIRE
from tuftfx.render.geometry.look_table import EVERY_LAYER, LookRows
from tuftfx.render.geometry.looks import LOOKS, add_plain_sprite
from tuftfx.render.geometry.particle_inputs import ParticleDrawInputs
from tuftfx.render.geometry.points import MAX_RUN, MIN_RUN, add_points
from tuftfx.render.geometry.primitives import (
    QuadStyle,
    ScreenRect,
    add_line,
    add_sprite,
    screen_heading,
)
from tuftfx.render.view import ScreenPoint, in_depth_range, project_segment
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import minimum, prefetch
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, Ints, f32, index
from tuftfx.systems.math.vectors import read_vec
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import position_of, state_of, unpack_color
from tuftfx.systems.storage.pool import PoolArray, get_int, is_stored

_Wires: TypeAlias = Annotated[Array, ArrayType(WIRE)]
_Styles: TypeAlias = Annotated[Array, ArrayType(STYLE)]
_Edges: TypeAlias = Annotated[Array, ArrayType(np.int32, 2)]

_add_particle = LOOKS.dispatcher(on_gpu=False)


@equation
def _run_of(pool: PoolArray, effect: int, rows: Ints, first: int, last: int) -> int:
    """How many of `rows` from `first` on are of one effect, up to MAX_RUN."""
    most = minimum(last - first, MAX_RUN)
    run = 1 if is_stored(pool, c.EFFECT) else most
    while run < most and get_int(pool, c.EFFECT, rows[index(first + run)]) == effect:
        run += 1
    return run


@kernel
def add_particles(
    writer: BatchWriter, inputs: ParticleDrawInputs, looks: LookRows, rows: Ints,
    first: int, last: int, step_fraction: float, has_extras: bool, scratch: Floats, ends: Ints,
) -> None:  # fmt: skip
    """Add the particles of `rows` from `first` up to `last`, in that order, each by its look.

    `has_extras` is whether any of SPRITE_EXTRAS is set. Unless `ends` is empty, it gets the count
    of quads and triangles after each of `rows`.
    """
    pool = inputs.pool
    while first < last:
        row = rows[index(first)]
        effect = get_int(pool, c.EFFECT, row)
        look = looks[index(effect)]
        run = _run_of(pool, effect, rows, first, last) if look.is_point and not len(ends) else 0
        if run >= MIN_RUN:
            add_points(writer, inputs.states, look, rows, first, run, scratch)
            first += run
        else:
            prefetch(writer.quads, writer.counts[QUADS] + 16)
            if look.is_plain_sprite and not has_extras:
                add_plain_sprite(writer, inputs, look, row)
            else:
                _add_particle(writer, inputs, look, row, f32(step_fraction))
            if len(ends):
                ends[index(first)] = writer.counts[QUADS] + writer.counts[VERTICES] // 3
            first += 1


@kernel
def add_edges(
    writer: BatchWriter, inputs: ParticleDrawInputs, looks: LookRows, layer: int, edges: _Edges,
    scratch: _Styles,
) -> None:  # fmt: skip
    """Join pairs of rows by lines, each with the layer, blend and colour of its first row.

    A line is smooth, unless that row's look has `crisp` set. `scratch` has one row to work in.
    """
    style, states = scratch[0], inputs.states
    for i in range(len(edges)):
        row = edges[i, 0]
        look = looks[index(get_int(inputs.pool, c.EFFECT, row))]
        ends = position_of(states, row), position_of(states, edges[i, 1])
        tail, head = project_segment(writer.camera[0], *ends)
        is_chosen = layer == EVERY_LAYER or look.layer == layer
        if is_chosen and in_depth_range(tail) and in_depth_range(head):
            style.blend, style.flags = look.style.blend, 0
            style.premultiplies = look.style.premultiplies
            style.is_additive = look.style.is_additive
            cos, sin, length = screen_heading(tail, head)
            middle = ScreenPoint(0.5 * (tail.x + head.x), 0.5 * (tail.y + head.y), head.depth, 1.0)
            fill = QuadStyle(style, SOLID, state_of(states, row).color)
            if look.is_crisp:
                style.flags = look.style.flags
                add_line(writer, fill, tail, head)
            else:
                add_sprite(writer, fill, ScreenRect(middle, length, 1.0, cos, sin, 0.0))


@kernel
def add_wires(writer: BatchWriter, wires: _Wires, styles: _Styles) -> None:
    """Add the debug overlay's lines, in the first of `styles`."""
    for i in range(len(wires)):
        wire = wires[i]
        tail, head = project_segment(writer.camera[0], read_vec(wire.tail), read_vec(wire.head))
        if wire.pixels:
            cos, sin, _ = screen_heading(tail, head)
            x, y = tail.x + cos * wire.pixels, tail.y + sin * wire.pixels
            head = ScreenPoint(x, y, tail.depth, tail.pixels_per_unit)
        add_line(writer, QuadStyle(styles[0], SOLID, unpack_color(wire.color)), tail, head)
