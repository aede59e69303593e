"""Works out how many particles a burst gives, and how the parts of a composite share a count."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from tuftfx.components.base import checks
from tuftfx.components.base.errors import named
from tuftfx.components.base.introspection import field_checks
from tuftfx.components.curves import Curve
from tuftfx.components.effect import Child
from tuftfx.components.emitter import Emitter, capacity_of
from tuftfx.components.generators import Bursts, EvenRing, Fill, Generator, Periodic, Rate
from tuftfx.components.image_shape import ImageShape
from tuftfx.components.variation import bounds

Counts: TypeAlias = tuple[int, int]
"""The fewest and the most particles that a burst may have."""

NO_COUNT = (
    "burst count: give one; only an Emitter with Bursts or a duration, a Composite or an "
    "ImageShape has its own"
)
_counts = field_checks(Child)["count"]


def count_range(count: Any) -> Counts:
    """Check a burst's `count`, which is a number or a range."""
    if type(count) is int:
        count = named("burst count", checks.particle_count, count)
        return count, count
    low, high = bounds(named("burst count", _counts, count))
    return max(int(low), 0), int(high)


def own_counts(emitter: object, shape: object) -> Counts:
    """Those of a burst with no `count`. `shape` is the one that the call gave, if any."""
    if isinstance(emitter, Emitter) and not isinstance(shape, ImageShape):
        entries = [
            e for each in emitter.generators if isinstance(each, Bursts) for e in each.entries
        ]
        if entries:
            ends = zip(*(bounds(entry.count) for entry in entries), strict=True)
            return count_range(tuple(int(sum(end)) for end in ends))
        shape = shape or emitter.shape
    if not isinstance(shape, ImageShape):
        raise TypeError(NO_COUNT)
    return shape.count, shape.count


def plays_through(emitter: object, shape: object) -> bool:
    """Whether a burst with no `count` plays an emitter's schedule, having no counts of its own."""
    if not isinstance(emitter, Emitter) or isinstance(shape or emitter.shape, ImageShape):
        return False
    kinds = set(map(type, emitter.generators))
    return bool(emitter.duration and kinds) and kinds.isdisjoint((Bursts, Fill))


def single_shot(emitter: Emitter) -> Counts | None:
    """An emitter's counts, if all that it ever does is to fire once at its start."""
    match emitter.generators:
        case (Bursts(entries=(shot,)),) if (shot.time, shot.cycles, shot.probability) == (0, 1, 1):
            low, high = bounds(shot.count)
            return int(low), int(high)
    return None


def check_ends(part: Emitter, label: str | int, duration: float | None) -> None:
    """Raise unless a burst can play a part's schedule through. `duration` is its composite's."""
    if any(isinstance(generator, Fill) for generator in part.generators):
        raise ValueError(f"burst effect: part {label!r} has a Fill, which needs an entity")
    if not (part.duration or duration) and any(map(_is_endless, part.generators)):
        raise ValueError(
            f"burst effect: part {label!r} would never end, so give it or the Composite a "
            "duration, or give a count"
        )


def _is_endless(generator: Generator) -> bool:
    """Whether it goes on giving birth for as long as an emitter that stands still lasts."""
    match generator:
        case Rate(per_second=Curve(keys=keys)):
            return len(keys) == 1 or bool(keys[-1][1])
        case EvenRing():
            return generator.time_limit is None and generator.shots_limit is None
    return isinstance(generator, Rate | Periodic)


def shares(counts: Counts, parts: Sequence[Emitter], duration: float | None) -> list[Counts]:
    """Divide a count among a composite's parts, in proportion to what each would give."""
    weights = [max(_usual_births(part, part.duration or duration or 1), 1) for part in parts]
    fewest, extra = _divided(counts[0], weights), _divided(counts[1] - counts[0], weights)
    return [(low, low + more) for low, more in zip(fewest, extra, strict=True)]


def _divided(total: int, weights: list[float]) -> list[int]:
    """Whole shares of a total. None is 0 while another is over 1, so a lone flash is not lost."""
    ends = [round(total * each / math.fsum(weights)) for each in itertools.accumulate(weights)]
    whole = [end - start for start, end in itertools.pairwise([0, *ends])]
    while 0 in whole and max(whole) > 1:
        whole[whole.index(max(whole))] -= 1
        whole[whole.index(0)] = 1
    return whole


def _usual_births(emitter: Emitter, seconds: float) -> float:
    """About how many births an emitter that stands still makes, if it runs for `seconds`."""
    births = 0.0
    for generator in emitter.generators:
        match generator:
            case Bursts(entries=entries):
                births += sum(_middle(e.count) * e.cycles * e.probability for e in entries)
            case Rate(per_second=Curve(keys=keys, scale=scale)):
                births += sum(rate for _, rate in keys) / len(keys) * _middle(scale) * seconds
            case Rate(per_second=rate):
                births += _middle(rate) * seconds
            case Periodic(interval=interval, count=count):
                births += _middle(count) * math.ceil(seconds / (_middle(interval) or 1 / 60))
            case EvenRing():
                births += (capacity_of(emitter) or 1) * seconds / generator.period
    return births


def _middle(value: object) -> float:
    return sum(bounds(value)) / 2
