"""Drift, orbits, swirl and sway: the motions that are added to a particle's, apart from forces.

Each moves the position before the deflectors sweep it, and notes its velocity in a column of its
own, for `whole_velocity`.
"""

from typing import NamedTuple

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.random import random, salt
from tuftfx.systems.math.vectors import (
    DEGREES_PER_RADIAN,
    clamp,
    cross,
    keep_finite,
    length,
    normalized,
    rotated_about,
    sin_cos,
)
from tuftfx.systems.motion.blocks import (
    AFTER,
    BEFORE,
    FIRST_FREE,
    Block,
    column,
    final_values,
    integrals,
    lane,
    read,
    step_integrals,
    step_seconds,
)
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curves import CurvedField, curved_field
from tuftfx.systems.storage.mirrors import handedness, handedness_of, signs_of
from tuftfx.systems.storage.pool import DIMS, NEWBORN, axes, get_vec, ints, is_stored

ORBIT_RADIUS, _ORBIT_SPEED = curved_field("orbit_radius"), curved_field("orbit_speed")
_SWAY, _SWAY_FREQUENCY = curved_field("sway"), curved_field("sway_frequency")
_DRIFT_X, _DRIFT_Y, _DRIFT_Z = map(curved_field, ("drift_x", "drift_y", "drift_z"))
_RADIAL_SPEED, _SWIRL = curved_field("radial_speed"), curved_field("swirl")
_SWAY_SALT = salt("sway phase")


class _Cycles(NamedTuple):
    """Lanes of a circular motion: its radius and its angle at each end of the step, and the rate
    of that angle at the end."""

    old_radius: Array
    radius: Array
    old_angle: Array
    angle: Array
    rate: Array


@equation
def _cycles(block: Block, radius: CurvedField, rate: CurvedField) -> _Cycles:
    before, after, birth = lane(block, BEFORE), lane(block, AFTER), column(block, c.LIFE_OFFSET)
    read(block, radius, before, lane(block, FIRST_FREE), False)
    return _Cycles(
        lane(block, FIRST_FREE),
        final_values(block, radius, FIRST_FREE + 1),
        integrals(block, rate, birth, before, FIRST_FREE + 2),
        integrals(block, rate, birth, after, FIRST_FREE + 3),
        final_values(block, rate, FIRST_FREE + 4),
    )


@equation
def _vectors(block: Block, number: int) -> tuple[Array, Array, Array]:
    return axes(block.pool, number, block.start, block.size)


@equation
def _vec_at(vectors: tuple[Array, Array, Array], i: int) -> Vec:
    return Vec(vectors[0][i], vectors[1][i], vectors[2][i])


@equation
def _add_at(vectors: tuple[Array, Array, Array], i: int, change: Vec, is_2d: bool) -> None:
    (x, y, z), new = vectors, keep_finite(_vec_at(vectors, i) + change)
    x[i], y[i], z[i] = new.x, new.y, 0.0 if is_2d else new.z


@equation
def _drift_along(block: Block, field: CurvedField, axis: int) -> None:
    pool = block.pool
    if axis < pool[DIMS] and is_stored(pool, field.column):
        speed = final_values(block, field, FIRST_FREE)
        distance = step_integrals(block, field, FIRST_FREE + 1)
        position, drift = column(block, c.POSITION + axis), column(block, c.DRIFT + axis)
        mirror = ints(pool, c.MIRROR, block.start, block.size)
        before_forces, newborn = column(block, c.OLD_VELOCITY + axis), pool[NEWBORN] - block.start
        has_old_velocity = is_stored(pool, c.OLD_VELOCITY)
        for i in range(block.size):
            signs = signs_of(mirror[i])
            sign = (signs.x, signs.y, signs.z)[axis]
            new = clamp(speed[i] * sign, -1e18, 1e18)
            if has_old_velocity and i < newborn:  # so a growing drift presses, as a force does
                before_forces[i] -= new - drift[i]
            position[i], drift[i] = clamp(position[i] + distance[i] * sign, -1e18, 1e18), new


@equation
def _orbit(block: Block) -> None:
    cycles, dt = _cycles(block, ORBIT_RADIUS, _ORBIT_SPEED), step_seconds(block)
    positions, velocities = _vectors(block, c.POSITION), _vectors(block, c.OFFSET_VELOCITY)
    spokes, orbit_axes = _vectors(block, c.SPOKE), _vectors(block, c.AXIS)
    mirror, is_2d = ints(block.pool, c.MIRROR, block.start, block.size), block.pool[DIMS] == 2
    for i in range(block.size):
        axis = Vec(0.0, 0.0, 1.0) if is_2d else _vec_at(orbit_axes, i)
        axis, spoke = axis * handedness_of(mirror[i]), _vec_at(spokes, i)
        radius, old_radius = cycles.radius[i], cycles.old_radius[i]
        outward = rotated_about(spoke, axis, cycles.angle[i])
        moved = outward * radius - rotated_about(spoke, axis, cycles.old_angle[i]) * old_radius
        around = cross(axis, outward) * radius * (cycles.rate[i] / DEGREES_PER_RADIAN)
        widening = (radius - old_radius) / maximum(dt[i], 1e-9)
        _add_at(positions, i, moved, is_2d)
        _add_at(velocities, i, around + outward * widening, is_2d)


@equation
def _move_about_origins(block: Block) -> None:
    """Apply `radial_speed` and `swirl`, at their mean rates over the step."""
    pool, dt, is_2d = block.pool, step_seconds(block), block.pool[DIMS] == 2
    distances = step_integrals(block, _RADIAL_SPEED, FIRST_FREE)
    angles = step_integrals(block, _SWIRL, FIRST_FREE + 1)
    positions, velocities = _vectors(block, c.POSITION), _vectors(block, c.OFFSET_VELOCITY)
    for i in range(block.size):
        if distances[i] == 0.0 and angles[i] == 0.0:
            continue
        row = block.start + i
        axis = Vec(0.0, 0.0, 1.0) if is_2d else get_vec(pool, c.AXIS, row)
        offset = keep_finite(_vec_at(positions, i) - get_vec(pool, c.ORIGIN, row))
        angle, old_radius = clamp(angles[i], -1e9, 1e9) * handedness(pool, row), length(offset)
        radius = clamp(old_radius + distances[i], 0.0, 1e18)
        outward = rotated_about(normalized(offset, get_vec(pool, c.COURSE, row)), axis, angle)
        around = cross(axis, outward) * (radius * angle / DEGREES_PER_RADIAN)
        travel = around + outward * (radius - old_radius)
        _add_at(positions, i, outward * radius - offset, is_2d)
        _add_at(velocities, i, travel / maximum(dt[i], 1e-9), is_2d)


@equation
def _sideways(travel: Vec, key: int, mirror: int, is_2d: bool) -> Vec:
    """A unit vector across the travel, or across a fall if there is none. In 3D it is random."""
    sin, cos = sin_cos(360.0 * random(key, _SWAY_SALT + 1))
    signs = signs_of(mirror)
    axis = Vec(0.0, 0.0, 1.0) if is_2d else Vec(cos, 0.0, sin) * signs
    side = normalized(cross(axis, travel), cross(axis, Vec(0.0, signs.y, 0.0)))
    return side * handedness_of(mirror)


@equation
def _sway(block: Block) -> None:
    pool, start, count = block.pool, block.start, block.size
    cycles, dt, is_2d = _cycles(block, _SWAY, _SWAY_FREQUENCY), step_seconds(block), pool[DIMS] == 2
    positions, velocities = _vectors(block, c.POSITION), _vectors(block, c.OFFSET_VELOCITY)
    forced, drifts = _vectors(block, c.VELOCITY), _vectors(block, c.DRIFT)
    keys, mirror = ints(pool, c.KEY, start, count), ints(pool, c.MIRROR, start, count)
    for i in range(count):
        side = _sideways(_vec_at(forced, i) + _vec_at(drifts, i), keys[i], mirror[i], is_2d)
        phase, reach = random(keys[i], _SWAY_SALT), cycles.radius[i]
        sin, cos = sin_cos(360.0 * (phase + cycles.angle[i]))
        old_sin = sin_cos(360.0 * (phase + cycles.old_angle[i]))[0]
        widening = (reach - cycles.old_radius[i]) / maximum(dt[i], 1e-9)
        speed = reach * cos * cycles.rate[i] * (360.0 / DEGREES_PER_RADIAN) + widening * sin
        _add_at(positions, i, side * (reach * sin - cycles.old_radius[i] * old_sin), is_2d)
        _add_at(velocities, i, side * speed, is_2d)


@equation
def add_offsets(block: Block) -> None:
    """Move a block of rows by whichever of these any effect has."""
    pool = block.pool
    _drift_along(block, _DRIFT_X, 0)
    _drift_along(block, _DRIFT_Y, 1)
    _drift_along(block, _DRIFT_Z, 2)
    if is_stored(pool, c.OFFSET_VELOCITY):
        for axis in range(pool[DIMS]):
            velocity = column(block, c.OFFSET_VELOCITY + axis)
            for i in range(block.size):
                velocity[i] = 0.0
        if is_stored(pool, c.SPOKE):
            _orbit(block)
        if is_stored(pool, _SWIRL.column):
            _move_about_origins(block)
        if is_stored(pool, c.SWAY):
            _sway(block)
