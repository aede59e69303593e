"""The pool, which holds all of a world's particles as columns of one int32 array.

A particle is a row, and each of its numbers is in a column: `columns.py` lists them. The array
starts with a header, so it is the one argument that a kernel needs for everything about particles:

    header fields (ROWS, NOW...) | list of stored columns | offsets | masks | columns | blocks

A column is *stored* only once its values can differ. Until then it is one block of its single
value, with a mask of 0 that maps every row to the start of that block. So it reads like any other
column, and costs no memory traffic. Columns with the same value share the block.

Rows are in birth order. A dead row stays where it is, and is stepped along with the rest, until
enough are dead to make compaction worthwhile.

Kernels use the equations here: `get` and `put` for one row, or `floats` and `ints` for a block of
rows, in a loop that vectorises. Python uses the class `Pool`, which owns the array.
"""

import math
from collections.abc import Container, Hashable, Iterable, Mapping
from types import MappingProxyType
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import (
    Vec,
    bits_from_float,
    float_from_bits,
    float_view,
    int_view,
)
from tuftfx.systems.kernels.types import Array, ArrayType, f32, f64, i32, i64, index, u32
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.heap import CACHE_LINE, aligned_words
from tuftfx.systems.storage.state import State

PoolArray: TypeAlias = Annotated[Array, ArrayType(np.int32)]
"""`Pool.data`, as a kernel's argument."""

Claim: TypeAlias = Mapping[int, int | None]
"""The bits that some rows have in some columns. None means any bits."""

BLOCK = 1024
"""Kernels work through this many rows at a time."""

# The fields of the header. Each is an index into the array.
(
    ROWS,  # rows in use, dead ones included
    FIRST,  # systems leave the rows before this one alone
    NEWBORN,  # the first row that was added since the last step began
    ALIVE,  # living particles
    NOW,  # the tick at the end of the latest step, as int32 that wraps
    DIED,  # the length of the DEATHS list
    DEATHS_COUNTED,  # how much of that list has been counted
    DIMS,  # 2 or 3
    STORED,  # the length of the list at STORED_COLUMNS
    STORED_COLUMNS,  # the start of the list of stored columns, which leaves out DEATHS
) = range(10)
_OFFSETS = STORED_COLUMNS + c.COUNT  # unsigned, which the particle limit leaves room for
_MASKS = _OFFSETS + c.COUNT
_REWRITTEN = frozenset({c.POSITION + 2, c.VELOCITY + 2, c.OFFSET_VELOCITY + 2})
"""In 2D, loops write zeros to these. They would not vectorise if others shared the block."""

_HEADER_WORDS = CACHE_LINE * math.ceil((_MASKS + c.COUNT) / CACHE_LINE)


@equation
def word_index(pool: PoolArray, column: int, row: int) -> int:
    """Where in the array one row of one column is."""
    return i64(u32(pool[index(_OFFSETS + column)] + (row & pool[index(_MASKS + column)])))


@equation
def is_stored(pool: PoolArray, column: int) -> bool:
    """Whether a column has a value for each row, and so can be written."""
    return bool(pool[index(_MASKS + column)] != 0)


@equation
def ints(pool: PoolArray, column: int, start: int, count: int) -> Array:
    """A view of `count` rows of a column: at most a `BLOCK`, unless the column is stored."""
    return int_view(pool, word_index(pool, column, start), count)


@equation
def floats(pool: PoolArray, column: int, start: int, count: int) -> Array:
    """The same view as `ints` gives, as float32."""
    return float_view(pool, word_index(pool, column, start), count)


@equation
def durations(pool: PoolArray, start: int, count: int) -> Array:
    """The seconds that each row of a block lives of this step.

    All but newborns live the whole step, so their blocks share the first, which stays cached.
    """
    return floats(pool, c.DURATION, 0 if start + count <= pool[NEWBORN] else start, count)


@equation
def axes(pool: PoolArray, column: int, start: int, count: int) -> tuple[Array, Array, Array]:
    """The `floats` of a vector's x, y and z."""
    x, y = floats(pool, column, start, count), floats(pool, column + 1, start, count)
    return x, y, floats(pool, column + 2, start, count)


@equation
def get_int(pool: PoolArray, column: int, row: int) -> int:
    return i32(pool[index(word_index(pool, column, row))])


@equation
def get(pool: PoolArray, column: int, row: int) -> float:
    return float_from_bits(get_int(pool, column, row))


@equation
def get_vec(pool: PoolArray, column: int, row: int) -> Vec:
    return Vec(get(pool, column, row), get(pool, column + 1, row), get(pool, column + 2, row))


@equation
def put_int(pool: PoolArray, column: int, row: int, value: int) -> None:
    """Write one value. Like `put` and `put_vec`, it does nothing to a column that is not stored."""
    if is_stored(pool, column):
        pool[index(word_index(pool, column, row))] = value


@equation
def put(pool: PoolArray, column: int, row: int, value: float) -> None:
    put_int(pool, column, row, bits_from_float(f32(value)))


@equation
def put_vec(pool: PoolArray, column: int, row: int, value: Vec) -> None:
    put(pool, column, row, value.x)
    put(pool, column + 1, row, value.y)
    put(pool, column + 2, row, value.z)


@equation
def ticks_left(pool: PoolArray, row: int) -> int:
    """Steps until its death: positive while it lives, 0 in the step that it dies in, then less."""
    return i32(get_int(pool, c.EXPIRY, row) - pool[NOW])


@equation
def ticks_lived(pool: PoolArray, row: int) -> int:
    """Steps since its birth: 1 in the step that it is born in, 0 for a burst not yet stepped."""
    return i32(pool[NOW] - get_int(pool, c.BORN, row))


@equation
def steps_old(lived: float, phase: float, step_fraction: float) -> float:
    """An age in steps, part of the way through the latest. `lived` is from `ticks_lived`."""
    return (lived - 1.0) + (step_fraction - phase)


@equation
def age_in_steps(pool: PoolArray, row: int, step_fraction: float) -> float:
    """A row's age in steps, as float64, part of the way through the latest."""
    return steps_old(f64(ticks_lived(pool, row)), get(pool, c.PHASE, row), f64(step_fraction))


@equation
def birth_phase(pool: PoolArray, row: int) -> float:
    """The fraction of the latest step that had passed before the particle existed."""
    return get(pool, c.PHASE, row) if ticks_lived(pool, row) == 1 else 0.0


@equation
def list_death(pool: PoolArray, row: int) -> None:
    """Add a row to this step's DEATHS list."""
    put_int(pool, c.DEATHS, pool[DIED], row)
    pool[DIED] += 1


@equation
def kill(pool: PoolArray, row: int) -> None:
    """End a particle's life in this step, if it is alive."""
    if ticks_left(pool, row) > 0:
        put_int(pool, c.EXPIRY, row, pool[NOW])
        list_death(pool, row)


def wrap_int32(number: int) -> int:
    """The low 32 bits, as an int32."""
    return number if 0 <= number <= 0x3FFFFFFF else (number + 2**31) % 2**32 - 2**31


class Pool(State):
    """Owns the array of particles: grows it, and decides which columns are stored.

    Whatever needs a column claims it. A claim with an `owner` lasts until that is released, and
    one without lasts for good.

    Attributes:
        data: The array, for kernels. It is replaced when the layout changes: read it afresh.
        header: A memoryview of `data`, through which Python reads the header's fields quickly.
        capacity: How many rows each stored column has room for.
        stored_columns: Their numbers, in order.
        single_values: The bits that every row has in a column, while that is not stored.
        postponed: What has been claimed, and has yet to be laid out.
        compaction: How far a compaction has got, for `compaction.py`. It starts with 0 if none has.
    """

    scratch_attributes = ("data",)
    flat_attributes = ("single_values", "postponed", "_claims")

    def __init__(self, dims: int) -> None:
        self.dims = dims
        self.capacity = BLOCK
        self.data: NDArray[np.int32] = np.zeros(_HEADER_WORDS, np.int32)
        self.data[DIMS] = dims
        self.header = self.data.data
        self.stored_columns: list[int] = []
        self.single_values: dict[int, int] = {}
        self.postponed: dict[int, int | None] = {}
        self.compaction = np.zeros(1 + c.COUNT, np.int32)
        self._set_columns = frozenset[int]()
        self._claims: dict[Hashable, Claim] = {}
        self._has_stale_claims, self._peak_rows = False, 0
        vectors = [v + axis for v in (c.POSITION, c.VELOCITY, c.PREVIOUS) for axis in range(dims)]
        self.store(*vectors, c.BORN, c.PHASE, c.EXPIRY, c.LIFE, c.DURATION, c.ID, c.DEATHS)

    def store(self, *columns: int, owner: Hashable = None) -> None:
        """Claim room for values that differ in each of `columns`."""
        self.claim(dict.fromkeys(columns), owner)

    def store_vector(self, *columns: int, owner: Hashable = None) -> None:
        """Like `store`, for each of the world's axes of the vectors that start at `columns`."""
        self.store(*(first + axis for first in columns for axis in range(self.dims)), owner=owner)

    def claim(self, values: Claim, owner: Hashable = None, *, postpone: bool = False) -> None:
        """Prepare for rows that have these bits in these columns. None means any bits.

        A new layout copies the whole pool. With `postpone`, that is left for the next claim to do.
        """
        self._claims[owner] = MappingProxyType({**self._claims.get(owner, {}), **values})
        header, known, earlier = self.header, self.single_values, self.postponed
        unstored = earlier | {
            column: bits if earlier.get(column, bits) == bits else None
            for column, bits in values.items()
            if not header[_MASKS + column] and (bits is None or known.get(column) != bits)
        }
        if postpone or not unstored:
            self.postponed = unstored
            return
        first = {k: v for k, v in unstored.items() if v is not None and k not in self.single_values}
        single = self.single_values | first
        differing = [k for k, v in unstored.items() if v is None or single[k] != v]
        if differing or any(first.values()):
            self._has_stale_claims = True  # the value that it differs from may be a released one
            self._lay_out(self.capacity, sorted({*self.stored_columns, *differing}), single)
        else:
            self.single_values = single
        self.postponed = {}

    def release(self, owner: Hashable) -> None:
        """Drop an owner's claims. `release_unused` frees the memory later."""
        if self._claims.pop(owner, None):
            self._has_stale_claims = True

    def release_unused(self) -> None:
        """Give up the columns that nothing claims, and room that has lain empty since last time."""
        peak, self._peak_rows = max(self._peak_rows, self.header[ROWS]), 0
        stored, single = self.stored_columns, self.single_values
        if self._has_stale_claims:
            wanted = merged_claims(self._claims.values())
            spare = {column for column in stored if wanted.get(column, 0) is not None}
            mutated = {column for column in spare & c.MUTATIONS if self.column(column).any()}
            stored = [column for column in stored if column not in spare - mutated]
            single = {column: bits for column, bits in wanted.items() if bits is not None}
            # A claim whose layout was cut short has no rows yet, so the old value still holds.
            single |= {k: bits for k, bits in self.single_values.items() if k in self.postponed}
            self._has_stale_claims = bool(mutated)
        is_oversized = self.capacity > 8 * max(peak, BLOCK)
        if stored != self.stored_columns or is_oversized:
            capacity = _round_up_to_blocks(2 * peak + 1) if is_oversized else self.capacity
            self._lay_out(capacity, stored, single)

    def claims_of_all_but(self, owners: Container[Hashable]) -> list[Claim]:
        """Each is the same object for as long as its owner claims nothing more."""
        return [claim for owner, claim in self._claims.items() if owner not in owners]

    def recover(self) -> None:
        """Catch up with a change of layout that an exception followed."""
        self._note_set_columns()

    def empty(self) -> None:
        """Remove every row."""
        h = self.header
        h[ROWS] = h[FIRST] = h[NEWBORN] = h[ALIVE] = h[DIED] = h[DEATHS_COUNTED] = 0

    def is_stored(self, column: int) -> bool:
        return self.header[_MASKS + column] != 0

    def any_set(self, columns: frozenset[int]) -> bool:
        """Whether any of `columns` can be other than zero, or than a new field's default."""
        return not columns.isdisjoint(self._set_columns)

    def reserve(self, extra: int) -> None:
        """Make room for `extra` more rows."""
        needed = self.header[ROWS] + extra
        if needed > self._peak_rows:
            self._peak_rows = needed
        if needed > self.capacity:
            # Small pools grow in leaps; large ones by little, because their slack is memory.
            grown = self.capacity + max(self.capacity // 4, min(self.capacity, 16 * BLOCK))
            capacity = _round_up_to_blocks(max(needed, grown))
            self._lay_out(capacity, self.stored_columns, self.single_values)

    def column(self, column: int, dtype: type = np.float32) -> NDArray[Any]:
        """A view of every row in use. It is writable if the column is stored."""
        words: NDArray[Any] = self.column_words(column).view(dtype)
        rows = self.header[ROWS]
        return words[:rows] if self.is_stored(column) else np.broadcast_to(words[0], (rows,))

    def living(self) -> NDArray[np.bool_]:
        """Whether each row in use is alive."""
        return np.asarray(self.column(c.EXPIRY, np.int32) - np.int32(self.header[NOW]) > 0)

    def arrays_in_use(self) -> list[NDArray[np.int32]]:
        """What a snapshot saves. The blocks of single values never change, so it skips them."""
        data, header, rows = self.data, self.header, self.header[ROWS]
        starts = [header[_OFFSETS + column] % 2**32 for column in self.stored_columns]
        return [data[:STORED], *[data[start : start + rows] for start in starts if rows]]

    def stored_words(self) -> NDArray[np.int32]:
        """A view of all of `stored_columns`, one after another along its first axis."""
        shape = len(self.stored_columns), self.capacity + CACHE_LINE
        return self.data[_HEADER_WORDS:][: math.prod(shape)].reshape(shape)

    def column_words(self, column: int) -> NDArray[np.int32]:
        """The array from the start of a column on."""
        return self.data[self.header[_OFFSETS + column] % 2**32 :]

    def _lay_out(self, capacity: int, stored: list[int], single: dict[int, int]) -> None:
        """Move everything to a new array, with the columns `stored` and these `single` values."""
        # The extra line keeps columns from sharing cache sets, and lets a vector load overrun.
        long, short, rows = capacity + CACHE_LINE, BLOCK + CACHE_LINE, self.header[ROWS]
        starts = {column: _HEADER_WORDS + nth * long for nth, column in enumerate(stored)}
        shared = {column: bits for column, bits in single.items() if column not in starts}
        end = _HEADER_WORDS + len(stored) * long
        for column in _REWRITTEN.difference(stored):
            starts[column], end = end, end + short
        blocks = {bits: end + nth * short for nth, bits in enumerate({0, *shared.values()})}
        data = aligned_words(end + len(blocks) * short, np.int32)
        data[:STORED] = self.data[:STORED]
        for bits, start in blocks.items():
            data[start : start + BLOCK] = bits
        for column in stored if rows else ():
            is_new = not self.is_stored(column)
            values = single.get(column, 0) if is_new else self.column_words(column)[:rows]
            data[starts[column] :][:rows] = values
        starts |= {column: blocks[bits] for column, bits in shared.items()}
        offsets = np.full(c.COUNT, blocks[0])
        offsets[list(starts)] = list(starts.values())
        masks = np.zeros(c.COUNT, np.int32)
        masks[stored] = -1
        listed = [column for column in stored if column != c.DEATHS]
        data[STORED : STORED_COLUMNS + len(listed)] = (len(listed), *listed)
        data[_OFFSETS:_MASKS], data[_MASKS : _MASKS + c.COUNT] = offsets, masks
        layout = data, data.data, capacity, stored, single
        self.data, self.header, self.capacity, self.stored_columns, self.single_values = layout
        self._note_set_columns()

    def _note_set_columns(self) -> None:
        changed = (k for k, bits in self.single_values.items() if bits != c.DEFAULT_BITS.get(k, 0))
        self._set_columns = frozenset((*self.stored_columns, *changed))


def merged_claims(claims: Iterable[Claim]) -> Claim:
    """One claim for all of theirs. It has None for a column in which they differ."""
    merged: dict[int, int | None] = {}
    for claim in claims:
        for column, bits in claim.items():
            merged[column] = bits if merged.get(column, bits) == bits else None
    return merged


def _round_up_to_blocks(rows: int) -> int:
    return BLOCK * math.ceil(rows / BLOCK)
