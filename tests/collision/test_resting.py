"""Particles that slide and settle."""

import numpy as np
import pygame
import pytest
from support import FOREVER, throw, world_with

import tuftfx as fx


def slope(degrees, friction):
    return [(fx.Transform((0, 50), rotation=degrees), fx.InfinitePlaneDeflector(friction=friction))]


RESTING_PLACES = {
    "floor": slope(0, 0.3),
    "slippery floor": slope(0, 0.02),
    "gentle slope": slope(8, 0.1),
    "far floor": [
        (fx.Transform((0, 50)), fx.BoxDeflector(pygame.Rect(-90000, 0, 180000, 9), friction=0.2))
    ],
    "wide corner": slope(30, 0.1) + slope(-30, 0.1),
    "sharp corner": slope(70, 0.1) + slope(-75, 0.1),
    "tilted box": [(fx.Transform(rotation=35), fx.BoxDeflector(100, friction=0.1))],
    "bowl": [(fx.SphereDeflector(60, friction=0.1),)],
    "tiles": [
        (
            fx.TileDeflector(
                ["#        #"] * 9 + ["#" * 10], size=10, offset=(-50, -50), friction=0.2
            ),
        )
    ],
}


@pytest.mark.parametrize("place", RESTING_PLACES)
def test_particles_come_to_rest_and_stop_reporting(place, dt):
    world = world_with(fx.Gravity(400), dt=dt)
    for components in RESTING_PLACES[place]:
        world.add(*components)
    world.burst(FOREVER.replace(jitter=120), 150, at=(20000 if place == "far floor" else 0, 0))
    world.prewarm(16)
    settled = world.particles()
    world.prewarm(1)
    assert len(world.hits()) == 0
    assert not settled.velocity.any()
    assert np.array_equal(world.particles().position, settled.position)


def test_particles_come_to_rest_in_a_3d_corner(dt):
    world = world_with(
        fx.Gravity(-9.8),
        fx.Transform(rotation=(35, 10, 40)),
        fx.BoxDeflector(friction=0.1),
        dims=3,
        dt=dt,
    )
    world.burst(FOREVER.replace(jitter=3), 100)
    world.prewarm(14)
    settled = world.particles().position
    world.prewarm(1)
    assert len(world.hits()) == 0
    assert np.array_equal(world.particles().position, settled)


@pytest.mark.parametrize("friction", [0, 0.02])
def test_a_slide_keeps_the_same_fraction_each_second_at_any_step(friction, dt):
    world = throw(
        world_with(fx.Gravity(400), fx.InfinitePlaneDeflector(friction=friction), dt=dt),
        (0, -1e-5),
        (300, 0),
    )
    world.prewarm(1)
    assert len(world.hits()) == 0
    np.testing.assert_allclose(world.particles().velocity, [(300 * (1 - friction) ** 60, 0)], 1e-4)


def test_friction_does_not_hold_a_steep_slope():
    world = throw(world_with(fx.Gravity(400), *slope(45, 0.1)[0]), (0, 49.99), bounce=0)
    world.prewarm(1)
    assert world.particles().position[0, 0] > 15


def test_particles_slide_round_a_smooth_bowl():
    world = throw(world_with(fx.Gravity(400), fx.SphereDeflector(100)), (-99.9, 0), bounce=0)
    furthest = max(world.step() or world.particles().position[0, 0] for _ in range(150))
    assert furthest > 90


def test_a_perfect_bounce_keeps_its_height():
    world = throw(world_with(fx.Gravity(400), fx.InfinitePlaneDeflector()), (0, -50), bounce=1)
    world.prewarm(100)
    assert min(
        world.step() or world.particles().position[0, 1] for _ in range(70)
    ) == pytest.approx(-50, abs=1)
