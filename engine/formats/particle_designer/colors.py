"""Turns the start and end colours of a .pex or .plist file into an effect's fields.

cocos2d clamps each end at birth, as we do. A .pex's engines clamp only the colour that they draw,
so an end that varies below 0 makes a particle fade out early.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.curves import Curve
from tuftfx.components.variation import Choice, Vary
from tuftfx.formats.particle_designer.settings import Settings
from tuftfx.formats.particle_designer.variances import clamped

_Channel: TypeAlias = tuple[float, float]
"""A mean and a variance, where 1 is the brightest."""

_CHANNELS = ("Red", "Green", "Blue", "Alpha")
_START, _END = "startColor", "finishColor"
_VISIBLE_ERROR = 0.05  # of a channel's range
_OPACITY_CURVES = 16


def color_fields(settings: Settings) -> dict[str, Any]:
    """`color`, and `end_color` and `opacity` where the file needs them."""
    start, end = _channels(settings, _START), _channels(settings, _END)
    if not any(_END + name in settings for name in _CHANNELS):
        return {"color": _color(settings, _START, start)}
    fields = {}
    for name in () if settings.is_cocos else _CHANNELS:
        if (error := _clamping_error(start[name], end[name])) <= _VISIBLE_ERROR:
            continue
        if name == "Alpha":
            fields["opacity"] = Choice(tuple(map(_fade, *_draws(start[name], end[name]))))
            start[name] = end[name] = (1, 0)
        else:
            change = f"which changes its mean at half life by {error:.0%}"
            settings.note(_END + name, f"it varies past 0 or 1 and is clamped at birth, {change}")
    colors = {"color": _color(settings, _START, start), "end_color": _color(settings, _END, end)}
    return fields | colors


def _channels(settings: Settings, key: str) -> dict[str, _Channel]:
    return {
        name: (settings.number(key + name, 1), abs(settings.number(f"{key}Variance{name}")))
        for name in _CHANNELS
    }


def _color(settings: Settings, key: str, channels: dict[str, _Channel]) -> tuple[int, ...] | Vary:
    in_range = [clamped(settings, key + name, *each, high=1) for name, each in channels.items()]
    color = tuple(round(255 * mean) for mean, _ in in_range)
    spread = tuple(float(round(255 * variance)) for _, variance in in_range)
    return Vary(color, spread) if any(spread) else color


def _draws(start: _Channel, end: _Channel, count: int = _OPACITY_CURVES) -> NDArray[np.float64]:
    """`count` start values and as many end values, which cover both ranges evenly."""
    steps = math.isqrt(count) if start[1] and end[1] else count
    offsets = np.linspace(-1, 1, 2 * steps + 1)[1::2]
    values = [mean + variance * offsets if variance else [mean] for mean, variance in (start, end)]
    return np.reshape(np.meshgrid(*values), (2, -1))


def _clamping_error(start: _Channel, end: _Channel) -> float:
    """How far the mean at half life moves if the ends are clamped, and not the value between."""
    ends = _draws(start, end, 400)
    return float(abs(ends.mean(axis=0).clip(0, 1).mean() - ends.clip(0, 1).mean()))


def _fade(start: float, end: float) -> Curve:
    """The straight line from `start` to `end`, cut off at 0 and 1."""
    crossings = [(limit - start) / (end - start) for limit in (0, 1) if end != start]
    times = sorted({0.0, 1.0, *(round(float(each), 4) for each in crossings if 0 < each < 1)})
    values = np.interp(times, (0, 1), (start, end)).clip(0, 1).round(3)
    return Curve(dict(zip(times, values.tolist(), strict=True)))
