"""Fits a preset, which is written in pixels, to the caller's scale, colour, layer and world."""

import functools
import numbers
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import pygame

import tuftfx as fx

Color: TypeAlias = str | pygame.Color | Sequence[float]
RGBA: TypeAlias = tuple[int, ...]

PIXELS_IN_A_METRE = 64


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
        return cls(unit, checked.color, checked.layer, int(dims))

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
        return (across, -up) if self.dims == 2 else (across, up, deep)

    @property
    def up(self) -> tuple[float, ...]:
        return self.vector(0, 1)

    def effect(self, *, lift: float = 0, **fields: Any) -> fx.Effect:
        """An effect in pixels. `lift` is its acceleration upward."""
        if lift:
            fields["acceleration"] = self.vector(0, lift)
        return fx.Effect(weight=0, layer=self.layer, **fields)

    def made(self, describe: Callable[["Style"], fx.Effect]) -> fx.Effect:
        """What `describe` gives, in world units."""
        return _made(self, describe)

    def once(self, effect: fx.Effect, count: int, **options: Any) -> fx.Emitter:
        """An emitter that fires at once, and takes its entity with it."""
        return fx.Emitter(effect, fx.Bursts((0, count)), remove_when_finished=True, **options)


@functools.lru_cache(256)  # so that an explosion in every frame costs little
def _made(style: Style, describe: Callable[[Style], fx.Effect]) -> fx.Effect:
    return describe(style).scaled(style.unit)


def sometimes(effect: fx.Effect, probability: float, after: float = 0) -> fx.Emitter:
    """For `attached=`: this share of particles let go of one of `effect`, `after` seconds."""
    return fx.Emitter(effect, fx.Bursts(fx.Burst(after, 1, probability=probability)))


def animated(frames: Sequence[Any], frame_time: float | tuple[float, float]) -> fx.Sprite:
    """A loop of frames, which each particle joins at its own place. With no time, it holds one."""
    return fx.Sprite(frames, start_frame=(0, len(frames) - 1), frame_time=frame_time)
