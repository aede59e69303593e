"""With `crisp=True`, built-in textures fill whole pixels with unmixed colours."""

import numpy as np
import pytest
from support import FOREVER, lit, throw, world_with
from support.pictures import FACING, one

import tuftfx as fx
from tuftfx.components.base.builtin_textures import SHAPES

INK, PAPER = (250, 130, 7), (20, 40, 61)


def colors_in(picture):
    return {tuple(int(each).to_bytes(3)) for each in np.unique(picture @ [2**16, 2**8, 1])}


def scattered(look, dims):
    world, unit = fx.World(dims=dims), 1 if dims == 2 else 0.2
    effect = FOREVER.replace(jitter=700 * unit, rotation=fx.choice(0, 25, 90), color=INK, look=look)
    for size in ((0.2, 9), (9, 30)):
        world.burst(
            effect, 12, at=(64, 48) if dims == 2 else None, size=(size[0] * unit, size[1] * unit)
        )
    world.step(5)
    return world


@pytest.mark.parametrize("name", SHAPES)
def test_every_look_of_a_built_in_texture(name, draw):
    looks = (
        fx.Sprite(name, crisp=True),
        fx.Sprite(name, crisp=True, grid=(2, 2), start_frame=(0, 3)),
        fx.Sprite([name, np.full((2, 2), 255)], crisp=True, start_frame=(0, 1)),
        fx.OrientedSprite(name, crisp=True, stretch=3),
        fx.RadialSprite(name, crisp=True, center="emitter"),
        fx.Object([name, "ring"], crisp=True),
    )
    for nth, look in enumerate(looks, len(name)):
        dims = 2 + nth % 2
        picture = draw(scattered(look, dims), PAPER, camera=FACING if dims == 3 else None)
        assert colors_in(picture) == {INK, PAPER}, look


def test_a_mesh(draw):
    triangle = fx.Mesh([(0, 0), (1, 0), (0, 1)], [(0, 1, 2)])
    assert colors_in(draw(scattered(fx.Object([triangle], crisp=True), 2), PAPER)) == {INK, PAPER}


@pytest.mark.parametrize("name", SHAPES)
def test_no_size_is_empty_or_lopsided(name, draw):
    world, look = fx.World(), fx.Sprite(name, crisp=True)
    for size in range(1, 14):
        throw(world, (16 * (size % 7) + 8, 16 * (size // 7) + 8), size=size, look=look)
    cells = draw(world).reshape(6, 16, 8, 16, 3)
    for size in range(1, 14):
        picture = cells[size // 7, :, size % 7]
        left, top, width, height = lit(picture)
        assert width >= (0.5 if name in ("star", "smoke") else 0.8) * size
        shape = picture[top : top + height, left : left + width]
        assert name == "smoke" or np.array_equal(shape, shape[:, ::-1])


@pytest.mark.parametrize("textures", [[], *([name] for name in SHAPES)], ids=str)
def test_blades(textures, draw):
    roots = [(10 + 12 * nth, 80) for nth in range(9)]
    patch = fx.GrassPatch(
        roots,
        height=(4, 60),
        width=(1, 12),
        color=INK,
        root_color=INK,
        crisp=True,
        textures=textures,
    )
    assert colors_in(draw(world_with(patch), PAPER)) == {INK, PAPER}


def test_a_texture_from_a_mutation_box_is_crisp_only_on_a_crisp_look(draw):
    def rings(name):
        world = one((30, 48), size=30, look=fx.Sprite(name, crisp=True))
        return throw(world, (90, 48), size=30, look=fx.Sprite(name))

    world = rings("square")
    world.add(fx.MutationBox(0, size=1000, to_texture="ring"))
    world.step()
    picture = draw(world)
    assert np.array_equal(picture, draw(rings("ring")))
    assert len(colors_in(picture[:, :64])) == 2 < len(colors_in(picture[:, 64:]))


def test_the_lines_of_a_spring_grid(draw):
    effect = fx.Effect(size=3, color=INK, look=fx.Sprite(crisp=True))
    points = [(10.3, 10), (90, 22.6), (17, 70), (100, 88)]
    world = world_with(fx.SpringPoints(points, grid=(2, 2), effect=effect))
    world.step()
    picture = draw(world, PAPER)
    assert colors_in(picture) == {INK, PAPER}
    assert (picture[:, 50] == INK).all(axis=1).sum() == 2


def test_the_games_own_image_keeps_its_soft_edge(draw):
    art = np.array(fx.Sprite("soft").texture.pixels)
    picture = draw(one((64, 64), size=128, look=fx.Sprite(art, crisp=True)))
    assert np.array_equal(picture[..., 0], art[:96, :, 3])
