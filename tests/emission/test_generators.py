"""When emitters give birth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FOREVER, birth_times, births, close, world_with

import tuftfx as fx
from tuftfx.components.base.data import described
from tuftfx.components.generators import Generator

THIRTY_DAYS = 30 * 86400


def times(*generators, seconds, dt=1 / 60, effect=FOREVER, **options):
    world = world_with(fx.Emitter(effect, *generators, **options), dt=dt)
    world.prewarm(seconds)
    return birth_times(world)


def kinds(world, steps):
    world.step(steps)
    return [event.kind for event in world.events()]


def test_a_rate_first_fires_at_zero_and_is_evenly_timed(dt):
    close(times(fx.Rate(70), seconds=1, dt=dt), np.arange(70) / 70)


def test_a_birth_on_a_boundary_belongs_to_the_later_step():
    world = world_with(fx.Emitter(FOREVER, fx.Rate(30)))
    counts = [world.step() or world.stats.born for _ in range(5)]
    assert counts == [1, 1, 2, 2, 3]


@given(st.integers(0, 5000), st.sampled_from([7, 24, 60, 144, 500]))
def test_counts_are_exact_at_any_step(rate, hertz):
    assert len(times(fx.Rate(rate), seconds=2, dt=1 / hertz)) == 2 * rate


def test_a_newborn_lives_only_the_rest_of_its_step(dt):
    particles = births(fx.Emitter(FOREVER.replace(speed=100), fx.Rate(500)), 0.1, dt=dt)
    close(particles.position[:, 0], 100 * particles.age, 1e-4)


def test_a_life_that_ends_on_a_step_boundary_is_over(dt):
    assert len(births(fx.Emitter(fx.Effect(life=0.51), fx.Rate(100)), 2, dt=dt)) == 50


@pytest.mark.parametrize("generator", [fx.Rate(600), fx.PerDistance(0.2)])
@pytest.mark.parametrize("frames", [15, 60, 144])
def test_a_fast_emitter_leaves_the_same_even_trail_at_any_frame_rate(generator, frames):
    transform = fx.Transform((0, 0))
    world = world_with(transform, fx.Emitter(FOREVER, generator))
    for frame in range(1, frames + 1):
        transform.position = (3000 * frame / frames, 0)
        world.update(1 / frames)
    x = world.particles().position[:, 0]
    assert len(x) == 600
    close(np.diff(x), 5, 2e-3)


def test_a_turning_emitter_sweeps_evenly():
    transform = fx.Transform()
    world = world_with(transform, fx.Emitter(FOREVER.replace(speed=1), fx.Rate(240)))
    transform.rotation = 160
    world.step(2)
    x, y = world.particles().velocity.T
    close(np.degrees(np.arctan2(y, x)), np.arange(8) * 20, 1e-3)


@pytest.mark.parametrize("pending", [0, 0.01])
def test_a_teleport_leaves_no_streak_and_no_inherited_speed(pending):
    world = fx.World()
    entity = world.add(fx.Emitter(FOREVER.replace(inherit=1), fx.Rate(900), fx.PerDistance(1)))
    world.update(1 / 60 + pending)
    world.teleport(entity, (500, 0))
    world.update(1 / 60)
    assert world.particles().position[:, 0].tolist() == [0] * 15 + [500] * 15
    assert world.get(entity, fx.Transform).position == (500, 0)


def test_an_animated_rate_is_integrated_exactly(dt):
    born = times(fx.Rate(fx.Curve({0: 0, 1: 200, 1.5: 0})), seconds=2, dt=dt)
    assert [(born < t - 1e-6).sum() for t in (0.5, 1, 2)] == [25, 100, 150]


def test_changing_the_rate_neither_floods_nor_stalls():
    rate = fx.Rate(10)
    world = world_with(fx.Emitter(FOREVER, rate))
    for frame in range(60):
        rate.per_second = 10 + frame % 2 * 1e-9
        world.step()
    assert world.stats.born == 10
    rate.per_second = 0
    world.step(600)
    rate.per_second = 120
    world.step(30)
    assert world.stats.born == 70


def test_changing_rate_or_capacity_leaves_live_particles_untouched():
    effect = FOREVER.replace(jitter=50)
    changed, left = (world_with(fx.Emitter(effect, fx.Rate(600), capacity=100)) for _ in "ab")
    for world in (changed, left):
        world.step(5)
    changed.get(1, fx.Emitter).capacity = 10
    changed.get(1, fx.Emitter).generators = [fx.Rate(9000)]
    for world in (changed, left):
        world.step(5)
    assert np.array_equal(changed.particles().position, left.particles().position[:50])


def test_a_birth_with_no_room_is_dropped_and_not_queued():
    emitter = fx.Emitter(FOREVER, fx.Rate(60), capacity=10, limit=4)
    world = world_with(emitter)
    world.step(30)
    assert (world.stats.alive, world.stats.dropped) == (4, 26)
    emitter.limit = None
    world.step()
    assert world.stats.alive == 5
    world.step(30)
    assert world.stats.alive == 10


def test_the_dead_make_room_in_the_same_step():
    world = world_with(fx.Emitter(fx.Effect(life=0.1), fx.Rate(60), capacity=5))
    world.step(600)
    assert (world.stats.alive, world.stats.dropped) == (5, 0)


def test_two_emitters_differ_unless_their_seeds_are_equal():
    world = fx.World()
    for seed in (None, None, 4, 4, 5):
        world.add(fx.Emitter(FOREVER.replace(size=(1, 2)), fx.Bursts((0, 6)), seed=seed))
    world.step()
    sizes = [tuple(row) for row in world.particles().size.reshape(5, 6)]
    assert sizes[2] == sizes[3]
    assert len(set(sizes)) == 4


def test_periodic_fires_at_once_and_then_after_each_delay(dt):
    close(times(fx.Periodic(0.25, 2), seconds=1, dt=dt), np.repeat([0, 0.25, 0.5, 0.75], 2))
    close(times(fx.Periodic(0, 1), seconds=0.1, dt=dt), np.arange(round(0.1 / dt)) * dt)


def test_periodic_variances_do_not_depend_on_the_step(dt):
    generator = fx.Periodic(fx.vary(0.02, 0.01), fx.vary(3, 1))
    particles = births(fx.Emitter(FOREVER, generator), 3, dt=dt)
    gaps = -np.diff(particles.age[particles.burst_position == 0])
    assert 0.01 - 1e-6 < gaps.min() < 0.011
    assert 0.029 < gaps.max() < 0.03 + 1e-6
    assert set(particles.burst_amount) == {2, 3, 4}
    close(particles.age, births(fx.Emitter(FOREVER, generator), 3).age)


def test_burst_cycles_count_from_the_emitters_start(dt):
    world = fx.World(dt=dt)
    world.prewarm(1)
    world.add(fx.Emitter(FOREVER, fx.Bursts({"time": 1, "count": 5, "cycles": 3, "interval": 0.5})))
    world.prewarm(4)
    close(birth_times(world), np.repeat([2, 2.5, 3], 5))


def test_burst_counts_and_chances_are_drawn_at_each_firing(dt):
    entry = {"min_count": 1, "max_count": 3, "cycles": 1000, "interval": 0.001, "probability": 0.25}
    particles = births(fx.Emitter(FOREVER, fx.Bursts(entry)), 1, dt=dt)
    assert set(particles.burst_amount) == {1, 2, 3}
    assert len(set(particles.shot)) == pytest.approx(250, abs=45)


def test_several_generators_add(dt):
    assert len(times(fx.Rate(30), fx.Bursts((0, 50)), fx.Periodic(0.5, 4), seconds=1, dt=dt)) == 88


def test_more_requests_than_the_queue_holds_are_all_spawned():
    world = fx.World()
    for _ in range(3):
        world.add(fx.Emitter(FOREVER, fx.Bursts([(n / 1e5, 1) for n in range(1500)])))
    assert kinds(world, 1) == ["started", "stopped"] * 3
    assert world.stats.born == 4500


def test_duration_and_looping(dt):
    generators = (fx.Bursts((0.1, 1), (0.9, 7)), fx.Rate(4))
    close(times(*generators, seconds=1, dt=dt, duration=0.35), [0, 0.1, 0.25])
    looped = times(*generators, seconds=1, dt=dt, duration=0.35, loop=True)
    close(looped, [0, 0.1, 0.25, 0.35, 0.45, 0.6, 0.7, 0.8, 0.95])


def test_a_loop_shorter_than_a_step():
    assert len(times(fx.Bursts((0, 1)), seconds=1, duration=0.001, loop=True)) == 1000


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


def test_local_space_carries_particles_and_a_teleport_takes_them_along():
    transform = fx.Transform((0, 0))
    world = world_with(
        transform, fx.Emitter(FOREVER.replace(speed=60), fx.Bursts((0, 1)), space="local")
    )
    world.step(10)
    transform.position, transform.rotation = (100, 0), 90
    world.step(10)
    close(world.particles().position, [(100, 20)], 1e-3)
    close(world.particles().velocity, [(0, 60)], 1e-3)
    world.teleport(1, (0, 500))
    close(world.particles().position, [(0, 520)], 1e-3)


def ring(life, capacity, seconds, dt=1 / 60, attached=(), **options):
    effect = fx.Effect(life=life, attached=attached)
    world = world_with(fx.Emitter(effect, fx.EvenRing(**options), capacity=capacity), dt=dt)
    shots = set()
    for _ in range(round(seconds / dt)):
        world.step()
        shots |= set(world.particles(effect).shot.tolist())
    return world, sorted(shots)


def test_an_even_ring_fills_its_capacity_without_drops(dt):
    close(times(fx.EvenRing(percent=50), seconds=0.1, dt=dt, capacity=100)[:3], [0, 0.0204, 0.0408])
    world = world_with(fx.Emitter(fx.Effect(life=2), fx.EvenRing(life=2), capacity=100), dt=dt)
    world.prewarm(2)
    assert {world.step() or world.stats.alive for _ in range(round(3 / dt))} == {98, 99}
    assert world.stats.dropped == 0


def test_a_shot_whose_slot_is_held_is_dropped(dt):
    world, shots = ring(1.5, 4, 3, dt, percent=100)
    assert (shots, world.stats.dropped) == ([0, 1, 2, 3, 8, 9, 10, 11], 4)


def test_attached_emitters_keep_their_parents_slot_held():
    trail = fx.Emitter(fx.Effect(life=1.5), fx.Bursts((0, 1)))
    assert ring(0.1, 4, 3, attached=trail, percent=100)[1] == [0, 1, 2, 3, 8, 9, 10, 11]


@pytest.mark.parametrize(
    ("limit", "shots"),
    [
        ({"time_limit": 1.0}, 3),
        ({"time_limit": 0.5}, 1),
        ({"time_limit": 0.4}, 0),
        ({"shots_limit": 2.5}, 3),
        ({"shots_limit": 0}, 1),
        ({"shots_limit": 0, "time_limit": 0.4}, 0),
    ],
)
def test_ring_limits(limit, shots, dt):
    assert ring(0.2, 10, 2, dt, percent=100, burst=2, delay=0.5, **limit)[0].stats.born == 2 * shots


def test_ring_start_phase():
    generator = fx.EvenRing(percent=100, delay=0.1, start_phase=0.5)
    close(times(generator, seconds=0.7, capacity=10), [0.61])


@pytest.mark.parametrize(
    ("burst", "mode", "positions"),
    [
        (4, "normalized", [0, 1 / 3, 2 / 3, 1]),
        (4, "linear", [0, 0.25, 0.5, 0.75]),
        (1, "normalized", [0]),
    ],
)
def test_burst_position(burst, mode, positions):
    generator = fx.EvenRing(life=9, burst=burst, burst_position=mode)
    particles = births(fx.Emitter(FOREVER, generator, capacity=8), 0.1)
    close(particles.burst_position, positions)
    assert set(particles.burst_amount) == {burst}


def test_a_ring_burst_above_the_capacity_warns_and_is_cut_short():
    with pytest.warns(UserWarning, match="above the capacity") as warned:
        emitter = fx.Emitter(FOREVER, fx.EvenRing(life=1, burst=5), capacity=3)
    assert warned[0].filename == __file__
    close(births(emitter, 0.1).burst_position, [0, 0.25, 0.5])


@pytest.mark.parametrize(("percent", "later"), [(50, [0.816, 1.02]), (1000, [0.7, 0.7102])])
def test_a_change_of_ring_timing_goes_on_from_the_last_shot(percent, later):
    generator = fx.EvenRing(percent=100)
    world = world_with(fx.Emitter(FOREVER, generator, capacity=10))
    world.prewarm(0.7)
    generator.percent = percent
    world.prewarm(0.4)
    close(birth_times(world)[6:9], [0.612, *later])


@pytest.mark.parametrize(
    ("generator", "born"), [(fx.EvenRing(life=0.5), 10_000), (fx.Rate(1000 / 3), 17_000)]
)
def test_no_birth_is_lost_after_thirty_days(generator, born):
    world = world_with(
        fx.Emitter(fx.Effect(life=0.5 if born == 10_000 else 0.1), generator, capacity=100)
    )
    world._sim.set_tick(THIRTY_DAYS * 60)
    world.prewarm(51)
    assert (world.stats.born, world.stats.dropped) == (born, 0)
    gaps = np.diff(world.particles().age)
    close(gaps, gaps[0])


@pytest.mark.parametrize("seconds", [1 / 144, 1 / 60, 0.1])
@pytest.mark.parametrize("start", ["restart", "enable", "replace", "prewarm"])
def test_an_emitter_that_is_moved_and_started_begins_where_it_now_is(start, seconds):
    transform, emitter = (
        fx.Transform(),
        fx.Emitter(FOREVER, fx.Bursts((0, 3), (0.01, 2)), enabled=False),
    )
    world = world_with(transform, emitter)
    world.step(3)
    if start == "restart":
        emitter.restart()
    elif start == "enable":
        emitter.enabled = True
    else:
        world.set(1, emitter.replace(enabled=True, prewarm=int(start == "prewarm")))
    transform.position = (500, 100)
    for _ in range(3):
        world.update(seconds)
    close(world.particles().position, [(500, 100)] * 5)


def test_a_teleport_also_turns_at_once():
    transform = fx.Transform(toward=(1, 0))
    world = world_with(transform, fx.Emitter(FOREVER.replace(speed=1), fx.Rate(600)))
    transform.toward = (-1, 0)
    world.teleport(1, transform.position)
    world.step()
    close(world.particles().velocity, [(-1, 0)] * 10)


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


def test_generators_keep_their_place_when_others_come_and_go():
    slow, other = fx.Periodic(10, 100), fx.Periodic(5, 0)
    emitter = fx.Emitter(FOREVER, fx.Rate(0), other, slow)
    world = world_with(emitter)
    for generators in (
        [slow],
        [fx.Periodic(7, 0), fx.Periodic(10, 100)],
        [fx.Rate(0), fx.Periodic(10, 100)],
    ):
        world.step(60)
        emitter.generators = generators
    world.step(60)
    assert world.stats.born == 100


def test_a_changed_ring_has_all_its_shots_again_in_later_loops():
    generator = fx.EvenRing(percent=10, time_limit=0.5)
    world = world_with(
        fx.Emitter(fx.Effect(life=0.01), generator, capacity=10, duration=1, loop=True)
    )
    world.step(25)
    generator.percent = 100
    world.step(35)
    before = world.stats.born
    world.step(60)
    assert world.stats.born - before == 5


def test_particles_that_are_carried_do_not_inherit_the_velocity_as_well():
    transform, effect = fx.Transform((0, 0)), FOREVER.replace(inherit=1)
    world = world_with(transform, fx.Emitter(effect, fx.Rate(60), space="local"))
    for x in range(10, 110, 10):
        transform.position = (x, 0)
        world.step()
    close(world.particles(effect).position, [(100, 0)] * 10, 1e-3)


def test_a_generator_that_has_no_rows_is_named_and_a_subclass_works_as_its_base():
    @described
    class Pulse(Generator):
        pass

    class Drip(fx.Rate):
        pass

    with pytest.raises(TypeError, match="Pulse has no case"):
        times(Pulse(), seconds=1)
    close(times(Drip(4), seconds=1), [0, 0.25, 0.5, 0.75])
