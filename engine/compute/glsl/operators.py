"""Lowers Python's operators to GLSL, or folds them if their operands are constants."""

import ast
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tuftfx.compute.glsl.values import (
    BOOL,
    DOUBLE,
    ELEMENT_TYPE,
    FLOAT,
    INT,
    INTEGER_TYPES,
    LONG,
    UINT,
    Code,
    GlslType,
    UntranslatableError,
    Value,
    convert,
    promoted,
    text,
    type_of,
)

_Operators = dict[type[ast.AST], tuple[str, Callable[[Any, Any], Any]]]
"""For each node type, a GLSL operator or the name of a prelude function, and how to fold it."""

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


def all_constant(*values: Value) -> bool:
    return not any(isinstance(value, Code) for value in values)


def call(name: str, ty: GlslType, *values: Value) -> Code:
    """A call of the GLSL function `name`, whose arguments and result all have the type `ty`."""
    return Code(f"{name}({', '.join(text(value, ty) for value in values)})", ty)


def binary(op: type[ast.AST], a: Value, b: Value) -> Value:
    """An arithmetic or bitwise operation, such as `binary(ast.Add, a, b)`."""
    if op in _BITWISE:
        return _bitwise(op, a, b)
    if op not in _ARITHMETIC:
        raise UntranslatableError(f"GLSL has no {op.__name__} operator")
    (symbol, fold), ty = _ARITHMETIC[op], promoted(a, b)
    if ty in INTEGER_TYPES:
        is_signed = ty is BOOL or (ty is UINT and symbol.isalpha())
        ty = DOUBLE if op is ast.Div else INT if is_signed else ty
    if op is ast.Pow and type_of(a) is FLOAT and type_of(b) in (INT, LONG):
        ty = FLOAT
    if all_constant(a, b):
        number = {FLOAT: np.float32, DOUBLE: np.float64}.get(ty, int)
        with np.errstate(all="ignore"):
            return fold(number(a), number(b))
    if (ty in ELEMENT_TYPE and symbol.isalpha()) or (ty in INTEGER_TYPES and op is ast.Pow):
        values = "vectors" if ty in ELEMENT_TYPE else "whole numbers"
        raise UntranslatableError(f"GLSL has no {symbol} of {values}")
    if ty is LONG:
        return call(f"long_{op.__name__.lower()}", LONG, a, b)
    if ty is FLOAT and op in (ast.FloorDiv, ast.Mod):  # float32 would not be exact
        return convert(call(symbol, DOUBLE, a, b), FLOAT)
    if symbol.isalpha():
        return call(symbol, ty, a, b)
    if op is ast.Add and ty is INT and 0 in (a, b):
        return convert(b if a == 0 else a, INT)
    if op is ast.Mult and ty is INT and b == 1:
        return convert(a, INT)
    return Code(f"({text(a, ty)} {symbol} {text(b, ty)})", ty)


def _bitwise(op: type[ast.AST], a: Value, b: Value) -> Value:
    (symbol, fold), ty = _BITWISE[op], promoted(a, b)
    if ty not in INTEGER_TYPES:
        raise UntranslatableError(f"{symbol} needs whole numbers")
    if all_constant(a, b):
        return fold(a, b)
    if op in (ast.LShift, ast.RShift):
        if ty is LONG:
            return call(f"long_{op.__name__.lower()}", LONG, a, b)
        return _shift(a, symbol, b)
    symbol *= 2 if ty is BOOL else 1
    return Code(f"({text(a, ty)} {symbol} {text(b, ty)})", ty)


def _shift(a: Value, symbol: str, count: Value) -> Value:
    """A 32-bit shift by any count. GLSL leaves a count over 31 undefined."""
    ty = UINT if type_of(a) is UINT else INT
    clamped = min_or_max("minimum", convert(count, INT), 31)
    shifted = Code(f"({text(a, ty)} {symbol} {text(clamped, INT)})", ty)
    is_zero = (symbol, ty) != (">>", INT) and compare(ast.Gt, count, 31)
    if isinstance(is_zero, Code):
        return Code(f"({is_zero.text} ? {text(0, ty)} : {shifted.text})", ty)
    return 0 if is_zero else shifted


def compare(op: type[ast.AST], a: Value, b: Value) -> Value:
    """One comparison, such as `compare(ast.Lt, a, b)`.

    `is` works only with None. A value that has an `is_none` answers for itself, as the shader runs.
    """
    if op in (ast.Is, ast.IsNot) and (a is None or b is None):
        if hasattr(a, "is_none"):
            return compare(ast.NotEq if op is ast.Is else ast.Eq, a.is_none, 0)
        return (a is b) == (op is ast.Is)
    if op not in _COMPARISONS:
        raise UntranslatableError(f"GLSL has no {op.__name__} comparison")
    symbol, fold = _COMPARISONS[op]
    if all_constant(a, b):
        return bool(fold(a, b))
    ty = promoted(a, b)
    if ty in ELEMENT_TYPE:
        raise UntranslatableError("vectors cannot be compared")
    for value, other in ((a, b), (b, a)):  # float64 is slow on a GPU, so use it only if it matters
        meets_constant = type_of(value) is FLOAT and all_constant(other)
        if meets_constant and float(convert(other, FLOAT)) == other:
            ty = FLOAT
    if ty is LONG:
        return Code(f"({call('long_compare', LONG, a, b).text} {symbol} 0)", BOOL)
    ty = INT if ty is BOOL else ty
    return Code(f"({text(a, ty)} {symbol} {text(b, ty)})", BOOL)


def truth(value: Value) -> Value:
    """Python's `bool(value)`."""
    return convert(value, BOOL) if isinstance(value, Code) else bool(value)


def unary(op: type[ast.AST], value: Value) -> Value:
    if op is ast.Not or (op is ast.Invert and type_of(value) is BOOL):
        value = truth(value)
        return not value if all_constant(value) else Code(f"(!{value.text})", BOOL)
    if op is ast.Invert:
        return binary(ast.BitXor, value, -1)
    if op is ast.UAdd or all_constant(value):
        return value if op is ast.UAdd else -value
    if value.type is LONG:
        return binary(ast.Sub, 0, value)
    ty = INT if value.type in INTEGER_TYPES else value.type
    return Code(f"(-{text(value, ty)})", ty)


def min_or_max(name: str, value: Value, bound: Value) -> Value:
    """The primitive `minimum` or `maximum`, as `name` says, in the type of `value`."""
    ty = promoted(value, bound) if type_of(bound) in ELEMENT_TYPE else type_of(value)
    if all_constant(value, bound):
        return (min if name == "minimum" else max)(value, convert(bound, ty))
    if ty is LONG:
        return call(f"long_{name}", LONG, value, bound)
    if ty in INTEGER_TYPES:
        return call(name[:3], INT, value, bound)
    # GLSL's own leave NaN undefined. This gives `bound`, as the primitives do.
    a, b = (text(value, ty), text(bound, ty))[:: 1 if name == "minimum" else -1]
    keeps = f"lessThan({a}, {b})" if ty in ELEMENT_TYPE else f"{a} < {b}"
    return Code(f"mix({text(bound, ty)}, {text(value, ty)}, {keeps})", ty)
