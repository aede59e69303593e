"""The quick ways through a step give the bits that the plain way does."""

import esper
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import axes

import tuftfx as fx
from tuftfx.systems import lifetime
from tuftfx.systems.interactors import system
from tuftfx.systems.kernels import threads
from tuftfx.systems.storage import compaction
from tuftfx.systems.storage.pool import BLOCK

WATER = fx.Effect(life=(0.1, 0.3), speed=(50, 90), spread=40)
TRAITS = [
    {},
    {"weight": 2, "area": 0.5, "drag": 1},
    {"weight": (-1, 2), "area": (0, 2), "drag": (0, 3), "look": fx.OrientedSprite()},
    {"on_death": fx.Child(WATER), "contact": "die"},
]


class Bystander(esper.Processor):
    def process(self, world):
        pass


def fountain(dims, traits, *forces):
    world = fx.World(dims=dims)
    own = {"acceleration": axes(dims, 3, -4, 5)} if "drag" in traits else {}
    world.add(fx.Emitter(WATER.replace(**traits, **own), fx.Rate(20_000), prewarm=0.1))
    world.add(fx.Transform(toward=axes(dims, 1, 2, 3)), *forces)
    world.add(fx.Transform(axes(dims, 0, 5)), fx.InfinitePlaneDeflector())
    return world


def seen(world):
    world.step(12)
    world.burst(WATER, 9)
    world.step(12)
    return world.digest(), world.stats.alive, world.hits().position.tobytes()


@pytest.mark.parametrize("traits", TRAITS)
def test_the_fused_path_is_the_same_as_each_system_in_turn(dims, traits):
    forces = fx.Gravity(axes(dims, 9, 200, -7)), fx.Atmosphere(0.7), fx.GlobalWind(30)
    quick, plain = fountain(dims, traits, *forces), fountain(dims, traits, *forces)
    plain.add_system(Bystander(), before="Motion")
    assert seen(quick) == seen(plain)
    assert (quick._sim.is_fused, plain._sim.is_fused) == (True, False)


@pytest.mark.parametrize("more", [(), (fx.Turbulence(99, size=9), fx.KillZone(30, outside=True))])
def test_any_number_of_threads_gives_the_same_bits(monkeypatch, dims, more):
    monkeypatch.setattr(lifetime, "MIN_ROWS_PER_THREAD", BLOCK)
    monkeypatch.setattr(system, "_MIN_ROWS_PER_THREAD", BLOCK)
    monkeypatch.setattr(compaction, "_MIN_WORDS_PER_THREAD", 1)
    traits, results = {"interactors": fx.Turbulence} if more else {}, []
    for count in (1, 2, 5):
        monkeypatch.setattr(threads, "count", count)
        results.append(seen(fountain(dims, traits, fx.Gravity(200), *more)))
    assert results[0] == results[1] == results[2]


@settings(max_examples=15)
@given(
    bursts=st.lists(st.tuples(st.integers(1, 1500), st.integers(1, 6)), min_size=1, max_size=5),
    seed=st.integers(0, 9),
)
def test_deaths_are_counted_and_survivors_keep_their_order_and_values(bursts, seed):
    world = fx.World(seed=seed)
    for count, max_steps in bursts:
        effect = fx.Effect(life=(0.01, max_steps / 60), jitter=9)
        world.add(fx.Emitter(effect, fx.Bursts((0, count)), remove_when_finished=True))
    world.step()
    first = world.particles()
    for step in range(2, 9):
        world.step()
        lives = first.life > np.float32(step / 60)
        now = world.particles()
        assert now.id.tolist() == first.id[lives].tolist()
        assert np.array_equal(now.velocity, first.velocity[lives])
        assert world.stats.alive == lives.sum()
    assert not any(entity in world for entity in range(1, 6))
