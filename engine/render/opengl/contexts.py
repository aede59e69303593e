"""Tells which GL context is current, and its version."""

import ctypes
import re
import uuid

from OpenGL import platform

from tuftfx.render.opengl.api import GL
from tuftfx.render.opengl.window_systems import current_handles

_ASK_FOR_CORE = (
    "Ask for a core profile before the window opens. In pygame, call display.gl_set_attribute to "
    "set GL_CONTEXT_MAJOR_VERSION and GL_CONTEXT_MINOR_VERSION to 3, and GL_CONTEXT_PROFILE_MASK "
    "to GL_CONTEXT_PROFILE_CORE. If the driver has nothing newer, draw on a Surface with World.draw"
)


class ContextId:
    """Recognises the context that was current when it was made, and those that share with it.

    A context that is made again can have the address of the old one, and hands out the same
    numbers for its objects. So the identity is a shader, never compiled, whose text is unique.
    """

    def __init__(self) -> None:
        self._text = f"// tuftfx {uuid.uuid4().hex}".encode()
        self._shader = GL.glCreateShader(GL.GL_VERTEX_SHADER)
        GL.glShaderSource(self._shader, 1, (ctypes.c_char_p * 1)(self._text), None)

    def is_current(self) -> bool:
        """Whether that context, or one that shares its objects, is the current one."""
        if not (is_any_current() and GL.glIsShader(self._shader)):
            return False
        found = ctypes.create_string_buffer(len(self._text) + 1)
        GL.glGetShaderSource(self._shader, len(found), None, found)
        return found.value == self._text

    def delete(self) -> None:
        GL.glDeleteShader(self._shader)


def is_any_current() -> bool:
    """Whether this thread has a context. Without one, a GL call can crash the process."""
    # PyOpenGL also knows CGL and OSMesa, but before version 4 only one of GLX and EGL.
    return bool(current_handles() or platform.GetCurrentContext())


def version() -> tuple[int, ...]:
    """The (major, minor) version of the current context, or () if there is none."""
    text = (is_any_current() and GL.glGetString(GL.GL_VERSION)) or b""
    return tuple(map(int, re.findall(rb"\d+", text)[:2]))


def require_for_drawing() -> None:
    """Raise `RuntimeError` unless the current context has OpenGL 3.3."""
    found = version()
    if not found:
        raise RuntimeError(
            "there is no current OpenGL context on this thread: open a window with pygame.OPENGL, "
            "or make your window's context current"
        )
    if found < (3, 3):
        major, minor = found
        raise RuntimeError(
            f"tuftfx needs OpenGL 3.3, but this context is {major}.{minor}. {_ASK_FOR_CORE}"
        )
