"""Rasterises points: quads that have the PIXEL flag, and so need no sampling."""

from tuftfx.render.geometry.batches import PIXEL, Quads
from tuftfx.render.software.blending import over_one_pixel, with_padding
from tuftfx.render.software.target import RenderTarget, pixel_offset, swizzle
from tuftfx.systems.kernels import routine
from tuftfx.systems.kernels.primitives import minimum, prefetch
from tuftfx.systems.kernels.types import Ints, i32, i64, index

_LOOKAHEAD = 64


@routine
def draw_points(target: RenderTarget, quads: Quads, first: int, last: int, scratch: Ints) -> int:
    """Blend some points from `first` on, before `last`, and return the first that is left.

    The blend must be a plain one. Those inside the clip are listed first, as the processor could
    not predict a branch on that, and so that each pixel can be fetched before it is needed.
    """
    room = len(scratch) // 2 - _LOOKAHEAD
    offsets, colors = scratch, scratch[len(scratch) // 2 :]
    width, height = index(target.right - target.left), index(target.bottom - target.top)
    last, count = minimum(last, first + room), 0
    while first < last and quads[index(first)].paint.flags & PIXEL:
        quad = quads[index(first)]
        prefetch(quads, first + _LOOKAHEAD)
        x, y = i64(quad.x), i64(quad.y)
        offsets[index(count)], colors[index(count)] = pixel_offset(target, x, y), quad.paint.color
        count += (index(x - target.left) < width) & (index(y - target.top) < height)
        first += 1
    for i in range(count):
        colors[index(i)] = swizzle(target, colors[index(i)])
    for i in range(minimum(count, _LOOKAHEAD)):
        prefetch(target.pixels, i64(offsets[index(i)]))
    for i in range(count):
        prefetch(target.pixels, i64(offsets[index(i + _LOOKAHEAD)]))
        at, color = index(offsets[index(i)]), i64(colors[index(i)])
        if color >> 24 == -1:
            target.pixels[at] = i32(with_padding(target, color, i64(target.pixels[at])))
        else:
            target.pixels[at] = over_one_pixel(target, color, i64(target.pixels[at]))
    return first
