"""Rasterises the usual piece of a blade, which is soft-edged, steep and narrow, at greater speed.

Its two edges are straight, so the coverage on either side is an even ramp, and one colour serves a
whole scanline. Blocks are listed for many pieces, eight scanlines at a time, and then drawn in one
loop of integer arithmetic. `tapers.py` draws any other piece.
"""

from tuftfx.render.geometry.batches import HARD_EDGED, TAPERED, Quads
from tuftfx.render.software.blending import WideColor, broadcast, over_opaque, scaled
from tuftfx.render.software.tapers import LENGTH, PIXEL_SIZE, TaperOutline, color_along, outline_of
from tuftfx.render.software.target import RenderTarget, clip_row
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import (
    LANES,
    copy_record,
    lane_numbers,
    load,
    maximum,
    minimum,
    prefetch,
    spread_low_short,
    store,
    to_floats,
    to_ints,
)
from tuftfx.systems.kernels.types import Ints, Record, f32, i64, index
from tuftfx.systems.math.vectors import clamp

_MAX_SPAN, _MAX_ROWS = 3 * LANES, 128
"""Of one piece."""

_ENOUGH_BLOCKS, _MAX_PIECES = 200, 32
_COLUMN = _ENOUGH_BLOCKS + _MAX_ROWS * _MAX_SPAN // LANES + 2 * LANES
_OFFSET, _LEFT, _RIGHT, _ALONG, _LIMIT, _EVEN, _ODD, _PIECE, _STEPS = range(0, 9 * _COLUMN, _COLUMN)
"""Where the scratch array has a number for each block.

LEFT and RIGHT are the two ramps of coverage at its first pixel, and LIMIT is the most that so thin
a blade can cover. ALONG is how far that pixel is from the tail. PIECE is where, from STEPS on,
there are `Lanes` with what LEFT, RIGHT and ALONG gain at each pixel.
"""

SCRATCH_SIZE = _STEPS + 3 * LANES * _MAX_PIECES

_WHOLE, _SIGN = 2**22, -(2**31)
"""ALONG at the head, and a bias that lets one signed comparison test both ends."""


@equation
def _span_of(quad: Record, outline: TaperOutline) -> tuple[float, float]:
    """How far a piece reaches to either side of its axis on a scanline, and the axis's slope."""
    return outline.half_width * (outline.half_width + 0.5) * (1.0 / abs(quad.vx)), quad.ux / quad.uy


@equation
def _is_steep(target: RenderTarget, quad: Record, outline: TaperOutline) -> bool:
    """Whether a quad can be drawn here. The clip's rows have no say, as threads divide those."""
    reach, slope = _span_of(quad, outline)
    margin = reach + outline.extent_y * abs(slope) + 1.0
    is_inside = (f32(target.left) < quad.x - margin) & (quad.x + margin < f32(target.right - LANES))
    is_soft = quad.paint.flags & (TAPERED | HARD_EDGED) == TAPERED
    is_small = (reach < 0.5 * _MAX_SPAN) & (outline.extent_y < 0.5 * (_MAX_ROWS - 2))
    return bool(is_soft & is_small & is_inside & (abs(slope) < 1.5) & (abs(quad.uy) > 0.25))


@equation
def _list_blocks(
    target: RenderTarget, quad: Record, outline: TaperOutline, scratch: Ints, count: int, piece: int
) -> int:
    """List a piece's blocks after the first `count`, and return the new count."""
    along, across, tail_radius, widening, _, extent_y = outline
    reach, slope = _span_of(quad, outline)
    cx, cy, steps = quad.x, quad.y, to_floats(lane_numbers())
    radius_x, radius_y = along.per_x * widening, along.per_y * widening
    middle = tail_radius + 0.5 * LENGTH * widening + 0.5 * PIXEL_SIZE
    whole, paint = f32(_WHOLE) / LENGTH, copy_record(quad.paint)
    store(scratch, piece, to_ints(steps * (radius_x + across.per_x)))
    store(scratch, piece + LANES, to_ints(steps * (radius_x - across.per_x)))
    store(scratch, piece + 2 * LANES, to_ints(steps * (along.per_x * whole)) + _SIGN)
    top, bottom = clip_row(target, cy - extent_y + 0.5), clip_row(target, cy + extent_y + 0.5)
    column, span = 0, i64(2.0 * reach)
    while column <= span:
        y = top
        while y < bottom:
            rows = lane_numbers() + y
            dy = to_floats(rows) + (0.5 - cy)
            x = to_ints(dy * slope + (cx + 0.5 - reach)) + column
            dx = to_floats(x) + (0.5 - cx)
            radius = dx * radius_x + (dy * radius_y + middle)
            distance = dx * across.per_x + dy * across.per_y
            t = dx * (along.per_x * whole) + (dy * (along.per_y * whole) + 0.5 * _WHOLE)
            on_axis = clamp(dy * (along.per_y + slope * along.per_x) + 0.5 * LENGTH, 0.0, LENGTH)
            limit = minimum(on_axis * (2.0 * widening) + 2.0 * tail_radius, PIXEL_SIZE)
            color = color_along(target, paint, on_axis)
            store(scratch, _OFFSET + count, rows * target.pitch + target.origin + x)
            store(scratch, _LEFT + count, to_ints(radius + distance))
            store(scratch, _RIGHT + count, to_ints(radius - distance))
            store(scratch, _ALONG + count, to_ints(t))
            store(scratch, _LIMIT + count, to_ints(limit))
            store(scratch, _EVEN + count, color.even)
            store(scratch, _ODD + count, color.odd)
            store(scratch, _PIECE + count, broadcast(piece))
            count, y = count + minimum(bottom - y, LANES), y + LANES
        column += LANES
    return count


@routine
def _draw_blocks(target: RenderTarget, scratch: Ints, count: int) -> None:
    for block in range(count):
        offset, piece = i64(scratch[index(_OFFSET + block)]), i64(scratch[index(_PIECE + block)])
        prefetch(target.pixels, i64(scratch[index(_OFFSET + block + LANES)]) + LANES - 1)
        left = load(scratch, piece) + scratch[index(_LEFT + block)]
        right = load(scratch, piece + LANES) + scratch[index(_RIGHT + block)]
        along = load(scratch, piece + 2 * LANES) + scratch[index(_ALONG + block)]
        covered = maximum(minimum(minimum(left, right), scratch[index(_LIMIT + block)]), 0)
        covered = spread_low_short(covered) & (along <= _SIGN + _WHOLE)
        even, odd = scratch[index(_EVEN + block)], scratch[index(_ODD + block)]
        color = scaled(WideColor(broadcast(even), broadcast(odd)), covered)
        store(target.pixels, offset, over_opaque(target, color, load(target.pixels, offset)))


@routine
def draw_steep_tapers(
    target: RenderTarget, quads: Quads, listed: Ints, nth: int, last: int, scratch: Ints
) -> int:
    """Draw the `listed` quads from the `nth` for as long as they suit, and return where it ended.

    The blend must be a plain one.
    """
    count, piece = 0, _STEPS
    while nth < last:
        quad = quads[index(listed[index(nth)])]
        outline = outline_of(quad)
        if not _is_steep(target, quad, outline):
            break
        count = _list_blocks(target, quad, outline, scratch, count, piece)
        nth, piece = nth + 1, piece + 3 * LANES
        if count > _ENOUGH_BLOCKS or piece == SCRATCH_SIZE:
            _draw_blocks(target, scratch, count)
            count, piece = 0, _STEPS
    _draw_blocks(target, scratch, count)
    return nth
