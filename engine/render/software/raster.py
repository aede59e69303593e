"""Draws batches into 32-bit pixels. The work for a shape is bounded by its part of the clip."""

import math

from tuftfx.render.geometry.batches import (
    CACHED,
    CRISP,
    HARD_EDGED,
    MASK,
    QUADS,
    TAPERED,
    Batches,
    Quads,
    Vertices,
)
from tuftfx.render.software.shading import (
    PixelTarget,
    blend_onto,
    coverage,
    in_target_order,
    is_plain,
    mask_over,
    pixel_centres,
    read_paint,
    sample,
    sample_mask,
    split_tint,
)
from tuftfx.render.software.sprite_cache import SpriteCache, draw_cached
from tuftfx.render.software.tapers import draw_taper
from tuftfx.render.software.triangles import draw_triangle
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import (
    LANES,
    floor,
    lane_numbers,
    load,
    maximum,
    minimum,
    prefetch,
    scale_bytes,
    store,
)
from tuftfx.systems.kernels.types import Ints, Longs, Record, f32, i64, index
from tuftfx.systems.math.vectors import ceiling, clamp

_FITS_IN_CACHE = 2**18  # pixels


@equation
def _extent_along_row(x_by_share: float, limit: float, share_by_y: float) -> tuple[float, float]:
    """Where a share is within `limit` of zero: half that width, and how its middle moves with y."""
    if not abs(x_by_share) < 1e9:  # the share does not change along a row
        return 1e18, 0.0
    return limit * abs(x_by_share), -share_by_y * x_by_share


@equation
def _draw_quad(target: PixelTarget, texels: Ints, quad: Record, blend: int) -> None:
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
    is_quick = is_plain(target, blend) and paint.flags & (MASK | CRISP | HARD_EDGED) == MASK
    left, right = f32(target.left), f32(target.right)

    top = i64(clamp(floor(cy - reach + 0.49), target.top, target.bottom))
    bottom = i64(clamp(ceiling(cy + reach - 0.49), target.top, target.bottom))
    side = abs(ux) * s_limit + abs(vx) * t_limit
    first = i64(clamp(cx - side + 0.49, left, right))
    last = i64(clamp(cx + side + 0.51, left, right))
    is_narrow = last - first <= LANES

    for y in range(top, bottom):
        dy = f32(y) + 0.5 - cy
        if not is_narrow:
            begins = maximum(dy * s_drift - s_reach, dy * t_drift - t_reach)
            ends = minimum(dy * s_drift + s_reach, dy * t_drift + t_reach)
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
def _reaches(target: PixelTarget, quad: Record) -> bool:
    reach = abs(quad.uy) + abs(quad.vy) + 1.5
    return bool((quad.y + reach > f32(target.top)) & (quad.y - reach < f32(target.bottom)))


@equation
def _warm_up(target: PixelTarget, quad: Record) -> None:
    """Sprites land all over the picture, so start fetching the rows that a later one covers."""
    reach = abs(quad.uy) + abs(quad.vy)
    x = i64(clamp(quad.x - abs(quad.ux) - abs(quad.vx), 0.0, 1e6))
    y = i64(clamp(quad.y - reach, 0.0, 1e6))
    for row in range(i64(clamp(2.0 * reach + 1.0, 0.0, 12.0))):
        prefetch(target.pixels, target.origin + (y + row) * target.pitch + x)
        prefetch(target.pixels, target.origin + (y + row) * target.pitch + x + 2 * LANES - 1)


@equation
def _draw_quads(
    target: PixelTarget, texels: Ints, stamps: SpriteCache, quads: Quads, first: int, last: int, blend: int,
    listed: Ints,
) -> None:  # fmt: skip
    """Those in the target's rows are listed first, as a branch on that would be a coin toss."""
    count = 0
    for i in range(first, last):
        listed[index(count)] = i
        count += _reaches(target, quads[index(i)])
    for nth in range(count):
        quad = quads[index(listed[nth])]
        if len(target.pixels) > _FITS_IN_CACHE:
            _warm_up(target, quads[index(listed[index(minimum(nth + 2, count - 1))])])
        if quad.paint.flags & TAPERED:
            draw_taper(target, quad)
        elif quad.paint.flags & CACHED:
            draw_cached(target, texels, stamps, quad, blend)
        else:
            _draw_quad(target, texels, quad, blend)


@kernel
def rasterise(
    batches: Batches,
    quads: Quads,
    vertices: Vertices,
    texels: Ints,
    directory: Longs,
    stamp_pixels: Ints,
    listed: Ints,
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
    target = PixelTarget(pixels, origin, pitch, left, top, right, bottom, blue_first, has_alpha)
    stamps = SpriteCache(directory, stamp_pixels[: len(stamp_pixels) - LANES])
    for nth in range(len(batches)):
        first, count, blend = batches[nth].first, batches[nth].count, batches[nth].blend
        if batches[nth].kind == QUADS:
            for start in range(first, first + count, len(listed)):
                stop = minimum(start + len(listed), first + count)
                _draw_quads(target, texels, stamps, quads, start, stop, blend, listed)
        else:
            for i in range(first, first + count, 3):
                draw_triangle(target, texels, vertices[i], vertices[i + 1], vertices[i + 2], blend)
