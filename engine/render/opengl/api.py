"""OpenGL's functions and constants, as `GL.glDrawArrays` and `GL.GL_TRIANGLES`.

PyOpenGL's own functions call glGetError after every call. That waits for a threaded driver, and
takes errors that are the host's. Its flag to stop this is global, and the host's to set. So these
are the plain C functions, which PyOpenGL only finds. They check nothing: `buffers` and `link`
report the failures that correct code can meet.
"""

import contextlib
import ctypes
from collections.abc import Callable
from typing import Any

import OpenGL.GL
from OpenGL import platform

_TYPES: dict[str, Any] = {
    "-": None,
    "b": ctypes.c_ubyte,
    "i": ctypes.c_int,
    "u": ctypes.c_uint,
    "f": ctypes.c_float,
    "n": ctypes.c_ssize_t,  # a size or an offset in bytes
    "p": ctypes.c_void_p,  # takes bytes, a ctypes array, a numpy array's `ctypes`, an int or None
    "s": ctypes.c_char_p,
}

SIGNATURES = {
    "glActiveTexture": "-u", "glAttachShader": "-uu", "glBindBuffer": "-uu",
    "glBindBufferBase": "-uuu", "glBindBufferRange": "-uuunn", "glBindFramebuffer": "-uu",
    "glBindImageTexture": "-uuibiuu", "glBindTexture": "-uu", "glBindVertexArray": "-u",
    "glBlendEquationSeparate": "-uu", "glBlendEquationSeparatei": "-uuu",
    "glBlendFuncSeparate": "-uuuu", "glBlendFuncSeparatei": "-uuuuu",
    "glBlitFramebuffer": "-iiiiiiiiuu", "glBufferData": "-unpu", "glBufferSubData": "-unnp",
    "glCheckFramebufferStatus": "uu", "glClear": "-u", "glClearBufferSubData": "-uunnuup",
    "glClearColor": "-ffff", "glClipControl": "-uu", "glColorMaski": "-ubbbb",
    "glCompileShader": "-u", "glCopyBufferSubData": "-uunnn", "glCreateProgram": "u",
    "glCreateShader": "uu", "glDeleteBuffers": "-ip", "glDeleteFramebuffers": "-ip",
    "glDeleteProgram": "-u", "glDeleteShader": "-u", "glDeleteTextures": "-ip",
    "glDeleteVertexArrays": "-ip", "glDepthFunc": "-u", "glDepthMask": "-b", "glDisable": "-u",
    "glDisableVertexAttribArray": "-u", "glDisablei": "-uu", "glDispatchCompute": "-uuu",
    "glDrawArrays": "-uii", "glDrawArraysIndirect": "-up", "glDrawArraysInstanced": "-uiii",
    "glDrawArraysInstancedBaseInstance": "-uiiiu", "glEnable": "-u",
    "glEnableVertexAttribArray": "-u", "glEnablei": "-uu", "glFramebufferTexture2D": "-uuuui",
    "glGenBuffers": "-ip", "glGenFramebuffers": "-ip", "glGenTextures": "-ip",
    "glGenVertexArrays": "-ip", "glGetBufferParameteri64v": "-uup", "glGetBufferSubData": "-unnp",
    "glGetError": "u", "glGetInteger64i_v": "-uup", "glGetInteger64v": "-up",
    "glGetIntegeri_v": "-uup", "glGetIntegerv": "-up", "glGetProgramInfoLog": "-uipp",
    "glGetProgramiv": "-uup", "glGetShaderInfoLog": "-uipp", "glGetShaderSource": "-uipp",
    "glGetShaderiv": "-uup", "glGetString": "su", "glGetStringi": "suu",
    "glGetUniformLocation": "ius", "glIsEnabled": "bu", "glIsEnabledi": "buu", "glIsProgram": "bu",
    "glIsShader": "bu", "glLinkProgram": "-u", "glMemoryBarrier": "-u", "glPolygonMode": "-uu",
    "glReadPixels": "-iiiiuup", "glShaderSource": "-uipp", "glTexBuffer": "-uuu",
    "glTexImage2D": "-uiiiiiuup", "glTexParameteri": "-uui", "glUniform1f": "-if",
    "glUniform1i": "-ii", "glUniform2f": "-iff", "glUniform4iv": "-iip", "glUseProgram": "-u",
    "glVertexAttribDivisor": "-uu", "glVertexAttribIPointer": "-uiuip",
    "glVertexAttribPointer": "-uiubip", "glViewport": "-iiii",
}  # fmt: skip
"""Each function's result and then its arguments, as letters of `_TYPES`."""


def _find_function(name: str) -> Any:
    system, types = platform.PLATFORM, [_TYPES[letter] for letter in SIGNATURES[name]]
    prototype = system.functionTypeFor(system.GL)(*types)
    with contextlib.suppress(AttributeError):  # Windows's library has only those of OpenGL 1.1
        return prototype((name, system.GL))
    if address := system.getExtensionProcedure(name.encode()):
        return prototype(address)
    raise RuntimeError(f"this GL driver has no {name}")


class _Api:
    """Finds each name at its first use. On Windows, that needs a current context."""

    def __getattr__(self, name: str) -> Any:
        if name in SIGNATURES:
            found = _find_function(name)
        elif name.startswith("GL_"):
            found = int(getattr(OpenGL.GL, name))
        else:
            raise AttributeError(f"{name} is not in SIGNATURES")
        setattr(self, name, found)
        return found


GL = _Api()


def generate(gen_function: Callable[..., None]) -> int:
    """Make one object with a function such as glGenBuffers, and return GL's number for it."""
    name = ctypes.c_uint()
    gen_function(1, ctypes.byref(name))
    return name.value


def delete(delete_function: Callable[..., None], name: int) -> None:
    """Delete one object with a function such as glDeleteBuffers."""
    delete_function(1, ctypes.byref(ctypes.c_uint(name)))
