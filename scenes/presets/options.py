"""Fits a preset, which is written in pixels, to the caller's scale, colour, layer and world."""

import functools
import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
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


def _pixels_per_unit(dims: int, crisp: bool) -> int:
    """A crisp form is made for a picture half as wide, so in 3D its pixels are twice as large."""
    return 1 if dims == 2 else PIXELS_PER_METRE // 2 if crisp else PIXELS_PER_METRE


class PresetOptions(NamedTuple):
    """The keywords that a preset was called with, and the helpers that apply them.

    `unit` is the world units in one of a preset's pixels, once `scale` has multiplied it.
    """

    unit: float
    color: RGBA
    layer: str | int
    dims: int
    crisp: bool

    @classmethod
    def checked(cls, scale: float, color: Color, layer: str | int, dims: int, crisp: bool) -> Self:
        """Check a preset's keywords. A bad one raises an error that names it."""
        if dims not in (2, 3):
            raise ValueError(f"dims: must be 2 or 3, not {dims!r}")
        effect = _WEIGHTLESS.replace(color=color, layer=layer)
        if not isinstance(effect.color, tuple):
            raise TypeError(f"color: a preset takes one colour, not {color!r}")
        if not isinstance(crisp, bool | np.bool_):
            raise TypeError(f"crisp: must be True or False, not {crisp!r}")
        unit = check_positive("scale", scale) / _pixels_per_unit(dims, crisp)
        return cls(unit, effect.color, effect.layer, int(dims), bool(crisp))

    @property
    def scale(self) -> float:
        return self.unit * _pixels_per_unit(self.dims, self.crisp)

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

    @property
    def all_around(self) -> dict[str, Any]:
        """The fields that space a burst evenly in 2D. Left to chance, a few are lopsided."""
        return {"yaw": fx.driven("burst_position", 0, 360)} if self.dims == 2 else {}

    def fanned(self, degrees: float) -> dict[str, Any]:
        """The fields that space a burst evenly, up to an angle on each side, in 2D.

        The first goes straight, as one that is born alone should. Half then go to each side.
        """
        if self.dims == 3:
            return {"spread": degrees}
        yaws = {0: 0, 0.5: degrees, 0.501: -1.2 * degrees, 1: -0.25 * degrees}
        return {"yaw": fx.driven("burst_position", yaws), "spread": degrees / 7}

    def along_the_ground(self, out: float, up: float) -> list[tuple[float, ...]]:
        """Twelve velocities around the vertical. In 2D they are seen from the side."""
        turns = [n * math.pi / 6 for n in range(12)]
        return [self.vector(out * math.cos(turn), up, out * math.sin(turn)) for turn in turns]

    def effect(self, *, lift: float = 0, **fields: Any) -> fx.Effect:
        """An effect in pixels, on the chosen layer. `lift` is its acceleration upward."""
        if lift:
            fields["acceleration"] = self.vector(0, lift)
        return _WEIGHTLESS.replace(layer=self.layer, **fields)

    @functools.lru_cache(256)  # noqa: B019
    def build(self, describe: Callable[["PresetOptions"], fx.Effect]) -> fx.Effect:
        """The effect that `describe` gives in pixels, scaled to world units.

        It is cached, so that an explosion in every frame costs little. Every scale starts from
        the one description, except that a crisp form picks its images by the scale.
        """
        if self.unit == 1:
            return describe(self)
        in_pixels = describe(self) if self.crisp else self._replace(unit=1).build(describe)
        return in_pixels.scaled(self.unit)

    def crisp_form(self, name: str) -> fx.Emitter:
        """The pixel-art form of the preset of that name."""
        from tuftfx.scenes.presets import pixel_art  # only games that use it pay to import it

        emitter: fx.Emitter = getattr(pixel_art, name)(self)
        return emitter

    def one_shot(self, effect: fx.Effect, count: int, **settings: Any) -> fx.Emitter:
        """An emitter that fires one burst at once, and removes its entity when it finishes."""
        return fx.Emitter(effect, fx.Bursts((0, count)), remove_when_finished=True, **settings)


def by_chance(effect: fx.Effect, probability: float, after: float = 0) -> fx.Emitter:
    """For `attached=`: each particle may emit one of `effect`, at an age of `after` seconds."""
    return fx.Emitter(effect, fx.Bursts(fx.Burst(after, 1, probability=probability)))


def animated(frames: Sequence[Image], frame_time: float | tuple[float, float]) -> fx.Sprite:
    """A sprite that loops from a random frame. With a `frame_time` of 0 it holds that frame."""
    return fx.Sprite(frames, start_frame=(0, len(frames) - 1), frame_time=frame_time)
