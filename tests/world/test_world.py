"""Entities, time, reading, and the promises about determinism."""

import copy
import gc
import pickle
import random
import subprocess
import sys

import esper
import numpy as np
import pygame
import pytest
from support import FOREVER, ROOT, axes, birth_times, close, throw, world_with
from support.esper_versions import (
    current_world,
    entities_in_esper,
    esper_of,
    needs_esper_3,
    world_names,
)

import tuftfx as fx

SPRAY = fx.Effect(
    life=(0.3, 1), speed=(50, 100), spread=40, size=(1, 5), color=fx.between("red", "blue")
)
STAGES = ["Transforms", "Lifetime", "Emission", "Motion", "Deflectors", "Events"]


def busy_world(seed=0):
    world = world_with(fx.Emitter(SPRAY, fx.Rate(300)), fx.Gravity(200), seed=seed)
    world.add(fx.Transform((0, 20)), fx.InfinitePlaneDeflector(friction=0.2))
    return world


def test_144_updates_are_60_steps():
    world = fx.World()
    for _ in range(144):
        world.update(1 / 144)
    assert world.time == 1


def test_a_frame_of_30_seconds_does_bounded_work_and_leaves_no_backlog():
    world = world_with(fx.Emitter(FOREVER, fx.Rate(60)))
    world.update(30)
    assert (world.time, world.stats.born) == (0.25, 15)
    world.update(1 / 60)
    assert world.stats.born == 16


def test_frames_in_milliseconds_get_one_warning_at_the_games_own_line():
    world = fx.World()
    for seconds in (16, 16, 16, 16, 0.016) * 3:  # stalls
        world.update(seconds)
    with pytest.warns(UserWarning, match="16 looks like milliseconds") as heard:  # noqa: PT031
        for _ in range(20):
            world.update(16)
    assert [warning.filename for warning in heard] == [__file__]


def test_a_step_longer_than_the_catch_up_still_runs():
    world = fx.World(dt=0.5)
    world.update(0.5)
    assert world.time == 0.5


@pytest.mark.parametrize(("scale", "steps"), [(0, 0), (0.1, 6), (2, 120)])
def test_time_scale_multiplies_updates_but_not_steps(scale, steps):
    world = fx.World()
    world.time_scale = scale
    for _ in range(60):
        world.update(1 / 60)
    world.step()
    assert round(world.time * 60) == steps + 1


def test_a_life_of_one_second_is_one_second_of_steps(dt):
    world = fx.World(dt=dt)
    world.burst(fx.Effect(life=1), 3)
    world.step(round(1 / dt) - 1)
    assert len(world.particles()) == world.stats.alive == 3
    world.step()
    assert len(world.particles()) == world.stats.alive == 0


def test_prewarming_is_running():
    warmed, run = busy_world(), busy_world()
    warmed.prewarm(5)
    for _ in range(720):
        run.update(1 / 144)
    assert len(run.particles()) > 100
    assert warmed.digest() == run.digest()


def test_the_digest_follows_the_seed_and_the_state_but_not_drawing_or_reading():
    first, second, other = busy_world(1), busy_world(1), busy_world(2)
    for _ in range(40):
        for world in (first, second, other):
            world.update(0.02)
        first.draw(pygame.Surface((50, 50)), debug=True)
        first.particles()
    assert first.digest() == second.digest() != other.digest()
    second.burst(SPRAY, 1)
    assert first.digest() != second.digest()


def test_another_process_gives_the_same_bits():
    program = "from world.test_world import *; w = busy_world(3); w.step(90); print(w.digest())"
    result = subprocess.run(
        [sys.executable, "-c", program],
        cwd=ROOT / "tests",
        capture_output=True,
        text=True,
        check=True,
    )
    world = busy_world(3)
    world.step(90)
    assert result.stdout.split()[-1] == world.digest()


@needs_esper_3
def test_worlds_leave_global_state_as_they_found_it():
    esper.switch_world("the game")
    try:
        theirs = esper.create_entity("sprite")
        python_state, numpy_state = random.getstate(), np.random.get_state()[1].copy()
        world = busy_world()
        world.update(0.1)
        world.remove(world.add(fx.Gravity(1)))
        assert current_world() == "the game"
        assert entities_in_esper() == [theirs]
        assert random.getstate() == python_state
        assert (np.random.get_state()[1] == numpy_state).all()
    finally:
        esper.switch_world("default")
        esper.delete_world("the game")


def test_a_closed_or_forgotten_world_leaves_nothing_behind():
    gc.collect()
    contexts, shared = world_names(), fx.Transform((1, 2))
    with world_with(shared) as closed:
        world_with(shared).set_handler("started", print)
        edit = closed.edit()
    gc.collect()
    assert world_names() == contexts
    shared.position = (1, 2, 3)  # no 2D world objects any more
    uses = (closed.step, closed.particles, closed.add, edit.__enter__)
    for use in (*uses, lambda: closed.get(1, fx.Transform)):
        with pytest.raises(RuntimeError, match="closed"):
            use()


def test_one_component_can_serve_several_worlds():
    gravity = fx.Gravity(0)
    worlds = [throw(world_with(gravity, dims=dims)) for dims in (2, 3)]
    gravity.force = 60
    for world in worlds:
        world.step()
        close(world.particles().velocity, [axes(world.dims, 0, 1)])


def test_copies_of_a_component_belong_to_no_world():
    gravity = fx.Gravity(60)
    world = throw(world_with(gravity))
    for other in (copy.copy(gravity), copy.deepcopy(gravity), pickle.loads(pickle.dumps(gravity))):
        other.force = (1, 2, 3)
    world.step()
    close(world.particles().velocity, [(0, 1)])


def test_components_can_be_changed_replaced_and_removed():
    world = throw(fx.World())
    entity = world.add(fx.Gravity(60))
    for change, speed in (
        (lambda: None, 1),
        (lambda: setattr(world.get(entity, fx.Gravity), "force", 120), 3),
        (lambda: world.set(entity, fx.Gravity(600)), 13),
        (lambda: world.remove(entity, fx.Gravity), 13),
        (lambda: world.set(entity, fx.Gravity(60)), 14),
        (lambda: world.remove(entity), 14),
    ):
        change()
        world.step()
        close(world.particles().velocity, [(0, speed)])
    assert entity not in world


def test_a_removed_entity_is_refused_by_number():
    world = fx.World()
    entity = world.add(fx.Transform())
    world.remove(entity)
    assert world.add() != entity
    for use in (
        lambda: world.get(entity, fx.Transform),
        lambda: world.set(entity, fx.Gravity(1)),
        lambda: world.teleport(entity, (0, 0)),
        lambda: world.remove(entity),
    ):
        with pytest.raises(ValueError, match=f"entity {entity} is not in this world"):
            use()


def test_particles_outlive_their_emitter_and_keep_their_effect():
    world = fx.World()
    entity = world.add(fx.Emitter(FOREVER.replace(size=2), fx.Rate(60)))
    world.step(2)
    world.get(entity, fx.Emitter).effect = FOREVER.replace(size=5)
    world.step()
    world.remove(entity)
    world.step(5)
    close(world.particles().size, [2, 2, 5])


def test_results_are_copies():
    world = busy_world()
    world.step(50)
    particles, hits, before = world.particles(), world.hits(), world.digest()
    kept = particles.position.copy(), hits.position.copy()
    particles.velocity[:] = 0
    assert world.digest() == before
    world.step(50)
    assert len(hits) > 0
    assert (particles.position == kept[0]).all()
    assert (hits.position == kept[1]).all()


def test_particles_are_in_birth_order_across_emitters_bursts_and_deaths():
    world = fx.World()
    for rate in (97, 410, 1033):
        world.add(fx.Emitter(SPRAY.replace(on_death=fx.Child(SPRAY)), fx.Rate(rate)))
    for _ in range(100):
        world.burst(SPRAY, 3)
        world.step()
    assert (np.diff(world.particles().id) > 0).all()
    assert (np.diff(birth_times(world)) > -1e-6).all()


def test_ids_go_past_32_bits():
    world = fx.World()
    world._emission.spawner._next_id = 2**32 - 2
    for _ in range(2):
        world.burst(FOREVER, 2)
    assert world.particles().id.tolist() == [2**32 + n for n in (-2, -1, 0, 1)]


def test_lives_cross_the_wrap_of_the_32_bit_tick():
    world = fx.World()
    world._sim.set_tick(2**31 - 30)
    world.burst(fx.Effect(life=1), 1)
    world.step(59)
    close(world.particles().age, [59 / 60])
    world.step()
    assert len(world.particles()) == 0


def test_reading_by_effect_includes_bursts_with_overrides():
    world = fx.World()
    world.burst(SPRAY, 2)
    world.burst(FOREVER, 4)
    world.burst(SPRAY, 1, color="lime")
    assert [len(world.particles(e)) for e in (None, SPRAY, FOREVER, fx.Effect())] == [7, 3, 4, 0]
    close(world.particles(SPRAY).color[-1], (0, 255, 0, 255))


def test_clear_removes_only_particles():
    world = world_with(fx.Emitter(FOREVER, fx.Rate(600), capacity=15))
    world.step(5)
    world.clear()
    assert world.stats.alive == len(world.particles()) == 0
    world.step(2)
    assert len(world.particles()) == 15


def test_the_particle_limit_drops_and_counts():
    world = world_with(fx.Emitter(FOREVER, fx.Rate(1e9)), max_particles=1000)
    world.burst(FOREVER, 1200)
    world.step(60)
    assert (world.stats.alive, world.stats.born, world.stats.dropped) == (1000, 1000, 10**9 + 200)


def test_unused_effects_are_released():
    world = fx.World()
    for shade in range(250):
        child = fx.Child(fx.Effect(life=0.03, size=shade))
        world.burst(fx.Effect(life=0.03, on_death=child), 2, color=(shade, 9, 9))
        world.step()
    assert world.stats.born == 2 * 250 + 2 * 249
    assert world._sim.effects.table.used < 64


def test_systems_run_where_they_are_put_and_see_this_world_in_esper():
    class Spy(esper.Processor):
        def process(self, world):
            found = esper_of(self).get_component(fx.Gravity)
            self.seen = (world.particles().position[0, 0], len(found))

    world, early, late = throw(world_with(fx.Gravity(0)), velocity=(60, 0)), Spy(), Spy()
    world.add_system(early, before="Motion")
    world.add_system(late, after="Motion")
    world.step()
    assert (early.seen, late.seen) == ((0, 1), (1, 1))
    assert list(world.stats.times)[:5] == [
        "Transforms",
        "Lifetime",
        "Emission",
        "Interactors",
        "Spy",
    ]
    with pytest.raises(ValueError, match="did you mean 'Motion'"):
        world.add_system(Spy(), after="motion")


def test_a_removed_system_leaves_no_trace():
    class Counter(esper.Processor):
        calls = 0

        def process(self, world):
            self.calls += 1

    world, plain = (throw(world_with(fx.Gravity(9)), velocity=(60, 0)) for _ in "ab")
    counter = Counter()
    for handle in (counter, Counter, "Counter"):
        world.add_system(counter, before="Motion")
        world.step()
        assert not world._sim.is_fused
        world.remove_system(handle)
        world.step()
    plain.step(6)
    assert (counter.calls, world.digest()) == (3, plain.digest())
    assert world.stats.times.keys() == plain.stats.times.keys()
    assert not world._sim.fusion_blockers
    with pytest.raises(ValueError, match="there is no system"):
        world.remove_system(counter)
    with pytest.raises(ValueError, match="'Motion' is built in"):
        world.remove_system("Motion")


@pytest.mark.parametrize("place", STAGES)
def test_a_system_can_burst_clear_add_and_remove_mid_step(place):
    class Meddler(esper.Processor):
        def process(self, world):
            tick = round(world.time * 60)
            world.burst(SPRAY, 300, on_hit=fx.Child(SPRAY), size=tick)
            world.remove(world.add(fx.Emitter(SPRAY, fx.Rate(9)), fx.SphereDeflector()))
            if tick % 25 == 0:
                world.clear()
            with pytest.raises(RuntimeError, match="inside a step"):
                world.step()

    world = busy_world()
    world.add_system(Meddler(), before=place)
    for _ in range(70):
        world.step()
        assert world.stats.alive == len(world.particles())
    world.step(4)
    assert world.stats.alive > 300 * 20


@pytest.mark.parametrize("place", STAGES)
def test_a_burst_made_inside_a_step_cannot_skip_a_wall(place):
    class Gun(esper.Processor):
        def process(self, world):
            throw(world, velocity=(0, 6000))

    world = world_with(fx.Transform((0, 20)), fx.InfinitePlaneDeflector())
    world.add_system(Gun(), before=place)
    world.step(5)
    assert len(world.hits()) >= 4
    assert world.particles().position[:, 1].max() < 20


@pytest.mark.parametrize("place", STAGES)
def test_a_system_that_raises_does_so_after_a_whole_step(place):
    class Faulty(esper.Processor):
        def process(self, world):
            raise KeyError("mine")

    faulty, sound, outside = busy_world(), busy_world(), current_world()
    faulty.add_system(Faulty(), before=place)
    for _ in range(40):
        sound.step()
        with pytest.raises(KeyError, match="mine"):
            faulty.step(3)
    assert current_world() == outside
    assert (faulty.digest(), faulty.stats.alive) == (sound.digest(), sound.stats.alive)


@pytest.mark.parametrize("steps_a_call", [1, 4, 120])
def test_what_a_system_moves_does_not_depend_on_the_length_of_a_call(steps_a_call):
    class Conveyor(esper.Processor):
        def process(self, world):
            world.get(1, fx.Transform).position = (60 * world.time + 1, 0)

    world = world_with(fx.Transform(), fx.Emitter(FOREVER, fx.Rate(60)))
    world.add_system(Conveyor())
    for _ in range(120 // steps_a_call):
        world.step(steps_a_call)
    close(world.particles().position[:, 0], [0, 0, *range(2, 120)], 1e-4)
