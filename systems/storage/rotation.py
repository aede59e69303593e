"""A particle's rotation, as it is drawn and read.

It is ROTATION + SPIN * age, plus what its curves give. A curve's `scale` is in a column of its own,
which is zero without one. So ROTATION is always a plain angle, which anything may add to.
"""

from tuftfx.systems.kernels import equation, kernel, routine
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Floats, Longs, f32
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curve_keys import Keys
from tuftfx.systems.storage.curves import (
    curved_field,
    integral_since_birth,
    life_fraction_at,
    value_over_life,
)
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.mirrors import handedness
from tuftfx.systems.storage.pool import DIMS, PoolArray, get, is_stored, put
from tuftfx.systems.storage.stuck_turns import may_have_turned, stuck_angle

ROTATION = curved_field("rotation", column=c.ROTATION_SCALE)
SPIN = curved_field("spin", column=c.SPIN_SCALE)


@routine
def _from_curves(pool: PoolArray, effects: EffectRows, keys: Keys, row: int, age: float) -> float:
    end, angle = get(pool, c.SPIN_END, row), 0.0
    age = minimum(age, end) if end > 0.0 else age
    if get(pool, c.ROTATION_SCALE, row) != 0.0:
        fraction = life_fraction_at(age, get(pool, c.LIFE, row), get(pool, c.LIFE_OFFSET, row))
        angle = value_over_life(pool, effects, keys, ROTATION, row, fraction)
    if get(pool, c.SPIN_SCALE, row) != 0.0:
        angle += integral_since_birth(pool, effects, keys, SPIN, row, age)
    return angle


@equation
def steady_rotation(pool: PoolArray, row: int, age: float) -> float:
    """Degrees at an age, before any curve or mirror."""
    return get(pool, c.ROTATION, row) + get(pool, c.SPIN, row) * age


@equation
def rotation_at(pool: PoolArray, effects: EffectRows, keys: Keys, row: int, age: float) -> float:
    """Degrees at an age within the latest step. A mirrored particle turns the other way."""
    angle = steady_rotation(pool, row, age)
    if is_stored(pool, c.SPIN_END):
        angle += _from_curves(pool, effects, keys, row, f32(age))
    return angle * handedness(pool, row)


@equation
def stop_spinning(pool: PoolArray, row: int, age: float) -> None:
    """Keep the rotation that a particle has at `age`."""
    put(pool, c.ROTATION, row, steady_rotation(pool, row, age))
    put(pool, c.SPIN, row, 0.0)
    if get(pool, c.SPIN_END, row) == 0.0:
        put(pool, c.SPIN_END, row, maximum(age, 1e-30))


@kernel
def read_rotations(
    pool: PoolArray, effects: EffectRows, keys: Keys, rows: Longs, ages: Floats, out: Floats
) -> None:
    """Write the rotations that some rows have at their `ages`. In 2D, a deflector's turn counts."""
    for i in range(len(rows)):
        out[i] = rotation_at(pool, effects, keys, rows[i], ages[i])
        if may_have_turned(pool) and pool[DIMS] == 2:
            out[i] += stuck_angle(pool, rows[i], 1.0, Vec(0.0, 0.0, 1.0))
