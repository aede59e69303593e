"""What follows from a field's one declaration, and that a faulty declaration raises."""

import pickle
import runpy
import sys
from typing import Annotated

import numpy as np
import pytest
from support import close

import tuftfx as fx
from tuftfx.components.base.attributes import Attribute, declared_attributes
from tuftfx.components.base.data import described
from tuftfx.components.effect import ATTRIBUTES
from tuftfx.components.variation import VaryingNumber, varying_number
from tuftfx.systems.storage import columns
from tuftfx.systems.storage.curves import CurvedField, curved_field
from tuftfx.systems.storage.effects import CURVED_FIELDS

NUMBERS = [name for name in vars(fx.Effect()) if name in ATTRIBUTES]
NUMBERS = [name for name in NUMBERS if ATTRIBUTES[name].kind == "number"]


def test_a_field_that_varies_must_be_an_attribute():
    @described
    class Forgetful(fx.Effect):
        glow: Annotated[VaryingNumber | None, varying_number(0)] = None

    with pytest.raises(TypeError, match=r"Forgetful\.glow: .* Attribute"):
        declared_attributes(Forgetful)


def test_two_looks_cannot_declare_one_name():
    @described
    class Rival(fx.Sprite):
        stretch: Annotated[VaryingNumber, Attribute()] = 2

    with pytest.raises(TypeError, match=r"Rival\.stretch"):
        declared_attributes(fx.OrientedSprite, Rival)


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        (Annotated[float, Attribute()], "glow: must be a VaryingNumber"),
        (Annotated[VaryingNumber, Attribute(unit="unit/s")], "did you mean 'units/s'"),
    ],
)
def test_a_wrong_type_or_unit_raises_where_it_is_declared(declaration, message):
    with pytest.raises((TypeError, ValueError), match=message):

        @described
        class Wrong(fx.Effect):
            glow: declaration = 0


def columns_with_a_new_field(monkeypatch, name):
    """The globals of `columns.py`, had an effect also a number of that name, with default 2."""
    declared = {"__annotations__": {name: Annotated[VaryingNumber, Attribute()]}, name: 2}
    extended = described(type("Extended", (fx.Effect,), declared))
    monkeypatch.setitem(ATTRIBUTES, name, declared_attributes(extended)[name])
    return runpy.run_path(columns.__file__)


def test_a_new_field_gets_the_next_column_of_the_pool(monkeypatch):
    new = columns_with_a_new_field(monkeypatch, "glow")
    assert new["NAMES"][: new["COUNT"]] == [*columns.NAMES[: columns.COUNT], "glow"]
    assert new["DEFAULT_BITS"][columns.COUNT] == np.float32(2).view(np.int32)


@pytest.mark.parametrize("name", ["heading", "origin", "aim", "extra_velocity"])
def test_a_new_field_cannot_share_a_column_that_has_its_name(monkeypatch, name):
    with pytest.raises(ValueError, match=f"there is already a column named '{name}'"):
        columns_with_a_new_field(monkeypatch, name)


def test_a_look_gets_the_columns_that_it_names_and_a_wrong_name_raises(dims):
    class Trailing(fx.Point):
        def _columns(self):
            return ("older",)

    class Misspelt(fx.Point):
        def _columns(self):
            return ("oldr",)

    world = fx.World(dims=dims)
    before = set(world._sim.pool.stored_columns)
    world.burst(fx.Effect(look=Trailing()), 1)
    added = set(world._sim.pool.stored_columns) - before
    assert [columns.NAMES[column] for column in added].count("older") == dims
    with pytest.raises(ValueError, match="no column named 'oldr'; did you mean 'older'"):
        world.burst(fx.Effect(look=Misspelt()), 1)
    assert len(world._sim.effects.entries) == 1


def test_each_field_that_takes_a_curve_is_read_with_it():
    modules = [module for name, module in sys.modules.items() if name.startswith("tuftfx.")]
    found = [each for m in modules for each in vars(m).values() if isinstance(each, CurvedField)]
    assert {CURVED_FIELDS[each.curve] for each in found} == set(CURVED_FIELDS)
    with pytest.raises(ValueError, match="'bounce' must be a field that takes a Curve"):
        curved_field("bounce")


@pytest.mark.parametrize("name", NUMBERS)
def test_declared_bounds_refuse_what_is_given_and_clamp_what_is_drawn(name):
    field, world = ATTRIBUTES[name], fx.World()
    for outside in (field.min - max(abs(field.min), 1), 2 * field.max):
        with pytest.raises(ValueError, match=f"Effect.{name}: must be"):
            fx.Effect(**{name: (outside, outside)})
    if (column := columns.column_of(field.column)) < columns.COUNT:
        world.burst(fx.Effect(**{name: fx.vary(0.5, 5)}), 500)
        drawn = world._sim.pool.column(column)
        close([drawn.min(), drawn.max()], np.clip([-4.5, 5.5], field.min, field.max), 0.2)


def test_scaling_multiplies_lengths_speeds_and_accelerations_and_nothing_else():
    lengths = {"speed", "jitter", "size", "end_size", "orbit_radius", "end_orbit_radius"}
    lengths |= {"radial_acceleration", "tangential_acceleration"}
    others = {"life", "spread", "yaw", "pitch", "inherit", "rotation", "spin", "end_rotation"}
    others |= {"weight", "area", "bounce", "drag", "orbit_speed"}
    scaled = {name: getattr(fx.Effect(**{name: 1}).scaled(3), name) for name in lengths | others}
    assert scaled == dict.fromkeys(lengths, 3) | dict.fromkeys(others, 1)


def test_a_pickle_from_before_a_field_was_declared_gets_its_default():
    old = fx.Effect(speed=5)
    del vars(old)["color"]
    assert pickle.loads(pickle.dumps(old)) == fx.Effect(speed=5)
