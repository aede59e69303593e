"""Loads stay valid through any edit, and reading, drawing or a snapshot never changes grass."""

import copy
import pickle

import esper
import numpy as np
import pygame
import pytest

import tuftfx as fx
from tuftfx.components.grass import as_planted
from tuftfx.systems.grass.system import Grass

ROW = [(10 + 8 * nth, 30) for nth in range(5)]


def mown_and_loaded(name="force", **options):
    """The first of five blades is gone, and the others are pushed right, left, right and left."""
    world, patch = fx.World(**options), fx.GrassPatch(ROW, height=9)
    entity = world.add(patch, fx.Transform(), fx.Atmosphere(0.1))
    world.grass(entity).remove([0])
    setattr(patch, name, [(9, 0), (-9, 0)] * 2)
    return world, entity, patch


def bends(world, entity):
    world.step(9)
    return np.sign(world.grass(entity).angles[:, 0]).tolist()


class Idle(esper.Processor):
    def process(self, world):
        pass


@pytest.mark.parametrize("name", ["force", "velocity"])
@pytest.mark.parametrize(
    "change",
    [
        lambda world, entity, patch: world.remove(entity, fx.Atmosphere),
        lambda world, entity, patch: world.set(entity, patch),
        lambda world, entity, patch: world.set(entity, fx.Gravity(9)),
        lambda world, entity, patch: world.restore(world.snapshot()),
        lambda world, entity, patch: world.teleport(entity, (0, 0)),
    ],
)
def test_a_load_on_a_mown_patch_outlasts_any_change_to_its_entity(name, change):
    world, entity, patch = mown_and_loaded(name)
    world.add_system(Idle())
    change(world, entity, patch)
    assert bends(world, entity) == [1, -1, 1, -1]


def test_a_load_on_a_mown_patch_outlasts_a_change_through_esper():
    world, entity, _ = mown_and_loaded(esper_world="default")
    with world:
        esper.add_component(entity, fx.Gravity(9))
        assert bends(world, entity) == [1, -1, 1, -1]
        world.remove(entity)


@pytest.mark.parametrize(
    "another",
    [
        lambda patch: patch,
        copy.deepcopy,
        lambda patch: pickle.loads(pickle.dumps(patch)),
        lambda patch: as_planted(patch, 2).replace(),
    ],
)
def test_a_load_keeps_to_its_blades_when_the_patch_is_planted_afresh(another):
    world, entity, patch = mown_and_loaded()
    world.remove(entity, fx.GrassPatch)
    world.set(entity, another(patch))
    assert bends(world, entity) == [0, 1, -1, 1, -1]


def test_a_rollback_of_another_world_brings_back_a_load_for_the_same_blades():
    world, patch = fx.World(), fx.GrassPatch(ROW, height=9, force=[(9, 0)] + [(-9, 0)] * 4)
    other = fx.World()
    entity, _ = world.add(patch), other.add(patch)
    snapshot = other.snapshot()
    patch.force = None
    world.grass(entity).remove([0])
    other.restore(snapshot)
    assert bends(world, entity) == [-1] * 4


def picture(world):
    surface = pygame.Surface((64, 48))
    world.draw(surface)
    return pygame.image.tobytes(surface, "RGB")


def read_all(world, entity):
    grass = world.grass(entity)
    return world.digest(), grass.near((20, 20), 9), grass.angles, grass.asleep, picture(world)


def lived_in():
    """A patch that was mown, added to and trodden on, and that has just gone to sleep."""
    world, skin = fx.World(), fx.Skin([(0, 30), (60, 30), (30, 40)])
    patch = fx.GrassPatch(ROW, height=9, skin=skin, break_angle=20, recovery_rate=0, drag=14)
    entity = world.add(patch, fx.Transform())
    world.grass(entity).remove([0])
    world.grass(entity).plant([(55, 30)], height=20, color="red")
    patch.force = (400, 0)
    world.step(20)
    patch.force = None
    world.step(120)
    assert world.grass(entity).asleep.all()
    return world, entity, patch


ASSIGNMENTS = [
    ("seed", 5), ("up", (1, -1)), ("skin", None), ("height", 15), ("lean", 40), ("color", "blue"),
    ("rest_angles", np.full((5, 4), 9)), ("break_angle", None), ("tension", 9), ("layer", "top"),
    ("force", np.ones((5, 2))), ("deflectors", []), ("deformed", [(0, 20), (60, 30), (30, 40)]),
]  # fmt: skip


@pytest.mark.parametrize(("name", "value"), ASSIGNMENTS, ids=[name for name, _ in ASSIGNMENTS])
@pytest.mark.parametrize("then", ["put it back", "keep it", "lean", "replant"])
def test_a_read_between_two_assignments_changes_nothing(name, value, then):
    def run(*, reads):
        world, entity, patch = lived_in()
        owner = patch.skin if name == "deformed" else patch
        before = getattr(owner, name)
        setattr(owner, name, value)
        if reads:
            read_all(world, entity)
            world.restore(world.snapshot())
        second = {"put it back": (owner, name, before), "keep it": (patch, "drag", 9)}
        second |= {"lean": (patch, "lean", -20), "replant": (patch, "seed", 7)}
        setattr(*second[then])
        seen = [picture(world), world.digest()]
        world.step(3)
        return [*seen, picture(world), world.digest(), world.grass(entity).asleep.tolist()]

    assert run(reads=True) == run(reads=False)


def test_a_read_between_two_teleports_wakes_nothing():
    world, entity, _ = lived_in()
    world.teleport(entity, (99, 0))
    assert world.blades(entity)[:, 0, 0].min() > 99
    world.teleport(entity, (0, 0))
    world.step()
    assert world.grass(entity).asleep.all()


def test_a_system_that_reads_what_it_has_assigned_does_not_hasten_it():
    def run(*, reads):
        class Leaner(esper.Processor):
            def process(self, world):
                patch.lean = 600 * world.time % 60
                if reads:
                    world.blades(entity)

        world, entity, patch = lived_in()
        world.add_system(Leaner(), before="Motion")
        world.step(4)
        return world.digest()

    assert run(reads=True) == run(reads=False)


def test_a_read_shows_the_blades_that_an_edit_or_a_step_will_find():
    world, entity, patch = lived_in()
    patch.roots = ROW[:3]
    shown = world.blades(entity)
    assert len(shown) == 3
    world.grass(entity).remove([1])
    assert np.array_equal(world.blades(entity), shown[[0, 2]])


def test_a_view_says_what_to_use_in_place_of_a_copy():
    world, entity, _ = mown_and_loaded()
    with pytest.raises(TypeError, match=r"World\.grass again"):
        copy.deepcopy(world.grass(entity))


def test_blades_are_traced_from_slots_of_any_integer_type():
    world, entity, _ = mown_and_loaded()
    grass = world._sim.systems[Grass]
    slots = grass.instances[entity].slots.astype(np.int32)  # as on a 32-bit platform
    assert np.array_equal(grass.trace(slots)[0], world.blades(entity))
