"""Draws a buffer of quads in which some rows stand for triangles that the CPU built."""

import weakref

from tuftfx.compute.device.buffers import ScratchBuffers
from tuftfx.compute.device.device import Device
from tuftfx.render.geometry.batches import QUADS
from tuftfx.render.opengl import state
from tuftfx.render.opengl.api import GL
from tuftfx.render.opengl.pipeline import DrawPipeline, SelectPipeline
from tuftfx.render.opengl.undo import Undo
from tuftfx.systems.kernels.types import Array

_UNIT = 1  # the atlas has texture unit 0
_pipelines: weakref.WeakKeyDictionary[Device, DrawPipeline] = weakref.WeakKeyDictionary()


def with_triangles(
    undo: Undo, select: SelectPipeline, buffers: ScratchBuffers, vertices: Array, view: Array
) -> SelectPipeline:
    """Upload the words of some vertices, and return a `select` whose pipeline can fetch them."""
    device = buffers.device
    texture = device.call(_upload, buffers, vertices)
    if device not in _pipelines:
        _pipelines[device] = DrawPipeline(QUADS, with_triangles=True)
    pipeline = _pipelines[device]
    size = int(view["width"][0]), int(view["height"][0])
    pipeline.set_uniforms(size, float(view["depth_sign"][0]))
    GL.glUniform1i(GL.glGetUniformLocation(pipeline.program, b"vertices"), _UNIT)
    undo.add(GL.glActiveTexture, GL.GL_TEXTURE0)
    GL.glActiveTexture(GL.GL_TEXTURE0 + _UNIT)
    undo.add(
        GL.glBindTexture, GL.GL_TEXTURE_BUFFER, state.get_integer(GL.GL_TEXTURE_BINDING_BUFFER)
    )
    GL.glBindTexture(GL.GL_TEXTURE_BUFFER, texture)
    undo.add(GL.glActiveTexture, GL.GL_TEXTURE0 + _UNIT)
    GL.glActiveTexture(GL.GL_TEXTURE0)

    def select_mixed(kind: int, blend: int) -> DrawPipeline:
        select(kind, blend)
        return pipeline

    return select_mixed


def _upload(buffers: ScratchBuffers, vertices: Array) -> int:
    buffer = buffers.buffer("vertices", len(vertices))
    buffer.write(0, vertices)
    return buffer.texture()
