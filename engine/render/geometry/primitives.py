"""Adds sprites, lines, tapers and triangles to a draw's batches. Lengths are in pixels.

Positions are rounded to grids that both renderers hold exactly, so that their pictures agree.
"""

import math
from typing import NamedTuple

from tuftfx.render.atlas import SOLID_TEXEL, find_level, is_filled, read_slot, want_level
from tuftfx.render.geometry.batches import (
    CACHED,
    CRISP,
    HARD_EDGED,
    MASK,
    PENDING,
    PIXEL,
    QUADS,
    TAPERED,
    VERTICES,
    BatchWriter,
    reserve,
)
from tuftfx.render.view import ScreenPoint, in_depth_range
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import floor, maximum, minimum
from tuftfx.systems.kernels.types import Record, f32, i64, index
from tuftfx.systems.math.vectors import clamp
from tuftfx.systems.storage.appearance import Color, pack_color

MAX_CACHED_SIZE = 128
_NUDGE_X, _NUDGE_Y = f32(1 / 64), f32(1 / 128)  # pixels
_MAX_PIXELS = f32(1e9)
_GUARD_BAND = f32(30000)
_POINT_FLAGS = MASK | CRISP | HARD_EDGED | CACHED | PIXEL


class QuadStyle(NamedTuple):
    """What fills a quad: a STYLE row, a frame of the atlas, and the colour that multiplies it."""

    style: Record
    frame: int
    color: Color


class ScreenRect(NamedTuple):
    """Where a sprite lies on screen. Its width, and the texture's x, run along (cos, sin).

    A negative width or height flips the texture. `slope` is the depth that it gains from its
    centre to its leading edge.
    """

    center: ScreenPoint
    width: float
    height: float
    cos: float
    sin: float
    slope: float


class ScreenHeading(NamedTuple):
    """The direction and the length of a segment on screen."""

    cos: float
    sin: float
    length: float


class CrossSection(NamedTuple):
    """One end of a piece of a blade, `fraction` of the way along it. `color` is from `tint`."""

    point: ScreenPoint
    fraction: float
    half_width: float
    color: int


class Corner(NamedTuple):
    """A corner of a triangle, with the fields of a VERTEX. `color` is from `tint`."""

    x: float
    y: float
    depth: float
    along: float
    across: float
    half_width: float
    color: int


class _Parallelogram(NamedTuple):
    """The shape of a QUAD."""

    center: ScreenPoint
    slope: float
    ux: float
    uy: float
    vx: float
    vy: float


@equation
def tint(style: Record, color: Color, coverage: float) -> int:
    """Pack a colour in the form that multiplies premultiplied texels. `coverage` fades it."""
    alpha = color.alpha * coverage
    scale = alpha * (1.0 / 255.0) if style.premultiplies else 1.0
    red, green, blue = color.red * scale, color.green * scale, color.blue * scale
    return pack_color(Color(red, green, blue, 0.0 if style.is_additive else alpha))


@equation
def _set_paint(
    writer: BatchWriter, paint: Record, frame: int, color: int, flags: int,
    width: float, height: float,
) -> None:  # fmt: skip
    """Choose the level of `frame` that suits a size on screen."""
    slot, columns, rows = find_level(writer.frames[index(frame)], width, height, flags & CRISP != 0)
    paint.color, paint.pitch, paint.width, paint.height = color, columns, columns, rows
    if is_filled(writer.slots, slot):
        paint.first_texel, is_mask = read_slot(writer.slots, slot)
        paint.flags = flags | MASK * is_mask
    else:
        want_level(writer.slots, slot, frame)
        paint.first_texel, paint.flags = slot, flags | PENDING


@equation
def _set_shape(quad: Record, shape: _Parallelogram) -> None:
    center, quad.slope, quad.ux, quad.uy, quad.vx, quad.vy = shape
    quad.x, quad.y, quad.depth = center.x, center.y, center.depth


@equation
def _add_quad(
    writer: BatchWriter, fill: QuadStyle, shape: _Parallelogram, coverage: float, flags: int,
    width: float, height: float,
) -> None:  # fmt: skip
    """Add a textured quad, unless it is out of view or would change no pixel."""
    center, view, style = shape.center, writer.camera[0], fill.style
    reach_x, reach_y = abs(shape.ux) + abs(shape.vx) + 1.0, abs(shape.uy) + abs(shape.vy) + 1.0
    on_screen = (
        -reach_x < center.x < view.width + reach_x and -reach_y < center.y < view.height + reach_y
    )
    color = tint(style, fill.color, coverage)
    shows = color != 0 or not style.premultiplies or style.flags & HARD_EDGED != 0
    if on_screen and in_depth_range(center) and shows:
        slot = reserve(writer, QUADS, style.blend, 1)
        if slot < len(writer.quads):
            quad = writer.quads[index(slot)]
            _set_shape(quad, shape)
            _set_paint(writer, quad.paint, fill.frame, color, flags, width, height)


@equation
def _rounded(value: float, steps: float, step: float) -> float:
    """To the nearest multiple of `step`, which is 1 / `steps`."""
    return floor(value * steps + 0.5) * step


@equation
def add_sprite(writer: BatchWriter, fill: QuadStyle, rect: ScreenRect) -> None:
    """Add a textured rectangle. One that is thinner than a pixel is a pixel wide, and fainter."""
    center, width, height, cos, sin, slope = rect
    u, v = math.copysign(0.5, width), math.copysign(0.5, height)
    width, height = abs(width), abs(height)
    if not (width > 0.0 and height > 0.0):
        return
    flags = i64(fill.style.flags)
    coverage = 1.0 if flags & CRISP else minimum(width, 1.0) * minimum(height, 1.0)
    width, height = clamp(width, 1.0, _MAX_PIXELS), clamp(height, 1.0, _MAX_PIXELS)
    if sin == 0.0 or (cos == 0.0 and flags & HARD_EDGED != 0):
        # An upright sprite snaps to a fine grid, so that the Surface renderer can reuse its pixels.
        # One with hard edges snaps to whole pixels, and does so on its side too.
        side = maximum(width, height)
        steps, step = (4.0, 0.25) if side <= 16.0 else (2.0, 0.5)
        sizes, size = 2.0 * steps, 0.5 * step
        if flags & HARD_EDGED:
            steps = step = sizes = size = 1.0
        if side <= MAX_CACHED_SIZE or flags & HARD_EDGED:
            width, height = _rounded(width, sizes, size), _rounded(height, sizes, size)
            across, down = (width, height) if sin == 0.0 else (height, width)
            x = _rounded(center.x - 0.5 * across, steps, step) + 0.5 * across
            y = _rounded(center.y - 0.5 * down, steps, step) + 0.5 * down
            center = ScreenPoint(x, y, center.depth, center.pixels_per_unit)
            flags |= CACHED if side <= MAX_CACHED_SIZE and sin == 0.0 else 0
    elif flags & HARD_EDGED:
        center = _nudged(center)
    u, v = u * width, v * height
    shape = _Parallelogram(center, slope, cos * u, sin * u, -sin * v, cos * v)
    _add_quad(writer, fill, shape, coverage, flags, width, height)


@equation
def _drawn_side(side: float, snaps: bool) -> float:
    """A rectangle's width or height, with its sign, as `add_sprite` draws it."""
    length = clamp(abs(side), 1.0, _MAX_PIXELS)
    return math.copysign(_rounded(length, 1.0, 1.0) if snaps else length, side)


@equation
def moved_by_shares(style: Record, rect: ScreenRect, across: float, down: float) -> ScreenRect:
    """A rectangle moved along its texture's x and y, by shares of the size that it is drawn at.

    So an edge that is put on a point stays there while hard edges round the size up or down.
    """
    center, width, height, cos, sin, slope = rect
    snaps = style.flags & HARD_EDGED != 0 and sin * cos == 0.0
    u, v = across * _drawn_side(width, snaps), down * _drawn_side(height, snaps)
    x, y = center.x + (cos * u - sin * v), center.y + (sin * u + cos * v)
    moved = ScreenPoint(x, y, center.depth, center.pixels_per_unit)
    return ScreenRect(moved, width, height, cos, sin, slope)


@equation
def add_whole_pose(
    writer: BatchWriter, style: Record, frame: int, color: int, center: ScreenPoint
) -> None:
    """Do as `add_sprite` would for a blade's pose that is upright, at its size, on whole pixels.

    `color` is from `tint`.
    """
    view, image = writer.camera[0], writer.frames[index(frame)]
    width, height = f32(image.width), f32(image.height)
    u, v = 0.5 * width, 0.5 * height
    on_screen = (-u < center.x) & (center.x < view.width + u)
    on_screen &= (-v < center.y) & (center.y < view.height + v)
    if on_screen & in_depth_range(center):
        slot = reserve(writer, QUADS, style.blend, 1)
        if slot < len(writer.quads):
            quad = writer.quads[index(slot)]
            flags = style.flags | (CACHED if maximum(width, height) <= MAX_CACHED_SIZE else 0)
            _set_shape(quad, _Parallelogram(center, 0.0, u, 0.0, 0.0, v))
            paint = quad.paint
            paint.color, paint.first_texel, paint.pitch = color, image.first_texel, image.width
            paint.flags, paint.width, paint.height = flags, image.width, image.height


@equation
def point_shows(view: Record, at: ScreenPoint) -> bool:
    on_screen = (at.x >= 0.0) & (at.x < view.width) & (at.y >= 0.0) & (at.y < view.height)
    return bool(on_screen & in_depth_range(at))


@equation
def set_point(quad: Record, at: ScreenPoint, color: int) -> None:
    """Make a quad the one pixel that a point lies in. `color` is from `tint`."""
    center, paint = ScreenPoint(floor(at.x) + 0.5, floor(at.y) + 0.5, at.depth, 1.0), quad.paint
    _set_shape(quad, _Parallelogram(center, 0.0, 0.5, 0.0, 0.0, 0.5))
    paint.color, paint.first_texel, paint.pitch = color, SOLID_TEXEL, 1
    paint.flags, paint.width, paint.height = _POINT_FLAGS, 1, 1


@equation
def add_point(writer: BatchWriter, style: Record, color: Color, at: ScreenPoint) -> None:
    """Add the one pixel that a point lies in, as a quad that has the PIXEL flag."""
    if point_shows(writer.camera[0], at):
        slot = reserve(writer, QUADS, style.blend, 1)
        if slot < len(writer.quads):
            set_point(writer.quads[index(slot)], at, tint(style, color, 1.0))


@equation
def _nudged(at: ScreenPoint) -> ScreenPoint:
    """Move a point off round numbers, where a hard edge would tie with pixel centres."""
    return ScreenPoint(at.x + _NUDGE_X, at.y + _NUDGE_Y, at.depth, at.pixels_per_unit)


@equation
def nudge_in_mirror(at: ScreenPoint, across: float, down: float) -> ScreenPoint:
    """Move a point so that a hard edge's nudge off round numbers goes the other way, on each axis
    whose sign is -1. Otherwise a slanted line and its mirror image step aside at other pixels."""
    x, y = at.x + (across - 1.0) * _NUDGE_X, at.y + (down - 1.0) * _NUDGE_Y
    return ScreenPoint(x, y, at.depth, at.pixels_per_unit)


@equation
def _offset(tail: ScreenPoint, head: ScreenPoint) -> tuple[float, float]:
    dx, dy = head.x - tail.x, head.y - tail.y
    return clamp(dx, -_MAX_PIXELS, _MAX_PIXELS), clamp(dy, -_MAX_PIXELS, _MAX_PIXELS)


@equation
def add_line(writer: BatchWriter, fill: QuadStyle, tail: ScreenPoint, head: ScreenPoint) -> None:
    """Add a line, as a quad that covers one pixel in each column, or in each row if it is steep."""
    if not (in_depth_range(tail) and in_depth_range(head)):
        return
    dx, dy = _offset(tail, head)
    steep, run = abs(dy) > abs(dx), maximum(abs(dx), abs(dy))
    ux, uy = (dx * (0.5 + 0.5 / run), dy * (0.5 + 0.5 / run)) if run > 1e-6 else (0.5, 0.0)
    vx, vy = (0.5, 0.0) if steep and run > 1e-6 else (0.0, 0.5)
    slope = 0.5 * (head.depth - tail.depth)
    x, y = head.x - 0.5 * dx, head.y - 0.5 * dy
    center = _nudged(ScreenPoint(x, y, head.depth - slope, head.pixels_per_unit))
    shape = _Parallelogram(center, slope, ux, uy, vx, vy)
    _add_quad(writer, fill, shape, 1.0, i64(fill.style.flags), 1.0, 1.0)


@equation
def add_taper(
    writer: BatchWriter, style: Record, tail: CrossSection, head: CrossSection,
    heading: ScreenHeading, overlap: float,
) -> None:  # fmt: skip
    """Add a piece of a blade, as a TAPERED quad that starts `overlap` pixels behind its tail."""
    view, (cos, sin, length) = writer.camera[0], heading
    u, v = 0.5 * (length + overlap), maximum(maximum(tail.half_width, head.half_width), 0.5)
    x, y, reach = head.point.x - cos * u, head.point.y - sin * u, u + v + 1.0
    if u > 1e-3 and -reach < x < view.width + reach and -reach < y < view.height + reach:
        slot = reserve(writer, QUADS, style.blend, 1)
        if slot < len(writer.quads):
            quad, slope = writer.quads[index(slot)], 0.5 * (head.point.depth - tail.point.depth)
            center = _nudged(ScreenPoint(x, y, head.point.depth - slope, 1.0))
            _set_shape(quad, _Parallelogram(center, slope, cos * u, sin * u, -sin * v, cos * v))
            paint, per_pixel = quad.paint, 65535.0 / v
            paint.color, paint.first_texel = tail.color, head.color
            paint.pitch, paint.flags = 0, style.flags | TAPERED
            paint.width = i64(clamp(tail.half_width * per_pixel, 0.0, 65535.0))
            paint.height = i64(clamp(head.half_width * per_pixel, 0.0, 65535.0))


@equation
def add_triangle(
    writer: BatchWriter, style: Record, frame: int, height: float, a: Corner, b: Corner, c: Corner
) -> None:
    """Add a textured triangle, unless it is out of view. `height` is the texture's, on screen."""
    view, flags = writer.camera[0], i64(style.flags)
    left, right = minimum(minimum(a.x, b.x), c.x), maximum(maximum(a.x, b.x), c.x)
    top, bottom = minimum(minimum(a.y, b.y), c.y), maximum(maximum(a.y, b.y), c.y)
    if not (right > 0.0 and left < view.width and bottom > 0.0 and top < view.height):
        return
    first = reserve(writer, VERTICES, style.blend, 3)
    if first + 3 <= len(writer.vertices):
        for nth, corner in enumerate((a, b, c)):
            vertex = writer.vertices[index(first + nth)]
            # Both renderers hold this grid exactly, and no corner is level with a pixel's centre.
            vertex.x = _rounded(clamp(corner.x, -_GUARD_BAND, _GUARD_BAND), 8.0, 0.125) + 1.0 / 16.0
            vertex.y = _rounded(clamp(corner.y, -_GUARD_BAND, _GUARD_BAND), 8.0, 0.125) + 1.0 / 16.0
            vertex.depth, vertex.along = corner.depth, clamp(corner.along, -0.9999, 0.9999)
            vertex.across, vertex.half_width = corner.across, corner.half_width
            _set_paint(writer, vertex.paint, frame, corner.color, flags, _MAX_PIXELS, height)


@equation
def screen_heading(tail: ScreenPoint, head: ScreenPoint) -> ScreenHeading:
    """The heading from `tail` to `head`, which is along +X if they coincide."""
    dx, dy = _offset(tail, head)
    length = math.sqrt(dx * dx + dy * dy)
    cos, sin = (dx / length, dy / length) if length > 0.0 else (1.0, 0.0)
    return ScreenHeading(cos, sin, length)
