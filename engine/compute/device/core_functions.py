"""The functions of OpenGL 4.2 and 4.3 that the back end calls.

In PyOpenGL 3.1, `OpenGL.GL` has them as extensions, which it finds only in a context of the one
window system that it guessed at import, GLX or EGL. These are found in either.
"""

from OpenGL.raw.GL.VERSION.GL_4_2 import (
    glBindImageTexture,
    glDrawArraysInstancedBaseInstance,
    glMemoryBarrier,
)
from OpenGL.raw.GL.VERSION.GL_4_3 import glClearBufferSubData, glDispatchCompute

__all__ = [
    "glBindImageTexture",
    "glClearBufferSubData",
    "glDispatchCompute",
    "glDrawArraysInstancedBaseInstance",
    "glMemoryBarrier",
]
