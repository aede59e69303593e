"""Draws an object's fields under their headings, and the objects and lists inside them."""

import functools
from collections.abc import Sequence
from typing import Any

from imgui_bundle import imgui

from tuftfx.components.base.data import Data
from tuftfx.components.looks import Sprite
from tuftfx.editing import field_layout, starters, value_edits
from tuftfx.editing.field_layout import FieldGroup
from tuftfx.editing.fields import FieldInfo, class_label, summary_of
from tuftfx.editor import theme, widgets
from tuftfx.editor.inspector import filters, rows, texture_picker
from tuftfx.editor.inspector.field_menu import begin_field
from tuftfx.editor.inspector.plain_values import begin_combo
from tuftfx.editor.inspector.slots import InspectorState, Slot
from tuftfx.editor.inspector.varying_values import draw_value
from tuftfx.formats.problems import Place

_HEADING_HEIGHT, _HEADING_FONT = 19, 12
_STARTABLE: dict[Any, list[type[Data]]] = {}


def draw_section(state: InspectorState, path: Place, holder: Data) -> bool:
    """One of the objects that are selected. Returns False if a search finds nothing in it."""
    groups = _groups(state, path, holder, state.search, is_nested=False)
    if state.search and not groups:
        return False
    if not _draw_title(state, path, holder, groups):
        return True
    unused = []
    for group in groups:
        if not _shown(state, path, group):
            unused += [group] * bool(group.heading)
            continue
        top = imgui.get_cursor_pos_y()
        if group.heading:
            _draw_heading(state, path, group)
        _draw_fields(state, path, holder, group, state.search)
        rows.scroll_to_unfolded(state, (*path, group.heading), top)
    _draw_unused(state, path, unused)
    return True


def _groups(
    state: InspectorState, path: Place, holder: Data, search: str, *, is_nested: bool
) -> list[FieldGroup]:
    make = functools.partial(field_layout.field_groups_of, holder, search, is_nested=is_nested)
    groups: list[FieldGroup] = state.cached(("groups", path, search, is_nested), make)
    return groups


def _shown(state: InspectorState, path: Place, group: FieldGroup) -> list[FieldInfo]:
    if (*path, group.heading) in state.unfolded:
        return group.fields
    return [f for f in group.fields if f in group.prominent or (*path, f.name) in state.edited]


def _fold(state: InspectorState, path: Place, group: FieldGroup) -> None:
    state.toggle((*path, group.heading))
    state.edited -= {(*path, field.name) for field in group.fields}


def _folded_labels(state: InspectorState, path: Place, group: FieldGroup) -> list[str]:
    shown = _shown(state, path, group)
    return [field.label for field in group.fields if field not in shown]


def _draw_title(state: InspectorState, path: Place, holder: Data, groups: list[FieldGroup]) -> bool:
    """Returns whether its fields are to be drawn. A click on it hides them, or shows more."""
    title = class_label(type(holder))
    name = state.cached(("name", path), lambda: state.document.name_at(path))
    imgui.invisible_button(f"##{title}", (rows.full_width(), imgui.get_frame_height() + 2))
    (left, top), (right, bottom) = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    imgui.get_window_draw_list().add_rect_filled(
        (left - 5, top), (right, bottom), theme.packed(theme.RAISED), 4
    )
    imgui.push_font(theme.bold_font(), theme.FONT_SIZE)
    rows.text_over_item(title, theme.BRIGHT)
    after = imgui.calc_text_size(title).x + 8
    imgui.pop_font()
    if name:
        rows.text_over_item(theme.literal(name), theme.MUTED, after, 70)
    if len(groups) == 1 and not groups[0].heading and _draw_more(state, path, groups[0]):
        return True
    # By its class, so that it stays closed as the user goes from one emitter to the next.
    is_closed = title in state.closed and not state.search
    arrow = theme.icon("angle-down" if is_closed else "angle-up")
    rows.text_over_item(arrow, theme.DIM, right - left - 18)
    if imgui.is_item_clicked():
        state.closed ^= {title}
    shared = "\nIt has a name, so a change reaches all that use it." if name else ""
    widgets.tooltip(summary_of(type(holder)) + shared if imgui.is_item_hovered() else "")
    return not is_closed


def _draw_heading(state: InspectorState, path: Place, group: FieldGroup) -> None:
    imgui.invisible_button(f"##{group.heading} fields", (rows.full_width(), _HEADING_HEIGHT))
    (left, top), canvas = imgui.get_item_rect_min(), imgui.get_window_draw_list()
    text, color = group.heading.upper(), theme.packed(theme.HANDLE, 0.85)
    canvas.add_text(theme.bold_font(), _HEADING_FONT, (left, top + 5), color, text)
    _draw_more(state, path, group)


def _draw_more(state: InspectorState, path: Place, group: FieldGroup) -> bool:
    """Make the last item fold and unfold a group. Returns False if there is nothing to fold."""
    if len(group.prominent) == len(group.fields):
        return False
    hidden, is_hovered = _folded_labels(state, path, group), imgui.is_item_hovered()
    if not hidden and (*path, group.heading) not in state.unfolded:
        return False
    words = f"{len(hidden)} more" if hidden else "fewer"
    text = f"{words}  {theme.icon('angle-down' if hidden else 'angle-up')}"
    imgui.push_font(None, _HEADING_FONT + 1)
    right, bottom = imgui.get_item_rect_max()
    top = (imgui.get_item_rect_min().y + bottom - _HEADING_FONT) // 2
    color = theme.packed(theme.ACCENT if is_hovered else theme.DIM)
    imgui.get_window_draw_list().add_text(
        (right - 6 - imgui.calc_text_size(text).x, top), color, text
    )
    imgui.pop_font()
    if imgui.is_item_clicked():
        _fold(state, path, group)
    widgets.tooltip(", ".join(hidden))
    return True


def _draw_unused(state: InspectorState, path: Place, groups: list[FieldGroup]) -> None:
    """A small button for each group that has nothing in use."""
    imgui.push_font(None, _HEADING_FONT + 1)
    imgui.push_style_color(imgui.Col_.button, theme.packed(theme.FIELD))
    imgui.push_style_color(imgui.Col_.text, theme.packed(theme.MUTED))
    imgui.push_style_var(imgui.StyleVar_.frame_rounding, 10)
    for index, group in enumerate(groups):
        label = f"+  {group.heading}"
        if index:
            rows.wrap_for(imgui.calc_text_size(label).x + 2 * imgui.get_style().frame_padding.x)
        else:
            imgui.dummy((0, 0))
        if imgui.button(label):
            _fold(state, path, group)
        widgets.tooltip(", ".join(field.label for field in group.fields))
    imgui.pop_style_var()
    imgui.pop_style_color(2)
    imgui.pop_font()
    imgui.dummy((0, 2))


def _draw_fields(
    state: InspectorState, path: Place, holder: Data, group: FieldGroup, search: str
) -> None:
    for field in _shown(state, path, group):
        slot = Slot(state, field, getattr(holder, field.name), (*path, field.name))
        imgui.push_id(field.name)
        _draw_field(slot, holder, search, is_used=field in group.in_use)
        imgui.pop_id()


def _draw_field(slot: Slot, holder: Data, search: str, *, is_used: bool) -> None:
    state, field, value = slot.state, slot.field, slot.value
    if field.kind == "object" and field.is_list:
        _draw_list(slot, search)
        return
    is_object = field_layout.is_object(value)
    begin_field(slot, is_used=is_used, has_button=not is_object)
    width = rows.value_width()
    if is_object:
        _draw_object(slot, width, search)
        return
    if field.kind == "texture":
        texture_picker.draw_texture(slot, width)
    elif classes := filters.filtered_classes(field):
        filters.draw_filter(slot, width, classes)
    elif value is None and field.kind != "text":
        _draw_unset(slot, holder, width)
    else:
        draw_value(slot, width)
    rows.error_of(state, slot.root)
    if field.kind == "texture" and isinstance(holder, Sprite):
        texture_picker.draw_sheet(state, holder)
    elif field.name == "pivot" and field.kind == "pair":
        texture_picker.draw_pivot(slot, holder)


def _draw_unset(slot: Slot, holder: Data, width: float) -> None:
    imgui.push_style_color(imgui.Col_.button, theme.packed(theme.FIELD, 0.5))
    imgui.push_style_color(imgui.Col_.text, theme.packed(theme.DIM))
    imgui.push_style_var_x(imgui.StyleVar_.button_text_align, 0)
    if imgui.button(f"not set###{slot.name}", (width, 0)):
        slot.make(lambda: starters.first_value(holder, slot.field, slot.state.dims))
    imgui.pop_style_var()
    imgui.pop_style_color(2)
    widgets.tooltip("Click to give it a value.")


def _draw_list(slot: Slot, search: str) -> None:
    state, field, items = slot.state, slot.field, slot.value
    classes = _startable(field.classes, state.dims)
    noun = class_label(classes[0]) if len(classes) == 1 else field.label.removesuffix("s")
    for index in rows.listed(state, slot.path, items):
        part = slot.part(index)
        imgui.push_id(index)
        rows.label(f"{noun} {index + 1}" if len(items) > 1 else noun, theme.BRIGHT)
        widgets.tooltip(field.doc)
        if rows.remove_button(part.name):
            slot.set(value_edits.without(items, index))
        rows.to_value()
        _draw_object(part, rows.value_width(), search)
        imgui.pop_id()
    if rows.add_button(f"Add a {noun.lower()}", slot.name):
        if len(classes) == 1:
            slot.make(lambda: (*items, starters.next_item(items, classes[0], state.dims)))
        else:
            imgui.open_popup("add")
    if imgui.begin_popup("add"):
        if kind := _chosen_class(classes, None):
            slot.make(lambda: (*items, starters.starter(kind, state.dims)))
        imgui.end_popup()
    rows.error_of(state, slot.root)


def _draw_object(slot: Slot, width: float, search: str) -> None:
    """Finish a row with the object's class, and put its fields below."""
    state, value, path, first_row = slot.state, slot.value, slot.path, imgui.get_cursor_pos_y()
    search = search if search and field_layout.has_match(value, search) else ""
    groups = _groups(state, path, value, search, is_nested=True)
    folding = [group for group in groups if len(group.prominent) < len(group.fields)]
    shift = bool(slot.keys)  # an item of a list has its remove button in the last column
    classes = _startable(field_layout.classes_for(slot.field, value), state.dims)
    width -= rows.BUTTON * (shift and bool(folding))
    if set(classes) <= {type(value)}:
        imgui.dummy((width, imgui.get_frame_height()))
    else:
        imgui.set_next_item_width(width)
        if begin_combo(slot.name, class_label(type(value))):
            if (kind := _chosen_class(classes, type(value))) and kind is not type(value):
                slot.make(lambda: starters.changed_class(value, kind, state.dims))
            imgui.end_combo()
    if folding:
        hidden = [label for group in folding for label in _folded_labels(state, path, group)]
        rows.to_button(shift)
        text = f"+{len(hidden)}" if hidden else theme.icon("angle-up")
        if rows.flat_button(text, f"more of {slot.name}"):
            for group in folding:
                _fold(state, path, group)
        widgets.tooltip(", ".join(hidden) or "Fold away the unused fields")
    if not slot.keys:
        rows.error_of(state, slot.root)
    x, top = imgui.get_cursor_screen_pos()
    imgui.indent(rows.INDENT)
    for group in groups:
        _draw_fields(state, path, value, group, search)
        rows.scroll_to_unfolded(state, (*path, group.heading), first_row)
    imgui.unindent(rows.INDENT)
    bottom = imgui.get_cursor_screen_pos().y - rows.GAP
    if bottom > top:
        imgui.get_window_draw_list().add_line(
            (x + 1, top), (x + 1, bottom), theme.packed(theme.RAISED)
        )


def _startable(classes: tuple[type[Data], ...], dims: int) -> list[type[Data]]:
    if (classes, dims) not in _STARTABLE:
        _STARTABLE[classes, dims] = [kind for kind in classes if starters.can_start(kind, dims)]
    return _STARTABLE[classes, dims]


def _chosen_class(classes: Sequence[type[Data]], current: Any) -> type[Data] | None:
    chosen = None
    for kind in classes:
        if imgui.selectable(class_label(kind), kind is current)[0]:
            chosen = kind
        widgets.tooltip(summary_of(kind) if imgui.is_item_hovered() else "")
    return chosen
