"""Rasterises the pieces of tapered blades of grass, which need no texture."""

import math
from typing import NamedTuple

from tuftfx.render.geometry.batches import HARD_EDGED
from tuftfx.render.software import fragments
from tuftfx.render.software.blending import WideColor, broadcast, scaled, wide_color
from tuftfx.render.software.fragments import COUNT, ConvexShape, Interpolant, slab_between
from tuftfx.render.software.target import RenderTarget, clip_row, swizzle
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import (
    Lanes,
    copy_record,
    maximum,
    minimum,
    spread_low_short,
    to_ints,
)
from tuftfx.systems.kernels.types import Ints, Record, f32, i64
from tuftfx.systems.math.vectors import clamp

PIXEL_SIZE = f32(65535)
"""A pixel of distance, and so full coverage, in fixed point."""

LENGTH = f32(256)
"""From a piece's tail to its head, in the steps by which its colour changes."""


class TaperOutline(NamedTuple):
    """The shape of a quad that has the TAPERED flag.

    Attributes:
        along: From 0 at the tail to LENGTH at the head.
        across: The distance from the axis, in which a pixel is PIXEL_SIZE.
        tail_radius, widening: The same distance to an edge, and what that gains with `along`.
        half_width, extent_y: In pixels: its greatest radius, and how far it reaches up and down.
    """

    along: Interpolant
    across: Interpolant
    tail_radius: float
    widening: float
    half_width: float
    extent_y: float


@equation
def outline_of(quad: Record) -> TaperOutline:
    half_width = math.sqrt(quad.vx * quad.vx + quad.vy * quad.vy)
    per_width = 1.0 / half_width
    per_length = 0.5 * LENGTH / (quad.ux * quad.ux + quad.uy * quad.uy)
    along = Interpolant(quad.ux * per_length, quad.uy * per_length, 0.5 * LENGTH)
    across = Interpolant(quad.vx * PIXEL_SIZE * per_width, quad.vy * PIXEL_SIZE * per_width, 0.0)
    tail, head = f32(quad.paint.width), f32(quad.paint.height)
    widening = (head - tail) * (1.0 / LENGTH) * half_width
    extent_y = abs(quad.uy) + abs(quad.vy) + 0.5 * abs(quad.vy) * per_width
    return TaperOutline(along, across, tail * half_width, widening, half_width, extent_y)


@equation
def color_along(target: RenderTarget, paint: Record, along: Lanes) -> WideColor:
    """A piece's colour, where `along` is from 0 to LENGTH."""
    tail = swizzle(target, broadcast(paint.color))
    head = swizzle(target, broadcast(paint.first_texel))
    # Two channels change in one product. If one falls, what it borrows from the other comes back.
    even_gain = (head & 0xFF00FF) - (tail & 0xFF00FF)
    odd_gain = (head >> 8 & 0xFF00FF) - (tail >> 8 & 0xFF00FF)
    (even, odd), steps = wide_color(tail), to_ints(along)
    return WideColor(even + steps * even_gain, odd + steps * odd_gain)


@routine
def draw_taper(target: RenderTarget, queue: Ints, quad: Record) -> None:
    """Queue a quad that has the TAPERED flag. Coverage comes from the distance to its axis."""
    along, across, tail_radius, widening, half_width, extent_y = outline_of(quad)
    reach, paint = (half_width + 0.5) * PIXEL_SIZE, copy_record(quad.paint)
    slabs = (
        slab_between(quad.x, across.per_x, across.per_y, -reach, reach),
        slab_between(quad.x, along.per_x, along.per_y, -0.501 * LENGTH, 0.501 * LENGTH),
    )
    shape, column = ConvexShape(quad.x, quad.y, slabs, along, across), 0
    y, bottom = clip_row(target, quad.y - extent_y + 0.5), clip_row(target, quad.y + extent_y + 0.5)
    while y < bottom:
        first = i64(queue[COUNT])
        y, column = fragments.list_blocks(target, queue, shape, y, column, bottom)
        for block in range(first, i64(queue[COUNT])):
            t, sideways = fragments.coordinates(target, queue, shape, block)
            clamped_t, distance = clamp(t, 0.0, LENGTH), abs(sideways)
            radius = clamped_t * widening + tail_radius
            if paint.flags & HARD_EDGED:
                covered = distance < maximum(radius, 0.5 * PIXEL_SIZE)
            else:
                soft = radius + minimum(0.5 * PIXEL_SIZE - distance, radius)
                covered = spread_low_short(to_ints(clamp(soft, 0.0, PIXEL_SIZE)))
            color = color_along(target, paint, clamped_t)
            fragments.write_color(queue, block, scaled(color, covered & (t == clamped_t)))
        if fragments.is_nearly_full(queue):
            fragments.flush(target, queue)
