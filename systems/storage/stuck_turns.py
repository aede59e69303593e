"""Keeps how far each particle has turned with the deflectors that it was stuck in.

STUCK_TURN is the whole of that turn, as a quaternion's axis and its w less 1, so that zeros are no
turn. STEP_TURN is the axis of the latest step's part, which a draw between steps takes back.
"""

import math

from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import Vec, maximum
from tuftfx.systems.kernels.types import f32
from tuftfx.systems.math.pose import Pose, rotate, rotation_pose, turned_by
from tuftfx.systems.math.vectors import DEGREES_PER_RADIAN, dot, to_float32
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.mirrors import handedness_of, signs_of
from tuftfx.systems.storage.pool import PoolArray, get, get_vec, is_stored, put, put_vec

_W = c.STUCK_TURN + 3


def turn_columns(dims: int) -> list[int]:
    """The columns that let stuck particles turn. In 2D that is about Z alone."""
    axes = range(3) if dims == 3 else (2,)
    return [_W, *(first + axis for first in (c.STUCK_TURN, c.STEP_TURN) for axis in axes)]


@equation
def may_have_turned(pool: PoolArray) -> bool:
    return is_stored(pool, _W)


@equation
def _whole_turn(pool: PoolArray, row: int) -> Pose:
    return rotation_pose(get_vec(pool, c.STUCK_TURN, row), get(pool, _W, row) + 1.0)


@routine
def turn_with(pool: PoolArray, row: int, start: Pose, end: Pose) -> None:
    """Turn a particle and its heading as its deflector turns, between two float64 poses."""
    exact = turned_by(rotation_pose(-start.axis, start.w), end)
    axis = to_float32(-exact.axis if exact.w < 0.0 else exact.axis)
    step = rotation_pose(axis, f32(abs(exact.w)))
    whole = turned_by(_whole_turn(pool, row), step)
    put_vec(pool, c.STUCK_TURN, row, whole.axis)
    put(pool, _W, row, whole.w - 1.0)
    put_vec(pool, c.STEP_TURN, row, axis)
    put_vec(pool, c.HEADING, row, rotate(step, get_vec(pool, c.HEADING, row)))


@equation
def flip_turn(pool: PoolArray, row: int, flip: int, start: Pose, end: Pose) -> None:
    """Mirror a particle's turn in its deflector's own axes, as that jumps between two poses."""
    local = turned_by(_whole_turn(pool, row), rotation_pose(-start.axis, start.w))
    mirrored = rotation_pose(local.axis * signs_of(flip) * handedness_of(flip), local.w)
    whole = turned_by(mirrored, end)
    sign = -1.0 if whole.w < 0.0 else 1.0  # so that its angle reads within 180 degrees
    put_vec(pool, c.STUCK_TURN, row, whole.axis * sign)
    put(pool, _W, row, whole.w * sign - 1.0)
    put_vec(pool, c.STEP_TURN, row, Vec(0.0, 0.0, 0.0))


@equation
def turn_back_to(pool: PoolArray, row: int, step_fraction: float) -> Pose:
    """The rotation from how a particle lies after the latest step, to how it lay part way."""
    axis = get_vec(pool, c.STEP_TURN, row) * (step_fraction - 1.0)
    return rotation_pose(axis, math.sqrt(maximum(1.0 - dot(axis, axis), 0.0)))


@equation
def stuck_turn(pool: PoolArray, row: int, step_fraction: float) -> Pose:
    """The rotation that deflectors have given a particle, part way through the latest step."""
    return turned_by(_whole_turn(pool, row), turn_back_to(pool, row, step_fraction))


@routine
def stuck_angle(pool: PoolArray, row: int, step_fraction: float, about: Vec) -> float:
    """The part of `stuck_turn` that is about a unit vector, in degrees."""
    turn = stuck_turn(pool, row, step_fraction)
    return f32(math.atan2(dot(turn.axis, about), turn.w)) * (2.0 * DEGREES_PER_RADIAN)
