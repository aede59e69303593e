"""The kernels that paint particles, the edges between them, and wires."""

from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.render.atlas import Frames
from tuftfx.render.geometry import ordering
from tuftfx.render.geometry.batches import STYLE, Batches, BatchWriter, Quads, Vertices
from tuftfx.render.geometry.debug import WIRE
from tuftfx.render.geometry.look_table import MESHES, PATH, STRAND, Facets, Looks, Models
from tuftfx.render.geometry.meshes import MeshScratch, paint_mesh
from tuftfx.render.geometry.particle_inputs import ParticleDrawInputs
from tuftfx.render.geometry.primitives import QuadStyle, add_line, add_sprite, screen_heading
from tuftfx.render.geometry.ribbons import paint_ribbon
from tuftfx.render.geometry.sprites import paint_quad
from tuftfx.render.view import ScreenPoint, View, in_depth, project_segment
from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, Ints, Longs, f32, index
from tuftfx.systems.math.vectors import read_vec
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import StateArray, position_of, state_of, unpack_color
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.pool import PoolArray, get_int
from tuftfx.systems.storage.sources import SourceRows

_Wires: TypeAlias = Annotated[Array, ArrayType(WIRE)]
_Styles: TypeAlias = Annotated[Array, ArrayType(STYLE)]
_Edges: TypeAlias = Annotated[Array, ArrayType(np.int32, 2)]


@kernel
def paint_particles(
    quads: Quads, vertices: Vertices, batches: Batches, counts: Longs, frames: Frames, view: View,
    pool: PoolArray, effects: EffectRows, states: StateArray, looks: Looks, new_frames: Ints,
    blend: float,
    models: Models, facets: Facets, solid: int, keys: Ints, items: Ints, scratch: Ints,
    sources: SourceRows, paths: Floats, links: Ints, rows: Ints, count: int,
) -> None:  # fmt: skip
    canvas = BatchWriter(quads, vertices, batches, counts, frames, view[0])
    stage = ParticleDrawInputs(pool, effects, states, new_frames, f32(blend))
    for i in range(count):
        row = rows[i]
        look, moment = looks[index(get_int(pool, c.EFFECT, row))], state_of(states, row)
        if look.mode == MESHES:
            shop = MeshScratch(models, facets, solid, keys, items, scratch)
            paint_mesh(canvas, stage, look, shop, row, moment)
        elif look.mode == PATH or look.mode == STRAND:
            paint_ribbon(canvas, stage, look, paths, links, row, moment)
        else:
            paint_quad(canvas, stage, look, sources, row, moment)


@kernel
def paint_edges(
    quads: Quads, vertices: Vertices, batches: Batches, counts: Longs, frames: Frames, view: View,
    pool: PoolArray, effects: EffectRows, states: StateArray, looks: Looks,
    solid: int, layer: int, edges: _Edges, styles: _Styles,
) -> None:  # fmt: skip
    """Join pairs of particles by smooth lines. `styles` has one row to work in."""
    canvas, style = BatchWriter(quads, vertices, batches, counts, frames, view[0]), styles[0]
    for i in range(len(edges)):
        row = edges[i, 0]
        look = looks[index(get_int(pool, c.EFFECT, row))]
        ends = position_of(states, row), position_of(states, edges[i, 1])
        tail, head = project_segment(view[0], *ends)
        is_chosen = layer == ordering.EVERY_LAYER or look.layer == layer
        if is_chosen and in_depth(tail) and in_depth(head):
            style.blend, style.flags = look.style.blend, 0
            style.premultiplies, style.glows = look.style.premultiplies, look.style.glows
            cos, sin, span = screen_heading(tail, head)
            middle = ScreenPoint(0.5 * (tail.x + head.x), 0.5 * (tail.y + head.y), head.depth, 1.0)
            brush = QuadStyle(style, solid, state_of(states, row).color)
            add_sprite(canvas, brush, middle, span, 1.0, cos, sin)


@kernel
def paint_wires(
    quads: Quads, vertices: Vertices, batches: Batches, counts: Longs, frames: Frames, view: View,
    solid: int, wires: _Wires, styles: _Styles,
) -> None:  # fmt: skip
    canvas = BatchWriter(quads, vertices, batches, counts, frames, view[0])
    for i in range(len(wires)):
        wire = wires[i]
        tail, head = project_segment(view[0], read_vec(wire.tail), read_vec(wire.head))
        if wire.pixels:
            cos, sin, _ = screen_heading(tail, head)
            x, y = tail.x + cos * wire.pixels, tail.y + sin * wire.pixels
            head = ScreenPoint(x, y, tail.depth, tail.pixels_per_unit)
        add_line(canvas, QuadStyle(styles[0], solid, unpack_color(wire.color)), tail, head)
