"""The pixels that the software renderer draws into."""

from typing import NamedTuple

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Ints, i64
from tuftfx.systems.math.vectors import clamp


class RenderTarget(NamedTuple):
    """The 32-bit pixels that are drawn into, and the clip rectangle within them.

    Attributes:
        pixels, origin, pitch: Pixel (x, y) is `pixels[origin + y * pitch + x]`.
        left, top, right, bottom: Only pixels in here may be touched. The last two are exclusive.
        blue_first: Blue is the lowest byte, and not red.
        has_alpha: The top byte is straight alpha. Otherwise the pixels count as opaque.
        is_padded: The top byte is no channel at all, and must stay as it is: a colour key is
            compared with the whole pixel. An opaque target's alpha channel is blended as by a blit.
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
    is_padded: bool


@equation
def pixel_offset(target: RenderTarget, x: int, y: int) -> int:
    return target.origin + y * target.pitch + x


@equation
def clip_row(target: RenderTarget, y: float) -> int:
    """The scanline at `y`, or the nearer end of the clip rectangle."""
    return i64(clamp(y, target.top, target.bottom))


@equation
def swizzle(target: RenderTarget, color: int) -> int:
    """An RGBA colour, or `Lanes` of them, in the target's order of channels."""
    swapped = color & -0xFF0100 | color >> 16 & 255 | (color & 255) << 16
    return swapped if target.blue_first else color
