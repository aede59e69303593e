"""Gives a shader real calls. Drivers inline every call, which can make it too large to run well.

A *subroutine* is compiled once, however many calls it has, and runs with none of its caller's
variables in registers. To call one, a function saves in memory the variables that it still needs,
and returns to a loop. The loop runs the callee, and then the caller again, which skips to where it
left off.

The shader's `resume_at` says what runs next. Each subroutine has a range of its values: one for its
start, and one for each of its calls. 0 ends the loop.
"""

import re
from collections.abc import Collection, Iterable
from typing import Any

from tuftfx.compute.glsl.call_stack import KEEP_STACK_IN_MEMORY, CallStack
from tuftfx.compute.glsl.functions import Function, Functions, calls_in, reached_from
from tuftfx.compute.glsl.lines import Assignment, Line, Lines, declared_by, flatten
from tuftfx.compute.glsl.liveness import (
    Compound,
    Statement,
    lines_of,
    live_variables,
    statements_of,
)
from tuftfx.compute.glsl.values import INT, Code, text

AS_SUBROUTINE: Any = object()
"""As an equation's override in a `Shader`: make it a subroutine.

So is any equation on the way from one of those to another. A driver inlines the loop wherever a
subroutine is called by what is not one, so that should be in one place.
"""

_CALL = re.compile(r"(?:precise \w+ (\w+) = )?(\w+_\d+)\((.*)\); // \d+")
_LOOP = "run_subroutines_0"
_RESUME_AT = Code("resume_at", INT)


def with_subroutines(functions: Functions, chosen: Collection[str]) -> tuple[list[str], Functions]:
    """A shader's new declarations and functions, once the `chosen` functions are subroutines.

    Each of `functions` must come after those that it calls.
    """
    bodies = [function.body for name, function in functions.items() if name in chosen]
    if not bodies:
        return [], functions
    called = reached_from(bodies, functions)
    heights: dict[str, int] = {}  # for each subroutine, how deep the calls below it can nest
    for name, function in functions.items():
        below = [heights[callee] for callee in calls_in(function.body, heights)]
        if name in chosen or (name in called and below):
            heights[name] = max(below, default=-1) + 1
    stack, subroutines = CallStack(), dict[str, _Subroutine]()
    start = 1 + sum(1 + len(calls_in(functions[name].body, heights)) for name in heights)
    for name in sorted(heights, key=heights.__getitem__):  # so that callees have higher numbers
        start -= 1 + len(calls_in(functions[name].body, heights))
        subroutines[name] = _Subroutine(functions[name], start, stack, dict(subroutines))
    added = [made for each in subroutines.values() for made in (each.resumable(), each.wrapper())]
    added.append(_loop(subroutines, heights))
    return [stack.declaration(), "int resume_at;"], {**functions, **{f.name: f for f in added}}


def _loop(subroutines: dict[str, "_Subroutine"], heights: dict[str, int]) -> Function:
    """The function that runs subroutines until the first has returned.

    Callees have the inner loops, so that invocations wait for each other after a call, and then
    make their next calls together, from wherever they are.
    """
    body: list[Line] = []
    for height in range(max(heights.values()) + 1):
        level = {name: each for name, each in subroutines.items() if heights[name] == height}
        body[:0] = [
            f"if (resume_at >= {each.start} && resume_at <= {each.last}) resume_{name}();"
            for name, each in level.items()
        ]
        if height:
            first = min(each.start for each in level.values())
            body = ["do {", *body, f"}} while (resume_at >= {first});"]
    return Function(_LOOP, "subroutines.py", [], [], None, body)


class _Call:
    """A line that calls a subroutine.

    Attributes:
        results: The caller's variables that it assigns.
        kept: The caller's other variables that are read after it.
    """

    def __init__(self, line: str, callees: dict[str, "_Subroutine"], live: list[Code]) -> None:
        found = _CALL.fullmatch(line)
        assert found, line
        self.callee, given = callees[found[2]], _split(found[3])
        inputs = self.callee.inputs
        self.arguments = _typed_like(inputs, given[: len(inputs)])
        assigned = [found[1]] if found[1] else given[len(inputs) :]
        self.results = _typed_like(self.callee.results, assigned)
        self.kept = [variable for variable in live if variable.text not in assigned]


class _Subroutine:
    """Rewrites one function. In its body, `skip_to` is the call to resume after, from 1, or else 0.

    Attributes:
        start, last: Its range of `resume_at`.
        inputs, results: What it takes and gives, as its own variables.
    """

    def __init__(
        self, function: Function, start: int, stack: CallStack, callees: dict[str, "_Subroutine"]
    ) -> None:
        # Calls are looked up by their text, so a comment tells apart any that are alike.
        body = [
            f"{line} // {nth}" if calls_in([line], callees) else line
            for nth, line in enumerate(function.body)
        ]
        function = function._replace(body=body)
        self._function, self._stack = function, stack
        returned = [Code(f"result_{function.name}", function.result)] if function.result else []
        self.inputs, self.results = function.inputs, function.outputs + returned
        live = live_variables(statements_of(function.body))
        declared = list(filter(None, map(declared_by, function.body)))
        self._calls = {
            line: _Call(line, callees, [each for each in declared if each.text in live[line]])
            for line in function.body
            if isinstance(line, str) and calls_in([line], callees)
        }
        self.start, self.last, self._calls_passed = start, start + len(self._calls), 0
        self._inputs_area, self._return_area = map(stack.new_area, (self.inputs, [_RESUME_AT]))
        self._own_area = stack.new_area(self.results, *(c.kept for c in self._calls.values()))

    def resumable(self) -> Function:
        """The function that the loop runs, which goes as far as its next call or its end."""
        name, origin, inputs, outputs, _, lines = self._function
        loads = zip(inputs, self._stack.loads(self._inputs_area, inputs), strict=True)
        body: Lines = [f"int skip_to = resume_at - {self.start};"]
        body += [load._replace(type=each.type) for each, load in loads]
        body += [*map(_zeroed, outputs), self._block(statements_of(lines))]
        return Function(f"resume_{name}", origin, [], [], None, list(flatten(body)))

    def wrapper(self) -> Function:
        """The function for callers that are not subroutines."""
        body = [KEEP_STACK_IN_MEMORY, *self.entry(self.inputs, 0), f"{_LOOP}();"]
        loads = self.result_loads(self.results)
        body += [f"return {loads[0].expression};"] if self._function.result else loads
        return self._function._replace(body=body)

    def entry(self, arguments: list[Code], then: int) -> list[Line]:
        """A caller's lines that have this run next, and `then` be the `resume_at` after it."""
        stores = self._stack.stores(self._inputs_area, arguments)
        stores += self._stack.stores(self._return_area, [Code(str(then), INT)])
        return [*stores, f"resume_at = {self.start};"]

    def result_loads(self, variables: list[Code]) -> list[Assignment]:
        """A caller's lines that take the results."""
        return self._stack.loads(self._own_area, variables)

    def _block(self, statements: list[Statement]) -> Lines:
        """Statements, of which those before the call `skip_to` are skipped."""
        lines: Lines = []
        skipped: list[Statement] = []
        for each in statements:
            if not any(line in self._calls for line in lines_of([each])):
                skipped.append(each)
                continue
            # Each part is in a block of its own, so its variables are declared before that.
            lines += map(_zeroed, filter(None, map(_declared_by, [*skipped, each])))
            if skipped:
                lines += ["if (skip_to == 0) {", self._plain(map(_undeclared, skipped)), "}"]
            part = self._compound(each) if isinstance(each, Compound) else self._call(str(each))
            lines += [f"if (skip_to <= {self._calls_passed}) {{", part, "}"]
            skipped = []
        return [lines, self._plain(skipped)]

    def _compound(self, statement: Compound) -> Lines:
        header, body = statement.header, self._block(statement.body)
        if statement.is_loop:
            return [header.replace("; ", "; skip_to != 0 || ", 1), body, "}"]
        test = header.removeprefix("if ").removesuffix(" {")
        header = f"if (skip_to == 0 ? {test} : skip_to <= {self._calls_passed}) {{"
        return [header, body, "} else {", self._block(statement.otherwise), "}"]

    def _call(self, line: str) -> Lines:
        """Leave for a callee; or, having come back, take its results."""
        call, stack, area = self._calls[line], self._stack, self._own_area
        self._calls_passed += 1
        entry = call.callee.entry(call.arguments, self.start + self._calls_passed)
        leave = ["if (skip_to == 0) {", stack.stores(area, call.kept), entry, "return;", "}"]
        loads = [stack.loads(area, call.kept), call.callee.result_loads(call.results)]
        return [leave, loads, "skip_to = 0;"]

    def _plain(self, statements: Iterable[Statement]) -> Lines:
        """Statements that call no subroutine. Each `return` goes back to the caller."""
        lines: Lines = []
        for line in lines_of(statements):
            if isinstance(line, str) and line.startswith("return"):
                returned = line.removeprefix("return").strip(" ;")
                values = _typed_like(self.results, [returned]) if returned else self.results
                lines += self._stack.stores(self._own_area, values)
                lines += [self._stack.loads(self._return_area, [_RESUME_AT]), "return;"]
            else:
                lines.append(line)
        return lines


def _declared_by(statement: Statement) -> Code | None:
    return None if isinstance(statement, Compound) else declared_by(statement)


def _undeclared(statement: Statement) -> Statement:
    """A statement that assigns to a variable, in place of one that declares it."""
    return str(statement).split(" ", 2)[2] if _declared_by(statement) else statement


def _zeroed(variable: Code) -> Assignment:
    return Assignment(variable.text, text(0, variable.type), variable.type)


def _typed_like(variables: list[Code], texts: list[str]) -> list[Code]:
    return [Code(given, each.type) for each, given in zip(variables, texts, strict=True)]


def _split(arguments: str) -> list[str]:
    """Split at the commas that are in no brackets."""
    parts: list[str] = []
    for part in arguments.split(", ") if arguments else ():
        if parts and parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    return parts
