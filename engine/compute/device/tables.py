"""The CPU's arrays that a shader reads, and how little of them need be sent again."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer
from tuftfx.systems.kernels.types import Array

if TYPE_CHECKING:
    from tuftfx.compute.device.device import Device


def frozen(table: Array) -> Array:
    """A copy that cannot change, so that it is sent once and never compared."""
    copy = table.copy()
    copy.flags.writeable = False
    return copy


class _Sent(NamedTuple):
    first: int
    content: bytes
    frozen: Array | None


class TableBuffer:
    """What one shader was last given. Its constants follow a call's own tables."""

    def __init__(self, device: "Device", constants: bytes) -> None:
        self._device, self._constants = device, frozen(np.frombuffer(constants, np.int32))
        self._sent: list[_Sent] = []
        self.buffer = Buffer(device, 0)

    def update(self, tables: list[tuple[int, Array]], words: int) -> None:
        """Each table comes after the word that it starts at, and together they take `words`."""
        needed = words + len(self._constants)
        if needed > self.buffer.words or self.buffer.words > self._device.max_texels:
            self.buffer, self._sent = Buffer(self._device, needed), []
        earlier = self._sent or [_Sent(-1, b"", None)] * (len(tables) + 1)
        self._sent, changed = [], []
        for (first, table), old in zip([*tables, (words, self._constants)], earlier, strict=True):
            is_same = _is_frozen(table) and table is old.frozen
            content = old.content if is_same else table.tobytes()
            self._sent.append(_Sent(first, content, table if _is_frozen(table) else None))
            if (first, content) != (old.first, old.content):
                changed.append((first, content))
        self.buffer.write_parts(changed)


def _is_frozen(table: Array) -> bool:
    return table.base is None and not table.flags.writeable
