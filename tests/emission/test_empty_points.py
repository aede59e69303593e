"""A set of points can be empty for a while."""

import numpy as np
import pytest
from support import FOREVER, axes, close, world_with

import tuftfx as fx

EMPTY = [[], np.zeros((0, 2)), {"P": []}, {"P": [], "N": [], "id": [], "moved": [], "heat": []}]


@pytest.mark.parametrize("order", ["random", "in_turn"])
@pytest.mark.parametrize("empty", EMPTY, ids=range(len(EMPTY)))
def test_nothing_is_born_meanwhile_and_nothing_is_owed(empty, order, dims):
    def at(x):
        return {"P": [axes(dims, x)], "N": [axes(dims, 0, 1)], "id": [7], "heat": [x]}

    source = fx.spawn(
        empty, rate=60, per_meter=1, bursts=[(0, 50), (7 / 60, 50)], lifetime=9, speed=2,
        size=fx.driven("heat"), order=order,
    )  # fmt: skip
    world = world_with(source, dims=dims)
    for points, born in ((empty, 0), (at(10), 3), (empty, 3), (at(500), 6)):
        source.points = points
        world.step(3)
        assert (world.stats.born, world.stats.dropped, len(world.particles())) == (born, 0, born)
    particles = world.particles()
    for values in (particles.position[:, 0], particles.size, particles.stamps["heat"]):
        close(values, [10] * 3 + [500] * 3)
    close(particles.velocity, [axes(dims, 0, 3)] * 6)


def test_any_emitter_and_a_burst_can_have_no_points(draw):
    nowhere = fx.PointsShape([])
    generators = fx.Rate(99), fx.PerDistance(1), fx.EvenRing(life=1)
    emitter = fx.Emitter(FOREVER, *generators, shape=nowhere, capacity=9, prewarm=0.1)
    world = world_with(fx.Transform((0, 0)), emitter.scaled(2))
    world.get(1, fx.Transform).position = (50, 0)
    world.burst(FOREVER, 5, shape=nowhere)
    world.step(2)
    assert (world.stats.born, world.stats.dropped) == (0, 0)
    assert draw(world, debug=True).any()


def test_grass_on_no_points_has_no_blades():
    world = world_with(fx.GrassPatch(fx.PointsShape([]), height=3))
    world.step()
    assert len(world.blades(1)) == 0


def test_points_that_come_back_are_checked():
    source = fx.spawn([], speed=1, velocity=(0, 0), size=fx.driven("heat"))
    for points, message in (
        ([(0, 0)], "no 'N'"),
        ({"P": [(0, 0)], "N": [(0, 1)]}, "driven by 'heat'"),
        ({"P": [(0, 0, 0)], "N": [(0, 1, 0)], "heat": [1]}, r"spawn\.velocity"),
        ({"P": [], "heat": [1]}, "heat has 1 rows for 0 points"),
    ):
        with pytest.raises(ValueError, match=message):
            source.points = points
    assert len(source.rows["P"]) == 0


def test_a_spawn_with_no_points_is_saved_and_loaded(tmp_path):
    fx.save_scene(world_with(fx.spawn(EMPTY[-1], rate=60)), tmp_path / "scene.toml")
    world = fx.load_scene(tmp_path / "scene.toml").world
    world.step()
    world.get(1, fx.spawn).points = [(1, 2)]
    world.step()
    assert world.stats.born == 1
