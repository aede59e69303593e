"""The pixel stage of the software renderer: texture sampling, coverage and blending.

Each function works on `Lanes`, which are eight neighbouring pixels of a scanline. Pixels are
premultiplied, with alpha in the top byte. The texture coordinates `s` and `t` run from -1 to 1
across a primitive. `opengl/shade.frag` samples in the same way for OpenGL.
"""

from typing import NamedTuple

from tuftfx.render.geometry.batches import CRISP, FACTORS, HARD_EDGED, MASK, OVER
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import (
    LANES,
    Lanes,
    add_bytes,
    add_shorts,
    gather,
    lane_numbers,
    load,
    load_masked,
    maximum,
    minimum,
    scale_bytes,
    scale_shorts,
    select,
    spread_top_byte,
    store,
    store_masked,
    to_floats,
    to_ints,
)
from tuftfx.systems.kernels.types import Ints, Record, f32, i32, i64
from tuftfx.systems.math.vectors import clamp

_ALPHA, _RGB, _ODD = -(1 << 24), (1 << 24) - 1, -0xFF0100  # masks; _ODD is bytes 1 and 3
_ZERO, _SRC_COLOR, _SRC_ALPHA, _DST_ALPHA, _SATURATE = map(
    FACTORS.index, ("zero", "src_color", "src_alpha", "dst_alpha", "src_alpha_saturate")
)


class RenderTarget(NamedTuple):
    """The 32-bit pixels that are drawn into, and the clip rectangle within them.

    Attributes:
        pixels, origin, pitch: Pixel (x, y) is `pixels[origin + y * pitch + x]`.
        left, top, right, bottom: Only pixels in here may be touched. The last two are exclusive.
        blue_first: Blue is the lowest byte, and not red.
        has_alpha: The top byte is straight alpha, and not padding.
    """

    pixels: Ints
    origin: int
    pitch: int
    left: int
    top: int
    right: int
    bottom: int
    blue_first: bool
    has_alpha: bool


class MipSampler(NamedTuple):
    """The mip level in the atlas that a primitive samples, and the flags that say how.

    It is copied out of the primitive once, as the compiler cannot tell that writing pixels leaves
    the primitive alone. Sizes are in texels.
    """

    first_texel: int
    pitch: int
    flags: int
    width: float
    height: float


@equation
def read_sampler(row: Record) -> MipSampler:
    return MipSampler(
        row.first_texel, i32(row.pitch), i32(row.flags), f32(row.width), f32(row.height)
    )


@equation
def has_fast_blend(target: RenderTarget, blend: int) -> bool:
    """Whether this is the usual case, which has loops of its own with nothing to decide."""
    return blend == OVER and not target.has_alpha


@equation
def pixel_offset(target: RenderTarget, x: int, y: int) -> int:
    return target.origin + y * target.pitch + x


@equation
def clip_row(target: RenderTarget, y: float) -> int:
    """The scanline at `y`, or the nearer end of the clip rectangle."""
    return i64(clamp(y, target.top, target.bottom))


@equation
def pixel_centres(first: int) -> Lanes:
    """The x of the centres of eight pixels, from column `first` on."""
    return to_floats(lane_numbers() + i32(first)) + 0.5


@equation
def swizzle(target: RenderTarget, pixels: Lanes) -> Lanes:
    """RGBA pixels in the target's order of channels."""
    if target.blue_first:
        return (pixels & _ODD) | (pixels >> 16 & 255) | (pixels & 255) << 16
    return pixels


@equation
def splat_byte(value: Lanes) -> Lanes:
    """A float from 0 to 255, rounded, in all four bytes of its lane."""
    return spread_top_byte(to_ints(value + 0.5) << 24)


@equation
def channel(pixels: Lanes, shift: int) -> Lanes:
    """The byte that lies `shift` bits up in each pixel, as a float from 0 to 255."""
    return to_floats(pixels >> shift & 255)


@equation
def mix_bytes(a: Lanes, b: Lanes, weight: Lanes) -> Lanes:
    """Interpolate each byte from `a` to `b`, as that byte of `weight` goes from 0 to 255."""
    return add_bytes(scale_bytes(a, weight ^ -1), scale_bytes(b, weight))


@equation
def coverage(
    sampler: MipSampler, s: Lanes, t: Lanes, half_width: Lanes, half_height: Lanes
) -> Lanes:
    """The fraction of each pixel that lies inside a quad, whose half sizes are in pixels."""
    inside_x, inside_y = (1.0 - abs(s)) * half_width, (1.0 - abs(t)) * half_height
    if sampler.flags & HARD_EDGED:
        return to_floats((inside_x > 0.0) & (inside_y > 0.0) & 1)
    return clamp(inside_x + 0.5, 0.0, 1.0) * clamp(inside_y + 0.5, 0.0, 1.0)


@equation
def _texel_at(sampler: MipSampler, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The first of a bilinear sample's four texels, clamped to the level, and two weights."""
    x, y = clamp(x, 0.0, sampler.width - 1.0), clamp(y, 0.0, sampler.height - 1.0)
    column, row = to_ints(x), to_ints(y)
    offset = row * sampler.pitch + column + sampler.first_texel
    return offset, x - to_floats(column), y - to_floats(row)


@equation
def sample_mask(texels: Ints, sampler: MipSampler, s: Lanes, t: Lanes, covered: Lanes) -> Lanes:
    """A bilinear sample of a mask, times the coverage, in all four bytes."""
    width, height = 0.5 * sampler.width, 0.5 * sampler.height
    x, y = s * width + (width - 0.5), t * height + (height - 0.5)
    offset, weight_x, weight_y = _texel_at(sampler, x, y)
    texel = gather(texels, offset)
    upper = channel(texel, 0) + (channel(texel, 8) - channel(texel, 0)) * weight_x
    lower = channel(texel, 16) + (channel(texel, 24) - channel(texel, 16)) * weight_x
    return splat_byte((upper + (lower - upper) * weight_y) * covered)


@equation
def sample(
    target: RenderTarget, texels: Ints, sampler: MipSampler, s: Lanes, t: Lanes, covered: Lanes
) -> Lanes:
    """A sample of any texture, times the coverage, in the target's order of channels."""
    if sampler.flags & (MASK | CRISP) == MASK:
        return sample_mask(texels, sampler, s, t, covered)
    x, y = (s + 1.0) * (0.5 * sampler.width), (t + 1.0) * (0.5 * sampler.height)
    centre = -1.0 / 512.0 if sampler.flags & CRISP else 0.5  # settles a tie between two texels
    offset, weight_x, weight_y = _texel_at(sampler, x - centre, y - centre)
    texel = gather(texels, offset)
    if sampler.flags & MASK:
        texel = spread_top_byte(texel << 24)
    elif not sampler.flags & CRISP:
        weight, below = splat_byte(weight_x * 255.0), offset + sampler.pitch
        upper = mix_bytes(texel, gather(texels, offset + 1), weight)
        lower = mix_bytes(gather(texels, below), gather(texels, below + 1), weight)
        texel = mix_bytes(upper, lower, splat_byte(weight_y * 255.0))
    return swizzle(target, scale_bytes(texel, splat_byte(covered * 255.0)))


@equation
def over(src: Lanes, dst: Lanes) -> Lanes:
    """Porter and Duff's operator: ordinary alpha blending of premultiplied pixels."""
    return add_bytes(src, scale_bytes(dst, spread_top_byte(src) ^ -1))


class Tint(NamedTuple):
    """A colour ready for `blend_mask`: its even bytes, odd bytes and alpha, as 16-bit fractions."""

    even: Lanes
    odd: Lanes
    alpha: Lanes


@equation
def split_tint(color: Lanes) -> Tint:
    return Tint(color << 8 & _ODD, color & _ODD, spread_top_byte(color))


@equation
def mix_tints(a: Tint, b: Tint, t: float) -> Tint:
    """Interpolate from `a` to `b`, as `t` goes from 0 to 1."""
    weight_b = lane_numbers() * 0 + i32(t * 65535.0) * 0x10001
    weight_a = weight_b ^ -1
    even = scale_shorts(a.even | 0x800080, weight_a) + scale_shorts(b.even | 0x800080, weight_b)
    odd = scale_shorts(a.odd | 0x800080, weight_a) + scale_shorts(b.odd | 0x800080, weight_b)
    return Tint(even & _ODD, odd & _ODD, spread_top_byte(odd))


@equation
def blend_mask(target: RenderTarget, offset: int, mask: Lanes, tint: Tint) -> None:
    """Blend a tinted mask onto eight pixels, which must all be inside the clip.

    It is `over` for a target without alpha, in half the instructions and with one rounding.
    """
    dst = load(target.pixels, offset)
    keep, rounding = scale_shorts(mask, tint.alpha) ^ -1, lane_numbers() * 0 + 0x800080
    even = add_shorts(scale_shorts(dst << 8 & _ODD, keep) + rounding, scale_shorts(mask, tint.even))
    odd = add_shorts(scale_shorts(dst & _ODD, keep) + rounding, scale_shorts(mask, tint.odd))
    store(target.pixels, offset, (even & _ODD) >> 8 | odd & _ODD)


@equation
def _blend_factor(code: int, src: Lanes, dst: Lanes) -> Lanes:
    """The value of one of the blend FACTORS. Each odd code is one minus the code before it."""
    if code == _SATURATE:
        return spread_top_byte(minimum(src >> 24, (dst ^ -1) >> 24) << 24)
    kind = code & ~1
    value = src if kind == _SRC_COLOR or kind == _SRC_ALPHA else dst
    if kind == _SRC_ALPHA or kind == _DST_ALPHA:
        value = spread_top_byte(value)
    return (value & (0 if kind == _ZERO else -1)) ^ -(code & 1)


@equation
def _unpremultiplied(pixels: Lanes) -> Lanes:
    """To straight alpha. That cannot hold light that covers nothing, so light raises the alpha."""
    red, green, blue = channel(pixels, 0), channel(pixels, 8), channel(pixels, 16)
    alpha = maximum(maximum(red, green), maximum(blue, channel(pixels, 24)))
    gain = 255.0 / maximum(alpha, 1.0)
    low = to_ints(red * gain + 0.5) | to_ints(green * gain + 0.5) << 8
    return low | to_ints(blue * gain + 0.5) << 16 | to_ints(alpha) << 24


@equation
def blend_onto(
    target: RenderTarget, x: int, y: int, src: Lanes, touched: Lanes, blend: int
) -> None:
    """Blend the `touched` lanes onto eight pixels that start inside the clip at (x, y).

    This is the general path: for any blend and any target, and up to the clip's right edge.
    """
    offset, fits = pixel_offset(target, x, y), x + LANES <= target.right
    inside = lane_numbers() < target.right - x
    old = load(target.pixels, offset) if fits else load_masked(target.pixels, offset, inside)
    dst = scale_bytes(old, spread_top_byte(old) | _ALPHA) if target.has_alpha else old | _ALPHA
    new = over(src, dst)
    if blend != OVER:
        from_src = scale_bytes(src, _blend_factor(blend >> 4, src, dst))
        from_dst = scale_bytes(dst, _blend_factor(blend & 15, src, dst))
        new = (add_bytes(from_src, from_dst) & _RGB) | (new & _ALPHA)
    if target.has_alpha:
        new = select(new == dst, old, _unpremultiplied(new))
    new = select(touched, new, old)
    if fits:
        store(target.pixels, offset, new)
    else:
        store_masked(target.pixels, offset, inside, new)
