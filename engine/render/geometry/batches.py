"""What both renderers draw: quads and triangles in pixels, in runs of one kind and blend."""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.looks import BLEND_FACTORS
from tuftfx.render.atlas import Frames
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Longs, Record, i64, index
from tuftfx.systems.storage.heap import record_type

PAINT = record_type(color="i4", first_texel="i4", pitch="u2", flags="u2", width="u2", height="u2")
"""One level of a frame, and the colour that multiplies it."""

MASK, CRISP, HARD_EDGED, CACHED, TAPERED = 1, 2, 4, 8, 16
"""A TAPERED quad has no texture. Its colour runs along its first axis from `color` to
`first_texel`, and its width from `width` to `height`, where 65535 is the whole quad's."""

QUAD = record_type(
    x="f4", y="f4", ux="f4", uy="f4", vx="f4", vy="f4", depth="f4", slope="f4", paint=PAINT
)
"""A parallelogram: its centre, and the half axes along the texture's x and y.

`slope` is the depth that it gains along the first half axis.
"""

VERTEX = record_type(
    x="f4", y="f4", depth="f4", along="f4", across="f4", half_width="f4", paint=PAINT
)
"""`along` runs from -1 to 1 through the texture; `across` is in pixels from its middle."""

BATCH = record_type(kind="i4", blend="i4", first="i4", count="i4")
QUADS, VERTICES, BATCHES = range(3)

Quads: TypeAlias = Annotated[Array, ArrayType(QUAD)]
Vertices: TypeAlias = Annotated[Array, ArrayType(VERTEX)]
Batches: TypeAlias = Annotated[Array, ArrayType(BATCH)]

FACTORS = list(BLEND_FACTORS)


def blend_code(source: str, destination: str) -> int:
    return FACTORS.index(source) << 4 | FACTORS.index(destination)


OVER = blend_code("one", "one_minus_src_alpha")
"""With premultiplied colour this is alpha blending, and with no alpha it is additive."""

STYLE = record_type(blend="i4", flags="i4", premultiplies="?", glows="?")


class BatchWriter(NamedTuple):
    """`counts` goes on past the end of a full array, which tells the caller to make it longer."""

    quads: Quads
    vertices: Vertices
    batches: Batches
    counts: Longs
    frames: Frames
    camera: Record


BatchArrays: TypeAlias = tuple[Array, Array, Array, Array, Array, Array]
"""What a kernel makes a `BatchWriter` from."""


@equation
def claim(canvas: BatchWriter, kind: int, blend: int, count: int) -> int:
    counts, first = canvas.counts, canvas.counts[kind]
    counts[kind] += count
    last = canvas.batches[index(minimum(counts[BATCHES], len(canvas.batches) - 1))]
    if last.kind != kind or last.blend != blend:  # batch 0 matches nothing, and is not drawn
        counts[BATCHES] += 1
        last = canvas.batches[index(minimum(counts[BATCHES], len(canvas.batches) - 1))]
        last.kind, last.blend, last.first, last.count = kind, blend, first, 0
    last.count += count
    return i64(first)


def empty_batches(length: int) -> Array:
    batches = np.zeros(length, BATCH)
    batches["kind"][0] = -1
    return batches
