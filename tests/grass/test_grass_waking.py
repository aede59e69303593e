"""A change wakes the tufts that it can reach, and no others."""

import numpy as np
import pytest

import tuftfx as fx

TUFTS, WIDTH = 12, 64
"""A level row of so many tufts, each with a blade at every unit of its width, rooted at y = 0."""


def lawn(*components):
    world, x = fx.World(), np.arange(TUFTS * WIDTH) + 0.5
    patch = fx.GrassPatch(np.column_stack([x, 0 * x]), height=6, drag=18, flutter=0)
    entity, other = world.add(patch), world.add(*components or [fx.Transform()])
    settle(world, entity)
    return world, entity, other


def settle(world, entity):
    for _ in range(20):
        world.step(20)
        if world.grass(entity).asleep.all():
            return
    raise AssertionError("it never slept")


def woken(world, entity):
    """Step, and return the numbers of the tufts that are awake. Then let them sleep."""
    world.step()
    awake = np.flatnonzero(~world.grass(entity).asleep) // WIDTH
    settle(world, entity)
    return sorted(set(awake.tolist()))


def over(tuft, height=0):
    return ((tuft + 0.5) * WIDTH, -height)


def test_a_tile_wakes_only_the_tufts_that_can_reach_it():
    tiles = fx.TileDeflector(np.ones((2, TUFTS * WIDTH // 4)), size=4)
    world, entity, _ = lawn(tiles)
    tiles[0, 40] = False
    assert woken(world, entity) == [2]
    tiles[-30, -9] = True  # which moves the map's corner, and puts every tuft within its bounds
    assert woken(world, entity) == []
    tiles.friction = 0.5
    assert woken(world, entity) == []
    tiles[-1, 120] = tiles[0, 8] = not tiles[0, 40]
    assert woken(world, entity) == [7]


def test_blades_bend_under_a_new_tile_and_stand_up_when_it_goes():
    tiles = fx.TileDeflector({(-9, 0), (9, 999)}, size=4)
    world, entity, _ = lawn(tiles)
    tiles[-2, 40] = True
    assert woken(world, entity) == [2]
    assert world.grass(entity).touching.sum() >= 4
    tiles[-2, 40] = False
    assert woken(world, entity) == [2]
    assert np.abs(world.grass(entity).angles).max() < 0.1


def test_a_vertex_of_a_terrain_wakes_only_the_tufts_beside_its_faces():
    vertices = np.column_stack([np.arange(0, TUFTS * WIDTH + 1, 8.0), np.ones(TUFTS * 8 + 1)])
    ground = fx.MeshDeflector(vertices, closed=False)
    world, entity, _ = lawn(ground)
    vertices[5 * 8 + 4, 1] = 3
    ground.vertices = vertices
    assert woken(world, entity) == [5]


@pytest.mark.parametrize(
    ("component", "rotation"),
    [
        (fx.Pusher(4), 0),
        (fx.SphereDeflector(4), 0),
        (fx.BoxDeflector((2000, 2)), 45),
        (fx.InfinitePlaneDeflector(), 45),
        (fx.TileDeflector({(0, 0), (-99, -999), (99, 999)}, size=2), 0),
        (fx.MeshDeflector([(0, 2), (2, 2), (999, 99), (999, 98)], [(0, 1), (2, 3)]), 0),
        (fx.LocalWind(30, radius=3), 90),
    ],
    ids=lambda value: type(value).__name__,
)
def test_adding_moving_or_removing_one_thing_wakes_only_the_tufts_near_it(component, rotation):
    world, entity, _ = lawn(fx.Transform(over(10, 5)), fx.Pusher(2), fx.SphereDeflector(2))
    place = fx.Transform(over(3, 7), rotation=rotation)
    thing = world.add(place, component)
    assert woken(world, entity) == [3]
    place.position = np.add(over(3, 7), (1, 0))
    assert woken(world, entity) == [3]
    world.teleport(thing, over(6, 7))
    assert woken(world, entity) == [3, 6]
    world.remove(thing)
    assert woken(world, entity) == [6]


def test_another_patch_wakes_nothing_by_coming_moving_changing_or_going():
    world, entity, _ = lawn(fx.TileDeflector(np.ones((1, 99)), size=8), fx.GlobalWind(5))
    place, patch = fx.Transform(), fx.GrassPatch([over(3)], height=6, deflectors=[], refinement=1)
    other = world.add(place, patch)
    assert woken(world, entity) == []
    place.position, patch.tension = (9, 0), 20
    assert woken(world, entity) == []
    world.remove(other)
    assert woken(world, entity) == []


def test_an_edit_wakes_the_tufts_that_it_changes_and_a_colour_wakes_none():
    world, entity, _ = lawn()
    world.grass(entity).cut([WIDTH])
    world.grass(entity).remove([TUFTS * WIDTH - 1])
    assert woken(world, entity) == [1, TUFTS - 1]
    world.get(entity, fx.GrassPatch).color = "gold"
    assert woken(world, entity) == []
