"""The array through which subroutines pass arguments and results, and where they save variables."""

import math
from collections.abc import Iterator

from tuftfx.compute.glsl.lines import Assignment
from tuftfx.compute.glsl.values import BOOL, DOUBLE, ELEMENT_TYPE, FLOAT, INT, LONG, UINT, Code

_FORMS = {  # how to make a number from its words, and each word from the number
    BOOL: ("bool({})", ["uint({})"]),
    UINT: ("{}", ["{}"]),
    INT: ("int({})", ["uint({})"]),
    LONG: ("uvec2({}, {})", ["{}.x", "{}.y"]),
    FLOAT: ("uintBitsToFloat({})", ["floatBitsToUint({})"]),
    DOUBLE: ("packDouble2x32(uvec2({}, {}))", [f"unpackDouble2x32({{}}).{n}" for n in "xy"]),
}

KEEP_STACK_IN_MEMORY = "stack[gl_LocalInvocationIndex & 1u] = uvec4(0u);"
"""A line that changes no result. Its index varies, so a GPU's driver keeps the array in memory."""


class CallStack:
    """Writes the GLSL that uses `stack`, four words at a time, which a driver compiles sooner.

    It is made of *areas*, each of which holds one list of values at a time. There is no recursion,
    so an area's place is fixed.
    """

    def __init__(self) -> None:
        self._length = 0

    def declaration(self) -> str:
        return f"uvec4 stack[{max(self._length, 2)}];"

    def new_area(self, *contents: list[Code]) -> int:
        """Where an area starts that has room for any one of these lists."""
        first = self._length
        self._length += max(math.ceil(len(_words(each)) / 4) for each in contents)
        return first

    def stores(self, area: int, values: list[Code]) -> list[str]:
        """The lines that save some values."""
        words = _words(values)
        words += ["0u"] * (-len(words) % 4)
        fours = [", ".join(words[n : n + 4]) for n in range(0, len(words), 4)]
        return [f"stack[{area + nth}] = uvec4({four});" for nth, four in enumerate(fours)]

    def loads(self, area: int, variables: list[Code]) -> list[Assignment]:
        """The lines that assign what was saved to some variables, of the same types."""
        words = (f"stack[{area + n // 4}].{'xyzw'[n % 4]}" for n in range(len(_words(variables))))
        return [Assignment(each.text, _made_of(each, words)) for each in variables]


def _numbers(value: Code) -> list[Code]:
    if value.type not in ELEMENT_TYPE:
        return [value]
    return [Code(f"{value.text}.{axis}", ELEMENT_TYPE[value.type]) for axis in "xyz"]


def _words(values: list[Code]) -> list[str]:
    numbers = [number for value in values for number in _numbers(value)]
    return [word.format(number.text) for number in numbers for word in _FORMS[number.type][1]]


def _made_of(variable: Code, words: Iterator[str]) -> str:
    """An expression of a variable's type, from as many of the next words as that takes."""
    forms = [_FORMS[number.type] for number in _numbers(variable)]
    numbers = [whole.format(*[next(words) for _ in parts]) for whole, parts in forms]
    return f"{variable.type.value}({', '.join(numbers)})"
