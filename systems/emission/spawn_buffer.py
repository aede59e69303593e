"""The nursery: a few rows, or beds, in which newborns are made before they join the pool."""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.systems.emission.shapes import Elements
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, bits_from_float
from tuftfx.systems.kernels.types import Array, ArrayType, index
from tuftfx.systems.storage import rules as r
from tuftfx.systems.storage.effects import Numbers
from tuftfx.systems.storage.pool import PoolArray

BEDS = 128
_ROW = BEDS + 16  # keeps the columns out of each other's cache sets

NurseryRows: TypeAlias = Annotated[Array, ArrayType(np.float32)]


def empty_spawn_buffer() -> Array:
    return np.zeros(r.SPAWN_BUFFER_COLUMNS * _ROW, np.float32)


class SpawnContext(NamedTuple):
    """Everything that a birth reads or writes. `bits` is the nursery, seen as int32."""

    pool: PoolArray
    spawn_buffer: Array
    bits: Array
    numbers: Numbers
    elements: Elements


@equation
def at(column: int, bed: int) -> int:
    return index(column * _ROW + bed)


@equation
def vec_in(spawn_buffer: Array, column: int, bed: int) -> Vec:
    return Vec(
        spawn_buffer[at(column, bed)],
        spawn_buffer[at(column + 1, bed)],
        spawn_buffer[at(column + 2, bed)],
    )


@equation
def set_vec(spawn_buffer: Array, column: int, bed: int, v: Vec) -> None:
    spawn_buffer[at(column, bed)] = v.x
    spawn_buffer[at(column + 1, bed)] = v.y
    spawn_buffer[at(column + 2, bed)] = v.z


@equation
def fill(bits: Array, column: int, first: int, count: int, value: int) -> None:
    for i in range(count):
        bits[at(column, first + i)] = value


@equation
def fill_vec(bits: Array, column: int, first: int, count: int, v: Vec) -> None:
    for axis, value in enumerate((v.x, v.y, v.z)):
        fill(bits, column + axis, first, count, bits_from_float(value))
