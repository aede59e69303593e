"""What sticks in a turning deflector turns with it."""

import numpy as np
import pytest
from support import FOREVER, axes, close, cube, world_with
from support.frames import CAMERAS, FLAG, assert_alike, move, pose
from support.pictures import QUARTERS, centroid, near

import tuftfx as fx

ARROW = FOREVER.replace(speed=300, size=16, contact="stick")
MESHES = {
    2: fx.Mesh([(-0.5, -0.4), (0.7, 0), (-0.5, 0.6)], [(0, 1, 2)]),
    3: fx.Mesh(np.multiply(cube(0.5)[0], (1, 0.3, 0.6)), cube()[1]),
}
LOOKS = {
    "sprite": FLAG,
    "oriented": fx.OrientedSprite(QUARTERS),
    "facing": fx.Sprite(QUARTERS, face_velocity=True),
}


def wheel_with(effect, dims, scale=1):
    """A world in which an arrow has stuck in a still wheel, and the wheel's Transform."""
    wheel = fx.Transform()
    world = world_with(wheel, fx.SphereDeflector(20), dims=dims)
    bow = fx.Transform(axes(dims, -40), toward=axes(dims, 1), scale=scale)
    world.add(bow, fx.Emitter(effect, fx.Bursts((0, 1))))
    world.step(10)
    return world, wheel


def rolled_camera(dims, degrees):
    """One that turns with the wheel, and so should see no change."""
    if dims == 2:
        return fx.Camera2D(CAMERAS[2], rotation=degrees)
    turn = np.radians(degrees)
    return fx.Camera3D((0, 0, 48), fov=90, up=(-np.sin(turn), np.cos(turn), 0))


@pytest.mark.parametrize("look", [*LOOKS, "mesh"])
@pytest.mark.parametrize("scale", [1, (1, -1, 1)], ids=["plain", "mirrored"])
def test_an_arrow_turns_with_the_wheel_and_smoothly(look, scale, dims, draw):
    if (look, dims) == ("sprite", 3):
        look = "facing"  # a plain one stands upright in a camera that rolls, and has the next test
    effect = ARROW.replace(look=LOOKS.get(look, fx.Object(MESHES[dims])), rotation=20, spin=300)
    world, wheel = wheel_with(effect, dims, scale if scale == 1 else scale[:dims])
    world.update(1 / 60)
    before = draw(world, camera=CAMERAS[dims])
    for frame in range(1, 32):
        wheel.rotation = 5 * frame
        world.update(1 / 144)
        if frame > 27:  # what is in the world is drawn a step behind
            seen = draw(world, camera=rolled_camera(dims, 5 * frame - 5 * 144 / 60))
            assert_alike(seen, before, 0.06)


def test_a_sprite_in_3d_turns_as_the_camera_sees_the_wheel_turn(draw):
    for side in (1, -1):
        world, wheel = wheel_with(ARROW.replace(look=FLAG), 3)
        camera = fx.Camera3D((0, 0, 48 * side), fov=90)
        before = draw(world, camera=camera)[:, 16:-16]
        wheel.rotation = 90
        world.step(3)
        assert_alike(draw(world, camera=camera)[:, 16:-16], np.rot90(before, side))


def test_its_rotation_is_read_with_the_turn_and_stays_once_the_wheel_has_gone():
    world, wheel = wheel_with(ARROW.replace(rotation=10), 2)
    wheel.rotation = 120
    world.step(4)
    close(world.particles().rotation, [130], 1e-3)
    world.remove(1)
    world.step(4)
    close(world.particles().rotation, [130], 1e-3)
    with world.edit() as particles:
        particles.rotation = 45
    close(world.particles().rotation, [45], 1e-3)


def test_it_turns_only_from_when_it_sticks():
    wheel = fx.Transform()
    world = world_with(wheel, fx.SphereDeflector(20))
    world.burst(ARROW.replace(speed=60), 1, at=(-24.5, 0), toward=(1, 0))
    wheel.rotation = 100
    world.step(10)
    close(world.particles().rotation, [55], 1)  # half way through the fifth step


def test_it_is_never_drawn_on_the_way_when_its_deflector_flips(draw):
    world, wheel = wheel_with(ARROW.replace(size=4), 2)
    wheel.scale = (-1, 1)
    world.update(1.5 / 60)
    near(centroid(draw(world, camera=CAMERAS[2])), (64 + 20, 48), 0.2)


@pytest.mark.parametrize("look", [*LOOKS, "mesh"])
@pytest.mark.parametrize("signs", [(-1, 1, 1), (1, -1, 1)])
def test_it_is_mirrored_with_its_deflector_and_comes_back(look, signs, dims, draw):
    look = LOOKS.get(look) or fx.Object([MESHES[dims]])
    world, wheel = wheel_with(ARROW.replace(look=look, rotation=20, size=32), dims)
    turned = {"rotation": (0, 0, 35), "dims": dims}
    move(wheel, pose(signs=(1, 1, 1), **turned))
    world.step(3)
    picture = draw(world, camera=CAMERAS[dims])
    move(wheel, pose(signs=signs, **turned))
    for seconds in (0, 3 / 60):  # at once, and after steps
        world.update(seconds)
        if dims == 2 or not isinstance(look, fx.Object):  # the light on a mesh is not mirrored
            assert_alike(draw(world, camera=CAMERAS[dims]), picture[:: signs[1], :: signs[0]], 0.03)
    move(wheel, pose(signs=(1, 1, 1), **turned))
    world.step(3)
    assert_alike(draw(world, camera=CAMERAS[dims]), picture)
