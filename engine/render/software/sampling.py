"""Samples the atlas for blocks of pixels. `opengl/shade.frag` does the same for OpenGL.

The texture coordinates `s` and `t` run from -1 to 1 across a primitive.
"""

from typing import NamedTuple

from tuftfx.render.geometry.batches import CRISP, HARD_EDGED, MASK
from tuftfx.render.software.blending import (
    WideColor,
    broadcast,
    mixed,
    scaled,
    tinted,
    wide_color,
    wide_texel,
)
from tuftfx.render.software.fragments import (
    ACROSS,
    COVERAGE,
    DOWN,
    TEXEL,
    read,
    write,
    write_color,
)
from tuftfx.render.software.target import RenderTarget, swizzle
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import (
    LANES,
    Lanes,
    gather_listed,
    gather_pairs,
    int_view,
    scale_shorts,
    spread_low_short,
    spread_top_byte,
    to_ints,
    widen_even_bytes,
    widen_odd_bytes,
)
from tuftfx.systems.kernels.types import Ints, Record, f32, i64, index
from tuftfx.systems.math.vectors import clamp


class MipSampler(NamedTuple):
    """The mip level in the atlas that a primitive samples, and the flags that say how.

    It is copied out of the primitive once, as the compiler cannot tell that writing pixels leaves
    the primitive alone. Sizes are in texels.
    """

    first_texel: int
    pitch: int
    flags: int
    width: int
    height: int


@equation
def read_sampler(row: Record) -> MipSampler:
    size = i64(row.width), i64(row.height)
    return MipSampler(i64(row.first_texel), i64(row.pitch), i64(row.flags), *size)


@equation
def is_one_texel(sampler: MipSampler) -> bool:
    return sampler.width * sampler.height == 1


@equation
def to_fraction(value: Lanes) -> Lanes:
    """A float from 0 to 1, as a fraction of 65535 in both halves of its lane."""
    return spread_low_short(to_ints(value * 65535.0))


@equation
def edge_coverage(coordinate: Lanes, half_size: Lanes) -> Lanes:
    """How much of each pixel lies between two opposite edges of a quad, from 0 to 1."""
    return clamp((1.0 - abs(coordinate)) * half_size + 0.5, 0.0, 1.0)


@equation
def coverage(
    sampler: MipSampler, s: Lanes, t: Lanes, half_width: Lanes, half_height: Lanes
) -> Lanes:
    """The COVERAGE of each pixel by a quad, whose half sizes are in pixels."""
    if sampler.flags & HARD_EDGED:
        return (abs(s) < 1.0) & (abs(t) < 1.0)
    return to_fraction(edge_coverage(s, half_width) * edge_coverage(t, half_height))


@equation
def texel_scale(sampler: MipSampler, size: int) -> tuple[float, float]:
    """The factor and the term that turn a texture coordinate into a *texel position*.

    That is in 65536ths of a texel, from the centre of the first along an axis of `size` texels.
    """
    # A crisp sample drops the fraction, and a little more than a half settles a tie.
    half = f32(size) * 32768.0
    return half, half + (128.0 if sampler.flags & CRISP else -32768.0)


@equation
def within_level(position: Lanes, size: int) -> Lanes:
    """Clamp a texel position, and make it an integer."""
    return to_ints(clamp(position, 0.0, f32(size - 1) * 65536.0))


@equation
def texel_position(sampler: MipSampler, coordinate: Lanes, size: int) -> Lanes:
    """The texel position of a texture coordinate, within the level."""
    factor, term = texel_scale(sampler, size)
    return within_level(coordinate * factor + term, size)


@equation
def locate_texels(queue: Ints, block: int, sampler: MipSampler, x: Lanes, y: Lanes) -> None:
    """Note where a block's pixels sample, from texel positions that are within the level."""
    write(queue, TEXEL, block, (y >> 16) * sampler.pitch + (x >> 16))
    write(queue, ACROSS, block, x)
    write(queue, DOWN, block, y)


@equation
def locate(queue: Ints, block: int, sampler: MipSampler, s: Lanes, t: Lanes) -> None:
    """Note where a block's pixels sample, from their texture coordinates."""
    x, y = texel_position(sampler, s, sampler.width), texel_position(sampler, t, sampler.height)
    locate_texels(queue, block, sampler, x, y)


@equation
def row_weights(down: Lanes) -> Lanes:
    """The weights of a sample's upper row and of its lower one, in the halves of each lane."""
    return spread_low_short(down) ^ 0xFFFF


@equation
def filter_mask(texel: Lanes, left_weight: Lanes, right_weight: Lanes, by_row: Lanes) -> Lanes:
    """The bilinear sample of the four alphas in a mask's texel, in both halves of each lane."""
    left = scale_shorts(widen_even_bytes(texel), left_weight)
    rows = scale_shorts(left + scale_shorts(widen_odd_bytes(texel), right_weight), by_row)
    return rows + (rows << 16 | rows >> 16)


@equation
def _filter_color(upper: Ints, lower: Ints, queue: Ints, block: int) -> WideColor:
    """The bilinear sample of a level, which is given from its first row and from its second."""
    across, listed = spread_low_short(read(queue, ACROSS, block)), TEXEL + block * LANES
    left, right = gather_pairs(upper, queue, listed)
    above = mixed(wide_texel(left), wide_texel(right), across)
    left, right = gather_pairs(lower, queue, listed)
    below = mixed(wide_texel(left), wide_texel(right), across)
    return mixed(above, below, spread_low_short(read(queue, DOWN, block)))


@equation
def _write_texel(
    target: RenderTarget, queue: Ints, block: int, texel: WideColor, tint: WideColor
) -> None:
    even, odd = tinted(texel, scaled(tint, read(queue, COVERAGE, block)))
    swap = 16 * target.blue_first
    write_color(queue, block, WideColor(even << swap | even >> swap, odd))


@routine
def sample(
    target: RenderTarget, texels: Ints, queue: Ints, first: int, last: int,
    sampler: MipSampler, color: int,
) -> None:  # fmt: skip
    """Colour the blocks from `first` up to `last`: the texture, times their COVERAGE and `color`.

    They must have been located, unless the level has only one texel.
    """
    is_mask, is_crisp = sampler.flags & MASK, sampler.flags & CRISP
    tint = wide_color(broadcast(swizzle(target, color) if is_mask and not is_crisp else color))
    level = int_view(texels, sampler.first_texel, sampler.pitch * sampler.height)
    if is_mask and not is_crisp and not is_one_texel(sampler):
        for block in range(first, last):
            texel = gather_listed(level, queue, TEXEL + block * LANES)
            across = spread_low_short(read(queue, ACROSS, block))
            by_row = row_weights(read(queue, DOWN, block))
            alpha = filter_mask(texel, across ^ -1, across, by_row)
            alpha = scale_shorts(alpha, read(queue, COVERAGE, block))
            write_color(queue, block, scaled(tint, alpha))
    elif is_one_texel(sampler):
        only = i64(texels[index(sampler.first_texel)])
        only = (only & 255) * 0x01010101 if is_mask else swizzle(target, only)
        flat = tinted(wide_texel(broadcast(only)), wide_color(broadcast(swizzle(target, color))))
        for block in range(first, last):
            write_color(queue, block, scaled(flat, read(queue, COVERAGE, block)))
    elif is_crisp:
        for block in range(first, last):
            nearest = gather_listed(level, queue, TEXEL + block * LANES)
            nearest = spread_top_byte(nearest << 24) if is_mask else nearest
            _write_texel(target, queue, block, wide_texel(nearest), tint)
    else:
        lower = int_view(level, sampler.pitch, len(level))
        for block in range(first, last):
            _write_texel(target, queue, block, _filter_color(level, lower, queue, block), tint)
