"""Rasterises the segments of tapered blades of grass, which need no texture."""

import math

from tuftfx.render.geometry.batches import HARD_EDGED, OVER
from tuftfx.render.software.shading import (
    RenderTarget,
    blend_mask,
    blend_onto,
    clip_row,
    mix_bytes,
    mix_tints,
    pixel_centres,
    pixel_offset,
    splat_byte,
    split_tint,
    swizzle,
)
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import (
    LANES,
    lane_numbers,
    maximum,
    minimum,
    scale_bytes,
    select,
    to_floats,
)
from tuftfx.systems.kernels.types import Record, f32, i64
from tuftfx.systems.math.vectors import clamp


@equation
def draw_taper(target: RenderTarget, quad: Record) -> None:
    """Draw a quad that has the TAPERED flag, whose width and colour change along its first axis.

    `t` runs from 0 at the tail to 1 at the head, and coverage comes from the distance to the axis.
    """
    cx, cy, ux, uy, taper = quad.x, quad.y, quad.ux, quad.uy, quad.paint
    half_width = math.sqrt(quad.vx * quad.vx + quad.vy * quad.vy)
    across_x, across_y = quad.vx / half_width, quad.vy / half_width
    per_length = 0.5 / (ux * ux + uy * uy)
    along_x, along_y = ux * per_length, uy * per_length
    tail_radius = half_width * f32(taper.width) * (1.0 / 65535.0)
    widening = half_width * f32(taper.height) * (1.0 / 65535.0) - tail_radius
    tail_color = swizzle(target, lane_numbers() * 0 + taper.color)
    head_color = swizzle(target, lane_numbers() * 0 + taper.first_texel)
    is_hard, left, right = taper.flags & HARD_EDGED, f32(target.left), f32(target.right)

    outer_radius = half_width + 0.5
    extent_y = abs(uy) + abs(across_y) * outer_radius
    extent_x = abs(ux) + abs(across_x) * outer_radius
    min_x, max_x = maximum(cx - extent_x + 0.5, left), minimum(cx + extent_x + 0.5, right)
    # The pixels of a scanline lie this far either side of where the axis crosses it.
    half_span, slope = (
        (outer_radius / abs(across_x), -across_y / across_x) if abs(across_x) > 1e-3 else (1e9, 0.0)
    )
    top, bottom = clip_row(target, cy - extent_y + 0.5), clip_row(target, cy + extent_y + 0.5)
    margin = half_span + extent_y * abs(slope) + 2.0
    is_inside = left < cx - margin and cx + margin + f32(LANES) < right
    is_fast = is_inside and not is_hard and not target.has_alpha
    if is_fast and abs(uy) > abs(ux):
        # The usual segment is steep and narrow, and one colour serves a whole scanline of it.
        # Here `ts` is zero at the middle, and distances are in 255ths of a pixel.
        tail_tint, head_tint = split_tint(tail_color), split_tint(head_color)
        span, lane_x = i64(2.0 * half_span) + 1, to_floats(lane_numbers())
        across, along = lane_x * (255.0 * across_x), lane_x * along_x
        for y in range(top, bottom):
            dy = f32(y) + 0.5 - cy
            start = i64(cx + 0.5 + dy * slope - half_span)
            row_t = clamp(dy * (along_y + slope * along_x) + 0.5, 0.0, 1.0)
            tint = mix_tints(tail_tint, head_tint, row_t)
            for x in range(start, start + span, LANES):
                dx, offset = f32(x) + 0.5 - cx, pixel_offset(target, x, y)
                ts = along + (dx * along_x + dy * along_y)
                radii = ts * (255.0 * widening) + 255.0 * (tail_radius + 0.5 * widening)
                distances = abs(across + 255.0 * (dx * across_x + dy * across_y))
                alphas = clamp(minimum(radii + 127.5 - distances, radii + radii), 0.0, 255.0)
                mask = splat_byte(alphas) & (abs(ts) <= 0.5)
                blend_mask(target, offset, mask, tint)
        return
    for y in range(top, bottom):
        dy = f32(y) + 0.5 - cy
        middle = cx + 0.5 + dy * slope
        x = i64(clamp(middle - half_span, min_x, right))
        end = i64(clamp(middle + half_span, left, max_x))
        while x < end:
            dx, offset = pixel_centres(x) - cx, pixel_offset(target, x, y)
            t = dx * along_x + (dy * along_y + 0.5)
            clamped_t = clamp(t, 0.0, 1.0)
            radius = clamped_t * widening + tail_radius
            distance = abs(dx * across_x + dy * across_y)
            covered = clamp(minimum(radius + 0.5 - distance, radius + radius), 0.0, 1.0)
            if is_hard:
                covered = select(distance < maximum(radius, 0.5), clamped_t * 0.0 + 1.0, 0.0)
            mask = splat_byte(covered * 255.0) & (t == clamped_t)
            color = mix_bytes(tail_color, head_color, splat_byte(clamped_t * 255.0))
            if x + LANES <= target.right and not target.has_alpha:
                blend_mask(target, offset, mask, split_tint(color))
            else:
                blend_onto(target, x, y, scale_bytes(color, mask), (mask & 255) > 0, OVER)
            x += LANES
