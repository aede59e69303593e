"""Finds an octagon around what shows of a mip level, so that a quad can skip its clear corners."""

from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.render.geometry.batches import MASK
from tuftfx.render.software.sampling import MipSampler
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Ints, Record, f32, index
from tuftfx.systems.storage.heap import record_type

_RANGE = record_type(low="f4", high="f4")
OUTLINE = record_type(
    first_texel="i4", has_clear_border="?", s=_RANGE, t=_RANGE, sum=_RANGE, difference=_RANGE
)
"""The ranges of s, t, s + t and s - t over the centres of a level's texels that are not clear."""

Outlines: TypeAlias = Annotated[Array, ArrayType(OUTLINE)]
"""A two-way cache, by first texel. Zero it when the atlas frees any texels."""

_SLOT_BITS = 12


def empty_outlines() -> Array:
    return np.zeros(2**_SLOT_BITS, OUTLINE)


@equation
def _include(extent: Record, low: float, high: float) -> None:
    extent.low, extent.high = minimum(extent.low, low), maximum(extent.high, high)


@routine
def _measure(outline: Record, texels: Ints, sampler: MipSampler) -> None:
    """Fill in an outline, by looking inward from both ends of each row. It may be empty."""
    width, height, alpha = sampler.width, sampler.height, 255 if sampler.flags & MASK else -1
    for extent in (outline.s, outline.t, outline.sum, outline.difference):
        extent.low, extent.high = 2.0, -2.0
    has_clear_border = True
    for y in range(height):
        row, left, right = sampler.first_texel + y * sampler.pitch, 0, width - 1
        while left < width and not texels[index(row + left)] & alpha:
            left += 1
        if left < width:
            while not texels[index(row + right)] & alpha:
                right -= 1
            low, high = f32(2 * left + 1) / f32(width) - 1.0, f32(2 * right + 1) / f32(width) - 1.0
            t = f32(2 * y + 1) / f32(height) - 1.0
            _include(outline.s, low, high)
            _include(outline.t, t, t)
            _include(outline.sum, low + t, high + t)
            _include(outline.difference, low - t, high - t)
            has_clear_border &= left > 0 and right < width - 1 and 0 < y < height - 1
    outline.first_texel, outline.has_clear_border = sampler.first_texel, has_clear_border


@equation
def outline_of(outlines: Outlines, texels: Ints, sampler: MipSampler) -> Record:
    """The OUTLINE of a level, which is measured when it is first drawn."""
    slot = sampler.first_texel * 0x9E3779B1 >> 20 & (2**_SLOT_BITS - 1)
    held = outlines[index(slot)].first_texel
    outline = outlines[index(slot if held == sampler.first_texel or not held else slot ^ 1)]
    if outline.first_texel != sampler.first_texel:
        _measure(outline, texels, sampler)
    return outline
