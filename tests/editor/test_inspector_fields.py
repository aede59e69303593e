"""The inspector has a widget for every declared field, in each of its forms."""

from typing import Annotated

import numpy as np
import pytest
from imgui_bundle import imgui
from support import ROOT

import tuftfx as fx
from tuftfx.components.base import checks
from tuftfx.components.base.data import Value, described
from tuftfx.editing import field_layout, forms, outline, starters
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.drag_steps import drag_step
from tuftfx.editing.fields import field_of, fields_of
from tuftfx.editing.value_edits import companions
from tuftfx.editor.inspector import objects
from tuftfx.editor.inspector.slots import InspectorState
from tuftfx.formats.scene_toml.type_registry import kinds


class Everything(set):
    """So that every group and every curve counts as unfolded."""

    def __contains__(self, _):
        return True


@pytest.fixture
def labels_of(open_editor):
    """Draws an object with nothing folded, and returns the labels of its widgets."""
    ui = open_editor(SceneDocument.new(), size=(280, 8000))

    def draw(holder, dims=2, search=""):
        state = InspectorState(ui.document, None)
        state.unfolded, state.dims, state.search = Everything(), dims, search
        ui.drawn.clear()
        imgui.new_frame()
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size((280, 8000))
        imgui.begin("fields")
        objects.draw_section(state, ("world",), holder)
        imgui.end()
        imgui.end_frame()
        state.thumbnails.close()
        assert [label for label, area in ui.drawn if area and area[0] + area[2] > 280] == []
        return [label for label, _ in ui.drawn]

    ui.frames()
    return draw


def has_widget(labels, field):
    names = (label.rpartition("#")[2].removeprefix("add ") for label in labels if "##" in label)
    return field.name in (name.partition(".")[0] for name in names)


def examples():
    """One of each public class, from the starters and from the files that must keep opening."""
    points = {"P": [(0, 0, 0)], "N": [(0, 1, 0)]}
    found = {
        type(each): (each, 3) for each in (fx.MatrixCamera(np.eye(4), np.eye(4)), fx.spawn(points))
    }
    for file in sorted((ROOT / "tests" / "kept").glob("*/*.toml")):
        document = SceneDocument.open(file)
        for path in (("scene",), ("world",), *outline.inspected(document, ("entities",))):
            holder = document.get(path)
            for each in (holder, *filter(field_layout.is_object, vars(holder).values())):
                found.setdefault(type(each), (each, document.dims))
        document.close()
    for kind in kinds().values():
        for dims in (2, 3):
            if starters.can_start(kind, dims):
                found[kind] = starters.starter(kind, dims), dims
    return found


def test_every_field_of_every_public_class_draws_in_every_form(labels_of):
    found, count = examples(), 0
    shown_within_others = {fx.Curve, fx.Gradient, fx.Mesh}
    assert set(kinds().values()) - set(found) <= shown_within_others
    for kind, (holder, dims) in found.items():
        labels = labels_of(holder, dims)
        for field in (each for each in fields_of(kind) if not each.in_outline):
            value = getattr(holder, field.name)
            has_fields = field_layout.is_object(value) and field.label in labels
            assert has_fields or has_widget(labels, field), (kind, field.name)
            for form in field.forms if len(field.forms) > 1 else ():
                varied = holder.replace(**{field.name: forms.convert(field, value, form, dims)})
                assert has_widget(labels_of(varied, dims, field.name), field), (field.name, form)
                count += 1
    assert count > 200


@pytest.mark.parametrize(
    ("name", "value", "widget"),
    [
        ("speed", fx.vary(5, 2), "speed.variance"),
        ("color", fx.vary("red", (9, 9, 9)), "color.variance.3"),
        ("velocity", fx.vary((1, 2), 3), "velocity.variance"),
        ("size", fx.choice(3, fx.Curve(1, 2)), "size.options.1.ease"),
        ("size", fx.Curve(4), "size.keys.0.1"),
        ("size", fx.Curve(1, 2, scale=fx.driven("time", 1, 2)), "size.scale.source"),
        ("size", fx.driven("time", (1, 2), (3, 4)), "size.keys.1.1.1"),
        ("size", fx.driven("shot", fx.choice(1, 2)), "size.keys.1.1"),
        ("color", fx.driven("parent_color"), "color.source"),
        ("color", fx.Gradient("red", "blue", ease="out_elastic"), "stop 1 of color"),
        ("look", fx.Sprite(blend=("one", "zero")), "blend.1"),
    ],
)
def test_forms_that_only_a_file_can_give_are_editable_too(labels_of, name, value, widget):
    assert f"##{widget}" in labels_of(fx.Effect(**{name: value}), search=name)


@pytest.mark.parametrize(
    ("holder", "name", "value"),
    [
        (fx.Burst(0, 1), "cycles", 3),
        (fx.Sprite(), "playback", "once"),
        (fx.Sprite(grid=(2, 2)), "texture", ("soft", "star")),
        (fx.EvenRing(life=1), "percent", 50),
        (fx.EvenRing(percent=1), "life", 2),
    ],
)
def test_companions_let_a_field_take_a_value_that_it_would_refuse_alone(holder, name, value):
    with pytest.raises(ValueError, match=type(holder).__name__):
        holder.replace(**{name: value})
    holder.replace(**{name: value}, **companions(holder, name, value))


def test_a_new_field_needs_no_editor_code(labels_of):
    @described
    class Wobble(Value):
        amount: Annotated[float, checks.in_units("degrees", checks.within(0, 90))] = 5
        style: Annotated[str, checks.one_of("calm", "wild")] = "calm"

    assert {"Amount", "##amount", "Style", "##style"} <= set(labels_of(Wobble()))


@pytest.mark.parametrize(
    ("kind", "name", "value", "dims", "step"),
    [
        (fx.Effect, "life", 1, 2, 0.01),
        (fx.Effect, "speed", 0, 2, 1),
        (fx.Effect, "speed", 0, 3, 0.01),
        (fx.Effect, "speed", 2500, 2, 20),
        (fx.Effect, "opacity", 0.5, 2, 0.005),
        (fx.Transform, "position", 4000, 2, 1),
        (fx.Transform, "rotation", 0, 2, 1),
        (fx.Gravity, "force", 0, 2, 2),
        (fx.Fill, "density", 0.001, 2, 0.00001),
    ],
)
def test_a_drag_suits_the_fields_unit_and_size(kind, name, value, dims, step):
    assert drag_step(field_of(kind, name), value, dims) == pytest.approx(step)
