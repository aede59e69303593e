"""The GL back end against the CPU's, and as a guest of the driver."""

import gc
import inspect
import sys

import esper
import numpy as np
import pytest
from gpu_support import device, validate  # noqa: F401
from pictures import near
from support import FOREVER, ROOT, SurfacePainter, axes, world_with

import tuftfx as fx

pytestmark = pytest.mark.usefixtures("device")

TOLERANCE = 1e-4
"""After 600 steps, as a share of the scene's size. docs/gpu.md states it."""

DROPS = fx.Effect(
    life=(1, 3), speed=(20, 60), spread=40, size=(2, 5), end_size=1, spin=(-90, 90), drag=0.1,
    color=fx.Gradient("gold", "#ff204080"), bounce=0.5, look=fx.OrientedSprite(),
)  # fmt: skip


class Spiral(fx.Formula):
    force: float = 20

    def velocity(self, p, site, dt):
        return p.velocity + fx.Vec(-p.local.y, p.local.x, 0) * (self.force * dt / (50 + p.age))


def forces(backend, dims=2):
    world = fx.World(backend=backend, dims=dims)
    for nth, it in enumerate([
        fx.Gravity(20), fx.Atmosphere(0.2), fx.GlobalWind(9, gusts=1, gust_length=50),
        fx.LocalWind(30, radius=20, decay=0.1), fx.Magnet(0.01, radius=30),
        fx.Vortex(50, radius=30), fx.Turbulence(9, size=60), fx.DisruptionBox(2, size=20),
        fx.MutationBox(5, size=30, to_size=9, to_color="cyan", to_texture="star"),
        fx.Tunnel(40, radius=4, length=20, absorption_radius=15), Spiral(),
    ]):  # fmt: skip
        world.add(fx.Transform(axes(dims, 5 * nth, nth), rotation=10 * nth), it)
    world.add(fx.Emitter(DROPS, fx.Rate(100), fx.Periodic(0.3, 7), shape=fx.SphereShape(5)))
    world.add(fx.Emitter(DROPS.replace(orbit_radius=9, orbit_speed=90), fx.Rate(30)))
    return world


def counted(backend):
    """Births here hang on deaths, and some deaths on what only the GPU sees."""
    world, shared = fx.World(backend=backend, max_particles=330), fx.ParticleSet(60)
    world.add(fx.Gravity(60))
    world.add(fx.Transform((30, 30)), fx.KillZone(25))
    world.add(fx.Transform((0, 50)), fx.InfinitePlaneDeflector(friction=0.2))
    world.add(fx.Emitter(DROPS, fx.EvenRing(life=1.5, burst=2), capacity=50))
    world.add(fx.Emitter(DROPS.replace(contact="die"), fx.Rate(90), capacity=shared))
    world.add(fx.Emitter(DROPS, fx.Rate(20), capacity=shared))
    world.add(fx.Emitter(DROPS, fx.Rate(150), duration=3))
    return world


def springs(backend):
    points = np.random.default_rng(0).uniform(0, 100, (60, 2))
    world = world_with(fx.SpringPoints(points, grid=(10, 6)), backend=backend)
    world.add(fx.Transform((50, 50)), fx.Attractor(strength=0.5, radius=40, falloff_power=1.5))
    return world


def meadow(backend, dims=2):
    """A pusher walks through it for a second, and leaves a trail of buckled blades."""
    roots = np.random.default_rng(0).uniform(10, 90, (150, dims)) * (1, dims == 2, 1)[:dims]
    patch = fx.GrassPatch(roots, height=(14, 20), break_angle=30, recovery_angle=2, pop_angle=1)
    world = world_with(patch, backend=backend, dims=dims)
    world.add(fx.GlobalWind(20, gusts=1, gust_length=60))
    world.add(fx.Transform(axes(dims, 0, 9, 50)), fx.Pusher(14))
    world.get(3, fx.Transform).position = axes(dims, 130, 9, 50)
    return world


def assert_alike(world, expected, size=100):
    ours, theirs = world.particles(), expected.particles()
    assert np.array_equal(ours.id, theirs.id)
    assert np.array_equal(ours.life, theirs.life)
    for name in ("position", "velocity", "size", "color", "rotation", "age"):
        near(getattr(ours, name), getattr(theirs, name), TOLERANCE * size)
    for name in ("alive", "born", "dropped"):
        assert getattr(world.stats, name) == getattr(expected.stats, name)


def test_every_interactor_agrees_after_600_steps(dims):
    ours, theirs = forces("gl", dims), forces("cpu", dims)
    for world in (ours, theirs):
        world.step(600)
    assert (ours.backend, theirs.backend) == ("gl", "cpu")
    assert len(theirs.particles()) > 250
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


def test_a_plain_step_and_draw_read_nothing_back_and_upload_only_births(gl, monkeypatch):
    from OpenGL import GL

    from tuftfx.gpu.buffers import Buffer

    world, written, write = forces("gl"), [], Buffer.write
    world.add(fx.Transform((30, 30)), fx.KillZone(25))
    world.add(fx.SpringPoints([(0, 0), (9, 9)]))
    world.add(fx.GrassPatch(np.zeros((100, 2)), height=9))
    world.burst(DROPS.replace(life=9), 5000)
    world.step(3)
    gl(world)
    monkeypatch.setattr(Buffer, "write", lambda *a: written.append(a[2].nbytes) or write(*a))
    for name in ("glGetBufferSubData", "glMapBufferRange", "glFinish", "glClientWaitSync"):
        monkeypatch.setattr(GL, name, lambda *a, name=name: pytest.fail(f"{name} waits"))
    for _ in range(5):
        world.update(1 / 50)
        picture = gl(world)
    assert picture.any()
    assert sum(written) < 5 * 5000  # not a byte for each particle in each frame


def test_small_limits_change_nothing(gl, device, monkeypatch):  # noqa: F811
    monkeypatch.setattr(device, "largest_buffer", 150_000)
    monkeypatch.setattr(device, "most_groups", 1)
    worlds = [fx.World(backend=backend, dims=3) for backend in ("gl", "cpu")]
    for world in worlds:
        for nth, color in enumerate(("red", "#00ff0080")):
            effect = fx.Effect(life=(0.05, 0.5), jitter=9, size=0.3, color=color, layer=-nth)
            world.add(fx.Emitter(effect, fx.Rate(4000)))
        world.burst(FOREVER.replace(jitter=9, size=0.2, layer=0), 1500)
        world.step(32)
    assert len(worlds[0]._store.pages) > 8
    assert worlds[0]._store.rows < 1.5 * worlds[0].stats.alive
    near(gl(worlds[0]), gl(worlds[1]), 2)
    assert_alike(*worlds)
    worlds = [meadow(backend) for backend in ("gl", "cpu")]
    monkeypatch.setattr(device, "largest_buffer", 30_000)
    for world in worlds:
        world.step(3)
    near(gl(worlds[0]), gl(worlds[1]), 2)
    with pytest.raises(MemoryError, match="largest is 30,000"):
        world_with(fx.SpringPoints(np.zeros((5000, 2))), backend="gl").step()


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


CHILD = fx.Child(FOREVER)


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"attached": fx.Emitter(FOREVER, fx.Rate(1))}, "Effect.attached"),
        ({"on_birth": CHILD}, "Effect.on_birth"),
        ({"on_death": CHILD}, "Effect.on_death"),
        ({"on_hit": CHILD}, "Effect.on_hit"),
        ({"message": "ouch"}, "Effect.message"),
        ({"look": fx.Ribbon()}, "Ribbon"),
        ({"look": fx.Object([fx.Mesh([(0, 0), (1, 0), (0, 1)], [(0, 1, 2)])])}, "Object"),
    ],
)
def test_what_it_cannot_run_is_refused_by_name_at_once(fields, name):
    emitter, effect = fx.Emitter(FOREVER, fx.Rate(60)), FOREVER.replace(**fields)
    world = world_with(emitter, backend="gl")
    for attempt in (
        lambda: world.add(fx.Emitter(effect)),
        lambda: world.set(1, fx.Emitter(effect)),
        lambda: world.add(fx.spawn([(0, 0)], effect=fx.Effect(**fields))),
        lambda: world.burst(effect, 1),
        lambda: world.burst(FOREVER, 1, **fields),
        lambda: setattr(emitter, "effect", effect),
    ):
        with pytest.raises(ValueError, match=f'{name}.*backend="gl" cannot'):
            attempt()
    world.step(3)
    assert emitter.effect is FOREVER
    assert world.stats.alive == 3
    assert name.rpartition(".")[2] in (ROOT / "docs" / "gpu.md").read_text()


def test_a_bad_back_end_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(RuntimeError, match=r"needs OpenGL 4\.3, but macOS"):
        fx.World(backend="gl")
    with pytest.raises(ValueError, match=r"World\.backend: must be one of 'cpu', 'gl'"):
        fx.World(backend="gpu")
    with pytest.raises(ValueError, match=r"World\.backend: a subclass"):
        type("Mine", (fx.World,), {})(backend="gl")


def test_every_kernel_that_steps_particles_is_accounted_for():
    """A new one must be queued in gpu/flight.py, or its feature refused in gpu/refusals.py."""
    from tuftfx.gpu import flight
    from tuftfx.systems.kernels.registry import KERNELS

    births = {"give_birth", "list_birth_times", "reorder_newborns", "end_step"}
    elsewhere = {
        "tuftfx.systems.storage.squeezing",
        "tuftfx.systems.emission.offspring",
        "tuftfx.systems.storage.paths",
    }
    by_their_parts = {"begin_step", "survey_blocks", "take_moments", "show_springs", "fly"}
    assert [
        kernel.name
        for kernel in KERNELS
        if "pool" in inspect.signature(kernel.source).parameters
        and kernel.source.__module__.startswith("tuftfx.systems.")
        and kernel.source.__module__ not in {*elsewhere, "tuftfx.systems.interactors.formulas"}
        and kernel.source.__name__ not in {*births, *by_their_parts, *vars(flight)}
    ] == []


def test_the_hosts_bindings_are_kept_and_no_buffer_is_left(gl):
    from OpenGL import GL

    from tuftfx.gl import state

    def buffers():
        gc.collect()
        fx.World(backend="gl").close()
        return sum(map(bool, map(GL.glIsBuffer, range(1, 6000))))

    def bindings():
        plain = (
            GL.GL_CURRENT_PROGRAM,
            GL.GL_COPY_WRITE_BUFFER,
            GL.GL_SHADER_STORAGE_BUFFER_BINDING,
        )
        ranged = (GL.GL_SHADER_STORAGE_BUFFER_BINDING, GL.GL_SHADER_STORAGE_BUFFER_START)
        return [
            *map(state.integer, plain),
            *(state.indexed(n, i) for n in ranged for i in range(6)),
        ]

    def play(close):
        world = counted("gl")
        world.step(70)
        gl(world), world.hits()
        close(world)

    theirs = int(GL.glGenBuffers(1))
    GL.glBindBuffer(GL.GL_COPY_WRITE_BUFFER, theirs)
    GL.glBufferData(GL.GL_COPY_WRITE_BUFFER, 1024, None, GL.GL_STATIC_DRAW)
    GL.glBindBufferRange(GL.GL_SHADER_STORAGE_BUFFER, 1, theirs, 256, 256)
    before = bindings()
    play(lambda world: world.close())
    count = buffers()
    play(lambda world: None)
    assert bindings() == before
    assert buffers() <= count


def test_every_shader_is_valid_glsl(gl, device, tmp_path):  # noqa: F811
    from tuftfx.gl.pipeline import source_of

    for world in (forces("gl"), counted("gl"), springs("gl"), meadow("gl")):
        world.step(3)
        gl(world)
    validate(list(device._compiled), tmp_path)
    validate([source_of("quad.vert"), source_of("triangle.vert")], tmp_path, "vert")
    validate([source_of("paint.frag")], tmp_path, "frag")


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
    assert world._store.pages
    assert not world._sim.pool.is_stored(columns.NEW_SIZE)
    assert not world._sim.new_textures
