"""Segment tests against a tile map, for particles and for blades. Its unit cells are 1 wide."""

from tuftfx.systems.deflectors import shapes
from tuftfx.systems.deflectors.geometry import CellRows, Geometry
from tuftfx.systems.deflectors.shapes import NEVER, BladeSegment, Crossing, ParticleRay, no_crossing
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor, maximum, minimum
from tuftfx.systems.kernels.types import Record, f64, i64, index
from tuftfx.systems.math.vectors import absolute, ceiling, clamp


@equation
def grid_corner(grid: Record) -> Vec:
    """Where the first stored cell is. Cells are counted from there in this module."""
    return Vec(f64(grid.left), f64(grid.top), 0.0)


@equation
def _is_solid(cells: CellRows, grid: Record, column: int, row: int) -> bool:
    inside = 0 <= column < grid.width and 0 <= row < grid.height
    return bool(inside and cells[index(grid.first + row * grid.width + column)])


@equation
def is_clear_of_tiles(cells: CellRows, grid: Record, low: Vec, high: Vec) -> bool:
    """Whether a box is small, and touches no solid cell."""
    corner = grid_corner(grid)
    low, high = clamp(low - corner, -1e9, 1e9), clamp(high - corner, -1e9, 1e9)
    left, right = i64(floor(low.x)), i64(floor(high.x))
    top, bottom = i64(floor(low.y)), i64(floor(high.y))
    solid = _is_solid(cells, grid, left, top) | _is_solid(cells, grid, right, top)
    solid |= _is_solid(cells, grid, left, bottom) | _is_solid(cells, grid, right, bottom)
    return (right <= left + 1) & (bottom <= top + 1) & (not solid)


@equation
def _first_cell(at: float, speed: float, cells: int) -> int:
    """The cell at `at`. On a boundary it is the one behind: a particle born on a floor lands."""
    return i64(clamp(ceiling(at) - 1.0 if speed > 0.0 else floor(at), -1.0, cells))


@equation
def _t_at_edge(cell: int, at: float, speed: float) -> float:
    return NEVER if speed == 0.0 else (cell + (speed > 0.0) - at) / speed


@equation
def cross_tiles(geometry: Geometry, shape: Record, ray: ParticleRay) -> Crossing:
    """The particle query of a tile map: where a ray first goes from an empty cell to a solid."""
    cells, grid = geometry.cells, shape.grid
    start, step = ray.start - grid_corner(grid), ray.step
    # Only the part over the grid and its border is walked, so a long segment costs no more.
    half = Vec(0.5 * grid.width, 0.5 * grid.height, NEVER)
    over = shapes.box_span((start - Vec(half.x, half.y, 0.0)) / (half + 0.5), step / (half + 0.5))
    first, last = maximum(over.enter, 0.0), minimum(over.leave, ray.max_t)
    if not first <= last:
        return no_crossing()
    column = _first_cell(start.x + step.x * first, step.x, grid.width)
    row = _first_cell(start.y + step.y * first, step.y, grid.height)
    was_solid = _is_solid(cells, grid, column, row)
    for _ in range(grid.width + grid.height + 4):
        across, down = _t_at_edge(column, start.x, step.x), _t_at_edge(row, start.y, step.y)
        t = minimum(across, down)
        if not t <= last:
            break
        if across < down:
            column, normal = column + (1 if step.x > 0.0 else -1), Vec(-step.x, 0.0, 0.0)
        else:
            row, normal = row + (1 if step.y > 0.0 else -1), Vec(0.0, -step.y, 0.0)
        solid = _is_solid(cells, grid, column, row)
        if solid and not was_solid:
            return Crossing(maximum(t, 0.0), normal)
        was_solid = solid
    return no_crossing()


@equation
def intersect_tiles(geometry: Geometry, shape: Record, segment: BladeSegment) -> Crossing:
    """The blade query of a tile map. Each solid cell is a solid box."""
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
            if _is_solid(geometry.cells, grid, column, row):
                center = (grid_corner(grid) + Vec(column + 0.5, row + 0.5, 0.0)) * scale
                span = shapes.box_span((segment.start - center) / half, segment.step / half)
                crossing = shapes.first_inside(span, half)
                found = crossing if crossing.t < found.t else found
    return found
