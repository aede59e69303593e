"""The compiler's intrinsics: `Vec`, the SIMD type `Lanes`, and operations that numba lacks.

Each is defined here in Python, which says what it means. `compiler/lowering.py` emits the same as
LLVM instructions, and `compute/glsl/intrinsics.py` emits those that shaders need as GLSL.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from tuftfx.systems.kernels.types import Array


@dataclass(frozen=True, slots=True)
class Vec:
    """A vector of three floats: float64 if any that it is made from is, else float32.

    A scalar operand never widens it. Products and quotients of two vectors go axis by axis.
    """

    x: float
    y: float
    z: float

    def _elementwise(self, operate: Callable[[Any, Any], float], other: Vec | float) -> Vec:
        right = other if isinstance(other, Vec) else Vec(other, other, other)
        return Vec(operate(self.x, right.x), operate(self.y, right.y), operate(self.z, right.z))

    def __add__(self, other: Vec | float) -> Vec:
        return self._elementwise(operator.add, other)

    def __sub__(self, other: Vec | float) -> Vec:
        return self._elementwise(operator.sub, other)

    def __rsub__(self, other: float) -> Vec:
        return -self + other

    def __neg__(self) -> Vec:
        return self * -1.0

    def __mul__(self, other: Vec | float) -> Vec:
        return self._elementwise(operator.mul, other)

    def __truediv__(self, other: Vec | float) -> Vec:
        return self._elementwise(operator.truediv, other)

    def __rtruediv__(self, other: float) -> Vec:
        return Vec(other, other, other) / self


LANES = 8
Lanes: TypeAlias = Any
"""Eight float32 or int32 values in one register, for rows of pixels too short to auto-vectorise.

Operators work lane by lane and broadcast a scalar to all eight. `>>` shifts zeros in, and a
comparison gives a mask: -1 where it holds, else 0.
"""

_Number = TypeVar("_Number")


def minimum(value: _Number, limit: Any) -> _Number:
    """The smaller of the two, in the type of `value`. A NaN `value` gives `limit`."""
    return cast(_Number, np.fmin(cast(Any, value), limit))


def maximum(value: _Number, limit: Any) -> _Number:
    """The larger of the two, in the type of `value`. A NaN `value` gives `limit`."""
    return cast(_Number, np.fmax(cast(Any, value), limit))


def floor(value: _Number) -> _Number:
    """Round down, staying a float."""
    return cast(_Number, np.floor(cast(Any, value)))


def float_from_bits(bits: int) -> float:
    """Reinterpret an int32 as a float32."""
    return float(np.int32(bits).view(np.float32))


def bits_from_float(value: float) -> int:
    """Reinterpret a float32 as an int32."""
    return int(np.float32(value).view(np.int32))


def trailing_zeros(bits: int) -> int:
    """The position of the lowest set bit of an int64."""
    return (bits & -bits).bit_length() - 1


def wrapping_product(a: int, b: int) -> int:
    """Multiply uint32 values modulo 2^32. A plain product has 64 bits, and is a third as fast."""
    return cast(int, np.multiply(a, b, dtype=np.uint32))


def copy_record(record: Any) -> Any:
    """Copy a record into registers, or else a loop that writes to arrays keeps reloading it."""
    return record.copy()


def int_view(array: Array, start: int, count: int) -> Array:
    """View part of an array of 32-bit values as int32. Unlike a slice, it is not clipped."""
    return array[start : start + count].view(np.int32)


def float_view(array: Array, start: int, count: int) -> Array:
    """Like `int_view`, as float32."""
    return array[start : start + count].view(np.float32)


def lane_numbers() -> Lanes:
    """Each lane's own index, 0 to 7, as int32."""
    return np.arange(LANES, dtype=np.int32)


def to_floats(lanes: Lanes) -> Lanes:
    return lanes.astype(np.float32)


def to_ints(lanes: Lanes) -> Lanes:
    """Truncate each lane. The caller clamps first: a value outside int32 has no defined result."""
    return lanes.astype(np.int32)


def lanes_from_bits(lanes: Lanes) -> Lanes:
    """Reinterpret int32 lanes as float32."""
    return lanes.view(np.float32)


def bits_from_lanes(lanes: Lanes) -> Lanes:
    """Reinterpret float32 lanes as int32."""
    return lanes.view(np.int32)


def select(mask: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """Lanes from `chosen` where the mask is set, and from `otherwise` elsewhere."""
    return np.where(mask != 0, chosen, otherwise)


def load(array: Array, start: int) -> Lanes:
    """Eight consecutive int32 elements, from any alignment."""
    return array[start : start + LANES].copy()


def store(array: Array, start: int, lanes: Lanes) -> None:
    array[start : start + LANES] = lanes


def load_masked(array: Array, start: int, mask: Lanes) -> Lanes:
    """Like `load`, but a lane whose mask is 0 reads no memory, and is 0."""
    lanes = np.zeros(LANES, array.dtype)
    lanes[mask != 0] = array[start + np.flatnonzero(mask)]
    return lanes


def store_masked(array: Array, start: int, mask: Lanes, lanes: Lanes) -> None:
    """Like `store`, but a lane whose mask is 0 writes no memory."""
    array[start + np.flatnonzero(mask)] = lanes[mask != 0]


def gather(array: Array, indices: Lanes) -> Lanes:
    """The int32 element at each lane's index."""
    return array[indices]


def gather_listed(array: Array, indices: Array, start: int) -> Lanes:
    """The int32 elements at eight consecutive `indices`, which are cheapest to read from memory."""
    return array[indices[start : start + LANES]]


def gather_pairs(array: Array, indices: Array, start: int) -> tuple[Lanes, Lanes]:
    """What `gather_listed` gives, and the element after each of those, with one read for both."""
    listed = indices[start : start + LANES]
    return array[listed], array[listed + 1]


def permute(lanes: Lanes, indices: Lanes) -> Lanes:
    """Shuffle lanes: lane i of the result is lane `indices[i]`, which is from 0 to 7."""
    return lanes[indices]


def mask_bits(mask: Lanes) -> int:
    """One bit for each lane that is set, lane 0 lowest."""
    return int(np.packbits(mask != 0, bitorder="little")[0])


def scale_bytes(pixels: Lanes, factors: Lanes) -> Lanes:
    """Each of the 32 bytes times its factor over 255, rounded to nearest."""
    product = pixels.view(np.uint8).astype(np.int32) * factors.view(np.uint8)
    return ((product + 127) // 255).astype(np.uint8).view(np.int32)


def add_bytes(pixels: Lanes, others: Lanes) -> Lanes:
    """Add each of the 32 bytes, saturating at 255."""
    total = pixels.view(np.uint8).astype(np.int32) + others.view(np.uint8)
    return np.minimum(total, 255).astype(np.uint8).view(np.int32)


def scale_shorts(lanes: Lanes, factors: Lanes) -> Lanes:
    """Each of the 16 unsigned 16-bit values times its factor over 65536, rounded down."""
    product = lanes.view(np.uint16).astype(np.uint32) * factors.view(np.uint16)
    return (product >> 16).astype(np.uint16).view(np.int32)


def add_shorts(lanes: Lanes, others: Lanes) -> Lanes:
    """Add each of the 16 unsigned 16-bit values, saturating at 65535."""
    total = lanes.view(np.uint16).astype(np.int32) + others.view(np.uint16)
    return np.minimum(total, 65535).astype(np.uint16).view(np.int32)


def prefetch(array: Array, position: int) -> None:
    """Hint that an element will be needed. It may lie outside the array."""


def _shuffle_bytes(lanes: Lanes, *order: int) -> Lanes:
    return lanes.view(np.uint8).reshape(LANES, 4)[:, order].ravel().view(np.int32)


def spread_top_byte(pixels: Lanes) -> Lanes:
    """Each lane's highest byte, copied into all four."""
    return _shuffle_bytes(pixels, 3, 3, 3, 3)


def widen_even_bytes(pixels: Lanes) -> Lanes:
    """Bytes 0 and 2 of each lane as two 16-bit values, scaled so that 255 becomes 65535."""
    return _shuffle_bytes(pixels, 0, 0, 2, 2)


def widen_odd_bytes(pixels: Lanes) -> Lanes:
    """Like `widen_even_bytes`, for bytes 1 and 3."""
    return _shuffle_bytes(pixels, 1, 1, 3, 3)


def spread_low_short(lanes: Lanes) -> Lanes:
    """Each lane's low 16 bits, copied into both halves."""
    return _shuffle_bytes(lanes, 0, 1, 0, 1)


def spread_high_short(lanes: Lanes) -> Lanes:
    """Each lane's high 16 bits, copied into both halves."""
    return _shuffle_bytes(lanes, 2, 3, 2, 3)
