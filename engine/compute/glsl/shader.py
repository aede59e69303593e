"""Builds one shader: resolves each call in it, and specialises the equations that it reaches."""

import ast
import functools
import inspect
import linecache
import re
from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from tuftfx.compute.glsl import narrowing, operators
from tuftfx.compute.glsl.functions import Function, calls_in, reached_from
from tuftfx.compute.glsl.intrinsics import INTRINSICS
from tuftfx.compute.glsl.lines import (
    Line,
    Lines,
    declared_names,
    flatten,
    indent,
    names_in,
    renamer,
    simplified,
)
from tuftfx.compute.glsl.memory import ArrayRef, ElementRef
from tuftfx.compute.glsl.statements import FunctionTranslator
from tuftfx.compute.glsl.subroutines import AS_SUBROUTINE, with_subroutines
from tuftfx.compute.glsl.values import (
    FLOAT,
    Code,
    GlslType,
    StaticType,
    TranslationError,
    UntranslatableError,
    Value,
    cache_key,
    is_number,
    join,
    map_leaves,
    static_type,
    text,
    tuple_like,
    type_of,
    variables_in,
)
from tuftfx.compute.glsl.writer import CodeWriter, assignments
from tuftfx.systems.kernels import primitives
from tuftfx.systems.kernels.registry import EQUATIONS, Kernel

_VIEWS = {primitives.int_view: np.int32, primitives.float_view: np.float32}
_MAX_INLINED_LINES = 40


class _Specialisation(NamedTuple):
    """The GLSL function for one equation and one static type of its arguments.

    `is_read` says which of the arguments' variables it takes.
    """

    name: str
    is_read: list[bool]
    result: StaticType


class _InlinedSpecialisation(NamedTuple):
    """The lines that stand for each call of a small equation, and the variables in them."""

    parameters: list[str]
    own_names: list[str]
    lines: list[Line]
    result: Value

    def write(self, out: CodeWriter, arguments: list[str]) -> Value:
        fresh = {name: out.unique_name(name.rpartition("_")[0]) for name in self.own_names}
        rename = renamer(fresh | dict(zip(self.parameters, arguments, strict=True)))
        out.write(*map(rename, self.lines))
        return map_leaves(
            lambda v: Code(rename(v.text), v.type) if isinstance(v, Code) else v, self.result
        )


class Shader:
    """A shader under construction: write its `main` with `out` and `call`, then take `source`.

    Args:
        constant_storage: Where the shader will find `constants`.
        overrides: Replacements. A name maps to another value for the global of that name. A
            function maps to an equation, or to a lowering: a function that takes the `CodeWriter`
            and then the arguments' values. Or it maps to `IN_FLOAT32` or `AS_SUBROUTINE`.

    Attributes:
        declarations: Lines that come before the functions.
        constants: The bytes of the global arrays that it reads, which the caller must upload.
    """

    def __init__(self, constant_storage: ArrayRef, overrides: Mapping[Any, Any]) -> None:
        self.out = CodeWriter()
        self.declarations: Lines = []
        self.constants = b""
        self._storage, self._overrides = constant_storage, overrides
        self._functions: dict[str, Function] = {}
        self._sizes: dict[str, int] = {}
        self._subroutines: set[str] = set()
        self._is_narrowing = False
        self._specialisations: dict[object, _Specialisation | _InlinedSpecialisation | None] = {}
        self._arrays: dict[int, ArrayRef] = {}

    def source(self) -> str:
        """The shader's complete text."""
        main = simplified(self.out.lines)
        stack, functions = with_subroutines(reached_from(main, self._functions), self._subroutines)
        definitions = [each.lines() for each in reached_from(main, functions).values()]
        code = indent([self.declarations, stack, "", definitions, "void main() {", main, "}"])
        return f"#version 430 core\n\n{_prelude(narrowing.uses_float64(code))}\n{code}\n"

    def inlined_size(self, lines: Lines) -> int:
        """About how many operations some lines are, once a driver has inlined their calls."""
        own = sum(str(line).count("(") for line in flatten(lines))
        return own + sum(self._sizes[name] for name in calls_in(lines, self._functions))

    def constant(self, value: Value, name: str = "") -> Value:
        """The value of a global or an attribute called `name`, as the shader sees it.

        An array moves to `constants`, since drivers copy a large `const` array for each use.
        """
        if name in self._overrides:
            return self._overrides[name]
        if not isinstance(value, np.ndarray):
            return value
        if id(value) not in self._arrays:
            start = operators.binary(ast.Add, self._storage.start, len(self.constants) // 4)
            self._arrays[id(value)] = ArrayRef(self._storage.words, value.dtype, start, value.shape)
            self.constants += value.tobytes() + bytes(-value.nbytes % 4)
        return self._arrays[id(value)]

    def call(
        self,
        callee: Any,
        arguments: list[Value],
        keywords: dict[str, Value],
        intrinsics: Mapping[Any, Any] = INTRINSICS,
    ) -> Value:
        """Translate a call of an override, a NamedTuple, an intrinsic, an equation or a kernel."""
        given, is_kernel = callee, isinstance(callee, Kernel)
        callee = callee.source if is_kernel else callee
        override = self._overrides.get(callee)
        if override is narrowing.IN_FLOAT32:
            if not self._is_narrowing:
                return self._call_narrowed(given, arguments, keywords)
            override = None
        elif override is AS_SUBROUTINE:
            override = None
        try:
            if override is not None and override not in EQUATIONS:
                return override(self.out, *arguments, **keywords)
            if isinstance(callee, type) and issubclass(callee, tuple):
                return self.out.materialise(callee(*arguments, **keywords))
            if callee in _VIEWS:
                return arguments[0].view(self.out, *arguments[1:], _VIEWS[callee])
            if callee in intrinsics:
                return intrinsics[callee](*self.out.materialise(tuple(arguments)), **keywords)
            if not is_kernel and callee not in EQUATIONS:
                raise UntranslatableError("only equations and `math` functions can be called")
            callee = override or callee
            bound = inspect.signature(callee).bind(*arguments, **keywords)
        except TranslationError:
            raise
        except TypeError as error:
            raise UntranslatableError(str(error)) from None
        bound.apply_defaults()
        return self._call_equation(callee, tuple(bound.args))

    def _call_narrowed(
        self, callee: Any, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        rounded = self.out.materialise(narrowing.narrowed_arguments(tuple(arguments)))
        self._is_narrowing = True
        with self.out.into([]) as lines:
            result = self.call(callee, list(rounded), keywords)
        self._is_narrowing = False
        self.out.write(*map(narrowing.narrowed_line, flatten(lines)))
        return narrowing.narrowed_results(result)

    def _call_equation(self, function: FunctionType, arguments: tuple[Value, ...]) -> Value:
        # Constant integers and bools steer control flow, so specialise on them, but not on floats.
        static = map_leaves(
            lambda v: FLOAT if is_number(v) and type_of(v) is FLOAT else v, static_type(arguments)
        )
        if self._overrides.get(function) is AS_SUBROUTINE:
            static = _without_constant_numbers(static)  # so that one serves every call
        key = (function, cache_key(static), self._is_narrowing)
        if key not in self._specialisations:
            self._specialisations[key] = None  # so that recursion is noticed
            self._specialisations[key] = self._specialise(function, static)
        found = self._specialisations[key]
        if found is None:
            raise UntranslatableError("it has no recursion")
        passed = [text(v, ty) for ty, v in variables_in(static, self.out.materialise(arguments))]
        if isinstance(found, _InlinedSpecialisation):
            return self.out.materialise(found.write(self.out, passed))
        passed = list(compress(passed, found.is_read))
        if isinstance(found.result, GlslType):
            return self.out.let_with_effects(f"{found.name}({', '.join(passed)})", found.result)
        result = self.out.declare(found.result, "t")
        passed += [variable.text for _, variable in variables_in(found.result, result)]
        self.out.write(f"{found.name}({', '.join(passed)});")
        return result

    def _specialise(
        self, function: FunctionType, static: StaticType
    ) -> _Specialisation | _InlinedSpecialisation:
        """Translate a function for these arguments, and add it to the shader unless it is small.

        One number comes back as the GLSL result, and anything else through `out` parameters.
        """
        tree, out, code = _tree_of(function), self.out, function.__code__
        names = zip(code.co_varnames, static, strict=False)
        inputs = {name: out.name_variables(each, name) for name, each in names}
        body = FunctionTranslator(self, function, tree, dict(inputs))
        with out.into([]) as lines:
            if not body.block(tree.body):
                body.returns.append((None, out.placeholder()))
        location = f"{code.co_filename}:{tree.lineno}"
        try:
            values = [value for value, _ in body.returns]
            result = functools.reduce(join, values, static_type(values[0]))
        except UntranslatableError:
            raise TranslationError(f"{location}: {tree.name} returns different types") from None
        outputs = () if isinstance(result, GlslType) else out.name_variables(result, "result")
        returns_only_at_end = len(values) == 1 and lines[-1] is body.returns[0][1]
        if returns_only_at_end and self._overrides.get(function) is not AS_SUBROUTINE:
            short = simplified(lines, " ".join(_texts_in(values[0])))
            if len(short) <= _MAX_INLINED_LINES:
                parameters = _texts_in(tuple(inputs.values()))
                return _InlinedSpecialisation(parameters, declared_names(short), short, values[0])
        for value, placeholder in body.returns:
            with out.into(placeholder):
                if isinstance(result, GlslType):
                    out.write(f"return {out.let(text(value, result), result, 'result').text};")
                else:
                    out.write(assignments(result, outputs, value), "return;")

        return self._define(function, tuple(inputs.values()), outputs, result, simplified(lines))

    def _define(
        self, function: FunctionType, inputs: Value, outputs: Value, result: StaticType,
        body: list[Line],
    ) -> _Specialisation:  # fmt: skip
        """Add a function to the shader. It takes only those of its `inputs` that it reads."""
        name, code = self.out.unique_name(function.__name__), function.__code__
        read = names_in(body)
        returned = Code(name, result) if isinstance(result, GlslType) else None
        is_read = [variable in read for variable in _texts_in(inputs)]
        self._sizes[name] = self.inlined_size(body)
        if self._is_narrowing:
            inputs, outputs, returned = narrowing.narrowed_results((inputs, outputs, returned))
            body = list(map(narrowing.narrowed_line, body))
        origin = f"{Path(code.co_filename).name}:{code.co_firstlineno}"
        parameters = list(compress(_variables(inputs), is_read)), _variables(outputs)
        result_type = returned.type if returned else None
        self._functions[name] = Function(name, origin, *parameters, result_type, body)
        if self._overrides.get(function) is AS_SUBROUTINE:
            self._subroutines.add(name)
        return _Specialisation(name, is_read, result)


def _without_constant_numbers(static: StaticType) -> StaticType:
    """A static type in which numbers are variables, but for those that lay out an array."""
    if isinstance(static, tuple) and not isinstance(static, ArrayRef | ElementRef):
        return tuple_like(static, map(_without_constant_numbers, static))
    return type_of(static) if is_number(static) and not isinstance(static, Code) else static


def _variables(value: Value) -> list[Code]:
    return [code for _, code in variables_in(static_type(value), value)]


def _texts_in(value: Value) -> list[str]:
    return [code.text for code in _variables(value)]


def _tree_of(function: FunctionType) -> ast.FunctionDef:
    """A function's syntax tree, from its source file."""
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
    """Each `def` in a file, by its first line, which is that of its first decorator."""
    found = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    return {min([node.lineno, *(n.lineno for n in node.decorator_list)]): node for node in found}


@functools.cache
def _prelude(with_float64: bool) -> str:
    """The `.glsl` files. GLSL has no generics, so `floats.glsl` comes once for each precision."""

    def read(name: str) -> str:
        return Path(__file__).with_name(f"{name}.glsl").read_text()

    def floats(scalar: str, terms: int, suffix: str) -> str:
        code = re.sub(r"(?<=\d)lf\b", suffix, read("floats"))
        return f"#define T {scalar}\n#define TERMS {terms}\n{code}#undef T\n#undef TERMS\n"

    parts = [read("integers"), read("float32"), floats("float", 6, "")]
    wide = [read("float64"), floats("double", 10, "lf")]
    return "\n".join(parts + (wide if with_float64 else [read("no_float64")]))
