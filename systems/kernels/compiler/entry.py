"""Emits the function through which Python enters a kernel: check, release the GIL, call, box.

It stands in for numba's wrapper, which needs numba at run time. `calling.py` is its other half.
"""

import itertools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from tuftfx.systems.kernels import calling

_INT, _WORD, _POINTER = ir.IntType(32), cgutils.intp_t, cgutils.voidptr_t
_LONG, _DOUBLE, _NULL = ir.IntType(64), ir.DoubleType(), _POINTER(None)
_POINTERS = _POINTER.as_pointer()

# Where the fields of CPython's and numpy's objects lie, which their binary interfaces fix.
_HEAD, _BYTES_DATA = object.__basicsize__, bytes.__basicsize__ - 1
_ARRAY_FIELDS = ir.LiteralStructType(
    [_POINTER, _INT, _WORD.as_pointer(), _POINTER, _POINTER, _POINTER, _INT]
)
_DATA, _AXES, _SHAPE, _STRIDES, _BASE, _DTYPE, _FLAGS = range(7)
_CONTIGUOUS_AND_WRITABLE, _PY_EQ = 0x401, 2


class _Function:
    """A function that is being written, whose first argument is the table of addresses."""

    def __init__(self, module: Any, name: str, result: Any, *arguments: Any) -> None:
        self.llvm = ir.Function(module, ir.FunctionType(result, [_POINTER, *arguments]), name)
        self.builder = ir.IRBuilder(self.llvm.append_basic_block())

    def at(self, address: Any, offset: int, kind: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(address, [_WORD(offset)]), kind.as_pointer())

    def known(self, place: int) -> Any:
        offset = _BYTES_DATA + place * _WORD.width // 8
        return self.builder.load(self.at(self.llvm.args[0], offset, _POINTER))

    def python(self, name: str, result: Any, *values: Any, varying: tuple[Any, ...] = ()) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values], var_arg=bool(varying))
        address = self.known(calling.PYTHON_API.index(name))
        return self.builder.call(
            self.builder.bitcast(address, kind.as_pointer()), [*values, *varying]
        )

    def field(self, array: Any, place: int) -> Any:
        fields = self.at(array, _HEAD, _ARRAY_FIELDS)
        return self.builder.load(self.builder.gep(fields, [_INT(0), _INT(place)]))

    def differs(self, left: Any, right: Any) -> Any:
        return self.builder.icmp_unsigned("!=", left, right)


def _array_check(module: Any) -> Any:
    """`fits(table, object, dtype, axes)`, which all of a kernel's arrays share."""
    f = _Function(module, "fits", cgutils.bool_t, _POINTER, _POINTER, _INT)
    f.llvm.attributes.add("noinline")
    b, (_, array, dtype, axes) = f.builder, f.llvm.args

    def require(value: Any, wanted: Any) -> None:
        with b.if_then(f.differs(value, wanted), likely=False):
            b.ret(cgutils.false_bit)

    kind = b.load(f.at(array, _HEAD - _WORD.width // 8, _POINTER))
    ndarray = f.known(calling.ARRAY_TYPE)
    with b.if_then(f.differs(kind, ndarray), likely=False):
        require(f.python("PyType_IsSubtype", _INT, kind, ndarray), _INT(1))
    require(f.field(array, _AXES), axes)
    flags = _INT(_CONTIGUOUS_AND_WRITABLE)
    require(b.and_(f.field(array, _FLAGS), flags), flags)
    with b.if_then(f.differs(f.field(array, _DTYPE), dtype), likely=False):
        equal = f.python(
            "PyObject_RichCompareBool", _INT, f.field(array, _DTYPE), dtype, _INT(_PY_EQ)
        )
        require(equal, _INT(1))
    b.ret(cgutils.true_bit)
    return f.llvm


class _Entry(_Function):
    def __init__(self, context: Any, module: Any, name: str) -> None:
        super().__init__(module, name, _POINTER, _POINTERS, _WORD)
        self.context, self.fits = context, _array_check(module)
        self._places = itertools.count()  # in `calling.checked_values`
        self._refusal = self.llvm.append_basic_block()
        with self.builder.goto_block(self._refusal):
            self._fault = self.builder.phi(_INT)
            self.complain(self._fault, _NULL, _INT(0))

    def text(self, text: str) -> Any:
        return self.context.insert_const_string(self.llvm.module, text)

    def complain(self, fault: Any, error: Any, length: Any) -> None:
        """Have Python raise. `error` points to `length` bytes of a pickled exception."""
        self.python("PyErr_Clear", ir.VoidType())
        size = self.builder.zext(length, _WORD)
        details = (fault, self.python("PyBytes_FromStringAndSize", _POINTER, error, size))
        call = (self.known(calling.COMPLAIN), self.text("iN"))
        self.builder.ret(self.python("PyObject_CallFunction", _POINTER, *call, varying=details))

    def refuse_if(self, wrong: Any, fault: int) -> None:
        onward = self.llvm.append_basic_block()
        self._fault.add_incoming(_INT(fault), self.builder.block)
        self.builder.cbranch(wrong, self._refusal, onward)
        self.builder.position_at_end(onward)

    def unbox(self, given: Any, kind: Any) -> Any:
        """Check a Python object, and return its native value. Call it in the signature's order."""
        b, place = self.builder, next(self._places)
        if isinstance(kind, types.BaseTuple):
            size = self.python("PyTuple_Size", _WORD, given)  # -1 for what is not a tuple
            self.refuse_if(self.differs(size, _WORD(len(kind))), place)
            items = [
                self.unbox(self.python("PyTuple_GetItem", _POINTER, given, _WORD(nth)), field)
                for nth, field in enumerate(kind)
            ]
            return self.context.make_tuple(b, kind, items)
        if isinstance(kind, types.Array):
            check = [self.llvm.args[0], given, self.known(calling.DTYPES + place), _INT(kind.ndim)]
            self.refuse_if(b.not_(b.call(self.fits, check)), place)
            return self._array(given, kind)
        if kind == types.boolean:
            truth = self.python("PyObject_IsTrue", _INT, given)
            self.refuse_if(b.icmp_signed("<", truth, _INT(0)), place)
            return self.differs(truth, _INT(0))
        if kind == types.float64:
            value = self.python("PyFloat_AsDouble", _DOUBLE, given)
            self.refuse_if(self.differs(self.python("PyErr_Occurred", _POINTER), _NULL), place)
            return value
        whole = self.python("PyNumber_Long", _POINTER, given)
        self.refuse_if(cgutils.is_null(b, whole), place)
        value = self.python("PyLong_AsUnsignedLongLongMask", _LONG, whole)
        self.python("Py_DecRef", ir.VoidType(), whole)
        return value

    def _array(self, given: Any, kind: Any) -> Any:
        b, array = self.builder, self.context.make_array(kind)(self.context, self.builder)
        lengths = self.field(given, _SHAPE)
        shape = [b.load(b.gep(lengths, [_WORD(axis)])) for axis in range(kind.ndim)]
        strides = [_WORD(self.context.get_abi_sizeof(self.context.get_data_type(kind.dtype)))]
        for length in reversed(shape[1:]):
            strides.insert(0, b.mul(strides[0], length))
        data = b.bitcast(self.field(given, _DATA), array.data.type)
        self.context.populate_array(
            array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
        )
        return array._getvalue()

    def box(self, value: Any, kind: Any) -> tuple[str, list[Any]]:
        """A format for `Py_BuildValue`, and its values."""
        if isinstance(kind, types.BaseTuple):
            items = zip(cgutils.unpack_tuple(self.builder, value, len(kind)), kind, strict=True)
            parts = [self.box(*item) for item in items]
            return f"({''.join(code for code, _ in parts)})", [v for _, vs in parts for v in vs]
        if isinstance(kind, types.Boolean):
            return "N", [self.python("PyBool_FromLong", _POINTER, self.builder.zext(value, _WORD))]
        if isinstance(kind, types.Integer):
            code = "L" if kind.signed else "K"
            return code, [self.context.cast(self.builder, value, kind, types.int64)]
        if isinstance(kind, types.Float):
            return "d", [self.context.cast(self.builder, value, kind, types.float64)]
        if kind == types.none:
            return "z", [_NULL]
        raise TypeError(f"a kernel returns nothing, a number or a tuple of numbers, not {kind}")


def entry_module(compiled: Any, name: str) -> Any:
    """An LLVM module with a METH_FASTCALL function `name` that calls what numba has `compiled`."""
    context, signature = compiled.target_context, compiled.signature
    module = context.create_module(name)
    entry = _Entry(context, module, name)
    b = entry.builder
    entry.refuse_if(
        entry.differs(entry.llvm.args[2], _WORD(len(signature.args))), calling.WRONG_COUNT
    )
    values = [
        entry.unbox(b.load(b.gep(entry.llvm.args[1], [_WORD(nth)])), kind)
        for nth, kind in enumerate(signature.args)
    ]

    thread = entry.python("PyEval_SaveThread", _POINTER)
    body = context.declare_function(module, compiled.fndesc)
    status, result = context.call_conv.call_function(
        b, body, signature.return_type, signature.args, values, attrs=("noinline",)
    )
    entry.python("PyEval_RestoreThread", ir.VoidType(), thread)

    with b.if_then(status.is_user_exc, likely=False):
        error = b.load(status.excinfoptr)
        entry.complain(_INT(calling.RAISED), b.extract_value(error, 0), b.extract_value(error, 1))
    entry.refuse_if(status.is_error, calling.RAISED)
    code, boxed = entry.box(result, signature.return_type)
    b.ret(entry.python("Py_BuildValue", _POINTER, entry.text(code), varying=tuple(boxed)))
    return module
