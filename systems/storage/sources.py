"""The table of sources, which are emitters as kernels see them, and their counts of particles."""

from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.types import Array, ArrayType, Ints, index
from tuftfx.systems.math.pose import POSE
from tuftfx.systems.math.ramps import SPAN
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.heap import Heap, record_type
from tuftfx.systems.storage.pool import (
    ALIVE,
    DEATHS_COUNTED,
    DIED,
    ROWS,
    Pool,
    PoolArray,
    get_int,
    ticks_left,
)
from tuftfx.systems.storage.state import State

SHAPE = record_type(
    kind="i4", radius="f4", half_length="f4", hollow="?", in_turn="?",
    inner="f4", arc_start="f4", arc_sweep="f4", even="?", by_radius="?", projected="?",
    tints="?", moving="?",
    elements=SPAN, first_stamp="i4", stamp_width="i4",
)  # fmt: skip

IDLE, RUNNING, STOPPED, ORPHANED = range(4)
"""A source's `state`. An ORPHANED one has lost its emitter, and waits for its particles to die."""

SOURCE = record_type(
    # The description. An `aim` of zero is forward.
    effect="i4", key="i4", track="i4", generators=SPAN, shape=SHAPE,
    aim=VEC, along_normal="?", local="?", enabled="?", loop="?", duration="f8",
    is_scaled="?",  # it is local, and its scale has at some time had a size other than 1
    is_hidden="?",  # its scale is 0 in this step, which hides its particles if it is local
    # Its time counts from the end of its `delay`. Loops begin a `period` apart, and nothing fires
    # after `end`. All are in steps.
    delay="f8", period="f8", end="f8", offset=VEC,
    # A part has the slot of its `composite`, which reports the events of them all.
    composite="i4", is_silent="?", has_living_parts="?",
    # A timed burst has no track, but a `pose`. It has fired already what is due before `played`.
    pose=POSE, played="f8", everywhere="?",
    capacity="i4", shared="i4", shared_capacity="i4", ring="i4", ring_size="i4",
    # What a step adds to `fx.driven("time")`: a share of the duration or, with none, seconds.
    time_per_step="f8",
    # The state. `start` and `duration` are in steps; `shared` and `ring` index the counts.
    start="f8", turn="i8", ring_turn="i8", strand="i4",
    alive="i4", descendants="i4", previous=VEC, position=VEC,
    just_started="?", state="i4", ran="?", runs_on="?", pending_events="i4",
)  # fmt: skip
SourceRows: TypeAlias = Annotated[Array, ArrayType(SOURCE)]


class Sources(State):
    """Owns the table of sources.

    Attributes:
        table: `SOURCE` rows. Row 0 stands for bursts: a point with no limit of its own.
        counts: Live particles in each shared capacity and in each slot of an even ring.
        has_local: Whether any of them is in local space.
    """

    def __init__(self) -> None:
        self.table, self.counts = Heap(SOURCE), Heap(np.int32)
        self.table.rows["capacity"][0] = np.iinfo(np.int32).max
        self.has_local = False

    def recount(self, pool: Pool) -> None:
        """Work out every count of the living afresh, from the pool's rows."""
        count_living(pool.data, self.table.rows, self.counts.rows)


@equation
def count_lives(sources: SourceRows, counts: Ints, owner: int, ring_slot: int, change: int) -> None:
    """Count births, or with a negative `change` deaths, of particles whose SOURCE is `owner`."""
    source = sources[index(abs(owner))]
    if owner < 0:
        source.descendants += change
    else:
        source.alive += change
        counts[index(source.shared)] += change
    if ring_slot:
        counts[index(source.ring + ring_slot - 1)] += change


@equation
def count_listed_deaths(pool: PoolArray, sources: SourceRows, counts: Ints) -> None:
    """Take the deaths that are listed, but not yet counted, off every count of the living."""
    for death in range(pool[DEATHS_COUNTED], pool[DIED]):
        row = get_int(pool, c.DEATHS, death)
        owner, ring_slot = get_int(pool, c.SOURCE, row), get_int(pool, c.RING_SLOT, row)
        count_lives(sources, counts, owner, ring_slot, -1)
    pool[ALIVE] -= pool[DIED] - pool[DEATHS_COUNTED]
    pool[DEATHS_COUNTED] = pool[DIED]


@kernel
def count_living(pool: PoolArray, sources: SourceRows, counts: Ints) -> None:
    """Set every count to zero, and then count each living row."""
    for slot in range(len(sources)):
        sources[slot].alive, sources[slot].descendants = 0, 0
    for nth in range(len(counts)):
        counts[nth] = 0
    pool[ALIVE], pool[DIED], pool[DEATHS_COUNTED] = 0, 0, 0
    for row in range(pool[ROWS]):
        if ticks_left(pool, row) > 0:
            owner, ring_slot = get_int(pool, c.SOURCE, row), get_int(pool, c.RING_SLOT, row)
            count_lives(sources, counts, owner, ring_slot, 1)
            pool[ALIVE] += 1
