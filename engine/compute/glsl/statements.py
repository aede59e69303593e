"""Translates the statements of one function.

Each assignment makes a new GLSL variable, so a name can change its type or stay a constant.
Where ways meet, after an `if` or around a loop, the names that differ get shared variables.
"""

import ast
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import TYPE_CHECKING, NamedTuple

from tuftfx.compute.glsl import operators
from tuftfx.compute.glsl.expressions import Expressions, Unusable
from tuftfx.compute.glsl.functions import Range
from tuftfx.compute.glsl.values import (
    BOOL,
    INT,
    Code,
    UntranslatableError,
    Value,
    identity,
    joined,
    mapped,
    template_of,
    text,
)
from tuftfx.compute.glsl.writer import Lines, assignments

if TYPE_CHECKING:
    from tuftfx.compute.glsl.shader import Shader

_MAX_UNROLLED = 8


class _Way(NamedTuple):
    """One way to a meeting point: its names, and room for its last assignments."""

    names: dict[str, Value]
    lines: Lines


class Body(Expressions):
    """A statement's method returns True if control cannot go on past it.

    Attributes:
        returns: Each value returned, and room for the lines that return it.
    """

    def __init__(
        self, shader: "Shader", function: FunctionType, tree: ast.AST, names: dict[str, Value]
    ) -> None:
        super().__init__(shader, function, names)
        self.returns: list[tuple[Value, Lines]] = []
        self._loops: list[list[_Way]] = []
        self._last_read = {name.id: name.lineno for name in _names(tree, ast.Load)}
        self._unrolling = 0

    def block(self, statements: Iterable[ast.stmt]) -> bool:
        return any(self.visit(statement) for statement in statements)

    def on_pass(self, node: ast.Pass) -> None:
        pass

    def on_expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):
            self.visit(node.value)

    def on_return(self, node: ast.Return) -> bool:
        value = self.visit(node.value) if node.value else None
        self.returns.append((value, self.out.hole()))
        return True

    def on_assign(self, node: ast.Assign) -> None:
        value = self.visit(node.value)
        for target in node.targets:
            self._assign(target, value)

    def on_annassign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self._assign(node.target, self.visit(node.value))

    def on_augassign(self, node: ast.AugAssign) -> None:
        old = self.visit(node.target)
        self._assign(node.target, operators.binary(type(node.op), old, self.visit(node.value)))

    def on_if(self, node: ast.If) -> bool:
        test = operators.truth(self.visit(node.test))
        if not isinstance(test, Code):
            return self.block(node.body if test else node.orelse)
        before, arms, ways = self.names, [], []
        for statements in (node.body, node.orelse):
            self.names = dict(before)
            with self.out.into([]) as lines:
                if not self.block(statements):
                    ways.append(_Way(self.names, self.out.hole()))
            arms.append(lines)
        changed = [name for name in _assigned(node) if self._is_needed_after(name, node)]
        self.names = before | self._share(_templates(changed, ways), ways)
        self.branch(test, *arms)
        return not ways

    def on_while(self, node: ast.While) -> bool:
        with self.out.into([]):
            if operators.truth(self.visit(node.test)) is False:
                return False

        def turn() -> None:
            test = operators.truth(self.visit(node.test))
            if test is not True:
                self.out.write(f"if (!{self.out.let(text(test, BOOL), BOOL, 'test').text}) break;")

        self._loop(node, "while (true) {", turn)
        return (
            isinstance(node.test, ast.Constant)
            and bool(node.test.value)
            and not _has(node, ast.Break)
        )

    def on_for(self, node: ast.For) -> bool:
        items = self.visit(node.iter)
        jumps = _has(node, ast.Break) or _has(node, ast.Continue)
        if isinstance(items, Range):
            if any(isinstance(part, Code) for part in items):
                return self._count(node, items)
            if len(range(*items)) > (1 if jumps else _MAX_UNROLLED):
                return self._count(node, items)
            items = tuple(range(*items))
        if not isinstance(items, tuple) or hasattr(items, "get_item") or node.orelse:
            raise UntranslatableError("it loops over a range or a tuple, with no else")
        if jumps and len(items) == 1:
            header = "for (int {0} = 0; {0} < 1; {0}++) {{".format(self.out.name("once"))
            self._loop(node, header, lambda: self._assign(node.target, items[0]))
            return False
        if jumps and items:
            raise UntranslatableError("a loop over a tuple cannot break or continue")
        self._unrolling += 1
        ended = False
        for item in items:
            self._assign(node.target, item)
            if ended := self.block(node.body):
                break
        self._unrolling -= 1
        return ended

    def on_break(self, node: ast.Break | ast.Continue) -> bool:
        self._loops[-1].append(_Way(dict(self.names), self.out.hole()))
        self.out.write("break;" if isinstance(node, ast.Break) else "continue;")
        return True

    on_continue = on_break

    def _count(self, node: ast.For, items: Range) -> bool:
        (start, stop, step), nth = self.out.settled(items), self.out.name("nth")
        test = f"{nth} {'<' if step > 0 else '>'} {text(stop, INT)}"
        header = f"for (int {nth} = {text(start, INT)}; {test}; {nth} += {step}) {{"
        self._loop(node, header, lambda: self._assign(node.target, Code(nth, INT)))
        return False

    def _loop(self, node: ast.For | ast.While, header: str, turn: Callable[[], object]) -> None:
        """Translate the body again and again, until the types that go around it stop widening."""
        if node.orelse:
            raise UntranslatableError("a loop has no else")
        before, returns = self.names, len(self.returns)
        later = (node.end_lineno or 0) + 1
        carried = [n for n in _assigned(node) if n in before or self._last_read.get(n, 0) >= later]
        templates = _templates(carried, [_Way(before, [])])
        while True:
            del self.returns[returns:]
            with self.out.into([]) as lines:
                variables = {name: self.out.declare(each, name) for name, each in templates.items()}
                entry = _Way(before, self.out.hole())
                self.out.write(header)
                self.names = before | {n: self._copy(v, n) for n, v in variables.items()}
                self._loops.append([entry])
                turn()
                if not self.block(node.body):
                    self._loops[-1].append(_Way(self.names, self.out.hole()))
                self.out.write("}")
            ways = self._loops.pop()
            wider = _templates(carried, [_Way(templates, []), *ways])
            if identity(tuple(wider.items())) == identity(tuple(templates.items())):
                break
            templates = wider
        _fill(templates, variables, ways)
        self.out.write(lines)
        self.names = before | variables

    def _copy(self, value: Value, hint: str) -> Value:
        """A loop's variables change, and `Code` must not."""
        return mapped(
            lambda v: self.out.let(v.text, v.kind, hint) if isinstance(v, Code) else v, value
        )

    def _share(self, templates: dict[str, Value], ways: list[_Way]) -> dict[str, Value]:
        variables = {name: self.out.declare(each, name) for name, each in templates.items()}
        _fill(templates, variables, ways)
        return variables

    def _is_needed_after(self, name: str, node: ast.stmt) -> bool:
        repeats = self._loops or self._unrolling
        return bool(repeats) or self._last_read.get(name, 0) > (node.end_lineno or 0)

    def _assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.names[target.id] = self.out.settled(value, target.id)
        elif isinstance(target, ast.Tuple):
            if not isinstance(value, tuple) or len(value) != len(target.elts):
                raise UntranslatableError(f"it needs a tuple of {len(target.elts)}")
            for part, item in zip(target.elts, value, strict=True):
                self._assign(part, item)
        elif isinstance(target, ast.Attribute):
            self._setter(target, "set_attribute")(self.out, target.attr, self.out.settled(value))
        elif isinstance(target, ast.Subscript):
            key = self.visit(target.slice)
            self._setter(target, "set_item")(self.out, key, self.out.settled(value))
        else:
            raise UntranslatableError(f"it cannot assign to a {type(target).__name__}")

    def _setter(self, target: ast.Attribute | ast.Subscript, name: str) -> Value:
        setter = getattr(self.visit(target.value), name, None)
        if setter is None:
            raise UntranslatableError("only arrays and records can be changed")
        return setter


def _names(tree: ast.AST, context: type) -> list[ast.Name]:
    """An augmented assignment both reads and writes."""
    found = [n for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, context)]
    updates = (each.target for each in ast.walk(tree) if isinstance(each, ast.AugAssign))
    found += [target for target in updates if isinstance(target, ast.Name)]
    return sorted(found, key=lambda name: name.lineno)


def _assigned(node: ast.AST) -> list[str]:
    return list(dict.fromkeys(name.id for name in _names(node, ast.Store)))


def _has(loop: ast.AST, jump: type) -> bool:
    """Whether a `break` or a `continue` belongs to this loop, and not to one inside it."""
    parts = (
        part for part in ast.iter_child_nodes(loop) if not isinstance(part, ast.For | ast.While)
    )
    return any(isinstance(part, jump) or _has(part, jump) for part in parts)


def _templates(names: list[str], ways: list[_Way]) -> dict[str, Value]:
    templates: dict[str, Value] = {}
    for name in names:
        values = [way.names[name] for way in ways if name in way.names]
        try:
            for value in values:
                templates[name] = joined(templates.get(name, template_of(value)), value)
        except UntranslatableError as reason:
            templates[name] = Unusable(str(reason))
    return templates


def _fill(templates: dict[str, Value], variables: dict[str, Value], ways: list[_Way]) -> None:
    for way in ways:
        for name, template in templates.items():
            if name in way.names and not isinstance(template, Unusable):
                way.lines.extend(assignments(template, variables[name], way.names[name]))
