"""Collects spawn requests from generators, bursts and parent particles, and has them filled."""

from typing import NamedTuple

import numpy as np
import pygame

from tuftfx.components.base.checks import VectorLike
from tuftfx.components.effect import MAX_ATTACHED_GENERATORS, MAX_CHILDREN
from tuftfx.components.image_shape import ImageShape
from tuftfx.components.shapes import PointsShape, Shape, is_empty
from tuftfx.systems.emission import held_slots, requests
from tuftfx.systems.emission.emitter_rows import EmitterRows
from tuftfx.systems.emission.requests import (
    MAX_BIRTHS,
    QUEUED,
    REQUESTED_BIRTHS,
    SPAWN_REQUEST,
    RequestQueue,
)
from tuftfx.systems.emission.schedules import max_requests
from tuftfx.systems.emission.spawn import spawn_particles
from tuftfx.systems.emission.spawn_buffer import empty_spawn_buffer
from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.primitives import Vec, bits_from_float
from tuftfx.systems.kernels.types import Ints, f32, index
from tuftfx.systems.math.pose import mirrored_look_along
from tuftfx.systems.math.random import derive_key, key_of
from tuftfx.systems.math.sort import Sorter, sortable
from tuftfx.systems.math.vectors import read_vec, to_float32
from tuftfx.systems.motion.system import Motion
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectVariant
from tuftfx.systems.storage.mirrors import UNMIRRORED, store_mirrors
from tuftfx.systems.storage.pool import (
    ALIVE,
    NEWBORN,
    NOW,
    ROWS,
    STORED,
    STORED_COLUMNS,
    PoolArray,
    get,
    ints,
    ticks_lived,
    wrap_int32,
)
from tuftfx.systems.storage.state import State

MAX_PENDING_REQUESTS = 2048
"""A kernel that has made this many requests pauses, so that they can be filled."""

_MAX_REMEMBERED_TURNS = 64


class BurstShape(NamedTuple):
    """A burst's shape and direction, as an emitter has them."""

    shape: Shape | pygame.Rect | None
    direction: str | VectorLike


class Float64Vec(NamedTuple):
    """A vector as Python passes it to a kernel."""

    x: float
    y: float
    z: float


class BurstBirths(NamedTuple):
    """What a burst spawns: `amount` of the effect in a slot, keyed from `number` on."""

    effect: int
    source: int
    amount: int
    key: int
    number: int


@kernel
def request_burst(
    queue: RequestQueue, births: BurstBirths, dims: int, at: Float64Vec, aim: Float64Vec,
    signs: Float64Vec,
) -> None:  # fmt: skip
    """Add a burst to the spawn requests, as `Spawner.burst` describes."""
    effect, source, count, key, number = births
    request = requests.draft(queue)
    position, forward = to_float32(read_vec(at)), to_float32(read_vec(aim))
    pose = mirrored_look_along(position, forward, to_float32(read_vec(signs)), dims)
    requests.set_parentage(request, effect, source, 0, key)
    requests.set_path(request, pose, pose, Vec(0.0, 0.0, 0.0))
    requests.set_timing(request, number, count, 0.0, 0.0)
    request.shot_size, request.everywhere = count, aim.x == 0.0 and aim.y == 0.0 and aim.z == 0.0
    request.strand = derive_key(key, number)
    requests.submit(queue, count)


@kernel
def list_birth_times(pool: PoolArray, keys: Ints, rows: Ints) -> bool:
    """List this step's newborns, and say whether they are out of order."""
    first, disordered = pool[NEWBORN], False
    for i in range(pool[ROWS] - first):
        unstepped = f32(1 - ticks_lived(pool, first + i))
        keys[i], rows[i] = sortable(get(pool, c.PHASE, first + i) + unstepped), i
        disordered |= i > 0 and keys[i] < keys[i - 1]
    return disordered


@kernel
def reorder_newborns(pool: PoolArray, rows: Ints, scratch: Ints) -> None:
    """Put this step's newborns in the order of `rows`. The ids stay, so that they still ascend."""
    count = pool[ROWS] - pool[NEWBORN]
    for stored in range(pool[STORED]):
        column = pool[STORED_COLUMNS + stored]
        if column != c.ID and column != c.ID + 1:
            values = ints(pool, column, pool[NEWBORN], count)
            for i in range(count):
                scratch[i] = values[index(rows[i])]
            for i in range(count):
                values[i] = scratch[i]


class Spawner(State):
    """Owns the queue of spawn requests, and turns it into particles.

    Attributes:
        queue: The requests that wait, which kernels add to.
        next_burst_number: How many particles bursts have asked for, which seeds the next burst.
        source: The slot of the source that bursts with a shape use, or 0 before the first.
        held_slots: The table of attached rings' slots, which is made afresh before each use.
    """

    scratch_attributes = ("queue", "held_slots", "_spawn_buffer")

    def __init__(self, sim: Simulation, rows: EmitterRows) -> None:
        # One particle can overshoot the pause by all that its generators and children request.
        overshoot = 2 * MAX_ATTACHED_GENERATORS * max_requests(sim.dt) + 2 * MAX_CHILDREN + 1
        totals = np.zeros(3, np.int64)
        self.queue = RequestQueue(np.zeros(MAX_PENDING_REQUESTS + overshoot, SPAWN_REQUEST), totals)
        # Snapshots skip the queue but must find its totals. Python reads a memoryview quickest.
        self._saved_totals, self._totals = totals, totals.data
        self._sim, self._rows = sim, rows
        self._spawn_buffer = empty_spawn_buffer()
        self.held_slots = held_slots.empty_table()
        self._burst_key, self.next_burst_number = key_of(sim.seed, "burst"), 0
        self._next_id = self.source = 0
        # By the size and hash of a burst's set of points. The last one's turn is in `source`.
        self._turns: dict[tuple[int, int], int] = {}
        self._requests_this_step = 0
        self._sorter = Sorter()
        sim.pool.claim({c.BURST_AMOUNT: bits_from_float(1.0), c.SOURCE: 0})

    def burst(
        self,
        variant: EffectVariant,
        counts: tuple[int, int],
        at: tuple[float, ...],
        aim: tuple[float, ...],
        burst_shape: BurstShape | None = None,
        signs: tuple[float, ...] = UNMIRRORED,
    ) -> None:
        """Spawn particles now, between steps.

        `counts` is the fewest and the most. `at` and `aim` have three axes, and an `aim` of zeros
        is all directions. `signs` has -1 for each axis that the burst is mirrored in.
        """
        if not counts[1] or (burst_shape and is_empty(burst_shape.shape)):
            return
        sim, key, number, source = self._sim, self._burst_key, self.next_burst_number, 0
        effect = sim.effects.slot(variant)
        if c.BURST_AMOUNT not in sim.effects.entries[effect].columns:
            sim.effects.store(effect, c.BURST_POSITION, c.BURST_AMOUNT)
        if signs != UNMIRRORED:
            store_mirrors(sim.pool)
        if burst_shape is not None:
            source = self.source = self.source or self._rows.allocate()
            self._rows.set_shape(source, burst_shape.shape)
            self._rows.set_direction(source, burst_shape.direction)
            if isinstance(shape := burst_shape.shape, ImageShape):
                sim.effects.store(effect, c.COLOR, c.END_COLOR)
                self._swap_turn_in(shape, shape.count)
            elif isinstance(shape, PointsShape) and shape.order == "in_turn":
                self._swap_turn_in(shape, len(shape.points))
        count, max_count = counts
        if max_count > count:
            count += key_of(key, number) % (max_count - count + 1)
        # Plain tuples stand in for the kernel's named ones, which are slow to build.
        births = (effect, source, count, key, number)
        request_burst(self.queue, births, sim.dims, at, aim, signs)  # type: ignore[arg-type]
        first = sim.pool.header[ROWS]
        self.spawn_requested(in_step=False)
        self.next_burst_number += max(count, 1)
        if sim.pool.any_set(c.MOTION_FIELDS):
            sim.systems[Motion].launch(first)

    def next_burst_key(self) -> int:
        """A random key for a burst that has a source of its own."""
        self.next_burst_number += 1
        return key_of(self._burst_key, self.next_burst_number, "timed")

    def _swap_turn_in(self, shape: Shape, size: int) -> None:
        """Have the source that all bursts share go on from where this set of points left off.

        A new set goes on from the latest of its size, which may be the same points before a move.
        """
        row, turns = self._sim.sources.table.rows[self.source], dict(self._turns)
        if turns:
            turns[next(reversed(turns))] = int(row["turn"])
        by_size = {other: turn for (other, _), turn in turns.items()}
        turn = turns[size, hash(shape)] = turns.pop((size, hash(shape)), by_size.get(size, 0))
        self._turns, row["turn"] = dict(list(turns.items())[-_MAX_REMEMBERED_TURNS:]), turn

    def recover(self) -> None:
        """Drop the requests that wait, and count any births that an exception followed."""
        pool, self._saved_totals[:] = self._sim.pool, 0
        if pool.header[ROWS]:
            low, high = pool.column(c.ID, np.uint32)[-1], pool.column(c.ID + 1, np.int32)[-1]
            missed = max((int(high) << 32 | int(low)) + 1 - self._next_id, 0)
            self._next_id, self._sim.born = self._next_id + missed, self._sim.born + missed

    def spawn_requested(self, *, in_step: bool = True) -> None:
        """Fill the requests, with births in the latest step or else at its end."""
        sim, totals = self._sim, self._totals
        if not (request_count := totals[QUEUED]):
            return
        requested, max_births = totals[REQUESTED_BIRTHS], totals[MAX_BIRTHS]
        pool, effects, sources = sim.pool, sim.effects, sim.sources
        if max_births > sim.room - pool.header[ALIVE]:
            sim.recount()
            max_births = min(max_births, sim.room - pool.header[ALIVE])
        pool.reserve(max_births)
        if self._next_id + max_births >= 2**32:
            pool.store(c.ID + 1)
        tables = (
            effects.table.rows, effects.rules.rows, effects.numbers.rows, effects.keys.rows,
            self._rows.elements.rows, sources.table.rows, sources.counts.rows, self.held_slots,
        )  # fmt: skip
        born = wrap_int32(pool.header[NOW] - in_step)
        batch = (request_count, born, self._next_id, sim.room, sim.dt)
        self._requests_this_step += request_count * in_step
        births = spawn_particles(pool.data, self._spawn_buffer, self.queue.requests, tables, batch)  # type: ignore[arg-type]
        totals[0] = totals[1] = totals[2] = 0
        self._next_id, sim.born = self._next_id + births, sim.born + births
        sim.dropped += requested - births

    def take_back(self, births: int) -> None:
        """Forget the latest births, whose rows have been removed unseen. Their ids come again."""
        self._next_id, self._sim.born = self._next_id - births, self._sim.born - births

    def put_in_birth_order(self) -> None:
        """Sort this step's births by time. Each request's are in order, but several interleave."""
        if self._requests_this_step > 1:
            pool = self._sim.pool
            count, sorter = pool.header[ROWS] - pool.header[NEWBORN], self._sorter
            sorter.reserve(count)
            if list_birth_times(pool.data, sorter.keys, sorter.items):
                sorter.sort(count)
                reorder_newborns(pool.data, sorter.items, sorter.scratch)
        self._requests_this_step = 0
