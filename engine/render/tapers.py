"""Rasterises the pieces of tapered blades, which need no texture."""

import math

from tuftfx.render.batches import HARD_EDGED, OVER
from tuftfx.render.shading import (
    Target,
    blend_onto,
    in_all_bytes,
    in_target_order,
    mask_over,
    mix_bytes,
    pixel_centres,
    split_tint,
)
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import (
    LANES,
    greater,
    lane_numbers,
    lesser,
    load,
    scale_bytes,
    select,
    store,
)
from tuftfx.systems.kernels.types import Record, f32, i64
from tuftfx.systems.maths import clamp


@equation
def draw_taper(target: Target, quad: Record) -> None:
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
    begins, ends = greater(cx - wide + 0.5, left), lesser(cx + wide + 0.5, right)
    # The pixels of a row lie this far either side of where the axis crosses it.
    run, drift = (
        (reach / abs(across_x), -across_y / across_x) if abs(across_x) > 1e-3 else (1e9, 0.0)
    )
    top = i64(clamp(cy - tall + 0.5, target.top, target.bottom))
    for y in range(top, i64(clamp(cy + tall + 0.5, target.top, target.bottom))):
        dy = f32(y) + 0.5 - cy
        middle = cx + 0.5 + dy * drift
        x, last = i64(clamp(middle - run, begins, right)), i64(clamp(middle + run, left, ends))
        while x < last:
            dx, at = pixel_centres(x) - cx, target.origin + y * target.pitch + x
            share = dx * along_x + (dy * along_y + 0.5)
            held = clamp(share, 0.0, 1.0)
            radius, apart = held * widening + tail_half, abs(dx * across_x + dy * across_y)
            covered = clamp(lesser(radius + 0.5 - apart, radius + radius), 0.0, 1.0)
            if is_hard:
                covered = select(apart < greater(radius, 0.5), held * 0.0 + 1.0, 0.0)
            mask = in_all_bytes(covered * 255.0) & (share == held)
            color = mix_bytes(tail, head, in_all_bytes(held * 255.0))
            if x + LANES <= target.right and not target.has_alpha:
                store(
                    target.pixels, at, mask_over(mask, split_tint(color), load(target.pixels, at))
                )
            else:
                blend_onto(target, x, y, scale_bytes(color, mask), (mask & 255) > 0, OVER)
            x += LANES
