"""Python's operators."""

import ast
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tuftfx.compute.glsl.values import (
    AXIS_OF,
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    UINT,
    WHOLE,
    Code,
    GlslType,
    UntranslatableError,
    Value,
    converted,
    kind_of,
    text,
    widest,
)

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


def are_known(*values: Value) -> bool:
    return not any(isinstance(value, Code) for value in values)


def call(name: str, kind: GlslType, *values: Value) -> Code:
    return Code(f"{name}({', '.join(text(value, kind) for value in values)})", kind)


def binary(op: type[ast.AST], a: Value, b: Value) -> Value:
    if op in _BITWISE:
        return _bitwise(op, a, b)
    if op not in _ARITHMETIC:
        raise UntranslatableError(f"GLSL has no {op.__name__} operator")
    (symbol, fold), kind = _ARITHMETIC[op], widest(a, b)
    if kind in WHOLE:
        is_signed = kind is BOOL or (kind is UINT and symbol.isalpha())
        kind = DOUBLE if op is ast.Div else INT if is_signed else kind
    if op is ast.Pow and kind_of(a) is FLOAT and kind_of(b) in (INT, LONG):
        kind = FLOAT
    if are_known(a, b):
        number = {FLOAT: np.float32, DOUBLE: np.float64}.get(kind, int)
        with np.errstate(all="ignore"):
            return fold(number(a), number(b))
    if (kind in AXIS_OF and symbol.isalpha()) or (kind in WHOLE and op is ast.Pow):
        values = "vectors" if kind in AXIS_OF else "whole numbers"
        raise UntranslatableError(f"GLSL has no {symbol} of {values}")
    if kind is LONG:
        return call(f"long_{op.__name__.lower()}", LONG, a, b)
    if symbol.isalpha():
        return call(symbol, kind, a, b)
    if op is ast.Add and kind is INT and 0 in (a, b):
        return converted(b if a == 0 else a, INT)
    if op is ast.Mult and kind is INT and b == 1:
        return converted(a, INT)
    return Code(f"({text(a, kind)} {symbol} {text(b, kind)})", kind)


def _bitwise(op: type[ast.AST], a: Value, b: Value) -> Value:
    (symbol, fold), kind = _BITWISE[op], widest(a, b)
    if kind not in WHOLE:
        raise UntranslatableError(f"{symbol} needs whole numbers")
    if are_known(a, b):
        return fold(a, b)
    if op in (ast.LShift, ast.RShift):
        if kind is LONG:
            return call(f"long_{op.__name__.lower()}", LONG, a, b)
        return _shifted(a, symbol, b)
    symbol *= 2 if kind is BOOL else 1
    return Code(f"({text(a, kind)} {symbol} {text(b, kind)})", kind)


def _shifted(a: Value, symbol: str, places: Value) -> Value:
    """GLSL leaves more than 31 places undefined."""
    kind, within = UINT if kind_of(a) is UINT else INT, limit("minimum", converted(places, INT), 31)
    shifted = Code(f"({text(a, kind)} {symbol} {text(within, INT)})", kind)
    is_all_lost = (symbol, kind) != (">>", INT) and compare(ast.Gt, places, 31)
    if isinstance(is_all_lost, Code):
        return Code(f"({is_all_lost.text} ? {text(0, kind)} : {shifted.text})", kind)
    return 0 if is_all_lost else shifted


def compare(op: type[ast.AST], a: Value, b: Value) -> Value:
    if op in (ast.Is, ast.IsNot) and (a is None or b is None):
        return (a is b) == (op is ast.Is)
    if op not in _COMPARISONS:
        raise UntranslatableError(f"GLSL has no {op.__name__} comparison")
    symbol, fold = _COMPARISONS[op]
    if are_known(a, b):
        return bool(fold(a, b))
    kind = widest(a, b)
    if kind in AXIS_OF:
        raise UntranslatableError("vectors cannot be compared")
    for value, other in ((a, b), (b, a)):  # float64 is slow on a GPU, so use it only if it matters
        if kind_of(value) is FLOAT and are_known(other) and float(converted(other, FLOAT)) == other:
            kind = FLOAT
    if kind is LONG:
        return Code(f"({call('long_order', LONG, a, b).text} {symbol} 0)", BOOL)
    kind = INT if kind is BOOL else kind
    return Code(f"({text(a, kind)} {symbol} {text(b, kind)})", BOOL)


def truth(value: Value) -> Value:
    return converted(value, BOOL) if isinstance(value, Code) else bool(value)


def unary(op: type[ast.AST], value: Value) -> Value:
    if op is ast.Not or (op is ast.Invert and kind_of(value) is BOOL):
        value = truth(value)
        return not value if are_known(value) else Code(f"(!{value.text})", BOOL)
    if op is ast.Invert:
        return binary(ast.BitXor, value, -1)
    if op is ast.UAdd or are_known(value):
        return value if op is ast.UAdd else -value
    if value.kind is LONG:
        return binary(ast.Sub, 0, value)
    kind = INT if value.kind in WHOLE else value.kind
    return Code(f"(-{text(value, kind)})", kind)


def limit(name: str, value: Value, limit: Value) -> Value:
    kind = widest(value, limit) if kind_of(limit) in AXIS_OF else kind_of(value)
    if are_known(value, limit):
        return (min if name == "minimum" else max)(value, converted(limit, kind))
    return call(name, INT if kind in (BOOL, UINT) else kind, value, limit)
