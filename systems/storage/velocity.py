"""A particle's whole velocity, for all that depends on how it moves."""

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import PoolArray, get_vec

VELOCITY_PARTS = (c.VELOCITY, c.DRIFT, c.OFFSET_VELOCITY)
"""The vectors that add up to it. Forces act on the first alone."""


@equation
def added_velocity(pool: PoolArray, row: int) -> Vec:
    """The velocity of a row's drift, orbit and sway."""
    return get_vec(pool, c.DRIFT, row) + get_vec(pool, c.OFFSET_VELOCITY, row)


@equation
def whole_velocity(pool: PoolArray, row: int) -> Vec:
    """A row's velocity at the end of the latest step, with its drift, its orbit and its sway."""
    return get_vec(pool, c.VELOCITY, row) + added_velocity(pool, row)
