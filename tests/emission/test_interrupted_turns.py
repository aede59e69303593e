"""Turns, held slots and aims survive an exception at any line of emission."""

import pytest
from support import FOREVER, close
from support.gpu import device, strict_device  # noqa: F401
from support.interruption import interrupted
from support.wholeness import assert_whole

import tuftfx as fx

THREE = fx.PointsShape([(0, 0), (1, 0), (2, 0)], order="in_turn", stamps={"n": [0, 1, 2]})
PAIR = fx.PointsShape([(0, 0), (1, 0)], order="in_turn")
STEADY, BURST, SPARK = (FOREVER.replace(size=size) for size in (1, 2, 3))


def after_each_exception(world, act, within):
    """Yield once for each line, with the world run on from an exception there."""
    snapshot = world.snapshot()

    def rolled_back():
        world.restore(snapshot)
        return world

    for _, where in interrupted(rolled_back, act, within=within):
        yield where
        assert_whole(world)


def assert_in_turn(turns, count, where):
    assert len(turns), where
    assert turns.tolist() == [n % count for n in range(len(turns))], where


@pytest.mark.parametrize("backend", ["cpu", "gl"])
def test_emitters_and_bursts_stay_in_turn(backend, request):
    if backend == "gl":
        request.getfixturevalue("device")
    world = fx.World(backend=backend)
    world.add(fx.Emitter(STEADY, fx.Rate(130), fx.Periodic(0.011, 2), shape=THREE))
    world.burst(BURST, 2, shape=PAIR)
    world.burst(SPARK, 1, shape=THREE.replace(stamps={}))
    world.step()

    def act(world):
        world.burst(BURST, 1, shape=PAIR)
        world.burst(SPARK, 1, shape=THREE.replace(stamps={}))
        world.step()

    for where in after_each_exception(world, act, "emission/spawner"):
        act(world)
        for effect, count in ((STEADY, 3), (BURST, 2), (SPARK, 3)):
            assert_in_turn(world.particles(effect).position[:, 0], count, where)


def test_each_still_parent_fills_its_ring_once_in_turn_and_along_its_aim():
    spark = SPARK.replace(speed=1)
    ring = fx.Emitter(spark, fx.EvenRing(life=0.05), shape=THREE, capacity=4)
    world = fx.World()
    world.burst(FOREVER.replace(attached=ring), 1, toward=(-1, 0))
    world.step()

    def act(world):
        world.burst(STEADY.replace(attached=ring, drag=1), 1, at=(0, 10), toward=(-1, 0))
        world.step()

    for where in after_each_exception(world, act, "emission/sub_emitters"):
        world.step(8)
        sparks = world.particles(spark)
        parents = world.stats.alive - len(sparks)
        assert len(sparks) == 4 * parents > 0, where
        close(sparks.velocity, [(-1, 0)] * len(sparks))
        for y in (0, 10)[:parents]:
            assert_in_turn(sparks.stamps["n"][sparks.position[:, 1].round() == y], 3, where)
