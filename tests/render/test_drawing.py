"""Known pictures. Each test that takes `draw` runs on both renderers."""

import itertools

import numpy as np
import pygame
import pytest
from support import FOREVER, SQUARE, SurfacePainter, cube, lit, throw, world_with
from support.pictures import FACING, MIDDLE, QUARTERS, centroid, near, one

import tuftfx as fx


@pytest.mark.parametrize("size", [2, 10, 40, 80])
def test_size_is_the_full_width(size, draw):
    picture = draw(one(size=size, color=(10, 200, 90)))
    assert lit(picture) == (64 - size // 2, 48 - size // 2, size, size)
    assert (picture.sum(axis=(0, 1)) == np.array([10, 200, 90]) * size**2).all()


@pytest.mark.parametrize("at", [(7, 9), (7.5, 9.5), (7.99, 9.01)])
def test_a_point_is_one_pixel(at, draw):
    picture = draw(one(at, size=30, look=fx.Point()))
    assert (lit(picture), picture.sum()) == ((7, 9, 1, 1), 3 * 255)


@pytest.mark.parametrize("travel", [(20, 0), (0, -20), (20, 7), (-7, 20), (20, 20), (0, 0)])
def test_a_line_joins_the_last_step_to_this_one(travel, draw):
    picture = draw(one((40.5, 40.5), np.multiply(travel, 60), 2, size=9, look=fx.Line()))
    corner = np.minimum(np.add(40, travel), np.add(40, np.multiply(travel, 2)))
    assert lit(picture) == (*corner, *(np.abs(travel) + 1))
    assert picture.sum() == 3 * 255 * (np.abs(travel).max() + 1)


@pytest.mark.parametrize(
    ("velocity", "stretch", "bounds"),
    [
        ((1200, 0), 1, (104, 46, 20, 4)),
        ((0, -600), 3, (62, 18, 4, 30)),
        ((120, 0), 1, (67, 46, 4, 4)),
    ],
)
def test_an_oriented_sprite_covers_its_travel(velocity, stretch, bounds, draw):
    look = fx.OrientedSprite("square", stretch=stretch)
    assert lit(draw(one(velocity=velocity, steps=3, size=4, look=look)), 2) == bounds


def test_an_oriented_sprite_keeps_its_last_heading_at_rest(draw):
    world = one(velocity=(0, 60), steps=2, size=20, look=fx.OrientedSprite(QUARTERS, crisp=True))
    world.add(fx.Atmosphere(1e3))
    world.step(5)
    assert draw(world)[55, 69].tolist() == [0, 255, 0]  # the texture's top right leads, on its left


@pytest.mark.parametrize(
    ("center", "bounds"),
    [(None, (10, 8, 50, 4)), ((50, 60), (58, 10, 4, 60)), ("emitter", (40, 8, 20, 4))],
)
def test_a_radial_sprite_reaches_from_its_center(center, bounds, draw):
    effect = FOREVER.replace(speed=60, size=4, look=fx.RadialSprite("square", center=center))
    transform = fx.Transform((40, 0))
    world = world_with(transform, fx.Emitter(effect, fx.Bursts((0, 1))))
    world.step()
    transform.position = (30, 0)
    world.step(9)
    assert lit(draw(world, camera=(-10, -10)), 2) == bounds


def test_textures_are_upright_and_spin_turns_x_toward_y(draw, dims):
    camera, size = (None, 40) if dims == 2 else (FACING, 40 / 4.8)
    world = one(
        MIDDLE if dims == 2 else (0, 0, 0),
        dims=dims,
        size=size,
        spin=90,
        look=fx.Sprite(QUARTERS, crisp=True),
    )
    assert np.array_equal(draw(world, camera=camera)[38::20, 54::20][:2, :2], QUARTERS)
    world.step(60)
    assert np.array_equal(
        draw(world, camera=camera)[38::20, 54::20][:2, :2],
        np.rot90(QUARTERS, -1 if dims == 2 else 1),
    )


@pytest.mark.parametrize("at", [MIDDLE, (64.3, 47.6)])
def test_crisp_pixel_art_keeps_its_pixels(at, draw):
    art = np.random.default_rng(1).integers(1, 255, (5, 7, 3), np.uint8)
    picture = draw(one(at, size=21, look=fx.Sprite(art, crisp=True)))
    left, top, width, height = lit(picture)
    assert np.array_equal(
        picture[top : top + height, left : left + width], art.repeat(3, 0).repeat(3, 1)
    )


@pytest.mark.parametrize("texture", ["soft", "disc", "square", "spark"])
@pytest.mark.parametrize("size", [1, 1.5, 2, 2.5, 3])
def test_a_tiny_sprite_stays_visible_and_does_not_shimmer(texture, size, draw):
    world = one(velocity=(7, 3), size=size, look=fx.Sprite(texture))
    light = [world.step() or draw(world)[..., 0].sum() for _ in range(12)]
    assert min(light) > 60 * size**2
    assert np.ptp(light) < 0.08 * np.mean(light)


def test_every_built_in_texture_is_its_own_shape(draw):
    names = ("soft", "disc", "square", "spark", "ring", "star", "smoke")
    pictures = [draw(one(size=60, look=fx.Sprite(name)))[..., 0] for name in names]
    assert all(picture.sum() > 0.12 * 60 * 60 * 255 for picture in pictures)
    assert all(np.abs(a - b).max() > 60 for a, b in itertools.combinations(pictures, 2))


@pytest.mark.parametrize(
    ("blend", "expected"),
    [
        ("alpha", (150, 125, 100)),
        ("add", (200, 200, 200)),
        ("multiply", (89, 104, 100)),
        ("screen", (161, 171, 200)),
    ],
)
@pytest.mark.parametrize("rotation", [0, 30])
def test_named_blends(blend, expected, rotation, draw):
    world = one(
        size=20, rotation=rotation, color=(200, 100, 0, 128), look=fx.Sprite("square", blend=blend)
    )
    picture = draw(world, (100, 150, 200))
    near(picture[48, 64], expected)
    assert picture[48, 80].tolist() == [100, 150, 200]


def test_every_blend_pair_follows_opengl(draw):
    source, alpha, behind = np.array([200, 100, 30]) / 255, 0.4, np.array([60, 150, 220]) / 255
    factors = {"zero": 0, "one": 1, "src_alpha_saturate": 0}
    for name, value in {
        "src_color": source,
        "src_alpha": alpha,
        "dst_color": behind,
        "dst_alpha": 1,
    }.items():
        factors |= {name: value, f"one_minus_{name}": 1 - value}
    pairs, world = list(itertools.product(factors, repeat=2)), fx.World()
    for nth, pair in enumerate(pairs):
        place = (nth % 11 * 8 + 4, nth // 11 * 8 + 4)
        throw(world, place, size=4, color=(200, 100, 30, 102), look=fx.Sprite("square", blend=pair))
    picture = draw(world, (60, 150, 220))
    expected = [np.minimum(source * factors[s] + behind * factors[d], 1) * 255 for s, d in pairs]
    near(picture[4:88:8, 4:88:8].reshape(-1, 3), expected, 1.5)
    assert (picture[::8] == (60, 150, 220)).all()
    assert fx.Sprite(blend=(770, 771)) == fx.Sprite(blend=("src_alpha", "one_minus_src_alpha"))


@pytest.mark.parametrize("rotation", [0, 20])
def test_a_fading_white_sprite_over_white_has_no_dark_fringe(rotation, draw):
    cutout = np.zeros((8, 8, 4), np.uint8)
    cutout[2:6, 2:6] = 255
    for texture in ("soft", cutout):
        world = one(size=33, rotation=rotation, color=(255, 255, 255, 90), look=fx.Sprite(texture))
        assert draw(world, "white").min() >= 254


def test_layers_and_order_by_effect_then_birth(draw):
    world, back = fx.World(), FOREVER.replace(size=9, look=SQUARE, layer="back")
    front, later = back.replace(layer="front", color="lime"), back.replace(color="blue", size=5)
    for effect, overrides in (
        (back, {}),
        (front, {"size": 3}),
        (later, {}),
        (back, {"color": "red", "size": 7}),
    ):
        world.burst(effect, 1, at=(20.5, 20.5), **overrides)
    white, red, blue, lime = [255] * 3, [255, 0, 0], [0, 0, 255], [0, 255, 0]
    assert draw(world)[20, 16:20].tolist() == [white, red, blue, lime]
    assert draw(world, layer="back")[20, 19].tolist() == blue
    assert lit(draw(world, layer="front")) == (19, 19, 3, 3)
    assert lit(draw(world, layer="unused")) is None


def test_numbered_layers_draw_in_order(draw):
    world = throw(one(size=9, layer=2, color="red"), MIDDLE, size=9, layer=-1, look=SQUARE)
    assert draw(world)[48, 64].tolist() == [255, 0, 0]


def test_a_list_of_layers_draws_those_in_the_order_given(draw):
    world = one(size=9, layer=1, color="red")
    throw(world, MIDDLE, size=9, layer="sky", look=SQUARE, color="blue")
    throw(world, (9, 9), size=9, layer=2, look=SQUARE)
    assert draw(world, layer=["sky", 1])[48, 64].tolist() == [255, 0, 0]
    assert draw(world, layer=(1, "unused", "sky"))[48, 64].tolist() == [0, 0, 255]
    assert lit(draw(world, layer=["sky", 1])) == lit(draw(world, layer=1))
    assert lit(draw(world, layer=[])) is None
    for wrong in ([1, None], [[1]], {1, 2}):
        with pytest.raises(TypeError, match="layer: must be one name"):
            draw(world, layer=wrong)


def test_the_draw_order_never_shuffles(draw):
    effect = fx.Effect(life=(0.05, 1), size=9, look=SQUARE, color=fx.vary("gray50", 120))
    world = fx.World()
    world.burst(effect, 3000, at=MIDDLE)
    for _ in range(25):
        world.step(2)
        near(draw(world)[48, 64], world.particles().color[-1, :3], 0)


def test_2d_cameras(draw):
    world = one((110, 220), size=4)
    assert (
        lit(draw(world, camera=(100, 200)))
        == lit(draw(world, camera=pygame.Vector2(100, 200)))
        == (8, 18, 4, 4)
    )
    assert lit(draw(world, camera=fx.Camera2D((100, 200), zoom=3))) == (24, 54, 12, 12)
    near(centroid(draw(world, camera=fx.Camera2D((26, 172), rotation=90))), (64, 28), 0.01)


def test_a_3d_camera_has_perspective_and_sees_only_what_is_ahead(draw):
    assert lit(draw(one((5, 2.5, 0), dims=3, size=2.5), camera=FACING)) == (82, 30, 12, 12)
    assert lit(draw(one((5, 2.5, -10), dims=3, size=2.5), camera=FACING)) == (73, 39, 6, 6)
    assert lit(draw(one((0, 0, 11), dims=3), camera=FACING)) is None
    passing = one((1, 0, 30), (0, 0, -1800), 1, dims=3, look=fx.Line())
    assert lit(draw(passing, camera=FACING))[::2] == (68, 60)
    assert lit(draw(one((0, 0, 0), dims=3), camera=fx.Camera3D((0, 9, 0)))) is not None


def test_3d_draws_far_to_near_across_effects(draw):
    world = throw(
        one((0, 0, 1), dims=3, size=3, color="red"), (0, 0, -1), size=3, color="blue", look=SQUARE
    )
    assert draw(world, camera=FACING)[48, 64].tolist() == [255, 0, 0]
    assert draw(world, camera=fx.Camera3D((0, 0, -10)))[48, 64].tolist() == [0, 0, 255]
    assert draw(world, camera=FACING.replace(sort=False))[48, 64].tolist() == [0, 0, 255]


def test_3d_draws_a_later_layer_over_a_nearer_one(draw):
    world = one((0, 0, -1), dims=3, size=3, color="red", layer=1)
    throw(world, (0, 0, 1), size=3, color="blue", look=SQUARE)
    assert draw(world, camera=FACING)[48, 64].tolist() == [255, 0, 0]


def test_slow_motion_is_smooth_and_a_pause_is_still(draw):
    world = fx.World()
    world.burst(
        fx.Effect(
            life=0.1, velocity=(600, 0), size=10, end_size=40, end_color="black", look=SQUARE
        ),
        1,
        at=(20, 48),
    )
    world.update(1 / 60)
    world.time_scale = 0.1
    pictures = [world.update(1 / 60) or draw(world) for _ in range(25)]
    near([centroid(picture)[0] for picture in pictures], np.arange(21, 46), 0.26)
    near([picture.max() for picture in pictures], 255 * (1 - np.arange(1, 26) / 60))
    near(
        [p[:, 21 + n, 0].sum() / p.max() for n, p in enumerate(pictures)],
        10 + np.arange(1, 26) / 2,
        0.1,
    )
    world.time_scale = 0
    world.update(1)
    assert np.array_equal(draw(world), pictures[-1])


def test_a_burst_shows_at_once_and_newborns_when_the_drawn_time_reaches_them(draw):
    dot = FOREVER.replace(speed=600, look=fx.Point())
    world = world_with(fx.Transform((10.25, 5)), fx.Emitter(dot, fx.Bursts((0.5 / 60, 1))))
    world.update(1.25 / 60)
    assert lit(draw(world)) is None
    world.burst(dot, 1, at=(10.25, 9), toward=(1, 0))
    assert lit(draw(world)) == (10, 9, 1, 1)
    world.update(0.55 / 60)
    assert np.argwhere(draw(world)[..., 0]).tolist() == [[5, 13], [9, 10]]


def test_a_particle_is_drawn_until_the_drawn_time_reaches_its_death(draw):
    world = one(size=4, life=1.5 / 60)
    world.update(2.4 / 60)
    assert (world.stats.alive, lit(draw(world))) == (0, (62, 46, 4, 4))
    world.update(0.2 / 60)
    assert lit(draw(world)) is None


@pytest.mark.parametrize("look", [fx.Point(), fx.Line(), fx.OrientedSprite(), fx.Ribbon()])
def test_nothing_is_drawn_behind_a_floor_between_steps(look, draw):
    world = one((64, 5), (0, 2900), look=look, size=1)
    world.add(fx.Transform((0, 60)), fx.InfinitePlaneDeflector())
    pictures = np.array([world.update(1 / 400) or draw(world) for _ in range(30)])
    assert pictures[:, 30:60].any()
    assert not pictures[:, 61:].any()


def test_culling_affects_only_drawing(draw):
    world = one((-500, 48), (564, 0), size=4)
    assert lit(draw(world)) is None
    world.step(60)
    assert lit(draw(world), 2) == (62, 46, 4, 4)


@pytest.mark.parametrize("size", [1e4, 1e9, 1e18])
@pytest.mark.parametrize("rotation", [0, 33])
def test_a_huge_sprite_fills_the_picture(size, rotation, draw):
    assert draw(one(size=size, rotation=rotation)).min() == 255
    assert draw(one((1e18, -1e18), size=1e4, rotation=rotation)).max() == 0


LOOKS = [
    fx.Point(),
    fx.Line(),
    fx.Sprite(),
    fx.Sprite("smoke"),
    fx.Sprite(QUARTERS),
    fx.Sprite(QUARTERS, crisp=True),
    fx.OrientedSprite("spark", stretch=(1, 4)),
    fx.RadialSprite("disc", center="emitter"),
    fx.Ribbon(taper=True),
    fx.Ribbon(QUARTERS, through="emitter"),
    "mesh",
]


@pytest.mark.parametrize("blend", ["alpha", "add"])
@pytest.mark.parametrize("look", LOOKS, ids=repr)
def test_the_two_renderers_draw_the_same_picture(look, blend, dims, gl):
    if look == "mesh":
        look = fx.Object([fx.Mesh(np.array(cube(0.5)[0])[:, :dims], cube()[1])])
    effect = fx.Effect(
        life=(0.5, 1),
        speed=(20, 90),
        spread=180,
        size=(0.5, 14),
        end_size=(0, 24),
        spin=fx.choice(0, 200),
        color=fx.vary((128, 128, 128, 170), (127, 127, 127, 85)),
        look=look.replace(blend=blend),
    )
    world = world_with(fx.Emitter(effect, fx.Rate(60)), fx.Gravity(50), dims=dims)
    world.prewarm(1)
    world.update(0.021)
    camera = (-64, -48) if dims == 2 else fx.Camera3D((20, 30, 90))
    on_surface, on_gl = (
        paint(world, (30, 20, 60), camera=camera) for paint in (SurfacePainter(), gl)
    )
    changed = (on_surface != (30, 20, 60)).any(axis=2).sum()
    difference = np.abs(on_surface - on_gl).max(axis=2)
    assert changed > 20
    assert (difference > 5).sum() <= 0.01 * changed  # a hard edge can fall either side of a pixel
    assert np.median(difference[difference > 0]) <= 2 if difference.any() else changed
