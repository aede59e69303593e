"""Builds the renderer's shader programs, and feeds them their vertices."""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from tuftfx.render.geometry.batches import QUADS, ROW_TYPES, VERTICES
from tuftfx.render.opengl.api import GL, delete
from tuftfx.render.opengl.buffers import StreamBuffer

SelectPipeline: TypeAlias = Callable[[int, int], "DrawPipeline"]
"""Given a kind and a blend code, sets GL's blend and returns the pipeline for that kind."""

_MAX_LOG_BYTES = 4096
_VERTEX_INPUTS = {
    QUADS: ("quad.vert", {"x": 2, "ux": 4, "depth": 2}),
    VERTICES: ("triangle.vert", {"x": 3, "along": 3}),
}
"""Each kind's vertex shader, and the first field and the length of each of its float attributes, in
order of location. The colour and the mip level come after them."""


class DrawPipeline:
    """A shader program that draws one `kind` of primitive, with its vertex buffer and layout.

    `only_masks` leaves out the code for coloured textures and tapers, which makes it faster.
    `with_triangles` lets a row of quads be a TRIANGLE.
    """

    def __init__(
        self, kind: int, *, only_masks: bool = False, with_triangles: bool = False
    ) -> None:
        (vertex_shader, floats), dtype = _VERTEX_INPUTS[kind], ROW_TYPES[kind]
        stages = {GL.GL_VERTEX_SHADER: vertex_shader, GL.GL_FRAGMENT_SHADER: "shade.frag"}
        define = ("ONLY_MASKS = false", f"ONLY_MASKS = {str(only_masks).lower()}")
        sources = {stage: source_of(name).replace(*define) for stage, name in stages.items()}
        if with_triangles:
            sources[GL.GL_VERTEX_SHADER] = mixed_vertex_source()
        self.program = link(sources)
        self._screen = GL.glGetUniformLocation(self.program, b"screen")
        self._depth_sign = GL.glGetUniformLocation(self.program, b"depth_sign")
        self.buffer = StreamBuffer(GL.GL_ARRAY_BUFFER, GL.GL_STREAM_DRAW)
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
        stride = self._stride
        start = first * stride  # GL 3.3 cannot start from a later instance
        for location, (offset, count) in enumerate(self._floats):
            GL.glVertexAttribPointer(location, count, GL.GL_FLOAT, False, stride, start + offset)
        color, offset = len(self._floats), start + self._color_offset
        GL.glVertexAttribPointer(color, 4, GL.GL_UNSIGNED_BYTE, True, stride, offset)
        GL.glVertexAttribIPointer(color + 1, 3, GL.GL_UNSIGNED_INT, stride, offset + 4)
        for location in range(color + 2):
            GL.glEnableVertexAttribArray(location)
            GL.glVertexAttribDivisor(location, int(self._instanced))
        GL.glDisableVertexAttribArray(color + 2)  # a quad has one more than a vertex

    def draw(self, first: int, count: int) -> None:
        """Draw a run of the rows in its own `buffer`."""
        self.bind_vertices(self.buffer.name, first)
        if self._instanced:
            GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, count)
        else:
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, count)

    def delete(self) -> None:
        GL.glDeleteProgram(self.program)
        delete(GL.glDeleteBuffers, self.buffer.name)


def source_of(*names: str) -> str:
    """The text of a shader in this package, after that of `common.glsl`."""
    # Not importlib.resources, which finds nothing in a package that pytest 6 has imported.
    return "".join(Path(__file__).with_name(n).read_text() for n in ("common.glsl", *names))


def mixed_vertex_source() -> str:
    """The vertex shader for quads and triangles together. It calls the one for quads."""
    return source_of("quad.vert", "mixed.vert").replace("void main()", "void expand_quad()", 1)


def link(sources: dict[int, str]) -> int:
    """Compile and link a program from the source of each stage, such as GL_VERTEX_SHADER."""
    program = int(GL.glCreateProgram())
    for stage, source in sources.items():
        shader = GL.glCreateShader(stage)
        GL.glShaderSource(shader, 1, (ctypes.c_char_p * 1)(source.encode()), None)
        GL.glCompileShader(shader)
        _require_success(shader, GL.GL_COMPILE_STATUS, GL.glGetShaderiv, GL.glGetShaderInfoLog)
        GL.glAttachShader(program, shader)
        GL.glDeleteShader(shader)
    GL.glLinkProgram(program)
    _require_success(program, GL.GL_LINK_STATUS, GL.glGetProgramiv, GL.glGetProgramInfoLog)
    return program


def _require_success(
    name: int, status: int, get_status: Callable[..., None], get_log: Callable[..., None]
) -> None:
    succeeded, log = ctypes.c_int(), ctypes.create_string_buffer(_MAX_LOG_BYTES)
    get_status(name, status, ctypes.byref(succeeded))
    if not succeeded:
        get_log(name, len(log), None, log)
        raise RuntimeError(f"this GL driver refused a shader: {log.value.decode(errors='replace')}")
