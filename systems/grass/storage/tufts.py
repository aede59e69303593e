"""Stores blades in *tufts* of 64 neighbours, each a block of short columns.

A tuft is what sleeps, what is tested for colliders and what is culled. Its columns lie at fixed
offsets from one address, which is what lets a loop over twenty of them vectorise. A large step
waits on memory, so the columns that every step uses come first, and are as few as can be.
"""

import heapq
from collections.abc import Iterator
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, float_view, int_view, maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, f32, i32, index
from tuftfx.systems.math.vectors import VEC, read_vec, write_vec
from tuftfx.systems.storage.heap import aligned_words, grown_to, record_type
from tuftfx.systems.storage.state import State

BLADES = 64
_starts = [0]


def _column(width: int = 1) -> int:
    """Add `width` columns, and return the number of the first."""
    _starts.append(_starts[-1] + width)
    return _starts[-2]


RANDOM = _column()  # from 0 to 1, for its flutter and its layer
# How the patch's only wind meets it: that wind's direction along its tangent and its up, in blade
# lengths, and how far downwind its root is. With these, a step need not read its place.
EXPOSURE = _column(3)
# Degrees at each joint, from the segment below. OLD is as the step began.
ANGLE, RATE, REST, OLD_ANGLE, PLASTIC = map(_column, [SEGMENTS] * 5)
# The blade's place in the world. LENGTH is before any cut, and GROWN the fraction that is left.
ROOT, UP, TANGENT = map(_column, [3] * 3)
LENGTH, GROWN = _column(), _column()
CONTACT = _column()  # the vertex that touched in this step, or 0
SIDE = _column()  # the sign of the push
UNDER = _column()  # whether it lies under a collider, and so has to slip out
PINNED_TO, PIN, PIN_NORMAL = map(_column, [1, 3, 1])  # a collider's tag, and in its local frame
TILT = _column()  # degrees from up to where up would be if the skin were not deformed
OLD_ROOT, OLD_UP, OLD_TANGENT, ROOT_VELOCITY, ROOT_ACCELERATION = map(_column, [3] * 5)
HAS_VELOCITY = _column()  # 0 while it is new on a moving patch, and its velocity is not yet known
# Its place in the patch. With a skin these are in the axes of the face that it is bound to.
LOCAL_ROOT, LOCAL_UP, LOCAL_TANGENT, UNDEFORMED_UP = map(_column, [3] * 4)
BINDING, HEIGHT = _column(3), _column()
WIDTH, COLOR, ROOT_COLOR = map(_column, [1] * 3)
TWIST = _column()  # degrees by which its flat side is turned about it, at the root
TWIST_ABOVE = _column(2)  # how much more at each vertex above, in 16 bits to a whole turn
IMAGE_RANDOM = _column()  # from 0 to 1, to choose its image
NUMBER = _column()  # its place in the order that users see
COLUMNS = _starts[-1]
SIZE = COLUMNS * BLADES

TUFT = record_type(
    patch="i4", count="i4",  # a tuft with no blades is free
    low=VEC, high=VEC,  # all that its blades can reach
    inputs_key="i4",  # a hash of its patch and its winds
    colliders_key="i4",  # a hash of the colliders whose bounds it is in
    surroundings_key="i4",  # a hash of those parts of them that it can reach
    exposure_key="i4",  # a hash of the wind's pose that EXPOSURE is for
    least_downwind="f4", most_downwind="f4",  # how far its bounds are along that wind
    calm="f4", unchanged_for="f4",  # seconds without moving, and since it was last woken
    touched="?",  # whether a collider acted on any of its blades in its last step
    needs_placing="?",  # whether its blades were written since they were put in the world
    needs_waking="?",  # whether that was an edit, and not only something to show
)  # fmt: skip
TuftRows: TypeAlias = Annotated[Array, ArrayType(TUFT)]

CALM_TO_SLEEP = 0.25
"""The seconds without moving after which a tuft is no longer stepped."""

GROUP_TUFTS = 32
"""So many tufts, which were planted side by side, are a *group* that is culled as one."""

GROUP = record_type(low=VEC, high=VEC, may_be_awake="?")
GroupRows: TypeAlias = Annotated[Array, ArrayType(GROUP)]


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


@kernel
def bound_groups(tufts: TuftRows, groups: GroupRows) -> None:
    """Work out each group's row from those of its tufts."""
    for first in range(0, len(tufts), GROUP_TUFTS):
        low, high, is_awake = Vec(1e30, 1e30, 1e30), Vec(-1e30, -1e30, -1e30), False
        for number in range(first, minimum(first + GROUP_TUFTS, len(tufts))):
            row = tufts[index(number)]
            if row.count:
                low, high = minimum(low, read_vec(row.low)), maximum(high, read_vec(row.high))
                is_awake |= row.calm < CALM_TO_SLEEP
        group = groups[index(first // GROUP_TUFTS)]
        write_vec(group.low, low)
        write_vec(group.high, high)
        group.may_be_awake = is_awake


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


def tufts_of(slots: Array) -> Array:
    """The numbers of the tufts that hold all of a patch's blades. Each has one in first place."""
    return np.asarray(slots[slots % BLADES == 0] // BLADES)


def _grouped_slots(groups: list[Array], numbers: Array) -> Array:
    """Each blade's slot, if each group of blades is put in the tuft with that number."""
    slots = np.zeros(sum(map(len, groups)), np.int64)
    for number, group in zip(numbers.tolist(), groups, strict=False):
        slots[group] = number * BLADES + np.arange(len(group))
    return slots


class Arrangement(NamedTuple):
    """The `slots` that a patch's blades have, once `blocks` are written to the tufts `numbers`."""

    slots: Array
    numbers: Array
    blocks: Array


class Tufts(State):
    """The blades of all of a world's patches.

    A blade's *slot* is its tuft's number times 64, plus its place there. Each patch knows its own
    blades' slots, and all that says which tufts are in use can be worked out again from those.

    Attributes:
        blades: Each tuft's block, one after another.
        rows: One for each tuft, up to the last that is in use.
        groups: At least one for each GROUP_TUFTS of `rows`. Placing brings them up to date.
        needs_placing: False only if no tuft needs it, which spares a search of them all.
    """

    def __init__(self) -> None:
        self.blades = np.zeros(0, np.float32)
        self.rows = self._all_rows = np.zeros(0, TUFT)
        self.groups, self.needs_placing = np.zeros(0, GROUP), False
        self._free: list[int] = []  # a heap of the numbers of all of `_all_rows` with no blades

    def read(self, slots: Array, column: int = 0, width: int = COLUMNS) -> Array:
        """A copy of some blades' columns, with shape (blades, width)."""
        return np.asarray(self.blocks()[slots // BLADES, column : column + width, slots % BLADES])

    def write(self, slots: Array, column: int, values: Array) -> None:
        """Set some blades' columns, from a row for each. They are placed again, but not woken."""
        values, blocks = values[:, None] if values.ndim == 1 else values, self.blocks()
        self.needs_placing = self.rows["needs_placing"][slots // BLADES] = True
        blocks[slots // BLADES, column : column + values.shape[1], slots % BLADES] = values

    def wake(self, numbers: Array) -> None:
        """Have some tufts placed again, and stepped until they come to rest."""
        self.blocks()
        self.needs_placing = True
        self.rows["needs_placing"][numbers] = self.rows["needs_waking"][numbers] = True

    def add(self, patch: int, points: Array) -> Array:
        """Make zeroed blades for a patch, grouped by the points they stand at. Returns slots."""
        self.blocks()
        groups, rows = list(compact_groups(points, BLADES)), self._all_rows
        self._all_rows = grown_to(rows, len(rows) + len(groups) - len(self._free))
        self._free += range(len(rows), len(self._all_rows))
        numbers = np.array([heapq.heappop(self._free) for _ in groups], np.int64)
        used = max(len(self.rows), numbers.max(initial=-1) + 1)
        if used * SIZE > len(self.blades):
            blades = aligned_words(max(used * SIZE, len(self.blades) * 3 // 2), np.float32)
            blades[: len(self.blades)] = self.blades
            self.blades = blades
        self.groups = grown_to(self.groups, len(self._all_rows) // GROUP_TUFTS + 1)
        self.rows = self._all_rows[:used]
        self.rows[numbers], self.blocks()[numbers] = np.zeros((), TUFT), 0
        self.rows["patch"][numbers], self.rows["count"][numbers] = patch, list(map(len, groups))
        self.wake(numbers)
        return _grouped_slots(groups, numbers)

    def without(self, slots: Array, is_removed: Array) -> Arrangement:
        """Plan to remove the marked ones of a patch's blades, and to close up their tufts."""
        numbers, kept = np.unique(slots[is_removed] // BLADES), slots[~is_removed]
        movers = np.flatnonzero(np.isin(kept // BLADES, numbers))
        movers = movers[kept[movers].argsort()]
        sources, owners = kept[movers], kept[movers] // BLADES
        kept[movers] = owners * BLADES + np.arange(len(movers)) - np.searchsorted(owners, owners)
        return Arrangement(kept, numbers, self._moved(numbers, sources, kept[movers]))

    def regrouped(self, slots: Array, points: Array) -> Arrangement:
        """Plan to fill as few of a patch's tufts as will do, by the points its blades stand at."""
        numbers = np.sort(tufts_of(slots))
        packed = _grouped_slots(list(compact_groups(points, BLADES)), numbers)
        return Arrangement(packed, numbers, self._moved(numbers, slots, packed))

    def _moved(self, numbers: Array, sources: Array, targets: Array) -> Array:
        """New blocks for some tufts, with the blades of the slots `sources` at `targets`."""
        blocks = np.zeros((len(numbers), COLUMNS, BLADES), np.float32)
        owners = np.searchsorted(numbers, targets // BLADES)
        blocks[owners, :, targets % BLADES] = self.read(sources)
        return blocks

    def recount(self, numbers: Array, slots: Array) -> None:
        """Count the blades of some tufts again, from their patch's `slots`, and free any empty."""
        self.blocks()
        owners, counts = np.sort(slots // BLADES), self.rows["count"]
        counts[numbers] = np.searchsorted(owners, numbers + 1) - np.searchsorted(owners, numbers)
        for number in numbers[counts[numbers] == 0].tolist():
            heapq.heappush(self._free, number)
        used = len(counts)
        while used and not counts[used - 1]:
            used -= 1
        self.rows = self._all_rows[:used]

    def keep_only(self, slots: Array) -> None:
        """After an exception, make these the only blades that there are."""
        counts = np.bincount(slots // BLADES, minlength=len(self._all_rows))
        if (counts != self._all_rows["count"]).any():
            self.blocks()
            self._all_rows["count"] = counts
        self.rows = self._all_rows[: np.flatnonzero(counts).max(initial=-1) + 1]
        self._free = np.flatnonzero(counts == 0).tolist()
        bound_groups(self.rows, self.groups)

    def renumber(self, slots: Array) -> None:
        """Number a patch's blades from 0, in the order of `slots`."""
        self.blocks()[slots // BLADES, NUMBER, slots % BLADES] = np.arange(len(slots))

    def blocks(self) -> Array:
        """A view of `blades`, as [tuft, column, blade]. Call it before touching `rows` too.

        A back end that keeps blades elsewhere brings them back here.
        """
        words = len(self.blades) // SIZE * SIZE
        return self.blades[:words].reshape(-1, COLUMNS, BLADES)
