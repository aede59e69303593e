"""Fits a preset, which is written in pixels, to the caller's scale, colour, layer and world."""

import functools
import numbers
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import pygame

import tuftfx as fx
from tuftfx.scenes.presets.textures import Image

Color: TypeAlias = str | pygame.Color | Sequence[float]
RGBA: TypeAlias = tuple[int, ...]

PIXELS_PER_METRE = 64
_WEIGHTLESS = fx.Effect(weight=0)  # `replace` checks only the fields that it is given


def check_positive(name: str, value: object) -> float:
    """Return a number that can scale a preset, or raise an error that names the option."""
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name}: must be a number, not {value!r}")
    if not 1e-6 <= float(value) <= 1e6:
        raise ValueError(f"{name}: must be from 1e-06 to 1e+06, not {value!r}")
    return float(value)


class PresetOptions(NamedTuple):
    """The keywords that a preset was called with, and the helpers that apply them.

    `unit` is the world units in one of a preset's pixels.
    """

    unit: float
    color: RGBA
    layer: str | int
    dims: int

    @classmethod
    def checked(cls, scale: float, color: Color, layer: str | int, dims: int) -> Self:
        """Check a preset's keywords. A bad one raises an error that names it."""
        if dims not in (2, 3):
            raise ValueError(f"dims: must be 2 or 3, not {dims!r}")
        effect = _WEIGHTLESS.replace(color=color, layer=layer)
        if not isinstance(effect.color, tuple):
            raise TypeError(f"color: a preset takes one colour, not {color!r}")
        unit = check_positive("scale", scale) / (PIXELS_PER_METRE if dims == 3 else 1)
        return cls(unit, effect.color, effect.layer, int(dims))

    def tone(self, exposure: float = 1, alpha: float = 1, *, dim: float = 1) -> RGBA:
        """A shade of the colour, as film would see more or less of it.

        Orange goes to yellow with an `exposure` above 1, and to red below. `alpha` multiplies its
        opacity, and `dim` its brightness.
        """
        *channels, opacity = self.color
        top: float = max(*channels, 1)
        # Without a trace of white, a pure colour would stay the same at any exposure.
        trace = 0.06 if exposure > 1 else 0
        fractions = [1 - ((1 - trace) * (1 - channel / top)) ** exposure for channel in channels]
        if exposure > 1:
            top += (255 - top) * (1 - 1 / exposure) * top / 255
        return (*(round(top * dim * fraction) for fraction in fractions), round(opacity * alpha))

    def fade(self, alphas: dict[float, float], tint: Any = None) -> fx.Gradient:
        """A gradient of the colour, or of `tint`, with opacities by the fraction of life."""
        keys = {time: (255, 255, 255, round(255 * alpha)) for time, alpha in alphas.items()}
        return fx.Gradient(keys, tint=self.color if tint is None else tint)

    def vector(self, across: float, up: float, deep: float = 0) -> tuple[float, ...]:
        """A vector in the world's own axes: y is down in 2D and up in 3D."""
        return (across, -up) if self.dims == 2 else (across, up, deep)

    @property
    def up(self) -> tuple[float, ...]:
        return self.vector(0, 1)

    def effect(self, *, lift: float = 0, **fields: Any) -> fx.Effect:
        """An effect in pixels, on the chosen layer. `lift` is its acceleration upward."""
        if lift:
            fields["acceleration"] = self.vector(0, lift)
        return _WEIGHTLESS.replace(layer=self.layer, **fields)

    @functools.lru_cache(256)  # noqa: B019
    def build(self, describe: Callable[["PresetOptions"], fx.Effect]) -> fx.Effect:
        """The effect that `describe` gives in pixels, scaled to world units.

        It is cached, so that an explosion in every frame costs little. Every scale starts from
        the one description.
        """
        if self.unit == 1:
            return describe(self)
        return self._replace(unit=1).build(describe).scaled(self.unit)

    def one_shot(self, effect: fx.Effect, count: int, **settings: Any) -> fx.Emitter:
        """An emitter that fires one burst at once, and removes its entity when it finishes."""
        return fx.Emitter(effect, fx.Bursts((0, count)), remove_when_finished=True, **settings)


def by_chance(effect: fx.Effect, probability: float, after: float = 0) -> fx.Emitter:
    """For `attached=`: each particle may emit one of `effect`, at an age of `after` seconds."""
    return fx.Emitter(effect, fx.Bursts(fx.Burst(after, 1, probability=probability)))


def animated(frames: Sequence[Image], frame_time: float | tuple[float, float]) -> fx.Sprite:
    """A sprite that loops from a random frame. With a `frame_time` of 0 it holds that frame."""
    return fx.Sprite(frames, start_frame=(0, len(frames) - 1), frame_time=frame_time)
