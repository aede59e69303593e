"""All of a world's particles, as columns in one int32 array.

The array starts with a header, so a kernel needs this one argument for everything about
particles. A column is *stored* only once its values can differ. Until then it is one block of
its single value, which reads like any other column and costs no memory traffic.

Rows are in birth order. A dead row stays where it is, and is stepped along with the rest, until
enough are dead to make squeezing them out worthwhile.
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
    float_window,
    int_window,
)
from tuftfx.systems.kernels.types import Array, ArrayType, f32, f64, i32, i64, index, u32
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.state import State

PoolArray: TypeAlias = Annotated[Array, ArrayType(np.int32)]

BLOCK = 1024
"""Kernels work through this many rows at a time."""

(
    ROWS,  # rows in use, dead ones included
    FIRST,  # systems leave the rows before this one alone
    NEWBORN,  # the first row that was added since the last step began
    ALIVE,
    NOW,  # the tick at the end of the latest step, as int32 that wraps
    DIED,  # the length of the DEATHS list
    SETTLED,  # how much of that list has been counted
    DIMS,
    STORED,  # the length of the list at STORED_COLUMNS
    STORED_COLUMNS,
) = range(10)
_OFFSETS = STORED_COLUMNS + c.COUNT  # unsigned, which the particle limit leaves room for
_MASKS = _OFFSETS + c.COUNT
_LINE = 16  # words in a cache line
_HEADER = _LINE * math.ceil((_MASKS + c.COUNT) / _LINE)


@equation
def word_index(pool: PoolArray, column: int, row: int) -> int:
    return i64(u32(pool[index(_OFFSETS + column)] + (row & pool[index(_MASKS + column)])))


@equation
def is_stored(pool: PoolArray, column: int) -> bool:
    return bool(pool[index(_MASKS + column)] != 0)


@equation
def ints(pool: PoolArray, column: int, start: int, count: int) -> Array:
    """Up to a block of one column."""
    return int_window(pool, word_index(pool, column, start), count)


@equation
def floats(pool: PoolArray, column: int, start: int, count: int) -> Array:
    return float_window(pool, word_index(pool, column, start), count)


@equation
def durations(pool: PoolArray, start: int, count: int) -> Array:
    """All but newborns live the whole step, so their blocks share the first, which stays cached."""
    return floats(pool, c.DURATION, 0 if start + count <= pool[NEWBORN] else start, count)


@equation
def axes(pool: PoolArray, column: int, start: int, count: int) -> tuple[Array, Array, Array]:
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
    """Does nothing to a column that is not stored."""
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
    """Positive while it lives, 0 in the step that it dies in, and negative after."""
    return i32(get_int(pool, c.EXPIRY, row) - pool[NOW])


@equation
def ticks_lived(pool: PoolArray, row: int) -> int:
    """1 in the step that it is born in, and 0 for a burst that has not been stepped."""
    return i32(pool[NOW] - get_int(pool, c.BORN, row))


@equation
def steps_old(lived: float, phase: float, share: float) -> float:
    """Its age in steps, `share` of the way through the latest. `lived` is from `ticks_lived`."""
    return (lived - 1.0) + (share - phase)


@equation
def age_in_steps(pool: PoolArray, row: int, share: float) -> float:
    return steps_old(f64(ticks_lived(pool, row)), get(pool, c.PHASE, row), f64(share))


@equation
def birth_phase(pool: PoolArray, row: int) -> float:
    """The share of the latest step that had passed before the particle existed."""
    return get(pool, c.PHASE, row) if ticks_lived(pool, row) == 1 else 0.0


@equation
def list_death(pool: PoolArray, row: int) -> None:
    put_int(pool, c.DEATHS, pool[DIED], row)
    pool[DIED] += 1


@equation
def kill(pool: PoolArray, row: int) -> None:
    if ticks_left(pool, row) > 0:
        put_int(pool, c.EXPIRY, row, pool[NOW])
        list_death(pool, row)


def wrapped(number: int) -> int:
    """The low 32 bits, as an int32."""
    return (number + 2**31) % 2**32 - 2**31


class Pool(State):
    """Owns the array. `data` and `header` are replaced when it grows: read them afresh.

    Whatever needs a column claims it. A claim with an `owner` lasts until that is released.
    """

    scratch_attributes = ("data",)

    def __init__(self, dims: int) -> None:
        self.dims = dims
        self.capacity = BLOCK
        self.data: NDArray[np.int32] = np.zeros(_HEADER, np.int32)
        self.data[DIMS] = dims
        self.header = self.data.data
        self.stored_columns: list[int] = []
        self.single_values: dict[int, int] = {}
        self._nonzero = frozenset[int]()
        self._claims: dict[Hashable, dict[int, int | None]] = {}
        self._is_tidy, self._peak = True, 0
        vectors = [v + axis for v in (c.POSITION, c.VELOCITY, c.PREVIOUS) for axis in range(dims)]
        self.store(*vectors, c.BORN, c.PHASE, c.EXPIRY, c.LIFE, c.DURATION, c.ID, c.DEATHS)

    def store(self, *columns: int, owner: Hashable = None) -> None:
        """Make room for values that differ in each of `columns`."""
        self.admit(dict.fromkeys(columns), owner)

    def store_vector(self, *columns: int, owner: Hashable = None) -> None:
        self.store(*(first + axis for first in columns for axis in range(self.dims)), owner=owner)

    def admit(self, values: dict[int, int | None], owner: Hashable = None) -> None:
        """Prepare for rows that have these bits in these columns. None means any bits."""
        self._claims.setdefault(owner, {}).update(values)
        unstored = {column: bits for column, bits in values.items() if not self.is_stored(column)}
        first = {k: v for k, v in unstored.items() if v is not None and k not in self.single_values}
        self.single_values |= first
        differing = [k for k, v in unstored.items() if v is None or self.single_values[k] != v]
        if differing or any(first.values()):
            self._lay_out(self.capacity, sorted({*self.stored_columns, *differing}))
            self._is_tidy = False  # the value that it differs from may be a released one

    def release(self, owner: Hashable) -> None:
        if self._claims.pop(owner, None):
            self._is_tidy = False

    def release_unused(self) -> None:
        """Give up the columns that nothing claims, and room that has lain empty since last time."""
        stored, peak, self._peak = self.stored_columns, max(self._peak, self.header[ROWS]), 0
        single = self.single_values
        if not self._is_tidy:
            wanted: dict[int, int | None] = {}
            for claim in self._claims.values():
                for column, bits in claim.items():
                    wanted[column] = bits if wanted.get(column, bits) == bits else None
            spare = {column for column in stored if wanted.get(column, 0) is not None}
            marked = {column for column in spare & c.LASTING if self.column(column).any()}
            stored = [column for column in stored if column not in spare - marked]
            single = {column: bits for column, bits in wanted.items() if bits is not None}
            self._is_tidy = not marked
        is_roomy = self.capacity > 8 * max(peak, BLOCK)
        if stored != self.stored_columns or is_roomy:
            self.single_values = single
            self._lay_out(_whole_blocks(2 * peak + 1) if is_roomy else self.capacity, stored)

    def empty(self) -> None:
        for field in (ROWS, FIRST, NEWBORN, ALIVE, DIED, SETTLED):
            self.header[field] = 0

    def is_stored(self, column: int) -> bool:
        return self.header[_MASKS + column] != 0

    def any_set(self, columns: frozenset[int]) -> bool:
        """Whether any of `columns` can be other than zero."""
        return not columns.isdisjoint(self._nonzero)

    def reserve(self, extra: int) -> None:
        needed = self.header[ROWS] + extra
        if needed > self._peak:
            self._peak = needed
        if needed > self.capacity:
            # Small pools grow in leaps; large ones by little, because their slack is memory.
            grown = self.capacity + max(self.capacity // 4, min(self.capacity, 16 * BLOCK))
            self._lay_out(_whole_blocks(max(needed, grown)), self.stored_columns)

    def column(self, column: int, dtype: type = np.float32) -> NDArray[Any]:
        """A view of every row in use. It is writable if the column is stored."""
        strip: NDArray[Any] = self.column_words(column).view(dtype)
        rows = self.header[ROWS]
        return strip[:rows] if self.is_stored(column) else np.broadcast_to(strip[0], (rows,))

    def living(self) -> NDArray[np.bool_]:
        return np.asarray(self.column(c.EXPIRY, np.int32) - np.int32(self.header[NOW]) > 0)

    def arrays_in_use(self) -> list[NDArray[np.int32]]:
        """For snapshots. The blocks of single values never change."""
        rows = self.header[ROWS]
        return [
            self.data[:STORED],
            *(self.column_words(column)[:rows] for column in self.stored_columns),
        ]

    def column_words(self, column: int) -> NDArray[np.int32]:
        return self.data[self.header[_OFFSETS + column] % 2**32 :]

    def _lay_out(self, capacity: int, stored: list[int]) -> None:
        masks = np.zeros(c.COUNT, np.int64)
        masks[stored] = -1
        # The extra line keeps columns from sharing cache sets, and lets a vector load overrun.
        lengths = np.where(masks, capacity, BLOCK) + _LINE
        offsets = _HEADER + np.cumsum(lengths) - lengths
        data = _aligned_zeros(_HEADER + int(lengths.sum()))
        data[:STORED] = self.data[:STORED]
        rows = self.header[ROWS]
        for column, bits in self.single_values.items():
            data[offsets[column] :][: rows if masks[column] else BLOCK] = bits
        for column in filter(self.is_stored, stored):
            data[offsets[column] :][:rows] = self.column_words(column)[:rows]
        attributes = [column for column in stored if column != c.DEATHS]
        data[STORED : STORED_COLUMNS + len(attributes)] = (len(attributes), *attributes)
        data[_OFFSETS:_MASKS], data[_MASKS : _MASKS + c.COUNT] = offsets, masks
        self._nonzero = frozenset((*stored, *filter(self.single_values.get, self.single_values)))
        self.data, self.header, self.capacity, self.stored_columns = (
            data,
            data.data,
            capacity,
            stored,
        )


def _whole_blocks(rows: int) -> int:
    return BLOCK * math.ceil(rows / BLOCK)


def _aligned_zeros(length: int) -> NDArray[np.int32]:
    padded = np.zeros(length + _LINE, np.int32)
    return padded[-(padded.ctypes.data // 4) % _LINE :][:length]
