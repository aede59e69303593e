"""Works out how long emitters and their particles last, for the length of a timeline."""

import functools
import math
from typing import Any

from tuftfx.components.composite import EmitterOrComposite, parts_of
from tuftfx.components.curves import Curve
from tuftfx.components.effect import Effect, inner_effects
from tuftfx.components.emitter import Emitter
from tuftfx.components.generators import Bursts, EvenRing, Generator, PerDistance, Rate
from tuftfx.components.looks import Ribbon, trail_seconds
from tuftfx.editing.forms import ends_of


@functools.lru_cache(1024)
def lifespan(effect: Effect) -> float:
    """The most seconds from a particle's birth until nothing is left of it or its children."""
    life = float(ends_of(effect.life)[1])
    at_birth = [child.effect for child in vars(effect)["on_birth"]]
    spans = (lifespan(each) + life * (each not in at_birth) for each in inner_effects(effect))
    return max(life + trail_seconds(effect.look), *spans, 0)


def spans_of(playable: EmitterOrComposite) -> list[tuple[float, float]]:
    """When each part starts, and when its last particle has gone: infinity if it never has."""
    is_whole = isinstance(playable, Emitter)
    limit = math.inf if is_whole else playable.duration or math.inf
    spans = []
    for part in parts_of(playable):
        births = max(map(_last_birth, part.generators), default=0)
        stop = math.inf if part.loop else part.delay + min(births, part.duration or math.inf)
        stop = math.inf if playable.loop else min(stop, limit)
        spans.append((part.delay, stop + lifespan(part.effect)))
    return spans


def steady_time(playable: EmitterOrComposite) -> float:
    """Seconds until one that never ends has shown all that it does."""
    times = (p.delay + 2 * max(p.duration or 0, lifespan(p.effect)) for p in parts_of(playable))
    return max(2 * (playable.duration or 0), *times, 0)


def needs_motion(emitter: Emitter) -> bool:
    """Whether there is little or nothing to see unless it moves, as of a trail."""
    by_distance = [isinstance(each, PerDistance) for each in emitter.generators]
    return any(by_distance) and (all(by_distance) or isinstance(emitter.effect.look, Ribbon))


def _last_birth(generator: Generator) -> float:
    rate: Any = None
    match generator:
        case Bursts():
            times = (each.time + (each.cycles - 1) * each.interval for each in generator.entries)
            return max(times, default=0)
        case EvenRing():
            return math.inf if generator.time_limit is None else generator.time_limit
        case Rate(per_second=rate) | PerDistance(per_unit=rate):
            time, last = rate.keys[-1] if isinstance(rate, Curve) else (0, rate)
            return math.inf if last else time
    return math.inf
