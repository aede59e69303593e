"""What each particle is given at birth, and how that changes over its life."""

import numpy as np
import pygame
import pytest
from support import FOREVER, axes, births, close, sample, throw, world_with

import tuftfx as fx


def assert_uniform(values, low, high):
    counts, _ = np.histogram(values, bins=4, range=(low - 1e-4, high + 1e-4))
    assert counts.sum() == len(values)
    np.testing.assert_allclose(counts / len(values), 0.25, atol=0.03)
    assert np.ptp(values) > 0.97 * (high - low)


def at_age(effect, seconds):
    world = fx.World()
    world.burst(effect, 1)
    world.prewarm(seconds)
    return world.particles()


def test_size_and_color_at_half_life():
    particle = at_age(fx.Effect(life=1, size=1, end_size=0.1, end_color=(0, 0, 0, 0)), 0.5)
    close(particle.size, [0.55])
    close(particle.color, [[127.5] * 4])


@pytest.mark.parametrize(
    ("age", "size", "color"),
    [
        (0, 2, (255, 0, 0, 255)),
        (0.25, 5, (127.5, 127.5, 0, 255)),
        (0.75, 4, (0, 127.5, 127.5, 127.5)),
    ],
)
def test_curves_and_gradients(age, size, color):
    gradient = fx.Gradient("red", "lime", (0, 0, 255, 0))
    particle = at_age(fx.Effect(size=fx.Curve({0: 2, 0.5: 8, 1: 0}), color=gradient), age)
    close(particle.size, [size])
    close(particle.color, [color], 1e-4)


def test_curves_can_be_written_in_several_ways_and_hold_beyond_their_keys():
    ways = (fx.Curve(1, 3), fx.Curve([1, 3]), fx.Curve((0, 1), (1, 3)), fx.Curve({0: 1, 1: 3}))
    assert len(set(ways)) == 1
    effect = fx.Effect(size=fx.Curve({0.4: 2, 0.6: 6}))
    close([at_age(effect, age).size[0] for age in (0.1, 0.5, 0.9)], [2, 4, 6], 1e-5)


def test_a_curve_scales_and_a_gradient_tints_for_each_particle():
    gradient = fx.Gradient((200, 100, 50), tint=fx.choice("red", "lime"))
    particles = sample(fx.Effect(size=fx.Curve(2, scale=(1, 3)), color=gradient))
    assert_uniform(particles.size, 2, 6)
    assert {tuple(color) for color in particles.color} == {(200, 0, 0, 255), (0, 100, 0, 255)}


@pytest.mark.parametrize("value", [(2, 6), fx.between(6, 2), fx.vary(4, 2)])
def test_ranges_are_uniform_and_independent(value):
    particles = sample(fx.Effect(life=value, size=value, speed=value, rotation=value))
    drawn = [particles.life, particles.size, particles.velocity[:, 0], particles.rotation]
    for values in drawn:
        assert_uniform(values, 2, 6)
    assert np.abs(np.corrcoef(drawn) - np.eye(4)).max() < 0.05


def test_an_end_that_is_not_given_is_the_start():
    world = fx.World()
    world.burst(fx.Effect(size=(1, 9), color=fx.vary("gray50", 80)), 50)
    before = world.particles()
    world.step(40)
    assert (world.particles().size == before.size).all()
    assert (world.particles().color == before.color).all()


def test_choice_follows_its_weights():
    sizes = sample(fx.Effect(size=fx.choice(1, 2, 3, weights=(3, 0, 1)))).size
    assert set(sizes) == {1, 3}
    assert np.mean(sizes == 1) == pytest.approx(0.75, abs=0.03)


def test_color_variance_is_drawn_for_each_channel_and_between_lies_on_the_blend():
    varied = sample(fx.Effect(color=fx.vary((100, 100, 250, 200), (50, 50, 50, 0)))).color
    assert_uniform(varied[:, 0], 50, 150)
    assert abs(np.corrcoef(varied[:, 0], varied[:, 1])[0, 1]) < 0.05
    assert (varied[:, 2].max(), set(varied[:, 3])) == (255, {200})
    blended = sample(fx.Effect(color=fx.between("red", "blue"))).color
    assert np.abs(blended[:, 0] + blended[:, 2] - 255).max() <= 1


def test_vectors_vary_on_each_axis():
    velocity = sample(fx.Effect(velocity=fx.between((0, 10), (4, 30)))).velocity
    assert_uniform(velocity[:, 0], 0, 4)
    assert_uniform(velocity[:, 1], 10, 30)
    assert abs(np.corrcoef(velocity.T)[0, 1]) < 0.05


def test_a_life_drawn_below_zero_is_born_and_dies_at_once():
    world = world_with(fx.Emitter(fx.Effect(life=fx.vary(0, 100)), fx.Bursts((0, 2000))))
    world.step()
    assert world.stats.born == 2000
    assert world.stats.alive == pytest.approx(1000, abs=80)


def test_spread_is_a_half_angle_in_2d():
    velocity = sample(
        fx.Effect(speed=5, spread=30), transform=fx.Transform(toward=(0, -1))
    ).velocity
    close(np.hypot(*velocity.T), 5)
    assert_uniform(np.degrees(np.arctan2(velocity[:, 1], velocity[:, 0])), -120, -60)


def test_spread_fills_a_cone_evenly_in_3d():
    aim = np.array([2, -1, 2]) / 3
    velocity = sample(
        fx.Effect(speed=1, spread=60), transform=fx.Transform(toward=aim), dims=3
    ).velocity
    close(np.linalg.norm(velocity, axis=1), 1)
    assert_uniform(velocity @ aim, 0.5, 1)
    close(velocity.mean(axis=0), 0.75 * aim, 0.03)


def test_yaw_and_pitch_are_each_uniform_about_forward():
    x, y, z = sample(fx.Effect(speed=1, yaw=40, pitch=10), dims=3).velocity.T
    assert_uniform(np.degrees(np.arctan2(x, z)), -40, 40)
    assert_uniform(np.degrees(np.arcsin(y)), -10, 10)


def test_jitter_is_uniform_in_the_ball(dims):
    velocity = sample(fx.Effect(jitter=2), dims=dims).velocity
    assert_uniform((np.linalg.norm(velocity, axis=1) / 2) ** dims, 0, 1)
    close(velocity.mean(axis=0), 0, 0.05)


def test_a_burst_goes_every_way_unless_it_is_aimed(dims):
    world, effect = fx.World(dims=dims), fx.Effect(speed=2)
    world.burst(effect, 1, at=axes(dims, 5, 6), toward=axes(dims, -3, 4))
    world.burst(effect, 4000)
    particles = world.particles()
    close(particles.position[0], axes(dims, 5, 6))
    close(particles.velocity[0], axes(dims, -1.2, 1.6))
    close(np.linalg.norm(particles.velocity, axis=1), 2)
    close(particles.velocity.mean(axis=0), 0, 0.07)


def test_a_burst_fired_again_emits_again_and_differs():
    world = fx.World()
    for _ in range(2):
        world.burst(fx.Effect(speed=(1, 2)), 10)
    assert len(np.unique(world.particles().velocity, axis=0)) == 20


def test_spin():
    close(at_age(fx.Effect(rotation=10, spin=-90), 0.5).rotation, [-35])


def test_an_effects_own_forces_add_to_the_worlds():
    world = throw(
        world_with(fx.Gravity(60)), velocity=(10, 0), acceleration=(0, 120), drag=6, weight=2
    )
    throw(world, velocity=(10, 0)).step()
    close(world.particles().velocity, [(9, 3.6), (10, 1)])


def test_particles_inherit_a_share_of_the_emitters_velocity():
    transform = fx.Transform((0, 0))
    world = world_with(transform, fx.Emitter(FOREVER.replace(inherit=0.5), fx.Rate(120)))
    transform.position = (2, 0)
    world.step()
    close(world.particles().velocity, [(60, 0), (60, 0)])


def test_an_even_circle_is_one_line():
    world = fx.World()
    world.burst(fx.Effect(speed=1, yaw=fx.driven("burst_position", 0, 360)), 4)
    close(world.particles().velocity, [(1, 0), (0, 1), (-1, 0), (0, -1)])


def test_shots_drive_speed_size_and_color():
    effect = FOREVER.replace(
        speed=fx.driven("burst_amount"),
        size=fx.driven("burst_position", 2, 4),
        color=fx.driven("shot", fx.choice("red", "blue")),
        rotation=fx.driven("shot", fx.Curve({0: 0, 4: 100})),
    )
    particles = births(fx.Emitter(effect, fx.Periodic(0.1, 3)), 0.3)
    close(particles.velocity[:, 0], 3)
    close(particles.size, [2, 3, 4] * 3)
    close(particles.color[::3, 0], [255, 0, 255])
    close(particles.rotation[::3], [0, 25, 50])


def test_a_burst_of_an_emitter_with_no_direction_goes_every_way_as_its_effect_does():
    worlds = fx.World(), fx.World()
    effect = fx.Effect(speed=10)
    worlds[0].burst(effect, 200)
    worlds[1].burst(fx.Emitter(effect), 200)
    alone, lent = (world.particles().velocity for world in worlds)
    close(lent, alone, 1e-5)
    assert lent[:, 0].min() < -9


def test_a_bursts_layer_takes_the_effects_within_that_shared_it():
    smoke = fx.Effect(size=9, color="blue", layer="sky", look=fx.Sprite("square"))
    ember = fx.Effect(size=9, color="red", look=fx.Sprite("square"), on_birth=fx.Child(smoke))
    world = fx.World()
    world.burst(fx.Effect(size=0, on_birth=fx.Child(ember)), 1, at=(5, 5), layer="front")
    world.step(3)
    seen = {}
    for layer in ("default", "front", "sky"):
        surface = pygame.Surface((10, 10))
        world.draw(surface, layer=layer)
        seen[layer] = surface.get_at((5, 5))[:3]
    assert seen == {"default": (0, 0, 0), "front": (255, 0, 0), "sky": (0, 0, 255)}
