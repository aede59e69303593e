"""A ribbon runs out when its particle dies, and the dead particle takes no other part."""

import numpy as np
import pytest
from support import SurfacePainter, axes, lit, world_with
from support.pictures import FACING, near

import tuftfx as fx
from tuftfx.systems import lifetime
from tuftfx.systems.storage.pool import ROWS
from tuftfx.world.internals import simulation_of

TRACER = fx.Effect(life=9, velocity=(240, 0), size=4, look=fx.Ribbon(length=0.2), contact="die")
DEATHS = ("age", "contact", "kill zone")


def dying_at_90(death, effect, generator, **options):
    """An emitter at column 10, whose particles die at column 90."""
    effect = effect.replace(life=1 / 3) if death == "age" else effect
    world = world_with(fx.Transform((10, 48)), fx.Emitter(effect, generator, **options))
    if death == "contact":
        world.add(fx.Transform((100, 48)), fx.BoxDeflector((20, 90)))
    if death == "kill zone":
        world.add(fx.Transform((99, 48)), fx.KillZone((20, 90)))
    return world


def ends(picture):
    box = lit(picture, 60)
    return box and (box[0], box[0] + box[2])


def rows_in(world):
    return simulation_of(world).pool.header[ROWS]


@pytest.mark.parametrize("death", DEATHS)
def test_a_path_stays_where_its_particle_died_while_its_tail_catches_up(death, draw):
    world = dying_at_90(death, TRACER, fx.Bursts((0, 1)))
    for _ in range(3):
        world.update(5.5 / 60)
    start = ends(draw(world))[0]
    for frame in range(1, 45):
        world.update(0.5 / 60)
        tail = start + 2 * frame
        if tail < 89:
            near(ends(draw(world)), (tail, min(tail + 48, 90)))
        elif tail > 91:
            assert not draw(world).any()
    assert not len(world.particles())


@pytest.mark.parametrize("life", [0.004, 0.05, 0.061])
def test_a_path_ends_just_where_a_short_life_did(life, draw):
    effect = TRACER.replace(life=life, velocity=(1500, 0))
    world = world_with(fx.Transform((10, 48)), fx.Emitter(effect, fx.Bursts((0.4 / 60, 1))))
    world.step(8)
    near(ends(draw(world)), (10, 10 + 1500 * life))


def test_a_path_runs_out_in_3d(draw):
    world = fx.World(dims=3)
    world.burst(TRACER.replace(life=0.25, velocity=axes(3, 40), size=1), 1)
    world.step(21)
    near(ends(draw(world, camera=FACING)), (64 + 4.8 * 6, 64 + 4.8 * 10))


@pytest.mark.parametrize("children", [(), fx.Child(fx.Effect(size=0))], ids=["plain", "on_death"])
@pytest.mark.parametrize("fading", [{"end_size": 0}, {"end_color": "#ffffff00"}], ids=str)
def test_a_path_runs_out_when_the_game_kills_its_particle(children, fading, draw):
    world = fx.World()
    world.burst(TRACER.replace(on_death=children, **fading), 1, at=(10, 48))
    world.step(20)
    with world.edit() as particles:
        particles.kill()
    for tail in (42, 62, 82):
        near(ends(draw(world)), (tail, 88), 2)
        world.step(5)
    assert not draw(world).any()
    assert world.particles().position.round().tolist() == [[90, 48]] * bool(children)


@pytest.mark.parametrize("death", DEATHS)
def test_the_end_of_a_strand_moves_evenly_as_its_particles_die(death, draw):
    effect = TRACER.replace(look=fx.Ribbon(through="emitter"))
    world = dying_at_90(death, effect, fx.Rate(10), duration=0.75)
    for _ in range(4):
        world.update(7 / 60)
    seen = [world.update(0.5 / 60) or ends(draw(world)) for _ in range(80)]
    spans = np.array([each for each in seen if each])
    near(spans[:, 1], 89, 2)  # its particles are 24 pixels apart
    assert spans[-1, 1] - spans[-1, 0] <= 4
    assert seen[-1] is None


@pytest.mark.parametrize("victim", [0, 1, 2])
def test_a_strand_keeps_its_shape_in_the_moment_that_any_of_its_particles_dies(victim):
    world, draw = fx.World(), SurfacePainter()
    effect = fx.Effect(life=9, size=3, look=fx.Ribbon(through="emitter"))
    corners = [(20, 20), (64, 80), (110, 20)]
    world.add(fx.Emitter(effect, fx.Rate(4), shape=fx.PointsShape(corners, order="in_turn")))
    while len(world.particles()) < 3:
        world.step()
    with world.edit() as particles:
        particles.life[victim] = particles.age[victim] + 0.5 / 60
    light = [draw(world).sum(), *(world.step() or draw(world).sum() for _ in range(13))]
    assert light[-1] < 0.8 * light[0]
    assert np.abs(np.diff(light)).max() < 0.06 * light[0]


def test_a_dead_particle_is_in_no_count_and_its_trail_outlives_its_entity(draw):
    world = dying_at_90("contact", TRACER, fx.Bursts((0, 1)), remove_when_finished=True)
    events, hits = [], 0
    for _ in range(26):
        world.step()
        events, hits = events + [event.kind for event in world.events()], hits + len(world.hits())
    assert (world.stats.alive, hits, events[-1]) == (0, 1, "finished")
    assert 1 not in world
    near(ends(draw(world)), (66, 90))


def test_a_dead_particle_holds_no_capacity():
    def births(look):
        world = dying_at_90("contact", TRACER.replace(look=look), fx.Rate(200), capacity=5)
        world.step(100)
        return world.particles().id.tolist(), world.stats.dropped

    assert births(TRACER.look) == births(fx.Point())


def test_trails_are_not_compacted_in_every_step_and_go_when_they_have_run_out(monkeypatch):
    calls, compact = [], lifetime.compact
    monkeypatch.setattr(lifetime, "compact", lambda *each: calls.append(compact(*each)))
    world = fx.World()
    world.burst(TRACER.replace(life=0.1), 100)
    world.step(17)
    assert rows_in(world) == 100
    world.step(5)
    assert (rows_in(world), len(calls)) == (0, 2)


@pytest.mark.parametrize("cleared", [(), (TRACER.replace(life=1 / 3),)], ids=["all", "one"])
def test_a_snapshot_keeps_a_trail_and_clear_removes_it(cleared, draw):
    world = dying_at_90("age", TRACER, fx.Bursts((0, 1)))
    world.step(24)
    picture, snapshot = draw(world), world.snapshot()
    world.clear(*cleared)
    assert picture.any()
    assert not draw(world).any()
    world.restore(snapshot)
    assert np.array_equal(draw(world), picture)
