"""Smooth noise. It repeats every `PERIOD` cells, so a wrapped clock keeps it smooth for ever."""

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor
from tuftfx.systems.kernels.types import f32, i32
from tuftfx.systems.maths import clamp, dot, lerp
from tuftfx.systems.randomness import random, random_bits

PERIOD = 1024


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
def wander(x: float, key: int) -> float:
    """Noise along a line, from -1 to 1 with a mean of 0."""
    cell, offset = _cell_and_offset(x)
    here, there = random(key, cell & (PERIOD - 1)), random(key, (cell + 1) & (PERIOD - 1))
    return lerp(here, there, _ease(offset)) * 2.0 - 1.0


@equation
def noise_slope(point: Vec, key: int) -> Vec:
    """The gradient of Perlin noise."""
    (i, x), (j, y), (k, z) = (
        _cell_and_offset(point.x),
        _cell_and_offset(point.y),
        _cell_and_offset(point.z),
    )
    slope = Vec(0.0, 0.0, 0.0)
    for corner in range(8):
        di, dj, dk = corner & 1, corner >> 1 & 1, corner >> 2
        cell = ((i + di) & (PERIOD - 1)) + PERIOD * (
            ((j + dj) & (PERIOD - 1)) + PERIOD * ((k + dk) & (PERIOD - 1))
        )
        bits = random_bits(key, cell)
        lean = Vec(f32(i32(bits & 1023)), f32(i32(bits >> 10 & 1023)), f32(i32(bits >> 20 & 1023)))
        lean = lean * (2.0 / 1023.0) - 1.0
        sign = Vec(f32(2 * di - 1), f32(2 * dj - 1), f32(2 * dk - 1))
        near = Vec(f32(1 - di), f32(1 - dj), f32(1 - dk)) + sign * Vec(_ease(x), _ease(y), _ease(z))
        nearing = sign * Vec(_ease_slope(x), _ease_slope(y), _ease_slope(z))
        height = dot(lean, Vec(x - f32(di), y - f32(dj), z - f32(dk)))
        others = Vec(near.y * near.z, near.x * near.z, near.x * near.y)
        slope += lean * (near.x * others.x) + nearing * others * height
    return slope
