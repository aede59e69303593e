"""Turns kernels into machine code, and machine code into bytes and back, with numba."""

import functools
import inspect
import pickle
from types import FunctionType
from typing import Any, get_args

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target

from tuftfx.systems.kernels.registry import EQUATIONS, Kernel

# Without numba's runtime a kernel cannot allocate, and a slice costs no reference count.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_declared: set[FunctionType] = set()


def target() -> str:
    """Everything outside our own code that the machine code depends on."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    versions = (numba.__version__, llvmlite.__version__, np.__version__)
    return repr((processor, versions, numba.config.BOUNDSCHECK, numba.config.OPT))


def build(kernel: Kernel) -> bytes:
    """Compile `kernel` and bind it. Returns the bytes that `restore` takes."""
    from tuftfx.systems.kernels import inlining

    _define_primitives()
    for function in EQUATIONS:
        if function not in _declared:
            inlining.declare(function, _with_float32_literals(function))
            _declared.add(function)
    dispatcher = _dispatcher(kernel)
    signature = tuple(map(_numba_type, inspect.signature(kernel.source).parameters.values()))
    dispatcher.compile(signature)
    _bind(kernel, dispatcher)
    return bytes(serialize.dumps(dispatcher.overloads[signature]._reduce()))


def restore(kernel: Kernel, saved: bytes) -> None:
    """Bind `kernel` to the machine code that `build` made in an earlier process."""
    dispatcher = _dispatcher(kernel)
    dispatcher.add_overload(CompileResult._rebuild(dispatcher.targetctx, *pickle.loads(saved)))
    _bind(kernel, dispatcher)


@functools.cache
def _define_primitives() -> None:
    from tuftfx.systems.kernels.lowering import define_primitives

    define_primitives()


def _dispatcher(kernel: Kernel) -> Any:
    if numba.config.DISABLE_JIT:
        raise RuntimeError("tuftfx needs compiled kernels: unset NUMBA_DISABLE_JIT")
    return numba.njit(nogil=True, **_OPTIONS)(_with_float32_literals(kernel.source))


def _bind(kernel: Kernel, dispatcher: Any) -> None:
    # From here on, an argument of another type is a TypeError and not a stall to compile.
    dispatcher.disable_compile()
    kernel.bind(dispatcher)


def _with_float32_literals(function: FunctionType) -> FunctionType:
    """A copy of `function` whose literals do not widen float32 arithmetic to float64."""

    def narrow(constant: Any) -> Any:
        if isinstance(constant, tuple):
            return tuple(map(narrow, constant))
        return np.float32(constant) if isinstance(constant, float) else constant

    code = function.__code__.replace(co_consts=narrow(function.__code__.co_consts))
    copy = FunctionType(code, function.__globals__, None, None, function.__closure__)
    copy.__qualname__ = function.__qualname__
    return copy


def _numba_type(parameter: inspect.Parameter) -> Any:
    if parameter.annotation in _SCALARS:
        return _SCALARS[parameter.annotation]
    dtype, axes = get_args(parameter.annotation)[1]
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), axes, "C")
