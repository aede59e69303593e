"""libGDX's kinds of value, and how they become those of an effect's fields.

A *scaled* value draws one number from its low range and one from its high range. Its timeline then
says how far from the first to the second it is, or, if it is relative, how much of the second is
added.
"""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.variation import Choice
from tuftfx.formats.curve_fitting import Keys, between_curves, curve_or_number
from tuftfx.formats.libgdx.sections import Section, Sections

Range: TypeAlias = tuple[float, float]

FRAME = 1 / 60
"""Seconds. Where libGDX's result depends on the frame rate, this is the one that is followed."""

PAIR_COUNT = 32
"""How many pairs of draws stand for a value whose low and high ranges both matter."""

_PAIR_STRIDE = 13  # which spreads the pairs evenly over both ranges
_ALWAYS_ACTIVE = ("Emission", "Life", "Spawn Width", "Spawn Height", "X Scale", "Transparency")
_WIDE = 1.25  # the ratio of a range's ends past which its middle is a poor stand-in


class Scaled(NamedTuple):
    """A scaled value. One that is not active is 0.

    Attributes:
        timeline: Keys from the time 0 to 1.
        has_timeline: Whether the file has several keys, which some of libGDX's rules ask.
    """

    is_active: bool = False
    low: Range = (0, 0)
    high: Range = (0, 0)
    is_relative: bool = False
    timeline: Keys = ((0, 1), (1, 1))
    has_timeline: bool = False

    def drawn(self, low_share: float = 0.5, high_share: float = 0.5) -> Keys:
        """Its keys, for draws that are so far through its two ranges."""
        low = self.low[0] + (self.low[1] - self.low[0]) * low_share
        high = self.high[0] + (self.high[1] - self.high[0]) * high_share
        reach = high if self.is_relative else high - low
        return [(time, low + reach * scaling) for time, scaling in self.timeline]

    @property
    def is_level(self) -> bool:
        """Whether its timeline never changes."""
        return len({scaling for _, scaling in self.timeline}) == 1

    @property
    def low_varies(self) -> bool:
        return not np.allclose(self.drawn(0, 0), self.drawn(1, 0), rtol=1e-6, atol=0)

    @property
    def high_varies(self) -> bool:
        return not np.allclose(self.drawn(0, 0), self.drawn(0, 1), rtol=1e-6, atol=0)

    def extremes(self) -> tuple[Keys, Keys]:
        """Its lowest and its highest keys."""
        draws = np.array([self.drawn(*shares) for shares in itertools.product((0, 1), repeat=2)])
        return [*map(tuple, draws.min(axis=0).tolist())], [*map(tuple, draws.max(axis=0).tolist())]

    def between_times(self, start: float, end: float) -> "Scaled":
        """A copy whose timeline is only the part from `start` to `end`."""
        if end <= start:
            return self._replace(timeline=[(t, value_at(self.timeline, start)) for t in (0, 1)])
        inside = [((t - start) / (end - start), s) for t, s in self.timeline if start < t < end]
        first, last = value_at(self.timeline, start), value_at(self.timeline, end)
        return self._replace(timeline=[(0, first), *inside, (1, last)])


def scaled_value(sections: Sections, title: str) -> Scaled:
    section = sections.get(title)
    if section is None or not (title in _ALWAYS_ACTIVE or section.flag("active")):
        return Scaled()
    times = timeline_of(section, "scaling", 1)
    keys = [*zip(times, section.numbers("scaling"), strict=False)]
    return Scaled(
        is_active=True,
        low=range_of(section, "low"),
        high=range_of(section, "high"),
        is_relative=section.flag("relative") and title != "Transparency",
        timeline=[(0, keys[0][1])] * (times[0] > 0) + keys + [(1, keys[-1][1])] * (times[-1] < 1),
        has_timeline=len(times) > 1,
    )


def timeline_of(section: Section, values: str, per_time: int) -> list[float]:
    """A section's times, in order and from 0 to 1. Each must have its `values`."""
    times = section.numbers("timeline")
    with section.file.required((*section.place, f"{values}Count")):
        if len(section.numbers(values)) < (needed := per_time * len(times)):
            raise ValueError(f"must be {needed}, to match timelineCount")
    return [*itertools.accumulate((min(max(time, 0), 1) for time in times), max)]


def range_of(section: Section, which: str = "low") -> Range:
    low, high = sorted(section.number(f"{which}{end}") for end in ("Min", "Max"))
    return low, high


def optional_range(section: Section) -> Range:
    return range_of(section) if section.flag("active") else (0, 0)


def value_at(keys: Keys, time: float) -> float:
    return float(np.interp(time, [at for at, _ in keys], [value for _, value in keys]))


def mean_of(keys: Keys) -> float:
    """The average over time of keys that run from 0 to 1."""
    return float(sum((b[0] - a[0]) * (a[1] + b[1]) / 2 for a, b in itertools.pairwise(keys)))


def middle_of(section: Section, ends: Range) -> float:
    """The middle of a range from which libGDX draws once in each run, for all of its particles."""
    low, high = sorted(map(abs, ends))
    if high > _WIDE * low:
        span = f"libGDX draws one value from {ends[0]:g} to {ends[1]:g} for each run"
        section.note(f"{span}, and every run here has the middle one")
    return sum(ends) / 2


def for_one_run(section: Section, value: Scaled) -> Scaled:
    """A scaled value with the `middle_of` each of its ranges."""
    low = middle_of(section, value.low) if value.low_varies else value.low[0]
    high = middle_of(section, value.high) if value.high_varies else value.high[0]
    return value._replace(low=(low, low), high=(high, high))


def over_life(value: Scaled, convert: Callable[[float], float] = float) -> Any:
    """A field's value, for one that each particle draws and then follows over its life.

    A particle has one random number for a field. If both ranges matter, it picks a pair of draws.
    """

    def keys(low_share: float, high_share: float) -> Keys:
        return [(time, convert(each)) for time, each in value.drawn(low_share, high_share)]

    if not (value.low_varies and value.high_varies):
        return between_curves(keys(0, 0), keys(1, 1))
    shares = [(nth + 0.5) / PAIR_COUNT for nth in range(PAIR_COUNT)]
    pairs = [(share, shares[nth * _PAIR_STRIDE % PAIR_COUNT]) for nth, share in enumerate(shares)]
    return Choice(tuple(curve_or_number(keys(*pair)) for pair in pairs))
