"""Checks and reads the `size` of a box: one number, a number for each axis, or a pygame Rect."""

from typing import Annotated, Any, TypeAlias

import pygame

from tuftfx.components.base import checks
from tuftfx.components.base.checks import VectorLike, in_3d
from tuftfx.components.base.data import Value, described
from tuftfx.components.vector import Vector

BoxSize: TypeAlias = float | VectorLike | pygame.Rect


@described
class Region(Value):
    """What a Rect is stored as: a box that need not be centred on its entity."""

    center: Annotated[Vector, checks.vector]
    size: Annotated[Vector, checks.number_or_vector(checks.extent)]


def box_size(value: Any) -> Any:
    """Check a `BoxSize`, and return a number, a `Vector` or a `Region`."""
    if isinstance(value, Region):
        return value
    if checks.is_rect(value):
        center, size = checks.center_and_size(value)
        return Region(Vector(center), Vector(map(checks.extent, size)))
    return checks.number_or_vector(checks.extent)(value)


def center_of(size: BoxSize | Region) -> tuple[float, ...]:
    """The centre of a checked box in its entity's frame, with three axes."""
    return in_3d(size.center) if isinstance(size, Region) else (0.0, 0.0, 0.0)


def half_of(size: Any) -> tuple[float, ...]:
    """The half extents of a checked box, with three axes. A 2D size gets a half depth of 1."""
    full = size.size if isinstance(size, Region) else size
    axes = in_3d(full, 2.0) if isinstance(full, tuple) else (full,) * 3
    return tuple(axis / 2 for axis in axes)
