"""Rules out, cheaply, the particles that cannot touch anything in this step."""

from tuftfx.systems.deflectors.geometry import CellRows
from tuftfx.systems.deflectors.grid import (
    NONE,
    STEP_Y,
    STEP_Z,
    HashGrid,
    deflector_of,
    first_entry,
    has_cells,
    in_tier,
    key_of_strip,
    nearest_cell,
    slot_of_members,
    tier_for,
    word_of,
)
from tuftfx.systems.deflectors.kinds import TILES
from tuftfx.systems.deflectors.sweep import DeflectorTables, skin_at, to_unit_space
from tuftfx.systems.deflectors.tiles import grid_corner
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, copy_record, floor, maximum, minimum
from tuftfx.systems.kernels.types import Ints, Record, f32, f64, i32, i64, index
from tuftfx.systems.math.vectors import box_gap, clamp, dot, largest_axis, read_vec, to_float32
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import DIMS, NEWBORN, PoolArray, axes, ints

_UNIT_SPACE_ROUNDING = 2.0**-9
"""How far `to_unit_space` can move a point, in tiles, where a shader runs it in float32."""


@equation
def _margin(a: Vec, b: Vec) -> float:
    """How near to a deflector a segment must come, if the sweep is to find a contact."""
    return 4.0 * skin_at(Vec(largest_axis(a), largest_axis(b), 0.0))


@equation
def _cells_under(level: int, row: Record, a: Vec, b: Vec) -> int:
    """Which of a level's cells a segment passes over, as a code that a vector loop can compute.

    It is 1 if they are in several strips along X, or over two wide. Otherwise it is negative, and
    holds the first cell's key and place in its strip, and a bit for each axis that spans two.
    """
    margin = 4.0 * skin_at(a)
    first = nearest_cell(row, minimum(a, b) - margin)
    last = nearest_cell(row, maximum(a, b) + margin)
    tier = tier_for(first, last)
    first = in_tier(first, tier)
    span = in_tier(last, tier) - first
    key = key_of_strip(level, tier, i32(first.x), i32(first.y), i32(first.z))
    place, spans = i32(first.x) & 31, i32(minimum(span.x + 2.0 * span.y + 4.0 * span.z, 7.0))
    is_long = (largest_axis(span) > 1.0) | (place + (spans & 1) > 31)
    return i32(1 if is_long else ~(key << 8 | place << 3 | spans))


@equation
def _filled_in_plane(grid: HashGrid, key: int, bits: int) -> int:
    """The filled cells of a strip, with those of the next along Y if a code's `bits` span that."""
    below = key + STEP_Y * (bits >> 1 & 1)
    return int(grid.filled[index(word_of(grid, key))] | grid.filled[index(word_of(grid, below))])


@equation
def _tile_range(low: float, high: float, corner: float, count: int) -> tuple[int, int]:
    """The first and last of a grid's `count` columns or rows that an interval covers."""
    first = i32(clamp(floor(low) - corner, 0.0, 2.0**30))
    last = i32(clamp(floor(high) - corner, -1.0, 2.0**30))
    return first, i32(minimum(last, i32(count - 1)))


@equation
def _tiles_under(deflector: Record, a: Vec, b: Vec, margin: float) -> int:
    """Which tiles a segment passes within `margin` of, as a code that a vector loop can compute.

    It is 0 if the segment is clear of the grid, and 1 if it is long. Otherwise it is negative, and
    holds the first cell's number, and a bit each for whether it spans two rows and two columns.
    """
    start, end = to_unit_space(deflector, f64(0.0), a), to_unit_space(deflector, f64(1.0), b)
    scale, grid = deflector.end.scale, deflector.shape.grid
    reach = margin / minimum(abs(scale.x), abs(scale.y)) + _UNIT_SPACE_ROUNDING
    low, high, corner = minimum(start, end) - reach, maximum(start, end) + reach, grid_corner(grid)
    left, right = _tile_range(low.x, high.x, corner.x, grid.width)
    top, bottom = _tile_range(low.y, high.y, corner.y, grid.height)
    code = ~(i32(top * grid.width + left) << 2 | i32(bottom - top) << 1 | i32(right - left))
    code = 1 if (right > left + 1) | (bottom > top + 1) else code
    return i32(0 if (right < left) | (bottom < top) else code)


@equation
def _any_solid(cells: CellRows, grid: Record, code: int) -> bool:
    bits = -1 - code
    upper = grid.first + (bits >> 2)
    lower, across = upper + grid.width * (bits >> 1 & 1), bits & 1
    solid = cells[index(upper)] | cells[index(upper + across)]
    return bool(solid | cells[index(lower)] | cells[index(lower + across)])


@equation
def _mark_near_cells(
    pool: PoolArray, start: int, count: int, grid: HashGrid, level: int, near: Ints
) -> None:
    x0, y0, z0 = axes(pool, c.PREVIOUS, start, count)
    x1, y1, z1 = axes(pool, c.POSITION, start, count)
    row, is_3d = copy_record(grid.levels[index(level)]), pool[DIMS] == 3
    for i in range(count):  # this one vectorises, and the next only looks cells up
        code = _cells_under(level, row, Vec(x0[i], y0[i], z0[i]), Vec(x1[i], y1[i], z1[i]))
        near[i] = near[i] if near[i] else code
    for i in range(count):
        bits = ~near[i]
        filled = _filled_in_plane(grid, bits >> 8, bits)
        if is_3d:
            filled |= _filled_in_plane(grid, (bits >> 8) + STEP_Z * (bits >> 2 & 1), bits)
        near[i] = filled >> (bits >> 3 & 31) & (1 + 2 * (bits & 1)) | (bits < 0)


@equation
def _mark_near_deflector(
    pool: PoolArray, start: int, count: int, deflector: Record, cells: CellRows, near: Ints
) -> None:
    x0, y0, z0 = axes(pool, c.PREVIOUS, start, count)
    x1, y1, z1 = axes(pool, c.POSITION, start, count)
    low, high = read_vec(deflector.low), read_vec(deflector.high)
    is_plane = deflector.shape.traits.is_infinite
    first, last = deflector.start, deflector.end
    origin = to_float32(read_vec(first.position))
    next_origin = to_float32(read_vec(last.position))
    normal = to_float32(read_vec(deflector.from_start.y) * abs(first.scale.y))
    next_normal = to_float32(read_vec(deflector.from_end.y) * abs(last.scale.y))
    rounding = f32(4.0 * (skin_at(origin) + skin_at(next_origin)))
    if deflector.shape.kind == TILES:
        tiles = copy_record(deflector)
        for i in range(count):  # this one vectorises, and the next only looks cells up
            a, b = Vec(x0[i], y0[i], z0[i]), Vec(x1[i], y1[i], z1[i])
            code = _tiles_under(tiles, a, b, _margin(a, b) + rounding)
            near[i] = near[i] if near[i] else code
        for i in range(count):
            if near[i] < 0:
                near[i] = i32(_any_solid(cells, tiles.shape.grid, near[i]))
        return
    for i in range(count):
        a, b = Vec(x0[i], y0[i], z0[i]), Vec(x1[i], y1[i], z1[i])
        if is_plane:
            before, after = dot(a - origin, normal), dot(b - next_origin, next_normal)
            gap = maximum(minimum(before, after), -maximum(before, after))
        else:
            gap = box_gap(minimum(a, b), maximum(a, b), low, high)
        near[i] |= gap <= _margin(a, b) + rounding


@equation
def mark_near(pool: PoolArray, start: int, count: int, tables: DeflectorTables, near: Ints) -> int:
    """Set `near` to non-zero for each row of a block that needs the full sweep.

    Returns how many tests that took for each row.
    """
    stuck, newborn = ints(pool, c.STUCK_TO, start, count), pool[NEWBORN] - start
    for i in range(count):
        near[i] = stuck[i] | (i >= newborn)  # a newborn starts mid-step, where poses differ
    grid, level, tests = tables.grid, 0, 0
    while True:
        link = first_entry(grid, slot_of_members(grid, level))
        if has_cells(grid.levels[index(level)]):
            _mark_near_cells(pool, start, count, grid, level, near)
            link, tests = NONE, tests + 1
        while link != NONE:
            deflector = tables.deflectors[index(deflector_of(link))]
            _mark_near_deflector(pool, start, count, deflector, tables.geometry.cells, near)
            link, tests = i64(grid.entries[index(link)].next), tests + 1
        level = i64(grid.levels[index(level)].next)
        if not level:
            return tests
