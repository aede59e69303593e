"""Builds the renderer's shader programs, and feeds them their vertices."""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from OpenGL import GL

# PyOpenGL's wrappers note each pointer under the current context, over any that the host gave.
# Before version 4, they also fail in an EGL context.
from OpenGL.raw.GL.VERSION.GL_2_0 import glVertexAttribPointer
from OpenGL.raw.GL.VERSION.GL_3_0 import glVertexAttribIPointer

from tuftfx.render.geometry.batches import QUADS, ROW_TYPES, VERTICES
from tuftfx.systems.kernels.types import Array

SelectPipeline: TypeAlias = Callable[[int, int], "DrawPipeline"]
"""Given a kind and a blend code, sets GL's blend and returns the pipeline for that kind."""

_VERTEX_INPUTS = {
    QUADS: ("quad.vert", {"x": 2, "ux": 4, "depth": 2}),
    VERTICES: ("triangle.vert", {"x": 3, "along": 3}),
}
"""Each kind's vertex shader, and the first field and the length of each of its float attributes, in
order of location. The colour and the mip level come after them."""


class DrawPipeline:
    """A shader program that draws one `kind` of primitive, with its vertex buffer and layout.

    `only_masks` leaves out the code for coloured textures and tapers, which makes it faster.
    """

    def __init__(self, kind: int, *, only_masks: bool = False) -> None:
        (vertex_shader, floats), dtype = _VERTEX_INPUTS[kind], ROW_TYPES[kind]
        stages = {GL.GL_VERTEX_SHADER: vertex_shader, GL.GL_FRAGMENT_SHADER: "shade.frag"}
        define = ("ONLY_MASKS = false", f"ONLY_MASKS = {str(only_masks).lower()}")
        self.program = link({stage: source_of(n).replace(*define) for stage, n in stages.items()})
        self._screen = GL.glGetUniformLocation(self.program, "screen")
        self._depth_sign = GL.glGetUniformLocation(self.program, "depth_sign")
        self.buffer = int(GL.glGenBuffers(1))
        self._stride, self._instanced = dtype.itemsize, kind == QUADS
        offsets = {name: field[1] for name, field in (dtype.fields or {}).items()}
        self._floats = [(offsets[name], count) for name, count in floats.items()]
        self._color_offset = offsets["paint"]

    def set_uniforms(self, screen: tuple[int, int], depth_sign: float) -> None:
        """Give the shaders the viewport's size in pixels, and the view's `depth_sign`."""
        GL.glUseProgram(self.program)
        GL.glUniform2f(self._screen, *screen)
        GL.glUniform1f(self._depth_sign, depth_sign)

    def bind_vertices(self, buffer: int, first: int = 0) -> None:
        """Have the next draw call use this program, and read a GL buffer from row `first` on."""
        GL.glUseProgram(self.program)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
        stride, pointer = self._stride, ctypes.c_void_p
        start = first * stride  # GL 3.3 cannot start from a later instance
        for location, (offset, count) in enumerate(self._floats):
            address = pointer(start + offset)
            glVertexAttribPointer(location, count, GL.GL_FLOAT, False, stride, address)
        color, offset = len(self._floats), start + self._color_offset
        glVertexAttribPointer(color, 4, GL.GL_UNSIGNED_BYTE, True, stride, pointer(offset))
        glVertexAttribIPointer(color + 1, 3, GL.GL_UNSIGNED_INT, stride, pointer(offset + 4))
        for location in range(color + 2):
            GL.glEnableVertexAttribArray(location)
            GL.glVertexAttribDivisor(location, int(self._instanced))
        GL.glDisableVertexAttribArray(color + 2)  # a quad has one more than a vertex

    def draw(self, first: int, count: int) -> None:
        """Draw a run of the rows in its own `buffer`."""
        self.bind_vertices(self.buffer, first)
        if self._instanced:
            GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, count)
        else:
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, count)

    def delete(self) -> None:
        GL.glDeleteProgram(self.program)
        GL.glDeleteBuffers(1, [self.buffer])


def upload_array(buffer: int, array: Array, usage: int) -> None:
    """Replace the contents of a GL buffer. `usage` is a hint such as GL_STREAM_DRAW."""
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
    GL.glBufferData(GL.GL_ARRAY_BUFFER, array.nbytes, array.view(np.uint8), usage)


def source_of(name: str) -> str:
    """The text of a shader in this package, after that of `common.glsl`."""
    # Not importlib.resources, which finds nothing in a package that pytest 6 has imported.
    return "".join(Path(__file__).with_name(n).read_text() for n in ("common.glsl", name))


def link(sources: dict[int, str]) -> int:
    """Compile and link a program from the source of each stage, such as GL_VERTEX_SHADER."""
    program = int(GL.glCreateProgram())
    for stage, source in sources.items():
        shader = GL.glCreateShader(stage)
        GL.glShaderSource(shader, source)
        GL.glCompileShader(shader)
        if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
            log = GL.glGetShaderInfoLog(shader)
            raise RuntimeError(f"this GL driver refused a shader: {log!r}")
        GL.glAttachShader(program, shader)
        GL.glDeleteShader(shader)
    GL.glLinkProgram(program)
    if not GL.glGetProgramiv(program, GL.GL_LINK_STATUS):
        log = GL.glGetProgramInfoLog(program)
        raise RuntimeError(f"this GL driver refused our shaders: {log!r}")
    return program
