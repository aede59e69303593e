"""The spawn buffer: a few rows in which new particles are made before they join the pool.

It stores every column, whether or not the pool does, and more that only a birth needs.
"""

from typing import NamedTuple

import numpy as np

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, bits_from_float
from tuftfx.systems.kernels.types import Array, index
from tuftfx.systems.shapes.elements import Elements
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import Numbers
from tuftfx.systems.storage.pool import PoolArray

SPAWN_BUFFER_ROWS = 128
_STRIDE = SPAWN_BUFFER_ROWS + 16  # keeps the columns out of each other's cache sets


def empty_spawn_buffer() -> Array:
    return np.zeros(len(c.NAMES) * _STRIDE, np.float32)


class SpawnContext(NamedTuple):
    """Everything that a birth reads or writes. `bits` is the spawn buffer, seen as int32."""

    pool: PoolArray
    buffer: Array
    bits: Array
    numbers: Numbers
    elements: Elements


@equation
def at(column: int, row: int) -> int:
    """Where in the spawn buffer one row of one column is."""
    return index(column * _STRIDE + row)


@equation
def vec_in(buffer: Array, column: int, row: int) -> Vec:
    return Vec(buffer[at(column, row)], buffer[at(column + 1, row)], buffer[at(column + 2, row)])


@equation
def set_vec(buffer: Array, column: int, row: int, v: Vec) -> None:
    buffer[at(column, row)] = v.x
    buffer[at(column + 1, row)] = v.y
    buffer[at(column + 2, row)] = v.z


@equation
def fill(bits: Array, column: int, first: int, count: int, value: int) -> None:
    """Give the same bits to `count` rows of a column, from row `first`."""
    for i in range(count):
        bits[at(column, first + i)] = value


@equation
def fill_vec(bits: Array, column: int, first: int, count: int, v: Vec) -> None:
    for axis, value in enumerate((v.x, v.y, v.z)):
        fill(bits, column + axis, first, count, bits_from_float(value))
