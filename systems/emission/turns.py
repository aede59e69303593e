"""Puts in order the births of a source that takes its points, or the slots of a ring, in turn.

Each generator asks for its own run of births, and within a step those runs interleave. Turns are
given as the births are made, so the requests of such a source are merged by time.
"""

import math

from tuftfx.systems.emission.requests import SpawnRequests
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import maximum
from tuftfx.systems.kernels.types import Record, f64, i64
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import PoolArray, get_int, put_int


@equation
def takes_turns(source: Record) -> bool:
    return bool(source.shape.in_turn or source.ring_size > 0)


@equation
def end_of_group(requests: SpawnRequests, first: int, request_count: int) -> int:
    """Where the requests end that have the same source and parent as the one at `first`."""
    end, source, parent = first + 1, requests[first].source, requests[first].parent
    while end < request_count and requests[end].source == source and requests[end].parent == parent:
        end += 1
    return end


@equation
def _birth_time(request: Record, nth: int) -> float:
    return f64(request.phase + nth // maximum(request.shot_size, 1) * request.interval)


@equation
def next_births(requests: SpawnRequests, first: int, end: int, max_count: int) -> tuple[int, int]:
    """The request of a group whose birth is next, and how many it has before another's is due."""
    chosen, earliest, second = first, f64(math.inf), f64(math.inf)
    for nth in range(first, end):
        if requests[nth].done < requests[nth].count:
            time = _birth_time(requests[nth], requests[nth].done)
            if time < earliest:
                chosen, earliest, second = nth, time, earliest
            elif time < second:
                second = time
    request, count = requests[chosen], i64(1)
    while count < max_count and _birth_time(request, request.done + count) <= second:
        count += 1
    return chosen, count


@equation
def load_turns(pool: PoolArray, request: Record, source: Record) -> None:
    """All parents share an attached emitter's source row, so each swaps its own turns in."""
    column = c.TURNS + 2 * request.attachment
    source.turn = get_int(pool, column, request.parent)
    source.ring_turn = get_int(pool, column + 1, request.parent)


@equation
def save_turns(pool: PoolArray, request: Record, source: Record) -> None:
    column = c.TURNS + 2 * request.attachment
    put_int(pool, column, request.parent, source.turn)
    put_int(pool, column + 1, request.parent, source.ring_turn)
