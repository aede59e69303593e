"""The graph on which a curve's keys are dragged, and the small picture that stands for it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from imgui_bundle import imgui, implot
from numpy.typing import NDArray

from tuftfx.components.curves import key_rows
from tuftfx.editing import value_edits
from tuftfx.editing.drag_steps import decimals_of
from tuftfx.editing.starters import usual_size
from tuftfx.editor import theme
from tuftfx.editor.inspector import rows
from tuftfx.editor.inspector.slots import Slot

_HEIGHT = 132
_PLOT = implot.Flags_.canvas_only | implot.Flags_.no_inputs | implot.Flags_.no_frame
_AXIS = implot.AxisFlags_.no_tick_marks | implot.AxisFlags_.no_highlight
_HINT = "Drag a key. Double-click to add one, or right-click to remove."


def draw_sparkline(slot: Slot, end: float, box: tuple[float, float, float, float]) -> None:
    """Draw a curve within (left, top, right, bottom)."""
    left, top, right, bottom = box

    def points() -> list[Any]:
        times, values = _corners(slot.value, end)
        low, high = min(values.min(), 0), max(values.max(), 0)
        xs = np.interp(times, (times[0], end), (0, right - left))
        ys = np.interp(values, (low, high if high > low else 1), (bottom - top, 0))
        return list(zip(xs.tolist(), ys.tolist(), strict=True))

    line = slot.state.cached(("sparkline", slot.path, right - left), points)
    imgui.get_window_draw_list().add_polyline(
        [(left + x, top + y) for x, y in line], theme.packed(theme.ACCENT), 1.5, 0
    )


def draw_graph(slot: Slot, end: float, latest: float, others: Sequence[Any]) -> None:
    """Edit a curve whose time axis runs to `end`, and whose keys can go as far as `latest`.

    `others` are the curves that it is chosen among or blended with, which show faintly.
    """
    state, curve, size = slot.state, slot.value, (rows.full_width(), _HEIGHT)
    if not imgui.is_rect_visible(size):
        imgui.dummy(size)
        return
    lines = [_corners(each, end) for each in (curve, *others)]
    # The axes hold still in a drag, or the key would run away from the pointer.
    limits = state.while_held(slot.path, (end, *_value_range(slot, lines)))
    end, low, high = limits
    implot.push_style_var(implot.StyleVar_.plot_padding, (0, 2))
    implot.push_style_color(implot.Col_.plot_bg, theme.packed(theme.BACKGROUND))
    implot.push_style_color(implot.Col_.plot_border, theme.packed(theme.FIELD))
    implot.push_style_color(implot.Col_.axis_text, theme.packed(theme.DIM))
    implot.push_style_color(implot.Col_.axis_grid, theme.packed(theme.RAISED))
    imgui.push_font(None, theme.FONT_SIZE - 3)
    pointer, is_on_key = None, False
    if implot.begin_plot(f"##graph of {slot.name}", size, _PLOT):
        implot.setup_axes("", "", _AXIS, _AXIS)
        margin = 0.1 * (high - low)
        implot.setup_axes_limits(
            -0.04 * end, 1.04 * end, low - margin, high + margin, implot.Cond_.always
        )
        implot.setup_axis_ticks(implot.ImAxis_.x1, 0, end, 5)
        implot.setup_axis_ticks(implot.ImAxis_.y1, low, high, 3)
        _plot_lines(lines)
        is_on_key = _drag_keys(slot, limits, latest)
        pointer = implot.get_plot_mouse_pos()
        implot.end_plot()
    imgui.pop_font()
    implot.pop_style_color(4)
    implot.pop_style_var()
    if pointer is not None and not is_on_key and imgui.is_item_hovered():
        if imgui.is_mouse_double_clicked(0):
            key = _snapped(slot, pointer.x, pointer.y, limits, latest)
            keys, index = value_edits.with_key_added(curve, *key)
            if slot.part("keys").set(keys):
                state.selected_keys[slot.path] = index
        _draw_hint()


def _draw_hint() -> None:
    """Say how to edit the last graph, just above it, where that hides no key."""
    if imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip):
        corner = imgui.get_item_rect_max().x, imgui.get_item_rect_min().y
        imgui.set_next_window_pos(corner, imgui.Cond_.always, (1, 1))
        imgui.set_tooltip(_HINT)


def _corners(curve: Any, end: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """The times and values of the very lines that the simulation follows."""
    corners = key_rows(curve)
    first, last = corners[0], corners[-1]
    times, values = np.array(
        [(min(first[0], 0), first[1]), *corners, (max(last[0], end), last[1])]
    ).T
    return np.ascontiguousarray(times), np.ascontiguousarray(values)


def _value_range(slot: Slot, lines: list[tuple[NDArray[Any], NDArray[Any]]]) -> tuple[float, float]:
    """Round numbers that take in zero and every line."""
    low = min(0.0, *(float(values.min()) for _, values in lines))
    high = max(0.0, *(float(values.max()) for _, values in lines))
    if low == high:
        usual = usual_size(slot.field, slot.state.dims)
        low, high = 0 if slot.field.low is not None else -usual, usual
    step = 10.0 ** np.floor(np.log10((high - low) / 2))
    return step * np.floor(low / step + 1e-9), step * np.ceil(high / step - 1e-9)


def _plot_lines(lines: list[tuple[NDArray[Any], NDArray[Any]]]) -> None:
    accent = theme.rgba(theme.ACCENT)
    for index, line in enumerate(lines[1:]):
        implot.plot_line(f"##other {index}", *line, implot.Spec(line_color=theme.rgba(theme.DIM)))
    implot.plot_shaded("##area", *lines[0], 0.0, implot.Spec(fill_color=accent, fill_alpha=0.1))
    implot.plot_line("##line", *lines[0], implot.Spec(line_color=accent, line_weight=2))


def _drag_keys(slot: Slot, limits: tuple[float, float, float], latest: float) -> bool:
    """Returns whether the pointer is on a key."""
    state, keys, is_on_key = slot.state, slot.value.keys, False
    for index, (time, value) in enumerate(keys):
        is_selected = index == state.selected_keys.get(slot.path, 0)
        color = theme.rgba(theme.BRIGHT if is_selected else theme.ACCENT)
        is_moved, time, value, _, is_hovered, is_held = implot.drag_point(
            index, time, value, color, 5.5, implot.DragToolFlags_.no_fit, False, False, False
        )
        is_on_key |= bool(is_hovered or is_held)
        if is_held:
            state.selected_keys[slot.path], state.held = index, (slot.path, limits)
        if is_moved:
            moved = value_edits.with_key_moved(
                keys, index, *_snapped(slot, time, value, limits, latest)
            )
            if moved != keys:
                slot.part("keys").set(moved, drag=True)
        elif is_hovered and imgui.is_mouse_clicked(1) and len(keys) > 1:
            slot.part("keys").set(value_edits.without(keys, index))
    return is_on_key


def _snapped(
    slot: Slot, time: float, value: float, limits: tuple[float, float, float], latest: float
) -> tuple[float, float]:
    """A point of the graph as a key: within the field's limits, and with no needless digits."""
    (end, low, high), field = limits, slot.field
    time = min(max(round(time, decimals_of(end / 100)), 0.0), latest)
    value = round(value, decimals_of((high - low) / 50)) + 0.0
    value = value if field.low is None else max(value, field.low)
    return time, value if field.high is None else min(value, field.high)
