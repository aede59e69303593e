"""The order book: takes orders from generators, bursts and parents, and has them filled."""

from typing import NamedTuple

import numpy as np

from tuftfx.components.effect import MAX_ATTACHED_GENERATORS, MAX_CHILDREN
from tuftfx.systems.emission import requests as o
from tuftfx.systems.emission.emitter_rows import EmitterRows
from tuftfx.systems.emission.requests import SPAWN_REQUEST, SpawnRequests
from tuftfx.systems.emission.schedules import max_requests
from tuftfx.systems.emission.spawn import spawn_particles
from tuftfx.systems.emission.spawn_buffer import empty_spawn_buffer
from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.primitives import Vec, bits_from_float
from tuftfx.systems.kernels.types import Ints, Longs, f32, index
from tuftfx.systems.math.pose import look_along
from tuftfx.systems.math.random import derive_key, key_of
from tuftfx.systems.math.sort import Sorter, sortable
from tuftfx.systems.math.vectors import to_float32
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectVariant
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
    wrapped,
)
from tuftfx.systems.storage.state import State

MAX_PENDING_REQUESTS = 2048
"""A kernel that has placed this many orders pauses, so that they can be filled."""


class BurstShape(NamedTuple):
    """A burst's shape and direction, as an emitter has them."""

    shape: object
    direction: object


@kernel
def request_burst(
    orders: SpawnRequests,
    tally: Longs,
    effect: int,
    source: int,
    count: int,
    key: int,
    number: int,
    dims: int,
    x: float,
    y: float,
    z: float,
    aim_x: float,
    aim_y: float,
    aim_z: float,
) -> None:
    order = o.draft(orders, tally)
    pose = look_along(to_float32(Vec(x, y, z)), to_float32(Vec(aim_x, aim_y, aim_z)), dims)
    o.set_parentage(order, effect, source, 0, key)
    o.set_path(order, pose, pose, Vec(0.0, 0.0, 0.0))
    o.set_timing(order, number, count, 0.0, 0.0)
    order.shot_size, order.everywhere = count, aim_x == 0.0 and aim_y == 0.0 and aim_z == 0.0
    order.strand = derive_key(key, number)
    o.submit(orders, tally, count)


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
    """The ids stay where they are, so that they too run in birth order."""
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
    scratch_attributes = ("orders", "_spawn_buffer")

    def __init__(self, sim: Simulation, rows: EmitterRows) -> None:
        # One particle can overshoot the pause by all that its generators and children order.
        overshoot = 2 * MAX_ATTACHED_GENERATORS * max_requests(sim.dt) + 2 * MAX_CHILDREN + 1
        self.orders = np.zeros(MAX_PENDING_REQUESTS + overshoot, SPAWN_REQUEST)
        self.tally = np.zeros(3, np.int64)
        self._tally = self.tally.data
        self._sim, self._rows = sim, rows
        self._spawn_buffer = empty_spawn_buffer()
        self._burst_key, self.burst_births = key_of(sim.seed, "burst"), 0
        self._next_id = self._shaped = 0
        self._runs_this_step = 0
        self._sorter = Sorter()
        sim.pool.admit({c.BURST_AMOUNT: bits_from_float(1.0), c.SOURCE: 0})

    def burst(
        self,
        variant: EffectVariant,
        counts: tuple[int, int],
        at: tuple[float, ...],
        aim: tuple[float, ...],
        burst_shape: BurstShape | None = None,
    ) -> None:
        """`counts` is the fewest and the most. An `aim` of zeros is all directions."""
        if not counts[1]:
            return
        sim, key, number, source = self._sim, self._burst_key, self.burst_births, 0
        effect = sim.effects.slot(variant)
        if c.BURST_AMOUNT not in sim.effects.entries[effect].columns:
            sim.effects.store(effect, c.BURST_POSITION, c.BURST_AMOUNT)
        if burst_shape is not None:
            source = self._shaped = self._shaped or self._rows.allocate()
            self._rows.reshape(source, burst_shape.shape)
            self._rows.redirect(source, burst_shape.direction)
        count, most = counts
        if most > count:
            count += key_of(key, number) % (most - count + 1)
        request_burst(
            self.orders, self.tally, effect, source, count, key, number, sim.dims, *at, *aim
        )
        self.burst_births += max(count, 1)
        self.deliver(in_step=False)

    def deliver(self, *, in_step: bool = True) -> None:
        """Fill the orders, with births in the latest step or else at its end."""
        sim, tally = self._sim, self._tally
        placed, requested, at_most = tally
        if not placed:
            return
        pool, effects, sources = sim.pool, sim.effects, sim.sources
        if at_most > sim.room - pool.header[ALIVE]:
            sim.recount()
        at_most = min(at_most, sim.room - pool.header[ALIVE])
        pool.reserve(at_most)
        if self._next_id + at_most >= 2**32:
            pool.store(c.ID + 1)
        births = spawn_particles(
            pool.data, self._spawn_buffer, self.orders, placed,
            effects.table.rows, effects.rules.rows, effects.numbers.rows, self._rows.elements.rows,
            sources.table.rows, sources.counts.rows,
            wrapped(pool.header[NOW] - in_step), self._next_id, sim.room, sim.dt,
        )  # fmt: skip
        tally[0] = tally[1] = tally[2] = 0
        self._next_id += births
        self._runs_this_step += placed * in_step
        sim.born += births
        sim.dropped += requested - births

    def put_in_birth_order(self) -> None:
        """Each order's births are in order, but those of several orders interleave in time."""
        pool = self._sim.pool
        runs, self._runs_this_step = self._runs_this_step, 0
        if runs < 2:
            return
        count, sorter = pool.header[ROWS] - pool.header[NEWBORN], self._sorter
        sorter.reserve(count)
        if list_birth_times(pool.data, sorter.keys, sorter.items):
            sorter.sort(count)
            reorder_newborns(pool.data, sorter.items, sorter.scratch)
