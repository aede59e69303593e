"""Poses the deflectors for a step, and sorts them into a uniform grid for particles to look up."""

import math
from typing import Annotated, NamedTuple

from tuftfx.systems.deflectors.table import DeflectorRows
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, floor, maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Ints, Record, f32, f64, i64
from tuftfx.systems.math.pose import (
    Pose,
    read_pose,
    rotate,
    same_pose,
    same_rotation,
    to_world,
    write_pose,
)
from tuftfx.systems.math.vectors import (
    VEC,
    absolute,
    clamp,
    dot,
    largest_axis,
    length,
    read_vec,
    same,
    to_float32,
    to_float64,
    write_vec,
)
from tuftfx.systems.storage.heap import record_type
from tuftfx.systems.storage.pose_history import TrackRows

GRID = record_type(low=VEC, cells_per_unit=VEC, last_cell=VEC, width="i4", height="i4", cells="i4")

_TOO_FEW_FOR_CELLS = 4
_MAX_CELLS_PER_DEFLECTOR = 32
_MAX_CELLS_COVERED = 64
_UNBOUNDED = f32(1e17)


class UniformGrid(NamedTuple):
    """Which deflectors overlap each cell.

    Attributes:
        layout: One GRID row. With few deflectors it has no cells.
        lists: Where each cell's list starts, and then the lists. The list after the last cell's
            holds the deflectors that are too large for cells, which every particle is tested with.
    """

    layout: Annotated[Array, ArrayType(GRID)]
    lists: Ints


def max_list_length(deflectors: int) -> int:
    """The length of `UniformGrid.lists` that this many deflectors can need."""
    return deflectors * (_MAX_CELLS_PER_DEFLECTOR + _MAX_CELLS_COVERED) + 8


@equation
def cell_of(grid: Record, point: Vec) -> tuple[int, int, int]:
    """The cell that holds a point. Points beyond the grid belong to its outermost cells."""
    place = (point - read_vec(grid.low)) * read_vec(grid.cells_per_unit)
    cell = minimum(maximum(place, 0.0), read_vec(grid.last_cell))
    return i64(cell.x), i64(cell.y), i64(cell.z)


@equation
def _shape_pose(pose: Pose, fit: Record) -> Pose:
    """An entity's pose as the float64 pose of its unit shape."""
    axis, w = to_float64(pose.axis), f64(pose.w)
    size = math.sqrt(dot(axis, axis) + w * w)
    exact = Pose(to_float64(pose.position), axis / size, w / size, to_float64(pose.scale))
    center = to_world(exact, read_vec(fit.center))
    return Pose(center, exact.axis, exact.w, exact.scale * read_vec(fit.half))


@equation
def _rotated_half_extent(pose: Pose, half: Vec) -> Vec:
    """Half the extent of the axis-aligned box around a rotated one."""
    size = half * pose.scale
    x, y = rotate(pose, Vec(size.x, 0.0, 0.0)), rotate(pose, Vec(0.0, size.y, 0.0))
    z = rotate(pose, Vec(0.0, 0.0, size.z))
    return absolute(x) + absolute(y) + absolute(z)


@equation
def _write_matrix(record: Record, pose: Pose) -> None:
    write_vec(record.x, rotate(pose, Vec(1.0, 0.0, 0.0)) / pose.scale.x)
    write_vec(record.y, rotate(pose, Vec(0.0, 1.0, 0.0)) / pose.scale.y)
    write_vec(record.z, rotate(pose, Vec(0.0, 0.0, 1.0)) / pose.scale.z)


@equation
def _pose_and_bound(deflector: Record, tracks: TrackRows, dims: int) -> None:
    shape, track = deflector.shape, tracks[deflector.track]
    start = _shape_pose(read_pose(track.start), deflector.last_fit)
    end = _shape_pose(read_pose(track.end), shape.fit)
    write_pose(deflector.start, start)
    write_pose(deflector.end, end)
    _write_matrix(deflector.from_start, start)
    _write_matrix(deflector.from_end, end)
    deflector.last_fit = shape.fit
    deflector.moving = not same_pose(start, end)

    axes = Vec(1.0, 1.0, f32(dims - 2))
    center, half = read_vec(shape.extent.center), read_vec(shape.extent.half) * axes
    first, last = to_world(start, center), to_world(end, center)
    reach = maximum(_rotated_half_extent(start, half), _rotated_half_extent(end, half))
    if not same_rotation(start, end):  # on the way it may point anywhere
        first, last, far = start.position, end.position, absolute(center) + half
        reach = reach * 0.0 + maximum(length(far * start.scale), length(far * end.scale))
    if not same(start.scale, end.scale):
        reach = reach * 2.0
    farthest = maximum(largest_axis(first), largest_axis(last))
    margin = 1e-5 * (farthest + minimum(largest_axis(reach), 1e6))
    low, high = minimum(first, last) - reach - margin, maximum(first, last) + reach + margin
    write_vec(deflector.low, to_float32(clamp(low * axes, -1e19, 1e19)))
    write_vec(deflector.high, to_float32(clamp(high * axes, -1e19, 1e19)))


@equation
def _choose_cells(deflectors: DeflectorRows, grid: Record) -> None:
    """Fit the grid to the bounded deflectors, with cells about half the size of a typical one."""
    low = Vec(_UNBOUNDED, _UNBOUNDED, _UNBOUNDED)
    high, bounded, log_size_sum = -low, 0, f32(0.0)
    for nth in range(len(deflectors)):
        near, far = read_vec(deflectors[nth].low), read_vec(deflectors[nth].high)
        if largest_axis(far - near) < _UNBOUNDED:
            low, high, bounded = minimum(low, near), maximum(high, far), bounded + 1
            log_size_sum += f32(math.log(maximum(largest_axis(far - near), 1e-9)))
    counts, side = Vec(0.0, 0.0, 0.0), 1.0
    if bounded > _TOO_FEW_FOR_CELLS:
        side = 0.5 * f32(math.exp(log_size_sum / f32(bounded)))
        while True:
            spans = (high - low) / side
            counts = Vec(floor(spans.x), floor(spans.y), floor(spans.z)) + 1.0
            if counts.x * counts.y * counts.z <= _MAX_CELLS_PER_DEFLECTOR * bounded:
                break
            side *= 1.25
    write_vec(grid.low, low)
    write_vec(grid.cells_per_unit, Vec(1.0, 1.0, 1.0) / side)
    write_vec(grid.last_cell, maximum(counts - 1.0, 0.0))
    grid.width, grid.height, grid.cells = counts.x, counts.y, counts.x * counts.y * counts.z


@kernel
def place_deflectors(
    deflectors: DeflectorRows, tracks: TrackRows, dims: int, uniform_grid: UniformGrid
) -> None:
    """Pose each deflector for this step, and sort them into the grid."""
    grid, lists = uniform_grid.layout[0], uniform_grid.lists
    for nth in range(len(deflectors)):
        _pose_and_bound(deflectors[nth], tracks, dims)
    _choose_cells(deflectors, grid)

    for cell in range(grid.cells + 2):
        lists[cell] = 0
    for filling in (False, True):  # count each list, then fill each from its end
        for nth in range(len(deflectors) - 1, -1, -1):
            x0, y0, z0 = cell_of(grid, read_vec(deflectors[nth].low))
            x1, y1, z1 = cell_of(grid, read_vec(deflectors[nth].high))
            covered = (x1 - x0 + 1) * (y1 - y0 + 1) * (z1 - z0 + 1)
            if not grid.cells or covered > _MAX_CELLS_COVERED:
                x0, x1, y0, y1, z0, z1 = i64(grid.cells), i64(grid.cells), 0, 0, 0, 0
            for z in range(z0, z1 + 1):
                for y in range(y0, y1 + 1):
                    for x in range(x0, x1 + 1):
                        cell = (z * grid.height + y) * grid.width + x
                        lists[cell] += -1 if filling else 1
                        if filling:
                            lists[lists[cell]] = nth
        if not filling:
            lists[0] += grid.cells + 2
            for cell in range(1, grid.cells + 2):
                lists[cell] += lists[cell - 1]
