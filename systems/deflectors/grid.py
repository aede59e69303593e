"""A hierarchical hash grid, in which particles look up the deflectors near them.

Cells are hashed into buckets, so the grid has no bounds, and where one deflector is listed depends
on no other. Most are in the *usual level*, whose cells are about half as wide as a typical
deflector. One that is far larger or smaller is in another level: each has cells eight times as wide
as the last. A fast particle would cross many fine cells, so each level also lists its deflectors in
two *tiers* of wider cells.
"""

from typing import Annotated, NamedTuple

import numpy as np

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor, maximum, minimum, wrapping_product
from tuftfx.systems.kernels.types import Array, ArrayType, Ints, Record, f32, i32, i64, index, u32
from tuftfx.systems.math.vectors import VEC, axes_of, clamp, largest_axis, read_vec, same, write_vec
from tuftfx.systems.storage.heap import record_type

LEVEL = record_type(cells_per_unit=VEC, low=VEC, high=VEC, members="i4", next="i4")
"""Level 0 has no cells, and takes deflectors of any size.

`low` and `high` bound all that it has held since it was last empty, so that a fast particle far
outside searches few cells. `next` is the next level that has members, or 0.
"""

ENTRY = record_type(code="i4", next="i4", previous="i4")
"""A link in a bucket's list, which says that a deflector is in a cell.

Its `code` is the cell's *slot*, which is the number of a bit in `HashGrid.filled`, and then three
bits from `later_axes` for the cell's place among the deflector's.
"""

NONE = -1
TOO_FEW_FOR_CELLS = 4
"""It is quicker to test so many members of a level one by one than to look up its cells."""

STRIP = 32
"""So many cells along X are a *strip*, which has one key, and one word of `HashGrid.filled`."""

_KEY_BITS = 23
# Fractions that spread the strips of any region evenly over the keys: Roberts's R4 sequence.
_STEP_X, STEP_Y, STEP_Z, _STEP_TIER = (int(2**_KEY_BITS / 1.16730398**n) | 1 for n in (1, 2, 3, 4))

_UNBOUNDED = f32(1e17)  # a deflector of this size, such as an infinite plane, is in no cell
_LEVELS, _USUAL_LEVEL, _TIERS = 24, 12, 3
_MAX_CELL_NUMBER = f32(2**30)
_BUCKETS_PER_DEFLECTOR = 32
_MAX_BUCKET_BITS = 22  # so that an entry's code is a positive int32
# The most cells that a deflector can cover in each tier. The worst box is 16 by 2 by 2 in tier 0.
_MAX_IN_TIER_0, _MAX_IN_TIER_1, _MAX_IN_TIER_2 = 64, 20, 8
ENTRIES_PER_DEFLECTOR = _MAX_IN_TIER_0 + _MAX_IN_TIER_1 + _MAX_IN_TIER_2 + 1
"""Its entries in each tier, and then the one in its level's list of members."""


class HashGrid(NamedTuple):
    """Which deflectors overlap each cell.

    Attributes:
        heads: The first entry of each bucket, or NONE. The last buckets list the levels' members.
        filled: A bit for each slot that has an entry.
        shift: How many low bits of a strip's key the number of its word leaves out.
    """

    levels: Annotated[Array, ArrayType(LEVEL)]
    entries: Annotated[Array, ArrayType(ENTRY)]
    heads: Ints
    filled: Ints
    shift: int


class Listing(NamedTuple):
    """How a deflector is listed: its level, or NONE if it is not, and its bounds."""

    level: int
    low: Vec
    high: Vec


class Search(NamedTuple):
    """A box of cells in one tier: its first cell, and the offset of its last from that.

    With a `tier` of NONE, its one cell stands for the list of all the level's members.
    """

    level: int
    tier: int
    x: int
    y: int
    z: int
    last_x: int
    last_y: int
    last_z: int


def empty_grid(capacity: int, dims: int, typical_size: float) -> HashGrid:
    """A grid with room for `capacity` deflectors, most of which are about `typical_size` wide."""
    levels = np.zeros(_LEVELS, LEVEL)
    widths = 0.5 * typical_size * 8.0 ** (np.arange(1, _LEVELS) - _USUAL_LEVEL)
    axes_of(levels["cells_per_unit"])[1:, :dims] = 1 / widths[:, None]
    bucket_bits = min((capacity * _BUCKETS_PER_DEFLECTOR - 1).bit_length(), _MAX_BUCKET_BITS)
    heads = np.full(_LEVELS + 2**bucket_bits, NONE, np.int32)
    entries = np.zeros(capacity * ENTRIES_PER_DEFLECTOR, ENTRY)
    return HashGrid(levels, entries, heads, np.zeros_like(heads), _KEY_BITS - bucket_bits)


@equation
def _floor(v: Vec) -> Vec:
    return Vec(floor(v.x), floor(v.y), floor(v.z))


@equation
def _cell_of(point: Vec, cells_per_unit: Vec) -> Vec:
    """The cell of tier 0 that holds a point."""
    return _floor(clamp(point * cells_per_unit, -_MAX_CELL_NUMBER, _MAX_CELL_NUMBER))


@equation
def nearest_cell(level: Record, point: Vec) -> Vec:
    """The cell of tier 0 that is nearest to a point, of those within a level's bounds."""
    inside = minimum(maximum(point, read_vec(level.low)), read_vec(level.high))
    return _cell_of(inside, read_vec(level.cells_per_unit))


@equation
def in_tier(cell: Vec, tier: int) -> Vec:
    """The cell of a tier that holds a cell of tier 0."""
    return _floor(cell * (1.0 if tier == 0 else 0.25 if tier == 1 else 0.0625))


@equation
def tier_for(first: Vec, last: Vec) -> int:
    """The tier in which to look up a range of cells: if it can be, no more than two cells wide."""
    span = largest_axis(last - first)
    return i32(0 if span <= 1.0 else 1 if span <= 4.0 else 2)


@equation
def key_of_strip(level: int, tier: int, x: int, y: int, z: int) -> int:
    """The hash of a cell's strip. That of the next along Y is STEP_Y more, and likewise along Z."""
    key = u32(wrapping_product(u32(x >> 5), u32(_STEP_X)) + wrapping_product(u32(y), u32(STEP_Y)))
    key = u32(key + wrapping_product(u32(z), u32(STEP_Z)))
    key = u32(key + wrapping_product(u32(level * _TIERS + tier), u32(_STEP_TIER)))
    return i32(key & u32((1 << _KEY_BITS) - 1))


@equation
def word_of(grid: HashGrid, key: int) -> int:
    """Where a strip's bits are in `filled`."""
    return (key & ((1 << _KEY_BITS) - 1)) >> grid.shift


@equation
def _slot_of_cell(grid: HashGrid, level: int, tier: int, x: int, y: int, z: int) -> int:
    return word_of(grid, key_of_strip(level, tier, x, y, z)) * STRIP + (x & 31)


@equation
def slot_of_members(grid: HashGrid, level: int) -> int:
    return (len(grid.heads) - _LEVELS + level) * STRIP


@equation
def _bucket_of(slot: int) -> int:
    """A slot's bucket. The cells of a strip have different ones, so that lists stay short."""
    return (slot >> 5) ^ (slot & 31)


@equation
def first_entry(grid: HashGrid, slot: int) -> int:
    """The start of a list that has all of a slot's entries, and perhaps others', or else NONE."""
    is_filled = grid.filled[index(slot >> 5)] >> (slot & 31) & 1
    return i64(grid.heads[index(_bucket_of(slot))]) if is_filled else NONE


@equation
def _fits(grid: HashGrid, level: int, low: Vec, high: Vec) -> bool:
    """Whether a box covers few enough of a level's cells to be listed in each."""
    scale = read_vec(grid.levels[level].cells_per_unit)
    counts = _cell_of(high, scale) - _cell_of(low, scale) + 1.0
    # Far enough out, the numbers of fine cells are clamped, and a large box seems to cover one.
    is_small = largest_axis(high - low) * scale.x < f32(_MAX_IN_TIER_0)
    return bool(is_small and counts.x * counts.y * counts.z <= f32(_MAX_IN_TIER_0))


@equation
def level_for(grid: HashGrid, low: Vec, high: Vec) -> int:
    """The level for a box: the usual one if that suits it, or else the finest that it fits."""
    size = largest_axis(high - low)
    is_tiny = size * grid.levels[_USUAL_LEVEL].cells_per_unit.x < 0.25
    for level in range(1 if is_tiny else _USUAL_LEVEL, _LEVELS if size < _UNBOUNDED else 0):
        if _fits(grid, level, low, high):
            return level
    return 0


@equation
def later_axes(dx: int, dy: int, dz: int) -> int:
    """A bit for each axis on which a cell is not the first of a box, from its offset in that."""
    return minimum(dx, 1) | minimum(dy, 1) << 1 | minimum(dz, 1) << 2


@equation
def is_first_in_slot(entry: Record, slot: int, later: int) -> bool:
    """Whether an entry is of a slot, and its cell the first that the deflector shares with a box.

    `later` is from `later_axes`, for that cell in the box. So a search finds each deflector once.
    """
    return bool(entry.code & (~7 | later) == slot << 3)


@equation
def _link(grid: HashGrid, number: int, slot: int, later: int) -> None:
    entry, bucket = grid.entries[number], _bucket_of(slot)
    entry.code, entry.next, entry.previous = slot << 3 | later, grid.heads[bucket], NONE
    if entry.next != NONE:
        grid.entries[entry.next].previous = number
    grid.heads[bucket] = number
    grid.filled[slot >> 5] |= 1 << (slot & 31)


@equation
def _unlink(grid: HashGrid, number: int) -> None:
    entry = grid.entries[number]
    slot = entry.code >> 3
    bucket = _bucket_of(slot)
    if entry.previous == NONE:
        grid.heads[bucket] = entry.next
    else:
        grid.entries[entry.previous].next = entry.next
    if entry.next != NONE:
        grid.entries[entry.next].previous = entry.previous
    other = grid.heads[bucket]
    while other != NONE and grid.entries[other].code >> 3 != slot:
        other = grid.entries[other].next
    if other == NONE:
        grid.filled[slot >> 5] &= ~(1 << (slot & 31))


@equation
def _cells_covered(grid: HashGrid, listing: Listing, tier: int) -> tuple[Vec, Vec]:
    """The first cell that a deflector is listed in, and how many there are along each axis."""
    scale = read_vec(grid.levels[maximum(listing.level, 0)].cells_per_unit)
    first = in_tier(_cell_of(listing.low, scale), tier)
    counts = maximum(in_tier(_cell_of(listing.high, scale), tier) - first + 1.0, 0.0)
    return first, counts * f32(listing.level > 0)


@equation
def relist(grid: HashGrid, deflector: int, old: Listing, new: Listing) -> None:
    """Move a deflector's entries. `chain_levels` must follow, before the grid is searched."""
    base = deflector * ENTRIES_PER_DEFLECTOR
    if old.level != new.level:
        if old.level != NONE:
            _unlink(grid, base + ENTRIES_PER_DEFLECTOR - 1)
            grid.levels[old.level].members -= 1
        if new.level != NONE:
            _link(grid, base + ENTRIES_PER_DEFLECTOR - 1, slot_of_members(grid, new.level), 0)
            grid.levels[new.level].members += 1
    if new.level != NONE:
        level = grid.levels[new.level]
        is_alone = level.members == 1
        write_vec(level.low, new.low if is_alone else minimum(read_vec(level.low), new.low))
        write_vec(level.high, new.high if is_alone else maximum(read_vec(level.high), new.high))
    for tier in range(_TIERS):
        old_first, old_counts = _cells_covered(grid, old, tier)
        first, counts = _cells_covered(grid, new, tier)
        if old.level == new.level and same(first, old_first) and same(counts, old_counts):
            return  # then it is in the same wider cells too
        for number in range(base, base + i64(old_counts.x * old_counts.y * old_counts.z)):
            _unlink(grid, number)
        number, x0, y0, z0 = base, i64(first.x), i64(first.y), i64(first.z)
        for z in range(z0, z0 + i64(counts.z)):
            for y in range(y0, y0 + i64(counts.y)):
                for x in range(x0, x0 + i64(counts.x)):
                    slot = _slot_of_cell(grid, new.level, tier, x, y, z)
                    _link(grid, number, slot, later_axes(x - x0, y - y0, z - z0))
                    number += 1
        base += _MAX_IN_TIER_0 if tier == 0 else _MAX_IN_TIER_1


@equation
def chain_levels(grid: HashGrid) -> None:
    """Link the levels that have members, so that a search visits no others."""
    following = 0
    for level in range(_LEVELS - 1, -1, -1):
        grid.levels[level].next = following
        following = level if grid.levels[level].members else following


@equation
def has_cells(level: Record) -> bool:
    """Whether a level's members are worth looking up by cell."""
    return bool(level.members > TOO_FEW_FOR_CELLS and level.cells_per_unit.x > 0.0)


@equation
def deflector_of(entry_number: int) -> int:
    """The row of the deflector that an entry lists."""
    return i64(u32(entry_number) // u32(ENTRIES_PER_DEFLECTOR))


@equation
def search_of(grid: HashGrid, level: int, low: Vec, high: Vec) -> Search:
    """Where to look in one level for the deflectors that may overlap a box."""
    row = grid.levels[index(level)]
    if has_cells(row):
        first, last = nearest_cell(row, low), nearest_cell(row, high)
        tier = i64(tier_for(first, last))
        if tier:
            first, last = in_tier(first, tier), in_tier(last, tier)
        span = last - first
        if (span.x + 1.0) * (span.y + 1.0) * (span.z + 1.0) < f32(row.members):
            x, y, z = i64(first.x), i64(first.y), i64(first.z)
            return Search(level, tier, x, y, z, i64(span.x), i64(span.y), i64(span.z))
    return Search(level, NONE, 0, 0, 0, 0, 0, 0)


@equation
def slot_in_search(grid: HashGrid, search: Search, dx: int, dy: int, dz: int) -> int:
    """The slot of the cell at an offset from a search's first."""
    if search.tier == NONE:
        return slot_of_members(grid, search.level)
    x, y, z = search.x + dx, search.y + dy, search.z + dz
    return _slot_of_cell(grid, search.level, search.tier, x, y, z)
