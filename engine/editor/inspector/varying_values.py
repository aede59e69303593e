"""Draws a value in any of its forms: constant, range, choice, curve, gradient or driven."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

from imgui_bundle import imgui

from tuftfx.components.base.attributes import Attribute
from tuftfx.components.curves import Curve, Gradient, curves_in, multiplier_of
from tuftfx.components.shapes import BUILT_IN_SOURCES
from tuftfx.components.variation import Between, Choice, Driven, Vary, with_options
from tuftfx.editing import forms, value_edits
from tuftfx.editing.fields import field_of, is_in_use
from tuftfx.editing.starters import usual_size
from tuftfx.editor import theme, widgets
from tuftfx.editor.inspector import curve_graph, gradient_bar, plain_values, rows
from tuftfx.editor.inspector.field_menu import begin_field
from tuftfx.editor.inspector.plain_values import draw_number, draw_plain
from tuftfx.editor.inspector.slots import Slot

_WEIGHT_WIDTH = 38
_NO_LIMIT = 1e9


def draw_value(slot: Slot, width: float) -> None:
    """Finish the row that has been begun, and add any rows that the value needs below it."""
    value, field = slot.value, slot.field
    if isinstance(value, Curve | Gradient):
        if _draw_thumbnail(slot, width):
            _draw_keys(slot, ())
            _draw_multiplier(slot)
    elif isinstance(value, Driven):
        _draw_driven(slot, width)
    elif isinstance(value, Choice):
        _draw_choice(slot)
    elif isinstance(value, Between):
        _draw_two(slot, width, ("low", "high"), ("From", "To"))
    elif isinstance(value, Vary):
        _draw_two(slot, width, ("mean", "variance"), ("Mean", "Plus or minus"))
    elif forms.form_of(field, value) == "range":
        _draw_range(slot, width)
    elif (
        isinstance(value, float) and getattr(field.check, "plus_or_minus", False) and not slot.keys
    ):
        draw_number(slot, width, prefix="±", limits=(0, field.high))
    else:
        draw_plain(slot, width)


def _draw_own_field(slot: Slot) -> None:
    begin_field(slot, is_used=is_in_use(slot.field, slot.value))
    draw_value(slot, rows.value_width())


def _draw_range(slot: Slot, width: float) -> None:
    """Either end pushes the other along, so that they stay in order."""
    low, high = slot.value
    puts = (lambda new: (new, max(new, high)), lambda new: (min(new, low), new))
    for index, share in rows.shares(width, 2):
        draw_number(slot.view(index, slot.value[index], puts[index]), share)


def _draw_two(slot: Slot, width: float, keys: tuple[str, str], labels: tuple[str, str]) -> None:
    parts, curves = [slot.part(key) for key in keys], curves_in(slot.value)
    is_vary = isinstance(slot.value, Vary)
    if isinstance(parts[0].value, float) and not curves:
        for index, share in rows.shares(width, 2):
            draw_number(parts[index], share, prefix="±" * (is_vary and index == 1))
        return
    if slot.field.kind == "color" and not curves and not is_vary:
        for index, share in rows.shares(width, 2):
            draw_plain(parts[index], share)
        return
    imgui.align_text_to_frame_padding()
    imgui.text_disabled("at random")
    imgui.indent(rows.INDENT)
    for part, label in zip(parts, labels, strict=True):
        rows.label(label, theme.DIM)
        rows.to_value()
        if _draw_option(part, rows.value_width()):
            _draw_keys(part, curves)
    imgui.unindent(rows.INDENT)
    _draw_multiplier(slot)


def _draw_choice(slot: Slot) -> None:
    choice, state = slot.value, slot.state
    if rows.add_button("Add an option", slot.name):
        slot.make(lambda: value_edits.with_option_added(choice))
    weights, options = value_edits.weights_of(choice), slot.part("options")
    weight_slot = slot.view("weights", weights, lambda new: choice.replace(weights=new))
    imgui.indent(rows.INDENT)
    for index in rows.listed(state, slot.path, weights):
        part, room = options.part(index), rows.label_width()
        imgui.align_text_to_frame_padding()
        imgui.text_disabled(f"{weights[index] / sum(weights):.0%}")
        imgui.same_line(imgui.get_cursor_pos_x() + room - _WEIGHT_WIDTH)
        draw_number(weight_slot.part(index), _WEIGHT_WIDTH, unit="", limits=(0, None), step=0.1)
        widgets.tooltip("Its weight: how often it is chosen, beside the others.")
        rows.to_value()
        is_open = _draw_option(part, rows.value_width())
        if len(weights) > 1 and rows.remove_button(part.name):
            slot.make(functools.partial(value_edits.without_option, choice, index))
        if is_open:
            _draw_keys(part, curves_in(choice))
    imgui.unindent(rows.INDENT)
    _draw_multiplier(slot)


def _draw_option(slot: Slot, width: float) -> bool:
    """One line of a choice or a range. Returns whether it is a curve that is open."""
    if isinstance(slot.value, Curve | Gradient):
        return _draw_thumbnail(slot, width)
    draw_plain(slot, width)
    return False


def _draw_multiplier(slot: Slot) -> None:
    """The `scale` or `tint` of a value's curves. One that they share is changed in them all."""
    value = slot.value
    if not (curves := curves_in(value)) or len(set(map(multiplier_of, curves))) > 1:
        return
    kind = type(curves[0])
    name = "scale" if kind is Curve else "tint"

    def put(new: Any) -> Any:
        return with_options(value, lambda v: v.replace(**{name: new}) if type(v) is kind else v)

    field = field_of(kind, name)
    if "range" not in slot.field.forms:  # a rate has no particle to vary by
        field = dataclasses.replace(field, forms=("constant",))
    imgui.indent(rows.INDENT)
    _draw_own_field(slot.view(name, multiplier_of(curves[0]), put, field))
    imgui.unindent(rows.INDENT)


def _draw_driven(slot: Slot, width: float) -> None:
    driven, state = slot.value, slot.state
    top_speed = round(3 * usual_size(slot.field, state.dims, "units/s"))
    source = slot.view(
        "source", driven.source, lambda s: value_edits.with_source(driven, s, top_speed)
    )
    plain_values.draw_options(source, width, ("time", "speed", *BUILT_IN_SOURCES))
    widgets.tooltip("What it follows.")
    if value_edits.has_plain_keys(driven):
        _draw_keys(slot, ())
        return
    keys = slot.part("keys")
    imgui.indent(rows.INDENT)
    for index in rows.listed(state, slot.path, driven.keys):
        _draw_key_time(slot, index, rows.label_width())
        if rows.remove_button(f"{keys.name}.{index}"):
            keys.set(value_edits.without(driven.keys, index))
        rows.to_value()
        draw_value(keys.part(index).part(1), rows.value_width())
    if driven.keys and rows.add_button("Add a key", slot.name):
        keys.set((*driven.keys, (driven.keys[-1][0] + 1, driven.keys[-1][1])))
    imgui.unindent(rows.INDENT)


def _time_axis(slot: Slot) -> tuple[float, float]:
    """The time at which a curve's picture ends, and the latest that a key can have."""
    is_over_life = isinstance(slot.field.check, Attribute) and not isinstance(slot.value, Driven)
    return max(slot.value.keys[-1][0], 1.0), 1.0 if is_over_life else _NO_LIMIT


def _draw_thumbnail(slot: Slot, width: float) -> bool:
    """A small picture of a curve or a gradient, which opens it. Returns whether it is open."""
    imgui.push_style_color(imgui.Col_.button, theme.packed(theme.FIELD))
    if imgui.button(f"##{slot.name}", (width, 0)):
        slot.state.toggle(slot.path)
    imgui.pop_style_color()
    is_open = slot.path in slot.state.unfolded
    if imgui.is_item_visible():
        (left, top), (right, bottom) = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        end, _ = _time_axis(slot)
        if isinstance(slot.value, Gradient):
            gradient_bar.draw_colors(slot, end, (left + 2, top + 2, right - 20, bottom - 2))
        else:
            curve_graph.draw_sparkline(slot, end, (left + 5, top + 4, right - 22, bottom - 4))
        rows.text_over_item(theme.icon("angle-up" if is_open else "pen"), theme.DIM, width - 16)
    return is_open


def _draw_keys(slot: Slot, curves: Sequence[Any]) -> None:
    """The graph or the bar, with the selected key's numbers and the easing below it."""
    state, keyed, (end, latest) = slot.state, slot.value, _time_axis(slot)
    has_colors, wants_picker = slot.field.kind == "color", False
    top = imgui.get_cursor_pos_y() - imgui.get_frame_height_with_spacing()
    index, keys = min(state.selected_keys.get(slot.path, 0), len(keyed.keys) - 1), slot.part("keys")
    state.selected_keys[slot.path] = index
    imgui.indent(rows.INDENT)
    if has_colors:
        wants_picker = gradient_bar.draw_bar(slot, end, latest)
    else:
        curve_graph.draw_graph(slot, end, latest, [each for each in curves if each is not keyed])
    rows.label(f"{'Stop' if has_colors else 'Key'} {index + 1} of {len(keyed.keys)}", theme.DIM)
    widgets.tooltip("The time and the value of the one that is selected.")
    if len(keyed.keys) > 1 and rows.remove_button(keys.name):
        keys.set(value_edits.without(keyed.keys, index))
    rows.to_value()
    for nth, share in rows.shares(rows.value_width() - rows.BUTTON, 2):
        if nth == 0:
            _draw_key_time(slot, index, share)
        elif has_colors:
            plain_values.draw_color(keys.part(index).part(1), share, opens=wants_picker)
        else:
            draw_number(keys.part(index).part(1), share)
    rows.to_button(1)
    if rows.flat_button(theme.icon("plus"), f"add {keys.name}"):
        added, index = value_edits.with_key_added(keyed, value_edits.widest_gap(keyed.keys, end))
        if keys.set(added):
            state.selected_keys[slot.path] = index
    widgets.tooltip("Add one")
    _draw_own_field(slot.own_field("ease"))
    rows.scroll_to_unfolded(state, slot.path, top)
    imgui.unindent(rows.INDENT)


def _draw_key_time(slot: Slot, index: int, width: float) -> None:
    keys, (end, latest) = slot.value.keys, _time_axis(slot)
    time, value = keys[index]
    own = slot.part("keys").view(
        f"{index}.0", time, lambda new: value_edits.with_key_moved(keys, index, new, value)
    )
    is_seconds = latest > 1 and not isinstance(slot.value, Driven)
    draw_number(
        own, width, prefix="at ", unit=" s" * is_seconds, limits=(0, latest), step=end / 100
    )
