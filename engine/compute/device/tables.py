"""Uploads the numpy arrays that a shader reads, skipping those that have not changed."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer
from tuftfx.systems.kernels.types import Array

if TYPE_CHECKING:
    from tuftfx.compute.device.device import Device


def frozen(table: Array) -> Array:
    """A read-only copy of a table, which is uploaded once and never compared again."""
    copy = table.copy()
    copy.flags.writeable = False
    return copy


class _Uploaded(NamedTuple):
    first: int
    content: bytes
    frozen: Array | None


class TableBuffer:
    """The buffer that holds one shader's tables, and after them its constants."""

    def __init__(self, device: "Device", constants: bytes) -> None:
        self._device, self._constants = device, frozen(np.frombuffer(constants, np.int32))
        self._uploads: list[_Uploaded] = []
        self.buffer = Buffer(device, 0)

    def update(self, tables: list[tuple[int, Array]], words: int) -> None:
        """Upload what changed. A table is (first word, array), and together they take `words`."""
        needed = words + len(self._constants)
        if needed > self.buffer.words or self.buffer.words > self._device.max_texels:
            self.buffer, self._uploads = Buffer(self._device, needed), []
        earlier = self._uploads or [_Uploaded(-1, b"", None)] * (len(tables) + 1)
        self._uploads, uploads, changed = [], [], []  # if this is cut short, all is sent again
        for (first, table), old in zip([*tables, (words, self._constants)], earlier, strict=True):
            is_frozen = table.base is None and not table.flags.writeable
            content = old.content if is_frozen and table is old.frozen else table.tobytes()
            uploads.append(_Uploaded(first, content, table if is_frozen else None))
            if (first, content) != (old.first, old.content):
                changed.append((first, content))
        self.buffer.write_parts(changed)
        self._uploads = uploads
