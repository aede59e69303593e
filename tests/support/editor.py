"""Drives the editor off screen with pygame's events, and finds its widgets by their labels."""

import functools

import pygame
import pytest
from imgui_bundle import imgui

from tuftfx.editor.app import Editor
from tuftfx.editor.gui import Gui
from tuftfx.gl.canvas import GLCanvas

WIDGETS = """
    button small_button invisible_button image_button color_button checkbox radio_button selectable
    menu_item menu_item_simple begin_menu begin_combo combo collapsing_header tree_node tree_node_ex
    input_text input_text_with_hint input_float input_int input_double drag_float drag_float2
    drag_float3 drag_int slider_float slider_int color_edit4 color_picker4 text_link
    text text_unformatted text_wrapped text_disabled text_colored
"""


class WidgetLog:
    """Notes the label and the rectangle, in points, of each visible widget that a frame draws."""

    def __init__(self, monkeypatch):
        self.drawn = []
        for name in WIDGETS.split():
            monkeypatch.setattr(imgui, name, self._noting(getattr(imgui, name)))

    def _noting(self, widget):
        @functools.wraps(widget)
        def call(*arguments, **options):
            result = widget(*arguments, **options)
            label = next((each for each in arguments if isinstance(each, str)), "")
            if imgui.is_item_visible():
                low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
                in_tooltip = (
                    imgui.internal.get_current_window_read().flags & imgui.WindowFlags_.tooltip
                )
                area = None if in_tooltip else (low.x, low.y, high.x - low.x, high.y - low.y)
                self.drawn.append((label, area))
            return result

        return call


def rectangles_of(drawn, label):
    """Of the widgets that show `label`, less any icon, or that have it after ## or ###."""

    def names(full):
        shown, _, hidden = full.partition("##")
        words = "".join(c for c in shown if not "\ue000" <= c <= "\uf8ff" and c != "\u200b")
        return words.removeprefix("+  ").strip(), hidden.lstrip("#")

    return [pygame.FRect(area) for full, area in drawn if area and label in names(full)]


class EditorDriver:
    """A user of `editor`. A target is a label or a point. Each action draws until it has shown."""

    def __init__(self, document=None, size=(1024, 640), scale=1):
        self._monkeypatch = pytest.MonkeyPatch()
        self._log = WidgetLog(self._monkeypatch)
        self.gui = Gui(GLCanvas(size), scale)
        self._render = self.gui._renderer.render
        self.gui._renderer.render = lambda _: self.gui._renderer._update_textures()  # it is slow
        self.editor, self._pointer = Editor(document), (0, 0)
        self.frames(2)

    @property
    def document(self):
        return self.editor.document

    @property
    def timeline(self):
        return self.editor.workspace.opened.timeline

    @property
    def viewport(self):
        return self.editor.workspace.viewport

    @property
    def drawn(self):
        """The label and the rectangle of each widget of the last frame."""
        return self._log.drawn

    def select(self, path):
        self.editor.workspace.opened.selection = path
        self.frames(2)

    def frames(self, count=1, seconds=1 / 60):
        for _ in range(count):
            self._log.drawn.clear()
            self.editor.poll()
            with self.gui.frame(seconds):
                self.editor.draw(seconds)

    def send(self, kind, **attributes):
        event = pygame.event.Event(kind, attributes)
        self.gui.handle(event)
        self.editor.handle(event)
        self.frames()

    def find(self, label, index=-1):
        """A widget's rectangle. Of several, by default the last, which is in any open popup."""
        found = rectangles_of(self._log.drawn, label)
        assert found, f"no {label!r} among {[each[:40] for each, _ in self._log.drawn]}"
        return found[index]

    def shows(self, text):
        """Whether any label or text on screen contains this."""
        return any(text in label.replace("\u200b", "") for label, _ in self._log.drawn)

    def move(self, target):
        point = self.find(target).center if isinstance(target, str) else target
        self._pointer = tuple(each * self.gui.scale for each in getattr(point, "center", point))
        self.send(pygame.MOUSEMOTION, pos=self._pointer)

    def press(self, button=pygame.BUTTON_LEFT):
        self.send(pygame.MOUSEBUTTONDOWN, pos=self._pointer, button=button)

    def release(self, button=pygame.BUTTON_LEFT):
        self.send(pygame.MOUSEBUTTONUP, pos=self._pointer, button=button)

    def click(self, *targets, button=pygame.BUTTON_LEFT, count=1):
        """Click each target in turn, such as a menu and then its item."""
        for target in targets:
            imgui.get_io().mouse_double_click_time = 0.3 if count > 1 else 0.01
            self.move(target)
            self.frames()
            for _ in range(count):
                self.press(button)
                self.release(button)
            self.frames(2)

    def drag(self, start, end, button=pygame.BUTTON_LEFT):
        """Drag by way of the middle."""
        self.move(start)
        self.frames()
        first = pygame.Vector2(self._pointer) / self.gui.scale
        self.press(button)
        last = self.find(end).center if isinstance(end, str) else getattr(end, "center", end)
        self.move(first.lerp(last, 0.5))
        self.move(last)
        self.frames()
        self.release(button)
        self.frames()

    def wheel(self, clicks):
        self.send(pygame.MOUSEWHEEL, precise_x=0, precise_y=clicks)
        self.frames()

    def key(self, key, mod=0):
        self.send(pygame.KEYDOWN, key=key, mod=mod, scancode=0)
        self.send(pygame.KEYUP, key=key, mod=0, scancode=0)
        self.frames()

    def type(self, text, enter=True):
        """Replace the text of the field that has the keyboard."""
        self.key(pygame.K_a, pygame.KMOD_LCTRL)
        self.send(pygame.TEXTINPUT, text=text)
        if enter:
            self.key(pygame.K_RETURN)

    def drop(self, path):
        self.send(pygame.DROPFILE, file=str(path))
        self.frames()

    def screenshot(self, path=None):
        self.frames()
        self._render(imgui.get_draw_data())
        picture = self.gui.canvas.read()
        if path:
            pygame.image.save(picture, path)
        return picture

    def close(self):
        self.editor.close()
        self.gui.close()
        self.gui.canvas.close()
        self._monkeypatch.undo()
