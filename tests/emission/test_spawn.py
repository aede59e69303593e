"""Births on sets of points."""

import numpy as np
import pytest
from support import births, close, world_with

import tuftfx as fx

TWO = np.array([(0.0, 0, 0), (0, 0, 5)])
STILL = {"rate": 0, "velocity": (0, 0, 0), "lifetime": 99}


def test_defaults(dims):
    source = fx.spawn([(1, 2, 3)[:dims]])
    particles = births(source, 1, dims=dims)
    assert len(particles) == 20
    assert 1 <= particles.life.min() < 1.3 < 1.7 < particles.life.max() <= 2
    close(particles.velocity, [(0, 1, 0)[:dims]] * 20)
    close(particles.size, 0.1)
    assert (particles.stream_labels, source.kind, source.in_turn) == (("main",), "sim.spawn", False)


def test_rate_30_and_a_burst_of_50_give_80(dt):
    source = fx.spawn(TWO, rate=30, bursts=[{"time": 0, "count": 50}], lifetime=(2, 3))
    assert len(births(source, 1, dt=dt, dims=3)) == 80


@pytest.mark.parametrize("frames", [5, 30, 60, 144])
def test_per_meter_sums_over_the_points_at_any_frame_rate(frames, dt):
    source = fx.spawn(TWO, per_meter=10, **STILL)
    world = world_with(source, dims=3, dt=dt)
    for frame in range(1, frames + 1):
        source.points = TWO + np.array((0.9, 1.2, 0)) * frame / frames
        world.update(1 / frames)
    assert world.stats.born == 30
    world.prewarm(1)
    assert world.stats.born == 30
    assert abs((world.particles().position[:, 2] == 0).sum() - 15) <= 1


def test_births_between_calls_lie_where_the_points_then_stood():
    source = fx.spawn([(0, 0, 0)], **STILL | {"rate": 120})
    world = world_with(source, dims=3)
    source.points = [(12, 0, 0)]
    world.update(0.1)
    close(world.particles().position[:, 0], np.arange(12), 1e-5)


def test_points_match_by_id_and_births_go_to_those_that_moved():
    source = fx.spawn({"P": TWO, "id": [7, 3]}, per_meter=10, **STILL)
    world = world_with(source, dims=3)
    source.points = {"P": [(50, 50, 50), (0, 0, 5), (1, 0, 0)], "id": [99, 3, 7]}
    world.step(3)
    position = world.particles().position
    close(position, [((n + 1) / 10, 0, 0) for n in range(10)], 1e-4)


def test_moved_adds_its_length_at_each_call():
    world = world_with(
        fx.spawn({"P": TWO, "moved": [(0, 0, 0), (0.3, 0.4, 0)]}, per_meter=10, **STILL), dims=3
    )
    for seconds in (1 / 144, 1 / 144, 0.1, 1 / 60):
        world.update(seconds)
    world.step()
    close(world.particles().position, [(0, 0, 5)] * 25)


def test_a_jump_is_bounded_by_the_capacity_and_leaves_no_backlog():
    source = fx.spawn(TWO, per_meter=10, capacity=500, **STILL | {"lifetime": 0.1})
    world = world_with(source, dims=3)
    source.points = TWO + 1000
    world.step(1)
    world.step(60)
    assert world.stats.born == 500


def test_teleporting_a_spawn_is_no_travel():
    source = fx.spawn(TWO, per_meter=10, **STILL)
    world = world_with(source, dims=3)
    source.points = TWO + 3
    world.teleport(1, (9, 9, 9))
    world.step(3)
    assert world.stats.born == 0
    world.get(1, fx.Transform).position = (9, 9, 10)
    world.step(3)
    assert world.stats.born == 20


def test_in_turn_runs_on_across_steps_and_bursts(dt):
    points = [(0, 0, 0), (1, 0, 0), (2, 0, 0)]
    source = fx.spawn(points, order="in_turn", bursts=[(0.15, 4)], **STILL | {"rate": 10})
    assert births(source, 0.3, dt=dt, dims=3).position[:, 0].tolist() == [0, 1, 2, 0, 1, 2, 0]


def test_random_order_uses_every_point_alike():
    particles = births(fx.spawn(TWO, bursts=[(0, 2000)], **STILL), 0.1, dims=3)
    assert np.mean(particles.position[:, 2] == 0) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("along", ["N", "flow"])
def test_speed_goes_along_an_attribute(along):
    source = fx.spawn({"P": [(0, 0, 0)], along: [(1, 0, 0)]}, speed=(2, 2), along=along)
    close(births(source, 0.05, dims=3).velocity, [(2, 1, 0)])


def test_stamps_and_streams_are_readable_and_drive_looks():
    points = {
        "P": TWO,
        "heat": [0, 1],
        "Cd": [(255, 0, 0), (0, 0, 255)],
        "age": [5, 5],
        "name": ["a", "b"],
    }
    effect = fx.Effect(color=fx.driven("Cd"))
    size = fx.driven("heat", 2, 6)
    world = fx.World(dims=3)
    world.add(
        fx.spawn(points, order="in_turn", rate=120, stream="sparks", effect=effect, size=size)
    )
    world.add(fx.spawn(TWO, stream="dust"))
    world.burst(fx.Effect(), 1)
    world.step()
    particles = world.particles()
    assert particles.stream_labels == ("sparks", "dust")
    assert particles.stream.tolist() == [-1, 0, 1, 0]
    assert particles.stamps.keys() == {"heat", "Cd"}
    close(particles.stamps["heat"], [0, 0, 0, 1])
    close(particles.stamps["Cd"][3], (0, 0, 255))
    close(world.particles(effect).size[[0, -1]], [2, 6])
    close(particles.color[[1, 3]], [(255, 0, 0, 255), (0, 0, 255, 255)])


def test_the_readable_fields_are_the_source_record():
    source = fx.spawn(
        {"P": TWO, "heat": [3, 4]},
        bursts=[{"time": 1, "count": 5, "cycles": 2, "interval": 0.5}, (0, 2)],
    )
    assert source.firings == [(0, 2), (1, 5), (1.5, 5)]
    assert list(source.rows) == ["P", "A", "M", "I", "stamp_heat"]
    assert source.rows["I"].tolist() == [0, 1]
    assert not source.rows["A"].any()


SOME = {"x": 2, "y": 4}


@pytest.mark.parametrize(
    "entry", [{"time": 1, "count": SOME}, {"x": 1, "y": SOME}, (1, SOME), fx.Burst(1, SOME)]
)
def test_a_count_can_be_x_and_y(entry):
    assert fx.spawn(TWO, bursts=[entry]).firings == [(1, (2, 4))]


def test_every_other_count_of_a_burst_can_be_x_and_y():
    assert fx.Periodic(1, SOME).count == fx.Child(fx.Effect(), SOME).count == (2, 4)
    world = fx.World()
    for _ in range(40):
        world.burst(fx.Effect(), SOME)
    assert set(world.particles().burst_amount) == {2, 3, 4}


@pytest.mark.parametrize("count", [{"x": 2}, {"x": 4, "y": 2}, {"x": 1, "y": 2.5}, SOME | {"z": 1}])
def test_a_bad_x_and_y_names_the_count(count):
    with pytest.raises(ValueError, match=r"spawn\.bursts: Burst\.count"):
        fx.spawn(TWO, bursts=[{"count": count}])


def test_a_file_can_give_ranges_as_x_and_y(tmp_path):
    entry = "{ time = 0, count = { x = 2, y = 4 }, cycles = 40, interval = 0.001 }"
    (tmp_path / "scene.toml").write_text(f"""
        tuftfx = 1
        [entities.a.spawn]
        points = [[0, 0]]
        rate = 0
        bursts = [{entry}]
        lifetime = {{ x = 3, y = 4 }}
        size = {{ x = 5, y = 6 }}
        [entities.b]
        Emitter = {{ effect = {{}}, generators = [{{ Bursts = [{entry}] }}] }}
    """)
    world = fx.load_scene(tmp_path / "scene.toml").world
    source = world.get(1, fx.spawn)
    assert (source.lifetime, source.size) == ((3, 4), (5, 6))
    assert source.bursts == world.get(2, fx.Emitter).generators[0].entries
    world.step(3)
    assert set(world.particles().burst_amount) == {2, 3, 4}


def test_several_spawns_share_one_capacity():
    shared, world = fx.ParticleSet(30), fx.World(dims=3)
    first = world.add(fx.spawn(TWO, rate=600, capacity=shared, lifetime=99))
    world.add(fx.spawn(TWO, rate=600, capacity=shared, lifetime=99))
    world.step(10)
    assert world.stats.alive == 30
    world.remove(first)
    shared.capacity = 35
    world.step(10)
    assert world.stats.alive == 35


def test_a_seed_picks_a_sequence():
    def lives(seed):
        return tuple(births(fx.spawn(TWO, seed=seed), 0.5, dims=3).life)

    assert lives(0.5) == lives(0.5) != lives(0.25)
