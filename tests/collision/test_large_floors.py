"""Floors whose own origin is far from the particles on them, which lie near the world's.

There a particle's position is far finer than a float32 in the floor's frame could be.
"""

import numpy as np
import pytest

import tuftfx as fx

DEPTH = 50_000
FLOORS = {
    "box": lambda: fx.BoxDeflector(2 * DEPTH),
    "planet": lambda: fx.SphereDeflector(DEPTH),
    "tiles": lambda: fx.TileDeflector(np.ones((1000, 1000), bool), size=100, offset=-DEPTH),
}


def on_floor(name, friction=0, **effect):
    """A world with particles that fall 1 onto a floor at y = 0, and the floor's transform."""
    world, floor, deflector = fx.World(seed=1), fx.Transform((0, DEPTH)), FLOORS[name]()
    deflector.friction = friction
    world.add(floor, deflector)
    world.add(fx.Gravity(100))
    world.burst(fx.Effect(life=99, bounce=0, **effect), 200, at=(0, -1), toward=(1, 0))
    return world, floor


def heights(world, name, floor):
    x, y = (world.particles().position.astype(float) - np.float32(floor.position)).T
    return (np.hypot(x, y) if name == "planet" else -y) - DEPTH


@pytest.mark.parametrize("rise", [0, 0.37])
@pytest.mark.parametrize("name", FLOORS)
def test_particles_slide_freely_on_a_large_floor(name, rise):
    world, floor = on_floor(name, speed=(-3, 3))
    speeds = world.particles().velocity[:, 0]
    for step in range(30):
        floor.position = (0, DEPTH - rise * step)
        world.step()
        assert heights(world, name, floor).min() > 0
    assert world.particles().position[:, 0] == pytest.approx(speeds * world.time, abs=2e-3)


@pytest.mark.parametrize("name", FLOORS)
def test_particles_stick_where_they_land_on_a_large_floor(name):
    world, _ = on_floor(name, speed=(-3, 3), contact="stick")
    world.step(20)
    assert world.hits().position[:, 1] == pytest.approx(np.zeros(200), abs=1e-4)
    landed = world.particles().position
    world.step(5)
    assert len(world.hits()) == 0
    assert np.array_equal(world.particles().position, landed)


def test_particles_stay_stuck_to_the_last_tiles_of_a_wide_map():
    world = fx.World(seed=1)
    world.add(fx.TileDeflector({(0, -5000), (0, -1)}, size=10))
    world.burst(
        fx.Effect(life=99, speed=90, spread=9, contact="stick"), 50, at=(2, 5), toward=(-1, 0)
    )
    world.step(5)
    landed = world.particles().position
    world.add(fx.Gravity(100))
    world.step(5)
    assert landed[:, 0] == pytest.approx(np.zeros(50), abs=1e-4)
    assert np.array_equal(world.particles().position, landed)


def test_particles_keep_pace_with_a_large_floor_that_turns():
    world, floor = on_floor("planet", speed=(-3, 3), friction=1)
    for step in range(40):
        floor.rotation = np.degrees(0.05 * step / DEPTH)
        world.step()
    assert world.particles().velocity == pytest.approx(
        np.tile((0.05 / world.dt, 0), (200, 1)), abs=0.01
    )


def test_no_particle_leaves_a_moving_crevice():
    """Those that are driven into its point run out of contacts, and must dodge its walls."""
    world, floor = fx.World(seed=1), fx.Transform((0, DEPTH))
    corners = [(-40, -DEPTH - 1), (-40, -DEPTH + 1), (0, -DEPTH)]
    world.add(floor, fx.MeshDeflector(corners, friction=0))
    world.add(fx.Transform((9, 0)), fx.Magnet(0.3, radius=90))
    world.burst(fx.Effect(life=99, speed=(0, 600), bounce=1), 200, at=(-20, 0))
    for step in range(40):
        floor.position = (0.37 * step, DEPTH - 0.11 * step)
        world.step()
        x, y = (world.particles().position.astype(float) - np.float32(floor.position)).T
        assert (np.abs(y + DEPTH) < -x / 40).all()
