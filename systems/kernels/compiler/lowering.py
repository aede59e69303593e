"""Teaches numba the primitives, as LLVM instructions that cost nothing to compile or to call."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    lower_builtin,
    make_attribute_wrapper,
    models,
    register_model,
    type_callable,
)

from tuftfx.systems.kernels import primitives
from tuftfx.systems.kernels.compiler.machine import HIGH_PRODUCT
from tuftfx.systems.kernels.primitives import LANES

_I32, _F32 = ir.IntType(32), ir.FloatType()
_INTS, _FLOATS = ir.VectorType(_I32, LANES), ir.VectorType(_F32, LANES)
_BYTES, _SHORTS = ir.VectorType(ir.IntType(8), 4 * LANES), ir.VectorType(ir.IntType(16), 2 * LANES)


class _VecType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        super().__init__(f"Vec[{element}]")
        self.element = element


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, llvm: Any) -> None:
        super().__init__(f"Lanes[{element}]")
        self.element, self.llvm = element, llvm


VEC32, VEC64 = _VecType(types.float32), _VecType(types.float64)
INTS, FLOATS = _LanesType(types.int32, _INTS), _LanesType(types.float32, _FLOATS)

register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
register_model(_VecType)(
    lambda manager, kind: models.StructModel(manager, kind, [(a, kind.element) for a in "xyz"])
)
for _axis in "xyz":
    make_attribute_wrapper(_VecType, _axis, _axis)


def _define(function: Any, typer: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Give `function` a result type, and code from `emit(builder, *values)`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        plain = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        result = emit(builder, *plain)
        return context.get_dummy_value() if signature.return_type == types.none else result

    type_callable(function)(lambda context: typer)
    lower_builtin(function, types.VarArg(types.Any))(lower)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _shuffle(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(places))(places))


def _convert(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    """Cast a scalar to `wanted`, spreading it over the axes of a Vec or over lanes."""
    if kind == wanted:
        return value
    if isinstance(kind, _VecType):
        return _by_axis(
            builder, lambda b, x: context.cast(b, x, kind.element, wanted.element), value
        )
    if isinstance(wanted, _VecType):
        axis = context.cast(builder, value, kind, wanted.element)
        return cgutils.make_anonymous_struct(builder, [axis] * 3)
    if isinstance(wanted, _LanesType):
        lane = context.cast(builder, value, kind, wanted.element)
        first = builder.insert_element(wanted.llvm(ir.Undefined), lane, _I32(0))
        return _shuffle(builder, first, [0] * LANES)
    return context.cast(builder, value, kind, wanted)


def _common(*kinds: Any) -> Any:
    """The Vec or lanes type among `kinds`, if the others are that type or scalars."""
    wide = {kind for kind in kinds if not isinstance(kind, types.Number)}
    if wide == {VEC32, VEC64}:
        return VEC64
    return wide.pop() if len(wide) == 1 and wide <= {VEC32, VEC64, INTS, FLOATS} else None


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    wanted = _common(*kinds) or kinds[0]
    return [_convert(context, builder, *pair, wanted) for pair in zip(values, kinds, strict=True)]


def _by_axis(builder: Any, emit: Callable[..., Any], *values: Any) -> Any:
    """Apply `emit` to each axis of Vec values, or else once to the whole."""
    if not isinstance(values[0].type, ir.LiteralStructType):
        return emit(builder, *values)
    axes = [emit(builder, *(builder.extract_value(v, axis) for v in values)) for axis in range(3)]
    return cgutils.make_anonymous_struct(builder, axes)


def _is_float(value: Any) -> bool:
    return not isinstance(getattr(value.type, "element", value.type), ir.IntType)


def _compare(builder: Any, symbol: str, left: Any, right: Any) -> Any:
    return (builder.fcmp_ordered if _is_float(left) else builder.icmp_signed)(symbol, left, right)


def _define_binary(function: Any, typer: Callable[..., Any], emit: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _by_axis(builder, emit, *_operands(context, builder, signature.args, values))

    type_callable(function)(lambda context: typer)
    for wide in (_VecType, _LanesType):
        for pair in ((wide, wide), (wide, types.Number), (types.Number, wide)):
            lower_builtin(function, *pair)(lower)
    if function.__module__ == primitives.__name__:
        lower_builtin(function, types.Number, types.Number)(lower)


def _define_arithmetic(name: str, for_floats: str, for_ints: str) -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, for_floats if _is_float(left) else for_ints)(left, right)

    for function in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")):
        _define_binary(function, lambda left, right: _common(left, right), emit)


def _define_comparison(function: Any, symbol: str) -> None:
    _define_binary(
        function,
        lambda left, right: INTS if _common(left, right) in (INTS, FLOATS) else None,
        lambda builder, left, right: builder.sext(_compare(builder, symbol, left, right), _INTS),
    )


def _define_limit(function: Any, symbol: str) -> None:
    _define_binary(
        function,
        lambda value, limit: _common(value, limit) or types.unliteral(value),
        lambda builder, a, b: builder.select(_compare(builder, symbol, a, b), a, b),
    )


def _define_operators() -> None:
    for name in ("add", "sub", "mul"):
        _define_arithmetic(name, f"f{name}", name)
    _define_arithmetic("truediv", "fdiv", "sdiv")
    for name, instruction in {
        "and": "and_", "or": "or_", "xor": "xor", "lshift": "shl", "rshift": "lshr"
    }.items():  # fmt: skip
        _define_arithmetic(name, instruction, instruction)
    for name, symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
        _define_comparison(getattr(operator, name), symbol)
    _define_limit(primitives.minimum, "<")
    _define_limit(primitives.maximum, ">")

    type_callable(operator.neg)(lambda context: lambda v: v if isinstance(v, _VecType) else None)
    lower_builtin(operator.neg, _VecType)(
        lambda context, builder, signature, values: _by_axis(builder, ir.IRBuilder.fneg, *values)
    )
    type_callable(abs)(lambda context: lambda value: FLOATS if value == FLOATS else None)
    lower_builtin(abs, _LanesType)(
        lambda context, builder, signature, values: _call(
            builder, f"llvm.fabs.v{LANES}f32", _FLOATS, *values
        )
    )


def _make_vec(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pairs = zip(values, signature.args, strict=True)
    element = signature.return_type.element
    axes = [context.cast(builder, value, kind, element) for value, kind in pairs]
    return cgutils.make_anonymous_struct(builder, axes)


def _select(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    options = _operands(context, builder, signature.args[1:], values[1:])
    return builder.select(_is_set(builder, values[0]), *options)


def _define_window(function: Any, element: Any) -> None:
    result = types.Buffer(element, 1, "C")  # an equation may return a buffer, but not an array

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = context.make_array(signature.args[0])(context, builder, values[0])
        start, count = (
            context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2)
        )
        window = context.make_array(result)(context, builder)
        size = context.get_constant(types.intp, 4)
        data = builder.bitcast(builder.gep(whole.data, [start]), window.data.type)
        context.populate_array(
            window, data=data, shape=[count], strides=[size], itemsize=size, meminfo=None
        )
        return window._getvalue()

    type_callable(function)(lambda context: lambda array, start, count: result)
    lower_builtin(function, types.Buffer, types.Integer, types.Integer)(lower)


def _hold(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    copy = cgutils.alloca_once(builder, values[0].type.pointee)
    copy.align = 8
    size = context.get_constant(types.intp, signature.return_type.size)
    cgutils.raw_memcpy(builder, copy, values[0], size, 1)
    return copy


def _floor(builder: Any, value: Any) -> Any:
    width = 32 if value.type == _F32 else 64
    return _call(builder, f"llvm.floor.f{width}", value.type, value)


def _is_set(builder: Any, mask: Any) -> Any:
    return builder.icmp_signed("<", mask, _INTS(None))


def _address(builder: Any, data: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(data, [start]), _INTS.as_pointer())


def _load_masked(builder: Any, data: Any, start: Any, mask: Any) -> Any:
    values = (_address(builder, data, start), _I32(4), _is_set(builder, mask), _INTS(None))
    return _call(builder, f"llvm.masked.load.v{LANES}i32.p0", _INTS, *values)


def _store_masked(builder: Any, data: Any, start: Any, mask: Any, lanes: Any) -> None:
    values = (lanes, _address(builder, data, start), _I32(4), _is_set(builder, mask))
    _call(builder, f"llvm.masked.store.v{LANES}i32.p0", ir.VoidType(), *values)


def _gather(builder: Any, data: Any, indices: Any) -> Any:
    lanes = _INTS(ir.Undefined)
    for lane in map(_I32, range(LANES)):
        place = builder.zext(builder.extract_element(indices, lane), ir.IntType(64))
        lanes = builder.insert_element(lanes, builder.load(builder.gep(data, [place])), lane)
    return lanes


def _permute(builder: Any, values: Any, places: Any) -> Any:
    """LLVM has no instruction for this, but knows the pattern."""
    lanes = _INTS(ir.Undefined)
    for lane in map(_I32, range(LANES)):
        value = builder.extract_element(values, builder.extract_element(places, lane))
        lanes = builder.insert_element(lanes, value, lane)
    return lanes


def _mask_bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(_is_set(builder, mask), ir.IntType(LANES)), ir.IntType(64))


def _high_product(builder: Any, left: Any, right: Any) -> Any:
    product = _call(builder, HIGH_PRODUCT, _SHORTS, left, right)
    for attribute in ("readnone", "nounwind"):
        product.callee.attributes.add(attribute)
    return product


def _scale_halves(builder: Any, *values: Any) -> Any:
    return builder.bitcast(
        _high_product(builder, *(builder.bitcast(v, _SHORTS) for v in values)), _INTS
    )


def _scale_bytes(builder: Any, *values: Any) -> Any:
    """Even and odd bytes are multiplied apart, as 16-bit values, which needs no shuffle."""

    def over_255(left: Any, right: Any) -> Any:
        # For a product of two bytes, (x + 128) * 257 >> 16 is x / 255 rounded to nearest.
        return _high_product(
            builder, builder.add(builder.mul(left, right), _SHORTS(128)), _SHORTS(257)
        )

    both = [builder.bitcast(value, _SHORTS) for value in values]
    even = over_255(*(builder.and_(value, _SHORTS(255)) for value in both))
    odd = over_255(*(builder.lshr(value, _SHORTS(8)) for value in both))
    return builder.bitcast(builder.or_(even, builder.shl(odd, _SHORTS(8))), _INTS)


def _saturating_add(kind: Any) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        name = f"llvm.uadd.sat.v{kind.count}{kind.element}"
        return builder.bitcast(
            _call(builder, name, kind, *(builder.bitcast(v, kind) for v in values)), _INTS
        )

    return emit


def _prefetch(builder: Any, data: Any, place: Any) -> None:
    address = builder.bitcast(builder.gep(data, [place]), cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))


def _spread_top_byte(builder: Any, pixels: Any) -> Any:
    places = [byte | 3 for byte in range(4 * LANES)]
    return builder.bitcast(_shuffle(builder, builder.bitcast(pixels, _BYTES), places), _INTS)


def _define_functions() -> None:
    type_callable(primitives.Vec)(
        lambda context: lambda x, y, z: VEC64 if types.float64 in (x, y, z) else VEC32
    )
    lower_builtin(primitives.Vec, types.Number, types.Number, types.Number)(_make_vec)
    type_callable(primitives.select)(lambda context: lambda mask, a, b: _common(a, b))
    lower_builtin(primitives.select, types.VarArg(types.Any))(_select)

    type_callable(primitives.held)(lambda context: lambda record: record)
    lower_builtin(primitives.held, types.Record)(_hold)

    p = primitives
    _define_window(p.int_window, types.int32)
    _define_window(p.float_window, types.float32)
    _define(p.floor, lambda value: value if isinstance(value, types.Float) else None, _floor)
    _define(
        p.float_from_bits,
        lambda bits: types.float32 if bits == types.int32 else None,
        lambda builder, bits: builder.bitcast(bits, _F32),
    )
    _define(
        p.bits_from_float,
        lambda value: types.int32 if value == types.float32 else None,
        lambda builder, value: builder.bitcast(value, _I32),
    )
    _define(
        p.trailing_zeros,
        lambda bits: types.int64 if bits == types.int64 else None,
        lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0)),
    )
    _define(
        p.wrapping_product,
        lambda a, b: types.uint32 if a == b == types.uint32 else None,
        lambda builder, a, b: builder.mul(a, b),
    )
    _define(p.lane_numbers, lambda: INTS, lambda builder: _INTS(list(range(LANES))))
    _define(p.to_floats, lambda lanes: FLOATS, lambda builder, x: builder.sitofp(x, _FLOATS))
    _define(p.to_ints, lambda lanes: INTS, lambda builder, x: builder.fptosi(x, _INTS))
    _define(
        p.load,
        lambda array, start: INTS,
        lambda builder, data, start: builder.load(_address(builder, data, start), align=4),
    )
    _define(
        p.store,
        lambda array, start, lanes: types.none,
        lambda builder, data, start, x: builder.store(x, _address(builder, data, start), align=4),
    )
    _define(p.load_masked, lambda array, start, mask: INTS, _load_masked)
    _define(p.store_masked, lambda array, start, mask, lanes: types.none, _store_masked)
    _define(p.gather, lambda array, indices: INTS, _gather)
    _define(p.permute, lambda lanes, places: INTS, _permute)
    _define(p.mask_bits, lambda mask: types.int64, _mask_bits)
    _define(p.scale_bytes, lambda pixels, factors: INTS, _scale_bytes)
    _define(p.add_bytes, lambda pixels, others: INTS, _saturating_add(_BYTES))
    _define(p.scale_halves, lambda lanes, factors: INTS, _scale_halves)
    _define(p.add_halves, lambda lanes, others: INTS, _saturating_add(_SHORTS))
    _define(p.prefetch, lambda array, place: types.none, _prefetch)
    _define(p.spread_top_byte, lambda pixels: INTS, _spread_top_byte)


def define_primitives() -> None:
    _define_operators()
    _define_functions()
