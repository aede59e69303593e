"""The compiler's driver: takes a kernel from Python, through numba, to machine code."""

from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from tuftfx.systems.kernels import calling
from tuftfx.systems.kernels.compiler import inlining, machine
from tuftfx.systems.kernels.compiler.entry import entry_module
from tuftfx.systems.kernels.compiler.lowering import define_primitives
from tuftfx.systems.kernels.registry import EQUATIONS, Kernel
from tuftfx.systems.kernels.types import ArrayType

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_declared: set[FunctionType] = set()


def compile_kernel(kernel: Kernel) -> machine.Build:
    """Compile a kernel and all that it calls, behind the entry point that `calling.bind` takes."""
    if numba.config.DISABLE_JIT:
        raise RuntimeError("tuftfx needs compiled kernels: unset NUMBA_DISABLE_JIT")
    with global_compiler_lock:
        define_primitives()
        for function in EQUATIONS:
            if function not in _declared:
                inlining.declare(function, _with_float32_literals(function))
                _declared.add(function)
        arguments = tuple(map(_numba_type, calling.parameters(kernel).values()))
        body = inlining.translate(_with_float32_literals(kernel.source), arguments)
        module = llvm.parse_assembly(str(entry_module(body, machine.ENTRY)))
        inlining.link(module, body.library)
        module.verify()
        if any("numba.dynamic" in value.name for value in module.global_variables):
            raise TypeError(f"{kernel.name} uses a global that compiled code cannot hold a copy of")
        return machine.build(module)


def export_helpers() -> None:
    """Let loaded code find the C functions that numba provides."""
    cpu_target.target_context.refresh()


def _with_float32_literals(function: FunctionType) -> FunctionType:
    """A copy of `function` whose literals do not widen float32 arithmetic to float64."""

    def narrow(constant: Any) -> Any:
        if isinstance(constant, tuple):
            return tuple(map(narrow, constant))
        return np.float32(constant) if isinstance(constant, float) else constant

    code = function.__code__.replace(co_consts=narrow(function.__code__.co_consts))
    defaults, closure = function.__defaults__, function.__closure__
    copy = FunctionType(code, function.__globals__, None, defaults, closure)
    copy.__qualname__ = function.__qualname__
    return copy


def _numba_type(ty: calling.ArgumentType) -> Any:
    if isinstance(ty, ArrayType):
        return numba.types.Array(numba.from_dtype(np.dtype(ty.dtype)), ty.axes, "C")
    if fields := calling.fields_of(ty):
        return numba.types.BaseTuple.from_types(list(map(_numba_type, fields.values())), ty)
    return _SCALARS[ty]
