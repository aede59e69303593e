"""Draws small upright sprites from a cache of their pixels, as many sprites are alike."""

from typing import NamedTuple

import numpy as np

from tuftfx.render.geometry.batches import MASK
from tuftfx.render.software import shading
from tuftfx.render.software.shading import RenderTarget
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import (
    LANES,
    add_bytes,
    floor,
    lane_numbers,
    load,
    mask_bits,
    maximum,
    minimum,
    scale_bytes,
    store,
)
from tuftfx.systems.kernels.types import Ints, Longs, Record, f32, i64, index
from tuftfx.systems.math.vectors import ceiling

_SLOTS = 8192
_CAPACITY = 2**21  # words of 32 bits
_HEADER_WORDS = 24
_USED = 2 * _SLOTS  # where the directory keeps the number of words used


class SpriteCache(NamedTuple):
    """Small upright sprites, already sampled, so that drawing one is a tinted copy.

    It is a direct-mapped hash table, keyed by mip level, size, subpixel position and flags. It is
    emptied when it is full.

    Attributes:
        directory: A key and an offset in `pixels` for each slot, then the number of words used.
        pixels: Each sprite's header, then its rows. From the header's end backward are whether
            every pixel is either opaque or clear, and then, for each strip of eight columns, the
            start and the end of the rows that are not empty.
    """

    directory: Longs
    pixels: Ints


class _Footprint(NamedTuple):
    """The block of pixels that holds a sprite: its centre within them, and their size."""

    x: float
    y: float
    pitch: int
    rows: int


def empty_sprite_cache() -> SpriteCache:
    # The margin is for a load of eight pixels that starts near the end of the last sprite.
    return SpriteCache(np.zeros(_USED + 1, np.int64), np.zeros(_CAPACITY, np.int32)[:-LANES])


@equation
def _find_or_sample(
    target: RenderTarget, texels: Ints, cache: SpriteCache, quad: Record, footprint: _Footprint
) -> int:
    """The offset of a sprite's pixels in the cache, into which a miss first samples them."""
    x, y, pitch, rows = footprint
    sampler, directory = shading.read_sampler(quad.paint), cache.directory
    shape = i64(quad.ux * 16.0) << 14 | i64(quad.vy * 16.0) << 4
    shape |= i64((x - quad.ux) * 4.0) << 2 | i64((y - quad.vy) * 4.0)
    key = (i64(sampler.first_texel) << 24 | shape) << 5 | sampler.flags << 1 | target.blue_first
    slot = 2 * ((key * 0x5851F42D4C957F2D) >> 40 & (_SLOTS - 1))
    if directory[index(slot)] != key:
        if directory[_USED] + _HEADER_WORDS + pitch * rows > len(cache.pixels):
            for entry in range(len(directory)):
                directory[entry] = 0
        first, is_cutout = directory[_USED] + _HEADER_WORDS, True
        directory[slot], directory[slot + 1], directory[_USED] = key, first, first + pitch * rows
        for column in range(0, pitch, LANES):
            s, start_row, end_row = (shading.pixel_centres(column) - x) / quad.ux, rows, 0
            for row in range(rows):
                t = s * 0.0 + (f32(row) + 0.5 - y) / quad.vy
                covered = shading.coverage(sampler, s, t, quad.ux, quad.vy)
                pixels = shading.sample(target, texels, sampler, s, t, covered)
                store(cache.pixels, first + row * pitch + column, pixels)
                is_cutout &= mask_bits((pixels == 0) | (pixels >> 24 == 255)) == 255
                if mask_bits(pixels == 0) != 255:
                    start_row, end_row = minimum(start_row, row), row + 1
            cache.pixels[first - 2 - column // 4] = start_row
            cache.pixels[first - 3 - column // 4] = end_row
        cache.pixels[first - 1] = is_cutout
    return i64(directory[index(slot + 1)])


@equation
def draw_cached(
    target: RenderTarget, texels: Ints, cache: SpriteCache, quad: Record, blend: int
) -> None:
    """Draw a quad that has the CACHED flag: it is upright, small, and snapped to a fine grid."""
    left, top = i64(floor(quad.x - quad.ux)), i64(floor(quad.y - quad.vy))
    columns, rows = i64(ceiling(quad.x + quad.ux)) - left, i64(ceiling(quad.y + quad.vy)) - top
    pitch = (columns + LANES - 1) & -LANES
    footprint = _Footprint(quad.x - f32(left), quad.y - f32(top), pitch, rows)
    first = _find_or_sample(target, texels, cache, quad, footprint)
    tint = shading.swizzle(target, lane_numbers() * 0 + quad.paint.color)
    top_row, bottom_row = maximum(target.top - top, 0), minimum(target.bottom - top, rows)

    is_fast = shading.has_fast_blend(target, blend)
    if is_fast and target.left <= left and left + pitch <= target.right:
        corner, split = shading.pixel_offset(target, left, top), shading.split_tint(tint)
        is_copy = cache.pixels[index(first - 1)] and quad.paint.color == -1
        for column in range(0, pitch, LANES):
            start_row = maximum(top_row, cache.pixels[index(first - 2 - (column >> 2))])
            end_row = minimum(bottom_row, cache.pixels[index(first - 3 - (column >> 2))])
            read = first + start_row * pitch + column
            write = corner + start_row * target.pitch + column
            if is_copy:
                for _ in range(start_row, end_row):
                    source = load(cache.pixels, read)
                    # A select would become a masked store, which AMD's processors run slowly.
                    destination = load(target.pixels, write) & (source == 0)
                    store(target.pixels, write, add_bytes(source, destination))
                    read, write = read + pitch, write + target.pitch
            elif quad.paint.flags & MASK:
                for _ in range(start_row, end_row):
                    shading.blend_mask(target, write, load(cache.pixels, read), split)
                    read, write = read + pitch, write + target.pitch
            else:
                for _ in range(start_row, end_row):
                    source = scale_bytes(load(cache.pixels, read), tint)
                    store(target.pixels, write, shading.over(source, load(target.pixels, write)))
                    read, write = read + pitch, write + target.pitch
        return
    start, end = maximum(target.left - left, 0), minimum(target.right - left, columns)
    for row in range(top_row, bottom_row):
        for column in range(start, end, LANES):
            # A read that starts mid-row runs into the next; those lanes are not touched.
            source = scale_bytes(load(cache.pixels, first + row * pitch + column), tint)
            touched = lane_numbers() < columns - column
            shading.blend_onto(target, left + column, top + row, source, touched, blend)
