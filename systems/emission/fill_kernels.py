"""The kernels of a `Fill`, in the order that `fill.py` calls them. Its docstring has the method."""

from typing import NamedTuple

from tuftfx.systems.deflectors.shelter import drop_sheltered
from tuftfx.systems.deflectors.sweep import DeflectorTables
from tuftfx.systems.emission import requests
from tuftfx.systems.emission.requests import RequestQueue
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Floats, Ints, f32, i32, index
from tuftfx.systems.math.pose import read_pose
from tuftfx.systems.math.random import random, salt
from tuftfx.systems.math.vectors import clamp, dot, keep_finite, largest_axis, length
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import (
    ALIVE,
    NOW,
    ROWS,
    STORED,
    STORED_COLUMNS,
    PoolArray,
    get_int,
    get_vec,
    ints,
    list_death,
    put,
    put_int,
    put_vec,
    ticks_left,
    ticks_lived,
)
from tuftfx.systems.storage.pose_history import TrackRows
from tuftfx.systems.storage.sources import SourceRows, count_listed_deaths, count_lives

_PLACE, _AGE, _CHANCE = salt("fill place"), salt("fill age"), salt("fill chance")

TRAVEL, LIFE, DEATH_RATE = range(3)
"""The maxima that a fill notes: of the travel in a step, of a life in steps, and of 1 over that."""


class FillBox(NamedTuple):
    """A rectangle in world units. It holds its left and top edges, and not the other two."""

    left: float
    top: float
    right: float
    bottom: float


class Candidates(NamedTuple):
    """The pool's last rows, from `first`: arrivals up to `first_newborn`, and then newborns."""

    first: int
    first_newborn: int


class Admission(NamedTuple):
    """What decides which candidates stay.

    Attributes:
        earlier: The box that was full at the last refresh.
        steps: The steps since then, 0 or 1.
        birth_rate: The share of a full box that was spawned as newborn candidates.
    """

    box: FillBox
    earlier: FillBox
    steps: int
    birth_rate: float
    outdoors: bool


@equation
def _contains(box: FillBox, point: Vec) -> bool:
    across = (f32(box.left) <= point.x) & (point.x < f32(box.right))
    return across & (f32(box.top) <= point.y) & (point.y < f32(box.bottom))


@equation
def remove_outside(
    pool: PoolArray, slot: int, left: float, top: float, right: float, bottom: float
) -> None:
    """End a source's particles outside a box. An expiry in the past sets off no `on_death`."""
    box = FillBox(left, top, right, bottom)
    for row in range(pool[ROWS]):
        is_ours = get_int(pool, c.SOURCE, row) == slot and ticks_left(pool, row) > 0
        if is_ours and not _contains(box, get_vec(pool, c.POSITION, row)):
            put_int(pool, c.EXPIRY, row, pool[NOW] - 1)
            list_death(pool, row)


@kernel
def remove_and_count(
    pool: PoolArray, sources: SourceRows, counts: Ints, slot: int, box: FillBox
) -> None:
    """`remove_outside`, for the rows that are on the CPU."""
    remove_outside(pool, slot, box.left, box.top, box.right, box.bottom)
    count_listed_deaths(pool, sources, counts)


@kernel
def request_candidates(
    queue: RequestQueue, sources: SourceRows, tracks: TrackRows, slot: int, number: int, count: int,
    time: float,
) -> None:  # fmt: skip
    """Ask for `count` births of a source at its `time` in steps, keyed from `number` on."""
    source, request = sources[slot], requests.draft(queue)
    pose = read_pose(tracks[source.track].target)
    requests.set_parentage(request, source.effect, slot, slot, source.key)
    requests.set_path(request, pose, pose, Vec(0.0, 0.0, 0.0))
    requests.set_timing(request, number, count, 0.0, 0.0)
    request.time = time * source.time_per_step
    requests.submit(queue, source.capacity)


@kernel
def scatter(
    pool: PoolArray, candidates: Candidates, box: FillBox, hole: FillBox, dt: float
) -> None:
    """Place candidates evenly in a box, with no arrival in the `hole` that lies within it."""
    width, height = box.right - box.left, box.bottom - box.top
    hole_width, hole_height = hole.right - hole.left, hole.bottom - hole.top
    beside, above_and_below = (width - hole_width) * hole_height, width * (height - hole_height)
    for row in range(candidates.first, pool[ROWS]):
        key = get_int(pool, c.KEY, row)
        across, down = random(key, _PLACE), random(key, _PLACE + 1)
        x, y = box.left + across * width, box.top + down * height
        if row < candidates.first_newborn:
            if random(key, _PLACE + 2) * (beside + above_and_below) < beside:
                x, y = box.left + across * (width - hole_width), hole.top + down * hole_height
                x += hole_width * (x >= hole.left)
            else:
                y = box.top + down * (height - hole_height)
                y += hole_height * (y >= hole.top)
        for column in (c.POSITION, c.PREVIOUS, c.ORIGIN):
            put_vec(pool, column, row, Vec(f32(x), f32(y), 0.0))
        put(pool, c.DURATION, row, dt)


@kernel
def backdate(pool: PoolArray, candidates: Candidates, trials: Floats) -> None:
    """Give each arrival a random age, and the velocity that steady forces would have given it.

    `trials` has four numbers for each candidate: its velocity at launch, and after one step of the
    forces. The pool has that after two. Under a drag, each step adds a fixed ratio of what the one
    before it did, so the sum over any age is a geometric series.
    """
    for row in range(candidates.first, pool[ROWS]):
        at = index(4 * (row - candidates.first))
        launch = Vec(trials[at], trials[at + 1], 0.0)
        gain = Vec(trials[at + 2], trials[at + 3], 0.0) - launch
        next_gain = get_vec(pool, c.VELOCITY, row) - launch - gain
        ratio = clamp(dot(next_gain, gain) / (dot(gain, gain) + 1e-30), 0.0, 1.0)
        life, age = ticks_left(pool, row), i32(0)
        if row < candidates.first_newborn:
            age = i32(minimum(i32(random(get_int(pool, c.KEY, row), _AGE) * f32(life)), life - 1))
        steps = (1.0 - ratio ** f32(age)) / (1.0 - ratio) if ratio < 1.0 else f32(age)
        put_vec(pool, c.VELOCITY, row, keep_finite(launch + gain * steps))
        put_int(pool, c.BORN, row, get_int(pool, c.BORN, row) - age)
        put_int(pool, c.EXPIRY, row, get_int(pool, c.EXPIRY, row) - age)
        if not age:
            put(pool, c.DURATION, row, 0.0)


@equation
def _keep_only(pool: PoolArray, first: int, rows: Ints, count: int) -> None:
    """Leave only `count` of the rows from `first` on. `rows` lists them in ascending order.

    The ids stay where they are, so that they have no gaps.
    """
    for stored in range(pool[STORED]):
        column = pool[STORED_COLUMNS + stored]
        values, is_id = ints(pool, column, 0, pool[ROWS]), c.ID <= column <= c.ID + 1
        for i in range(0 if is_id or column == c.SERIAL else count):
            values[index(first + i)] = values[index(rows[i])]
    pool[ALIVE] -= pool[ROWS] - first - count
    pool[ROWS] = first + count


@kernel
def admit(
    pool: PoolArray, candidates: Candidates, admission: Admission, deflectors: DeflectorTables,
    sources: SourceRows, counts: Ints, rows: Ints, maxima: Floats,
) -> int:  # fmt: skip
    """Keep the candidates that are new to the box, raise `maxima`, and return how many it refused.

    Each has been moved for one step, to measure its travel, and is put back. `rows` is scratch.
    """
    first, box, count = candidates.first, admission.box, 0
    for row in range(first, pool[ROWS]):
        position = get_vec(pool, c.PREVIOUS, row)
        travel = get_vec(pool, c.POSITION, row) - position
        life = maximum(f32(ticks_lived(pool, row) + ticks_left(pool, row)), 1.0)
        maxima[TRAVEL] = maximum(maxima[TRAVEL], largest_axis(travel))
        maxima[LIFE] = maximum(maxima[LIFE], life)
        maxima[DEATH_RATE] = maximum(maxima[DEATH_RATE], 1.0 / life)
        was_inside = _contains(admission.earlier, position - travel * f32(admission.steps))
        is_new = not was_inside
        if row >= candidates.first_newborn:  # those of each length of life replace their own dead
            chance = random(get_int(pool, c.KEY, row), _CHANCE)
            is_new = was_inside and chance * admission.birth_rate * life < 1.0
        rows[count] = row
        count += is_new
        put(pool, c.TRAVELLED, row, length(travel) * f32(ticks_lived(pool, row)))  # for a streak
        for steps_ago, column in enumerate((c.POSITION, c.PREVIOUS, c.OLDER)):
            put_vec(pool, column, row, keep_finite(position - travel * f32(steps_ago)))
    count = drop_sheltered(pool, rows, count, deflectors, box.left, box.right, admission.outdoors)
    refused = pool[ROWS] - first - count
    count_lives(sources, counts, get_int(pool, c.SOURCE, first), 0, -refused)
    _keep_only(pool, first, rows, count)
    return int(refused)
