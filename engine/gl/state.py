"""Borrows a host's GL context: sets the state that drawing needs, and puts it all back."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from OpenGL import GL

_SWITCHES = {
    GL.GL_BLEND: True,
    GL.GL_COLOR_LOGIC_OP: False,
    GL.GL_CULL_FACE: False,
    GL.GL_DEPTH_TEST: False,
    GL.GL_DITHER: False,
    GL.GL_FRAMEBUFFER_SRGB: False,
    GL.GL_POLYGON_SMOOTH: False,
    GL.GL_RASTERIZER_DISCARD: False,
    GL.GL_SAMPLE_ALPHA_TO_COVERAGE: False,
    GL.GL_STENCIL_TEST: False,
    **{GL.GL_CLIP_DISTANCE0 + plane: False for plane in range(8)},
}
_COMPATIBILITY_SWITCHES = {GL.GL_ALPHA_TEST: False, GL.GL_POLYGON_STIPPLE: False}
_BLEND_FACTORS = (
    GL.GL_BLEND_SRC_RGB,
    GL.GL_BLEND_DST_RGB,
    GL.GL_BLEND_SRC_ALPHA,
    GL.GL_BLEND_DST_ALPHA,
)


def integers(name: Any) -> list[int]:
    """Up to four values. Those that the state does not have are -1."""
    values = np.full(4, -1, np.int32)
    GL.glGetIntegerv(name, values)
    return values.tolist()


def integer(name: Any) -> int:
    return integers(name)[0]


def switches_of_this_context() -> dict[Any, bool]:
    is_core = integer(GL.GL_CONTEXT_PROFILE_MASK) & GL.GL_CONTEXT_CORE_PROFILE_BIT
    return _SWITCHES if is_core else _SWITCHES | _COMPATIBILITY_SWITCHES


@contextlib.contextmanager
def borrowed(switches: dict[Any, bool]) -> Iterator[None]:
    """The framebuffer, the viewport and the scissor stay as the host set them."""
    flipped = [name for name, wanted in switches.items() if bool(GL.glIsEnabled(name)) != wanted]
    program, vertex_array = integer(GL.GL_CURRENT_PROGRAM), integer(GL.GL_VERTEX_ARRAY_BINDING)
    array_buffer, unit = integer(GL.GL_ARRAY_BUFFER_BINDING), integer(GL.GL_ACTIVE_TEXTURE)
    factors = [integer(name) for name in _BLEND_FACTORS]
    equations = integer(GL.GL_BLEND_EQUATION_RGB), integer(GL.GL_BLEND_EQUATION_ALPHA)
    mask, (front, back, *_) = integers(GL.GL_COLOR_WRITEMASK), integers(GL.GL_POLYGON_MODE)
    GL.glActiveTexture(GL.GL_TEXTURE0)
    texture = integer(GL.GL_TEXTURE_BINDING_BUFFER)
    try:
        for name in flipped:
            (GL.glEnable if switches[name] else GL.glDisable)(name)
        GL.glBlendEquation(GL.GL_FUNC_ADD)
        GL.glColorMask(True, True, True, True)
        GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_FILL)
        yield
    finally:
        for name in flipped:
            (GL.glDisable if switches[name] else GL.glEnable)(name)
        GL.glPolygonMode(GL.GL_FRONT_AND_BACK, front)
        if back not in (front, -1):
            GL.glPolygonMode(GL.GL_BACK, back)
        GL.glColorMask(*mask)
        GL.glBlendEquationSeparate(*equations)
        GL.glBlendFuncSeparate(*factors)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, texture)
        GL.glActiveTexture(unit)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, array_buffer)
        GL.glBindVertexArray(vertex_array)
        GL.glUseProgram(program)
