"""Translates the statements of one function, in SSA form.

Each assignment makes a new GLSL variable, so a local can change its type or stay a constant. Where
control flow merges, after an `if` or around a loop, each local that differs gets one shared
variable, which every incoming edge assigns to. That is how a phi node is lowered.
"""

import ast
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import TYPE_CHECKING, NamedTuple

from tuftfx.compute.glsl import operators
from tuftfx.compute.glsl.expressions import Conflict, ExpressionTranslator, Scope
from tuftfx.compute.glsl.intrinsics import Range
from tuftfx.compute.glsl.lines import Lines
from tuftfx.compute.glsl.values import (
    BOOL,
    INT,
    Code,
    StaticType,
    UntranslatableError,
    Value,
    cache_key,
    join,
    map_leaves,
    static_type,
    text,
)
from tuftfx.compute.glsl.writer import assignments

if TYPE_CHECKING:
    from tuftfx.compute.glsl.shader import Shader

_Types = dict[str, StaticType]

_MAX_UNROLLED = 8
_MAX_UNROLLED_SIZE = 200  # of one iteration, as `Shader.inlined_size` counts


class _Edge(NamedTuple):
    """One path into a merge point: its locals, and a placeholder for its last assignments."""

    scope: Scope
    lines: Lines


class FunctionTranslator(ExpressionTranslator):
    """Translates one body. A statement's method returns True if it never falls through.

    Attributes:
        returns: Each value returned, and a placeholder for the lines that return it.
    """

    def __init__(
        self, shader: "Shader", function: FunctionType, tree: ast.AST, scope: Scope
    ) -> None:
        super().__init__(shader, function, scope)
        self.returns: list[tuple[Value, Lines]] = []
        self._loops: list[list[_Edge]] = []  # for each open loop, the edges to its head or exit
        self._last_read = {name.id: name.lineno for name in _names(tree, ast.Load)}
        self._unrolling = 0

    def block(self, statements: Iterable[ast.stmt]) -> bool:
        """Translate statements until one never falls through, and say whether one did so."""
        return any(self.visit(statement) for statement in statements)

    def on_pass(self, node: ast.Pass) -> None:
        pass

    def on_expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):
            self.visit(node.value)

    def on_return(self, node: ast.Return) -> bool:
        value = self.visit(node.value) if node.value else None
        self.returns.append((value, self.out.placeholder()))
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
        before, arms, edges = self.scope, [], []
        for statements in (node.body, node.orelse):
            self.scope = dict(before)
            with self.out.into([]) as lines:
                if not self.block(statements):
                    edges.append(self._edge())
            arms.append(lines)
        in_loop = self._loops or self._unrolling  # where any local may be read again
        live = [name for name in _assigned(node) if in_loop or self._is_read_after(name, node)]
        statics = _joined_types(live, edges)
        variables = self._declare(statics)
        _assign_on_edges(statics, variables, edges)
        self.scope = before | variables
        self.branch(test, *arms)
        return not edges

    def on_while(self, node: ast.While) -> bool:
        with self.out.into([]):
            if operators.truth(self.visit(node.test)) is False:
                return False

        def head() -> None:
            test = operators.truth(self.visit(node.test))
            if test is not True:
                self.out.write(f"if (!{self.out.let(text(test, BOOL), BOOL, 'test').text}) break;")

        self._loop(node, "while (true) {", head)
        is_endless = isinstance(node.test, ast.Constant) and bool(node.test.value)
        return is_endless and not _has_jump(node, ast.Break)

    def on_for(self, node: ast.For) -> bool:
        """Unroll a loop over a tuple, or a small one over a constant range. Any other is kept."""
        items = self.visit(node.iter)
        jumps = _has_jump(node, ast.Break, ast.Continue)
        if isinstance(items, Range):
            max_unrolled = 1 if jumps else _MAX_UNROLLED
            if not operators.all_constant(*items) or len(range(*items)) > max_unrolled:
                return self._counted_loop(node, items)
            if len(range(*items)) > 1 and self._is_too_large_to_unroll(node, items.start):
                return self._counted_loop(node, items)
            items = tuple(range(*items))
        if not isinstance(items, tuple) or hasattr(items, "get_item") or node.orelse:
            raise UntranslatableError("it loops over a range or a tuple, with no else")
        if jumps and len(items) == 1:
            header = "for (int {0} = 0; {0} < 1; {0}++) {{".format(self.out.unique_name("once"))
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
        self._loops[-1].append(self._edge())
        self.out.write("break;" if isinstance(node, ast.Break) else "continue;")
        return True

    on_continue = on_break

    def _is_too_large_to_unroll(self, node: ast.For, first: int) -> bool:
        """Translate one iteration, to measure it. A user's loop may need its index constant."""
        if self._is_user_code:
            return False
        before, returns, self.scope = self.scope, len(self.returns), dict(self.scope)
        with self.out.into([]) as lines:
            self._assign(node.target, first)
            self.block(node.body)
        self.scope, self.returns[returns:] = before, []
        return self.shader.inlined_size(lines) > _MAX_UNROLLED_SIZE

    def _counted_loop(self, node: ast.For, items: Range) -> bool:
        (start, stop, step), index = self.out.materialise(items), self.out.unique_name("i")
        test = f"{index} {'<' if step > 0 else '>'} {text(stop, INT)}"
        header = f"for (int {index} = {text(start, INT)}; {test}; {index} += {step}) {{"
        self._loop(node, header, lambda: self._assign(node.target, Code(index, INT)))
        return False

    def _loop(self, node: ast.For | ast.While, header: str, head: Callable[[], None]) -> None:
        """Translate the body repeatedly, until the loop-carried locals' types stop widening.

        `head` translates what begins each iteration: the test, or the loop variable's assignment.
        """
        if node.orelse:
            raise UntranslatableError("a loop has no else")
        before, returns = self.scope, len(self.returns)
        carried = [n for n in _assigned(node) if n in before or self._is_read_after(n, node)]
        statics = _joined_types(carried, [_Edge(before, [])])
        while True:
            del self.returns[returns:]
            with self.out.into([]) as lines:
                variables = self._declare(statics)
                entry = _Edge(before, self.out.placeholder())
                self.out.write(header)
                self.scope = before | {n: self._copy(v, n) for n, v in variables.items()}
                self._loops.append([entry])
                head()
                if not self.block(node.body):
                    self._loops[-1].append(self._edge())
                self.out.write("}")
            edges = self._loops.pop()
            wider = _joined_types(carried, [_Edge(statics, []), *edges])
            if cache_key(tuple(wider.items())) == cache_key(tuple(statics.items())):
                break
            statics = wider
        _assign_on_edges(statics, variables, edges)
        self.out.write(lines)
        self.scope = before | variables

    def _copy(self, value: Value, hint: str) -> Value:
        """Copy a loop's variables, since they change and `Code` must not."""
        return map_leaves(
            lambda v: self.out.let(v.text, v.type, hint) if type(v) is Code else v, value
        )

    def _edge(self) -> _Edge:
        """The path from this point to a merge point."""
        return _Edge(dict(self.scope), self.out.placeholder())

    def _declare(self, statics: _Types) -> Scope:
        """Declare the shared variables of a merge point."""
        return {name: self.out.declare(each, name) for name, each in statics.items()}

    def _is_read_after(self, name: str, node: ast.stmt) -> bool:
        return self._last_read.get(name, 0) > (node.end_lineno or 0)

    def _assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.scope[target.id] = self.out.materialise(value, target.id)
        elif isinstance(target, ast.Tuple):
            if not isinstance(value, tuple) or len(value) != len(target.elts):
                raise UntranslatableError(f"it needs a tuple of {len(target.elts)}")
            for part, item in zip(target.elts, value, strict=True):
                self._assign(part, item)
        elif isinstance(target, ast.Attribute):
            self._store(target, "set_attribute", target.attr, value)
        elif isinstance(target, ast.Subscript):
            self._store(target, "set_item", self.visit(target.slice), value)
        else:
            raise UntranslatableError(f"it cannot assign to a {type(target).__name__}")

    def _store(self, to: ast.Attribute | ast.Subscript, how: str, key: Value, value: Value) -> None:
        setter = getattr(self.visit(to.value), how, None)
        if setter is None:
            raise UntranslatableError("only arrays and records can be changed")
        setter(self.out, key, self.out.materialise(value))


def _names(tree: ast.AST, context: type) -> list[ast.Name]:
    """The names that are read (`ast.Load`) or written (`ast.Store`). `x += 1` does both."""
    found = [n for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, context)]
    updates = (each.target for each in ast.walk(tree) if isinstance(each, ast.AugAssign))
    found += [target for target in updates if isinstance(target, ast.Name)]
    return sorted(found, key=lambda name: name.lineno)


def _assigned(node: ast.AST) -> list[str]:
    return list(dict.fromkeys(name.id for name in _names(node, ast.Store)))


def _has_jump(loop: ast.AST, *jumps: type) -> bool:
    """Whether a `break` or a `continue` belongs to this loop, and not to one inside it."""
    parts = (n for n in ast.iter_child_nodes(loop) if not isinstance(n, ast.For | ast.While))
    return any(isinstance(part, jumps) or _has_jump(part, *jumps) for part in parts)


def _joined_types(names: list[str], edges: list[_Edge]) -> _Types:
    """The static type of each named local at a merge point, or a `Conflict`."""
    statics: _Types = {}
    for name in names:
        values = [edge.scope[name] for edge in edges if name in edge.scope]
        try:
            for value in values:
                statics[name] = join(statics.get(name, static_type(value)), value)
        except UntranslatableError as reason:
            statics[name] = Conflict(str(reason))
    return statics


def _assign_on_edges(statics: _Types, variables: Scope, edges: list[_Edge]) -> None:
    for edge in edges:
        for name, static in statics.items():
            if name in edge.scope and not isinstance(static, Conflict):
                edge.lines.extend(assignments(static, variables[name], edge.scope[name]))
