"""Annotations for kernel arguments, and the casts that kernels use.

An array argument is `Annotated[Array, ArrayType(dtype, axes)]`. A plain `int` is int64, and a
`float` is float64.

Arguments that belong together go in a NamedTuple of these, which can nest. Python can pass a plain
tuple for it, and each field is checked as an argument is. A `Record` or a `Vec` can pass between
equations, but cannot come from Python, even as a field.
"""

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray


class ArrayType(NamedTuple):
    """The element type and the number of axes of a contiguous array."""

    dtype: DTypeLike
    axes: int = 1


Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One row of a structured array. Its fields are attributes, and writing them writes the row."""

Floats: TypeAlias = Annotated[Array, ArrayType(np.float32)]
Ints: TypeAlias = Annotated[Array, ArrayType(np.int32)]
Longs: TypeAlias = Annotated[Array, ArrayType(np.int64)]

if TYPE_CHECKING:

    def f32(value: float) -> float: ...
    def f64(value: float) -> float: ...
    def i32(value: float) -> int: ...
    def i64(value: float) -> int: ...
    def u32(value: float) -> int: ...
    def index(value: int) -> int: ...

else:
    f32, f64, i32, i64, u32 = np.float32, np.float64, np.int32, np.int64, np.uint32
    # An unsigned index spares numba's test for a negative one, which stops loops vectorising.
    index = np.uint64
