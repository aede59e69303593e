"""What every preset promises, whichever it is."""

import numpy as np
import pygame
import pytest
from support import close, pixels_of

import tuftfx as fx

UPWARD = ("fire", "smoke", "sparks", "confetti", "splash", "debris")
ONCE = ("explosion", "dust", "hit", "muzzle_flash", "pickup", *UPWARD[2:])
BRIEF = ("hit", "muzzle_flash")
WEATHER = ("rain", "snow", "leaves")
each_preset = pytest.mark.parametrize("name", fx.presets.__all__)
each_form = pytest.mark.parametrize("crisp", [False, True], ids=["soft", "crisp"])


def running_world(name, *others, dims=2, scale=1, **options):
    """A world in which a preset has run for a moment, at the origin or on its way there."""
    world, transform = fx.World(dims=dims), fx.Transform()
    if name in WEATHER:
        options = {"width": 200 * scale, "height": 100 * scale} | options if dims == 2 else options
    world.add(transform, getattr(fx.presets, name)(dims=dims, scale=scale, **options))
    for other in others:
        world.add(other)
    for step in range(3 if name in BRIEF else 20):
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
@each_form
@pytest.mark.parametrize("background", ["black", "white"])
def test_it_stands_out(name, crisp, background):
    shown = np.abs(picture(running_world(name, crisp=crisp), background)).max(axis=2) > 40
    assert shown.sum() > (
        25 if crisp else 100
    )  # a crisp form's picture has a quarter of the pixels


@each_preset
@each_form
def test_scale_multiplies_every_length(name, crisp):
    small, large = (
        running_world(name, crisp=crisp).particles(),
        running_world(name, scale=4, crisp=crisp).particles(),
    )
    if crisp and name in ("explosion", "hit", "sparks"):  # a longer tail has more pixels
        assert len(large) > len(small)
        gaps = np.linalg.norm(large.position - 4 * small.position[:, None], axis=2)
        close(gaps.min(axis=1), np.zeros(len(small)), 0.01)
        return
    close(large.position, 4 * small.position, 1e-3)
    if not crisp:  # whose images grow, and not its sizes
        close(large.size, 4 * small.size, 1e-3)


@each_preset
@each_form
def test_the_colour_shows_and_its_alpha_fades_everything(name, crisp):
    red, green, blue = picture(running_world(name, color="green", crisp=crisp), "black").sum(
        axis=(0, 1)
    )
    assert green > 1.2 * max(red, blue)
    assert not picture(running_world(name, color="#00ff0000", crisp=crisp), "black").any()


@each_preset
@each_form
def test_all_of_it_is_on_its_layer_and_ignores_gravity(name, crisp):
    world = running_world(name, fx.Gravity(900), layer="fx", crisp=crisp)
    assert np.array_equal(
        picture(world, "black", layer="fx"), picture(running_world(name, crisp=crisp), "black")
    )


@each_preset
@each_form
def test_in_3d_up_is_y(name, crisp):
    in_2d, in_3d = running_world(name, crisp=crisp), running_world(name, dims=3, crisp=crisp)
    assert picture(in_3d, "black").any()
    if name not in ("trail", "magic", "explosion", "portal", *BRIEF):
        assert in_2d.particles().position[:, 1].mean() * in_3d.particles().position[:, 1].mean() < 0


@each_preset
@each_form
def test_only_those_that_run_once_leave(name, crisp):
    world = fx.World()
    entity = world.add(getattr(fx.presets, name)(crisp=crisp))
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
        ("crisp", "yes"),
    ]:  # fmt: skip
        with pytest.raises((TypeError, ValueError), match=field):
            getattr(fx.presets, name)(**{field: value})


def test_weather_takes_dims_as_a_float_as_a_world_does():
    assert fx.presets.rain(dims=2.0).effect == fx.presets.rain().effect


@pytest.mark.parametrize("name", UPWARD)
@each_form
@pytest.mark.parametrize("toward", [(-1, 0), (0, -1), (0.6, 0.8), (0, 1, 0), (1, 0, 0), (0, 0, -1)])
def test_a_burst_goes_where_it_is_aimed(name, crisp, toward):
    dims = len(toward)
    world, preset = fx.World(dims=dims), getattr(fx.presets, name)(dims=dims, crisp=crisp)
    world.burst(preset, 500, toward=toward)
    mean = world.particles(preset.effect).velocity.mean(axis=0)
    close(mean / np.linalg.norm(mean), toward, 0.1)


@pytest.mark.parametrize("name", BRIEF)
@each_form
@pytest.mark.parametrize("toward", [(1, 0), (-1, 0), (0, -1), (-0.6, 0.8)])
def test_a_flash_is_drawn_the_way_that_it_is_aimed(name, crisp, toward):
    world, light = fx.World(), 0
    world.burst(getattr(fx.presets, name)(crisp=crisp), at=(0.5, 0.5), toward=toward)
    for _ in range(6):
        world.step(2)
        light += picture(world, "black").sum(axis=2)
    rows, columns = np.indices(light.shape) - 100
    center = np.array([(light * columns).sum(), (light * rows).sum()])
    close(center / np.linalg.norm(center), toward, 0.3)


@each_form
def test_a_muzzle_flash_is_aimed_in_3d_too(crisp):
    def reach(toward):
        world = fx.World(dims=3)
        world.burst(fx.presets.muzzle_flash(dims=3, scale=3, crisp=crisp), toward=toward)
        world.step(2)
        bright = picture(world, "black").max(axis=2) > 200
        return np.nonzero(bright)[1].mean() - 99.5

    assert reach((-1, 0, 0)) == pytest.approx(-reach((1, 0, 0)), abs=2)
    assert abs(reach((1, 0, 0))) > 5


@each_form
@pytest.mark.parametrize("name", ["debris", "splash"])
def test_a_count_is_its_pieces_and_none_falls_through_the_floor(name, crisp):
    world, preset = fx.World(), getattr(fx.presets, name)(crisp=crisp)
    world.add(fx.Transform((0, 1)), fx.InfinitePlaneDeflector())
    world.burst(preset, 30)
    assert len(world.particles(preset.effect)) == 30
    for _ in range(29):
        world.step(2)
        assert (world.particles(preset.effect).position[:, 1] <= 1).all()
    heights = 1 - world.particles(preset.effect).position[:, 1]
    assert (heights < 3).sum() > 15 if name == "debris" else not len(heights)


@pytest.mark.parametrize(
    ("name", "crisp"), [("fire", False), ("magic", False), ("portal", False), ("portal", True)]
)
def test_it_holds_its_shape_on_a_player_who_runs_and_jumps(name, crisp):
    def brightness(speed):
        """How bright it is about the hand, in each frame of a run, a jump and a sudden stop."""
        world, hand, sums = fx.World(seed=1), fx.Transform(), []
        world.add(hand, getattr(fx.presets, name)(scale=0.3, crisp=crisp))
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


def colors_in(pixels):
    return set(map(tuple, pixels.reshape(-1, 3).tolist()))


@each_preset
@pytest.mark.parametrize(
    "options", [{}, {"scale": 0.6, "color": "#40c06080"}, {"scale": 3.7}, {"dims": 3}], ids=str
)
def test_a_crisp_form_has_a_few_colours_and_mixes_with_no_background(name, options):
    options = options | ({"amount": 20} if name in WEATHER else {})
    world, colors = running_world(name, crisp=True, **options), set()
    for _ in range(4):
        on_black, on_white = picture(world, "black"), picture(world, "white") + 255
        covered = on_black.any(axis=2)
        assert np.array_equal(on_black[covered], on_white[covered])
        assert (on_white[~covered] == 255).all()
        colors |= colors_in(on_black[covered])
        world.update(0.07)
    assert 1 < len(colors) <= (14 if name == "confetti" else 9)


@pytest.mark.parametrize("name", ["portal", "hit"])
def test_a_larger_crisp_form_is_painted_again_and_a_huge_one_has_larger_pixels(name):
    def shown(scale):
        """The picture of the first moment, cut to what it covers."""
        world = fx.World()
        world.burst(getattr(fx.presets, name)(crisp=True, scale=scale), 1)
        pixels = picture(world, "black")
        covered = pixels.any(axis=2)
        return pixels[covered.any(axis=1)][:, covered.any(axis=0)]

    def doubled(pixels):
        return pixels.repeat(2, axis=0).repeat(2, axis=1)

    assert len(shown(2)) == pytest.approx(2 * len(shown(1)), abs=3)
    assert colors_in(shown(2)) == colors_in(shown(1))
    assert not np.array_equal(shown(2), doubled(shown(1)))
    assert np.array_equal(shown(4), doubled(shown(2)))


@pytest.mark.parametrize("name", ["portal", "rain"])
def test_alpha_is_the_share_of_a_crisp_forms_pixels_that_show(name):
    whole, half = (
        picture(running_world(name, crisp=True, color=(0, 200, 0, alpha)), "black").any(axis=2)
        for alpha in (255, 128)
    )
    assert half.sum() == pytest.approx(whole.sum() / 2, rel=0.25)


def test_crisp_forms_share_their_images_among_layers_worlds_and_near_scales():
    usual = fx.presets.portal(crisp=True).effect.look.texture
    assert fx.presets.portal(crisp=True, scale=1.05, layer=2, dims=3).effect.look.texture is usual


@pytest.mark.parametrize("dt", [1 / 20, 1 / 60, 1 / 144])
def test_the_crisp_portal_never_blinks(dt):
    world, portal = fx.World(dt=dt), fx.presets.portal(crisp=True)
    world.add(portal)
    world.step(2)
    for _ in range(300):
        world.update(1 / 211)
        assert len(world.particles(portal.effect))
