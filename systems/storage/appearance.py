"""Every particle's place, age, size and colour at one moment. Reading and drawing both use it.

The moment lies `step_fraction` of the way through the latest step.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, float_window, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, f32, i32, index
from tuftfx.systems.math.ramps import locate, ramp_value
from tuftfx.systems.math.vectors import clamp, lerp
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectRows, Numbers
from tuftfx.systems.storage.pool import (
    BLOCK,
    NOW,
    ROWS,
    PoolArray,
    floats,
    ints,
    is_stored,
    steps_old,
)

X, Y, Z, AGE, LIFE_FRACTION, SIZE, RED, GREEN, BLUE, ALPHA, VISIBLE = range(11)
"""AGE is in seconds, and LIFE_FRACTION is its share of the life. VISIBLE is 1 from birth until death."""

StateArray: TypeAlias = Annotated[Array, ArrayType(np.float32, 2)]


class Color(NamedTuple):
    """Straight alpha, from 0 to 255."""

    red: float
    green: float
    blue: float
    alpha: float


class InterpolatedState(NamedTuple):
    position: Vec
    age: float
    time: float
    size: float
    color: Color


@equation
def unpack_color(bits: int) -> Color:
    red, green, blue = f32(bits & 255), f32(bits >> 8 & 255), f32(bits >> 16 & 255)
    return Color(red, green, blue, f32(bits >> 24 & 255))


@equation
def pack_color(color: Color) -> int:
    red, green, blue = i32(color.red + 0.5), i32(color.green + 0.5), i32(color.blue + 0.5)
    return red | green << 8 | blue << 16 | i32(color.alpha + 0.5) << 24


@equation
def position_of(states: StateArray, row: int) -> Vec:
    return Vec(states[X, index(row)], states[Y, index(row)], states[Z, index(row)])


@equation
def state_of(states: StateArray, row: int) -> InterpolatedState:
    at = index(row)
    color = Color(states[RED, at], states[GREEN, at], states[BLUE, at], states[ALPHA, at])
    position = position_of(states, row)
    return InterpolatedState(
        position, states[AGE, at], states[LIFE_FRACTION, at], states[SIZE, at], color
    )


@equation
def _out(states: StateArray, field: int, start: int, count: int) -> Array:
    return float_window(states, field * states.shape[1] + start, count)


@equation
def _ages_and_places(
    pool: PoolArray, states: StateArray, start: int, count: int, step_fraction: float, dt: float
) -> None:
    born, expiry = ints(pool, c.BORN, start, count), ints(pool, c.EXPIRY, start, count)
    phase, life = floats(pool, c.PHASE, start, count), floats(pool, c.LIFE, start, count)
    age, time = _out(states, AGE, start, count), _out(states, LIFE_FRACTION, start, count)
    shown, travelled = _out(states, VISIBLE, start, count), _out(states, SIZE, start, count)
    now = pool[NOW]
    for i in range(count):
        lived, left = i32(now - born[i]), i32(expiry[i] - now)
        seconds = steps_old(f32(lived), phase[i], step_fraction) * dt
        seconds = seconds if lived else 0.0  # a burst that has not been stepped
        lingers = (left == 0) & (step_fraction < 1.0) & (seconds < life[i])
        age[i], shown[i] = seconds, f32((seconds >= 0.0) & ((left > 0) | lingers))
        time[i] = clamp(seconds / life[i], 0.0, 1.0)
        since = phase[i] if lived == 1 else 0.0
        travelled[i] = 1.0 - clamp((1.0 - step_fraction) / (1.0 - since), 0.0, 1.0)
    for axis in range(3):
        previous = floats(pool, c.PREVIOUS + axis, start, count)
        position = floats(pool, c.POSITION + axis, start, count)
        place = _out(states, X + axis, start, count)
        for i in range(count):
            between = lerp(previous[i], position[i], travelled[i])
            place[i] = position[i] if travelled[i] == 1.0 else between


@equation
def _blend_ends(pool: PoolArray, states: StateArray, start: int, count: int) -> None:
    time, size = _out(states, LIFE_FRACTION, start, count), _out(states, SIZE, start, count)
    first, last = floats(pool, c.SIZE, start, count), floats(pool, c.END_SIZE, start, count)
    for i in range(count):
        size[i] = lerp(first[i], last[i], time[i])
    born, dying = ints(pool, c.COLOR, start, count), ints(pool, c.END_COLOR, start, count)
    for nth in range(4):
        channel = _out(states, RED + nth, start, count)
        for i in range(count):
            at_birth, at_death = i32(born[i] >> 8 * nth & 255), i32(dying[i] >> 8 * nth & 255)
            channel[i] = lerp(f32(at_birth), f32(at_death), time[i])


@equation
def _follow_curves(
    pool: PoolArray,
    effects: EffectRows,
    numbers: Numbers,
    states: StateArray,
    start: int,
    count: int,
) -> None:
    slots = ints(pool, c.EFFECT, start, count)
    for i in range(count):
        effect, row = effects[index(slots[i])], index(start + i)
        curve, gradient, time = effect.size_curve, effect.gradient, states[LIFE_FRACTION, row]
        if curve.count:
            states[SIZE, row] *= f32(ramp_value(numbers, curve.first, curve.count, time))
        if gradient.count:
            before, after, share = locate(numbers, gradient.first, gradient.count, 5, time)
            for nth in range(4):
                key = lerp(numbers[index(before + 1 + nth)], numbers[index(after + 1 + nth)], share)
                states[RED + nth, row] = states[RED + nth, row] * key / 255.0


@equation
def _mutate(
    pool: PoolArray, column: int, states: StateArray, field: int, width: int, start: int, count: int
) -> None:
    replaced = floats(pool, column, start, count)
    for nth in range(width if is_stored(pool, column) else 0):
        value = _out(states, field + nth, start, count)
        new = floats(pool, column + 1 + nth, start, count)
        for i in range(count):
            value[i] = value[i] * (1.0 - replaced[i]) + new[i]


@equation
def interpolate_block(
    pool: PoolArray, states: StateArray, start: int, count: int,
    effects: EffectRows, numbers: Numbers, has_curves: bool, step_fraction: float, dt: float,
) -> None:  # fmt: skip
    _ages_and_places(pool, states, start, count, step_fraction, dt)
    _blend_ends(pool, states, start, count)
    if has_curves:
        _follow_curves(pool, effects, numbers, states, start, count)
    _mutate(pool, c.NEW_SIZE, states, SIZE, 1, start, count)
    _mutate(pool, c.NEW_COLOR, states, RED, 4, start, count)


@kernel
def interpolate_states(
    pool: PoolArray,
    effects: EffectRows,
    numbers: Numbers,
    states: StateArray,
    has_curves: bool,
    step_fraction: float,
    dt: float,
) -> None:
    for start in range(0, pool[ROWS], BLOCK):
        count = minimum(pool[ROWS] - start, BLOCK)
        interpolate_block(
            pool, states, start, count, effects, numbers, has_curves, f32(step_fraction), f32(dt)
        )


def interpolated_states(sim: Simulation, step_fraction: float, reuse: Array | None = None) -> Array:
    """`[field, row]` for every row of the pool. `reuse` is an earlier result to write over."""
    if reuse is None or reuse.shape[1] < sim.pool.header[ROWS]:
        reuse = np.empty((VISIBLE + 1, sim.pool.capacity + 16), np.float32)
    interpolate_states(
        sim.pool.data,
        sim.effects.table.rows,
        sim.effects.numbers.rows,
        reuse,
        sim.effects.has_curves,
        step_fraction,
        sim.dt,
    )
    return reuse
