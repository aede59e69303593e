"""Random numbers as hashes, so that they have no state and no order to keep.

A *key* is a hash of the world's seed, a source and a birth number. Each use of a key has its
own *salt*, so adding a use never changes another.
"""

import hashlib
import math
import zlib

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, bits_from_float, maximum, wrapping_product
from tuftfx.systems.kernels.types import f32, i32, i64, u32
from tuftfx.systems.math.vectors import sin_cos


def salt(use: str) -> int:
    """The salt of a named use. Uses that need several numbers add 1, 2 and so on to it."""
    return zlib.crc32(use.encode()) >> 2


def key_of(*parts: object) -> int:
    """A key from Python values. It hashes their repr, so it is the same in every process."""
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=4).digest()
    return int.from_bytes(digest, "little", signed=True)


@equation
def _scramble(bits: int) -> int:
    """Chris Wellons's lowbias32 permutation."""
    x = u32(bits)
    x = wrapping_product(u32(x ^ (x >> u32(16))), u32(0x7FEB352D))
    x = wrapping_product(u32(x ^ (x >> u32(15))), u32(0x846CA68B))
    return i32(x ^ (x >> u32(16)))


@equation
def derive_key(key: int, number: int) -> int:
    """A new key from a key and an integer, such as a birth number or a tick."""
    return _scramble(_scramble(number) ^ (key + (number >> 32) * 0x61C88647))


@equation
def hash_float(key: int, value: float) -> int:
    """Mix a float32 into the hash `key`, to tell later whether it has changed."""
    return _scramble(key + bits_from_float(value))


@equation
def random_bits(key: int, use: int) -> int:
    """32 random bits, as a uint32. Here and below, `use` is a salt."""
    return u32(_scramble(i32(key + use * 0x61C88647)))  # as 64 bits, a vector would hold half


@equation
def random(key: int, use: int) -> float:
    """A uniform float32 from 0 up to, but not including, 1."""
    return f32(i32(random_bits(key, use) >> u32(8))) * (1.0 / 16777216.0)


@equation
def random_integer(key: int, use: int, low: int, high: int) -> int:
    """A uniform integer from `low` to `high`, both included."""
    return low + ((i64(random_bits(key, use)) * (high - low + 1)) >> 32)


@equation
def random_direction(key: int, use: int, dims: int) -> Vec:
    """A uniform point on the unit circle or sphere. It takes two salts."""
    return direction_at(random(key, use) * 360.0, key, use + 1, dims)


@equation
def direction_at(bearing: float, key: int, use: int, dims: int) -> Vec:
    """A unit vector `bearing` degrees about Z from +X. In 3D its Z is uniform, as on a sphere."""
    sin, cos = sin_cos(bearing)
    z = 0.0 if dims == 2 else random(key, use) * 2.0 - 1.0
    radius = math.sqrt(maximum(1.0 - z * z, 0.0))
    return Vec(cos * radius, sin * radius, z)


@equation
def random_radius(key: int, use: int, dims: int) -> float:
    """The distance from the centre of a point that is uniform in the unit disc or ball."""
    return radius_enclosing(random(key, use), dims)


@equation
def radius_enclosing(fraction: float, dims: int) -> float:
    """The radius within which a fraction of the unit disc or ball lies."""
    return math.sqrt(fraction) if dims == 2 else f32(fraction ** (1.0 / 3.0))
