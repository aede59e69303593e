"""Lines of GLSL, and the variables in them."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from tuftfx.compute.glsl.values import Code, GlslType, Value, mapped, rebuilt, slots, text

Lines: TypeAlias = list[Any]
"""Strings, and other `Lines`, which can be filled in later."""


class CodeWriter:
    """Every variable is `precise`, which stops a driver from reordering or fusing arithmetic."""

    def __init__(self) -> None:
        self.lines: Lines = []
        self._numbers = itertools.count(1)

    def name(self, hint: str) -> str:
        """Never used before, and never a GLSL keyword."""
        plain = "_".join(re.findall(r"[A-Za-z0-9]+", hint)).removeprefix("gl_")
        return f"{plain if plain[:1].isalpha() else 't'}_{next(self._numbers)}"

    def write(self, *lines: str | Lines) -> None:
        self.lines.extend(lines)

    def hole(self) -> Lines:
        hole: Lines = []
        self.lines.append(hole)
        return hole

    @contextlib.contextmanager
    def into(self, lines: Lines) -> Iterator[Lines]:
        outer, self.lines = self.lines, lines
        try:
            yield lines
        finally:
            self.lines = outer

    def let(self, expression: str, kind: GlslType, hint: str = "t") -> Code:
        """Evaluate `expression` here and now."""
        name = self.name(hint)
        self.write(f"precise {kind.value} {name} = {expression};")
        return Code(name, kind)

    def settled(self, value: Value, hint: str = "t") -> Value:
        """`value` in a form that is cheap to mention twice."""

        def settle(leaf: Value) -> Value:
            is_long = isinstance(leaf, Code) and not leaf.text.isidentifier()
            return self.let(leaf.text, leaf.kind, hint) if is_long else leaf

        return mapped(settle, value)

    def named(self, template: Value, hint: str) -> Value:
        """New names for a template's variables."""
        if isinstance(template, tuple):
            fields = getattr(template, "_fields", [""] * len(template))
            parts = zip(template, fields, strict=True)
            return rebuilt(template, [self.named(part, f"{hint}_{field}") for part, field in parts])
        return Code(self.name(hint), template) if isinstance(template, GlslType) else template

    def declare(self, template: Value, hint: str) -> Value:
        variables = self.named(template, hint)
        for kind, variable in slots(template, variables):
            self.write(f"precise {kind.value} {variable.text} = {text(0, kind)};")
        return variables


def assignments(template: Value, variables: Value, value: Value) -> list[str]:
    pairs = zip(slots(template, variables), slots(template, value), strict=True)
    return [f"{variable.text} = {text(item, kind)};" for (kind, variable), (_, item) in pairs]


def flattened(lines: Lines) -> Iterator[str]:
    for line in lines:
        yield from [line] if isinstance(line, str) else flattened(line)


def indented(lines: Lines) -> str:
    depth, result = 0, []
    for line in flattened(lines):
        depth -= line.startswith("}")
        result.append("    " * depth + line)
        depth += line.endswith("{")
    return "\n".join(result)
