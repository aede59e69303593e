"""An effect in local space is drawn where the game has put its owner."""

import numpy as np
import pytest
from support import FOREVER, SQUARE, axes, close, lit, world_with
from support.frames import CAMERAS, FLAG, assert_alike, carried
from support.pictures import QUARTERS, centroid, near

import tuftfx as fx

SHIELD = fx.Effect(
    life=9, speed=30, spread=180, orbit_radius=14, orbit_speed=300, radial_acceleration=400, size=5
)
LOOKS = [
    FLAG,
    fx.Line(),
    fx.OrientedSprite(QUARTERS, stretch=3),
    fx.RadialSprite(QUARTERS, center="emitter"),
    fx.Ribbon(through="emitter"),
]


def camera_on(position):
    x, y, *z = position
    return fx.Camera3D((x, y, 48), (x, y, 0), fov=90) if z else np.add(CAMERAS[2], position)


@pytest.mark.parametrize("look", LOOKS, ids=lambda look: type(look).__name__)
@pytest.mark.parametrize("frame_rate", [24, 144])
def test_a_shield_on_a_fast_ship_looks_as_it_does_on_a_still_one(look, frame_rate, dims, draw):
    ship, emitter = fx.Transform(), fx.Emitter(SHIELD.replace(look=look), fx.Rate(70))
    emitter.space = "local"
    world = world_with(ship, emitter, dims=dims)
    still = world_with(fx.Transform(), emitter.replace(), dims=dims)
    for frame in range(1, 12):
        ship.position = axes(dims, 600 * frame / frame_rate, -200 * frame / frame_rate)
        world.update(1 / frame_rate)
        still.update(1 / frame_rate)
        if frame > 7:
            picture = draw(world, camera=camera_on(ship.position))
            assert_alike(picture, draw(still, camera=CAMERAS[dims]), 0.03)


@pytest.mark.parametrize("moves_first", [True, False])
def test_it_turns_with_the_ship_whether_that_moves_before_the_update_or_after(moves_first, draw):
    dot, wing = FOREVER.replace(size=6, look=SQUARE), fx.PointsShape([(30, 0)])
    world, ship = carried(dot, 2, 1, shape=wing)
    world.update(1.5 / 60)
    for frame in range(1, 8):
        world.update(0 if moves_first else 1 / 144)
        ship.position, ship.rotation = (3 * frame, 0), 15 * frame
        if moves_first:
            world.update(1 / 144)
        tip = np.multiply(ship.toward, 30) + ship.position + (64, 48)
        near(centroid(draw(world, camera=CAMERAS[2])), tip, 0.1)


def test_a_streak_turns_with_the_ship_between_steps(draw):
    effect = FOREVER.replace(speed=300, size=2, look=fx.OrientedSprite("square", stretch=4))
    world, ship = carried(effect, 2, 1)
    world.step(6)
    ship.rotation = 90
    assert lit(draw(world, camera=CAMERAS[2]), above=127) == (63, 48 + 10, 2, 20)


def test_a_ribbon_stays_behind_as_a_wake_and_reaches_the_ship(draw):
    world, ship = carried(FOREVER.replace(size=4, look=fx.Ribbon(length=1, taper=False)), 2, 1)
    for frame in range(1, 13):
        ship.position = (4 * frame, 0)
        world.update(1 / 144)
        if frame > 6:
            left, _, width, _ = lit(draw(world, camera=CAMERAS[2]), above=127)
            near((left, left + width), (64, 64 + 4 * frame))


def test_drawing_between_an_assignment_and_an_update_changes_nothing(dims, draw):
    digests = set()
    for draws in (True, False):
        world, ship = carried(SHIELD.replace(look=LOOKS[2]), dims)
        for frame in range(8):
            ship.position, ship.scale = axes(dims, 99, 9), -0.1
            if draws:
                draw(world, camera=CAMERAS[dims])
            ship.position, ship.scale, ship.rotation = axes(dims, 4 * frame), 1, 9 * frame
            world.update(1 / 100)
        digests.add(world.digest())
    assert len(digests) == 1


def test_a_newborn_circles_where_its_fast_emitter_is_and_not_where_it_was(dims):
    ship, effect = fx.Transform(), FOREVER.replace(radial_acceleration=60)
    emitter = fx.Emitter(effect, fx.Rate(150), shape=fx.PointsShape([axes(dims, 0, 5)]))
    world = world_with(ship, emitter.replace(space="local"), dims=dims)
    ship.position = axes(dims, 50)
    world.step(5)
    close(world.particles().position[:, 0], 50, 1e-4)


def running_and_still(emitter, frame_rate, dims=2, scale=1):
    """Two worlds with the same emitter, and where it has run to in the first."""
    runner = fx.Transform(scale=scale)
    world = world_with(runner, emitter, dims=dims)
    still = world_with(fx.Transform(scale=scale), emitter.replace(), dims=dims)
    for frame in range(1, round(0.7 * frame_rate)):
        runner.position = axes(dims, 600 * frame / frame_rate, 0)
        world.update(1 / frame_rate)
        still.update(1 / frame_rate)
    return world, still, runner.position


def glowing(space, glow_space):
    """An emitter whose particles cannot be seen, but whose children can."""
    glow = fx.Emitter(fx.Effect(life=0.2, size=6), fx.Rate(70), space=glow_space)
    parent = fx.Effect(life=0.11, speed=120, spread=180, opacity=0, attached=glow)
    return fx.Emitter(parent, fx.Rate(50), space=space)


@pytest.mark.parametrize(("frame_rate", "scale"), [(24, 1), (144, 1), (144, -2)])
def test_a_local_attached_emitter_is_carried_with_its_parent(frame_rate, scale, dims, draw):
    world, still, position = running_and_still(glowing("local", "local"), frame_rate, dims, scale)
    picture = draw(world, camera=camera_on(position))
    assert_alike(picture, draw(still, camera=CAMERAS[dims]), 0.03)


def test_a_local_attached_emitter_changes_nothing_under_a_parent_in_the_world():
    local, plain = (running_and_still(glowing("world", each), 60)[0] for each in ("local", "world"))
    assert np.array_equal(local.particles().position, plain.particles().position)


def test_a_fires_glow_keeps_up_with_a_runner_and_its_embers_do_not():
    fire = fx.presets.fire()
    world, _, (x, _) = running_and_still(fire, 60)
    glow, embers = (world.particles(each.effect).position[:, 0] for each in fire.effect.attached)
    assert abs(glow.mean() - x) < 6
    assert embers.mean() < x - 20
