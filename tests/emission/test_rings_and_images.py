"""Rings, arcs, and images that burst into their pixels."""

import math

import numpy as np
import pygame
import pytest
from support import FOREVER, PICTURE, close, pixels_of, sample, world_with

import tuftfx as fx
from tuftfx.components.base.introspection import outline_of


def polar(points):
    return np.linalg.norm(points, axis=1), np.degrees(np.arctan2(points[:, 1], points[:, 0]))


@pytest.mark.parametrize(
    ("shape", "dims", "median"),
    [
        (fx.DiscShape(4, inner_radius=2, arc=90), 2, 10**0.5),
        (fx.CylinderShape(4, 0, inner_radius=2, arc=(45, -45)), 3, 10**0.5),
        (fx.SphereShape(4, inner_radius=2, arc=(-45, 45)), 3, 36 ** (1 / 3)),
    ],
)
def test_a_slice_of_a_ring_is_uniform_and_has_outward_normals(shape, dims, median):
    born = sample(FOREVER.replace(speed=1e-3), shape=shape, dims=dims, direction="normal")
    radius, bearing = polar(born.position)
    close(np.percentile(radius, [0, 50, 100]), [2, median, 4], 0.05)
    close(np.percentile(bearing, [0, 25, 100]), [-45, -22.5, 45], 2)
    close(born.velocity * 1e3, born.position / radius[:, None], 1e-4)
    corners = outline_of(fx.Emitter(FOREVER, shape=shape), dims).reshape(-1, 3)
    radius, bearing = polar(corners[abs(corners[:, 2]) < 3.99])  # a pole has no bearing
    close([radius.min(), radius.max(), abs(bearing).max()], [2, 4, 45])


@pytest.mark.parametrize(
    ("arc", "expected"), [(360, [0, 72, 144, -144, -72]), ((60, -60), [60, 30, 0, -30, -60])]
)
def test_an_even_shot_goes_round_in_order(arc, expected):
    shape, world = fx.CircleShape(9, arc=arc, even=True), fx.World()
    world.burst(FOREVER, 5, shape=shape)
    world.add(fx.Emitter(FOREVER, fx.Periodic(0.01, 5), shape=shape))
    world.step()
    close(polar(world.particles().position)[1], expected * 3, 1e-3)


def test_grass_grows_on_a_slice_of_a_ring():
    patch = fx.GrassPatch(fx.DiscShape(4, inner_radius=2, arc=(0, 90)), density=20, height=1)
    radius, bearing = polar(world_with(patch).blades(1)[:, 0])
    assert len(radius) == round(20 * 3 * math.pi)
    close(np.percentile(radius, [0, 50, 100]), [2, 10**0.5, 4], 0.05)
    close([bearing.min(), bearing.max()], [0, 90], 2)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fx.DiscShape(1, inner_radius=2), "DiscShape.inner_radius: 2 is above"),
        (lambda: fx.SphereShape(2, inner_radius=1, hollow=True), "inner_radius: a hollow"),
        (lambda: fx.CircleShape(1, arc=(-10, 351)), "CircleShape.arc: .* 360 degrees apart"),
        (lambda: fx.ImageShape(np.ones((1025, 1024), bool)), "ImageShape.chunk: 1,049,600"),
    ],
)
def test_a_shape_that_cannot_be_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def sprite(size, *, keyed=False):
    """Random colours, with a third of the pixels left out."""
    random = np.random.default_rng(1)
    rgba = random.integers(1, 256, (size[1], size[0], 4), np.uint8)
    rgba[..., 3] = 255
    rgba[random.random(rgba.shape[:2]) < 1 / 3] = 0
    if not keyed:
        return pygame.image.frombytes(rgba.tobytes(), size, "RGBA")
    surface = pygame.image.frombytes(rgba[..., :3].tobytes(), size, "RGB")
    surface.set_colorkey("black")
    return surface


@pytest.mark.parametrize(
    ("size", "keyed", "scale"), [((16, 12), False, 1), ((15, 9), True, 1), ((7, 8), True, 3)]
)
def test_the_first_frame_of_a_plain_burst_is_the_sprite(draw, size, keyed, scale):
    image, world, screen = sprite(size, keyed=keyed), fx.World(), pygame.Surface(PICTURE)
    rect = screen.blit(pygame.transform.scale_by(image, scale), (21, 30))
    shape = fx.ImageShape(image, pixel_size=scale)
    world.burst(fx.Effect(speed=50), shape=shape, at=rect.center)
    assert world.stats.alive == shape.count == pygame.mask.from_surface(image).count()
    assert np.array_equal(draw(world), pixels_of(screen))
    born = world.particles()
    outward = born.position - rect.center
    close(born.velocity, 50 * outward / np.linalg.norm(outward, axis=1, keepdims=True), 1e-3)


@pytest.mark.parametrize(
    "colors",
    [
        {"color": "white", "end_color": "#ff000000"},
        {"color": fx.Gradient("white", "#ff000000")},
    ],
)
def test_pixels_multiply_an_effects_colours_and_sizes_and_leave_its_other_births(colors):
    effect, shape = (
        fx.Effect(size=2, end_size=0, **colors),
        fx.ImageShape(np.full((4, 4, 3), 200), chunk=4),
    )
    world = world_with(fx.Emitter(effect, fx.Bursts((0, 1)), shape=shape))
    world.add(fx.Emitter(effect, fx.Bursts((0, 1))))
    world.step(30)
    close(world.particles(effect).color, [(200, 100, 100, 127.5), (255, 127.5, 127.5, 127.5)], 0.6)
    close(world.particles(effect).size, [4, 1], 1e-4)


def test_chunks_keep_the_palette_and_stand_upright_in_3d():
    pixels = np.zeros((4, 3, 4), np.uint8)
    pixels[0, 1], pixels[3, 2] = (9, 8, 7, 255), (1, 2, 3, 40)
    world = fx.World(dims=3)
    world.burst(fx.Emitter(FOREVER, shape=fx.ImageShape(pixels, chunk=2)).scaled(10))
    born = world.particles()
    close(born.position, [(-5, 10, 0), (15, -10, 0)], 1e-4)
    close(born.color, [pixels[0, 1], pixels[3, 2]], 1e-3)
    close(born.size, [20, 20])


def test_a_count_takes_pixels_from_all_over_and_a_clear_image_gives_none():
    world = fx.World()
    world.burst(FOREVER, shape=fx.ImageShape(pygame.Surface((9, 9), pygame.SRCALPHA)))
    world.burst(FOREVER, 40, shape=fx.ImageShape(np.ones((32, 32), bool)))
    places = world.particles().position
    assert len(np.unique(places, axis=0)) == 40
    assert len(np.unique(places > 0, axis=0)) == 4


def test_aiming_a_burst_leaves_its_image_upright():
    world = fx.World()
    world.burst(fx.Effect(speed=5), shape=fx.ImageShape(np.ones((2, 1), bool)), toward=(0, -1))
    close(world.particles().position, [(0.5, -0.5), (0.5, 0.5)])
    close(world.particles().velocity, [(0, -5)] * 2, 1e-5)


def test_a_burst_is_driven_by_its_shapes_stamps():
    world, hot = fx.World(), FOREVER.replace(size=fx.driven("heat"))
    points = fx.PointsShape([(0, 0), (1, 0)], stamps={"heat": [3, 4]}, order="in_turn")
    moved = points.replace(stamps={"cold": [0, 0], "heat": [5, 6]})
    world.burst(hot, 2, shape=points)
    world.burst(fx.Emitter(hot, shape=moved), 2)
    world.burst(hot, 2, shape=fx.PointsShape([]))
    assert world.particles(hot).size.tolist() == [3, 4, 5, 6]
    with pytest.raises(ValueError, match="driven by 'heat'"):
        world.burst(hot, 2, shape=fx.DiscShape(1))


def test_a_disc_that_is_uniform_by_radius_has_as_many_at_each_distance():
    born = sample(FOREVER, shape=fx.DiscShape(5, inner_radius=1, uniform="radius"))
    close(np.percentile(polar(born.position)[0], [0, 25, 50, 100]), [1, 2, 3, 5], 0.1)


@pytest.mark.parametrize(
    ("options", "mean_radius"),
    [
        ({"uniform": "radius"}, 1 / 2),
        ({"projected": True}, 3 / 4 * np.pi / 4),
        ({"projected": True, "hollow": True}, np.pi / 4),
        ({"projected": True, "uniform": "radius"}, 1 / 2 * np.pi / 4),
    ],
)
def test_a_sphere_can_be_uniform_by_radius_and_seen_from_the_front(options, mean_radius):
    born = sample(FOREVER.replace(speed=1), shape=fx.SphereShape(8, **options), direction="normal")
    close(np.linalg.norm(born.velocity, axis=1), 1, 1e-5)
    radii = np.linalg.norm(sample(FOREVER, shape=fx.SphereShape(8, **options)).position, axis=1)
    close(radii.mean(), 8 * mean_radius, 0.1)
    assert 7.5 < radii.max() <= 8
