"""Our components on the entities of a game's own esper world."""

import subprocess
import sys

import esper
import pygame
import pytest
from support import FOREVER, ROOT, close, throw
from support.busy_world import Game
from support.esper_versions import current_world, entities_in_esper, needs_esper_3

import tuftfx as fx

pytestmark = needs_esper_3


@pytest.fixture
def world():
    esper.switch_world("game")
    with fx.World(esper_world="game") as world:
        esper.add_processor(fx.WorldProcessor(world))
        yield world
    assert "game" in esper.list_worlds()
    esper.switch_world("default")
    esper.delete_world("game")


def steady():
    return fx.Emitter(FOREVER, fx.Rate(60))


def test_components_on_the_hosts_entities_run_in_its_process_call(world):
    rect = pygame.Rect(0, 0, 10, 10)
    ship = esper.create_entity(rect, "a name", steady(), fx.Follow(rect))
    esper.process(2 / 60, "whatever else the game passes")
    assert world.events() == [fx.Event("started", ship)]
    rect.x = 20
    esper.process()
    esper.process()
    close(world.particles().position[:, 0], [5, 5, 5, 25])
    assert esper.component_for_entity(ship, fx.Transform) is world.get(ship, fx.Transform)
    assert world.get(ship, pygame.Rect) is rect


@pytest.mark.parametrize(
    "end",
    [
        lambda entity: esper.delete_entity(entity),
        lambda entity: esper.delete_entity(entity, immediate=True),
        lambda entity: esper.remove_component(entity, fx.Emitter),
        lambda entity: esper.clear_database(),
    ],
    ids=["deferred", "immediate", "component", "everything"],
)
def test_deleting_there_ends_the_effect_at_once(world, end):
    entity = esper.create_entity(fx.Transform(), steady())
    world.step(5)
    end(entity)
    world.step(5)
    assert world.stats.alive == 5


def test_a_number_that_the_host_uses_again_is_a_new_entity(world):
    esper.create_entity(fx.Transform((0, 0)), fx.Emitter(FOREVER, fx.PerDistance(1)))
    world.step()
    esper.clear_database()
    esper.create_entity(fx.Transform((99, 0)), fx.Emitter(FOREVER, fx.PerDistance(1)))
    world.step()
    assert world.stats.born == 0


def test_components_can_be_added_and_replaced_there_subclasses_too(world):
    class Heavy(fx.Gravity):
        pass

    entity = esper.create_entity()
    throw(world)
    for gravity in (fx.Gravity(60), Heavy(600)):
        esper.add_component(entity, gravity, type_alias=fx.Gravity)
        esper.process()
    world.remove(entity, fx.Gravity)
    esper.process()
    close(world.particles().velocity, [(0, 11)])
    assert esper.components_for_entity(entity) == ()


def test_the_worlds_own_calls_act_on_the_host_whichever_world_is_current(world):
    bare = esper.create_entity()
    esper.switch_world("default")
    world.set(bare, fx.Transform((0, 9)))
    world.set(bare, fx.InfinitePlaneDeflector())
    puff = world.add(fx.Emitter(fx.Effect(life=0.1), fx.Bursts((0, 1)), remove_when_finished=True))
    throw(world, velocity=(0, 600)).step()
    assert world.hits().entity.tolist() == [bare]
    assert (current_world(), entities_in_esper()) == ("default", [])
    esper.switch_world("game")
    assert esper.entity_exists(puff)
    esper.process(0.2)
    assert not esper.entity_exists(puff)


def test_only_the_worlds_handlers_hear_its_events_and_they_can_delete_entities(world):
    def game_over():
        raise AssertionError("the host's event of the same name")

    esper.set_handler("finished", game_over)
    world.set_handler("finished", lambda event: esper.delete_entity(event.entity))
    emitter = fx.Emitter(fx.Effect(life=0.1), fx.Bursts((0, 1)), remove_when_finished=True)
    entity = esper.create_entity(emitter)
    esper.process(0.2)
    esper.process(0.2)
    assert entity not in world
    esper.remove_handler("finished", game_over)


def test_a_bad_component_is_named_with_its_entity_until_it_is_mended(world):
    esper.create_entity(steady())
    place = fx.Transform((1, 2, 3))
    entity = esper.create_entity(place)
    for _ in range(2):
        with pytest.raises(ValueError, match=rf"entity {entity}: Transform\.position: has 3 axes"):
            esper.process()
    place.position = (1, 2)
    esper.process()
    assert (world.stats.born, world.get(entity, fx.Transform)) == (1, place)
    with pytest.raises(ValueError, match="esper has no world 'gmae'; did you mean 'game'"):
        fx.World(esper_world="gmae")


def test_a_game_is_the_same_there_and_a_restore_brings_back_the_hosts_entities(world):
    hosted = Game(esper_world="game")
    assert hosted.play(15) == Game().play(15)
    score = esper.create_entity(12, gravity := fx.Gravity(9))
    snapshot, future = hosted.world.snapshot(), hosted.play(10)
    esper.delete_entity(score)
    gravity.force = 0
    hosted.world.restore(snapshot)
    hosted.frame = 15
    assert (score, 12) in esper.get_component(int)
    assert hosted.play(10) == future


def test_a_system_in_our_own_world_can_use_esper_to_add_and_delete():
    class Churn(esper.Processor):
        def process(self, world):
            for entity, _ in esper.get_component(fx.Emitter):
                esper.delete_entity(entity)
            esper.create_entity(fx.Transform((world.time * 60, 0)), steady())

    world = fx.World()
    world.add_system(Churn())
    world.step(4)
    close(world.particles().position[:, 0], [1, 2, 3])


PLAY_THE_SHOOTER = """
import collections, random, types, esper, pygame
game, held, seen = {"__name__": "__main__"}, set(), []
def flip():
    (_, (pilot, ship)), = esper.get_components(game["Pilot"], game["Body"])
    ahead = [body.position for _, (_, body) in esper.get_components(game["Raider"], game["Body"])]
    seen.append((pilot.score, game["world"].digest()))
    held.clear()
    if len(seen) < 150:
        target = min((p for p in ahead if p.x > 150), key=lambda p: p.x, default=ship.position)
        held.update({pygame.K_SPACE, pygame.K_UP if target.y < ship.position.y else pygame.K_DOWN})
    elif len(seen) < 290:
        held.add(pygame.K_BACKSPACE)
    else:
        assert seen[149][0] > 0 and seen[150:] == seen[149:9:-1]
        print("scored and rewound")
        pygame.event.post(pygame.event.Event(pygame.QUIT))
random.seed(1)
pygame.display.flip = flip
pygame.key.get_pressed = lambda: collections.defaultdict(bool, dict.fromkeys(held, True))
pygame.time.Clock = lambda: types.SimpleNamespace(tick=lambda rate: 30)
game["__file__"] = "examples/shooter.py"
exec(compile(open("examples/shooter.py").read(), "shooter.py", "exec"), game)
"""


def test_the_shooter_can_be_played_and_rewound():
    command = [sys.executable, "-c", PLAY_THE_SHOOTER]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert "scored and rewound" in result.stdout, result.stderr
