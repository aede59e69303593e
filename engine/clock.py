"""Turns the time that frames take into whole steps."""

import math

from tuftfx.systems.maths import SNAP


class Clock:
    """Attributes:
    remainder: Time that has passed but has not been stepped, in steps.
    blend: How far through the latest step the drawn time is.
    """

    def __init__(self, dt: float, max_catch_up: float) -> None:
        self.scale = 1.0
        self.remainder = 0.0
        self.blend = 1.0
        self._dt, self._longest_frame = dt, max(max_catch_up, dt)

    def advance(self, seconds: float) -> int:
        """Let a frame pass, and return the steps that are now due."""
        due = self.remainder + min(seconds, self._longest_frame) * self.scale / self._dt
        steps = math.floor(due + SNAP)
        self.remainder = due - steps
        # After `World.step` the drawn time is ahead of the remainder, and must not run backward.
        self.blend = max(self.remainder, 0.0 if steps else self.blend)
        return steps
