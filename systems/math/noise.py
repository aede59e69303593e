"""Smooth noise. It repeats every `PERIOD` cells, so a wrapped clock keeps it smooth for ever."""

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor
from tuftfx.systems.kernels.types import f32, i32
from tuftfx.systems.math.random import random, random_bits
from tuftfx.systems.math.vectors import clamp, dot, lerp

PERIOD = 1024
_WRAP = PERIOD - 1


@equation
def wrap_time(time: float) -> float:
    """A float64 time as a float32 coordinate."""
    return f32(time - floor(time / PERIOD) * PERIOD)


@equation
def _cell_and_offset(x: float) -> tuple[int, float]:
    held = clamp(x, -1e9, 1e9)
    return i32(floor(held)), held - floor(held)


@equation
def _ease(t: float) -> float:
    return t * t * t * (t * (t * 6.0 - 15.0) + 10.0)


@equation
def _ease_slope(t: float) -> float:
    return 30.0 * t * t * (t * (t - 2.0) + 1.0)


@equation
def value_noise(x: float, key: int) -> float:
    """Noise along a line, from -1 to 1 with a mean of 0."""
    cell, offset = _cell_and_offset(x)
    here, there = random(key, cell & _WRAP), random(key, (cell + 1) & _WRAP)
    return lerp(here, there, _ease(offset)) * 2.0 - 1.0


@equation
def _corner_slope(cell: tuple[int, int, int], at: Vec, key: int, di: int, dj: int, dk: int) -> Vec:
    """What one corner of a cell adds to the gradient, `at` a place within the cell."""
    i, j, k = (cell[0] + di) & _WRAP, (cell[1] + dj) & _WRAP, (cell[2] + dk) & _WRAP
    bits = random_bits(key, i + PERIOD * (j + PERIOD * k))
    lean = Vec(f32(i32(bits & 1023)), f32(i32(bits >> 10 & 1023)), f32(i32(bits >> 20 & 1023)))
    lean = lean * (2.0 / 1023.0) - 1.0
    corner = Vec(f32(di), f32(dj), f32(dk))
    sign = corner * 2.0 - 1.0
    near = (1.0 - corner) + sign * Vec(_ease(at.x), _ease(at.y), _ease(at.z))
    nearing = sign * Vec(_ease_slope(at.x), _ease_slope(at.y), _ease_slope(at.z))
    others = Vec(near.y * near.z, near.x * near.z, near.x * near.y)
    return lean * (near.x * others.x) + nearing * others * dot(lean, at - corner)


@equation
def _face_slope(cell: tuple[int, int, int], at: Vec, key: int, dk: int) -> Vec:
    """Spelt out, because a loop here would keep the loop over particles from vectorising."""
    return (
        _corner_slope(cell, at, key, 0, 0, dk)
        + _corner_slope(cell, at, key, 1, 0, dk)
        + _corner_slope(cell, at, key, 0, 1, dk)
        + _corner_slope(cell, at, key, 1, 1, dk)
    )


@equation
def noise_gradient(point: Vec, key: int) -> Vec:
    """The gradient of Perlin noise."""
    i, x = _cell_and_offset(point.x)
    j, y = _cell_and_offset(point.y)
    k, z = _cell_and_offset(point.z)
    cell, at = (i, j, k), Vec(x, y, z)
    return _face_slope(cell, at, key, 0) + _face_slope(cell, at, key, 1)
