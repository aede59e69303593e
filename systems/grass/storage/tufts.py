"""Stores blades in *tufts* of 64 neighbours, each a block of short columns.

A tuft is what sleeps, what is tested for colliders and what is culled. Its columns lie at fixed
offsets from one address, which is what lets a loop over twenty of them vectorise.
"""

from collections.abc import Iterator
from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, float_view, int_view
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, f32, i32, index
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.storage.heap import grown_to, record_type
from tuftfx.systems.storage.state import State

BLADES = 64
_starts = [0]


def _column(width: int = 1) -> int:
    """Add `width` columns, and return the number of the first."""
    _starts.append(_starts[-1] + width)
    return _starts[-2]


# Degrees at each joint, from the segment below. OLD is as the step began.
ANGLE, OLD_ANGLE, RATE, REST, PLASTIC = map(_column, [SEGMENTS] * 5)
# The blade's place in the world. LENGTH is before any cut, and GROWN the fraction that is left.
ROOT, UP, TANGENT = map(_column, [3] * 3)
LENGTH, GROWN = _column(), _column()
TILT = _column()  # degrees from up to where up would be if the skin were not deformed
RANDOM = _column()  # from 0 to 1, for its flutter and its layer
HOT_COLUMNS = _starts[-1]  # those that every step reads
OLD_ROOT, OLD_UP, OLD_TANGENT, ROOT_VELOCITY, ROOT_ACCELERATION = map(_column, [3] * 5)
HAS_VELOCITY = _column()  # 0 while it is new on a moving patch, and its velocity is not yet known
# Its place in the patch. With a skin these are in the axes of the face that it is bound to.
LOCAL_ROOT, LOCAL_UP, LOCAL_TANGENT, UNDEFORMED_UP = map(_column, [3] * 4)
BINDING, HEIGHT = _column(3), _column()
CONTACT = _column()  # the vertex that touched in this step, or 0
SIDE = _column()  # the sign of the push
UNDER = _column()  # whether it lies under a collider, and so has to slip out
PINNED_TO, PIN, PIN_NORMAL = map(_column, [1, 3, 3])  # a collider's tag, and its local frame
WIDTH, TWIST, COLOR, ROOT_COLOR = map(_column, [1] * 4)
IMAGE_RANDOM = _column()  # from 0 to 1, to choose its image
NUMBER = _column()  # its place in the order that users see
COLUMNS = _starts[-1]
SIZE = COLUMNS * BLADES

TUFT = record_type(
    patch="i4", count="i4",  # a tuft with no blades is free
    low=VEC, high=VEC,  # all that its blades can reach
    inputs_key="i4", calm="f4",  # a hash of what acts on it, and seconds without moving
    unchanged_for="f4",  # seconds since that hash changed
    touched="?",  # whether a collider acted on any of its blades in its last step
    needs_placing="?",  # whether its blades were written since they were put in the world
)  # fmt: skip
TuftRows: TypeAlias = Annotated[Array, ArrayType(TUFT)]

CALM_TO_SLEEP = 0.25
"""The seconds without moving after which a tuft is no longer stepped."""


@equation
def tuft_at(blades: Floats, number: int) -> Array:
    """One tuft's block of columns, for `get` and `put`."""
    return float_view(blades, number * SIZE, SIZE)


@equation
def get(tuft: Array, column: int, i: int) -> float:
    return f32(tuft[index(column * BLADES + i)])


@equation
def put(tuft: Array, column: int, i: int, value: float) -> None:
    tuft[index(column * BLADES + i)] = value


@equation
def get_int(tuft: Array, column: int, i: int) -> int:
    return i32(int_view(tuft, 0, SIZE)[index(column * BLADES + i)])


@equation
def put_int(tuft: Array, column: int, i: int, value: int) -> None:
    int_view(tuft, 0, SIZE)[index(column * BLADES + i)] = value


@equation
def get_vec(tuft: Array, column: int, i: int) -> Vec:
    return Vec(get(tuft, column, i), get(tuft, column + 1, i), get(tuft, column + 2, i))


@equation
def put_vec(tuft: Array, column: int, i: int, v: Vec) -> None:
    put(tuft, column, i, v.x)
    put(tuft, column + 1, i, v.y)
    put(tuft, column + 2, i, v.z)


def compact_groups(points: Array, size: int) -> Iterator[Array]:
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
    """The blades of all of a world's patches.

    A blade's *slot* is its tuft's number times 64, plus its place there.

    Attributes:
        blades: Each tuft's block, one after another.
        rows: One for each tuft, up to the last that is in use.
    """

    def __init__(self) -> None:
        self.blades = np.zeros(0, np.float32)
        self.rows = self._all_rows = np.zeros(0, TUFT)

    def read(self, slots: Array, column: int = 0, width: int = COLUMNS) -> Array:
        """A copy of some blades' columns, with shape (blades, width)."""
        return np.asarray(self.blocks()[slots // BLADES, column : column + width, slots % BLADES])

    def write(self, slots: Array, column: int, values: Array) -> None:
        """Set some blades' columns, from a row for each. Their tufts wake, and are placed again."""
        values = values[:, None] if values.ndim == 1 else values
        self.blocks()[slots // BLADES, column : column + values.shape[1], slots % BLADES] = values
        self.rows["needs_placing"][slots // BLADES] = True

    def add(self, patch: int, points: Array) -> Array:
        """Make zeroed blades for a patch, grouped by the points they stand at. Returns slots."""
        groups, slots = list(compact_groups(points, BLADES)), np.zeros(len(points), np.int64)
        free = np.flatnonzero(self.rows["count"] == 0).tolist()
        numbers = [*free, *range(len(self.rows), len(self.rows) + len(groups))][: len(groups)]
        used = max(len(self.rows), max(numbers, default=-1) + 1)
        self._all_rows = grown_to(self._all_rows, used)
        self.blades = grown_to(self.blades, used * SIZE)
        self.rows = self._all_rows[:used]
        for number, group in zip(numbers, groups, strict=True):
            slots[group] = number * BLADES + np.arange(len(group))
        self.rows[numbers], self.blocks()[numbers] = np.zeros((), TUFT), 0
        self.rows["patch"][numbers], self.rows["count"][numbers] = patch, list(map(len, groups))
        return slots

    def remove(self, slots: Array, is_removed: Array) -> Array:
        """Remove the marked ones of a patch's blades, and return the slots of the rest."""
        changed = np.zeros(len(self.rows), bool)
        changed[slots[is_removed] // BLADES] = True
        kept = slots[~is_removed]
        movers = np.flatnonzero(changed[kept // BLADES])
        movers = movers[kept[movers].argsort()]
        values, owners = self.read(kept[movers]), kept[movers] // BLADES
        kept[movers] = owners * BLADES + np.arange(len(movers)) - np.searchsorted(owners, owners)
        self.blocks()[np.flatnonzero(changed)] = 0
        self.write(kept[movers], 0, values)
        self.rows["count"][changed] = np.bincount(owners, minlength=len(changed))[changed]
        self.rows = self.rows[: np.flatnonzero(self.rows["count"]).max(initial=-1) + 1]
        return np.asarray(kept)

    def renumber(self, slots: Array) -> None:
        """Number a patch's blades from 0, in the order of `slots`."""
        self.blocks()[slots // BLADES, NUMBER, slots % BLADES] = np.arange(len(slots))

    def blocks(self) -> Array:
        """A view of `blades`, as [tuft, column, blade]. Every read and write goes through this."""
        words = len(self.blades) // SIZE * SIZE
        return self.blades[:words].reshape(-1, COLUMNS, BLADES)
