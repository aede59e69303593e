"""Folds a node's colour, ramps, hue variation and modulation into an effect's one `color`."""

import math
from typing import Any

import numpy as np

from tuftfx.components.curves import Gradient
from tuftfx.components.variation import Between, choice, driven
from tuftfx.formats.curve_fitting import Samples, fitted_keys, gradient_or_color
from tuftfx.formats.godot.launch import COLOR_STAMP
from tuftfx.formats.godot.particles import Parameter, ParticleNode, even_samples, midpoints
from tuftfx.formats.godot.ramps import ColorRamp, color_ramp_in, level, spline_in

_GRADIENT_COUNT, _TINT_COUNT = 16, 64
_OVERBRIGHT = 1.1
_WHITE = np.ones(4)
# Godot turns a hue by the sum of three matrices, which it applies transposed. So white changes too.
_LUMA = np.tile([0.299, 0.587, 0.114], (3, 1))
_BY_COSINE = np.array([[0.701, -0.587, -0.114], [-0.299, 0.413, -0.114], [-0.3, -0.588, 0.886]])
_BY_SINE = np.array([[0.168, 0.33, -0.497], [-0.328, 0.035, 0.292], [1.25, -1.05, -0.203]])


def color_of(particles: ParticleNode, has_point_colors: bool) -> Any:
    """A colour or a gradient or, if particles differ in more than a tint, a choice of them."""
    colors = _Colors(particles)
    initial, hue = colors.initial, colors.hue
    brightest = colors.at(midpoints(32), 0, _WHITE).max()
    brightest *= initial(midpoints(32)).max() if initial else 1
    if brightest > _OVERBRIGHT:
        particles.node.note(
            None, "its colours that are brighter than white are clamped, with no glow"
        )
    # A tint comes last and cannot brighten, so not every initial ramp can be one.
    is_tint = hue.is_zero and brightest <= 1 and not has_point_colors
    tint = driven(COLOR_STAMP) if has_point_colors else None
    if initial and is_tint:
        tint, initial = _random_color(initial), None
    count = _GRADIENT_COUNT if initial or hue.low != hue.high else 1
    hues = hue.low + (hue.high - hue.low) * midpoints(count)
    places = midpoints(count)[even_samples(count)[0].argsort()]
    starts = initial(places) if initial else [_WHITE] * count
    options = [
        _tinted(colors.over_life(*each), tint, count) for each in zip(hues, starts, strict=True)
    ]
    return choice(options) if len(set(options)) > 1 else options[0]


def _tinted(color: Any, tint: Any, option_count: int) -> Any:
    if tint is None or isinstance(color, Gradient):
        return color if tint is None else color.replace(tint=tint)
    return tint if color == (255,) * 4 and option_count == 1 else Gradient([(0, color)], tint=tint)


def _random_color(ramp: ColorRamp) -> Any:
    """A colour from a random place on a gradient."""
    whole = gradient_or_color(fitted_keys(lambda times: ramp(times) * 255, ramp.corners))
    if not isinstance(whole, Gradient):
        return whole
    if len(whole.keys) == 2:
        return Between(*(color for _, color in whole.keys))
    colors = [whole.evaluate(time) for time in midpoints(_TINT_COUNT).tolist()]
    options = list(dict.fromkeys(colors))
    return choice(options, weights=[colors.count(each) for each in options])


class _Colors:
    """The colour of a particle with a given hue variation and initial colour."""

    def __init__(self, particles: ParticleNode) -> None:
        process, self._is_gpu = particles.process, particles.is_gpu
        self.initial = color_ramp_in(process, "color_initial_ramp")
        self.hue = particles.parameter("hue_variation")
        if not self._is_gpu and self.hue.curve is None:  # the CPU node takes a missing curve as 0
            self.hue = Parameter(0, 0)
        self._base, self._modulate = process.vector("color", *_WHITE), particles.inherited.modulate
        self._ramp = color_ramp_in(process, "color_ramp")
        self._alpha = spline_in(process, "alpha_curve") or level(1)
        self._emission = spline_in(process, "emission_curve") or level(0)

    def over_life(self, hue: float, initial: Samples) -> Any:
        ramps = (self._ramp, self._alpha, self._emission, self.hue.curve)
        corners = [time for ramp in ramps if ramp for time in ramp.corners]
        keys = fitted_keys(lambda times: self.at(times, hue, initial).clip(0, 1) * 255, corners)
        return gradient_or_color(keys)

    def at(self, times: Samples, hue: float, initial: Samples) -> Samples:
        colors = self._base * (self._ramp(times) if self._ramp else np.ones((len(times), 4)))
        before_hue, after_hue = (initial, _WHITE) if self._is_gpu else (_WHITE, initial)
        colors *= before_hue
        if hue:
            angle, rgb = math.tau * hue * self.hue.shape(times)[:, None], colors[:, :3]
            turned = rgb @ _BY_COSINE * np.cos(angle) + rgb @ _BY_SINE * np.sin(angle)
            colors[:, :3] = rgb @ _LUMA + turned
        colors[:, :3] *= 1 + self._emission(times)[:, None]
        colors[:, 3] *= self._alpha(times)
        return colors * after_hue * self._modulate
