"""Checks that a world is whole: that all which is derived agrees with what it is derived from."""

from collections import Counter

import numpy as np
import pygame

import tuftfx as fx
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.events import Events
from tuftfx.systems.springs.system import Springs
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import FIRST, NEWBORN, NOW, ROWS, wrap_int32


def assert_whole(world):
    """Assert that a world's counts and tables agree with its particles and its components."""
    particles, stats, sim = world.particles(), world.stats, world._sim
    assert not sim.is_stepping
    assert not sim.is_edited
    assert stats.alive == len(particles) <= stats.born
    assert stats.dropped >= 0
    assert (np.diff(particles.id) > 0).all()
    assert (particles.id < stats.born).all()
    assert (particles.age <= particles.life + 2 * world.dt).all()
    assert np.isfinite(particles.position).all()
    header = sim.pool.header
    assert (header[FIRST], header[NOW]) == (0, wrap_int32(sim.tick))
    assert header[NEWBORN] <= header[ROWS] <= sim.pool.capacity
    _assert_counts(sim)
    _assert_paths(sim)
    _assert_sub_emitters(sim)
    _assert_components(world, sim)


def assert_usable(world):
    """Assert that a world is whole, steps and draws, and gives the same again after a rollback."""
    assert_whole(world)
    snapshot = world.snapshot()
    world.step(2)
    digest = world.digest()
    world.restore(snapshot)
    world.step(2)
    assert world.digest() == digest
    camera = fx.Camera3D((60, 50, 99), (60, 50, 0)) if world.dims == 3 else None
    world.draw(pygame.Surface((32, 32)), camera=camera)
    assert_whole(world)


def _assert_counts(sim):
    living, rows = sim.pool.living(), sim.sources.table.rows
    effects, owners, slots = (
        sim.pool.column(column, np.int32)[living] for column in (c.EFFECT, c.SOURCE, c.RING_SLOT)
    )
    assert set(effects.tolist()) <= sim.effects.entries.keys()
    own, in_ring = owners[owners >= 0], slots > 0
    assert np.array_equal(rows["alive"], np.bincount(own, minlength=len(rows)))
    assert np.array_equal(rows["descendants"], np.bincount(-owners[owners < 0], None, len(rows)))
    counters = [rows["shared"][own], rows["ring"][abs(owners[in_ring])] + slots[in_ring] - 1]
    counts = sim.sources.counts.rows
    assert np.array_equal(counts, np.bincount(np.concatenate(counters), minlength=len(counts)))
    held = Counter(rows["effect"][rows["effect"] > 0].tolist())
    assert all(sim.effects.entries[slot].holds >= count for slot, count in held.items())
    for entry in sim.effects.entries.values():
        assert entry.is_complete
        claimed = [column for column, bits in entry.columns.items() if bits is None]
        assert entry.idle_count > 1 or all(map(sim.pool.is_stored, claimed))


def _assert_paths(sim):
    """No two ribbons share their past."""
    starts = sim.pool.column(c.PATH, np.int32)
    effects, starts = sim.pool.column(c.EFFECT, np.int32)[starts > 0], starts[starts > 0]
    ends = starts + 3 * sim.effects.table.rows["path_points"][effects]
    assert (np.sort(ends) <= [*np.sort(starts)[1:], len(sim.paths.floats)][: len(ends)]).all()


def _assert_sub_emitters(sim):
    """A step looks for the children of exactly those effects that can have some without a hit."""
    effects = {slot: entry.variant.effect for slot, entry in sim.effects.entries.items()}
    active = {slot for slot, e in effects.items() if e.attached or e.on_birth or e.on_death}
    assert sim.systems[Events]._sub_emitters.active_without_hits == active


def _assert_components(world, sim):
    held = [
        (entity, part) for entity, of in sim.entities.components.items() for part in of.values()
    ]

    def having(kind):
        return {(entity, id(part)) for entity, part in held if isinstance(part, kind)}

    for role, kind in (
        (Emission, fx.Emitter | fx.spawn | fx.Composite),
        (Springs, fx.SpringPoints),
    ):
        instances = sim.systems[role].instances.items()
        running = {(getattr(each, "entity", key), id(each.component)) for key, each in instances}
        assert running == having(kind)
    watched = [(watcher.entity, watcher.component) for watcher in sim.entities.watchers()]
    ours = [(entity, part) for entity, part in held if hasattr(part, "_watchers")]
    assert Counter(watched) == Counter(ours)
    assert all(w in part._watchers for w in sim.entities.watchers() for part in w.parts)
    assert all(entity in world for entity, _ in held)
