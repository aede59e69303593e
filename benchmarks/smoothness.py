"""What could cost a game a frame: first uses, growth, large bursts and garbage."""

import gc
import sys
import time
import tracemalloc

import numpy as np
import pygame
import small_game
from first_use import PRESETS, in_new_processes, make_preset, place_for
from fountain import fountain_world
from harness import verdict

import tuftfx as fx

FRAME = 1 / 60
PUFF = fx.Effect(life=1, jitter=150, size=4)
PICTURE = np.random.default_rng(0).integers(2, 255, (128, 128, 4))
BLADE = np.random.default_rng(0).integers(2, 255, (32, 5, 4))
_HILL = np.column_stack([np.linspace(0, 640, 200), 300 + 20 * np.sin(np.linspace(0, 20, 200))])


def _burst(count=30, **fields):
    return lambda world: world.burst(PUFF, count, at=(320, 150), **fields)


def _add(*makers):
    return lambda world: world.add(fx.Transform((320, 150)), *(make() for make in makers))


def _preset(name):
    return lambda world: world.add(place_for(name), make_preset(name))


FIRST_USES = {
    "a new effect": _burst(color="gold"),
    "a built-in texture": lambda world: _burst(look=fx.Sprite("smoke"))(world),
    "a new 128 px texture": lambda world: _burst(look=fx.Sprite(PICTURE))(world),
    "turned sprites": _burst(look=fx.OrientedSprite(), spin=90),
    "ribbons": _burst(look=fx.Ribbon()),
    "child effects, sticking": _burst(on_hit=fx.Child(PUFF, 2), contact="stick"),
    "a burst of 10,000, growing the pool": _burst(10_000),
    "an emitter prewarmed for 2 s": _add(lambda: fx.Emitter(PUFF, fx.Rate(200), prewarm=2)),
    "turbulence and a vortex": _add(
        lambda: fx.Turbulence(99, size=40), lambda: fx.Vortex(99, radius=40)
    ),
    "a mutation box": _add(lambda: fx.MutationBox(5, size=99, to_color="red", to_texture="ring")),
    "a deflector of 200 segments": _add(lambda: fx.MeshDeflector(_HILL)),
    "1,000 spring points": _add(lambda: fx.SpringPoints(np.mgrid[:40, :25].reshape(2, -1).T * 5)),
    "grass with a crisp blade image": _add(
        lambda: fx.GrassPatch(fx.BoxShape((300, 0)), density=0.3, textures=[BLADE], crisp=True)
    ),
    **{f"preset {name}": _preset(name) for name in PRESETS},
}


def _small_game():
    game = small_game.WithTuftfx(pygame.Surface(small_game.SIZE, depth=32))
    for _ in range(90):
        game.frame()
    return game


def _seconds(*calls):
    started = time.perf_counter()
    for call in calls:
        call()
    return time.perf_counter() - started


def _slowest_frame_here(name):
    """The worst of the six frames that follow one first use, in this process."""
    game = _small_game()
    gc.collect()
    first = _seconds(lambda: FIRST_USES[name](game.world), game.frame)
    return max(first, *(_seconds(game.frame) for _ in range(5)))


def slowest_frames():
    """The worst frame after each first use, and while the pool grows.

    Only the first time is in question, so each has new processes, and the median is taken.
    """
    print("\nSlowest frames: the small game's worst, in the six after something new")
    slowest = in_new_processes(__file__, list(FIRST_USES), repeats=3)
    world = fountain_world(100_000)
    slowest["a pool that grows to 100,000 (no drawing)"] = max(
        _seconds(world.step) for _ in range(240)
    )
    for name, seconds in slowest.items():
        print(f"  {name:45}{seconds * 1e3:8.2f} ms")
    verdict("The slowest, in frames of 1/60 s", max(slowest.values()) / FRAME, 1, at_most=True)


def allocation():
    """The memory that steady frames allocate, which should not grow with the particles."""
    print("\nAllocation: the most that 120 steady frames hold at once, beyond what they began with")
    peaks = []
    for alive in (1_000, 10_000, 100_000):
        world, screen = fountain_world(alive), pygame.Surface((640, 360), depth=32)
        world.add(fx.Transform((0, 100)), fx.InfinitePlaneDeflector(), fx.Turbulence(9, size=9))
        for frame in range(420):
            if frame == 300:
                tracemalloc.start()
            world.update(FRAME)
            world.draw(screen, camera=(-320, -250))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        print(f"  {alive:9,} alive{peaks[-1]:10,} bytes")
    verdict("At 100,000 beside 1,000", peaks[-1] / peaks[0], 3, at_most=True)


if __name__ == "__main__":
    print(_slowest_frame_here(sys.argv[1]))
