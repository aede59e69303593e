"""The functions that equations have without defining them."""

import ast
import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

from tuftfx.compute.glsl.operators import are_known, binary, call, limit, truth
from tuftfx.compute.glsl.values import (
    AXIS_OF,
    BOOL,
    DOUBLE,
    DVEC,
    FLOAT,
    INT,
    LONG,
    REAL,
    UINT,
    VEC,
    WHOLE,
    Code,
    UntranslatableError,
    Value,
    converted,
    kind_of,
    text,
    widest,
)
from tuftfx.systems.kernels import primitives, types


class Range(NamedTuple):
    start: Value
    stop: Value
    step: int


def _whole(value: Value) -> Value:
    if kind_of(value) is UINT:
        raise UntranslatableError("GLSL has no 64-bit integers to widen a u32 into")
    if are_known(value):
        return int(value)
    if value.kind in REAL:  # GLSL leaves an overflow undefined
        value = limit("minimum", limit("maximum", value, -(2**30)), 2**30)
    return converted(value, INT)


def _extreme(name: str, *values: Value) -> Value:
    return reduce(partial(limit, name), [converted(value, widest(*values)) for value in values])


def _real(name: str, *values: Value) -> Code:
    kind = widest(*values)
    if kind in AXIS_OF:
        raise UntranslatableError(f"{name} takes numbers, not a Vec")
    return call(name, DOUBLE if kind in WHOLE else kind, *values)


def _vector(x: Value, y: Value, z: Value) -> Code:
    kind = DVEC if DOUBLE in map(kind_of, (x, y, z)) else VEC
    return Code(f"{kind.value}({', '.join(text(v, AXIS_OF[kind]) for v in (x, y, z))})", kind)


def _absolute(value: Value) -> Value:
    if are_known(value):
        return abs(value)
    kind = INT if value.kind in (BOOL, UINT) else value.kind
    return call("long_abs" if kind is LONG else "abs", kind, value)


def _rounding(whole: Callable[[Value], Value]) -> dict[Any, Callable[[Value], Value]]:
    def by(name: str) -> Callable[[Value], Value]:
        return lambda value: whole(value if kind_of(value) in WHOLE else _real(name, value))

    names = {math.floor: "floor", math.ceil: "ceil", round: "roundEven"}
    return {int: whole, math.trunc: whole} | {each: by(name) for each, name in names.items()}


def _range(*bounds: Value) -> Range:
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    if not isinstance(step, int) or not step:
        raise UntranslatableError("a range's step must be a constant, and not 0")
    return Range(start, stop, step)


def _plain(items: Value) -> tuple[Value, ...]:
    if not isinstance(items, tuple) or isinstance(items, Range) or hasattr(items, "get_item"):
        raise UntranslatableError("it needs a tuple")
    return items


_PRIMITIVES: dict[str, Callable[..., Value]] = {
    "Vec": _vector,
    "minimum": partial(limit, "minimum"),
    "maximum": partial(limit, "maximum"),
    "floor": partial(_real, "floor"),
    "float_from_bits": lambda bits: Code(f"intBitsToFloat({text(bits, INT)})", FLOAT),
    "bits_from_float": lambda value: Code(f"floatBitsToInt({text(value, FLOAT)})", INT),
    "wrapping_product": lambda a, b: Code(f"({text(a, UINT)} * {text(b, UINT)})", UINT),
    "held": lambda record: record,
    "prefetch": lambda array, place: None,
}
FUNCTIONS: dict[Any, Callable[..., Value]] = {
    types.f32: partial(converted, kind=FLOAT),
    types.f64: partial(converted, kind=DOUBLE),
    types.i32: partial(converted, kind=INT),
    types.u32: partial(converted, kind=UINT),
    types.index: partial(converted, kind=INT),
    types.i64: _whole,
    float: partial(converted, kind=DOUBLE),
    bool: truth,
    abs: _absolute,
    min: partial(_extreme, "minimum"),
    max: partial(_extreme, "maximum"),
    pow: partial(binary, ast.Pow),
    range: _range,
    len: lambda items: items.get_length() if hasattr(items, "get_length") else len(_plain(items)),
    enumerate: lambda items: tuple(enumerate(_plain(items))),
    zip: lambda *each, strict=False: tuple(zip(*map(_plain, each), strict=strict)),
    divmod: lambda a, b: (binary(ast.FloorDiv, a, b), binary(ast.Mod, a, b)),
    **{each: _PRIMITIVES[name] for name, each in vars(primitives).items() if name in _PRIMITIVES},
    **_rounding(_whole),
    math.fabs: partial(_real, "abs"),
    math.pow: partial(_real, "power"),
    **{
        getattr(math, name): partial(_real, f"math_{name}")
        for name in (
            *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "tanh"),
            *("sqrt", "exp", "log", "hypot", "copysign", "radians", "degrees"),
        )
    },
}
"""By the Python function that each stands for. Those that GLSL lacks are in the `.glsl` files."""

GAMES_FUNCTIONS = FUNCTIONS | _rounding(partial(converted, kind=LONG))
