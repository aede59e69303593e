"""Spawn requests, and the queue in which they wait for the spawner.

A request asks for a run of evenly timed births of one effect, from one moving place.
"""

from typing import Annotated, NamedTuple, TypeAlias

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Longs, Record
from tuftfx.systems.math.pose import POSE, Pose, write_pose
from tuftfx.systems.math.vectors import VEC, write_vec
from tuftfx.systems.storage.heap import record_type

SPAWN_REQUEST = record_type(
    # Who gives birth. `source` has the shape and the limits; `owner` is the SOURCE column.
    # With `everywhere`, an effect that sets no aim of its own is launched in all directions.
    effect="i4", source="i4", owner="i4", ring_slot="i4", strand="i4", parent_color="i4",
    everywhere="?",
    # An attached emitter is number `attachment` on the particle in the row `parent`. If it has an
    # even ring, its births note their slots in the pair of columns at `held_column`.
    parent="i4", attachment="i4", held_column="i4",
    # The pose runs from `start`, at `since` of the way through the step, to `end` at `until`.
    since="f4", until="f4", start=POSE, end=POSE, velocity=VEC,
    # Birth j has the key of `number` + j. It is in shot j // `shot_size`, and shots are
    # `interval` apart from `phase`, in steps. A `shot_size` of 0 is a stream with no shots.
    # The spawner counts in `done` the births that it has made or dropped.
    key="i4", number="i8", count="i8", done="i8", phase="f8", interval="f8",
    shot="i8", shot_size="i8", linear="?", by_travel="?", on_ring="?",
    # What `fx.driven("time")` gives at the start of the step, and what a whole step adds to that.
    time="f8", time_per_step="f8",
)  # fmt: skip
SpawnRequests: TypeAlias = Annotated[Array, ArrayType(SPAWN_REQUEST)]

QUEUED, REQUESTED_BIRTHS, MAX_BIRTHS = range(3)
"""A queue's totals: its requests, the births that they ask for, and how many could fit."""

WHITE = -1
NO_PARENT = -1


class RequestQueue(NamedTuple):
    """The requests that wait to be spawned, and the three totals above."""

    requests: SpawnRequests
    totals: Longs


@equation
def draft(queue: RequestQueue) -> Record:
    """The next request. Set its source, path and timing, and then `submit` it once or more."""
    return queue.requests[queue.totals[QUEUED]]


@equation
def set_parentage(request: Record, effect: int, source: int, owner: int, key: int) -> None:
    """Say who gives birth, with no ring slot, ribbon or parent particle."""
    request.effect, request.source, request.owner, request.key = effect, source, owner, key
    request.ring_slot, request.strand, request.parent_color, request.everywhere = 0, 0, WHITE, False
    request.parent, request.attachment, request.held_column = NO_PARENT, 0, 0
    request.time, request.time_per_step = 0.0, 0.0


@equation
def set_path(request: Record, start: Pose, end: Pose, velocity: Vec) -> None:
    """Say how the source moves over the whole step, and the velocity that births can inherit."""
    request.since, request.until = 0.0, 1.0
    write_pose(request.start, start)
    write_pose(request.end, end)
    write_vec(request.velocity, velocity)


@equation
def set_timing(request: Record, number: int, count: int, phase: float, interval: float) -> None:
    """Ask for a plain stream of `count` births, numbered from `number`. Times are in steps."""
    request.number, request.count, request.phase, request.interval = number, count, phase, interval
    request.shot, request.shot_size, request.linear = 0, 0, True
    request.by_travel, request.on_ring, request.done = False, False, 0


@equation
def submit(queue: RequestQueue, capacity: int) -> None:
    """Queue the draft, unless it is empty, and leave a copy of it as the next draft."""
    requests, totals = queue
    queued = totals[QUEUED]
    count = requests[queued].count
    if count > 0:
        requests[queued + 1] = requests[queued]
        totals[QUEUED] += 1
        totals[REQUESTED_BIRTHS] += count
        totals[MAX_BIRTHS] += minimum(count, capacity)
