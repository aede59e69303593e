"""Effects that stay on the CPU, in one world with others that are on the GPU."""

import esper
import numpy as np
import pytest
from support import FOREVER, axes, world_with
from support.gpu import device, strict_device  # noqa: F401
from support.gpu_worlds import assert_alike
from support.pictures import near
from support.wholeness import assert_whole

import tuftfx as fx

pytestmark = pytest.mark.usefixtures("device")

SPARK = fx.Effect(life=(0.2, 0.6), speed=(20, 60), spread=180)
CHILD = fx.Child(SPARK, 3)
SHARD = fx.Mesh([(-1, -1), (1, -1), (0, 1)], [(0, 1, 2)])
SHARD_3D = fx.Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], [(0, 1, 2)])
NEEDING_THE_CPU = {
    "attached": {"attached": fx.Emitter(SPARK, fx.Rate(20))},
    "on_birth": {"on_birth": CHILD},
    "on_death": {"on_death": CHILD},
    "on_hit": {"on_hit": CHILD},
    "message": {"message": "ouch"},
    "ribbon": {"look": fx.Ribbon()},
    "mesh": {"look": fx.Object([SHARD])},
}


def on_both(make, *arguments):
    return [make(backend, *arguments) for backend in ("gl", "cpu")]


@pytest.mark.parametrize("fields", NEEDING_THE_CPU.values(), ids=NEEDING_THE_CPU)
def test_stats_says_where_particles_are_whatever_was_read(fields):
    world = fx.World(backend="gl")
    world.burst(FOREVER, 4, **fields)
    world.burst(FOREVER, 100)
    for act in (world.step, world.step, world.particles):
        act()
        assert world.stats.on_cpu == 4
        assert world.stats.on_gpu == world.stats.alive - 4 >= 100
    world.step()
    assert world._backend.device_pool.alive >= 100


def test_a_cpu_world_has_nothing_on_the_gpu():
    world = fx.World()
    world.burst(FOREVER, 3)
    assert (world.stats.on_cpu, world.stats.on_gpu) == (3, 0)


def families(backend, max_particles=10_000):
    """Parents and their plain children share capacities, a ring and a floor with plain effects."""
    world, shared = fx.World(backend=backend, max_particles=max_particles), fx.ParticleSet(25)
    world.add(fx.Gravity(90))
    world.add(fx.Transform((30, 10)), fx.KillZone(25))
    world.add(fx.Transform((0, 20)), fx.InfinitePlaneDeflector())
    drop = fx.Effect(life=(0.6, 1.2), speed=(20, 60), spread=180, contact="die")
    ringed = fx.Emitter(SPARK.replace(size=2), fx.EvenRing(life=0.3, burst=2), capacity=6)
    world.add(fx.Emitter(drop.replace(on_hit=CHILD, message="wet"), fx.Rate(40), capacity=shared))
    world.add(fx.Emitter(drop, fx.Rate(40), capacity=shared))
    world.add(fx.Emitter(drop.replace(on_death=CHILD), fx.EvenRing(life=0.5), capacity=8))
    world.add(fx.Emitter(drop.replace(attached=ringed, on_birth=CHILD), fx.Rate(9), duration=0.5))
    world.add(
        fx.Emitter(
            drop.replace(on_death=CHILD, look=fx.Ribbon(), turn=40, size=(1, 3)),
            fx.Rate(30),
            duration=1,
        )
    )
    return world


@pytest.mark.parametrize("max_particles", [10_000, 70])
def test_births_hits_and_events_are_the_cpus_in_every_call(max_particles):
    ours, theirs = on_both(families, max_particles)
    kinds = set()
    for _ in range(40):
        ours.step(5), theirs.step(5)
        assert ours.events() == theirs.events()
        np.testing.assert_allclose(ours.hits().position, theirs.hits().position, atol=0.01)
        kinds |= {event.kind for event in theirs.events()}
    assert kinds >= {"message", "finished"}
    assert min(ours.stats.on_cpu, ours.stats.on_gpu) > 5
    assert_alike(ours, theirs)
    assert_whole(ours)


def test_rollback_reading_and_drawing_change_nothing(gl):
    world, untouched = families("gl"), families("gl")
    untouched.step(70)
    world.step(40)
    snapshot = world.snapshot()
    for _ in range(2):
        for _ in range(3):
            world.step(10)
            gl(world), world.hits(), world.particles(), world.stats, gl(world)
        assert world.digest() == untouched.digest()
        world.restore(snapshot)


class Meddler(esper.Processor):
    def process(self, world):
        with world.edit() as particles:
            particles.kill(particles.position[:, 0] < -25)


@pytest.mark.parametrize("after", ["Lifetime", "Interactors", "Deflectors"])
def test_a_read_inside_a_step_leaves_each_child_with_its_own_parent(after):
    ours, theirs = on_both(families)
    for world in (ours, theirs):
        world.add_system(Meddler(), after=after)
        world.step(70)
    assert ours.events() == theirs.events()
    np.testing.assert_allclose(ours.hits().position, theirs.hits().position, atol=0.01)
    assert_alike(ours, theirs)


def test_clearing_a_parent_takes_its_children_off_the_gpu():
    world, parent = fx.World(backend="gl"), FOREVER.replace(on_birth=fx.Child(SPARK, 5))
    world.burst(parent, 2)
    world.burst(FOREVER, 7)
    world.step(3)
    assert (world.stats.on_cpu, world.stats.on_gpu) == (2, 17)
    world.clear(parent)
    assert (world.stats.on_cpu, world.stats.on_gpu) == (0, 7)


def test_a_particle_that_is_killed_leaves_room_for_its_child_under_the_limit():
    for backend in ("gl", "cpu"):
        world = fx.World(backend=backend, max_particles=4)
        world.add(fx.KillZone(5))
        world.burst(FOREVER.replace(on_death=fx.Child(FOREVER.replace(speed=9e3))), 4)
        world.step()
        assert (world.stats.born, world.stats.dropped) == (8, 0)


def interleaved(backend, dims, arrangement):
    """Opaque effects that overlap, of which some stay on the CPU."""
    world, unit = fx.World(backend=backend, dims=dims), 10 if dims == 2 else 1
    base = FOREVER.replace(size=2 * unit, speed=(0, 50 * unit), look=fx.Sprite("disc"), layer=0)
    ribbon, sprite = NEEDING_THE_CPU["ribbon"], NEEDING_THE_CPU["message"]
    mesh = {"look": fx.Object([SHARD if dims == 2 else SHARD_3D])}
    for nth, fields in enumerate([sprite, {}, ribbon, {}, sprite, mesh, {}, ribbon]):
        own = {"color": (250 - 30 * nth, 60 + 100 * (nth % 2), 30 * nth)} | fields
        at = axes(dims, 64, 48) if dims == 2 else None
        if arrangement in ("birth", "reverse"):  # overrides share the effect's place in the order
            world.burst(base.replace(order=arrangement), 6, at=at, **own)
            continue
        if arrangement == "blends" and nth in (3, 4):
            own["look"] = fx.Sprite("disc", blend="multiply")
        layer = -nth % 3 if arrangement == "layers" else 0
        world.burst(
            base.replace(layer=layer, order="y" if arrangement == "y" else "birth", **own), 6, at=at
        )
    if arrangement == "grass":
        roots = [
            axes(dims, x * unit, 8 * unit if dims == 2 else -3, z)
            for x in range(-4, 9)
            for z in (-1, 1)
        ]
        world.add(fx.GrassPatch(roots, height=6 * unit, width=0.4 * unit, layer=0))
    world.update(4.5 / 60)
    return world


@pytest.mark.parametrize(
    "arrangement", ["effects", "layers", "birth", "reverse", "y", "blends", "grass"]
)
def test_it_is_all_drawn_in_the_cpus_order(gl, dims, arrangement):
    ours, theirs = on_both(interleaved, dims, arrangement)
    camera = None if dims == 2 else fx.Camera3D((0, 2, 12), (0, 0, 0))
    for layer in (None, 0, [2, 0]):
        pictures = [gl(world, "gray40", camera=camera, layer=layer) for world in (ours, theirs)]
        assert (pictures[1] != 102).any(axis=2).sum() > 300
        assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 2).sum() < 4
    assert ours._backend.device_pool.pages


def test_a_trail_runs_out_after_its_particle_has_died(gl):
    def tracer(backend):
        world = fx.World(backend=backend)
        world.burst(FOREVER, 1, at=(9, 9))
        effect = fx.Effect(life=0.1, size=4, velocity=(600, 0), look=fx.Ribbon(length=0.2))
        world.burst(effect, 1, at=(20, 48))
        world.step(12)
        return world

    ours, theirs = on_both(tracer)
    assert ours.stats.alive == 1
    assert gl(theirs)[48].any()
    near(gl(ours), gl(theirs), 2)


@pytest.mark.parametrize("look", [fx.Ribbon(), fx.Object([SHARD])], ids=["ribbon", "mesh"])
def test_springs_move_to_the_cpu_and_back_as_their_look_changes(gl, look):
    points = [(x, 48) for x in range(20, 120, 10)]
    worlds = [world_with(fx.SpringPoints(points), backend=each) for each in ("gl", "cpu")]
    for world in worlds:
        world.add(fx.Transform((64, 20)), fx.Attractor(strength=2, radius=60))
    for each, is_on_gpu in ((fx.Point(), True), (look, False), (fx.Point(), True)):
        for world in worlds:
            world.get(1, fx.SpringPoints).effect = fx.Effect(size=5, look=each)
            world.step(6)
        assert gl(worlds[1]).any()
        near(gl(worlds[0]), gl(worlds[1]), 2)
        assert worlds[0]._backend._is_on_device() == is_on_gpu
        near(worlds[0].points(1), worlds[1].points(1), 0.01)


def test_a_step_and_a_draw_read_nothing_back(gl, dims, monkeypatch):
    from tuftfx.compute.device.buffers import Buffer

    world = interleaved("gl", dims, "grass")
    world.add(fx.Transform(axes(dims, 0, 999)), fx.InfinitePlaneDeflector())
    rain = SPARK.replace(contact="die", on_hit=CHILD, on_death=CHILD)
    world.add(fx.Emitter(rain, fx.Rate(90), capacity=20))
    world.add(fx.Emitter(SPARK, fx.Rate(90), capacity=20))
    world.get(1, fx.GrassPatch).deflectors = ()  # as that shader is slow to compile
    world.step(), gl(world)
    monkeypatch.setattr(Buffer, "read", lambda *arguments: pytest.fail("it read a buffer"))
    for _ in range(20):
        world.update(1 / 50)
        assert gl(world).any()
    assert world.stats.on_gpu > 30


def test_an_effect_over_or_under_the_gpus_costs_it_no_sort(gl, monkeypatch):
    from tuftfx.compute.device.sort import DeviceSort

    world = fx.World(backend="gl")
    for effect in (FOREVER.replace(look=fx.Ribbon()), FOREVER, FOREVER.replace(message="hit")):
        world.burst(effect, 5, at=(64, 48), speed=200)
    world.step(3)
    monkeypatch.setattr(DeviceSort, "sort", lambda *arguments: pytest.fail("it sorted"))
    assert gl(world).any()


def test_the_gpu_stores_nothing_for_the_fields_of_an_effect_on_the_cpu():
    def stored_beside(*others):
        world = world_with(fx.Emitter(SPARK, fx.Rate(60)), backend="gl")
        for effect in others:
            world.add(fx.Emitter(effect, fx.Rate(60)))
        world.step(3)
        return set(world._backend.device_pool.pages[0].columns.stored), world

    alone, _ = stored_beside()
    busy = SPARK.replace(drag=1, turn=90, size=(1, 4), spin=9, look=fx.Line(), message="hit")
    beside, world = stored_beside(busy)
    assert beside == alone
    with world.edit(SPARK) as particles:
        particles.drag = 2
    world.step(2)
    with world.edit(SPARK) as particles:
        assert particles.drag.tolist() == [2, 2, 2, 0, 0]
