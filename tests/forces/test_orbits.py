"""Motion about an emitter, turning to an end angle, and effects at another scale."""

import numpy as np
import pygame
import pytest
from support import SQUARE, axes, close, lit, world_with

import tuftfx as fx


def one(effect, transform=None, dims=2, dt=1 / 60, **emitter):
    shot = fx.Emitter(effect, fx.Bursts((0, 1)), **emitter)
    return world_with(shot, transform or fx.Transform(), dims=dims, dt=dt)


def test_radial_and_tangential_acceleration_are_about_the_emitter(dims):
    effect = fx.Effect(radial_acceleration=60, tangential_acceleration=120)
    at = fx.Transform(axes(dims, 100, 50))
    world = one(effect, at, dims, shape=fx.PointsShape([axes(dims, 3, 4)]))
    world.step()
    close(world.particles().velocity, [axes(dims, 0.6 - 2 * 0.8, 0.8 + 2 * 0.6)], 1e-5)


def test_the_centre_is_where_the_emitter_stood_at_the_birth():
    at = fx.Transform((0, 0))
    world = one(fx.Effect(radial_acceleration=60), at, shape=fx.PointsShape([(5, 0)]))
    world.step()
    at.position = (1000, 1000)
    world.step(9)
    close(world.particles().velocity, [(10, 0)], 1e-5)


def test_a_particle_on_the_centre_stays_there():
    world = one(fx.Effect(radial_acceleration=1e9, tangential_acceleration=1e9))
    world.step(3)
    close(world.particles().position, [(0, 0)])


def test_swirl_and_radial_speed_make_an_exact_spiral_about_the_emitter(dims, dt):
    effect = fx.Effect(life=2, swirl=90, radial_speed=fx.Curve(0, 40))
    at = fx.Transform(axes(dims, 100, 50))
    world = one(effect, at, dims, dt, shape=fx.PointsShape([axes(dims, 30, 0)]))
    world.prewarm(1)
    close(world.particles().position, [axes(dims, 100, 90)], 5e-3)
    close(world.particles().velocity, [axes(dims, -20 * np.pi, 20)], 1)


def test_swirl_carries_a_particle_round_and_leaves_its_own_velocity_unturned():
    world = one(fx.Effect(life=2, speed=10, swirl=180), dt=1 / 600)
    world.prewarm(1)  # z' = 10 + i pi z, so z = 10 (e^(i pi t) - 1) / (i pi)
    close(world.particles().position, [(0, 20 / np.pi)], 0.03)


def test_a_radial_speed_leaves_the_centre_along_the_launch_and_stops_on_its_return():
    world = one(fx.Effect(life=2, radial_speed=fx.Curve(10, -30)), direction=(0, -1))
    world.prewarm(0.5)
    close(world.particles().position, [(0, -2.5)], 1e-3)
    world.prewarm(1)
    close([world.particles().position, world.particles().velocity], 0, 1e-3)


def test_a_wall_blocks_a_swirl():
    world = one(fx.Effect(life=2, swirl=90), shape=fx.PointsShape([(30, 0)]))
    world.add(fx.Transform((0, 10)), fx.InfinitePlaneDeflector())
    world.prewarm(1)
    assert 9 < world.particles().position[0, 1] < 10


def test_an_orbit_is_exact_at_any_step(dt):
    effect = fx.Effect(life=2, orbit_radius=100, end_orbit_radius=-20, orbit_speed=90)
    world = world_with(fx.Transform((7, 9)), fx.Emitter(effect, fx.Rate(23)), dt=dt)
    world.prewarm(1.9)
    age = world.particles().age
    turn = np.column_stack([np.cos(age * np.pi / 2), np.sin(age * np.pi / 2)])
    close(world.particles().position, (7, 9) + turn * (100 - 60 * age)[:, None], 2e-3)


def test_a_burst_and_a_child_start_on_their_orbits():
    moon = fx.Effect(life=9, yaw=(90, 90), orbit_radius=10, orbit_speed=90)
    world = fx.World()
    world.burst(moon, 1, at=(50, 0))
    close(world.particles().position, [(50, 10)])
    world.burst(fx.Effect(life=0.5, on_death=fx.Child(moon)), 1)
    world.step(90)
    close(world.particles().position, [(50 - 50**0.5, -(50**0.5)), (-10, 0)], 1e-3)


def test_in_3d_an_orbit_is_about_the_emitters_forward():
    effect = fx.Effect(life=9, yaw=(90, 90), orbit_radius=2, orbit_speed=90)
    world = one(effect, fx.Transform(toward=(0, 1, 0)), dims=3)
    world.step(60)
    close(world.particles().position, [(0, 0, -2)], 1e-4)


def test_local_space_carries_and_turns_an_orbit():
    at = fx.Transform((0, 0))
    world = one(fx.Effect(life=2, end_orbit_radius=20), at, space="local")
    world.step(30)
    at.position, at.rotation = (100, 0), 90
    world.step(30)
    close(world.particles().position, [(100, 10)], 1e-3)


def test_local_space_carries_the_centre_of_a_radial_acceleration():
    at, effect = fx.Transform((0, 0)), fx.Effect(radial_acceleration=60)
    world = one(effect, at, space="local", shape=fx.PointsShape([(5, 0)]))
    world.step()
    at.position = (0, 500)
    world.step(9)
    close(world.particles().velocity, [(10, 0)], 1e-3)


def test_a_deflector_stops_an_orbit_and_other_effects_are_untouched():
    world = one(fx.Effect(life=9, orbit_radius=50, orbit_speed=90))
    world.add(fx.Transform((0, 20)), fx.InfinitePlaneDeflector())
    world.burst(fx.Effect(life=9), 1, at=(5, 5))
    world.step(60)
    still, moon = world.particles().position
    close(still, (5, 5))
    assert 19 < moon[1] < 20


@pytest.mark.parametrize(
    "fields",
    [
        {"rotation": 30, "end_rotation": 150},
        {"aligned": True, "velocity": (0, 1e-3)},
        {"aligned": True, "yaw": (45, 45), "end_rotation": 90},
    ],
)
def test_a_sprite_is_upright_halfway_through_these_turns(draw, fields):
    bar = SQUARE.replace(texture=np.full((4, 16), 255))
    world = one(fx.Effect(size=40, look=bar, **fields), fx.Transform((64, 48)))
    world.step(30)
    assert lit(draw(world), 128) == (59, 28, 10, 40)


def test_a_spin_and_an_end_rotation_exclude_each_other():
    with pytest.raises(ValueError, match=r"Effect\.end_rotation"):
        fx.Effect(spin=5, end_rotation=90)


def test_a_scaled_emitter_makes_the_same_motion_at_another_size():
    dust = fx.Effect(size=fx.Curve(1, 3), velocity=fx.between((0, 1), (5, 9)), jitter=(2, 4))
    effect = fx.Effect(
        life=0.5, speed=fx.vary(50, 9), spread=40, size=fx.choice(2, 3), end_size=5, drag=1,
        acceleration=(0, 30), radial_acceleration=20, tangential_acceleration=(5, 9),
        orbit_radius=4, end_orbit_radius=fx.driven("burst_position", 1, 6), orbit_speed=80,
        on_death=fx.Child(dust, 2), attached=fx.Emitter(dust, fx.PerDistance(0.1)),
    )  # fmt: skip
    emitter = fx.Emitter(effect, fx.Rate(40), shape=pygame.Rect(3, 4, 10, 20))
    small, large = world_with(emitter), world_with(emitter.scaled(4))
    for world in (small, large):
        world.step(50)
    assert len(small.particles(dust)) > 50
    close(large.particles().position, 4 * small.particles().position, 1e-3)
    close(large.particles().size, 4 * small.particles().size, 1e-4)
    assert effect.scaled(4) == emitter.scaled(4).effect
    with pytest.raises(ValueError, match="scaled factor"):
        effect.scaled(0)
