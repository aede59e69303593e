"""Snapshot, step, restore and step again gives the same bits."""

import copy
import subprocess
import sys
from dataclasses import is_dataclass
from functools import partial
from types import FunctionType, MappingProxyType, MethodType

import esper
import numpy as np
import pytest
from support import FOREVER, ROOT, close, throw, world_with
from support.busy_world import Game, scenery
from support.esper_versions import esper_of

import tuftfx as fx
from tuftfx.components.base.change_tracking import Watcher
from tuftfx.components.base.data import Component, Value
from tuftfx.components.base.tile_cells import Cells
from tuftfx.components.generators import Generator
from tuftfx.components.texture import Texture
from tuftfx.systems.kernels.registry import Kernel
from tuftfx.systems.storage.state import State
from tuftfx.world import state_walk


def test_the_game_uses_every_component():
    used = {type(part) for parts in scenery(2) for part in parts} | {fx.Emitter, fx.Follow}
    public = {getattr(fx, name) for name in fx.__all__}
    kinds = {kind for kind in public if isinstance(kind, type) and issubclass(kind, Component)}
    assert {kind for kind in kinds if not any(issubclass(u, kind) for u in used)} == set()


@pytest.mark.parametrize(("dims", "tick"), [(3, 0), (2, 480)], ids=["3D", "2D, across a tidy"])
def test_a_replay_is_the_same_after_another_future(dims, tick):
    game = Game(dims)
    game.world._sim.set_tick(tick)
    saved = []
    for frames in (0, 14, 15):
        game.play(frames)
        saved.append((game.frame, game.world.snapshot()))
    future = game.play(40)
    game.frame = 1000
    game.play(25)
    game.world.clear()
    for frame, snapshot in (saved[0], saved[2], saved[1], saved[2]):  # back, and forward again
        game.world.restore(snapshot)
        game.frame = frame
        game.play(29 - frame)
        assert game.play(20) == future[:20]
    assert game.play(20) == future[20:]
    assert len({frame[0] for frame in future}) > 25


def test_another_process_that_rolls_back_in_every_frame_gives_the_same_bits():
    program = """
from support.busy_world import Game
game = Game()
for frame in range(30):
    snapshot = game.world.snapshot()
    game.frame = 99 + frame
    game.play(1)
    game.world.restore(snapshot)
    game.frame = frame
    game.play(1)
print(game.world.digest())
"""
    command = [sys.executable, "-c", program]
    theirs = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True, check=True)
    assert theirs.stdout.split()[-1] == Game().play(30)[-1][0]


def is_frozen(kind):
    return is_dataclass(kind) and kind.__dataclass_params__.frozen


def walk_everything(world, monkeypatch):
    """Walk a world, and look inside even the attributes that are said to be flat."""
    kinds = [State]
    for kind in kinds:
        kinds += kind.__subclasses__()
    with monkeypatch.context() as patch:
        for kind in kinds:
            patch.setattr(kind, "flat_attributes", ())
            patch.setattr(kind, "record_attributes", ())
        return state_walk.StateWalk([world._sim])


def test_a_snapshot_has_every_container_that_the_simulation_reaches(monkeypatch):
    """Nothing hides in a flat attribute or a record, and no walk is used after it is stale."""
    game = Game()
    for frame in range(24):
        game.play(1) if frame % 2 else game.world.step()
        snapshot, walk = game.world.snapshot(), walk_everything(game.world, monkeypatch)
        saved = {*map(id, [*snapshot._dicts[0], *snapshot._sets[0], *snapshot._lists[0]])}
        saved |= {*map(id, [*snapshot._arrays[0], *snapshot._fields[0]])}
        reached = [*walk.dicts(), *walk.sets, *walk.lists, *walk._arrays, *walk.components]
        missed = [each for each in reached if id(each) not in saved]
        # The generators that a spawn makes for itself are never assigned to.
        assert [each for each in missed if not isinstance(each, Generator)] == []


def test_state_that_appears_between_snapshots_is_saved_with_no_code_for_it():
    class Memory(State):
        scratch_attributes = ("spare",)

    world, memory = world_with(fx.Emitter(FOREVER, fx.Rate(60))), Memory()
    memory.spare, memory.latest, memory.by_name = [0], None, {"first": 1}
    world._emission.memory = memory
    world.step(3)
    kept = [world.snapshot()]
    for change, find in [
        (lambda: vars(memory).update(latest=memory.spare, spare=None), lambda: memory.latest),
        (lambda: setattr(memory, "latest", [0]), lambda: memory.latest),
        (lambda: memory.by_name.update(first=([0],)), lambda: memory.by_name["first"][0]),
        (lambda: setattr(memory, "more", np.zeros(1)), lambda: memory.more),
    ]:
        world.step()
        kept.append(world.snapshot())
        assert kept[-1]._walk is kept[-2]._walk
        change()
        kept.append(world.snapshot())
        find()[0] = 7
        world.restore(kept[-1])
        assert find()[0] == 0


def test_the_walk_stops_only_at_things_that_cannot_change(monkeypatch):
    """State kept in a kind of container that snapshots do not know would be left out."""
    game = Game()
    game.play(20)
    monkeypatch.setattr(state_walk, "_VISITS", {})
    walk_everything(game.world, monkeypatch)
    unchanging = (
        int, float, str, bytes, type(None), tuple, frozenset, range, type, np.generic, np.dtype,
        FunctionType, MethodType, partial, Kernel, Texture, Cells, Value, MappingProxyType,
        Watcher,  # which a snapshot takes from the index of components
        memoryview,  # of an array that is saved
    )  # fmt: skip
    left = [kind for kind, visit in state_walk._VISITS.items() if visit is None]
    unknown = [k for k in left if not issubclass(k, unchanging) and not is_frozen(k)]
    assert len(left) > 8
    assert [kind for kind in unknown if kind.__module__ != "pygame.math"] == []


def test_entities_come_back_with_the_same_components_which_still_work():
    world, gravity, mine = throw(fx.World()), fx.Gravity(60), object()
    entity = world.add(gravity, mine)
    snapshot = world.snapshot()
    gravity.force = 5
    world.remove(entity)
    later = world.add(wind := fx.GlobalWind(9))
    world.restore(snapshot)
    assert (entity in world, later in world, gravity.force) == (True, False, 60)
    assert (world.get(entity, fx.Gravity), world.get(entity, object)) == (gravity, mine)
    gravity.force, wind.force = 120, 99
    world.step()
    close(world.particles().velocity, [(0, 2)])
    assert world.add(fx.Transform()) == later


def test_a_change_that_is_waiting_for_a_step_is_in_the_snapshot():
    world = throw(world_with(gravity := fx.Gravity(0)))
    gravity.force = 60
    snapshot = world.snapshot()
    world.step(3)
    world.restore(snapshot)
    world.step()
    close(world.particles().velocity, [(0, 1)])


def test_another_world_that_shares_a_component_hears_of_the_restore():
    gravity = fx.Gravity(60)
    first = world_with(gravity)
    snapshot = first.snapshot()
    gravity.force = 600
    second = throw(world_with(gravity))
    first.restore(snapshot)
    second.step()
    gravity.force = 120
    second.step()
    close(second.particles().velocity, [(0, 3)])


def test_a_snapshot_is_as_large_as_the_live_particles_and_not_as_the_pool():
    world = fx.World()
    world.burst(FOREVER, 200_000)
    world.clear()
    world.burst(FOREVER, 1000)
    assert sum(map(len, world.snapshot()._arrays[1])) < 150_000


def test_a_snapshot_is_for_its_own_world_between_steps():
    class Rewind(esper.Processor):
        def process(self, world):
            world.restore(snapshot)

    world = fx.World()
    snapshot = world.snapshot()
    with pytest.raises(ValueError, match="snapshot: it was taken of another world"):
        fx.World().restore(snapshot)
    with pytest.raises(TypeError, match=r"snapshot: must be from World\.snapshot"):
        world.restore(world.digest())
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(snapshot)
    world.add_system(Rewind())
    with pytest.raises(RuntimeError, match="inside a step"):
        world.step()


def test_a_restore_leaves_the_games_own_objects_alone():
    class Inventory(list):
        pass

    class Give(esper.Processor):
        def process(self, world):
            esper_of(self).add_component(1, bag)

    world, places, place, bag = fx.World(), np.zeros((2, 2)), [0, 0], Inventory()
    world.add(fx.Follow(places[0]))
    world.add(fx.Follow(place))
    world.add_system(Give())
    world.step()
    assert world.get(1, Inventory) is bag
    snapshot = world.snapshot()
    places[:], place[0] = 5, 6
    bag.append("key")
    world.restore(snapshot)
    assert (places.tolist(), place, bag) == ([[5, 5], [5, 5]], [6, 0], ["key"])


def test_an_error_in_one_change_or_in_a_restore_loses_no_other_change(monkeypatch):
    def fail(*arguments):
        raise MemoryError

    world = throw(world_with(wind := fx.GlobalWind(0), gravity := fx.Gravity(0)))
    snapshot, listeners = world.snapshot(), world._sim.entities._listeners
    monkeypatch.setitem(listeners, fx.GlobalWind, listeners[fx.GlobalWind]._replace(put=fail))
    monkeypatch.setattr(snapshot, "_restore", fail)
    with pytest.raises(MemoryError):
        world.restore(snapshot)
    wind.force, gravity.force = 9, 60
    with pytest.raises(MemoryError):
        world.step()
    world.step()
    close(world.particles().velocity, [(0, 1)])


def test_a_particle_with_no_stamps_takes_none_from_an_earlier_birth():
    points = fx.PointsShape([(0, 0)] * 3, stamps={"k": [1, 2, 3]}, order="in_turn")
    world = world_with(fx.Emitter(FOREVER, fx.Rate(60)))
    world.add(fx.Emitter(FOREVER.replace(size=fx.driven("k")), fx.Rate(60), shape=points))
    world.step(3)
    snapshot = world.snapshot()
    world.step(4)
    first = world.digest()
    world.restore(snapshot)
    world.step(4)
    assert world.digest() == first
