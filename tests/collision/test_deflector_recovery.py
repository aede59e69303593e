"""Deflectors are whole after an exception at any line of a call that changes or uses them."""

import numpy as np
import pygame
import pytest
from support import FOREVER, throw
from support.interruption import interrupted
from support.wholeness import assert_whole

import tuftfx as fx
from tuftfx.systems.deflectors.system import Deflectors

LANES = range(0, 800, 100)
WEDGE = [(-9, 0), (9, 0), (0, 9)]


class Level:
    """A deflector in each of the first few lanes, and a closed room of fast particles."""

    def __init__(self):
        world = self.world = fx.World()
        self.tiles = fx.TileDeflector(np.ones((2, 40)), size=1, offset=(-9.5, 0))
        self.mesh, self.box = fx.MeshDeflector(WEDGE), fx.BoxDeflector(8)
        shapes = [self.tiles, self.mesh, self.box, *(fx.BoxDeflector(8) for _ in range(3))]
        self.entities = [
            world.add(fx.Transform((x, 20)), shape) for x, shape in zip(LANES, shapes, strict=False)
        ]
        world.add(fx.Transform((-100, 0)), fx.BoxDeflector(20))
        world.step()
        world.burst(FOREVER.replace(jitter=2000), 4, at=(-100, 0))

    def add(self):
        self.world.add(fx.Transform((600, 20)), fx.MeshDeflector(WEDGE, group="new"))
        self.world.step()

    def change(self):
        self.tiles[0, 9] = False
        self.mesh.vertices = [(-9, 5), (9, 5), (0, 9)]
        self.box.size = 14
        self.world.step()

    def remove(self):
        for entity in self.entities[:4]:
            self.world.remove(entity)


def landings(world):
    """Where a particle that is dropped down each lane stops, and on what."""
    world.step(2)
    world.clear()
    for x in LANES:
        throw(world, (x, 0), (0, 3000), contact="die")
    world.step()
    return world.hits().position.tolist()


def geometry_in_use(world):
    geometry = world._sim.systems[Deflectors].geometry
    heaps = (geometry._nodes, geometry._faces, geometry._cells)
    return [sorted(heap._lengths.values()) for heap in heaps]


def rebuilt(world):
    """A new world with the same components."""
    twin = fx.World()
    for parts in world._sim.entities.components.values():
        twin.add(*parts.values())
    return twin


@pytest.mark.parametrize("act", [Level.add, Level.change, Level.remove])
def test_deflectors_are_what_their_components_say_after_an_exception_at_any_line(act):
    tried, expected = 0, {}
    for level, where in interrupted(Level, act, within="systems/deflectors"):
        world, tried = level.world, tried + 1
        assert_whole(world)
        room = pygame.FRect(-110, -10, 20, 20)
        assert all(map(room.collidepoint, world.particles().position.tolist())), where
        # A call that was cut short may have been taken back, or have changed only some.
        outcome = tuple((entity, *of) for entity, of in world._sim.entities.components.items())
        if outcome not in expected:
            expected[outcome] = landings(twin := rebuilt(world)), geometry_in_use(twin)
        assert (landings(world), geometry_in_use(world)) == expected[outcome], where
    assert tried > 40
