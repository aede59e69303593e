"""Translates the expressions of one function, from Python's syntax tree to values."""

import ast
import builtins
from types import FunctionType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tuftfx.compute.glsl import operators
from tuftfx.compute.glsl.intrinsics import INTRINSICS, USER_INTRINSICS
from tuftfx.compute.glsl.lines import Lines
from tuftfx.compute.glsl.values import (
    BOOL,
    ELEMENT_TYPE,
    Code,
    GlslType,
    TranslationError,
    UntranslatableError,
    Value,
    is_number,
    join,
    static_type,
    text,
    type_of,
    widen_to_int64,
)
from tuftfx.compute.glsl.writer import assignments
from tuftfx.systems.interactors import custom

if TYPE_CHECKING:
    from tuftfx.compute.glsl.shader import Shader

Scope = dict[str, Value]
"""The value of each local variable, at one point in a function."""

_LITERAL_PARTS = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)


class Conflict(NamedTuple):
    """What a local holds after branches give it clashing types. Only reading it is an error."""

    reason: str


class ExpressionTranslator:
    """A visitor whose `on_` method for each kind of node returns the node's value.

    A method may first write statements to `out`, such as loads and calls.
    """

    def __init__(self, shader: "Shader", function: FunctionType, scope: Scope) -> None:
        self.shader, self.out, self.scope = shader, shader.out, scope
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        self._closure = {name: cell.cell_contents for name, cell in cells}
        self._function = function
        # A user's function is a copy that `custom` made, with globals of its own.
        is_copy = function.__globals__ is not vars(custom)
        self._is_user_code = is_copy and function.__module__ == custom.__name__

    def visit(self, node: ast.expr | ast.stmt) -> Any:
        """Translate a node. An error gains the node's file, line and source here."""
        try:
            method = getattr(self, f"on_{type(node).__name__.lower()}", None)
            if method is None:
                raise UntranslatableError(f"it has no {type(node).__name__}")
            is_wide = self._is_user_code and isinstance(node, ast.expr)
            return widen_to_int64(method(node)) if is_wide else method(node)
        except UntranslatableError as reason:
            location = f"{self._function.__code__.co_filename}:{node.lineno}"
            source = ast.unparse(node).splitlines()[0]
            raise TranslationError(f"{location}: `{source}` cannot become GLSL: {reason}") from None

    def visit_all(self, nodes: list[ast.expr]) -> list[Value]:
        """The values of a list of expressions, with any `*items` unpacked."""
        values: list[Value] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += self.visit(node.value)
            else:
                values.append(self.visit(node))
        return values

    def on_constant(self, node: ast.Constant) -> Value:
        if not isinstance(node.value, int | float | None):
            raise UntranslatableError(f"it has no {type(node.value).__name__} values")
        return np.float32(node.value) if isinstance(node.value, float) else node.value

    def on_name(self, node: ast.Name) -> Value:
        is_local = node.id in self._function.__code__.co_varnames
        outer = (self._closure, self._function.__globals__, vars(builtins))
        for namespace in (self.scope,) if is_local else outer:
            if node.id in namespace:
                value = namespace[node.id]
                if isinstance(value, Conflict):
                    raise UntranslatableError(value.reason)
                return value if is_local else self.shader.constant(value, node.id)
        raise UntranslatableError("it has no value here")

    def on_tuple(self, node: ast.Tuple) -> Value:
        return tuple(self.visit_all(node.elts))

    def on_attribute(self, node: ast.Attribute) -> Value:
        owner, name = self.visit(node.value), node.attr
        if hasattr(owner, "get_attribute"):
            return owner.get_attribute(self.out, name)
        if isinstance(owner, Code):
            if owner.type in ELEMENT_TYPE and name in ("x", "y", "z"):
                return Code(f"{owner.text}.{name}", ELEMENT_TYPE[owner.type])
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
        for op, right in zip(node.ops, self.visit_all(node.comparators), strict=True):
            right = self.out.materialise(right) if len(node.ops) > 1 else right
            holds = operators.compare(type(op), left, right)
            result = holds if result is True else operators.binary(ast.BitAnd, result, holds)
            left = right
        return result

    def on_boolop(self, node: ast.BoolOp) -> Value:
        """`and` and `or`. A later operand's statements run only if Python would evaluate it."""
        stops_on = isinstance(node.op, ast.Or)
        result = self.visit(node.values[0])
        for operand in node.values[1:]:
            first, result = result, operators.truth(result)
            if not isinstance(result, Code):
                result = first if result == stops_on else self.visit(operand)
                continue
            with self.out.into([]) as lines:
                second = self.visit(operand)
                other = operators.truth(second)
            # As in `distance or 1.0`, the result may be an operand itself, and not its truth.
            is_numeric = is_number(second) and {type_of(first), type_of(second)} != {BOOL}
            if is_numeric or lines:
                left, right = (first, second) if is_numeric else (stops_on, other)
                arms = [([], left), (lines, right)]
                result = self._select(result, *(arms if stops_on else arms[::-1]))
            elif isinstance(other, Code):
                result = operators.binary(ast.BitOr if stops_on else ast.BitAnd, result, other)
            elif other == stops_on:
                result = stops_on
        return result

    def on_ifexp(self, node: ast.IfExp) -> Value:
        test = operators.truth(self.visit(node.test))
        if not isinstance(test, Code):
            return self.visit(node.body if test else node.orelse)
        arms = []
        for arm in (node.body, node.orelse):
            with self.out.into([]) as lines:
                arms.append((lines, self.visit(arm)))
        return self._select(test, *arms)

    def on_call(self, node: ast.Call) -> Value:
        callee, arguments = self.visit(node.func), self.visit_all(node.args)
        keywords = {str(each.arg): self.visit(each.value) for each in node.keywords}
        intrinsics = USER_INTRINSICS if self._is_user_code else INTRINSICS
        return self.shader.call(callee, arguments, keywords, intrinsics)

    def branch(self, test: Code, chosen: Lines, otherwise: Lines) -> None:
        """Write an `if` statement around lines that are already translated."""
        self.out.write(f"if ({self.out.materialise(test, 'test').text}) {{", chosen)
        self.out.write(["} else {", otherwise] if otherwise else [], "}")

    def _select(self, test: Code, *arms: tuple[Lines, Value]) -> Value:
        """The first arm's value if `test` holds, else the second's. An arm is (lines, value)."""
        (first_lines, first), (second_lines, second) = arms
        static = join(static_type(first), second)
        if not (first_lines or second_lines) and isinstance(static, GlslType):
            return Code(f"({test.text} ? {text(first, static)} : {text(second, static)})", static)
        result = self.out.declare(static, "chosen")
        self.branch(test, *([lines, assignments(static, result, v)] for lines, v in arms))
        return result
