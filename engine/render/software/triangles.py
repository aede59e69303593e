"""Rasterises triangles."""

from tuftfx.render.software.shading import (
    PixelTarget,
    blend_onto,
    coverage,
    in_target_order,
    pixel_centres,
    read_paint,
    sample,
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
def _edge_at(upper: Record, lower: Record, y: float) -> float:
    """Two triangles that share an edge compute the same x for it, so each pixel goes to one."""
    return f64(upper.x + (y - upper.y) * (f64(lower.x) - upper.x) / (f64(lower.y) - upper.y))


@equation
def _mix(a: float, b: float, c: float, toward_b: Lanes, toward_c: Lanes) -> Lanes:
    return toward_b * (b - a) + toward_c * (c - a) + a


@equation
def draw_triangle(
    target: PixelTarget, texels: Ints, a: Record, b: Record, c: Record, blend: int
) -> None:
    if b.y < a.y:
        a, b = b, a
    if c.y < b.y:
        b, c = c, b
    if b.y < a.y:
        a, b = b, a
    abx, aby, acx, acy = b.x - a.x, b.y - a.y, c.x - a.x, c.y - a.y
    paint = read_paint(a.paint)
    per_area = 1.0 / (abx * acy - aby * acx)
    one_color = a.paint.color == b.paint.color and a.paint.color == c.paint.color
    # The facets of a mesh have one texel and no edges to fade, so they sample it once.
    is_flat = paint.width == 1.0 and paint.height == 1.0
    is_flat &= a.across == 0.0 and b.across == 0.0 and c.across == 0.0 and a.half_width >= 1.0
    is_flat &= a.half_width == b.half_width and a.half_width == c.half_width
    middles = pixel_centres(0) * 0.0
    flat = sample(target, texels, paint, middles, middles, middles + 1.0)
    top = i64(clamp(ceiling(a.y - 0.5), target.top, target.bottom))
    for y in range(top, i64(clamp(ceiling(c.y - 0.5), target.top, target.bottom))):
        middle = f64(y) + 0.5
        long = _edge_at(a, c, middle)
        short = _edge_at(a, b, middle) if middle < b.y else _edge_at(b, c, middle)
        first = i64(clamp(ceiling(minimum(long, short) - 0.5), target.left, target.right))
        last = i64(clamp(ceiling(maximum(long, short) - 0.5), target.left, target.right))
        for x in range(first, last, LANES):
            dx, dy = pixel_centres(x) - a.x, f32(middle) - a.y
            u, v = (dx * acy - dy * acx) * per_area, (dy * abx - dx * aby) * per_area
            tint = lane_numbers() * 0 + (a.paint.color if one_color else 0)
            for shift in range(0, 0 if one_color else 32, 8):
                at_a, at_b = f32(a.paint.color >> shift & 255), f32(b.paint.color >> shift & 255)
                level = _mix(at_a, at_b, f32(c.paint.color >> shift & 255), u, v)
                tint |= to_ints(clamp(level, 0.0, 255.0) + 0.5) << shift
            texel, touched = flat, lane_numbers() < last - x
            if not is_flat:
                half = maximum(_mix(a.half_width, b.half_width, c.half_width, u, v), 0.5)
                s = _mix(a.along, b.along, c.along, u, v)
                t = _mix(a.across, b.across, c.across, u, v) / half
                covered = coverage(paint, s * 0.0, t, 1.0, half)
                texel = sample(target, texels, paint, s, t, covered)
                touched = touched & (covered > 0.0)
            source = scale_bytes(texel, in_target_order(target, tint))
            blend_onto(target, x, y, source, touched, blend)
