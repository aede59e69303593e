"""Rasterises small upright sprites, from samples that are kept for the next one like them."""

from typing import NamedTuple

import numpy as np

from tuftfx.render.geometry.batches import MASK
from tuftfx.render.software.shading import (
    PixelTarget,
    blend_onto,
    coverage,
    in_target_order,
    is_plain,
    mask_over,
    over,
    pixel_centres,
    read_paint,
    sample,
    split_tint,
)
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
from tuftfx.systems.kernels.types import Array, Ints, Longs, Record, f32, i64, index
from tuftfx.systems.math.vectors import ceiling

_STAMP_SLOTS = 8192
_STAMP_WORDS = 2**21
_HEADER = 24
_USED = 2 * _STAMP_SLOTS


class SpriteCache(NamedTuple):
    """Small upright sprites, already sampled, so that drawing one is a tinted copy.

    `directory` has a key and a place in `pixels` for each slot, then the number of words used.
    Just before a stamp's pixels, from its end backward, are whether each of them is either opaque
    or clear, and then the first and last row that is not empty in each strip of eight columns.
    """

    directory: Longs
    pixels: Ints


def empty_sprite_cache() -> tuple[Array, Array]:
    return np.zeros(_USED + 1, np.int64), np.zeros(_STAMP_WORDS, np.int32)


@equation
def _stamp_for(
    target: PixelTarget,
    texels: Ints,
    stamps: SpriteCache,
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
        if directory[_USED] + _HEADER + pitch * rows > len(stamps.pixels):
            for entry in range(len(directory)):
                directory[entry] = 0
        first, is_cutout = directory[_USED] + _HEADER, True
        directory[slot], directory[slot + 1], directory[_USED] = key, first, first + pitch * rows
        for column in range(0, pitch, LANES):
            s, begins, ends = (pixel_centres(column) - x) / quad.ux, rows, 0
            for row in range(rows):
                t = s * 0.0 + (f32(row) + 0.5 - y) / quad.vy
                pixels = sample(
                    target, texels, paint, s, t, coverage(paint, s, t, quad.ux, quad.vy)
                )
                store(stamps.pixels, first + row * pitch + column, pixels)
                is_cutout &= mask_bits((pixels == 0) | (pixels >> 24 == 255)) == 255
                if mask_bits(pixels == 0) != 255:
                    begins, ends = minimum(begins, row), row + 1
            stamps.pixels[first - 2 - column // 4] = begins
            stamps.pixels[first - 3 - column // 4] = ends
        stamps.pixels[first - 1] = is_cutout
    return i64(directory[index(slot + 1)])


@equation
def draw_cached(
    target: PixelTarget, texels: Ints, stamps: SpriteCache, quad: Record, blend: int
) -> None:
    left, top = i64(floor(quad.x - quad.ux)), i64(floor(quad.y - quad.vy))
    columns, rows = i64(ceiling(quad.x + quad.ux)) - left, i64(ceiling(quad.y + quad.vy)) - top
    pitch = (columns + LANES - 1) & -LANES
    first = _stamp_for(
        target, texels, stamps, quad, quad.x - f32(left), quad.y - f32(top), pitch, rows
    )
    tint = in_target_order(target, lane_numbers() * 0 + quad.paint.color)
    first_row, last_row = maximum(target.top - top, 0), minimum(target.bottom - top, rows)

    if is_plain(target, blend) and target.left <= left and left + pitch <= target.right:
        corner, halves = target.origin + top * target.pitch + left, split_tint(tint)
        replaces = stamps.pixels[index(first - 1)] and quad.paint.color == -1
        for column in range(0, pitch, LANES):
            begins = maximum(first_row, stamps.pixels[index(first - 2 - (column >> 2))])
            ends = minimum(last_row, stamps.pixels[index(first - 3 - (column >> 2))])
            stamp, at = first + begins * pitch + column, corner + begins * target.pitch + column
            if replaces:
                for _ in range(begins, ends):
                    source = load(stamps.pixels, stamp)
                    # A select would become a masked store, which AMD's processors run slowly.
                    behind = load(target.pixels, at) & (source == 0)
                    store(target.pixels, at, add_bytes(source, behind))
                    stamp, at = stamp + pitch, at + target.pitch
            elif quad.paint.flags & MASK:
                for _ in range(begins, ends):
                    mask = load(stamps.pixels, stamp)
                    store(target.pixels, at, mask_over(mask, halves, load(target.pixels, at)))
                    stamp, at = stamp + pitch, at + target.pitch
            else:
                for _ in range(begins, ends):
                    source = scale_bytes(load(stamps.pixels, stamp), tint)
                    store(target.pixels, at, over(source, load(target.pixels, at)))
                    stamp, at = stamp + pitch, at + target.pitch
        return
    for row in range(first_row, last_row):
        for column in range(
            maximum(target.left - left, 0), minimum(target.right - left, columns), LANES
        ):
            # A read that starts mid-row runs into the next; those lanes are not touched.
            source = scale_bytes(load(stamps.pixels, first + row * pitch + column), tint)
            blend_onto(
                target, left + column, top + row, source, lane_numbers() < columns - column, blend
            )
