"""The Surface renderer on every kind of Surface, and textures from every kind of source."""

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import FOREVER, PICTURE, SurfacePainter, pixels_of, throw

import tuftfx as fx

ART = np.random.default_rng(0).integers(0, 255, (6, 4, 4), np.uint8)
BACKGROUND = (40, 90, 130)


def scene(blend="alpha"):
    world = fx.World()
    for look in (fx.Sprite(), fx.Sprite(ART), fx.OrientedSprite(), fx.Line(), fx.Ribbon()):
        effect = FOREVER.replace(jitter=500, size=(1, 20), color=fx.vary((128, 128, 128, 160), 127))
        world.burst(effect, 25, at=(64, 48), look=look.replace(blend=blend))
    world.step(9)
    return world


def drawn_on(surface, world, **options):
    surface.fill(BACKGROUND)
    world.draw(surface, **options)
    assert not surface.get_locked()
    return pixels_of(surface)


@pytest.mark.parametrize(
    ("flags", "format", "tolerance"),
    [
        (0, (32, (0xFF, 0xFF00, 0xFF0000, 0)), 0),
        (pygame.SRCALPHA, (32,), 3),
        (pygame.SRCALPHA, (32, (0xFF000000, 0xFF0000, 0xFF00, 0xFF)), 3),
        (0, (24,), 0),
        (0, (16,), 12),
        (pygame.SRCALPHA, (16,), 20),
    ],
)
def test_every_pixel_format_gives_the_same_picture(flags, format, tolerance):
    picture = drawn_on(pygame.Surface(PICTURE, flags, *format), scene())
    assert np.abs(picture - SurfacePainter()(scene(), BACKGROUND)).max() <= tolerance


def test_a_palette_gets_its_nearest_color_and_keeps_untouched_indices():
    surface = pygame.Surface((9, 9), depth=8)
    surface.set_palette(
        [(0, 0, 0), (0, 0, 0), (250, 10, 10), (10, 10, 250)] + [(255, 255, 255)] * 252
    )
    surface.fill(1)
    throw(fx.World(), (4, 4), look=fx.Point(), color="red").draw(surface)
    indices = pygame.surfarray.array2d(surface)
    assert (indices[4, 4], indices.sum()) == (2, 82)


@pytest.mark.parametrize(
    ("blend", "behind"), [("alpha", BACKGROUND), ("alpha", "white"), ("add", "black")]
)
def test_a_transparent_layer_composites_to_the_same_picture(blend, behind):
    layer, screen = pygame.Surface(PICTURE, pygame.SRCALPHA), pygame.Surface(PICTURE, depth=32)
    scene(blend).draw(layer)
    screen.fill(behind)
    screen.blit(layer, (0, 0))
    assert 0 < np.mean(pygame.surfarray.array_alpha(layer) == 0) < 0.8
    assert np.abs(pixels_of(screen) - SurfacePainter()(scene(blend), behind)).max() <= 4


RECTS = st.builds(
    pygame.Rect, st.integers(-9, 127), st.integers(-9, 95), st.integers(0, 140), st.integers(0, 110)
)


@given(RECTS, RECTS, st.sampled_from([32, 24]), st.sampled_from([0, 300, 1e6]))
def test_a_subsurface_and_a_clip_are_the_only_pixels_touched(area, clip, depth, huge):
    world, whole = scene(), pygame.Surface(PICTURE, depth=depth)
    throw(world, (64, 48), size=huge, rotation=10, color="#ff000040")
    expected = drawn_on(whole, world)
    area = area.clip(whole.get_rect()) or pygame.Rect(127, 95, 1, 1)
    part = whole.subsurface(whole.get_rect()).subsurface(area)
    whole.fill(BACKGROUND)
    part.set_clip(clip.move(-area.x, -area.y))
    world.draw(part, camera=area.topleft)
    inside, touched = np.zeros(PICTURE[::-1], bool), area.clip(clip)
    inside[touched.top : touched.bottom, touched.left : touched.right] = bool(touched)
    picture = pixels_of(whole)
    assert (picture[~inside] == BACKGROUND).all()
    assert np.sum(np.abs(picture - expected)[inside] > 4) <= 6  # a line can fall on another pixel


def test_an_empty_surface_is_harmless():
    surface = pygame.Surface((0, 0))
    scene().draw(surface)
    assert not surface.get_locked()


def test_more_kinds_of_sprite_than_the_sprite_cache_holds():
    world = fx.World()
    for _ in range(2):
        world.burst(
            FOREVER.replace(jitter=3000, size=(20, 64), color="#ffffff00", look=fx.Sprite(ART)), 1
        )
        for name in ("soft", "disc", "ring", "star", "smoke", "spark"):
            world.burst(
                FOREVER.replace(jitter=3000, size=(20, 64), look=fx.Sprite(name)), 900, at=(64, 48)
            )
    world.step()
    assert np.array_equal(SurfacePainter()(world), SurfacePainter()(world))


def test_paths_surfaces_and_arrays_give_the_same_texture(tmp_path):
    Image.fromarray(ART).save(tmp_path / "art.png")
    surface = pygame.image.frombytes(ART.tobytes(), (4, 6), "RGBA")
    sources = (ART, ART.astype(float), surface, tmp_path / "art.png", str(tmp_path / "art.png"))
    assert len({fx.Sprite(source) for source in sources}) == 1


def test_a_color_key_is_transparent():
    surface = pygame.Surface((2, 1), depth=24)
    surface.set_at((0, 0), "red")
    surface.set_colorkey("black")
    assert fx.Sprite(surface).texture.pixels[0].tolist() == [[255, 0, 0, 255], [0, 0, 0, 0]]


def test_a_file_is_decoded_and_stored_once_and_namesakes_are_kept_apart(tmp_path, monkeypatch):
    for color in ("red", "blue"):
        (tmp_path / color).mkdir()
        Image.new("RGB", (8, 8), color).save(tmp_path / color / "spark.png")
    opened, real_open = [], Image.open
    monkeypatch.setattr(
        Image, "open", lambda path, **how: opened.append(path) or real_open(path, **how)
    )
    world = fx.World()
    for nth in range(200):
        look = fx.Sprite(tmp_path / ("red", "blue")[nth % 2] / "spark.png")
        throw(world, (10 + nth % 2 * 20, 10), size=8 + nth / 100, look=look)
    assert SurfacePainter()(world)[10, [10, 30]].tolist() == [[255, 0, 0], [0, 0, 255]]
    assert (len(opened), world._builder.atlas.writes) == (2, 1 + 2)


def test_textures_of_released_effects_are_released():
    world = fx.World()
    for shade in range(300):
        world.burst(
            fx.Effect(
                life=0.03,
                size=4,
                look=fx.Sprite(np.full((8, 8, 3), (shade % 256, shade // 256, 7))),
            ),
            1,
            at=(9, 9),
        )
        assert SurfacePainter()(world)[9, 9].tolist() == [shade % 256, shade // 256, 7]
        world.step()
    assert world._builder.atlas.frames.used < 70


@pytest.mark.parametrize("content", [b"", b"not an image", b"\x89PNG\r\n\x1a\n" + bytes(40)])
def test_a_damaged_file_is_named(content, tmp_path):
    (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(ValueError, match=r"Sprite.texture: cannot read the image .*bad\.png"):
        fx.Sprite(tmp_path / "bad.png")


def test_any_number_of_threads_draws_the_same_pixels(monkeypatch):
    monkeypatch.setattr("tuftfx.render.software.renderer._MIN_THREADED_SECONDS", -1)
    world, area = fx.World(), pygame.Rect(0, 0, 200, 200)
    world.add(fx.GrassPatch(area, density=0.01, height=40))
    for fields in ({}, {"rotation": 30}, {"look": fx.Ribbon()}):
        world.burst(fx.Effect(size=(2, 30), jitter=200, **fields), 60, shape=area)
    world.step(9)

    def drawn(count):
        monkeypatch.setattr("tuftfx.systems.kernels.threads.count", count)
        surface = pygame.Surface(area.size, depth=32)
        world.draw(surface)
        return pygame.image.tobytes(surface, "RGB")

    assert drawn(1) == drawn(3)
