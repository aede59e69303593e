"""Sub-emitters: attached emitters, and bursts at a particle's birth, death or hit."""

import sys

import numpy as np
import pytest
from support import FOREVER, axes, births, close, world_with

import tuftfx as fx

MARK = FOREVER.replace(size=9)


def launch(dt=1 / 60, dims=2, count=1, **fields):
    world = fx.World(dt=dt, dims=dims)
    world.burst(fx.Effect(**{"life": 0.51, "velocity": axes(dims, 100, 0)} | fields), count)
    world.prewarm(1)
    return world


def test_children_start_at_the_time_and_place_of_birth_or_death(dt, dims):
    late = MARK.replace(size=5)
    world = launch(dt, dims, on_birth=fx.Child(MARK, 2), on_death=fx.Child(late, 3))
    close(world.particles(MARK).position, [axes(dims, 0, 0)] * 2)
    close(world.particles(MARK).age, 1)
    close(world.particles(late).position, [axes(dims, 51, 0)] * 3, 1e-4)
    close(world.particles(late).age, 0.49)


def test_children_live_the_rest_of_the_step_and_can_inherit(dt):
    world = launch(dt, on_death=fx.Child(MARK.replace(inherit=0.5, speed=10), aimed=True))
    close(world.particles().position, [(51 + 0.49 * 60, 0)], 1e-3)


def test_children_go_every_way_in_counts_that_vary():
    world = launch(count=300, on_death=fx.Child(MARK.replace(speed=1), (0, 4)))
    assert set(world.particles().burst_amount) == {1, 2, 3, 4}
    assert len(np.unique(world.particles().velocity, axis=0)) == world.stats.alive
    close(world.particles().velocity.mean(axis=0), 0, 0.1)


@pytest.mark.parametrize(
    ("generator", "places"),
    [
        (fx.Rate(100), np.arange(51)),
        (fx.PerDistance(0.1), [10, 20, 30, 40, 50]),
        (fx.Periodic(0.2, 2), [0, 0, 20, 20, 40, 40]),
        (fx.Bursts((0.305, 1), (0.52, 9)), [30.5]),
    ],
)
def test_an_attached_emitter_runs_for_its_parents_life(generator, places, dt):
    world = launch(dt, attached=fx.Emitter(MARK, generator))
    close(world.particles().position[:, 0], places, 2e-3)


def test_each_parent_has_its_own_schedule(dt):
    def count(generator):
        parent = fx.Effect(life=0.1, speed=100, attached=fx.Emitter(MARK, generator))
        return len(births(fx.Emitter(parent, fx.Rate(37), duration=1), 1.5, dt=dt))

    assert count(fx.Rate(100)) == count(fx.PerDistance(1)) == 370
    assert count(fx.Periodic((0.06, 0.09))) == 74


def test_an_attached_emitter_faces_along_its_parent(dims):
    exhaust = fx.Emitter(MARK.replace(speed=-5), fx.Bursts((0.1, 1)))
    close(
        launch(dims=dims, velocity=axes(dims, 0, 7), attached=exhaust).particles().velocity,
        [axes(dims, 0, -5)],
        1e-5,
    )


def test_an_attached_emitter_is_a_frozen_copy():
    rate = fx.Rate(100)
    effect = fx.Effect(attached=fx.Emitter(MARK, rate))
    rate.per_second = 1
    assert effect == fx.Effect(attached=fx.Emitter(MARK, fx.Rate(100)))
    with pytest.raises(AttributeError, match="immutable"):
        effect.attached[0].generators[0].per_second = 1


def test_children_can_take_their_parents_color():
    spark = MARK.replace(color=fx.driven("parent_color"))
    close(
        launch(color=(9, 99, 199), on_death=fx.Child(spark)).particles().color, [(9, 99, 199, 255)]
    )


def test_children_do_not_count_against_their_emitters_capacity():
    parent = fx.Effect(life=0.1, on_birth=fx.Child(MARK, 50))
    world = world_with(fx.Emitter(parent, fx.Rate(5), capacity=1))
    world.prewarm(1)
    assert (world.stats.born, world.stats.dropped) == (255, 0)


def test_nesting_is_bounded_in_depth_and_in_particles():
    effect = fx.Effect()
    for _ in range(7):
        effect = fx.Effect(on_birth=[fx.Child(effect, 1000)] * 8)
    with pytest.raises(ValueError, match="nest at most 8 deep"):
        fx.Effect(on_death=fx.Child(effect))
    world = fx.World(max_particles=50_000)
    world.burst(effect, 1)
    world.step(3)
    assert world.stats.alive == 50_000
    assert world.stats.dropped > 10**8


def test_a_firework_makes_no_python_call_for_each_particle():
    def calls(sparks):
        trail = fx.Emitter(fx.Effect(life=0.2), fx.Rate(20))
        spark = fx.Effect(life=0.5, speed=(50, 90), attached=trail)
        world = fx.World()
        world.burst(
            fx.Effect(life=0.3, speed=200, attached=trail, on_death=fx.Child(spark, sparks)), 1
        )
        made = []
        sys.setprofile(lambda frame, event, argument: made.append(event))
        try:
            world.step(70)
        finally:
            sys.setprofile(None)
        assert world.stats.born == 1 + 6 + sparks * 11
        return len(made)

    assert calls(1000) < 1.2 * calls(10)


@pytest.mark.parametrize("speed", [300, 2000, 5000])
def test_no_child_is_born_outside_a_room_with_a_corner(speed):
    room = fx.MeshDeflector([(0, 0), (100, 0), (100, 20), (20, 20), (20, 100), (0, 100)])
    world = world_with(room, dt=1 / 30)
    parent = fx.Effect(speed=speed, bounce=1, life=(0.1, 0.5), on_death=fx.Child(MARK))
    world.burst(parent, 500, at=(3, 5), attached=fx.Emitter(MARK, fx.Rate(200)))
    world.step(16)
    position = world.particles().position
    assert len(position) > 25_000
    assert (position > 0).all()
    assert (position.min(axis=1) < 20).all()


def test_children_follow_their_parent_into_a_bounce_and_out():
    world = world_with(fx.Transform((0, 4)), fx.InfinitePlaneDeflector())
    trail = fx.Emitter(MARK, fx.Rate(600))
    world.burst(
        fx.Effect(
            life=0.7 / 60, velocity=(0, 600), bounce=1, attached=trail, on_death=fx.Child(MARK)
        ),
        1,
    )
    world.step()
    close(world.particles().position[:, 1], [0, 1, 2, 3, 4, 3, 2, 1], 1e-3)


def test_an_attached_emitter_stops_when_a_contact_kills_its_parent():
    world = world_with(fx.Transform((0, 1.05)), fx.InfinitePlaneDeflector())
    world.burst(
        fx.Effect(velocity=(0, 600), contact="die", attached=fx.Emitter(MARK, fx.Rate(6000))), 1
    )
    world.step(2)
    close(world.particles().position[:, 1], np.arange(11) / 10, 1e-4)


def test_splashes_do_not_depend_on_the_last_bits_of_a_hit():
    """Or no picture of one would hold on another processor."""
    splash = fx.Effect(jitter=50, deflectors=())

    def splashes(speed):
        world = fx.World()
        world.add(fx.Transform((0, 10.3)), fx.InfinitePlaneDeflector())
        world.burst(fx.Effect(velocity=(0, speed), on_hit=fx.Child(splash, 5)), 1)
        world.step(10)
        return world.particles(splash).velocity

    assert len(splashes(100)) == 5
    np.testing.assert_array_equal(splashes(100), splashes(100.0001))
