"""A name that nearly matches one in use warns once. Any other warning fails a test."""

import itertools
import re
import warnings

import numpy as np
import pygame
import pytest
from support import FOREVER
from support.interruption import interrupted

import tuftfx as fx
from tuftfx.world import spelling

CANVAS = pygame.Surface((8, 8))
ROOTS = [(0, 0), (4, 0)]


def burst(**fields):
    return lambda world: world.burst(FOREVER, 1, **fields)


def add(make):
    return lambda world: world.add(make())


def emit(**fields):
    return add(lambda: fx.Emitter(FOREVER.replace(**fields), fx.Rate(1)))


def grass(**fields):
    return add(lambda: fx.GrassPatch(ROOTS, height=9, **fields))


def wind(group):
    return add(lambda: fx.GlobalWind(1, group=group))


def wall(group):
    return add(lambda: fx.SphereDeflector(group=group))


def handle(name):
    return lambda world: world.set_handler(name, id)


def show(layer):
    return lambda world: world.draw(CANVAS, layer=layer)


def heard_from(calls, *, steps_between):
    world = fx.World()
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        for call in [*calls, *calls]:
            call(world)
            world.step(1) if steps_between else None
        world.update(0.1)
    return heard


@pytest.mark.parametrize(
    ("calls", "wrong", "right"),
    [
        ([burst(interactors=["fan"]), wind("fans")], "fan", "'fans'"),
        ([emit(interactors="Fans"), wind("fans")], "Fans", "'fans'"),
        ([grass(interactors=["brezee"]), wind("breeze")], "brezee", "'breeze'"),
        ([burst(deflectors=["wals"]), wall("walls")], "wals", "'walls'"),
        ([grass(deflectors="stone walls"), wall("stone_walls")], "stone walls", "'stone_walls'"),
        ([burst(interactors=["Gravity"]), add(lambda: fx.Gravity(1))], "Gravity", "fx.Gravity"),
        ([burst(deflectors="sphere_deflector"), wall(None)], "sphere_deflector", "SphereDeflector"),
        (
            [emit(on_death=fx.Child(FOREVER.replace(deflectors="wall"))), wall("walls")],
            "wall",
            "s'",
        ),
        ([handle("finsihed")], "finsihed", "'finished'"),
        ([lambda world: world.remove_handler("Started", id)], "Started", "'started'"),
        ([handle("stop")], "stop", "'stopped'"),
        ([handle("splsh"), emit(message="splash")], "splsh", "'splash'"),
        ([show("frnt"), burst(layer="front")], "frnt", "'front'"),
        ([show([3, "fromt"]), grass(front_layer="front")], "fromt", "'front'"),
        ([show("defualt")], "defualt", "'default'"),
        (
            [show("hairs"), add(lambda: fx.SpringPoints(ROOTS, effect=fx.Effect(layer="hair")))],
            "hairs",
            "'hair'",
        ),
    ],
)
@pytest.mark.parametrize("steps_between", [False, True])
def test_a_near_match_warns_once_in_either_order(calls, wrong, right, steps_between):
    for order in itertools.permutations(calls):
        (warning,) = heard_from(order, steps_between=steps_between)
        said, advice = str(warning.message).split("; did you mean ")
        assert said.endswith(repr(wrong))
        assert right in advice
        assert warning.filename == __file__


@pytest.mark.parametrize(
    ("calls", "message"),
    [
        ([show("front"), burst(layer="front"), emit(layer="fornt")], "'fornt'; .* 'front'"),
        ([burst(interactors="fans"), wind("fans"), wind("fnas")], "'fnas'; .* 'fans'"),
        ([handle("splash"), emit(message="splash"), handle("Splash")], "'Splash'; .* 'splash'"),
    ],
)
def test_one_slip_among_right_spellings_is_the_one_named(calls, message):
    (warning,) = heard_from(calls, steps_between=False)
    assert re.search(message, str(warning.message))


@pytest.mark.parametrize(
    "pair",
    [
        ("fx1", "fx2"), ("fx", "fx2"), ("layer10", "layer1"), ("wall_l", "wall_r"), ("a", "b"),
        ("teamA", "teamB"), ("background", "foreground"), ("glass", "grass"), ("rain", "train"),
        ("flame", "flare"), ("front", "frost"), ("hit", "hot"), ("near", "rear"), ("", "x"),
        ("smoke", "smoke_far"), ("fire", "fireworks"), ("ground", "underground"), ("sky", "ui"),
        ("enemy1", "enemy2"), ("enemy1_hit", "enemy2_hit"), ("team_a_smoke", "team_b_smoke"),
        ("team", "teamA"), ("playera", "playerb"), ("side_w", "side_e"), ("wall_ne", "wall_se"),
        ("red_glass", "red_grass"), ("big_rain", "big_train"), ("flower", "blower"), ("1-2", "12"),
    ],
)  # fmt: skip
def test_a_name_that_is_only_not_in_use_yet_is_silent(pair):
    for used, unused in (pair, pair[::-1]):
        calls = [burst(layer=used, message=used, interactors=[unused]), wind(used)]
        assert heard_from([*calls, show(unused), handle(unused)], steps_between=True) == []


@pytest.mark.parametrize(
    "calls",
    [
        [burst(interactors="fan"), wind("fans"), wind("fan")],
        [burst(deflectors=["wall", "walls"]), wall("walls")],
        [burst(interactors="wall"), wall("walls")],
        [burst(interactors="gravity"), add(lambda: fx.Gravity(1, group="gravity"))],
        [burst(interactors="magnets"), add(lambda: fx.Magnet(1, radius=1))],
        [show("spark"), show("sparks"), burst(layer="sparks")],
        [handle("finish"), emit(message="finish")],
    ],
)
def test_like_names_that_are_both_meant_are_silent_in_any_order(calls):
    for order in itertools.permutations(calls):
        assert heard_from(order, steps_between=False) == []


@pytest.mark.parametrize(
    "slip",
    [
        "Explosion", "explosoin", "xeplosion", "explsion", "xplosion", "explosio", "explossion",
        "eexplosion", "explosionn", "explasion", "explosiom", "wxplosion", "explosions",
        "explo sion",
    ],
)  # fmt: skip
def test_each_kind_of_slip_warns_in_any_word_of_a_name(slip):
    for pattern in ("{}", "big_{}_2"):
        right, wrong = pattern.format("explosion"), pattern.format(slip)
        (warning,) = heard_from([burst(layer=right), show(wrong)], steps_between=False)
        assert f"{wrong!r}; did you mean {right!r}" in str(warning.message)


def test_either_renderer_warns_at_the_draw(draw):
    world = fx.World()
    world.burst(FOREVER, 1, layer="front")
    with pytest.warns(UserWarning, match=r"nothing is on 'frnt'; did you mean 'front' \(test_spe"):
        draw(world, layer="frnt")
    draw(world, layer="frnt")


def test_an_assigned_name_is_heard_and_a_rollback_does_not_repeat_the_warning():
    world, patch = fx.World(), fx.GrassPatch(ROOTS, height=9)
    world.add(patch, fx.GlobalWind(1, group="fans"))
    patch.interactors = "fan"
    snapshot = world.snapshot()
    with pytest.warns(UserWarning, match="interactors: none is in the group 'fan'"):
        world.step()
    world.restore(snapshot)
    world.step()


def test_names_that_a_game_makes_up_are_not_kept():
    world = fx.World()
    for number in range(2 * spelling.MAX_NAMES):
        world.set_handler(f"door {number}", id)
    assert len(world._spelling._events.wanted) == spelling.MAX_NAMES


def test_a_mistake_is_still_found_after_an_interruption():
    def act(world):
        world.set_handler("splsh", id)

    def make():
        world = fx.World()
        world.burst(FOREVER, 1, message="splash")
        return world

    for world, _ in interrupted(make, act, within="world/spelling"):
        act(world)
        with pytest.warns(UserWarning, match="'splsh'") as heard:
            world.step()
        assert len(heard) == 1


@pytest.mark.parametrize("vector", [pygame.Vector2(1, 2), pygame.Vector3(), np.array([1, 2])])
def test_a_bare_vector_warns_once(vector):
    world = fx.World()
    for call in (world.add, lambda part: (other := fx.World()).set(other.add(), part)):
        with pytest.warns(UserWarning, match=r"did you mean fx\.Transform\(position\)") as heard:
            call(vector)
        assert [warning.filename for warning in heard] == [__file__]
    assert world.get(world.add(vector, fx.presets.fire()), type(vector)) is vector


@pytest.mark.parametrize("vector", [(1, 2), [1, 2], fx.Transform((1, 2)).position])
def test_a_tuple_or_a_list_is_refused(vector):
    with pytest.raises(TypeError, match=r"use fx\.Transform\(position\)"):
        fx.World().add(vector, fx.presets.fire())


def test_a_games_own_vectors_and_arrays_are_components():
    class Velocity(pygame.Vector2):
        pass

    world, place = fx.World(), pygame.Vector2()
    for parts in ([Velocity()], [np.zeros((2, 2))], [CANVAS], [place, fx.Follow(place)]):
        assert world.add(*parts) in world
