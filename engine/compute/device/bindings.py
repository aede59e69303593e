"""Binds what a compute shader reads and writes, and restores the host's bindings afterwards."""

from collections.abc import Sequence
from ctypes import c_int64

from tuftfx.compute.device.buffers import READ, WRITE, Buffer
from tuftfx.compute.device.calls import BufferImage
from tuftfx.render.opengl import state
from tuftfx.render.opengl.api import GL
from tuftfx.render.opengl.undo import Undo

_STORAGE, _STORAGE_BINDING = GL.GL_SHADER_STORAGE_BUFFER, GL.GL_SHADER_STORAGE_BUFFER_BINDING
_IMAGE_STATE = (
    GL.GL_IMAGE_BINDING_LEVEL,
    GL.GL_IMAGE_BINDING_LAYERED,
    GL.GL_IMAGE_BINDING_LAYER,
    GL.GL_IMAGE_BINDING_ACCESS,
    GL.GL_IMAGE_BINDING_FORMAT,
)
_Int64 = c_int64 * 1


class Bindings:
    """A device's use of GL's binding points.

    A query makes a threaded driver finish with the calls before it. So all the numbered binding
    points that the device has ever used are saved together, as a call begins.
    """

    def __init__(self) -> None:
        self._most_buffers = self._most_images = 0

    def begin(self, undo: Undo) -> None:
        """Start a `Device.call`, after which `undo` restores the host's bindings."""
        self._undo, self._buffers_saved, self._images_saved = undo, 0, 0
        state.save_program_and_texture(undo)
        undo.add(GL.glBindBuffer, _STORAGE, state.get_integer(_STORAGE_BINDING))
        for target in (READ, WRITE):  # each is its own query
            undo.add(GL.glBindBuffer, target, state.get_integer(target))
        self._save_numbered()

    def bind(
        self, tables: Buffer, buffers: Sequence[Buffer], images: Sequence[BufferImage]
    ) -> None:
        """Bind a call's storage blocks and images in order, and its tables to texture unit 0."""
        self._most_buffers = max(self._most_buffers, len(buffers))
        self._most_images = max(self._most_images, len(images))
        self._save_numbered()
        for unit, buffer in enumerate(buffers):
            GL.glBindBufferBase(_STORAGE, unit, buffer.name)
        for unit, image in enumerate(images):
            texel_format = GL.GL_RGBA32UI if image.in_fours else GL.GL_R32UI
            texture = image.buffer.texture(texel_format)
            GL.glBindImageTexture(unit, texture, 0, False, 0, GL.GL_READ_WRITE, texel_format)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, tables.texture())

    def _save_numbered(self) -> None:
        for unit in range(self._buffers_saved, self._most_buffers):
            self._save_buffer(unit)
        for unit in range(self._images_saved, self._most_images):
            self._save_image(unit)

    def _save_buffer(self, unit: int) -> None:
        name = state.get_indexed(_STORAGE_BINDING, unit)[0]
        start, size = _Int64(), _Int64()
        if name:
            GL.glGetInteger64i_v(GL.GL_SHADER_STORAGE_BUFFER_START, unit, start)
            GL.glGetInteger64i_v(GL.GL_SHADER_STORAGE_BUFFER_SIZE, unit, size)
        if size[0]:
            self._undo.add(GL.glBindBufferRange, _STORAGE, unit, name, start[0], size[0])
        else:
            self._undo.add(GL.glBindBufferBase, _STORAGE, unit, name)
        self._buffers_saved += 1

    def _save_image(self, unit: int) -> None:
        name = state.get_indexed(GL.GL_IMAGE_BINDING_NAME, unit)[0]
        unused = [0, False, 0, GL.GL_READ_ONLY, GL.GL_R8]
        settings = [state.get_indexed(each, unit)[0] for each in _IMAGE_STATE] if name else unused
        self._undo.add(GL.glBindImageTexture, unit, name, *settings)
        self._images_saved += 1
