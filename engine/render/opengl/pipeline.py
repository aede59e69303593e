"""A shader program with the buffer and the vertex layout that feed it."""

import ctypes
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL


class Pipeline:
    def __init__(
        self,
        vertex_shader: str,
        dtype: np.dtype[Any],
        floats: list[tuple[str, int]],
        *,
        instanced: bool,
        only_masks: bool = False,
    ) -> None:
        stages = {GL.GL_VERTEX_SHADER: vertex_shader, GL.GL_FRAGMENT_SHADER: "paint.frag"}
        switch = ("ONLY_MASKS = false", f"ONLY_MASKS = {str(only_masks).lower()}")
        self.program = link({stage: source_of(n).replace(*switch) for stage, n in stages.items()})
        self._screen = GL.glGetUniformLocation(self.program, "screen")
        self._depth_sign = GL.glGetUniformLocation(self.program, "depth_sign")
        self._buffer = int(GL.glGenBuffers(1))
        self._stride, self._instanced = dtype.itemsize, instanced
        offsets = {name: field[1] for name, field in (dtype.fields or {}).items()}
        self._floats = [(offsets[name], count) for name, count in floats]
        self._paint = offsets["paint"]

    def aim(self, screen: tuple[int, int], depth_sign: float) -> None:
        GL.glUseProgram(self.program)
        GL.glUniform2f(self._screen, *screen)
        GL.glUniform1f(self._depth_sign, depth_sign)

    def upload(self, rows: NDArray[Any]) -> None:
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffer)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, rows.nbytes, rows.view(np.uint8), GL.GL_STREAM_DRAW)

    def feed(self, buffer: int, first: int = 0) -> None:
        """Have the next draw call read a buffer of such rows."""
        GL.glUseProgram(self.program)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
        self._point_at(first * self._stride)  # GL 3.3 cannot start from a later instance

    def draw(self, first: int, count: int) -> None:
        """From what was uploaded."""
        self.feed(self._buffer, first)
        if self._instanced:
            GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, count)
        else:
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, count)

    def delete(self) -> None:
        GL.glDeleteProgram(self.program)
        GL.glDeleteBuffers(1, [self._buffer])

    def _point_at(self, row: int) -> None:
        stride, at = self._stride, ctypes.c_void_p
        for location, (offset, count) in enumerate(self._floats):
            GL.glVertexAttribPointer(location, count, GL.GL_FLOAT, False, stride, at(row + offset))
        color, paint = len(self._floats), row + self._paint
        GL.glVertexAttribPointer(color, 4, GL.GL_UNSIGNED_BYTE, True, stride, at(paint))
        GL.glVertexAttribIPointer(color + 1, 3, GL.GL_UNSIGNED_INT, stride, at(paint + 4))
        for location in range(color + 2):
            GL.glEnableVertexAttribArray(location)
            GL.glVertexAttribDivisor(location, int(self._instanced))
        GL.glDisableVertexAttribArray(color + 2)  # a quad has one more than a vertex


def source_of(name: str) -> str:
    return "".join((resources.files(__package__) / n).read_text() for n in ("common.glsl", name))


def link(sources: dict[Any, str]) -> int:
    program = int(GL.glCreateProgram())
    for stage, source in sources.items():
        shader = GL.glCreateShader(stage)
        GL.glShaderSource(shader, source)
        GL.glCompileShader(shader)
        if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
            raise RuntimeError(
                f"this GL driver refused a shader: {GL.glGetShaderInfoLog(shader)!r}"
            )
        GL.glAttachShader(program, shader)
        GL.glDeleteShader(shader)
    GL.glLinkProgram(program)
    if not GL.glGetProgramiv(program, GL.GL_LINK_STATUS):
        raise RuntimeError(
            f"this GL driver refused our shaders: {GL.glGetProgramInfoLog(program)!r}"
        )
    return program
