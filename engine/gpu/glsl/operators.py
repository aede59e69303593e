"""Python's operators, and the functions that equations have without defining them."""

import ast
import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from tuftfx.gpu.glsl.values import (
    AXIS_OF,
    BOOL,
    DOUBLE,
    DVEC,
    FLOAT,
    INT,
    REAL,
    UINT,
    VEC,
    WHOLE,
    Code,
    Kind,
    UntranslatableError,
    Value,
    converted,
    kind_of,
    text,
    widest,
)
from tuftfx.systems.kernels import primitives, types

_Operators = dict[type[ast.AST], tuple[str, Callable[[Any, Any], Any]]]
_ARITHMETIC: _Operators = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.Div: ("/", operator.truediv),
    ast.FloorDiv: ("quotient", operator.floordiv),
    ast.Mod: ("remainder", operator.mod),
    ast.Pow: ("power", operator.pow),
}
_BITWISE: _Operators = {
    ast.BitAnd: ("&", operator.and_),
    ast.BitOr: ("|", operator.or_),
    ast.BitXor: ("^", operator.xor),
    ast.LShift: ("<<", operator.lshift),
    ast.RShift: (">>", operator.rshift),
}
_COMPARISONS: _Operators = {
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
    ast.Eq: ("==", operator.eq),
    ast.NotEq: ("!=", operator.ne),
}


def _are_known(*values: Value) -> bool:
    return not any(isinstance(value, Code) for value in values)


def _call(name: str, kind: Kind, *values: Value) -> Code:
    return Code(f"{name}({', '.join(text(value, kind) for value in values)})", kind)


def binary(op: type[ast.AST], a: Value, b: Value) -> Value:
    if op in _BITWISE:
        return _bitwise(op, a, b)
    if op not in _ARITHMETIC:
        raise UntranslatableError(f"GLSL has no {op.__name__} operator")
    (symbol, fold), kind = _ARITHMETIC[op], widest(a, b)
    if kind in WHOLE:
        kind = DOUBLE if op is ast.Div else INT if kind is BOOL or symbol.isalpha() else kind
    if op is ast.Pow and kind_of(a) is FLOAT and kind_of(b) is INT:
        kind = FLOAT
    if _are_known(a, b):
        number = {FLOAT: np.float32, DOUBLE: np.float64}.get(kind, int)
        with np.errstate(all="ignore"):
            return fold(number(a), number(b))
    if symbol.isalpha():
        if kind in AXIS_OF or (op is ast.Pow and kind is INT):
            raise UntranslatableError(f"GLSL has no {symbol} of {kind.value} values")
        return _call(symbol, kind, a, b)
    if op is ast.Add and kind is INT and 0 in (a, b):
        return converted(b if a == 0 else a, INT)
    if op is ast.Mult and kind is INT and b == 1:
        return converted(a, INT)
    return Code(f"({text(a, kind)} {symbol} {text(b, kind)})", kind)


def _bitwise(op: type[ast.AST], a: Value, b: Value) -> Value:
    (symbol, fold), kind = _BITWISE[op], widest(a, b)
    if kind not in WHOLE:
        raise UntranslatableError(f"{symbol} needs whole numbers")
    if _are_known(a, b):
        return fold(a, b)
    if op in (ast.LShift, ast.RShift):
        kind = UINT if kind_of(a) is UINT else INT
        if _are_known(b) and b > 31:  # GLSL leaves these undefined
            return _bitwise(op, a, 31) if op is ast.RShift and kind is INT else 0
        return Code(f"({text(a, kind)} {symbol} {text(b, INT)})", kind)
    symbol *= 2 if kind is BOOL else 1
    return Code(f"({text(a, kind)} {symbol} {text(b, kind)})", kind)


def compare(op: type[ast.AST], a: Value, b: Value) -> Value:
    if op in (ast.Is, ast.IsNot) and (a is None or b is None):
        return (a is b) == (op is ast.Is)
    if op not in _COMPARISONS:
        raise UntranslatableError(f"GLSL has no {op.__name__} comparison")
    symbol, fold = _COMPARISONS[op]
    if _are_known(a, b):
        return bool(fold(a, b))
    kind = widest(a, b)
    if kind in AXIS_OF:
        raise UntranslatableError("vectors cannot be compared")
    for value, other in ((a, b), (b, a)):  # float64 is slow on a GPU, so use it only if it matters
        if (
            kind_of(value) is FLOAT
            and _are_known(other)
            and float(converted(other, FLOAT)) == other
        ):
            kind = FLOAT
    kind = INT if kind is BOOL else kind
    return Code(f"({text(a, kind)} {symbol} {text(b, kind)})", BOOL)


def truth(value: Value) -> Value:
    return converted(value, BOOL) if isinstance(value, Code) else bool(value)


def unary(op: type[ast.AST], value: Value) -> Value:
    if op is ast.Not or (op is ast.Invert and kind_of(value) is BOOL):
        value = truth(value)
        return not value if _are_known(value) else Code(f"(!{value.text})", BOOL)
    if op is ast.Invert:
        return binary(ast.BitXor, value, -1)
    if op is ast.UAdd or _are_known(value):
        return value if op is ast.UAdd else -value
    kind = INT if value.kind in WHOLE else value.kind
    return Code(f"(-{text(value, kind)})", kind)


def _whole(value: Value) -> Value:
    if kind_of(value) is UINT:
        raise UntranslatableError("GLSL has no 64-bit integers to widen a u32 into")
    if _are_known(value):
        return int(value)
    if value.kind in REAL:  # GLSL leaves an overflow undefined
        value = _limit("lesser", _limit("greater", value, -(2**30)), 2**30)
    return converted(value, INT)


def _limit(name: str, value: Value, limit: Value) -> Value:
    kind = widest(value, limit) if kind_of(limit) in AXIS_OF else kind_of(value)
    if _are_known(value, limit):
        return (min if name == "lesser" else max)(value, converted(limit, kind))
    return _call(name, INT if kind in WHOLE else kind, value, limit)


def _extreme(name: str, *values: Value) -> Value:
    return reduce(partial(_limit, name), [converted(value, widest(*values)) for value in values])


def _real(name: str, *values: Value) -> Code:
    kind = widest(*values)
    if kind in AXIS_OF:
        raise UntranslatableError(f"{name} takes numbers, not a Vec")
    return _call(name, DOUBLE if kind in WHOLE else kind, *values)


def _vector(x: Value, y: Value, z: Value) -> Code:
    kind = DVEC if DOUBLE in map(kind_of, (x, y, z)) else VEC
    return Code(f"{kind.value}({', '.join(text(v, AXIS_OF[kind]) for v in (x, y, z))})", kind)


def _absolute(value: Value) -> Value:
    return abs(value) if _are_known(value) else _call("abs", widest(value, value), value)


_PRIMITIVES: dict[str, Callable[..., Value]] = {
    "Vec": _vector,
    "lesser": partial(_limit, "lesser"),
    "greater": partial(_limit, "greater"),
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
    int: _whole,
    float: partial(converted, kind=DOUBLE),
    bool: truth,
    abs: _absolute,
    min: partial(_extreme, "lesser"),
    max: partial(_extreme, "greater"),
    divmod: lambda a, b: (binary(ast.FloorDiv, a, b), binary(ast.Mod, a, b)),
    **{each: _PRIMITIVES[name] for name, each in vars(primitives).items() if name in _PRIMITIVES},
    math.floor: lambda value: _whole(_real("floor", value)),
    math.ceil: lambda value: _whole(_real("ceil", value)),
    math.sqrt: partial(_real, "sqrt"),
    math.pow: partial(_real, "power"),
    **{
        getattr(math, name): partial(_real, f"math_{name}")
        for name in (
            *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "tanh"),
            *("exp", "log", "hypot", "copysign", "radians", "degrees"),
        )
    },
}
"""By the Python function that each stands for. Those that GLSL lacks are in `prelude.glsl`."""
