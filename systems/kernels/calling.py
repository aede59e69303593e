"""Makes a Python function of a kernel's machine code, wherever that code came from.

The code names no symbol of Python's, so it links without Python's headers or library. What it
needs comes in a table of addresses, which is the function's `self`: `PYTHON_API`, then the array
type, the function that raises its errors, and a dtype for each argument. `entry.py` reads it.
"""

import ctypes
import functools
import inspect
import pickle
import struct
from collections.abc import Callable
from typing import Any, NoReturn, get_args

import numpy as np

from tuftfx.systems.kernels.registry import Kernel
from tuftfx.systems.kernels.types import Of

PYTHON_API = (
    "Py_BuildValue", "Py_DecRef", "PyBool_FromLong", "PyBytes_FromStringAndSize", "PyErr_Clear",
    "PyErr_Occurred", "PyEval_RestoreThread", "PyEval_SaveThread", "PyFloat_AsDouble",
    "PyLong_AsUnsignedLongLongMask", "PyNumber_Long", "PyObject_CallFunction", "PyObject_IsTrue",
    "PyObject_RichCompareBool", "PyType_IsSubtype",
)  # fmt: skip
ARRAY_TYPE, COMPLAIN, DTYPES = range(len(PYTHON_API), len(PYTHON_API) + 3)

WRONG_COUNT, RAISED = -1, -2
"""What the code complains of, when it is not the place of a wrong argument."""

_METH_FASTCALL = 0x80
_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))
_immortal: list[object] = []
"""Everything that a function holds only the address of."""


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def parameters(kernel: Kernel) -> dict[str, type | Of]:
    """Each parameter's kind: `int`, `float`, `bool`, or an array's description."""
    code, annotations = kernel.source.__code__, inspect.get_annotations(kernel.source)
    kinds = {name: annotations[name] for name in code.co_varnames[: code.co_argcount]}
    return {
        n: kind if kind in (int, float, bool) else get_args(kind)[1] for n, kind in kinds.items()
    }


def bind(kernel: Kernel, address: int) -> None:
    """Send calls of `kernel` to the entry point at `address`, which must stay loaded."""
    kinds = parameters(kernel).values()
    dtypes = [np.dtype(kind.dtype) if isinstance(kind, Of) else None for kind in kinds]
    objects = [np.ndarray, functools.partial(_complain, kernel), *dtypes]
    addresses = [*_python_api(), *map(id, objects)]
    method = _MethodDef(kernel.name.encode(), address, _METH_FASTCALL, None)
    _immortal.extend((method, objects))
    table = struct.pack(f"{len(addresses)}P", *addresses)
    function: Callable[..., Any] = _new_function(ctypes.addressof(method), table, None)
    kernel.bind(function)


@functools.cache
def _python_api() -> list[int | None]:
    return [ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value for name in PYTHON_API]


def _complain(kernel: Kernel, fault: int, pickled_error: bytes) -> NoReturn:
    kinds = list(parameters(kernel).items())
    if fault == WRONG_COUNT:
        raise TypeError(f"{kernel.name} takes {len(kinds)} arguments")
    if fault == RAISED:
        error, arguments, _ = pickle.loads(pickled_error) if pickled_error else (None, (), None)
        raise (error or RuntimeError)(*arguments or [f"{kernel.name} failed"])
    name, kind = kinds[fault]
    wanted = (
        f"a writable, contiguous {kind.axes}D array of {np.dtype(kind.dtype)}"
        if isinstance(kind, Of)
        else f"of type {kind.__name__}"
    )
    raise TypeError(f"{kernel.name}: {name} must be {wanted}")
