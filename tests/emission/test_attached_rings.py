"""An even ring that particles carry: each parent has slots of its own."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FOREVER, birth_times, close, world_with

import tuftfx as fx

HELD_ONCE = [0, 1, 2, 3, 8, 9, 10, 11]


def ring_of(effect, capacity=4, **options):
    return fx.Emitter(effect, fx.EvenRing(**options or {"percent": 100}), capacity=capacity)


def carrying(*emitters, count=1, **options):
    world = fx.World(**options)
    world.burst(FOREVER.replace(attached=emitters), count)
    return world


def shots_of(world, effect, seconds):
    shots = set()
    for _ in range(round(seconds * 10)):
        world.step(round(0.1 / world.dt))
        shots |= set(world.particles(effect).shot.tolist())
    return sorted(shots)


def test_each_parent_fills_its_own_capacity_without_drops(dims):
    spark = fx.Effect(life=2)
    world = carrying(ring_of(spark, 100, life=2), count=3, dims=dims)
    world.step(3)
    close(birth_times(world)[3:], np.repeat([0, 0.0204, 0.0408], 3))
    world.prewarm(2)
    assert {world.step() or len(world.particles(spark)) for _ in range(130)} == {3 * 98, 3 * 99}
    assert world.stats.dropped == 0


def test_a_shot_whose_slot_is_held_is_dropped(dt):
    spark = fx.Effect(life=1.5)
    world = carrying(ring_of(spark), count=5, dt=dt)
    assert (shots_of(world, spark, 3), world.stats.dropped) == (HELD_ONCE, 5 * 4)


def test_parents_with_equal_seeds_and_the_rings_of_one_parent_share_no_slots():
    spark, world = fx.Effect(life=1), fx.World()
    parent = FOREVER.replace(attached=[ring_of(spark), ring_of(spark, percent=100, delay=0.1)])
    for _ in range(2):
        world.add(fx.Emitter(parent, fx.Bursts((0, 1), (0.3, 1)), seed=1))
    world.prewarm(3)
    assert (world.stats.born, world.stats.dropped) == (4 + 2 * (12 + 12 + 11 + 11), 0)


@pytest.mark.parametrize("inner", [fx.Bursts((0, 1)), fx.EvenRing(life=9)], ids=repr)
def test_what_is_attached_to_a_child_keeps_its_slot_held(inner):
    trail = fx.Emitter(fx.Effect(life=1.5), inner, capacity=1 if hasattr(inner, "life") else None)
    spark = fx.Effect(life=0.2, attached=trail)
    assert shots_of(carrying(ring_of(spark)), spark, 3) == HELD_ONCE
    assert shots_of(world_with(ring_of(spark)), spark, 3) == HELD_ONCE


def test_a_child_that_is_killed_frees_its_slot_and_a_rollback_takes_it_again():
    spark = fx.Effect(life=99)
    world = carrying(ring_of(spark))
    world.prewarm(1)
    snapshot = world.snapshot()
    with world.edit(spark) as particles:
        particles.kill([1])
    assert shots_of(world, spark, 1) == [0, 2, 3, 5]
    world.restore(snapshot)
    assert shots_of(world, spark, 1) == [0, 1, 2, 3]


@settings(max_examples=25)
@given(
    st.builds(
        fx.EvenRing, life=st.sampled_from([0.003, 0.11, 0.3]), burst=st.integers(1, 3),
        delay=st.sampled_from([0, 0.07]), start_phase=st.sampled_from([1, 0.4]),
        shots_limit=st.sampled_from([None, 2.5]), time_limit=st.sampled_from([None, 0.21]),
    ),
    st.sampled_from([(), (fx.Rate(23),), (fx.EvenRing(life=0.23),)]),
    st.sampled_from([{}, {"limit": 3}, {"duration": 0.131, "loop": True}]),
    st.sampled_from([0.043, 0.177]),
)  # fmt: skip
def test_an_attached_ring_gives_birth_as_one_on_an_entity_does(ring, others, options, life):
    spark = fx.Effect(life=life)
    emitter = fx.Emitter(spark, ring, *others, capacity=5, **options)
    alone, carried = world_with(emitter), carrying(emitter, count=2)
    for world in (alone, carried):
        world.step(25)
    assert (carried.stats.born - 2, carried.stats.dropped) == (
        2 * alone.stats.born,
        2 * alone.stats.dropped,
    )
    close(carried.particles(spark).age, np.repeat(alone.particles().age, 2))


def test_it_is_saved_loaded_and_scaled(tmp_path):
    effect = FOREVER.replace(attached=ring_of(fx.Effect(size=2)))
    fx.save_effect(effect.scaled(2), tmp_path / "effect.toml")
    loaded = fx.load_effect(tmp_path / "effect.toml").effect
    assert loaded == effect.replace(size=2, attached=ring_of(fx.Effect(size=4)))


def test_what_cannot_be_attached_is_refused_by_name():
    with pytest.raises(ValueError, match="capacity with no EvenRing"):
        fx.Effect(attached=fx.Emitter(FOREVER, fx.Rate(1), capacity=4))
    with pytest.raises(ValueError, match="ParticleSet"):
        fx.Effect(attached=ring_of(FOREVER, fx.ParticleSet(4)))
    effect = FOREVER
    for _ in range(3):
        effect = FOREVER.replace(attached=ring_of(effect, 2, percent=1000))
    with pytest.raises(ValueError, match="even rings nest at most 3 deep"):
        fx.Effect(attached=ring_of(effect))
    world = fx.World()
    world.burst(effect, 1)
    world.step(30)
    assert world.stats.alive == 1 + 2 + 4 + 8
