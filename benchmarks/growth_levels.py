"""A change to a level should cost in proportion to the change, whatever else is in the level."""

import functools
import gc
import time

import numpy as np
import pygame
from harness import verdict

import tuftfx as fx

DUST = fx.Effect(life=0.1)
KINDS = {
    "BoxDeflector": lambda: fx.BoxDeflector(9),
    "MeshDeflector": lambda: fx.MeshDeflector([(0, 0), (9, 0), (0, 9)]),
    "TileDeflector": lambda: fx.TileDeflector(["##", "# "], size=4),
    "Magnet": lambda: fx.Magnet(0.1, radius=9),
    "Emitter": lambda: fx.Emitter(DUST, fx.Rate(1)),
    "prewarmed Emitter": lambda: fx.Emitter(DUST, fx.Rate(1), prewarm=0.02),
    "spawn": lambda: fx.spawn([(0, 0), (1, 1)], rate=1),
    "SpringPoints": lambda: fx.SpringPoints([(0, 0), (1, 1)]),
    "Attractor": lambda: fx.Attractor(radius=9),
    "Pusher": lambda: fx.Pusher(6),
    "Follow": lambda: fx.Follow(pygame.Vector2()),
}
"""What a level is made of. Grass has a benchmark of its own."""


def cpu_seconds(action):
    """The processor time that a call takes."""
    gc.collect()
    started = time.process_time()
    action()
    return time.process_time() - started


def load_and_unload(add, count, steps):
    """The seconds to load a level, and to unload it in a random order, each over some `steps`.

    `add(world, nth)` adds one entity, and returns it.
    """
    world, entities = fx.World(), []

    def load():
        for part in np.array_split(np.arange(count), steps):
            entities.extend(add(world, nth) for nth in part.tolist())
            world.step()

    def unload():
        for part in np.array_split(np.random.default_rng(0).permutation(entities), steps):
            for entity in part.tolist():
                world.remove(entity)
            world.step()

    return cpu_seconds(load), cpu_seconds(unload)


def _add_in_row(make, world, nth):
    return world.add(fx.Transform((20 * nth, 0)), make())


def loading(count=500):
    """Print how the time to load and unload a level grows with its size."""
    print(f"\nGrowth: a level of {10 * count:,} beside one of {count:,}")
    print(f"  {'':22}{'loading':>24}{'unloading':>24}")
    ratios = []
    for name, make in KINDS.items():
        add = functools.partial(_add_in_row, make)
        costs = (load_and_unload(add, size, steps=10) for size in (count, 10 * count))
        pairs = zip(*costs, strict=True)
        cells = []
        for less, more in pairs:
            ratios.append(more / less)
            cells.append(f"{more * 1e3:13.1f} ms{more / less:7.1f}x")
        print(f"  {name:22}{''.join(cells)}")
    verdict("The steepest", max(ratios), 15, at_most=True)


def _field_of_boxes(count, particles=0):
    """A world with boxes at a fixed density, and their entities."""
    world, side = fx.World(), round(60 * count**0.5)
    dust = fx.Effect(life=99, jitter=20)
    world.burst(dust, particles, shape=pygame.Rect(0, 0, side, side))
    positions = np.random.default_rng(0).uniform(0, side, (count, 2)).tolist()
    return world, [world.add(fx.Transform(at), fx.BoxDeflector(9)) for at in positions]


def _frame_seconds(world, change=lambda frame: None, frames=200):
    def play():
        for frame in range(frames):
            change(frame)
            world.step()

    world.step(3)
    return cpu_seconds(play) / frames


def _one_distant(world, boxes):
    world.teleport(boxes[0], (-1e6, -1e6))


def _a_huge_floor(world, boxes):
    world.add(fx.Transform((0, 502_000)), fx.BoxDeflector(1e6))


def _two_clusters(world, boxes):
    for box in boxes[::2]:
        x, y = world.get(box, fx.Transform).position
        world.teleport(box, (x + 1e6, y + 1e6))


def outliers():
    """Print what distant and huge deflectors do to the cost of collision."""
    print("\nGrowth: a step of 20,000 particles among 1,000 boxes, beside the same with")
    plain, ratios = _frame_seconds(_field_of_boxes(1000, 20_000)[0]), []
    for change in (_one_distant, _a_huge_floor, _two_clusters):
        world, boxes = _field_of_boxes(1000, 20_000)
        change(world, boxes)
        seconds = _frame_seconds(world)
        ratios.append(seconds / plain)
        name = change.__name__[1:].replace("_", " ")
        print(f"  {name:22}{seconds * 1e3:13.2f} ms{seconds / plain:7.1f}x")
    verdict("The steepest", max(ratios), 3, at_most=True)


def _moving_a_box(count):
    world, boxes = _field_of_boxes(count)
    transform = world.get(boxes[0], fx.Transform)
    return _frame_seconds(world, lambda frame: setattr(transform, "position", (3 * frame, 0)))


def _replacing_a_box(count):
    world, boxes = _field_of_boxes(count)

    def replace(frame):
        world.remove(boxes.pop(0))
        boxes.append(world.add(fx.Transform((20 * frame, 0)), fx.BoxDeflector(9)))

    return _frame_seconds(world, replace)


def _changing_a_tile(count):
    world, tiles = fx.World(), fx.TileDeflector(np.ones((count // 5, 2000)), size=8)
    world.add(tiles)
    return _frame_seconds(world, lambda frame: tiles.__setitem__((0, frame), False))


def one_change(count=500):
    """Print what a frame with one change costs, as the level grows."""
    print("\nGrowth: one change in each step, in ten times the level")
    ratios = []
    for name, cost in (
        (f"move 1 of {10 * count:,} boxes", _moving_a_box),
        (f"swap 1 of {10 * count:,} boxes", _replacing_a_box),
        (f"1 of {4000 * count:,} tiles", _changing_a_tile),
    ):
        less, more = cost(count), cost(10 * count)
        ratios.append(more / less)
        print(f"  {name:22}{more * 1e3:13.2f} ms{more / less:7.1f}x")
    verdict("The steepest", max(ratios), 3, at_most=True)
