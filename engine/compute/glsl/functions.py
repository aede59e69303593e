"""The GLSL functions of a shader, and the order that they must be defined in."""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple

from tuftfx.compute.glsl.lines import Line, Lines, flatten
from tuftfx.compute.glsl.values import Code, GlslType

_CALL = re.compile(r"(\w+_\d+)\(")


class Function(NamedTuple):
    """A GLSL function. One number comes back as its `result`, and anything else in `outputs`.

    Attributes:
        origin: Where it came from, for a comment.
    """

    name: str
    origin: str
    inputs: list[Code]
    outputs: list[Code]
    result: GlslType | None
    body: list[Line]

    def lines(self) -> Lines:
        parameters = [f"const {each.type.value} {each.text}" for each in self.inputs]
        # An `out` starts undefined, and in a loop a driver may keep its last value in a register.
        parameters += [f"precise inout {each.type.value} {each.text}" for each in self.outputs]
        result = self.result.value if self.result else "void"
        header = f"{result} {self.name}({', '.join(parameters)}) {{"
        return [f"// {self.origin}", header, *self.body, "}", ""]


Functions = Mapping[str, Function]
"""By name."""


def calls_in(lines: Lines, functions: Container[str]) -> list[str]:
    """The name of the function for each call in some lines."""
    names = (name for line in flatten(lines) for name in _CALL.findall(str(line)))
    return [name for name in names if name in functions]


def reached_from(lines: Lines, functions: Functions) -> dict[str, Function]:
    """The functions that some lines call, directly or not. Each comes after those that it calls."""
    found: dict[str, Function] = {}

    def add_callees(body: Lines) -> None:
        for name in calls_in(body, functions):
            if name not in found:
                add_callees(functions[name].body)
                found[name] = functions[name]

    add_callees(lines)
    return found
