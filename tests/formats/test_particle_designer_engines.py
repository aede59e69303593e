"""Known answers from the source of the engines that .pex and .plist files are made for.

A .plist is cocos2d-x's. A .pex is 71squared's if it has yCoordFlipped, and otherwise Starling's.
"""

import numpy as np
import pytest
from support import births, close, world_with
from support.effect_files import (
    PIXELS,
    PLAIN,
    embedded,
    image_bytes,
    imported,
    pex,
    plist,
    write,
)

import tuftfx as fx
from tuftfx import cli

STEADY = PLAIN | {"startParticleSize": 20, "finishParticleSize": 20}
ORBIT = {"emitterType": 1, "maxRadius": 100, "minRadius": 100}


def from_pex(folder, settings, **options):
    return fx.load_effect(write(folder / "effect.pex", pex(PLAIN | settings)), **options)


def pixels_of(emitter):
    return emitter.effect.look.texture.pixels


def one_shot(emitter, seconds, count=4000):
    world = fx.World()
    world.burst(emitter, count)
    world.prewarm(seconds)
    return world.particles()


@pytest.mark.parametrize(
    ("form", "on_disk", "drawn"),
    [
        (plist, image_bytes(pixels=255 - PIXELS), 255 - PIXELS),
        (plist, b"not an image", PIXELS),
        (pex, image_bytes(pixels=255 - PIXELS), PIXELS),
    ],
    ids=["cocos takes the file", "unless it is damaged", "71squared takes the data"],
)
def test_a_named_file_or_the_embedded_image(tmp_path, form, on_disk, drawn):
    write(tmp_path / "lie.jpg", on_disk)
    path = write(tmp_path / "effect.pex", form(PLAIN | embedded(image_bytes())))
    assert (pixels_of(fx.load_effect(path)) == drawn).all()


@pytest.mark.parametrize(
    ("beside", "stands_in"),
    [
        (["particle.png"], "'particle.png'"),
        (["Effect.png", "other.png"], "'Effect.png'"),
        (["one.png", "two.png"], "a soft dot"),
        ([], "a soft dot"),
    ],
)
def test_a_pex_whose_image_has_another_name_still_opens(tmp_path, beside, stands_in):
    for name in beside:
        write(tmp_path / name, image_bytes())
    with pytest.warns(UserWarning, match=f"'texture.png' was not found, so {stands_in} stands in"):
        emitter = from_pex(tmp_path, {"textureFileName": "texture.png"})
    assert np.array_equal(pixels_of(emitter), PIXELS) == (stands_in != "a soft dot")


@pytest.mark.parametrize("junk", [">", "\n</dict></plist>", "\n\0junk"])
def test_text_after_the_settings_is_passed_over(tmp_path, junk):
    emitter = fx.load_effect(write(tmp_path / "junk.plist", plist(PLAIN) + junk))
    assert repr(emitter) == repr(imported(tmp_path, {}))


@pytest.mark.parametrize(
    ("source", "destination", "over_black", "over_grey"),
    [(770, 1, 64, 164), (770, 771, 64, 114), (1, 771, 128, 178), (1, 1, 128, 228)],
)
@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_images_are_premultiplied_before_the_blend_factors_apply(
    tmp_path, draw, kind, source, destination, over_black, over_grey
):
    half_clear = np.full((8, 8, 4), (255, 255, 255, 128), np.uint8)
    blend = {"blendFuncSource": source, "blendFuncDestination": destination}
    world = fx.World()
    emitter = imported(tmp_path, STEADY | blend | embedded(image_bytes(kind, half_clear)))
    world.burst(emitter, 1, at=(50, 50))
    close(draw(world)[50, 50], over_black, 1)
    close(draw(world, (100, 100, 100))[50, 50], over_grey, 1)


def test_a_flipped_plist_moves_against_its_velocity_in_x_as_in_y(tmp_path):
    settings = {"angle": 30, "speed": 100, "gravityx": 10, "gravityy": -50, "yCoordFlipped": -1}
    settings |= {"radialAcceleration": 60, "tangentialAcceleration": 20}
    position, velocity = np.zeros(2), 100 * np.array([3**0.5 / 2, 0.5])
    for _ in range(60):
        n = position / (np.hypot(*position) or 1)
        velocity += ((10, -50) + 60 * n + 20 * np.array([-n[1], n[0]])) / 60
        position -= velocity / 60
    close(one_shot(imported(tmp_path, settings), 1, 1).position[0], position * (1, -1), 1e-3)


def test_a_flip_mirrors_only_y_in_radius_mode_in_a_pex_and_with_y_up_given(tmp_path):
    settings = {"angle": 30, "yCoordFlipped": -1}
    x, y = 3**0.5 / 2, 0.5
    close(imported(tmp_path, settings).direction, (-x, y))
    close(imported(tmp_path, settings | ORBIT).direction, (-x, -y))
    close(imported(tmp_path, settings, y_up=False).direction, (x, y))
    close(from_pex(tmp_path, settings).direction, (x, y))


@pytest.mark.parametrize(
    ("end", "flipped", "at_half_life"), [(90, 1, -30), (130, 1, -10), (90, -1, 330)]
)
def test_the_direction_replaces_the_start_angle(tmp_path, end, flipped, at_half_life):
    settings = {"angle": 30, "speed": 100, "rotationIsDir": True, "yCoordFlipped": flipped}
    emitter = imported(tmp_path, settings | {"rotationStart": 90, "rotationEnd": end})
    close(one_shot(emitter, 1, 1).rotation, at_half_life, 1e-3)


def test_two_variances_of_an_aligned_rotation_are_merged(tmp_path):
    settings = {"rotationIsDir": True, "rotationStartVariance": 30, "rotationEndVariance": 40}
    with pytest.warns(UserWarning, match="rotationIsDir: .* merged"):
        assert imported(tmp_path, settings).effect.end_rotation == fx.vary(0, 50)


@pytest.mark.parametrize(
    ("settings", "mean_at_half_life"),
    [
        (
            {"startParticleSize": -20, "startParticleSizeVariance": 60, "finishParticleSize": -1},
            20 / 3,
        ),
        ({"finishParticleSize": -20, "finishParticleSizeVariance": 60}, (20 + 20 / 3) / 2),
    ],
)
def test_a_size_below_zero_keeps_its_clamped_average(tmp_path, settings, mean_at_half_life):
    with pytest.warns(UserWarning, match="ParticleSize: it is out of range"):
        emitter = imported(tmp_path, STEADY | settings)
    close(one_shot(emitter, 1).size.mean(), mean_at_half_life, 0.4)


def test_a_colour_over_one_is_clamped_after_it_varies(tmp_path):
    settings = {"startColorRed": 1.5, "startColorVarianceRed": 0.5}
    assert (one_shot(imported(tmp_path, settings), 0).color == 255).all()
    with pytest.warns(UserWarning, match="startColorRed: it is out of range"):
        emitter = imported(tmp_path, settings | {"startColorVarianceRed": 1})
    close(one_shot(emitter, 0).color[:, 0].mean(), 255 * (1 - 1 / 16), 1.5)


@pytest.mark.parametrize(
    ("load", "end", "at_half_life"),
    [(imported, None, 10), (imported, -1, 20), (from_pex, -1, 10), (from_pex, None, 20)],
)
def test_an_end_size_that_is_missing_or_minus_one(tmp_path, load, end, at_half_life):
    settings = {"startParticleSize": 20} | ({} if end is None else {"finishParticleSize": end})
    close(one_shot(load(tmp_path, settings), 1, 1).size, at_half_life, 1e-3)


@pytest.mark.parametrize(("load", "radius"), [(imported, 100), (from_pex, 49.5)])
def test_an_end_radius_of_minus_one(tmp_path, load, radius):
    emitter = load(tmp_path, ORBIT | {"minRadius": -1})
    close(one_shot(emitter, 1, 1).position[0], (-radius, 0), 1e-3)


@pytest.mark.parametrize(
    ("load", "duration", "born"),
    [(imported, 0.05, 100), (imported, 0.02, 50), (from_pex, 0.05, 75), (from_pex, 0.02, 50)],
)
def test_a_short_duration_lasts_whole_frames(tmp_path, load, duration, born):
    settings = {"maxParticles": 300, "particleLifespan": 0.2, "duration": duration}
    world = world_with(load(tmp_path, settings))
    world.step(30)
    assert world.stats.born == born


@pytest.mark.parametrize(
    ("load", "settings", "follows"),
    [
        (from_pex, ORBIT, True),
        (from_pex, {}, False),
        (imported, ORBIT, False),
        (imported, {"positionType": 2}, True),  # as in Cocos Creator: cocos2d-x never reads it
    ],
)
def test_which_particles_follow_the_emitter(tmp_path, load, settings, follows):
    world = world_with(place := fx.Transform(), load(tmp_path, settings))
    world.step(10)
    before = world.particles().position[0]
    place.position = (30, 0)
    world.step()
    close(world.particles().position[0] - before, (30 * follows, 0), 1e-3)


def test_unlike_in_cocos_gravity_does_not_turn_with_the_emitter(tmp_path):
    particles = births(imported(tmp_path, {"gravityy": 100}), 1, fx.Transform(rotation=90))
    close(particles.position[0], (0, -50), 1)


def test_unlike_in_starling_a_pex_that_says_so_is_y_up(tmp_path):
    settings = {"angle": 90, "yCoordFlipped": 1}
    assert from_pex(tmp_path, settings).direction == (0, -1)
    assert from_pex(tmp_path, settings, y_up=False).direction == (0, 1)


@pytest.mark.parametrize(
    ("load", "seconds", "mean"),
    [(imported, 1, 5 / 8), (from_pex, 1, 1 / 2), (from_pex, 1.5, 1 / 3)],
)
def test_cocos_clamps_alpha_at_birth_and_starling_as_it_draws(tmp_path, load, seconds, mean):
    emitter = load(tmp_path, {"finishColorAlpha": 0, "finishColorVarianceAlpha": 1})
    close(one_shot(emitter, seconds).color[:, 3].mean(), 255 * mean, 3)
    fx.save_effect(emitter, tmp_path / "saved.toml")
    assert fx.load_effect(tmp_path / "saved.toml").effect == emitter.effect


def test_other_channels_of_a_pex_are_clamped_at_birth_with_a_note(tmp_path):
    with pytest.warns(UserWarning, match=r"finishColor\.red: .* at half life by 1[23]%"):
        from_pex(tmp_path, {"finishColorRed": 0, "finishColorVarianceRed": 1})


@pytest.mark.parametrize(
    "settings",
    [
        {"maxParticles": 0},
        {"blendFuncSource": 0, "blendFuncDestination": 0},
        {"blendFuncSource": 0, "blendFuncDestination": 1},
    ],
)
@pytest.mark.parametrize("form", [pex, plist])
def test_a_file_that_draws_nothing_loads_and_fails_its_check(tmp_path, capsys, form, settings):
    path = write(tmp_path / "blank.pex", form(PLAIN | settings))
    with pytest.warns(UserWarning, match="it draws nothing"):
        fx.load_effect(path)
    assert cli.main(["check", str(path)]) == 1
    (line,) = capsys.readouterr().out.splitlines()
    assert f"{next(iter(settings))}: it draws nothing" in line
