"""Reads the settings of a CPUParticles2D or a GPUParticles2D node, under one set of names."""

import math
from typing import Any, NamedTuple

import numpy as np

from tuftfx.formats import limits
from tuftfx.formats.curve_fitting import Samples, number_or_range
from tuftfx.formats.godot.ramps import Spline, level, spline_in
from tuftfx.formats.godot.resources import MAX_NUMBER, Resource
from tuftfx.formats.godot.tree import Inherited, SceneNode, note_at_zero

KINDS = ("CPUParticles2D", "GPUParticles2D")
_3D_GRAVITY, _2D_GRAVITY, _CPU_GRAVITY = (0, -9.8, 0), (0, 98, 0), (0, 980, 0)
_PRIMES = (2, 3, 5, 7, 11, 13)


class Parameter(NamedTuple):
    """A number that each particle draws from `low` to `high`, times a curve over its life."""

    low: float
    high: float
    curve: Spline | None = None

    @property
    def is_zero(self) -> bool:
        return self.low == self.high == 0

    @property
    def mean(self) -> float:
        return (self.low + self.high) / 2

    @property
    def shape(self) -> Spline:
        """Its curve, which is level at 1 if it has none."""
        return self.curve or level(1)

    def drawn(self, factor: float = 1) -> Any:
        """Its number or range, times a factor."""
        return number_or_range(self.low * factor, self.high * factor)

    def field(self, factor: float = 1) -> Any:
        """The value of an effect's field, times a factor: a number, a range or a `Curve`."""
        if self.curve is None or self.is_zero:
            return self.drawn(factor)
        return self.curve.field(self.drawn(factor))


class ParticleNode:
    """One particle node.

    Attributes:
        process: What holds the particles' behaviour: a GPU node's material, or a CPU node itself.
        is_flat: Whether it is simulated in 2D. A material without `disable_z` runs in 3D.
        pace: Its `speed_scale`.
        lifetime: The length of its cycle and of the longest life, in real seconds.
        axes: What turns and scales its forces and sprites. Unless its coordinates are local, its
            transform acts only on where particles are born and how they are launched.
        zoom, handedness: How much `axes` enlarges, and -1 if it mirrors, or else 1.
    """

    def __init__(self, node: SceneNode, process: Resource, inherited: Inherited) -> None:
        self.node, self.process, self.inherited = node, process, inherited
        self.is_gpu, self.is_local = process is not node, node.flag("local_coords")
        self.is_flat = not self.is_gpu or process.flag("particle_flag_disable_z")
        self.gravity = process.vector("gravity", *_3D_GRAVITY if self.is_gpu else _CPU_GRAVITY)
        if not self.is_flat and np.allclose(self.gravity, _3D_GRAVITY):
            # The node adapts a material that is still set up for 3D.
            self.is_flat, self.gravity = True, np.array(_2D_GRAVITY, float)
        self.pace = self._nonzero("speed_scale", MAX_NUMBER)
        self.lifetime: float = self._positive("lifetime", 1) / self.pace
        self.amount = self._amount()
        self.life_randomness: float = process.number("lifetime_randomness", within=(0, 1))
        self.axes = inherited.basis if self.is_local else np.eye(2)
        area = float(np.linalg.det(self.axes))
        self.zoom, self.handedness = math.sqrt(abs(area)), math.copysign(1, area)

    @property
    def mean_life(self) -> float:
        return self.lifetime * (1 - self.life_randomness / 2)

    def parameter(self, name: str, default: float = 0, *, gpu_only: bool = False) -> Parameter:
        """The properties `name_min`, `name_max` and `name_curve`."""
        if gpu_only and not self.is_gpu:
            return Parameter(default, default)
        # Godot sets the minimum and then the maximum, and each pushes the other out of its way.
        low = self.process.number(f"{name}_min", default)
        high = self.process.number(f"{name}_max", max(low, default))
        return Parameter(min(low, high), high, spline_in(self.process, f"{name}_curve"))

    def _amount(self) -> int:
        amount, limit = int(self._positive("amount", 8)), limits.MAX_IMPORTED_PARTICLES
        with self.node.checking("amount"):
            if amount > limit:
                raise ValueError(f"must be at most the limit of {limit:,}, not {amount:,}")
        return max(round(amount * (self._nonzero("amount_ratio", 1) if self.is_gpu else 1)), 1)

    def _positive(self, key: str, default: float) -> float:
        number: float = self.node.number(key, default)
        with self.node.checking(key):
            if number < 1 / MAX_NUMBER:
                raise ValueError(f"must be above 0, not {number:g}")
        return number

    def _nonzero(self, key: str, highest: float) -> float:
        if self.node.number(key, 1) == 0:
            note_at_zero(self.node, key)
            return 1
        return min(self._positive(key, 1), highest)


def even_samples(count: int) -> Samples:
    """Six rows of `count` numbers from 0 to 1, which stand in for independent random ones.

    They cover their range more evenly, and are the same in every load.
    """
    return np.asarray((0.5 + np.outer(np.sqrt(_PRIMES), np.arange(count))) % 1, np.float64)


def midpoints(count: int) -> Samples:
    """The middles of `count` equal parts of the range from 0 to 1."""
    return (np.arange(count) + 0.5) / count
