"""Works out each particle's position, age, size and colour, for drawing and for reading.

The pool holds only values at birth and at the ends of a step. These states are interpolated from
them, for the time that lies `step_fraction` of the way through the latest step.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.systems.kernels import equation, kernel, routine, threads
from tuftfx.systems.kernels.primitives import Vec, float_view, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, Longs, f32, i32, index
from tuftfx.systems.math.vectors import clamp, lerp
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage import curves
from tuftfx.systems.storage.curve_keys import Keys
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.pool import (
    BLOCK,
    NOW,
    ROWS,
    PoolArray,
    floats,
    get_int,
    ints,
    is_stored,
    steps_old,
)

X, Y, Z, AGE, LIFE_FRACTION, SIZE, RED, GREEN, BLUE, ALPHA, COLOR_ALPHA, VISIBLE = range(12)
"""The fields of a `StateArray`. AGE is in seconds. VISIBLE is 1 from birth until death.

COLOR_ALPHA is the alpha before the opacity multiplied it, and is set only if that is stored."""

StateArray: TypeAlias = Annotated[Array, ArrayType(np.float32, 2)]
"""Indexed as `[field, row]`."""

_SIZE, _COLOR, _OPACITY = map(curves.curved_field, ("size", "color", "opacity"))
ASPECT = curves.curved_field("aspect")


class Color(NamedTuple):
    """A colour with straight alpha, and channels from 0 to 255."""

    red: float
    green: float
    blue: float
    alpha: float


class InterpolatedState(NamedTuple):
    """One particle's row of a `StateArray`."""

    position: Vec
    age: float
    life_fraction: float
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
    age, life_fraction, size = states[AGE, at], states[LIFE_FRACTION, at], states[SIZE, at]
    return InterpolatedState(position_of(states, row), age, life_fraction, size, color)


@equation
def _window(states: StateArray, field: int, start: int, count: int) -> Array:
    return float_view(states, field * states.shape[1] + start, count)


@equation
def _interpolate_ages_and_positions(
    pool: PoolArray, states: StateArray, start: int, count: int, step_fraction: float, dt: float
) -> None:
    born, expiry = ints(pool, c.BORN, start, count), ints(pool, c.EXPIRY, start, count)
    phase, life = floats(pool, c.PHASE, start, count), floats(pool, c.LIFE, start, count)
    age, t = _window(states, AGE, start, count), _window(states, LIFE_FRACTION, start, count)
    visible = _window(states, VISIBLE, start, count)
    travelled = _window(states, SIZE, start, count)  # scratch, until the sizes are written
    now = pool[NOW]
    for i in range(count):
        lived, left = i32(now - born[i]), i32(expiry[i] - now)
        seconds = steps_old(f32(lived), phase[i], step_fraction) * dt
        seconds = seconds if lived else 0.0  # a burst that has not been stepped
        dies_later = (left == 0) & (step_fraction < 1.0) & (seconds < life[i])
        age[i], visible[i] = seconds, f32((seconds >= 0.0) & ((left > 0) | dies_later))
        t[i] = clamp(seconds / life[i], 0.0, 1.0)
        since = phase[i] if lived == 1 else 0.0
        travelled[i] = 1.0 - clamp((1.0 - step_fraction) / (1.0 - since), 0.0, 1.0)
    offset = floats(pool, c.LIFE_OFFSET, start, count)
    for i in range(count if is_stored(pool, c.LIFE_OFFSET) else 0):  # one more array slows the rest
        t[i] = curves.life_fraction_at(age[i], life[i], offset[i])
    for axis in range(3):
        previous = floats(pool, c.PREVIOUS + axis, start, count)
        position = floats(pool, c.POSITION + axis, start, count)
        result = _window(states, X + axis, start, count)
        for i in range(count):
            between = lerp(previous[i], position[i], travelled[i])
            result[i] = position[i] if travelled[i] == 1.0 else between


@equation
def _interpolate_sizes_and_colors(
    pool: PoolArray, states: StateArray, start: int, count: int
) -> None:
    t, size = _window(states, LIFE_FRACTION, start, count), _window(states, SIZE, start, count)
    first, last = floats(pool, c.SIZE, start, count), floats(pool, c.END_SIZE, start, count)
    for i in range(count):
        size[i] = lerp(first[i], last[i], t[i])
    color, end = ints(pool, c.COLOR, start, count), ints(pool, c.END_COLOR, start, count)
    for nth in range(4):
        channel = _window(states, RED + nth, start, count)
        for i in range(count):
            at_birth, at_death = i32(color[i] >> 8 * nth & 255), i32(end[i] >> 8 * nth & 255)
            channel[i] = lerp(f32(at_birth), f32(at_death), t[i])


@routine
def _color_at(keys: Keys, first: int, count: int, time: float) -> Color:
    """The colour of a gradient, whose four channels each have `count` keys at the same times."""
    at = curves.key_at(keys, first, count, time)
    return Color(
        curves.piece_value(keys[index(at)], time),
        curves.piece_value(keys[index(at + count)], time),
        curves.piece_value(keys[index(at + 2 * count)], time),
        curves.piece_value(keys[index(at + 3 * count)], time),
    )


@equation
def _tinted(channel: float, tint: float) -> float:
    return clamp(channel * tint / 255.0, 0.0, 255.0)  # an easing can overshoot


@routine
def _varied_color(
    pool: PoolArray, effects: EffectRows, keys: Keys, row: int, life_fraction: float
) -> Color:
    """The colour of a particle that picks or blends gradients, or follows its speed."""
    curve = curves.curve_of(pool, effects, _COLOR, row)
    option, blend = curves.pick_option(keys, curve, _COLOR, get_int(pool, c.KEY, row))
    first, count = curve.by_life.first + 4 * option * curve.by_life.count, curve.by_life.count
    a = _color_at(keys, i32(first), count, life_fraction)
    if blend > 0.0:
        b = _color_at(keys, i32(first + 4 * count), count, life_fraction)
        red, green = lerp(a.red, b.red, blend), lerp(a.green, b.green, blend)
        a = Color(red, green, lerp(a.blue, b.blue, blend), lerp(a.alpha, b.alpha, blend))
    if curve.by_speed.count:
        speed = curves.speed_of(pool, curve, row)
        b = _color_at(keys, curve.by_speed.first, curve.by_speed.count, speed)
        red, green = _tinted(a.red, b.red), _tinted(a.green, b.green)
        a = Color(red, green, _tinted(a.blue, b.blue), _tinted(a.alpha, b.alpha))
    return a


@equation
def _apply_curves(
    pool: PoolArray, effects: EffectRows, keys: Keys, states: StateArray, start: int, count: int
) -> None:
    times, sizes = _window(states, LIFE_FRACTION, start, count), _window(states, SIZE, start, count)
    curves.fill_over_life(pool, effects, keys, _SIZE, start, count, times, sizes, False)
    shared = curves.curve_of(pool, effects, _COLOR, start)
    if curves.can_sweep(pool, shared, start, count):
        tints, pieces = ints(pool, c.COLOR, start, count), shared.by_life.count
        for nth in range(4 if pieces else 0):
            channel, first = _window(states, RED + nth, start, count), shared.by_life.first
            curves.sweep(keys, i32(first + nth * pieces), pieces, times, channel, count, False)
            for i in range(count):
                channel[i] = _tinted(channel[i], f32(i32(tints[i] >> 8 * nth & 255)))
    else:
        slots = ints(pool, c.EFFECT, start, count)
        for i in range(count):
            curve, row = effects[index(slots[i])].curves[_COLOR.curve], index(start + i)
            if curve.by_life.count:
                if curves.can_inline(curve, count):
                    color = _color_at(keys, curve.by_life.first, curve.by_life.count, times[i])
                else:
                    color = _varied_color(pool, effects, keys, start + i, times[i])
                for nth, value in enumerate(color):
                    states[RED + nth, row] = _tinted(value, states[RED + nth, row])


@equation
def _apply_opacity(
    pool: PoolArray, effects: EffectRows, keys: Keys, states: StateArray, start: int, count: int
) -> None:
    times, alpha = (
        _window(states, LIFE_FRACTION, start, count),
        _window(states, ALPHA, start, count),
    )
    spare = _window(states, COLOR_ALPHA, start, count)  # it holds the opacity meanwhile
    curves.fill_over_life(pool, effects, keys, _OPACITY, start, count, times, spare, False)
    for i in range(count):
        alpha[i], spare[i] = alpha[i] * spare[i], alpha[i]


@equation
def _apply_mutation(
    pool: PoolArray, column: int, states: StateArray, field: int, width: int, start: int, count: int
) -> None:
    replaced = floats(pool, column, start, count)
    for nth in range(width if is_stored(pool, column) else 0):
        value = _window(states, field + nth, start, count)
        new = floats(pool, column + 1 + nth, start, count)
        for i in range(count):
            value[i] = value[i] * (1.0 - replaced[i]) + new[i]


@equation
def interpolate_block(
    pool: PoolArray, states: StateArray, start: int, count: int,
    effects: EffectRows, keys: Keys, has_curves: bool, step_fraction: float, dt: float,
) -> None:  # fmt: skip
    """Fill in the states of up to a block of rows. The GPU calls this for one row at a time."""
    _interpolate_ages_and_positions(pool, states, start, count, step_fraction, dt)
    _interpolate_sizes_and_colors(pool, states, start, count)
    if has_curves:
        _apply_curves(pool, effects, keys, states, start, count)
    _apply_mutation(pool, c.NEW_SIZE, states, SIZE, 1, start, count)
    _apply_mutation(pool, c.NEW_COLOR, states, RED, 4, start, count)
    if is_stored(pool, c.OPACITY):  # last, so that a particle that is recoloured still fades
        _apply_opacity(pool, effects, keys, states, start, count)


@kernel
def interpolate_states(
    pool: PoolArray,
    effects: EffectRows,
    keys: Keys,
    states: StateArray,
    has_curves: bool,
    step_fraction: float,
    dt: float,
    first: int,
    last: int,
) -> None:
    """Fill in the states of the rows from `first` up to `last`."""
    for start in range(first, last, BLOCK):
        count = minimum(last - start, BLOCK)
        interpolate_block(
            pool, states, start, count, effects, keys, has_curves, f32(step_fraction), f32(dt)
        )


@kernel
def read_aspects(
    pool: PoolArray, effects: EffectRows, keys: Keys, rows: Longs, fractions: Floats, out: Floats
) -> None:
    """Write the aspects that some rows have at their `fractions` of life."""
    for i in range(len(rows)):
        out[i] = curves.value_over_life(pool, effects, keys, ASPECT, rows[i], fractions[i])


def room_for_states(sim: Simulation, reuse: Array | None) -> Array:
    """A `StateArray` to fill in, which is `reuse` if that is long enough."""
    if reuse is None or reuse.shape[1] < sim.pool.header[ROWS]:
        return np.empty((VISIBLE + 1, sim.pool.capacity + 16), np.float32)
    return reuse


def interpolate_rows(
    sim: Simulation, step_fraction: float, states: Array, first: int, last: int
) -> None:
    interpolate_states(
        sim.pool.data, sim.effects.table.rows, sim.effects.keys.rows, states,
        sim.effects.has_curves, step_fraction, sim.dt, first, last,
    )  # fmt: skip


def interpolated_states(sim: Simulation, step_fraction: float, reuse: Array | None = None) -> Array:
    """A `StateArray` for every row of the pool. `reuse` is an earlier result to write over."""
    states = room_for_states(sim, reuse)
    threads.parallel_for(
        lambda first, last, _: interpolate_rows(sim, step_fraction, states, first, last),
        0, sim.pool.header[ROWS], min_per_thread=20_000, align=BLOCK,
    )  # fmt: skip
    return states
