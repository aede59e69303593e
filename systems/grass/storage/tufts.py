"""Where blades are kept: in *tufts* of 64 neighbours, each a block of short columns.

A tuft is what sleeps, what meets colliders and what is culled. Its columns lie at fixed offsets
from one address, which is what lets a loop over twenty of them vectorise.
"""

from collections.abc import Iterator
from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, float_window, int_window
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, f32, i32, index
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.storage.heap import grown_to, record_type
from tuftfx.systems.storage.state import State

BLADES = 64
_starts = [0]


def _next(width: int = 1) -> int:
    _starts.append(_starts[-1] + width)
    return _starts[-2]


# Degrees at each joint, from the segment below. OLD is as the step began.
ANGLE, OLD_ANGLE, RATE, REST, PLASTIC = map(_next, [SEGMENTS] * 5)
# The blade's place in the world. LENGTH is before any cut, and GROWN the share that is left.
ROOT, UP, TANGENT = map(_next, [3] * 3)
LENGTH, GROWN = _next(), _next()
TILT = _next()  # degrees from up to where up would be if the skin were not deformed
CHANCE = _next()  # random, for its flutter and its layer
HOT_COLUMNS = _starts[-1]  # those that every step reads
OLD_ROOT, OLD_UP, OLD_TANGENT, ROOT_VELOCITY, ROOT_ACCELERATION = map(_next, [3] * 5)
CARRIED = _next()  # 0 while it is new on a moving patch, and its velocity is not yet known
# Its place in the patch. With a skin these are in the axes of the face that it is bound to.
HOME_ROOT, HOME_UP, HOME_TANGENT, FIRST_UP = map(_next, [3] * 4)
BINDING, HEIGHT = _next(3), _next()
CONTACT, SIDE = _next(), _next()  # the vertex that touched in this step or 0, and the push's sign
UNDER = _next()  # whether it lies under a collider, and so has to slip out
PINNED_TO, PIN, PIN_NORMAL = _next(), _next(3), _next(3)  # a collider's tag, and its local frame
WIDTH, TWIST, COLOR, ROOT_COLOR = map(_next, [1] * 4)
PICK = _next()  # random, for its image
NUMBER = _next()  # its place in the order that users see
COLUMNS = _starts[-1]
SIZE = COLUMNS * BLADES

TUFT = record_type(
    patch="i4", count="i4",  # a tuft with no blades is free
    low=VEC, high=VEC,  # all that its blades can reach
    surroundings="i4", calm="f4",  # a hash of what acts on it, and seconds without moving
    steady="f4",  # seconds since that hash changed
    touched="?", unplaced="?",
)  # fmt: skip
TuftRows: TypeAlias = Annotated[Array, ArrayType(TUFT)]

CALM_TO_SLEEP = 0.25


@equation
def tuft_at(blades: Floats, number: int) -> Array:
    return float_window(blades, number * SIZE, SIZE)


@equation
def get(tuft: Array, column: int, i: int) -> float:
    return f32(tuft[index(column * BLADES + i)])


@equation
def put(tuft: Array, column: int, i: int, value: float) -> None:
    tuft[index(column * BLADES + i)] = value


@equation
def get_int(tuft: Array, column: int, i: int) -> int:
    return i32(int_window(tuft, 0, SIZE)[index(column * BLADES + i)])


@equation
def put_int(tuft: Array, column: int, i: int, value: int) -> None:
    int_window(tuft, 0, SIZE)[index(column * BLADES + i)] = value


@equation
def get_vec(tuft: Array, column: int, i: int) -> Vec:
    return Vec(get(tuft, column, i), get(tuft, column + 1, i), get(tuft, column + 2, i))


@equation
def put_vec(tuft: Array, column: int, i: int, v: Vec) -> None:
    put(tuft, column, i, v.x)
    put(tuft, column + 1, i, v.y)
    put(tuft, column + 2, i, v.z)


def neighbourhoods(points: Array, size: int) -> Iterator[Array]:
    """The points' numbers in compact groups of `size`, by halving across the longest axis."""
    waiting = [np.arange(len(points))] * (len(points) > 0)
    while waiting:
        group = waiting.pop()
        if len(group) <= size:
            yield group
            continue
        half, axes = -(-len(group) // (2 * size)) * size, points[group].T.copy()
        group = group[axes[np.ptp(axes, axis=1).argmax()].argsort(kind="stable")]
        waiting += [group[half:], group[:half]]


class Tufts(State):
    """Every patch's blades. A blade's *slot* is its tuft's number times 64, plus its place there.

    Attributes:
        rows: One for each tuft, up to the last that is in use.
    """

    def __init__(self) -> None:
        self.blades = np.zeros(0, np.float32)
        self.rows = self._room = np.zeros(0, TUFT)

    def read(self, slots: Array, column: int = 0, width: int = COLUMNS) -> Array:
        """With shape (blades, width)."""
        return np.asarray(self._blocks()[slots // BLADES, column : column + width, slots % BLADES])

    def write(self, slots: Array, column: int, values: Array) -> None:
        """`values` has a row for each blade. Its tufts wake, and are placed again."""
        values = values[:, None] if values.ndim == 1 else values
        self._blocks()[slots // BLADES, column : column + values.shape[1], slots % BLADES] = values
        self.rows["unplaced"][slots // BLADES] = True

    def add(self, patch: int, points: Array) -> Array:
        """Slots, all zero, for blades that stand at these points."""
        groups, slots = list(neighbourhoods(points, BLADES)), np.zeros(len(points), np.int64)
        free = np.flatnonzero(self.rows["count"] == 0).tolist()
        numbers = [*free, *range(len(self.rows), len(self.rows) + len(groups))][: len(groups)]
        used = max([len(self.rows), *(number + 1 for number in numbers[-1:])])
        self._room, self.blades = grown_to(self._room, used), grown_to(self.blades, used * SIZE)
        self.rows = self._room[:used]
        for number, group in zip(numbers, groups, strict=True):
            slots[group] = number * BLADES + np.arange(len(group))
        self.rows[numbers], self._blocks()[numbers] = np.zeros((), TUFT), 0
        self.rows["patch"][numbers], self.rows["count"][numbers] = patch, list(map(len, groups))
        return slots

    def remove(self, slots: Array, doomed: Array) -> Array:
        """Remove the `doomed` ones of a patch's blades, and return the slots of the rest."""
        hit = np.zeros(len(self.rows), bool)
        hit[slots[doomed] // BLADES] = True
        kept = slots[~doomed]
        movers = np.flatnonzero(hit[kept // BLADES])
        movers = movers[kept[movers].argsort()]
        values, homes = self.read(kept[movers]), kept[movers] // BLADES
        kept[movers] = homes * BLADES + np.arange(len(movers)) - np.searchsorted(homes, homes)
        self._blocks()[np.flatnonzero(hit)] = 0
        self.write(kept[movers], 0, values)
        self.rows["count"][hit] = np.bincount(homes, minlength=len(hit))[hit]
        self.rows = self.rows[: np.flatnonzero(self.rows["count"]).max(initial=-1) + 1]
        return np.asarray(kept)

    def renumber(self, slots: Array) -> None:
        self._blocks()[slots // BLADES, NUMBER, slots % BLADES] = np.arange(len(slots))

    def _blocks(self) -> Array:
        whole = len(self.blades) // SIZE * SIZE
        return self.blades[:whole].reshape(-1, COLUMNS, BLADES)
