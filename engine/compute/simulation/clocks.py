"""Works out the clocks of winds and turbulence on the CPU, so that their shaders need no float64.

A world's time needs float64 after a few hours. A clock that is wrapped to the period of its noise
does not, and it is the same for every particle and blade.
"""

from typing import Any

import numpy as np

from tuftfx.compute.device.calls import OVERRIDES
from tuftfx.systems.grass.dynamics.loads import WindInputs
from tuftfx.systems.interactors.formulas import noise_clock
from tuftfx.systems.kernels.types import Array

_PERIODS = frozenset(("gust_time", "period"))
"""The fields that formulas read only to give them to `noise_clock`."""

OVERRIDES[noise_clock] = lambda out, time, clock: clock


def with_clocks(table: Array, time: float) -> Array:
    """A table of interactors for a shader, which has each row's clock in place of its period."""
    for field in _PERIODS.intersection(table.dtype.names or ()):
        table = table.copy()
        periods: Any = table[field].astype(np.float64)  # the equation suits arrays too
        table[field] = noise_clock(time, periods)
    return table


def winds_with_clocks(winds: WindInputs) -> WindInputs:
    """The same for the winds on grass."""
    return winds._replace(
        global_winds=with_clocks(winds.global_winds, winds.time),
        local_winds=with_clocks(winds.local_winds, winds.time),
    )
