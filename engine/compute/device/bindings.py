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
    """Our use of GL's binding points for one `Device.call`, after which `undo` restores them.

    A numbered binding point is saved only when it is first used, since most steps use only one.
    """

    def __init__(self, undo: Undo) -> None:
        self._undo, self._buffers_saved, self._images_saved = undo, 0, 0
        state.save_program_and_texture(undo)
        undo.add(GL.glBindBuffer, _STORAGE, state.get_integer(_STORAGE_BINDING))
        for target in (READ, WRITE):  # each is its own query
            undo.add(GL.glBindBuffer, target, state.get_integer(target))

    def bind(
        self, tables: Buffer, buffers: Sequence[Buffer], images: Sequence[BufferImage]
    ) -> None:
        """Bind a call's storage blocks and images in order, and its tables to texture unit 0."""
        for unit, buffer in enumerate(buffers):
            if unit == self._buffers_saved:
                self._save_buffer(unit)
            GL.glBindBufferBase(_STORAGE, unit, buffer.name)
        for unit, image in enumerate(images):
            if unit == self._images_saved:
                self._save_image(unit)
            texel_format = GL.GL_RGBA32UI if image.in_fours else GL.GL_R32UI
            texture = image.buffer.texture(texel_format)
            GL.glBindImageTexture(unit, texture, 0, False, 0, GL.GL_READ_WRITE, texel_format)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, tables.texture())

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
