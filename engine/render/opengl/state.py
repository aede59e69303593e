"""Queries GL state, sets what drawing needs in a host's context, and restores it afterward."""

import ctypes
from functools import partial

from tuftfx.render.opengl import contexts
from tuftfx.render.opengl.api import GL, delete, generate
from tuftfx.render.opengl.undo import Undo

_FourInts = ctypes.c_int * 4
_DISABLED = (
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
_DISABLED_IN_COMPATIBILITY = (GL.GL_ALPHA_TEST, GL.GL_POLYGON_STIPPLE)
_BLEND_FACTORS = (
    GL.GL_BLEND_SRC_RGB,
    GL.GL_BLEND_DST_RGB,
    GL.GL_BLEND_SRC_ALPHA,
    GL.GL_BLEND_DST_ALPHA,
)


def get_integers(name: int) -> list[int]:
    """The values of a piece of GL state, padded to four with -1."""
    values = _FourInts(-1, -1, -1, -1)
    GL.glGetIntegerv(name, values)
    return values[:]


def get_integer(name: int) -> int:
    return get_integers(name)[0]


def get_indexed(name: int, index: int) -> list[int]:
    """The values of GL state that has an index, such as a binding point, padded to four with -1."""
    values = _FourInts(-1, -1, -1, -1)
    GL.glGetIntegeri_v(name, index, values)
    return values[:]


def set_enabled(undo: Undo, name: int, wanted: bool) -> None:
    """Turn a capability such as GL_DEPTH_TEST on or off, until `undo` restores it."""
    if bool(GL.glIsEnabled(name)) != wanted:
        undo.add(GL.glDisable if wanted else GL.glEnable, name)
        (GL.glEnable if wanted else GL.glDisable)(name)


def save_program_and_texture(undo: Undo) -> None:
    """Have `undo` restore the program, the active texture unit and unit 0's buffer texture.

    Unit 0 is left active.
    """
    program, is_deleted = get_integer(GL.GL_CURRENT_PROGRAM), ctypes.c_int()
    if program:  # a query afterwards would wait for a threaded driver to take in all of our work
        GL.glGetProgramiv(program, GL.GL_DELETE_STATUS, ctypes.byref(is_deleted))
    undo.add(_restore_deleted_program if is_deleted else GL.glUseProgram, program)
    undo.add(GL.glActiveTexture, get_integer(GL.GL_ACTIVE_TEXTURE))
    GL.glActiveTexture(GL.GL_TEXTURE0)
    undo.add(GL.glBindTexture, GL.GL_TEXTURE_BUFFER, get_integer(GL.GL_TEXTURE_BINDING_BUFFER))


def _restore_deleted_program(program: int) -> None:
    """A program that the host had deleted lasted only while it was in use, so it may be gone."""
    GL.glUseProgram(program if GL.glIsProgram(program) else 0)


class StateGuard:
    """Sets the GL state for drawing, and puts the host's back afterward.

    It serves the context that was current when it was made, and draws into the first draw buffer.

    Attributes:
        blend: Sets the blend factors: source and destination for colour, and then for alpha.
    """

    def __init__(self) -> None:
        is_core = get_integer(GL.GL_CONTEXT_PROFILE_MASK) & GL.GL_CONTEXT_CORE_PROFILE_BIT
        self._disabled = _DISABLED if is_core else _DISABLED + _DISABLED_IN_COMPATIBILITY
        self._draw_buffers = get_integer(GL.GL_MAX_DRAW_BUFFERS)
        self.blend, self._set_blend_equations = GL.glBlendFuncSeparate, GL.glBlendEquationSeparate
        if contexts.version() >= (4, 0):  # each draw buffer has its own
            self.blend = partial(GL.glBlendFuncSeparatei, 0)
            self._set_blend_equations = partial(GL.glBlendEquationSeparatei, 0)
        self._has_clip_control = contexts.version() >= (4, 5) or any(
            GL.glGetStringi(GL.GL_EXTENSIONS, nth) == b"GL_ARB_clip_control"
            for nth in range(get_integer(GL.GL_NUM_EXTENSIONS))
        )

    def prepare(self, undo: Undo, depth_test: int | None) -> None:
        """Make the state ready for drawing, and have `undo` put the host's back.

        `depth_test` is a comparison such as GL_LEQUAL, or None for no test. The framebuffer, the
        viewport and the scissor stay as the host set them.
        """
        for name in self._disabled:
            set_enabled(undo, name, False)
        set_enabled(undo, GL.GL_DEPTH_TEST, bool(depth_test))
        if depth_test:
            undo.add(GL.glDepthFunc, get_integer(GL.GL_DEPTH_FUNC))
            undo.add(GL.glDepthMask, get_integer(GL.GL_DEPTH_WRITEMASK))
            GL.glDepthFunc(depth_test)
            GL.glDepthMask(False)
        front, back, *_ = get_integers(GL.GL_POLYGON_MODE)
        if back not in (front, -1):
            undo.add(GL.glPolygonMode, GL.GL_BACK, back)
        undo.add(GL.glPolygonMode, GL.GL_FRONT_AND_BACK, front)
        GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_FILL)
        if self._has_clip_control:
            _set_clipping(undo)
        self._set_color_state(undo)
        _set_bindings(undo)

    def _set_color_state(self, undo: Undo) -> None:
        """Our shaders leave other draw buffers undefined, so those are masked."""
        for index in range(self._draw_buffers):
            if index == 0 or get_integer(GL.GL_DRAW_BUFFER0 + index):
                undo.add(GL.glColorMaski, index, *get_indexed(GL.GL_COLOR_WRITEMASK, index))
                GL.glColorMaski(index, *[index == 0] * 4)
        if not GL.glIsEnabledi(GL.GL_BLEND, 0):
            undo.add(GL.glDisablei, GL.GL_BLEND, 0)
            GL.glEnablei(GL.GL_BLEND, 0)
        undo.add(self.blend, *map(get_integer, _BLEND_FACTORS))
        equations = get_integer(GL.GL_BLEND_EQUATION_RGB), get_integer(GL.GL_BLEND_EQUATION_ALPHA)
        undo.add(self._set_blend_equations, *equations)
        self._set_blend_equations(GL.GL_FUNC_ADD, GL.GL_FUNC_ADD)


def _set_clipping(undo: Undo) -> None:
    """The depth mode stays the host's, so that our depths compare with those that it wrote."""
    origin, depth_mode = get_integer(GL.GL_CLIP_ORIGIN), get_integer(GL.GL_CLIP_DEPTH_MODE)
    if origin != GL.GL_LOWER_LEFT:
        undo.add(GL.glClipControl, origin, depth_mode)
        GL.glClipControl(GL.GL_LOWER_LEFT, depth_mode)
    if depth_mode == GL.GL_ZERO_TO_ONE:  # which would clip whatever has a negative depth
        set_enabled(undo, GL.GL_DEPTH_CLAMP, True)


def _set_bindings(undo: Undo) -> None:
    save_program_and_texture(undo)
    undo.add(GL.glBindBuffer, GL.GL_ARRAY_BUFFER, get_integer(GL.GL_ARRAY_BUFFER_BINDING))
    # Contexts that share their buffers do not share vertex arrays, so none is kept.
    array = generate(GL.glGenVertexArrays)
    undo.add(delete, GL.glDeleteVertexArrays, array)
    undo.add(GL.glBindVertexArray, get_integer(GL.GL_VERTEX_ARRAY_BINDING))
    GL.glBindVertexArray(array)
