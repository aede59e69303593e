"""The grid finds what a test of every deflector would, and its work follows what is near."""

import numpy as np
import pygame
import pytest
from support import FOREVER, throw

import tuftfx as fx
from tuftfx.systems.deflectors import grid, system


def deflectors_of(world):
    return world._sim.systems[system.Deflectors]


def play_at_random(dims, seed):
    """Particles among deflectors of every size, which come, go, move and grow."""
    rng, world, entities, states = np.random.default_rng(seed), fx.World(dims=dims), [], []
    origin = np.full(dims, (0, -3e4, 1e6)[seed % 3])

    def add():
        size = 10 ** rng.choice([-1.5, 0.7, 0.7, 0.7, 2.2]) * rng.uniform(0.5, 2)
        sides = tuple(size * rng.choice([0.05, 1, 4], dims))
        shape = (fx.BoxDeflector(sides), fx.SphereDeflector(size))[rng.integers(2)]
        entities.append(world.add(fx.Transform(origin + rng.uniform(-40, 40, dims)), shape))

    for _ in range(150):
        add()
    box = fx.RectangleShape((80, 80)) if dims == 2 else fx.BoxShape((80, 80, 80))
    for speed, contact in ((30, "bounce"), (400, "stick"), (6000, "bounce")):
        world.burst(FOREVER.replace(jitter=speed, contact=contact), 60, at=origin, shape=box)
    for step in range(16):
        for _ in range(12 if step < 8 else 2):
            world.remove(entities.pop(rng.integers(len(entities))))
        for _ in range(2 if step < 8 else 12):
            add()
        world.teleport(rng.choice(entities).item(), origin + rng.uniform(-1e4, 1e4, dims))
        for entity in rng.choice(entities, 5).tolist():
            transform = world.get(entity, fx.Transform)
            transform.position = np.array(transform.position) + rng.normal(0, 5, dims)
            transform.scale = rng.uniform(0.5, 2)
        world.step()
        states.append((world.particles().position.tolist(), world.hits().entity.tolist()))
    return states


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_the_grid_changes_no_result(dims, seed, monkeypatch):
    def grid_without_cells(*arguments):
        empty = grid.empty_grid(*arguments)
        empty.levels["cells_per_unit"] = 0
        return empty

    with_cells = play_at_random(dims, seed)
    monkeypatch.setattr(system, "empty_grid", grid_without_cells)
    assert with_cells == play_at_random(dims, seed)
    assert sum(len(hits) for _, hits in with_cells) > 30


def test_a_deflector_has_entries_enough_for_any_box_of_cells():
    counts = np.mgrid[1:65, 1:65, 1:65].reshape(3, -1)
    counts = counts[:, counts.prod(axis=0) <= grid._MAX_IN_TIER_0]
    most = [((counts + width - 2) // width + 1).prod(axis=0).max() for width in (4, 16)]
    assert most == [grid._MAX_IN_TIER_1, grid._MAX_IN_TIER_2]


@pytest.mark.parametrize("others", [0, 20])
def test_of_two_deflectors_that_are_hit_at_once_the_older_counts(others):
    world = fx.World()
    older, _ = (world.add(fx.BoxDeflector(pygame.Rect(x, 8, 16, 16))) for x in (-2, -14))
    for nth in range(others):
        world.add(fx.Transform((100 + 20 * nth, 0)), fx.BoxDeflector(16))
    throw(world, velocity=(0, 960), contact="die").step()
    assert world.hits().entity.tolist() == [older]


def field_of_boxes(count, **options):
    """A world with a particle for each box, which lie at a fixed density."""
    world, side = fx.World(**options), round(60 * count**0.5)
    world.burst(FOREVER.replace(jitter=100), count, shape=pygame.Rect(0, 0, side, side))
    positions = np.random.default_rng(0).uniform(0, side, (count, 2)).tolist()
    boxes = [world.add(fx.Transform(at), fx.BoxDeflector(9)) for at in positions]
    world.step()
    return world, boxes


def move_away(world, boxes):
    for box in boxes:
        world.teleport(box, np.array(world.get(box, fx.Transform).position) + 1e6)


CHANGES = {
    "none": lambda world, boxes: None,
    "one is distant": lambda world, boxes: move_away(world, boxes[:1]),
    "two clusters": lambda world, boxes: move_away(world, boxes[::2]),
    "one is huge": lambda world, boxes: world.add(fx.BoxDeflector(1e7)),
    "one is tiny": lambda world, boxes: world.add(fx.BoxDeflector(1e-4)),
    "a pile is parked": lambda world, boxes: [world.teleport(b, (-1e5, 0)) for b in boxes[::2]],
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_particle_is_tested_with_few_of_many_deflectors(change):
    world, boxes = field_of_boxes(300)
    CHANGES[change](world, boxes)
    world.step(3)
    assert 300 <= deflectors_of(world).tests < 300 * 12


def test_a_fast_particle_far_outside_the_level_is_tested_with_few_deflectors():
    world, _ = field_of_boxes(300)
    world.clear()
    throw(world, (1e5, 1e5), (1e6, 1e6)).step(2)
    assert deflectors_of(world).tests < 12


def test_only_the_deflectors_that_changed_are_placed_again():
    world, boxes = field_of_boxes(300)
    deflectors = deflectors_of(world)
    for change in (
        lambda: setattr(world.get(boxes[0], fx.Transform), "position", (5, 5)),
        lambda: setattr(world.get(boxes[1], fx.BoxDeflector), "size", 20),
        lambda: world.teleport(boxes[2], (-1e6, 0)),
        lambda: world.remove(boxes[3]),
        lambda: world.add(fx.SphereDeflector(3)),
    ):
        before = deflectors.placed_revision
        change()
        world.step()
        assert (deflectors.placed, deflectors.placed_revision != before) == (1, True)
        world.step(2)
    before = deflectors.placed_revision
    world.add(bystander := fx.Transform())
    bystander.position = (1, 1)
    world.step()
    assert deflectors.placed_revision == before
