"""Step 2: retire the dead, and note where everything starts from.

Age needs no work: it is the clock less the time of birth.
"""

import numpy as np

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import LANES, lesser, load, mask_bits, trailing_zeros
from tuftfx.systems.kernels.types import Ints, i32
from tuftfx.systems.maths import unit
from tuftfx.systems.simulation import System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import (
    ALIVE,
    BLOCK,
    DIED,
    DIMS,
    FIRST,
    NEWBORN,
    NOW,
    ROWS,
    SETTLED,
    Particles,
    floats,
    get_vec,
    ints,
    is_stored,
    list_death,
    place,
    put_vec,
)
from tuftfx.systems.storage.sources import SourceRows, count_lives, settle_deaths
from tuftfx.systems.storage.squeezing import squeeze

_TIDY_EVERY = 512
_SQUEEZE_AT_ONE_IN = 5
_SQUEEZE_ANYWAY_EVERY = 4096  # ticks wrap, so a dead row must not lie long enough to revive


@equation
def _count_the_dying(
    pool: Particles, sources: SourceRows, counts: Ints, start: int, count: int
) -> None:
    """Those of one emitter are counted all at once. A mixed block's are listed, one by one."""
    expiry, now = ints(pool, c.EXPIRY, start, count), pool[NOW]
    any_dying = False
    for i in range(count):
        any_dying |= expiry[i] == now
    if not any_dying:
        return
    owners = ints(pool, c.SOURCE, start, count)
    owner, dying, is_mixed = owners[0], i32(0), is_stored(pool, c.RING_SLOT)
    for i in range(count):
        dying = i32(dying + (expiry[i] == now))
        is_mixed |= owners[i] != owner
    if not is_mixed:
        count_lives(sources, counts, owner, 0, -dying)
        pool[ALIVE] -= dying
        return
    first = place(pool, c.EXPIRY, start)
    for group in range(0, count, 64):
        bits = 0
        for lane in range(0, lesser(count - group, 64), LANES):
            bits |= mask_bits(load(pool, first + group + lane) == now) << lane
        while bits:
            i = group + trailing_zeros(bits)
            bits &= bits - 1
            if i < count:
                list_death(pool, start + i)


@equation
def copy_vector(pool: Particles, source: int, target: int, start: int, count: int) -> None:
    if is_stored(pool, target):
        for axis in range(pool[DIMS]):
            old, new = (
                ints(pool, source + axis, start, count),
                ints(pool, target + axis, start, count),
            )
            for i in range(count):
                new[i] = old[i]


@equation
def remember(pool: Particles, start: int, count: int) -> None:
    """Note all that the step will overwrite, but for the position."""
    if is_stored(pool, c.HEADING):
        for row in range(start, start + count):
            travel = get_vec(pool, c.POSITION, row) - get_vec(pool, c.PREVIOUS, row)
            put_vec(pool, c.HEADING, row, unit(travel, get_vec(pool, c.HEADING, row)))
    contacts = ints(pool, c.CONTACTS, start, count)
    for i in range(count if is_stored(pool, c.CONTACTS) else 0):
        contacts[i] = 0
    copy_vector(pool, c.PREVIOUS, c.OLDER, start, count)
    copy_vector(pool, c.VELOCITY, c.OLD_VELOCITY, start, count)


@equation
def begin_block(pool: Particles, start: int, count: int) -> None:
    remember(pool, start, count)
    copy_vector(pool, c.POSITION, c.PREVIOUS, start, count)


@kernel
def begin_step(
    pool: Particles, sources: SourceRows, counts: Ints, dt: float, in_free_flight: bool
) -> None:
    newborn = floats(pool, c.DURATION, pool[NEWBORN], pool[ROWS] - pool[NEWBORN])
    for i in range(len(newborn)):
        newborn[i] = dt
    pool[NEWBORN], pool[DIED], pool[SETTLED] = pool[ROWS], 0, 0
    for start in range(pool[FIRST], pool[ROWS], BLOCK):
        count = lesser(pool[ROWS] - start, BLOCK)
        _count_the_dying(pool, sources, counts, start, count)
        if not in_free_flight:
            begin_block(pool, start, count)
    settle_deaths(pool, sources, counts)


class Lifetime(System):
    """A particle that dies in this step counts against no capacity in it.

    Its row is still stepped, so that it can be drawn until the moment of its death.
    """

    def process(self, world: object = None) -> None:
        sim, pool = self.sim, self.sim.pool
        sim.set_tick(sim.tick)
        if sim.tick % _TIDY_EVERY == 0:
            for tidy in sim.on_tidy:
                tidy()
        sim.deaths_pending = True
        sim.in_free_flight = not (sim.detours or sim.filters.in_use or pool.any_set(c.ORBITING))
        if rows := pool.header[ROWS]:
            dead = rows - pool.header[ALIVE]
            if dead * _SQUEEZE_AT_ONE_IN > rows or (dead and sim.tick % _SQUEEZE_ANYWAY_EVERY == 0):
                squeeze(pool)
            sources = sim.sources
            begin_step(
                pool.data, sources.table.rows, sources.counts.rows, sim.dt, sim.in_free_flight
            )
        if len(sim.effects.entries) > sim.effects.sweep_above:
            sim.effects.sweep()

    def clear(self) -> None:
        """Remove every particle at once, setting nothing off."""
        sim = self.sim
        for field in (ROWS, FIRST, NEWBORN, ALIVE, DIED, SETTLED):
            sim.pool.header[field] = 0
        sim.sources.counts.rows[:] = 0
        sim.sources.table.rows[["alive", "descendants"]] = np.int32(0)
        sim.effects.sweep()
