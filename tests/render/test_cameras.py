"""Shaking, and cameras made of a game's own matrices."""

import random

import numpy as np
import pygame
import pytest
from pyglm import glm
from support import FOREVER, PICTURE, ROOT, close, cube, lit
from support.pictures import QUARTERS, centroid, near, one

import tuftfx as fx

VIEW = glm.lookAt((3, 4, 12), (1, 0, 0), (0, 1, 0))
LENSES = {
    "perspective": glm.perspective(1.0, 4 / 3, 0.5, 50),
    "endless": glm.infinitePerspective(1.0, 4 / 3, 0.5),
    "reversed": glm.perspective(1.0, 4 / 3, 50, 0.5),
    "off centre": glm.frustum(-0.2, 0.6, -0.3, 0.3, 0.5, 50),
    "orthographic": glm.ortho(-8, 8, -6, 6, 0.5, 50),
    "reversed orthographic": glm.ortho(-8, 8, -6, 6, 50, 0.5),
}


@pytest.mark.parametrize("lens", LENSES)
def test_a_sprite_lands_where_the_hosts_matrices_put_it(draw, lens):
    at, projection = glm.vec3(2, 1, -1), LENSES[lens]
    x, y, _ = glm.project(at, VIEW, projection, glm.vec4(0, 0, *PICTURE))
    above = glm.project(at + glm.row(VIEW, 1).xyz * 2, VIEW, projection, glm.vec4(0, 0, *PICTURE))
    picture = draw(one(tuple(at), dims=3, size=2), camera=fx.MatrixCamera(VIEW, projection))
    near(centroid(picture), (x, PICTURE[1] - y), 0.2)
    near(np.sqrt(picture[..., 0].sum() / 255), above.y - y, 0.2)


@pytest.mark.parametrize("lens", LENSES)
def test_the_nearer_sprite_covers_the_farther_and_a_mesh_shows_its_near_side(draw, lens):
    camera = fx.MatrixCamera(glm.translate((-0.2, 0, -10)), LENSES[lens])
    world = one((0, 0, 1), dims=3, size=3, color="red")
    world.burst(FOREVER.replace(size=2, color="blue", look=fx.Sprite("square")), 1, at=(0, 0, -1))
    assert draw(world, camera=camera).max(axis=(0, 1)).tolist() == [255, 0, 0]

    vertices, faces = cube()
    colors = ["red" if z > 0 else "blue" for _, _, z in vertices]
    box = one((0, 0, 0), dims=3, look=fx.Object([fx.Mesh(vertices, faces, colors=colors)]))
    red, _, blue = draw(box, camera=camera).sum(axis=(0, 1))
    assert red > 10 * blue


def test_a_matrix_is_taken_in_each_usual_form():
    rows = np.array([list(glm.row(VIEW, nth)) for nth in range(4)])
    for form in (VIEW, rows, rows.tolist(), np.frombuffer(VIEW.to_bytes(), "f4")):
        close(fx.MatrixCamera(form, np.eye(4)).view, rows)


@pytest.mark.parametrize(
    ("view", "projection", "message"),
    [
        (np.array(VIEW).T, np.eye(4), r"MatrixCamera.view: .*transposed"),
        (VIEW, np.array(LENSES["perspective"]).T, r"MatrixCamera.projection: .*transposed"),
        (LENSES["perspective"], VIEW, r"MatrixCamera.view: its last row"),
        (np.eye(3), np.eye(4), r"MatrixCamera.view: must be a 4x4"),
        (VIEW, np.zeros((4, 4)), r"MatrixCamera.projection: must have an inverse"),
    ],
)
def test_a_wrong_matrix_is_refused(view, projection, message):
    with pytest.raises(ValueError, match=message):
        fx.MatrixCamera(view, projection)


def test_a_flat_world_through_a_pixel_projection_is_the_plain_picture(draw):
    world = one((40, 30), size=20, rotation=30, look=fx.Sprite(QUARTERS))
    camera = fx.MatrixCamera(glm.translate((-5, 7, 0)), glm.ortho(0, 128, 96, 0, -1, 1))
    near(draw(world, camera=camera), draw(world, camera=(5, -7)))


def test_a_camera_gives_the_usual_matrices():
    view, projection = fx.Camera3D((3, 4, 12), (1, 0, 0), near=0.5, far=50).matrices(PICTURE)
    close(view, np.array(VIEW), 1e-5)
    close(projection, np.array(glm.perspective(glm.radians(60), 4 / 3, 0.5, 50)))


@pytest.mark.parametrize("make", [fx.Camera2D, fx.Camera3D])
def test_a_shake_keeps_within_its_strength_and_dies_away(make):
    camera, twin, chances = make(), make(), random.getstate()
    camera.shake(8, 1)
    twin.shake(8, 1)
    path = []
    for _ in range(128):
        path.append(camera.offset)
        camera.update(1 / 128)
    twin.update(0.5)
    reach = np.linalg.norm(path, axis=1)
    assert reach[0] == 0 < reach[96:].max() < 0.5 < 4 < reach.max() <= 8
    assert np.linalg.matrix_rank(path, 1e-3) == 2
    assert twin.offset == path[64]
    assert not any(camera.offset)
    assert repr(camera) == repr(make())
    assert random.getstate() == chances


def test_the_picture_moves_by_the_offset_and_the_world_does_not(draw, dims):
    world = one((0,) * dims, dims=dims, size=2)
    camera = fx.Camera2D((-16, -12), zoom=4) if dims == 2 else fx.Camera3D((0, 0, 12), fov=90)
    still, digest = lit(draw(world, camera=camera)), world.digest()
    camera.shake(3)
    camera.update(0.02)
    x, y = camera.offset[:2]
    assert np.hypot(x, y) > 1
    near(centroid(draw(world, camera=camera)), (64 - 4 * x, 48 + (-4 if dims == 2 else 4) * y), 0.2)
    camera.update(1)
    assert (lit(draw(world, camera=camera)), world.digest()) == (still, digest)


@pytest.mark.parametrize(
    ("arguments", "name"), [((-1,), "strength"), ((1, 0), "seconds"), ((np.nan,), "strength")]
)
def test_a_bad_shake_is_refused(arguments, name):
    with pytest.raises(ValueError, match=f"shake {name}"):
        fx.Camera2D().shake(*arguments)


def test_a_rect_scrolls_to_its_top_left(draw, tmp_path):
    world, view = one((340, 250), size=4), pygame.Rect(300, 200, 17, 5)
    assert lit(draw(world, camera=view)) == (38, 48, 4, 4)
    view.x += 10
    assert lit(draw(world, camera=view)) == (28, 48, 4, 4)
    fx.save_scene(fx.Scene(world, camera=view), tmp_path / "a.toml")
    assert fx.load_scene(tmp_path / "a.toml").camera.scroll == (310, 200)
    with pytest.raises(TypeError, match="a 3D world needs a Camera3D"):
        draw(fx.World(dims=3), camera=view)


def upright_things():
    """Whatever has a top and a bottom, by name."""
    blade = np.repeat(np.repeat(QUARTERS, 8, axis=0), 2, axis=1)
    ground = [(x, 20) for x in range(-40, 40, 9)]
    return {
        **{name: getattr(fx.presets, name)(scale=0.4) for name in fx.presets.__all__},
        "crisp": fx.presets.fire(crisp=True),
        "loaded": fx.load_effect(ROOT / "examples" / "flame.pex"),
        "image": fx.Emitter(fx.Effect(size=20, rotation=30, look=fx.Sprite(QUARTERS)), fx.Rate(9)),
        "grass": fx.GrassPatch(ground, height=20, lean=20),
        "strips": fx.GrassPatch(ground, textures=[blade], lean=20),
        "poses": fx.GrassPatch(ground, textures=[blade], lean=20, crisp=True),
    }


def test_flip_y_gives_a_game_whose_y_is_up_the_picture_that_pygame_has(draw):
    width, height = PICTURE
    y_up = glm.translate((-16, -8, 0)), glm.ortho(0, width, 0, height, -100, 100)
    for name, thing in upright_things().items():
        world = fx.World()
        entity = world.add(fx.Transform((70, -56)), thing)
        world.get(entity, fx.Transform).position = (80, -56)  # a trail needs travel
        world.step(12)
        expected = draw(world, camera=(16, -8 - height))
        found = draw(world, camera=fx.MatrixCamera(*y_up, flip_y=True))
        assert expected.any(), name
        assert np.abs(found - expected).sum() <= 0.01 * expected.sum(), name
