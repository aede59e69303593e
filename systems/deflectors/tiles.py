"""Segment tests against a tile map, for particles and for blades. Its unit cells are 1 wide.

A tile is the part of its cell that lies behind one straight surface, or else the whole cell.
"""

from typing import NamedTuple

from tuftfx.components.tile_legend import HEIGHT_STEPS
from tuftfx.systems.deflectors import shapes
from tuftfx.systems.deflectors.geometry import DROP_BITS, INVERTED, ONE_WAY, TRANSPOSED, Geometry
from tuftfx.systems.deflectors.shapes import (
    NEVER,
    BladeSegment,
    Crossing,
    ParticleRay,
    Span,
    no_crossing,
)
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor, maximum, minimum
from tuftfx.systems.kernels.types import Record, f64, i64, index
from tuftfx.systems.math.vectors import absolute, ceiling, clamp, length

EMPTY, BLOCK = -1, 0
"""The codes of the two cells that have no surface of their own."""

_OUTSIDE, _ON_SURFACE, _INSIDE = range(3)
_DROP_MASK = (1 << DROP_BITS) - 1
_ROUNDING = 1e-10 * HEIGHT_STEPS
"""A point within this depth of a surface is on it, so that tiles meet with no crack or step."""

_PLATFORM_DEPTH = 1 / 32
"""How thick a blade finds a one-way platform, as a fraction of its segment's way through it.

It is more than the untested base of a blade, so that one which is rooted there cannot lie in it.
"""


class _Surface(NamedTuple):
    """A point of a cell lies `x * point.x + y * point.y + offset` deep, in `HEIGHT_STEPS`."""

    x: float
    y: float
    offset: float


@equation
def grid_corner(grid: Record) -> Vec:
    """Where the first stored cell is. Cells are counted from there in this module."""
    return Vec(f64(grid.left), f64(grid.top), 0.0)


@equation
def _has_tile(geometry: Geometry, grid: Record, column: int, row: int) -> bool:
    inside = 0 <= column < grid.width and 0 <= row < grid.height
    return bool(inside and geometry.cells[index(grid.first + row * grid.width + column)])


@equation
def tile_code(geometry: Geometry, grid: Record, column: int, row: int) -> int:
    """The code of the tile in any cell, in the grid or not."""
    if not _has_tile(geometry, grid, column, row):
        return i64(EMPTY)
    if not grid.first_code:
        return i64(BLOCK)
    return i64(geometry.codes[index(grid.first_code + row * grid.width + column)])


@equation
def _surface(code: int) -> _Surface:
    first, last = code & _DROP_MASK, code >> DROP_BITS & _DROP_MASK
    along, across = first - last, -HEIGHT_STEPS if code & INVERTED else HEIGHT_STEPS
    x, y = across if code & TRANSPOSED else along, along if code & TRANSPOSED else across
    return _Surface(f64(x), f64(y), f64((HEIGHT_STEPS if code & INVERTED else 0) - first))


@equation
def _depth(surface: _Surface, point: Vec, column: int, row: int) -> float:
    return surface.x * (point.x - column) + surface.y * (point.y - row) + surface.offset


@equation
def is_clear_of_tiles(geometry: Geometry, grid: Record, low: Vec, high: Vec) -> bool:
    """Whether a box is small, and touches no tile. It can be a single point."""
    corner = grid_corner(grid)
    low, high = clamp(low - corner, -1e9, 1e9), clamp(high - corner, -1e9, 1e9)
    left, right = i64(floor(low.x)), i64(floor(high.x))
    top, bottom = i64(floor(low.y)), i64(floor(high.y))
    is_clear, column, row = (right <= left + 1) & (bottom <= top + 1), left, top
    if not grid.first_code:  # the branches of the loop would slow stuck particles by a quarter
        filled = _has_tile(geometry, grid, left, top) | _has_tile(geometry, grid, right, top)
        filled |= _has_tile(geometry, grid, left, bottom) | _has_tile(geometry, grid, right, bottom)
        return is_clear & (not filled)
    while is_clear and row <= bottom:
        code = tile_code(geometry, grid, column, row)
        is_clear = code == EMPTY
        if code > BLOCK:
            surface, half = _surface(code), (high - low) * 0.5
            depth = _depth(surface, low + half, column, row)
            reach = abs(surface.x) * half.x + abs(surface.y) * half.y
            is_clear = (abs(depth) if code & ONE_WAY else -depth) > reach
        column, row = left if column == right else column + 1, row + (column == right)
    return is_clear


@equation
def _first_cell(at: float, speed: float, cells: int) -> int:
    """The cell at `at`. On a boundary it is the one behind: a particle born on a floor lands."""
    return i64(clamp(ceiling(at) - 1.0 if speed > 0.0 else floor(at), -1.0, cells))


@equation
def _t_at_edge(cell: int, at: float, speed: float) -> float:
    return NEVER if speed == 0.0 else (cell + (speed > 0.0) - at) / speed


@equation
def _side_at(depth: float, rounding: float) -> int:
    return i64(depth >= -rounding) + i64(depth > rounding)


@equation
def _edge_crossing(t: float, step: Vec, is_side: bool) -> Crossing:
    return Crossing(maximum(t, 0.0), Vec(-step.x, 0.0, 0.0) if is_side else Vec(0.0, -step.y, 0.0))


@equation
def cross_tiles(geometry: Geometry, shape: Record, ray: ParticleRay) -> Crossing:
    """The particle query of a tile map: where a ray first goes from open space into a tile.

    It walks from cell to cell, and compares the side that it is on at each end of each.
    """
    grid = shape.grid
    start, step = ray.start - grid_corner(grid), ray.step
    # Only the part over the grid and its border is walked, so a long segment costs no more.
    half = Vec(0.5 * grid.width, 0.5 * grid.height, NEVER)
    over = shapes.box_span((start - Vec(half.x, half.y, 0.0)) / (half + 0.5), step / (half + 0.5))
    t, last = maximum(over.enter, 0.0), minimum(over.leave, ray.max_t)
    if not t <= last:
        return no_crossing()
    column = _first_cell(start.x + step.x * t, step.x, grid.width)
    row = _first_cell(start.y + step.y * t, step.y, grid.height)
    side, came_across = i64(_INSIDE), False  # so that the first cell's edge stops nothing
    for _ in range(grid.width + grid.height + 5):
        code = tile_code(geometry, grid, column, row)
        if code == BLOCK and side != _INSIDE:
            return _edge_crossing(t, step, came_across)
        across, down = _t_at_edge(column, start.x, step.x), _t_at_edge(row, start.y, step.y)
        next_t, leaves = minimum(across, down), i64(_INSIDE if code == BLOCK else _OUTSIDE)
        if code > BLOCK:
            surface, end_t = _surface(code), minimum(next_t, last)
            depth = _depth(surface, start, column, row)
            rate = surface.x * step.x + surface.y * step.y
            rounding = _ROUNDING + 1e-14 * abs(depth)
            enters = _side_at(depth + rate * t, rounding)
            leaves = _side_at(depth + rate * end_t, rounding)
            if rate > 0.0 and enters != _INSIDE and leaves != _OUTSIDE:
                t = maximum(clamp(-depth / rate, t, end_t), 0.0)
                return Crossing(t, Vec(-surface.x, -surface.y, 0.0))
            if code & ONE_WAY:
                leaves = i64(_OUTSIDE)
            elif enters > side:
                return _edge_crossing(t, step, came_across)
        t, side, came_across = next_t, leaves, across < down
        if not t <= last:
            break
        if came_across:
            column += 1 if step.x > 0.0 else -1
        else:
            row += 1 if step.y > 0.0 else -1
    return no_crossing()


@equation
def _span_behind(code: int, depth: float, rate: float, gap: float, normal: Vec) -> Span:
    """Where a blade is within `gap` of what lies behind a surface. It is `depth + rate * t` in."""
    enter, leave = f64(-NEVER), f64(NEVER)
    if rate > 0.0:
        enter = -(depth + gap) / rate
        leave = _PLATFORM_DEPTH - depth / rate if code & ONE_WAY else leave
    elif code & ONE_WAY or depth + gap < 0.0:
        leave = f64(-NEVER)
    elif rate < 0.0:
        leave = -(depth + gap) / rate
    return Span(enter, normal, leave, normal)


@equation
def intersect_tiles(geometry: Geometry, shape: Record, segment: BladeSegment) -> Crossing:
    """The blade query of a tile map. A one-way tile blocks only a segment that heads into it."""
    grid, scale = shape.grid, segment.scale
    found, half = no_crossing(), absolute(scale) * 0.5 + segment.gap
    half = Vec(half.x, half.y, shapes.HUGE_HALF)
    start, end = segment.start / scale, (segment.start + segment.step) / scale
    margin = absolute(segment.gap / scale)
    low = minimum(start, end) - margin - grid_corner(grid)
    high = maximum(start, end) + margin - grid_corner(grid)
    left, top = i64(clamp(low.x, 0.0, grid.width)), i64(clamp(low.y, 0.0, grid.height))
    for row in range(top, i64(clamp(floor(high.y) + 1.0, 0.0, grid.height))):
        for column in range(left, i64(clamp(floor(high.x) + 1.0, 0.0, grid.width))):
            code = tile_code(geometry, grid, column, row)
            if code != EMPTY:
                center = (grid_corner(grid) + Vec(column + 0.5, row + 0.5, 0.0)) * scale
                span = shapes.box_span((segment.start - center) / half, segment.step / half)
                if code != BLOCK:
                    surface = _surface(code)
                    depth = _depth(surface, start - grid_corner(grid), column, row)
                    inward = Vec(surface.x / scale.x, surface.y / scale.y, 0.0)
                    rate = inward.x * segment.step.x + inward.y * segment.step.y
                    gap = segment.gap * length(inward)
                    behind = _span_behind(code, depth, rate, gap, -inward * half)
                    span = shapes.overlap(span, behind)
                crossing = shapes.first_inside(span, half)
                found = crossing if crossing.t < found.t else found
    return found
