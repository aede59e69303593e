"""Draws a buffer of quads in which some rows stand for triangles."""

import weakref

from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.device import Device
from tuftfx.render.geometry.batches import QUADS
from tuftfx.render.opengl import state
from tuftfx.render.opengl.api import GL
from tuftfx.render.opengl.pipeline import DrawPipeline, SelectPipeline
from tuftfx.render.opengl.undo import Undo
from tuftfx.systems.kernels.types import Array

_UNIT = 1  # the atlas has texture unit 0
_pipelines: weakref.WeakKeyDictionary[Device, DrawPipeline] = weakref.WeakKeyDictionary()


def mixed_pipeline(device: Device) -> DrawPipeline:
    """A device's pipeline for such a buffer. The first call compiles it."""
    if device not in _pipelines:
        pipeline = DrawPipeline(QUADS, with_triangles=True)
        GL.glUseProgram(pipeline.program)
        GL.glUniform1i(GL.glGetUniformLocation(pipeline.program, b"vertices"), _UNIT)
        _pipelines[device] = pipeline
    return _pipelines[device]


def save_vertex_texture(undo: Undo) -> None:
    """Have `undo` restore what `with_triangles` binds. Unit 0 is active before and after both."""
    undo.add(GL.glActiveTexture, GL.GL_TEXTURE0)
    GL.glActiveTexture(GL.GL_TEXTURE0 + _UNIT)
    undo.add(_bind_vertex_texture, state.get_integer(GL.GL_TEXTURE_BINDING_BUFFER))
    GL.glActiveTexture(GL.GL_TEXTURE0)


def with_triangles(
    select: SelectPipeline, device: Device, vertices: Buffer, view: Array
) -> SelectPipeline:
    """A `select` whose pipeline fetches triangles from a buffer of VERTEX rows."""
    pipeline, size = mixed_pipeline(device), (int(view["width"][0]), int(view["height"][0]))
    pipeline.set_uniforms(size, float(view["depth_sign"][0]))
    _bind_vertex_texture(vertices.texture())

    def select_mixed(kind: int, blend: int) -> DrawPipeline:
        select(kind, blend)
        return pipeline

    return select_mixed


def _bind_vertex_texture(texture: int) -> None:
    GL.glActiveTexture(GL.GL_TEXTURE0 + _UNIT)
    GL.glBindTexture(GL.GL_TEXTURE_BUFFER, texture)
    GL.glActiveTexture(GL.GL_TEXTURE0)
