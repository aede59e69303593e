"""Which way aimed children and attached emitters face when their parent is still."""

import numpy as np
import pytest
from support import FOREVER, axes, close, world_with

import tuftfx as fx

SPARK = FOREVER.replace(speed=100, interactors=(), deflectors=())
AIMED = fx.Child(SPARK, aimed=True)
LATE = {"on_death": AIMED, "attached": fx.Emitter(SPARK, fx.Bursts((0.45, 1)))}
ALL = {"on_birth": AIMED, **LATE}


def assert_sparks_go(world, direction, count):
    world.step(31)
    close(world.particles(SPARK).velocity, 100 * np.array([direction] * count), 1e-3)


@pytest.mark.parametrize("aim", [(-1, 0), (0.6, -0.8), (0, 0, -1), (0, 1, 0), (-0.6, 0, 0.8)])
@pytest.mark.parametrize("way", ["burst", "transform", "direction", "normal", "child"])
def test_a_parent_with_no_speed_faces_the_way_that_it_was_aimed(way, aim):
    parent, world = fx.Effect(life=0.5, **ALL), fx.World(dims=len(aim))
    once, point = fx.Bursts((0, 1)), fx.PointsShape([axes(len(aim))], normals=[aim])
    match way:
        case "burst":
            world.burst(parent, 1, toward=aim)
        case "transform":
            world.add(fx.Transform(toward=aim), fx.Emitter(parent, once))
        case "direction":
            world.add(fx.Emitter(parent, once, direction=aim))
        case "normal":
            world.add(fx.Emitter(parent, once, shape=point, direction="normal"))
        case "child":
            world.burst(fx.Effect(on_birth=fx.Child(parent, aimed=True)), 1, toward=aim)
    assert_sparks_go(world, aim, 3)


def test_a_parent_with_no_speed_and_no_aim_is_unturned(dims):
    world = fx.World(dims=dims)
    world.burst(fx.Effect(life=0.5, **ALL), 4)
    assert_sparks_go(world, (1, 0) if dims == 2 else (0, 0, 1), 12)


def test_a_child_at_birth_follows_the_aim_and_not_the_first_step_of_a_fall():
    world = world_with(fx.Gravity(400))
    world.burst(fx.Effect(on_birth=AIMED), 1, toward=(-1, 0))
    assert_sparks_go(world, (-1, 0), 1)


@pytest.mark.parametrize("stop", [{"drag": 55}, {"drag": 60}, {"contact": "stick"}, {"bounce": 0}])
def test_a_parent_that_has_stopped_keeps_its_last_heading(stop, dims):
    world = world_with(fx.Transform(axes(dims, 0, -5)), fx.InfinitePlaneDeflector(), dims=dims)
    parent = fx.Effect(life=0.5, velocity=axes(dims, 0, -50), **LATE, **stop)
    world.burst(parent, 1, toward=axes(dims, -1))
    assert_sparks_go(world, axes(dims, 0, -1), 2)


def test_a_still_child_of_a_hit_faces_along_the_normal():
    world = world_with(fx.Transform((0, -1)), fx.InfinitePlaneDeflector())
    world.burst(fx.Effect(velocity=(30, -99), on_hit=fx.Child(fx.Effect(life=0.5, **ALL))), 1)
    assert_sparks_go(world, (0, 1), 3)


def test_a_still_parent_in_local_space_turns_with_its_emitter():
    transform = fx.Transform((0, 0))
    emitter = fx.Emitter(fx.Effect(life=0.5, **LATE), fx.Bursts((0, 1)), space="local")
    world = world_with(transform, emitter)
    world.step()
    transform.position, transform.rotation = (50, 0), 90
    world.step()
    assert_sparks_go(world, (0, 1), 2)


def test_an_orbiting_parent_faces_along_its_orbit():
    parent = fx.Effect(orbit_radius=10, orbit_speed=90 / (27.5 / 60), attached=LATE["attached"])
    world = fx.World()
    world.burst(parent, 1, toward=(1, 0))
    assert_sparks_go(world, (-1, 0), 1)
