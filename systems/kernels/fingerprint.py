"""A hash of everything that goes into a kernel's machine code.

numba's own cache watches one source file, so it misses an edit to an equation or a constant in
another. This follows the names that a kernel uses instead. It reads bytecode, not source files.
"""

import functools
import hashlib
import importlib.util
import os
import platform
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from tuftfx.systems.kernels import calling
from tuftfx.systems.kernels.registry import EQUATIONS, KERNELS, ROUTINES, Kernel

_COMPILER_MODULES = (
    "calling", "primitives", "compiler.frontend", "compiler.entry", "compiler.inlining",
    "compiler.lowering", "compiler.machine",
)  # fmt: skip


class Fingerprints:
    """Hashes kernels, reading each shared equation once."""

    def __init__(self) -> None:
        self._compiled = {*EQUATIONS, *(kernel.source for kernel in KERNELS)}
        self._known: dict[FunctionType, str] = {}
        self._callees: dict[FunctionType, list[FunctionType]] = {}

    def of(self, kernel: Kernel) -> str:
        signature = map(self._describe, calling.checked_values(kernel).values())
        return digest(_common(), kernel.name, *signature, self._describe(kernel.source))

    def size(self, kernel: Kernel) -> int:
        """The bytes of bytecode that it reaches, which tells how long it takes to compile."""
        self._describe(kernel.source)
        reached = [kernel.source]
        for function in reached:
            reached += [f for f in dict.fromkeys(self._callees[function]) if f not in reached]
        return sum(len(function.__code__.co_code) for function in reached)

    def _is_compiled(self, value: Any) -> bool:
        return isinstance(value, FunctionType) and value in self._compiled

    def _describe(self, value: Any) -> str:
        if self._is_compiled(value):
            if value not in self._known:
                self._known[value] = value.__qualname__  # ends the walk if it calls itself
                used = list(_used_by(value))
                self._callees[value] = list(filter(self._is_compiled, used))
                self._known[value] = digest(
                    _describe_code(value.__code__),
                    str(value in ROUTINES),
                    *map(self._describe, used),
                )
            return self._known[value]
        if isinstance(value, np.ndarray):
            return digest(repr((value.dtype, value.shape)), value.tobytes().hex())
        if isinstance(value, np.dtype):
            return _describe_dtype(value)
        if isinstance(value, tuple):
            return digest(*map(self._describe, value))
        if isinstance(value, type):
            return repr((value.__qualname__, getattr(value, "_fields", None)))
        # The repr of a library's function or module holds an address or a path.
        name = getattr(value, "__name__", None)
        return f"{getattr(value, '__module__', '')}.{name}" if name else repr(value)


@functools.cache
def _common() -> str:
    """What all kernels depend on, on any processor."""
    settings = (platform.machine(), np.__version__, os.environ.get("NUMBA_BOUNDSCHECK", ""))
    return digest(sys.version, *settings, *map(_module_code, _COMPILER_MODULES))


def _used_by(function: FunctionType) -> Iterator[Any]:
    """The globals and closure values that `function` names, and what it reads from modules."""
    names = function.__code__.co_names
    for value in (function.__globals__[name] for name in names if name in function.__globals__):
        yield value
        if isinstance(value, ModuleType):
            yield from (vars(value)[name] for name in names if name in vars(value))
    yield from function.__defaults__ or ()
    yield from (cell.cell_contents for cell in function.__closure__ or ())


@functools.cache
def _describe_dtype(dtype: np.dtype[Any]) -> str:
    """What its repr says, in less time."""
    if dtype.shape:
        return digest(repr(dtype.shape), _describe_dtype(dtype.base))
    fields = (dtype.fields or {}).items()
    return digest(
        dtype.str, *(f"{name} {at} {_describe_dtype(of)}" for name, (of, at, *_) in fields)
    )


def _describe_code(code: CodeType) -> str:
    constants = map(_describe_constant, code.co_consts)
    return digest(code.co_code.hex(), repr((code.co_names, code.co_varnames)), *constants)


def _describe_constant(value: object) -> str:
    if isinstance(value, frozenset):  # its order changes from one process to the next
        return repr(sorted(map(repr, value)))
    return _describe_code(value) if isinstance(value, CodeType) else repr(value)


def _module_code(name: str) -> str:
    spec: Any = importlib.util.find_spec(f"{__package__}.{name}")
    # pytest loads a plugin's modules with a loader of its own, which has no get_code.
    loader: Any = (
        spec.loader
        if hasattr(spec.loader, "get_code")
        else SourceFileLoader(spec.name, spec.origin)
    )
    return _describe_code(loader.get_code(spec.name))


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]
