"""`Effect.slope_limit`, past which a particle slides and its `contact` does not apply."""

import math

import pytest
from support import close, throw, world_with

import tuftfx as fx


def thrown_at(slope, **fields):
    """A particle after it has met a surface, at 60 into it and 30 along it; and that direction."""
    sin, cos = math.sin(math.radians(slope)), math.cos(math.radians(slope))
    world = world_with(fx.Transform(rotation=slope), fx.InfinitePlaneDeflector(friction=1))
    throw(world, (sin, -cos), (30 * cos - 60 * sin, 30 * sin + 60 * cos), **fields).step(5)
    return world, (cos, sin)


@pytest.mark.parametrize("slope", [0, 45, -45])
def test_within_the_limit_it_sticks(slope):
    world, _ = thrown_at(slope, contact="stick", slope_limit=45)
    close(world.particles().velocity, [(0, 0)])
    assert len(world.hits()) == 1


@pytest.mark.parametrize("contact", ["stick", "die", "bounce"])
@pytest.mark.parametrize("slope", [46, 90, -90, 180])
def test_past_it_it_slides_with_no_friction_and_no_hit(slope, contact):
    world, along = thrown_at(slope, contact=contact, slope_limit=45)
    close(world.particles().velocity / 30, [along], 1e-4)
    assert len(world.hits()) == 0


def test_by_default_it_sticks_even_to_a_ceiling():
    world, _ = thrown_at(180, contact="stick")
    close(world.particles().velocity, [(0, 0)])


@pytest.mark.parametrize(("height", "kept"), [(1, 0), (-1, 30)])
def test_in_3d_up_is_y(height, kept):
    world = world_with(fx.InfinitePlaneDeflector(), dims=3)
    throw(world, (0, height, 0), (30, -60 * height, 0), contact="stick", slope_limit=45).step(5)
    close(world.particles().velocity, [(kept, 0, 0)], 1e-4)
