"""Points and the slots of even rings are taken in the order of birth."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FOREVER, births, world_with

import tuftfx as fx

THREE = np.array([(0.0, 0), (1, 0), (2, 0)])
IN_TURN = fx.PointsShape(THREE, order="in_turn", stamps={"n": [0, 1, 2]})

GENERATORS = st.one_of(
    st.builds(fx.Rate, st.sampled_from([47, 60, 333, 20_000])),
    st.builds(fx.PerDistance, st.sampled_from([0.07, 3])),
    st.builds(
        fx.Periodic, st.sampled_from([0, 0.004, (0.001, 0.03)]), st.sampled_from([2, (0, 4)])
    ),
    st.builds(fx.Bursts, *[st.tuples(st.floats(0, 0.1), st.sampled_from([1, 4, 200]))] * 2),
    st.builds(fx.EvenRing, life=st.sampled_from([0.5, 9]), burst=st.integers(1, 4)),
)


def turns_in(world, steps):
    """The point of every birth, in order, including those that have since died."""
    seen = {}
    for _ in range(steps):
        world.get(1, fx.Transform).position += (0, 7)
        world.step()
        particles = world.particles()
        seen |= dict(zip(particles.id.tolist(), particles.stamps["n"].tolist(), strict=True))
    return [seen[number] for number in sorted(seen)]


def assert_in_turn(turns):
    assert list(turns) == [n % 3 for n in range(len(turns))]


@settings(max_examples=25)
@given(
    st.lists(GENERATORS, min_size=2, max_size=4),
    st.sampled_from([{}, {"limit": 10}, {"duration": 0.007, "loop": True}, {"prewarm": 0.03}]),
)
def test_any_generators_take_the_points_in_turn(generators, options):
    emitter = fx.Emitter(fx.Effect(life=0.06), *generators, shape=IN_TURN, capacity=999, **options)
    assert_in_turn(turns_in(world_with(fx.Transform((0, 0)), emitter), 7))


def test_a_burst_and_a_rate_that_share_a_step_stay_in_turn(dt):
    source = fx.spawn(THREE, rate=47, bursts=[(0.1, 4)], velocity=(0, 0), order="in_turn")
    turns = births(source, 0.2, dt=dt).position[:, 0]
    assert len(turns) == 14
    assert_in_turn(turns)


def test_turns_hold_when_a_step_has_more_requests_than_the_queue():
    world, shots = fx.World(), fx.Periodic(1e-4, (1, 2))
    for nth in range(16):
        world.add(fx.Emitter(FOREVER, shots, fx.Rate(500), shape=IN_TURN, stream=str(nth)))
    world.step()
    particles = world.particles()
    for nth in range(16):
        assert_in_turn(particles.stamps["n"][particles.stream == nth])


def test_births_by_distance_pass_over_the_points_that_stood_still():
    source = fx.spawn(THREE, rate=0, per_meter=1, velocity=(0, 0), order="in_turn")
    world = world_with(source)
    source.points = THREE + np.array([(0, 3), (0, 0), (0, 3)])
    world.step()
    assert world.particles().position[:, 0].tolist() == [0, 2] * 3


def test_the_turn_goes_on_from_the_last_point_when_there_are_more():
    source = fx.spawn(THREE, rate=60, velocity=(0, 0), order="in_turn")
    world = world_with(source)
    world.step(4)
    source.points = [*THREE, (3, 0), (4, 0)]
    world.step(5)
    assert world.particles().position[:, 0].tolist() == [0, 1, 2, 0, 1, 2, 3, 4, 0]


def test_bursts_keep_a_turn_for_each_set_of_points_even_through_a_rollback():
    world = fx.World()

    def burst_on_each():
        for y in (0, 1, 2):
            world.burst(FOREVER, 1, shape=IN_TURN.replace(points=THREE + np.array((0, y))))

    burst_on_each()
    snapshot = world.snapshot()
    burst_on_each()
    world.restore(snapshot)
    for _ in range(3):
        burst_on_each()
    x = world.particles().position[:, 0].reshape(4, 3)
    assert x.T.tolist() == [[0, 1, 2, 0], [1, 2, 0, 1], [2, 0, 1, 2]]


def test_bursts_on_points_that_move_stay_in_turn():
    world = fx.World()
    for y in range(70):
        world.burst(FOREVER, 1, shape=IN_TURN.replace(points=THREE + np.array((0, y))))
    assert_in_turn(world.particles().position[:, 0])


def test_each_parent_takes_the_points_in_its_own_turn():
    trail = fx.Emitter(FOREVER, fx.Rate(47), fx.Bursts((0.1, 4)), shape=IN_TURN)
    world = fx.World()
    for y in (0, 1):
        world.burst(fx.Effect(attached=trail), 1, at=(0, y))
    world.step(12)
    x, y = world.particles(FOREVER).position.T
    assert len(x) == 28
    assert_in_turn(x[y == 0])
    assert_in_turn(x[y == 1])


@pytest.mark.parametrize("step", [1 / 10, 1 / 240])
def test_two_rings_take_slots_in_the_order_of_their_shots(step):
    """The first shot outlives the rest, so its slot's next turn is the one that is dropped."""
    life = fx.driven("burst_amount", fx.Curve({1: 0.3, 2: 99}))
    late = fx.EvenRing(life=0.8 / 1.02, delay=0.05)
    first = fx.EvenRing(life=1, burst=2, delay=0.01, shots_limit=1)
    world = world_with(fx.Emitter(fx.Effect(life=life), late, first, capacity=4), dt=step)
    shots = set()
    for _ in range(round(1.3 / step)):
        world.step()
        particles = world.particles()
        shots |= set(particles.shot[particles.burst_amount == 1].tolist())
    assert shots == {0, 1, 4, 5}
