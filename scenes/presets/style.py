"""Fits a preset, which is written in pixels, to the caller's scale, colour, layer and world."""

import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import pygame

import tuftfx as fx

Color: TypeAlias = str | pygame.Color | Sequence[float]
RGBA: TypeAlias = tuple[int, ...]

PIXELS_IN_A_METRE = 64
STYLES_KEPT = 64
"""How many styles each preset remembers its effect for, so that one a frame costs little."""

_LENGTHS = ("speed", "jitter", "size", "end_size")


def positive(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name}: must be a number, not {value!r}")
    if not 1e-6 <= float(value) <= 1e6:
        raise ValueError(f"{name}: must be from 1e-06 to 1e+06, not {value!r}")
    return float(value)


class Style(NamedTuple):
    """What the caller chose. `unit` is the world units in one of a preset's pixels."""

    unit: float
    color: RGBA
    layer: str | int
    dims: int

    @classmethod
    def of(cls, scale: float, color: Color, layer: str | int, dims: int) -> Self:
        if dims not in (2, 3):
            raise ValueError(f"dims: must be 2 or 3, not {dims!r}")
        checked = fx.Effect(color=color, layer=layer)
        if not isinstance(checked.color, tuple):
            raise TypeError(f"color: a preset takes one colour, not {color!r}")
        unit = positive("scale", scale) / (PIXELS_IN_A_METRE if dims == 3 else 1)
        return cls(unit, checked.color, checked.layer, dims)

    def tone(self, exposure: float = 1, alpha: float = 1, *, dim: float = 1) -> RGBA:
        """The colour as film would see more or less of it: orange goes to yellow, or to red."""
        *channels, opacity = self.color
        top: float = max(*channels, 1)
        # Without a trace of white, a pure colour would stay the same at any exposure.
        trace = 0.06 if exposure > 1 else 0
        shares = [1 - ((1 - trace) * (1 - channel / top)) ** exposure for channel in channels]
        if exposure > 1:
            top += (255 - top) * (1 - 1 / exposure) * top / 255
        return (*(round(top * dim * share) for share in shares), round(opacity * alpha))

    def fade(self, alphas: dict[float, float], tint: Any = None) -> fx.Gradient:
        """The colour, or `tint`, with these opacities over life."""
        keys = {time: (255, 255, 255, round(255 * alpha)) for time, alpha in alphas.items()}
        return fx.Gradient(keys, tint=self.color if tint is None else tint)

    def vector(self, across: float, up: float, deep: float = 0) -> tuple[float, ...]:
        axes = (across, -up) if self.dims == 2 else (across, up, deep)
        return tuple(self.unit * axis for axis in axes)

    @property
    def up(self) -> tuple[float, ...]:
        return (0, -1) if self.dims == 2 else (0, 1, 0)

    def effect(self, *, lift: float = 0, **fields: Any) -> fx.Effect:
        """An effect whose lengths are given in pixels. `lift` is its acceleration upward."""
        fields |= {name: self._scaled(fields[name]) for name in _LENGTHS if name in fields}
        acceleration = self.vector(0, lift) if lift else None
        return fx.Effect(weight=0, acceleration=acceleration, layer=self.layer, **fields)

    def _scaled(self, length: Any) -> Any:
        if isinstance(length, fx.Curve):
            return length.replace(scale=self._scaled(length.scale))
        if isinstance(length, tuple):
            return tuple(self.unit * end for end in length)
        return self.unit * length

    def once(self, effect: fx.Effect, count: int, **options: Any) -> fx.Emitter:
        """An emitter that fires at once, and takes its entity with it."""
        return fx.Emitter(effect, fx.Bursts((0, count)), remove_when_finished=True, **options)


def sometimes(effect: fx.Effect, probability: float, after: float = 0) -> fx.Emitter:
    """For `attached=`: this share of particles let go of one of `effect`, `after` seconds."""
    return fx.Emitter(effect, fx.Bursts(fx.Burst(after, 1, probability=probability)))


def animated(frames: Sequence[Any], frame_time: float | tuple[float, float]) -> fx.Sprite:
    """A loop of frames, which each particle joins at its own place. With no time, it holds one."""
    return fx.Sprite(frames, start_frame=(0, len(frames) - 1), frame_time=frame_time)
