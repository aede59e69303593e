"""The Surface renderer's short cuts give the picture that the long way does."""

import numpy as np
import pygame
import pytest
from support import FOREVER, PICTURE, SurfacePainter, cube, pixels_of, throw
from support.pictures import MIDDLE, near, one

import tuftfx as fx

BACKGROUND = (40, 90, 130)


def blotches(seed, colored):
    """A small image that is clear but for a few texels, which may lie on its border."""
    rng = np.random.default_rng(seed)
    image = np.zeros((*rng.integers(3, 40, 2), 4), np.uint8)
    for _ in range(3):
        y, x = rng.integers(0, image.shape[:2])
        image[y, x] = (*(rng.integers(0, 256, 3) if colored else [255] * 3), 255)
    return image


@pytest.mark.parametrize("colored", [False, True])
@pytest.mark.parametrize("rotation", [0, 45, 90, 200])
def test_skipping_clear_texels_loses_nothing_that_opengl_draws(colored, rotation, gl):
    for seed, size in enumerate((5, 19.3, 47, 70.6, 131, 170) * 2):
        look = fx.Sprite(blotches(seed, colored))
        world = one((63.7, 48.2), size=size, rotation=rotation, look=look)
        difference = np.abs(SurfacePainter()(world, BACKGROUND) - gl(world, BACKGROUND))
        assert difference.max() <= 3, (seed, size)


@pytest.mark.parametrize("size", [9, 100, 150])
@pytest.mark.parametrize("blend", ["alpha", "add"])
def test_a_sprite_is_the_same_whether_it_is_new_seen_or_kept(size, blend):
    world = one(size=size, color=(200, 150, 90, 180), look=fx.Sprite("smoke", blend=blend))
    first, *later = (SurfacePainter()(world, BACKGROUND) for _ in range(4))
    assert (first != BACKGROUND).any()
    assert all(np.array_equal(first, picture) for picture in later)


@pytest.mark.parametrize("crisp", [False, True])
def test_plain_sprites_are_the_same_once_another_effect_has_an_aspect(crisp):
    images = [blotches(seed, colored=True) for seed in range(3)]
    look = fx.Sprite(images, crisp=crisp, frame_time=0.02, pivot=(0.2, 1), native_size=True)
    effect = FOREVER.replace(size=(0.5, 3), jitter=400, spin=fx.choice(0, 700), look=look)
    world, camera = fx.World(), fx.Camera2D(zoom=1.2, rotation=10 * crisp)
    world.burst(effect, 60, at=MIDDLE)
    world.step(5)
    plain = SurfacePainter()(world, camera=camera)
    throw(world, (-99, 0), aspect=2)
    assert plain.any()
    assert np.array_equal(SurfacePainter()(world, camera=camera), plain)


def test_many_faint_layers_do_not_drift():
    """A clear corner of a turned quad changes nothing, however often it is blended."""
    world = fx.World()
    world.burst(FOREVER.replace(size=60, rotation=(0, 90), look=fx.Sprite("ring")), 300, at=MIDDLE)
    assert (SurfacePainter()(world, BACKGROUND)[38:58, 54:74] == BACKGROUND).all()


@pytest.mark.parametrize(
    ("blend", "alpha", "expected"),
    [
        ("alpha", 255, (250, 100, 0)),
        ("alpha", 102, (124, 94, 78)),
        ("add", 255, (255, 190, 130)),
        ("multiply", 255, (39, 35, 0)),
    ],
)
@pytest.mark.parametrize("count", [1, 50])
def test_points_blend_alike_alone_and_in_a_run(blend, alpha, expected, count, draw):
    world = fx.World()
    effect = FOREVER.replace(color=(250, 100, 0, alpha), look=fx.Point(blend=blend))
    for nth in range(count):
        world.burst(effect, 1, at=(3 * nth - 0.5, 7.9))  # the first and the last few are outside
    world.burst(effect, 1, at=(0.5, 20))
    picture = draw(world, BACKGROUND)
    lit = [[7, x] for x in range(2, min(3 * count - 1, 128), 3)]
    assert np.argwhere((picture != BACKGROUND).any(axis=2)).tolist() == [*lit, [20, 0]]
    near(picture[20, 0], expected)


def test_steep_blades_match_those_drawn_the_general_way():
    """A target with alpha takes no short cut, and here it is opaque."""
    world = fx.World()
    world.add(fx.GrassPatch(pygame.Rect(0, 70, 128, 25), density=0.02, height=70, width=(0.5, 9)))
    world.add(fx.GlobalWind(80))
    world.step(20)
    layer = pygame.Surface(PICTURE, pygame.SRCALPHA)
    layer.fill(BACKGROUND)
    world.draw(layer)
    difference = np.abs(pixels_of(layer) - SurfacePainter()(world, BACKGROUND)).max(axis=2)
    assert (pixels_of(layer) != BACKGROUND).any(axis=2).mean() > 0.3
    assert (difference > 5).mean() < 0.002


def crowd_of(look, **fields):
    world = fx.World(dims=3)
    effect = FOREVER.replace(jitter=40, size=0.3, color=fx.vary("#808080c0", 120), look=look)
    world.burst(effect, 400, at=(0, 1, 0), **fields)  # some fly out of view
    return world


def among_grass():
    world = crowd_of(fx.Sprite(blend="screen"))
    throw(world, (0, 1, 2), look=fx.Ribbon(), size=0.2, velocity=(3, 0, 0))
    world.add(fx.GrassPatch(fx.DiscShape(5), density=6, height=2))
    return world


def rays_from_afar():
    world, look = fx.World(), fx.RadialSprite("square", blend="add", center=MIDDLE)
    world.burst(FOREVER.replace(size=90, color="#080808", look=look), 40, shape=fx.DiscShape(1e9))
    return world


SCENES = {
    "points": lambda: crowd_of(fx.Point(blend="add")),
    "sorted points": lambda: crowd_of(fx.Point()),
    "sprites": lambda: crowd_of(fx.Sprite("star", blend="add"), rotation=(0, 90)),
    "large sprites": lambda: crowd_of(
        fx.Sprite(blend="add"), size=(9, 25), color="#03020180", rotation=fx.choice(0, 9)
    ),
    "meshes": lambda: crowd_of(fx.Object([fx.Mesh(*cube())])),
    "grass": among_grass,
    "vast sprites": rays_from_afar,
}


@pytest.mark.parametrize("scene", SCENES)
def test_any_number_of_threads_makes_the_same_picture(scene, draw, monkeypatch):
    monkeypatch.setattr("tuftfx.render.geometry.particles._MIN_PARTICLES_PER_THREAD", 20)
    monkeypatch.setattr("tuftfx.render.geometry.grass._MIN_BLADES_PER_THREAD", 64)
    monkeypatch.setattr("tuftfx.render.software.renderer._MIN_THREADED_SECONDS", -1)

    def drawn(count):
        monkeypatch.setattr("tuftfx.systems.kernels.threads.count", count)
        world = SCENES[scene]()
        world.step(12)
        return draw(world)

    alone = drawn(1)
    assert alone.any(axis=2).sum() > 100
    assert all(np.array_equal(alone, drawn(count)) for count in (2, 3, 8))
