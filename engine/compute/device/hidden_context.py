"""A GL context with no visible window, for a program that has none of its own.

pygame can only make one by taking over the display, so this asks pygame's own SDL directly.
"""

import contextlib
import ctypes
import functools
import sys
import uuid
from collections.abc import Iterator
from ctypes import c_char_p, c_int, c_uint32, c_void_p
from typing import Any

import pygame

_OPENGL_AND_HIDDEN = 0x2 | 0x8
_WINDOW_EVENT, _CLOSE, _QUIT = 0x200, 14, 0x100
_Event = c_uint32 * 14
_Watch = ctypes.CFUNCTYPE(c_int, c_void_p, ctypes.POINTER(_Event))
_ATTRIBUTES = {
    pygame.GL_CONTEXT_MAJOR_VERSION: 4,
    pygame.GL_CONTEXT_MINOR_VERSION: 3,
    pygame.GL_CONTEXT_PROFILE_MASK: pygame.GL_CONTEXT_PROFILE_CORE,
}
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "SDL_AddEventWatch": (None, _Watch, c_void_p),
    "SDL_CreateWindow": (c_void_p, c_char_p, c_int, c_int, c_int, c_int, c_uint32),
    "SDL_DestroyWindow": (None, c_void_p),
    "SDL_GetError": (c_char_p,),
    "SDL_GetWindowFromID": (c_void_p, c_uint32),
    "SDL_GetWindowID": (c_uint32, c_void_p),
    "SDL_GetWindowTitle": (c_char_p, c_void_p),
    "SDL_GL_CreateContext": (c_void_p, c_void_p),
    "SDL_GL_GetAttribute": (c_int, c_int, ctypes.POINTER(c_int)),
    "SDL_GL_GetCurrentContext": (c_void_p,),
    "SDL_GL_GetCurrentWindow": (c_void_p,),
    "SDL_GL_MakeCurrent": (c_int, c_void_p, c_void_p),
    "SDL_GL_SetAttribute": (c_int, c_int, c_int),
    "SDL_PushEvent": (c_int, ctypes.POINTER(_Event)),
}


@functools.cache
def _sdl() -> ctypes.CDLL:
    # Windows finds a loaded library by name. Elsewhere, a module's handle reaches what it links.
    sdl = ctypes.CDLL("SDL2.dll" if sys.platform == "win32" else pygame.base.__file__)
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(sdl, name)
        function.restype, function.argtypes = result, arguments
    return sdl


def _quit_with_the_last_window(our_id: int, pointer: Any) -> int:
    """SDL sends QUIT when its only window is closed, and ours must not stop that."""
    kind, _, closed, window_event = pointer.contents[:4]
    if kind == _WINDOW_EVENT and window_event & 0xFF == _CLOSE:
        sdl = _sdl()
        windows = set(filter(sdl.SDL_GetWindowFromID, range(max(our_id, closed) + 256)))
        if windows == {our_id, closed}:
            sdl.SDL_PushEvent(_Event(_QUIT))
    return 0


_WATCH = _Watch(_quit_with_the_last_window)


class HiddenContext:
    """An OpenGL 4.3 context in a hidden window, which is current once it is made.

    It raises `pygame.error` if there can be none.
    """

    def __init__(self) -> None:
        pygame.display.init()
        sdl, self._title = _sdl(), f"tuftfx {uuid.uuid4().hex}".encode()
        with contextlib.ExitStack() as undo:
            for name, value in _ATTRIBUTES.items():
                before = c_int()
                if sdl.SDL_GL_GetAttribute(name, ctypes.byref(before)) == 0:
                    undo.callback(sdl.SDL_GL_SetAttribute, name, before.value)
                sdl.SDL_GL_SetAttribute(name, value)
            self._window = sdl.SDL_CreateWindow(self._title, 0, 0, 1, 1, _OPENGL_AND_HIDDEN)
            self._context = self._window and sdl.SDL_GL_CreateContext(self._window)
            if not self._context:
                reason = sdl.SDL_GetError().decode(errors="replace")
                if self._window:
                    sdl.SDL_DestroyWindow(self._window)
                raise pygame.error(reason)
        self._id = sdl.SDL_GetWindowID(self._window)
        sdl.SDL_AddEventWatch(_WATCH, self._id)

    def exists(self) -> bool:
        """Whether it survives. `pygame.display.quit` destroys it, and SDL can reuse its id."""
        window = _sdl().SDL_GetWindowFromID(self._id)
        return bool(window) and _sdl().SDL_GetWindowTitle(window) == self._title

    @contextlib.contextmanager
    def current(self) -> Iterator[None]:
        """Make it current for a while, and then restore the context that was."""
        sdl = _sdl()
        before = sdl.SDL_GL_GetCurrentWindow(), sdl.SDL_GL_GetCurrentContext()
        sdl.SDL_GL_MakeCurrent(self._window, self._context)
        try:
            yield
        finally:
            sdl.SDL_GL_MakeCurrent(*before)
