"""The rasteriser's kernel, which draws batches into 32-bit pixels.

The work for a primitive is bounded by its part of the clip rectangle, however large it is.
"""

from typing import NamedTuple

import numpy as np

from tuftfx.render.geometry.batches import (
    CACHED,
    HARD_EDGED,
    PIXEL,
    QUADS,
    TAPERED,
    Batches,
    Quads,
    Vertices,
)
from tuftfx.render.software import blending, fragments
from tuftfx.render.software.fragments import BLEND, empty_queue
from tuftfx.render.software.points import draw_points
from tuftfx.render.software.quads import draw_quad
from tuftfx.render.software.sprite_cache import SpriteCache, draw_cached, empty_sprite_cache
from tuftfx.render.software.steep_tapers import SCRATCH_SIZE, draw_steep_tapers
from tuftfx.render.software.tapers import draw_taper
from tuftfx.render.software.target import RenderTarget, pixel_offset
from tuftfx.render.software.triangles import draw_triangle
from tuftfx.render.software.trimming import Outlines, empty_outlines
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import LANES, minimum, prefetch
from tuftfx.systems.kernels.types import Ints, Record, f32, i64, index
from tuftfx.systems.math.vectors import clamp
from tuftfx.systems.storage.heap import aligned_words

_PREFETCH_DISTANCE = 8  # quads
_PREFETCHED_ROWS = 9
_QUADS_PER_CHUNK = 512


class RasterScratch(NamedTuple):
    """The working memory of one thread, which is kept from draw to draw.

    Attributes:
        queue: That of `fragments.py`.
        visible: Room for the indices of the quads that reach its rows, a chunk at a time.
        lists: Room for `points.py` or `steep_tapers.py` to list what they draw.
    """

    sprite_cache: SpriteCache
    outlines: Outlines
    queue: Ints
    visible: Ints
    lists: Ints


def empty_scratch() -> RasterScratch:
    visible = np.zeros(_QUADS_PER_CHUNK, np.int32)
    lists = aligned_words(SCRATCH_SIZE, np.int32)
    return RasterScratch(empty_sprite_cache(), empty_outlines(), empty_queue(), visible, lists)


def forget_texels(scratch: RasterScratch) -> None:
    """Drop all that was worked out from an atlas's texels, because some have been replaced."""
    scratch.sprite_cache.directory.fill(0)
    scratch.outlines.view(np.uint8).fill(0)


@equation
def _list_visible(
    target: RenderTarget, quads: Quads, first: int, last: int, stop_flag: int, visible: Ints
) -> tuple[int, int]:
    """List the quads that reach the target's rows, as the processor could not predict a branch.

    It stops at `last`, or at a quad with the `stop_flag`. It returns where, and how many it found.
    """
    middle, count = 0.5 * f32(target.top + target.bottom), 0
    reach = 0.5 * f32(target.bottom - target.top) + 1.5
    while first < last and not quads[index(first)].paint.flags & stop_flag:
        prefetch(quads, first + 64)  # another thread may have made it
        quad, visible[index(count)] = quads[index(first)], first
        # A vast quad's numbers are rounded, and must not put it in one band and out of the next.
        count += abs(quad.y - middle) * 0.999999 - abs(quad.uy) - abs(quad.vy) < reach
        first += 1
    return first, count


@equation
def _prefetch_rows(target: RenderTarget, quad: Record) -> None:
    """Start fetching the first rows of an upright sprite.

    Even a small picture is out of the processor's cache, because `Surface.fill` writes past it.
    """
    u, v = abs(quad.ux), abs(quad.vy)
    x, y = i64(clamp(quad.x - u, 0.0, 1e6)), i64(clamp(quad.y - v, 0.0, 1e6))
    last_column = i64(minimum(2.0 * u, 15.0)) | LANES - 1
    offset = pixel_offset(target, x, y)
    last_offset = offset + i64(minimum(2.0 * v + 1.0, 99.0)) * target.pitch
    for _ in range(_PREFETCHED_ROWS):  # a fixed count, as the processor would mispredict another
        prefetch(target.pixels, offset)
        prefetch(target.pixels, offset + last_column)
        offset = minimum(offset + target.pitch, last_offset)


@equation
def _draw_listed(
    target: RenderTarget, texels: Ints, scratch: RasterScratch, quads: Quads, count: int
) -> None:
    """Draw the first `count` of the `visible` quads."""
    queue, visible, nth = scratch.queue, scratch.visible, 0
    is_plain = blending.is_plain_blend(target, queue[BLEND])
    while nth < count:
        quad = quads[index(visible[index(nth)])]
        if quad.paint.flags & CACHED:
            ahead = visible[index(minimum(nth + _PREFETCH_DISTANCE, count - 1))]
            _prefetch_rows(target, quads[index(ahead)])
            draw_cached(target, texels, queue, scratch.sprite_cache, quad)
        elif quad.paint.flags & TAPERED:
            if is_plain and not quad.paint.flags & HARD_EDGED:
                fragments.flush(target, queue)
                end = draw_steep_tapers(target, quads, visible, nth, count, scratch.lists)
                if end > nth:
                    nth = end
                    continue
            draw_taper(target, queue, quad)
        else:
            draw_quad(target, texels, queue, scratch.outlines, quad)
        nth += 1


@equation
def _draw_quads(
    target: RenderTarget, texels: Ints, scratch: RasterScratch, quads: Quads, first: int, last: int
) -> None:
    """Draw the quads from `first` up to `last`. Points in any but a plain blend are CACHED."""
    point_flag = PIXEL if blending.is_plain_blend(target, scratch.queue[BLEND]) else 0
    while first < last:
        if quads[index(first)].paint.flags & point_flag:
            fragments.flush(target, scratch.queue)
            first = draw_points(target, quads, first, last, scratch.lists)
        else:
            stop = minimum(first + len(scratch.visible), last)
            first, count = _list_visible(target, quads, first, stop, point_flag, scratch.visible)
            _draw_listed(target, texels, scratch, quads, count)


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
        scratch.queue[BLEND] = blend
        if batches[nth].kind == QUADS:
            _draw_quads(target, texels, scratch, quads, i64(first), i64(first + count))
        else:
            for i in range(first, first + count, 3):
                corners = vertices[i], vertices[i + 1], vertices[i + 2]
                draw_triangle(target, texels, scratch.queue, *corners)
        fragments.flush(target, scratch.queue)
