"""A world of its own is invisible to other threads, even while its systems and handlers run."""

import gc
import itertools
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import esper
import pytest
from support import FOREVER
from support.busy_world import Game
from support.esper_versions import current_world, entities_in_esper, needs_esper_3

import tuftfx as fx

pytestmark = needs_esper_3
WAIT = 60
get_component = vars(esper).get("get_component")  # as `from esper import ...` gives it


class Enemy:
    pass


class Calls(esper.Processor):
    def __init__(self, function):
        self.process = function


@pytest.fixture(autouse=True)
def game():
    esper.switch_world("game")
    yield [esper.create_entity(Enemy()) for _ in range(3)]
    esper.switch_world("default")
    esper.delete_world("game")


def seen_by_the_game():
    enemies = [entity for entity, _ in get_component(Enemy)]
    return current_world(), esper.list_worlds(), enemies, esper.get_component(fx.Gravity)


def all_of_esper():
    values = dict(vars(esper), _cache_dirty=None)
    return type(esper), values, [getattr(each, "__code__", None) for each in values.values()]


def test_no_line_of_a_levels_life_shows_in_another_thread():
    def live():
        world = fx.World()
        world.add(fx.Gravity(1), fx.Emitter(FOREVER, fx.Rate(60)))
        world.set_handler("started", lambda event: esper.create_entity(Enemy()))
        world.add_system(Calls(lambda world: esper.create_entity(fx.Gravity(2))))
        world.prewarm(2 / 60)
        world.restore(world.snapshot())
        world.close()
        fx.World().add(fx.Gravity(1))
        gc.collect(0)

    def trace(frame, event, _):
        if "esper" not in frame.f_code.co_filename.replace("\\", "/").split("/")[-1]:
            return None
        if (place := (frame.f_code, frame.f_lineno)) not in views:
            views[place] = other.submit(seen_by_the_game).result(WAIT)
        return trace

    expected, before, views, outer = seen_by_the_game(), all_of_esper(), {}, sys.gettrace()
    with ThreadPoolExecutor(1) as other:
        sys.settrace(trace)
        try:
            live()
        finally:
            sys.settrace(outer)
    assert len(views) > 50
    assert [place for place, view in views.items() if view != expected] == []
    assert all_of_esper() == before


@pytest.mark.parametrize("kind", ["system", "handler"])
def test_the_game_goes_on_while_a_loader_is_inside_its_code_and_then_takes_the_world(kind, game):
    def pause(_):
        if not resume.is_set():
            made.append(esper.create_entity(fx.Gravity(5)))
            inside.set()
            assert resume.wait(WAIT)
        counts.append((len(get_component(fx.Gravity)), len(get_component(Enemy))))

    def load():
        world = fx.World()
        world.add(fx.Emitter(FOREVER, fx.Rate(60)))
        world.add_system(Calls(pause)) if kind == "system" else world.set_handler("started", pause)
        world.prewarm(1 / 60)
        return world

    inside, resume, made, counts = threading.Event(), threading.Event(), [], []
    with ThreadPoolExecutor(1) as loader:
        level = loader.submit(load)
        try:
            assert inside.wait(WAIT)
            game.append(esper.create_entity(Enemy()))
            assert (entities_in_esper(), get_component(fx.Gravity)) == (game, [])
            esper.switch_world("menu")
        finally:
            resume.set()
        world = level.result(WAIT)
    assert current_world() == "menu"
    esper.switch_world("game")
    esper.delete_world("menu")
    world.add(fx.Emitter(FOREVER, fx.Rate(60)))
    world.step()
    assert (made, world.get(2, fx.Gravity).force, counts) == ([2], 5, [(1, 0)] * 2)


def test_worlds_whose_systems_overlap_match_those_that_ran_alone():
    def play(force, meet):
        def churn(world):
            for entity, gravity in get_component(fx.Gravity):
                assert gravity.force == force
                esper.delete_entity(entity)
            meet()
            esper.create_entity(fx.Gravity(force))

        world = fx.World()
        world.burst(FOREVER, 3)
        world.add_system(Calls(churn))
        world.step(20)
        return world.digest(), world.add()

    before, barrier = all_of_esper(), threading.Barrier(2, timeout=WAIT)
    with ThreadPoolExecutor(2) as threads:
        together = list(threads.map(play, (10, 20), [barrier.wait] * 2))
    assert together == [play(force, lambda: None) for force in (10, 20)]
    assert together[0] != together[1]
    assert all_of_esper() == before


def test_busy_worlds_on_two_threads_play_as_they_do_alone():
    def play(dims):
        return Game(dims, backend="cpu").play(5)

    alone, expected, interval = [play(2), play(3)], seen_by_the_game(), sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(2) as threads:
            runs = [threads.submit(play, dims) for dims in (2, 3)]
            while wait(runs, 0.001).not_done:
                assert seen_by_the_game() == expected
    finally:
        sys.setswitchinterval(interval)
    assert [run.result() for run in runs] == alone


def test_a_loader_can_fill_a_shared_world_that_is_not_current(game):
    def fill(world):
        esper.create_entity(fx.Gravity(1))
        world.add(Enemy())
        seen.append((current_world(), len(get_component(Enemy))))
        views.append(main.submit(seen_by_the_game).result(WAIT))

    esper.switch_world("level")
    esper.switch_world("game")
    expected, seen, views = seen_by_the_game(), [], []
    world = fx.World(esper_world="level")
    world.add_system(Calls(fill))
    with ThreadPoolExecutor(1) as main:
        world.step(2)
    assert (seen, views) == ([("level", 1), ("level", 2)], [expected] * 2)
    esper.switch_world("level")
    gravities = sorted(entity for entity, _ in get_component(fx.Gravity))
    assert (gravities, esper.create_entity(), world.get(3, fx.Gravity).force) == ([1, 3], 5, 1)
    esper.switch_world("game")
    esper.delete_world("level")


def test_esper_handlers_hear_only_the_world_that_they_were_set_in():
    def ours(event):
        heard.append(event.entity)

    def the_games():
        raise AssertionError("the game's event of the same name")

    heard, world, other = [], fx.World(), fx.World()
    esper.set_handler("started", the_games)
    world.add_system(Calls(lambda world: esper.set_handler("started", ours)))
    other.add_system(Calls(lambda world: None))
    for _ in range(2):
        for each in (world, other):
            each.add(fx.Emitter(FOREVER, fx.Rate(1)))
            each.step()
        if not heard[1:]:
            world.remove_system(Calls)
    assert heard == [1, 2]
    esper.event_registry.clear()


def test_espers_variables_are_the_worlds_in_code_that_python_has_optimised(game):
    def count_entities(_):
        seen.append({len(esper._entities) for _ in range(200)})

    seen, world = [], fx.World()
    world.add_system(Calls(count_entities))
    for call in (count_entities, fx.World.step, count_entities):
        call(world)
    assert seen == [{3}, {0}, {3}]


def test_a_handler_can_switch_to_the_games_world_and_back(game):
    def visit(event):
        own = current_world()
        esper.switch_world("game")
        game.append(esper.create_entity(Enemy()))
        esper.switch_world(own)
        seen.append((own, entities_in_esper()))
        esper.switch_world("default")  # and it forgets to come back

    seen, world = [], fx.World()
    world.add(fx.Emitter(FOREVER, fx.Rate(1)))
    world.set_handler("started", visit)
    world.step()
    ((own, entities),) = seen
    assert (own in esper.list_worlds(), entities) == (False, [1])
    assert (current_world(), entities_in_esper()) == ("game", [1, 2, 3, 4])


def test_a_system_can_step_other_worlds_of_either_kind(game):
    def note(world):
        seen.append(entities_in_esper())

    seen, outer, private, shared = [], fx.World(), fx.World(), fx.World(esper_world="game")
    outer.add()
    outer.add_system(Calls(lambda world: (private.step(), shared.step(), note(world))))
    for inner in (private, shared):
        inner.add_system(Calls(note))
    outer.step()
    assert seen == [[], game, [1]]


def test_a_follows_function_always_sees_the_games_esper():
    seen, world = [], fx.World()
    world.add_system(Calls(lambda world: None))
    entity = world.add(fx.Follow(lambda: (seen.append(len(get_component(Enemy))) or 1, 2)))
    world.step(3)
    assert (set(seen), world.get(entity, fx.Transform).position) == ({3}, (1, 2))


@pytest.mark.parametrize("is_leaving", [False, True])
def test_worlds_that_take_turns_at_any_line_both_follow_a_shared_generator(is_leaving):
    def interleaved_at(line_count):
        rate, ours, theirs = fx.Rate(0), fx.World(), fx.World()
        entity, lines = ours.add(fx.Emitter(FOREVER, rate)), itertools.count()

        def trace(frame, event, _):
            if event == "line" and next(lines) == line_count:
                theirs.add(fx.Emitter(FOREVER, rate))
            return trace if frame.f_code.co_filename.endswith("change_tracking.py") else None

        outer, new = sys.gettrace(), fx.Emitter(FOREVER, rate)
        sys.settrace(trace)
        try:
            ours.remove(entity) if is_leaving else ours.add(new)
        finally:
            sys.settrace(outer)
        rate.per_second = 60
        ours.step(10), theirs.step(10)
        return next(lines) > line_count and (ours.stats.born, theirs.stats.born)

    births = list(itertools.takewhile(bool, map(interleaved_at, itertools.count())))
    assert len(births) > 5
    assert set(births) == {(0 if is_leaving else 20, 10)}
