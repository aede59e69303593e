"""Moves particles about the place where their emitter stood at their birth.

An orbit moves a particle as a magnet does, and leaves its velocity alone. So other forces add to
it, and deflectors stop it.
"""

from typing import NamedTuple

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import f32, i32
from tuftfx.systems.math.vectors import cross, dot, keep_finite, lerp, normalized, sin_cos
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import (
    BLOCK,
    DIMS,
    NOW,
    PoolArray,
    axes,
    floats,
    get,
    get_vec,
    ints,
    is_stored,
    put_vec,
)


class _Orbit(NamedTuple):
    """One particle's orbit. `speed` is in degrees a second, and `life` in seconds."""

    spoke: Vec
    axis: Vec
    radius: float
    end_radius: float
    speed: float
    life: float


@equation
def _acceleration_about(outward: Vec, axis: Vec, radial: float, tangential: float) -> Vec:
    """The radial and tangential accelerations, summed. At the centre itself there are none."""
    normal = normalized(outward, Vec(0.0, 0.0, 0.0))
    return normal * radial + cross(axis, normal) * tangential


@equation
def _rotated(spoke: Vec, axis: Vec, degrees: float) -> Vec:
    """Rodrigues' formula."""
    sin, cos = sin_cos(degrees)
    return spoke * cos + cross(axis, spoke) * sin + axis * (dot(axis, spoke) * (1.0 - cos))


@equation
def _offset_at(orbit: _Orbit, age: float) -> Vec:
    radius = lerp(orbit.radius, orbit.end_radius, minimum(age / maximum(orbit.life, 1e-9), 1.0))
    return _rotated(orbit.spoke, orbit.axis, orbit.speed * age) * radius


@equation
def _accelerate(pool: PoolArray, start: int, count: int) -> None:
    for row in range(start, start + count):
        radial, tangential = get(pool, c.RADIAL, row), get(pool, c.TANGENTIAL, row)
        if radial != 0.0 or tangential != 0.0:
            axis = Vec(0.0, 0.0, 1.0) if pool[DIMS] == 2 else get_vec(pool, c.AXIS, row)
            outward = get_vec(pool, c.POSITION, row) - get_vec(pool, c.ORIGIN, row)
            push = _acceleration_about(outward, axis, radial, tangential)
            velocity = get_vec(pool, c.VELOCITY, row) + push * get(pool, c.DURATION, row)
            put_vec(pool, c.VELOCITY, row, keep_finite(velocity))


@equation
def _circle(pool: PoolArray, start: int, count: int, dt: float) -> None:
    x, y, z = axes(pool, c.POSITION, start, count)
    spoke_x, spoke_y, spoke_z = axes(pool, c.SPOKE, start, count)
    axis_x, axis_y, axis_z = axes(pool, c.AXIS, start, count)
    radius = floats(pool, c.ORBIT_RADIUS, start, count)
    end_radius = floats(pool, c.END_ORBIT_RADIUS, start, count)
    speed, life = floats(pool, c.ORBIT_SPEED, start, count), floats(pool, c.LIFE, start, count)
    born, phase = ints(pool, c.BORN, start, count), floats(pool, c.PHASE, start, count)
    now, is_2d = pool[NOW], pool[DIMS] == 2
    for i in range(count):
        spoke, axis = Vec(spoke_x[i], spoke_y[i], spoke_z[i]), Vec(axis_x[i], axis_y[i], axis_z[i])
        axis = Vec(0.0, 0.0, 1.0) if is_2d else axis
        orbit = _Orbit(spoke, axis, radius[i], end_radius[i], speed[i], life[i])
        steps = f32(i32(now - born[i])) - phase[i]
        # Each end is found as the neighbouring step finds it, so that errors do not build up.
        before, after = maximum(steps - 1.0, 0.0) * dt, steps * dt
        position = Vec(x[i], y[i], z[i])
        moved = keep_finite(position + (_offset_at(orbit, after) - _offset_at(orbit, before)))
        new = moved if (orbit.radius != 0.0) | (orbit.end_radius != 0.0) else position
        x[i], y[i], z[i] = new.x, new.y, 0.0 if is_2d else new.z


@kernel
def move_on_orbits(pool: PoolArray, first: int, last: int, dt: float) -> None:
    """Apply radial and tangential accelerations, and move each row along its orbit."""
    for start in range(first, last, BLOCK):
        count = minimum(last - start, BLOCK)
        if is_stored(pool, c.RADIAL):
            _accelerate(pool, start, count)
        if is_stored(pool, c.ORBIT_RADIUS):
            _circle(pool, start, count, f32(dt))
