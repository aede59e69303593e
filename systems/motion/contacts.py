"""What a contact with a deflector does to the parts of a motion that are not in VELOCITY.

Drift bounces as a part of the velocity. An orbit or a sway is only blocked: it goes to and fro, so
a lasting rebound from it would carry the particle away.
"""

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.math.vectors import clamp, dot, largest_axis, length, to_float32
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import (
    PoolArray,
    get,
    get_int,
    get_vec,
    is_stored,
    put,
    put_int,
    put_vec,
    ticks_lived,
)


@equation
def offset_approach(pool: PoolArray, row: int, normal: Vec) -> float:
    """How fast its orbit and its sway take a particle toward a surface."""
    return -dot(normal, get_vec(pool, c.OFFSET_VELOCITY, row))


@equation
def _block_offsets(pool: PoolArray, row: int, normal: Vec) -> bool:
    """Keep an orbit or a sway out of a surface. Says whether it touched none in the last step."""
    velocity = get_vec(pool, c.OFFSET_VELOCITY, row)
    if largest_axis(velocity) == 0.0:  # so that one effect's sway leaves the others' state alone
        return False
    lived, touched = ticks_lived(pool, row), get_int(pool, c.LAST_CONTACT, row)
    blocked = to_float32(normal * maximum(offset_approach(pool, row, normal), 0.0))
    put_vec(pool, c.OFFSET_VELOCITY, row, velocity + blocked)
    put_int(pool, c.LAST_CONTACT, row, lived)
    return touched == 0 or lived > touched + 1


@equation
def _turn_course(pool: PoolArray, row: int, before: Vec, after: Vec, normal: Vec) -> None:
    """Do to a speed curve's heading what a contact did to the velocity, relative to the surface."""
    course = get_vec(pool, c.COURSE, row)
    outward, approach, rebound = dot(normal, course), -dot(before, normal), dot(after, normal)
    sliding, slid = length(before + normal * approach), length(after - normal * rebound)
    along = (course - normal * outward) * (minimum(slid / sliding, 1.0) if sliding > 0.0 else 1.0)
    is_reversed = get(pool, c.CURVE_SPEED, row) < 0.0
    if approach > 0.0 and (outward > 0.0 if is_reversed else outward < 0.0):
        outward *= -minimum(rebound / approach, 1e6)
    put_vec(pool, c.COURSE, row, to_float32(clamp(along + normal * outward, -1e9, 1e9)))


@equation
def _stop_swaying(pool: PoolArray, row: int) -> None:
    if get(pool, c.SWAY, row) != 0.0:
        put(pool, c.SWAY, row, 0.0)
        put_vec(pool, c.OFFSET_VELOCITY, row, Vec(0.0, 0.0, 0.0))


@equation
def follow_contact(
    pool: PoolArray, row: int, before: Vec, after: Vec, normal: Vec, is_pressed: bool
) -> bool:
    """Follow a bounce or a slide, which took the velocity from `before` to `after`.

    `is_pressed` means that forces hold it on the surface. Returns whether an orbit or a sway had
    been free until now, and so may count as a hit.
    """
    if is_pressed or length(after) <= 1e-6 * length(before):
        _stop_swaying(pool, row)
    if is_stored(pool, c.COURSE):
        _turn_course(pool, row, before, after, normal)
    return is_stored(pool, c.OFFSET_VELOCITY) and _block_offsets(pool, row, normal)


@equation
def hold_still(pool: PoolArray, row: int) -> None:
    """Leave a stuck particle no motion of its own in this step."""
    _stop_swaying(pool, row)
    put_vec(pool, c.COURSE, row, Vec(0.0, 0.0, 0.0))
    put_vec(pool, c.DRIFT, row, Vec(0.0, 0.0, 0.0))
    put_vec(pool, c.OFFSET_VELOCITY, row, Vec(0.0, 0.0, 0.0))
