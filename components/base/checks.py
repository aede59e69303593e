"""Checks for plain fields: numbers, vectors, colours, names and arrays.

A check takes what the user gave, and returns it in its stored form. Or it raises `TypeError` or
`ValueError` with a message that reads on from the field's name, such as "must be a number".
Functions that return a `Check` make one. The aliases at the end declare the commonest fields.
"""

import functools
import math
import numbers
from collections.abc import Sequence
from typing import Annotated, Any, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.components.base.data import Check
from tuftfx.components.base.errors import suggestion
from tuftfx.components.vector import Vector, Vectors

MAX_MAGNITUDE = 1e18
"""No number may be larger, so that the product of two stays finite in float32."""

MAX_PARTICLES = 16_000_000
"""The most particles that one world can hold."""

VectorLike: TypeAlias = Sequence[float] | pygame.Vector2 | pygame.Vector3 | NDArray[Any]
ColorLike: TypeAlias = str | int | Sequence[float] | pygame.Color
RGBA: TypeAlias = tuple[int, int, int, int]

PLAIN_NUMBERS, PLAIN_PAIRS = {float, int}, {tuple, list, Vector, pygame.Vector2}
_SEQUENCES = (tuple, list, range, pygame.Vector2, pygame.Vector3)
_RECTS = (pygame.Rect, getattr(pygame, "FRect", pygame.Rect))


def is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def is_sequence(value: Any) -> bool:
    return isinstance(value, _SEQUENCES) or (isinstance(value, np.ndarray) and value.ndim > 0)


def is_rect(value: Any) -> bool:
    return isinstance(value, _RECTS)


def center_and_size(rect: Any) -> tuple[tuple[float, float], tuple[float, float]]:
    """A Rect's exact centre and size. Its own `center` is rounded, and its size can be negative."""
    return (rect.x + rect.w / 2, rect.y + rect.h / 2), (abs(rect.w), abs(rect.h))


def number(value: Any) -> float:
    """A finite number, within `MAX_MAGNITUDE` of zero."""
    if type(value) not in (float, int) and not is_number(value):
        raise TypeError(f"must be a number, not {value!r}")
    if not -MAX_MAGNITUDE <= value <= MAX_MAGNITUDE:
        raise ValueError(f"must be a finite number within {MAX_MAGNITUDE:g} of zero, not {value!r}")
    return float(value)


def within(low: float, high: float = MAX_MAGNITUDE) -> Check:
    """A number from `low` to `high`."""

    def check(value: Any) -> float:
        if type(value) is float and low <= value <= high <= MAX_MAGNITUDE:
            return value
        if not low <= number(value) <= high:
            allowed = f"at least {low:g}" if high == MAX_MAGNITUDE else f"from {low:g} to {high:g}"
            raise ValueError(f"must be {allowed}, not {value!r}")
        return float(value)

    return with_limits(check, low, high)


def with_limits(check: Check, low: float, high: float) -> Check:
    """Note the least and the greatest number that a check takes, for the editor."""
    vars(check)["limits"] = (low, high)
    return check


def wrapping(inner: Check, check: Check) -> Check:
    """Note that a check leaves each value to another, whose limits and names then apply."""
    vars(check)["inner"] = inner
    return check


non_negative = within(0)
fraction = within(0, 1)


def positive(value: Any) -> float:
    """A length that can be divided by, in float32."""
    if number(value) < 1 / MAX_MAGNITUDE:
        raise ValueError(f"must be greater than zero, not {value!r}")
    return float(value)


def extent(value: Any) -> float:
    """The size of a shape that points are measured against."""
    if not 1e-9 <= number(value) <= 1e9:
        raise ValueError(f"must be greater than zero, from 1e-9 to 1e9, not {value!r}")
    return float(value)


def integer(low: int, high: int) -> Check:
    """An integer from `low` to `high`. A float with no fraction will do."""

    def check(value: Any) -> int:
        if type(value) is int and low <= value <= high:
            return value
        exact = isinstance(value, numbers.Integral) and not isinstance(value, bool)
        if not exact and not number(value).is_integer():
            raise ValueError(f"must be a whole number, not {value!r}")
        if not low <= value <= high:
            raise ValueError(f"must be from {low:,} to {high:,}, not {value!r}")
        return int(value)

    return with_limits(check, low, high)


with_limits(positive, 1 / MAX_MAGNITUDE, MAX_MAGNITUDE)
with_limits(extent, 1e-9, 1e9)


particle_count = integer(0, MAX_PARTICLES)
any_seed = integer(-(2**63), 2**64 - 1)


def flag(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_ | int) or value not in (0, 1):
        raise TypeError(f"must be True or False, not {value!r}")
    return bool(value)


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"must be a string, not {value!r}")
    return value


def one_of(*names: str) -> Check:
    """One of some strings."""

    def check(value: Any) -> str:
        if text(value) not in names:
            allowed = ", ".join(map(repr, names))
            raise ValueError(f"must be one of {allowed}, not {value!r}{suggestion(value, names)}")
        return str(value)

    vars(check)["names"] = names  # for the schema
    return check


def instance_of(kind: type, description: str) -> Check:
    """An instance of `kind`. Errors say that it must be `description`."""

    def check(value: Any) -> Any:
        if not isinstance(value, kind):
            raise TypeError(f"must be {description}, not {value!r}")
        return value

    return check


def in_units(unit: str, check: Check) -> Check:
    """`check`, for a field that has a unit, such as "units" or "s". `scaled` goes by that."""
    with_unit = functools.partial(check)
    vars(with_unit)["unit"] = unit
    return wrapping(check, with_unit)


def optional(check: Check) -> Check:
    return wrapping(check, lambda value: None if value is None else check(value))


def several(check: Check, max_items: int | None = None) -> Check:
    """One item or a collection of them, stored as a tuple."""

    def check_all(value: Any) -> tuple[Any, ...]:
        items = value if isinstance(value, tuple | list) else () if value is None else (value,)
        if max_items is not None and len(items) > max_items:
            raise ValueError(f"can hold at most {max_items}, not {len(items)}")
        return tuple(map(check, items))

    return check_all


def pair(check: Check, form: str) -> Check:
    """Exactly two values. `form` says how to write them, such as "(x, y)"."""

    def check_both(value: Any) -> tuple[Any, Any]:
        if not is_sequence(value) or len(value) != 2:
            raise ValueError(f"must be {form}, not {value!r}")
        return check(value[0]), check(value[1])

    return wrapping(check, check_both)


def vector(value: Any) -> Vector:
    """Two or three numbers."""
    if type(value) in PLAIN_PAIRS and len(value) == 2:  # a game passes dozens of these in a frame
        x, y = value
        is_plain = type(x) in PLAIN_NUMBERS and type(y) in PLAIN_NUMBERS
        if is_plain and abs(x) <= MAX_MAGNITUDE >= abs(y):
            return Vector((x * 1.0, y * 1.0))
    if type(value) is not tuple and not is_sequence(value):
        raise TypeError(f"must be a vector such as (x, y) or (x, y, z), not {value!r}")
    if len(value) not in (2, 3):
        raise ValueError(f"must have 2 or 3 axes, not {len(value)}: {value!r}")
    return Vector(map(number, value))


def direction(value: Any) -> Vector:
    """A vector of length 1."""
    axes = vector(value)
    length = math.hypot(*axes)
    if length == 0:
        raise ValueError("must point somewhere, but has length zero")
    # Dividing again could change the last bit, and a saved direction must load as it was.
    return axes if abs(length - 1) < 1e-15 else Vector(axis / length for axis in axes)


def number_or_vector(check: Check) -> Check:
    return lambda value: Vector(map(check, vector(value))) if is_sequence(value) else check(value)


def in_3d(axes: Sequence[float], missing: float = 0.0) -> tuple[float, ...]:
    """A vector with three axes. A 2D one gets `missing` as its z."""
    return tuple(axes) if len(axes) == 3 else (axes[0], axes[1], missing)


def color(value: Any) -> RGBA:
    """Anything that `pygame.Color` takes, or 3 or 4 channels from 0 to 255."""
    if is_sequence(value):
        return _channels(value)
    if not isinstance(value, str | int | pygame.Color) or isinstance(value, bool):
        raise TypeError(f"must be a colour, not {value!r}")
    try:
        known = pygame.Color(value)
    except (ValueError, OverflowError):
        hint = suggestion(value, pygame.colordict.THECOLORS)
        raise ValueError(f"{value!r} is not a colour{hint}") from None
    return (known.r, known.g, known.b, known.a)


def _is_byte(value: Any) -> bool:
    return type(value) is int and 0 <= value <= 255


def _channels(value: Sequence[Any]) -> RGBA:
    if type(value) is tuple and len(value) == 4 and all(map(_is_byte, value)):
        return value  # its stored form, as every key of a gradient that is copied has
    if any(isinstance(part, str | pygame.Color) or is_sequence(part) for part in value):
        ways = "fx.between(a, b), fx.choice(a, b, c) or fx.Gradient(a, b, c)"
        raise TypeError(f"must be one colour, not {value!r}; for several, use {ways}")
    if len(value) not in (3, 4):
        raise ValueError(f"a colour has 3 or 4 channels, not {value!r}")
    channels = [within(0, 255)(channel) for channel in value]
    if max(channels) <= 1 and not all(isinstance(c, numbers.Integral) for c in value):
        scaled = tuple(round(channel * 255) for channel in channels)
        raise ValueError(f"channels run from 0 to 255, not 0 to 1: write {scaled} for {value!r}")
    if len(channels) == 4 and 0 < channels[3] < 1:
        raise ValueError(f"alpha runs from 0 to 255, not 0 to 1: write {round(channels[3] * 255)}")
    red, green, blue, alpha = (*map(round, channels), 255)[:4]
    return (red, green, blue, alpha)


def colors(value: Any) -> NDArray[np.uint8]:
    """A list of colours, or an array of their channels, as rows of RGBA."""
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "iuf":
        value = np.array([color(item) for item in value])
    array = float_array(value)
    if array.shape[1:] not in ((3,), (4,)) or array.min() < 0 or array.max() > 255:
        raise ValueError("an array must have 3 or 4 channels in each row, from 0 to 255")
    if value.dtype.kind == "f" and array.max() <= 1:
        raise ValueError("channels run from 0 to 255, not 0 to 1: multiply the array by 255")
    rgba = np.pad(array, ((0, 0), (0, 4 - array.shape[1])), constant_values=255)
    return read_only(np.rint(rgba).astype(np.uint8))


def float_array(value: Any) -> NDArray[np.float32]:
    """An array of finite numbers, as a read-only copy that nothing can change after its check."""
    try:
        array = np.array(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise TypeError("must be an array of numbers, with rows of one length") from None
    bad = np.argwhere(~(np.abs(np.atleast_1d(array)) <= MAX_MAGNITUDE))
    if len(bad):
        raise ValueError(f"must be finite, but row {bad[0][0]} is not")
    return read_only(array.astype(np.float32))


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A copy whose memory is a bytes object, which numpy will never make writable."""
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def vectors(min_count: int = 1) -> Check:
    """At least `min_count` points, with shape (n, 2) or (n, 3)."""

    def check(value: Any) -> Vectors:
        array = float_array(value)
        if array.ndim and len(array) < min_count:
            plural = "s" * (min_count > 1)
            raise ValueError(f"needs at least {min_count} point{plural}, not {len(array)}")
        if array.ndim != 2 or array.shape[1] not in (2, 3):
            raise ValueError(f"must have shape (n, 2) or (n, 3), not {array.shape}")
        return array.view(Vectors)

    return check


Flag = Annotated[bool, flag]
Number = Annotated[float, number]
NonNegative = Annotated[float, non_negative]
Length = Annotated[float, in_units("units", non_negative)]
Fraction = Annotated[float, fraction]
Extent = Annotated[float, in_units("units", extent)]
OptionalText = Annotated[str | None, optional(text)]
