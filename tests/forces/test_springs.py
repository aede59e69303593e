"""Spring points and attractors."""

import pickle

import numpy as np
import pygame
import pytest
from support import SQUARE, axes, close, lit, world_with

import tuftfx as fx

KNOWN = [0.49955, 0.4987715, 0.4977934]


def field(dims=2, dt=1 / 60, **attractor):
    points = fx.SpringPoints([axes(dims, 0.5, 0)])
    world = world_with(points, dims=dims, dt=dt)
    world.add(fx.Attractor(**attractor))
    return world, points


def x_after(world, steps=1):
    world.step(steps)
    return world.points(1)[0, 0]


def test_known_answers(dims):
    world, _ = field(dims)
    close(world.points(1), [axes(dims, 0.5, 0)])
    close([x_after(world) for _ in range(3)], KNOWN, 1e-7)
    close(x_after(world, 600), 49 / 99, 1e-7)


@pytest.mark.parametrize(
    ("attractor", "x"),
    [({"falloff_power": 2}, 0.499325), ({"strength": -0.001}, 0.50045), ({"radius": 0.5}, 0.5)],
)
def test_first_step(attractor, x):
    close(x_after(field(**attractor)[0]), x, 1e-7)


@pytest.mark.parametrize("hertz", [20, 60, 100, 240])
def test_springs_keep_their_own_clock(hertz):
    world, _ = field(dt=1 / hertz)
    close(x_after(world, hertz // 20), KNOWN[2], 1e-7)


def test_attractors_add_and_leave_particles_alone():
    world, _ = field()
    world.add(fx.Attractor())
    world.burst(fx.Effect(), 1, at=(0.5, 0))
    close(x_after(world), 0.4991, 1e-7)
    close(world.particles().position, [(0.5, 0)])
    assert world.stats.alive == 1


def test_a_point_exactly_on_an_attractor_stays_finite():
    world = world_with(fx.SpringPoints([(0, 0)]), fx.Attractor(strength=5))
    assert x_after(world, 5) == 0


def toggle(world, points):
    points.enabled = False
    frozen = world.points(1)
    world.step(3)
    assert np.array_equal(world.points(1), frozen)
    points.enabled = True


@pytest.mark.parametrize(
    "restart",
    [
        toggle,
        lambda world, points: world.teleport(1, (0, 0)),
        lambda world, points: points.reset(),
        lambda world, points: setattr(points, "points", [(0.5, 0), (3, 3)]),
    ],
)
def test_it_restarts_from_home_and_that_step_simulates(restart):
    world, points = field()
    world.step(20)
    restart(world, points)
    close(x_after(world), KNOWN[0], 1e-7)


def test_a_slow_frame_or_another_change_is_no_restart():
    world, points = field()
    world.step()
    points.points, points.effect = [(0.5, 0)], fx.Effect(size=3)
    world.update(2 / 60)
    close(world.points(1)[0, 0], KNOWN[2], 1e-7)


@pytest.mark.parametrize("by_transform", [False, True])
def test_home_can_move(by_transform):
    points, transform = fx.SpringPoints([(0, 0)]), fx.Transform()
    world = world_with(points, transform)
    world.step()
    if by_transform:
        transform.position = (1, 0)
    else:
        points.points = [(1, 0)]
    close(x_after(world), 0.09)


def test_use_3d_false_leaves_z_out():
    world = world_with(fx.SpringPoints([(0.5, 0, 9)], use_3d=False), fx.Attractor(), dims=3)
    world.step()
    close(world.points(1), [(KNOWN[0], 0)], 1e-7)


def test_the_guide_and_the_viewer_mapping():
    attractor = fx.Attractor(radius=2, viewer_position=(0.75, 0), multiplier=0.5)
    world = world_with(attractor, fx.SpringPoints([(1.5, -1, 0.5)]), dims=3)
    guide = world.guide(1)
    assert guide.shape == (65, 3)
    assert np.array_equal(guide[0], guide[-1])
    close(np.linalg.norm(guide - (0.5, -1, 0.5), axis=1), 2)
    close(x_after(world), 1.49955)


def center_of(attractor, dims=3):
    return world_with(attractor, dims=dims).guide(1)[:-1].mean(axis=0)


@pytest.mark.parametrize("z", [-1, 0, 0.5, 2])
def test_viewer_z_needs_no_viewer_position(z):
    close(center_of(fx.Attractor(viewer_z=z)), (0, 0, z))
    close(center_of(fx.Attractor(viewer_z=z), dims=2), (0, 0))
    attractor = fx.Attractor()
    world = world_with(fx.SpringPoints([(0.5, 0, z)]), attractor, dims=3)
    attractor.viewer_z = z
    world.step()
    close(world.points(1), [(KNOWN[0], 0, z)], 1e-7)


@pytest.mark.parametrize(("fields", "z"), [({}, 0), ({"viewer_z": 0.5}, 0.5)])
def test_copies_and_files_remember_whether_viewer_z_was_given(fields, z, tmp_path):
    attractor = fx.Attractor(**fields)
    fx.save_scene(world_with(attractor, dims=3), tmp_path / "scene.toml")
    loaded = fx.load_scene(tmp_path / "scene.toml").world.get(1, fx.Attractor)
    for same in (attractor, loaded):
        close(center_of(same.replace(radius=2)), (0, 0, z))
    close(center_of(pickle.loads(pickle.dumps(attractor))), (0, 0, z))


def test_an_attractor_from_an_older_pickle_stays_at_its_origin():
    old = object.__new__(fx.Attractor)
    old.__setstate__({"viewer_position": None, "viewer_z": 0.5, "_ready": True})
    close(center_of(old), (0, 0, 0))


def test_points_are_drawn_with_a_look_or_as_a_grid(draw):
    homes = [(x, y) for y in (20.5, 40.5) for x in (10.5, 40.5, 70.5)]
    points = fx.SpringPoints(homes, effect=fx.Effect(size=3, color="red", look=SQUARE, layer="net"))
    world = world_with(points)
    world.step(100)
    picture = draw(world)
    assert (lit(picture), picture.sum()) == ((9, 19, 63, 23), 6 * 9 * 255)
    points.grid = (3, 2)
    world.step()
    picture = draw(world, layer="net")[..., 0]
    assert picture[20, 10:71].min() == picture[20:41, 40].min() == 255
    assert picture[30, 25] == 0
    assert lit(draw(world, layer="other")) is None
    world.remove(1)
    assert lit(draw(world)) is None


@pytest.mark.parametrize("hertz", [30, 60, 240])
def test_drawn_points_move_smoothly_at_any_step(hertz, draw):
    points = fx.SpringPoints([(10, 48)], spring_return=0.002, damping=1, effect=fx.Effect(size=8))
    world = world_with(points, dt=1 / hertz)
    world.update(0.1)
    points.points = [(70, 48)]
    world.update(0.25)
    places = []
    for _ in range(12):
        world.update(1 / 180)
        light = draw(world)[..., 0].sum(axis=0)
        places.append(np.average(np.arange(len(light)), weights=light))
    assert 0.3 < np.diff(places).min() <= np.diff(places).max() < 1.1


def test_the_sprites_of_one_set_do_not_depend_on_how_the_others_came_and_went():
    def net(x):
        points = [(x + dx, y) for y in (10, 30) for dx in (0, 12)]
        dots = fx.Effect(size=(3, 9), color=fx.between("red", "blue"))
        return fx.SpringPoints(points, grid=(2, 2), effect=dots)

    def picture(world):
        world.step()
        world.draw(surface := pygame.Surface((120, 40)))
        return pygame.surfarray.array3d(surface)

    world = fx.World()
    first, middle, _ = (world.add(net(x)) for x in (10, 50, 90))
    before = picture(world)
    world.teleport(middle)
    assert (picture(world) == before).all()
    world.remove(first)
    after = picture(world)
    assert before[:40].any()
    assert not after[:40].any()
    assert (after[40:] == before[40:]).all()
