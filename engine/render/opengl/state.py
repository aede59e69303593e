"""Borrows a host's GL context: sets the state that drawing needs, and puts it all back."""

import contextlib
import ctypes
from collections.abc import Iterator
from typing import Any

from OpenGL import GL
from OpenGL.raw.GL.VERSION import GL_1_1, GL_3_0  # the usual wrappers cost several times the call

from tuftfx.render.opengl import contexts

_Four = ctypes.c_int * 4
_OFF = (
    GL.GL_COLOR_LOGIC_OP,
    GL.GL_CULL_FACE,
    GL.GL_DITHER,
    GL.GL_FRAMEBUFFER_SRGB,
    GL.GL_POLYGON_OFFSET_FILL,
    GL.GL_POLYGON_SMOOTH,
    GL.GL_RASTERIZER_DISCARD,
    GL.GL_SAMPLE_ALPHA_TO_COVERAGE,
    GL.GL_SAMPLE_ALPHA_TO_ONE,
    GL.GL_SAMPLE_COVERAGE,
    GL.GL_SAMPLE_MASK,
    GL.GL_STENCIL_TEST,
    *(GL.GL_CLIP_DISTANCE0 + plane for plane in range(8)),
)
_OFF_IF_COMPATIBLE = (GL.GL_ALPHA_TEST, GL.GL_POLYGON_STIPPLE)
_BLEND_FACTORS = (
    GL.GL_BLEND_SRC_RGB,
    GL.GL_BLEND_DST_RGB,
    GL.GL_BLEND_SRC_ALPHA,
    GL.GL_BLEND_DST_ALPHA,
)


def integers(name: Any) -> list[int]:
    """Up to four values. Those that the state does not have are -1."""
    values = _Four(-1, -1, -1, -1)
    GL_1_1.glGetIntegerv(name, values)
    return values[:]


def integer(name: Any) -> int:
    return integers(name)[0]


def indexed(name: Any, place: int) -> list[int]:
    values = _Four(-1, -1, -1, -1)
    GL_3_0.glGetIntegeri_v(name, place, values)
    return values[:]


def note_program_and_texture(undo: contextlib.ExitStack) -> None:
    """The texture is the buffer texture of unit 0, which is left active."""
    undo.callback(_use_program_again, integer(GL.GL_CURRENT_PROGRAM))
    undo.callback(GL.glActiveTexture, integer(GL.GL_ACTIVE_TEXTURE))
    GL.glActiveTexture(GL.GL_TEXTURE0)
    undo.callback(GL.glBindTexture, GL.GL_TEXTURE_BUFFER, integer(GL.GL_TEXTURE_BINDING_BUFFER))


def _use_program_again(program: int) -> None:
    """One that the host had deleted lasted only while it was in use."""
    GL.glUseProgram(program if GL.glIsProgram(program) else 0)


class StateGuard:
    """Draws in one context, into its first draw buffer."""

    def __init__(self) -> None:
        is_core = integer(GL.GL_CONTEXT_PROFILE_MASK) & GL.GL_CONTEXT_CORE_PROFILE_BIT
        self._off = _OFF if is_core else _OFF + _OFF_IF_COMPATIBLE
        self._draw_buffers = integer(GL.GL_MAX_DRAW_BUFFERS)
        self._blends_each_buffer = contexts.version() >= (4, 0)

    def blend(self, *factors: int) -> None:
        """The source's and the destination's for colour, and then for alpha."""
        if self._blends_each_buffer:
            GL.glBlendFuncSeparatei(0, *factors)
        else:
            GL.glBlendFuncSeparate(*factors)

    @contextlib.contextmanager
    def drawing(self, depth_test: int | None) -> Iterator[None]:
        """The framebuffer, the viewport and the scissor stay as the host set them."""
        with contextlib.ExitStack() as undo:
            switches = dict.fromkeys(self._off, False) | {GL.GL_DEPTH_TEST: bool(depth_test)}
            for name, wanted in switches.items():
                if bool(GL.glIsEnabled(name)) != wanted:
                    (GL.glEnable if wanted else GL.glDisable)(name)
                    undo.callback(GL.glDisable if wanted else GL.glEnable, name)
            if depth_test:
                undo.callback(GL.glDepthFunc, integer(GL.GL_DEPTH_FUNC))
                undo.callback(GL.glDepthMask, integer(GL.GL_DEPTH_WRITEMASK))
                GL.glDepthFunc(depth_test)
                GL.glDepthMask(False)
            front, back, *_ = integers(GL.GL_POLYGON_MODE)
            if back not in (front, -1):
                undo.callback(GL.glPolygonMode, GL.GL_BACK, back)
            undo.callback(GL.glPolygonMode, GL.GL_FRONT_AND_BACK, front)
            GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_FILL)
            self._borrow_colors(undo)
            _borrow_bindings(undo)
            yield

    def _borrow_colors(self, undo: contextlib.ExitStack) -> None:
        """Our shaders leave other draw buffers undefined, so those are masked."""
        for place in range(self._draw_buffers):
            if place == 0 or integer(GL.GL_DRAW_BUFFER0 + place):
                undo.callback(GL.glColorMaski, place, *indexed(GL.GL_COLOR_WRITEMASK, place))
                GL.glColorMaski(place, *[place == 0] * 4)
        if not GL.glIsEnabledi(GL.GL_BLEND, 0):
            undo.callback(GL.glDisablei, GL.GL_BLEND, 0)
            GL.glEnablei(GL.GL_BLEND, 0)
        undo.callback(self.blend, *map(integer, _BLEND_FACTORS))
        equations = integer(GL.GL_BLEND_EQUATION_RGB), integer(GL.GL_BLEND_EQUATION_ALPHA)
        undo.callback(self._equate, *equations)
        self._equate(GL.GL_FUNC_ADD, GL.GL_FUNC_ADD)

    def _equate(self, color: int, alpha: int) -> None:
        if self._blends_each_buffer:
            GL.glBlendEquationSeparatei(0, color, alpha)
        else:
            GL.glBlendEquationSeparate(color, alpha)


def _borrow_bindings(undo: contextlib.ExitStack) -> None:
    note_program_and_texture(undo)
    undo.callback(GL.glBindBuffer, GL.GL_ARRAY_BUFFER, integer(GL.GL_ARRAY_BUFFER_BINDING))
    # Contexts that share their buffers do not share vertex arrays, so none is kept.
    array = int(GL.glGenVertexArrays(1))
    undo.callback(GL.glDeleteVertexArrays, 1, [array])
    undo.callback(GL.glBindVertexArray, integer(GL.GL_VERTEX_ARRAY_BINDING))
    GL.glBindVertexArray(array)
