"""Collects lines of GLSL, and names and declares the variables in them."""

import contextlib
import itertools
import re
from collections.abc import Iterator

from tuftfx.compute.glsl.lines import Assignment, Line, Lines
from tuftfx.compute.glsl.values import (
    Code,
    GlslType,
    StaticType,
    Value,
    map_leaves,
    text,
    tuple_like,
    variables_in,
)

_SIMPLE = re.compile(r"(\w+|given\[\d+\])(\.[xyzw])?")
"""An expression that costs no more than a variable, and never changes."""


class CodeWriter:
    """Appends GLSL statements to the current block, `lines`.

    Every variable is `precise`, which stops a driver from reordering or fusing arithmetic.
    """

    def __init__(self) -> None:
        self.lines: Lines = []
        self._numbers = itertools.count(1)

    def unique_name(self, hint: str) -> str:
        """An identifier like `hint` that was never used before, and is never a GLSL keyword."""
        plain = "_".join(re.findall(r"[A-Za-z0-9]+", hint)).removeprefix("gl_")
        return f"{plain if plain[:1].isalpha() else 't'}_{next(self._numbers)}"

    def write(self, *lines: Line | Lines) -> None:
        self.lines.extend(lines)

    def placeholder(self) -> Lines:
        """Reserve this point in the output, for lines that are not known yet."""
        placeholder: Lines = []
        self.lines.append(placeholder)
        return placeholder

    @contextlib.contextmanager
    def into(self, lines: Lines) -> Iterator[Lines]:
        """Write to `lines` for a while, in place of the current block."""
        outer, self.lines = self.lines, lines
        try:
            yield lines
        finally:
            self.lines = outer

    def let(self, expression: str, ty: GlslType, hint: str = "t") -> Code:
        """Evaluate `expression` at this point, into a new variable. It must change nothing."""
        name = self.unique_name(hint)
        self.write(Assignment(name, expression, ty, is_final=True))
        return Code(name, ty)

    def let_with_effects(self, expression: str, ty: GlslType) -> Code:
        """As `let`, for an expression that may change memory, and so is never moved or dropped."""
        name = self.unique_name("t")
        self.write(str(Assignment(name, expression, ty)))
        return Code(name, ty)

    def materialise(self, value: Value, hint: str = "t") -> Value:
        """Put each compound expression in `value` in a variable, so that it is evaluated once."""

        def bind(leaf: Value) -> Value:
            is_compound = isinstance(leaf, Code) and not _SIMPLE.fullmatch(leaf.text)
            return self.let(leaf.text, leaf.type, hint) if is_compound else leaf

        return map_leaves(bind, value)

    def name_variables(self, static: StaticType, hint: str) -> Value:
        """A value of this static type, made of new variables, which are not yet declared."""
        if isinstance(static, tuple):
            fields = getattr(static, "_fields", [""] * len(static))
            hints = [f"{hint}_{field}" for field in fields]
            return tuple_like(static, map(self.name_variables, static, hints))
        return Code(self.unique_name(hint), static) if isinstance(static, GlslType) else static

    def declare(self, static: StaticType, hint: str) -> Value:
        """Like `name_variables`, but it also declares them, as zeros."""
        variables = self.name_variables(static, hint)
        for ty, variable in variables_in(static, variables):
            self.write(Assignment(variable.text, text(0, ty), ty))
        return variables


def assignments(static: StaticType, variables: Value, value: Value) -> list[Assignment]:
    """The statements that copy `value` into `variables`, which have the type `static`."""
    pairs = zip(variables_in(static, variables), variables_in(static, value), strict=True)
    return [Assignment(variable.text, text(item, ty)) for (ty, variable), (_, item) in pairs]
