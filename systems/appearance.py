"""A particle's age, size and colour at a moment. Reading and drawing both use these."""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.types import Array, Ints, Of, f32, index
from tuftfx.systems.maths import clamp, lerp
from tuftfx.systems.ramps import locate, ramp_value
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectRows, Numbers
from tuftfx.systems.storage.pool import Particles, get, get_int, is_stored, ticks_lived

_Table: TypeAlias = Annotated[Array, Of(np.float32, 2)]


class Color(NamedTuple):
    """Straight alpha, from 0 to 255."""

    red: float
    green: float
    blue: float
    alpha: float


@equation
def unpack_color(bits: int) -> Color:
    return Color(
        f32(bits & 255), f32(bits >> 8 & 255), f32(bits >> 16 & 255), f32(bits >> 24 & 255)
    )


@equation
def pack_color(color: Color) -> int:
    red, green, blue = int(color.red + 0.5), int(color.green + 0.5), int(color.blue + 0.5)
    return red | green << 8 | blue << 16 | int(color.alpha + 0.5) << 24


@equation
def blend_colors(a: Color, b: Color, share: float) -> Color:
    return Color(
        lerp(a.red, b.red, share),
        lerp(a.green, b.green, share),
        lerp(a.blue, b.blue, share),
        lerp(a.alpha, b.alpha, share),
    )


@equation
def tinted(color: Color, by: Color) -> Color:
    return Color(
        color.red * by.red / 255.0,
        color.green * by.green / 255.0,
        color.blue * by.blue / 255.0,
        color.alpha * by.alpha / 255.0,
    )


@equation
def age_in_steps(pool: Particles, row: int, blend: float) -> float:
    """At `blend` of the way through the latest step. Negative before its birth."""
    lived = ticks_lived(pool, row)
    return 0.0 if lived == 0 else f32(lived - 1) + (blend - get(pool, c.PHASE, row))


@equation
def share_of_life(pool: Particles, row: int, age: float) -> float:
    return clamp(age / get(pool, c.LIFE, row), 0.0, 1.0)


@equation
def size_at(pool: Particles, effects: EffectRows, numbers: Numbers, row: int, time: float) -> float:
    """`time` is a share of the particle's life."""
    size = lerp(get(pool, c.SIZE, row), get(pool, c.END_SIZE, row), time)
    curve = effects[index(get_int(pool, c.EFFECT, row))].size_curve
    if curve.count:
        size *= f32(ramp_value(numbers, curve.first, curve.count, time))
    if is_stored(pool, c.NEW_SIZE):
        size = size * (1.0 - get(pool, c.NEW_SIZE, row)) + get(pool, c.NEW_SIZE + 1, row)
    return size


@equation
def color_at(
    pool: Particles, effects: EffectRows, numbers: Numbers, row: int, time: float
) -> Color:
    start, end = get_int(pool, c.COLOR, row), get_int(pool, c.END_COLOR, row)
    color = blend_colors(unpack_color(start), unpack_color(end), time)
    gradient = effects[index(get_int(pool, c.EFFECT, row))].gradient
    if gradient.count:
        before, after, share = locate(numbers, gradient.first, gradient.count, 5, time)
        key = blend_colors(_key_color(numbers, before), _key_color(numbers, after), f32(share))
        color = tinted(color, key)
    if is_stored(pool, c.NEW_COLOR):
        kept = 1.0 - get(pool, c.NEW_COLOR, row)
        color = Color(
            color.red * kept + get(pool, c.NEW_COLOR + 1, row),
            color.green * kept + get(pool, c.NEW_COLOR + 2, row),
            color.blue * kept + get(pool, c.NEW_COLOR + 3, row),
            color.alpha * kept + get(pool, c.NEW_COLOR + 4, row),
        )
    return color


@equation
def _key_color(numbers: Numbers, key: int) -> Color:
    return Color(
        f32(numbers[index(key + 1)]),
        f32(numbers[index(key + 2)]),
        f32(numbers[index(key + 3)]),
        f32(numbers[index(key + 4)]),
    )


@kernel
def read_appearance(
    pool: Particles, effects: EffectRows, numbers: Numbers, rows: Ints, dt: float, out: _Table
) -> None:
    """For each of `rows`: its age, its size, and four channels of colour."""
    for i in range(len(rows)):
        row = rows[i]
        age = f32(age_in_steps(pool, row, 1.0) * dt)
        time = share_of_life(pool, row, age)
        out[i, 0], out[i, 1] = age, size_at(pool, effects, numbers, row, time)
        out[i, 2], out[i, 3], out[i, 4], out[i, 5] = color_at(pool, effects, numbers, row, time)
