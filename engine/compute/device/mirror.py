"""Keeps large tables on the GPU, and uploads only the parts of them that change."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.calls import BufferImage, ShaderCall
from tuftfx.compute.glsl.memory import ArrayRef
from tuftfx.systems.kernels.types import Array

if TYPE_CHECKING:
    from tuftfx.compute.device.device import Device

_BLOCK = 256  # words: an upload is of whole blocks
_MAX_PARTS = 64  # each costs a GL call, so past this one upload spans them all


class MirroredTable(NamedTuple):
    """An argument of `Device.run`: a table in a `Mirror`'s buffer, from the word `first`."""

    buffer: Buffer
    dtype: np.dtype[Any]
    first: int
    length: int

    def bind(self, call: ShaderCall) -> ArrayRef:
        words = call.image(BufferImage(self.buffer))
        return ArrayRef(words, self.dtype, call.bind(self.first), (call.bind(self.length),))


class Mirror:
    """One buffer with a copy of each of some tables, and room for those to grow by half.

    It keeps what it sent, to compare with. After an exception in `update`, make a new one.
    """

    def __init__(self, device: "Device", tables: Sequence[Array]) -> None:
        rooms = [(table.nbytes * 3 // 8 // _BLOCK + 1) * _BLOCK for table in tables]
        self._sent = [np.zeros(room, np.int32) for room in rooms]
        self._buffer = Buffer(device, sum(rooms))
        self._buffer.fill(0, sum(rooms), 0)

    def suits(self, tables: Sequence[Array]) -> bool:
        """Whether it has room for these tables."""
        return all(new.nbytes <= sent.nbytes for new, sent in zip(tables, self._sent, strict=True))

    def update(self, tables: Sequence[Array]) -> list[MirroredTable]:
        """Upload what differs in tables that it `suits`, and return a shader's view of them."""
        first, parts, mirrored = 0, [], []
        for table, sent in zip(tables, self._sent, strict=True):
            words = table.view(np.int32)
            for start, stop in _changed_spans(words, sent[: len(words)]):
                sent[start:stop] = words[start:stop]
                parts.append((first + start, sent[start:stop].tobytes()))
            mirrored.append(MirroredTable(self._buffer, table.dtype, first, len(table)))
            first += len(sent)
        self._buffer.write_parts(parts)
        return mirrored


def _changed_spans(new: Array, old: Array) -> list[tuple[int, int]]:
    """A few (start, stop) that between them hold every word that differs."""
    differs = np.zeros((-(-len(new) // _BLOCK), _BLOCK), bool)
    np.not_equal(new, old, out=differs.reshape(-1)[: len(new)])
    starts = (np.flatnonzero(differs.any(axis=1)) * _BLOCK).tolist()
    if len(starts) > _MAX_PARTS:
        return [(starts[0], min(starts[-1] + _BLOCK, len(new)))]
    return [(start, min(start + _BLOCK, len(new))) for start in starts]
