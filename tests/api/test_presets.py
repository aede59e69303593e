"""What every preset promises, whichever it is."""

import numpy as np
import pygame
import pytest
from support import close, pixels_of

import tuftfx as fx

ONCE = ("explosion", "sparks", "dust", "confetti")
WEATHER = ("rain", "snow", "leaves")
each_preset = pytest.mark.parametrize("name", fx.presets.__all__)


def running_world(name, *others, dims=2, scale=1, **options):
    """A world in which a preset has run for a moment, at the origin or on its way there."""
    world, transform = fx.World(dims=dims), fx.Transform()
    if name in WEATHER:
        options = {"width": 200 * scale, "height": 100 * scale} | options if dims == 2 else options
    world.add(transform, getattr(fx.presets, name)(dims=dims, scale=scale, **options))
    for other in others:
        world.add(other)
    for step in range(20):
        if name == "trail":
            transform.position = (scale * (step - 19) * (4 if dims == 2 else 0.06), 0, 0)[:dims]
        world.step()
    return world


def picture(world, background, **options):
    surface = pygame.Surface((200, 200), depth=32)
    surface.fill(background)
    world.draw(surface, camera=(-100, -100) if world.dims == 2 else None, **options)
    return pixels_of(surface) - pygame.Color(background)[:3]


@each_preset
@pytest.mark.parametrize("background", ["black", "white"])
def test_it_stands_out(name, background):
    assert (np.abs(picture(running_world(name), background)).max(axis=2) > 40).sum() > 100


@each_preset
def test_scale_multiplies_every_length(name):
    small, large = running_world(name).particles(), running_world(name, scale=4).particles()
    close(large.position, 4 * small.position, 1e-3)
    close(large.size, 4 * small.size, 1e-3)


@each_preset
def test_the_colour_shows_and_its_alpha_fades_everything(name):
    red, green, blue = picture(running_world(name, color="green"), "black").sum(axis=(0, 1))
    assert green > 1.2 * max(red, blue)
    assert not picture(running_world(name, color="#00ff0000"), "black").any()


@each_preset
def test_all_of_it_is_on_its_layer_and_ignores_gravity(name):
    world = running_world(name, fx.Gravity(900), layer="fx")
    assert np.array_equal(
        picture(world, "black", layer="fx"), picture(running_world(name), "black")
    )


@each_preset
def test_in_3d_up_is_y(name):
    in_2d, in_3d = running_world(name), running_world(name, dims=3)
    assert picture(in_3d, "black").any()
    if name not in ("trail", "magic", "explosion"):
        assert in_2d.particles().position[:, 1].mean() * in_3d.particles().position[:, 1].mean() < 0


@each_preset
def test_only_those_that_run_once_leave(name):
    world = fx.World()
    entity = world.add(getattr(fx.presets, name)())
    world.prewarm(4)
    assert (entity not in world) == (name in ONCE)
    assert (world.stats.alive == 0) == (name in (*ONCE, "trail"))


@pytest.mark.parametrize("name", WEATHER)
def test_weather_fills_its_area_from_the_first_frame(name):
    world = fx.World()
    world.add(getattr(fx.presets, name)(width=900, height=500))
    world.step()
    counts, *_ = np.histogram2d(*world.particles().position.T, 2, [(-450, 450), (0, 500)])
    assert counts.min() > 0.5 * counts.mean() > 0


def test_rain_splashes_on_the_ground():
    world, rain = fx.World(), fx.presets.rain()
    world.add(rain)
    world.add(fx.Transform((0, 200)), fx.InfinitePlaneDeflector())
    world.prewarm(1)
    heights = world.particles(rain.effect.on_hit[0].effect).position[:, 1]
    assert 180 < heights.min() < 195
    assert world.particles().position[:, 1].max() < 200


@each_preset
def test_a_bad_option_is_named(name):
    for field, value in [
        ("scale", 0), ("scale", float("nan")), ("scale", "big"), ("color", "rde"),
        ("color", fx.choice("red", "blue")), ("layer", 1.5), ("dims", 4), ("width", -1),
    ]:  # fmt: skip
        with pytest.raises((TypeError, ValueError), match=field):
            getattr(fx.presets, name)(**{field: value})


def test_weather_takes_dims_as_a_float_as_a_world_does():
    assert fx.presets.rain(dims=2.0).effect == fx.presets.rain().effect


@pytest.mark.parametrize("name", ["fire", "smoke", "sparks", "confetti"])
@pytest.mark.parametrize("toward", [(-1, 0), (0, -1), (0.6, 0.8), (0, 1, 0), (1, 0, 0), (0, 0, -1)])
def test_a_burst_goes_where_it_is_aimed(name, toward):
    world, preset = fx.World(dims=len(toward)), getattr(fx.presets, name)(dims=len(toward))
    world.burst(preset, 500, toward=toward)
    mean = world.particles(preset.effect).velocity.mean(axis=0)
    close(mean / np.linalg.norm(mean), toward, 0.1)


@pytest.mark.parametrize("name", ["fire", "magic"])
def test_it_holds_its_shape_on_a_player_who_runs_and_jumps(name):
    def brightness(speed):
        """How bright it is about the hand, in each frame of a run, a jump and a sudden stop."""
        world, hand, sums = fx.World(seed=1), fx.Transform(), []
        world.add(hand, getattr(fx.presets, name)(scale=0.3))
        world.prewarm(1.5)
        for step in range(70):
            time = min(step / 60, 0.8)
            hand.position = (0.4 * speed * time, speed * time * (time / 0.8 - 1))
            world.step()
            surface = pygame.Surface((40, 50), depth=32)
            world.draw(surface, camera=hand.position - (20, 34))
            sums.append(pixels_of(surface).sum())
        return np.array(sums)

    assert (brightness(480) > 0.65 * brightness(0)).all()


@pytest.mark.parametrize("name", WEATHER)
def test_amount_multiplies_what_falls(name):
    usual, heavy = (running_world(name, amount=amount, width=4000).stats.alive for amount in (1, 3))
    assert heavy == pytest.approx(3 * usual, rel=0.03)


def test_completion_offers_only_the_presets():
    assert dir(fx.presets) == fx.presets.__all__
