"""Reads fields that can follow curves, for a block of rows over the latest step.

Results go in *lanes*: short arrays of scratch memory, with a number for each row of the block.
Both ends of a step are found as the neighbouring steps find them, so errors do not build up.
"""

from typing import NamedTuple

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import float_view, maximum
from tuftfx.systems.kernels.types import Array, f32, i32
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curve_keys import Keys
from tuftfx.systems.storage.curves import CurvedField, fill_over_life, whole_life
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.pool import NOW, PoolArray, durations, floats, ints, is_stored

LANE_COUNT = 10
BEFORE, AFTER, WHOLE_LIFE, SPARE, SURPLUS, FIRST_FREE = range(6)
"""The lanes. BEFORE and AFTER are the life fractions at the step's ends, and WHOLE_LIFE is the
seconds in a fraction of 1. SPARE holds only until the next call. SURPLUS is how much farther a
speed curve went in the step than its last speed would have. Each field has the use of the rest."""


class Block(NamedTuple):
    """`size` rows of the pool from `start`, and what it takes to read their curves."""

    pool: PoolArray
    effects: EffectRows
    keys: Keys
    scratch: Array
    start: int
    size: int


@equation
def lane_stride(count: int) -> int:
    """The padding keeps a whole block's lanes out of each other's cache sets."""
    return count + (count >> 6)


@equation
def lane(block: Block, number: int) -> Array:
    return float_view(block.scratch, number * lane_stride(block.size), block.size)


@equation
def column(block: Block, number: int) -> Array:
    """The block's rows of one of the pool's columns."""
    return floats(block.pool, number, block.start, block.size)


@equation
def step_seconds(block: Block) -> Array:
    """The seconds that each row lived of the step: none, for a burst that has not been stepped."""
    return durations(block.pool, block.start, block.size)


@equation
def find_life_fractions(block: Block, dt: float) -> None:
    """Fill in BEFORE, AFTER and WHOLE_LIFE. A row that dies in the step moves to its end too."""
    born, now = ints(block.pool, c.BORN, block.start, block.size), block.pool[NOW]
    phase, life, offset = (
        column(block, c.PHASE),
        column(block, c.LIFE),
        column(block, c.LIFE_OFFSET),
    )
    before, after, seconds = lane(block, BEFORE), lane(block, AFTER), lane(block, WHOLE_LIFE)
    has_offsets = is_stored(block.pool, c.LIFE_OFFSET)
    for i in range(block.size):
        seconds[i] = maximum(whole_life(life[i], offset[i]) if has_offsets else life[i], 1e-9)
        lived, per_step = f32(i32(now - born[i])), dt / seconds[i]
        before[i] = offset[i] + maximum(lived - 1.0 - phase[i], 0.0) * per_step
        after[i] = offset[i] + maximum(lived - phase[i], 0.0) * per_step


@equation
def read(block: Block, field: CurvedField, fractions: Array, out: Array, integrate: bool) -> None:
    """A field's values at some life fractions, or its integrals up to them."""
    pool, effects, keys, _, start, count = block
    fill_over_life(pool, effects, keys, field, start, count, fractions, out, integrate)


@equation
def final_values(block: Block, field: CurvedField, number: int) -> Array:
    """Fill a lane with a field's values at the end of the step, and return it."""
    read(block, field, lane(block, AFTER), lane(block, number), False)
    return lane(block, number)


@equation
def integrals(block: Block, field: CurvedField, since: Array, until: Array, number: int) -> Array:
    """Fill a lane with a field's integrals over the seconds between life fractions."""
    out, earlier, seconds = lane(block, number), lane(block, SPARE), lane(block, WHOLE_LIFE)
    read(block, field, until, out, True)
    read(block, field, since, earlier, True)
    for i in range(block.size):
        out[i] = (out[i] - earlier[i]) * seconds[i]
    return out


@equation
def step_integrals(block: Block, field: CurvedField, number: int) -> Array:
    """The `integrals` over the step: the distance for a speed, or the angle for a rate of turn."""
    return integrals(block, field, lane(block, BEFORE), lane(block, AFTER), number)
