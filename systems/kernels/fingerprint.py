"""Hashes everything that goes into a kernel's machine code, so that stale code is never loaded.

numba's own cache watches one source file, so it misses an edit to an equation or a constant in
another. This follows the globals and closures that a kernel uses instead, into tuples and modules
too. It reads bytecode, since a frozen game may have no source files.

Rewording an equation's docstring or renaming its locals changes no hash. Any edit to
`_COMPILER_MODULES`, bar comments and the locals' names, changes them all.
"""

import functools
import hashlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeGuard

import numpy as np

from tuftfx.systems.kernels import calling
from tuftfx.systems.kernels.registry import EQUATIONS, ROUTINES, Kernel

_COMPILER_MODULES = (
    "calling", "layout", "primitives", "compiler.frontend", "compiler.entry", "compiler.inlining",
    "compiler.lowering", "compiler.machine",
)  # fmt: skip
"""The code that shapes every kernel. A test checks the list against `compiler/`."""

_CLASS_ATTRIBUTES = ("__qualname__", "_fields", "__members__")
"""What compiled code can tell of a class, besides the defaults of a NamedTuple's fields."""


class Fingerprints:
    """Hashes kernels, reading each shared equation once. Make a new one after listing more."""

    def __init__(self) -> None:
        self._equations = set(EQUATIONS)
        self._describe_class = functools.cache(self._class_text)
        self._hashes: dict[FunctionType, str] = {}
        self._callees: dict[FunctionType, list[FunctionType]] = {}

    def of(self, kernel: Kernel) -> str:
        """A hash of the compiler, the kernel's signature, and all that the kernel reaches."""
        signature = map(self._describe, calling.checked_values(kernel).values())
        return digest(_common(), kernel.name, *signature, self._hash(kernel.source))

    def size(self, kernel: Kernel) -> int:
        """The bytes of bytecode that a kernel reaches, which tells how long it takes to compile."""
        return sum(len(function.__code__.co_code) for function in self.reached(kernel))

    def reached(self, kernel: Kernel) -> list[FunctionType]:
        """A kernel's own function, and each equation that it calls, directly or not."""
        self._hash(kernel.source)
        reached = [kernel.source]
        for function in reached:
            reached += [f for f in dict.fromkeys(self._callees[function]) if f not in reached]
        return reached

    def _is_equation(self, value: object) -> TypeGuard[FunctionType]:
        return isinstance(value, FunctionType) and value in self._equations

    def _hash(self, function: FunctionType) -> str:
        if function not in self._hashes:
            self._hashes[function] = function.__qualname__  # ends the walk if it calls itself
            used = list(_used_by(function))
            self._callees[function] = list(filter(self._is_equation, used))
            code = _describe_code(function.__code__, function.__doc__)
            inlining = str(function in ROUTINES)
            self._hashes[function] = digest(code, inlining, *map(self._describe, used))
        return self._hashes[function]

    def _class_text(self, kind: type) -> str:
        defaults = map(self._describe, getattr(kind, "_field_defaults", {}).values())
        return repr([*(getattr(kind, name, None) for name in _CLASS_ATTRIBUTES), *defaults])

    def _describe(self, value: object) -> str:
        """Text that is the same in every process, and differs if compiled code would."""
        if type(value) is int:  # most are, such as columns' numbers
            return str(value)
        if self._is_equation(value):
            return self._hash(value)
        if isinstance(value, np.ndarray):
            return digest(repr((value.dtype, value.shape)), value.tobytes().hex())
        if isinstance(value, np.dtype):
            return _describe_dtype(value)
        if isinstance(value, tuple):
            return digest(*map(self._describe, (type(value), *value)))
        if isinstance(value, type):
            return self._describe_class(value)
        # The repr of a library's function or module holds an address or a path.
        name = getattr(value, "__name__", None)
        return f"{getattr(value, '__module__', '')}.{name}" if name else repr(value)


@functools.cache
def _common() -> str:
    """What all kernels depend on, on any processor."""
    settings = (np.__version__, os.environ.get("NUMBA_BOUNDSCHECK", ""))
    return digest(sys.version, *settings, *map(_module_code, _COMPILER_MODULES))


def _used_by(function: FunctionType) -> Iterator[Any]:
    """The globals and closure values that `function` names, and what it reads from modules."""
    names, scope = function.__code__.co_names, function.__globals__
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    for value in [scope[name] for name in names if name in scope] + enclosed:
        yield value
        if isinstance(value, ModuleType):
            yield from (vars(value)[name] for name in names if name in vars(value))
    yield from function.__defaults__ or ()


@functools.cache
def _describe_dtype(dtype: np.dtype[Any]) -> str:
    """What its repr says, in less time."""
    if dtype.shape:
        return digest(repr(dtype.shape), _describe_dtype(dtype.base))
    fields = (dtype.fields or {}).items()
    parts = (f"{name} {offset} {_describe_dtype(ty)}" for name, (ty, offset, *_) in fields)
    return digest(dtype.str, *parts)


def _describe_code(code: CodeType, docstring: str | None = None) -> str:
    """Locals' names are left out. Parameters' names are not, since a call can use keywords."""
    constants = [_describe_constant(None if c is docstring else c) for c in code.co_consts]
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return digest(code.co_code.hex(), repr((code.co_names, parameters)), *constants)


def _describe_constant(value: object) -> str:
    if isinstance(value, frozenset):  # its order changes from one process to the next
        return repr(sorted(map(repr, value)))
    return _describe_code(value) if isinstance(value, CodeType) else repr(value)


def _module_code(name: str) -> str:
    spec: Any = importlib.util.find_spec(f"{__package__}.{name}")
    # pytest loads a plugin's modules with a loader of its own, which has no get_code.
    has_code = hasattr(spec.loader, "get_code")
    loader: Any = spec.loader if has_code else SourceFileLoader(spec.name, spec.origin)
    return _describe_code(loader.get_code(spec.name))


def digest(*parts: str) -> str:
    """32 hex digits that stand for `parts`."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]
