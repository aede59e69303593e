"""A hash of everything that goes into a kernel's machine code.

numba's own cache watches one source file, so it misses an edit to an equation or a constant in
another. This follows the names that a kernel uses instead. It reads bytecode, not source files.
"""

import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from tuftfx.systems.kernels.registry import EQUATIONS, KERNELS, Kernel

_COMPILER_MODULES = ("compiler", "inlining", "lowering", "primitives")


class Fingerprints:
    """Hashes kernels for one compiler target, reading each shared equation once."""

    def __init__(self, target: str) -> None:
        self._compiled = {*EQUATIONS, *(kernel.source for kernel in KERNELS)}
        self._known: dict[FunctionType, str] = {}
        self._common = _hash(sys.version, target, *map(_module_code, _COMPILER_MODULES))

    def of(self, kernel: Kernel) -> str:
        signature = [
            repr(getattr(kind, "__metadata__", kind))
            for kind in inspect.get_annotations(kernel.source).values()
        ]
        return _hash(self._common, kernel.name, *signature, self._describe(kernel.source))

    def _describe(self, value: Any) -> str:
        if isinstance(value, FunctionType) and value in self._compiled:
            if value not in self._known:
                self._known[value] = value.__qualname__  # ends the walk if it calls itself
                used = map(self._describe, _used_by(value))
                self._known[value] = _hash(_describe_code(value.__code__), *used)
            return self._known[value]
        if isinstance(value, np.ndarray):
            return _hash(repr((value.dtype, value.shape)), value.tobytes().hex())
        if isinstance(value, tuple):
            return _hash(*map(self._describe, value))
        if isinstance(value, type):
            return repr((value.__qualname__, getattr(value, "_fields", None)))
        # The repr of a library's function or module holds an address or a path.
        return str(getattr(value, "__name__", None) or repr(value))


def _used_by(function: FunctionType) -> Iterator[Any]:
    """The globals and closure values that `function` names, and what it reads from modules."""
    names = function.__code__.co_names
    for value in (function.__globals__[name] for name in names if name in function.__globals__):
        yield value
        if isinstance(value, ModuleType):
            yield from (vars(value)[name] for name in names if name in vars(value))
    yield from (cell.cell_contents for cell in function.__closure__ or ())


def _describe_code(code: CodeType) -> str:
    constants = [
        _describe_code(value) if isinstance(value, CodeType) else repr(value)
        for value in code.co_consts
    ]
    return _hash(code.co_code.hex(), repr((code.co_names, code.co_varnames)), *constants)


def _module_code(name: str) -> str:
    spec: Any = importlib.util.find_spec(f"{__package__}.{name}")
    return _describe_code(spec.loader.get_code(spec.name))


def _hash(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]
