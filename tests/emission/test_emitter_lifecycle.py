"""How an emitter starts, is prewarmed, stops and finishes."""

import numpy as np
from support import FOREVER, world_with
from support.emitters import kinds

import tuftfx as fx


def test_turning_off_lets_particles_finish_and_reports_each_event_once():
    emitter = fx.Emitter(fx.Effect(life=0.5), fx.Rate(60))
    world = world_with(emitter)
    assert kinds(world, 10) == ["started"]
    emitter.enabled = False
    assert kinds(world, 28) == ["stopped"]
    assert world.stats.alive == 1
    assert kinds(world, 1) == ["finished"]
    assert kinds(world, 100) == []
    emitter.enabled = True
    world.step()
    assert world.events() == [fx.Event("started", 1)]


def test_restart_fires_again_while_the_last_burst_lives():
    emitter = fx.Emitter(FOREVER.replace(size=(1, 2)), fx.Bursts((0, 5)))
    world = world_with(emitter)
    world.step(3)
    emitter.restart()
    world.step(3)
    assert len(set(world.particles().size)) == 10


def test_an_emitter_is_removed_after_its_last_descendant():
    effect = fx.Effect(life=0.1, on_death=fx.Child(fx.Effect(life=0.2)))
    world = world_with(fx.Emitter(effect, fx.Bursts((0, 2)), remove_when_finished=True))
    heard = []
    world.set_handler("finished", heard.append)
    world.step(17)
    assert 1 in world
    world.step()
    assert 1 not in world
    assert heard == [fx.Event("finished", 1)]


def test_a_prewarmed_emitter_has_a_past_and_nothing_else_moves():
    def world_of(prewarm):
        effect = fx.Effect(life=(0.5, 1.5), jitter=99, on_hit=fx.Child(fx.Effect(life=0.1)))
        world = world_with(fx.Emitter(effect, fx.Rate(90), prewarm=prewarm), fx.Gravity(300))
        world.add(fx.Transform((0, 30)), fx.InfinitePlaneDeflector())
        return world

    warmed, run = world_of(2), world_of(0)
    warmed.burst(FOREVER, 1, at=(7, 7))
    warmed.update(0)
    run.prewarm(2)
    assert (warmed.time, len(warmed.hits())) == (0, 0)
    assert np.array_equal(warmed.particles().position, [(7, 7), *run.particles().position])


def test_a_finished_handler_can_use_the_entity_and_keep_it():
    emitter = fx.Emitter(fx.Effect(life=0.1), fx.Bursts((0, 1)), remove_when_finished=True)
    world, places = world_with(fx.Transform((3, 4)), emitter), []

    def again_once(event):
        places.append(world.get(event.entity, fx.Transform).position)
        if len(places) == 1:
            emitter.restart()

    world.set_handler("finished", again_once)
    world.step(60)
    assert (places, 1 in world) == ([(3, 4)] * 2, False)


def test_a_prewarm_reports_only_its_own_events_and_handlers_hear_them():
    world, heard = world_with(fx.Emitter(FOREVER, fx.Bursts((0, 5)))), []
    world.step()
    world.set_handler("finished", heard.append)
    brief = fx.Emitter(fx.Effect(life=0.2), fx.Bursts((0, 5)), prewarm=1, remove_when_finished=True)
    entity = world.add(brief)
    assert kinds(world, 1) == ["started", "stopped", "finished"]
    assert (heard, entity in world) == ([fx.Event("finished", entity)], False)


def test_an_emitter_that_still_has_particles_is_not_prewarmed_again():
    emitter = fx.Emitter(FOREVER, fx.Rate(60), prewarm=1)
    world = world_with(emitter)
    for emitter.enabled in (True, False, True):
        world.step()
    assert world.stats.born == 62
