"""After an exception at any line, a world is whole. `benchmarks/soak_interrupts.py` tries more."""

import re
from unittest import mock

import pygame
import pytest
from support.fragile_world import FragileWorld
from support.interrupted_calls import CALLS, Trials
from support.interruption import interrupted
from support.signals import CtrlC

import tuftfx as fx

LEFT_OUT = re.compile(
    # These change no state, so an exception in one is the same as one at the line that calls it.
    r"components/(?!base/data|base/change_tracking|transform)|systems/(shapes|kernels)/"
    r"|storage/(rules|columns)|world/(mistakes|validation|queries)"
    # These have line-by-line tests of their own.
    r"|/render/|storage/(heap|entity_table)|world/(esper_|spelling)"
)


def test_a_world_is_whole_after_a_ctrl_c_at_each_line():
    tried = set()

    def once(file, line, count):
        if (file, line) in tried or LEFT_OUT.search(file.replace("\\", "/")):
            return ()
        tried.add((file, line))
        return (1,)

    assert sum(Trials(name).at_each_line(runs=once) for name in CALLS) > 1500


@pytest.mark.parametrize("name", ["add in a step", "burst in a step", "edit in a step"])
def test_a_step_goes_on_when_a_system_hides_the_failure_of_its_own_call(name):
    assert Trials(name).at_each_line(runs=lambda file, line, count: [count] * (line % 23 == 0))


@pytest.mark.parametrize("name", ["step", "update", "add", "set emitter", "burst", "edit"])
def test_a_world_is_whole_after_memory_runs_out_and_stays_out(name):
    assert Trials(name).without_memory()


# Python drops a signal that lands in a finaliser, and reports it in this way.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", ["step", "update", "add", "restore"])
def test_a_world_is_whole_after_real_signals_even_during_its_recovery(name):
    trials = Trials(name)
    with CtrlC() as ctrl_c:
        # Most signals land in a call's few slowest lines, so 20 hits may not reach enough others.
        for hits in range(20, 500):
            trials.with_signals(ctrl_c, hits=hits)
            if len(set(ctrl_c.places)) > 5:
                break
    assert len(set(ctrl_c.places)) > 5


@pytest.mark.parametrize("is_fused", [False, True])
def test_recovery_changes_no_bit_of_a_world_that_is_whole(is_fused):
    games = [FragileWorld(is_fused=is_fused) for _ in range(2)]
    for frame in range(12):
        seen = []
        for game in games:
            world, surface = game.world, pygame.Surface((24, 24))
            game.sprite.rect.x += frame % 2
            world.get(game.ring, fx.Emitter).enabled = frame % 3 > 0
            if game is games[0]:
                world._guard.recover(0)
            world.update(0.011 * (frame % 4))
            if game is games[0]:
                world._guard.recover(0)
            world.draw(surface, camera=(-12, -12))
            picture = pygame.image.tobytes(surface, "RGB")
            seen.append((world.digest(), world.events(), world.stats.born, picture))
        assert seen[0] == seen[1], frame


def test_a_close_that_is_cut_short_leaves_a_world_open_or_closed_and_the_next_finishes_it():
    gravity = fx.Gravity(1)

    def make():
        world = fx.World()
        world.add(gravity)
        return world

    for world, where in interrupted(make, fx.World.close, within="world/world"):
        if world._guard.is_closed:
            with pytest.raises(RuntimeError, match="closed"):
                world.step()
        else:
            world.step()
        world.close()
        assert not gravity._watchers, where


def test_a_burst_with_no_memory_for_a_new_column_leaves_the_old_particles_their_value():
    world, lasting = fx.World(), fx.Effect(life=99, size=5)
    world.burst(lasting, 3)
    world.burst(lasting.replace(life=0.01), 20_000)
    world.step(1000)  # the pool is about to give back that room, and so to be laid out again
    no_memory = mock.patch("tuftfx.systems.storage.pool.aligned_words", side_effect=MemoryError)
    with no_memory, pytest.raises(MemoryError):
        world.burst(lasting.replace(size=7), 1)
    world.step(30)
    assert world.particles().size.tolist() == [5, 5, 5]
    world.burst(lasting.replace(size=7), 1)
    assert world.particles().size.tolist() == [5, 5, 5, 7]
