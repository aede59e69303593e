"""Surfaces of every format, as targets and as textures. What pygame's own blit does is right."""

import functools

import numpy as np
import pygame
import pytest
from support import FOREVER, SQUARE, pixels_of, throw
from support.pictures import near

import tuftfx as fx
from tuftfx.capture.frames import as_image

SIZE = (45, 30)
RGB, BGR = (0xFF0000, 0xFF00, 0xFF), (0xFF, 0xFF00, 0xFF0000)
MAC = (0, 32, (*RGB, 0xFF000000))
FORMATS = {
    "palette": (0, 8),
    "332": (0, 8, (0xE0, 0x1C, 3, 0)),
    "12": (0, 12),
    "15": (0, 15),
    "16": (0, 16),
    "16 bgr": (0, 16, (0x1F, 0x7E0, 0xF800, 0)),
    "4444": (pygame.SRCALPHA, 16),
    "4444 opaque": (0, 16, (0xF00, 0xF0, 0xF, 0xF000)),
    "1555": (pygame.SRCALPHA, 16, (0x7C00, 0x3E0, 0x1F, 0x8000)),
    "5551": (pygame.SRCALPHA, 16, (0xF800, 0x7C0, 0x3E, 1)),
    "24": (0, 24),
    "24 bgr": (0, 24, (*BGR, 0)),
    "32": (0, 32),
    "32 bgr": (0, 32, (*BGR, 0)),
    "rgbx": (0, 32, (0xFF000000, 0xFF0000, 0xFF00, 0)),
    "mac": MAC,
    "argb": (pygame.SRCALPHA, 32),
    "rgba": (pygame.SRCALPHA, 32, (0xFF000000, 0xFF0000, 0xFF00, 0xFF)),
    "rgba opaque": (0, 32, (0xFF000000, 0xFF0000, 0xFF00, 0xFF)),
}
every_format = pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
ART = (
    np.random.default_rng(0).integers(0, 255, (6, 6, 4), np.uint8) * np.uint8(np.tri(6))[..., None]
)
CUTOUT = np.dstack([ART[..., :3], 255 * np.tri(6)])


def noise(format):
    """A Surface whose every bit is random, in its alpha and its padding too."""
    surface = pygame.Surface(SIZE, *format)
    surface.get_buffer().write(np.random.default_rng(1).bytes(surface.get_pitch() * SIZE[1]))
    return surface


def memory(surface):
    """As [row, column, byte]."""
    rows = np.frombuffer(surface.get_buffer().raw, np.uint8).reshape(SIZE[1], -1)
    return rows[:, : SIZE[0] * surface.get_bytesize()].reshape(*SIZE[::-1], -1)


def blitted(surface, background=(90, 160, 30)):
    screen = pygame.Surface(surface.get_size(), depth=32)
    screen.fill(background)
    screen.blit(surface, (0, 0))
    return pixels_of(screen)


@functools.cache
def scene(blend="alpha"):
    """Something for each of the rasteriser's loops, with faint edges and clear corners."""
    world = fx.World()
    world.add(fx.GrassPatch([(22, 28), (43, 28)], height=20, width=3))
    for nth, look in enumerate([fx.Sprite(), fx.Sprite(ART), fx.Sprite(CUTOUT, crisp=True)]):
        for x, rotation in ((5, 0), (14, 30), (42, 0)):
            look = look.replace(blend=blend)
            throw(world, (x, 5 + 9 * nth), size=9, rotation=rotation, look=look)
    throw(world, (26, 4), (60, 120), size=3, look=fx.Ribbon("soft", blend=blend))
    world.step(9)
    return world


@pytest.mark.parametrize("blend", ["alpha", "add", "multiply", ("dst_alpha", "one")])
@pytest.mark.parametrize("as_subsurface", [False, True])
def test_an_alpha_mask_without_the_flag_is_opaque(blend, as_subsurface):
    mac, plain, world = noise(MAC), noise((0, 32)), scene(blend)
    for surface in (mac, plain):
        world.draw(surface.subsurface(2, 1, 42, 28) if as_subsurface else surface)
    assert np.array_equal(pixels_of(mac), pixels_of(plain))
    assert as_image(mac) == as_image(plain)


@pytest.mark.parametrize("blend", ["alpha", "add", "multiply"])
def test_a_copy_of_an_opaque_surface_with_an_alpha_mask_is_still_opaque(blend):
    mac = pygame.Surface(SIZE, *MAC)
    mac.fill("navy")
    scene(blend).draw(mac)
    assert pygame.surfarray.array_alpha(mac).min() == 255


@every_format
def test_a_target_gets_the_picture_as_nearly_as_it_can_and_keeps_its_other_bits(format):
    surface, world = noise(format), scene()
    before, clip = memory(surface), pygame.Rect(3, 2, 41, 27)
    has_alpha = bool(format[0])
    layer, expected = (pygame.Surface(SIZE, flags, 32) for flags in (pygame.SRCALPHA, format[0]))
    for x, y in np.ndindex(SIZE):
        expected.set_at((x, y), surface.get_at((x, y)))
    for each in (surface, layer, expected):
        each.set_clip(clip)
        world.draw(each)
    assert not surface.get_locked()

    covered = pygame.surfarray.array_alpha(layer).T > 0
    assert 200 < covered.sum() < 800
    assert np.array_equal(memory(surface)[~covered], before[~covered])
    masks = [mask & 0xFFFFFFFF for mask in surface.get_masks()]
    steps = [255 / (2 ** mask.bit_count() - 1) if mask else 85 for mask in masks]
    errors = np.abs(pixels_of(surface) - pixels_of(expected)).max(axis=(0, 1))
    assert (errors <= np.divide(steps[:3], 2) + 2).all()
    if has_alpha:
        ours, theirs = map(pygame.surfarray.array_alpha, (surface, expected))
        near(ours.astype(int), theirs, steps[3] / 2 + 1)
    if any(masks):
        unused = np.array([~sum(masks)], np.int64).view(np.uint8)[: surface.get_bytesize()]
        assert np.array_equal(memory(surface) & unused, before & unused)


@pytest.mark.parametrize("name", ["15", "16", "24", "32", "rgbx", "mac", "rgba opaque"])
def test_a_sprite_changes_an_opaque_target_as_a_blit_of_its_image_does(name):
    ours, theirs = noise(FORMATS[name]), noise(FORMATS[name])
    throw(fx.World(), (13, 13), size=6, look=fx.Sprite(ART, crisp=True)).draw(ours)
    theirs.blit(pygame.image.frombytes(ART.tobytes(), (6, 6), "RGBA"), (10, 10))
    assert np.abs(blitted(ours) - blitted(noise(FORMATS[name]))).max() > 90
    near(blitted(ours), blitted(theirs), 3 if ours.get_bytesize() > 2 else 17)  # SDL rounds down


def test_ten_bits_a_channel():
    surface = pygame.Surface((2, 1), 0, 32, (0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000))
    throw(fx.World(), (0, 0), look=fx.Point(), color=(255, 85, 0)).draw(surface)
    values = np.frombuffer(surface.get_buffer().raw, np.uint32)
    assert values.tolist() == [3 << 30 | 1023 << 20 | 341 << 10, 3 << 30]
    assert fx.Sprite(surface).texture.pixels.tolist() == [[[255, 85, 0, 255], [0, 0, 0, 255]]]


@pytest.mark.parametrize("flags", [0, pygame.RLEACCEL])
@pytest.mark.parametrize("name", ["palette", "15", "16", "24", "32", "32 bgr", "rgbx", "mac"])
def test_a_keyed_layer_stays_clear_wherever_it_still_has_the_keys_color(name, flags):
    layer = pygame.Surface(SIZE, *FORMATS[name])
    layer.fill("white")
    layer.set_colorkey("white", flags)
    blitted(layer)  # which encodes it
    scene().draw(layer)
    shown, own = blitted(layer, "red"), pixels_of(layer)
    is_key = (own == own[0, -1]).all(axis=2)
    assert 50 < (~is_key).sum() < 800
    assert np.array_equal((shown == (255, 0, 0)).all(axis=2), is_key)


def test_a_faint_edge_does_not_move_a_pixel_to_another_index_of_its_color():
    layer = pygame.Surface(SIZE, depth=8)
    layer.set_palette([(0, 0, 0)] * 255 + [(255, 255, 255)])
    layer.fill(7)
    throw(fx.World(), (15, 15), size=20).draw(layer)
    assert set(memory(layer).ravel()) == {7, 255}


def test_a_color_that_is_in_the_palette_is_drawn_exactly():
    surface, world = pygame.Surface(SIZE, depth=8), fx.World()
    surface.set_palette([(grey,) * 3 for grey in range(256)])
    for x in range(8):
        throw(world, (x, 0), look=fx.Point(), color=(100 + x,) * 3)
    world.draw(surface)
    assert memory(surface)[0, :8, 0].tolist() == list(range(100, 108))


@pytest.mark.parametrize("order", ["RGB", "BGR", "RGBX", "RGBA", "ARGB", "BGRA"])
@pytest.mark.parametrize("offset", [0, 1])
def test_a_surface_over_the_games_own_buffer(order, offset):
    buffer = bytearray(b"\xff" * (offset + len(order) * SIZE[0] * SIZE[1]))
    surface, plain = (
        pygame.image.frombuffer(memoryview(buffer)[offset:], SIZE, order),
        noise((0, 32)),
    )
    plain.fill("white")
    for each in (surface, plain):
        scene().draw(each)
    near(blitted(surface), pixels_of(plain), 2)


@pytest.mark.skipif(not getattr(pygame, "IS_CE", False), reason="only pygame-ce takes a pitch")
def test_rows_that_are_an_odd_number_of_bytes_apart():
    rows, plain = np.full((SIZE[1], 4 * SIZE[0] + 3), 255, np.uint8), noise((0, 32))
    surface = pygame.image.frombuffer(rows, SIZE, "RGBX", rows.shape[1])
    plain.fill("white")
    for each in (surface, plain):
        scene().draw(each)
    assert np.array_equal(rows[:, :-3].reshape(*SIZE[::-1], 4)[..., :3], pixels_of(plain))
    assert (rows[:, -3:] == 255).all()


@pytest.mark.parametrize("name", ["palette", "15", "24", "32", "mac"])
def test_a_lock_or_an_overall_alpha_changes_nothing_that_is_drawn(name):
    locked, faded, plain = (noise(FORMATS[name]) for _ in range(3))
    locked.lock()
    if name != "mac":  # where it turns per-pixel alpha on
        faded.set_alpha(100)
    assert fx.Sprite(locked) == fx.Sprite(plain)
    for surface in (locked, faded, plain):
        scene().draw(surface)
    assert locked.get_locked()
    locked.unlock()
    assert not locked.get_locked()
    assert np.array_equal(memory(locked), memory(plain))
    assert np.array_equal(memory(faded), memory(plain))


@pytest.mark.parametrize("depth", [16, 32])
def test_a_subsurface_that_its_parent_has_shrunk_from_is_refused_and_not_left_locked(depth):
    parent = pygame.Surface((200, 200), depth=depth)
    part = parent.subsurface(150, 0, 50, 5)
    parent.__init__((100, 100), depth=depth)  # as resizing a window does to the display
    for use in (scene().draw, fx.Sprite):
        with pytest.raises(ValueError, match="reaches outside its parent") as kept:
            use(part)
        assert kept.tb
        assert not parent.get_locked()


@every_format
@pytest.mark.parametrize("key_flags", [None, 0, pygame.RLEACCEL])
@pytest.mark.parametrize("alpha", ["as made", None, 140])
def test_a_texture_shows_what_a_blit_of_its_surface_does(format, key_flags, alpha):
    art = noise(format)
    art.fill((200, 100, 50, 90), (0, 0, 20, 20))
    if alpha != "as made":
        art.set_alpha(alpha)
    if key_flags is not None:
        art.set_colorkey((200, 100, 50, 90), key_flags)
    has_part = not key_flags and alpha != 140  # SDL cannot blit parts of all the others
    for surface in (art, art.subsurface(11, 12, 33, 17)) if has_part else (art,):
        rgba = fx.Sprite(surface).texture.pixels.astype(float)
        assert not art.get_locked()
        cover = rgba[..., 3:] / 255
        near(rgba[..., :3] * cover + (1 - cover) * (90, 160, 30), blitted(surface), 3)


@pytest.mark.parametrize("name", ["mac", "argb", "4444"])
def test_a_key_takes_no_notice_of_alpha(name):
    art = pygame.Surface((3, 1), *FORMATS[name])
    for x, color in enumerate([(255, 0, 255, 255), (255, 0, 255, 68), (255, 0, 0, 255)]):
        art.set_at((x, 0), color)
    art.set_colorkey("magenta")
    assert fx.Sprite(art).texture.pixels[0, :, 3].tolist() == [0, 0, 255]


@pytest.mark.parametrize(("depth", "values"), [(15, [0x1F, 0x801F]), (32, [0xFF, 0x7F0000FF])])
@pytest.mark.parametrize("keyed", [0, 1])
def test_a_key_takes_notice_of_unused_bits(depth, values, keyed):
    art = pygame.Surface((2, 1), depth=depth)
    art.get_buffer().write(np.array(values, f"u{art.get_bytesize()}").tobytes())
    art.set_colorkey(values[keyed])
    is_clear = fx.Sprite(art).texture.pixels[0, :, 3] == 0
    assert is_clear.tolist() == (blitted(art, "black")[0, :, 2] == 0).tolist() == [not keyed, keyed]


@pytest.mark.parametrize("key", [0, 2])
def test_only_the_keys_index_is_clear_in_a_palette_that_repeats_its_color(key):
    art = pygame.image.frombuffer(bytearray(range(4)), (4, 1), "P")
    art.set_palette([(0, 0, 0)] * 256)
    art.set_colorkey(key)
    assert np.flatnonzero(fx.Sprite(art).texture.pixels[0, :, 3] == 0).tolist() == [key]


@every_format
def test_a_surface_with_no_pixels_is_harmless(format):
    world = fx.World()
    world.burst(FOREVER, 1, size=50, look=SQUARE)
    parent = noise(format)
    for surface in (pygame.Surface((0, 9), *format), parent.subsurface(5, 5, 9, 0)):
        world.draw(surface)
    assert np.array_equal(memory(parent), memory(noise(format)))
