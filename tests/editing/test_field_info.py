"""Fields are described from their declarations, and change form without changing their look."""

from typing import Annotated, ClassVar

import pytest

import tuftfx as fx
from tuftfx.components.base import checks
from tuftfx.components.base.data import Value, described
from tuftfx.editing import fields, forms, starters
from tuftfx.editing.document import SceneDocument
from tuftfx.formats.scene_toml.type_registry import kinds


def test_a_new_field_needs_no_editor_code():
    @described
    class Gadget(Value):
        """A test's own.

        Attributes:
            reach: How far it
                goes.
        """

        count: Annotated[int, checks.integer(1, 9)] = 2
        reach: Annotated[float | None, checks.in_units("s", checks.optional(checks.fraction))] = (
            None
        )
        _groups: ClassVar = {"Main": "count"}

    count, reach = fields.fields_of(Gadget)
    assert fields.grouped(Gadget) == {"Main": [count], "Other": [reach]}
    assert (count.kind, count.low, count.high, count.default) == ("integer", 1, 9, 2)
    assert (reach.kind, reach.unit, reach.high, reach.is_optional) == ("number", "s", 1, True)
    assert reach.doc == "How far it goes."
    assert [fields.is_in_use(count, each) for each in (2, 3)] == [False, True]


def test_every_field_of_every_class_is_in_one_group():
    for kind in kinds().values():
        shown = [field for group in fields.grouped(kind).values() for field in group]
        assert sorted(map(id, shown)) == sorted(map(id, fields.fields_of(kind)))


@pytest.mark.parametrize("kind", [fx.Effect, fx.Sprite, fx.Rate, fx.Burst, fx.GrassPatch])
def test_each_form_that_a_field_offers_converts_to_each_other(kind):
    for field in fields.fields_of(kind):
        start = field.default or (field.forms and starters.first_value(None, field, 2))
        for first in field.forms:
            value = field.check(forms.convert(field, start, first))
            for second in field.forms:
                assert (
                    forms.form_of(field, field.check(forms.convert(field, value, second))) == second
                )


@pytest.mark.parametrize(
    ("name", "value", "form", "expected"),
    [
        ("size", (4, 8), "constant", 6),
        ("size", (4, 8), "curve", fx.Curve(8, 8, scale=(0.5, 1))),
        ("size", fx.Curve(0, 8, scale=(1, 2)), "range", (4, 8)),
        ("size", fx.vary(2, 5), "choice", fx.choice(0, 7)),
        ("size", fx.choice(1, 3), "curve_choice", fx.choice(fx.Curve(1, 1), fx.Curve(3, 3))),
        ("yaw", 30, "range", (-30, 30)),
        ("yaw", (-30, 30), "constant", 30),
        ("color", fx.between("red", "blue"), "constant", (128, 0, 128)),
        ("color", fx.Gradient("red", "blue"), "choice", fx.choice("red", "blue")),
        ("velocity", fx.vary((1, 2), 1), "choice", fx.choice((0, 1), (2, 3))),
    ],
)
def test_a_conversion_keeps_the_look(name, value, form, expected):
    field = fields.field_of(fx.Effect, name)
    assert field.check(forms.convert(field, field.check(value), form)) == field.check(expected)


def test_a_curve_takes_in_the_end_value():
    document, effect = SceneDocument.new(), ("effects", "effect")
    forms.set_form(document, (*effect, "size"), "curve")
    assert (document.get(effect).size, document.get(effect).end_size) == (fx.Curve(18, 4), None)
