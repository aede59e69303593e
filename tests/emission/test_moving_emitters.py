"""Where an emitter that moves, turns or jumps puts its particles."""

import numpy as np
import pytest
from support import FOREVER, close, world_with

import tuftfx as fx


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


def test_particles_that_are_carried_do_not_inherit_the_velocity_as_well():
    transform, effect = fx.Transform((0, 0)), FOREVER.replace(inherit=1)
    world = world_with(transform, fx.Emitter(effect, fx.Rate(60), space="local"))
    for x in range(10, 110, 10):
        transform.position = (x, 0)
        world.step()
    close(world.particles(effect).position, [(100, 0)] * 10, 1e-3)
