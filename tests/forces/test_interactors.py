"""Known answers for each interactor, at dt = 1/60."""

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FOREVER, axes, close, throw, world_with

import tuftfx as fx


def after(steps, *components, dims=2, at=(0, 0), velocity=(0, 0), **fields):
    world = throw(
        world_with(*components, dims=dims), axes(dims, *at), axes(dims, *velocity), **fields
    )
    world.step(steps)
    return world.particles()


def along_x(dims):
    return fx.Transform(toward=axes(dims, 1, 0))


@pytest.mark.parametrize(("steps", "speed", "y"), [(1, 2, 1 / 30), (2, 4, 0.1)])
def test_gravity(steps, speed, y, dims):
    particle = after(steps, fx.Gravity(60), dims=dims, weight=2)
    close(particle.velocity, [axes(dims, 0, speed)])
    close(particle.position, [axes(dims, 0, y)])


def test_interactors_add_up():
    world = throw(fx.World(dims=3))
    for force in (60, (60, 60, -120)):
        world.add(fx.Gravity(force))
    world.step()
    close(world.particles().velocity, [(1, 2, -2)])


@pytest.mark.parametrize(("force", "area", "speed"), [(6, 1, 9), (6, 2, 8), (6000, 1, 0)])
def test_atmosphere(force, area, speed):
    close(after(1, fx.Atmosphere(force), velocity=(10, 0), area=area).velocity, [(speed, 0)])


def test_kinds_act_in_their_listed_order():
    close(after(1, fx.GlobalWind(60), fx.Atmosphere(6), fx.Gravity(60)).velocity, [(1, 0.9)])


def test_global_wind_blows_forward(dims):
    close(
        after(1, fx.GlobalWind(60), dims=dims, area=0.5).velocity,
        [(0.5, 0) if dims == 2 else (0, 0, 0.5)],
    )
    turned = fx.Transform(toward=axes(dims, 0, -1), scale=7)
    close(after(1, turned, fx.GlobalWind(60), dims=dims).velocity, [axes(dims, 0, -1)])


@pytest.mark.parametrize(("at", "gain"), [((2, 0.9), 0.5), ((-0.1, 0), 0), ((2, 1.1), 0)])
def test_local_wind(at, gain, dims):
    wind = fx.LocalWind(60, radius=1, decay=0.5)
    close(after(1, along_x(dims), wind, dims=dims, at=at).velocity, [axes(dims, gain, 0)])


@pytest.mark.parametrize("start", [0, 100 * 3600 * 60])
def test_gusts_are_smooth_bounded_and_average_out_even_after_100_hours(start):
    world = throw(world_with(fx.GlobalWind(60, gusts=0.5, gust_time=0.5)))
    world.clear()
    world._sim.set_tick(start)
    throw(world)
    gains = np.diff([world.step() or world.particles().velocity[0, 0] for _ in range(1500)])
    assert 0.499 < gains.min() < 0.7
    assert 1.3 < gains.max() < 1.501
    assert gains.mean() == pytest.approx(1, abs=0.1)
    assert np.abs(np.diff(gains, 2)).max() < 0.03


def test_gusts_travel_downwind():
    world = world_with(fx.GlobalWind(1e-3, gusts=1, gust_time=1, gust_length=600))
    throw(throw(world), at=(100, 0))
    gains = np.diff([world.step() or world.particles().velocity[:, 0] for _ in range(200)], axis=0)
    close(gains[10:, 1], gains[:-10, 0], 1e-8)
    assert np.ptp(gains) > 1e-5


@pytest.mark.parametrize(
    ("force", "x", "moved_to"), [(1, 1, 2 / 3), (1, 2, 5 / 3), (-0.5, 1, 4 / 3), (-1e9, 1, 2)]
)
def test_magnet(force, x, moved_to, dims):
    particle = after(1, fx.Magnet(force, radius=1), dims=dims, at=(x, 0))
    close(particle.position, [axes(dims, moved_to, 0)])
    close(particle.velocity, 0)


def test_a_radius_and_a_scale_set_the_unit():
    transform = fx.Transform((100, 0), scale=2)
    close(after(1, transform, fx.Magnet(1, radius=15), at=(100, 30)).position, [(100, 20)])
    close(after(1, transform, fx.Vortex(3600, radius=15), at=(130, 0)).position, [(125.98076, 15)])


def test_vortex():
    close(after(1, fx.Vortex(3600, radius=1), at=(1, 0)).position, [(0.866025, 0.5)])
    x_then_y = fx.Vortex((10800, 10800, 0), radius=1)
    close(after(1, x_then_y, dims=3, at=(0, 1)).position, [(1, 0, 0)])


def test_disruption_box(dims):
    world = world_with(fx.DisruptionBox(60), dims=dims)
    world.burst(FOREVER, 1, at=axes(dims, 1.5, 0))
    world.burst(FOREVER, 8000, at=axes(dims, 0.5, 0))
    world.step()
    first = world.particles().velocity
    close(first[0], 0)
    close(first[1:].mean(axis=0), axes(dims, -0.5, 0), 0.02)
    close((first[1:, 0].min(), first[1:, 0].max()), (-1.5, 0.5), 0.01)
    world.step()
    assert abs(np.corrcoef(first[1:, 1], (world.particles().velocity - first)[1:, 1])[0, 1]) < 0.06


def test_mutation_box_closes_a_fraction_of_the_gap_and_the_form_is_kept(dims):
    world = throw(
        world_with(fx.MutationBox(12, to_size=3, to_color=(55, 255, 255, 155)), dims=dims)
    )
    throw(world, at=axes(dims, 1.1, 0))
    for size, red in ((1.4, 215), (1.72, 183)):
        world.step()
        close(world.particles().size, [size, 1])
        close(world.particles().color[:, 0], [red, 255])
    world.remove(1)
    world.step(9)
    close(world.particles().size, [1.72, 1])
    close(world.particles().color[0], (183, 255, 255, 219))


@pytest.mark.parametrize(
    ("at", "velocity", "expected"),
    [
        ((-2, 0), (2, 0), (6, 0)),
        ((1, 0.4), (0, -3), (10, 0)),
        ((-2, 0), (0, 2), (6 * 0.5**0.5,) * 2),
        ((-4.1, 0), (2, 0), (2, 0)),
        ((3.1, 0), (2, 1), (2, 1)),
    ],
    ids=["halfway in", "inside", "turning", "out of reach", "past the exit"],
)
def test_tunnel(at, velocity, expected, dims):
    tunnel = fx.Tunnel(
        10, radius=0.5, length=3, absorption_radius=4, attraction_speed=60, attraction_direction=60
    )
    particle = after(1, along_x(dims), tunnel, dims=dims, at=at, velocity=velocity)
    close(particle.velocity, [axes(dims, *expected)], 1e-5)


def test_turbulence_has_no_divergence_and_changes_with_time(dims):
    world, nudge = world_with(fx.Turbulence(60, size=1), dims=dims), 1e-2
    for point in np.random.default_rng(0).uniform(-9, 9, (150, dims)):
        for offset in np.vstack([np.eye(dims), -np.eye(dims)]):
            world.burst(FOREVER, 1, at=point + nudge * offset)
    world.step()
    swirl = world.particles().velocity.reshape(-1, 2, dims, dims)
    slopes = (swirl[:, 0] - swirl[:, 1]) / (2 * nudge)
    assert np.abs(np.trace(slopes, axis1=1, axis2=2)).mean() < 0.01 * np.abs(slopes).mean()
    assert 0.6 < np.linalg.norm(swirl, axis=3).mean() < 1.4
    world.clear()
    world.step(60)
    world.burst(FOREVER, 1, at=point + nudge * offset)
    world.step()
    assert np.abs(world.particles().velocity - swirl[-1, -1, -1]).max() > 0.05


@pytest.mark.parametrize(
    ("zone", "survivors"),
    [
        (fx.KillZone(pygame.Rect(10, -5, 1, 10)), [0, 30]),
        (fx.KillZone(25, outside=True), [0, 10.5]),
    ],
)
def test_a_kill_zone_catches_even_what_passes_through(zone, survivors):
    world = world_with(zone)
    for x, speed in ((0, 0), (10.5, 0), (30, 0), (0, 6000)):
        throw(world, (x, 0), (speed, 0), on_death=fx.Child(fx.Effect(life=0)))
    world.step(3)
    assert world.particles().position[:, 0].tolist() == survivors
    assert (world.stats.alive, world.stats.born) == (2, 6)


def test_effects_choose_interactors_by_kind_and_by_group():
    world = world_with(fx.Gravity(60))
    for chosen in (None, (), fx.Gravity, "fans", [fx.GlobalWind, fx.Gravity]):
        throw(world, interactors=chosen)
    world.add(fx.GlobalWind(60), fx.KillZone(1e3, group="never", outside=True))
    world.add(fx.GlobalWind(600, group="fans"))
    world.step()
    close(world.particles().velocity, [(11, 1), (0, 0), (0, 1), (10, 0), (11, 1)])
    world.add(fx.KillZone(1e3, group="fans"))
    world.step()
    assert len(world.particles()) == 3


EXTREMES = st.sampled_from([0, 1e-18, 1, 60, 1e9, 1e18])
SIGNED = st.builds(lambda size, sign: size * sign, EXTREMES, st.sampled_from([1, -1]))
EXTENTS = st.sampled_from([1e-9, 1, 1e9])
ANY_INTERACTOR = st.one_of(
    st.builds(fx.Gravity, SIGNED),
    st.builds(fx.Atmosphere, EXTREMES),
    st.builds(fx.GlobalWind, SIGNED, gusts=st.just(100), gust_length=EXTENTS),
    st.builds(fx.LocalWind, SIGNED, radius=EXTENTS, decay=EXTREMES),
    st.builds(fx.Magnet, SIGNED, radius=EXTENTS),
    st.builds(fx.Vortex, SIGNED, radius=EXTENTS),
    st.builds(fx.Turbulence, SIGNED, size=EXTENTS),
    st.builds(fx.DisruptionBox, SIGNED, size=EXTENTS),
    st.builds(fx.MutationBox, EXTREMES, size=EXTENTS, to_size=EXTREMES),
    st.builds(fx.Tunnel, EXTREMES, radius=EXTENTS, length=EXTENTS, absorption_radius=EXTREMES),
    st.builds(fx.SphereDeflector, EXTENTS, response=EXTREMES),
    st.builds(fx.BoxDeflector, EXTENTS, response=EXTREMES),
    st.builds(fx.InfinitePlaneDeflector, response=EXTREMES),
)


@given(
    st.lists(st.tuples(ANY_INTERACTOR, SIGNED, EXTENTS), min_size=1, max_size=7),
    EXTREMES,
    st.sampled_from([2, 3]),
)
def test_no_parameter_makes_anything_nan(parts, extreme, dims):
    world = fx.World(dims=dims)
    transforms = [fx.Transform(rotation=20, scale=scale) for *_, scale in parts]
    for (part, *_), transform in zip(parts, transforms, strict=True):
        world.add(transform, part)
    effect = FOREVER.replace(
        weight=extreme, area=extreme, bounce=extreme, look=fx.OrientedSprite(stretch=extreme)
    )
    for speed in (0, 1, extreme):
        world.burst(effect, 9, speed=speed)
    world.step(2)
    for (_, x, _), transform in zip(parts, transforms, strict=True):
        transform.position = axes(dims, x, 0)
    world.step(4)
    particles = world.particles()
    assert all(
        np.isfinite(a).all() for a in (particles.position, particles.velocity, particles.size)
    )
    world.draw(pygame.Surface((20, 20), depth=32), debug=True)


@pytest.mark.parametrize(
    "part", [fx.Magnet(-5, radius=1), fx.Vortex(99, radius=1), fx.Magnet(5, radius=1)]
)
def test_a_particle_born_exactly_on_one_stays_there(part, dims):
    close(after(5, part, dims=dims).position, 0)
