"""Smooth noise. It repeats every `PERIOD` cells, so a wrapped clock keeps it smooth for ever."""

from typing import NamedTuple

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor
from tuftfx.systems.kernels.types import f32, i32
from tuftfx.systems.math.random import random, random_bits
from tuftfx.systems.math.vectors import clamp, dot, lerp

PERIOD = 1024
_WRAP = PERIOD - 1


@equation
def wrap_time(time: float) -> float:
    """Wrap a float64 time to the noise's period, so that float32 holds it precisely."""
    return f32(time - floor(time / PERIOD) * PERIOD)


@equation
def _cell_and_offset(x: float) -> tuple[int, float]:
    clamped = clamp(x, -1e9, 1e9)
    return i32(floor(clamped)), clamped - floor(clamped)


@equation
def _fade(t: float) -> float:
    """Perlin's quintic, which rises from 0 to 1 with no slope or curvature at either end."""
    return t * t * t * (t * (t * 6.0 - 15.0) + 10.0)


@equation
def _fade_slope(t: float) -> float:
    return 30.0 * t * t * (t * (t - 2.0) + 1.0)


@equation
def _across_cell(left: float, right: float, offset: float) -> float:
    return lerp(left, right, _fade(offset)) * 2.0 - 1.0


@equation
def value_noise(x: float, key: int) -> float:
    """Noise along a line, from -1 to 1 with a mean of 0. Each `key` gives another pattern."""
    cell, offset = _cell_and_offset(x)
    left, right = random(key, cell & _WRAP), random(key, (cell + 1) & _WRAP)
    return _across_cell(left, right, offset)


class NoiseSpan(NamedTuple):
    """Two cells of `value_noise` from `start` on, so that many points can share their hashes."""

    start: float
    left: float
    middle: float
    right: float


@equation
def noise_span(x: float, key: int) -> NoiseSpan:
    """The cell that `x` is in, and the next."""
    cell = _cell_and_offset(x)[0]
    left, middle = random(key, cell & _WRAP), random(key, (cell + 1) & _WRAP)
    return NoiseSpan(f32(cell), left, middle, random(key, (cell + 2) & _WRAP))


@equation
def noise_in_span(span: NoiseSpan, x: float) -> float:
    """The same as `value_noise`, where `x` lies in the span."""
    offset = clamp(x - span.start, 0.0, 2.0)
    is_second = offset >= 1.0
    left, right = span.middle if is_second else span.left, span.right if is_second else span.middle
    return _across_cell(left, right, offset - 1.0 if is_second else offset)


@equation
def _corner_gradient(
    cell: tuple[int, int, int], at: Vec, key: int, di: int, dj: int, dk: int
) -> Vec:
    """What one corner of a cell adds to the noise's gradient, `at` a point within the cell."""
    i, j, k = (cell[0] + di) & _WRAP, (cell[1] + dj) & _WRAP, (cell[2] + dk) & _WRAP
    bits = random_bits(key, i + PERIOD * (j + PERIOD * k))
    gradient = Vec(f32(i32(bits & 1023)), f32(i32(bits >> 10 & 1023)), f32(i32(bits >> 20 & 1023)))
    gradient = gradient * (2.0 / 1023.0) - 1.0
    corner = Vec(f32(di), f32(dj), f32(dk))
    sign = corner * 2.0 - 1.0
    weight = (1.0 - corner) + sign * Vec(_fade(at.x), _fade(at.y), _fade(at.z))
    d_weight = sign * Vec(_fade_slope(at.x), _fade_slope(at.y), _fade_slope(at.z))
    others = Vec(weight.y * weight.z, weight.x * weight.z, weight.x * weight.y)
    return gradient * (weight.x * others.x) + d_weight * others * dot(gradient, at - corner)


@equation
def _face_gradient(cell: tuple[int, int, int], at: Vec, key: int, dk: int) -> Vec:
    """The sum over four corners, unrolled so that the loop over particles can vectorise."""
    return (
        _corner_gradient(cell, at, key, 0, 0, dk)
        + _corner_gradient(cell, at, key, 1, 0, dk)
        + _corner_gradient(cell, at, key, 0, 1, dk)
        + _corner_gradient(cell, at, key, 1, 1, dk)
    )


@equation
def noise_gradient(point: Vec, key: int) -> Vec:
    """The gradient of 3D Perlin noise, whose cells are 1 wide. Each `key` gives another pattern."""
    i, x = _cell_and_offset(point.x)
    j, y = _cell_and_offset(point.y)
    k, z = _cell_and_offset(point.z)
    cell, at = (i, j, k), Vec(x, y, z)
    return _face_gradient(cell, at, key, 0) + _face_gradient(cell, at, key, 1)
