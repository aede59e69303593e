"""Reads a particle's value of a field that can follow a curve, over its life or by its speed.

The keys are in the effect table, laid out by `curve_keys.py`, and each particle's `scale` is in the
field's column. The same float32 equations serve the CPU and the GPU.
"""

from typing import NamedTuple

from tuftfx.components.base.checks import MAX_MAGNITUDE
from tuftfx.components.effect import ATTRIBUTES
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import bits_from_float, float_from_bits, maximum, minimum
from tuftfx.systems.kernels.types import Array, Record, f32, i32, i64, index
from tuftfx.systems.math.random import random, salt
from tuftfx.systems.math.vectors import clamp, length, lerp
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curve_keys import Keys
from tuftfx.systems.storage.effects import CURVED_FIELDS, EffectRows
from tuftfx.systems.storage.pool import PoolArray, floats, get, get_int, ints, is_stored
from tuftfx.systems.storage.velocity import whole_velocity

_MIN_SWEPT_ROWS, _MAX_SWEPT_KEYS = 16, 128
"""Past these, a search of the keys for each row is quicker than a `sweep`."""


class CurvedField(NamedTuple):
    """Where a field's values are, and their limits.

    Attributes:
        curve: Its index in the `curves` of an effect's row.
        salt: What seeds each particle's pick among several curves.
    """

    column: int
    end_column: int
    curve: int
    salt: int
    min: float
    max: float


def curved_field(name: str, column: int | None = None) -> CurvedField:
    """Look a field up. Keep the result in a module's constant, for equations to use.

    `column` has each particle's value at birth, if the field's own column does not.
    """
    field = ATTRIBUTES[name]
    own = c.column_of(field.column) if column is None else column
    if name not in CURVED_FIELDS or own >= c.COUNT:
        raise ValueError(f"{name!r} must be a field that takes a Curve, with a column in the pool")
    end = next((c.column_of(f.column) for f in ATTRIBUTES.values() if f.end_of == name), own)
    # Only a declared bound applies: a key times a scale may pass the limit on each.
    limits = (x * abs(x) if abs(x) == MAX_MAGNITUDE else float(x) for x in (field.min, field.max))
    return CurvedField(own, end, CURVED_FIELDS.index(name), salt(f"{name} curve"), *limits)


@equation
def life_fraction_at(age: float, life: float, offset: float) -> float:
    """The share of its life that has passed, from the columns LIFE and LIFE_OFFSET."""
    return lerp(offset, 1.0, clamp(age / life, 0.0, 1.0))


@equation
def whole_life(life: float, offset: float) -> float:
    """A particle's life in seconds, with the part that had passed at its birth."""
    return life / maximum(1.0 - offset, 1e-7)


@equation
def curve_of(pool: PoolArray, effects: EffectRows, field: CurvedField, row: int) -> Record:
    """The `CURVE` row of a particle's field."""
    return effects[index(get_int(pool, c.EFFECT, row))].curves[field.curve]


@equation
def speed_of(pool: PoolArray, curve: Record, row: int) -> float:
    """A particle's speed, if the curve follows that."""
    return length(whole_velocity(pool, row)) if curve.by_speed.count else 0.0


@equation
def key_at(keys: Keys, first: int, count: int, time: float) -> int:
    """The index of a ramp's last key at or before `time`, or else of its first."""
    low, left = i64(first), i64(count)
    while left > 1:
        half = left >> 1
        # Arithmetic, as a branch would be mispredicted half of the time.
        low += half & ~(i64(bits_from_float(time - keys[index(low + half)].time)) >> 31)
        left -= half
    return low


@equation
def piece_value(key: Record, time: float) -> float:
    """The value at `time` of the straight piece that starts at a key."""
    return f32(key.value + key.slope * (time - key.time))


@equation
def _terms(key: Record, integrate: bool) -> tuple[float, float, float]:
    """A piece, or its integral, as a quadratic in the time since its key."""
    if integrate:
        return key.area, key.value, 0.5 * key.slope
    return key.value, key.slope, 0.0


@equation
def _inlined_ramp(keys: Keys, first: int, count: int, time: float, integrate: bool) -> float:
    key = keys[index(key_at(keys, first, count, time))]
    constant, linear, square = _terms(key, integrate)
    since = time - key.time
    return f32(constant + since * (linear + since * square))


@routine
def _ramp(keys: Keys, first: int, count: int, time: float, integrate: bool) -> float:
    return _inlined_ramp(keys, first, count, time, integrate)


@equation
def is_one_ramp(curve: Record) -> bool:
    """Whether a curve is the same for all of an effect's particles, at any speed."""
    return not (curve.pick.count | curve.by_speed.count)


@equation
def can_inline(curve: Record, rows: int) -> bool:
    """Whether a block is to read a curve with no call. A shader's one row would only gain code."""
    return rows > 1 and is_one_ramp(curve)


@equation
def pick_option(keys: Keys, curve: Record, field: CurvedField, key: int) -> tuple[int, float]:
    """The option of a particle with a random `key`, and how far it is blended toward the next."""
    pick = 0.0
    if curve.pick.count:
        pick = _ramp(keys, curve.pick.first, curve.pick.count, random(key, field.salt), False)
    return i32(pick), pick - f32(i32(pick))


@equation
def _factor(
    keys: Keys, curve: Record, field: CurvedField, key: int,
    time: float, speed: float, integrate: bool,
) -> float:  # fmt: skip
    option, blend = pick_option(keys, curve, field, key)
    first, count = i32(curve.by_life.first + option * curve.by_life.count), curve.by_life.count
    value = 0.0
    for nth in range(2 if blend > 0.0 else 1):  # a loop, so that a shader has one copy
        ramp = _ramp(keys, i32(first + nth * count), count, time, integrate)
        value = lerp(value, ramp, blend) if nth else ramp
    if curve.by_speed.count:
        value *= _ramp(keys, curve.by_speed.first, curve.by_speed.count, speed, False)
    return clamp(value, -1e38, 1e38)  # so that a scale of zero still gives zero


@equation
def curve_value(
    keys: Keys, curve: Record, field: CurvedField, key: int, life_fraction: float, speed: float
) -> float:
    """What multiplies the `scale` of a particle with a random `key`. It must have a curve."""
    return _factor(keys, curve, field, key, f32(life_fraction), f32(speed), False)


@equation
def _without_curve(value: float, end: float, time: float, integrate: bool) -> float:
    return value * time if integrate else lerp(value, end, minimum(time, 1.0))


@routine
def _read_row(
    pool: PoolArray, effects: EffectRows, keys: Keys,
    field: CurvedField, row: int, time: float, integrate: bool,
) -> float:  # fmt: skip
    curve, value = curve_of(pool, effects, field, row), get(pool, field.column, row)
    if not curve.by_life.count:
        return _without_curve(value, get(pool, field.end_column, row), time, integrate)
    key, speed = get_int(pool, c.KEY, row), speed_of(pool, curve, row)
    value *= _factor(keys, curve, field, key, time, speed, integrate)
    return clamp(value, f32(field.min), f32(field.max))


@equation
def value_over_life(
    pool: PoolArray, effects: EffectRows, keys: Keys,
    field: CurvedField, row: int, life_fraction: float,
) -> float:  # fmt: skip
    """A particle's value now: on its curve if it has one, or else on the line to its end value."""
    return _read_row(pool, effects, keys, field, row, f32(life_fraction), False)


@equation
def integral_since_birth(
    pool: PoolArray, effects: EffectRows, keys: Keys, field: CurvedField, row: int, age: float
) -> float:
    """A particle's value times seconds, summed up to `age`, such as the degrees of a spin.

    A curve that follows speed is taken as if the particle had always had its present speed.
    """
    if not curve_of(pool, effects, field, row).by_life.count:
        return get(pool, field.column, row) * f32(age)
    offset = get(pool, c.LIFE_OFFSET, row)
    life = maximum(whole_life(get(pool, c.LIFE, row), offset), 1e-9)
    total = _read_row(pool, effects, keys, field, row, offset + f32(age) / life, True)
    if offset > 0.0:
        total -= _read_row(pool, effects, keys, field, row, offset, True)
    return clamp(total * life, -1e36, 1e36)


@equation
def can_sweep(pool: PoolArray, curve: Record, start: int, count: int) -> bool:
    """Whether a block's rows all follow the one ramp of `curve`, and `sweep` is the quick way."""
    if count < _MIN_SWEPT_ROWS:  # as in a shader
        return False
    if not is_one_ramp(curve) or curve.by_life.count > _MAX_SWEPT_KEYS:
        return False
    slots, differ = ints(pool, c.EFFECT, start, count), i32(0)
    for i in range(count if is_stored(pool, c.EFFECT) else 0):
        differ = i32(differ | (slots[i] ^ slots[0]))
    return bool(differ == 0)


@equation
def _keys_reached(keys: Keys, first: int, pieces: int, times: Array, count: int) -> tuple[int, int]:
    """The indices of a ramp's keys at the earliest and at the latest of some times."""
    low, high = i32(2**31 - 1), i32(0)
    for i in range(count):  # times of 0 or more are ordered as their bits are, and those vectorise
        bits = bits_from_float(times[i])
        low, high = minimum(low, bits), maximum(high, bits)
    earliest, latest = float_from_bits(maximum(low, 0)), float_from_bits(high)
    return key_at(keys, first, pieces, earliest), key_at(keys, first, pieces, latest)


@routine
def sweep(
    keys: Keys, first: int, pieces: int, times: Array, out: Array, count: int, integrate: bool
) -> None:
    """Fill `out` with a ramp's values or integrals at `times`, a piece at a time.

    No row has to look anything up, so the loop vectorises. A block's rows were born together, so
    they reach few of the pieces.
    """
    low, high = _keys_reached(keys, first, pieces, times, count)
    for nth in range(low, high + 1):
        key = keys[index(nth)]
        constant, linear, square = _terms(key, integrate)
        start = key.time
        reach = start if nth > low else -1e38
        for i in range(count):
            since, earlier = times[i] - start, out[i]
            value = constant + since * (linear + since * square)
            out[i] = earlier if times[i] < reach else value


@routine
def fill_over_life(
    pool: PoolArray, effects: EffectRows, keys: Keys, field: CurvedField,
    start: int, count: int, times: Array, out: Array, integrate: bool,
) -> None:  # fmt: skip
    """Fill `out` with the `value_over_life` of a block of rows, at the life fractions `times`.

    With `integrate`, it is the integral over the life fraction, from 0. It vectorises if the rows
    share an effect, and gives the same bits if they do not.
    """
    values, slots = floats(pool, field.column, start, count), ints(pool, c.EFFECT, start, count)
    ends, low, high = floats(pool, field.end_column, start, count), f32(field.min), f32(field.max)
    shared = curve_of(pool, effects, field, start)
    sweeps = can_sweep(pool, shared, start, count)
    if sweeps and shared.by_life.count:
        sweep(keys, shared.by_life.first, shared.by_life.count, times, out, count, integrate)
        for i in range(count):
            out[i] = clamp(values[i] * out[i], low, high)
        return
    for i in range(count):
        out[i] = _without_curve(values[i], ends[i], times[i], integrate)
    for i in range(0 if sweeps else count):
        curve = effects[index(slots[i])].curves[field.curve]
        if can_inline(curve, count) and curve.by_life.count:
            ramp = _inlined_ramp(
                keys, curve.by_life.first, curve.by_life.count, times[i], integrate
            )
            out[i] = clamp(values[i] * ramp, low, high)
        elif curve.by_life.count:
            out[i] = _read_row(pool, effects, keys, field, start + i, times[i], integrate)
