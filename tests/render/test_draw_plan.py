"""The sequence of things to draw, which both back ends carry out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tuftfx as fx
from tuftfx.render.atlas import Atlas
from tuftfx.render.geometry.draw_plan import DrawItem, plan_draw
from tuftfx.render.geometry.look_table import EVERY_LAYER, NO_LAYER, LookTable
from tuftfx.world.internals import simulation_of


def table(*layers, all_additive=False):
    looks = LookTable(Atlas())
    looks.layers, looks.all_additive = {name: n for n, name in enumerate(layers)}, all_additive
    return looks


def blades(layer):
    return DrawItem(NO_LAYER, False, layer)


@pytest.mark.parametrize(("all_additive", "by_depth"), [(False, True), (True, False)])
def test_without_grass_one_item_holds_every_layer(all_additive, by_depth):
    plan = plan_draw(None, True, table(0, 1, all_additive=all_additive), None, {})
    assert plan == [DrawItem(EVERY_LAYER, by_depth)]


def test_chosen_layers_keep_their_order_and_spring_sprites_come_first_in_each():
    plan = plan_draw((2, "unused", "sky"), False, table("sky", 2), table("sky"), {})
    assert plan == [DrawItem(1, False), DrawItem(0, False, is_springs=True), DrawItem(0, False)]


def test_blades_go_under_their_layers_particles_or_among_them_by_depth():
    particles, grass = table(-1, 3), {3: 0, 1: 1}
    under = [DrawItem(0, False), blades(1), blades(0), DrawItem(1, False)]
    among = [DrawItem(0, True), blades(1), DrawItem(1, True, 0)]
    assert plan_draw(None, False, particles, None, grass) == under
    assert plan_draw(None, True, particles, None, grass) == among
    assert plan_draw(1, True, particles, None, grass) == [blades(1)]


_LOOKS = (fx.Point(), fx.Sprite(blend="add"), fx.Ribbon(through="emitter"))


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from([-1, 0, "a", 2]), st.booleans())))
def test_a_table_that_follows_each_change_equals_one_that_is_made_at_the_end(bursts):
    def summary(looks):
        rows = looks.rows[list(sim.effects.entries)][["layer", "rank"]].tolist()
        flags = looks.max_quads, looks.all_additive, looks.has_strands
        return rows, looks.layers, looks.ranks, looks.textures, flags

    world, followed = fx.World(), LookTable(Atlas())
    sim, families = simulation_of(world), [fx.Effect(look=look) for look in _LOOKS]
    for nth, (family, layer, clears) in enumerate(bursts):
        if clears and nth % 4 == 3:
            world.clear()
        world.burst(families[family], 1, layer=layer, size=nth + 1)
        followed.update(sim)
        (afresh := LookTable(Atlas())).update(sim)
        assert summary(followed) == summary(afresh)
