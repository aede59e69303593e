"""Only the grass in `World.grass_region` moves, and the rest waits as it stands."""

import numpy as np
import pygame
import pytest
from support import axes

import tuftfx as fx

TUFTS, WIDTH, HEIGHT = 70, 64, 6
"""A row of so many tufts, over two groups, each with a blade at every unit of its width."""


def level(dims=2):
    world, x = fx.World(dims=dims), np.arange(TUFTS * WIDTH) + 0.5
    world.add(fx.Transform(toward=axes(dims, 1)), fx.GlobalWind(20, gusts=0.8, gust_length=300))
    roots = np.outer(x, axes(dims, 1))
    return world, world.add(fx.GrassPatch(roots, height=HEIGHT, tangent=axes(dims, 1)))


def over(first, last):
    """A Rect that only the blades of the tufts from `first` to `last` can reach."""
    return pygame.Rect(first * WIDTH + 10, -5, (last - first + 1) * WIDTH - 20, 10)


def moved(world, entity):
    """Step, and return the numbers of the tufts in which a blade has moved."""
    before = world.grass(entity).angles
    world.step()
    blades = np.flatnonzero((world.grass(entity).angles != before).any(axis=1))
    return sorted(set((blades // WIDTH).tolist()))


@pytest.mark.parametrize("dims", [2, 3])
def test_only_the_grass_in_the_region_moves_and_it_follows_a_rect(dims):
    world, entity = level(dims)
    assert world.grass_region is None
    assert len(moved(world, entity)) == TUFTS
    world.grass_region = view = over(30, 33)
    assert world.grass_region is view
    assert moved(world, entity) == [30, 31, 32, 33]
    assert world.grass(entity).asleep[np.r_[: 30 * WIDTH, 34 * WIDTH : TUFTS * WIDTH]].all()
    view.x += 36 * WIDTH
    assert moved(world, entity) == [66, 67, 68, 69]
    view.y += 50  # which in 3D is along the ground too
    assert moved(world, entity) == []
    world.grass_region = axes(dims, 74, -1), axes(dims, 100, 1)
    assert moved(world, entity) == [1]
    world.grass_region = axes(dims, 74, 7), axes(dims, 100, 9)
    assert moved(world, entity) == []
    world.grass_region = None
    assert len(moved(world, entity)) == TUFTS


def test_grass_in_the_region_moves_just_as_it_does_without_one():
    (world, entity), (free, same) = level(), level()
    world.grass_region = view = over(2, 3)
    for each in (world, free):
        each.add(fx.Transform((150, -5)), fx.Pusher(4))
        each.step(20)
    inside = free.grass(same).near(view)
    assert world.grass(entity).touching.any()
    assert np.array_equal(world.blades(entity)[inside], free.blades(same)[inside])


def test_grass_that_comes_back_does_not_jump_and_soon_sways_with_the_rest():
    (world, entity), (free, _) = level(), level()

    def step_both(steps):
        for each in (world, free):
            each.step(steps)
        return [each.blades(entity)[: 3 * WIDTH, -1] for each in (world, free)]

    step_both(40)
    world.grass_region = view = over(60, 63)
    tips, wanted = step_both(70)
    apart = np.abs(tips - wanted).max()
    assert apart > 0.1 * HEIGHT
    view.x = 0
    for _ in range(5):
        before, (tips, wanted) = tips, step_both(1)
        assert np.abs(tips - before).max() < 0.15 * apart
    assert np.abs(np.subtract(*step_both(55))).max() < 0.1 * apart


def test_a_change_while_it_was_outside_wakes_it_when_it_comes_back():
    world = fx.World()
    entity = world.add(fx.GrassPatch([(0, 0)], height=HEIGHT, flutter=0))
    world.step(30)
    world.grass_region = view = pygame.Rect(500, -5, 10, 10)
    world.add(fx.GlobalWind(20))
    assert moved(world, entity) == []
    for _ in range(2):  # the second time nothing has changed, but it had not come to rest
        view.x = 0
        assert moved(world, entity) == [0]
        view.x = 500
        assert moved(world, entity) == []


def test_a_patch_that_is_carried_into_the_region_moves():
    world, entity = level()
    world.grass_region = over(0, 0).move(-5 * WIDTH, 0)
    assert moved(world, entity) == []
    world.set(entity, fx.Transform((-45 * WIDTH, 0)))
    assert moved(world, entity) == [40]


def test_grass_outside_is_drawn_still_and_drawing_changes_nothing():
    (world, _), (undrawn, _) = level(), level()
    pictures = []
    for each in (world, undrawn):
        each.step(5)
        each.grass_region = over(0, 1)
        each.step()
    for _ in range(4):
        world.update(0.4 / 60)
        undrawn.update(0.4 / 60)
        world.draw(surface := pygame.Surface((64, 16), depth=32), camera=(50 * WIDTH, -12))
        pictures.append(pygame.surfarray.array3d(surface))
    assert pictures[0].any()
    assert all(np.array_equal(picture, pictures[0]) for picture in pictures)
    assert world.digest() == undrawn.digest()


@pytest.mark.parametrize("change", ["carried", "grown"])
def test_grass_outside_does_not_tremble_while_it_is_changed(change, draw):
    """A change wakes it, and then a draw would interpolate the last step that it ever took."""
    world, platform = fx.World(), fx.Transform((64, 90))
    world.add(fx.GlobalWind(900))
    grass = world.grass(world.add(platform, fx.GrassPatch([(0, 0)], height=120, crisp=True)))
    grass.cut([0])
    world.step(3)  # it is swinging fast
    world.grass_region = pygame.Rect(900, 0, 9, 9)
    pictures = []
    for _ in range(6):
        platform.position += (1e-4 * (change == "carried"), 0)
        world.update(1.3 / 60)
        if change == "grown":
            grass.grow(1e-6)
        pictures.append(draw(world).any(axis=2))
    assert pictures[0].any()
    assert all(np.array_equal(picture, pictures[0]) for picture in pictures)


def test_a_snapshot_has_the_region():
    world, _ = level()
    world.step(3)
    world.grass_region = view = over(4, 5)
    snapshot = world.snapshot()
    world.step(3)
    digest = world.digest()
    world.grass_region = None
    world.step(3)
    world.restore(snapshot)
    assert world.grass_region is view
    world.step(3)
    assert world.digest() == digest


@pytest.mark.parametrize(
    ("region", "message"),
    [
        ((0, 0, 640, 360), "must be a Rect, two corners"),
        ("all", "must be a Rect, two corners"),
        ((0, 640), "must be a vector"),
        (((0, 0, 0), (1, 1, 1)), "axes"),
        (((0, 5), (1, 1)), "must not pass its high one"),
        (((0, 0), (1, np.nan)), "finite"),
    ],
)
def test_a_bad_region_is_refused_and_the_old_one_stays(region, message):
    world = fx.World()
    world.grass_region = view = over(0, 0)
    with pytest.raises((TypeError, ValueError), match=f"World.grass_region: .*{message}"):
        world.grass_region = region
    assert world.grass_region is view


@pytest.mark.skipif(not hasattr(pygame, "FRect"), reason="only pygame-ce has FRect")
def test_a_rect_that_stops_being_finite_is_named_and_can_be_mended():
    world, entity = level()
    world.grass_region = view = pygame.FRect(over(3, 3))
    view.w = np.inf
    with pytest.raises(ValueError, match=r"World\.grass_region: must be a finite"):
        world.step()
    view.w = -2 * WIDTH + 20  # a Rect with a negative size reaches the other way
    view.x = 4 * WIDTH - 10
    assert moved(world, entity) == [2, 3]
