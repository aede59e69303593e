"""Every deflector is registered, and its registration reaches both particles and blades."""

import numpy as np
import pytest
from support import axes, close, cube
from support.grass import lone_blade

import tuftfx as fx
from tuftfx.components.deflectors import Deflector
from tuftfx.systems.deflectors.kinds import KINDS

PUBLIC = [
    kind
    for kind in (getattr(fx, name) for name in fx.__all__)
    if isinstance(kind, type) and issubclass(kind, Deflector)
]


def wall(kind, dims):
    """A deflector whose near side is at x = 0.5, or close to it. A new kind needs a line here."""
    flat, far = fx.Transform(axes(dims, 0.5), rotation=90), fx.Transform(axes(dims, 500.5))
    square = ([(-500, -500), (500, -500), (500, 500), (-500, 500)],)
    return {
        fx.InfinitePlaneDeflector: (flat, fx.InfinitePlaneDeflector()),
        fx.PlaneDeflector: (flat, fx.PlaneDeflector(9)),
        fx.SphereDeflector: (far, fx.SphereDeflector(500)),
        fx.CylinderDeflector: (far, fx.CylinderDeflector(500)),
        fx.BoxDeflector: (far, fx.BoxDeflector(1000)),
        fx.MeshDeflector: (far, fx.MeshDeflector(*(square if dims == 2 else cube(500)))),
        fx.TileDeflector: (fx.TileDeflector(["#"] * 20, size=0.4, offset=(0.5, -4)),),
    }[kind]


def assert_stops_a_particle_and_a_blade(components, dims):
    world, blade, _ = lone_blade(dims, force=axes(dims, 60))
    world.add(*components)
    world.burst(fx.Effect(life=100, speed=6, spread=0, contact="stick"), 1, toward=axes(dims, 1))
    world.step(60)
    close(world.particles().position, [axes(dims, 0.5)], 1e-3)
    assert 0.495 < world.blades(blade)[0, :, 0].max() < 0.502


def test_every_public_deflector_is_registered():
    assert set(KINDS) == set(PUBLIC)
    assert len(KINDS) <= 31  # the dispatch has a bit for each, in a shader's 32-bit integer


@pytest.mark.parametrize("kind", PUBLIC, ids=lambda kind: kind.__name__)
def test_every_deflector_stops_a_particle_and_a_blade(kind, dims):
    assert_stops_a_particle_and_a_blade(wall(kind, dims), dims)


def test_a_subclass_collides_as_its_base(dims):
    class Boulder(fx.SphereDeflector):
        pass

    assert_stops_a_particle_and_a_blade((fx.Transform(axes(dims, 500.5)), Boulder(500)), dims)


def test_a_deflector_with_no_registration_is_refused():
    class Ramp(Deflector):
        pass

    world = fx.World()
    entity = world.add(fx.Transform())
    with pytest.raises(TypeError, match="Ramp"):
        world.add(Ramp())
    with pytest.raises(TypeError, match="Ramp"):
        world.set(entity, Ramp())


def test_taking_the_caps_off_a_cylinder_opens_it():
    world, cylinder = fx.World(dims=3), fx.CylinderDeflector(1, length=2)
    world.add(cylinder)
    effect = fx.Effect(life=100, speed=6, spread=0, contact="stick")
    for caps in (True, False):
        cylinder.caps = caps
        world.burst(effect, 1, toward=(0, 0, 1))
        world.step(30)
    close(np.sort(world.particles().position[:, 2]), [1, 3], 1e-3)
