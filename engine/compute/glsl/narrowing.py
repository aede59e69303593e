"""Rewrites an equation's float64 as float32, for GPUs, most of which run float64 far more slowly.

The equation is translated as it is written, and then the types in its text are changed. Tables
keep numpy's layout, so a float64 field is converted as it is loaded or stored.
"""

import re
from typing import Any

from tuftfx.compute.glsl.lines import Assignment, Line
from tuftfx.compute.glsl.values import (
    DOUBLE,
    DVEC,
    FLOAT,
    VEC,
    Code,
    Value,
    convert,
    is_number,
    map_leaves,
    type_of,
)

IN_FLOAT32: Any = object()
"""As a function's override in a `Shader`: run it, and all that it calls, with no float64."""

_TYPES = {DOUBLE: FLOAT, DVEC: VEC}
_WORDS = {
    "double": "float",
    "dvec3": "vec3",
    "lf": "",
    "packDouble2x32": "narrowed",
    "unpackDouble2x32": "widened",
}
_FLOAT64 = re.compile(r"\b(?:double|dvec3|(?:un)?packDouble2x32)\b|(?<=\d)lf\b|\bdouble_of\(")


def uses_float64(source: str) -> bool:
    """Whether some GLSL has a float64 type or literal."""
    return bool(_FLOAT64.search(source))


def narrowed_text(source: str) -> str:
    return _FLOAT64.sub(lambda found: _WORDS.get(found[0], found[0]), source)


def narrowed_line(line: Line) -> Line:
    if isinstance(line, str):
        return narrowed_text(line)
    ty = line.type and _TYPES.get(line.type, line.type)
    return Assignment(line.name, narrowed_text(line.expression), ty, line.is_final)


def narrowed_arguments(arguments: Value) -> Value:
    """The values that go into narrowed code, with each float64 rounded."""

    def narrow(leaf: Value) -> Value:
        return convert(leaf, _TYPES[type_of(leaf)]) if _is_wide(leaf) else leaf

    return map_leaves(narrow, arguments)


def narrowed_results(results: Value) -> Value:
    """The values that come out of narrowed code, with the types that its variables now have."""

    def narrow(leaf: Value) -> Value:
        if not isinstance(leaf, Code):
            return narrowed_arguments(leaf)
        return type(leaf)(narrowed_text(leaf.text), _TYPES.get(leaf.type, leaf.type))

    return map_leaves(narrow, results)


def _is_wide(value: Value) -> bool:
    return is_number(value) and type_of(value) in _TYPES
