"""Blades in both renderers."""

import numpy as np
import pygame
import pytest
from support import PICTURE, SQUARE, SurfacePainter, lit, pixels_of

import tuftfx as fx
from tuftfx.render.geometry import particles

RED = {"color": "red", "root_color": "red"}
CAMERA = fx.Camera3D((0, 0.5, 3), (0, 0.5, 0), fov=30)


def blade_image(width=5, height=24):
    pixels = np.full((height, width, 4), 255, np.uint8)
    pixels[..., :3] = np.random.default_rng(0).integers(40, 255, (height, width, 3))
    return pixels


def grass_world(roots, dims=2, **fields):
    world = fx.World(dims=dims)
    return world, world.add(fx.GrassPatch(roots, **fields))


def test_a_blade_tapers_from_its_root_colour_to_its_tip(draw):
    world, _ = grass_world([(64, 90)], height=80, width=10, color="red", root_color="blue")
    picture = draw(world)
    _, top, _, height = lit(picture)
    assert (abs(top - 10) <= 1, top + height) == (True, 90)
    widths = (picture[..., 0] + picture[..., 2]).sum(axis=1) / 255
    np.testing.assert_allclose(widths[[89, 70, 50, 30]], (9, 9.9, 8.8, 5.5), atol=0.3)
    np.testing.assert_allclose(picture[[89, 50], 64], [(2, 0, 253), (126, 0, 129)], atol=4)


def test_a_sharp_bend_leaves_no_crack(draw):
    world, entity = grass_world([(30, 90)], height=100, width=18, curl=130, **RED)
    red = draw(world)[..., 0]
    for x, y in world.blades(entity)[0, 1:4].astype(int):
        assert red[y - 2 : y + 3, x - 2 : x + 3].min() > 245


@pytest.mark.parametrize("width", [4, 5])
@pytest.mark.parametrize("zoom", [1, 3])
def test_an_upright_crisp_image_is_drawn_pixel_for_pixel(draw, width, zoom):
    image = blade_image(width)
    world, _ = grass_world([(20, 30)], textures=[image], crisp=True)
    picture = draw(world, camera=fx.Camera2D(zoom=zoom))
    assert lit(picture) == (18 * zoom, 6 * zoom, width * zoom, 24 * zoom)
    assert (
        picture[6 * zoom : 30 * zoom : zoom, 18 * zoom : (18 + width) * zoom : zoom]
        == image[..., :3]
    ).all()


@pytest.mark.parametrize("crisp", [True, False])
@pytest.mark.parametrize(
    ("pivot", "left", "top"), [((0, 1), 64, 36), ((0.5, 0.5), 60, 48), ((0.75, 0.125), 58, 57)]
)
def test_an_image_is_rooted_at_its_pivot(draw, crisp, pivot, left, top):
    image = blade_image(8)
    image[..., :3] = np.linspace(60, 250, 24)[:, None, None] - 4 * np.arange(8)[:, None]
    world, entity = grass_world([(64, 60)], textures=[image], crisp=crisp)
    draw(world)
    world.get(entity, fx.GrassPatch).pivot = pivot
    picture = draw(world)
    assert lit(picture, 20) == (left, top, 8, 24)
    assert world.blades(entity)[0, -1].tolist() == [64, top]
    shown = picture[top : top + 24, left : left + 8]
    np.testing.assert_allclose(shown, image[..., :3], atol=0 if crisp else 18)


@pytest.mark.parametrize("crisp", [True, False])
def test_what_is_below_the_pivot_turns_about_it_and_is_not_culled(draw, crisp):
    fields = {"textures": [blade_image(2, 40)], "crisp": crisp, "pivot": (0.5, 0.25)}
    assert lit(draw(grass_world([(64, -25)], **fields)[0]), 20) == (63, 0, 2, 5)
    left, _, width, _ = lit(draw(grass_world([(64, 48)], lean=90, **fields)[0]), 20)
    assert (left, width) == (34, 40)


@pytest.mark.parametrize("crisp", [True, False])
def test_a_mirrored_patch_has_mirrored_images(draw, crisp):
    def picture(scale):
        image = np.tile(np.linspace(40, 250, 7), (40, 1))
        patch = fx.GrassPatch([(20, 0)], textures=[image], crisp=crisp, pivot=(0.2, 0.9), curl=40)
        world = fx.World()
        world.add(fx.Transform((64, 70), scale=(scale, 1)), patch)
        return draw(world)

    right, left = picture(1), picture(-1)[:, ::-1]
    assert np.abs(right - left).sum() <= (0 if crisp else 0.1) * right.sum()


@pytest.mark.parametrize("pivot", [(4, 12), (0.5, 0), (-0.1, 1)])
def test_a_pivot_off_the_image_is_refused(pivot):
    with pytest.raises(ValueError, match=r"GrassPatch\.pivot: is in shares"):
        grass_world([(0, 0)], textures=["soft"], pivot=pivot)


@pytest.mark.parametrize("crisp", [True, False])
@pytest.mark.parametrize("tangent", [(1, 0), (-1, 0)])
@pytest.mark.parametrize("up", [(0, -1), (0, 1), (1, -1)])
def test_an_image_follows_its_blade(draw, crisp, tangent, up):
    image = blade_image(3, 40)
    image[..., :3], image[:3, :, 1] = (90, 0, 0), 255
    world, entity = grass_world(
        [(64, 48)], textures=[image], crisp=crisp, up=up, tangent=tangent, lean=15, curl=45
    )
    picture = draw(world)
    tip = np.argwhere(picture[..., 1] > 100).mean(axis=0)[::-1]
    assert np.linalg.norm(tip - world.blades(entity)[0, -1]) < 4
    if crisp:
        assert len(np.unique(picture.reshape(-1, 3), axis=0)) == 3


@pytest.mark.parametrize(
    "fields",
    [
        {"height": 40},
        {"textures": [blade_image(5, 40)]},
        {"textures": [blade_image(5, 40)], "crisp": True},
    ],
)
def test_a_cut_blade_is_short_and_blunt(draw, fields):
    world, entity = grass_world([(64, 60)], **fields)
    whole = draw(world)
    world.grass(entity).cut(0, keep=0.5)
    stubble = draw(world)
    assert lit(stubble)[1::2] == (40, 20)
    assert np.abs(stubble[42:] - whole[42:]).max() < 25


def test_nearer_blades_cover_further_ones(draw):
    world, _ = grass_world([(64, 80), (64, 60)], height=50, width=9, color=["red", "blue"])
    world.add(fx.GrassPatch([(64, 70)], height=50, width=30, color="green", root_color="green"))
    picture = draw(world)
    assert [picture[55, 64].argmax(), picture[25, 64].argmax(), picture[15, 64].argmax()] == [
        0,
        1,
        2,
    ]


def test_a_player_can_stand_between_two_layers_of_one_patch(draw):
    world, entity = grass_world(
        [(30, 50), (90, 70)], height=20, layer="behind", front_layer="front", front_from=60
    )
    assert lit(draw(world, layer="behind"))[0] < 40 < lit(draw(world, layer="front"))[0]
    assert lit(draw(world))[2] > 55
    world.get(entity, fx.GrassPatch).front_from = 40
    assert lit(draw(world, layer="behind")) is None
    assert lit(draw(world, layer="other")) is None


def test_side_on_a_fraction_of_blades_stands_in_front():
    world, _ = grass_world(
        [(x + 0.5, 9) for x in range(1000)],
        height=8,
        width=1,
        crisp=True,
        front_layer=1,
        front_share=0.2,
    )
    counts = []
    for layer in ("default", 1):
        surface = pygame.Surface((1000, 10))
        world.draw(surface, layer=layer)
        counts.append(pixels_of(surface)[7].any(axis=1).sum())
    assert sum(counts) == 1000
    assert 160 < counts[1] < 240


def test_layers_order_grass_and_particles(draw):
    world, entity = grass_world([(64, 80)], height=60, width=12, **RED)
    world.burst(fx.Effect(size=30, color="blue", look=SQUARE), 1, at=(64, 60))
    assert tuple(draw(world)[60, 64]) == (0, 0, 255)
    world.get(entity, fx.GrassPatch).layer = 1
    assert tuple(draw(world)[60, 64]) == (255, 0, 0)
    assert tuple(draw(world, layer=[1, "default"])[60, 64]) == (0, 0, 255)


def test_a_draw_interpolates_its_particles_once_for_all_layers(monkeypatch):
    world, taken, take = grass_world([(64, 80)], height=60)[0], [], particles.interpolated_states
    monkeypatch.setattr(
        particles, "interpolated_states", lambda *given: taken.append(0) or take(*given)
    )
    for layer in range(3):
        world.burst(fx.Effect(layer=layer), 1, at=(9, 9))
    for draws in (1, 2):
        SurfacePainter()(world)
        assert len(taken) == draws


@pytest.mark.parametrize(
    "look", [SQUARE, fx.Object([fx.Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], [(0, 1, 2)])])]
)
def test_in_3d_particles_stand_among_the_blades(draw, look):
    world, _ = grass_world(
        [(-0.1, 0, 1), (0.1, 0, -1)],
        3,
        height=1,
        width=0.1,
        tangent=(0, 0, 1),
        facing=(0, 0, 1),
        **RED,
    )
    world.burst(fx.Effect(size=0.8, color="blue", look=look), 1, at=(0, 0.5, 0))
    world.burst(fx.Effect(size=9, color="green", look=SQUARE, layer=-1), 1, at=(0, 0.5, 2))
    picture = draw(world, camera=CAMERA)
    assert [picture[52, x].argmax() for x in (55, 68, 2)] == [0, 2, 1]


def test_in_3d_additive_particles_are_sorted_among_the_blades(draw):
    flat = {"tangent": (0, 0, 1), "facing": (0, 0, 1)}
    world, _ = grass_world([(0, 0, 0)], 3, height=1, width=0.4, **flat, **RED)
    for z, color in ((1, (0, 255, 0)), (-1, (0, 0, 255))):  # the nearer one is born first
        glow = fx.Effect(size=2, color=color, look=SQUARE.replace(blend="add"))
        world.burst(glow, 1, at=(0, 0.5, z))
    assert draw(world, camera=CAMERA)[52, 64, 1:].tolist() == [255, 0]


def test_in_3d_facing_turns_a_blade_edge_on(draw):
    def cover(facing):
        world, _ = grass_world(
            [(0, 0, 0)], 3, height=1, width=0.2, tangent=(1, 0, 0), facing=facing
        )
        return (draw(world, camera=CAMERA).max(axis=2) > 20).sum()

    assert cover((0, 0, 1)) > 1.2 * cover((1, 0, 1)) > 2 * cover((1, 0, 0)) > 0


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"crisp": True},
        {"textures": [blade_image()]},
        {"textures": [blade_image()], "crisp": True},
    ],
)
def test_both_renderers_agree(gl, dims, fields):
    area, scale = (pygame.Rect(-9, 20, 150, 90), 30) if dims == 2 else (fx.DiscShape(3), 0.7)
    world, _ = grass_world(area, dims, density=9 / scale**2, height=(0.6 * scale, scale), **fields)
    world.add(fx.GlobalWind(3 * scale, gusts=1))
    world.update(0.21)
    camera = fx.Camera3D((0, 1, 2.5)) if dims == 3 else None
    ours, theirs = SurfacePainter()(world, camera=camera), gl(world, camera=camera)
    assert (ours.max(axis=2) > 20).mean() > 0.15
    assert (np.abs(ours - theirs).max(axis=2) > 8).mean() < 0.01


def test_blades_are_drawn_between_steps():
    def tip(seconds):
        world = fx.World(dt=0.1)
        world.add(fx.GrassPatch([(30, 90)], height=80, force=(3000, 0), **RED))
        world.update(seconds)
        left, _, width, _ = lit(SurfacePainter()(world))
        return left + width

    assert tip(0.101) < tip(0.135) < tip(0.165) < tip(0.199)


@pytest.mark.parametrize("dims", [2, 3])
def test_what_is_off_screen_is_not_drawn_and_the_edges_lose_nothing(dims, monkeypatch):
    area, height = (
        (pygame.Rect(-900, -900, 1800, 1800), 25) if dims == 2 else (fx.DiscShape(20), 0.5)
    )
    world, entity = grass_world(area, dims, density=3 / height**2, height=height, lean=(-80, 80))
    camera = fx.Camera2D(rotation=30) if dims == 2 else fx.Camera3D((0, 2, 1))
    sorted_counts, order = [], world._builder._grass._order._sorter
    monkeypatch.setattr(
        order, "sort", lambda count, sort=order.sort: sorted_counts.append(count) or sort(count)
    )
    culled = SurfacePainter()(world, camera=camera)
    assert max(sorted_counts) < len(world.grass(entity)) / 10
    world._builder.planner.grass.rows["margin"] = 1e6
    assert (SurfacePainter()(world, camera=camera) == culled).all()
    assert sorted_counts[-1] == len(world.grass(entity))


@pytest.mark.parametrize("dims", [2, 3])
def test_an_earlier_draw_leaves_nothing_of_its_order_in_the_next(dims):
    area, size = (pygame.Rect(0, 20, 128, 90), 30) if dims == 2 else (fx.DiscShape(1), 0.6)

    def picture_after(count, *, draws_each):
        world, entity = grass_world(area, dims, density=20 / size**2, height=size, front_layer="a")
        patch, camera = world.get(entity, fx.GrassPatch), None if dims == 2 else CAMERA.replace()
        turned = fx.Transform((128, 100) if dims == 2 else (0, 0.5, 0), rotation=180)
        changes = (
            lambda: setattr(patch, "front_share", 0.7),
            lambda: world.set(entity, turned),
            lambda: world.grass(entity).remove([0, 9]),
            lambda: camera and setattr(camera, "position", (0, 0.5, -3)),
        )
        for change in changes[:count]:
            if draws_each:
                SurfacePainter()(world, camera=camera)
            change()
        return SurfacePainter()(world, camera=camera)

    for count in range(1, 5):
        picture = picture_after(count, draws_each=True)
        assert picture.any()
        assert np.array_equal(picture, picture_after(count, draws_each=False))


def test_a_clip_and_a_transparent_layer_give_the_same_picture():
    world, _ = grass_world(pygame.Rect(0, 20, 128, 90), density=0.02, height=30)
    whole, layer = SurfacePainter()(world), pygame.Surface(PICTURE, pygame.SRCALPHA)
    layer.set_clip((13, 9, 70, 60))
    world.draw(layer)
    result = pygame.Surface(PICTURE)
    result.blit(layer, (0, 0))
    assert lit(pixels_of(result)) == (13, 9, 70, 60)
    assert np.abs(pixels_of(result) - whole)[9:69, 13:83].max() <= 6


def test_the_overlay_shows_colliders_contacts_grabbed_and_buckled_blades(draw):
    world, _ = grass_world(
        [(20, 90), (90, 90)], height=60, lean=3, grabbing=True, break_angle=55, color="black"
    )
    lid, foot = fx.Transform((20, 25)), fx.Transform((70, 80))
    world.add(lid, fx.PlaneDeflector(30))
    world.add(foot, fx.Pusher(10))
    lid.position, foot.position = (20, 40), (90, 89)
    world.step(30)
    colors = {tuple(color) for color in draw(world, debug=True).reshape(-1, 3)}
    assert {(255, 255, 255), (255, 60, 60), (255, 240, 80), (170, 120, 255)} <= colors


def test_a_new_colour_shows_before_the_next_step(draw):
    world, entity = grass_world([(64, 80)], height=60, width=12, color="red")
    world.get(entity, fx.GrassPatch).color = "blue"
    assert draw(world)[50, 64].argmax() == 2
