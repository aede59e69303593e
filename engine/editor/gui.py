"""Joins Dear ImGui to pygame's events and to a GL canvas.

imgui-bundle's own pygame back end maps few keys, and makes the window again on a resize, so only
its renderer is used.
"""

import contextlib
import string
from collections.abc import Iterator

import pygame
from imgui_bundle import imgui, implot
from imgui_bundle.python_backends.opengl_backend_programmable import ProgrammablePipelineRenderer

from tuftfx.capture.canvases import CaptureCanvas
from tuftfx.editor import theme

_SAME_NAMES = "tab home end insert delete backspace space escape comma minus period slash"
_KEY_NAMES = {
    **{name.upper(): name for name in _SAME_NAMES.split()},
    **{letter: letter for letter in string.ascii_lowercase},
    **{digit: f"_{digit}" for digit in string.digits},
    **{f"KP{digit}": f"keypad{digit}" for digit in string.digits},
    **{f"F{number}": f"f{number}" for number in range(1, 13)},
    **{way.upper(): f"{way}_arrow" for way in ("left", "right", "up", "down")},
    "PAGEUP": "page_up", "PAGEDOWN": "page_down", "RETURN": "enter", "EQUALS": "equal",
    "KP_ENTER": "keypad_enter", "KP_PLUS": "keypad_add", "KP_MINUS": "keypad_subtract",
}  # fmt: skip
_KEYS = {getattr(pygame, f"K_{own}"): imgui.Key[name] for own, name in _KEY_NAMES.items()}
_LETTERS_BY_PLACE = {pygame.KSCAN_A + n: imgui.Key[c] for n, c in enumerate(string.ascii_lowercase)}
_MODIFIERS = {
    pygame.KMOD_CTRL: imgui.Key.mod_ctrl,
    pygame.KMOD_SHIFT: imgui.Key.mod_shift,
    pygame.KMOD_ALT: imgui.Key.mod_alt,
    pygame.KMOD_GUI: imgui.Key.mod_super,
}
_BUTTONS = {pygame.BUTTON_LEFT: 0, pygame.BUTTON_RIGHT: 1, pygame.BUTTON_MIDDLE: 2}
_UNUSED_KEY = imgui.Key.f24
_NOWHERE = -imgui.FLT_MAX


class Gui:
    """An ImGui context that draws on a GL canvas. `scale` is the pixels in each of its points."""

    def __init__(self, canvas: CaptureCanvas, scale: float = 1) -> None:
        self.canvas, self.scale = canvas, scale
        self._context, self._plots = imgui.create_context(), implot.create_context()
        io = imgui.get_io()
        io.set_ini_filename(None)
        io.config_drag_click_to_input_text = True
        io.config_input_text_cursor_blink = False  # or the window could not idle
        io.config_windows_move_from_title_bar_only = True
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = lambda _: pygame.scrap.get_text()
        platform.platform_set_clipboard_text_fn = lambda _, text: pygame.scrap.put_text(text)
        theme.apply_theme()
        self._renderer = ProgrammablePipelineRenderer()  # type: ignore[no-untyped-call]

    def handle(self, event: pygame.event.Event) -> None:
        """Queue an input event for the frames to come."""
        io = imgui.get_io()
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            io.add_mouse_pos_event(event.pos[0] / self.scale, event.pos[1] / self.scale)
            if event.type != pygame.MOUSEMOTION and event.button in _BUTTONS:
                io.add_mouse_button_event(
                    _BUTTONS[event.button], event.type == pygame.MOUSEBUTTONDOWN
                )
        elif event.type == pygame.MOUSEWHEEL:
            io.add_mouse_wheel_event(-event.precise_x, event.precise_y)
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP):
            for mask, modifier in _MODIFIERS.items():
                io.add_key_event(modifier, bool(event.mod & mask))
            # On a Cyrillic or a Greek keyboard, a shortcut's letter is found by its place.
            by_place = _LETTERS_BY_PLACE.get(event.scancode) if event.key > 0x7F else None
            if key := _KEYS.get(event.key, by_place):
                io.add_key_event(key, event.type == pygame.KEYDOWN)
            if key and event.type == pygame.KEYDOWN and event.mod & sum(_MODIFIERS):
                # If Ctrl came up in the same frame, Ctrl+S would be S. ImGui puts off a key's
                # second change until the next frame, and with it all that follows.
                io.add_key_event(_UNUSED_KEY, True)
                io.add_key_event(_UNUSED_KEY, False)
        elif event.type == pygame.TEXTINPUT:
            io.add_input_characters_utf8(event.text)
        elif event.type == pygame.WINDOWLEAVE and not imgui.is_any_mouse_down():
            io.add_mouse_pos_event(_NOWHERE, _NOWHERE)
        elif event.type in (pygame.WINDOWFOCUSGAINED, pygame.WINDOWFOCUSLOST):
            io.add_focus_event(event.type == pygame.WINDOWFOCUSGAINED)

    @contextlib.contextmanager
    def frame(self, seconds: float) -> Iterator[None]:
        """Draw on the canvas whatever ImGui is told in the block. `seconds` is since the last."""
        io, (width, height) = imgui.get_io(), self.canvas.size
        io.display_size = imgui.ImVec2(width / self.scale, height / self.scale)
        io.display_framebuffer_scale = imgui.ImVec2(self.scale, self.scale)
        io.delta_time = max(seconds, 1e-6)
        imgui.new_frame()
        yield
        imgui.render()
        self.canvas.fill(pygame.Color(theme.PANEL))  # far faster than a panel's own, with no GPU
        self._renderer.render(imgui.get_draw_data())

    def close(self) -> None:
        self._renderer.shutdown()
        implot.destroy_context(self._plots)
        imgui.destroy_context(self._context)
