"""Step 2: retire the dead, and note where everything starts from.

Age needs no work: it is the clock less the time of birth.
"""

import numpy as np

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import LANES, lesser, load, mask_bits, trailing_zeros
from tuftfx.systems.kernels.types import Ints, i32, index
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
    STORED,
    STORED_COLUMNS,
    Particles,
    floats,
    get_vec,
    ints,
    is_stored,
    list_death,
    place,
    put_vec,
)
from tuftfx.systems.storage.sources import SourceRows, settle_deaths

_TIDY_EVERY = 512
_SQUEEZE_AT_ONE_IN = 5
_SQUEEZE_ANYWAY_EVERY = 4096  # ticks wrap, so a dead row must not lie long enough to revive


@equation
def _squeeze_out_dead(pool: Particles) -> None:
    """Close the gaps that earlier steps' deaths left, keeping the order."""
    kept = int(pool[FIRST])
    now, forgets = pool[NOW], not is_stored(pool, c.OLDER)
    for start in range(pool[FIRST], pool[ROWS], BLOCK):
        count = lesser(pool[ROWS] - start, BLOCK)
        expiry, survivors = ints(pool, c.EXPIRY, start, count), ints(pool, c.DEATHS, 0, BLOCK)
        found = 0
        for i in range(count):
            survivors[index(found)] = i
            found += i32(expiry[i] - now) >= 0
        if kept < start or found < count:
            for stored in range(pool[STORED]):
                column = pool[STORED_COLUMNS + stored]
                if column == c.DURATION or (c.PREVIOUS <= column < c.PREVIOUS + 3 and forgets):
                    continue  # the one is the same in every row, and the other is about to be set
                old, new = ints(pool, column, start, count), ints(pool, column, kept, found)
                if found == count and start - kept >= count:
                    for i in range(found):
                        new[i] = old[i]
                else:
                    for i in range(found):
                        new[i] = old[index(survivors[i])]
        kept += found
    pool[ROWS] = kept


@equation
def _list_the_dying(pool: Particles, start: int, count: int) -> None:
    first, now = place(pool, c.EXPIRY, start), pool[NOW]
    for group in range(0, count, 64):
        dying = 0
        for lane in range(0, lesser(count - group, 64), LANES):
            dying |= mask_bits(load(pool, first + group + lane) == now) << lane
        while dying:
            i = group + trailing_zeros(dying)
            dying &= dying - 1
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


@kernel
def begin_step(pool: Particles, sources: SourceRows, counts: Ints, dt: float) -> None:
    newborn = floats(pool, c.DURATION, pool[NEWBORN], pool[ROWS] - pool[NEWBORN])
    for i in range(len(newborn)):
        newborn[i] = dt

    dead = pool[ROWS] - pool[ALIVE]
    if dead * _SQUEEZE_AT_ONE_IN > pool[ROWS] or (dead and pool[NOW] % _SQUEEZE_ANYWAY_EVERY == 0):
        _squeeze_out_dead(pool)
    pool[NEWBORN], pool[DIED], pool[SETTLED] = pool[ROWS], 0, 0

    for start in range(pool[FIRST], pool[ROWS], BLOCK):
        count = lesser(pool[ROWS] - start, BLOCK)
        _list_the_dying(pool, start, count)
        if is_stored(pool, c.HEADING):
            for row in range(start, start + count):
                travel = get_vec(pool, c.POSITION, row) - get_vec(pool, c.PREVIOUS, row)
                put_vec(pool, c.HEADING, row, unit(travel, get_vec(pool, c.HEADING, row)))
        contacts = ints(pool, c.CONTACTS, start, count)
        for i in range(count if is_stored(pool, c.CONTACTS) else 0):
            contacts[i] = 0
        copy_vector(pool, c.PREVIOUS, c.OLDER, start, count)
        copy_vector(pool, c.POSITION, c.PREVIOUS, start, count)
        copy_vector(pool, c.VELOCITY, c.OLD_VELOCITY, start, count)
    settle_deaths(pool, sources, counts)


class Lifetime(System):
    """A particle that dies in this step counts against no capacity in it.

    Its row is still stepped, so that it can be drawn until the moment of its death.
    """

    def process(self, world: object = None) -> None:
        sim = self.sim
        sim.set_tick(sim.tick)
        sim.deaths_pending = True
        if sim.tick % _TIDY_EVERY == 0:
            for tidy in sim.on_tidy:
                tidy()
        if sim.pool.header[ROWS]:
            begin_step(sim.pool.data, sim.sources.table.rows, sim.sources.counts.rows, sim.dt)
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
