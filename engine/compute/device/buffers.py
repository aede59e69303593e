"""GPU memory. Every method needs the device to be `context_scope`."""

import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike
from OpenGL import GL
from OpenGL.raw.GL.VERSION import GL_1_1, GL_1_5

from tuftfx.compute.device.calls import Resident
from tuftfx.systems.kernels.types import Array

if TYPE_CHECKING:
    from tuftfx.compute.device.device import Device

READ, WRITE = GL.GL_COPY_READ_BUFFER, GL.GL_COPY_WRITE_BUFFER


class Buffer:
    """32-bit words, which hold anything at first."""

    def __init__(self, device: "Device", words: int) -> None:
        if 4 * words > device.max_buffer_bytes:
            raise MemoryError(
                f"this needs a buffer of {4 * words:,} bytes, but the GL driver's largest "
                f"is {device.max_buffer_bytes:,}"
            )
        self.words, self.name, self._device = words, int(GL.glGenBuffers(1)), device
        self._textures: dict[int, int] = {}
        weakref.finalize(self, device.garbage.append, (GL.glDeleteBuffers, self.name))
        GL.glBindBuffer(WRITE, self.name)
        GL.glBufferData(WRITE, 4 * max(words, 4), None, GL.GL_DYNAMIC_COPY)

    def of(self, dtype: DTypeLike = np.int32) -> Resident:
        """As an array that a shader can change."""
        return Resident(self, np.dtype(dtype))

    def texture(self, form: int = GL.GL_R32UI) -> int:
        """A view of its words, for a sampler or an image."""
        if self.words > self._device.max_texels:
            raise MemoryError(
                f"this needs {4 * self.words:,} bytes, but the GL driver's largest buffer "
                f"texture is {4 * self._device.max_texels:,}"
            )
        if form not in self._textures:
            name = self._textures[form] = int(GL.glGenTextures(1))
            weakref.finalize(self, self._device.garbage.append, (GL_1_1.glDeleteTextures, name))
            GL.glBindTexture(GL.GL_TEXTURE_BUFFER, name)
            GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, form, self.name)
        return self._textures[form]

    def write(self, first: int, values: Array) -> None:
        self.write_parts([(first, values.tobytes())])

    def write_parts(self, parts: Sequence[tuple[int, bytes]]) -> None:
        """Each part comes after the word that it starts at.

        A driver may stall if it is asked to write to a buffer that is in use. So the parts go to
        new storage, and the GPU copies them from there in its own time.
        """
        data, start = b"".join(content for _, content in parts), 0
        if data:
            GL.glBindBuffer(READ, self._device.staging)
            GL_1_5.glBufferData(READ, len(data), data, GL.GL_STREAM_COPY)
            GL.glBindBuffer(WRITE, self.name)
        for first, content in parts:
            if content:
                GL.glCopyBufferSubData(READ, WRITE, start, 4 * first, len(content))
                start += len(content)

    def fill(self, first: int, count: int, bits: int) -> None:
        GL.glBindBuffer(WRITE, self.name)
        word = np.array([bits], np.int32)
        GL.glClearBufferSubData(
            WRITE, GL.GL_R32I, 4 * first, 4 * count, GL.GL_RED_INTEGER, GL.GL_INT, word
        )

    def copy(self, first: int, source: "Buffer", source_first: int, count: int) -> None:
        GL.glBindBuffer(READ, source.name)
        GL.glBindBuffer(WRITE, self.name)
        GL.glCopyBufferSubData(READ, WRITE, 4 * source_first, 4 * first, 4 * count)

    def read(self, first: int, into: Array) -> Array:
        """The one operation that waits for the GPU."""
        if into.size:
            GL.glBindBuffer(READ, self.name)
            GL.glGetBufferSubData(READ, 4 * first, into.nbytes, into.view(np.uint8))
        return into


class ScratchBuffers:
    """Working space, which is kept from one use to the next."""

    def __init__(self, device: "Device") -> None:
        self.device = device
        self._buffers: dict[str, Buffer] = {}

    def buffer(self, use: str, words: int) -> Buffer:
        if use not in self._buffers or self._buffers[use].words < words:
            roomy = min(words * 3 // 2, self.device.max_buffer_bytes // 4)
            self._buffers[use] = Buffer(self.device, max(words, roomy))
        return self._buffers[use]
