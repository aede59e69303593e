"""Mip levels are made when first drawn, shared between worlds, and never change a picture."""

import copy
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FOREVER, SurfacePainter, throw, world_with
from support.interruption import interrupted

import tuftfx as fx
from tuftfx.render import blade_atlas, mip_levels
from tuftfx.render.mip_levels import LEVEL_SIZES, MipImage
from tuftfx.systems.storage import rules

paint = SurfacePainter()


def noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)


def level_of(image, across, down):
    """The bytes of a level, as [row, column, channel]."""
    width, height = min(LEVEL_SIZES[across], image.width), min(LEVEL_SIZES[down], image.height)
    texels = image.levels([down * image.across + across])[0].texels
    return texels[: width * height].view(np.uint8).reshape(height, width, 4)


def averaged(pixels, height, width):
    """Repeating each pixel makes the boxes whole numbers of them."""
    rows = pixels.repeat(height, 0).reshape(height, -1, *pixels.shape[1:]).mean(axis=1)
    return rows.repeat(width, 1).reshape(height, width, -1, 4).mean(axis=2)


def premultiplied(pixels):
    return np.rint(np.dstack([pixels[..., :3] * (pixels[..., 3:] / 255), pixels[..., 3]]))


def forbid_new_work(monkeypatch):
    monkeypatch.delattr(mip_levels, "_resized")
    monkeypatch.delattr(blade_atlas, "bend_and_cut")


@given(st.integers(1, 70), st.integers(1, 70), st.integers(0, 11), st.integers(0, 11))
def test_a_level_is_the_box_average_of_premultiplied_pixels(height, width, across, down):
    image = MipImage(pixels := noise(height, width))
    level = level_of(image, across % image.across, down % image.down)
    assert np.abs(level - averaged(premultiplied(pixels), *level.shape[:2])).max() < 0.501


@pytest.mark.parametrize("pixels", [noise(37, 300), noise(9, 20) | [255, 255, 255, 0]])
def test_levels_are_the_same_whether_made_together_or_alone(pixels):
    together, alone = (MipImage(pixels.astype(np.uint8)) for _ in range(2))
    for number, level in enumerate(together.levels(range(alone.across * alone.down))):
        assert level.texels.tolist() == alone.levels([number])[0].texels.tolist()


def test_a_small_level_of_a_large_image_is_rounded_only_once_more():
    image = MipImage(pixels := noise(256, 1280))
    assert np.abs(level_of(image, 5, 3) - averaged(premultiplied(pixels), 4, 8)).max() < 1


def test_a_mask_holds_each_texels_neighbours_whatever_colour_is_clear():
    pixels = np.full((2, 2, 4), 255, np.uint8)
    pixels[..., 3], pixels[0, 0, :3] = [[0, 20], [30, 40]], 7
    expected = [[[0, 20, 30, 40], [20, 20, 40, 40]], [[30, 40, 30, 40], [40, 40, 40, 40]]]
    assert level_of(MipImage(pixels), 1, 1).tolist() == expected


def test_only_the_level_that_is_drawn_is_stored():
    world = throw(fx.World(), (50, 50), size=16, look=fx.Sprite(noise(512, 512), frames=16))
    paint(world)
    assert world._builder.atlas.texels.used < 2 * 16 * 16


def test_a_second_world_filters_and_bakes_nothing(monkeypatch):
    sheet, blade = fx.Sprite(noise(40, 40), frames=4), fx.Sprite(noise(9, 3)).texture

    def picture():
        patch = fx.GrassPatch([(20, 50), (30, 50)], textures=[blade], crisp=True)
        return paint(throw(world_with(patch), (60, 50), size=12, look=sheet))

    first = picture()
    forbid_new_work(monkeypatch)
    assert first.any()
    assert (picture() == first).all()


def test_a_picture_does_not_depend_on_what_was_drawn_before(draw):
    def subject(world, look):
        return throw(world, (64, 48), size=29, rotation=20, look=look)

    expected = draw(subject(fx.World(), fx.Sprite(noise(300, 300))))
    world, look = fx.World(), fx.Sprite(noise(300, 300))
    for nth in range(70):  # enough for some to be freed, and their place used again
        for each in (look, fx.Sprite(noise(20, 20, nth))):
            world.burst(fx.Effect(life=0.01, size=1 + 3 * nth, look=each), 1, at=(64, 48))
        draw(world)
        world.step(2)
    assert (draw(subject(world, look)) == expected).all()


def test_gl_uploads_only_a_new_image_and_catches_up_after_many(gl, monkeypatch):
    from tuftfx.render.opengl.api import GL

    world = throw(fx.World(), (64, 48), size=128, look=fx.Sprite(noise(128, 128)))
    gl(world)
    sizes, upload = [], GL.glBufferSubData
    monkeypatch.setattr(GL, "glBufferSubData", lambda *a: sizes.append(a[2]) or upload(*a))
    for count in (1, 80):
        for nth in range(count):
            expected = paint(throw(world, (nth + 9, 9), size=8, look=fx.Sprite(noise(8, 8, nth))))
        assert np.abs(gl(world) - expected).max() <= 3
    assert sizes[0] < 2 * 8 * 8 * 4


def test_levels_go_with_their_texture_and_not_into_its_pickle():
    look = fx.Sprite(noise(64, 64))
    size = len(pickle.dumps(look))
    with fx.World() as world:
        paint(throw(world, (50, 50), size=64, look=look))
    assert len(pickle.dumps(look)) == size
    assert pickle.loads(pickle.dumps(look)) == copy.deepcopy(look) == look
    texture = weakref.ref(look.texture)
    del look, world
    gc.collect()
    assert texture() is None


def test_worlds_on_several_threads_can_be_first_to_draw_one_texture():
    def film(look):
        return [paint(throw(fx.World(), (64, 48), size=s, look=look)).tobytes() for s in (9, 90)]

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(film, [fx.Sprite(noise(600, 600))] * 4))
    assert together == [film(fx.Sprite(noise(600, 600)))] * 4


@pytest.mark.parametrize("within", ["mip_levels", "blade_atlas", "components/texture"])
def test_an_exception_while_a_texture_is_prepared_spoils_no_other_world(within):
    def textures():
        return fx.Sprite([noise(256, 8), noise(5, 3)]).texture

    def picture(images):
        patch = fx.GrassPatch([(20, 50)], textures=images[1], crisp=True)
        return paint(throw(world_with(patch), (60, 50), size=2, look=fx.Sprite(images[0])))

    expected = picture(textures())
    for images, where in interrupted(textures, picture, within=within):
        assert (picture(images) == expected).all(), where


def test_preloading_leaves_a_first_draw_nothing_to_make(monkeypatch):
    inner = FOREVER.replace(size=(1, 90), look=fx.Sprite(noise(90, 140), frames=2))
    outer = FOREVER.replace(size=9, look=fx.Object([noise(7, 7)], crisp=True), speed=(3.25, 4))
    parts = [
        fx.Emitter(outer.replace(on_birth=fx.Child(inner, 40)), fx.Rate(60)),
        fx.GrassPatch(pygame.Rect(0, 50, 99, 1), density=0.1, textures=noise(9, 3), crisp=True),
        fx.MutationBox(0, size=5, to_texture=noise(20, 20)),
    ]
    fx.World().preload(*parts, fx.Transform(), object())
    forbid_new_work(monkeypatch)
    monkeypatch.delattr(rules, "_field_rules")
    world = fx.World()
    for part in parts:
        world.add(fx.Transform((64, 48)), part)
    for _ in range(3):
        world.step()
        assert paint(world).any()


def test_preloading_compiles_a_formula(monkeypatch):
    class Still(fx.Formula):
        def velocity(self, p, site, dt):
            return p.velocity * 0.0

    loaded = []
    monkeypatch.setattr(
        "tuftfx.systems.interactors.custom.load_unlisted", lambda _, name: loaded.append(name)
    )
    fx.World().preload(Still())
    assert loaded == ["the formula Still"]


def test_preloading_changes_neither_the_simulation_nor_the_order_of_drawing():
    def outcome(*preloaded):
        world = fx.World()
        world.preload(*preloaded)
        for preset in (fx.presets.smoke, fx.presets.fire):
            world.add(fx.Transform((64, 90)), preset())
        world.step(30)
        return world.digest(), paint(world).tobytes()

    assert outcome(fx.presets.fire(), fx.presets.smoke().effect) == outcome()


@pytest.mark.parametrize("wrong", ["fire", fx.presets.fire, [FOREVER], iter([FOREVER]), None])
def test_preloading_refuses_what_is_plainly_no_effect(wrong):
    with pytest.raises(TypeError, match="preload: each argument must be an effect"):
        fx.World().preload(wrong)


@pytest.mark.parametrize("image", [pygame.Surface((4, 4)), noise(4, 4), Path("hit.png")])
def test_preloading_refuses_a_bare_image_which_it_could_keep_nothing_with(image):
    with pytest.raises(TypeError, match="preload: give an image in the look"):
        fx.World().preload(image)


def test_preloading_checks_the_axes():
    with pytest.raises(ValueError, match="has 3 axes, but the world has 2"):
        fx.World().preload(fx.presets.fire(dims=3))
