"""Draws upright sprites from a cache of their pixels, as many sprites are alike."""

from typing import NamedTuple

import numpy as np

from tuftfx.render.geometry.batches import OVER
from tuftfx.render.geometry.primitives import MAX_CACHED_SIZE
from tuftfx.render.software import blending, fragments, sampling, upright
from tuftfx.render.software.blending import broadcast, tinted, wide_color, wide_texel
from tuftfx.render.software.fragments import BLEND, CAPACITY, COUNT, COVERAGE
from tuftfx.render.software.target import RenderTarget, pixel_offset, swizzle
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import (
    LANES,
    Lanes,
    add_bytes,
    int_view,
    lane_numbers,
    load,
    mask_bits,
    maximum,
    minimum,
    prefetch,
    spread_top_byte,
    store,
    to_floats,
)
from tuftfx.systems.kernels.types import Ints, Longs, Record, f32, i32, i64, index
from tuftfx.systems.storage.heap import aligned_words

_SLOTS = 8192
_WORDS = 2**21  # words of 32 bits
_USED = 2 * _SLOTS  # where the directory keeps the number of words used
_SEEN, _SEEN_SLOTS = _USED + 1, 64
_MIN_LARGE_PIXELS = 32 * 32
_SPARE_WORDS = (MAX_CACHED_SIZE + 2 * LANES) ** 2  # enough for any sprite, with its header


class SpriteCache(NamedTuple):
    """Upright sprites, already sampled, so that drawing one is a tinted copy.

    It is a direct-mapped hash table, keyed by mip level, size, subpixel position, flips and flags.
    It is emptied when it is full. A large sprite is kept only if it is seen twice in quick
    succession: those that grow all differ, and would push the rest out of the processor's cache.

    Attributes:
        directory: A key and an offset in `pixels` for each slot, then the number of words used,
            then the keys of some large sprites that were seen lately.
        pixels: Spare room for a sprite that is not kept, and then those that are. Each has a
            header, then its strips of eight columns, each from the top down.
            From the header's end backward are whether every pixel is either opaque or clear, and
            then, for each strip, the start and the end of the rows that are not empty.
    """

    directory: Longs
    pixels: Ints


class _Footprint(NamedTuple):
    """The block of pixels that holds a sprite: its centre within them, and their size."""

    x: float
    y: float
    pitch: int
    rows: int


class _Placement(NamedTuple):
    """Where a sprite's pixels go in the picture, and the range of its rows inside the clip."""

    left: int
    top: int
    columns: int
    rows: int
    first_row: int
    end_row: int


def empty_sprite_cache() -> SpriteCache:
    # Each is written before it is used, and clearing reused memory can take milliseconds.
    pixels = aligned_words(_WORDS, np.int32, zeroed=False)
    # The margin is for a load of eight pixels that starts near the end of the last sprite.
    return SpriteCache(np.zeros(_SEEN + _SEEN_SLOTS, np.int64), pixels[:-LANES])


@equation
def _slot_of(key: int) -> int:
    return 2 * ((key * 0x5851F42D4C957F2D) >> 40 & (_SLOTS - 1))


@equation
def _sample_strip(
    target: RenderTarget, texels: Ints, queue: Ints, strip: Ints, quad: Record, s: Lanes,
    footprint: _Footprint,
) -> None:  # fmt: skip
    """Sample eight columns of any texture, as many rows at a time as the queue holds."""
    sampler = sampling.read_sampler(quad.paint)
    for top in range(0, footprint.rows, CAPACITY):
        count = minimum(footprint.rows - top, CAPACITY)
        for block in range(count):
            t = s * 0.0 + (f32(top + block) + 0.5 - footprint.y) / quad.vy
            covered = sampling.coverage(sampler, s, t, abs(quad.ux), abs(quad.vy))
            fragments.write(queue, COVERAGE, block, covered)
            sampling.locate(queue, block, sampler, s, t)
        sampling.sample(target, texels, queue, 0, count, sampler, -1)
        for block in range(count):
            store(strip, (top + block) * LANES, blending.packed(fragments.read_color(queue, block)))


@equation
def _is_clear(strip: Ints, row: int) -> bool:
    return mask_bits(load(strip, row * LANES) == 0) == 255


@equation
def _sample_into(
    target: RenderTarget, texels: Ints, queue: Ints, pixels: Ints, first: int, quad: Record,
    footprint: _Footprint, first_row: int, end_row: int,
) -> None:  # fmt: skip
    """Write a sprite's header and its strips, at least from `first_row` up to `end_row`.

    The queue must be empty, as this works in it.
    """
    (x, y, pitch, rows), sampler = footprint, sampling.read_sampler(quad.paint)
    is_soft_mask, is_cutout = upright.is_soft_mask(sampler), True
    for top in range(0, rows if is_soft_mask else 0, LANES):
        t = (to_floats(lane_numbers() + top) + (0.5 - y)) / quad.vy
        upright.locate_rows(queue, top // LANES, sampler, t, abs(quad.vy))
    for column in range(0, pitch, LANES):
        s = (to_floats(lane_numbers() + column) + (0.5 - x)) / quad.ux
        strip = int_view(pixels, first + column * rows, LANES * rows)
        if is_soft_mask:
            columns = upright.tile_columns(sampler, s, abs(quad.ux))
            for row in range(first_row, end_row):
                alpha = upright.sample_row(texels, queue, row, columns) >> 16
                store(strip, row * LANES, spread_top_byte(alpha * 0xFF01 + 0x800000))
        else:
            _sample_strip(target, texels, queue, strip, quad, s, footprint)
        start, end = first_row, end_row
        while start < end and _is_clear(strip, start):
            start += 1
        while start < end and _is_clear(strip, end - 1):
            end -= 1
        pixels[first - 2 - column // 4], pixels[first - 3 - column // 4] = start, end
        while is_cutout and start < end:
            samples, start = load(strip, start * LANES), start + 1
            is_cutout = mask_bits((samples == 0) | (samples >> 24 == 255)) == 255
    pixels[first - 1] = is_cutout


@routine
def _add_sprite(
    target: RenderTarget, texels: Ints, queue: Ints, cache: SpriteCache, quad: Record,
    footprint: _Footprint, key: int, first_row: int, end_row: int,
) -> int:  # fmt: skip
    """Sample a sprite that the cache lacks, and return the offset of its pixels.

    One that is not kept needs only the rows from `first_row` up to `end_row`.
    """
    directory, slot, words = cache.directory, _slot_of(key), footprint.pitch * footprint.rows
    header = (1 + footprint.pitch // 4 + LANES - 1) & -LANES
    seen = _SEEN + (slot >> 1 & (_SEEN_SLOTS - 1))
    if words >= _MIN_LARGE_PIXELS and directory[seen] != key:
        first, directory[seen] = header, key
    else:
        if _SPARE_WORDS + directory[_USED] + header + words > len(cache.pixels):
            for entry in range(len(directory)):
                directory[entry] = 0
        first = _SPARE_WORDS + directory[_USED] + header
        directory[slot], directory[slot + 1] = key, first
        directory[_USED] += header + words
        first_row, end_row = 0, footprint.rows
    _sample_into(target, texels, queue, cache.pixels, first, quad, footprint, first_row, end_row)
    return first


@equation
def _strip_rows(pixels: Ints, first: int, column: int, top: int, bottom: int) -> tuple[int, int]:
    """The rows of a sprite's strip that are not empty, of those from `top` up to `bottom`."""
    start, end = pixels[index(first - 2 - (column >> 2))], pixels[index(first - 3 - (column >> 2))]
    return maximum(top, start), minimum(bottom, end)


@routine
def _blend_strips(
    target: RenderTarget, pixels: Ints, first: int, placed: _Placement, color: int
) -> None:
    """Draw a sprite in a plain blend. Its strips must lie between the clip's left and right."""
    corner, tint = pixel_offset(target, placed.left, placed.top), wide_color(broadcast(color))
    is_copy = pixels[index(first - 1)] and color == -1
    ahead = 3 * LANES if placed.columns > 2 * LANES else 0  # for a later strip, if there is one
    for column in range(0, placed.columns, LANES):
        start, end = _strip_rows(pixels, first, column, placed.first_row, placed.end_row)
        read = first + column * placed.rows + start * LANES
        write = corner + start * target.pitch + column
        if is_copy:
            # LLVM would unroll a counted loop, and its remainder would be a second misprediction.
            stop = write + (end - start) * target.pitch
            while write < stop:
                source, old = load(pixels, read), load(target.pixels, write)
                # A select would become a masked store, which AMD's processors run slowly.
                new = add_bytes(source, old & (source == 0))
                store(target.pixels, write, blending.with_padding(target, new, old))
                read, write = read + LANES, write + target.pitch
        else:
            for _ in range(start, end):
                prefetch(target.pixels, write + ahead)
                source = tinted(wide_texel(load(pixels, read)), tint)
                new = blending.over_opaque(target, source, load(target.pixels, write))
                store(target.pixels, write, new)
                read, write = read + LANES, write + target.pitch


@routine
def _queue_strips(
    target: RenderTarget, queue: Ints, pixels: Ints, first: int, placed: _Placement, color: int
) -> None:
    """Draw a sprite in any blend, on any target, and across any edge of the clip."""
    (left, top, columns, rows, start, end), tint = placed, wide_color(broadcast(color))
    for column in range(0, minimum(target.right - left, columns), LANES):
        # A strip that the clip's left edge cuts is read from there, and so runs into its next row.
        cut = maximum(target.left - left - column, 0)
        covered = lane_numbers() < minimum(columns - column, LANES) - cut
        if queue[BLEND] == OVER:
            start, end = _strip_rows(pixels, first, column, placed.first_row, placed.end_row)
        for row in range(start, end if cut < LANES else start):
            texel = load(pixels, first + column * rows + row * LANES + cut) & covered
            block = fragments.add_block(target, queue, left + column + cut, top + row)
            fragments.prefetch_block(target, queue, block)
            fragments.write(queue, COVERAGE, block, covered)
            fragments.write_color(queue, block, tinted(wide_texel(texel), tint))
            if fragments.is_nearly_full(queue):
                fragments.flush(target, queue)


@equation
def draw_cached(
    target: RenderTarget, texels: Ints, queue: Ints, cache: SpriteCache, quad: Record
) -> None:
    """Draw a quad that has the CACHED flag: it is upright, not huge, and snapped to a fine grid."""
    # These are in 16ths of a pixel, and exact. A corner lies on a quarter of one.
    half_width, half_height, paint = i64(abs(quad.ux) * 16.0), i64(abs(quad.vy) * 16.0), quad.paint
    x, y = i64(quad.x * 16.0) - half_width, i64(quad.y * 16.0) - half_height
    columns, rows = (x & 12) + 2 * half_width + 15 >> 4, (y & 12) + 2 * half_height + 15 >> 4
    left, top, pitch = x >> 4, y >> 4, (columns + LANES - 1) & -LANES
    first_row, end_row = maximum(target.top - top, 0), minimum(target.bottom - top, rows)

    shape = half_width << 15 | half_height << 4 | x & 12 | (y & 12) >> 2
    shape = shape << 2 | i64(quad.ux < 0.0) << 1 | i64(quad.vy < 0.0)
    key = (i64(paint.first_texel) << 28 | shape) << 5 | (paint.flags & 15) << 1 | target.blue_first
    first = i64(cache.directory[index(_slot_of(key) + 1)])
    if cache.directory[index(_slot_of(key))] != key:
        center = f32((x & 12) + half_width) / 16.0, f32((y & 12) + half_height) / 16.0
        footprint = _Footprint(*center, pitch, rows)
        fragments.flush(target, queue)
        first = _add_sprite(target, texels, queue, cache, quad, footprint, key, first_row, end_row)

    placed = _Placement(left, top, columns, rows, first_row, end_row)
    color = i64(i32(swizzle(target, i64(paint.color))))
    is_plain = blending.is_plain_blend(target, queue[BLEND])
    if is_plain and target.left <= left and left + pitch <= target.right:
        if queue[COUNT]:
            fragments.flush(target, queue)
        _blend_strips(target, cache.pixels, first, placed, color)
    else:
        _queue_strips(target, queue, cache.pixels, first, placed, color)
