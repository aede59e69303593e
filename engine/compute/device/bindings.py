"""Binds what a compute shader reads and writes, and notes how to put back the host's bindings."""

import contextlib
from collections.abc import Sequence
from ctypes import c_int64

from OpenGL import GL

from tuftfx.compute.device.buffers import READ, WRITE, Buffer
from tuftfx.compute.device.calls import Image
from tuftfx.render.opengl import state

_STORAGE = GL.GL_SHADER_STORAGE_BUFFER
_IMAGE_STATE = (
    GL.GL_IMAGE_BINDING_LEVEL,
    GL.GL_IMAGE_BINDING_LAYERED,
    GL.GL_IMAGE_BINDING_LAYER,
    GL.GL_IMAGE_BINDING_ACCESS,
    GL.GL_IMAGE_BINDING_FORMAT,
)
_Long = c_int64 * 1


class Bindings:
    """A numbered place is noted when it is first used, since most steps use only one."""

    def __init__(self, undo: contextlib.ExitStack) -> None:
        self._undo, self._buffers_noted, self._images_noted = undo, 0, 0
        state.note_program_and_texture(undo)
        undo.callback(GL.glBindBuffer, _STORAGE, state.integer(GL.GL_SHADER_STORAGE_BUFFER_BINDING))
        for target in (READ, WRITE):  # each is its own query
            undo.callback(GL.glBindBuffer, target, state.integer(target))

    def bind(self, tables: Buffer, buffers: Sequence[Buffer], images: Sequence[Image]) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0)  # a game's system may have used GL meanwhile
        for place, buffer in enumerate(buffers):
            if place == self._buffers_noted:
                self._note_buffer(place)
            GL.glBindBufferBase(_STORAGE, place, buffer.name)
        for place, image in enumerate(images):
            if place == self._images_noted:
                self._note_image(place)
            form = GL.GL_RGBA32UI if image.in_fours else GL.GL_R32UI
            texture = image.buffer.texture(form)
            GL.glBindImageTexture(place, texture, 0, False, 0, GL.GL_READ_WRITE, form)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, tables.texture())

    def _note_buffer(self, place: int) -> None:
        name = state.indexed(GL.GL_SHADER_STORAGE_BUFFER_BINDING, place)[0]
        start, size = _Long(), _Long()
        if name:
            GL.glGetInteger64i_v(GL.GL_SHADER_STORAGE_BUFFER_START, place, start)
            GL.glGetInteger64i_v(GL.GL_SHADER_STORAGE_BUFFER_SIZE, place, size)
        if size[0]:
            self._undo.callback(GL.glBindBufferRange, _STORAGE, place, name, start[0], size[0])
        else:
            self._undo.callback(GL.glBindBufferBase, _STORAGE, place, name)
        self._buffers_noted += 1

    def _note_image(self, place: int) -> None:
        name = state.indexed(GL.GL_IMAGE_BINDING_NAME, place)[0]
        unused = [0, False, 0, GL.GL_READ_ONLY, GL.GL_R8]
        how = [state.indexed(each, place)[0] for each in _IMAGE_STATE] if name else unused
        self._undo.callback(GL.glBindImageTexture, place, name, *how)
        self._images_noted += 1
