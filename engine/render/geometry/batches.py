"""What both renderers draw: quads and triangles in pixels, in batches of one kind and blend."""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.looks import BLEND_FACTORS, Blend
from tuftfx.render.atlas import Atlas, Frames
from tuftfx.render.view import View
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Ints, Longs, i64, index
from tuftfx.systems.storage.heap import grown_to, record_type

PAINT = record_type(color="i4", first_texel="i4", pitch="u2", flags="u2", width="u2", height="u2")
"""What fills a primitive: one level of an atlas frame, and the colour that multiplies it."""

MASK, CRISP, HARD_EDGED, CACHED, TAPERED, PIXEL = 1, 2, 4, 8, 16, 32
"""The bits of `flags`.

MASK: the texture is white, and holds only alpha. CRISP: take the nearest texel. HARD_EDGED: edges
do not fade. CACHED: the Surface renderer may keep the quad's samples for reuse. PIXEL: it is one
whole pixel of the picture, and its texture is plain white.

A TAPERED quad has no texture. Its colour runs along its first axis from `color` to
`first_texel`, and its width from `width` to `height`, where 65535 is the whole quad's.
"""

TRIANGLE = 64
"""A flag of the GL back end's: the quad stands for the triangle at the vertex `first_texel`."""

PENDING = 1 << 15
"""A flag that no renderer sees: the atlas lacks the level so far, and `first_texel` is its slot."""

QUAD = record_type(
    x="f4", y="f4", ux="f4", uy="f4", vx="f4", vy="f4", depth="f4", slope="f4", paint=PAINT
)
"""A parallelogram: its centre, and the half axes along the texture's x and y.

`slope` is the depth that it gains along the first half axis.
"""

VERTEX = record_type(
    x="f4", y="f4", depth="f4", along="f4", across="f4", half_width="f4", paint=PAINT
)
"""A corner of a triangle. `along` runs from -1 to 1 through the texture's x, and `across` is in
pixels from the middle of its y."""

BATCH = record_type(kind="i4", blend="i4", first="i4", count="i4")
"""A run of quads or of vertices that share a `blend_code`."""

QUADS, VERTICES, BATCHES = range(3)
"""Indices into `counts` and `ROW_TYPES`. The first two are also the kinds of batch."""

ROW_TYPES = (QUAD, VERTEX, BATCH)

Quads: TypeAlias = Annotated[Array, ArrayType(QUAD)]
Vertices: TypeAlias = Annotated[Array, ArrayType(VERTEX)]
Batches: TypeAlias = Annotated[Array, ArrayType(BATCH)]

FACTORS = list(BLEND_FACTORS)


def blend_code(source: str, destination: str) -> int:
    """A pair of blend factors as one number: four bits for the index of each in `FACTORS`."""
    return FACTORS.index(source) << 4 | FACTORS.index(destination)


OVER = blend_code("one", "one_minus_src_alpha")
"""With premultiplied colour this is alpha blending, and with no alpha it is additive."""

STYLE = record_type(blend="i4", flags="i4", premultiplies="?", is_additive="?")
"""How primitives are blended: a `blend_code`, PAINT's flags, and how their colour is prepared."""

_NAMED_BLENDS = {
    "alpha": OVER,
    "add": OVER,
    "multiply": blend_code("dst_color", "one_minus_src_alpha"),
    "screen": blend_code("one", "one_minus_src_color"),
}
_SYNONYMS: dict[Blend, str] = {
    ("src_alpha", "one_minus_src_alpha"): "alpha",
    ("src_alpha", "one"): "add",
}


def style_of(blend: Blend, crisp: bool) -> tuple[int, int, bool, bool]:
    """The STYLE row for a look's `blend` and `crisp`."""
    blend, flags = _SYNONYMS.get(blend, blend), (CRISP | HARD_EDGED) * crisp
    if isinstance(blend, str):
        return _NAMED_BLENDS[blend], flags, True, blend == "add"
    # Texels already carry their alpha, so a source factor of src_alpha goes into the tint.
    source, destination = map(str, blend)
    folds = source == "src_alpha" and "src_color" not in destination
    # With most pairs a transparent source still changes the picture, so edges cannot fade.
    return blend_code("one" if folds else source, destination), flags | HARD_EDGED, folds, False


class Primitives(NamedTuple):
    """A layer's particles, from far to near, set aside so that blades can go between them."""

    quads: Quads
    vertices: Vertices
    batches: Batches


class BatchWriter(NamedTuple):
    """The arrays that a draw's primitives are added to, and the atlas and view that it uses.

    `counts` goes on past the end of a full array, which tells the caller to make it longer.
    """

    quads: Quads
    vertices: Vertices
    batches: Batches
    counts: Longs
    frames: Frames
    slots: Ints
    camera: View  # numba takes any attribute named `view` for the method of an array


def _short_arrays() -> tuple[Array, Array, Array, Array]:
    """A new writer's first four fields. Its batch 0 matches no kind, and is never drawn."""
    quads, vertices, batches = map(np.zeros, (256, 0, 16), ROW_TYPES)
    batches["kind"][0] = -1
    return quads, vertices, batches, np.zeros(3, np.int64)


def empty_writer(atlas: Atlas, view: Array) -> BatchWriter:
    return BatchWriter(*_short_arrays(), atlas.frames.rows, atlas.slots.rows, view)


def with_new_arrays(writer: BatchWriter) -> BatchWriter:
    """An empty writer for the same atlas and view."""
    return BatchWriter(*_short_arrays(), writer.frames, writer.slots, writer.camera)


def fits(writer: BatchWriter) -> bool:
    """Whether a writer's arrays had room for all that was added to it."""
    quads, vertices, batches = writer.counts.tolist()
    has_room = quads <= len(writer.quads) and vertices <= len(writer.vertices)
    return bool(has_room and batches < len(writer.batches))


def with_room(writer: BatchWriter) -> BatchWriter:
    """The same writer, with arrays that are long enough for its `counts`."""
    quads, vertices, batches = writer.counts.tolist()
    return writer._replace(
        quads=grown_to(writer.quads, quads),
        vertices=grown_to(writer.vertices, vertices),
        batches=grown_to(writer.batches, batches + 1),
    )


@equation
def reserve(writer: BatchWriter, kind: int, blend: int, count: int) -> int:
    """Add `count` quads or vertices to the last batch, or to a new one, and return the first.

    The caller must check that they lie inside the array before it writes them.
    """
    counts, first = writer.counts, writer.counts[kind]
    counts[kind] += count
    last = writer.batches[index(minimum(counts[BATCHES], len(writer.batches) - 1))]
    if last.kind != kind or last.blend != blend:
        counts[BATCHES] += 1
        last = writer.batches[index(minimum(counts[BATCHES], len(writer.batches) - 1))]
        last.kind, last.blend, last.first, last.count = kind, blend, first, 0
    last.count += count
    return i64(first)
