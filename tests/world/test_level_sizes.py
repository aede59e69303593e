"""Adding or removing one entity is no more work in a large level than in a small one."""

import sys
import tracemalloc

import numpy as np
import pygame
import pytest

import tuftfx as fx

DUST = fx.Effect(life=0.1)
KINDS = {
    "box": lambda: fx.BoxDeflector(9),
    "mesh": lambda: fx.MeshDeflector([(0, 0), (9, 0), (0, 9)]),
    "tiles": lambda: fx.TileDeflector(["##", "# "], size=4),
    "magnet": lambda: fx.Magnet(0.1, radius=9),
    "emitter": lambda: fx.Emitter(DUST, fx.Rate(0)),
    "prewarmed": lambda: fx.Emitter(DUST, fx.Rate(0), prewarm=0.02),
    "spawn": lambda: fx.spawn([(0, 0), (1, 1)], rate=0),
    "springs": lambda: fx.SpringPoints([(0, 0), (1, 1)]),
    "attractor": lambda: fx.Attractor(radius=9),
    "pusher": lambda: fx.Pusher(6),
    "follow": lambda: fx.Follow(pygame.Vector2()),
}
FEW, MANY = 20, 200


def lines_run(action, *arguments):
    """The lines of Python that a call runs."""
    count = 0

    def trace(frame, event, _):
        nonlocal count
        count += event == "line"
        return trace

    outer = sys.gettrace()
    sys.settrace(trace)
    try:
        action(*arguments)
    finally:
        sys.settrace(outer)
    return count


def bytes_needed(action, *arguments):
    """The most memory that a call holds at once, which shows a copy of a table."""
    tracemalloc.start()
    try:
        action(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def usual_work(make, count):
    """Medians, which leave out the rare calls that grow or pack a table."""
    world, rng = fx.World(), np.random.default_rng(0)

    def add():
        entities.append(world.add(fx.Transform((20 * len(entities), 0)), make()))

    def remove():
        world.remove(entities.pop(rng.integers(len(entities))))

    def step_after(change):
        world.step(3)
        idle = lines_run(world.step)
        change()
        return lines_run(world.step) - idle

    entities, work = [], {}
    for _ in range(count):
        add()
    for change in (add, remove):
        for measure in (lines_run, bytes_needed):
            work[change.__name__, measure.__name__] = np.median([measure(change) for _ in range(3)])
    for change in (add, remove):
        work[change.__name__, "step"] = np.median([step_after(change) for _ in range(3)])
    return work


@pytest.mark.parametrize("kind", KINDS)
def test_one_change_is_the_same_work_in_ten_times_the_level(kind):
    small, large = usual_work(KINDS[kind], FEW), usual_work(KINDS[kind], MANY)
    grown = {name: (small[name], large[name]) for name in small}
    assert {name: pair for name, pair in grown.items() if pair[1] > 1.2 * pair[0] + 50} == {}
