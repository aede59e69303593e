"""The table that kernels read deflectors from, with one row for each."""

from typing import Annotated, TypeAlias

from tuftfx.systems.deflectors.kinds import FIT, SHAPE
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.pose import POSE64
from tuftfx.systems.math.vectors import VEC, VEC64
from tuftfx.systems.storage.heap import record_type

_MATRIX = record_type(x=VEC64, y=VEC64, z=VEC64)
"""The rows of the matrix that takes an offset from a pose's position into its unit space."""

DEFLECTOR = record_type(
    entity="i8", tag="i4",  # a tag names a deflector for as long as it exists, and is never reused
    revision="i8", track="i4", filter_class="i4", friction="f8", response="f8", shape=SHAPE,
    # For the latest step: the fit that it began with, the shape's poses, and their bounds.
    last_fit=FIT, moving="?", start=POSE64, end=POSE64, from_start=_MATRIX, from_end=_MATRIX,
    low=VEC, high=VEC,
)  # fmt: skip
DeflectorRows: TypeAlias = Annotated[Array, ArrayType(DEFLECTOR)]
