"""The GL back end against the CPU's."""

import inspect
import sys

import esper
import numpy as np
import pytest
from support import FOREVER, SurfacePainter, axes, close, throw, world_with
from support.gpu import device, strict_device  # noqa: F401
from support.gpu_worlds import TOLERANCE, assert_alike, counted, forces, meadow, springs
from support.pictures import near

import tuftfx as fx

pytestmark = pytest.mark.usefixtures("device")


def test_every_interactor_agrees_after_600_steps(dims):
    ours, theirs = forces("gl", dims), forces("cpu", dims)
    for world in (ours, theirs):
        world.step(600)
    assert (ours.backend, theirs.backend) == ("gl", "cpu")
    assert len(theirs.particles()) > 250
    assert_alike(ours, theirs)


def test_gusts_and_eddies_agree_after_thirty_days():
    ours, theirs = forces("gl"), forces("cpu")
    for world in (ours, theirs):
        world._sim.set_tick(30 * 86400 * 60)
        world.step(30)
    assert_alike(ours, theirs)


@pytest.mark.parametrize("days", [0, 30])
def test_births_hits_and_events_agree_where_they_hang_on_deaths(days):
    ours, theirs = counted("gl"), counted("cpu")
    for world in (ours, theirs):
        world._sim.set_tick(days * 86400 * 60)
        world.step(420)
    assert theirs.stats.dropped > 0
    assert days or "finished" in [event.kind for event in theirs.events()]
    assert ours.events() == theirs.events()
    assert len(ours.hits()) == len(theirs.hits()) > 50
    near(ours.hits().position, theirs.hits().position, 0.01)
    assert_alike(ours, theirs)


def test_springs_agree_after_600_steps_and_look_the_same(gl):
    ours, theirs = springs("gl"), springs("cpu")
    for world in (ours, theirs):
        world.step(600)
    near(gl(ours), gl(theirs))
    near(SurfacePainter()(ours), SurfacePainter()(theirs))
    near(ours.points(1), theirs.points(1), TOLERANCE * 100)


def test_grass_agrees_after_600_steps_and_looks_the_same(gl, dims):
    ours, theirs = meadow("gl", dims), meadow("cpu", dims)
    for world in (ours, theirs):
        world.step(60)
        world.grass(1).cut(range(20))
        world.step(540)
        world.burst(FOREVER.replace(size=9, look=fx.Sprite("disc")), 1, at=axes(dims, 50, 9, 50))
    camera = None if dims == 2 else fx.Camera3D((50, 30, 130), (50, 0, 50))
    assert (gl(theirs, camera=camera)[..., 1] > 60).sum() > 500
    assert np.abs(gl(ours, camera=camera) - gl(theirs, camera=camera)).mean() < 0.05
    assert theirs.grass(1).plastic_angles.any()
    near(ours.blades(1), theirs.blades(1), TOLERANCE * 100)


def test_grass_feels_the_same_gusts_after_more_steps_than_32_bits_count():
    ours, theirs = meadow("gl"), meadow("cpu")
    for world in (ours, theirs):
        world._sim.set_tick(2**32 + 2**31 - 10)
        world.step(30)
    near(ours.blades(1), theirs.blades(1), TOLERANCE * 100)


@pytest.mark.parametrize("make", [forces, counted, springs, meadow])
def test_rollback_and_reading_change_nothing(gl, make):
    world, untouched = make("gl"), make("gl")
    untouched.step(60)
    untouched.step(40)
    world.step(60)
    snapshot = world.snapshot()
    for _ in range(2):
        for _ in range(4):
            world.step(10)
            gl(world), world.particles(), world.hits(), world.stats
        assert world.digest() == untouched.digest()
        world.restore(snapshot)


class Nudge(esper.Processor):
    def process(self, world):
        with world.edit() as particles:
            particles.velocity += (0.5, 0)
            particles.kill(particles.position[:, 0] > 40)


@pytest.mark.parametrize("after", ["Transforms", "Lifetime", "Interactors", "Motion", "Events"])
def test_a_games_system_sees_each_particle_at_its_own_place_in_the_step(after):
    ours, theirs = counted("gl"), counted("cpu")
    for world in (ours, theirs):
        world.add_system(Nudge(), after=after)
        world.step(45)
    assert list(ours.stats.times) == list(theirs.stats.times)
    assert_alike(ours, theirs)


def test_a_saved_scene_is_the_same_from_either_back_end(tmp_path):
    texts = []
    for backend in ("gl", "cpu"):
        world = counted(backend)
        world.step(5)
        fx.save_scene(world, tmp_path / f"{backend}.toml")
        texts.append((tmp_path / f"{backend}.toml").read_text())
    assert texts[0] == texts[1]


def test_mutations_outlast_their_box():
    world = world_with(fx.MutationBox(60, size=9, to_size=7, to_texture="star"), backend="gl")
    world.burst(FOREVER, 1)
    world.step(2)
    world.remove(1)
    world._sim.set_tick(510)
    world.step(4)
    assert world.particles().size.tolist() == [7]


def test_a_bad_back_end_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(RuntimeError, match=r"needs OpenGL 4\.3, but macOS"):
        fx.World(backend="gl")
    with pytest.raises(ValueError, match=r"World\.backend: must be one of 'cpu', 'gl'"):
        fx.World(backend="gpu")


def test_a_subclass_of_world_takes_either_back_end():
    world = throw(type("Mine", (fx.World,), {})(backend="gl"), velocity=(60, 0))
    world.step(3)
    assert (world.backend, len(world._backend.device_pool.pages)) == ("gl", 1)
    close(world.particles().position, [(3, 0)])


def test_every_kernel_that_steps_particles_is_accounted_for():
    """A new one must be queued in particle_pass.py, or its feature named in cpu_only.py."""
    from tuftfx.compute.simulation import collision, particle_pass
    from tuftfx.systems.kernels.registry import KERNELS

    births = {"spawn_particles", "list_birth_times", "reorder_newborns", "end_step"}
    births |= {"scatter", "backdate", "admit"}  # of a Fill
    elsewhere = {
        "tuftfx.systems.storage.compaction",
        "tuftfx.systems.emission.held_slots",  # of attached emitters, which stay on the CPU
        "tuftfx.systems.emission.sub_emitters",
        "tuftfx.systems.storage.paths",
    }
    after_a_download = {"count_living", "read_rotations", "read_aspects"}
    by_their_parts = {
        "begin_step",
        "scan_blocks",
        "interpolate_states",
        "place_spring_sprites",
        "move_fused",
        "remove_and_count",
    }
    assert [
        kernel.name
        for kernel in KERNELS
        if "pool" in inspect.signature(kernel.source).parameters
        and kernel.source.__module__.startswith("tuftfx.systems.")
        and kernel.source.__module__ not in {*elsewhere, "tuftfx.systems.interactors.formulas"}
        and kernel.source.__name__
        not in {*births, *after_a_download, *by_their_parts, *vars(particle_pass), *vars(collision)}
    ] == []


def test_reading_stats_inside_a_step_loses_no_deaths():
    class Reader(esper.Processor):
        def process(self, world):
            assert world.stats.alive <= 20

    def counts(backend):
        emitter = fx.Emitter(fx.Effect(speed=100), fx.Rate(60), capacity=20)
        world = world_with(emitter, backend=backend)
        world.add(fx.Transform((30, 0)), fx.KillZone(20))
        world.add_system(Reader(), after="Motion")
        return [world.step() or len(world.particles()) for _ in range(40)], world.stats.born

    assert counts("gl") == counts("cpu")


@pytest.mark.parametrize("prewarm", [0, 0.5])
def test_early_deaths_make_room_under_max_particles(prewarm):
    def counts(backend):
        world = fx.World(backend=backend, max_particles=1000)
        world.burst(FOREVER, 400, at=(0, 0))
        world.burst(fx.Effect(life=0.2), 50, at=(99, 0))
        world.add(fx.KillZone(20))
        world.step(20)
        emitter = fx.Emitter(FOREVER, fx.Bursts([(0, 1200)]), prewarm=prewarm)
        world.add(fx.Transform((500, 0)), emitter)
        world.step(2)
        return world.stats.alive, world.stats.born, world.stats.dropped

    assert counts("gl") == counts("cpu") == (1000, 1450, 200)


def test_an_emitter_whose_particles_were_all_killed_prewarms_when_it_restarts():
    def born(backend):
        emitter = fx.Emitter(FOREVER, fx.Rate(10), prewarm=2)
        world = world_with(emitter, backend=backend)
        world.step(2)
        world.add(fx.KillZone(20))
        world.step()
        emitter.restart()
        world.step()
        return world.stats.born

    assert born("gl") == born("cpu") > 40


def test_marks_are_tidied_away_once_their_particles_have_died():
    from tuftfx.systems.storage import columns

    box = fx.MutationBox(60, size=9, to_size=7, to_texture="star")
    world = world_with(box, fx.Emitter(fx.Effect(life=0.1), fx.Rate(60)), backend="gl")
    world.step(2)
    world.remove(1, fx.MutationBox)
    assert world._sim.pool.is_stored(columns.NEW_SIZE)
    for tick in (500, 1020):
        world._sim.set_tick(tick)
        world.step(20)
    assert world._backend.device_pool.pages
    assert not world._sim.pool.is_stored(columns.NEW_SIZE)
    assert not world._sim.new_textures


def test_a_steady_stream_moves_no_row_and_keeps_its_buffer():
    effect = fx.Effect(life=(0.2, 0.3), speed=(20, 60), spread=40, look=fx.Line())
    ours, theirs = (
        world_with(fx.Gravity(90), fx.Emitter(effect, fx.Rate(9001)), backend=backend)
        for backend in ("gl", "cpu")
    )
    ours.step(100)
    (page,) = ours._backend.device_pool.pages
    buffer = page._at.buffer
    ours.step(101), theirs.step(201)
    assert (ours._backend.device_pool.pages, page._at.buffer) == ([page], buffer)
    assert page.rows < 1.3 * ours.stats.alive
    assert_alike(ours, theirs)
