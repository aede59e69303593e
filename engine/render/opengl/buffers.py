"""Gives GL buffers their storage, and reports a driver that has run out of memory."""

import ctypes

from tuftfx.render.opengl.api import GL, generate
from tuftfx.systems.kernels.types import Array


def allocate(target: int, size: int, usage: int) -> None:
    """Give the buffer that is bound to `target` new storage of `size` bytes, or raise."""
    GL.glBufferData(target, size, None, usage)
    _require_size(target, size)


def _require_size(target: int, size: int) -> None:
    """This asks for the size, since glGetError would take an error that may be the host's."""
    found = ctypes.c_int64()
    GL.glGetBufferParameteri64v(target, GL.GL_BUFFER_SIZE, ctypes.byref(found))
    if found.value != size:
        GL.glGetError()  # so that the host does not take this failure for its own
        raise MemoryError(f"the GL driver has no memory for a buffer of {size:,} bytes")


class StreamBuffer:
    """A buffer that gets new storage for each upload, so that none waits for a draw to end.

    Attributes:
        name: GL's number for it.
    """

    def __init__(self, target: int, usage: int) -> None:
        self.name, self._target, self._usage = generate(GL.glGenBuffers), target, usage
        self._largest = 0

    def upload(self, data: Array) -> None:
        """Bind it to its target, and replace its contents with a contiguous array."""
        GL.glBindBuffer(self._target, self.name)
        GL.glBufferData(self._target, data.nbytes, data.ctypes, self._usage)
        if data.nbytes > self._largest:  # a query can wait, so only growth is checked
            _require_size(self._target, data.nbytes)
            self._largest = data.nbytes
