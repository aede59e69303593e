"""Chooses the tufts to step: those that reach into the region that the game has set."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from tuftfx.components.base import checks
from tuftfx.components.base.data import check_axes
from tuftfx.components.base.errors import named
from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import (
    BLADES,
    CALM_TO_SLEEP,
    GROUP_TUFTS,
    GroupRows,
    TuftRows,
    Tufts,
    get,
    put,
    tuft_at,
)
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, Ints, Record, index
from tuftfx.systems.math.vectors import VEC, box_gap, read_vec
from tuftfx.systems.storage.heap import grown_to, record_type
from tuftfx.systems.storage.state import State

BOUNDS = record_type(low=VEC, high=VEC)
Bounds: TypeAlias = Annotated[Array, ArrayType(BOUNDS)]
"""One row: the box in which grass is stepped."""

_FAR = 1e30


@equation
def _reaches(row: Record, region: Record) -> bool:
    """Whether the bounds of a tuft, or of a group, touch the region."""
    low, high = read_vec(region.low), read_vec(region.high)
    return box_gap(read_vec(row.low), read_vec(row.high), low, high) <= 0.0


@equation
def sleep_unless_inside(row: Record, tuft: Array, region: Record) -> bool:
    """Say whether a tuft reaches into the region, and if not, put it to sleep as it stands.

    It keeps its angles and their rates, so it carries on from them once it is inside again.
    """
    if _reaches(row, region):
        return True
    if row.calm < CALM_TO_SLEEP:
        row.calm, row.inputs_key = CALM_TO_SLEEP, 0  # which no longer matches, and so will wake it
        # Or a draw would interpolate its last swing again, whenever it is carried or edited.
        for joint in range(SEGMENTS):
            for i in range(BLADES):
                put(tuft, t.OLD_ANGLE + joint, i, get(tuft, t.ANGLE + joint, i))
    return False


@kernel
def list_tufts_inside(
    blades: Floats, tufts: TuftRows, groups: GroupRows, bounds: Bounds, numbers: Ints
) -> int:
    """List in `numbers` the tufts that reach into the region, and return how many there are."""
    count, region = 0, bounds[0]
    for first in range(0, len(tufts), GROUP_TUFTS):
        group = groups[index(first // GROUP_TUFTS)]
        is_inside = _reaches(group, region)
        if is_inside or group.may_be_awake:
            group.may_be_awake = is_inside
            for number in range(first, minimum(first + GROUP_TUFTS, len(tufts))):
                row = tufts[index(number)]
                numbers[index(count)] = number
                count += row.count > 0 and sleep_unless_inside(row, tuft_at(blades, number), region)
    return count


class GrassRegion(State):
    """Where a world's grass is stepped.

    Attributes:
        value: None for everywhere; the game's own Rect, which it may move; or two corners.
    """

    scratch_attributes = ("_bounds", "_numbers")

    def __init__(self, dims: int) -> None:
        self.value: Any = None
        self._dims, self._bounds, self._numbers = dims, np.zeros(1, BOUNDS), np.zeros(0, np.int32)

    def bounds(self) -> Array:
        """The region as it is now. In 3D a Rect lies on the ground, and reaches any height."""
        low: tuple[float, ...] = (-_FAR,) * 3
        high: tuple[float, ...] = (_FAR,) * 3
        if checks.is_rect(rect := self.value):
            x, y, width, height = named("World.grass_region", _rect_numbers, rect)
            (left, right), (top, bottom) = sorted((x, x + width)), sorted((y, y + height))
            low = (left, top, -_FAR) if self._dims == 2 else (left, -_FAR, top)
            high = (right, bottom, _FAR) if self._dims == 2 else (right, _FAR, bottom)
        elif self.value is not None:
            low, high = checks.in_3d(self.value[0], -_FAR), checks.in_3d(self.value[1], _FAR)
        self._bounds[0] = low, high
        return self._bounds

    def tufts_inside(self, tufts: Tufts, bounds: Array) -> Array:
        """The numbers of the tufts that reach into `bounds`. The others are put to sleep."""
        numbers = self._numbers = grown_to(self._numbers, len(tufts.rows))
        return numbers[: list_tufts_inside(tufts.blades, tufts.rows, tufts.groups, bounds, numbers)]

    def set(self, value: Any) -> None:
        """Check a new `value`, and take it."""
        self.value = named("World.grass_region", self._checked, value)

    def _checked(self, value: Any) -> Any:
        if checks.is_rect(value):
            _rect_numbers(value)
        if value is None or checks.is_rect(value):
            return value
        if not checks.is_sequence(value) or len(value) != 2:
            raise TypeError(f"must be a Rect, two corners (low, high) or None, not {value!r}")
        low, high = map(checks.vector, value)
        for corner in (low, high):
            check_axes(corner, self._dims)
        if any(a > b for a, b in zip(low, high, strict=True)):
            raise ValueError(f"its low corner, {low}, must not pass its high one, {high}")
        return low, high


def _rect_numbers(rect: Any) -> tuple[float, ...]:
    """A Rect's place and size. Those of an FRect may not be finite."""
    return tuple(map(checks.number, rect))
