"""Checks for where grass is planted, and for values that differ from blade to blade."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tuftfx.components import shapes, variation
from tuftfx.components.base import checks
from tuftfx.components.base.data import Check
from tuftfx.components.base.outlines import padded
from tuftfx.components.tiles import TileDeflector, TileShape
from tuftfx.components.variation import Driven, VaryingColor, VaryingNumber
from tuftfx.components.vector import Vector, Vectors

SEGMENTS = 4
"""How many rigid segments a blade has."""

MAX_BLADES = 4_000_000
MAX_CURVE_POINTS = 256

BladeNumber: TypeAlias = VaryingNumber | NDArray[Any]
BladeColor: TypeAlias = VaryingColor | NDArray[Any]


def roots(value: Any) -> Any:
    """The check for `GrassPatch.roots`: points, curves, a shape to scatter over, or None."""
    if isinstance(value, shapes.PointsShape):
        return value.points
    if isinstance(value, TileDeflector):
        cells, legend = value.cells, value.legend
        return TileShape(cells, size=value.size, offset=value.offset, tops=True, legend=legend)
    if value is None:
        return None
    if isinstance(value, list | tuple) and any(map(checks.is_rect, value)):
        raise TypeError("takes one Rect: add a patch for each, or give a TileDeflector")
    if _has_rows_of_rows(value):
        return _curves(value)
    if checks.is_sequence(value):
        return checks.vectors(1)(value) if len(value) else checks.read_only(np.zeros((0, 3)))
    if not isinstance(value, shapes.Shape) and not checks.is_rect(value):
        raise TypeError(f"must be an array of points, a shape or a Rect, not {value!r}")
    return shapes.shape(value)


def _vectors_along_blades(value: Any) -> Vectors:
    array = checks.float_array(value)
    if (
        array.ndim != 3
        or array.shape[2] not in (2, 3)
        or not 2 <= array.shape[1] <= MAX_CURVE_POINTS
    ):
        raise ValueError(
            f"must have shape (blades, dims), or (blades, points, dims) with 2 to "
            f"{MAX_CURVE_POINTS} points, not {array.shape}"
        )
    return array.view(Vectors)


def _curves(value: Any) -> Vectors:
    curves = _vectors_along_blades(value)
    is_a_point = (curves == curves[:, :1]).all(axis=(1, 2))
    if is_a_point.any():
        raise ValueError(f"curve {is_a_point.argmax()} has no length")
    return curves


def rest_angles(value: Any) -> tuple[float, ...] | NDArray[np.float32]:
    """The check for an angle at each joint, for all blades or for each."""
    wanted = f"must be {SEGMENTS} angles from the root up, or a row of those for each blade"
    if not _has_rows(value):
        if not checks.is_sequence(value) or len(value) != SEGMENTS:
            raise ValueError(f"{wanted}, not {value!r}")
        return tuple(map(checks.within(-180, 180), value))
    rows = checks.float_array(value)
    if rows.shape[1:] != (SEGMENTS,):
        raise ValueError(f"{wanted}, not shape {rows.shape}")
    if (outside := (np.abs(rows) > 180).any(axis=1)).any():
        raise ValueError(f"must be from -180 to 180, but row {outside.argmax()} is not")
    return rows


def _not_driven(value: Any) -> Any:
    if isinstance(value, Driven):
        raise TypeError("fx.driven is for particles: give an array, with a value for each blade")
    return value


def blade_number(low: float, high: float) -> Check:
    """A check for a number from `low` to `high` that can vary, or be given for each blade.

    An array is stored as a column, so that no file can mistake two values for a range.
    """
    varying = variation.varying_number(low, high)

    def check(value: Any) -> Any:
        is_range = checks.is_sequence(value) and len(value) == 2 and checks.is_number(value[0])
        if not checks.is_sequence(value) or (is_range and not isinstance(value, np.ndarray)):
            return _not_driven(varying(value))
        array = checks.float_array(value)
        if array.shape[1:] not in ((), (1,)) or not len(array):
            raise ValueError(f"must have one number for each blade, not shape {array.shape}")
        outside = (array < np.float32(low)) | (array > np.float32(high))
        if outside.any():
            raise ValueError(f"must be from {low:g} to {high:g}, but row {outside.argmax()} is not")
        return array.reshape(-1, 1)

    return check


def _has_rows(value: Any) -> bool:
    return checks.is_sequence(value) and len(value) > 0 and not checks.is_number(value[0])


def _has_rows_of_rows(value: Any) -> bool:
    return _has_rows(value) and _has_rows(value[0])


def blade_color(value: Any) -> Any:
    """The check for a colour that can vary, or be given for each blade."""
    if isinstance(value, tuple) and _has_rows(value):
        raise TypeError("takes fx.between(a, b), fx.choice(...), or a list with one for each root")
    return checks.colors(value) if _has_rows(value) else _not_driven(variation.varying_color(value))


def blade_direction(value: Any) -> Vector | Vectors:
    """The check for one direction for all blades, or one for each."""
    if not _has_rows(value):
        return checks.direction(value)
    rows: Vectors = checks.vectors(1)(value)
    if not rows.any(axis=1).all():
        raise ValueError(f"must point somewhere, but row {rows.any(axis=1).argmin()} is zero")
    return rows


def facing(value: Any) -> Vector | Vectors:
    """The check for one direction for all blades, for each blade or for each vertex."""
    if not _has_rows_of_rows(value):
        return blade_direction(value)
    rows = _vectors_along_blades(value)
    if (has_zero := ~np.all(rows.any(axis=2), axis=1)).any():
        raise ValueError(f"must point somewhere, but row {has_zero.argmax()} has a zero")
    return rows


def load(value: Any) -> Vector | Vectors:
    """The check for a force or an air velocity: one for all, for each blade or for each vertex."""
    if not isinstance(value, np.ndarray) and not _has_rows(value):
        return checks.vector(value)
    array = checks.float_array(value)
    if array.ndim == 1:
        return checks.vector(array)
    if array.shape[1:-1] not in ((), (SEGMENTS + 1,)) or array.shape[-1:] not in ((2,), (3,)):
        raise ValueError(
            f"must be a vector, or have shape (blades, dims) or (blades, {SEGMENTS + 1}, dims), "
            f"not {array.shape}"
        )
    return array.view(Vectors)


def directions(value: Any) -> NDArray[np.float64]:
    """A checked `blade_direction` as rows of three axes and length 1."""
    rows = np.atleast_2d(padded(value))
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))
