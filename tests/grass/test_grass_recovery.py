"""After an exception at any line, each patch has its old blades or its new ones, and works."""

import numpy as np
import pygame
import pytest
from support.interruption import interrupted

import tuftfx as fx
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.system import Grass

LAWN, OTHER, PUSHER = 1, 2, 3
ROOTS = np.column_stack([np.arange(66.0), np.full(66, 30)])


def garden():
    world = fx.World()
    world.add(fx.GrassPatch(ROOTS, height=9, force=ROOTS * (1, 0), refinement=1))
    world.add(fx.GrassPatch(ROOTS[:2], height=5, skin=fx.Skin(ROOTS[::65])))
    world.add(fx.Pusher(3), fx.MeshDeflector([(0, 20), (9, 22), (20, 20)]))
    return world


def sparse_garden():
    """One more planting has its blades regrouped."""
    world = fx.World()
    world.add(fx.GrassPatch(ROOTS[:1], height=9, force=[(9, 0)]))
    for root in ROOTS[1:8]:
        world.grass(LAWN).plant([root])
    return world


def assign_and(act, **fields):
    def call(world):
        for name, value in fields.items():
            setattr(world.get(LAWN, fx.GrassPatch), name, value)
        act(world)

    return call


def draw(world):
    world.draw(pygame.Surface((8, 8)))


def state(world):
    """Each patch's roots, heights and loads, once the storage is seen to agree with itself."""
    grass = world._sim.systems[Grass]
    world.step()
    storage, found = grass.storage, []
    slots = np.concatenate([each.slots for each in grass.instances.values()])
    in_use = np.arange(t.BLADES) < storage.tufts.rows["count"][:, None]
    assert np.array_equal(np.sort(slots), np.flatnonzero(in_use))
    assert len(storage.patches._lengths) == len(grass.instances)
    assert len(storage.loads._lengths) == np.count_nonzero(storage.patches.rows["force"])
    for entity, instance in sorted(grass.instances.items()):
        count, start = len(instance.slots), instance.row["force"]
        assert (storage.tufts.rows["patch"][instance.slots // t.BLADES] == instance.number).all()
        assert storage.tufts.read(instance.slots, t.NUMBER, 1)[:, 0].tolist() == [*range(count)]
        loads = storage.loads.rows[start:][: 4 * count if start else 0]
        heights = storage.tufts.read(instance.slots, t.LENGTH, 2)
        found.append((world.blades(entity)[:, 0].tobytes(), heights.tobytes(), loads.tobytes()))
    return found, len(grass._colliders._rows)


def remove_blades(world):
    world.grass(LAWN).remove([0, 64, 65])


def plant(world):
    world.grass(LAWN).plant([(9, 9)], height=3)


STORAGE, SYSTEM = "systems/grass/storage/", "systems/grass/system.py"
restyle = assign_and(draw, height=4)
restyle_and_load = assign_and(fx.World.step, height=4, force=ROOTS)
CALLS = {
    "remove blades": (garden, remove_blades, STORAGE),
    "plant and regroup": (sparse_garden, plant, STORAGE),
    "cut": (garden, lambda world: world.grass(LAWN).cut([1, 2]), "world/grass_view.py"),
    "remove a patch": (garden, lambda world: world.remove(LAWN), "systems/grass/"),
    "remove a pusher": (garden, lambda world: world.remove(PUSHER, fx.Pusher), "systems/grass/"),
    "set": (garden, lambda world: world.set(LAWN, fx.GrassPatch(ROOTS[:3], height=2)), SYSTEM),
    "show": (garden, restyle, STORAGE + "patch_instance.py"),
    "draw": (garden, restyle, "blade_styles.py"),
    "apply": (garden, restyle_and_load, STORAGE + "patch_instance.py"),
    "step": (garden, fx.World.step, SYSTEM),
    "list colliders": (garden, fx.World.step, "collider_table.py"),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_call_that_is_cut_short_is_done_or_not_done(name):
    make, act, within = CALLS[name]
    act(done := make())
    outcomes = [state(make()), state(done)]
    if act is restyle_and_load:  # it can be cut short between its two assignments
        restyle(half_done := make())
        outcomes.append(state(half_done))
    world = make()
    start = world.snapshot()

    def rolled_back():  # quicker than planting again
        world.restore(start)
        return world

    for _, where in interrupted(rolled_back, act, within=within):
        assert state(world) in outcomes, where
