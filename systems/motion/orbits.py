"""Moves particles about the place where their emitter stood at their birth.

An orbit moves a particle as a magnet does, and leaves its velocity alone. So other forces add to
it, and deflectors stop it.
"""

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import f32
from tuftfx.systems.math.vectors import cross, dot, keep_finite, lerp, normalized, sin_cos
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import DIMS, PoolArray, get, get_vec, put_vec, ticks_lived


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
def _orbit_offset(pool: PoolArray, row: int, axis: Vec, age: float) -> Vec:
    t = minimum(age / maximum(get(pool, c.LIFE, row), 1e-9), 1.0)
    radius = lerp(get(pool, c.ORBIT_RADIUS, row), get(pool, c.END_ORBIT_RADIUS, row), t)
    return _rotated(get_vec(pool, c.SPOKE, row), axis, get(pool, c.ORBIT_SPEED, row) * age) * radius


@kernel
def move_on_orbits(pool: PoolArray, first: int, last: int, dt: float) -> None:
    """Apply radial and tangential accelerations, and move each row along its orbit."""
    for row in range(first, last):
        lived, position = get(pool, c.DURATION, row), get_vec(pool, c.POSITION, row)
        axis = Vec(0.0, 0.0, 1.0) if pool[DIMS] == 2 else get_vec(pool, c.AXIS, row)
        radial, tangential = get(pool, c.RADIAL, row), get(pool, c.TANGENTIAL, row)
        if radial != 0.0 or tangential != 0.0:
            outward = position - get_vec(pool, c.ORIGIN, row)
            push = _acceleration_about(outward, axis, radial, tangential)
            velocity = get_vec(pool, c.VELOCITY, row) + push * lived
            put_vec(pool, c.VELOCITY, row, keep_finite(velocity))
        if get(pool, c.ORBIT_RADIUS, row) != 0.0 or get(pool, c.END_ORBIT_RADIUS, row) != 0.0:
            steps = f32(ticks_lived(pool, row)) - get(pool, c.PHASE, row)
            # Each end is found as the neighbouring step finds it, so that errors do not build up.
            before, after = maximum(steps - 1.0, 0.0) * f32(dt), steps * f32(dt)
            travel = _orbit_offset(pool, row, axis, after) - _orbit_offset(pool, row, axis, before)
            put_vec(pool, c.POSITION, row, keep_finite(position + travel))
