"""How the cost of a step grows with the number of triangles, and of deflectors."""

import numpy as np
from harness import Contender, measure, report, verdict

import tuftfx as fx

ALIVE = 100_000


def torus(triangles):
    """A ring of radius 3 around Y, with a tube of radius 1."""
    around_tube = round((triangles / 5) ** 0.5)
    around_ring = round(triangles / 2 / around_tube)
    i, j = np.mgrid[:around_ring, :around_tube].reshape(2, -1)
    ring, tube = 2 * np.pi * i / around_ring, 2 * np.pi * j / around_tube
    radius = 3 + np.cos(tube)
    vertices = np.column_stack([radius * np.cos(ring), np.sin(tube), radius * np.sin(ring)])
    corners = ((0, 0), (1, 0), (1, 1), (0, 1))
    quads = np.column_stack(
        [(i + a) % around_ring * around_tube + (j + b) % around_tube for a, b in corners]
    )
    return vertices, np.vstack([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


def contender(name, world):
    world.prewarm(3)
    return Contender(name, world.step, lambda: len(world.hits()))


def mesh_deflector():
    """A mesh of 100,000 triangles beside one of 1,000."""

    def rain_on(triangles):
        world, (vertices, faces) = fx.World(dims=3), torus(triangles)
        rain = fx.Effect(life=(1, 2), velocity=(0, -2, 0), jitter=0.5, bounce=0.5)
        cloud = fx.Emitter(rain, fx.Rate(ALIVE / 1.5), shape=fx.BoxShape((8, 0.1, 8)))
        world.add(fx.Transform((0, 4, 0)), cloud, fx.Gravity(-9.8))
        world.add(fx.MeshDeflector(vertices, faces))
        return contender(f"{len(faces):,} triangles", world)

    contenders = [rain_on(1000), rain_on(100_000)]
    measure(contenders, 120)
    title = "Mesh deflector: 100,000 particles rain on a torus, one step"
    report(title, contenders, items=ALIVE, work_name="hits", tolerance=0.15)
    verdict("Cost of the finer mesh", contenders[1].mean / contenders[0].mean, 2.5, at_most=True)


def many_deflectors():
    """500 small deflectors beside 5."""

    def rain_through(count):
        world = fx.World()
        rain = fx.Effect(life=(1, 2), jitter=150, bounce=0.5)
        world.add(fx.Emitter(rain, fx.Rate(ALIVE / 1.5), shape=fx.RectangleShape((1280, 720))))
        world.add(fx.Gravity(200))
        positions = (np.random.default_rng(0).random((count, 2)) - 0.5) * (1280, 720)
        for nth, position in enumerate(positions):
            shape = (fx.SphereDeflector(5), fx.BoxDeflector(10), fx.PlaneDeflector(12))[nth % 3]
            world.add(fx.Transform(position, rotation=37 * nth), shape)
        return contender(f"{count} deflectors", world)

    contenders = [rain_through(5), rain_through(500)]
    measure(contenders, 120)
    title = "Many deflectors: 100,000 particles among small ones, one step"
    report(title, contenders, items=ALIVE, work_name="hits", tolerance=None)
    verdict("Cost of 500 beside 5", contenders[1].mean / contenders[0].mean, 5, at_most=True)
