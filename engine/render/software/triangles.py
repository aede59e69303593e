"""Rasterises triangles, for ribbons, meshes and strips of grass."""

from tuftfx.render.software import fragments, sampling
from tuftfx.render.software.blending import broadcast, tinted, wide_texel
from tuftfx.render.software.fragments import CAPACITY, COUNT, COVERAGE, OFFSET, ROOM, TINT, U, V
from tuftfx.render.software.target import RenderTarget, clip_row, pixel_offset, swizzle
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import (
    LANES,
    Lanes,
    copy_record,
    lane_numbers,
    maximum,
    minimum,
    to_floats,
    to_ints,
)
from tuftfx.systems.kernels.types import Ints, Record, f32, f64, i64, index
from tuftfx.systems.math.vectors import ceiling, clamp


@equation
def _edge_x(upper: Record, lower: Record, y: float) -> float:
    """Where an edge crosses a scanline.

    Two triangles that share an edge compute the same x for it, so each pixel goes to one.
    """
    return f64(upper.x + (y - upper.y) * (f64(lower.x) - upper.x) / (f64(lower.y) - upper.y))


@equation
def _interpolate(a: float, b: float, c: float, weight_b: Lanes, weight_c: Lanes) -> Lanes:
    return weight_b * (b - a) + weight_c * (c - a) + a


@equation
def _color_between(a: int, b: int, c: int, weight_b: Lanes, weight_c: Lanes) -> Lanes:
    colors = broadcast(0)
    for shift in range(0, 32, 8):
        corners = f32(a >> shift & 255), f32(b >> shift & 255), f32(c >> shift & 255)
        level = _interpolate(*corners, weight_b, weight_c)
        colors |= to_ints(clamp(level, 0.0, 255.0) + 0.5) << shift
    return colors


@equation
def _list_blocks(
    target: RenderTarget, queue: Ints, a: Record, b: Record, c: Record, y: int, x: int, bottom: int
) -> tuple[int, int]:
    """Queue a triangle's blocks from pixel (x, y) until the queue is full, and say where that was.

    The corners are in order from the top. U and V are the pixel's own column and row, as integers.
    """
    count = i64(queue[COUNT])
    while y < bottom and count <= CAPACITY - LANES:
        centre_y = f64(y) + 0.5
        upper, lower = (a, b) if centre_y < b.y else (b, c)
        long, short = _edge_x(a, c, centre_y), _edge_x(upper, lower, centre_y)
        start = i64(clamp(ceiling(minimum(long, short) - 0.5), target.left, target.right))
        end = i64(clamp(ceiling(maximum(long, short) - 0.5), target.left, target.right))
        x = maximum(x, start)
        while True:  # a thin triangle misses many rows, and a branch on that could not be predicted
            queue[index(OFFSET + count)] = pixel_offset(target, x, y)
            queue[index(ROOM + count)] = target.right - x
            queue[index(U + count)], queue[index(V + count)] = x, y
            fragments.write(queue, COVERAGE, count, lane_numbers() < end - x)
            count, x = count + (x < end), x + LANES
            if x >= end or count > CAPACITY - LANES:
                break
        if x >= end:
            y, x = y + 1, 0
    queue[COUNT] = count
    return y, x


@routine
def draw_triangle(
    target: RenderTarget, texels: Ints, queue: Ints, a: Record, b: Record, c: Record
) -> None:
    """Queue the triangle of three VERTEX rows, in either winding, a scanline at a time.

    Colours and texture coordinates are interpolated on screen, by the barycentric `u` and `v`.
    """
    if b.y < a.y:
        a, b = b, a
    if c.y < b.y:
        b, c = c, b
    if b.y < a.y:
        a, b = b, a
    y, x, bottom = clip_row(target, ceiling(a.y - 0.5)), 0, clip_row(target, ceiling(c.y - 0.5))
    if y >= bottom:
        return
    a, b, c = copy_record(a), copy_record(b), copy_record(c)
    abx, aby, acx, acy = b.x - a.x, b.y - a.y, c.x - a.x, c.y - a.y
    sampler, color = sampling.read_sampler(a.paint), i64(a.paint.color)
    inverse_area = 1.0 / (abx * acy - aby * acx)
    one_color = color == b.paint.color and color == c.paint.color
    # The facets of a mesh have one texel, and no edges to fade.
    is_flat = sampling.is_one_texel(sampler)
    is_flat &= a.across == 0.0 and b.across == 0.0 and c.across == 0.0 and a.half_width >= 1.0
    is_flat &= a.half_width == b.half_width and a.half_width == c.half_width
    while y < bottom:
        first = i64(queue[COUNT])
        y, x = _list_blocks(target, queue, a, b, c, y, x, bottom)
        last = i64(queue[COUNT])
        for block in range(first, last):
            fragments.prefetch_block(target, queue, block)
            dx = to_floats(lane_numbers() + queue[index(U + block)]) + (0.5 - a.x)
            dy = f32(queue[index(V + block)]) + 0.5 - a.y
            u, v = (dx * acy - dy * acx) * inverse_area, (dy * abx - dx * aby) * inverse_area
            if not one_color:
                tint = _color_between(color, b.paint.color, c.paint.color, u, v)
                fragments.write(queue, TINT, block, tint)
            if not is_flat:
                half = maximum(_interpolate(a.half_width, b.half_width, c.half_width, u, v), 0.5)
                s = _interpolate(a.along, b.along, c.along, u, v)
                t = _interpolate(a.across, b.across, c.across, u, v) / half
                covered = sampling.coverage(sampler, s * 0.0, t, 1.0, half)
                covered &= fragments.read(queue, COVERAGE, block)
                fragments.write(queue, COVERAGE, block, covered)
                sampling.locate(queue, block, sampler, s, t)
        sampling.sample(target, texels, queue, first, last, sampler, color if one_color else -1)
        for block in range(first, first if one_color else last):
            by = wide_texel(swizzle(target, fragments.read(queue, TINT, block)))
            fragments.write_color(queue, block, tinted(by, fragments.read_color(queue, block)))
        if fragments.is_nearly_full(queue):
            fragments.flush(target, queue)
