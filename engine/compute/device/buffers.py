"""GPU memory. Every method must be called inside the device's `call`."""

import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from tuftfx.compute.device.calls import BufferArray, OptionalArray
from tuftfx.render.opengl.api import GL, generate
from tuftfx.render.opengl.buffers import allocate
from tuftfx.systems.kernels.types import Array

if TYPE_CHECKING:
    from tuftfx.compute.device.device import Device

READ, WRITE = GL.GL_COPY_READ_BUFFER, GL.GL_COPY_WRITE_BUFFER


class Buffer:
    """A GL buffer of 32-bit words, which are undefined at first. Offsets and counts are in words.

    It is deleted after it is garbage collected, when its context is next current.

    Attributes:
        words: Its length.
        name: GL's number for it.
    """

    def __init__(self, device: "Device", words: int) -> None:
        if 4 * words > device.max_buffer_bytes:
            raise MemoryError(
                f"this needs a buffer of {4 * words:,} bytes, but the GL driver's largest "
                f"is {device.max_buffer_bytes:,}"
            )
        self.words, self.name, self._device = words, generate(GL.glGenBuffers), device
        self._textures: dict[int, int] = {}
        weakref.finalize(self, device.garbage.append, (GL.glDeleteBuffers, self.name))
        GL.glBindBuffer(WRITE, self.name)
        allocate(WRITE, 4 * max(words, 4), GL.GL_DYNAMIC_COPY)

    def as_array(self, dtype: DTypeLike = np.int32) -> BufferArray:
        """This buffer as an argument of `Device.run`: an array that the shader can change."""
        return BufferArray(self, np.dtype(dtype))

    def texture(self, texel_format: int = GL.GL_R32UI) -> int:
        """GL's number for a buffer texture over its words, for a sampler or an image."""
        if self.words > self._device.max_texels:
            raise MemoryError(
                f"this needs {4 * self.words:,} bytes, but the GL driver's largest buffer "
                f"texture is {4 * self._device.max_texels:,}"
            )
        if texel_format not in self._textures:
            name = generate(GL.glGenTextures)
            weakref.finalize(self, self._device.garbage.append, (GL.glDeleteTextures, name))
            GL.glBindTexture(GL.GL_TEXTURE_BUFFER, name)
            GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, texel_format, self.name)
            self._textures[texel_format] = name
        return self._textures[texel_format]

    def write(self, first: int, values: Array) -> None:
        self.write_parts([(first, values.tobytes())])

    def write_parts(self, parts: Sequence[tuple[int, bytes]]) -> None:
        """Upload several runs of bytes, each given as (first word, content).

        A driver may stall if it is asked to write to a buffer that is in use. So the parts go to
        new storage, and the GPU copies them from there in its own time.
        """
        data, start = b"".join(content for _, content in parts), 0
        if data:
            self._device.staging.upload(np.frombuffer(data, np.uint8))
            GL.glBindBuffer(WRITE, self.name)
        for first, content in parts:
            if content:
                GL.glCopyBufferSubData(READ, WRITE, start, 4 * first, len(content))
                start += len(content)

    def fill(self, first: int, count: int, bits: int) -> None:
        """Set `count` words to the int32 `bits`."""
        GL.glBindBuffer(WRITE, self.name)
        word = np.array([bits], np.int32)
        GL.glClearBufferSubData(
            WRITE, GL.GL_R32I, 4 * first, 4 * count, GL.GL_RED_INTEGER, GL.GL_INT, word.ctypes
        )

    def copy(self, first: int, source: "Buffer", source_first: int, count: int) -> None:
        """Copy `count` words from another buffer, on the GPU."""
        GL.glBindBuffer(READ, source.name)
        GL.glBindBuffer(WRITE, self.name)
        GL.glCopyBufferSubData(READ, WRITE, 4 * source_first, 4 * first, 4 * count)

    def read(self, first: int, into: Array) -> Array:
        """Fill `into` from the buffer, and return it. This alone waits for the GPU."""
        if into.size:
            GL.glBindBuffer(READ, self.name)
            GL.glGetBufferSubData(READ, 4 * first, into.nbytes, into.view(np.uint8).ctypes)
        return into


class ScratchBuffers:
    """Temporary buffers, which are kept so that a frame need not allocate them."""

    def __init__(self, device: "Device") -> None:
        self.device = device
        self._buffers: dict[str, Buffer] = {}

    def buffer(self, purpose: str, words: int) -> Buffer:
        """The buffer for `purpose`, with at least `words`. Growing it loses its contents."""
        if purpose not in self._buffers or self._buffers[purpose].words < words:
            limits = self.device.max_buffer_bytes // 4, self.device.max_texels
            with_headroom = min([words * 3 // 2, *(limit for limit in limits if limit >= words)])
            self._buffers[purpose] = Buffer(self.device, max(words, with_headroom))
        return self._buffers[purpose]

    def optional(self, purpose: str, buffer: Buffer | None) -> OptionalArray:
        """A buffer or None, as an argument of `Device.run` that needs no second shader."""
        return OptionalArray(buffer, self.buffer(f"no {purpose}", 0))
