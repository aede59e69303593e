"""Draws batches into 32-bit pixels. The work for a shape is bounded by its part of the clip."""

import math
from typing import NamedTuple

import numpy as np

from tuftfx.render.batches import (
    CRISP,
    HARD_EDGED,
    MASK,
    OVER,
    QUADS,
    STAMPED,
    TAPERED,
    Batches,
    Quads,
    Vertices,
)
from tuftfx.render.shading import (
    Target,
    blend_onto,
    coverage,
    in_target_order,
    mask_over,
    over,
    pixel_centres,
    read_paint,
    sample,
    sample_mask,
    split_tint,
)
from tuftfx.render.tapers import draw_taper
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import (
    LANES,
    Lanes,
    floor,
    greater,
    lane_numbers,
    lesser,
    load,
    prefetch,
    scale_bytes,
    store,
    to_ints,
)
from tuftfx.systems.kernels.types import Array, Ints, Longs, Record, f32, f64, i64, index
from tuftfx.systems.maths import ceiling, clamp

_STAMP_SLOTS = 8192
_STAMP_WORDS = 2**21
_USED = 2 * _STAMP_SLOTS


class Stamps(NamedTuple):
    """Small upright sprites, already sampled, so that drawing one is a tinted copy.

    `directory` has a key and a place in `pixels` for each slot, then the number of words used.
    """

    directory: Longs
    pixels: Ints


def empty_stamps() -> tuple[Array, Array]:
    return np.zeros(_USED + 1, np.int64), np.zeros(_STAMP_WORDS, np.int32)


@equation
def _stamp_for(
    target: Target,
    texels: Ints,
    stamps: Stamps,
    quad: Record,
    x: float,
    y: float,
    pitch: int,
    rows: int,
) -> int:
    """Where the sprite's pixels are, given its centre within them."""
    paint, directory = read_paint(quad.paint), stamps.directory
    shape = i64(quad.ux * 16.0) << 14 | i64(quad.vy * 16.0) << 4
    shape |= i64((x - quad.ux) * 4.0) << 2 | i64((y - quad.vy) * 4.0)
    key = (i64(paint.first_texel) << 24 | shape) << 5 | paint.flags << 1 | target.blue_first
    slot = 2 * ((key * 0x5851F42D4C957F2D) >> 40 & (_STAMP_SLOTS - 1))
    if directory[index(slot)] != key:
        if directory[_USED] + pitch * rows > len(stamps.pixels):
            for entry in range(len(directory)):
                directory[entry] = 0
        first = directory[_USED]
        directory[slot], directory[slot + 1], directory[_USED] = key, first, first + pitch * rows
        for row in range(rows):
            for column in range(0, pitch, LANES):
                s = (pixel_centres(column) - x) / quad.ux
                t = s * 0.0 + (f32(row) + 0.5 - y) / quad.vy
                covered = coverage(paint, s, t, quad.ux, quad.vy)
                store(
                    stamps.pixels,
                    first + row * pitch + column,
                    sample(target, texels, paint, s, t, covered),
                )
    return i64(directory[index(slot + 1)])


@equation
def _is_plain(target: Target, blend: int) -> bool:
    """The usual case, which has loops of its own with nothing to decide."""
    return blend == OVER and not target.has_alpha


@equation
def _draw_stamped(target: Target, texels: Ints, stamps: Stamps, quad: Record, blend: int) -> None:
    left, top = i64(floor(quad.x - quad.ux)), i64(floor(quad.y - quad.vy))
    columns, rows = i64(ceiling(quad.x + quad.ux)) - left, i64(ceiling(quad.y + quad.vy)) - top
    pitch = (columns + LANES - 1) & -LANES
    first = _stamp_for(
        target, texels, stamps, quad, quad.x - f32(left), quad.y - f32(top), pitch, rows
    )
    tint = in_target_order(target, lane_numbers() * 0 + quad.paint.color)
    first_row, last_row = greater(target.top - top, 0), lesser(target.bottom - top, rows)

    if _is_plain(target, blend) and target.left <= left and left + pitch <= target.right:
        corner, halves = target.origin + top * target.pitch + left, split_tint(tint)
        for column in range(0, pitch, LANES):
            stamp, at = (
                first + first_row * pitch + column,
                corner + first_row * target.pitch + column,
            )
            if quad.paint.flags & MASK:
                for _ in range(first_row, last_row):
                    mask = load(stamps.pixels, stamp)
                    store(target.pixels, at, mask_over(mask, halves, load(target.pixels, at)))
                    stamp, at = stamp + pitch, at + target.pitch
            else:
                for _ in range(first_row, last_row):
                    source = scale_bytes(load(stamps.pixels, stamp), tint)
                    store(target.pixels, at, over(source, load(target.pixels, at)))
                    stamp, at = stamp + pitch, at + target.pitch
        return
    for row in range(first_row, last_row):
        for column in range(
            greater(target.left - left, 0), lesser(target.right - left, columns), LANES
        ):
            # A read that starts mid-row runs into the next; those lanes are not touched.
            source = scale_bytes(load(stamps.pixels, first + row * pitch + column), tint)
            blend_onto(
                target, left + column, top + row, source, lane_numbers() < columns - column, blend
            )


@equation
def _extent_along_row(x_by_share: float, limit: float, share_by_y: float) -> tuple[float, float]:
    """Where a share is within `limit` of zero: half that width, and how its middle moves with y."""
    if not abs(x_by_share) < 1e9:  # the share does not change along a row
        return 1e18, 0.0
    return limit * abs(x_by_share), -share_by_y * x_by_share


@equation
def _draw_quad(target: Target, texels: Ints, quad: Record, blend: int) -> None:
    paint, cx, cy = read_paint(quad.paint), quad.x, quad.y
    ux, uy, vx, vy = quad.ux, quad.uy, quad.vx, quad.vy
    area = ux * vy - uy * vx
    s_by_x, s_by_y, t_by_x, t_by_y = vy / area, -vx / area, -uy / area, ux / area
    half_width, half_height = math.sqrt(ux * ux + uy * uy), math.sqrt(vx * vx + vy * vy)
    fringe = 0.0 if paint.flags & HARD_EDGED else 0.5
    s_limit, t_limit = 1.0 + fringe / half_width, 1.0 + fringe / half_height
    s_reach, s_drift = _extent_along_row(area / vy, s_limit, s_by_y)
    t_reach, t_drift = _extent_along_row(-area / uy, t_limit, t_by_y)
    reach = abs(uy) * s_limit + abs(vy) * t_limit
    tint = in_target_order(target, lane_numbers() * 0 + quad.paint.color)
    halves = split_tint(tint)
    is_quick = _is_plain(target, blend) and paint.flags & (MASK | CRISP | HARD_EDGED) == MASK
    left, right = f32(target.left), f32(target.right)

    top = i64(clamp(floor(cy - reach + 0.49), target.top, target.bottom))
    bottom = i64(clamp(ceiling(cy + reach - 0.49), target.top, target.bottom))
    side = abs(ux) * s_limit + abs(vx) * t_limit
    first, last = (
        i64(clamp(cx - side + 0.49, left, right)),
        i64(clamp(cx + side + 0.51, left, right)),
    )
    is_narrow = last - first <= LANES

    for y in range(top, bottom):
        dy = f32(y) + 0.5 - cy
        if not is_narrow:
            begins = greater(dy * s_drift - s_reach, dy * t_drift - t_reach)
            ends = lesser(dy * s_drift + s_reach, dy * t_drift + t_reach)
            first = i64(clamp(cx + begins + 0.49, left, right))
            last = i64(clamp(cx + ends + 0.51, left, right))
        x, row = first, target.origin + y * target.pitch
        while x < last:
            dx = pixel_centres(x) - cx
            s, t = dx * s_by_x + dy * s_by_y, dx * t_by_x + dy * t_by_y
            covered = coverage(paint, s, t, half_width, half_height)
            if is_quick and x + LANES <= target.right:
                mask = sample_mask(texels, paint, s, t, covered)
                store(target.pixels, row + x, mask_over(mask, halves, load(target.pixels, row + x)))
            else:
                source = scale_bytes(sample(target, texels, paint, s, t, covered), tint)
                blend_onto(target, x, y, source, covered > 0.0, blend)
            x += LANES


@equation
def _warm_up(target: Target, quad: Record) -> None:
    """Sprites land all over the picture, so start fetching the rows that the next one covers."""
    reach = abs(quad.uy) + abs(quad.vy)
    x, y = i64(clamp(quad.x, 0.0, 1e6)), i64(clamp(quad.y - reach, 0.0, 1e6))
    for row in range(i64(clamp(2.0 * reach + 1.0, 0.0, 12.0))):
        prefetch(target.pixels, target.origin + (y + row) * target.pitch + x)


@equation
def _edge_at(upper: Record, lower: Record, y: float) -> float:
    """Two triangles that share an edge compute the same x for it, so each pixel goes to one."""
    return f64(upper.x + (y - upper.y) * (f64(lower.x) - upper.x) / (f64(lower.y) - upper.y))


@equation
def _mix(a: float, b: float, c: float, toward_b: Lanes, toward_c: Lanes) -> Lanes:
    return toward_b * (b - a) + toward_c * (c - a) + a


@equation
def _draw_triangle(
    target: Target, texels: Ints, a: Record, b: Record, c: Record, blend: int
) -> None:
    if b.y < a.y:
        a, b = b, a
    if c.y < b.y:
        b, c = c, b
    if b.y < a.y:
        a, b = b, a
    abx, aby, acx, acy = b.x - a.x, b.y - a.y, c.x - a.x, c.y - a.y
    paint = read_paint(a.paint)
    per_area = 1.0 / (abx * acy - aby * acx)
    one_color = a.paint.color == b.paint.color and a.paint.color == c.paint.color
    top = i64(clamp(ceiling(a.y - 0.5), target.top, target.bottom))
    for y in range(top, i64(clamp(ceiling(c.y - 0.5), target.top, target.bottom))):
        middle = f64(y) + 0.5
        long, short = (
            _edge_at(a, c, middle),
            _edge_at(a, b, middle) if middle < b.y else _edge_at(b, c, middle),
        )
        first = i64(clamp(ceiling(lesser(long, short) - 0.5), target.left, target.right))
        last = i64(clamp(ceiling(greater(long, short) - 0.5), target.left, target.right))
        for x in range(first, last, LANES):
            dx, dy = pixel_centres(x) - a.x, f32(middle) - a.y
            u, v = (dx * acy - dy * acx) * per_area, (dy * abx - dx * aby) * per_area
            half = greater(_mix(a.half_width, b.half_width, c.half_width, u, v), 0.5)
            s, t = (
                _mix(a.along, b.along, c.along, u, v),
                _mix(a.across, b.across, c.across, u, v) / half,
            )
            tint = lane_numbers() * 0 + (a.paint.color if one_color else 0)
            for shift in range(0, 0 if one_color else 32, 8):
                at_a, at_b, at_c = (
                    a.paint.color >> shift & 255,
                    b.paint.color >> shift & 255,
                    c.paint.color >> shift & 255,
                )
                tint |= (
                    to_ints(clamp(_mix(f32(at_a), f32(at_b), f32(at_c), u, v), 0.0, 255.0) + 0.5)
                    << shift
                )
            covered = coverage(paint, s * 0.0, t, 1.0, half)
            source = scale_bytes(
                sample(target, texels, paint, s, t, covered), in_target_order(target, tint)
            )
            blend_onto(target, x, y, source, (covered > 0.0) & (lane_numbers() < last - x), blend)


@kernel
def rasterise(
    batches: Batches,
    quads: Quads,
    vertices: Vertices,
    texels: Ints,
    directory: Longs,
    stamp_pixels: Ints,
    pixels: Ints,
    origin: int,
    pitch: int,
    left: int,
    top: int,
    right: int,
    bottom: int,
    blue_first: bool,
    has_alpha: bool,
) -> None:
    target = Target(pixels, origin, pitch, left, top, right, bottom, blue_first, has_alpha)
    stamps = Stamps(directory, stamp_pixels[: len(stamp_pixels) - LANES])
    for nth in range(len(batches)):
        first, count, blend = batches[nth].first, batches[nth].count, batches[nth].blend
        if batches[nth].kind == QUADS:
            for i in range(first, first + count):
                quad = quads[index(i)]
                _warm_up(target, quads[index(lesser(i + 1, first + count - 1))])
                if quad.paint.flags & STAMPED:
                    _draw_stamped(target, texels, stamps, quad, blend)
                elif quad.paint.flags & TAPERED:
                    draw_taper(target, quad)
                else:
                    _draw_quad(target, texels, quad, blend)
        else:
            for i in range(first, first + count, 3):
                _draw_triangle(target, texels, vertices[i], vertices[i + 1], vertices[i + 2], blend)
