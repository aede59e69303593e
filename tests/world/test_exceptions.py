"""What the manual promises of an exception: who hears what, what is lost, and what it costs."""

import copy
import pickle
from unittest import mock

import esper
import pygame
import pytest
from support import FOREVER
from support.memory import memory_for
from support.wholeness import assert_usable

import tuftfx as fx
from tuftfx.systems.emission.spawner import Spawner

SYSTEMS = ("Transforms", "Lifetime", "Emission", "Motion", "Deflectors", "Events")
ERRORS = (KeyboardInterrupt, SystemExit, StopIteration, ValueError)


class AtStep(esper.Processor):
    def __init__(self, number, action):
        self.number, self.action = number, action

    def process(self, world):
        if round(world.time / world.dt) == self.number:
            self.action()


def raising(error):
    return mock.Mock(side_effect=error)


def fountain():
    """A world, and the list of the "finished" events that it will send at about step 16."""
    world, heard = fx.World(), []
    world.add(fx.Gravity(400), fx.BoxDeflector(4))
    emitter = fx.Emitter(fx.Effect(life=0.1), fx.Rate(600), duration=0.15)
    world.add(emitter)
    world.set_handler("finished", heard.append)
    return world, heard


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("before", SYSTEMS)
def test_a_step_in_which_a_games_system_raises_ends_as_if_it_had_not(before, error):
    (world, heard), (twin, _) = fountain(), fountain()
    world.add_system(AtStep(8, raising(error)), before=before)
    with pytest.raises(error):
        world.step(30)
    twin.step(8)
    assert (world.digest(), world.stats.alive) == (twin.digest(), twin.stats.alive)
    world.step(30)
    assert (len(heard), world.stats.alive) == (1, 0)


@pytest.mark.parametrize("error", ERRORS)
def test_the_other_handlers_hear_an_event_whose_handler_raises(error):
    world, later = fx.World(), []
    one_shot = fx.Emitter(fx.Effect(life=0.001), fx.Bursts((0, 1)), remove_when_finished=True)
    entities = [world.add(one_shot.replace()) for _ in range(2)]
    world.set_handler("finished", first := raising(error))
    world.set_handler("finished", later.append)
    with pytest.raises(error):
        world.step(5)
    world.step(5)
    assert ([event.entity for event in later], first.call_count) == (entities, 2)
    assert not any(entity in world for entity in entities)


@pytest.mark.parametrize(
    ("errors", "raised"),
    [((KeyError, OSError), KeyError), ((KeyError, SystemExit, OSError), SystemExit)],
)
def test_of_several_errors_in_a_step_the_first_is_raised_unless_one_ends_the_game(errors, raised):
    world = fx.World()
    for error in errors:
        world.add_system(AtStep(1, raising(error)))
    with pytest.raises(raised):
        world.step()


def test_the_events_of_a_step_that_is_cut_short_come_once_with_the_next_call():
    world, heard = fx.World(), []
    entity = world.add(fx.Emitter(FOREVER, fx.Rate(60)))
    world.set_handler("started", heard.append)
    interruption = mock.patch.object(Spawner, "spawn_requested", raising(KeyboardInterrupt))
    with interruption, pytest.raises(KeyboardInterrupt):
        world.step(5)
    assert (world.time, heard, world.events()) == (world.dt, [], [])
    world.step(0)
    assert heard == world.events() == [fx.Event("started", entity)]
    world.step()
    assert (len(heard), world.events()) == (1, [])


def test_a_burst_that_finds_no_memory_never_comes_back():
    world = fx.World()
    world.burst(FOREVER, 100)
    with memory_for(0), pytest.raises(MemoryError):
        world.burst(FOREVER, 50_000)
    world.burst(FOREVER, 10)
    world.step()
    assert (world.stats.alive, world.stats.born, world.stats.dropped) == (110, 110, 0)
    assert_usable(world)


def test_a_failure_of_recovery_does_not_hide_a_ctrl_c():
    world, _ = fountain()
    with (
        mock.patch.object(Spawner, "spawn_requested", raising(KeyboardInterrupt)),
        mock.patch.object(Spawner, "recover", raising(MemoryError)),
    ):
        with pytest.raises(KeyboardInterrupt):
            world.step()
        with pytest.raises(MemoryError):
            world.step()
    assert_usable(world)


def test_an_add_whose_warning_is_an_error_leaves_no_entity():
    world = fx.World()
    with pytest.raises(UserWarning, match="emits nothing"):
        world.add(fx.Emitter(FOREVER))
    assert 1 not in world


def _edit_badly(world):
    with world.edit() as particles:
        particles.position = float("nan")


REFUSALS = {
    "add": lambda world: world.add(fx.Transform((1, 2, 3))),
    "set": lambda world: world.set(1, fx.Transform((1, 2, 3))),
    "get": lambda world: world.get(1, fx.Emitter),
    "remove": lambda world: world.remove(99),
    "teleport": lambda world: world.teleport(1, "here"),
    "assign": lambda world: setattr(world.get(2, fx.Emitter), "duration", -1),
    "burst": lambda world: world.burst(FOREVER, -1),
    "override": lambda world: world.burst(FOREVER, 1, life=-1),
    "update": lambda world: world.update(-1),
    "edit": _edit_badly,
    "draw": lambda world: world.draw(pygame.Surface((4, 4)), camera="left"),
    "points": lambda world: world.points(1),
    "restore": lambda world: world.restore(fx.World().snapshot()),
    "add_system": lambda world: world.add_system(AtStep(0, None), before="Moton"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refused_value_changes_nothing_and_needs_no_recovery(name):
    (world, _), (twin, _) = fountain(), fountain()
    world.step(3)
    world._guard.recover = recover = mock.Mock()
    with pytest.raises((TypeError, ValueError)):
        REFUSALS[name](world)
    world.step(2)
    twin.step(5)
    assert (world.digest(), world.add(), recover.call_count) == (twin.digest(), twin.add(), 0)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_copying_a_world_or_a_part_of_one_says_what_to_use(duplicate):
    world = fx.World()
    lawn = world.add(fx.GrassPatch([(0, 0)], height=1))
    things, views = [world, world.edit()], [world.snapshot(), world.grass(lawn)]
    if duplicate is copy.copy:
        assert [*map(duplicate, views)] == views
    else:
        things += [*views, fx.WorldProcessor(world), fx.Scene(world), {"level": world}]
    for thing in things:
        with pytest.raises(TypeError, match=r"World\.restore"):
            duplicate(thing)
