"""Makes a Python function of a kernel's machine code, wherever that code came from.

The code names no symbol of Python's, so it links without Python's headers or library. What it
needs comes in a table of addresses, which is the function's `self`: `PYTHON_API`, then the array
type, the function that raises its errors, and a dtype for each of `checked_values`.
 `entry.py` reads it.
"""

import ctypes
import functools
import inspect
import pickle
import struct
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, get_args

import numpy as np

from tuftfx.systems.kernels.registry import Kernel
from tuftfx.systems.kernels.types import ArrayType

PYTHON_API = (
    "Py_BuildValue", "Py_DecRef", "PyBool_FromLong", "PyBytes_FromStringAndSize", "PyErr_Clear",
    "PyErr_Occurred", "PyEval_RestoreThread", "PyEval_SaveThread", "PyFloat_AsDouble",
    "PyLong_AsUnsignedLongLongMask", "PyNumber_Long", "PyObject_CallFunction", "PyObject_IsTrue",
    "PyObject_RichCompareBool", "PyTuple_GetItem", "PyTuple_Size", "PyType_IsSubtype",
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


def parameters(kernel: Kernel) -> dict[str, type | ArrayType]:
    """Each parameter's kind: `int`, `float`, `bool`, an `ArrayType`, or a NamedTuple of these."""
    code, annotations = kernel.source.__code__, inspect.get_annotations(kernel.source)
    return {name: _kind_of(annotations[name]) for name in code.co_varnames[: code.co_argcount]}


def fields_of(kind: type | ArrayType) -> dict[str, type | ArrayType]:
    """The kind of each field of a NamedTuple parameter. Other kinds have none."""
    annotations = inspect.get_annotations(kind) if isinstance(kind, type) else {}
    return {name: _kind_of(annotation) for name, annotation in annotations.items()}


def checked_values(kernel: Kernel) -> dict[str, type | ArrayType]:
    """All that the entry point checks, in order: each parameter, and then any fields of it."""

    def flattened(kinds: dict[str, Any], prefix: str) -> Iterator[tuple[str, type | ArrayType]]:
        for name, kind in kinds.items():
            yield prefix + name, kind
            yield from flattened(fields_of(kind), f"{prefix}{name}.")

    return dict(flattened(parameters(kernel), ""))


def _kind_of(annotation: Any) -> type | ArrayType:
    kind: type | ArrayType = annotation if isinstance(annotation, type) else get_args(annotation)[1]
    return kind


def bind(kernel: Kernel, address: int) -> None:
    """Send calls of `kernel` to the entry point at `address`, which must stay loaded."""
    kinds = checked_values(kernel).values()
    dtypes = [np.dtype(kind.dtype) if isinstance(kind, ArrayType) else None for kind in kinds]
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
    if fault == WRONG_COUNT:
        raise TypeError(f"{kernel.name} takes {len(parameters(kernel))} arguments")
    if fault == RAISED:
        error, arguments, _ = pickle.loads(pickled_error) if pickled_error else (None, (), None)
        raise (error or RuntimeError)(*arguments or [f"{kernel.name} failed"])
    name, kind = list(checked_values(kernel).items())[fault]
    wanted = (
        f"a writable, contiguous {kind.axes}D array of {np.dtype(kind.dtype)}"
        if isinstance(kind, ArrayType)
        else f"of type {kind.__name__}"
    )
    raise TypeError(f"{kernel.name}: {name} must be {wanted}")
