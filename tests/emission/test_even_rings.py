"""An even ring: its timing, its slots and its limits."""

import pytest
from support import FOREVER, birth_times, births, close, world_with
from support.emitters import times

import tuftfx as fx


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
