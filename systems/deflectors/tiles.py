"""Where a segment first passes from an empty cell into a solid one. Cells are 1 wide."""

from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.systems.deflectors.shapes import NEVER, Crossing, box_span, no_crossing
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor, maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f64, i64, index
from tuftfx.systems.math.vectors import ceiling, clamp

CellRows: TypeAlias = Annotated[Array, ArrayType(np.bool_)]


@equation
def grid_corner(grid: Record) -> Vec:
    """Where the first stored cell is. Cells are counted from there in this module."""
    return Vec(f64(grid.left), f64(grid.top), 0.0)


@equation
def is_solid(cells: CellRows, grid: Record, column: int, row: int) -> bool:
    inside = 0 <= column < grid.width and 0 <= row < grid.height
    return bool(inside and cells[index(grid.first + row * grid.width + column)])


@equation
def is_in_the_open(cells: CellRows, grid: Record, low: Vec, high: Vec) -> bool:
    """Whether a box is small, and touches no solid cell."""
    low, high = low - grid_corner(grid), high - grid_corner(grid)
    left, right = i64(floor(clamp(low.x, -1e9, 1e9))), i64(floor(clamp(high.x, -1e9, 1e9)))
    top, bottom = i64(floor(clamp(low.y, -1e9, 1e9))), i64(floor(clamp(high.y, -1e9, 1e9)))
    solid = is_solid(cells, grid, left, top) | is_solid(cells, grid, right, top)
    solid |= is_solid(cells, grid, left, bottom) | is_solid(cells, grid, right, bottom)
    return (right <= left + 1) & (bottom <= top + 1) & (not solid)


@equation
def _first_cell(at: float, speed: float, cells: int) -> int:
    """On a boundary it is the cell behind, so that a particle born on a floor lands on it."""
    return i64(clamp(ceiling(at) - 1.0 if speed > 0.0 else floor(at), -1.0, cells))


@equation
def _share_at_edge(cell: int, at: float, speed: float) -> float:
    return NEVER if speed == 0.0 else (cell + (speed > 0.0) - at) / speed


@equation
def cross_tiles(cells: CellRows, grid: Record, start: Vec, step: Vec, reach: float) -> Crossing:
    start = start - grid_corner(grid)
    # Only the part over the grid and its border is walked, so a long segment costs no more.
    half = Vec(0.5 * grid.width, 0.5 * grid.height, NEVER)
    over = box_span((start - Vec(half.x, half.y, 0.0)) / (half + 0.5), step / (half + 0.5))
    first, last = maximum(over.enter, 0.0), minimum(over.leave, reach)
    if not first <= last:
        return no_crossing()
    column = _first_cell(start.x + step.x * first, step.x, grid.width)
    row = _first_cell(start.y + step.y * first, step.y, grid.height)
    was_solid = is_solid(cells, grid, column, row)
    for _ in range(grid.width + grid.height + 4):
        across, down = _share_at_edge(column, start.x, step.x), _share_at_edge(row, start.y, step.y)
        share = minimum(across, down)
        if not share <= last:
            break
        if across < down:
            column, normal = column + (1 if step.x > 0.0 else -1), Vec(-step.x, 0.0, 0.0)
        else:
            row, normal = row + (1 if step.y > 0.0 else -1), Vec(0.0, -step.y, 0.0)
        solid = is_solid(cells, grid, column, row)
        if solid and not was_solid:
            return Crossing(maximum(share, 0.0), normal)
        was_solid = solid
    return no_crossing()
