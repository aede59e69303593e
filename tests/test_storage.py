"""The pool and the heap, against plain Python models of them."""

import tracemalloc

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import world_with

import tuftfx as fx
from tuftfx.systems.storage.heap import Heap

FEATURES = [
    {},
    {"weight": (1, 2)},
    {"color": fx.between("red", "blue")},
    {"look": fx.OrientedSprite()},
    {"look": fx.Ribbon()},
    {"contact": "stick", "spin": 5},
]
BURSTS = st.tuples(
    st.integers(0, 2500), st.integers(1, 12), st.sampled_from(FEATURES), st.integers(0, 5)
)


@given(st.lists(BURSTS, max_size=14))
def test_growing_squeezing_and_new_columns_keep_every_survivor_in_order(bursts):
    world, expected, tick, next_id = fx.World(), [], 0, 0
    for size, (count, life, feature, steps) in enumerate(bursts):
        world.burst(fx.Effect(life=life / 60, size=size, **feature), count, at=(size, 0))
        expected += [(next_id + nth, size, tick + life) for nth in range(count)]
        world.step(steps)
        tick, next_id = tick + steps, next_id + count
        expected = [particle for particle in expected if particle[2] > tick]
        particles = world.particles()
        assert particles.id.tolist() == [particle[0] for particle in expected]
        assert (
            particles.size.tolist() == particles.position[:, 0].tolist() == [p[1] for p in expected]
        )
        assert world.stats.alive == len(expected)


@given(st.lists(st.integers(-8, 20), max_size=60))
def test_runs_in_a_heap_never_overlap_and_all_room_comes_back(actions):
    heap, runs = Heap(np.int64), []
    for mark, action in enumerate(actions, 1):
        if action > 0:
            start = heap.allocate(action)
            assert not heap.rows[start : start + action].any()
            heap.rows[start : start + action] = mark
            runs.append((start, action, mark))
        elif runs:
            heap.free(runs.pop(action % len(runs))[0])
        assert all(
            (heap.rows[start : start + length] == mark).all() for start, length, mark in runs
        )
    for start, *_ in runs:
        heap.free(start)
    assert heap.used == 1


def test_a_fountain_takes_under_100_bytes_a_particle_and_a_steady_step_allocates_nothing():
    effect = fx.Effect(life=(1, 2), speed=(100, 200), spread=20)
    world = world_with(fx.Emitter(effect, fx.Rate(200_000)), fx.Gravity(9), fx.Atmosphere(1))
    world.prewarm(4)
    assert world._sim.pool.data.nbytes < 100 * world.stats.alive
    tracemalloc.start()
    try:
        world.step(60)
        assert tracemalloc.get_traced_memory()[1] < 10_000
    finally:
        tracemalloc.stop()


def test_entities_that_come_and_go_leave_no_rows_behind():
    world = fx.World()
    for nth in range(300):
        emitter = fx.Emitter(
            fx.Effect(life=0.05, look=fx.Ribbon()),
            fx.EvenRing(life=0.05),
            fx.Rate(fx.Curve(9, nth)),
            shape=fx.BoxShape((1, 1)),
            capacity=fx.ParticleSet(9),
        )
        entity = world.add(
            fx.Transform(), emitter, fx.MeshDeflector([(0, 9), (1, 9)]), fx.Gravity(1)
        )
        world.step(2)
        world.remove(entity)
    sim, rows = world._sim, world._emission.rows
    heaps = (
        sim.sources.table,
        sim.sources.counts,
        sim.tracks.heap,
        sim.effects.numbers,
        rows.generators,
        rows.elements,
    )
    assert max(heap.used for heap in heaps) < 50
    assert len(sim.paths.floats) < 20_000
