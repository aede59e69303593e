"""What expectations are made of: an allowed amount, and a box."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.checks import VectorLike
from tuftfx.components.base.errors import named

Corners: TypeAlias = Sequence[VectorLike] | pygame.Rect


class Amount:
    """Exactly one number, or from a least to a most, with both included."""

    def __init__(self, exactly: float | None, low: float | None, high: float | None) -> None:
        if (exactly is None) == (low is None and high is None):
            raise ValueError("give a number, as `exactly`, or else `min`, `max` or both")
        if checks.is_sequence(exactly):
            raise TypeError(f"for a range give `min`, `max` or both, not {exactly!r}")
        if exactly is not None:
            low = high = named("exactly", checks.non_negative, exactly)
        self._low = 0 if low is None else named("min", checks.non_negative, low)
        self._high = math.inf if high is None else named("max", checks.non_negative, high)
        if self._low > self._high:
            raise ValueError(f"min is {low}, which is above max")
        if (self._low, self._high) == (0, math.inf):
            raise ValueError("min: 0 with no max could never fail")

    def expect(self, found: float, what: str) -> None:
        if not self._low <= found <= self._high:
            raise AssertionError(f"expected {self} {what}, but found {_shown(found)}")

    def __str__(self) -> str:
        low, high = _shown(self._low), _shown(self._high)
        if self._low == self._high:
            return low
        if self._high == math.inf:
            return f"at least {low}"
        return f"{low} to {high}" if self._low else f"at most {high}"


class Box:
    """Between two corners, edges included, or a `pygame.Rect`. A corner can be infinite."""

    def __init__(self, corners: Any, dims: int) -> None:
        if checks.is_rect(corners):
            corners = (corners.topleft, corners.bottomright)
        form = f"two corners of {dims} numbers each, such as {[[0] * dims, [100] * dims]}"
        try:
            ends = np.array(corners, float)
        except (TypeError, ValueError, OverflowError):
            ends = np.zeros(0)
        if ends.shape != (2, dims) or np.isnan(ends).any():
            raise ValueError(f"inside: must be {form}, not {corners!r}")
        self._low, self._high = np.sort(ends, axis=0)

    def holds(self, points: NDArray[Any]) -> NDArray[np.bool_]:
        return np.asarray(((points >= self._low) & (points <= self._high)).all(axis=1))

    def expect_all(self, points: NDArray[Any], what: str) -> None:
        if not len(points):
            raise AssertionError(f"expected {what} within {self}, but there are none at all")
        outside = np.count_nonzero(~self.holds(points))
        if outside:
            reach = _box(points.min(axis=0), points.max(axis=0))
            raise AssertionError(
                f"{outside:,} of {len(points):,} {what} are outside {self}: they reach {reach}"
            )

    def __str__(self) -> str:
        return _box(self._low, self._high)


def _box(low: NDArray[Any], high: NDArray[Any]) -> str:
    return " to ".join(f"({', '.join(f'{axis:g}' for axis in corner)})" for corner in (low, high))


def _shown(number: float) -> str:
    return f"{number:,.0f}" if float(number).is_integer() else f"{number:,.2f}"
