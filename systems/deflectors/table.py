"""The table that kernels read deflectors from, with one row for each."""

import bisect
from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.systems.deflectors.kinds import FIT, SHAPE
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.pose import POSE64
from tuftfx.systems.math.vectors import VEC, VEC64
from tuftfx.systems.storage.heap import grown_to, record_type, whole_row
from tuftfx.systems.storage.state import State

_MATRIX = record_type(x=VEC64, y=VEC64, z=VEC64)
"""The rows of the matrix that takes an offset from a pose's position into its unit space."""

DEFLECTOR = record_type(
    entity="i8", tag="i4",  # a tag names a deflector for as long as it exists, and is never reused
    is_removed="?", moving="?", revision="i8", track="i4", filter_class="i4", friction="f8",
    response="f8", shape=SHAPE,
    # For the latest step: the shape's poses, their bounds, and its first and last fits.
    start=POSE64, end=POSE64, from_start=_MATRIX, from_end=_MATRIX, low=VEC, high=VEC,
    start_fit=FIT, end_fit=FIT, fit_tick="i8",
)  # fmt: skip
DeflectorRows: TypeAlias = Annotated[Array, ArrayType(DEFLECTOR)]

_WHOLE_ROW = whole_row(DEFLECTOR)
_REMOVED = np.zeros((), DEFLECTOR)
_REMOVED["is_removed"], _REMOVED["low"], _REMOVED["high"] = True, (1e30,) * 3, (-1e30,) * 3


class DeflectorTable(State):
    """Deflectors in the order of their tags, which is the order that they were added in.

    A removal moves no other row. It leaves one with no shape, and with bounds that hold nothing,
    until `keep_only` closes the gaps.

    Attributes:
        rows: Replaced when their number changes.
    """

    def __init__(self) -> None:
        self._buffer = np.zeros(4, _WHOLE_ROW)
        self.rows = self._buffer[:0].view(DEFLECTOR)

    def find(self, tag: int) -> int:
        """The row that has a tag."""
        return bisect.bisect_left(self.rows["tag"], tag)

    def append(self, row: Array) -> None:
        """Add a row whose tag is the highest yet."""
        count = len(self.rows)
        buffer = grown_to(self._buffer, count + 1)
        buffer[count] = row.view(_WHOLE_ROW)
        self._buffer, self.rows = buffer, buffer[: count + 1].view(DEFLECTOR)

    def copy_of(self, index: int) -> Array:
        """A row, to change and then `write` all at once."""
        return self._buffer[index : index + 1].copy().view(DEFLECTOR).reshape(())

    def write(self, index: int, row: Array) -> None:
        self._buffer[index] = row.view(_WHOLE_ROW)

    def remove(self, index: int) -> None:
        row = _REMOVED.view(_WHOLE_ROW).copy().view(DEFLECTOR)
        row["tag"] = self.rows["tag"][index]
        self.write(index, row)

    def keep_only(self, kept: Array) -> None:
        """Leave only the rows that a mask picks."""
        rows = self.rows.view(_WHOLE_ROW)[kept]
        buffer = grown_to(rows, 4)
        self._buffer, self.rows = buffer, buffer[: len(rows)].view(DEFLECTOR)
