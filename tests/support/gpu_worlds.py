"""Worlds that the tests of the GL back end make on each back end, and compare."""

import numpy as np

import tuftfx as fx
from support import axes, world_with
from support.pictures import near

TOLERANCE = 1e-4
"""After 600 steps, as a share of the scene's size. docs/gpu.md states it."""

DROPS = fx.Effect(
    life=(1, 3), speed=(20, 60), spread=40, size=(2, 5), end_size=1, spin=(-90, 90), drag=0.1,
    color=fx.Gradient("gold", "#ff204080"), bounce=0.5, look=fx.OrientedSprite(),
)  # fmt: skip


class Spiral(fx.Formula):
    force: float = 20

    def velocity(self, p, site, dt):
        return p.velocity + fx.Vec(-p.local.y, p.local.x, 0) * (self.force * dt / (50 + p.age))


def interactors():
    """One of each built-in kind that lets a particle live."""
    return [
        fx.Gravity(20), fx.Atmosphere(0.2), fx.GlobalWind(9, gusts=1, gust_length=50),
        fx.LocalWind(30, radius=20, decay=0.1), fx.Magnet(0.01, radius=30),
        fx.Vortex(50, radius=30), fx.Turbulence(9, size=60), fx.DisruptionBox(2, size=20),
        fx.MutationBox(5, size=30, to_size=9, to_color="cyan", to_texture="star"),
        fx.Tunnel(40, radius=4, length=20, absorption_radius=15),
    ]  # fmt: skip


def forces(backend, dims=2):
    world = fx.World(backend=backend, dims=dims)
    for nth, it in enumerate([*interactors(), Spiral()]):
        world.add(fx.Transform(axes(dims, 5 * nth, nth), rotation=10 * nth), it)
    world.add(fx.Emitter(DROPS, fx.Rate(100), fx.Periodic(0.3, 7), shape=fx.SphereShape(5)))
    world.add(fx.Emitter(DROPS.replace(orbit_radius=9, orbit_speed=90), fx.Rate(30)))
    return world


def counted(backend):
    """Births here hang on deaths, and some deaths on what only the GPU sees."""
    world, shared = fx.World(backend=backend, max_particles=330), fx.ParticleSet(60)
    world.add(fx.Gravity(60))
    world.add(fx.Transform((30, 30)), fx.KillZone(25))
    world.add(fx.Transform((0, 50)), fx.InfinitePlaneDeflector(friction=0.2))
    world.add(fx.Emitter(DROPS, fx.EvenRing(life=1.5, burst=2), capacity=50))
    world.add(fx.Emitter(DROPS.replace(contact="die"), fx.Rate(90), capacity=shared))
    world.add(fx.Emitter(DROPS, fx.Rate(20), capacity=shared))
    world.add(fx.Emitter(DROPS, fx.Rate(150), duration=3))
    return world


def springs(backend):
    points = np.random.default_rng(0).uniform(0, 100, (60, 2))
    world = world_with(fx.SpringPoints(points, grid=(10, 6)), backend=backend)
    world.add(fx.Transform((50, 50)), fx.Attractor(strength=0.5, radius=40, falloff_power=1.5))
    return world


def meadow(backend, dims=2):
    """A pusher walks through it for a second, and leaves a trail of buckled blades."""
    roots = np.random.default_rng(0).uniform(10, 90, (150, dims)) * (1, dims == 2, 1)[:dims]
    patch = fx.GrassPatch(roots, height=(14, 20), break_angle=30, recovery_rate=2, pop_angle=1)
    world = world_with(patch, backend=backend, dims=dims)
    world.add(fx.GlobalWind(20, gusts=1, gust_length=60))
    world.add(fx.Transform(axes(dims, 0, 9, 50)), fx.Pusher(14))
    world.get(3, fx.Transform).position = axes(dims, 130, 9, 50)
    return world


def assert_alike(world, expected, size=100):
    ours, theirs = world.particles(), expected.particles()
    assert np.array_equal(ours.id, theirs.id)
    assert np.array_equal(ours.life, theirs.life)
    for name in ("position", "velocity", "size", "color", "rotation", "age"):
        near(getattr(ours, name), getattr(theirs, name), TOLERANCE * size)
    for name in ("alive", "born", "dropped"):
        assert getattr(world.stats, name) == getattr(expected.stats, name)
