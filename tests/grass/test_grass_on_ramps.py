"""Grass on a tile map's ramps and one-way platforms."""

import numpy as np
import pytest
from support import close, world_with
from support.grass import lone_blade

import tuftfx as fx

RAMP, PLATFORM = fx.Tile(0, 1), fx.Tile(one_way=True)


def test_roots_follow_ramps_and_platforms_at_one_density():
    tiles = fx.TileDeflector([[0, RAMP, 1, PLATFORM], [1, 1, 1, 0]], size=(40, 30))
    world = world_with(
        tiles, fx.GrassPatch(tiles, density=2, height=4, up="normal", lean=0, curl=0)
    )
    points = world.blades(1)
    (x, y), up = points[:, 0].T, (points[:, -1] - points[:, 0]) / 4
    close(np.histogram(x, np.arange(5) * 40)[0], [80, 100, 80, 80], 1)
    close(y, np.interp(x, (40, 80), (30, 0)), 1e-3)
    close(up, np.where(((x > 40) & (x < 80))[:, None], (-0.6, -0.8), (0, -1)), 1e-4)


def leaning_blade(tile, offset, size=(40, 40), mirror=1, **fields):
    """The points of a blade of length 4 at the origin, which leans 80 degrees toward +X."""
    world, blade, patch = lone_blade(height=4, **fields)
    tiles = fx.TileDeflector([[tile]], size=size, offset=offset)
    world.add(tiles, fx.Transform(scale=(mirror, 1)))
    patch.lean = 80
    world.step(60)
    return world, blade, tiles


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize(("mirror", "height"), [(1, 40), (-1, 20)])
def test_a_blade_lies_along_the_ramp_that_it_stands_on(one_way, mirror, height):
    tile = fx.Tile(0, 1, one_way=one_way, flip_h=mirror < 0)
    world, blade, _ = leaning_blade(tile, (-20, -height / 2), (40, height), mirror)
    x, y = world.blades(blade)[0, 1:].T
    clearance = -y - x * height / 40
    assert clearance.min() > -1e-4
    assert clearance.max() < 0.1


@pytest.mark.parametrize("one_way", [False, True])
def test_a_blade_keeps_its_gap_from_a_ramp(one_way):
    world, blade, _ = leaning_blade(RAMP.replace(one_way=one_way), (-18, -20), gap=0.5)
    x, y = world.blades(blade)[0].T
    close(((2 - x - y) / np.sqrt(2)).min(), 0.5, 0.03)


@pytest.mark.parametrize(("tile", "passes"), [(PLATFORM, True), (fx.Tile(), False)])
def test_a_blade_rises_through_a_platform_but_not_through_a_block(tile, passes):
    world, blade, _ = leaning_blade(tile, (-20, -2.5), (40, 0.5), gap=0.1)
    world.get(blade, fx.GrassPatch).lean = 0
    world.step(120)
    assert (world.blades(blade)[0, -1, 1] < -3.9) == passes


def test_a_sleeping_blade_wakes_when_its_tile_changes_shape():
    world, blade, tiles = leaning_blade(RAMP, (-18, -20))
    world.step(240)
    before = world.blades(blade)[0, -1]
    tiles[0, 0] = fx.Tile(0, 0.5)
    world.step(60)
    assert world.blades(blade)[0, -1, 1] > before[1] + 0.5
