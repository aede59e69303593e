"""Asks GLX, EGL or WGL which context is current on this thread, and changes that.

SDL, pyglet and moderngl each remember only the contexts that they made current themselves. The
window system is the one place that knows of them all.
"""

import contextlib
import ctypes
import functools
import sys
from collections.abc import Callable
from ctypes import c_int, c_void_p
from typing import Any, NamedTuple

_EGL_DRAW, _EGL_READ = 0x3059, 0x305A
_Functions = tuple[str, str, list[tuple[Any, ...]]]
_WGL: _Functions = (
    "opengl32.dll",
    "wglMakeCurrent",
    [("wglGetCurrentDC",), ("wglGetCurrentContext",)],
)
_GLX: _Functions = ("libGL.so.1", "glXMakeContextCurrent", [
    ("glXGetCurrentDisplay",), ("glXGetCurrentDrawable",), ("glXGetCurrentReadDrawable",),
    ("glXGetCurrentContext",),
])  # fmt: skip
_EGL: _Functions = ("libEGL.so.1", "eglMakeCurrent", [
    ("eglGetCurrentDisplay",), ("eglGetCurrentSurface", _EGL_DRAW),
    ("eglGetCurrentSurface", _EGL_READ), ("eglGetCurrentContext",),
])  # fmt: skip
"""A library, its function that makes a context current, and the calls that give its arguments."""


class _WindowSystem(NamedTuple):
    make_current: Callable[..., int]
    queries: list[Callable[[], int | None]]


class ContextHandles(NamedTuple):
    """What makes one context current: first a display, then any surfaces, and last the context."""

    make_current: Callable[..., int]
    handles: tuple[int | None, ...]


@functools.cache
def _window_systems() -> list[_WindowSystem]:
    systems = []
    for file, setter, getters in {"win32": [_WGL], "darwin": []}.get(sys.platform, [_GLX, _EGL]):
        with contextlib.suppress(OSError):  # without the library, no context can be of that kind
            library = ctypes.CDLL(file)
            queries: list[Callable[[], int | None]] = []
            for name, *arguments in getters:
                query = ctypes.CFUNCTYPE(c_void_p, *[c_int] * len(arguments))((name, library))
                queries.append(functools.partial(query, *arguments))
            signature = ctypes.CFUNCTYPE(c_int, *[c_void_p] * len(getters))
            systems.append(_WindowSystem(signature((setter, library)), queries))
    return systems


def current_handles() -> ContextHandles | None:
    """Those of this thread's context, or None if it has none."""
    for make_current, queries in _window_systems():
        if queries[-1]():
            return ContextHandles(make_current, tuple(query() for query in queries))
    return None


def switch_to(wanted: ContextHandles | None) -> bool:
    """Make a context current on this thread, or none, and say whether that worked.

    The context must still exist: GLX ends the process for a handle that is stale.
    """
    now = current_handles()
    if now == wanted:
        return True
    if now:  # GLX and EGL each refuse a thread that has a context of the other's
        now.make_current(now.handles[0], *[None] * (len(now.handles) - 1))
    return wanted is None or bool(wanted.make_current(*wanted.handles))
