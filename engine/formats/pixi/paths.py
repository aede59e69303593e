"""Turns a pixi path, which is an expression for y in terms of x, into curves of speed and yaw.

The expression is parsed, and only arithmetic and the functions below are worked out. It never runs.
"""

import ast
import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tuftfx.formats.curve_fitting import Keys, Samples, fitted_keys
from tuftfx.formats.pixi.nodes import Node

_MAX_LENGTH = 1000  # characters
_CONSTANTS = {
    "E": math.e, "LN2": math.log(2), "LN10": math.log(10), "LOG2E": 1 / math.log(2),
    "LOG10E": 1 / math.log(10), "PI": math.pi, "SQRT1_2": 0.5**0.5, "SQRT2": 2**0.5,
}  # fmt: skip
_FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.abs, "acos": np.arccos, "acosh": np.arccosh, "asin": np.arcsin, "asinh": np.arcsinh,
    "atan": np.arctan, "atanh": np.arctanh, "atan2": np.arctan2, "cbrt": np.cbrt, "ceil": np.ceil,
    "cos": np.cos, "cosh": np.cosh, "exp": np.exp, "expm1": np.expm1, "floor": np.floor,
    "hypot": np.hypot, "log": np.log, "log1p": np.log1p, "log10": np.log10, "log2": np.log2,
    "max": np.maximum, "min": np.minimum, "pow": np.power, "round": np.rint, "sign": np.sign,
    "sin": np.sin, "sinh": np.sinh, "sqrt": np.sqrt, "tan": np.tan, "tanh": np.tanh,
}  # fmt: skip
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide,
    ast.Pow: np.power, ast.USub: np.negative, ast.UAdd: np.positive,
}  # fmt: skip


class Route(NamedTuple):
    """A path over life. `start` is its y at birth, and `yaw` is in degrees from its x axis."""

    speed: Keys
    yaw: Keys
    start: float


def route_of(path: Node, speed: Keys, life: float, factor: float) -> Route:
    """The route of a particle that lives so long, and whose x grows at `factor` times `speed`."""
    text = path.text().replace("Math.", "").strip()
    times = np.linspace(0, 1, 2049)
    along = np.interp(times, [time for time, _ in speed], [value for _, value in speed])
    x = np.append(0, np.cumsum(along[1:] + along[:-1])) * (factor * life * times[1] / 2)
    with path.checked(), np.errstate(all="ignore"):
        y = _evaluated(_parsed(text), x) + np.zeros_like(x)
        slopes = np.diff(y) / np.where(np.diff(x), np.diff(x), np.inf)
        slopes = np.append(slopes, slopes[-1])
        middles = times + times[1] / 2
        return Route(
            fitted_keys(lambda at: np.interp(at, middles, along * np.hypot(1, slopes))),
            fitted_keys(lambda at: np.interp(at, middles, np.degrees(np.arctan(slopes)))),
            float(y[0]),
        )


def _parsed(text: str) -> ast.expr:
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"it is over {_MAX_LENGTH} characters long")
    if not all(char.isalnum() or char in "_.,+-*/() " for char in text):
        raise ValueError(f"{text!r} has more in it than arithmetic")
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, MemoryError):  # the second is how the parser refuses deep nesting
        raise ValueError(f"{text!r} is not an expression, such as 'sin(x / 10) * 20'") from None


def _evaluated(node: ast.expr, x: Samples) -> Any:
    match node:
        case ast.Constant(int() | float() as number) if abs(number) < 1e300:
            return float(number)
        case ast.Name(name) if name == "x" or name in _CONSTANTS:
            return _CONSTANTS.get(name, x)
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_evaluated(operand, x))
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_evaluated(left, x), _evaluated(right, x))
        case ast.Call(ast.Name(name), [_, *_] as arguments, []) if name in _FUNCTIONS:
            function, values = _FUNCTIONS[name], [_evaluated(each, x) for each in arguments]
            return function(values[0]) if function.nin == 1 else functools.reduce(function, values)
    raise ValueError(f"{ast.unparse(node)!r} is not a part of a path that can be imported")
