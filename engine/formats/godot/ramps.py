"""Evaluates Godot's curves and gradients, as its curve.cpp and gradient.h do."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.curves import Curve
from tuftfx.formats.curve_fitting import Keys, Samples, curve_or_number, fitted_keys
from tuftfx.formats.godot.resources import Resource

_MAX_POINTS, _MAX_SMOOTH_POINTS = 256, 32
_SMOOTH_TOLERANCE = 0.004  # of the largest value
_INSTANT = 1e-5  # of a life: how long a jump takes
_CONSTANT, _CUBIC = 1, 2
_LINEAR_SRGB, _OKLAB = 1, 2
# Oklab is a linear map of the cube roots of these responses, so blending them blends it.
_CONE_RESPONSES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)


class _Ramp:
    """Values at sorted `times`, which hold before the first and after the last."""

    def __init__(self, times: Samples) -> None:
        if len(times) > _MAX_POINTS:
            raise ValueError(f"it has {len(times)} points, and the limit is {_MAX_POINTS}")
        self.times = times

    @property
    def corners(self) -> list[float]:
        """The times at which it may bend or jump, and the moments before them."""
        return [*self.times, *self.times - _INSTANT]

    def _locate(self, times: Samples) -> tuple[NDArray[np.intp], NDArray[np.intp], Samples]:
        """The points on each side of each time, and the share of the way between them."""
        passed = np.searchsorted(self.times, times, side="right")
        before, after = np.maximum(passed - 1, 0), np.minimum(passed, len(self.times) - 1)
        widths = self.times[after] - self.times[before]
        return before, after, (times - self.times[before]) / np.where(widths > 0, widths, np.inf)


class Spline(_Ramp):
    """A `Curve`: cubic pieces through points, each with a slope on its left and on its right."""

    def __init__(self, points: Samples) -> None:
        times, self._values, self._left, self._right = points[points[:, 0].argsort(stable=True)].T
        super().__init__(times)

    def __call__(self, times: Samples) -> Samples:
        (a, b, c, d), u, _ = self._pieces(times)
        return a + u * (b + u * (c + u * d))

    def field(self, scale: Any, keys: Keys | None = None) -> Any:
        """It as the value of an effect's field, times a number or a range.

        `keys` replace those that are fitted to it, for a field that cannot be negative.
        Most curves are level at each point, and keep their few points as a "smooth" `Curve`.
        """
        keys = keys or fitted_keys(self, self.corners)
        is_within = self.times[0] >= 0 and self.times[-1] <= 1 and self._values.min() >= 0
        if is_within and len(keys) > len(self.times) + 2:
            points = np.column_stack([self.times, self._values]).tolist()
            smooth = Curve(points[:_MAX_SMOOTH_POINTS], scale=scale, ease="smooth")
            miss = max(abs(smooth.evaluate(time) - value) for time, value in keys)
            if miss <= _SMOOTH_TOLERANCE * np.abs(self._values).max():
                return smooth
        return curve_or_number(keys, scale)

    def slope(self, times: Samples) -> Samples:
        (_, b, c, d), u, widths = self._pieces(times)
        return (b + u * (2 * c + u * 3 * d)) / np.where(widths > 0, widths, np.inf)

    def _pieces(self, times: Samples) -> tuple[tuple[Samples, ...], Samples, Samples]:
        """For each time: its piece's coefficients, the share of it that has passed, its width."""
        before, after, share = self._locate(times)
        widths = self.times[after] - self.times[before]
        start, rise = self._values[before], self._values[after] - self._values[before]
        out, into = self._right[before] * widths, self._left[after] * widths
        return (start, out, 3 * rise - 2 * out - into, out + into - 2 * rise), share, widths


def level(value: float) -> Spline:
    """A curve that has one value at all times."""
    return Spline(np.array([[0, value, 0, 0]], float))


def spline_in(owner: Resource, key: str, axis: str = "x") -> Spline | None:
    """The curve of a property, which may be one axis of a texture. None if it is empty."""
    curve = owner.readable(key, "Curve", "CurveTexture", "CurveXYZTexture")
    if curve and curve.kind != "Curve":
        curve = curve.readable(
            "curve" if curve.kind == "CurveTexture" else f"curve_{axis}", "Curve"
        )
    if curve is None:
        return None
    points = curve.rows("_data", 6)[:, :4]  # the last two are the editor's tangent modes
    with curve.checking("_data"):
        return Spline(points) if len(points) else None


class ColorRamp(_Ramp):
    """A `Gradient`. It gives RGBA from 0 to 1, or more for a colour that is brighter than white."""

    def __init__(self, gradient: Resource, ceiling: float = np.inf) -> None:
        colors, given = gradient.rows("colors", 4), gradient.rows("offsets", 1)[:, 0]
        if not len(colors):
            colors = np.array([[0, 0, 0, 1], [1, 1, 1, 1]], float)
        times = np.concatenate([given if len(given) else [0, 1], np.zeros(len(colors))])
        order = times[: len(colors)].argsort(stable=True)
        with gradient.checking("colors"):
            super().__init__(times[order])
        self._mode, self._ceiling = gradient.number("interpolation_mode"), ceiling
        self._space = gradient.number("interpolation_color_space")
        self._colors = colors[order]
        self._colors[:, :3] = self._from_srgb(self._colors[:, :3])

    def __call__(self, times: Samples) -> Samples:
        before, after, share = self._locate(times)
        a, b, u = self._colors[before], self._colors[after], share[:, None]
        if self._mode == _CUBIC:  # Catmull-Rom, which takes no account of the points' spacing
            out = (b - self._colors[np.maximum(before - 1, 0)]) / 2
            into = (self._colors[np.minimum(after + 1, len(self.times) - 1)] - a) / 2
            square, cube = 3 * (b - a) - 2 * out - into, out + into - 2 * (b - a)
            colors = a + u * (out + u * (square + u * cube))
        else:
            colors = a if self._mode == _CONSTANT else a + u * (b - a)
        colors[:, :3] = self._to_srgb(colors[:, :3])
        return colors.clip(0, self._ceiling)

    def _from_srgb(self, rgb: Samples) -> Samples:
        if self._space not in (_LINEAR_SRGB, _OKLAB):
            return rgb
        light = np.where(rgb < 0.04045, rgb / 12.92, (np.abs(rgb + 0.055) / 1.055) ** 2.4)
        return np.cbrt(light @ _CONE_RESPONSES.T) if self._space == _OKLAB else light

    def _to_srgb(self, mixed: Samples) -> Samples:
        if self._space not in (_LINEAR_SRGB, _OKLAB):
            return mixed
        light = mixed**3 @ np.linalg.inv(_CONE_RESPONSES).T if self._space == _OKLAB else mixed
        return np.where(light < 0.0031308, 12.92 * light, 1.055 * abs(light) ** (1 / 2.4) - 0.055)


def color_ramp_in(owner: Resource, key: str) -> ColorRamp | None:
    """The gradient of a property, which may be in a texture."""
    found = owner.readable(key, "Gradient", "GradientTexture1D", "GradientTexture2D")
    if found is None or found.kind == "Gradient":
        return ColorRamp(found) if found else None
    gradient = found.readable("gradient", "Gradient")
    return ColorRamp(gradient, np.inf if found.flag("use_hdr") else 1) if gradient else None
