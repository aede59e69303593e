"""The bar on which a gradient's stops are dragged."""

import itertools
from typing import Any

import numpy as np
from imgui_bundle import imgui

from tuftfx.components.base.keys import value_at
from tuftfx.components.curves import key_rows
from tuftfx.editing import value_edits
from tuftfx.editing.drag_steps import decimals_of
from tuftfx.editor import theme, widgets
from tuftfx.editor.inspector import rows
from tuftfx.editor.inspector.slots import Slot

_BAR_HEIGHT, _STOP_HEIGHT, _STOP_WIDTH = 28, 19, 14
_MAX_BANDS = 64


def draw_colors(slot: Slot, end: float, box: tuple[float, float, float, float]) -> None:
    """Draw a gradient over a checkerboard, within (left, top, right, bottom)."""
    left, top, right, bottom = box
    rows.checkerboard((left, top), (right, bottom))
    canvas, width = imgui.get_window_draw_list(), right - left
    bands = slot.state.cached(("bands", slot.path, end), lambda: _bands(slot.value, end))
    for (start, first), (stop, last) in itertools.pairwise(bands):
        corners = (left + width * start, top), (left + width * stop, bottom)
        canvas.add_rect_filled_multi_color(*corners, first, last, last, first)


def draw_bar(slot: Slot, end: float, latest: float) -> bool:
    """Edit a gradient whose bar runs to the time `end`, and whose stops can go to `latest`.

    Returns whether a stop was clicked, which asks for the colour picker.
    """
    state, keys = slot.state, slot.value.keys
    end = state.while_held(slot.path, end)
    corner, width = imgui.get_cursor_screen_pos(), rows.full_width() - _STOP_WIDTH
    left, bottom = corner.x + _STOP_WIDTH / 2, corner.y + _BAR_HEIGHT

    def time_at(x: float) -> float:
        return min(max(round((x - left) / width * end, decimals_of(end / 100)), 0.0), latest)

    draw_colors(slot, end, (left, corner.y, left + width, bottom))
    if imgui.invisible_button(f"##bar of {slot.name}", (width + _STOP_WIDTH, _BAR_HEIGHT)):
        added, index = value_edits.with_key_added(slot.value, time_at(imgui.get_mouse_pos().x))
        if slot.part("keys").set(added):
            state.selected_keys[slot.path] = index
    widgets.tooltip("Click to add a stop.")
    is_clicked, selected = False, state.selected_keys.get(slot.path, 0)
    for index, (time, color) in enumerate(keys):
        x = left + width * max(time, 0) / end
        imgui.set_cursor_screen_pos((min(x, left + width) - _STOP_WIDTH / 2, bottom))
        is_released = imgui.invisible_button(
            f"##stop {index} of {slot.name}", (_STOP_WIDTH, _STOP_HEIGHT)
        )
        is_clicked |= is_released and imgui.get_mouse_drag_delta(0, 3).x == 0
        _draw_stop(
            min(x, left + width), bottom, color, index == selected or imgui.is_item_hovered()
        )
        if imgui.is_item_active():
            state.selected_keys[slot.path], state.held = index, (slot.path, end)
            moved = value_edits.with_key_moved(keys, index, time_at(imgui.get_mouse_pos().x), color)
            if imgui.is_mouse_dragging(0, 3) and moved != keys:
                slot.part("keys").set(moved, drag=True)
        elif imgui.is_item_clicked(1) and len(keys) > 1:
            slot.part("keys").set(value_edits.without(keys, index))
        else:
            widgets.tooltip(
                "Click to pick its colour, drag to move it, or right-click to remove it."
            )
    return is_clicked


def _bands(gradient: Any, end: float) -> list[tuple[float, int]]:
    """Shares of the bar's width, and the colours there, as the simulation blends them."""
    corners = key_rows(gradient)
    if len(corners) > _MAX_BANDS:
        corners = tuple((t, *value_at(corners, t)) for t in np.linspace(0, end, _MAX_BANDS))
    return [
        (max(time / end, 0), imgui.IM_COL32(*(round(min(max(each, 0), 255)) for each in color)))
        for time, *color in ((0, *corners[0][1:]), *corners, (end, *corners[-1][1:]))
    ]


def _draw_stop(x: float, top: float, color: tuple[int, ...], is_lit: bool) -> None:
    canvas, half = imgui.get_window_draw_list(), _STOP_WIDTH / 2
    edge, x = theme.packed(theme.BRIGHT if is_lit else theme.DIM), round(x)
    canvas.add_triangle_filled((x, top - 1), (x + half - 1, top + 6), (x - half + 1, top + 6), edge)
    canvas.add_rect_filled((x - half, top + 5), (x + half, top + _STOP_HEIGHT), edge, 3)
    inner = (x - half + 2, top + 7), (x + half - 2, top + _STOP_HEIGHT - 2)
    canvas.add_rect_filled(*inner, imgui.IM_COL32(color[0], color[1], color[2], 255), 2)
