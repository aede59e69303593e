"""A GL context with no visible window, for a program that has none of its own.

pygame can only make one by taking over the display, so this asks pygame's own SDL directly.
After that it is made current through the window system, and SDL never learns of it.
"""

import ctypes
import functools
import gc
import sys
import threading
import uuid
from ctypes import c_char_p, c_int, c_uint32, c_void_p
from typing import Any

import pygame

from tuftfx.render.opengl.undo import Undo, with_undo
from tuftfx.render.opengl.window_systems import current_handles, switch_to

_OPENGL_AND_HIDDEN = 0x2 | 0x8
_TITLE = b"tuftfx's hidden context "
_WINDOW_EVENT, _CLOSE, _QUIT = 0x200, 14, 0x100
_Event = c_uint32 * 14
_Watch = ctypes.CFUNCTYPE(c_int, c_void_p, ctypes.POINTER(_Event))
_ATTRIBUTES = {
    pygame.GL_CONTEXT_MAJOR_VERSION: 4,
    pygame.GL_CONTEXT_MINOR_VERSION: 3,
    pygame.GL_CONTEXT_PROFILE_MASK: pygame.GL_CONTEXT_PROFILE_CORE,
    pygame.GL_SHARE_WITH_CURRENT_CONTEXT: 0,
}
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "SDL_AddEventWatch": (None, _Watch, c_void_p),
    "SDL_CreateWindow": (c_void_p, c_char_p, c_int, c_int, c_int, c_int, c_uint32),
    "SDL_DelEventWatch": (None, _Watch, c_void_p),
    "SDL_GetError": (c_char_p,),
    "SDL_GetRenderer": (c_void_p, c_void_p),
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


def sdl_has_own_context() -> bool:
    """Whether SDL shows a game's Surface through OpenGL, as it does by default on X11.

    pygame's flags cannot tell, because they then include `OPENGL` too.
    """
    window = _sdl().SDL_GL_GetCurrentWindow()
    return bool(window and _sdl().SDL_GetRenderer(window))


def _title_of(window_id: int) -> bytes | None:
    """A window's title, or None if there is no such window."""
    window = _sdl().SDL_GetWindowFromID(window_id)
    return _sdl().SDL_GetWindowTitle(window) if window else None


def _quit_with_the_last_window(data: None, pointer: Any) -> int:
    """SDL sends QUIT when its only window is closed, and ours must not stop that."""
    kind, _, closed, window_event = pointer.contents[:4]
    if kind == _WINDOW_EVENT and window_event & 0xFF == _CLOSE:
        titles = (_title_of(other) for other in range(closed + 1024) if other != closed)
        others = [title for title in titles if title is not None]
        if others and all(title.startswith(_TITLE) for title in others):
            _sdl().SDL_PushEvent(_Event(_QUIT))
    return 0


_WATCH = _Watch(_quit_with_the_last_window)


class HiddenContext:
    """An OpenGL 4.3 context in a hidden window. It is current on no thread until it is entered.

    It raises `pygame.error` if there can be none.
    """

    def __init__(self) -> None:
        self._title, self._thread = _TITLE + uuid.uuid4().hex.encode(), threading.current_thread()
        with_undo(self._create)

    def _create(self, undo: Undo) -> None:
        undo.add(switch_to, current_handles())
        switch_to(None)
        pygame.display.init()
        sdl = _sdl()
        sdl.SDL_DelEventWatch(_WATCH, None)
        sdl.SDL_AddEventWatch(_WATCH, None)
        # SDL refuses to flip a window unless it believes that the window's context is current.
        believed = sdl.SDL_GL_GetCurrentWindow(), sdl.SDL_GL_GetCurrentContext()
        undo.add(sdl.SDL_GL_MakeCurrent, *believed)
        for name, value in _ATTRIBUTES.items():
            before = c_int()
            if sdl.SDL_GL_GetAttribute(name, ctypes.byref(before)) == 0:
                undo.add(sdl.SDL_GL_SetAttribute, name, before.value)
            sdl.SDL_GL_SetAttribute(name, value)
        window = sdl.SDL_CreateWindow(self._title, 0, 0, 1, 1, _OPENGL_AND_HIDDEN)
        self._handles = current_handles() if window and sdl.SDL_GL_CreateContext(window) else None
        if self._handles is None:
            # The window stays. Without one SDL terminates the EGL display, which a host may share.
            raise pygame.error(sdl.SDL_GetError().decode(errors="replace"))
        self._id = sdl.SDL_GetWindowID(window)

    def exists(self) -> bool:
        """Whether it survives. `pygame.display.quit` destroys it, and SDL can reuse its id."""
        if sys.platform == "win32" and not self._thread.is_alive():  # windows go with their thread
            return False
        return _title_of(self._id) == self._title

    def enter(self, undo: Undo) -> bool:
        """Make it current until `undo` restores the context that was, and say if that worked."""
        if gc.isenabled():  # a finaliser of the host's would delete our object of the same number
            undo.add(gc.enable)
            gc.disable()
        undo.add(switch_to, current_handles())
        return self.exists() and switch_to(self._handles)
