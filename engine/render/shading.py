"""Eight pixels at a time: reading a texture, and blending onto a target.

`gl/paint.frag` does the same for OpenGL. Pixels are premultiplied, with alpha in the top byte.
"""

from typing import NamedTuple

from tuftfx.render.batches import CRISP, FACTORS, HARD_EDGED, MASK, OVER
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import (
    LANES,
    Lanes,
    add_bytes,
    gather,
    greater,
    lane_numbers,
    lesser,
    load,
    load_masked,
    scale_bytes,
    select,
    spread_top_byte,
    store,
    store_masked,
    to_floats,
    to_ints,
)
from tuftfx.systems.kernels.types import Ints, Record, f32
from tuftfx.systems.maths import clamp

_ALPHA, _RGB = -(1 << 24), (1 << 24) - 1
_ZERO, _SOURCE, _SOURCE_ALPHA, _TARGET_ALPHA, _SATURATE = map(
    FACTORS.index, ("zero", "src_color", "src_alpha", "dst_alpha", "src_alpha_saturate")
)


class Target(NamedTuple):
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


@equation
def in_target_order(target: Target, pixels: Lanes) -> Lanes:
    if target.blue_first:
        return (pixels & -0xFF0100) | (pixels >> 16 & 255) | (pixels & 255) << 16
    return pixels


@equation
def in_all_bytes(share: Lanes) -> Lanes:
    """A float from 0 to 255, rounded, in each byte."""
    return spread_top_byte(to_ints(share + 0.5) << 24)


@equation
def channel(pixels: Lanes, shift: int) -> Lanes:
    return to_floats(pixels >> shift & 255)


@equation
def _mix_bytes(a: Lanes, b: Lanes, share: Lanes) -> Lanes:
    return add_bytes(scale_bytes(a, share ^ -1), scale_bytes(b, share))


@equation
def coverage(paint: Record, s: Lanes, t: Lanes, half_width: Lanes, half_height: Lanes) -> Lanes:
    """How much of each pixel lies inside the edges. `s` and `t` are -1 and 1 there."""
    inside_x, inside_y = (1.0 - abs(s)) * half_width, (1.0 - abs(t)) * half_height
    if paint.flags & HARD_EDGED:
        return to_floats((inside_x > 0.0) & (inside_y > 0.0) & 1)
    return clamp(inside_x + 0.5, 0.0, 1.0) * clamp(inside_y + 0.5, 0.0, 1.0)


@equation
def sample(
    target: Target, texels: Ints, paint: Record, s: Lanes, t: Lanes, covered: Lanes
) -> Lanes:
    """A bilinear sample that is clamped to its frame, times `covered`, in the target's order."""
    width, height, pitch = f32(paint.width), f32(paint.height), paint.pitch
    x, y = (s + 1.0) * (0.5 * width), (t + 1.0) * (0.5 * height)
    if paint.flags & CRISP:
        x, y = (
            to_floats(to_ints(clamp(x, 0.0, width))) + 0.5,
            to_floats(to_ints(clamp(y, 0.0, height))) + 0.5,
        )
    x, y = clamp(x - 0.5, 0.0, width - 1.0), clamp(y - 0.5, 0.0, height - 1.0)
    column, row = to_ints(x), to_ints(y)
    across, down = x - to_floats(column), y - to_floats(row)
    place = row * pitch + column + paint.first_texel
    texel = gather(texels, place)
    if paint.flags & MASK:
        upper = channel(texel, 0) + (channel(texel, 8) - channel(texel, 0)) * across
        lower = channel(texel, 16) + (channel(texel, 24) - channel(texel, 16)) * across
        return in_all_bytes((upper + (lower - upper) * down) * covered)
    if not paint.flags & CRISP:
        share = in_all_bytes(across * 255.0)
        upper = _mix_bytes(texel, gather(texels, place + 1), share)
        lower = _mix_bytes(gather(texels, place + pitch), gather(texels, place + pitch + 1), share)
        texel = _mix_bytes(upper, lower, in_all_bytes(down * 255.0))
    return in_target_order(target, scale_bytes(texel, in_all_bytes(covered * 255.0)))


@equation
def over(source: Lanes, behind: Lanes) -> Lanes:
    return add_bytes(source, scale_bytes(behind, spread_top_byte(source) ^ -1))


@equation
def _factor(code: int, source: Lanes, behind: Lanes) -> Lanes:
    """Each odd code is one minus the even code before it."""
    if code == _SATURATE:
        return spread_top_byte(lesser(source >> 24, (behind ^ -1) >> 24) << 24)
    kind = code & ~1
    value = source if kind == _SOURCE or kind == _SOURCE_ALPHA else behind
    if kind == _SOURCE_ALPHA or kind == _TARGET_ALPHA:
        value = spread_top_byte(value)
    return (value & (0 if kind == _ZERO else -1)) ^ -(code & 1)


@equation
def _straightened(pixels: Lanes) -> Lanes:
    """Straight alpha cannot hold light that covers nothing, so light raises the alpha."""
    red, green, blue = channel(pixels, 0), channel(pixels, 8), channel(pixels, 16)
    alpha = greater(greater(red, green), greater(blue, channel(pixels, 24)))
    gain = 255.0 / greater(alpha, 1.0)
    rgb = (
        to_ints(red * gain + 0.5)
        | to_ints(green * gain + 0.5) << 8
        | to_ints(blue * gain + 0.5) << 16
    )
    return rgb | to_ints(alpha) << 24


@equation
def blend_onto(target: Target, x: int, y: int, source: Lanes, touched: Lanes, blend: int) -> None:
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
