"""Turns the time that frames take into whole steps."""

import math

from tuftfx.components.base.errors import warn
from tuftfx.systems.math.vectors import SNAP
from tuftfx.systems.storage.state import State

_SUSPICIOUS_FRAME_COUNT = 5
"""One long frame is a stall. This many in a row, each over a second, are in the wrong unit."""


class Clock(State):
    """The accumulator of a fixed timestep: it says how many steps each frame is due.

    Attributes:
        scale: Multiplies the seconds of each frame.
        max_frame: A longer frame counts as only this many seconds.
        remainder: Time that has passed but has not been stepped, in steps.
        step_fraction: How far through the latest step the drawn time is.
    """

    def __init__(self, dt: float, max_catch_up: float) -> None:
        self.scale = 1.0
        self.remainder = 0.0
        self.step_fraction = 1.0
        self._dt, self.max_frame = dt, max(max_catch_up, dt)
        self._long_frames = 0

    def advance(self, seconds: float) -> int:
        """Let a frame pass, and return the steps that are now due."""
        is_capped = seconds > self.max_frame
        self._long_frames = self._long_frames + 1 if is_capped and seconds > 1 else 0
        if self._long_frames == _SUSPICIOUS_FRAME_COUNT:
            warn(
                f"update seconds: {seconds:g} looks like milliseconds, so write "
                "world.update(clock.tick(60) / 1000); to skip ahead, use prewarm"
            )
        due = self.remainder + (self.max_frame if is_capped else seconds) * self.scale / self._dt
        steps = math.floor(due + SNAP)
        self.remainder = due - steps
        # After `World.step` the drawn time is ahead of the remainder, and must not run backward.
        earliest = 0.0 if steps else self.step_fraction
        self.step_fraction = earliest if earliest > self.remainder else self.remainder
        return steps
