"""The inspector's columns: a label, a value, and one small button at the right."""

from collections.abc import Iterator, Sequence
from typing import Any

from imgui_bundle import imgui

from tuftfx.editor import theme, widgets
from tuftfx.editor.inspector.slots import InspectorState
from tuftfx.formats.problems import Place

GAP, BUTTON, INDENT = 3, 22, 9
_MARGIN = 12  # for the scroll bar, whether or not there is one, so that nothing shifts
_LONG_LIST = 32


def right_edge() -> float:
    return imgui.get_window_width() - _MARGIN


def full_width() -> float:
    """From the cursor to the right edge."""
    return right_edge() - imgui.get_cursor_pos_x()


def value_width() -> float:
    """From the cursor to the column of buttons."""
    return full_width() - BUTTON - GAP


def to_value(*, is_same_line: bool = True) -> None:
    """Move the cursor to the column of values."""
    if is_same_line:
        imgui.same_line()
    imgui.set_cursor_pos_x(_value_x())


def to_button(nth_from_right: int = 0) -> None:
    """Move the cursor along the line to the column of buttons, or to one before it."""
    imgui.same_line(right_edge() - BUTTON * (nth_from_right + 1))


def label_width() -> float:
    return max(_value_x() - imgui.get_cursor_pos_x() - GAP, 1)


def label(text: str, color: str = theme.MUTED) -> None:
    """Begin a row. The label is an item, so it can have a tooltip."""
    imgui.invisible_button(text, (label_width(), imgui.get_frame_height()))
    text_over_item(text, color)


def text_over_item(text: str, color: str, left: float = 0, right: float = 0) -> None:
    """Write on the last item, between margins. What does not fit ends in an ellipsis."""
    low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    start, end = (low.x + left, (low.y + high.y - theme.FONT_SIZE) // 2), high.x - right
    imgui.push_style_color(imgui.Col_.text, theme.packed(color))
    imgui.internal.render_text_ellipsis(
        imgui.get_window_draw_list(), start, (end, high.y), end, text, imgui.calc_text_size(text)
    )
    imgui.pop_style_color()


def flat_button(text: str, name: str, color: str = theme.DIM, width: float = BUTTON) -> bool:
    """A button with no background until it is pointed at. A width of 0 fits its text."""
    imgui.push_style_color(imgui.Col_.button, 0)
    imgui.push_style_color(imgui.Col_.text, theme.packed(color))
    imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 0 if width else GAP)
    is_pressed = imgui.button(f"{text}###{name}", (width, 0))
    imgui.pop_style_var()
    imgui.pop_style_color(2)
    return is_pressed


def add_button(text: str, name: str) -> bool:
    return flat_button(f"{theme.icon('plus')} {text}", f"add {name}", width=0)


def remove_button(name: str, nth_from_right: int = 0) -> bool:
    """The button at the end of a row that removes it from its list."""
    to_button(nth_from_right)
    is_pressed = flat_button(theme.icon("xmark"), f"remove {name}")
    widgets.tooltip("Remove")
    return is_pressed


def shares(width: float, count: int) -> Iterator[tuple[int, float]]:
    """The index and the width of each of some items that stand side by side."""
    each = (width - GAP * (count - 1)) / count
    for index in range(count):
        if index:
            imgui.same_line(spacing=GAP)
        yield index, int(each * (index + 1)) - int(each * index)


def wrap_for(width: float) -> None:
    """Stay on the last item's line, if an item this wide fits there."""
    if imgui.get_item_rect_max().x - imgui.get_window_pos().x + GAP + width <= right_edge():
        imgui.same_line(spacing=GAP)


def listed(state: InspectorState, path: Place, items: Sequence[Any]) -> Iterator[int]:
    """The indices to draw of a list. A long one ends in a button that shows the rest."""
    is_cut = len(items) > _LONG_LIST and (*path, "all") not in state.unfolded
    yield from range(_LONG_LIST if is_cut else len(items))
    if is_cut and flat_button(f"Show all {len(items)}", f"all of {path[-1]}", width=0):
        state.toggle((*path, "all"))


def scroll_to_unfolded(state: InspectorState, path: Place, top: float) -> None:
    """Bring into view what lies from `top` to the cursor, if the user has just unfolded it."""
    if state.just_toggled == path and path in state.unfolded:
        state.just_toggled = ()
        wanted = min(top, imgui.get_cursor_pos_y() + 2 * GAP - imgui.get_window_height())
        imgui.set_scroll_y(max(wanted, imgui.get_scroll_y()))


def error_of(state: InspectorState, path: Place) -> None:
    """Show why the last edit was refused, if it was of this field."""
    if state.error and state.error.path == path:
        subject, _, reason = str(state.error).partition(": ")
        message = reason if subject.endswith(f".{path[-1]}") and reason else str(state.error)
        note(f"{theme.icon('circle-exclamation')} {theme.literal(message)}", theme.ALARM)


def note(text: str, color: str = theme.DIM) -> None:
    imgui.push_text_wrap_pos(right_edge())
    imgui.text_colored(theme.rgba(color), text)
    imgui.pop_text_wrap_pos()


def checkerboard(low: tuple[float, float], high: tuple[float, float]) -> None:
    """The background against which transparency shows."""
    imgui.internal.render_color_rect_with_alpha_checkerboard(
        imgui.get_window_draw_list(), low, high, theme.packed(theme.BACKGROUND, 0.6), 1, 6, (0, 0)
    )


def _value_x() -> float:
    return round(min(0.37 * imgui.get_window_width(), 190))
