"""Filters an image down to the sizes that it is drawn at, each one when it is first needed.

An image has mip levels for its width and its height separately (a ripmap), each a box average, so
a sprite of any size or stretch reads about one texel a pixel and does not shimmer.

A texel is premultiplied RGBA, with red in the lowest byte. A *mask*, which is a white image, holds
instead the alphas of a 2x2 neighbourhood, so that one read serves a bilinear sample.

A *silhouette* is a mask whose every texel, at every level, is solid or clear. It is the crisp form
of a built-in texture.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import (
    LANES,
    lane_numbers,
    load,
    maximum,
    minimum,
    permute,
    store,
    to_floats,
    to_ints,
)
from tuftfx.systems.kernels.types import Array, ArrayType, Ints, f32, i32, i64, index, u32

Pixels: TypeAlias = Annotated[Array, ArrayType(np.uint8, 3)]
"""RGBA, as `[row, column, channel]`."""

MAX_LEVEL_SIZE = 1024
LEVEL_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, 512, MAX_LEVEL_SIZE)
"""The texels that each level has along one axis. An image's last level has its own size instead."""

MARGIN = 2 * LANES
"""How many texels a renderer may read past the row below a level. They count for nothing."""

_SIZE_OF = np.array(LEVEL_SIZES)
_LEVEL_FOR = np.searchsorted(_SIZE_OF, np.arange(MAX_LEVEL_SIZE + 1)).astype(np.uint8)
_THUMBNAIL_SIZE = 128
_SOLID_COVER = 0.37  # under a half, to keep a silhouette's thin tips


@equation
def mip_level_for(pixels: float, full_size: int) -> tuple[int, int]:
    """Pick the level for one axis of an image that is drawn so many `pixels` long.

    Returns the level's number, and its size in texels.
    """
    # A finer level is sharper, but in a tiny sprite its detail would flicker.
    wanted = minimum(pixels + (0.75 if pixels > 4.0 else 0.125), full_size)
    level = _LEVEL_FOR[index(i64(wanted))]
    return i64(level), minimum(i64(_SIZE_OF[level]), full_size)


def last_level(full_size: Array) -> Array:
    """The number of the largest level along an axis of so many texels."""
    return _LEVEL_FOR[full_size].astype(int)


class MipLevel(NamedTuple):
    """One size of an image, as the renderers read it. Its rows are followed by a margin."""

    texels: Ints
    is_mask: bool


class MipImage:
    """One frame of a texture, and the levels of it that any world has drawn.

    It is kept with its `Texture`, so a level is filtered once for the process. It needs no lock:
    a level is finished before it is stored and never changes, and its texels do not depend on
    which others exist. At worst, two threads make the same one.

    Args:
        pixels: RGBA of shape (height, width, 4), or a silhouette's booleans, (height, width).

    Attributes:
        width, height: The size of its largest level, in texels.
        across, down: How many levels its width has, and its height.
        native_width: The image's own, in pixels.
        aspect: Its height over its width.
    """

    def __init__(self, pixels: Array) -> None:
        height, width = pixels.shape[:2]
        self.width, self.height = min(width, MAX_LEVEL_SIZE), min(height, MAX_LEVEL_SIZE)
        self.across, self.down = _LEVEL_FOR.item(self.width) + 1, _LEVEL_FOR.item(self.height) + 1
        self.aspect, self.is_silhouette = height / width, pixels.ndim == 2
        self._pixels, self.native_width = pixels, width
        self._sources: dict[tuple[int, int], tuple[Pixels, bool]] = {}
        self._levels: dict[int, MipLevel] = {}

    def levels(self, numbers: Sequence[int]) -> list[MipLevel]:
        """Some of its levels. They are numbered by height and then by width, from the smallest."""
        missing = defaultdict[tuple[int, int], dict[int, int]](dict)
        for number in numbers:
            if number not in self._levels:
                width, height = self._size_of(number)
                missing[height, _source_size(width, self._pixels.shape[1])][number] = width
        for (height, source_width), alike in missing.items():
            self._make_levels(alike, height, source_width)
        return [self._levels[number] for number in numbers]

    def make_likely_levels(self, *, crisp: bool) -> None:
        """Make the levels that a sprite of any size reads, unless it is stretched."""
        last = self.across * self.down - 1
        sizes = map(self._size_of, range(last) if self.is_silhouette or not crisp else ())
        likely = [n for n, (w, h) in enumerate(sizes) if 0.5 <= h / w / self.aspect <= 2]
        self.levels([*likely, last])

    def _size_of(self, level: int) -> tuple[int, int]:
        down, across = divmod(level, self.across)
        return min(LEVEL_SIZES[across], self.width), min(LEVEL_SIZES[down], self.height)

    def _make_levels(self, widths: dict[int, int], height: int, source_width: int) -> None:
        """Make levels of one height, which share the filtering of rows. `widths` is by number."""
        source, is_mask = self._source(source_width, _source_size(height, len(self._pixels)))
        resized = _resized(source, list(widths.values()), height)
        for (number, width), texels in zip(widths.items(), resized, strict=True):
            if self.is_silhouette:  # judged against the fullest texel, so that no level is empty
                cover = texels.view(np.uint32) >> 24
                texels[:] = (cover > _SOLID_COVER * cover.max()) * -1
            if is_mask:
                pack_alphas(texels, width, height)
            self._levels[number] = MipLevel(texels, is_mask)

    def _source(self, width: int, height: int) -> tuple[Pixels, bool]:
        """Its premultiplied pixels, whole or as a thumbnail, and whether it is a mask."""
        if (width, height) not in self._sources:
            pixels = self._pixels
            if (height, width) == pixels.shape[:2]:
                if self.is_silhouette:
                    pixels = (pixels * np.int32(-1))[..., None].view(np.uint8)
                self._sources[width, height] = premultiplied(pixels)
            else:
                whole, is_mask = self._source(pixels.shape[1], pixels.shape[0])
                thumbnail = _resized(whole, [width], height)[0][: width * height].view(np.uint8)
                self._sources[width, height] = thumbnail.reshape(height, width, 4), is_mask
        return self._sources[width, height]


def premultiplied(pixels: Array) -> tuple[Pixels, bool]:
    """A copy of RGBA pixels with each colour times its alpha, and whether all is then white."""
    copy = pixels.copy()
    return copy, bool(premultiply(copy.view(np.int32).reshape(-1)))


def _source_size(size: int, full_size: int) -> int:
    """A small level of a large image comes from a thumbnail, to spare a pass over every pixel."""
    return _THUMBNAIL_SIZE if 2 * size <= _THUMBNAIL_SIZE <= full_size // 2 else full_size


def _resized(source: Pixels, widths: Sequence[int], height: int) -> list[Ints]:
    """The pixels of an image at several widths and one height, each followed by a margin."""
    ends = [0, *itertools.accumulate(width * (height + 1) + 1 + MARGIN for width in widths)]
    pixels = np.zeros(ends[-1], np.int32)
    if widths[0] == source.shape[1] and (len(widths), height) == (1, len(source)):
        pixels.view(np.uint8)[: source.size] = source.reshape(-1)
    else:
        sums, places = (
            np.empty(source[0].size + LANES, np.int32),
            np.array([widths, ends[:-1]], np.int32),
        )
        box_filter(source.reshape(len(source), -1), height, places, sums, pixels)
    return [pixels[start:end] for start, end in itertools.pairwise(ends)]


@kernel
def premultiply(pixels: Ints) -> int:
    """Multiply each colour by its alpha. Returns 1 if every pixel that shows is white."""
    off_white = u32(0)
    for i in range(len(pixels)):
        pixel = u32(pixels[index(i)])
        alpha = u32(pixel >> 24)
        # Two channels at a time, divided by 255 and rounded to nearest.
        even = u32((pixel & 0xFF00FF) * alpha + 0x800080)
        even = u32(even + (even >> 8 & 0xFF00FF)) >> 8 & 0xFF00FF
        green = u32((pixel >> 8 & 255) * alpha + 0x80)
        pixels[index(i)] = i32(even | (green + (green >> 8)) & 0xFF00 | alpha << 24)
        off_white = u32(off_white | (~pixel & 0xFFFFFF if alpha else 0))
    return 0 if off_white else 1


@equation
def _overlap(cell: int, cell_size: int, other: int, other_size: int) -> int:
    """The length that a cell of one grid shares with a cell of another. Both start at 0."""
    end = minimum((cell + 1) * cell_size, (other + 1) * other_size)
    return end - maximum(cell * cell_size, other * other_size)


@equation
def _filter_row(
    sums: Ints, source_width: int, scale: float, out: Ints, first: int, width: int
) -> None:
    """Narrow a row of channels' `sums` to `width` pixels, and write them from `first` on."""
    column, shifts = 0, lane_numbers() * 8 & 31
    for x in range(width):
        total = to_floats(lane_numbers() * 0)  # its first four lanes are the channels
        while True:
            overlap = f32(_overlap(x, source_width, column, width))
            total = total + to_floats(load(sums, 4 * column)) * overlap
            if (column + 1) * width >= (x + 1) * source_width:
                break
            column += 1
        # Each channel goes to its own byte, and then the first lane gathers all four.
        pixel = to_ints(total * scale + 0.5) << shifts
        pixel = pixel | permute(pixel, lane_numbers() ^ 1)
        pixel = pixel | permute(pixel, lane_numbers() ^ 2)
        store(out, first + x, pixel & (lane_numbers() == 0))


@kernel
def box_filter(
    source: Annotated[Array, ArrayType(np.uint8, 2)],
    height: int,
    places: Annotated[Array, ArrayType(np.int32, 2)],
    sums: Ints,
    pixels: Ints,
) -> None:
    """Write smaller copies of an image, in which each pixel is the average of what it covers.

    Args:
        source: Its rows, with four bytes a pixel.
        places: The width of each copy, and then where each starts in `pixels`. Each needs `LANES`
            more there, which are left as zeros.
        sums: Scratch, for a row of `source` and `LANES` more.
    """
    source_height, source_bytes = source.shape
    source_width = source_bytes >> 2
    scale = 1.0 / f32(source_width * source_height)
    for y in range(height):
        for i in range(len(sums)):
            sums[index(i)] = 0
        for row in range(y * source_height // height, -(-(y + 1) * source_height // height)):
            weight, line = i32(_overlap(y, source_height, row, height)), source[index(row)]
            for i in range(source_bytes):
                sums[index(i)] = i32(sums[index(i)] + weight * line[index(i)])
        for nth in range(places.shape[1]):
            width, first = i64(places[0, index(nth)]), i64(places[1, index(nth)])
            _filter_row(sums, source_width, scale, pixels, first + y * width, width)


@kernel
def pack_alphas(pixels: Ints, width: int, height: int) -> None:
    """Turn pixels into a mask's texels, in place. Past its last row and column, it repeats them."""
    for y in range(height):
        here, below = y * width, minimum(y + 1, height - 1) * width
        for x in range(width - 1):
            pixels[index(here + x)] = _alphas(pixels, here + x, below + x, 1)
        pixels[index(here + width - 1)] = _alphas(pixels, here + width - 1, below + width - 1, 0)


@equation
def _alphas(pixels: Ints, upper: int, lower: int, right: int) -> int:
    """The alphas of two pixels and of those to their `right`, as the bytes of a mask's texel."""
    top = pixels[index(upper)] >> 24 & 255 | pixels[index(upper + right)] >> 16 & 0xFF00
    bottom = pixels[index(lower)] >> 24 & 255 | pixels[index(lower + right)] >> 16 & 0xFF00
    return i32(top | bottom << 16)
