"""Eight pixels at a time: reading a texture, and blending onto a target.

`gl/paint.frag` does the same for OpenGL. Pixels are premultiplied, with alpha in the top byte.
"""

from typing import NamedTuple

from tuftfx.render.geometry.batches import CRISP, FACTORS, HARD_EDGED, MASK, OVER
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import (
    LANES,
    Lanes,
    add_bytes,
    add_halves,
    gather,
    lane_numbers,
    load,
    load_masked,
    maximum,
    minimum,
    scale_bytes,
    scale_halves,
    select,
    spread_top_byte,
    store,
    store_masked,
    to_floats,
    to_ints,
)
from tuftfx.systems.kernels.types import Ints, Record, f32, i32
from tuftfx.systems.math.vectors import clamp

_ALPHA, _RGB, _ODD = -(1 << 24), (1 << 24) - 1, -0xFF0100
_ZERO, _SOURCE, _SOURCE_ALPHA, _TARGET_ALPHA, _SATURATE = map(
    FACTORS.index, ("zero", "src_color", "src_alpha", "dst_alpha", "src_alpha_saturate")
)


class PixelTarget(NamedTuple):
    """Pixel (x, y) is `pixels[origin + y * pitch + x]`, and only the clip may be touched.

    Attributes:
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


class Paint(NamedTuple):
    """A PAINT row, read once: the compiler cannot tell that writing pixels leaves the row alone."""

    first_texel: int
    pitch: int
    flags: int
    width: float
    height: float


@equation
def read_paint(row: Record) -> Paint:
    return Paint(row.first_texel, i32(row.pitch), i32(row.flags), f32(row.width), f32(row.height))


@equation
def is_plain(target: PixelTarget, blend: int) -> bool:
    """The usual case, which has loops of its own with nothing to decide."""
    return blend == OVER and not target.has_alpha


@equation
def pixel_centres(first: int) -> Lanes:
    return to_floats(lane_numbers() + i32(first)) + 0.5


@equation
def in_target_order(target: PixelTarget, pixels: Lanes) -> Lanes:
    if target.blue_first:
        return (pixels & _ODD) | (pixels >> 16 & 255) | (pixels & 255) << 16
    return pixels


@equation
def in_all_bytes(share: Lanes) -> Lanes:
    """A float from 0 to 255, rounded, in each byte."""
    return spread_top_byte(to_ints(share + 0.5) << 24)


@equation
def channel(pixels: Lanes, shift: int) -> Lanes:
    return to_floats(pixels >> shift & 255)


@equation
def mix_bytes(a: Lanes, b: Lanes, share: Lanes) -> Lanes:
    return add_bytes(scale_bytes(a, share ^ -1), scale_bytes(b, share))


@equation
def coverage(paint: Paint, s: Lanes, t: Lanes, half_width: Lanes, half_height: Lanes) -> Lanes:
    """How much of each pixel lies inside the edges. `s` and `t` are -1 and 1 there."""
    inside_x, inside_y = (1.0 - abs(s)) * half_width, (1.0 - abs(t)) * half_height
    if paint.flags & HARD_EDGED:
        return to_floats((inside_x > 0.0) & (inside_y > 0.0) & 1)
    return clamp(inside_x + 0.5, 0.0, 1.0) * clamp(inside_y + 0.5, 0.0, 1.0)


@equation
def _texel_at(paint: Paint, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The first of four texels, clamped to the frame, and the shares toward the others."""
    x, y = clamp(x, 0.0, paint.width - 1.0), clamp(y, 0.0, paint.height - 1.0)
    column, row = to_ints(x), to_ints(y)
    return row * paint.pitch + column + paint.first_texel, x - to_floats(column), y - to_floats(row)


@equation
def sample_mask(texels: Ints, paint: Paint, s: Lanes, t: Lanes, covered: Lanes) -> Lanes:
    """A smooth sample of a mask times `covered`, in each byte."""
    width, height = 0.5 * paint.width, 0.5 * paint.height
    place, across, down = _texel_at(paint, s * width + (width - 0.5), t * height + (height - 0.5))
    texel = gather(texels, place)
    upper = channel(texel, 0) + (channel(texel, 8) - channel(texel, 0)) * across
    lower = channel(texel, 16) + (channel(texel, 24) - channel(texel, 16)) * across
    return in_all_bytes((upper + (lower - upper) * down) * covered)


@equation
def sample(
    target: PixelTarget, texels: Ints, paint: Paint, s: Lanes, t: Lanes, covered: Lanes
) -> Lanes:
    """A sample of any texture times `covered`, in the target's order."""
    if paint.flags & (MASK | CRISP) == MASK:
        return sample_mask(texels, paint, s, t, covered)
    x, y = (s + 1.0) * (0.5 * paint.width), (t + 1.0) * (0.5 * paint.height)
    centre = -1.0 / 512.0 if paint.flags & CRISP else 0.5  # settles a tie between two texels
    place, across, down = _texel_at(paint, x - centre, y - centre)
    texel = gather(texels, place)
    if paint.flags & MASK:
        texel = spread_top_byte(texel << 24)
    elif not paint.flags & CRISP:
        share, below = in_all_bytes(across * 255.0), place + paint.pitch
        upper = mix_bytes(texel, gather(texels, place + 1), share)
        lower = mix_bytes(gather(texels, below), gather(texels, below + 1), share)
        texel = mix_bytes(upper, lower, in_all_bytes(down * 255.0))
    return in_target_order(target, scale_bytes(texel, in_all_bytes(covered * 255.0)))


@equation
def over(source: Lanes, behind: Lanes) -> Lanes:
    return add_bytes(source, scale_bytes(behind, spread_top_byte(source) ^ -1))


class Tint(NamedTuple):
    """A colour's even bytes, its odd bytes and its alpha, as 16-bit fractions."""

    even: Lanes
    odd: Lanes
    alpha: Lanes


@equation
def split_tint(color: Lanes) -> Tint:
    return Tint(color << 8 & _ODD, color & _ODD, spread_top_byte(color))


@equation
def mix_tints(a: Tint, b: Tint, share: float) -> Tint:
    toward = lane_numbers() * 0 + i32(share * 65535.0) * 0x10001
    back = toward ^ -1
    even = scale_halves(a.even | 0x800080, back) + scale_halves(b.even | 0x800080, toward)
    odd = scale_halves(a.odd | 0x800080, back) + scale_halves(b.odd | 0x800080, toward)
    return Tint(even & _ODD, odd & _ODD, spread_top_byte(odd))


@equation
def mask_over(mask: Lanes, tint: Tint, behind: Lanes) -> Lanes:
    """`over` for a tinted mask, in half the instructions and with one rounding."""
    kept, half = scale_halves(mask, tint.alpha) ^ -1, lane_numbers() * 0 + 0x800080
    even = add_halves(scale_halves(behind << 8 & _ODD, kept) + half, scale_halves(mask, tint.even))
    odd = add_halves(scale_halves(behind & _ODD, kept) + half, scale_halves(mask, tint.odd))
    return (even & _ODD) >> 8 | odd & _ODD


@equation
def _factor(code: int, source: Lanes, behind: Lanes) -> Lanes:
    """Each odd code is one minus the even code before it."""
    if code == _SATURATE:
        return spread_top_byte(minimum(source >> 24, (behind ^ -1) >> 24) << 24)
    kind = code & ~1
    value = source if kind == _SOURCE or kind == _SOURCE_ALPHA else behind
    if kind == _SOURCE_ALPHA or kind == _TARGET_ALPHA:
        value = spread_top_byte(value)
    return (value & (0 if kind == _ZERO else -1)) ^ -(code & 1)


@equation
def _straightened(pixels: Lanes) -> Lanes:
    """Straight alpha cannot hold light that covers nothing, so light raises the alpha."""
    red, green, blue = channel(pixels, 0), channel(pixels, 8), channel(pixels, 16)
    alpha = maximum(maximum(red, green), maximum(blue, channel(pixels, 24)))
    gain = 255.0 / maximum(alpha, 1.0)
    rgb = (
        to_ints(red * gain + 0.5)
        | to_ints(green * gain + 0.5) << 8
        | to_ints(blue * gain + 0.5) << 16
    )
    return rgb | to_ints(alpha) << 24


@equation
def blend_onto(
    target: PixelTarget, x: int, y: int, source: Lanes, touched: Lanes, blend: int
) -> None:
    """Blend the `touched` lanes onto eight pixels that start inside the clip at (x, y)."""
    place, fits = target.origin + y * target.pitch + x, x + LANES <= target.right
    inside = lane_numbers() < target.right - x
    old = load(target.pixels, place) if fits else load_masked(target.pixels, place, inside)
    behind = scale_bytes(old, spread_top_byte(old) | _ALPHA) if target.has_alpha else old | _ALPHA
    new = over(source, behind)
    if blend != OVER:
        from_source = scale_bytes(source, _factor(blend >> 4, source, behind))
        from_target = scale_bytes(behind, _factor(blend & 15, source, behind))
        new = (add_bytes(from_source, from_target) & _RGB) | (new & _ALPHA)
    if target.has_alpha:
        new = select(new == behind, old, _straightened(new))
    new = select(touched, new, old)
    if fits:
        store(target.pixels, place, new)
    else:
        store_masked(target.pixels, place, inside, new)
