"""What an expression is worth during translation: `Code`, a constant, or a tuple of these.

A constant is any other Python object. A *template* is a value whose `Code` is replaced by its
`GlslType`, and says what several values have in common.
"""

import enum
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from tuftfx.systems.storage.pool import wrapped

Value: TypeAlias = Any


class TranslationError(TypeError):
    """Python that has no GLSL. The message starts with its file and line."""


class UntranslatableError(Exception):
    """The reason for a `TranslationError`, before its place is known."""


class GlslType(enum.Enum):
    """In order of width: where two meet, the later holds both."""

    BOOL, UINT, INT, LONG = "bool", "uint", "int", "uvec2"
    FLOAT, DOUBLE, VEC, DVEC = "float", "double", "vec3", "dvec3"


BOOL, UINT, INT, LONG, FLOAT, DOUBLE, VEC, DVEC = _KINDS = tuple(GlslType)
WHOLE, REAL = (BOOL, UINT, INT, LONG), (FLOAT, DOUBLE)
AXIS_OF = {VEC: FLOAT, DVEC: DOUBLE}


@dataclass(frozen=True)
class Code:
    """A GLSL expression with no side effects, whose value never changes."""

    text: str
    kind: GlslType


def is_number(value: Value) -> bool:
    return isinstance(value, Code | GlslType | int | float | np.number | np.bool_)


def kind_of(value: Value) -> GlslType:
    match value:
        case Code():
            return value.kind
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


def widest(*values: Value) -> GlslType:
    """As in a kernel: a whole number widens float32, but no scalar widens a vector."""
    kinds = set(map(kind_of, values))
    if all(isinstance(v, Code | GlslType) or kind_of(v) is INT for v in values) and UINT in kinds:
        kinds = {kind_of(v) for v in values if isinstance(v, Code | GlslType)}
    kind = max(kinds, key=_KINDS.index)
    return DOUBLE if kind is FLOAT and kinds & {INT, UINT, LONG} else kind


def converted(value: Value, kind: GlslType) -> Value:
    """A constant stays one, unless it is spread over a vector."""
    have = kind_of(value)
    if have in AXIS_OF and kind not in AXIS_OF:
        raise UntranslatableError("a Vec is used where a number is needed")
    if kind in AXIS_OF and have not in AXIS_OF:
        return Code(f"{kind.value}({text(value, AXIS_OF[kind])})", kind)
    if isinstance(value, Code):
        return value if have is kind else Code(_cast(value, kind), kind)
    with np.errstate(over="ignore"):
        return _CONSTANT[kind](value)


def _cast(value: Code, kind: GlslType) -> str:
    if kind is LONG:
        return f"long_of({text(value, DOUBLE if value.kind in REAL else INT)})"
    if value.kind is LONG and kind is BOOL:
        return f"({value.text} != uvec2(0u))"
    if value.kind is LONG and kind in REAL:
        return f"{kind.value}(double_of({value.text}))"
    return f"{kind.value}({value.text})"


def lengthened(value: Value) -> Value:
    """With 64 bits, if it is a whole number that varies or needs them."""
    if is_number(value) and kind_of(value) is INT and converted(value, INT) != value:
        return Code(text(value, LONG), LONG)
    return converted(value, LONG) if isinstance(value, Code) and value.kind is INT else value


_CONSTANT: dict[GlslType, Callable[[Any], Any]] = {
    BOOL: bool,
    UINT: lambda value: int(value) % 2**32,
    INT: lambda value: wrapped(int(value)),
    LONG: int,
    FLOAT: np.float32,
    DOUBLE: float,
}


def text(value: Value, kind: GlslType) -> str:
    value = converted(value, kind)
    if isinstance(value, Code):
        return value.text
    if kind is BOOL:
        return str(value).lower()
    if kind is UINT:
        return f"{value}u"
    if kind is LONG:
        return f"uvec2({value % 2**32}u, {(value >> 32) % 2**32}u)"
    if value == -(2**31) and kind is INT:
        return "int(0x80000000u)"
    if str(value) == "-0.0":
        return f"{kind.value}(MINUS_ZERO)"
    if not math.isfinite(value):
        return f"{kind.value}(uintBitsToFloat({np.float32(value).view(np.uint32):#x}u))"
    digits = str(value) + "lf" * (kind is DOUBLE)
    return f"({digits})" if digits.startswith("-") else digits


def rebuilt(like: tuple[Any, ...], items: Any) -> tuple[Any, ...]:
    return tuple.__new__(type(like), items)


def mapped(function: Callable[[Value], Value], value: Value) -> Value:
    if isinstance(value, tuple):
        return rebuilt(value, [mapped(function, item) for item in value])
    return function(value)


def template_of(value: Value) -> Value:
    return mapped(lambda leaf: leaf.kind if isinstance(leaf, Code) else leaf, value)


def identity(template: Value) -> Any:
    """A key, in which 1, 1.0 and True differ."""
    if isinstance(template, tuple):
        return (type(template), *map(identity, template))
    return id(template) if isinstance(template, np.ndarray) else (type(template), template)


def joined(template: Value, value: Value) -> Value:
    """The template that holds `value` too."""
    if isinstance(template, tuple) and type(value) is type(template):
        if len(value) == len(template):
            return rebuilt(template, map(joined, template, value))
    elif not isinstance(value, Code) and identity(template) == identity(value):
        return template
    elif is_number(template) and is_number(value):
        kinds = kind_of(template), kind_of(value)
        if (kinds[0] in AXIS_OF) == (kinds[1] in AXIS_OF):
            return widest(*kinds)
    raise UntranslatableError("it has a different type on each way here")


def slots(template: Value, value: Value) -> Iterator[tuple[GlslType, Value]]:
    """The kind of each variable that `template` needs, and what `value` puts in it."""
    if isinstance(template, GlslType):
        yield template, value
    elif isinstance(template, tuple):
        for part, item in zip(template, value, strict=True):
            yield from slots(part, item)
