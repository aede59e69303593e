"""Draws small worlds that between them call every kernel, and compares them with saved pictures."""

import argparse
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pygame
from every_kernel import calling_every_kernel

import tuftfx as fx
from tuftfx.systems.kernels import threads

SIZE = (320, 240)
TOLERANCE, SHARE = 2, 0.002
"""This share of the drawn pixels may be off by more levels: C libraries round `pow` differently."""

SPLASH = fx.Effect(life=0.3, speed=(30, 80), spread=60, size=2, color="cyan", look=fx.Line())
DUST = fx.Effect(life=(0.4, 1), jitter=90, size=(3, 7), color=fx.Gradient("yellow", "red"))
CUBE = (
    [(x, y, z) for x in (-6, 6) for y in (-6, 6) for z in (-6, 6)],
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)],
)


def at(dims: int, x: float, y: float) -> fx.Transform:
    return fx.Transform((x, y, 0)[:dims])


def fountain(world: fx.World, dims: int) -> None:
    world.add(fx.Gravity(150))
    world.add(at(dims, 160, 120), fx.Emitter(DUST, fx.Rate(900), shape=fx.DiscShape(30)))


def crowd(world: fx.World, dims: int) -> None:
    """Enough particles to be shared among threads, most of which soon die."""
    mote = fx.Effect(life=(0.01, 0.66), jitter=150, color=(20, 60, 90), look=fx.Point())
    world.burst(mote, 140_000, at=at(dims, 160, 120).position)


def forces(world: fx.World, dims: int) -> None:
    dust = DUST.replace(drag=0.5, radial_acceleration=40, life=1.2, weight=fx.Curve(0, 2))
    leaf = fx.Effect(life=2, speed=fx.Curve(90, 0), turn=90, sway=5, drift_y=20, size=5)
    world.burst(leaf.replace(spin=fx.Curve(360, 0)), 40, at=at(dims, 60, 60).position)
    world.particles()  # reading has a kernel of its own
    world.add(at(dims, 160, 120), fx.Emitter(dust, fx.Rate(900), shape=fx.DiscShape(90)))
    world.add(fx.Gravity(50), fx.Atmosphere(0.3), fx.GlobalWind(30, gusts=0.5))
    world.add(at(dims, 110, 90), fx.Magnet(0.02, radius=50), fx.Vortex(90, radius=60))
    world.add(at(dims, 200, 90), fx.Turbulence(80, size=25), fx.LocalWind(50, radius=40))
    world.add(at(dims, 110, 170), fx.DisruptionBox(2, size=60), fx.KillZone(20))
    world.add(at(dims, 200, 170), fx.MutationBox(5, size=70, to_size=9, to_color="green"))
    world.add(at(dims, 160, 120), fx.Tunnel(40, radius=8, length=50, absorption_radius=30))


def collisions(world: fx.World, dims: int) -> None:
    drop = DUST.replace(jitter=160, contact="die", on_hit=fx.Child(SPLASH, (1, 3)))
    world.add(at(dims, 160, 120), fx.Emitter(drop, fx.Rate(300)))
    world.add(at(dims, 150, 110), fx.Emitter(DUST.replace(color="magenta"), fx.Rate(200)))
    world.add(at(dims, 200, 120), fx.SphereDeflector(18))
    world.add(at(dims, 120, 120), fx.BoxDeflector(30))
    world.add(at(dims, 130, 150), fx.TileDeflector(["/# #"], size=16, legend={"/": (0, 1)}))
    if dims == 2:
        flake = fx.Effect(life=9, velocity=(9, 60), size=3, contact="stick", slope_limit=50)
        world.add(fx.Emitter(flake, fx.Fill(pygame.Rect((0, 0), SIZE), 0.002, outdoors=True)))
    target = world.add(at(dims, 260, 60), fx.SphereDeflector(12))
    world.burst(DUST.replace(life=9, jitter=200, contact="stick"), 9, at=at(dims, 260, 60).position)
    world.step(10)
    world.get(target, fx.Transform).scale = (-1, 1, 1)[:dims]


def families(world: fx.World, dims: int) -> None:
    streak = fx.Effect(life=0.4, size=4, end_size=0, look=fx.Ribbon(through="emitter"))
    rocket = fx.Effect(
        life=0.3, jitter=200, size=5, layer=2, on_death=fx.Child(SPLASH, 5),
        attached=fx.Emitter(streak, fx.PerDistance(0.2)),
    )  # fmt: skip
    world.add(at(dims, 80, 80), fx.Emitter(rocket, fx.Rate(30)))
    comet = fx.Effect(life=(0.2, 0.6), jitter=120, size=3, look=fx.Ribbon(), color="orange")
    world.add(at(dims, 240, 80), fx.Emitter(comet, fx.Rate(90), capacity=fx.ParticleSet(30)))
    moon = fx.Effect(life=1, orbit_radius=(10, 40), orbit_speed=200, size=4, layer=1, order="y")
    world.add(at(dims, 80, 180), fx.Emitter(moon, fx.Periodic(0.05, count=3)))
    carrier = world.add(at(dims, 200, 180), fx.Emitter(DUST, fx.Rate(200), space="local"))
    world.step(10)
    world.teleport(carrier, at(dims, 230, 170).position)
    world.step(2)
    world.get(carrier, fx.Transform).position = at(dims, 240, 180).position
    world.burst(SPLASH.replace(life=2), 40, at=at(dims, 160, 120).position)
    ring = fx.Emitter(SPLASH, fx.EvenRing(percent=100), capacity=12)
    world.burst(moon.replace(attached=ring), 2, at=at(dims, 160, 50).position)
    world._guard.recover(0)  # as after an exception, when some kernels have their only call


def shield(world: fx.World, dims: int) -> None:
    """A local effect on an owner that is still moving when it is drawn."""
    path = (at(dims, x, 120).position for x in itertools.count(60, 4))
    world.add(fx.Follow(lambda: next(path)), fx.Emitter(DUST, fx.Rate(400), space="local"))


def springs(world: fx.World, dims: int) -> None:
    points = [(x, y, 0)[:dims] for y in range(60, 200, 20) for x in range(80, 260, 20)]
    world.add(fx.SpringPoints(points, grid=(9, 7), effect=fx.Effect(size=6, color="cyan")))
    world.add(at(dims, 150, 110), fx.Attractor(strength=1, radius=70))


def grass(world: fx.World, dims: int) -> None:
    lawn = fx.CurveShape([(20, 200, 0)[:dims], (300, 180, 0)[:dims]])
    world.add(fx.GrassPatch(lawn, density=0.6, height=(25, 60)), fx.GlobalWind(90, gusts=0.5))
    world.add(at(dims, 160, 175), fx.Pusher(20))
    world.add(at(dims, 80, 180), fx.SphereDeflector(14))
    reed = np.full((20, 3, 4), (200, 180, 90, 255), np.uint8)
    reeds = [(x, 90, 0)[:dims] for x in range(40, 280, 12)]
    world.add(fx.GrassPatch(reeds, textures=[reed], crisp=True))


def fur(world: fx.World, dims: int) -> None:
    skin = fx.Skin(np.multiply(CUBE[0], 6), CUBE[1])
    patch = world.add(at(dims, 110, 120), fx.GrassPatch(density=0.02, height=20, skin=skin))
    world.step(2)
    world.grass(patch).cut(world.grass(patch).near((130, 150, 36), 30))
    brick = fx.Effect(life=1, jitter=60, size=2, spin=90, look=fx.Object(fx.Mesh(*CUBE)))
    world.add(at(dims, 240, 120), fx.Emitter(brick, fx.Rate(20)))


def pictures() -> Iterator[tuple[str, pygame.Surface]]:
    for dims in (2, 3):
        only_here = crowd if dims == 2 else fur
        for fill in (fountain, forces, collisions, families, shield, springs, grass, only_here):
            with fx.World(dims=dims, seed=1) as world:
                fill(world, dims)
                for _ in range(30):
                    world.update(1 / 50)
                surface = pygame.Surface(SIZE, depth=32)
                camera = fx.Camera3D((200, 170, 260), (160, 120, 0)) if dims == 3 else None
                world.draw(surface, camera=camera, debug=fill is collisions)
                world.particles()
                yield f"{fill.__name__}-{dims}d.png", surface


def differs(actual: pygame.Surface, path: Path, exact: bool) -> bool:
    ours, saved = (
        pygame.surfarray.array3d(s).astype(int) for s in (actual, pygame.image.load(path))
    )
    distance, drawn = np.abs(ours - saved).max(axis=2), saved.any(axis=2).sum()
    assert drawn > 500, f"{path} is nearly empty"
    if distance.any():
        print(f"{path.name}: {np.count_nonzero(distance)} of {drawn} pixels differ")
    return bool(distance.any() if exact else (distance > TOLERANCE).sum() > SHARE * drawn)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--save", action="store_true", help="save them, and compare nothing")
    parser.add_argument("--exact", action="store_true", help="allow no difference at all")
    parser.add_argument("--native", action="store_true", help="fail if LLVM is imported")
    options = parser.parse_args()
    threads.count = 2  # even on one core, because some kernels only join what threads made
    with calling_every_kernel():
        drawn = dict(pictures())
    if options.native and "llvmlite" in sys.modules:
        sys.exit("the native module was not used")
    if options.save:
        options.folder.mkdir(parents=True, exist_ok=True)
        for name, surface in drawn.items():
            pygame.image.save(surface, options.folder / name)
    elif wrong := [n for n, s in drawn.items() if differs(s, options.folder / n, options.exact)]:
        sys.exit(f"these differ from the pictures in {options.folder}: {', '.join(wrong)}")
    else:
        print(f"{len(drawn)} pictures, from every kernel, match")


if __name__ == "__main__":
    main()
