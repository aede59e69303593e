"""The widgets of single values: numbers, vectors, flags, options, text and colours."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame
from imgui_bundle import imgui

from tuftfx.components.base.errors import abridged
from tuftfx.components.looks import BLEND_FACTORS
from tuftfx.editing.drag_steps import decimals_of, drag_step
from tuftfx.editor import theme, widgets
from tuftfx.editor.inspector import rows
from tuftfx.editor.inspector.slots import Slot
from tuftfx.formats.scene_toml.literals import is_color

_MAX_INT = 2**31 - 1
_MAX_SIDE_BY_SIDE = 4
_PICKER_WIDTH, _PICKER_HEIGHT, _BAR_ROOM = 230, 245, 54
_AXIS_COLORS = ("#f0706a", "#8ed46a", "#6aa8f0")
_PICKER = (
    imgui.ColorEditFlags_.alpha_bar
    | imgui.ColorEditFlags_.no_side_preview
    | imgui.ColorEditFlags_.no_small_preview
    | imgui.ColorEditFlags_.display_rgb
    | imgui.ColorEditFlags_.display_hex
)
_SWATCH = (
    imgui.ColorEditFlags_.alpha_preview_half
    | imgui.ColorEditFlags_.no_tooltip
    | imgui.ColorEditFlags_.no_drag_drop
)


def draw_plain(slot: Slot, width: float) -> None:
    """The widget that suits a value's type, on one line."""
    value, field = slot.value, slot.field
    if isinstance(value, bool):
        if imgui.checkbox(f"##{slot.name}", value)[0]:
            slot.set(not value)
    elif field.kind == "text":
        _draw_text(slot, width)
    elif isinstance(value, str):
        draw_options(slot, width, field.options)
    elif isinstance(value, int | float):
        draw_number(slot, width)
    elif is_color(value) and isinstance(value, tuple):
        draw_color(slot, width)
    elif isinstance(value, pygame.Rect | pygame.FRect):
        draw_plain(slot.view("xywh", tuple(map(float, value)), pygame.FRect), width)
    elif isinstance(value, tuple) and 0 < len(value) <= _MAX_SIDE_BY_SIDE:
        _draw_side_by_side(slot, width)
    else:
        _draw_read_only(slot, width)


def short_unit(unit: str, dims: int) -> str:
    """A unit as it is written after a number. A 2D world's units are its pixels."""
    unit = unit.replace("units", "px" if dims == 2 else "u").replace("^2", "²").replace("1/", "/")
    return unit.replace("degrees", "°") if unit.startswith("degrees") or not unit else f" {unit}"


def draw_number(
    slot: Slot,
    width: float,
    *,
    prefix: str = "",
    unit: str | None = None,
    limits: tuple[float | None, float | None] | None = None,
    step: float | None = None,
) -> None:
    """A number to drag, or to click and type. The options replace what its field declares.

    A drag stops at the limits. A typed number past them goes to the document, for its error.
    """
    value, field, state = slot.value, slot.field, slot.state
    is_whole = isinstance(value, int) or (field.kind == "integer" and step is None)
    if is_whole and abs(value) > _MAX_INT:
        _draw_text(slot, width)
        return
    low, high = limits or (field.low, field.high)
    low, high = -imgui.FLT_MAX if low is None else low, imgui.FLT_MAX if high is None else high
    unit = short_unit(field.unit, state.dims) if unit is None else unit
    if unit and imgui.calc_text_size(f"{prefix}{value:g}{unit}").x > width - 8:
        unit = ""
    held = state.while_held(slot.path, None)
    if held and 0 < low < held and not is_whole:
        low = min(held, value)  # a size must be above zero, and 1e-09 is of no use
    imgui.set_next_item_width(width)
    new: float
    if is_whole:
        low, high = math.ceil(max(low, -_MAX_INT)), int(min(high, _MAX_INT))
        is_changed, new = imgui.drag_int(
            f"##{slot.name}", int(value), held or 1, low, high, f"{prefix}%d{unit}"
        )
    else:
        # ImGui rounds a drag to the format, and offers the formatted text for typing.
        is_dragged = held and imgui.is_mouse_dragging(0, 1)
        fine = 10 if imgui.get_io().key_alt else 1
        digits = f".{decimals_of(held / fine)}f" if is_dragged else "g"
        is_changed, new = imgui.drag_float(
            f"##{slot.name}", value, held or 1, low, high, f"{prefix}%{digits}{unit}"
        )
        new = float(f"{new:.7g}") + 0.0  # without float32's noise, or a negative zero
    if imgui.is_item_activated():
        state.held = slot.path, step or drag_step(field, value, state.dims, is_whole=is_whole)
    if is_changed and new != value:
        slot.set(new, drag=imgui.is_item_active() and imgui.is_mouse_down(0))


def draw_options(slot: Slot, width: float, options: Sequence[str]) -> None:
    imgui.set_next_item_width(width)
    shown = theme.literal(slot.value.replace("_", " "))
    if begin_combo(slot.name, shown):
        for option in options:
            if imgui.selectable(option.replace("_", " "), option == slot.value)[0]:
                slot.set(option)
        imgui.end_combo()


def begin_combo(name: str, shown: str) -> bool:
    """`imgui.begin_combo`, with a quieter arrow. Set the item's width first."""
    flags = imgui.ComboFlags_.no_arrow_button | imgui.ComboFlags_.height_large
    at, width, canvas = (
        imgui.get_cursor_screen_pos(),
        imgui.calc_item_width(),
        imgui.get_window_draw_list(),
    )
    is_open = imgui.begin_combo(f"##{name}", shown, flags)
    if imgui.calc_text_size(shown).x < width - 22:
        x, y = at.x + width - 10, at.y + imgui.get_frame_height() / 2
        canvas.add_triangle_filled(
            (x - 4, y - 2), (x + 4, y - 2), (x, y + 3), theme.packed(theme.DIM)
        )
    return is_open


def draw_color(slot: Slot, width: float, *, opens: bool = False) -> None:
    """A swatch, whose right half shows the alpha. A click, or `opens`, brings up the picker."""
    state, name = slot.state, slot.name
    channels = [each / 255 for each in slot.value]
    size = width, imgui.get_frame_height()
    if imgui.color_button(f"##{name}", imgui.ImVec4(*channels), _SWATCH, size) or opens:
        imgui.open_popup(f"pick {name}")
        _place_picker()
    if width > 130:
        is_light = pygame.Color(slot.value).grayscale().r > 140
        text = "#" + bytes(slot.value[:3]).hex()
        rows.text_over_item(text, theme.BACKGROUND if is_light else theme.BRIGHT, 6)
    if imgui.begin_popup(f"pick {name}"):
        if _as_bytes(state.picked) != slot.value:
            state.picked = channels
        imgui.set_next_item_width(_PICKER_WIDTH)
        imgui.push_item_flag(imgui.ItemFlags_.live_edit_on_input_text, False)  # half a hex code
        is_changed, state.picked = imgui.color_picker4("##picker", state.picked, _PICKER)
        imgui.pop_item_flag()
        if is_changed and _as_bytes(state.picked) != slot.value:
            slot.set(_as_bytes(state.picked), drag=imgui.is_mouse_down(0))
        imgui.end_popup()


def _place_picker() -> None:
    """Below the swatch or, with no room there, high enough to leave a gradient's bar in view."""
    right = imgui.get_window_pos().x + rows.right_edge()
    bottom = imgui.get_item_rect_max().y + rows.GAP
    if bottom + _PICKER_HEIGHT > imgui.get_main_viewport().size.y:
        bottom = max(imgui.get_item_rect_min().y - _BAR_ROOM - _PICKER_HEIGHT, 0)
    imgui.set_next_window_pos((right, bottom), pivot=(1, 0))


def _as_bytes(channels: Sequence[float]) -> tuple[int, ...]:
    return tuple(round(255 * min(max(each, 0), 1)) for each in channels)


def _draw_side_by_side(slot: Slot, width: float) -> None:
    has_axes = len(slot.value) < 4 and isinstance(slot.value[0], int | float)
    for index, share in rows.shares(width, len(slot.value)):
        part = slot.part(index)
        if isinstance(part.value, str):
            draw_options(part, share, tuple(BLEND_FACTORS))
        elif has_axes:
            draw_number(part, share)
            x, y = imgui.get_item_rect_min()
            imgui.get_window_draw_list().add_rect_filled(
                (x, y + 4), (x + 2, y + imgui.get_frame_height() - 4),
                theme.packed(_AXIS_COLORS[index], 0.8),
            )  # fmt: skip
        else:
            draw_plain(part, share)


def _draw_text(slot: Slot, width: float) -> None:
    old = "" if slot.value is None else str(slot.value)
    imgui.set_next_item_width(width)
    imgui.push_item_flag(imgui.ItemFlags_.live_edit_on_input_text, False)
    hint = "not set" if slot.field.is_optional else ""
    is_changed, text = imgui.input_text_with_hint(f"##{slot.name}", hint, old)
    imgui.pop_item_flag()
    if is_changed and text != old:
        slot.set(_parsed(slot, text))


def _parsed(slot: Slot, text: str) -> Any:
    """Typed text as a whole number where the field takes one, as a layer or a seed does."""
    with contextlib.suppress(TypeError, ValueError):
        return slot.field.check(int(text))
    return None if not text and slot.field.is_optional else text


def _draw_read_only(slot: Slot, width: float) -> None:
    value = slot.value
    if isinstance(value, np.ndarray):
        text = f"{' x '.join(map(str, value.shape))} numbers"
    else:
        text = slot.state.cached(("text", slot.path), lambda: theme.literal(abridged(repr(value))))
    imgui.invisible_button(f"##{slot.name}", (width, imgui.get_frame_height()))
    rows.text_over_item(text if text not in ("()", "{}") else "none", theme.DIM, 6)
    widgets.tooltip("Change this in the file. The editor follows each save.")
