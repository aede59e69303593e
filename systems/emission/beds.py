"""The nursery: a few rows, or beds, in which newborns are made before they join the pool."""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.systems.emission.shapes import Elements
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, bits_from_float
from tuftfx.systems.kernels.types import Array, Of, index
from tuftfx.systems.storage import rules as r
from tuftfx.systems.storage.effects import Numbers
from tuftfx.systems.storage.pool import Particles

BEDS = 128
_ROW = BEDS + 16  # keeps the columns out of each other's cache sets

NurseryRows: TypeAlias = Annotated[Array, Of(np.float32)]


def empty_nursery() -> Array:
    return np.zeros(r.NURSERY_COLUMNS * _ROW, np.float32)


class Ward(NamedTuple):
    """Everything that a birth reads or writes. `bits` is the nursery, seen as int32."""

    pool: Particles
    nursery: Array
    bits: Array
    numbers: Numbers
    elements: Elements


@equation
def at(column: int, bed: int) -> int:
    return index(column * _ROW + bed)


@equation
def vec_in(nursery: Array, column: int, bed: int) -> Vec:
    return Vec(nursery[at(column, bed)], nursery[at(column + 1, bed)], nursery[at(column + 2, bed)])


@equation
def set_vec(nursery: Array, column: int, bed: int, v: Vec) -> None:
    nursery[at(column, bed)] = v.x
    nursery[at(column + 1, bed)] = v.y
    nursery[at(column + 2, bed)] = v.z


@equation
def fill(bits: Array, column: int, first: int, count: int, value: int) -> None:
    for i in range(count):
        bits[at(column, first + i)] = value


@equation
def fill_vec(bits: Array, column: int, first: int, count: int, v: Vec) -> None:
    for axis, value in enumerate((v.x, v.y, v.z)):
        fill(bits, column + axis, first, count, bits_from_float(value))
