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
    """What a test allows a number to be: one value, or a range that includes its ends."""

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
        """Raise `AssertionError` unless `found` is allowed. `what` names the things counted."""
        if not self._low <= found <= self._high:
            raise AssertionError(f"expected {self} {what}, but found {_format_number(found)}")

    def __str__(self) -> str:
        low, high = _format_number(self._low), _format_number(self._high)
        if self._low == self._high:
            return low
        if self._high == math.inf:
            return f"at least {low}"
        return f"{low} to {high}" if self._low else f"at most {high}"


class QueryBox:
    """The `inside` of a test: a box that picks or bounds points, with its edges included.

    It is made from two corners, which can be infinite, or from a `pygame.Rect`.
    """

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

    def contains(self, points: NDArray[np.floating]) -> NDArray[np.bool_]:
        """Whether each of some points, of shape (n, dims), is inside."""
        return np.asarray(((points >= self._low) & (points <= self._high)).all(axis=1))

    def expect_all(self, points: NDArray[np.floating], what: str) -> None:
        """Raise `AssertionError` unless there are points, and all of them are inside."""
        if not len(points):
            raise AssertionError(f"expected {what} within {self}, but there are none at all")
        if outside := np.count_nonzero(~self.contains(points)):
            extent = _format_box(points.min(axis=0), points.max(axis=0))
            raise AssertionError(
                f"{outside:,} of {len(points):,} {what} are outside {self}: they reach {extent}"
            )

    def __str__(self) -> str:
        return _format_box(self._low, self._high)


def _format_box(low: NDArray[np.floating], high: NDArray[np.floating]) -> str:
    return " to ".join(f"({', '.join(f'{axis:g}' for axis in corner)})" for corner in (low, high))


def _format_number(number: float) -> str:
    return f"{number:,.0f}" if float(number).is_integer() else f"{number:,.2f}"
