"""Where the fields of Python's and numpy's objects lie. Entry points have the offsets built in."""

import ctypes
import functools
import sys

import numpy as np
from numpy._core import _multiarray_umath  # type: ignore[attr-defined]

OBJECT_HEADER = object.__basicsize__
"""Bytes before an object's own fields. The last pointer in them is its type."""

BYTES_DATA = bytes.__basicsize__ - 1
"""Bytes before the contents of a `bytes` object."""

CONTIGUOUS_AND_WRITABLE = 0x401
"""Two of the flags of an array."""


class ArrayFields(ctypes.Structure):
    """What follows the header of an array: numpy's `PyArrayObject_fields`."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("axes", ctypes.c_int),
        ("shape", ctypes.POINTER(ctypes.c_ssize_t)),
        ("strides", ctypes.c_void_p),
        ("base", ctypes.c_void_p),
        ("dtype", ctypes.c_void_p),
        ("flags", ctypes.c_int),
    )


def binary_interface() -> dict[str, object]:
    """What must be the same in the process that compiles a kernel and in any that calls it.

    The versions of Python and numpy are not among these, so one library serves them all.
    """
    return {
        "implementation": sys.implementation.name,
        "free threading": "free-threading" in sys.version,
        "debug build": hasattr(sys, "gettotalrefcount"),
        "byte order": sys.byteorder,
        "pointer size": ctypes.sizeof(ctypes.c_void_p),
        "object header size": OBJECT_HEADER,
        "bytes header size": BYTES_DATA,
        "numpy ABI": hex(_multiarray_umath._get_ndarray_c_version()),
    }


@functools.cache
def check_layout() -> None:
    """Raise RuntimeError unless real objects have their fields at the offsets above."""
    if sys.implementation.name != "cpython" or not _objects_match():
        raise RuntimeError(
            f"tuftfx cannot pass arrays to its kernels: the objects of {sys.implementation.name} "
            f"{sys.version.split()[0]} with numpy {np.__version__} are not laid out as it expects"
        )


def _objects_match() -> bool:
    if np.ndarray.__basicsize__ < OBJECT_HEADER + ctypes.sizeof(ArrayFields):
        return False
    array, text = np.zeros((2, 3), np.float32), b"probe"
    kind = ctypes.c_void_p.from_address(id(array) + OBJECT_HEADER - ctypes.sizeof(ctypes.c_void_p))
    fields = ArrayFields.from_address(id(array) + OBJECT_HEADER)
    return (
        (kind.value, fields.data, fields.axes, fields.dtype)
        == (id(np.ndarray), array.__array_interface__["data"][0], 2, id(array.dtype))
        and fields.flags & CONTIGUOUS_AND_WRITABLE == CONTIGUOUS_AND_WRITABLE
        and fields.shape[:2] == [2, 3]  # last, as it follows a pointer
        and ctypes.string_at(id(text) + BYTES_DATA, len(text)) == text
    )
