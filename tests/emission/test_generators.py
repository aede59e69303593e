"""When emitters give birth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FOREVER, birth_times, births, close, world_with
from support.emitters import kinds, times

import tuftfx as fx
from tuftfx.components.base.data import described
from tuftfx.components.generators import Generator

THIRTY_DAYS = 30 * 86400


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


def test_a_generator_that_has_no_rows_is_named_and_a_subclass_works_as_its_base():
    @described
    class Pulse(Generator):
        pass

    class Drip(fx.Rate):
        pass

    with pytest.raises(TypeError, match="Pulse has no case"):
        times(Pulse(), seconds=1)
    close(times(Drip(4), seconds=1), [0, 0.25, 0.5, 0.75])
