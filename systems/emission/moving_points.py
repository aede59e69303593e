"""Carries a set of points from one call's positions to the next, as tracks do for poses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base.outlines import padded
from tuftfx.components.shapes import PointsShape
from tuftfx.systems.math.vectors import axes_of
from tuftfx.systems.storage.state import State


class MovingPoints(State):
    def __init__(self, shape: PointsShape) -> None:
        self.shape = shape
        self.jump()

    @property
    def at_rest(self) -> bool:
        return not self._steps_to_rest and self.shape.moved is None

    def jump(self) -> None:
        """Be at the shape's points, without having travelled there."""
        self._target = self._recorded = self._end = padded(self.shape.points)
        self._owed = np.zeros(len(self._target))
        self._steps_to_rest = 1

    def aim_at(self, shape: PointsShape) -> None:
        """Points that are in both sets travel. The others appear where they stand."""
        _, new, old = np.intersect1d(_ids(shape), _ids(self.shape), True, return_indices=True)
        recorded, end, owed = self._recorded[old], self._end[old], self._owed[old]
        self.shape = shape
        self.jump()
        self._recorded, self._end = self._target.copy(), self._target.copy()
        self._recorded[new], self._end[new], self._owed[new] = recorded, end, owed
        self._steps_to_rest = 2

    def begin_call(self) -> None:
        if self.shape.moved is not None:
            self._owed += np.linalg.norm(padded(self.shape.moved), axis=1)

    def step(self, elements: NDArray[Any], travelled: float, steps_left: float) -> None:
        """`steps_left` counts this step, and runs to the time of the present call."""
        start = self._end
        self._end = self._target - (self._target - self._recorded) * (1 - travelled)
        moved = self._owed / max(steps_left, 1)
        self._owed -= moved
        axes_of(elements["corner"])[:] = self._end
        axes_of(elements["a"])[:] = start - self._end
        elements["moved"] = moved
        if self._recorded is self._target and not moved.any():
            self._steps_to_rest = max(self._steps_to_rest - 1, 0)

    def end_call(self) -> None:
        self._recorded = self._target


def _ids(shape: PointsShape) -> NDArray[Any]:
    return np.arange(len(shape.points)) if shape.ids is None else np.asarray(shape.ids)
