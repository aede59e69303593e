"""An order asks for a run of evenly timed births of one effect from one moving place."""

from typing import Annotated, TypeAlias

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Longs, Record
from tuftfx.systems.math.pose import POSE, Pose, write_pose
from tuftfx.systems.math.vectors import VEC, write_vec
from tuftfx.systems.storage.heap import record_type

SPAWN_REQUEST = record_type(
    # Who gives birth. `source` has the shape and the limits; `owner` is the SOURCE column.
    effect="i4", source="i4", owner="i4", ring_slot="i4", strand="i4", parent_color="i4",
    everywhere="?",
    # The pose runs from `start`, at `since` of the way through the step, to `end` at `until`.
    since="f4", until="f4", start=POSE, end=POSE, velocity=VEC,
    # Birth j has the key of `number` + j. It is in shot j // `shot_size`, and shots are
    # `interval` apart from `phase`, in steps. A `shot_size` of 0 is a stream with no shots.
    key="i4", number="i8", count="i8", phase="f8", interval="f8",
    shot="i8", shot_size="i8", linear="?", by_travel="?", ring_turn="i8",
)  # fmt: skip
SpawnRequests: TypeAlias = Annotated[Array, ArrayType(SPAWN_REQUEST)]

PLACED, REQUESTED, AT_MOST = range(3)
"""The tally: orders, the births that they ask for, and how many of those could fit."""

WHITE = -1
NO_RING = -1


@equation
def draft(orders: SpawnRequests, tally: Longs) -> Record:
    """The next order. Fill in who gives birth and where, and then `submit` it once or more."""
    return orders[tally[PLACED]]


@equation
def set_parentage(order: Record, effect: int, source: int, owner: int, key: int) -> None:
    order.effect, order.source, order.owner, order.key = effect, source, owner, key
    order.ring_slot, order.strand, order.parent_color, order.everywhere = 0, 0, WHITE, False


@equation
def set_path(order: Record, start: Pose, end: Pose, velocity: Vec) -> None:
    order.since, order.until = 0.0, 1.0
    write_pose(order.start, start)
    write_pose(order.end, end)
    write_vec(order.velocity, velocity)


@equation
def set_timing(order: Record, number: int, count: int, phase: float, interval: float) -> None:
    order.number, order.count, order.phase, order.interval = number, count, phase, interval
    order.shot, order.shot_size, order.linear = 0, 0, True
    order.by_travel, order.ring_turn = False, NO_RING


@equation
def submit(orders: SpawnRequests, tally: Longs, capacity: int) -> None:
    """Place the draft, and leave a copy of it as the next draft."""
    placed = tally[PLACED]
    count = orders[placed].count
    if count > 0:
        orders[placed + 1] = orders[placed]
        tally[PLACED] += 1
        tally[REQUESTED] += count
        tally[AT_MOST] += minimum(count, capacity)
