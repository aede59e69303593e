"""Emits a kernel's entry point, which checks and unboxes arguments, and runs it without the GIL.

It replaces numba's wrapper, which needs numba at run time. `calling.py` is its other half.
"""

import itertools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from tuftfx.systems.kernels import calling
from tuftfx.systems.kernels.layout import (
    BYTES_DATA,
    CONTIGUOUS_AND_WRITABLE,
    OBJECT_HEADER,
    ArrayFields,
)

_INT, _WORD, _POINTER = ir.IntType(32), cgutils.intp_t, cgutils.voidptr_t
_LONG, _DOUBLE, _NULL = ir.IntType(64), ir.DoubleType(), _POINTER(None)
_POINTERS = _POINTER.as_pointer()
_PY_EQ = 2


class _FunctionBuilder:
    """Emits one LLVM function, whose first argument is the table of addresses from `calling`."""

    def __init__(self, module: Any, name: str, result: Any, *arguments: Any) -> None:
        self.llvm = ir.Function(module, ir.FunctionType(result, [_POINTER, *arguments]), name)
        self.builder = ir.IRBuilder(self.llvm.append_basic_block())

    def pointer(self, address: Any, offset: int, ty: Any) -> Any:
        """A pointer to the `ty` that lies `offset` bytes past `address`."""
        return self.builder.bitcast(self.builder.gep(address, [_WORD(offset)]), ty.as_pointer())

    def table_entry(self, index: int) -> Any:
        offset = BYTES_DATA + index * _WORD.width // 8
        return self.builder.load(self.pointer(self.llvm.args[0], offset, _POINTER))

    def call_api(self, name: str, result: Any, *values: Any, varargs: tuple[Any, ...] = ()) -> Any:
        """Call a function of CPython's C API, through the table."""
        ty = ir.FunctionType(result, [value.type for value in values], var_arg=bool(varargs))
        address = self.table_entry(calling.PYTHON_API.index(name))
        return self.builder.call(self.builder.bitcast(address, ty.as_pointer()), values + varargs)

    def array_field(self, array: Any, name: str, ty: Any) -> Any:
        offset = OBJECT_HEADER + getattr(ArrayFields, name).offset
        return self.builder.load(self.pointer(array, offset, ty))

    def differs(self, left: Any, right: Any) -> Any:
        return self.builder.icmp_unsigned("!=", left, right)


def _define_check_array(module: Any) -> Any:
    """Emit `check_array(table, object, dtype, axes) -> bool`, which serves every array argument."""
    f = _FunctionBuilder(module, "check_array", cgutils.bool_t, _POINTER, _POINTER, _INT)
    f.llvm.attributes.add("noinline")
    b, (_, array, dtype, axes) = f.builder, f.llvm.args

    def require(value: Any, wanted: Any) -> None:
        with b.if_then(f.differs(value, wanted), likely=False):
            b.ret(cgutils.false_bit)

    cls = b.load(f.pointer(array, OBJECT_HEADER - _WORD.width // 8, _POINTER))
    ndarray = f.table_entry(calling.ARRAY_TYPE)
    with b.if_then(f.differs(cls, ndarray), likely=False):
        require(f.call_api("PyType_IsSubtype", _INT, cls, ndarray), _INT(1))
    require(f.array_field(array, "axes", _INT), axes)
    flags = _INT(CONTIGUOUS_AND_WRITABLE)
    require(b.and_(f.array_field(array, "flags", _INT), flags), flags)
    actual = f.array_field(array, "dtype", _POINTER)
    with b.if_then(f.differs(actual, dtype), likely=False):
        require(f.call_api("PyObject_RichCompareBool", _INT, actual, dtype, _INT(_PY_EQ)), _INT(1))
    b.ret(cgutils.true_bit)
    return f.llvm


class _EntryPoint(_FunctionBuilder):
    """Emits the function `(table, argv, argc)`. Every failed check branches to one shared block."""

    def __init__(self, context: Any, module: Any, name: str) -> None:
        super().__init__(module, name, _POINTER, _POINTERS, _WORD)
        self.context, self.check_array = context, _define_check_array(module)
        self._indices = itertools.count()  # into `calling.checked_values`
        self._failure = self.llvm.append_basic_block()
        with self.builder.goto_block(self._failure):
            self._reason = self.builder.phi(_INT)
            self.raise_error(self._reason, _NULL, _INT(0))

    def c_string(self, text: str) -> Any:
        return self.context.insert_const_string(self.llvm.module, text)

    def raise_error(self, reason: Any, error: Any, length: Any) -> None:
        """Have Python raise, and return. `error` points to `length` bytes of a pickled error."""
        self.call_api("PyErr_Clear", ir.VoidType())
        size = self.builder.zext(length, _WORD)
        details = (reason, self.call_api("PyBytes_FromStringAndSize", _POINTER, error, size))
        call = (self.table_entry(calling.RAISE_ERROR), self.c_string("iN"))
        self.builder.ret(self.call_api("PyObject_CallFunction", _POINTER, *call, varargs=details))

    def fail_if(self, wrong: Any, reason: int) -> None:
        passed = self.llvm.append_basic_block()
        self._reason.add_incoming(_INT(reason), self.builder.block)
        self.builder.cbranch(wrong, self._failure, passed)
        self.builder.position_at_end(passed)

    def unbox(self, obj: Any, ty: Any) -> Any:
        """Check a Python object, and return its native value. Call it in the signature's order."""
        b, index = self.builder, next(self._indices)
        if isinstance(ty, types.BaseTuple):
            size = self.call_api("PyTuple_Size", _WORD, obj)  # -1 for what is not a tuple
            self.fail_if(self.differs(size, _WORD(len(ty))), index)
            items = [
                self.unbox(self.call_api("PyTuple_GetItem", _POINTER, obj, _WORD(i)), field)
                for i, field in enumerate(ty)
            ]
            return self.context.make_tuple(b, ty, items)
        if isinstance(ty, types.Array):
            dtype = self.table_entry(calling.DTYPES + index)
            check = [self.llvm.args[0], obj, dtype, _INT(ty.ndim)]
            self.fail_if(b.not_(b.call(self.check_array, check)), index)
            return self._unbox_array(obj, ty)
        if ty == types.boolean:
            truth = self.call_api("PyObject_IsTrue", _INT, obj)
            self.fail_if(b.icmp_signed("<", truth, _INT(0)), index)
            return self.differs(truth, _INT(0))
        if ty == types.float64:
            value = self.call_api("PyFloat_AsDouble", _DOUBLE, obj)
            self.fail_if(self.differs(self.call_api("PyErr_Occurred", _POINTER), _NULL), index)
            return value
        integer = self.call_api("PyNumber_Long", _POINTER, obj)
        self.fail_if(cgutils.is_null(b, integer), index)
        value = self.call_api("PyLong_AsUnsignedLongLongMask", _LONG, integer)
        self.call_api("Py_DecRef", ir.VoidType(), integer)
        return value

    def _unbox_array(self, obj: Any, ty: Any) -> Any:
        b, array = self.builder, self.context.make_array(ty)(self.context, self.builder)
        lengths = self.array_field(obj, "shape", _WORD.as_pointer())
        shape = [b.load(b.gep(lengths, [_WORD(axis)])) for axis in range(ty.ndim)]
        strides = [_WORD(self.context.get_abi_sizeof(self.context.get_data_type(ty.dtype)))]
        for length in reversed(shape[1:]):
            strides.insert(0, b.mul(strides[0], length))
        data = b.bitcast(self.array_field(obj, "data", _POINTER), array.data.type)
        self.context.populate_array(
            array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
        )
        return array._getvalue()

    def box(self, value: Any, ty: Any) -> tuple[str, list[Any]]:
        """A format and values from which `Py_BuildValue` makes the kernel's result."""
        b = self.builder
        if isinstance(ty, types.BaseTuple):
            items = zip(cgutils.unpack_tuple(b, value, len(ty)), ty, strict=True)
            parts = [self.box(*item) for item in items]
            return f"({''.join(code for code, _ in parts)})", [v for _, vs in parts for v in vs]
        if isinstance(ty, types.Boolean):
            return "N", [self.call_api("PyBool_FromLong", _POINTER, b.zext(value, _WORD))]
        if isinstance(ty, types.Integer):
            code = "L" if ty.signed else "K"
            return code, [self.context.cast(b, value, ty, types.int64)]
        if isinstance(ty, types.Float):
            return "d", [self.context.cast(b, value, ty, types.float64)]
        if ty == types.none:
            return "z", [_NULL]
        raise TypeError(f"a kernel returns nothing, a number or a tuple of numbers, not {ty}")


def entry_module(compiled: Any, name: str) -> Any:
    """An LLVM module with a METH_FASTCALL function `name` that calls what numba has `compiled`."""
    context, signature = compiled.target_context, compiled.signature
    module = context.create_module(name)
    entry = _EntryPoint(context, module, name)
    b, (_, argv, argc) = entry.builder, entry.llvm.args
    entry.fail_if(entry.differs(argc, _WORD(len(signature.args))), calling.WRONG_COUNT)
    values = [
        entry.unbox(b.load(b.gep(argv, [_WORD(i)])), ty) for i, ty in enumerate(signature.args)
    ]

    thread = entry.call_api("PyEval_SaveThread", _POINTER)
    body = context.declare_function(module, compiled.fndesc)
    status, result = context.call_conv.call_function(
        b, body, signature.return_type, signature.args, values, attrs=("noinline",)
    )
    entry.call_api("PyEval_RestoreThread", ir.VoidType(), thread)

    with b.if_then(status.is_user_exc, likely=False):
        error = b.load(status.excinfoptr)
        entry.raise_error(_INT(calling.RAISED), *cgutils.unpack_tuple(b, error, 2))
    entry.fail_if(status.is_error, calling.RAISED)
    code, boxed = entry.box(result, signature.return_type)
    b.ret(entry.call_api("Py_BuildValue", _POINTER, entry.c_string(code), varargs=tuple(boxed)))
    return module
