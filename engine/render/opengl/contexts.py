"""Tells which GL context is current, and its version."""

import ctypes
import re
import uuid

from OpenGL import GL, error
from OpenGL.raw.GL.VERSION import GL_2_0  # the usual wrapper costs many times the call

_MAX_PENDING_ERRORS = 16


class ContextId:
    """Recognises the context that was current when it was made, and those that share with it.

    A context that is made again can have the address of the old one, and hands out the same
    numbers for its objects. So the identity is a shader, never compiled, whose text is unique.
    """

    def __init__(self) -> None:
        self._text = f"// tuftfx {uuid.uuid4().hex}".encode()
        self._shader = int(GL.glCreateShader(GL.GL_VERTEX_SHADER))
        GL.glShaderSource(self._shader, self._text)

    def is_current(self) -> bool:
        """Whether that context, or one that shares its objects, is the current one."""
        if not GL.glIsShader(self._shader):
            return False
        found = ctypes.create_string_buffer(len(self._text) + 1)
        GL_2_0.glGetShaderSource(self._shader, len(found), None, found)
        return found.value == self._text

    def delete(self) -> None:
        GL.glDeleteShader(self._shader)


def version() -> tuple[int, ...]:
    """The (major, minor) version of the current context, or () if there is none.

    PyOpenGL would raise the host's unread errors from our calls, so they are cleared first.
    """
    for _ in range(_MAX_PENDING_ERRORS):
        try:
            text = (GL.glGetString(GL.GL_VERSION) or b"").decode()
        except error.Error:
            continue
        return tuple(map(int, re.findall(r"\d+", text)[:2]))
    return ()
