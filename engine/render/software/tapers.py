"""Rasterises the pieces of tapered blades, which need no texture."""

import math

from tuftfx.render.geometry.batches import HARD_EDGED, OVER
from tuftfx.render.software.shading import (
    PixelTarget,
    blend_onto,
    in_all_bytes,
    in_target_order,
    mask_over,
    mix_bytes,
    mix_tints,
    pixel_centres,
    split_tint,
)
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import (
    LANES,
    lane_numbers,
    load,
    maximum,
    minimum,
    scale_bytes,
    select,
    store,
    to_floats,
)
from tuftfx.systems.kernels.types import Record, f32, i64
from tuftfx.systems.math.vectors import clamp


@equation
def draw_taper(target: PixelTarget, quad: Record) -> None:
    cx, cy, ux, uy, paint = quad.x, quad.y, quad.ux, quad.uy, quad.paint
    half = math.sqrt(quad.vx * quad.vx + quad.vy * quad.vy)
    across_x, across_y = quad.vx / half, quad.vy / half
    per_length = 0.5 / (ux * ux + uy * uy)
    along_x, along_y = ux * per_length, uy * per_length
    tail_half = half * f32(paint.width) * (1.0 / 65535.0)
    widening = half * f32(paint.height) * (1.0 / 65535.0) - tail_half
    tail = in_target_order(target, lane_numbers() * 0 + paint.color)
    head = in_target_order(target, lane_numbers() * 0 + paint.first_texel)
    is_hard, left, right = paint.flags & HARD_EDGED, f32(target.left), f32(target.right)

    reach = half + 0.5
    tall, wide = abs(uy) + abs(across_y) * reach, abs(ux) + abs(across_x) * reach
    begins, ends = maximum(cx - wide + 0.5, left), minimum(cx + wide + 0.5, right)
    # The pixels of a row lie this far either side of where the axis crosses it.
    run, drift = (
        (reach / abs(across_x), -across_y / across_x) if abs(across_x) > 1e-3 else (1e9, 0.0)
    )
    top = i64(clamp(cy - tall + 0.5, target.top, target.bottom))
    bottom = i64(clamp(cy + tall + 0.5, target.top, target.bottom))
    sway = run + tall * abs(drift) + 2.0
    is_inside = left < cx - sway and cx + sway + f32(LANES) < right
    is_quick = is_inside and not is_hard and not target.has_alpha
    if is_quick and abs(uy) > abs(ux):
        # The usual piece is steep and narrow, and one colour serves a whole row of it.
        first, last, span = split_tint(tail), split_tint(head), i64(2.0 * run) + 1
        offsets = to_floats(lane_numbers())
        across, along = offsets * (255.0 * across_x), offsets * along_x
        for y in range(top, bottom):
            dy = f32(y) + 0.5 - cy
            start = i64(cx + 0.5 + dy * drift - run)
            tint = mix_tints(first, last, clamp(dy * (along_y + drift * along_x) + 0.5, 0.0, 1.0))
            for x in range(start, start + span, LANES):
                dx, at = f32(x) + 0.5 - cx, target.origin + y * target.pitch + x
                shares = along + (dx * along_x + dy * along_y)
                radii = shares * (255.0 * widening) + 255.0 * (tail_half + 0.5 * widening)
                gaps = abs(across + 255.0 * (dx * across_x + dy * across_y))
                levels = clamp(minimum(radii + 127.5 - gaps, radii + radii), 0.0, 255.0)
                mask = in_all_bytes(levels) & (abs(shares) <= 0.5)
                store(target.pixels, at, mask_over(mask, tint, load(target.pixels, at)))
        return
    for y in range(top, bottom):
        dy = f32(y) + 0.5 - cy
        middle = cx + 0.5 + dy * drift
        x, end = i64(clamp(middle - run, begins, right)), i64(clamp(middle + run, left, ends))
        while x < end:
            dx, at = pixel_centres(x) - cx, target.origin + y * target.pitch + x
            share = dx * along_x + (dy * along_y + 0.5)
            held = clamp(share, 0.0, 1.0)
            radius, apart = held * widening + tail_half, abs(dx * across_x + dy * across_y)
            covered = clamp(minimum(radius + 0.5 - apart, radius + radius), 0.0, 1.0)
            if is_hard:
                covered = select(apart < maximum(radius, 0.5), held * 0.0 + 1.0, 0.0)
            mask = in_all_bytes(covered * 255.0) & (share == held)
            color = mix_bytes(tail, head, in_all_bytes(held * 255.0))
            if x + LANES <= target.right and not target.has_alpha:
                store(
                    target.pixels, at, mask_over(mask, split_tint(color), load(target.pixels, at))
                )
            else:
                blend_onto(target, x, y, scale_bytes(color, mask), (mask & 255) > 0, OVER)
            x += LANES
