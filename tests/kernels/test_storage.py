"""The pool and the heap, against plain Python models of them."""

import tracemalloc

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import world_with
from support.busy_world import Game

import tuftfx as fx
from tuftfx.components.spawn import emitter_of
from tuftfx.systems import lifetime
from tuftfx.systems.kernels import threads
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
def test_growth_compaction_and_new_columns_keep_every_survivor_in_order(bursts):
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
        sim.effects.keys,
        rows.generators,
        rows.elements,
    )
    assert max(heap.used for heap in heaps) < 50
    assert len(sim.paths.floats) < 20_000


def test_columns_textures_and_room_are_given_back_once_nothing_needs_them():
    world = world_with(fx.Emitter(fx.Effect(speed=9), fx.Rate(30)))
    world.step(2)
    pool, screen = world._sim.pool, pygame.Surface((8, 8))
    world.draw(screen)
    plain = (pool.data.nbytes, world._builder.atlas.texels.used)
    rich = fx.Effect(weight=(1, 2), spin=(0, 9), contact="stick", color=fx.choice("red", "tan"))
    box = fx.MutationBox(9, size=99, to_size=3, to_color="red")
    entity = world.add(fx.Emitter(rich, fx.EvenRing(life=1), capacity=9), box, fx.BoxDeflector(9))
    world.burst(rich.replace(look=fx.Ribbon(texture="soft")), 20_000)
    for shade in range(9):
        box.to_texture = np.full((8, 8, 4), 100 + shade)
        world.step()
        world.draw(screen)
    world.remove(entity)
    world.prewarm(30)
    world.draw(screen)
    assert (pool.data.nbytes, world._builder.atlas.texels.used) == plain
    assert len(world._sim.paths.floats) == 1


def test_releasing_unused_storage_changes_nothing_that_can_be_seen(monkeypatch):
    def run():
        game = Game()
        box, seen = game.fixed[3], game.play(20)
        game.world.remove(box)
        for _ in range(25):
            game.world.step(4)
            picture = pygame.Surface((128, 96))
            game.world.draw(picture)
            seen.append((pygame.image.tobytes(picture, "RGB"), repr(game.world.particles())))
        game.fixed[3] = game.world.add(fx.MutationBox(9, size=99))
        return [frame[1:] for frame in seen[:20] + game.play(20)], seen[20:]

    rarely = run()
    monkeypatch.setattr(lifetime, "_RELEASE_INTERVAL", 1)
    assert run() == rarely


def test_groups_that_come_and_go_leave_nothing_behind_and_filters_still_hold():
    world = fx.World()
    world.add(fx.Gravity(60, group="kept"))
    world.burst(fx.Effect(life=1e4, interactors=["kept", "199"]), 1)
    for nth in range(200):
        entity = world.add(fx.GlobalWind(60, group=str(nth)))
        world.step(20)
        world.remove(entity)
    assert world.particles().velocity.tolist() == [[20, 4000]]
    assert len(world._sim.filters.ignored) < 100


def test_moving_a_spawns_points_leaves_its_schedule_and_effect_as_they_are(monkeypatch):
    world = world_with(spawn := fx.spawn([(0, 0)], rate=60, velocity=(0, 0)))
    effect = emitter_of(spawn).effect
    monkeypatch.setattr(world._emission.rows, "_schedule", None)
    spawn.points = [(5, 0)]
    world.step(2)
    assert world.particles().position.tolist() == [[0, 0], [2.5, 0]]
    assert emitter_of(spawn).effect is effect


@pytest.mark.parametrize("count", [1, 2, 8])
def test_threads_cover_a_range_once_and_pass_on_a_failure(count, monkeypatch):
    def job(start, stop, thread):
        assert (start - 5) % 64 == 0
        assert thread < count
        covered[start:stop] += 1

    monkeypatch.setattr(threads, "count", count)
    covered = np.zeros(5000, int)
    threads.parallel_for(job, 5, 4001, min_per_thread=100, align=64)
    assert covered.tolist() == [0] * 5 + [1] * 3996 + [0] * 999
    with pytest.raises(ZeroDivisionError):
        threads.parallel_for(
            lambda start, stop, thread: 1 / (stop - 4000), 0, 4000, min_per_thread=100
        )
