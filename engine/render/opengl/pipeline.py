"""Builds the renderer's shader programs, and feeds them their vertices."""

import ctypes
from importlib import resources

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL


class DrawPipeline:
    """A shader program that draws quads or triangles, with its vertex buffer and layout.

    Args:
        vertex_shader: The name of a file in this package.
        dtype: Of the rows that it draws, QUAD or VERTEX.
        floats: The first field and the length of each float attribute, in order of location. The
            colour and the mip level come after them.
        instanced: Each row is a whole quad, and not one vertex of a triangle.
        only_masks: Leave out the code for coloured textures and tapers, which makes it faster.
    """

    def __init__(
        self,
        vertex_shader: str,
        dtype: np.dtype[np.void],
        floats: list[tuple[str, int]],
        *,
        instanced: bool,
        only_masks: bool = False,
    ) -> None:
        stages = {GL.GL_VERTEX_SHADER: vertex_shader, GL.GL_FRAGMENT_SHADER: "shade.frag"}
        define = ("ONLY_MASKS = false", f"ONLY_MASKS = {str(only_masks).lower()}")
        self.program = link({stage: source_of(n).replace(*define) for stage, n in stages.items()})
        self._screen = GL.glGetUniformLocation(self.program, "screen")
        self._depth_sign = GL.glGetUniformLocation(self.program, "depth_sign")
        self._buffer = int(GL.glGenBuffers(1))
        self._stride, self._instanced = dtype.itemsize, instanced
        offsets = {name: field[1] for name, field in (dtype.fields or {}).items()}
        self._floats = [(offsets[name], count) for name, count in floats]
        self._color_offset = offsets["paint"]

    def set_uniforms(self, screen: tuple[int, int], depth_sign: float) -> None:
        """Give the shaders the viewport's size in pixels, and the view's `depth_sign`."""
        GL.glUseProgram(self.program)
        GL.glUniform2f(self._screen, *screen)
        GL.glUniform1f(self._depth_sign, depth_sign)

    def upload(self, rows: NDArray[np.void]) -> None:
        """Replace the contents of its own vertex buffer."""
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffer)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, rows.nbytes, rows.view(np.uint8), GL.GL_STREAM_DRAW)

    def bind_vertices(self, buffer: int, first: int = 0) -> None:
        """Have the next draw call use this program, and read a GL buffer from row `first` on."""
        GL.glUseProgram(self.program)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
        self._set_attributes(first * self._stride)  # GL 3.3 cannot start from a later instance

    def draw(self, first: int, count: int) -> None:
        """Draw a run of the rows that were uploaded."""
        self.bind_vertices(self._buffer, first)
        if self._instanced:
            GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, count)
        else:
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, count)

    def delete(self) -> None:
        GL.glDeleteProgram(self.program)
        GL.glDeleteBuffers(1, [self._buffer])

    def _set_attributes(self, start: int) -> None:
        stride, pointer = self._stride, ctypes.c_void_p
        for location, (offset, count) in enumerate(self._floats):
            address = pointer(start + offset)
            GL.glVertexAttribPointer(location, count, GL.GL_FLOAT, False, stride, address)
        color, offset = len(self._floats), start + self._color_offset
        GL.glVertexAttribPointer(color, 4, GL.GL_UNSIGNED_BYTE, True, stride, pointer(offset))
        GL.glVertexAttribIPointer(color + 1, 3, GL.GL_UNSIGNED_INT, stride, pointer(offset + 4))
        for location in range(color + 2):
            GL.glEnableVertexAttribArray(location)
            GL.glVertexAttribDivisor(location, int(self._instanced))
        GL.glDisableVertexAttribArray(color + 2)  # a quad has one more than a vertex


def source_of(name: str) -> str:
    """The text of a shader in this package, after that of `common.glsl`."""
    return "".join((resources.files(__package__) / n).read_text() for n in ("common.glsl", name))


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
