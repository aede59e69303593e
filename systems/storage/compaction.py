"""Closes the gaps that earlier steps' deaths left in the pool, keeping the order.

Rows go in groups of eight. One byte says which of a group survive, and picks the shuffle that
packs them. Columns do not depend on each other, so threads share a large pool by column.

Until the last column is packed, a row is made of several particles. So the kernels note what they
have done in `Pool.compaction`, and a compaction that an exception cuts short can be finished. That
array holds one more than the rows to keep, and then whether each stored column is packed.
"""

import numpy as np

from tuftfx.systems.kernels import kernel, threads
from tuftfx.systems.kernels.primitives import (
    LANES,
    lane_numbers,
    load,
    mask_bits,
    minimum,
    permute,
    store,
)
from tuftfx.systems.kernels.types import Ints, index
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.pool import (
    FIRST,
    NEWBORN,
    NOW,
    ROWS,
    STORED,
    STORED_COLUMNS,
    Pool,
    PoolArray,
    get_int,
    ints,
    is_stored,
    ticks_left,
    word_index,
)

_SURVIVES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_SOURCE_LANES = np.argsort(1 - _SURVIVES, axis=1, kind="stable")
# For each byte, the lanes of its survivors, in three bits each.
_SHUFFLES = (_SOURCE_LANES << 3 * np.arange(LANES)).sum(axis=1).astype(np.int32)
_SURVIVORS = _SURVIVES.sum(axis=1).astype(np.int32)
_MIN_WORDS_PER_THREAD = 1_000_000


@kernel
def mark_survivors(pool: PoolArray, effects: EffectRows, progress: Ints) -> None:
    """Begin a compaction: put each group's byte in the DEATHS list, which is not in use."""
    count, kept = pool[ROWS] - pool[FIRST], int(pool[FIRST])
    expiry, now = word_index(pool, c.EXPIRY, pool[FIRST]), pool[NOW]
    marks = ints(pool, c.DEATHS, 0, (count + LANES - 1) // LANES)
    has_ribbons = is_stored(pool, c.PATH) or is_stored(pool, c.STRAND)
    for group in range(len(marks)):
        mark = mask_bits(load(pool, expiry + group * LANES) - now >= 0)
        if has_ribbons and mark != 255:
            for lane in range(minimum(count - group * LANES, LANES)):
                row = pool[FIRST] + group * LANES + lane
                trail_steps = effects[index(get_int(pool, c.EFFECT, row))].trail_steps
                mark |= int(ticks_left(pool, row) + trail_steps >= 0) << lane
        if count - group * LANES < LANES:
            mark &= (1 << (count - group * LANES)) - 1
        marks[group] = mark
        kept += _SURVIVORS[index(mark)]
    for stored in range(pool[STORED]):
        progress[1 + stored] = 0
    progress[0] = kept + 1


@kernel
def pack_columns(pool: PoolArray, progress: Ints, first: int, last: int) -> None:
    """Move the survivors together, in the stored columns from index `first` up to `last`."""
    marks = ints(pool, c.DEATHS, 0, (pool[ROWS] - pool[FIRST] + LANES - 1) // LANES)
    # With deflectors, a step that is cut short before it sets PREVIOUS still sweeps from there.
    needs_previous = is_stored(pool, c.OLDER) or is_stored(pool, c.OLD_VELOCITY)
    for stored in range(first, last):
        if progress[1 + stored]:
            continue
        progress[1 + stored], column = 1, pool[STORED_COLUMNS + stored]
        if c.PREVIOUS <= column < c.PREVIOUS + 3 and not needs_previous:
            continue  # it is about to be set
        if column == c.DURATION:
            continue  # it is about to be the same in every row
        source = target = word_index(pool, column, pool[FIRST])
        for group in range(len(marks)):
            mark = marks[group]
            rows = load(pool, source + group * LANES)
            store(pool, target, permute(rows, _SHUFFLES[index(mark)] >> lane_numbers() * 3 & 7))
            target += _SURVIVORS[index(mark)]


def compact(pool: Pool, effects: EffectRows) -> None:
    """Remove the rows, from FIRST on, that died before this step and have no trail left."""
    mark_survivors(pool.data, effects, pool.compaction)
    finish_compaction(pool)


def finish_compaction(pool: Pool) -> None:
    """Pack the columns that are not yet packed, if a compaction has begun."""
    header, progress, kept = pool.header, pool.compaction, int(pool.compaction[0]) - 1
    if kept < 0:
        return

    def pack(first: int, last: int, thread: int) -> None:
        pack_columns(pool.data, progress, first, last)

    min_columns = _MIN_WORDS_PER_THREAD // header[ROWS] + 1
    threads.parallel_for(pack, 0, header[STORED], min_per_thread=min_columns)
    header[ROWS], header[NEWBORN], progress[0] = kept, min(header[NEWBORN], kept), 0
