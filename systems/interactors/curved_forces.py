"""The forces of an effect that can follow curves. Each takes its value at the middle of the step.

Interactors read a row's weight, area and drag from plain columns. So with a curve, the particle's
`scale` is kept in a second column, and the first is worked out again before each step's forces.
"""

from tuftfx.systems.kernels import equation, kernel, routine
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import f32
from tuftfx.systems.math.vectors import cross, keep_finite, normalized
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curve_keys import Keys
from tuftfx.systems.storage.curves import (
    CurvedField,
    curved_field,
    life_fraction_at,
    value_over_life,
)
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.mirrors import handedness
from tuftfx.systems.storage.pool import (
    DIMS,
    PoolArray,
    get,
    get_vec,
    put,
    put_vec,
    steps_old,
    ticks_lived,
)

WEIGHT = curved_field("weight", column=c.WEIGHT_SCALE)
AREA = curved_field("area", column=c.AREA_SCALE)
DRAG = curved_field("drag", column=c.DRAG_SCALE)
SPIN_BY_SPEED = curved_field("spin", column=c.SPIN_BY_SPEED)
_RADIAL, _TANGENTIAL = map(curved_field, ("radial_acceleration", "tangential_acceleration"))


def curve_inputs(sim: Simulation) -> tuple[EffectRows, Keys, float]:
    """The last three arguments of each kernel here."""
    return sim.effects.table.rows, sim.effects.keys.rows, sim.dt


@equation
def _final_age(pool: PoolArray, row: int, dt: float) -> float:
    return steps_old(f32(ticks_lived(pool, row)), get(pool, c.PHASE, row), 1.0) * dt


@routine
def _mid_step_value(
    pool: PoolArray, effects: EffectRows, keys: Keys, field: CurvedField, row: int, dt: float
) -> float:
    age = _final_age(pool, row, dt) - 0.5 * get(pool, c.DURATION, row)
    fraction = life_fraction_at(age, get(pool, c.LIFE, row), get(pool, c.LIFE_OFFSET, row))
    return value_over_life(pool, effects, keys, field, row, fraction)


@equation
def _refresh(
    pool: PoolArray, effects: EffectRows, keys: Keys, field: CurvedField, target: int, row: int,
    dt: float,
) -> None:  # fmt: skip
    if get(pool, field.column, row) != 0.0:
        put(pool, target, row, _mid_step_value(pool, effects, keys, field, row, dt))


@kernel
def refresh_from_curves(
    pool: PoolArray, first: int, last: int, effects: EffectRows, keys: Keys, dt: float
) -> None:
    """Set each weight, area and drag that has a curve, and each spin that follows the speed."""
    step = f32(dt)
    for row in range(first, last):
        _refresh(pool, effects, keys, WEIGHT, c.WEIGHT, row, step)
        _refresh(pool, effects, keys, AREA, c.AREA, row, step)
        _refresh(pool, effects, keys, DRAG, c.DRAG, row, step)
        if get(pool, c.SPIN_BY_SPEED, row) != 0.0 and get(pool, c.SPIN_END, row) == 0.0:
            spin = _mid_step_value(pool, effects, keys, SPIN_BY_SPEED, row, step)
            age = _final_age(pool, row, step) - get(pool, c.DURATION, row)
            # The new rate must not change the angle that it has reached.
            jump = (spin - get(pool, c.SPIN, row)) * age
            put(pool, c.ROTATION, row, get(pool, c.ROTATION, row) - jump)
            put(pool, c.SPIN, row, spin)


@kernel
def accelerate_about_origins(
    pool: PoolArray, first: int, last: int, effects: EffectRows, keys: Keys, dt: float
) -> None:
    """Apply radial and tangential accelerations. At the centre itself there are none."""
    for row in range(first, last):
        if get(pool, c.RADIAL, row) != 0.0 or get(pool, c.TANGENTIAL, row) != 0.0:
            radial = _mid_step_value(pool, effects, keys, _RADIAL, row, f32(dt))
            tangential = _mid_step_value(pool, effects, keys, _TANGENTIAL, row, f32(dt))
            axis = Vec(0.0, 0.0, 1.0) if pool[DIMS] == 2 else get_vec(pool, c.AXIS, row)
            offset = get_vec(pool, c.POSITION, row) - get_vec(pool, c.ORIGIN, row)
            outward = normalized(offset, Vec(0.0, 0.0, 0.0))
            push = outward * radial + cross(axis, outward) * (tangential * handedness(pool, row))
            velocity = get_vec(pool, c.VELOCITY, row) + push * get(pool, c.DURATION, row)
            put_vec(pool, c.VELOCITY, row, keep_finite(velocity))
