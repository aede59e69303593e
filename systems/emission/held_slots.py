"""Finds which slots are held in the even rings that particles carry.

Every parent has a ring of its own, and parents come and go inside kernels, so nothing keeps a
counter for each slot. A child says which slot it holds in a pair of `HELD_SLOTS` columns: its
parent's `SERIAL`, and a tag. Each step gathers the pairs of the living into a hash table.
"""

import numpy as np

from tuftfx.components.effect import MAX_NESTED_RINGS
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.types import Array, Longs, i32, i64, index
from tuftfx.systems.math.random import derive_key
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import FIRST, ROWS, PoolArray, get_int, is_stored, ticks_left

# The bits of a tag. The rest say which of the parent's attached emitters it is about.
_SLOT = (1 << 24) - 1  # from 1, or 0 for a birth by another generator
OWN_BIRTH = 1 << 24  # that emitter gave birth to it, and not to an ancestor of it
_EMITTER_SHIFT = 25

HELD_SLOTS_END = c.HELD_SLOTS + 2 * MAX_NESTED_RINGS


def empty_table() -> Array:
    """A table is pairs of a key and a count, and its length is a power of two. No key is 0."""
    return np.zeros(2, np.int64)


@equation
def slot_tag(emitter: int, slot: int) -> int:
    """The tag of a slot of an effect's attached emitter, which counts from 0."""
    return i32((emitter + 1) << _EMITTER_SHIFT | slot)


@equation
def _key(serial: int, tag: int) -> int:
    return i64(serial) << 32 | i64(tag)


@equation
def _find(table: Longs, serial: int, tag: int) -> int:
    """Where a key is, or else the empty place where it belongs."""
    mask, key = len(table) - 2, _key(serial, tag)
    place = i64(derive_key(i32(serial), i32(tag))) & mask
    while table[index(place)] != 0 and table[index(place)] != key:
        place = (place + 2) & mask
    return place


@equation
def holders(table: Longs, serial: int, tag: int) -> int:
    """How many living particles hold a slot. For slot 0, how many births of the emitter live."""
    return i64(table[index(_find(table, serial, tag) + 1)])


@equation
def _add_holder(table: Longs, serial: int, tag: int) -> None:
    place = _find(table, serial, tag)
    table[index(place)] = _key(serial, tag)
    table[index(place + 1)] += 1


@kernel
def count_keys(pool: PoolArray) -> int:
    """A bound on how many keys `gather_holders` adds."""
    count = 0
    for column in range(c.HELD_SLOTS, HELD_SLOTS_END, 2):
        for row in range(pool[FIRST], pool[ROWS] if is_stored(pool, column + 1) else 0):
            count += 2 * (get_int(pool, column + 1, row) != 0)
    return count


@kernel
def gather_holders(pool: PoolArray, table: Longs) -> None:
    """Fill an empty table. A particle that dies in this step has already given up its slot."""
    for column in range(c.HELD_SLOTS, HELD_SLOTS_END, 2):
        for row in range(pool[FIRST], pool[ROWS] if is_stored(pool, column + 1) else 0):
            serial, tag = get_int(pool, column, row), get_int(pool, column + 1, row)
            if ticks_left(pool, row) > 0:
                if tag & _SLOT:
                    _add_holder(table, serial, i32(tag & ~OWN_BIRTH))
                if tag & OWN_BIRTH:
                    _add_holder(table, serial, i32(tag & ~(OWN_BIRTH | _SLOT)))


def table_of(pool: PoolArray) -> Array:
    """The table for the rows from FIRST on. It always has an empty place, to end a search."""
    table = np.zeros(2 << (count_keys(pool) * 5 // 4).bit_length(), np.int64)
    gather_holders(pool, table)
    return table
