"""Works out when generators fire, and queues spawn requests for those births.

Times are in steps from the end of the emitter's delay, or of its loop's. What fires between two
times is computed from those times, not counted up step by step, so no birth is lost however long an
emitter has run.
"""

import math
from typing import Annotated, NamedTuple, TypeAlias

from tuftfx.systems.emission.requests import RequestQueue, draft, set_timing, submit
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import floor, maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f64
from tuftfx.systems.math.ramps import SPAN, ramp_area, ramp_value
from tuftfx.systems.math.random import derive_key, random, random_integer, salt
from tuftfx.systems.math.vectors import SNAP, ceiling, clamp, lerp
from tuftfx.systems.shapes.elements import has_no_points
from tuftfx.systems.storage.effects import Numbers
from tuftfx.systems.storage.heap import record_type
from tuftfx.systems.storage.sources import SourceRows

STREAM, TRAVEL, SERIES, IRREGULAR = range(4)
"""The kinds of generator row: births by time or by distance, and shots at even or random times."""

GENERATOR = record_type(
    kind="i4", salt="i4",
    # STREAM and TRAVEL: births a step, or a unit of length.
    rate=SPAN,
    # SERIES: shot k of `shots` fires at first + k * interval. IRREGULAR: each delay is drawn
    # from `interval` to `max_interval`, and is at least `first`.
    first="f8", interval="f8", max_interval="f8", shots="f8", shots_per_loop="f8", first_shot="i8",
    min_count="i8", max_count="i8", probability="f8", linear="?", ring="?",
    # STREAM: births to add to the integral. TRAVEL: the part of a birth still owed. SERIES: a
    # shift in time. IRREGULAR: when the next shot is due, and how many have fired.
    carry="f8", fired="i8",
)  # fmt: skip
Generators: TypeAlias = Annotated[Array, ArrayType(GENERATOR)]

MIN_INTERVAL = 1e-4  # seconds
_TRAVEL_SNAP = 1e-3  # distances come from float32 positions
_COUNT_SALT, _CHANCE_SALT, _DELAY_SALT = salt("count"), salt("chance"), salt("delay")


def max_requests(dt: float) -> int:
    """A bound on one generator's requests in one step: one for each loop and each shot."""
    return 2 * math.ceil(dt / MIN_INTERVAL) + 4


class TimeWindow(NamedTuple):
    """The part of an emitter's time that a step covers.

    Attributes:
        step_start: The emitter's time when the step began. It is negative if it starts mid-step.
        distance: How far it travels from `begin` to `end`.
        key: Its random key.
    """

    begin: float
    end: float
    step_start: float
    distance: float
    key: int


class EmitterTables(NamedTuple):
    """Every emitter's source row and generator rows, and the numbers that hold their rates."""

    sources: SourceRows
    generators: Generators
    numbers: Numbers


@equation
def shots_before(generator: Record, time: float) -> float:
    """How many shots a SERIES has fired before `time`."""
    elapsed = time - SNAP - generator.first - generator.carry
    return clamp(ceiling(f64(elapsed / generator.interval)), 0.0, generator.shots)


@equation
def births_due(generator: Record, numbers: Numbers, time: float) -> float:
    """The integral of a STREAM's rate up to `time`. Birth k happens when this passes k."""
    rate = generator.rate
    return f64(generator.carry + ramp_area(numbers, rate.first, rate.count, time))


@equation
def is_exhausted(generator: Record, numbers: Numbers, time: float) -> bool:
    """Whether a generator will never fire again after `time`, unless it loops."""
    if generator.kind == SERIES:
        return bool(shots_before(generator, time) >= generator.shots)
    last = generator.rate.first + 2 * (generator.rate.count - 1)
    return bool(generator.rate.count > 1 and numbers[last] <= time + SNAP and not numbers[last + 1])


@equation
def run_generator(
    queue: RequestQueue, numbers: Numbers, source: Record, generator: Record, window: TimeWindow
) -> None:
    """Request what `generator` fires in `window`. The queue's draft says who and where."""
    first_loop = last_loop = 0
    if source.loop:
        first_loop = int(maximum(window.begin, 0.0) / source.period)
        last_loop = int(window.end / source.period)
    for loop in range(first_loop, last_loop + 1):
        origin = loop * source.period if loop else f64(0.0)
        begin = maximum(window.begin - origin, source.played)
        end = minimum(minimum(window.end, source.end) - origin, source.duration)
        if end <= begin:
            continue
        if loop and window.begin - origin <= 0.0 and generator.kind != TRAVEL:
            generator.carry, generator.fired, generator.shots = 0.0, 0, generator.shots_per_loop
        key = derive_key(derive_key(window.key, generator.salt), loop)
        distance = window.distance * (end - begin) / (window.end - window.begin)
        part = TimeWindow(begin, end, window.step_start - origin, distance, key)
        request, per_step = draft(queue), source.time_per_step
        request.time, request.time_per_step = part.step_start * per_step, per_step
        if generator.kind == STREAM or generator.kind == TRAVEL:
            _request_stream(queue, numbers, source, generator, part)
        else:
            _request_shots(queue, source, generator, part)


@equation
def _request_stream(
    queue: RequestQueue, numbers: Numbers, source: Record, generator: Record, window: TimeWindow
) -> None:
    """Single births, wherever an amount that grows through the window passes a whole number."""
    if generator.kind == STREAM:
        before = births_due(generator, numbers, window.begin)
        after = births_due(generator, numbers, window.end)
        first = number = ceiling(before - SNAP)
        count = ceiling(after - SNAP) - first
    else:
        middle = 0.5 * (window.begin + window.end)
        density = ramp_value(numbers, generator.rate.first, generator.rate.count, middle)
        before = generator.carry
        after = before + minimum(density * window.distance, 1e15)
        first, number, count = f64(1.0), f64(generator.fired), floor(after + _TRAVEL_SNAP)
        generator.carry = after - count
        generator.fired += int(count)
    if count > 0.0 and not has_no_points(source.shape):
        interval = (window.end - window.begin) / (after - before)
        phase = window.begin - window.step_start + (first - before) * interval
        request = draft(queue)
        set_timing(request, int(number), int(count), phase, interval)
        request.key, request.by_travel = window.key, generator.kind == TRAVEL
        submit(queue, source.capacity)


@equation
def _request_shots(
    queue: RequestQueue, source: Record, generator: Record, window: TimeWindow
) -> None:
    """Shots that are all identical go in one request, and the others in one each."""
    identical = generator.min_count == generator.max_count and generator.probability == 1.0
    shot, stop = generator.fired, 0
    if generator.kind == SERIES:
        shot = int(shots_before(generator, window.begin))
        stop = int(shots_before(generator, window.end))
    while True:
        key, shots = derive_key(window.key, shot), 1
        if generator.kind == SERIES:
            if shot >= stop:
                return
            time = generator.first + generator.carry + shot * generator.interval
            shots = stop - shot if identical else 1
        else:
            time = maximum(generator.carry, window.begin)
            if time >= window.end - SNAP:
                return
            delay = lerp(generator.interval, generator.max_interval, f64(random(key, _DELAY_SALT)))
            generator.carry = time + maximum(delay, generator.first) if delay > 0.0 else window.end
            generator.fired += 1
        size = random_integer(key, _COUNT_SALT, generator.min_count, generator.max_count)
        happens = size > 0 and random(key, _CHANCE_SALT) < generator.probability
        if happens and not has_no_points(source.shape):
            request = draft(queue)
            number, phase = shot * generator.max_count, time - window.step_start
            set_timing(request, number, shots * size, phase, generator.interval)
            request.key, request.linear = window.key, generator.linear
            request.on_ring = generator.ring
            request.shot, request.shot_size = generator.first_shot + shot, size
            submit(queue, source.capacity)
        shot += shots
