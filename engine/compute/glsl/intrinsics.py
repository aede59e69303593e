"""Lowers the functions that equations call without defining: casts, built-ins and `math`.

Of the primitives, only the scalar ones and `Vec` are here. A shader has no `Lanes`.
"""

import ast
import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

from tuftfx.compute.glsl.operators import all_constant, binary, call, min_or_max, truth
from tuftfx.compute.glsl.values import (
    BOOL,
    DOUBLE,
    DVEC,
    ELEMENT_TYPE,
    FLOAT,
    FLOAT_TYPES,
    INT,
    INTEGER_TYPES,
    LONG,
    UINT,
    VEC,
    Code,
    UntranslatableError,
    Value,
    convert,
    promoted,
    text,
    type_of,
)
from tuftfx.systems.kernels import primitives, types


class Range(NamedTuple):
    """What `range(...)` gives. Its bounds may be `Code`, but its step is a constant."""

    start: Value
    stop: Value
    step: int


def _to_int(value: Value) -> Value:
    """`int` and `i64` in our own equations, where 32 bits are enough."""
    if type_of(value) is UINT:
        raise UntranslatableError("GLSL has no 64-bit integers to widen a u32 into")
    if all_constant(value):
        return int(value)
    if value.type in FLOAT_TYPES:  # GLSL leaves an overflow undefined
        value = min_or_max("minimum", min_or_max("maximum", value, -(2**30)), 2**30)
    return convert(value, INT)


def _builtin_min_or_max(name: str, *values: Value) -> Value:
    return reduce(partial(min_or_max, name), [convert(v, promoted(*values)) for v in values])


def _float_call(name: str, *values: Value) -> Code:
    """Call a GLSL function of floats. Integers become float64, as in Python."""
    ty = promoted(*values)
    if ty in ELEMENT_TYPE:
        raise UntranslatableError(f"{name} takes numbers, not a Vec")
    return call(name, DOUBLE if ty in INTEGER_TYPES else ty, *values)


def _vector(x: Value, y: Value, z: Value) -> Code:
    ty = DVEC if DOUBLE in map(type_of, (x, y, z)) else VEC
    return Code(f"{ty.value}({', '.join(text(v, ELEMENT_TYPE[ty]) for v in (x, y, z))})", ty)


def _absolute(value: Value) -> Value:
    if all_constant(value):
        return abs(value)
    ty = INT if value.type in (BOOL, UINT) else value.type
    return call("long_abs" if ty is LONG else "abs", ty, value)


def _rounding(to_integer: Callable[[Value], Value]) -> dict[Any, Callable[[Value], Value]]:
    """The functions that round a float to an integer, each ending with `to_integer`."""

    def rounder(name: str) -> Callable[[Value], Value]:
        return lambda x: to_integer(x if type_of(x) in INTEGER_TYPES else _float_call(name, x))

    names = {math.floor: "floor", math.ceil: "ceil", round: "roundEven"}
    return {int: to_integer, math.trunc: to_integer} | {f: rounder(n) for f, n in names.items()}


def _range(*bounds: Value) -> Range:
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    if not isinstance(step, int) or not step:
        raise UntranslatableError("a range's step must be a constant, and not 0")
    return Range(start, stop, step)


def _as_tuple(items: Value) -> tuple[Value, ...]:
    if not isinstance(items, tuple) or isinstance(items, Range) or hasattr(items, "get_item"):
        raise UntranslatableError("it needs a tuple")
    return items


_MATH = "sin cos tan asin acos atan atan2 tanh sqrt exp log hypot copysign radians degrees"

INTRINSICS: dict[Any, Callable[..., Value]] = {
    types.f32: partial(convert, ty=FLOAT),
    types.f64: partial(convert, ty=DOUBLE),
    types.i32: partial(convert, ty=INT),
    types.u32: partial(convert, ty=UINT),
    types.index: partial(convert, ty=INT),
    types.i64: _to_int,
    float: partial(convert, ty=DOUBLE),
    bool: truth,
    abs: _absolute,
    min: partial(_builtin_min_or_max, "minimum"),
    max: partial(_builtin_min_or_max, "maximum"),
    pow: partial(binary, ast.Pow),
    range: _range,
    len: lambda seq: seq.get_length() if hasattr(seq, "get_length") else len(_as_tuple(seq)),
    enumerate: lambda items: tuple(enumerate(_as_tuple(items))),
    zip: lambda *each, strict=False: tuple(zip(*map(_as_tuple, each), strict=strict)),
    divmod: lambda a, b: (binary(ast.FloorDiv, a, b), binary(ast.Mod, a, b)),
    primitives.Vec: _vector,
    primitives.minimum: partial(min_or_max, "minimum"),
    primitives.maximum: partial(min_or_max, "maximum"),
    primitives.floor: partial(_float_call, "floor"),
    primitives.float_from_bits: lambda bits: Code(f"intBitsToFloat({text(bits, INT)})", FLOAT),
    primitives.bits_from_float: lambda value: Code(f"floatBitsToInt({text(value, FLOAT)})", INT),
    primitives.wrapping_product: lambda a, b: Code(f"({text(a, UINT)} * {text(b, UINT)})", UINT),
    primitives.copy_record: lambda record: record,
    primitives.prefetch: lambda array, index: None,
    **_rounding(_to_int),
    math.fabs: partial(_float_call, "abs"),
    math.pow: partial(_float_call, "power"),
    **{getattr(math, name): partial(_float_call, f"math_{name}") for name in _MATH.split()},
}
"""The lowering of each Python function. What GLSL lacks is defined in the `.glsl` files."""

USER_INTRINSICS = INTRINSICS | _rounding(partial(convert, ty=LONG))
"""The same for a user's formula, whose integers have 64 bits."""
