"""Interpolates a set of points from one call's positions to the next, as tracks do for poses."""

import numpy as np

from tuftfx.components.base.outlines import padded
from tuftfx.components.shapes import PointsShape
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.vectors import axes_of
from tuftfx.systems.storage.state import State


class MovingPoints(State):
    """Where the points of one emitter's `PointsShape` are in each step.

    A call is one `update` or `step`. Over its steps the points go from `_recorded`, where the last
    call left them, to `_target`. `_end` is where the latest step put them, and `_extra_travel` is
    the length of `PointsShape.moved` that no step has counted yet.
    """

    def __init__(self, shape: PointsShape) -> None:
        self.shape = shape
        self.jump()

    @property
    def at_rest(self) -> bool:
        return not self._steps_to_rest and self.shape.moved is None

    def jump(self) -> None:
        """Be at the shape's points, without having travelled there."""
        self._target = self._recorded = self._end = padded(self.shape.points)
        self._extra_travel = np.zeros(len(self._target))
        self._steps_to_rest = 1

    def move_to(self, shape: PointsShape) -> None:
        """Head for a new set. Points that are in both travel, and the others just appear."""
        _, new, old = np.intersect1d(_ids(shape), _ids(self.shape), True, return_indices=True)
        recorded, end, extra = self._recorded[old], self._end[old], self._extra_travel[old]
        self.shape = shape
        self.jump()
        self._recorded, self._end = self._target.copy(), self._target.copy()
        self._recorded[new], self._end[new], self._extra_travel[new] = recorded, end, extra
        self._steps_to_rest = 2

    def begin_call(self) -> None:
        if self.shape.moved is not None:
            self._extra_travel += np.linalg.norm(padded(self.shape.moved), axis=1)

    def step(self, elements: Array, fraction: float, steps_left: float) -> None:
        """Write one step's motion into `elements`, to end `fraction` of the way to the target.

        `steps_left` counts this step, and runs to the time of the present call.
        """
        start = self._end
        self._end = self._target - (self._target - self._recorded) * (1 - fraction)
        moved = self._extra_travel / max(steps_left, 1)
        self._extra_travel -= moved
        axes_of(elements["corner"])[:] = self._end
        axes_of(elements["a"])[:] = start - self._end
        elements["moved"] = moved
        if self._recorded is self._target and not moved.any():
            self._steps_to_rest = max(self._steps_to_rest - 1, 0)

    def end_call(self) -> None:
        self._recorded = self._target


def _ids(shape: PointsShape) -> Array:
    return np.arange(len(shape.points)) if shape.ids is None else np.asarray(shape.ids)
