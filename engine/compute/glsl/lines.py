"""Lines of GLSL, and the passes that leave a driver fewer variables.

Some drivers inline every call, and then take a time that grows with the square of the number of
variables. So a small function is inlined here, a value that is used once goes into the line that
uses it, and one that is never used is dropped.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from tuftfx.compute.glsl.values import INT, UINT, Code, GlslType

Lines: TypeAlias = list[Any]
"""Each a `Line` or nested `Lines`. A nested list can be filled in after later lines are written."""

_NAME = re.compile(r"\b[A-Za-z]\w*_\d+\b")  # as `CodeWriter.unique_name` makes them
_DECLARED = re.compile(r"(?:precise |for \()(\w+) (\w+) =")
_COMPARISON = re.compile(r" (?:[<>]|[<>=!]=) |lessThan")
_ARITHMETIC = re.compile(r" [-+*/] ")
_PRELUDE_CALL = re.compile(r"\b(?:math_\w+|long_\w+|power|quotient|remainder)\(")


class Assignment(NamedTuple):
    """A line that gives a `precise` variable the value of an expression with no side effects.

    Attributes:
        type: The variable's, if this line declares it.
        is_final: Whether nothing assigns to the variable again.
    """

    name: str
    expression: str
    type: GlslType | None = None
    is_final: bool = False

    def __str__(self) -> str:
        declaration = f"precise {self.type.value} " if self.type else ""
        return f"{declaration}{self.name} = {self.expression};"


Line: TypeAlias = Assignment | str


def flatten(lines: Lines) -> Iterator[Line]:
    for line in lines:
        yield from flatten(line) if isinstance(line, list) else [line]


def indent(lines: Lines) -> str:
    """Join lines into one text, indented by their braces."""
    depth, result = 0, []
    for line in map(str, flatten(lines)):
        depth -= line.startswith("}")
        result.append("    " * depth + line)
        depth += line.endswith("{")
    return "\n".join(result)


def names_in(lines: list[Line]) -> set[str]:
    """The variables that some lines read."""
    return {name for line in lines for name in _reads(line)}


def declared_by(line: Line) -> Code | None:
    """The variable that a line declares, if any."""
    found = _DECLARED.match(str(line))
    return Code(found[2], GlslType(found[1])) if found else None


def declared_names(lines: list[Line]) -> list[str]:
    return [variable.text for variable in map(declared_by, lines) if variable]


def renamer(texts: Mapping[str, str]) -> Callable[[Any], Any]:
    """A function that replaces variables by `texts`, in a line or in an expression."""

    def replace(found: re.Match[str]) -> str:
        return texts.get(found[0], found[0])

    def rename(line: Line) -> Line:
        if isinstance(line, str):
            return _NAME.sub(replace, line)
        return Assignment(texts.get(line.name, line.name), _NAME.sub(replace, line[1]), *line[2:])

    return rename


def simplified(lines: Lines, results: str = "") -> list[Line]:
    """The body of a function with fewer variables. `results` is GLSL that follows it."""
    body, uses = _without_unused(list(flatten(lines)), results)
    uses.update(_NAME.findall(results))  # a second time, so that they keep their variables
    return _merge_single_uses(body, uses)


def _reads(line: Line) -> list[str]:
    return _NAME.findall(line if isinstance(line, str) else line.expression)


def _without_unused(body: list[Line], results: str) -> tuple[list[Line], Counter[str]]:
    """The lines that have an effect, and how often they read each variable."""
    reads = list(map(_reads, body))
    own = {line.name for line in body if isinstance(line, Assignment) and line.type}
    sources: dict[str, list[str]] = {name: [] for name in own}
    waiting, uses = _NAME.findall(results), Counter[str]()
    for line, names in zip(body, reads, strict=True):
        is_own = isinstance(line, Assignment) and line.name in own
        (sources[line[0]] if is_own else waiting).extend(names)
    while waiting:
        uses[name := waiting.pop()] += 1
        waiting += sources.pop(name, ())
    return [line for line in body if isinstance(line, str) or line.name not in sources], uses


def _merge_single_uses(body: list[Line], uses: Counter[str]) -> list[Line]:
    """Move a value into its one use, if only other values come between them."""
    kept: list[Line | None] = []
    movable: dict[str, tuple[int, str, bool]] = {}  # its place, its text, and if it needs `precise`
    for line in body:
        is_assignment = isinstance(line, Assignment)
        is_precise = is_assignment and not _PRELUDE_CALL.search(line[1])  # an argument may not be
        is_repeated = not is_assignment and str(line).startswith("for (")
        texts, has_precise_part = {}, False
        for name in _reads(line) if movable and not is_repeated else ():
            if name in movable and (is_precise or not movable[name][2]):
                place, texts[name], needs_precise = movable.pop(name)
                kept[place], has_precise_part = None, has_precise_part or needs_precise
        merged = renamer(texts)(line) if texts else line
        if not (isinstance(line, Assignment) and line.is_final):
            movable.clear()
        elif uses[line.name] == 1:
            needs_precise = has_precise_part or _needs_precise(line)
            movable[line.name] = len(kept), f"({merged[1]})", needs_precise
        kept.append(merged)
    return [line for line in kept if line is not None]


def _needs_precise(line: Assignment) -> bool:
    """Whether a driver could change its value, if it were not assigned to a `precise` variable."""
    has_floats = line.type not in (INT, UINT)
    return bool(_COMPARISON.search(line.expression) or (has_floats and _ARITHMETIC.search(line[1])))
