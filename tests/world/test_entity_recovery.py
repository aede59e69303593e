"""esper and the simulation's entities agree after an exception, and a change costs only itself."""

import contextlib
import itertools
import sys

import esper
import pytest
from support import FOREVER
from support.esper_versions import IS_ESPER_2, current_world, esper_of, world_names
from support.interruption import interrupted

import tuftfx as fx


class Tag:
    pass


class Churn(esper.Processor):
    def process(self, world):
        esper_of(self).create_entity(fx.Gravity(2), Tag())
        if esper_of(self).entity_exists(2):
            esper_of(self).delete_entity(2)


def forget_level():
    if "level" in world_names():
        esper.delete_world("level")


@pytest.fixture(params=["private", "shared"])
def make(request):
    """Makes a small world. One that is shared is not the current one."""

    def make():
        shared = None
        if request.param == "shared" and IS_ESPER_2:
            shared = esper.World()
        elif request.param == "shared":
            forget_level()
            esper.switch_world(shared := "level")
            esper.switch_world("default")
        world = fx.World(esper_world=shared)
        world.add(fx.Transform(), fx.Gravity(1), Tag())
        world.add(fx.Atmosphere(1))
        return world

    yield make
    forget_level()


KINDS = (fx.Transform, fx.Gravity, fx.Atmosphere, fx.Follow, Tag)


def components_in(world):
    """Each (entity, component) that `World.get` gives."""
    found = []
    for entity, kind in itertools.product(range(1, 6), KINDS):
        with contextlib.suppress(KeyError):
            found.append((entity, world.get(entity, kind)))
    return found


def kinds_in(world):
    return {(entity, type(component)) for entity, component in components_in(world)}


class Query(esper.Processor):
    def process(self, world):
        own = esper_of(self)
        found = (each for kind in KINDS for each in own.get_component(kind))
        self.found = {(entity, id(part)) for entity, part in found if own.entity_exists(entity)}


def churn(world):
    world.add_system(Churn())
    try:
        world.step()
    finally:
        world.remove_system(Churn)


ACTS = {
    "add": lambda world: world.add(fx.Follow(lambda: (1, 2)), fx.Gravity(3, group="new"), Tag()),
    "set": lambda world: world.set(1, fx.Atmosphere(2)),
    "remove": lambda world: world.remove(1),
    "remove a component": lambda world: world.remove(1, fx.Gravity),
    "step": churn,
}


@pytest.mark.parametrize(
    ("name", "within"),
    [(name, "world/e") for name in ACTS] + [("add", "storage/filters")],
)
def test_esper_and_the_world_agree_after_an_exception_at_any_line(make, name, within):
    def state_of_esper():
        return type(esper), current_world(), esper.set_handler.__code__

    before, after = kinds_in(make()), make()
    ACTS[name](after)
    outcomes, outside = [before, kinds_in(after)], state_of_esper()
    if name == "step":  # the system may be cut short between its two changes
        outcomes.append(before | kinds_in(after))
    for world, where in interrupted(make, ACTS[name], within=within):
        assert state_of_esper() == outside, where
        world.add_system(query := Query())
        world.burst(FOREVER, 1)
        world.step()
        found = components_in(world)
        kinds = {(entity, type(part)) for entity, part in found}
        assert kinds in outcomes, where
        assert query.found == {(entity, id(part)) for entity, part in found}, where
        pull = sum(part.force for _, part in found if isinstance(part, fx.Gravity))
        assert world.particles().velocity[0, 1] == pytest.approx(pull * world.dt, rel=0.1), where
        assert world.add() == max(2, *(entity for entity, _ in found)) + 1, where


def test_a_call_that_fails_by_itself_leaves_the_entities_as_they_were(make):
    def lost():
        raise LookupError("no player")

    world = make()
    before = kinds_in(world)
    for call in (world.add, lambda follow: world.set(2, follow)):
        with pytest.raises(LookupError, match="no player"):
            call(fx.Follow(lost))
        assert kinds_in(world) == before
    assert world.add() == 3


def test_an_entity_with_a_bad_component_from_esper_can_be_removed(make):
    class Spoil(esper.Processor):
        def process(self, world):
            esper_of(self).create_entity(fx.Transform((1, 2, 3)))

    world = make()
    world.add_system(Spoil())
    with pytest.raises(ValueError, match=r"entity 3: Transform\.position"):
        world.step()
    world.remove_system(Spoil)
    world.remove(3)
    world.add_system(Query())
    world.step()
    assert 3 not in world


def test_a_system_can_mix_espers_calls_with_the_worlds(make):
    class Mix(esper.Processor):
        def process(self, world):
            esper_of(self).add_component(2, tag := Tag())
            assert world.get(2, Tag) is tag
            esper_of(self).delete_entity(1, True)
            assert 1 not in world

    world = make()
    world.add_system(Mix())
    world.step()


CHANGES = {
    "remove": lambda own, world, entity: world.remove(entity),
    "delete": lambda own, world, entity: own.delete_entity(entity, True),
    "add a component": lambda own, world, entity: own.add_component(entity, fx.Gravity(1)),
    "replace one": lambda own, world, entity: own.add_component(entity, fx.Transform()),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_in_a_step_makes_as_many_calls_in_a_large_world(make, change):
    class Change(esper.Processor):
        def process(self, world):
            CHANGES[change](esper_of(self), world, 2 + round(world.time / world.dt))

    def calls_in_a_step(count):
        world, calls, outer = make(), [], sys.gettrace()
        for _ in range(count):
            world.add(fx.Transform(), Tag())
        world.add_system(Change())
        world.step()
        sys.settrace(lambda frame, *_: calls.append(frame.f_code.co_filename))
        try:
            world.step()
        finally:
            sys.settrace(outer)
        return sum(file.endswith(("entities.py", "esper_context.py")) for file in calls)

    assert 0 < calls_in_a_step(50) == calls_in_a_step(5)
