"""Step 2: counts the particles that die in this step, and saves where the others start from.

Age needs no work: it is the clock less the time of birth.
"""

import numpy as np

from tuftfx.systems.kernels import equation, kernel, threads
from tuftfx.systems.kernels.primitives import LANES, load, mask_bits, minimum, trailing_zeros
from tuftfx.systems.kernels.types import Ints, i32
from tuftfx.systems.math.vectors import largest_axis, length, normalized
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.compaction import compact
from tuftfx.systems.storage.heap import grown_to
from tuftfx.systems.storage.local_frames import own_travel
from tuftfx.systems.storage.pool import (
    ALIVE,
    BLOCK,
    DEATHS_COUNTED,
    DIED,
    DIMS,
    FIRST,
    NEWBORN,
    NOW,
    ROWS,
    PoolArray,
    floats,
    get_int,
    get_vec,
    ints,
    is_stored,
    list_death,
    put_vec,
    word_index,
)
from tuftfx.systems.storage.sources import SourceRows, count_listed_deaths, count_lives

MIN_ROWS_PER_THREAD = 150 * BLOCK
"""The fewest that are worth waking a thread for, in a pass that does little but read them."""

_MIXED = -1
_RELEASE_INTERVAL = 512
_COMPACT_AT_ONE_IN = 5
FORCED_COMPACTION_INTERVAL = 4096  # ticks wrap, so a dead row must not lie long enough to revive


@equation
def _count_dying(pool: PoolArray, start: int, count: int) -> int:
    """How many of a block die in this step, or _MIXED if they cannot be counted all at once."""
    expiry, now = ints(pool, c.EXPIRY, start, count), pool[NOW]
    dying = i32(0)
    for i in range(count):
        dying = i32(dying + (expiry[i] == now))
    owners, is_mixed = ints(pool, c.SOURCE, start, count), is_stored(pool, c.RING_SLOT)
    for i in range(count if dying else 0):
        is_mixed |= owners[i] != owners[0]
    return i32(_MIXED) if dying and is_mixed else dying


@equation
def _list_dying(pool: PoolArray, start: int, count: int) -> None:
    now = pool[NOW]
    first = word_index(pool, c.EXPIRY, start)
    for group in range(0, count, 64):
        bits = 0
        for lane in range(0, minimum(count - group, 64), LANES):
            bits |= mask_bits(load(pool, first + group + lane) == now) << lane
        while bits:
            i = group + trailing_zeros(bits)
            bits &= bits - 1
            if i < count:
                list_death(pool, start + i)


@equation
def _copy_vector(pool: PoolArray, source: int, target: int, start: int, count: int) -> None:
    if is_stored(pool, target):
        for axis in range(pool[DIMS]):
            old = ints(pool, source + axis, start, count)
            new = ints(pool, target + axis, start, count)
            for i in range(count):
                new[i] = old[i]


@equation
def _clear(pool: PoolArray, column: int, start: int, count: int) -> None:
    values = ints(pool, column, start, count)
    for i in range(count if is_stored(pool, column) else 0):
        values[i] = 0


@equation
def save_previous_state(pool: PoolArray, start: int, count: int) -> None:
    """Save what the step will overwrite and later systems need, but for the position."""
    if is_stored(pool, c.HEADING):
        for row in range(start, start + count):
            position, travel = get_vec(pool, c.POSITION, row), own_travel(pool, row)
            # The last few roundings of a particle that comes to rest point anywhere.
            has_moved = largest_axis(travel) > 1e-5 * largest_axis(position)
            if has_moved and not get_int(pool, c.STUCK_TO, row):
                put_vec(pool, c.HEADING, row, normalized(travel, get_vec(pool, c.HEADING, row)))
    if is_stored(pool, c.TRAVELLED):
        travelled = floats(pool, c.TRAVELLED, start, count)
        for i in range(count):
            travelled[i] += length(own_travel(pool, start + i))
    _clear(pool, c.CONTACTS, start, count)
    _copy_vector(pool, c.PREVIOUS, c.OLDER, start, count)
    for axis in range(3):
        older = floats(pool, c.OLDER + axis, start, count)
        carried = floats(pool, c.CARRIED + axis, start, count)
        if is_stored(pool, c.CARRIED + axis) and is_stored(pool, c.OLDER + axis):
            for i in range(count):
                older[i] += carried[i]
        _clear(pool, c.CARRIED + axis, start, count)
        _clear(pool, c.STEP_TURN + axis, start, count)
    _copy_vector(pool, c.VELOCITY, c.OLD_VELOCITY, start, count)


@equation
def begin_block(pool: PoolArray, start: int, count: int) -> None:
    """Prepare a block of rows for a step, when the fused path does not."""
    save_previous_state(pool, start, count)
    _copy_vector(pool, c.POSITION, c.PREVIOUS, start, count)


@kernel
def scan_blocks(pool: PoolArray, first: int, last: int, dying: Ints, is_fused: bool) -> None:
    """The work on each row, which threads can share. `dying` gets a count for each block."""
    for start in range(first, last, BLOCK):
        count = minimum(last - start, BLOCK)
        dying[start // BLOCK] = _count_dying(pool, start, count)
        if not is_fused:
            begin_block(pool, start, count)


@kernel
def begin_step(pool: PoolArray, sources: SourceRows, counts: Ints, dying: Ints, dt: float) -> None:
    """Make the last step's newborns ordinary rows, and take this step's deaths off the counts."""
    newborn = floats(pool, c.DURATION, pool[NEWBORN], pool[ROWS] - pool[NEWBORN])
    for i in range(len(newborn)):
        newborn[i] = dt
    pool[NEWBORN], pool[DIED], pool[DEATHS_COUNTED] = pool[ROWS], 0, 0
    for start in range(pool[FIRST], pool[ROWS], BLOCK):
        deaths = dying[start // BLOCK]
        if deaths == _MIXED:
            _list_dying(pool, start, minimum(pool[ROWS] - start, BLOCK))
        elif deaths:
            count_lives(sources, counts, get_int(pool, c.SOURCE, start), 0, -deaths)
            pool[ALIVE] -= deaths
    count_listed_deaths(pool, sources, counts)


class Lifetime(System):
    """Ends the lives that run out in this step, and compacts the pool when enough are dead.

    A particle that dies in this step counts against no capacity in it. Its row is still stepped,
    so that it can be drawn until the time of its death. A ribbon's is kept until its trail has run
    out, and is in no count.
    """

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self._dying = np.zeros(1, np.int32)
        # The dead rows that the last compaction kept are no reason for another, until this tick.
        self._trails, self._trails_end = 0, 0

    def process(self, world: object = None, dead_before_first: int = 0) -> None:
        """Dead rows before FIRST are no reason to compact the pool, as they would stay."""
        sim, pool = self.sim, self.sim.pool
        sim.set_tick(sim.tick)
        if sim.tick % _RELEASE_INTERVAL == 0:
            for release_unused in sim.on_release_unused:
                release_unused()
        if rows := pool.header[ROWS]:
            dead = rows - pool.header[ALIVE] - dead_before_first
            is_due = dead and sim.tick % FORCED_COMPACTION_INTERVAL == 0
            trails = self._trails if sim.tick < self._trails_end else 0
            if is_due or (dead - trails) * _COMPACT_AT_ONE_IN > rows:
                self._compact(dead_before_first)
        self._begin_step(rows)
        if len(sim.effects.entries) > sim.effects.sweep_above:
            sim.effects.sweep()

    def _compact(self, dead_before_first: int) -> None:
        sim, pool, effects = self.sim, self.sim.pool, self.sim.effects.table.rows
        compact(pool, effects)
        self._trails = pool.header[ROWS] - pool.header[ALIVE] - dead_before_first
        if self._trails:
            self._trails_end = sim.tick + int(effects["trail_steps"].max())

    def resume(self) -> None:
        sim = self.sim
        sim.set_tick(sim.tick)
        self._begin_step(sim.pool.header[ROWS])
        sim.sources.recount(sim.pool)  # recovery had counted this step's deaths already

    def _begin_step(self, rows: int) -> None:
        """Prepare each row for the step. There were `rows` before any compaction."""
        sim, pool = self.sim, self.sim.pool
        sim.deaths_pending = True
        is_blocked = sim.fusion_blockers or sim.filters.in_use or pool.any_set(c.UNFUSIBLE_FIELDS)
        sim.is_fused = not is_blocked
        if rows:
            if rows // BLOCK >= len(self._dying):
                self._dying = grown_to(self._dying, rows // BLOCK + 1)
            first, last, min_rows = pool.header[FIRST], pool.header[ROWS], MIN_ROWS_PER_THREAD
            if last - first < min_rows:  # a small step would notice the two calls on the way
                scan_blocks(pool.data, first, last, self._dying, not is_blocked)
            else:
                threads.parallel_for(self._scan, first, last, min_per_thread=min_rows, align=BLOCK)
            sources = sim.sources
            begin_step(pool.data, sources.table.rows, sources.counts.rows, self._dying, sim.dt)

    def _scan(self, first: int, last: int, thread: int) -> None:
        scan_blocks(self.sim.pool.data, first, last, self._dying, self.sim.is_fused)

    def clear(self) -> None:
        """Remove every particle at once, setting nothing off."""
        sim = self.sim
        sim.pool.empty()
        sim.sources.recount(sim.pool)
        sim.effects.sweep()
