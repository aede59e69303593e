"""Turns generators into `GENERATOR` rows, and carries a schedule on when its generator changes."""

import math
from typing import Any, TypeAlias, cast

import numpy as np

from tuftfx.components.curves import Curve, key_rows
from tuftfx.components.generators import (
    Bursts,
    EvenRing,
    Fill,
    Generator,
    PerDistance,
    Periodic,
    Rate,
)
from tuftfx.components.variation import bounds
from tuftfx.systems.emission import schedules
from tuftfx.systems.emission.schedules import GENERATOR, IRREGULAR, SERIES, STREAM, TRAVEL
from tuftfx.systems.kernels.types import Array, Record
from tuftfx.systems.math.vectors import SNAP
from tuftfx.systems.storage.heap import Heap, set_fields

_Fields: TypeAlias = dict[str, Any]


def rows_for(generator: Generator, number: int, capacity: int, dt: float, numbers: Heap) -> Array:
    """The rows of one generator: one for each entry of a `Bursts`, and otherwise just one.

    `number` seeds it apart from its emitter's other generators. `capacity` is that emitter's.
    The keys of a rate are stored in `numbers`, and the caller frees them along with the rows.
    """
    row_fields: list[_Fields]
    match generator:
        case Rate():
            row_fields = [{"kind": STREAM, "rate": _ramp(generator.per_second, dt, dt, numbers)}]
        case PerDistance():
            row_fields = [{"kind": TRAVEL, "rate": _ramp(generator.per_unit, 1, dt, numbers)}]
        case Fill():  # `fill.py` makes its births, and this row keeps its emitter running
            row_fields = [{"kind": STREAM, "rate": _ramp(0, dt, dt, numbers)}]
        case Periodic():
            row_fields = [_periodic(generator, dt)]
        case Bursts():
            row_fields = _bursts(generator, dt)
        case EvenRing():
            row_fields = [_ring(generator, capacity, dt)]
        case _:
            raise TypeError(f"{type(generator).__name__} has no case in generator_rows.rows_for")
    rows = np.zeros(len(row_fields), GENERATOR)
    linear = getattr(generator, "burst_position", None) == "linear"
    for i, fields in enumerate(row_fields):
        defaults = {"salt": number << 16 | i, "probability": 1, "linear": linear}
        set_fields(rows, i, **defaults | fields)
    rows["shots_per_loop"] = rows["shots"]
    return rows


def _ramp(rate: float | Curve, unit: float, dt: float, numbers: Heap) -> tuple[int, int]:
    """Store a rate as keys of (steps, value times `unit`), and return their span."""
    keys, scale = (key_rows(rate), rate.scale) if isinstance(rate, Curve) else (((0, rate),), 1)
    # An easing can overshoot to below zero.
    flat = [n for time, value in keys for n in (time / dt, max(value * scale, 0) * unit)]
    return numbers.store(flat), len(keys)


def _counts(count: object) -> dict[str, int]:
    min_count, max_count = bounds(count)
    return {"min_count": int(min_count), "max_count": int(max_count)}


def _periodic(generator: Periodic, dt: float) -> _Fields:
    low, high = (seconds / dt for seconds in bounds(generator.interval))
    min_interval = schedules.MIN_INTERVAL / dt
    if low == high:
        timing = {"kind": SERIES, "interval": max(low, min_interval) if low else 1}
    else:
        timing = {"kind": IRREGULAR, "interval": low, "max_interval": high, "first": min_interval}
    return timing | _counts(generator.count) | {"shots": math.inf}


def _bursts(generator: Bursts, dt: float) -> list[_Fields]:
    row_fields, earlier = [], 0
    for entry in sorted(generator.entries, key=lambda entry: entry.time):
        timing = {"first": entry.time / dt, "interval": entry.interval / dt or 1}
        shots = {"shots": entry.cycles, "first_shot": earlier, "probability": entry.probability}
        row_fields.append({"kind": SERIES} | timing | shots | _counts(entry.count))
        earlier += entry.cycles
    return row_fields


def _ring(ring: EvenRing, capacity: int, dt: float) -> _Fields:
    first = (ring.delay + (1 - ring.start_phase) * ring.period) / dt
    interval = ring.period * ring.burst / capacity / dt
    timing = {"first": first, "interval": interval, "shots": _ring_shots(ring, first, interval, dt)}
    return {"kind": SERIES, "ring": True} | timing | _counts(ring.burst)


def _ring_shots(ring: EvenRing, first: float, interval: float, dt: float) -> float:
    shots = math.inf if ring.shots_limit is None else max(math.ceil(ring.shots_limit - SNAP), 1)
    if ring.time_limit is None:
        return shots
    return max(min(shots, math.floor((ring.time_limit / dt + SNAP - first) / interval) + 1), 0)


def change_rate(
    generator: Rate | PerDistance, row: Record, numbers: Array, time: float, dt: float
) -> None:
    """Change one constant rate to another at `time`, in place, with no jump in the births due."""
    value_index = int(row["rate"]["first"]) + 1
    if isinstance(generator, PerDistance):
        numbers[value_index] = generator.per_unit
    else:
        old = float(numbers[value_index])
        numbers[value_index] = cast(float, generator.per_second) * dt
        row["carry"] += (old - float(numbers[value_index])) * max(time, 0)


def resume(
    generator: Generator, rows: Array, before: Array | None, numbers: Array, time: float, dt: float
) -> None:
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
        row.carry, row.fired = min(old.carry, time + row.max_interval), old.fired
    else:
        _resume_shots(row, old, time)
        if isinstance(generator, EvenRing):
            row.shots = _ring_shots(generator, row.first + row.carry, row.interval, dt)


def _resume_shots(row: Record, old: Record | None, time: float) -> None:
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
