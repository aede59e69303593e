"""One shader's functions. Each is an equation, translated for one template of arguments."""

import ast
import functools
import inspect
import linecache
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from tuftfx.compute.glsl import operators
from tuftfx.compute.glsl.functions import FUNCTIONS
from tuftfx.compute.glsl.memory import Table
from tuftfx.compute.glsl.statements import Body
from tuftfx.compute.glsl.values import (
    FLOAT,
    GlslType,
    TranslationError,
    UntranslatableError,
    Value,
    identity,
    is_number,
    joined,
    kind_of,
    mapped,
    slots,
    template_of,
    text,
)
from tuftfx.compute.glsl.writer import CodeWriter, Lines, assignments, flattened, indented
from tuftfx.systems.kernels import primitives
from tuftfx.systems.kernels.registry import EQUATIONS, KERNELS, Kernel

_WINDOWS = {primitives.int_window: np.int32, primitives.float_window: np.float32}


class _Function(NamedTuple):
    """`name` is empty if there is nothing to call: it does nothing, and its result is known."""

    name: str
    result: Value


class Shader:
    """`overrides` replace constants by name, and functions by an equation or by a function that
    takes a `CodeWriter` first.

    Attributes:
        declarations: Lines that come before the functions.
        constants: The bytes that must be at `home`.
    """

    def __init__(self, home: Table, overrides: Mapping[Any, Any]) -> None:
        self.out = CodeWriter()
        self.declarations: Lines = []
        self.constants = b""
        self._home, self._stand_ins = home, overrides
        self._definitions: Lines = []
        self._functions: dict[Any, _Function | None] = {}
        self._arrays: dict[int, Table] = {}

    def source(self) -> str:
        """The whole text. What was written to `out` is its main function."""
        main = ["void main() {", self.out.lines, "}"]
        code = indented([self.declarations, "", self._definitions, main])
        return f"#version 430 core\n\n{_prelude()}\n{code}\n"

    def constant(self, value: Value, name: str = "") -> Value:
        """A module's array becomes a table, since drivers copy a large `const` for each use."""
        if name in self._stand_ins:
            return self._stand_ins[name]
        if not isinstance(value, np.ndarray):
            return value
        if id(value) not in self._arrays:
            start = operators.binary(ast.Add, self._home.start, len(self.constants) // 4)
            self._arrays[id(value)] = Table(self._home.words, value.dtype, start, value.shape)
            self.constants += value.tobytes() + bytes(-value.nbytes % 4)
        return self._arrays[id(value)]

    def call(
        self,
        callee: Any,
        arguments: list[Value],
        keywords: dict[str, Value],
        built_ins: Mapping[Any, Any] = FUNCTIONS,
    ) -> Value:
        callee = callee.source if isinstance(callee, Kernel) else callee
        stand_in = self._stand_ins.get(callee)
        try:
            if stand_in is not None and stand_in not in EQUATIONS:
                return stand_in(self.out, *arguments, **keywords)
            if isinstance(callee, type) and issubclass(callee, tuple):
                return self.out.settled(callee(*arguments, **keywords))
            if callee in _WINDOWS:
                return arguments[0].window(self.out, *arguments[1:], _WINDOWS[callee])
            if callee in built_ins:
                return built_ins[callee](*self.out.settled(tuple(arguments)), **keywords)
            if not isinstance(callee, FunctionType) or not _is_ours(callee):
                raise UntranslatableError("only equations and `math` functions can be called")
            callee = stand_in or callee
            bound = inspect.signature(callee).bind(*arguments, **keywords)
        except TranslationError:
            raise
        except TypeError as error:
            raise UntranslatableError(str(error)) from None
        bound.apply_defaults()
        return self._call_equation(callee, tuple(bound.args))

    def _call_equation(self, function: Any, arguments: tuple[Value, ...]) -> Value:
        # Whole numbers steer a translation, but a float is only data.
        template = mapped(
            lambda v: kind_of(v) if is_number(v) and kind_of(v) is FLOAT else v,
            template_of(arguments),
        )
        key = (function, identity(template))
        if key not in self._functions:
            self._functions[key] = None
            self._functions[key] = self._define(function, template)
        found = self._functions[key]
        if found is None:
            raise UntranslatableError("it has no recursion")
        given = [text(value, kind) for kind, value in slots(template, self.out.settled(arguments))]
        if isinstance(found.result, GlslType):
            return self.out.let(f"{found.name}({', '.join(given)})", found.result)
        result = self.out.declare(found.result, "t")
        if found.name:
            given += [variable.text for _, variable in slots(found.result, result)]
            self.out.write(f"{found.name}({', '.join(given)});")
        return result

    def _define(self, function: FunctionType, template: tuple[Value, ...]) -> _Function:
        tree, out, code = _tree_of(function), self.out, function.__code__
        names = zip(code.co_varnames, template, strict=False)
        inputs = {name: out.named(each, name) for name, each in names}
        body = Body(self, function, tree, dict(inputs))
        with out.into([]) as lines:
            if not body.block(tree.body):
                body.returns.append((None, out.hole()))
        place = f"{code.co_filename}:{tree.lineno}"
        try:
            values = [value for value, _ in body.returns]
            result = functools.reduce(joined, values, template_of(values[0]))
        except UntranslatableError:
            raise TranslationError(f"{place}: {tree.name} returns different types") from None
        outputs = () if isinstance(result, GlslType) else out.named(result, "result")
        if not any(flattened(lines)) and not any(slots(result, result)):
            return _Function("", result)
        for value, hole in body.returns:
            with out.into(hole):
                if isinstance(result, GlslType):
                    out.write(f"return {out.let(text(value, result), result, 'result').text};")
                else:
                    out.write(assignments(result, outputs, value), "return;")

        parameters = [f"{k.value} {v.text}" for k, v in slots(template, tuple(inputs.values()))]
        if not isinstance(result, GlslType):
            parameters += [f"precise out {k.value} {v.text}" for k, v in slots(result, outputs)]
        name, kind = out.name(tree.name), result.value if isinstance(result, GlslType) else "void"
        header = f"{kind} {name}({', '.join(parameters)}) {{"
        origin = f"// {Path(code.co_filename).name}:{tree.lineno}"
        self._definitions += [origin, header, lines, "}", ""]
        return _Function(name, result)


def _is_ours(function: FunctionType) -> bool:
    return function in EQUATIONS or any(kernel.source is function for kernel in KERNELS)


def _tree_of(function: FunctionType) -> ast.FunctionDef:
    code = function.__code__
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    tree = _definitions_in(source).get(code.co_firstlineno)
    if tree is None or tree.name != code.co_name:
        raise TranslationError(
            f"{code.co_filename}:{code.co_firstlineno}: {code.co_name} cannot become GLSL: "
            "it must be a `def` in a file that can be read"
        )
    return tree


@functools.cache
def _definitions_in(source: str) -> dict[int, ast.FunctionDef]:
    """By first line, which is that of the first decorator."""
    found = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    return {min([node.lineno, *(n.lineno for n in node.decorator_list)]): node for node in found}


@functools.cache
def _prelude() -> str:
    def read(name: str) -> str:
        return (resources.files(__package__) / f"{name}.glsl").read_text()

    parts = [read("wholes"), read("widths")]
    for names in (
        {"T": "float", "VECTOR": "vec3", "TERMS": 6},
        {"T": "double", "VECTOR": "dvec3", "TERMS": 10},
    ):
        parts += [f"#define {name} {meaning}" for name, meaning in names.items()]
        parts += [read("reals"), *(f"#undef {name}" for name in names)]
    return "\n".join(parts)
