"""Motion about the place where a particle's emitter stood at its birth.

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
def swirl(outward: Vec, axis: Vec, radial: float, tangential: float) -> Vec:
    """An acceleration. There is none at the centre, where no way is outward."""
    normal = normalized(outward, Vec(0.0, 0.0, 0.0))
    return normal * radial + cross(axis, normal) * tangential


@equation
def turned(spoke: Vec, axis: Vec, degrees: float) -> Vec:
    sin, cos = sin_cos(degrees)
    return spoke * cos + cross(axis, spoke) * sin + axis * (dot(axis, spoke) * (1.0 - cos))


@equation
def _on_orbit(pool: PoolArray, row: int, axis: Vec, age: float) -> Vec:
    share = minimum(age / maximum(get(pool, c.LIFE, row), 1e-9), 1.0)
    radius = lerp(get(pool, c.ORBIT_RADIUS, row), get(pool, c.END_ORBIT_RADIUS, row), share)
    return turned(get_vec(pool, c.SPOKE, row), axis, get(pool, c.ORBIT_SPEED, row) * age) * radius


@kernel
def move_on_orbits(pool: PoolArray, first: int, last: int, dt: float) -> None:
    for row in range(first, last):
        lived, position = get(pool, c.DURATION, row), get_vec(pool, c.POSITION, row)
        axis = Vec(0.0, 0.0, 1.0) if pool[DIMS] == 2 else get_vec(pool, c.AXIS, row)
        radial, tangential = get(pool, c.RADIAL, row), get(pool, c.TANGENTIAL, row)
        if radial != 0.0 or tangential != 0.0:
            push = swirl(position - get_vec(pool, c.ORIGIN, row), axis, radial, tangential)
            put_vec(
                pool, c.VELOCITY, row, keep_finite(get_vec(pool, c.VELOCITY, row) + push * lived)
            )
        if get(pool, c.ORBIT_RADIUS, row) != 0.0 or get(pool, c.END_ORBIT_RADIUS, row) != 0.0:
            steps = f32(ticks_lived(pool, row)) - get(pool, c.PHASE, row)
            # Each end is found as the neighbouring step finds it, so that errors do not build up.
            before, after = maximum(steps - 1.0, 0.0) * f32(dt), steps * f32(dt)
            travel = _on_orbit(pool, row, axis, after) - _on_orbit(pool, row, axis, before)
            put_vec(pool, c.POSITION, row, keep_finite(position + travel))
