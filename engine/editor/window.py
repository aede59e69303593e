"""The editor's window, and its loop."""

import time

import pygame
from imgui_bundle import imgui

from tuftfx.capture.canvases import open_window
from tuftfx.editing.document import SceneDocument
from tuftfx.editor.app import Editor
from tuftfx.editor.gui import Gui
from tuftfx.editor.preferences import SCALES, Preferences

_SIZE, _MIN_SIZE = (1360, 820), (1024, 640)  # points
_FRAME_RATE, _BACKGROUND_FRAME_RATE = 60, 30
_IDLE_SECONDS = 0.025  # between looks for input
_SETTLING_FRAMES = 4  # after any input, and one more for each key, as ImGui takes one in a frame
_SETTLING_SECONDS, _SETTLING_GAP = 0.9, 0.1  # and then a few slow ones, in which a tooltip appears
_CURSORS = {
    imgui.MouseCursor_.text_input: pygame.SYSTEM_CURSOR_IBEAM,
    imgui.MouseCursor_.resize_ew: pygame.SYSTEM_CURSOR_SIZEWE,
    imgui.MouseCursor_.hand: pygame.SYSTEM_CURSOR_HAND,
}


class EditorWindow:
    """pygame's one display, with the editor in it. Raises `RuntimeError` if there is no OpenGL."""

    def __init__(self, document: SceneDocument | None) -> None:
        self._desktop = pygame.display.get_desktop_sizes()[0]
        scale = self._scale(Preferences())
        width, height = (
            round(min(wanted * scale, max(0.9 * room, min(least, room))))
            for wanted, least, room in zip(_SIZE, _MIN_SIZE, self._desktop, strict=True)
        )
        try:
            canvas = open_window("gl", (width, height), pygame.RESIZABLE)
        except RuntimeError as error:
            cause = str(error).partition(";")[0]
            advice = "update your graphics driver, or install Mesa's software one"
            raise RuntimeError(f"the editor cannot start: {cause}; {advice}") from None
        self.gui, self.editor = Gui(canvas, scale), Editor(document)
        self._clock, self._cursor = pygame.time.Clock(), pygame.SYSTEM_CURSOR_ARROW
        self._frames_owed = _SETTLING_FRAMES
        self._last_input = self._last_frame = time.perf_counter()

    def run(self) -> None:
        """Run until the user quits. If anything else ends it, unsaved work is kept to recover."""
        try:
            while not self.editor.has_quit:
                if self._take_input():
                    last, self._last_frame = self._last_frame, time.perf_counter()
                    self._draw(self._last_frame - last)
        except BaseException:
            if self.editor.document:
                self.editor.document.autosave()
            raise
        self.editor.close()
        self.gui.close()
        self.gui.canvas.close()

    def _scale(self, preferences: Preferences) -> float:
        """Unless one was chosen, the largest that leaves the desktop 1080 points high."""
        fitting = (scale for scale in SCALES if 1080 * scale <= min(self._desktop))
        return preferences.scale or max(fitting, default=1)

    def _take_input(self) -> bool:
        """Pass on events, or else rest if nothing moves. Returns whether to draw a frame."""
        is_busy = self.editor.is_moving or imgui.is_any_mouse_down()
        is_busy = (is_busy and pygame.display.get_active()) or self._frames_owed > 0
        events = pygame.event.get()
        if not (events or is_busy):
            time.sleep(_IDLE_SECONDS)  # pygame's own wait wakes a thousand times a second
        for event in events:
            self.gui.handle(event)
            self.editor.handle(event)
            self._frames_owed += event.type != pygame.MOUSEMOTION
        if self.editor.poll() or events:
            self._frames_owed = max(self._frames_owed, _SETTLING_FRAMES)
            self._last_input = time.perf_counter()
        now = time.perf_counter()
        is_due = self._last_frame + _SETTLING_GAP < now < self._last_input + _SETTLING_SECONDS
        return is_busy or is_due or self._frames_owed > 0

    def _draw(self, seconds: float) -> None:
        self._frames_owed = max(self._frames_owed - 1, 0)
        self.gui.canvas.size = pygame.display.get_window_size()
        self.gui.scale = self._scale(self.editor.commands.preferences)
        with self.gui.frame(seconds):
            self.editor.draw(seconds)
        pygame.display.flip()
        title = "".join(filter(str.isprintable, self.editor.title))
        if pygame.display.get_caption()[0] != title:
            pygame.display.set_caption(title)
        wanted = imgui.MouseCursor_(imgui.get_mouse_cursor())
        if (cursor := _CURSORS.get(wanted, pygame.SYSTEM_CURSOR_ARROW)) != self._cursor:
            self._cursor = cursor
            pygame.mouse.set_cursor(cursor)
        # Beside a game that has the keyboard, it leaves that more of the processor.
        has_focus = pygame.key.get_focused() or pygame.mouse.get_focused()
        self._clock.tick(_FRAME_RATE if has_focus else _BACKGROUND_FRAME_RATE)
