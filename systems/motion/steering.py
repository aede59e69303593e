"""Deceleration, the speed limit and turning, which depend on a velocity's length or direction.

Each also corrects the step's travel, so that distances and arcs do not depend on the time step.
"""

from typing import NamedTuple

from tuftfx.components.base.checks import MAX_MAGNITUDE
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import f32
from tuftfx.systems.math.vectors import (
    DEGREES_PER_RADIAN,
    dot,
    keep_finite,
    length,
    normalized,
    rotated_about,
    sin_cos,
)
from tuftfx.systems.motion.blocks import (
    BEFORE,
    FIRST_FREE,
    SPARE,
    SURPLUS,
    Block,
    final_values,
    lane,
    read,
    step_integrals,
    step_seconds,
)
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curves import curved_field
from tuftfx.systems.storage.mirrors import handedness
from tuftfx.systems.storage.pool import DIMS, get, get_vec, is_stored, put, put_vec

_DECELERATION, _MAX_SPEED, _TURN = map(curved_field, ("deceleration", "max_speed", "turn"))
YAW = curved_field("yaw", column=c.YAW_SCALE)
_NO_LIMIT = f32(MAX_MAGNITUDE)
_LOSSES, _LIMITS, _ANGLES, _YAWS = range(FIRST_FREE, FIRST_FREE + 4)


class _Moving(NamedTuple):
    """A particle at the end of a step, in which it moved by `travel`. The rest are columns."""

    velocity: Vec
    travel: Vec
    course: Vec
    curve_speed: float


@equation
def _decelerated(p: _Moving, loss: float, old_speed: float, dt: float) -> _Moving:
    """Take `loss` off the speed over the step. It was `old_speed` before this step's forces."""
    speed, heading = length(p.velocity), normalized(p.velocity, p.course)
    left, travel = maximum(speed - loss, 0.0), p.travel - heading * (0.5 * loss * dt)
    if left == 0.0 and loss > 0.0:  # a force that is too weak to keep it going does not move it
        coasting = minimum(speed, old_speed)
        travel = heading * (0.5 * coasting * dt * (coasting / loss))
    slows_curve = p.curve_speed != 0.0 and left < speed
    course = p.course * (left / speed if slows_curve else 1.0)
    return _Moving(heading * left, travel, course, p.curve_speed)


@equation
def _limited(p: _Moving, limit: float, dt: float) -> _Moving:
    """COURSE keeps its length, so a speed curve goes on as written once it is under the limit."""
    speed, distance = length(p.velocity), length(p.travel)
    kept = limit / speed if speed > limit else 1.0
    travel = p.travel * (limit * dt / distance if distance > limit * dt else 1.0)
    return _Moving(p.velocity * kept, travel, p.course, p.curve_speed * kept)


@equation
def _turned(p: _Moving, axis: Vec, degrees: float) -> _Moving:
    """The travel becomes the chord of an arc."""
    half, axial = 0.5 * degrees, axis * dot(axis, p.travel)
    chord_per_arc = sin_cos(half)[0] * DEGREES_PER_RADIAN / half if abs(half) > 1e-3 else 1.0
    travel = axial + rotated_about(p.travel - axial, axis, half) * chord_per_arc
    velocity = rotated_about(p.velocity, axis, degrees)
    return _Moving(velocity, travel, rotated_about(p.course, axis, degrees), p.curve_speed)


@equation
def _add_yaws(block: Block) -> None:
    """Add to each row's turn what its yaw curve has changed by in the step."""
    angles, earlier = lane(block, _ANGLES), lane(block, SPARE)
    yaws = final_values(block, YAW, _YAWS)
    read(block, YAW, lane(block, BEFORE), earlier, False)
    for i in range(block.size):
        angles[i] += yaws[i] - earlier[i]


@equation
def steer(block: Block) -> None:
    """Apply the three fields to rows that have moved in a straight line."""
    pool, dt, surplus = block.pool, step_seconds(block), lane(block, SURPLUS)
    losses = step_integrals(block, _DECELERATION, _LOSSES)
    limits = final_values(block, _MAX_SPEED, _LIMITS)
    angles, has_curves = step_integrals(block, _TURN, _ANGLES), is_stored(pool, c.SPEED_SCALE)
    if is_stored(pool, c.YAW_SCALE):
        _add_yaws(block)
    for i in range(block.size):
        if losses[i] == 0.0 and limits[i] >= _NO_LIMIT and angles[i] == 0.0:
            continue
        row = block.start + i
        velocity, course = get_vec(pool, c.VELOCITY, row), get_vec(pool, c.COURSE, row)
        straight = velocity * dt[i] + course * (surplus[i] if has_curves else 0.0)
        p = _Moving(velocity, straight, course, get(pool, c.CURVE_SPEED, row))
        old_speed = length(get_vec(pool, c.OLD_VELOCITY, row))
        if losses[i] != 0.0:
            p = _decelerated(p, losses[i], old_speed, dt[i])
        if limits[i] < _NO_LIMIT:
            p = _limited(p, limits[i], dt[i])
        if angles[i] != 0.0:
            axis = Vec(0.0, 0.0, 1.0) if pool[DIMS] == 2 else get_vec(pool, c.TURN_AXIS, row)
            p = _turned(p, axis, angles[i] * handedness(pool, row))
        # Friction holds only travel that is along the velocity, so one at rest would creep.
        is_only_forced = old_speed == 0.0 and length(course * p.curve_speed) == 0.0
        is_bent = losses[i] > 0.0 or (losses[i] == 0.0 and angles[i] != 0.0)
        travel = p.velocity * dt[i] if is_only_forced and is_bent else p.travel
        position = get_vec(pool, c.POSITION, row) + (travel - straight)
        put_vec(pool, c.POSITION, row, keep_finite(position))
        put_vec(pool, c.VELOCITY, row, keep_finite(p.velocity))
        put_vec(pool, c.COURSE, row, p.course)
        put(pool, c.CURVE_SPEED, row, p.curve_speed)


@equation
def any_steers(block: Block) -> bool:
    """Whether any effect in use has one of the three fields, or a yaw curve."""
    slows = is_stored(block.pool, _DECELERATION.column) or is_stored(block.pool, _MAX_SPEED.column)
    return slows or is_stored(block.pool, _TURN.column) or is_stored(block.pool, c.YAW_SCALE)
