"""A sprite's aspect, pivot, native size and heading, in both renderers."""

import itertools
import math

import numpy as np
import pygame
import pytest
from support import FOREVER, PICTURE, SQUARE, axes, cube, lit, throw, world_with
from support.pictures import FACING, MIDDLE, QUARTERS, centroid, near, one

import tuftfx as fx

ARROW = np.full((4, 32, 3), 255, np.uint8)
ARROW[:, 24:, 1:] = 0  # its head is red
FLYING = fx.Sprite(ARROW, face_velocity=True, native_size=True)


def art(width, height):
    return np.random.default_rng(width).integers(1, 256, (height, width, 3), np.uint8)


def heading_in(picture):
    """The degrees on screen from an arrow's middle to its head."""
    head = (picture[..., :1] - picture[..., 1:2]).clip(0)
    dx, dy = np.subtract(centroid(head), centroid(picture[..., :1]))
    return math.degrees(math.atan2(dy, dx))


def points(picture, degrees, tolerance=2):
    near((heading_in(picture) - degrees + 180) % 360, 180, tolerance)


def test_aspect_multiplies_the_height(draw):
    assert lit(draw(one(size=20, aspect=0.5))) == (54, 43, 20, 10)
    assert lit(draw(one(size=20, aspect=0.5, rotation=90)), 20) == (59, 38, 10, 20)
    world = one((0, 0, 0), dims=3, size=5, aspect=2)
    assert lit(draw(world, camera=FACING), 20) == (52, 24, 24, 48)


@pytest.mark.parametrize("crisp", [False, True])
@pytest.mark.parametrize("size", [8, 40, 200])
@pytest.mark.parametrize("image", [QUARTERS, np.array([[255, 0], [90, 30]])], ids=["rgb", "mask"])
def test_a_negative_aspect_flips_the_image_and_half_a_turn_flips_both_ways(
    image, size, crisp, draw
):
    fields = {"size": size, "look": fx.Sprite(image, crisp=crisp)}
    upright = draw(one(**fields))
    near(draw(one(aspect=-1, **fields)), upright[::-1])
    near(draw(one(rotation=180, **fields)), upright[::-1, ::-1])
    near(draw(one(rotation=180, aspect=-1, **fields)), upright[:, ::-1])


def test_flipped_sprites_in_one_draw_do_not_share_their_samples(draw):
    world, image = fx.World(), art(6, 6)
    look = fx.Sprite(image, crisp=True)
    for nth, (rotation, aspect) in enumerate(itertools.product((0, 180), (1, -1))):
        throw(world, (3 + 6 * nth, 3), size=6, rotation=rotation, aspect=aspect, look=look)
    flips = image, image[::-1], image[::-1, ::-1], image[:, ::-1]
    assert np.array_equal(draw(world)[:6, :24], np.hstack(flips))


def test_an_edit_can_change_the_aspect(draw):
    world = one(size=20)
    with world.edit() as particles:
        particles.aspect = 0.5
    assert lit(draw(world)) == (54, 43, 20, 10)


@pytest.mark.parametrize("crisp", [False, True])
def test_a_curve_through_zero_tumbles_without_a_flicker(crisp, draw):
    look = SQUARE.replace(crisp=crisp)
    world = one(life=1, size=20, aspect=fx.Curve(1, -1), look=look, steps=26)
    heights = [world.step() or draw(world)[:, 64, 0].sum() / 255 for _ in range(7)]
    near(heights, [2, 1, 1, 1, 1, 1, 2] if crisp else np.abs(np.arange(-3, 4)) * 2 / 3, 0.2)


def test_aspect_narrows_and_flips_streaks_ribbons_and_meshes(draw):
    halves = QUARTERS[:, :1].repeat(4, 0)
    for look in fx.OrientedSprite(halves, stretch=9), fx.RadialSprite(halves), fx.Ribbon(halves):
        if isinstance(look, fx.RadialSprite):
            look = look.replace(center=(0, 48))
        upright, flipped = (
            draw(one((10, 48), (300, 0), 12, size=20, aspect=aspect, look=look))[:, 50]
            for aspect in (0.5, -0.5)
        )
        assert np.flatnonzero(upright.max(axis=1) > 60).tolist() == list(range(43, 53))
        near(flipped, upright[::-1], 40)
        assert upright[44, 0] > 200 < upright[51, 2]
    tile = fx.Object(fx.Mesh([(0, 0), (1, 0), (1, 1), (0, 1)], [(0, 1, 2, 3)]))
    assert lit(draw(one(size=20, aspect=-0.5, look=tile))) == (64, 38, 20, 10)
    block = fx.Object([fx.Mesh(*cube(0.5))])
    solid, flipped = (one((0, 0, 0), dims=3, size=4, aspect=a, look=block) for a in (1, -1))
    assert np.array_equal(draw(solid, camera=FACING), draw(flipped, camera=FACING))


@pytest.mark.parametrize("kind", [fx.Sprite, fx.Object])
@pytest.mark.parametrize(
    ("fields", "box"),
    [
        ({}, (54, 28, 20, 20)),
        ({"aspect": 2}, (54, 8, 20, 40)),
        ({"aspect": -1}, (54, 48, 20, 20)),
        ({"rotation": 90, "aspect": 2}, (64, 38, 40, 20)),
    ],
)
def test_a_sprite_stands_on_its_pivot_and_turns_about_it(kind, fields, box, draw):
    assert lit(draw(one(size=20, look=kind(["square"], pivot=(0.5, 1)), **fields)), 20) == box


def test_a_pivot_in_3d_is_on_the_image_and_scales_with_distance(draw):
    world = one((0, 0, 0), dims=3, size=5, look=SQUARE.replace(pivot=(0, 1)))
    assert lit(draw(world, camera=FACING), 20) == (64, 24, 24, 24)


def test_a_sprite_shows_though_its_pivot_is_out_of_view(draw):
    world = one((-50, 48), size=20, look=SQUARE.replace(pivot=(-2, 0.5)))
    assert lit(draw(world)) == (0, 38, 10, 20)


def test_a_growing_crisp_sprite_never_leaves_its_pivot(draw):
    look = SQUARE.replace(crisp=True, pivot=(0.5, 1))
    world = one((64, 48.4), life=1, size=fx.Curve(0.2, 9), look=look)
    boxes = [world.step(3) or lit(draw(world)) for _ in range(19)]
    assert {top + height for _, top, _, height in boxes} == {48}


def test_a_native_size_multiplies_each_frames_own_width(draw):
    images = [np.full((6, 12), 255), np.full((20, 4), 255)]
    world = one(size=2, look=fx.Sprite(images, native_size=True, frame_time=0.1))
    assert lit(draw(world)) == (52, 42, 24, 12)
    world.step(6)
    assert lit(draw(world)) == (60, 28, 8, 40)
    assert lit(draw(one(look=fx.Object(images[:1], native_size=True)))) == (58, 45, 12, 6)
    sheet = fx.Sprite(np.full((6, 36), 255), grid=(3, 1), native_size=True)
    assert lit(draw(one(look=sheet))) == (58, 45, 12, 6)
    vast = fx.Sprite(np.full((200, 2000), 255), native_size=True)
    assert lit(draw(one(size=0.05, look=vast))) == (14, 43, 100, 10)
    streak = fx.OrientedSprite(ARROW, native_size=True)
    assert lit(draw(one(velocity=(1, 0), look=streak))) == (48, 46, 32, 4)


@pytest.mark.parametrize(("width", "height"), [(5, 5), (6, 3), (1, 6)])
@pytest.mark.parametrize("pivot", [(0.5, 0.5), (0.5, 1), (0.3, 0.1)], ids=str)
def test_pixel_art_comes_out_pixel_for_pixel(width, height, pivot, draw):
    image, world = art(width, height), fx.World()
    look = fx.Sprite(image, crisp=True, native_size=True, pivot=pivot)
    fractions = (0, 0.5, 0.25, 0.485, 0.4921875, 0.999)
    cases = list(itertools.product(enumerate(fractions), range(4), (1, -1)))
    for nth, ((_, part), turns, aspect) in enumerate(cases):
        at = (nth % 8 * 16 + 8 + part, nth // 8 * 16 + 8 - part)
        throw(world, at, rotation=90 * turns, aspect=aspect, look=look)
    cells = draw(world).reshape(6, 16, 8, 16, 3)
    for nth, ((row, _), turns, aspect) in enumerate(cases):
        left, top, across, down = lit(cell := cells[row, :, nth % 8])
        expected = np.rot90(image[::aspect], -turns)
        assert np.array_equal(cell[top : top + down, left : left + across], expected), cases[nth]


@pytest.mark.parametrize("aspect", [1, -1])
def test_so_does_pixel_art_that_is_too_large_to_cache(aspect, draw):
    look = fx.Sprite(image := art(201, 150), crisp=True, native_size=True, pivot=(0, 0.5))
    picture = draw(one((-7.3, 60.4), aspect=aspect, look=look))
    assert np.array_equal(picture, image[::aspect][15:111, 7:135])


def test_an_arrow_points_along_its_travel_from_its_first_frame_and_keeps_its_shape(draw):
    world = one((64, 38), (0, 600), look=FLYING)
    assert lit(draw(world)) == (62, 22, 4, 32)
    world.step()
    assert lit(draw(world), 20) == (62, 32, 4, 32)
    points(draw(world), 90)
    points(draw(one(velocity=(-30, -30), rotation=20, look=FLYING, steps=3)), -115)


def test_an_arrow_follows_its_arc_between_steps(draw):
    world = one((40, 48), (30, -60), acceleration=(0, 240), look=FLYING)
    world.update(0.1)
    world.update(0.15)
    headings = [world.update(0.25 / 60) or heading_in(draw(world)) for _ in range(12)]
    assert np.diff(headings).min() > 0.5
    assert headings[0] < 0 < headings[-1]


def test_an_arrow_at_rest_keeps_its_heading(draw):
    far = {"camera": (5000, 5000)}
    points(draw(one((5064, 5048), (-30, 40), drag=20, look=FLYING, steps=90), **far), 126.9)
    world = fx.World()
    world.burst(FOREVER.replace(look=FLYING), 1, at=MIDDLE, toward=(0, -1))
    points(draw(world), -90)


@pytest.mark.parametrize("look", [FLYING, fx.OrientedSprite(ARROW, native_size=True, stretch=50)])
def test_a_stuck_arrow_keeps_its_heading_on_a_wall_that_moves(look, draw):
    world, wall = one((30, 30), (300, 300), contact="stick", look=look), fx.Transform((64, 60))
    world.add(wall, fx.BoxDeflector((200, 20)))
    world.step(9)
    for _ in range(4):
        wall.position += (3, 0)
        world.step()
    points(draw(world), 45)


def test_an_arrow_that_comes_unstuck_follows_its_travel_again(draw):
    world = one((30, 30), (300, 0), acceleration=(0, 100), contact="stick", look=FLYING)
    wall = world.add(fx.Transform((64, 48)), fx.BoxDeflector((10, 90)))
    world.step(9)
    world.remove(wall)
    world.step(9)
    points(draw(world), 90)


def test_an_arrow_points_around_its_orbit_and_toward_a_magnet(draw):
    world = fx.World()
    moon = FOREVER.replace(orbit_radius=25, orbit_speed=90, look=FLYING)
    world.burst(moon, 1, at=MIDDLE, toward=(1, 0))
    points(draw(world), 90)
    world.step(30)
    points(draw(world), 135)
    world = one(look=FLYING)
    world.add(fx.Transform((64, 0)), fx.Magnet(0.02, radius=90))
    world.step(3)
    points(draw(world), -90)


def y_up():
    width, height = PICTURE
    projection = [[2 / width, 0, 0, -1], [0, 2 / height, 0, -1], [0, 0, -1, 0], [0, 0, 0, 1]]
    return fx.MatrixCamera(np.eye(4), projection)


@pytest.mark.parametrize(
    ("at", "velocity", "camera"),
    [
        (MIDDLE, (30, 40), fx.Camera2D(rotation=70)),
        (MIDDLE, (30, 40), y_up()),
        ((3, 2, 0), (0, 0, -6), FACING),
        ((1, 0, 0), (3, 4, 5), fx.Camera3D((6, 7, 5), up=(1, 2, 0), fov=90)),
    ],
    ids=["turned", "y up", "receding", "rolled"],
)
def test_an_arrow_points_where_it_goes_on_screen(at, velocity, camera, draw):
    size = 1 if len(at) == 2 else 0.25
    world = one(at, velocity, dims=len(at), size=size, look=FLYING)
    first = draw(world, camera=camera)
    world.step(20)
    dx, dy = np.subtract(*(centroid(p[..., :1]) for p in (draw(world, camera=camera), first)))
    points(first, math.degrees(math.atan2(dy, dx)), 3)


def test_an_arrow_that_flies_at_the_eye_is_still_drawn(draw):
    world = one((0, 0, 0), (0, 0, 5), dims=3, size=0.2, look=FLYING, steps=2)
    points(draw(world, camera=FACING), 0)


def stacked(dims, *orders, heights=(44, 52, 48)):
    """Overlapping squares, red, green and blue in turn, shared among an effect for each order."""
    world = fx.World(dims=dims)
    effects = [FOREVER.replace(order=order, life=99 + n) for n, order in enumerate(orders)]
    for effect, y, color in zip(itertools.cycle(effects), heights, ("red", "green", "blue")):
        at, size = ((64, y), 30) if dims == 2 else ((0, (48 - y) / 5, 0), 6)
        world.burst(effect, 1, at=at, speed=0, color=color, size=size, look=SQUARE)
    return world


@pytest.mark.parametrize(
    ("orders", "front"),
    [
        (["birth"], 2),
        (["reverse"], 0),
        (["y"], 1),
        (["y", "y", "y"], 1),
        (["y", "y", "birth"], 2),
        (["reverse", "y", "reverse"], 2),
    ],
    ids=str,
)
def test_order_says_which_is_in_front(orders, front, dims, draw):
    picture = draw(stacked(dims, *orders), camera=FACING if dims == 3 else None)
    assert picture[48, 64].argmax() == front


def test_ties_in_y_go_by_birth_and_the_lowest_is_in_front_where_y_is_up(draw):
    assert draw(stacked(2, "y", "y", heights=(48, 48, 48)))[48, 64].argmax() == 2
    assert draw(stacked(2, "y"), camera=y_up())[48, 64].argmax() == 0


@pytest.mark.parametrize(("sort", "front"), [(True, 2), (False, 0)])
def test_depth_comes_before_the_order(sort, front, draw):
    world, effect = fx.World(dims=3), FOREVER.replace(order="reverse", size=4, look=SQUARE)
    world.add(fx.GrassPatch([(9, 0, 0)], height=1))
    for z, color in enumerate(("red", "green", "blue")):
        world.burst(effect, 1, at=(0, 0, z), color=color)
    assert draw(world, camera=fx.Camera3D((0, 0, 10), sort=sort))[48, 64].argmax() == front


def test_effects_of_any_blend_interleave_by_y_but_only_within_a_layer(draw):
    world, effect = fx.World(), FOREVER.replace(order="y", size=30, look=SQUARE)
    world.burst(effect.replace(color="red", layer=-1), 1, at=(64, 60))
    world.burst(effect.replace(color="white"), 1, at=(64, 44))
    world.burst(effect.replace(color="cyan"), 1, at=(50, 52))
    shade = effect.replace(color=(0, 0, 255), look=SQUARE.replace(blend="multiply"))
    world.burst(shade, 1, at=(64, 48))
    assert draw(world)[48, [60, 70]].tolist() == [[0, 255, 255], [0, 0, 255]]


@pytest.mark.parametrize("order", ["reverse", "y"])
def test_the_order_never_shuffles_as_particles_die(order, draw):
    colors = fx.between((0, 0, 0), (255, 255, 255))
    effect = fx.Effect(life=(0.1, 1), size=20, color=colors, order=order, look=SQUARE)
    world = world_with(fx.Transform(MIDDLE), fx.Emitter(effect, fx.Rate(90)))
    for _ in range(12):
        world.step(7)
        near(draw(world)[48, 64], world.particles().color[0 if order == "reverse" else -1, :3])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fx.Sprite(pivot=(8, 16)), r"Sprite\.pivot: .*not in pixels"),
        (lambda: fx.Sprite(pivot=0.5), r"Sprite\.pivot: must be \(x, y\)"),
        (lambda: fx.OrientedSprite(pivot=(1, 0.5)), r"OrientedSprite\.pivot: .*use a Sprite"),
        (lambda: fx.RadialSprite(face_velocity=True), r"RadialSprite\.face_velocity"),
        (lambda: fx.Object(fx.Mesh(*cube()), pivot=(0, 0)), r"Object\.pivot: is for images"),
        (lambda: fx.Effect(order="x"), r"Effect\.order: .*reverse"),
    ],
)
def test_a_value_with_no_meaning_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_pivot_can_be_a_vector_and_is_not_scaled(dims):
    effect = fx.Effect(aspect=2, look=fx.Sprite(pivot=pygame.Vector2(0.5, 1))).scaled(3)
    assert (effect.aspect, effect.look.pivot) == (2, (0.5, 1))
    fx.World(dims=dims).burst(effect, 1, at=axes(dims))
