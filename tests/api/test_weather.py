"""Rain, snow and leaves with a `view`, in a level."""

import numpy as np
import pygame
import pytest
from support import pixels_of
from support.interruption import interrupted
from support.wholeness import assert_whole

import tuftfx as fx

each_weather = pytest.mark.parametrize("name", ["rain", "snow", "leaves"])
USUAL_COUNTS = {"rain": 316, "snow": 316, "leaves": 92}  # in 640 by 360
TILE, GROUND = 40, 320
# High ground, a drop to low ground, and then a hill with a cave through it.
LEVEL = fx.TileDeflector(
    [" " * 40 + "#" * 30] * 4 + ["#" * 12] * 4 + ["#" * 90], size=TILE
)  # fmt: skip


def weather_in(name, *others, **options):
    world, camera = fx.World(), pygame.Rect(0, 0, 640, 360)
    emitter = getattr(fx.presets, name)(view=camera, **options)
    for component in (emitter, *others):
        world.add(component)
    return world, camera, emitter


def counts_in(world, emitter, area):
    sides = [(area.left, area.right), (area.top, area.bottom)]
    return np.histogram2d(*world.particles(emitter).position.T, (3, 2), sides)[0]


@each_weather
@pytest.mark.parametrize(("speed", "wind"), [(0, 0), (300, 0), (5000, 0), (0, 150), (300, -150)])
def test_every_part_of_the_screen_is_full_at_any_speed_and_after_a_jump(name, speed, wind):
    world, camera, emitter = weather_in(name, fx.GlobalWind(wind), amount=30)
    for frame in range(1, 361):
        camera.x = speed * frame // 120 + 50_000 * (frame == 360)
        world.update(1 / 120)
        if frame in (1, 359, 360):
            counts = counts_in(world, emitter, camera) * 6 / (30 * USUAL_COUNTS[name])
            assert np.abs(counts - 1).max() < 0.17


@each_weather
def test_it_is_as_thick_as_it_is_without_a_view_and_scales_alike(name):
    for scale in (1, 0.5):
        world, camera, emitter = weather_in(name, scale=scale, amount=8)
        world.step()
        expected = 8 * USUAL_COUNTS[name] / scale**2
        assert counts_in(world, emitter, camera).sum() == pytest.approx(expected, rel=0.08)


@each_weather
def test_none_is_in_rock_or_in_a_cave_and_low_ground_gets_its_share(name):
    world, camera, emitter = weather_in(name, LEVEL.replace(), amount=20)
    camera.top = 100  # so that the top of the hill is out of view
    for camera.x in range(0, 2400, 10):
        world.step()
        if camera.x == 500:
            low_ground = counts_in(world, emitter, pygame.Rect(500, 100, 640, 180))
            assert low_ground.min() * 12 > 0.7 * 20 * USUAL_COUNTS[name]
        if camera.x % 100 == 0:
            x, y = world.particles(emitter).position.T
            assert not ((x > 0) & (y > GROUND)).any()
            assert not ((x > 0) & (x < 12 * TILE) & (y > 4 * TILE)).any()
            assert not ((x > 42 * TILE) & (x < 68 * TILE) & (y > 0)).any()


@pytest.mark.parametrize("name", ["snow", "leaves"])
@pytest.mark.parametrize("has_view", [True, False])
def test_it_settles_on_floors_and_ramps_and_never_on_walls_or_ceilings(name, has_view):
    world = fx.World()
    where = {"view": pygame.Rect(-200, 0, 400, 300)} if has_view else {"width": 400, "height": 300}
    world.add(emitter := getattr(fx.presets, name)(amount=8, **where))
    world.add(fx.GlobalWind(40))
    # From left to right: a ramp of 45 degrees, a floor, a wall, and an overhang above that.
    outline = [(-150, 100), (-50, 200), (100, 200), (100, 120), (60, 40)]
    world.add(fx.MeshDeflector(outline, closed=False, friction=1))
    world.prewarm(5)
    particles = world.particles(emitter.effect.on_hit[0].effect if name == "leaves" else emitter)
    x, y = particles.position[~particles.velocity.any(axis=1)].T
    on_floor, on_ramp = abs(y - 200) < 0.01, abs(y - x - 250) < 0.01
    assert min(on_floor.sum(), on_ramp.sum()) > 5
    assert (on_floor | on_ramp).all()


def test_rain_has_its_whole_streaks_in_its_first_frame():
    world, _, _ = weather_in("rain")
    brightness = []
    for seconds in (0.001, 0.25):
        world.update(seconds)
        world.draw(screen := pygame.Surface((640, 360), depth=32))
        brightness.append(pixels_of(screen).sum())
    assert brightness[0] == pytest.approx(brightness[1], rel=0.2)


def test_a_wind_gives_rain_a_steady_slant():
    world, _, emitter = weather_in("rain", fx.GlobalWind(160))
    world.prewarm(2)
    assert np.median(world.particles(emitter).velocity[:, 0]) == pytest.approx(100, abs=5)


@each_weather
@pytest.mark.parametrize("options", [{"dims": 3}, {"width": 9}, {"view": (0, 0, 640, 360)}])
def test_a_view_that_cannot_be_used_is_named(name, options):
    with pytest.raises((TypeError, ValueError), match="view: "):
        getattr(fx.presets, name)(**{"view": pygame.Rect(0, 0, 9, 9)} | options)


@pytest.mark.parametrize("seconds", [0, 1 / 60])
def test_an_exception_at_any_line_leaves_none_misplaced_and_none_doubled(seconds):
    world, camera, emitter = weather_in("snow", LEVEL.replace())
    world.step()
    snapshot = world.snapshot()
    camera.topleft = (1400, -100)

    def make():
        world.restore(snapshot)

    for _, where in interrupted(make, lambda _: world.update(seconds), within="emission/fill"):
        assert_whole(world)
        world.step()
        x, y = world.particles(emitter).position.T
        assert len(x) == pytest.approx(289, abs=45), where  # its open sky, at 1 in 27 squared
        assert x.min() > 1300, where
        assert not ((x > 41 * TILE) & (y > 0)).any(), where
