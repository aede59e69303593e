"""Rules out, cheaply, the particles that cannot touch anything in this step."""

from tuftfx.systems.deflectors.geometry import CellRows
from tuftfx.systems.deflectors.grid import cell_of
from tuftfx.systems.deflectors.kinds import TILES
from tuftfx.systems.deflectors.sweep import DeflectorTables, skin_at, to_unit_space
from tuftfx.systems.deflectors.tiles import grid_corner
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, copy_record, floor, maximum, minimum
from tuftfx.systems.kernels.types import Ints, Record, f32, f64, i32, index
from tuftfx.systems.math.vectors import box_gap, dot, largest_axis, read_vec, to_float32
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import NEWBORN, PoolArray, axes, ints


@equation
def _any_in_cells(grid: Record, lists: Ints, low: Vec, high: Vec) -> bool:
    """Whether a box's cells list any deflector. One that spans many rows is assumed to."""
    (x0, y0, z0), (x1, y1, z1) = cell_of(grid, low), cell_of(grid, high)
    lower, upper = (z0 * grid.height + y0) * grid.width, (z0 * grid.height + y1) * grid.width
    listed = lists[index(lower + x1 + 1)] - lists[index(lower + x0)]
    listed += lists[index(upper + x1 + 1)] - lists[index(upper + x0)]
    return bool((listed > 0) | (y1 > y0 + 1) | (z1 > z0))


@equation
def _tiles_under(deflector: Record, a: Vec, b: Vec) -> int:
    """Which tiles a segment passes over, as a code that a vector loop can compute.

    It is 0 if the segment is clear of the grid, and 1 if it is long. Otherwise it is negative, and
    holds the first cell's number, and a bit each for whether it spans two rows and two columns.
    """
    start, end = to_unit_space(deflector, f64(0.0), a), to_unit_space(deflector, f64(1.0), b)
    scale, grid = deflector.end.scale, deflector.shape.grid
    margin = 2.0 * skin_at(a) / minimum(abs(scale.x), abs(scale.y))
    low = minimum(start, end) - margin - grid_corner(grid)
    high = maximum(start, end) + margin - grid_corner(grid)
    width, height = f64(grid.width), f64(grid.height)
    left, right = floor(maximum(low.x, 0.0)), floor(minimum(high.x, width - 1.0))
    top, bottom = floor(maximum(low.y, 0.0)), floor(minimum(high.y, height - 1.0))
    code = -1.0 - 4.0 * (top * width + left) - 2.0 * (bottom - top) - (right - left)
    code = f64(1.0) if (right > left + 1.0) | (bottom > top + 1.0) else code
    return i32(f64(0.0) if (right < left) | (bottom < top) else code)


@equation
def _any_solid(cells: CellRows, grid: Record, code: int) -> bool:
    bits = -1 - code
    upper = grid.first + (bits >> 2)
    lower, across = upper + grid.width * (bits >> 1 & 1), bits & 1
    solid = cells[index(upper)] | cells[index(upper + across)]
    return bool(solid | cells[index(lower)] | cells[index(lower + across)])


@equation
def mark_near(pool: PoolArray, start: int, count: int, tables: DeflectorTables, near: Ints) -> None:
    """Set `near` to non-zero for each row of a block that needs the full sweep."""
    grid, lists = tables.grid.layout[0], tables.grid.lists
    x0, y0, z0 = axes(pool, c.PREVIOUS, start, count)
    x1, y1, z1 = axes(pool, c.POSITION, start, count)
    stuck, newborn = ints(pool, c.STUCK_TO, start, count), pool[NEWBORN] - start
    for i in range(count):
        near[i] = stuck[i] | (i >= newborn)  # a newborn starts mid-step, where poses differ
    for i in range(count if grid.cells else 0):
        a, b = Vec(x0[i], y0[i], z0[i]), Vec(x1[i], y1[i], z1[i])
        margin = 2.0 * skin_at(a)
        near[i] |= _any_in_cells(grid, lists, minimum(a, b) - margin, maximum(a, b) + margin)

    for place in range(lists[grid.cells], lists[grid.cells + 1]):
        deflector = tables.deflectors[lists[place]]
        low, high = read_vec(deflector.low), read_vec(deflector.high)
        is_plane = deflector.shape.traits.is_infinite
        first, last = deflector.start, deflector.end
        origin = to_float32(read_vec(first.position))
        next_origin = to_float32(read_vec(last.position))
        normal = to_float32(read_vec(deflector.from_start.y) * abs(first.scale.y))
        next_normal = to_float32(read_vec(deflector.from_end.y) * abs(last.scale.y))
        rounding = f32(4.0 * (skin_at(origin) + skin_at(next_origin)))
        if deflector.shape.kind == TILES:
            tiles, cells = copy_record(deflector), tables.geometry.cells
            for i in range(count):  # this one vectorises, and the next only looks cells up
                code = _tiles_under(tiles, Vec(x0[i], y0[i], z0[i]), Vec(x1[i], y1[i], z1[i]))
                near[i] = near[i] if near[i] else code
            for i in range(count):
                if near[i] < 0:
                    near[i] = i32(_any_solid(cells, tiles.shape.grid, near[i]))
            continue
        for i in range(count):
            a, b = Vec(x0[i], y0[i], z0[i]), Vec(x1[i], y1[i], z1[i])
            margin = 4.0 * skin_at(Vec(largest_axis(a), largest_axis(b), 0.0)) + rounding
            if is_plane:
                before, after = dot(a - origin, normal), dot(b - next_origin, next_normal)
                gap = maximum(minimum(before, after), -maximum(before, after))
            else:
                gap = box_gap(minimum(a, b), maximum(a, b), low, high)
            near[i] |= gap <= margin
