"""A change to a level of grass should cost in proportion to the change, and not to the level."""

import numpy as np
import pygame
from growth_levels import cpu_seconds, load_and_unload
from harness import verdict

import tuftfx as fx

PATCH_WIDTH, TILE = 80, 16
SCREEN = pygame.Surface((320, 180), depth=32)


def _add_patch(world, nth):
    """Add one tuft's worth of blades, standing on y = 0."""
    roots = pygame.Rect(nth * PATCH_WIDTH, 0, PATCH_WIDTH, 0)
    return world.add(fx.GrassPatch(roots, density=0.8, height=(14, 28), drag=16, flutter=0))


def _coming_and_going(make):
    """A change that adds an entity in one frame, moves it in the next, and then removes it."""

    def change(world, tiles):
        while True:
            entity = world.add(place := fx.Transform((100, -10), rotation=90), make())
            yield
            place.position = 110, -10
            yield
            world.remove(entity)
            yield

    return change


def _nothing(world, tiles):
    while True:
        yield


def _a_tile(world, tiles):
    while True:
        tiles[0, 6] = not tiles[0, 6]
        yield


CHANGES = {
    "nothing": _nothing,
    "a tile": _a_tile,
    "a pusher": _coming_and_going(lambda: fx.Pusher(12)),
    "a deflector": _coming_and_going(lambda: fx.BoxDeflector(12)),
    "an endless plane": _coming_and_going(fx.InfinitePlaneDeflector),
    "a wind": _coming_and_going(lambda: fx.LocalWind(40, radius=20)),
    "a patch": _coming_and_going(lambda: fx.GrassPatch([(0, 0)], height=9)),
}
"""Each yields after the change of one frame."""


def _frame_costs(patches, frames=90):
    """By change, the seconds that a frame of a level takes, and the blades awake after the last."""
    world, costs = fx.World(), {}
    tiles = fx.TileDeflector(np.ones((2, patches * PATCH_WIDTH // TILE)), size=TILE)
    world.add(tiles)
    views = [world.grass(_add_patch(world, nth)) for nth in range(patches)]
    for name, change in CHANGES.items():
        world.prewarm(8)
        world.draw(SCREEN)

        def play(changes=change(world, tiles)):  # noqa: B008
            for _ in zip(range(frames), changes, strict=False):
                world.step()
                world.draw(SCREEN, camera=(0, -90))

        seconds = cpu_seconds(play) / frames
        costs[name] = seconds, sum(np.count_nonzero(~grass.asleep) for grass in views)
    return costs


def grass_changes(patches=100):
    """Print what one change in each frame costs and wakes, and what loading a level costs."""
    print(f"\nGrowth: {10 * patches:,} patches of 64 sleeping blades beside {patches:,}")
    print(f"  {'each frame changes':22}{'a frame':>24}{'blades awake':>24}")
    few, many, ratios, woken = _frame_costs(patches), _frame_costs(10 * patches), [], []
    for name in CHANGES:
        (less, awake_of_few), (more, awake) = few[name], many[name]
        ratios.append(more / less)
        woken.append(awake / max(awake_of_few, 1))
        print(f"  {name:22}{more * 1e3:13.2f} ms{more / less:7.1f}x{awake:24,}")
    verdict("The steepest frame", max(ratios), 3, at_most=True)
    verdict("The steepest count of blades awake", max(woken), 1, at_most=True)
    costs = (load_and_unload(_add_patch, count, steps=1) for count in (patches, 10 * patches))
    pairs, ratios = zip(*costs, strict=True), []
    for name, (less, more) in zip(("loading", "unloading"), pairs, strict=True):
        ratios.append(more / less)
        print(f"  {name:22}{more * 1e3:13.1f} ms{more / less:7.1f}x")
    verdict("The steepest", max(ratios), 15, at_most=True)
