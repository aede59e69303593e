"""Blends colours onto a target, eight neighbouring pixels of a scanline at a time.

Colours are premultiplied, and in 16-bit fixed point, so that a pixel is rounded only once.
"""

from typing import NamedTuple

from tuftfx.render.geometry.batches import FACTORS, OVER
from tuftfx.render.software.target import RenderTarget
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import (
    Lanes,
    add_bytes,
    add_shorts,
    lane_numbers,
    maximum,
    minimum,
    scale_bytes,
    scale_shorts,
    select,
    spread_high_short,
    spread_top_byte,
    to_floats,
    to_ints,
    widen_even_bytes,
    widen_odd_bytes,
)
from tuftfx.systems.kernels.types import i32, i64

_ALPHA, _RGB, _ODD = -(1 << 24), (1 << 24) - 1, -0xFF0100  # masks; _ODD is bytes 1 and 3
_HALF = 0x00800080  # half a level in each 16 bits
_ZERO, _SRC_COLOR, _SRC_ALPHA, _DST_ALPHA, _SATURATE = map(
    FACTORS.index, ("zero", "src_color", "src_alpha", "dst_alpha", "src_alpha_saturate")
)


class WideColor(NamedTuple):
    """Eight colours, with 16 bits for each channel.

    `even` has a pixel's bytes 0 and 2, which are red and blue, and `odd` has green and alpha. A
    colour that is to be blended holds 256 times each byte, but 257 times its alpha, so that alpha
    is a fraction of 65535. A texel, which multiplies such a colour, holds 257 times every byte.
    """

    even: Lanes
    odd: Lanes


@equation
def broadcast(value: int) -> Lanes:
    return lane_numbers() * 0 + value


@equation
def wide_color(colors: Lanes) -> WideColor:
    """Packed colours, ready to be blended."""
    return WideColor(colors << 8 & _ODD, widen_odd_bytes(colors) & ~255)


@equation
def wide_texel(texels: Lanes) -> WideColor:
    """Packed texels, ready to multiply a colour."""
    return WideColor(widen_even_bytes(texels), widen_odd_bytes(texels))


@equation
def packed(color: WideColor) -> Lanes:
    """The inverse of `wide_color`, rounded to nearest."""
    odd = color.odd - (color.odd >> 24 << 16)
    return (color.even + _HALF & _ODD) >> 8 | odd + _HALF & _ODD


@equation
def scaled(color: WideColor, fraction: Lanes) -> WideColor:
    """Colours times a fraction of 65535, which is in both halves of each lane."""
    return WideColor(scale_shorts(color.even, fraction), scale_shorts(color.odd, fraction))


@equation
def tinted(texel: WideColor, tint: WideColor) -> WideColor:
    return WideColor(scale_shorts(texel.even, tint.even), scale_shorts(texel.odd, tint.odd))


@equation
def mixed(a: WideColor, b: WideColor, weight: Lanes) -> WideColor:
    """Interpolate from `a` to `b`, as `weight` goes from 0 to 65535 in both halves of each lane."""
    a, b = scaled(a, weight ^ -1), scaled(b, weight)
    return WideColor(a.even + b.even, a.odd + b.odd)


@equation
def is_plain_blend(target: RenderTarget, blend: int) -> bool:
    """Whether `over_opaque` will do. That is the usual case, and has loops of its own."""
    return blend == OVER and not target.has_alpha


@equation
def with_padding(target: RenderTarget, new: Lanes, old: Lanes) -> Lanes:
    """New pixels, with any padding that the old ones had."""
    return new ^ ((new ^ old) & (_ALPHA if target.is_padded else 0))


@equation
def _over(src: WideColor, dst: WideColor) -> WideColor:
    """Porter and Duff's operator: ordinary alpha blending of premultiplied colours."""
    kept = scaled(dst, spread_high_short(src.odd) ^ -1)
    return WideColor(add_shorts(kept.even, src.even), add_shorts(kept.odd, src.odd))


@equation
def over_opaque(target: RenderTarget, src: WideColor, old: Lanes) -> Lanes:
    """The pixels of a target without alpha, once `src` lies over them."""
    even, odd = _over(src, WideColor(old << 8 & _ODD, old & _ODD))
    # Alpha's larger scale rounds it already. It needs only what the products have dropped.
    even, odd = add_shorts(even, broadcast(_HALF)), add_shorts(odd, broadcast(0x00100080))
    padding = _ALPHA if target.is_padded else 0
    return (even & _ODD) >> 8 | odd & (_ODD ^ padding) | old & padding


@equation
def add_light(src: WideColor, old: Lanes) -> Lanes:
    """`over_opaque` for colours with no alpha, which is quicker."""
    return add_bytes(old, (src.even + _HALF & _ODD) >> 8 | src.odd + 0x80 & _ODD)


@equation
def over_one_pixel(target: RenderTarget, src: int, old: int) -> int:
    """`over_opaque` for a single packed colour. It works on four 16-bit fields of one integer."""
    fields, ones = 0x00FF00FF00FF00FF, 0x0001000100010001
    wide_src = src & 0xFF00FF | (i64(src) & 0xFF00FF00) << 24
    wide_old = old & 0xFF00FF | (i64(old) & 0xFF00FF00) << 24
    kept = wide_old * (255 - (src >> 24 & 255)) + 128 * ones
    total = (kept + (kept >> 8 & fields) >> 8 & fields) + wide_src
    total = (total | (total >> 8 & ones) * 255) & fields
    return i32(with_padding(target, total | total >> 24, old))


@equation
def _premultiplied(pixels: Lanes) -> WideColor:
    return scaled(wide_color(pixels | _ALPHA), spread_top_byte(pixels))


@equation
def _unpremultiplied(color: WideColor) -> Lanes:
    """To straight alpha. That cannot hold light that covers nothing, so light raises the alpha."""
    red, blue = to_floats(color.even & 0xFFFF), to_floats(color.even >> 16)
    green, alpha = to_floats(color.odd & 0xFFFF), to_floats(color.odd >> 16) * (256.0 / 257.0)
    level = to_ints(maximum(maximum(red, green), maximum(blue, alpha))) + 128 >> 8
    level = minimum(level, 255)
    gain = (255.0 / 256.0) / to_floats(maximum(level, 1))
    red, green, blue = red * gain + 0.5, green * gain + 0.5, blue * gain + 0.5
    low = minimum(to_ints(red), 255) | minimum(to_ints(green), 255) << 8
    high = minimum(to_ints(blue), 255) | level << 8
    return low | high << 16


@equation
def over_transparent(src: WideColor, old: Lanes) -> Lanes:
    """The pixels of a target with straight alpha, once `src` lies over them."""
    is_clear = (src.even | src.odd) & ~0x007F007F == 0
    return select(is_clear, old, _unpremultiplied(_over(src, _premultiplied(old))))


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
def by_factors(target: RenderTarget, source: WideColor, old: Lanes, blend: int) -> Lanes:
    """The pixels of any target, once `source` is blended with them by any pair of factors."""
    src, dst = packed(source), packed(_premultiplied(old)) if target.has_alpha else old
    shown = dst if target.has_alpha else dst | _ALPHA
    from_src = scale_bytes(src, _blend_factor(blend >> 4, src, shown))
    from_dst = scale_bytes(dst, _blend_factor(blend & 15, src, shown))
    alpha = add_bytes(src, scale_bytes(dst, spread_top_byte(src) ^ -1)) & _ALPHA
    new = add_bytes(from_src, from_dst) & _RGB | alpha
    if target.has_alpha:
        return select(new == dst, old, _unpremultiplied(wide_color(new)))
    return with_padding(target, new, old)
