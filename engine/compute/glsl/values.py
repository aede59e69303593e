"""The translator's values and types, and the rules that convert between them.

A *value* is what an expression gives during translation: `Code` if only the running shader will
know it, a tuple of values, or else a *constant*, which is any other Python object.

A *static type* is all that the translator knows of a value: the value with each `Code` in it
replaced by its `GlslType`. A constant is its own static type, so code can be specialised for it.
"""

import enum
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from tuftfx.systems.storage.pool import wrap_int32

Value: TypeAlias = Any
StaticType: TypeAlias = Any


class TranslationError(TypeError):
    """Raised for Python that has no GLSL. The message starts with its file and line."""


class UntranslatableError(Exception):
    """The reason for a `TranslationError`, before its line is known."""


class GlslType(enum.Enum):
    """The types of `Code`, in order of rank: where two meet, the later holds both.

    LONG is a 64-bit integer, which GLSL lacks, so it is kept as two halves.
    """

    BOOL, UINT, INT, LONG = "bool", "uint", "int", "uvec2"
    FLOAT, DOUBLE, VEC, DVEC = "float", "double", "vec3", "dvec3"


BOOL, UINT, INT, LONG, FLOAT, DOUBLE, VEC, DVEC = _BY_RANK = tuple(GlslType)
INTEGER_TYPES, FLOAT_TYPES = (BOOL, UINT, INT, LONG), (FLOAT, DOUBLE)
ELEMENT_TYPE = {VEC: FLOAT, DVEC: DOUBLE}


@dataclass(frozen=True)
class Code:
    """A run-time value: a GLSL expression with no side effects.

    Like an SSA value it never changes, so its text can be repeated, or moved to a later line.
    """

    text: str
    type: GlslType


@dataclass(frozen=True)
class Uniform(Code):
    """A value that any function can read. Like a constant it is its own static type, and so it is
    never passed in a variable."""


def is_number(value: Value) -> bool:
    """Whether a value or a static type has a `GlslType`. A vector counts."""
    return isinstance(value, Code | GlslType | int | float | np.number | np.bool_)


def type_of(value: Value) -> GlslType:
    """The GLSL type of a number. A constant int is INT, and a Python float is DOUBLE."""
    match value:
        case Code():
            return value.type
        case GlslType():
            return value
        case bool() | np.bool_():
            return BOOL
        case int() | np.integer():
            return INT
        case np.floating() if value.itemsize == 4:
            return FLOAT
        case float():
            return DOUBLE
    raise UntranslatableError(f"a {type(value).__name__} is not a number")


def promoted(*values: Value) -> GlslType:
    """The type in which an operation on `values` is done.

    As in a kernel, an integer widens float32 to float64, but no scalar widens a vector.
    """
    types = set(map(type_of, values))
    if all(isinstance(v, Code | GlslType) or type_of(v) is INT for v in values) and UINT in types:
        types = {type_of(v) for v in values if isinstance(v, Code | GlslType)}
    ty = max(types, key=_BY_RANK.index)
    return DOUBLE if ty is FLOAT and types & {INT, UINT, LONG} else ty


def convert(value: Value, ty: GlslType) -> Value:
    """Cast a number to `ty`. A constant stays one, unless it is broadcast to a vector."""
    source = type_of(value)
    if source in ELEMENT_TYPE and ty not in ELEMENT_TYPE:
        raise UntranslatableError("a Vec is used where a number is needed")
    if ty in ELEMENT_TYPE and source not in ELEMENT_TYPE:
        return Code(f"{ty.value}({text(value, ELEMENT_TYPE[ty])})", ty)
    if isinstance(value, Code):
        return value if source is ty else Code(_cast(value, ty), ty)
    with np.errstate(over="ignore"):
        return _CAST_CONSTANT[ty](value)


def _cast(value: Code, ty: GlslType) -> str:
    if ty is LONG:
        return f"long_of({text(value, DOUBLE if value.type in FLOAT_TYPES else INT)})"
    if value.type is LONG and ty is BOOL:
        return f"({value.text} != uvec2(0u))"
    if value.type is LONG and ty in FLOAT_TYPES:
        return f"{ty.value}(double_of({value.text}))"
    return f"{ty.value}({value.text})"


def widen_to_int64(value: Value) -> Value:
    """Make an INT a LONG, unless it is a constant that fits 32 bits. Other values are unchanged."""
    if is_number(value) and type_of(value) is INT and convert(value, INT) != value:
        return Code(text(value, LONG), LONG)
    return convert(value, LONG) if isinstance(value, Code) and value.type is INT else value


_CAST_CONSTANT: dict[GlslType, Callable[[Any], Any]] = {
    BOOL: bool,
    UINT: lambda value: int(value) % 2**32,
    INT: lambda value: wrap_int32(int(value)),
    LONG: int,
    FLOAT: np.float32,
    DOUBLE: float,
}


def text(value: Value, ty: GlslType) -> str:
    """The GLSL source of a number, converted to `ty`."""
    value = convert(value, ty)
    if isinstance(value, Code):
        return value.text
    if ty is BOOL:
        return str(value).lower()
    if ty is UINT:
        return f"{value}u"
    if ty is LONG:
        return f"uvec2({value % 2**32}u, {(value >> 32) % 2**32}u)"
    if value == -(2**31) and ty is INT:
        return "int(0x80000000u)"
    if str(value) == "-0.0":
        return f"{ty.value}(MINUS_ZERO)"
    if not math.isfinite(value):
        return f"{ty.value}(uintBitsToFloat({np.float32(value).view(np.uint32):#x}u))"
    digits = str(value) + "lf" * (ty is DOUBLE)
    return f"({digits})" if digits.startswith("-") else digits


def tuple_like(like: tuple[Value, ...], items: Iterable[Value]) -> tuple[Value, ...]:
    """A tuple of `items`, of the same class as `like`, which may be a NamedTuple."""
    return tuple.__new__(type(like), items)


def map_leaves(function: Callable[[Value], Value], value: Value) -> Value:
    """Apply `function` to all but the tuples in a value, keeping their nesting."""
    if isinstance(value, tuple):
        return tuple_like(value, [map_leaves(function, item) for item in value])
    return function(value)


def static_type(value: Value) -> StaticType:
    return map_leaves(lambda leaf: leaf.type if type(leaf) is Code else leaf, value)


def cache_key(static: StaticType) -> object:
    """A dictionary key for a static type, in which 1, 1.0 and True differ."""
    if isinstance(static, tuple):
        return (type(static), *map(cache_key, static))
    return id(static) if isinstance(static, np.ndarray) else (type(static), static)


def join(static: StaticType, value: Value) -> StaticType:
    """The narrowest static type that covers both. Two different constants become a GlslType."""
    if isinstance(static, tuple) and type(value) is type(static):
        if len(value) == len(static):
            return tuple_like(static, map(join, static, value))
    elif type(value) is not Code and cache_key(static) == cache_key(value):
        return static
    elif is_number(static) and is_number(value):
        types = type_of(static), type_of(value)
        if (types[0] in ELEMENT_TYPE) == (types[1] in ELEMENT_TYPE):
            return promoted(*types)
    raise UntranslatableError("it has a different type on each way here")


def variables_in(static: StaticType, value: Value) -> Iterator[tuple[GlslType, Value]]:
    """The type of each GLSL variable that `static` needs, and the part of `value` in it."""
    if isinstance(static, GlslType):
        yield static, value
    elif isinstance(static, tuple):
        for part, item in zip(static, value, strict=True):
            yield from variables_in(part, item)
