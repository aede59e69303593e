"""The scene that shows one effect: its camera and its moment fit the effect."""

import numpy as np
import pytest
from support import SQUARE, lit

import tuftfx as fx
from tuftfx.capture.frames import still
from tuftfx.formats.showcase import showcase

DOT = fx.Effect(size=10, life=2, look=SQUARE)


def shown(effect, generator, **emitter):
    """The scene, and the box of what is lit in its picture."""
    scene = showcase(fx.Emitter(effect, generator, **emitter), "test")
    return scene, lit(np.asarray(still(scene)))


def test_one_that_fits_is_left_as_it_is():
    scene, (left, _, width, _) = shown(DOT.replace(speed=100), fx.Rate(30))
    assert (scene.camera, scene.status) == (None, "")
    assert (left, width) == pytest.approx((478, 200), abs=15)


def test_one_that_runs_off_a_side_is_centred_at_its_own_scale():
    scene, (left, _, width, height) = shown(DOT.replace(speed=400), fx.Rate(30))
    assert (scene.camera.zoom, height) == (1, pytest.approx(10, abs=1))
    assert left + width / 2 == pytest.approx(480, abs=40)


def test_particles_that_fly_far_away_are_not_followed():
    scene, (left, _, width, height) = shown(DOT.replace(speed=2000), fx.Rate(600))
    assert (scene.camera.zoom, height) == (1, pytest.approx(10, abs=1))
    assert (left, left + width) == (pytest.approx(50, abs=15), 960)


def test_a_source_that_is_wider_than_the_picture_is_shown_whole():
    scene, _ = shown(DOT, fx.Rate(3000), shape=fx.RectangleShape((2000, 0)))
    assert scene.camera.zoom == pytest.approx(0.49, abs=0.02)


@pytest.mark.parametrize("factor", [0.01, 30])
def test_one_that_is_tiny_or_huge_is_zoomed_to_fit(factor):
    effect = DOT.replace(speed=100, spread=180).scaled(factor)
    scene, (left, top, width, height) = shown(effect, fx.Rate(200))
    assert scene.status.startswith("Shown at")
    assert 250 < height <= 600
    assert (left + width / 2, top + height / 2) == pytest.approx((480, 300), abs=30)


@pytest.mark.parametrize("start", [0, 3])
def test_a_flash_is_pictured_while_it_shows(start):
    scene, box = shown(DOT.replace(life=0.5, speed=200, spread=180), fx.Bursts((start, 50)))
    assert start < scene.picture_time < start + 0.5
    assert box[2] > 60


def test_the_old_particles_of_a_prewarm_do_not_shrink_the_picture():
    falling = fx.Effect(life=5, size=20, acceleration=(0, 400))
    scene = showcase(fx.Emitter(falling, fx.Rate(30), prewarm=5), "rain")
    assert scene.camera.zoom == 1


@pytest.mark.parametrize(
    "tall",
    [
        DOT.replace(size=2, look=fx.Sprite(np.full((900, 9), 255), native_size=True)),
        DOT.replace(size=18, look=fx.Sprite(np.full((900, 9), 255))),
        DOT.replace(size=18, aspect=100),
    ],
)
def test_a_sprite_is_framed_by_its_drawn_size(tall):
    scene, _ = shown(tall.replace(speed=1), fx.Rate(5))
    assert scene.camera.zoom == pytest.approx(600 / 1800, rel=0.01)


@pytest.mark.parametrize(
    "dark",
    [
        DOT.replace(color="black"),
        DOT.replace(look=fx.Sprite(np.full((4, 4, 4), (0, 0, 0, 255), np.uint8))),
        DOT.replace(color="red", look=SQUARE.replace(blend="multiply")),
    ],
)
def test_one_that_would_not_show_on_black_has_a_grey_sky(dark):
    picture = np.asarray(still(showcase(fx.Emitter(dark, fx.Rate(5)), "test")))
    assert (picture[0, 0, 1], picture[300, 480, 1]) == (127, 0)


def test_dim_particles_that_add_up_stay_on_black():
    dim = DOT.replace(color=(20, 20, 20), look=SQUARE.replace(blend="add"))
    picture = np.asarray(still(showcase(fx.Emitter(dim, fx.Rate(50)), "test")))
    assert (picture[0, 0, 1], picture[300, 480, 1]) == (0, 255)
