"""The queue that takes pixels through the rasteriser's stages: list, locate, sample and blend.

A *block* is eight neighbouring pixels of a scanline. Each stage is a short loop over a run of
blocks, whose results stay in the first-level cache for the next. One long loop would run out of
registers, stall on its own gathers, and mispredict the end of every scanline.

The queue is one int32 array. Blocks wait in it, in drawing order, until `flush` blends them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuftfx.render.geometry.batches import OVER
from tuftfx.render.software import blending
from tuftfx.render.software.blending import WideColor
from tuftfx.render.software.target import RenderTarget, pixel_offset
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import (
    LANES,
    Lanes,
    bits_from_lanes,
    lane_numbers,
    lanes_from_bits,
    load,
    load_masked,
    mask_bits,
    maximum,
    minimum,
    permute,
    prefetch,
    select,
    store,
    store_masked,
    to_floats,
    to_ints,
)
from tuftfx.systems.kernels.types import Ints, f32, i64, index
from tuftfx.systems.storage.heap import aligned_words

CAPACITY = 96
"""How many blocks the queue holds."""

COUNT, BLEND = 0, 1
"""Where the queue has its number of blocks, and the `blend_code` that they are drawn with."""

OFFSET, ROOM, U, V, _LANES_START = range(LANES, LANES + 5 * CAPACITY, CAPACITY)
"""Where it has one number for each block.

OFFSET is the index of its first pixel, and ROOM counts the pixels from there to the clip's right
edge. U and V are the primitive's own coordinates at that pixel, as the bits of floats.
"""

TEXEL, ACROSS, DOWN, COVERAGE, TINT, EVEN, ODD, _END = range(
    _LANES_START, _LANES_START + 8 * CAPACITY * LANES, CAPACITY * LANES
)
"""Where it has `Lanes` for each block.

TEXEL is where to sample a mip level, and the low halves of ACROSS and DOWN are the weights of the
next column and row. COVERAGE is the fraction of 65535 of each pixel that the primitive covers, in
both halves. TINT is for a triangle's own use. EVEN and ODD are the `WideColor` to blend.
"""

_IS_SET = np.arange(2**LANES)[:, None] >> np.arange(LANES) & 1
_SET_LANES = np.argsort(-_IS_SET, kind="stable").astype(np.int32).ravel()
_SET_COUNTS = _IS_SET.sum(axis=1).astype(np.uint8)
"""For each value of `mask_bits`, the numbers of the lanes that are set, and how many they are."""


class Slab(NamedTuple):
    """The strip between two parallel lines. A convex shape is where several of them overlap.

    At `dy` pixels below the shape's centre, its middle is at the x of `middle + slope * dy`, and
    it reaches `reach` pixels to either side.
    """

    middle: float
    slope: float
    reach: float


class Interpolant(NamedTuple):
    """A coordinate that changes evenly over the picture, and its value at a shape's centre."""

    per_x: float
    per_y: float
    at_center: float


class ConvexShape(NamedTuple):
    """What `list_blocks` covers: its centre, its `Slab` values, and U and V."""

    x: float
    y: float
    slabs: tuple[Slab, ...]
    u: Interpolant
    v: Interpolant


def empty_queue() -> NDArray[np.int32]:
    return aligned_words(_END, np.int32)


@equation
def slab_between(center_x: float, per_x: float, per_y: float, low: float, high: float) -> Slab:
    """Where `per_x * dx + per_y * dy`, measured from a shape's centre, is from `low` to `high`."""
    pixels = 1.0 / (per_x if abs(per_x) > 1e-20 else 1e-20)
    middle, reach = 0.5 * (low + high) * pixels, 0.5 * (high - low) * abs(pixels)
    return Slab(center_x + middle, -per_y * pixels, reach)


@equation
def spans(target: RenderTarget, slabs: tuple[Slab, ...], dy: Lanes) -> tuple[Lanes, Lanes]:
    """The first pixel and the end of eight scanlines' spans within slabs, and within the clip."""
    left, right = f32(target.left), f32(target.right)
    low, high = to_floats(blending.broadcast(0)) + left, to_floats(blending.broadcast(0)) + right
    for slab in slabs:
        middle = dy * slab.slope + slab.middle
        low = maximum(middle - (slab.reach - 0.49), low)
        high = minimum(middle + (slab.reach + 0.51), high)
    return to_ints(minimum(low, right)), to_ints(maximum(high, left))


@equation
def _bits_at(interpolant: Interpolant, dx: Lanes, dy: Lanes) -> Lanes:
    return bits_from_lanes(dx * interpolant.per_x + dy * interpolant.per_y + interpolant.at_center)


@equation
def place_blocks(target: RenderTarget, queue: Ints, first: int, x: Lanes, y: Lanes) -> None:
    """Note where eight blocks lie, from number `first` on. The caller adds them to COUNT."""
    store(queue, OFFSET + first, y * target.pitch + x + target.origin)
    store(queue, ROOM + first, target.right - x)


@equation
def list_blocks(
    target: RenderTarget, queue: Ints, shape: ConvexShape, y: int, column: int, bottom: int
) -> tuple[int, int]:
    """Queue the blocks that cover a shape, for eight scanlines at a time, until the queue is full.

    It starts at scanline `y`, `column` pixels into each span, and returns those two to go on from.
    """
    count = i64(queue[COUNT])
    while y < bottom:
        rows = lane_numbers() + y
        starts, ends = spans(target, shape.slabs, to_floats(rows) + (0.5 - shape.y))
        starts, ends = starts + column, ends & (rows < bottom)
        unfinished = mask_bits(starts < ends)
        while unfinished:
            if count > CAPACITY - LANES:
                queue[COUNT] = count
                return y, column
            lanes = load(_SET_LANES, unfinished * LANES)
            xs, ys = permute(starts, lanes), lanes + y
            place_blocks(target, queue, count, xs, ys)
            dx, dy = to_floats(xs) + (0.5 - shape.x), to_floats(ys) + (0.5 - shape.y)
            store(queue, U + count, _bits_at(shape.u, dx, dy))
            store(queue, V + count, _bits_at(shape.v, dx, dy))
            count += i64(_SET_COUNTS[index(unfinished)])
            starts, column = starts + LANES, column + LANES
            unfinished = mask_bits(starts < ends)
        y, column = y + LANES, 0
    queue[COUNT] = count
    return y, column


@equation
def prefetch_block(target: RenderTarget, queue: Ints, block: int) -> None:
    """Start fetching a block's pixels for `flush`. After a Surface's `fill`, no cache has them."""
    prefetch(target.pixels, i64(queue[index(OFFSET + block)]) + LANES - 1)


@equation
def coordinates(
    target: RenderTarget, queue: Ints, shape: ConvexShape, block: int
) -> tuple[Lanes, Lanes]:
    """A shape's U and V at each pixel of a block that `list_blocks` queued."""
    prefetch_block(target, queue, block)
    u = lanes_from_bits(blending.broadcast(queue[index(U + block)]))
    v = lanes_from_bits(blending.broadcast(queue[index(V + block)]))
    steps = to_floats(lane_numbers())
    return u + steps * shape.u.per_x, v + steps * shape.v.per_x


@equation
def add_block(target: RenderTarget, queue: Ints, x: int, y: int) -> int:
    """Queue one block, for which there must be room, and return its number."""
    block = i64(queue[COUNT])
    queue[index(OFFSET + block)] = pixel_offset(target, x, y)
    queue[index(ROOM + block)], queue[COUNT] = target.right - x, block + 1
    return block


@equation
def is_nearly_full(queue: Ints) -> bool:
    return bool(queue[COUNT] > CAPACITY - LANES)


@equation
def read(queue: Ints, field: int, block: int) -> Lanes:
    return load(queue, field + block * LANES)


@equation
def write(queue: Ints, field: int, block: int, lanes: Lanes) -> None:
    store(queue, field + block * LANES, lanes)


@equation
def read_color(queue: Ints, block: int) -> WideColor:
    return WideColor(read(queue, EVEN, block), read(queue, ODD, block))


@equation
def write_color(queue: Ints, block: int, color: WideColor) -> None:
    write(queue, EVEN, block, color.even)
    write(queue, ODD, block, color.odd)


@routine
def flush(target: RenderTarget, queue: Ints) -> None:
    """Blend every block in the queue onto the target, and empty it.

    COVERAGE is read only for a blend other than OVER, in which a clear colour can change a pixel.
    """
    count, blend, pixels = i64(queue[COUNT]), i64(queue[BLEND]), target.pixels
    queue[COUNT], is_cut = 0, blending.broadcast(0)
    for block in range(0, count, LANES):
        is_cut |= (load(queue, ROOM + block) < LANES) & (lane_numbers() < count - block)
    if blend == OVER and not mask_bits(is_cut):
        if target.has_alpha:
            for block in range(count):
                offset, color = i64(queue[index(OFFSET + block)]), read_color(queue, block)
                store(pixels, offset, blending.over_transparent(color, load(pixels, offset)))
        else:
            for block in range(count):
                offset, color = i64(queue[index(OFFSET + block)]), read_color(queue, block)
                store(pixels, offset, blending.over_opaque(target, color, load(pixels, offset)))
        return
    for block in range(count):
        offset, room = i64(queue[index(OFFSET + block)]), queue[index(ROOM + block)]
        inside, color = lane_numbers() < room, read_color(queue, block)
        old = load(pixels, offset) if room >= LANES else load_masked(pixels, offset, inside)
        if blend != OVER:
            new = blending.by_factors(target, color, old, blend)
            new = select(read(queue, COVERAGE, block) == 0, old, new)
        elif target.has_alpha:
            new = blending.over_transparent(color, old)
        else:
            new = blending.over_opaque(target, color, old)
        if room >= LANES:
            store(pixels, offset, new)
        else:
            store_masked(pixels, offset, inside, new)
