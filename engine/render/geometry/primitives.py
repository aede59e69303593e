"""Adds sprites, lines, tapers and triangles to a canvas, on grids that both renderers hold."""

import math
from typing import NamedTuple

from tuftfx.render.atlas import level_for
from tuftfx.render.geometry.batches import (
    CACHED,
    CRISP,
    HARD_EDGED,
    MASK,
    QUADS,
    TAPERED,
    VERTICES,
    BatchWriter,
    claim,
)
from tuftfx.render.view import ScreenPoint, in_depth
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import floor, maximum, minimum
from tuftfx.systems.kernels.types import Record, f32, i64, index
from tuftfx.systems.math.vectors import clamp
from tuftfx.systems.storage.appearance import Color, pack_color

MAX_CACHED_SIZE = 64
_FARTHEST = f32(1e9)
_GUARD = f32(30000)


class QuadStyle(NamedTuple):
    style: Record
    frame: int
    color: Color


class Corner(NamedTuple):
    x: float
    y: float
    depth: float
    along: float
    across: float
    half_width: float
    color: int


@equation
def shaded(style: Record, color: Color, coverage: float) -> int:
    """A colour as it multiplies premultiplied texels."""
    alpha = color.alpha * coverage
    share = alpha * (1.0 / 255.0) if style.premultiplies else 1.0
    red, green, blue = color.red * share, color.green * share, color.blue * share
    return pack_color(Color(red, green, blue, 0.0 if style.glows else alpha))


@equation
def _set_paint(
    paint: Record, frame: Record, color: int, flags: int, width: float, height: float
) -> None:
    if flags & CRISP:
        width = height = _FARTHEST
    left, columns = level_for(width, frame.width)
    top, rows = level_for(height, frame.height)
    paint.color, paint.first_texel = color, frame.first_texel + top * frame.pitch + left
    paint.pitch, paint.flags = frame.pitch, flags | (MASK if frame.is_mask else 0)
    paint.width, paint.height = columns, rows


@equation
def _add_quad(
    canvas: BatchWriter, brush: QuadStyle, coverage: float, flags: int, center: ScreenPoint, slope: float,
    ux: float, uy: float, vx: float, vy: float, width: float, height: float,
) -> None:  # fmt: skip
    reach_x, reach_y, view = abs(ux) + abs(vx) + 1.0, abs(uy) + abs(vy) + 1.0, canvas.camera
    on_screen = (
        -reach_x < center.x < view.width + reach_x and -reach_y < center.y < view.height + reach_y
    )
    color = shaded(brush.style, brush.color, coverage)
    shows = color != 0 or not brush.style.premultiplies or brush.style.flags & HARD_EDGED != 0
    if on_screen and in_depth(center) and shows:
        place = claim(canvas, QUADS, brush.style.blend, 1)
        if place < len(canvas.quads):
            quad = canvas.quads[index(place)]
            quad.x, quad.y, quad.depth, quad.slope = center.x, center.y, center.depth, slope
            quad.ux, quad.uy, quad.vx, quad.vy = ux, uy, vx, vy
            _set_paint(quad.paint, canvas.frames[index(brush.frame)], color, flags, width, height)


@equation
def _rounded(value: float, steps: float, step: float) -> float:
    """To the nearest multiple of `step`, which is 1 / `steps`."""
    return floor(value * steps + 0.5) * step


@equation
def add_sprite(
    canvas: BatchWriter,
    brush: QuadStyle,
    center: ScreenPoint,
    width: float,
    height: float,
    cos: float,
    sin: float,
) -> None:
    """The texture's x runs along (cos, sin). What is thinner than a pixel is drawn fainter."""
    add_sloping_sprite(canvas, brush, center, 0.0, width, height, cos, sin)


@equation
def add_sloping_sprite(
    canvas: BatchWriter, brush: QuadStyle, center: ScreenPoint, slope: float,
    width: float, height: float, cos: float, sin: float,
) -> None:  # fmt: skip
    if not (width > 0.0 and height > 0.0):
        return
    flags = i64(brush.style.flags)
    coverage = 1.0 if flags & CRISP else minimum(width, 1.0) * minimum(height, 1.0)
    width, height = clamp(width, 1.0, _FARTHEST), clamp(height, 1.0, _FARTHEST)
    if sin == 0.0 and cos > 0.0:
        # An upright sprite snaps to a fine grid, so that the Surface renderer can reuse its pixels.
        side = maximum(width, height)
        steps, step = (4.0, 0.25) if side <= 16.0 else (2.0, 0.5)
        sizes, size = 2.0 * steps, 0.5 * step
        if flags & HARD_EDGED:
            steps = step = sizes = size = 1.0
        if side <= MAX_CACHED_SIZE or flags & HARD_EDGED:
            width, height = _rounded(width, sizes, size), _rounded(height, sizes, size)
            x = _rounded(center.x - 0.5 * width, steps, step) + 0.5 * width
            y = _rounded(center.y - 0.5 * height, steps, step) + 0.5 * height
            center = ScreenPoint(x, y, center.depth, center.pixels_per_unit)
            flags |= CACHED if side <= MAX_CACHED_SIZE else 0
    elif flags & HARD_EDGED:
        center = _nudged(center)
    u, v = 0.5 * width, 0.5 * height
    _add_quad(
        canvas, brush, coverage, flags, center, slope,
        cos * u, sin * u, -sin * v, cos * v, width, height,
    )  # fmt: skip


@equation
def _nudged(spot: ScreenPoint) -> ScreenPoint:
    """Hard edges at round numbers would pass through pixel centres, and leave a tie."""
    return ScreenPoint(spot.x + 1.0 / 64.0, spot.y + 1.0 / 128.0, spot.depth, spot.pixels_per_unit)


@equation
def _apart(tail: ScreenPoint, head: ScreenPoint) -> tuple[float, float]:
    dx, dy = head.x - tail.x, head.y - tail.y
    return clamp(dx, -_FARTHEST, _FARTHEST), clamp(dy, -_FARTHEST, _FARTHEST)


@equation
def add_line(canvas: BatchWriter, brush: QuadStyle, tail: ScreenPoint, head: ScreenPoint) -> None:
    """One pixel in each column, or in each row if it is steep."""
    if not (in_depth(tail) and in_depth(head)):
        return
    dx, dy = _apart(tail, head)
    steep, run = abs(dy) > abs(dx), maximum(abs(dx), abs(dy))
    ux, uy = (dx * (0.5 + 0.5 / run), dy * (0.5 + 0.5 / run)) if run > 1e-6 else (0.5, 0.0)
    vx, vy = (0.5, 0.0) if steep and run > 1e-6 else (0.0, 0.5)
    slope = 0.5 * (head.depth - tail.depth)
    middle = ScreenPoint(
        head.x - 0.5 * dx, head.y - 0.5 * dy, head.depth - slope, head.pixels_per_unit
    )
    center, flags = _nudged(middle), i64(brush.style.flags)
    _add_quad(canvas, brush, 1.0, flags, center, slope, ux, uy, vx, vy, 1.0, 1.0)


@equation
def add_taper(
    canvas: BatchWriter, style: Record, tail: ScreenPoint, head: ScreenPoint, cos: float, sin: float, span: float,
    overlap: float, tail_half: float, head_half: float, tail_color: int, head_color: int,
) -> None:  # fmt: skip
    """A piece of a blade, along (cos, sin). It starts `overlap` pixels behind its tail."""
    view, u, v = canvas.camera, 0.5 * (span + overlap), maximum(maximum(tail_half, head_half), 0.5)
    x, y, reach = head.x - cos * u, head.y - sin * u, u + v + 1.0
    if u > 1e-3 and -reach < x < view.width + reach and -reach < y < view.height + reach:
        place = claim(canvas, QUADS, style.blend, 1)
        if place < len(canvas.quads):
            quad, slope = canvas.quads[index(place)], 0.5 * (head.depth - tail.depth)
            center = _nudged(ScreenPoint(x, y, head.depth - slope, 1.0))
            quad.x, quad.y, quad.depth, quad.slope = center.x, center.y, center.depth, slope
            quad.ux, quad.uy, quad.vx, quad.vy = cos * u, sin * u, -sin * v, cos * v
            paint, per_pixel = quad.paint, 65535.0 / v
            paint.color, paint.first_texel = tail_color, head_color
            paint.pitch, paint.flags = 0, style.flags | TAPERED
            paint.width = i64(clamp(tail_half * per_pixel, 0.0, 65535.0))
            paint.height = i64(clamp(head_half * per_pixel, 0.0, 65535.0))


@equation
def add_triangle(
    canvas: BatchWriter,
    style: Record,
    frame: int,
    flags: int,
    width: float,
    a: Corner,
    b: Corner,
    c: Corner,
) -> None:
    """`width` is the texture's height on screen, in pixels."""
    view = canvas.camera
    left, right = minimum(minimum(a.x, b.x), c.x), maximum(maximum(a.x, b.x), c.x)
    top, bottom = minimum(minimum(a.y, b.y), c.y), maximum(maximum(a.y, b.y), c.y)
    if not (right > 0.0 and left < view.width and bottom > 0.0 and top < view.height):
        return
    place = claim(canvas, VERTICES, style.blend, 3)
    if place + 3 <= len(canvas.vertices):
        for nth, corner in enumerate((a, b, c)):
            vertex = canvas.vertices[index(place + nth)]
            # Both renderers hold this grid exactly, and no corner is level with a pixel's centre.
            vertex.x = _rounded(clamp(corner.x, -_GUARD, _GUARD), 8.0, 0.125) + 1.0 / 16.0
            vertex.y = _rounded(clamp(corner.y, -_GUARD, _GUARD), 8.0, 0.125) + 1.0 / 16.0
            vertex.depth, vertex.along = corner.depth, clamp(corner.along, -0.9999, 0.9999)
            vertex.across, vertex.half_width = corner.across, corner.half_width
            _set_paint(
                vertex.paint, canvas.frames[index(frame)], corner.color, flags, _FARTHEST, width
            )


@equation
def screen_heading(tail: ScreenPoint, head: ScreenPoint) -> tuple[float, float, float]:
    """The cosine, the sine and the length of a segment in the picture."""
    dx, dy = _apart(tail, head)
    span = math.sqrt(dx * dx + dy * dy)
    return (dx / span, dy / span, span) if span > 0.0 else (1.0, 0.0, span)
