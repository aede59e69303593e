"""The pool, which holds all of a world's particles as columns of one int32 array.

A particle is a row, and each of its numbers is in a column: `columns.py` lists them. The array
starts with a header, so it is the one argument that a kernel needs for everything about particles:

    header fields (ROWS, NOW...) | stored columns | offsets | masks | column 0 | column 1 | ...

A column is *stored* only once its values can differ. Until then it is one block of its single
value, with a mask of 0 that maps every row to the start of that block. So it reads like any other
column, and costs no memory traffic.

Rows are in birth order. A dead row stays where it is, and is stepped along with the rest, until
enough are dead to make compaction worthwhile.

Kernels use the equations here: `get` and `put` for one row, or `floats` and `ints` for a block of
rows, in a loop that vectorises. Python uses the class `Pool`, which owns the array.
"""

import math
from collections.abc import Hashable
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
from tuftfx.systems.storage.state import State

PoolArray: TypeAlias = Annotated[Array, ArrayType(np.int32)]
"""`Pool.data`, as a kernel's argument."""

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
_CACHE_LINE = 16  # in words
_HEADER_WORDS = _CACHE_LINE * math.ceil((_MASKS + c.COUNT) / _CACHE_LINE)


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
    return (number + 2**31) % 2**32 - 2**31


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
    """

    scratch_attributes = ("data",)

    def __init__(self, dims: int) -> None:
        self.dims = dims
        self.capacity = BLOCK
        self.data: NDArray[np.int32] = np.zeros(_HEADER_WORDS, np.int32)
        self.data[DIMS] = dims
        self.header = self.data.data
        self.stored_columns: list[int] = []
        self.single_values: dict[int, int] = {}
        self._set_columns = frozenset[int]()
        self._claims: dict[Hashable, dict[int, int | None]] = {}
        self._has_stale_claims, self._peak_rows = False, 0
        vectors = [v + axis for v in (c.POSITION, c.VELOCITY, c.PREVIOUS) for axis in range(dims)]
        self.store(*vectors, c.BORN, c.PHASE, c.EXPIRY, c.LIFE, c.DURATION, c.ID, c.DEATHS)

    def store(self, *columns: int, owner: Hashable = None) -> None:
        """Claim room for values that differ in each of `columns`."""
        self.claim(dict.fromkeys(columns), owner)

    def store_vector(self, *columns: int, owner: Hashable = None) -> None:
        """Like `store`, for each of the world's axes of the vectors that start at `columns`."""
        self.store(*(first + axis for first in columns for axis in range(self.dims)), owner=owner)

    def claim(self, values: dict[int, int | None], owner: Hashable = None) -> None:
        """Prepare for rows that have these bits in these columns. None means any bits."""
        self._claims.setdefault(owner, {}).update(values)
        unstored = {column: bits for column, bits in values.items() if not self.is_stored(column)}
        first = {k: v for k, v in unstored.items() if v is not None and k not in self.single_values}
        self.single_values |= first
        differing = [k for k, v in unstored.items() if v is None or self.single_values[k] != v]
        if differing or any(first.values()):
            self._lay_out(self.capacity, sorted({*self.stored_columns, *differing}))
            self._has_stale_claims = True  # the value that it differs from may be a released one

    def release(self, owner: Hashable) -> None:
        """Drop an owner's claims. `release_unused` frees the memory later."""
        if self._claims.pop(owner, None):
            self._has_stale_claims = True

    def release_unused(self) -> None:
        """Give up the columns that nothing claims, and room that has lain empty since last time."""
        peak, self._peak_rows = max(self._peak_rows, self.header[ROWS]), 0
        stored, single = self.stored_columns, self.single_values
        if self._has_stale_claims:
            wanted: dict[int, int | None] = {}
            for claim in self._claims.values():
                for column, bits in claim.items():
                    wanted[column] = bits if wanted.get(column, bits) == bits else None
            spare = {column for column in stored if wanted.get(column, 0) is not None}
            mutated = {column for column in spare & c.MUTATIONS if self.column(column).any()}
            stored = [column for column in stored if column not in spare - mutated]
            single = {column: bits for column, bits in wanted.items() if bits is not None}
            self._has_stale_claims = bool(mutated)
        is_oversized = self.capacity > 8 * max(peak, BLOCK)
        if stored != self.stored_columns or is_oversized:
            self.single_values = single
            capacity = _round_up_to_blocks(2 * peak + 1) if is_oversized else self.capacity
            self._lay_out(capacity, stored)

    def empty(self) -> None:
        """Remove every row."""
        for field in (ROWS, FIRST, NEWBORN, ALIVE, DIED, DEATHS_COUNTED):
            self.header[field] = 0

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
            self._lay_out(_round_up_to_blocks(max(needed, grown)), self.stored_columns)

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
        rows = self.header[ROWS]
        columns = (self.column_words(column)[:rows] for column in self.stored_columns)
        return [self.data[:STORED], *columns]

    def column_words(self, column: int) -> NDArray[np.int32]:
        """The array from the start of a column on."""
        return self.data[self.header[_OFFSETS + column] % 2**32 :]

    def _lay_out(self, capacity: int, stored: list[int]) -> None:
        """Move everything to a new array, which stores the columns `stored`."""
        masks = np.zeros(c.COUNT, np.int64)
        masks[stored] = -1
        # The extra line keeps columns from sharing cache sets, and lets a vector load overrun.
        lengths = np.where(masks, capacity, BLOCK) + _CACHE_LINE
        offsets = _HEADER_WORDS + np.cumsum(lengths) - lengths
        data = _aligned_zeros(_HEADER_WORDS + int(lengths.sum()))
        data[:STORED] = self.data[:STORED]
        rows = self.header[ROWS]
        for column, bits in self.single_values.items():
            data[offsets[column] :][: rows if masks[column] else BLOCK] = bits
        for column in filter(self.is_stored, stored):
            data[offsets[column] :][:rows] = self.column_words(column)[:rows]
        listed = [column for column in stored if column != c.DEATHS]
        data[STORED : STORED_COLUMNS + len(listed)] = (len(listed), *listed)
        data[_OFFSETS:_MASKS], data[_MASKS : _MASKS + c.COUNT] = offsets, masks
        changed = (k for k, bits in self.single_values.items() if bits != c.DEFAULT_BITS.get(k, 0))
        self._set_columns = frozenset((*stored, *changed))
        self.data, self.header = data, data.data
        self.capacity, self.stored_columns = capacity, stored


def _round_up_to_blocks(rows: int) -> int:
    return BLOCK * math.ceil(rows / BLOCK)


def _aligned_zeros(length: int) -> NDArray[np.int32]:
    padded = np.zeros(length + _CACHE_LINE, np.int32)
    return padded[-(padded.ctypes.data // 4) % _CACHE_LINE :][:length]
