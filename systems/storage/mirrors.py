"""Reads the MIRROR column, which says how a negative scale has mirrored each particle.

Positions and directions in the pool are already mirrored. Angles and rates of turn are as the
effect gives them, so whatever turns by one multiplies it by the particle's `handedness`.

A *mirror* is an int32 with a bit for each axis that is reversed, and one more that is set if an odd
number are. It is 0 for no mirror, and two compose by exclusive or. In 2D, Z is never reversed.
"""

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import f32, i32
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import Pool, PoolArray, get_int

_X, _Y, _Z, _ODD = range(4)

UNMIRRORED, FLIPPED_X = (1.0, 1.0, 1.0), (-1.0, 1.0, 1.0)
"""The signs of two mirrors, as Python gives them."""


@equation
def mirror_of_scale(scale: Vec, dims: int) -> int:
    """The mirror that reverses each axis whose scale is negative."""
    x, y, z = i32(scale.x < 0.0), i32(scale.y < 0.0), i32((scale.z < 0.0) & (dims == 3))
    return i32(x << _X | y << _Y | z << _Z | (x ^ y ^ z) << _ODD)


@equation
def _sign(mirror: int, bit: int) -> float:
    return 1.0 - 2.0 * f32(i32(mirror >> bit & 1))


@equation
def signs_of(mirror: int) -> Vec:
    """-1 for each axis that is reversed, and 1 for the others. Multiply a vector by it."""
    return Vec(_sign(mirror, _X), _sign(mirror, _Y), _sign(mirror, _Z))


@equation
def handedness_of(mirror: int) -> float:
    """-1 if a mirror makes things turn the other way, and otherwise 1."""
    return _sign(mirror, _ODD)


@equation
def handedness(pool: PoolArray, row: int) -> float:
    """-1 for a particle that turns the other way, and otherwise 1."""
    return handedness_of(get_int(pool, c.MIRROR, row))


@equation
def mirror_signs(pool: PoolArray, row: int) -> Vec:
    """What a particle multiplies a vector by that its effect gives in the world's axes."""
    return signs_of(get_int(pool, c.MIRROR, row))


@equation
def mirrored_acceleration(acceleration: Vec, mirror: int) -> Vec:
    """An effect's own acceleration in a mirror. Its Y is mostly weight or lift, so that stays."""
    signs = signs_of(mirror)
    return acceleration * Vec(signs.x, 1.0, signs.z) + 0.0  # the sum makes -0.0 into 0.0


@equation
def image_signs(pool: PoolArray, row: int) -> tuple[float, float]:
    """-1 if a particle's upright image is flipped across, and -1 if it is flipped upside down."""
    mirror = get_int(pool, c.MIRROR, row)
    return handedness_of(mirror) * _sign(mirror, _Y), _sign(mirror, _Y)


def store_mirrors(pool: Pool) -> None:
    """Let mirrored particles into a pool. It is for good, as their children can outlive them."""
    if not pool.is_stored(c.MIRROR):
        pool.store(c.MIRROR, *range(c.ACCELERATION, c.ACCELERATION + pool.dims, 2))
