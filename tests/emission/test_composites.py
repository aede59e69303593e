"""Delays, offsets and composites: on entities, in bursts, and cleared."""

import pickle

import esper
import numpy as np
import pygame
import pytest
from support import FOREVER, SQUARE, axes, birth_times, births, close, world_with

import tuftfx as fx

FLASH, SPARK, SMOKE = (FOREVER.replace(size=size) for size in (1, 2, 3))


def shot(effect, count=1, **fields):
    return fx.Emitter(effect, fx.Bursts((0, count)), **fields)


def blast(**fields):
    return fx.Composite(
        shot(FLASH, name="flash"),
        shot(SPARK, 30, delay=0.11, name="sparks"),
        fx.Emitter(SMOKE, fx.Rate(30), duration=0.3, delay=0.2, offset=(10, 0), name="smoke"),
        **fields,
    )


def counts(world):
    return [len(world.particles(effect)) for effect in (FLASH, SPARK, SMOKE)]


def events_over(world, steps):
    heard = []
    for _ in range(steps):
        world.step()
        heard += [(event.kind, round(world.time / world.dt)) for event in world.events()]
    return heard


def test_a_delay_comes_before_the_duration_and_each_loop_repeats_it(dt):
    emitter = fx.Emitter(FOREVER, fx.Rate(10), delay=0.123, duration=0.25, loop=True)
    world = world_with(emitter, dt=dt)
    world.prewarm(0.8)
    close(birth_times(world), [0.123, 0.223, 0.323, 0.496, 0.596, 0.696], 1e-5)


def test_the_emitters_time_and_a_fill_begin_after_the_delay():
    timed = fx.Emitter(FOREVER.replace(size=fx.driven("time", 0, 8)), fx.Rate(10), delay=0.1)
    close(births(timed.replace(duration=0.4), 1).size, [0, 2, 4, 6], 1e-4)
    close(births(fx.Composite(timed, duration=0.5), 1).size, [0, 2, 4, 6], 1e-4)
    fill = fx.Emitter(FOREVER, fx.Fill(pygame.Rect(0, 0, 10, 10), 0.2, margin=0), delay=0.5)
    assert [len(births(fx.Composite(fill), seconds)) for seconds in (0.4, 0.6)] == [0, 20]
    with pytest.raises(ValueError, match="offset: a Fill's view"):
        fill.offset = (1, 0)
    with pytest.raises(ValueError, match="part 0 has a Fill"):
        fx.World().burst(fx.Composite(fill))


@pytest.mark.parametrize("dims", [2, 3])
def test_an_offset_turns_scales_and_mirrors_with_the_entity(dims):
    emitter = shot(FOREVER, offset=axes(dims, 10, 1))
    turn = 90 if dims == 2 else (0, 0, 90)
    turned = fx.Transform(axes(dims, 100, 0), rotation=turn, scale=2)
    close(births(emitter, 0.1, turned, dims=dims).position, [axes(dims, 98, 20)], 1e-4)
    mirrored = fx.Transform(axes(dims, 0, 0), scale=(-1, 1, 1)[:dims])
    close(births(emitter, 0.1, mirrored, dims=dims).position, [axes(dims, -10, 1)], 1e-4)


def test_an_offset_travels_when_its_entity_turns():
    hand = fx.Transform()
    world = world_with(hand, fx.Emitter(FOREVER, fx.PerDistance(0.1), offset=(100, 0)))
    for hand.rotation in range(0, 91, 3):
        world.step()
    assert len(world.particles()) == 15  # a quarter turn is 157 long


def test_an_attached_emitter_waits_and_is_offset_along_its_parents_heading():
    carried = fx.Composite(shot(SPARK, delay=0.255, offset=(-5, 0)))
    world = fx.World()
    world.burst(FOREVER.replace(speed=100, attached=carried), 1, toward=(0, 1))
    world.prewarm(0.5)
    close(world.particles(SPARK).position, [(0, 20.5)], 1e-3)


def test_a_burst_of_an_emitter_keeps_its_delay_and_offset():
    world = fx.World()
    world.burst(fx.Emitter(FLASH, offset=(10, 0)), 2, at=(5, 5), toward=(0, 1))
    world.burst(fx.Emitter(SPARK, offset=(10, 0), delay=0.11), 3, at=(5, 5), toward=(0, 1))
    world.step(6)
    assert counts(world) == [2, 0, 0]
    world.step()
    close(world.particles().position, [(5, 15)] * 5, 1e-4)


def test_it_starts_stops_and_finishes_once_after_its_last_part():
    brief = fx.Effect(life=0.105)
    composite = fx.Composite(shot(brief), shot(brief, delay=0.5), remove_when_finished=True)
    world = fx.World()
    entity = world.add(composite)
    assert events_over(world, 60) == [("started", 1), ("stopped", 31), ("finished", 37)]
    assert entity not in world


@pytest.mark.parametrize(
    ("own", "parts", "stays"),
    [(None, (True, True), False), (None, (True, False), True), (False, (True, True), True)],
)
def test_by_default_it_removes_its_entity_if_every_part_would(own, parts, stays):
    emitters = [shot(fx.Effect(life=0.01), remove_when_finished=each) for each in parts]
    world = world_with(fx.Composite(*emitters, remove_when_finished=own))
    world.step(3)
    assert (1 in world) == stays


def test_its_duration_cuts_its_parts_short_or_loops_them_as_one():
    beat = shot(SPARK, duration=0.15, loop=True)
    parts = shot(FLASH, delay=0.1), beat, fx.Emitter(SMOKE, fx.Rate(10), delay=0.25)
    once, looped = (world_with(fx.Composite(*parts, duration=0.4, loop=b)) for b in (False, True))
    assert events_over(once, 60) == [("started", 1), ("stopped", 24)]
    assert counts(once) == [1, 3, 2]
    assert events_over(looped, 60) == [("started", 1)]
    close(1 - looped.particles(FLASH).age, [0.1, 0.5, 0.9], 1e-5)
    close(1 - looped.particles(SMOKE).age, [0.25, 0.35, 0.65, 0.75], 1e-5)
    assert counts(looped)[1] == 7


def test_prewarming_is_the_same_as_running():
    warm, run = world_with(blast(prewarm=0.4)), world_with(blast())
    warm.step(3)
    run.step(27)
    close(warm.particles().age, run.particles().age, 1e-5)
    assert [event.kind for event in warm.events()] == ["started"]


def test_enabling_and_restarting_act_on_every_part():
    world = world_with(composite := blast(enabled=False))
    world.step(40)
    assert counts(world) == [0, 0, 0]
    for start in (lambda: setattr(composite, "enabled", True), composite.restart):
        world.clear()
        start()
        world.step(40)
        assert counts(world) == [1, 30, 9]


def test_parts_are_changed_added_and_removed_while_the_others_carry_on():
    rate = fx.Rate(60)
    world = world_with(composite := fx.Composite(shot(FLASH), fx.Emitter(SMOKE, rate, name="a")))
    world.step(10)
    rate.per_second = 120
    composite.emitters = composite["a"], shot(SPARK, 4), composite[0]
    world.step(10)
    composite["a"].enabled = False
    world.step(10)
    assert counts(world) == [1, 4, 30]
    with pytest.raises(ValueError, match=r"Emitter.offset: has 3 axes"):
        composite[1].offset = (1, 2, 3)
    with pytest.raises(KeyError, match="no part named 'b'"):
        composite["b"]


def test_it_waits_for_the_particles_of_a_part_that_was_taken_out():
    composite = fx.Composite(shot(fx.Effect(life=0.49)))
    world = world_with(composite)
    world.step()
    composite.emitters = ()
    assert events_over(world, 40) == [("finished", 30)]


def test_a_part_that_joins_a_loop_keeps_its_time():
    world = world_with(composite := fx.Composite(shot(FLASH), duration=0.5, loop=True))
    world.step(10)
    composite.emitters = composite[0], shot(SPARK)
    world.step(30)
    close(world.particles(SPARK).age, world.particles(FLASH).age[1:])


@pytest.mark.parametrize("seed", [None, 5])
def test_one_composite_on_two_entities_differs_unless_seeded_and_so_do_its_parts(seed):
    effect = FOREVER.replace(jitter=9)
    world = world_with(composite := fx.Composite(shot(effect), shot(effect), seed=seed))
    world.add(composite)
    world.step()
    assert len(np.unique(world.particles(composite).velocity, axis=0)) == (2 if seed else 4)


def test_it_follows_teleports_and_pauses_with_a_killed_sprite():
    sprite = pygame.sprite.Sprite(pygame.sprite.Group())
    sprite.rect = pygame.Rect(0, 0, 0, 0)
    parts = shot(FLASH, space="local", offset=(3, 0)), fx.Emitter(SPARK, fx.PerDistance(1))
    world = world_with(fx.Follow(sprite, when_killed="pause"), fx.Composite(*parts))
    world.step(2)
    sprite.rect.x = 50
    world.teleport(1)
    world.step()
    assert counts(world) == [1, 0, 0]
    close(world.particles(FLASH).position, [(53, 0)])
    sprite.kill()
    assert events_over(world, 1) == [("stopped", 4)]


def test_it_runs_in_a_games_own_esper_world_and_from_a_pickle():
    with fx.World(esper_world="default") as world:
        entity = esper.create_entity(pickle.loads(pickle.dumps(blast())))
        world.step(40)
        esper.delete_entity(entity, immediate=True)
        assert counts(world) == [1, 30, 9]


def test_a_burst_plays_it_as_an_entity_would_and_leaves_nothing_behind():
    composite, world = blast(), fx.World()
    composite["smoke"].direction, composite["smoke"].effect = (0, 1), SMOKE.replace(speed=60)
    twin = world_with(fx.Transform((5, 5), toward=(0, 1)), composite)
    world.burst(composite, at=(5, 5), toward=(0, 1))
    assert len(world.particles()) == 1
    for _ in range(40):
        world.step()
        twin.step()
        assert not world.events()
        close(world.particles().position, twin.particles().position, 1e-4)
    world.clear()
    world.step()
    assert world._sim.sources.table.used <= 2


def test_a_bursts_first_births_show_at_once_and_come_only_once():
    world = fx.World()
    part = fx.Emitter(SPARK, fx.Bursts((0, 5), (0.1, 2)), fx.Rate(10), duration=0.25, loop=True)
    world.burst(fx.Composite(part, fx.Emitter(SMOKE, fx.PerDistance(1))), speed=7)
    assert world.particles(part).age.tolist() == [0] * 6
    assert len(np.unique(world.particles().velocity, axis=0)) == 6  # every way
    world.step(60)
    assert counts(world) == [0, 10, 0]
    assert not world._emission.timed_bursts.running


def test_a_burst_from_a_system_plays_out():
    class Fire(esper.Processor):
        def process(self, world):
            if world.time == world.dt:
                world.burst(blast())

    world = fx.World()
    world.add_system(Fire(), before="Emission")
    world.step(40)
    assert counts(world) == [1, 30, 9]


@pytest.mark.parametrize(
    ("count", "expected"), [(40, [1, 30, 9]), (80, [2, 60, 18]), (4, [1, 2, 1]), (0, [0, 0, 0])]
)
def test_its_parts_share_a_bursts_count(count, expected):
    world = fx.World()
    world.burst(blast(), count)
    world.step(20)
    assert counts(world) == expected


def test_a_burst_that_would_never_end_is_refused_whole():
    world, composite = fx.World(), blast()
    composite["smoke"].duration = None
    with pytest.raises(ValueError, match="part 'smoke' would never end"):
        world.burst(composite)
    composite["smoke"].enabled = False
    world.burst(composite)
    world.step(40)
    assert counts(world) == [1, 30, 0]


def test_a_rollback_brings_back_parts_and_bursts():
    world = world_with(composite := blast())
    world.burst(composite)
    world.step(3)
    snapshot = world.snapshot()
    world.step(30)
    digest = world.digest()
    composite["smoke"].generators[0].per_second = 1
    composite.emitters = composite[0]
    world.step()
    world.restore(snapshot)
    world.step(30)
    assert (world.digest(), composite["smoke"].generators[0].per_second) == (digest, 30)


@pytest.mark.parametrize("is_burst", [False, True])
def test_parts_draw_in_their_order_whichever_starts_first(draw, is_burst):
    red, blue = (FOREVER.replace(size=20, color=each, look=SQUARE) for each in ("red", "blue"))
    world = fx.World()
    world.burst(blue, 1)
    for back, front, x in ((red, blue, 30), (blue, red, 80)):
        composite = fx.Composite(shot(back, delay=0.05), shot(front))
        if is_burst:
            world.burst(composite, at=(x, 30))
        else:
            world.add(fx.Transform((x, 30)), composite)
    for _ in range(2):
        world.step(3)
        assert draw(world)[30, [30, 80]].tolist() == [[0, 0, 255], [255, 0, 0]]


def test_a_parts_children_are_drawn_with_it(draw):
    red, blue = (FOREVER.replace(size=20, color=each, look=SQUARE) for each in ("red", "blue"))
    world = fx.World()
    world.burst(fx.Composite(shot(red)), at=(99, 9))
    parent = fx.Effect(life=0.01, on_death=fx.Child(blue))
    world.burst(fx.Composite(shot(parent, delay=0.05), shot(red)), at=(30, 30))
    world.step(6)
    assert draw(world)[30, 30].tolist() == [255, 0, 0]


def test_scaling_takes_every_part_and_shares_none():
    composite = blast()
    twice = composite.scaled(2)
    assert [part.effect.size for part in twice] == [2, 4, 6]
    assert (twice["smoke"].offset, twice["smoke"].delay) == ((20, 0), 0.2)
    assert twice["smoke"].generators[0] is not composite["smoke"].generators[0]


def test_a_composite_within_one_lends_its_parts():
    assert len(fx.Composite(blast(), shot(FLASH))) == 4
    assert len(fx.Composite([shot(FLASH), shot(SPARK)])) == 2
    with pytest.raises(ValueError, match=r"Composite.emitters: .* cannot set duration"):
        fx.Composite(blast(duration=1))
    with pytest.raises(TypeError, match=r"not Effect; write fx.Emitter"):
        fx.Composite(FLASH)


def test_clearing_one_effect_leaves_the_rest_and_stops_its_bursts(draw):
    world, composite = fx.World(), fx.Composite(shot(SPARK, 3), shot(SMOKE, delay=0.5))
    world.add(fx.Emitter(SPARK, fx.Rate(60), capacity=2))
    world.burst(FLASH, 5, at=(-9, -9))
    world.burst(composite, at=(20, 20), size=9)
    world.step(5)
    with world.edit(composite) as particles:
        assert len(particles) == 5
    world.clear(composite)
    assert (counts(world), world.stats.alive, draw(world).max()) == ([5, 0, 0], 5, 0)
    world.step(40)
    assert counts(world) == [5, 2, 0]


def test_clearing_takes_an_effects_own_descendants_and_sets_nothing_off():
    middle = SPARK.replace(on_birth=fx.Child(SMOKE), on_death=fx.Child(FLASH))
    one, other = (FOREVER.replace(size=size, on_birth=fx.Child(middle)) for size in (7, 8))
    world = fx.World()
    for effect in (one, other, SMOKE):
        world.burst(effect, 1)
    world.step()
    world.clear(one)
    world.step(2)
    assert sorted(world.particles().size) == [2, 3, 3, 8]
    world.clear(middle)
    assert sorted(world.particles().size) == [3, 8]


def test_setting_a_composite_or_an_emitter_replaces_the_other():
    world = world_with(fx.Emitter(FLASH, fx.Rate(60)))
    world.step(2)
    world.set(1, fx.Composite(fx.Emitter(SPARK, fx.Rate(60))))
    world.step(3)
    with pytest.raises(fx.EntityError, match="has no Emitter; ask for its Composite"):
        world.get(1, fx.Emitter)
    world.set(1, fx.Emitter(SMOKE, fx.Rate(60)))
    world.step(4)
    assert counts(world) == [2, 3, 4]


def test_an_entity_that_has_both_keeps_the_one_that_is_not_set():
    world = world_with(fx.Emitter(FLASH, fx.Rate(60)), fx.Composite(shot(SPARK)))
    world.set(1, fx.Composite(shot(SMOKE)))
    world.step(2)
    assert counts(world) == [2, 0, 1]


@pytest.mark.parametrize("generator", [fx.Rate(20), fx.Periodic(0.1, 2)], ids=["rate", "periodic"])
def test_a_burst_plays_an_emitter_with_a_duration_once(generator):
    effect, world = SPARK.replace(speed=10), fx.World()
    emitter = fx.Emitter(effect, generator, duration=0.5, loop=True, delay=0.2, direction=(0, -1))
    world.burst(emitter, at=(5, 5), toward=(-1, 0))
    world.step(6)
    assert world.stats.born == 0
    world.step(120)
    close(world.particles().velocity, [(-10, 0)] * 10, 1e-4)
