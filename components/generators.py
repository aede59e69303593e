"""Generators, which say when an emitter gives birth.

Several can drive one emitter, and their births add. A generator can be changed at any time. Its
times count from the emitter's start.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Any

import pygame

from tuftfx.components.base import checks
from tuftfx.components.base.checks import MAX_PARTICLES, Flag, Fraction
from tuftfx.components.base.data import Data, Value, described
from tuftfx.components.base.errors import suggestion
from tuftfx.components.curves import Curve
from tuftfx.components.variation import BirthCount, VaryingNumber, uniform_number

MAX_RATE = 1e9
MAX_TIME = 1e9

seconds = checks.in_units("s", checks.within(0, MAX_TIME))
_rate = checks.within(0, MAX_RATE)
_burst_position = checks.one_of("normalized", "linear")


def birth_rate(value: Any) -> Any:
    """The check for a rate of births: a number, or a `Curve` whose times are seconds."""
    if not isinstance(value, Curve):
        return _rate(value)
    for time, rate in value.keys:
        seconds(time)
        _rate(rate * checks.number(value.scale))
    return value


checks.wrapping(_rate, birth_rate)


class Generator(Data):
    """The base of all generators. Each has a case in `systems/emission/generator_rows.py`."""


@described
class Rate(Generator):
    """Evenly spaced births, the first at once.

    Attributes:
        per_second: A number, or a `Curve` whose times are seconds.
    """

    per_second: Annotated[float | Curve, birth_rate]


@described
class PerDistance(Generator):
    """Births spaced evenly along the way that the emitter, or each of its points, travels.

    Attributes:
        per_unit: Births for each world unit (0.5 is one every two pixels), or a `Curve` whose
            times are seconds.
    """

    per_unit: Annotated[float | Curve, checks.in_units("1/units", birth_rate)]


def moving_rect(value: Any) -> Any:
    """The check of a Rect that the game goes on changing. Use it again at each read."""
    if not checks.is_rect(value):
        raise TypeError(f"must be a pygame.Rect or FRect, which you can then move, not {value!r}")
    for number in value:  # those of an FRect may not be finite
        checks.number(number)
    return value


@described
class Fill(Generator):
    """Keeps a moving rectangle of a 2D world, such as the camera's, evenly full of particles.

    It is for weather, dust and fireflies. They seem to fill the whole level, but exist only near
    the view: they arrive part of the way through life, and those that leave are removed with no
    `on_death`. None is born inside a tile. An emitter that starts with no particles is full at
    once. The entity's Transform aims them, and does not place them.

    Attributes:
        view: A `Rect` or an `FRect` in world units. It is read at each `update` and each step, so
            move or resize it in place, at any speed.
        density: Particles for each square unit: 0.001 is 230 in a view of 640 by 360.
        outdoors: None is born with a deflector anywhere above it, as suits rain.
        margin: How far past each edge it fills, in world units. Give at least half of a
            particle's drawn size, so that none is seen to come or go.
        max_count: A view so large that it would hold more than this is filled more thinly.
    """

    view: Annotated[pygame.Rect, moving_rect]
    density: Annotated[float, checks.in_units("1/units^2", checks.non_negative)]
    _: KW_ONLY
    outdoors: Flag = False
    margin: checks.Length = 64
    max_count: Annotated[int, checks.particle_count] = 100_000

    def _check_dims(self, dims: int) -> None:
        if dims != 2:
            raise ValueError(
                "a Fill's view is a Rect, so it needs a 2D world; in 3D, give the emitter a "
                "BoxShape, and have its entity Follow the camera"
            )


@described
class Periodic(Generator):
    """A shot at once, and another after each interval.

    Attributes:
        interval: Seconds, or a range. 0 fires once a step. Otherwise it is at least 0.0001.
        count: Births in a shot, or a range that includes both ends.
        burst_position: As for `EvenRing`.
    """

    interval: Annotated[VaryingNumber, checks.in_units("s", uniform_number(0, MAX_TIME))]
    count: BirthCount = 1
    _: KW_ONLY
    burst_position: Annotated[str, _burst_position] = "normalized"


@described
class Burst(Value):
    """One entry of `Bursts`.

    Attributes:
        time: Seconds until it first fires.
        count: Births, or a range that includes both ends, drawn at each firing. A range is
            `(fewest, most)` or `{"x": fewest, "y": most}`.
        cycles: How many times it fires.
        interval: Seconds between firings: at least 0.0001 if there are several.
        probability: The chance that a firing happens.
    """

    time: Annotated[float, seconds]
    count: BirthCount
    _: KW_ONLY
    cycles: Annotated[int, checks.integer(1, 10**9)] = 1
    interval: Annotated[float, seconds] = 0
    probability: Fraction = 1

    def _check_together(self) -> None:
        if self.cycles > 1 and self.interval < 1e-4:
            raise ValueError(f"Burst.interval: {self.cycles} cycles need one of at least 0.0001")


_BURST_KEYS = (*Burst._checks, "min_count", "max_count")


def _burst(entry: Any) -> Burst:
    if isinstance(entry, Burst):
        return entry
    if checks.is_sequence(entry) and len(entry) == 2:
        return Burst(*entry)
    if not isinstance(entry, Mapping):
        raise TypeError(f"an entry is (time, count), a dict or a Burst, not {entry!r}")
    fields = dict(entry)
    if fields.keys() == {"x", "y"}:
        return Burst(fields["x"], fields["y"])
    for key in fields:
        if key not in _BURST_KEYS:
            raise ValueError(f"an entry has no key {key!r}{suggestion(key, _BURST_KEYS)}")
    ends = [fields.pop(key) for key in ("min_count", "max_count") if key in fields]
    if len(ends) + 2 * ("count" in fields) != 2:
        raise ValueError("an entry needs count, or else both min_count and max_count")
    return Burst(fields.pop("time", 0), fields.pop("count", ends), **fields)


burst_entries = checks.several(_burst, 4096)


@described
class Bursts(Generator):
    """Births all at once, at set times: `Bursts((0, 50), fx.Burst(1, 5, cycles=3, interval=1))`.

    Attributes:
        entries: Each is `(time, count)`, a `Burst`, or a dict of its fields.
        burst_position: As for `EvenRing`.
    """

    entries: Annotated[Sequence[Burst], burst_entries]
    _: KW_ONLY
    burst_position: Annotated[str, _burst_position] = "normalized"

    def __init__(self, *entries: Any, burst_position: str = "normalized") -> None:
        listed = len(entries) == 1 and isinstance(entries[0], list)
        self._assign(entries=entries[0] if listed else entries, burst_position=burst_position)


@described
class EvenRing(Generator):
    """Fills the emitter's capacity once a period, evenly, taking its slots in turn.

    The period is 2% longer than `100 / percent` seconds. A birth whose slot is still held, by a
    particle or by what is attached to it, is dropped.

    Attributes:
        percent: Percent of the capacity each second.
        life: Instead of `percent`: the particles' life in seconds, which means 100 / life.
        burst: Births in a shot.
        delay: Seconds before the start.
        start_phase: 1 fires the first shot at once, 0 after a whole period.
        time_limit: Seconds, delay included, after which no shot fires.
        shots_limit: The most shots, rounded up. The first always fires.
        burst_position: Through a shot it runs from 0 to 1 if "normalized", and stops one
            place short of 1 if "linear", which suits a circle.
    """

    _: KW_ONLY
    percent: Annotated[float | None, checks.optional(checks.within(1e-7, 1e6))] = None
    life: Annotated[float | None, checks.optional(checks.within(1e-4, MAX_TIME))] = None
    burst: Annotated[int, checks.integer(1, MAX_PARTICLES)] = 1
    delay: Annotated[float, seconds] = 0
    start_phase: Fraction = 1
    time_limit: Annotated[float | None, checks.optional(seconds)] = None
    shots_limit: Annotated[float | None, checks.optional(checks.non_negative)] = None
    burst_position: Annotated[str, _burst_position] = "normalized"

    def _check_together(self) -> None:
        if (self.percent is None) == (self.life is None):
            raise ValueError("EvenRing: give either percent or life; replace() can swap them")

    @property
    def period(self) -> float:
        """Seconds until a slot's turn comes again."""
        return 1.02 * (100 / self.percent if self.percent else self.life or 0)
