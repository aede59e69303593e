"""The rasteriser's kernel, which draws batches into 32-bit pixels, and its general quad.

The work for a primitive is bounded by its part of the clip rectangle, however large it is.
"""

import math
from typing import NamedTuple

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
from tuftfx.render.software import shading
from tuftfx.render.software.shading import RenderTarget
from tuftfx.render.software.sprite_cache import SpriteCache, draw_cached
from tuftfx.render.software.tapers import draw_taper
from tuftfx.render.software.triangles import draw_triangle
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import (
    LANES,
    floor,
    lane_numbers,
    maximum,
    minimum,
    prefetch,
    scale_bytes,
)
from tuftfx.systems.kernels.types import Ints, Record, f32, i64, index
from tuftfx.systems.math.vectors import ceiling, clamp

_MAX_UNPREFETCHED_PIXELS = 2**18  # a picture of this size stays in the processor's cache


class RasterScratch(NamedTuple):
    """The working memory of one thread, which is kept from draw to draw.

    Attributes:
        visible: Room for the indices of the quads that reach its rows, a chunk at a time.
    """

    sprite_cache: SpriteCache
    visible: Ints


@equation
def _scanline_extent(dx_ds: float, limit: float, ds_dy: float) -> tuple[float, float]:
    """The span of a scanline in which a texture coordinate is within `limit` of zero.

    Returns half its width, and how far its middle moves with each scanline, in pixels.
    """
    if not abs(dx_ds) < 1e9:  # the coordinate does not change along a scanline
        return 1e18, 0.0
    return limit * abs(dx_ds), -ds_dy * dx_ds


@equation
def _draw_quad(target: RenderTarget, texels: Ints, quad: Record, blend: int) -> None:
    """Draw a textured parallelogram of any size and angle, one span of each scanline at a time."""
    sampler, cx, cy = shading.read_sampler(quad.paint), quad.x, quad.y
    ux, uy, vx, vy = quad.ux, quad.uy, quad.vx, quad.vy
    area = ux * vy - uy * vx
    ds_dx, ds_dy, dt_dx, dt_dy = vy / area, -vx / area, -uy / area, ux / area
    half_width, half_height = math.sqrt(ux * ux + uy * uy), math.sqrt(vx * vx + vy * vy)
    fringe = 0.0 if sampler.flags & HARD_EDGED else 0.5
    s_limit, t_limit = 1.0 + fringe / half_width, 1.0 + fringe / half_height
    s_extent, s_slope = _scanline_extent(area / vy, s_limit, ds_dy)
    t_extent, t_slope = _scanline_extent(-area / uy, t_limit, dt_dy)
    extent_y = abs(uy) * s_limit + abs(vy) * t_limit
    tint = shading.swizzle(target, lane_numbers() * 0 + quad.paint.color)
    split = shading.split_tint(tint)
    is_soft_mask = sampler.flags & (MASK | CRISP | HARD_EDGED) == MASK
    is_fast = shading.has_fast_blend(target, blend) and is_soft_mask
    left, right = f32(target.left), f32(target.right)

    top = shading.clip_row(target, floor(cy - extent_y + 0.49))
    bottom = shading.clip_row(target, ceiling(cy + extent_y - 0.49))
    extent_x = abs(ux) * s_limit + abs(vx) * t_limit
    span_start = i64(clamp(cx - extent_x + 0.49, left, right))
    span_end = i64(clamp(cx + extent_x + 0.51, left, right))
    is_narrow = span_end - span_start <= LANES

    for y in range(top, bottom):
        dy = f32(y) + 0.5 - cy
        if not is_narrow:
            low = maximum(dy * s_slope - s_extent, dy * t_slope - t_extent)
            high = minimum(dy * s_slope + s_extent, dy * t_slope + t_extent)
            span_start = i64(clamp(cx + low + 0.49, left, right))
            span_end = i64(clamp(cx + high + 0.51, left, right))
        x, row = span_start, shading.pixel_offset(target, 0, y)
        while x < span_end:
            dx = shading.pixel_centres(x) - cx
            s, t = dx * ds_dx + dy * ds_dy, dx * dt_dx + dy * dt_dy
            covered = shading.coverage(sampler, s, t, half_width, half_height)
            if is_fast and x + LANES <= target.right:
                mask = shading.sample_mask(texels, sampler, s, t, covered)
                shading.blend_mask(target, row + x, mask, split)
            else:
                source = scale_bytes(shading.sample(target, texels, sampler, s, t, covered), tint)
                shading.blend_onto(target, x, y, source, covered > 0.0, blend)
            x += LANES


@equation
def _overlaps_rows(target: RenderTarget, quad: Record) -> bool:
    extent_y = abs(quad.uy) + abs(quad.vy) + 1.5
    return bool((quad.y + extent_y > f32(target.top)) & (quad.y - extent_y < f32(target.bottom)))


@equation
def _prefetch_rows(target: RenderTarget, quad: Record) -> None:
    """Sprites land all over the picture, so start fetching the rows that a later one covers."""
    extent_y = abs(quad.uy) + abs(quad.vy)
    x = i64(clamp(quad.x - abs(quad.ux) - abs(quad.vx), 0.0, 1e6))
    y = i64(clamp(quad.y - extent_y, 0.0, 1e6))
    for row in range(i64(clamp(2.0 * extent_y + 1.0, 0.0, 12.0))):
        offset = shading.pixel_offset(target, x, y + row)
        prefetch(target.pixels, offset)
        prefetch(target.pixels, offset + 2 * LANES - 1)


@equation
def _draw_quads(
    target: RenderTarget, texels: Ints, scratch: RasterScratch,
    quads: Quads, first: int, last: int, blend: int,
) -> None:  # fmt: skip
    """Draw those of the quads from `first` up to `last` that reach the target's rows.

    They are listed first, as the processor could not predict a branch on that.
    """
    visible, count = scratch.visible, 0
    for i in range(first, last):
        visible[index(count)] = i
        count += _overlaps_rows(target, quads[index(i)])
    for nth in range(count):
        quad = quads[index(visible[nth])]
        if len(target.pixels) > _MAX_UNPREFETCHED_PIXELS:
            _prefetch_rows(target, quads[index(visible[index(minimum(nth + 2, count - 1))])])
        if quad.paint.flags & TAPERED:
            draw_taper(target, quad)
        elif quad.paint.flags & CACHED:
            draw_cached(target, texels, scratch.sprite_cache, quad, blend)
        else:
            _draw_quad(target, texels, quad, blend)


@kernel
def rasterise(
    batches: Batches, quads: Quads, vertices: Vertices, texels: Ints,
    scratch: RasterScratch, target: RenderTarget,
) -> None:  # fmt: skip
    """Draw every batch in order, with the atlas's `texels`, inside the target's clip rectangle.

    Threads may run this at once, each with its own scratch and its own band of rows.
    """
    for nth in range(len(batches)):
        first, count, blend = batches[nth].first, batches[nth].count, batches[nth].blend
        if batches[nth].kind == QUADS:
            for start in range(first, first + count, len(scratch.visible)):
                stop = minimum(start + len(scratch.visible), first + count)
                _draw_quads(target, texels, scratch, quads, start, stop, blend)
        else:
            for i in range(first, first + count, 3):
                draw_triangle(target, texels, vertices[i], vertices[i + 1], vertices[i + 2], blend)
