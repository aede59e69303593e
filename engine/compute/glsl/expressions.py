"""Translates the expressions of one function."""

import ast
import builtins
from types import FunctionType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tuftfx.compute.glsl import operators
from tuftfx.compute.glsl.functions import FUNCTIONS, GAMES_FUNCTIONS
from tuftfx.compute.glsl.values import (
    AXIS_OF,
    BOOL,
    Code,
    GlslType,
    TranslationError,
    UntranslatableError,
    Value,
    is_number,
    joined,
    kind_of,
    lengthened,
    template_of,
    text,
)
from tuftfx.compute.glsl.writer import Lines, assignments
from tuftfx.systems.interactors import custom

if TYPE_CHECKING:
    from tuftfx.compute.glsl.shader import Shader

_LITERAL_PARTS = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)


class Unusable(NamedTuple):
    """What a name holds after ways meet that disagree about it. Only reading it is an error."""

    reason: str


class Expressions:
    """Each method is named for the node that it translates. It may write statements first."""

    def __init__(self, shader: "Shader", function: FunctionType, names: dict[str, Value]) -> None:
        self.shader, self.out, self.names = shader, shader.out, names
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        self._enclosed = {name: cell.cell_contents for name, cell in cells}
        self._function = function
        self._is_a_games = (  # each of those is a copy, with globals of its own
            function.__module__ == custom.__name__ and function.__globals__ is not vars(custom)
        )

    def visit(self, node: ast.expr | ast.stmt) -> Any:
        try:
            method = getattr(self, f"on_{type(node).__name__.lower()}", None)
            if method is None:
                raise UntranslatableError(f"it has no {type(node).__name__}")
            is_long = self._is_a_games and isinstance(node, ast.expr)
            return lengthened(method(node)) if is_long else method(node)
        except UntranslatableError as reason:
            place = f"{self._function.__code__.co_filename}:{node.lineno}"
            source = ast.unparse(node).splitlines()[0]
            raise TranslationError(f"{place}: `{source}` cannot become GLSL: {reason}") from None

    def several(self, nodes: list[ast.expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            values += (
                self.visit(node.value) if isinstance(node, ast.Starred) else [self.visit(node)]
            )
        return values

    def on_constant(self, node: ast.Constant) -> Value:
        if not isinstance(node.value, int | float | None):
            raise UntranslatableError(f"it has no {type(node.value).__name__} values")
        return np.float32(node.value) if isinstance(node.value, float) else node.value

    def on_name(self, node: ast.Name) -> Value:
        is_local = node.id in self._function.__code__.co_varnames
        outer = (self._enclosed, self._function.__globals__, vars(builtins))
        for scope in (self.names,) if is_local else outer:
            if node.id in scope:
                value = scope[node.id]
                if isinstance(value, Unusable):
                    raise UntranslatableError(value.reason)
                return value if is_local else self.shader.constant(value, node.id)
        raise UntranslatableError("it has no value here")

    def on_tuple(self, node: ast.Tuple) -> Value:
        return tuple(self.several(node.elts))

    def on_attribute(self, node: ast.Attribute) -> Value:
        owner, name = self.visit(node.value), node.attr
        if hasattr(owner, "get_attribute"):
            return owner.get_attribute(self.out, name)
        if isinstance(owner, Code):
            if owner.kind in AXIS_OF and name in ("x", "y", "z"):
                return Code(f"{owner.text}.{name}", AXIS_OF[owner.kind])
        elif hasattr(owner, name):
            return self.shader.constant(getattr(owner, name), name)
        raise UntranslatableError(f"there is no attribute {name!r}")

    def on_subscript(self, node: ast.Subscript) -> Value:
        owner, key = self.visit(node.value), self.visit(node.slice)
        if hasattr(owner, "get_item"):
            return owner.get_item(self.out, key)
        if not isinstance(owner, tuple) or not isinstance(key, int) or key >= len(owner):
            raise UntranslatableError("only an array has an index that varies")
        return self.shader.constant(owner[key])

    def on_binop(self, node: ast.BinOp) -> Value:
        if all(isinstance(part, _LITERAL_PARTS) for part in ast.walk(node)):
            # Python works these out in float64 before a kernel narrows its literals.
            return self.on_constant(ast.Constant(eval(ast.unparse(node))))
        return operators.binary(type(node.op), self.visit(node.left), self.visit(node.right))

    def on_unaryop(self, node: ast.UnaryOp) -> Value:
        return operators.unary(type(node.op), self.visit(node.operand))

    def on_compare(self, node: ast.Compare) -> Value:
        left, result = self.visit(node.left), True
        for op, right in zip(node.ops, self.several(node.comparators), strict=True):
            right = self.out.settled(right) if len(node.ops) > 1 else right
            holds = operators.compare(type(op), left, right)
            result = holds if result is True else operators.binary(ast.BitAnd, result, holds)
            left = right
        return result

    def on_boolop(self, node: ast.BoolOp) -> Value:
        decisive = isinstance(node.op, ast.Or)
        result = self.visit(node.values[0])
        for later in node.values[1:]:
            first, result = result, operators.truth(result)
            if not isinstance(result, Code):
                result = first if result == decisive else self.visit(later)
                continue
            with self.out.into([]) as lines:
                second = self.visit(later)
                other = operators.truth(second)
            if _give_a_number(first, second):
                operands = [([], first), (lines, second)]
                result = self._choose(result, *(operands if decisive else operands[::-1]))
                continue
            if lines:
                arms = [([], decisive), (lines, other)]
                result = self._choose(result, *(arms if decisive else arms[::-1]))
            elif isinstance(other, Code):
                result = operators.binary(ast.BitOr if decisive else ast.BitAnd, result, other)
            elif other == decisive:
                result = decisive
        return result

    def on_ifexp(self, node: ast.IfExp) -> Value:
        test = operators.truth(self.visit(node.test))
        if not isinstance(test, Code):
            return self.visit(node.body if test else node.orelse)
        arms = []
        for arm in (node.body, node.orelse):
            with self.out.into([]) as lines:
                arms.append((lines, self.visit(arm)))
        return self._choose(test, *arms)

    def on_call(self, node: ast.Call) -> Value:
        callee, arguments = self.visit(node.func), self.several(node.args)
        keywords = {str(each.arg): self.visit(each.value) for each in node.keywords}
        built_ins = GAMES_FUNCTIONS if self._is_a_games else FUNCTIONS
        return self.shader.call(callee, arguments, keywords, built_ins)

    def branch(self, test: Code, chosen: Lines, otherwise: Lines) -> None:
        self.out.write(f"if ({self.out.settled(test, 'test').text}) {{", chosen)
        self.out.write(["} else {", otherwise] if otherwise else [], "}")

    def _choose(self, test: Code, *arms: tuple[Lines, Value]) -> Value:
        (first_lines, first), (second_lines, second) = arms
        template = joined(template_of(first), second)
        if not (first_lines or second_lines) and isinstance(template, GlslType):
            return Code(
                f"({test.text} ? {text(first, template)} : {text(second, template)})", template
            )
        result = self.out.declare(template, "chosen")
        self.branch(test, *([lines, assignments(template, result, v)] for lines, v in arms))
        return result


def _give_a_number(first: Value, second: Value) -> bool:
    """Whether `and` or `or` between them does, as in `distance or 1.0`."""
    return is_number(second) and {kind_of(first), kind_of(second)} != {BOOL}
