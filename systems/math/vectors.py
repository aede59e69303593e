"""Small equations on numbers and vectors. Each keeps the precision of its arguments."""

import math
from typing import Annotated, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor, maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f32, f64, i32

VEC = np.dtype([("x", "f4"), ("y", "f4"), ("z", "f4")])
VEC64 = np.dtype([("x", "f8"), ("y", "f8"), ("z", "f8")])
VecRows: TypeAlias = Annotated[Array, ArrayType(VEC, 2)]

GOLDEN = (math.sqrt(5) - 1) / 2
"""The golden ratio less 1. Its multiples, modulo 1, spread evenly however few are taken."""

DEGREES_PER_RADIAN = f32(180 / math.pi)

SNAP = 1e-6
"""A tolerance: a number of steps or births this near an integer counts as that integer."""

_Number = TypeVar("_Number")
_FloatOrVec = TypeVar("_FloatOrVec", float, Vec)


def axes_of(field: Array) -> Array:
    """A writable (n, 3) view of a field of VEC or VEC64 values."""
    return field[..., None].view(field.dtype["x"])


def unit_vectors(vectors: Array, fallback: ArrayLike = 0) -> Array:
    """Normalise each vector of a numpy array. One with no direction becomes `fallback`."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.where(lengths > 0, vectors / np.where(lengths > 0, lengths, 1), fallback)


@equation
def clamp(value: _Number, low: float, high: float) -> _Number:
    """Limit `value` to the range from `low` to `high`. NaN becomes `low`."""
    return minimum(maximum(value, low), high)


@equation
def lerp(a: _FloatOrVec, b: _FloatOrVec, t: float) -> _FloatOrVec:
    """Interpolate linearly, from `a` at t = 0 to `b` at t = 1."""
    return a + (b - a) * t


@equation
def ceiling(value: float) -> float:
    return -floor(-value)


@equation
def sin_cos(degrees: float) -> tuple[float, float]:
    """The sine and cosine in float32: exact at right angles, and the same on every platform."""
    quarters = floor(degrees * (1.0 / 90.0) + 0.5)
    x = clamp(degrees - quarters * 90.0, -46.0, 46.0) * 0.017453292519943295
    xx = x * x
    sin = x + x * xx * (-1.6666654611e-1 + xx * (8.3321608736e-3 - xx * 1.9515295891e-4))
    cos = 1.0 + xx * (-0.5 + xx * (4.16666457e-2 + xx * (-1.38873163e-3 + xx * 2.44331571e-5)))
    quadrant = i32(clamp(quarters - 4.0 * floor(quarters * 0.25), 0.0, 3.0))
    if quadrant & 1:
        sin, cos = cos, -sin
    if quadrant & 2:
        sin, cos = -sin, -cos
    return sin, cos


@equation
def read_vec(record: Record) -> Vec:
    """Load a table's VEC or VEC64 field."""
    return Vec(record.x, record.y, record.z)


@equation
def write_vec(record: Record, v: Vec) -> None:
    record.x, record.y, record.z = v.x, v.y, v.z


@equation
def to_float64(v: Vec) -> Vec:
    return Vec(f64(v.x), f64(v.y), f64(v.z))


@equation
def to_float32(v: Vec) -> Vec:
    return Vec(f32(v.x), f32(v.y), f32(v.z))


@equation
def same(a: Vec, b: Vec) -> bool:
    """Whether two vectors are exactly equal."""
    return (a.x == b.x) & (a.y == b.y) & (a.z == b.z)


@equation
def dot(a: Vec, b: Vec) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@equation
def cross(a: Vec, b: Vec) -> Vec:
    return Vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@equation
def length(v: Vec) -> float:
    return math.sqrt(dot(v, v))


@equation
def largest_axis(v: Vec) -> float:
    """The greatest magnitude of any component: the infinity norm."""
    return maximum(maximum(abs(v.x), abs(v.y)), abs(v.z))


@equation
def smallest_axis(v: Vec, dims: int) -> float:
    """The least magnitude along any of the world's axes."""
    return minimum(minimum(abs(v.x), abs(v.y)), abs(v.z if dims == 3 else v.x))


@equation
def absolute(v: Vec) -> Vec:
    return maximum(v, -v)


@equation
def box_gap(low: Vec, high: Vec, other_low: Vec, other_high: Vec) -> float:
    """The gap between two boxes, on the axis that parts them most. An overlap is negative."""
    gaps = maximum(low - other_high, other_low - high)
    return maximum(maximum(gaps.x, gaps.y), gaps.z)


@equation
def normalized(v: Vec, fallback: Vec) -> Vec:
    """`v` at length 1, or `fallback` if it has no direction."""
    size = length(v)
    return v / size if size > 1e-18 else fallback


@equation
def keep_finite(v: Vec) -> Vec:
    """Clamp each component, so that it is finite and small enough to square in float32."""
    return clamp(v, -1e18, 1e18)


@equation
def perpendicular(v: Vec) -> Vec:
    """A unit vector across the unit vector `v`. It stays in the XY plane if `v` does."""
    if abs(v.z) < 0.9:
        return normalized(Vec(-v.y, v.x, 0.0), v)
    return normalized(Vec(v.z, 0.0, -v.x), v)


@equation
def rotated_about(v: Vec, axis: Vec, degrees: float) -> Vec:
    """Turn `v` about a unit axis, by Rodrigues' formula."""
    sin, cos = sin_cos(degrees)
    return v * cos + cross(axis, v) * sin + axis * (dot(axis, v) * (1.0 - cos))


@equation
def forward_axis(dims: int) -> Vec:
    """The way that an unrotated entity faces: +X in 2D, and +Z in 3D."""
    return Vec(1.0, 0.0, 0.0) if dims == 2 else Vec(0.0, 0.0, 1.0)
