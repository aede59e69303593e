"""Picks which forces or deflectors act on an effect or on grass."""

import contextlib
import functools
from typing import Any

from imgui_bundle import imgui

from tuftfx.editing.fields import FieldInfo, class_label
from tuftfx.editor import theme
from tuftfx.editor.inspector.plain_values import begin_combo
from tuftfx.editor.inspector.slots import Slot
from tuftfx.formats.scene_toml.type_registry import filter_kinds


@functools.cache
def filtered_classes(field: FieldInfo) -> tuple[type, ...]:
    """The classes that a field can list. There are none unless it is a filter."""
    found = []
    for kind in filter_kinds().values() if field.kind == "other" and field.is_list else ():
        with contextlib.suppress(TypeError, ValueError):
            found += field.check(kind)
    return tuple(found)


def draw_filter(slot: Slot, width: float, classes: tuple[type, ...]) -> None:
    """A list to tick, of the scene's groups and of the classes."""
    listed = slot.value or ()
    imgui.set_next_item_width(width)
    shown = "all" if slot.value is None else ", ".join(map(_label, listed)) or "none"
    if not begin_combo(slot.name, shown):
        return
    for label, value in (("all", None), ("none", ())):
        if imgui.selectable(label, slot.value == value)[0]:
            slot.set(value)
    imgui.separator()
    entities = slot.state.document.get(("entities",)).values()
    groups: list[Any] = [
        getattr(part, "group", None) for each in entities for part in each.values()
        if isinstance(part, classes)
    ]  # fmt: skip
    for item in dict.fromkeys(each for each in (*groups, *classes, *listed) if each is not None):
        if imgui.checkbox(_label(item), item in listed)[0]:
            others = tuple(each for each in listed if each != item)
            slot.set(others if item in listed else (*listed, item))
    imgui.end_combo()


def _label(item: str | type) -> str:
    return f'group "{theme.literal(item)}"' if isinstance(item, str) else class_label(item)
