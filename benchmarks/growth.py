"""Ten times as much of one thing should cost no more than ten times the time and the memory."""

import gc
import time
import tracemalloc

import growth_grass
import growth_levels
import numpy as np
import pygame
from harness import Contender, measure, verdict

import tuftfx as fx

DUST = fx.Effect(life=(0.5, 1), jitter=60, size=3)
SCREEN = pygame.Rect(0, 0, 640, 360)


def _positions(count):
    return (np.random.default_rng(0).random((count, 2)) * SCREEN.size).tolist()


def particles(world, count):
    world.add(fx.Emitter(DUST, fx.Rate(count / 0.75), shape=SCREEN), fx.Gravity(99))


def emitters(world, count):
    moving = [fx.Transform(position) for position in _positions(count)]
    for transform in moving:
        world.add(transform, fx.Emitter(DUST, fx.Rate(20)))
    return moving


def effects(world, count):
    for nth, position in enumerate(_positions(count)):
        world.add(fx.Transform(position), fx.Emitter(DUST.replace(speed=nth / 9), fx.Rate(20)))


def interactors(world, count):
    particles(world, 5000)
    for position in _positions(count):
        world.add(fx.Transform(position), fx.Magnet(0.001, radius=30))


def deflectors(world, count):
    particles(world, 5000)
    for position in _positions(count):
        world.add(fx.Transform(position), fx.SphereDeflector(4))


def blades(world, count):
    density = count / (SCREEN.w * SCREEN.h)
    world.add(fx.GrassPatch(SCREEN, density=density, height=12), fx.GlobalWind(20, gusts=1))


def pushers(world, count):
    blades(world, 5000)
    moving = [fx.Transform(position) for position in _positions(count)]
    for transform in moving:
        world.add(transform, fx.Pusher(6))
    return moving


# Each function fills a world, and returns any Transforms that are to move in every frame.
BASE_COUNTS = {
    particles: 10_000, emitters: 100, effects: 50, interactors: 10, deflectors: 50, blades: 5000,
    pushers: 8,
}  # fmt: skip


def _build(fill, count):
    world, screen = fx.World(), pygame.Surface(SCREEN.size, depth=32)
    moving = fill(world, count) or ()

    def frame():
        sway = 1 if round(world.time * 60) % 20 < 10 else -1
        for transform in moving:
            x, y = transform.position
            transform.position = x + sway, y
        world.update(1 / 60)
        world.draw(screen)

    frame()
    return world, frame


def _costs(fill, count):
    """A contender, the seconds that its world took to make, and the bytes that it holds."""
    gc.collect()
    started = time.perf_counter()
    _build(fill, count)[0].close()
    seconds = time.perf_counter() - started
    tracemalloc.start()
    world, frame = _build(fill, count)
    world.prewarm(1.5)
    frame()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return Contender("", frame, int), seconds, size


def ten_times_as_many():
    """Print how the frame time, the time to make a world and its memory grow with each count."""
    print("\nGrowth: ten times as many, updated and drawn")
    print(f"  {'':22}{'a frame':>24}{'making it':>24}{'memory':>24}")
    ratios = []
    for fill, count in BASE_COUNTS.items():
        (few, *small), (many, *large) = _costs(fill, count), _costs(fill, 10 * count)
        measure([few, many], 120)
        pairs = zip((few.mean, *small), (many.mean, *large), strict=True)
        cells = []
        for (less, more), (unit, scale) in zip(
            pairs, (("ms", 1e3), ("ms", 1e3), ("MB", 1e-6)), strict=True
        ):
            ratios.append(more / less)
            cells.append(f"{more * scale:13.2f} {unit}{more / less:7.1f}x")
        print(f"  {10 * count:9,} {fill.__name__:12}{''.join(cells)}")
    verdict("The steepest", max(ratios), 12, at_most=True)


def growth():
    """Print how costs grow with the size of a world, and what one change to a large one costs."""
    ten_times_as_many()
    growth_levels.loading()
    growth_levels.outliers()
    growth_levels.one_change()
    growth_grass.grass_changes()
