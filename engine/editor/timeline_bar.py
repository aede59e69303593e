"""The timeline's panel: its buttons, a ruler, and a bar for each emitter."""

import contextlib
import math

import pygame
from imgui_bundle import imgui

from tuftfx.editing.document import EditError
from tuftfx.editing.timeline import MAX_LENGTH
from tuftfx.editing.toml_edits import starts_with
from tuftfx.editor import theme, widgets
from tuftfx.editor.open_document import OpenDocument
from tuftfx.formats.problems import Place

_SPEEDS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4)
_RULER, _ROW, _MAX_ROWS, _MARGIN = 22, 17, 6, 6
_TICKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600)  # seconds
_TICK_GAP = 56  # the fewest points between two


class TimelineBar:
    """Plays, pauses, steps and scrubs the preview."""

    def __init__(self, opened: OpenDocument) -> None:
        self._opened, self._timeline = opened, opened.timeline
        self._taken = 0.0, 0.0  # a delay as its drag began, and the seconds in a point

    @property
    def height(self) -> float:
        rows = min(max(len(self._timeline.spans()), 3), _MAX_ROWS)
        return imgui.get_frame_height_with_spacing() + _RULER + rows * _ROW + _MARGIN

    def toggle_play(self) -> None:
        self._timeline.is_playing = not self._timeline.is_playing

    def toggle_loop(self) -> None:
        self._timeline.loops = not self._timeline.loops

    def step(self, count: int) -> None:
        self._stop_dragging_about()
        self._timeline.step(count)

    def restart(self) -> None:
        self._stop_dragging_about()
        self._timeline.restart()

    def draw(self) -> None:
        self._draw_controls()
        corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        area = pygame.FRect(corner.x, corner.y, max(room.x, 4 * _MARGIN), max(room.y, _RULER + 1))
        track, timeline = area.inflate(-2 * _MARGIN, 0), self._timeline
        imgui.set_next_item_allow_overlap()
        imgui.invisible_button("timeline", area.size)
        if imgui.is_item_active():
            self._stop_dragging_about()
            timeline.is_playing = False
            if imgui.is_item_activated() or imgui.get_io().mouse_delta.x:
                share = (imgui.get_mouse_pos().x - track.left) / track.width
                timeline.seek(share * timeline.length)
        canvas = imgui.get_window_draw_list()
        canvas.add_rect_filled(area.topleft, area.bottomright, theme.packed(theme.BACKGROUND), 4)
        self._draw_ruler(track)
        self._draw_bars(track)
        if not self._opened.is_dragging_about:
            x, color = self._x_of(timeline.time, track), theme.packed(theme.ACCENT)
            canvas.add_line((x, area.top), (x, area.bottom), color, 1.5)
            canvas.add_triangle_filled(
                (x - 6, area.top), (x + 6, area.top), (x, area.top + 8), color
            )

    def _stop_dragging_about(self) -> None:
        self._opened.is_dragging_about = False
        self._timeline.stop_dragging()

    def _draw_controls(self) -> None:
        timeline = self._timeline
        buttons = (
            ("backward-fast", "Restart (R)", self.restart, False),
            ("backward-step", "Step back (Comma)", lambda: self.step(-1), False),
            (
                "pause" if timeline.is_playing else "play",
                "Play or pause (Space)",
                self.toggle_play,
                True,
            ),
            ("forward-step", "Step forward (Period)", lambda: self.step(1), False),
            ("repeat", "Loop (L)", self.toggle_loop, timeline.loops),
        )
        for symbol, about, action, is_on in buttons:
            if widgets.icon_button(symbol, about, is_on=is_on):
                action()
            imgui.same_line(spacing=2)
        imgui.same_line(spacing=10)
        imgui.text(f"{timeline.time:.2f} s")
        widgets.align_right(218)
        imgui.set_next_item_width(88)
        if imgui.begin_combo(
            "##speed", f"Speed {timeline.speed:g}x", imgui.ComboFlags_.no_arrow_button
        ):
            for speed in _SPEEDS:
                if imgui.selectable(f"{speed:g}x", speed == timeline.speed)[0]:
                    timeline.speed = speed
            imgui.end_combo()
        imgui.same_line()
        imgui.set_next_item_width(97)
        has_changed, length = imgui.drag_float(
            "##length", timeline.length, 0.02, 0.1, MAX_LENGTH, "Length %.1f s",
            imgui.SliderFlags_.always_clamp,
        )  # fmt: skip
        if has_changed:
            timeline.length = length
        imgui.same_line(spacing=2)
        if widgets.icon_button("arrows-left-right-to-line", "Fit the length to the effect"):
            timeline.length = None

    def _x_of(self, seconds: float, track: pygame.FRect) -> float:
        return track.left + min(seconds / self._timeline.length, 1) * track.width

    def _draw_ruler(self, track: pygame.FRect) -> None:
        canvas, length = imgui.get_window_draw_list(), self._timeline.length
        gap = next((t for t in _TICKS if t / length * track.width >= _TICK_GAP), length)
        for index in range(math.floor(length / gap + 1e-6) + 1):
            x = round(self._x_of(index * gap, track))
            canvas.add_line((x, track.top + 4), (x, track.bottom), theme.packed(theme.FIELD))
            if x < track.right - 24:
                color, label = theme.packed(theme.DIM), f"{index * gap:g}"
                canvas.add_text(imgui.get_font(), 13, (x + 5, track.top + 4), color, label)

    def _draw_bars(self, track: pygame.FRect) -> None:
        canvas, spans = imgui.get_window_draw_list(), self._timeline.spans()
        row = min(_ROW, (track.height - _RULER - 3) / max(len(spans), 1))
        for index, (path, start, end) in enumerate(spans):
            selection = self._opened.selection
            is_selected = starts_with(path, selection) or starts_with(selection, path)
            left, top = self._x_of(start, track), track.top + _RULER + index * row
            right = max(self._x_of(end, track), left + 3)
            color = theme.packed("#2f6590" if is_selected else theme.RAISED)
            canvas.add_rect_filled((left, top), (right, top + max(row - 2, 1)), color, 3)
            if row >= _ROW - 2:
                self._draw_delay_grip(path, pygame.FRect(left, top, 4, row - 2), track)
                color, name = theme.packed(theme.BRIGHT), theme.literal(self._name_of(path))
                canvas.add_text(imgui.get_font(), 13, (left + 9, top + 1), color, name)

    def _draw_delay_grip(self, path: Place, grip: pygame.FRect, track: pygame.FRect) -> None:
        """The start of an emitter's bar, which is dragged to change its delay."""
        document, delay = self._opened.document, (*path, "delay")
        if not document.has(delay):
            return
        imgui.set_cursor_screen_pos((grip.left - 3, grip.top))
        imgui.invisible_button(theme.literal(f"delay of {path}"), (grip.width + 6, grip.height))
        if imgui.is_item_activated():
            self._opened.selection = path
            # The length may grow as it is dragged, which must not move it further.
            self._taken = document.get(delay), self._timeline.length / track.width
        if imgui.is_item_active() and imgui.is_mouse_dragging(0, 2):
            seconds = self._taken[0] + self._taken[1] * imgui.get_mouse_drag_delta(0, 2).x
            with contextlib.suppress(EditError):
                document.set(delay, round(max(seconds, 0), 2), drag=True)
        is_lit = imgui.is_item_hovered() or imgui.is_item_active()
        if is_lit:
            imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)
            imgui.set_tooltip(f"Delay  {document.get(delay):g} s")
        color = theme.packed(theme.BRIGHT, 1 if is_lit else 0.45)
        imgui.get_window_draw_list().add_rect_filled(grip.topleft, grip.bottomright, color, 2)

    def _name_of(self, path: Place) -> str:
        item = self._opened.item_at(path if len(path) > 3 else path[:2])
        return item.label if item else ""
