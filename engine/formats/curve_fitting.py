"""Turns other programs' numbers, ranges and timelines into the simplest values of our fields."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base.easing import needed_samples
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.variation import Between

Samples: TypeAlias = NDArray[np.float64]
Keys: TypeAlias = Sequence[tuple[float, Any]]
"""Each is a time and a number, or a time and a sequence of channels."""

_SAMPLE_COUNT = 257
_TOLERANCE = 0.002  # of the largest value


def fitted_keys(function: Callable[[Samples], Samples], corners: Iterable[float] = ()) -> Keys:
    """The few keys whose straight lines follow a function of the times from 0 to 1.

    `function` gives a number for each time, or a row of channels. `corners` are times at which it
    may bend sharply. A jump becomes a steep line.
    """
    times = np.union1d(np.linspace(0, 1, _SAMPLE_COUNT), np.clip([*corners], 0, 1))
    with np.errstate(all="ignore"):
        values = function(times)
    if not np.isfinite(values).all():
        raise ValueError("it does not give a finite number at every time")
    last, error = len(times) - 1, _TOLERANCE * float(np.abs(values).max())
    kept = {0, last}
    for channel in values.reshape(len(times), -1).T:
        kept.update(needed_samples(times, channel, 0, last, error))
    return [(times[nth].item(), values[nth].tolist()) for nth in sorted(kept)]


def curve_or_number(keys: Keys, scale: float | tuple[float, float] = 1.0) -> Any:
    """A `Curve` times `scale` or, if it is level, just a number or a range."""
    short = [(short_float(time), short_float(value)) for time, value in keys]
    if len({value for _, value in short}) > 1:
        return Curve(short, scale=scale)
    low, high = scale if isinstance(scale, tuple) else (scale, scale)
    return number_or_range(low * short[0][1], high * short[0][1])


def between_curves(first: Keys, second: Keys) -> Any:
    """A random blend of two lists of keys.

    If they differ only by a factor it is one curve with a range as its scale, which is quicker.
    """
    a, b = curve_or_number(first), curve_or_number(second)
    if not isinstance(a, Curve) and not isinstance(b, Curve):
        return number_or_range(a, b)
    if a == b:
        return a
    times = [time for time, _ in first]
    if times == [time for time, _ in second]:
        values = np.array([[value for _, value in keys] for keys in (first, second)])
        row, peak = np.unravel_index(np.abs(values).argmax(), values.shape)
        shape, scales = values[row] / values[row, peak], values[:, peak]
        if np.allclose(np.outer(scales, shape), values, rtol=1e-6, atol=0):
            return curve_or_number([*zip(times, shape, strict=True)], number_or_range(*scales))
    return Between(a, b)


def gradient_or_color(keys: Keys) -> Gradient | tuple[int, ...]:
    """A `Gradient` or, if it is level, a colour. Channels are rounded, and kept from 0 to 255."""
    colors = [tuple(round(min(max(each, 0), 255)) for each in color) for _, color in keys]
    times = [short_float(time) for time, _ in keys]
    return Gradient([*zip(times, colors, strict=True)]) if len(set(colors)) > 1 else colors[0]


def number_or_range(a: float, b: float) -> float | tuple[float, float]:
    """A range between two numbers in either order, or one number if they are equal."""
    low, high = sorted((short_float(a), short_float(b)))
    return low if low == high else (low, high)


def direction_at(degrees: float) -> tuple[float, float]:
    """A unit vector, rounded so that straight up is (0, -1) and not nearly that."""
    angle = math.radians(short_float(degrees))
    return round(math.cos(angle), 15) + 0.0, round(math.sin(angle), 15) + 0.0


def short_float(number: float) -> float:
    """The shortest decimal for a float32, as editors save 0.99 as 0.9900000095367432."""
    with np.errstate(over="ignore"):  # the field that gets an infinity refuses it
        return float(str(np.float32(number))) + 0.0
