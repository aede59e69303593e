"""A field's label, and its menu, which switches its form or resets it."""

from imgui_bundle import imgui

from tuftfx.components.base.attributes import Attribute
from tuftfx.editing import forms, value_edits
from tuftfx.editing.fields import FieldInfo, is_in_use
from tuftfx.editor import theme, widgets
from tuftfx.editor.inspector import rows
from tuftfx.editor.inspector.slots import Slot

_ICON_ROOM = " " * 7
_FORMS = {
    "constant": ("minus", "Constant", "One value."),
    "range": ("left-right", "Range", "A random value between two."),
    "choice": ("dice", "Choice", "One of several values, at random."),
    "curve": ("chart-line", "Curve", "Changes over time."),
    "curve_range": ("chart-area", "Between two curves", "Each particle has its own blend of them."),
    "curve_choice": ("shuffle", "Choice of curves", "Each particle follows one, at random."),
    "driven": ("gauge-high", "Driven", "Follows the emitter's time, or the particle's speed."),
}
"""The icon, the label and the meaning of each form."""


def begin_field(slot: Slot, *, is_used: bool, has_button: bool = True) -> None:
    """Draw a field's label and its menu, and leave the cursor where its value goes.

    A right click on the label opens the menu too.
    """
    field, popup = slot.field, f"menu of {slot.name}"
    rows.label(field.label, theme.BRIGHT if is_used else theme.DIM)
    if imgui.is_item_hovered():
        widgets.tooltip(_help(field))
        if imgui.is_mouse_released(1):
            imgui.open_popup(popup)
    has_forms = len(field.forms) > 1
    if has_button:
        rows.to_button()
        form = forms.form_of(field, slot.value) if has_forms else None
        is_varying, symbol = form not in (None, "constant"), "ellipsis-vertical"
        if has_forms:
            symbol = _FORMS[form][0] if form and is_varying else "caret-down"
        color = theme.ACCENT if is_varying else theme.DIM
        if rows.flat_button(theme.icon(symbol), popup, color):
            imgui.open_popup(popup)
        widgets.tooltip("Make it vary, or reset it" if has_forms else "")
    if imgui.begin_popup(popup):
        imgui.push_style_var_y(imgui.StyleVar_.item_spacing, 8)
        _draw_menu(slot)
        imgui.pop_style_var()
        imgui.end_popup()
    rows.to_value()


def _help(field: FieldInfo) -> str:
    facts = [f"Unit: {field.unit.replace('units', 'world units')}"] if field.unit else []
    if field.kind in ("number", "integer") and field.low is not None:
        has_top = field.high is not None and field.high < 1e6
        low = f"{field.low:g}"
        facts.append(f"From {low} to {field.high:g}" if has_top else f"At least {low}")
    if isinstance(field.default, float | int | str):
        facts.append(f"Default: {field.default!r}".removesuffix(".0"))
    if isinstance(field.check, Attribute) and field.check.plus_or_minus:
        facts.append("One number means plus or minus it")
    return "\n".join(filter(None, (field.name, field.doc, ". ".join(facts))))


def _draw_menu(slot: Slot) -> None:
    field, state, document = slot.field, slot.state, slot.state.document
    current = forms.form_of(field, slot.value)
    for form in field.forms if len(field.forms) > 1 else ():
        symbol, label, meaning = _FORMS[form]
        if field.kind == "color":
            label = label.replace("Curve", "Gradient").replace("curve", "gradient")
        if _menu_item(symbol, label, is_ticked=form == current) and form != current:
            _switch(slot, form)
        widgets.tooltip(meaning)
    others = {}
    if not slot.keys and document.has(slot.root):
        holder = document.get(slot.root[:-1])
        others = state.cached(
            ("types", slot.root), lambda: value_edits.other_types(holder, field, state.dims)
        )
    for label, value in others.items():
        if _menu_item("repeat", label):
            slot.set(value)
    if len(field.forms) > 1 or others:
        imgui.separator()
    can_reset = not field.is_required and is_in_use(field, slot.value)
    if _menu_item("rotate-left", "Reset", is_enabled=can_reset):
        if slot.keys:
            slot.set(field.default)
        else:
            state.attempt(slot.root, lambda: document.reset(slot.root))


def _menu_item(
    symbol: str, label: str, *, is_ticked: bool = False, is_enabled: bool = True
) -> bool:
    is_chosen = imgui.menu_item_simple(f"{_ICON_ROOM}{label}", None, is_ticked, is_enabled)
    rows.text_over_item(theme.icon(symbol), theme.ACCENT if is_ticked else theme.DIM, 3)
    return is_chosen


def _switch(slot: Slot, form: str) -> None:
    state = slot.state
    if slot.keys:
        slot.make(lambda: forms.convert(slot.field, slot.value, form, state.dims))
    else:
        state.attempt(slot.root, lambda: forms.set_form(state.document, slot.root, form))
    state.just_toggled = slot.path
    state.unfolded |= {slot.path, (*slot.path, "low"), (*slot.path, "options", 0)}
