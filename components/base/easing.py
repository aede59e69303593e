"""Turns eased keys into more keys with straight lines between them.

So kernels, schedules and shaders know only straight lines, and an easing costs them no code.
"""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

TOLERANCE = 0.002
"""How far the lines may stray from an easing, as a share of the change from one key to the next.

That is half a level of a colour that runs from 0 to 255."""

KeyRows: TypeAlias = tuple[tuple[float, ...], ...]
"""Each row is a time, and then a value for each channel."""

_Samples: TypeAlias = NDArray[np.float64]


def _back(t: _Samples, overshoot: float) -> _Samples:
    return t * t * ((overshoot + 1) * t - overshoot)


def _elastic(t: _Samples, period: float) -> _Samples:
    return 2 ** (10 * t - 10) * np.cos((t - 1) * math.tau / period)


def _bounce(t: _Samples) -> _Samples:
    """Four parabolas side by side, whose middles and half-widths are in elevenths."""
    arcs = (0.5, 0.5), (2, 1), (5, 2), (11, 4)
    hops = [half**2 - (11 * t - middle) ** 2 for middle, half in arcs]
    return np.asarray(np.max(hops, axis=0) / 16)


_EASE_IN: dict[str, Callable[[_Samples], Any]] = {
    "sine": lambda t: 1 - np.cos(t * math.pi / 2),
    "quad": lambda t: t**2,
    "cubic": lambda t: t**3,
    "quart": lambda t: t**4,
    "quint": lambda t: t**5,
    "expo": lambda t: 2 ** (10 * t - 10),
    "circ": lambda t: 1 - np.sqrt(1 - t * t),
    "back": lambda t: _back(t, 1.70158),
    "elastic": lambda t: _elastic(t, 0.3),
    "bounce": _bounce,
}
"""Robert Penner's easings. Each "out" form is its "in" form, turned half a circle."""

_FIRST_HALF = _EASE_IN | {
    "back": lambda t: _back(t, 1.70158 * 1.525),
    "elastic": lambda t: _elastic(t, 0.45),
}
"""The first half of each "in_out" form."""

EASINGS = (
    "linear",
    "smooth",
    "step",
    *(f"{way}_{family}" for family in _EASE_IN for way in ("in", "out", "in_out")),
)


def linear_keys(rows: KeyRows, ease: str) -> KeyRows:
    """Keys whose straight lines follow an easing from each of `rows` to the next."""
    return rows if ease == "linear" else _eased(rows, ease)


@functools.lru_cache(256)
def _eased(rows: KeyRows, ease: str) -> KeyRows:
    keys = np.array(rows, np.float64)
    slopes = _monotone_slopes(keys)
    result = [rows[0]]
    for nth, (start, end) in enumerate(itertools.pairwise(keys)):
        change = end - start
        if change[0] and change[1:].any():
            if ease == "smooth":
                shares = _hermite(*slopes[nth : nth + 2] * change[0] / np.where(change, change, 1))
            else:
                shares = _corners(ease)[:, [0] + [1] * (len(change) - 1)]
            between = start + change * shares
            between[:, 0] = np.where(shares[:, 0] < 1, between[:, 0].clip(max=end[0]), end[0])
            result += map(tuple, between.tolist())
        result.append(rows[nth + 1])
    return tuple(result)


@functools.cache
def _corners(ease: str) -> _Samples:
    """The (time, value) corners of lines that follow an easing, between (0, 0) and (1, 1)."""
    if ease == "step":
        return np.array([[1.0, 0.0]])
    way, _, family = ease.rpartition("_")
    # The bounces land on elevenths, and a circle ends upright.
    times = np.sort(np.append(np.linspace(0, 1, 11 * 128 + 1), 1 - np.geomspace(1e-7, 1e-3, 24)))
    values = (_FIRST_HALF if way == "in_out" else _EASE_IN)[family](times)
    values[0], values[-1] = 0, 1
    tolerance = 0.95 * TOLERANCE * (2 if way == "in_out" else 1)  # a margin for between samples
    kept = needed_samples(times, values, 0, len(times) - 1, tolerance)
    corners = np.column_stack([times, values])[kept]
    if way == "in_out":
        return np.vstack([corners / 2, [[0.5, 0.5]], 1 - corners[::-1] / 2])
    return corners if way == "in" else 1 - corners[::-1]


def needed_samples(
    times: _Samples, values: _Samples, first: int, last: int, error: float
) -> list[int]:
    """The samples between two that lines must pass through, by Ramer, Douglas and Peucker."""
    ends, inside = [first, last], slice(first, last)
    misses = abs(values[inside] - np.interp(times[inside], times[ends], values[ends]))
    if misses.max() <= error:
        return []
    worst = first + int(misses.argmax())
    before = needed_samples(times, values, first, worst, error)
    return [*before, worst, *needed_samples(times, values, worst, last, error)]


def _monotone_slopes(keys: _Samples) -> _Samples:
    """The slope of each column at each key, for a cubic that never passes a key's value.

    It is Fritsch and Butland's mean of the slopes on either side, and level at each end, peak
    and jump.
    """
    changes = np.diff(keys, axis=0)
    widths, slopes = changes[:, :1], np.zeros_like(keys)
    with np.errstate(all="ignore"):
        secants = changes / widths
        before, after = widths[:-1] + 2 * widths[1:], 2 * widths[:-1] + widths[1:]
        mean = (before + after) / (before / secants[:-1] + after / secants[1:])
        product = secants[:-1] * secants[1:]
        slopes[1:-1] = np.where((product > 0) & np.isfinite(product), mean, 0)
    return slopes


def _hermite(start: _Samples, end: _Samples) -> _Samples:
    """Corners between 0 and 1 of a cubic in each column, with these slopes at its two ends."""
    start[0] = end[0] = 1  # the first column is the time, which runs evenly
    square, cube = 3 - 2 * start - end, start + end - 2
    bend = max(abs(2 * square).max(), abs(2 * square + 6 * cube).max())
    pieces = max(math.ceil(math.sqrt(bend / (8 * TOLERANCE))), 1)
    t = np.arange(1, pieces)[:, None] / pieces
    return np.asarray(t * (start + t * (square + t * cube)))
