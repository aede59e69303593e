"""Makes a Python function of a kernel's machine code, wherever that code came from.

The code names no symbol of Python's, so it links without Python's headers or library. What it needs
comes in a table of addresses, which is the function's `self`: `PYTHON_API`, then the array type,
the function that raises its errors, and a dtype for each of `checked_values`. `compiler/entry.py`
emits the code that reads it.
"""

import ctypes
import functools
import inspect
import pickle
import struct
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, TypeAlias

import numpy as np

from tuftfx.systems.kernels.layout import check_layout
from tuftfx.systems.kernels.registry import Kernel
from tuftfx.systems.kernels.types import ArrayType

ArgumentType: TypeAlias = type | ArrayType
"""`int`, `float`, `bool`, an `ArrayType`, or a NamedTuple class whose fields are these."""

PYTHON_API = (
    "Py_BuildValue", "Py_DecRef", "PyBool_FromLong", "PyBytes_FromStringAndSize", "PyErr_Clear",
    "PyErr_Occurred", "PyEval_RestoreThread", "PyEval_SaveThread", "PyFloat_AsDouble",
    "PyLong_AsUnsignedLongLongMask", "PyNumber_Long", "PyObject_CallFunction", "PyObject_IsTrue",
    "PyObject_RichCompareBool", "PyTuple_GetItem", "PyTuple_Size", "PyType_IsSubtype",
)  # fmt: skip
ARRAY_TYPE, RAISE_ERROR, DTYPES = range(len(PYTHON_API), len(PYTHON_API) + 3)

WRONG_COUNT, RAISED = -1, -2
"""Why a call failed. Any other reason is the index of a wrong value in `checked_values`."""

_METH_FASTCALL = 0x80
_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))
_kept_alive: list[object] = []
"""The objects of which machine code holds only the address."""


class _MethodDef(ctypes.Structure):
    """CPython's `PyMethodDef`."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def parameters(kernel: Kernel) -> dict[str, ArgumentType]:
    """The declared type of each of a kernel's parameters, in order."""
    code = kernel.source.__code__
    return _declared_types(kernel.source, code.co_varnames[: code.co_argcount])


def fields_of(ty: ArgumentType) -> dict[str, ArgumentType]:
    """The declared type of each field of a NamedTuple, in order. Other types have none."""
    return _declared_types(ty, getattr(ty, "_fields", ())) if isinstance(ty, type) else {}


def checked_values(kernel: Kernel) -> dict[str, ArgumentType]:
    """The type of each value that the entry point checks, by a name such as `argument.field`.

    They come depth first: a parameter, and then its fields. The entry point counts them in the same
    order, and knows each only by that index.
    """
    return dict(_depth_first(parameters(kernel), ""))


def _depth_first(types: dict[str, ArgumentType], prefix: str) -> Iterator[tuple[str, ArgumentType]]:
    for name, ty in types.items():
        yield prefix + name, ty
        yield from _depth_first(fields_of(ty), f"{prefix}{name}.")


def _declared_types(owner: Callable[..., Any], names: tuple[str, ...]) -> dict[str, ArgumentType]:
    annotations, types = inspect.get_annotations(owner), {}
    for name in names:
        annotation: Any = annotations.get(name)
        types[name] = ty = getattr(annotation, "__metadata__", [annotation])[0]
        if not (ty in (int, float, bool) or isinstance(ty, ArrayType) or fields_of(ty)):
            raise TypeError(
                f"{owner.__qualname__}: a kernel cannot take {name} as {annotation}, only as an "
                "int, a float, a bool, an array with an ArrayType, or a NamedTuple of these"
            )
    return types


def bind(kernel: Kernel, address: int) -> None:
    """Send calls of `kernel` to the entry point at `address`, which must stay loaded."""
    check_layout()
    types = checked_values(kernel).values()
    dtypes = [np.dtype(ty.dtype) if isinstance(ty, ArrayType) else None for ty in types]
    objects = [np.ndarray, functools.partial(_raise_error, kernel), *dtypes]
    addresses = [*_python_api(), *map(id, objects)]
    method = _MethodDef(kernel.name.encode(), address, _METH_FASTCALL, None)
    _kept_alive.extend((method, objects))
    table = struct.pack(f"{len(addresses)}P", *addresses)
    kernel.bind(_new_function(ctypes.addressof(method), table, None))


@functools.cache
def _python_api() -> list[int | None]:
    return [ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value for name in PYTHON_API]


def _raise_error(kernel: Kernel, reason: int, pickled_error: bytes) -> NoReturn:
    if reason == WRONG_COUNT:
        raise TypeError(f"{kernel.name} takes {len(parameters(kernel))} arguments")
    if reason == RAISED:
        error, arguments, _ = pickle.loads(pickled_error) if pickled_error else (None, (), None)
        raise (error or RuntimeError)(*arguments or [f"{kernel.name} failed"])
    name, ty = list(checked_values(kernel).items())[reason]
    if isinstance(ty, ArrayType):
        wanted = f"a writable, contiguous {ty.axes}D array of {np.dtype(ty.dtype)}"
    else:
        fields = ", ".join(fields_of(ty))
        wanted = f"of type {ty.__name__}" + (fields and f", or a tuple of ({fields})")
    raise TypeError(f"{kernel.name}: {name} must be {wanted}")
