"""The kernels that paint particles, the edges between them, and wires."""

from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.render import ordering
from tuftfx.render.atlas import Frames
from tuftfx.render.batches import STYLE, Batches, Canvas, Quads, Vertices
from tuftfx.render.looks import MESHES, PATH, STRAND, Facets, Looks, Models
from tuftfx.render.meshes import Workshop, paint_mesh
from tuftfx.render.pieces import Brush, add_line, add_sprite, screen_heading
from tuftfx.render.ribbons import paint_ribbon
from tuftfx.render.sprites import paint_quad
from tuftfx.render.stage import Stage
from tuftfx.render.view import Spot, View, in_depth, project_segment
from tuftfx.render.wireframes import WIRE
from tuftfx.systems.appearance import Moments, moment_of, position_of, unpack_color
from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.types import Array, Floats, Ints, Longs, Of, f32, index
from tuftfx.systems.maths import read_vec
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.pool import Particles, get_int
from tuftfx.systems.storage.sources import SourceRows

_Wires: TypeAlias = Annotated[Array, Of(WIRE)]
_Styles: TypeAlias = Annotated[Array, Of(STYLE)]
_Edges: TypeAlias = Annotated[Array, Of(np.int32, 2)]


@kernel
def paint_particles(
    quads: Quads, vertices: Vertices, batches: Batches, counts: Longs, frames: Frames, view: View,
    pool: Particles, effects: EffectRows, moments: Moments, looks: Looks, new_frames: Ints,
    blend: float,
    models: Models, facets: Facets, solid: int, keys: Ints, items: Ints, scratch: Ints,
    sources: SourceRows, paths: Floats, links: Ints, rows: Ints, count: int,
) -> None:  # fmt: skip
    canvas = Canvas(quads, vertices, batches, counts, frames, view[0])
    stage = Stage(pool, effects, moments, new_frames, f32(blend))
    for i in range(count):
        row = rows[i]
        look, moment = looks[index(get_int(pool, c.EFFECT, row))], moment_of(moments, row)
        if look.mode == MESHES:
            shop = Workshop(models, facets, solid, keys, items, scratch)
            paint_mesh(canvas, stage, look, shop, row, moment)
        elif look.mode == PATH or look.mode == STRAND:
            paint_ribbon(canvas, stage, look, paths, links, row, moment)
        else:
            paint_quad(canvas, stage, look, sources, row, moment)


@kernel
def paint_edges(
    quads: Quads, vertices: Vertices, batches: Batches, counts: Longs, frames: Frames, view: View,
    pool: Particles, effects: EffectRows, moments: Moments, looks: Looks,
    solid: int, layer: int, edges: _Edges, styles: _Styles,
) -> None:  # fmt: skip
    """Join pairs of particles by smooth lines. `styles` has one row to work in."""
    canvas, style = Canvas(quads, vertices, batches, counts, frames, view[0]), styles[0]
    for i in range(len(edges)):
        row = edges[i, 0]
        look = looks[index(get_int(pool, c.EFFECT, row))]
        ends = position_of(moments, row), position_of(moments, edges[i, 1])
        tail, head = project_segment(view[0], *ends)
        is_chosen = layer == ordering.EVERY_LAYER or look.layer == layer
        if is_chosen and in_depth(tail) and in_depth(head):
            style.blend, style.flags = look.style.blend, 0
            style.premultiplies, style.glows = look.style.premultiplies, look.style.glows
            cos, sin, span = screen_heading(tail, head)
            middle = Spot(0.5 * (tail.x + head.x), 0.5 * (tail.y + head.y), head.depth, 1.0)
            brush = Brush(style, solid, moment_of(moments, row).color)
            add_sprite(canvas, brush, middle, span, 1.0, cos, sin)


@kernel
def paint_wires(
    quads: Quads, vertices: Vertices, batches: Batches, counts: Longs, frames: Frames, view: View,
    solid: int, wires: _Wires, styles: _Styles,
) -> None:  # fmt: skip
    canvas = Canvas(quads, vertices, batches, counts, frames, view[0])
    for i in range(len(wires)):
        wire = wires[i]
        tail, head = project_segment(view[0], read_vec(wire.tail), read_vec(wire.head))
        if wire.pixels:
            cos, sin, _ = screen_heading(tail, head)
            x, y = tail.x + cos * wire.pixels, tail.y + sin * wire.pixels
            head = Spot(x, y, tail.depth, tail.pixels_per_unit)
        add_line(canvas, Brush(styles[0], solid, unpack_color(wire.color)), tail, head)
