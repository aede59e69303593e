"""Reads a function's lines as nested statements, and finds which variables each must keep."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from tuftfx.compute.glsl.lines import Assignment, Line, declared_names, names_in


class Compound(NamedTuple):
    """An `if` statement or a loop. `header` is its first line."""

    header: str
    body: list["Statement"]
    otherwise: list["Statement"]

    @property
    def is_loop(self) -> bool:
        return not self.header.startswith("if ")


Statement: TypeAlias = Line | Compound
_Names: TypeAlias = frozenset[str]


def statements_of(lines: list[Line]) -> list[Statement]:
    """Nest lines by their braces."""
    blocks: list[list[Statement]] = [[]]
    compounds: list[Compound] = []
    for line in lines:
        if line == "} else {":
            blocks[-1] = compounds[-1].otherwise
        elif line == "}":
            del blocks[-1], compounds[-1]
        elif isinstance(line, str) and line.endswith("{"):
            compounds.append(Compound(line, [], []))
            blocks[-1].append(compounds[-1])
            blocks.append(compounds[-1].body)
        else:
            blocks[-1].append(line)
    return blocks[0]


def lines_of(statements: Iterable[Statement]) -> Iterator[Line]:
    """The inverse of `statements_of`."""
    for each in statements:
        if isinstance(each, Compound):
            otherwise = ["} else {", *lines_of(each.otherwise)] if each.otherwise else []
            yield from [each.header, *lines_of(each.body), *otherwise, "}"]
        else:
            yield each


def live_variables(statements: list[Statement]) -> dict[str, _Names]:
    """For each line that is text, the variables whose values may be read after it."""
    found: dict[str, _Names] = {}

    def before_block(
        block: list[Statement], live: _Names, at_break: _Names, at_continue: _Names
    ) -> _Names:
        for each in reversed(block):
            if isinstance(each, Assignment):
                live -= {each.name}
            elif isinstance(each, Compound):
                live = before_compound(each, live, at_break, at_continue)
            else:
                found[each] = live
                if each.startswith("return"):
                    live = frozenset()
                elif each.endswith("break;"):
                    live = at_break if each == "break;" else live | at_break
                elif each == "continue;":
                    live = at_continue
            line = each.header if isinstance(each, Compound) else each
            live = (live | names_in([line])).difference(declared_names([line]))
        return live

    def before_compound(each: Compound, after: _Names, *at_jumps: _Names) -> _Names:
        if not each.is_loop:
            return before_block(each.body, after, *at_jumps) | before_block(
                each.otherwise, after, *at_jumps
            )
        is_counted = each.header.startswith("for ")
        live = after | names_in([each.header]) if is_counted else frozenset()
        while not (more := before_block(each.body, live, after, live)) <= live:
            live |= more
        return live

    before_block(statements, frozenset(), frozenset(), frozenset())
    return found
