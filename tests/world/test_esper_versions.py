"""tuftfx beside a game's own esper, whichever version that is."""

import subprocess
import sys

import esper
import pytest
from support import FOREVER
from support.busy_world import Game
from support.esper_versions import IS_ESPER_2, esper_of, needs_esper_2, needs_esper_3

import tuftfx as fx

A_GAME_IN_THE_DEFAULT_WORLD = """
import esper
def all_of_esper():
    values = dict(vars(esper), _cache_dirty=None)
    members = [dict(vars(each)) for each in values.values() if isinstance(each, type)]
    return type(esper), values, members, [getattr(v, "__code__", None) for v in values.values()]
game = esper.World() if hasattr(esper, "World") else esper
hero = game.create_entity("hero")
before = all_of_esper()
import tuftfx as fx
assert all_of_esper() == before
class Idle(esper.Processor):
    def process(self, world): pass
with fx.World() as world:
    world.add(fx.Gravity(1))
    world.add_system(Idle())
    world.step()
    world.restore(world.snapshot())
assert all_of_esper() == before
if game is esper:
    # Before 3.8, esper's own switch_world empties "default".
    esper._context_map["level"] = tuple(
        type(each)() for each in esper._context_map["default"]
    )
    level = fx.World(esper_world="level")
    level.add_system(Idle())
    level.step()
assert game.get_component(str) == [(hero, "hero")] and game.create_entity("next") == hero + 1
"""


def steady():
    return fx.Emitter(FOREVER, fx.Rate(60))


@pytest.fixture
def game():
    """What has `create_entity` and the rest, and the `esper_world` that shares it."""
    if IS_ESPER_2:
        yield (world := esper.World()), world
    else:
        esper.switch_world("game")
        yield esper, "game"
        esper.switch_world("default")
        esper.delete_world("game")


def test_importing_and_using_tuftfx_leaves_a_games_esper_as_it_was():
    command = [sys.executable, "-W", "error", "-c", A_GAME_IN_THE_DEFAULT_WORLD]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def test_a_shared_world_runs_as_a_processor_and_rolls_back(game):
    game, name = game
    world = fx.World(esper_world=name)
    game.add_processor(processor := fx.WorldProcessor(world))
    torch = game.create_entity("torch", steady())
    game.process(0.1)
    snapshot = world.snapshot()
    game.delete_entity(torch)
    later = game.create_entity("later")
    game.process(0.1)
    assert (world.stats.born, torch in world, world.add()) == (6, False, later + 1)
    world.restore(snapshot)
    game.process(0.1)
    assert (world.stats.born, game.get_component(str)) == (12, [(torch, "torch")])
    assert game.create_entity("again") == later
    game.remove_processor(fx.WorldProcessor)
    assert processor.world is world


def test_a_game_plays_the_same_in_a_shared_world(game):
    assert Game(esper_world=game[1]).play(6) == Game().play(6)


def test_two_worlds_that_share_one_see_each_others_changes(game):
    one, other = (fx.World(esper_world=game[1]) for _ in "ab")
    for world in (one, other):
        world.step()
    one.add(steady())
    other.add(steady())
    for world in (one, other):
        world.step(3)
    assert (one.stats.born, other.stats.born) == (6, 6)


def test_a_system_reaches_its_own_worlds_entities():
    class Swap(esper.Processor):
        def process(self, world):
            for entity, _ in esper_of(self).get_component(fx.Gravity):
                esper_of(self).delete_entity(entity)
                esper_of(self).create_entity(steady())

    world = fx.World()
    gravity = world.add(fx.Gravity(1))
    world.add_system(Swap())
    world.step(3)
    assert (gravity in world, world.stats.born) == (False, 2)


@needs_esper_3
def test_numbers_do_not_come_again_when_the_game_switches_worlds_after_a_snapshot(game):
    world = fx.World(esper_world="game")
    world.restore(world.snapshot())
    made = [world.add(steady()), esper.create_entity(steady())]
    world.step()
    made.append(esper.create_entity(steady()))
    esper.switch_world("default")
    made.append(world.add(steady()))
    esper.switch_world("game")
    world.step()
    assert ([*made, esper.create_entity()], world.stats.born) == ([1, 2, 3, 4, 5], 6)


@needs_esper_2
def test_esper_2_is_shared_by_its_world_and_not_by_a_name():
    with pytest.raises(TypeError, match=r"no names in esper 2.*give your esper\.World itself"):
        fx.World(esper_world="default")


@needs_esper_2
def test_esper_2s_handlers_are_the_games_and_a_system_keeps_its_own_world():
    class Keeper(esper.Processor):
        def process(self, world):
            heard.append(self.world is world)

    def the_games():
        raise AssertionError("the game's event of the same name")

    heard, world, keeper = [], fx.World(), Keeper()
    keeper.world = world
    esper.set_handler("started", the_games)
    world.add_system(keeper)
    world.set_handler("started", heard.append)
    entity = world.add(steady())
    world.step()
    assert heard == [True, fx.Event("started", entity)]
