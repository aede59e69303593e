"""Lowers the primitives to LLVM instructions, which cost nothing to compile or to call.

To add one, define it in `primitives.py`, and give it a typing rule and an emitter in
`define_primitives`.
"""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from llvmlite.ir import IRBuilder as Builder
from numba import extending, types
from numba.core import cgutils
from numba.core.cgutils import false_bit
from numba.extending import lower_builtin, models, register_model, type_callable

from tuftfx.systems.kernels import primitives as p
from tuftfx.systems.kernels.compiler.machine import HIGH_PRODUCT
from tuftfx.systems.kernels.primitives import LANES

_Callback = Callable[..., Any]

_I32, _I64, _F32 = ir.IntType(32), ir.IntType(64), ir.FloatType()
_INTS, _FLOATS = ir.VectorType(_I32, LANES), ir.VectorType(_F32, LANES)
_BYTES, _SHORTS = ir.VectorType(ir.IntType(8), 4 * LANES), ir.VectorType(ir.IntType(16), 2 * LANES)


class _VecType(types.Type):  # type: ignore[misc]
    """numba's type for a `Vec`, which is a struct of three floats."""

    def __init__(self, element: Any) -> None:
        super().__init__(f"Vec[{element}]")
        self.element = element


class _LanesType(types.Type):  # type: ignore[misc]
    """numba's type for `Lanes`, which is an LLVM vector."""

    def __init__(self, element: Any, llvm: Any) -> None:
        super().__init__(f"Lanes[{element}]")
        self.element, self.llvm = element, llvm


VEC32, VEC64 = _VecType(types.float32), _VecType(types.float64)
INTS, FLOATS = _LanesType(types.int32, _INTS), _LanesType(types.float32, _FLOATS)

register_model(_LanesType)(lambda manager, ty: models.PrimitiveModel(manager, ty, ty.llvm))
register_model(_VecType)(
    lambda manager, ty: models.StructModel(manager, ty, [(a, ty.element) for a in "xyz"])
)
for _axis in "xyz":
    extending.make_attribute_wrapper(_VecType, _axis, _axis)


def _register(function: Any, typer: _Callback, lower: Any, *argument_types: Any) -> None:
    """Give numba a function's typing rule and its lowering.

    `typer(*types)` returns the result's type, or None if it does not take those.
    """
    type_callable(function)(lambda context: typer)
    lower_builtin(function, *argument_types or [types.VarArg(types.Any)])(lower)


def _define(function: Any, typer: _Callback, emit: _Callback, *argument_types: Any) -> None:
    """Register a function whose code comes from `emit(builder, *values)`. An array is a pointer."""

    def lower(context: Any, builder: Builder, signature: Any, values: Any) -> Any:
        plain = [
            context.make_array(ty)(context, builder, value).data
            if isinstance(ty, types.Buffer)
            else value
            for ty, value in zip(signature.args, values, strict=True)
        ]
        result = emit(builder, *plain)
        return context.get_dummy_value() if signature.return_type == types.none else result

    _register(function, typer, lower, *argument_types)


def _only(argument: Any, result: Any) -> Callable[[Any], Any]:
    """The typing rule of a function that takes just one type."""
    return lambda ty: result if ty == argument else None


def _call(builder: Builder, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _shuffle(builder: Builder, vector: Any, indices: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(indices))(indices))


def _convert(context: Any, builder: Builder, value: Any, ty: Any, wanted: Any) -> Any:
    """Cast a value to `wanted`. A scalar is broadcast to the axes of a Vec, or to all lanes."""
    if ty == wanted:
        return value
    if isinstance(ty, _VecType):
        return _by_axis(builder, lambda b, x: context.cast(b, x, ty.element, wanted.element), value)
    if isinstance(wanted, _VecType):
        axis = context.cast(builder, value, ty, wanted.element)
        return cgutils.make_anonymous_struct(builder, [axis] * 3)
    if isinstance(wanted, _LanesType):
        lane = context.cast(builder, value, ty, wanted.element)
        first = builder.insert_element(wanted.llvm(ir.Undefined), lane, _I32(0))
        return _shuffle(builder, first, [0] * LANES)
    return context.cast(builder, value, ty, wanted)


def _vector_type(*tys: Any) -> Any:
    """The Vec or Lanes type among `tys`, if the others are that type or scalars. Else None."""
    vectors = {ty for ty in tys if not isinstance(ty, types.Number)}
    if vectors == {VEC32, VEC64}:
        return VEC64
    return vectors.pop() if len(vectors) == 1 and vectors <= {VEC32, VEC64, INTS, FLOATS} else None


def _operands(context: Any, builder: Builder, tys: Any, values: Any) -> list[Any]:
    wanted = _vector_type(*tys) or tys[0]
    return [_convert(context, builder, *pair, wanted) for pair in zip(values, tys, strict=True)]


def _by_axis(builder: Builder, emit: _Callback, *values: Any) -> Any:
    """Apply `emit` to each axis of Vec values, or else once to the values as they are."""
    if not isinstance(values[0].type, ir.LiteralStructType):
        return emit(builder, *values)
    axes = [emit(builder, *(builder.extract_value(v, axis) for v in values)) for axis in range(3)]
    return cgutils.make_anonymous_struct(builder, axes)


def _is_float(value: Any) -> bool:
    return not isinstance(getattr(value.type, "element", value.type), ir.IntType)


def _compare(builder: Builder, symbol: str, left: Any, right: Any) -> Any:
    return (builder.fcmp_ordered if _is_float(left) else builder.icmp_signed)(symbol, left, right)


def _define_binary(function: Any, typer: _Callback, emit: _Callback) -> None:
    """Register an elementwise function of two operands, either of which may be a scalar."""

    def lower(context: Any, builder: Builder, signature: Any, values: Any) -> Any:
        return _by_axis(builder, emit, *_operands(context, builder, signature.args, values))

    type_callable(function)(lambda context: typer)
    for vector in (_VecType, _LanesType):
        for pair in ((vector, vector), (vector, types.Number), (types.Number, vector)):
            lower_builtin(function, *pair)(lower)
    if function.__module__ == p.__name__:
        lower_builtin(function, types.Number, types.Number)(lower)


def _define_arithmetic(name: str, for_floats: str, for_ints: str) -> None:
    def emit(builder: Builder, left: Any, right: Any) -> Any:
        return getattr(builder, for_floats if _is_float(left) else for_ints)(left, right)

    for function in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")):
        _define_binary(function, lambda left, right: _vector_type(left, right), emit)


def _define_comparison(function: Any, symbol: str) -> None:
    _define_binary(
        function,
        lambda left, right: INTS if _vector_type(left, right) in (INTS, FLOATS) else None,
        lambda builder, left, right: builder.sext(_compare(builder, symbol, left, right), _INTS),
    )


def _define_min_or_max(function: Any, symbol: str) -> None:
    _define_binary(
        function,
        lambda value, limit: _vector_type(value, limit) or types.unliteral(value),
        lambda builder, a, b: builder.select(_compare(builder, symbol, a, b), a, b),
    )


def _define_operators() -> None:
    for name in ("add", "sub", "mul"):
        _define_arithmetic(name, f"f{name}", name)
    _define_arithmetic("truediv", "fdiv", "sdiv")
    bitwise = {"and": "and_", "or": "or_", "xor": "xor", "lshift": "shl", "rshift": "lshr"}
    for name, instruction in bitwise.items():
        _define_arithmetic(name, instruction, instruction)
    for name, symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
        _define_comparison(getattr(operator, name), symbol)
    _define_min_or_max(p.minimum, "<")
    _define_min_or_max(p.maximum, ">")

    _define(operator.neg, lambda v: v if isinstance(v, _VecType) else None, _negate, _VecType)
    _define(abs, _only(FLOATS, FLOATS), _absolute, _LanesType)


def _negate(builder: Builder, vec: Any) -> Any:
    return _by_axis(builder, Builder.fneg, vec)


def _absolute(builder: Builder, lanes: Any) -> Any:
    return _call(builder, f"llvm.fabs.v{LANES}f32", _FLOATS, lanes)


def _vec(context: Any, builder: Builder, signature: Any, values: Any) -> Any:
    pairs = zip(values, signature.args, strict=True)
    element = signature.return_type.element
    axes = [context.cast(builder, value, ty, element) for value, ty in pairs]
    return cgutils.make_anonymous_struct(builder, axes)


def _select(context: Any, builder: Builder, signature: Any, values: Any) -> Any:
    options = _operands(context, builder, signature.args[1:], values[1:])
    return builder.select(_is_set(builder, values[0]), *options)


def _define_view(function: Any, element: Any) -> None:
    result = types.Buffer(element, 1, "C")  # an equation may return a buffer, but not an array

    def lower(context: Any, builder: Builder, signature: Any, values: Any) -> Any:
        tys = signature.args
        source = context.make_array(tys[0])(context, builder, values[0])
        start, count = (context.cast(builder, values[i], tys[i], types.intp) for i in (1, 2))
        view = context.make_array(result)(context, builder)
        size = context.get_constant(types.intp, 4)
        data = builder.bitcast(builder.gep(source.data, [start]), view.data.type)
        context.populate_array(
            view, data=data, shape=[count], strides=[size], itemsize=size, meminfo=None
        )
        return view._getvalue()

    arguments = (types.Buffer, types.Integer, types.Integer)
    _register(function, lambda array, start, count: result, lower, *arguments)


def _copy_record(context: Any, builder: Builder, signature: Any, values: Any) -> Any:
    copy = cgutils.alloca_once(builder, values[0].type.pointee)
    copy.align = 8
    size = context.get_constant(types.intp, signature.return_type.size)
    cgutils.raw_memcpy(builder, copy, values[0], size, 1)
    return copy


def _floor(builder: Builder, value: Any) -> Any:
    width = 32 if value.type == _F32 else 64
    return _call(builder, f"llvm.floor.f{width}", value.type, value)


def _is_set(builder: Builder, mask: Any) -> Any:
    return builder.icmp_signed("<", mask, _INTS(None))


def _address(builder: Builder, data: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(data, [start]), _INTS.as_pointer())


def _load_masked(builder: Builder, data: Any, start: Any, mask: Any) -> Any:
    values = (_address(builder, data, start), _I32(4), _is_set(builder, mask), _INTS(None))
    return _call(builder, f"llvm.masked.load.v{LANES}i32.p0", _INTS, *values)


def _store_masked(builder: Builder, data: Any, start: Any, mask: Any, lanes: Any) -> None:
    values = (lanes, _address(builder, data, start), _I32(4), _is_set(builder, mask))
    _call(builder, f"llvm.masked.store.v{LANES}i32.p0", ir.VoidType(), *values)


def _by_lane(builder: Builder, lanes: Any, emit: _Callback) -> Any:
    result = _INTS(ir.Undefined)
    for lane in map(_I32, range(LANES)):
        result = builder.insert_element(result, emit(builder.extract_element(lanes, lane)), lane)
    return result


def _gather(b: Builder, data: Any, indices: Any) -> Any:
    return _by_lane(b, indices, lambda i: b.load(b.gep(data, [b.zext(i, _I64)])))


def _read_listed(b: Builder, vector: Any, lanes: Sequence[int], *values: Any) -> Any:
    """A `vector` of what lies in an array at the indices that are listed for some `lanes`."""
    (data, indices, start), result = values, vector(ir.Undefined)
    for nth, lane in enumerate(lanes):
        position = b.zext(b.load(b.gep(b.gep(indices, [start]), [_I32(lane)])), _I64)
        address = b.bitcast(b.gep(data, [position]), vector.element.as_pointer())
        result = b.insert_element(result, b.load(address, align=4), _I32(nth))
    return result


def _gather_listed(builder: Builder, *values: Any) -> Any:
    return _read_listed(builder, _INTS, range(LANES), *values)


def _gather_pairs(b: Builder, *values: Any) -> Any:
    """Pairs are read as doubles, which go straight to vector registers, and in an order from which
    they can be parted without crossing from one half of a register to the other.
    """
    doubles = ir.VectorType(ir.DoubleType(), LANES // 2)
    orders = ((0, 1, 4, 5), (2, 3, 6, 7))
    pairs = [b.bitcast(_read_listed(b, doubles, lanes, *values), _FLOATS) for lanes in orders]
    firsts = np.array([0, 2, 8, 10, 4, 6, 12, 14])
    parts = [b.shuffle_vector(*pairs, _INTS((firsts + nth).tolist())) for nth in range(2)]
    return cgutils.pack_array(b, [b.bitcast(part, _INTS) for part in parts])


def _permute(builder: Builder, values: Any, indices: Any) -> Any:
    """LLVM has no instruction for this, but knows the pattern."""
    return _by_lane(builder, indices, lambda i: builder.extract_element(values, i))


def _mask_bits(builder: Builder, mask: Any) -> Any:
    return builder.zext(builder.bitcast(_is_set(builder, mask), ir.IntType(LANES)), _I64)


def _high_product(builder: Builder, left: Any, right: Any) -> Any:
    product = _call(builder, HIGH_PRODUCT, _SHORTS, left, right)
    for attribute in ("readnone", "nounwind"):
        product.callee.attributes.add(attribute)
    return product


def _scale_shorts(builder: Builder, *values: Any) -> Any:
    shorts = [builder.bitcast(value, _SHORTS) for value in values]
    return builder.bitcast(_high_product(builder, *shorts), _INTS)


def _scale_bytes(builder: Builder, *values: Any) -> Any:
    """Even and odd bytes are multiplied apart, as 16-bit values, which needs no shuffle."""

    def over_255(left: Any, right: Any) -> Any:
        # For a product of two bytes, (x + 128) * 257 >> 16 is x / 255 rounded to nearest.
        biased = builder.add(builder.mul(left, right), _SHORTS(128))
        return _high_product(builder, biased, _SHORTS(257))

    both = [builder.bitcast(value, _SHORTS) for value in values]
    even = over_255(*(builder.and_(value, _SHORTS(255)) for value in both))
    odd = over_255(*(builder.lshr(value, _SHORTS(8)) for value in both))
    return builder.bitcast(builder.or_(even, builder.shl(odd, _SHORTS(8))), _INTS)


def _saturating_add(ty: Any) -> _Callback:
    def emit(builder: Builder, *values: Any) -> Any:
        name = f"llvm.uadd.sat.v{ty.count}{ty.element}"
        total = _call(builder, name, ty, *(builder.bitcast(value, ty) for value in values))
        return builder.bitcast(total, _INTS)

    return emit


def _prefetch(builder: Builder, data: Any, index: Any) -> None:
    address = builder.bitcast(builder.gep(data, [index]), cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))


def _define_byte_shuffle(function: _Callback) -> None:
    """Register a function that only moves bytes. Its Python definition shows where each goes."""
    order = function(np.arange(4 * LANES, dtype=np.uint8).view(np.int32)).view(np.uint8).tolist()

    def emit(builder: Builder, lanes: Any) -> Any:
        return builder.bitcast(_shuffle(builder, builder.bitcast(lanes, _BYTES), order), _INTS)

    _define(function, _only(INTS, INTS), emit)


@functools.cache
def define_primitives() -> None:
    """Teach numba all of `primitives.py`. Only the first call does anything."""
    _define_operators()
    xyz = [types.Number] * 3
    _register(p.Vec, lambda x, y, z: VEC64 if types.float64 in (x, y, z) else VEC32, _vec, *xyz)
    _register(p.select, lambda mask, a, b: _vector_type(a, b), _select)
    _register(p.copy_record, lambda record: record, _copy_record, types.Record)
    _define_view(p.int_view, types.int32)
    _define_view(p.float_view, types.float32)
    _define(p.floor, lambda value: value if isinstance(value, types.Float) else None, _floor)
    _define(p.float_from_bits, _only(types.int32, types.float32), lambda b, x: b.bitcast(x, _F32))
    _define(p.bits_from_float, _only(types.float32, types.int32), lambda b, x: b.bitcast(x, _I32))
    _define(p.trailing_zeros, _only(types.int64, types.int64), lambda b, x: b.cttz(x, false_bit))
    _define(p.wrapping_product, lambda a, b: a if a == b == types.uint32 else None, Builder.mul)
    _define(p.lane_numbers, lambda: INTS, lambda builder: _INTS(list(range(LANES))))
    _define(p.to_floats, lambda lanes: FLOATS, lambda b, x: b.sitofp(x, _FLOATS))
    _define(p.to_ints, lambda lanes: INTS, lambda b, x: b.fptosi(x, _INTS))
    _define(p.lanes_from_bits, _only(INTS, FLOATS), lambda b, x: b.bitcast(x, _FLOATS))
    _define(p.bits_from_lanes, _only(FLOATS, INTS), lambda b, x: b.bitcast(x, _INTS))
    _define(p.load, lambda array, start: INTS, lambda b, *at: b.load(_address(b, *at), align=4))
    _define(
        p.store,
        lambda array, start, lanes: types.none,
        lambda builder, data, start, x: builder.store(x, _address(builder, data, start), align=4),
    )
    _define(p.load_masked, lambda array, start, mask: INTS, _load_masked)
    _define(p.store_masked, lambda array, start, mask, lanes: types.none, _store_masked)
    _define(p.gather, lambda array, indices: INTS, _gather)
    _define(p.gather_listed, lambda array, indices, start: INTS, _gather_listed)
    _define(p.gather_pairs, lambda array, indices, start: types.UniTuple(INTS, 2), _gather_pairs)
    _define(p.permute, lambda lanes, indices: INTS, _permute)
    _define(p.mask_bits, lambda mask: types.int64, _mask_bits)
    _define(p.scale_bytes, lambda pixels, factors: INTS, _scale_bytes)
    _define(p.add_bytes, lambda pixels, others: INTS, _saturating_add(_BYTES))
    _define(p.scale_shorts, lambda lanes, factors: INTS, _scale_shorts)
    _define(p.add_shorts, lambda lanes, others: INTS, _saturating_add(_SHORTS))
    _define(p.prefetch, lambda array, index: types.none, _prefetch)
    for widen in (p.widen_even_bytes, p.widen_odd_bytes):
        _define_byte_shuffle(widen)
    for spread in (p.spread_top_byte, p.spread_low_short, p.spread_high_short):
        _define_byte_shuffle(spread)
