"""Turns generators into rows of the schedule table, and keeps their place when they change."""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.curves import Curve
from tuftfx.components.generators import Bursts, EvenRing, Generator, PerDistance, Periodic, Rate
from tuftfx.components.variation import bounds
from tuftfx.systems.emission import schedules
from tuftfx.systems.emission.schedules import GENERATOR, IRREGULAR, SERIES, STREAM, TRAVEL
from tuftfx.systems.math.vectors import SNAP
from tuftfx.systems.storage.heap import set_fields

StoreKeys = Callable[[list[float]], int]


def rows_for(
    generator: Generator, place: int, slots: int, dt: float, store_keys: StoreKeys
) -> NDArray[Any]:
    """`place` tells it from its emitter's other generators. `slots` is that emitter's capacity."""
    described: list[dict[str, Any]]
    match generator:
        case Rate():
            described = [{"kind": STREAM, "rate": _ramp(generator.per_second, dt, dt, store_keys)}]
        case PerDistance():
            described = [{"kind": TRAVEL, "rate": _ramp(generator.per_unit, 1, dt, store_keys)}]
        case Periodic():
            described = [_periodic(generator, dt)]
        case Bursts():
            described = _bursts(generator, dt)
        case EvenRing():
            described = [_ring(generator, slots, dt)]
        case _:
            described = []
    rows = np.zeros(len(described), GENERATOR)
    linear = getattr(generator, "burst_position", None) == "linear"
    for i, fields in enumerate(described):
        set_fields(
            rows, i, **{"salt": place << 16 | i, "probability": 1, "linear": linear} | fields
        )
    rows["shots_a_loop"] = rows["shots"]
    return rows


def _ramp(rate: float | Curve, unit: float, dt: float, store_keys: StoreKeys) -> tuple[int, int]:
    keys, scale = (rate.keys, rate.scale) if isinstance(rate, Curve) else (((0, rate),), 1)
    numbers = [n for time, value in keys for n in (time / dt, value * scale * unit)]
    return store_keys(numbers), len(keys)


def _counts(count: Any) -> dict[str, int]:
    fewest, most = bounds(count)
    return {"fewest": int(fewest), "most": int(most)}


def _periodic(generator: Periodic, dt: float) -> dict[str, Any]:
    shortest, longest = (seconds / dt for seconds in bounds(generator.interval))
    floor = schedules.MIN_INTERVAL / dt
    if shortest == longest:
        timing = {"kind": SERIES, "interval": max(shortest, floor) if shortest else 1}
    else:
        timing = {"kind": IRREGULAR, "interval": shortest, "longest": longest, "first": floor}
    return timing | _counts(generator.count) | {"shots": math.inf}


def _bursts(generator: Bursts, dt: float) -> list[dict[str, Any]]:
    described, earlier = [], 0
    for entry in sorted(generator.entries, key=lambda entry: entry.time):
        timing = {"first": entry.time / dt, "interval": entry.interval / dt or 1}
        shots = {"shots": entry.cycles, "first_shot": earlier, "probability": entry.probability}
        described.append({"kind": SERIES} | timing | shots | _counts(entry.count))
        earlier += entry.cycles
    return described


def _ring(ring: EvenRing, slots: int, dt: float) -> dict[str, Any]:
    first = (ring.delay + (1 - ring.start_phase) * ring.period) / dt
    interval = ring.period * ring.burst / slots / dt
    timing = {"first": first, "interval": interval, "shots": _ring_shots(ring, first, interval, dt)}
    return {"kind": SERIES, "ring": True} | timing | _counts(ring.burst)


def _ring_shots(ring: EvenRing, first: float, interval: float, dt: float) -> float:
    shots = math.inf if ring.shots_limit is None else max(math.ceil(ring.shots_limit - SNAP), 1)
    if ring.time_limit is None:
        return shots
    return max(min(shots, math.floor((ring.time_limit / dt + SNAP - first) / interval) + 1), 0)


def retune(
    generator: Rate | PerDistance, row: Any, numbers: NDArray[Any], time: float, dt: float
) -> None:
    """Change one steady rate to another at `time`."""
    value = int(row["rate"]["first"]) + 1
    if isinstance(generator, PerDistance):
        numbers[value] = generator.per_unit
    else:
        old, numbers[value] = float(numbers[value]), cast(float, generator.per_second) * dt
        row["carry"] += (old - float(numbers[value])) * max(time, 0)


def resume(
    generator: Generator, rows: NDArray[Any], before: NDArray[Any] | None, numbers: NDArray[Any],
    time: float, dt: float,
) -> None:  # fmt: skip
    """Make `rows` carry on at `time` from the rows `before` them, or else start there."""
    if isinstance(generator, Bursts) or not len(rows) or time <= 0:
        return  # bursts keep the times that they state
    row = rows.view(np.recarray)[0]
    old = None if before is None else before.view(np.recarray)[0]
    if row.kind == STREAM:
        due = 0.0 if old is None else schedules.births_due(old, numbers, time)
        row.carry = due - schedules.births_due(row, numbers, time)
    elif row.kind == TRAVEL:
        row.carry, row.fired = (0, 0) if old is None else (old.carry, old.fired)
    elif old is not None and old.kind == row.kind == IRREGULAR:
        row.carry, row.fired = min(old.carry, time + row.longest), old.fired
    else:
        _resume_shots(row, old, time)
        if isinstance(generator, EvenRing):
            row.shots = _ring_shots(generator, row.first + row.carry, row.interval, dt)


def _resume_shots(row: Any, old: Any, time: float) -> None:
    """The next shot follows the last by the new interval, but never lies in the past."""
    if old is None:
        fired, due = 0.0, time + (row.first if row.kind == SERIES else 0)
    elif old.kind == IRREGULAR:
        fired, due = old.fired, min(old.carry, time + row.interval)
    else:
        fired = schedules.shots_before(old, time)
        last = old.first + old.carry + (fired - 1) * old.interval
        due = last + row.interval if fired else row.first + old.carry
    due = max(due, time)
    if row.kind == IRREGULAR:
        row.carry, row.fired = due, fired
    else:
        row.carry = due - row.first - fired * row.interval
