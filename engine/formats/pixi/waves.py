"""When a pixi emitter gives birth: in waves, one at the start and another after each interval."""

import math
from typing import NamedTuple

import numpy as np

from tuftfx.components.base import checks
from tuftfx.components.generators import MAX_TIME, Burst, Bursts, Generator, Periodic, Rate
from tuftfx.formats.limits import MAX_IMPORTED_PARTICLES
from tuftfx.formats.pixi.nodes import Node

_MIN_INTERVAL = 1e-4  # seconds: the least that a shot's can be
_FOREVER = 10**9  # cycles
_COUNTED_WAVES = 10_000  # among more, one more or less does not show
_DEFAULT_CAPACITY = 1000
_count = checks.within(-MAX_IMPORTED_PARTICLES, MAX_IMPORTED_PARTICLES)


class Waves(NamedTuple):
    """A schedule of births.

    Attributes:
        total: How many waves there are, or None if they never end.
        size: The particles in each, each of which is born with the probability `chance`.
        first, stride: They are every `stride`th of the file's own wave, from its `first`.
    """

    interval: float
    total: int | None
    size: int
    chance: float
    delay: float = 0
    first: int = 0
    stride: int = 1

    @property
    def duration(self) -> float | None:
        if self.total is None:
            return None
        return max(round(self.total * self.interval, 12), _MIN_INTERVAL)

    def generators(self, *, counts_shots: bool) -> list[Generator]:
        """If it `counts_shots`, each particle must know the number of its wave."""
        mean = self.size * self.chance
        if self.total == 0:
            return [Rate(0)]
        if self.interval < _MIN_INTERVAL or (mean == self.size == 1 and not counts_shots):
            return [Rate(float(f"{mean / self.interval:.12g}"))]
        if self.chance == 1:
            return [Periodic(self.interval, self.size)]
        size = math.ceil(mean)
        wave = Burst(0, size, cycles=_FOREVER, interval=self.interval, probability=mean / size)
        return [Bursts(wave)]

    def share(self, nth: int, parts: int) -> "Waves":
        """The births of one of several emitters that take turns."""
        if self.size >= parts:
            return self._replace(size=len(range(nth, self.size, parts)), first=nth, stride=parts)
        count = None if self.total is None else len(range(nth, self.total, parts))
        return self._replace(interval=self.interval * parts, total=count, delay=self.interval * nth)


def waves_of(root: Node) -> Waves:
    """As in pixi, a setting that is not above 0 has its default."""
    interval, chance = (_positive(root[key].number(0), 1) for key in ("frequency", "spawnChance"))
    size = max(math.ceil(root["particlesPerWave"].number(1, _count)), 1)
    lifetime = root["emitterLifetime"].number(0)
    count = _wave_count(lifetime, interval) if 0 < lifetime < MAX_TIME else None
    if count == 0:
        message = "it draws nothing: pixi needs this to be longer than the frequency"
        root.file.note(root["emitterLifetime"].place, message, is_mistake=True)
    return Waves(interval, count, size, min(chance, 1))


def capacity_of(root: Node) -> int:
    return math.ceil(_positive(root["maxParticles"].number(0, _count), _DEFAULT_CAPACITY))


def _positive(value: float, default: float) -> float:
    return value if value > 0 else default


def _wave_count(lifetime: float, interval: float) -> int:
    """Before each wave, pixi takes the interval off the time left, and stops if none remains.

    Rounding then decides whether 0.5 s has four waves of 0.1 s or five, so this rounds as it does.
    """
    most = math.ceil(min(lifetime / interval, 1e18))
    if most > _COUNTED_WAVES:
        return most - 1
    return int((np.subtract.accumulate([lifetime, *[interval] * most])[1:] > 0).sum())
