"""Evaluates float64 ramps: the piecewise-linear functions of rates, and of rules at birth.

A ramp is `count` keys in the array `numbers`, from the index `first`. Each key is `stride` numbers:
a time, and then its values. Beyond its first and last keys a ramp is level. What particles
follow over their lives is float32, and is in `systems/storage/curves.py`.
"""

import numpy as np

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import maximum, minimum
from tuftfx.systems.kernels.types import Array, f64, index
from tuftfx.systems.math.vectors import lerp

SPAN = np.dtype([("first", "i4"), ("count", "i4")])
"""A run of rows in another array, such as a ramp's keys."""


@equation
def key_before(numbers: Array, first: int, count: int, stride: int, time: float) -> int:
    """The index of the last key at or before `time`, or else of the first key."""
    low, high = 0, count - 1
    while low < high:
        middle = (low + high + 1) >> 1
        if numbers[index(first + middle * stride)] <= time:
            low = middle
        else:
            high = middle - 1
    return first + low * stride


@equation
def locate(
    numbers: Array, first: int, count: int, stride: int, time: float
) -> tuple[int, int, float]:
    """The indices of the keys on either side of `time`, and how far it is between them."""
    before = key_before(numbers, first, count, stride, time)
    elapsed = time - numbers[index(before)]
    if not elapsed > 0.0 or before == first + (count - 1) * stride:
        return before, before, f64(0.0)
    after = before + stride
    return before, after, elapsed / (numbers[index(after)] - numbers[index(before)])


@equation
def ramp_value(numbers: Array, first: int, count: int, time: float) -> float:
    """The float64 value at `time` of a ramp with one value in each key."""
    before, after, t = locate(numbers, first, count, 2, time)
    return lerp(f64(numbers[index(before + 1)]), numbers[index(after + 1)], t)


@equation
def ramp_area(numbers: Array, first: int, count: int, time: float) -> float:
    """The integral of `ramp_value` from 0 to `time`, for a ramp whose times are not negative."""
    last = first + 2 * (count - 1)
    area = numbers[first + 1] * minimum(time, numbers[first])
    for key in range(first, last, 2):
        width = numbers[key + 2] - numbers[key]
        covered = minimum(time - numbers[key], width)
        if covered > 0.0:
            area += covered * lerp(numbers[key + 1], numbers[key + 3], 0.5 * covered / width)
    return f64(area + numbers[last + 1] * maximum(time - numbers[last], 0.0))
