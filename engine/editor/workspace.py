"""Lays out the panels of an open document."""

from pathlib import Path

import pygame
from imgui_bundle import imgui, imgui_ctx

from tuftfx.editing.document import SceneDocument
from tuftfx.editor import theme, widgets
from tuftfx.editor.file_dialog import FileDialog
from tuftfx.editor.inspector.panel import Inspector
from tuftfx.editor.open_document import SETTINGS, OpenDocument
from tuftfx.editor.outline_panel import OutlinePanel, icon_of
from tuftfx.editor.timeline_bar import TimelineBar
from tuftfx.editor.viewport import Viewport

_MIN_OUTLINE, _MIN_MIDDLE, _MIN_INSPECTOR = 180, 440, 280
_SPLITTER, _STATUS = 5, 25
_PADDED = imgui.ChildFlags_.always_use_window_padding
_FIXED = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse
_HINTS = {
    2: "Drag to pan, and scroll to zoom. Click a particle or an outline to select it.",
    3: "Drag to orbit, Shift-drag to pan, and scroll to zoom. Click to select.",
}


class Workspace:
    """The outline on the left, the viewport over the timeline, and the inspector on the right."""

    def __init__(self, document: SceneDocument, files: FileDialog) -> None:
        opened = self.opened = OpenDocument(document)
        self.outline, self.viewport = OutlinePanel(opened), Viewport(opened, files)
        self.timeline_bar, self.inspector = TimelineBar(opened), Inspector(document, files)
        self._shows_notes = True
        self._left = self._right = 0.0  # widths, which follow the window until they are dragged

    def draw(self, dropped: Path | None) -> None:
        """Fill the current window. `dropped` is an image that was dropped in this frame."""
        if dropped and self.viewport.takes_dropped_image:
            try:
                self.viewport.picture.load_screenshot(dropped)
            except ValueError as error:
                self.opened.say(str(error), is_error=True)
            dropped = None
        room = imgui.get_content_region_avail()
        height, spare = max(room.y - _STATUS, 1), room.x - _MIN_MIDDLE - 2 * _SPLITTER
        left = self._left or pygame.math.clamp(room.x // 5.5, 200, 270)
        right = self._right or pygame.math.clamp(room.x // 3.7, 330, 400)
        right = max(min(right, spare - _MIN_OUTLINE), _MIN_INSPECTOR)
        left = max(min(left, spare - right), _MIN_OUTLINE)
        middle = max(room.x - left - right - 2 * _SPLITTER, 1)
        with imgui_ctx.begin_child("outline", imgui.ImVec2(left, height), _PADDED, _FIXED):
            self.outline.draw()
        if (x := _splitter("left splitter", height)) is not None:
            self._left = max(x, 1)
        with imgui_ctx.begin_child("middle", imgui.ImVec2(middle, height), _PADDED, _FIXED):
            self._draw_middle()
        if (x := _splitter("right splitter", height)) is not None:
            self._right = max(room.x - x - _SPLITTER, 1)
        with imgui_ctx.begin_child("inspector", imgui.ImVec2(right, height), 0, _FIXED):
            self._draw_inspector(dropped)
        self._draw_status()
        if not imgui.is_any_mouse_down():
            self.opened.document.end_drag()

    def toggle_notes(self) -> None:
        self._shows_notes = not self._shows_notes

    def reload(self) -> None:
        """Take the file as it is on disk. That can be undone."""
        try:
            self.opened.document.reload()
        except (OSError, ValueError) as error:
            self.opened.say(str(error), is_error=True)

    def close(self) -> None:
        for each in (self.inspector, self.viewport, self.opened):
            each.close()

    def _draw_middle(self) -> None:
        self._draw_banners()
        size = imgui.ImVec2(0, -self.timeline_bar.height - imgui.get_style().item_spacing.y)
        with imgui_ctx.begin_child("view", size, 0, _FIXED):
            self.viewport.draw()
        self.timeline_bar.draw()

    def _draw_banners(self) -> None:
        document = self.opened.document
        if document.has_outside_edit:
            text = f"Another program has changed {theme.literal(document.title)}."
            if _banner(text, "Load its version", []):
                self.reload()
        if document.notes and self._shows_notes:
            count = len(document.notes)
            text = f"Imported with {count} note{'s' * (count > 1)}. The original is never changed."
            self._shows_notes = not _banner(text, "Hide", list(map(str, document.notes)))

    def _draw_inspector(self, dropped: Path | None) -> None:
        opened, selection = self.opened, self.opened.selection
        item, (symbol, color) = opened.item_at(selection), icon_of(opened, selection)
        imgui.set_cursor_pos((10, 11))
        widgets.heading(symbol, 17, color)
        imgui.same_line(spacing=8)
        widgets.heading(theme.literal(item.label if item else SETTINGS.get(selection, "")), 17)
        with imgui_ctx.begin_child("fields", imgui.ImVec2(0, 0), _PADDED):
            self.inspector.draw(selection, dropped)

    def _draw_status(self) -> None:
        corner, size = imgui.get_window_pos(), imgui.get_window_size()
        top = corner.y + size.y - _STATUS
        imgui.get_window_draw_list().add_rect_filled(
            (corner.x, top), (corner.x + size.x, top + _STATUS), theme.packed(theme.BACKGROUND)
        )
        imgui.set_cursor_screen_pos((corner.x + 10, top + 5))
        message, is_error = self.opened.message
        color = theme.ALARM if is_error else theme.BRIGHT if message else theme.DIM
        shown = theme.literal(message.partition("\n")[0]) or _HINTS[self.opened.document.dims]
        imgui.text_colored(theme.rgba(color), shown)
        widgets.tooltip(message)


def _splitter(name: str, height: float) -> float | None:
    """A line between two panels. While it is dragged, this returns where it is wanted."""
    imgui.same_line(spacing=0)
    imgui.invisible_button(name, (_SPLITTER, height))
    is_lit, is_dragged = imgui.is_item_hovered(), imgui.is_item_active()
    if is_lit or is_dragged:
        imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)
    x, y = imgui.get_item_rect_min()
    color = theme.packed(theme.ACCENT if is_lit or is_dragged else theme.BACKGROUND)
    imgui.get_window_draw_list().add_rect_filled((x + 2, y), (x + 4, y + height), color)
    imgui.same_line(spacing=0)
    return imgui.get_mouse_pos().x - _SPLITTER // 2 if is_dragged else None


def _banner(text: str, button: str, lines: list[str]) -> bool:
    """A notice over the viewport, with any lines below it. Returns True for its button."""
    imgui.set_next_window_size_constraints((0, 0), (imgui.FLT_MAX, 130))
    imgui.push_style_color(imgui.Col_.child_bg, theme.packed(theme.ACCENT, 0.12))
    imgui.begin_child(button, (0, 0), _PADDED | imgui.ChildFlags_.auto_resize_y)
    imgui.pop_style_color()
    imgui.align_text_to_frame_padding()
    imgui.text_colored(theme.rgba(theme.ACCENT), text)
    widgets.align_right(imgui.calc_text_size(button).x + 14)
    is_pressed = imgui.button(button)
    for line in lines:
        widgets.wrapped_text(theme.literal(line), theme.MUTED)
    imgui.end_child()
    return is_pressed
