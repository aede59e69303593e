"""Rasterises triangles, for ribbons, meshes and strips of grass."""

from tuftfx.render.software.shading import (
    RenderTarget,
    blend_onto,
    clip_row,
    coverage,
    pixel_centres,
    read_sampler,
    sample,
    swizzle,
)
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import (
    LANES,
    Lanes,
    lane_numbers,
    maximum,
    minimum,
    scale_bytes,
    to_ints,
)
from tuftfx.systems.kernels.types import Ints, Record, f32, f64, i64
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
def draw_triangle(
    target: RenderTarget, texels: Ints, a: Record, b: Record, c: Record, blend: int
) -> None:
    """Draw the triangle of three VERTEX rows, in either winding, a scanline at a time.

    Colours and texture coordinates are interpolated on screen, by the barycentric `u` and `v`.
    """
    if b.y < a.y:
        a, b = b, a
    if c.y < b.y:
        b, c = c, b
    if b.y < a.y:
        a, b = b, a
    abx, aby, acx, acy = b.x - a.x, b.y - a.y, c.x - a.x, c.y - a.y
    sampler = read_sampler(a.paint)
    inverse_area = 1.0 / (abx * acy - aby * acx)
    one_color = a.paint.color == b.paint.color and a.paint.color == c.paint.color
    # The facets of a mesh have one texel and no edges to fade, so they sample it once.
    is_flat = sampler.width == 1.0 and sampler.height == 1.0
    is_flat &= a.across == 0.0 and b.across == 0.0 and c.across == 0.0 and a.half_width >= 1.0
    is_flat &= a.half_width == b.half_width and a.half_width == c.half_width
    zeros = pixel_centres(0) * 0.0
    flat_texel = sample(target, texels, sampler, zeros, zeros, zeros + 1.0)
    top = clip_row(target, ceiling(a.y - 0.5))
    for y in range(top, clip_row(target, ceiling(c.y - 0.5))):
        centre_y = f64(y) + 0.5
        long = _edge_x(a, c, centre_y)
        short = _edge_x(a, b, centre_y) if centre_y < b.y else _edge_x(b, c, centre_y)
        span_start = i64(clamp(ceiling(minimum(long, short) - 0.5), target.left, target.right))
        span_end = i64(clamp(ceiling(maximum(long, short) - 0.5), target.left, target.right))
        for x in range(span_start, span_end, LANES):
            dx, dy = pixel_centres(x) - a.x, f32(centre_y) - a.y
            u, v = (dx * acy - dy * acx) * inverse_area, (dy * abx - dx * aby) * inverse_area
            tint = lane_numbers() * 0 + (a.paint.color if one_color else 0)
            for shift in range(0, 0 if one_color else 32, 8):
                at_a, at_b = f32(a.paint.color >> shift & 255), f32(b.paint.color >> shift & 255)
                level = _interpolate(at_a, at_b, f32(c.paint.color >> shift & 255), u, v)
                tint |= to_ints(clamp(level, 0.0, 255.0) + 0.5) << shift
            texel, touched = flat_texel, lane_numbers() < span_end - x
            if not is_flat:
                half = maximum(_interpolate(a.half_width, b.half_width, c.half_width, u, v), 0.5)
                s = _interpolate(a.along, b.along, c.along, u, v)
                t = _interpolate(a.across, b.across, c.across, u, v) / half
                covered = coverage(sampler, s * 0.0, t, 1.0, half)
                texel = sample(target, texels, sampler, s, t, covered)
                touched = touched & (covered > 0.0)
            source = scale_bytes(texel, swizzle(target, tint))
            blend_onto(target, x, y, source, touched, blend)
