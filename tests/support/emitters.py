"""Runs emitters, and reports their births and events."""

import tuftfx as fx
from support import FOREVER, birth_times, world_with


def times(*generators, seconds, dt=1 / 60, effect=FOREVER, **options):
    world = world_with(fx.Emitter(effect, *generators, **options), dt=dt)
    world.prewarm(seconds)
    return birth_times(world)


def kinds(world, steps):
    world.step(steps)
    return [event.kind for event in world.events()]
