"""Where on an emitter particles are born."""

import numpy as np
import pygame
import pytest
from support import FOREVER, close, cube, sample, world_with

import tuftfx as fx
from tuftfx.components.base.data import described
from tuftfx.components.shapes import Shape
from tuftfx.systems.shapes import registry

TRIANGLES = ([(0, 0), (1, 0), (0, 2), (5, 0), (8, 0), (5, 2)], [(0, 1, 2), (3, 4, 5)])
OCTAHEDRON = (
    [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)],
    [(x, y, z) for x in (0, 1) for y in (2, 3) for z in (4, 5)],
)


def radius(p):
    return np.linalg.norm(p, axis=1)


def reach(p, half):
    return np.abs(p / half).max(axis=1)


# Each has a measure that is at most 1 on the shape, and a region that holds a known fraction of it.
SOLIDS = {
    "line 2D": (fx.LineShape(4), 2, lambda p: reach(p, (1e-4, 2)), lambda p: p[:, 1] > 1, 1 / 4),
    "line 3D": (
        fx.LineShape(4),
        3,
        lambda p: reach(p, (2, 1e-4, 1e-4)),
        lambda p: p[:, 0] > 1,
        1 / 4,
    ),
    "rectangle": (
        fx.RectangleShape((4, 2)),
        3,
        lambda p: reach(p, (2, 1, 1e-4)),
        lambda p: p[:, 0] > 1,
        1 / 4,
    ),
    "Rect": (
        pygame.Rect(10, 20, 4, 2),
        2,
        lambda p: reach(p - (12, 21), (2, 1)),
        lambda p: p[:, 0] > 13,
        1 / 4,
    ),
    "box": (fx.BoxShape((2, 4, 6)), 3, lambda p: reach(p, (1, 2, 3)), lambda p: p[:, 2] > 1, 1 / 3),
    "disc": (fx.DiscShape(2), 2, lambda p: radius(p) / 2, lambda p: radius(p) < 1, 1 / 4),
    "cylinder": (
        fx.CylinderShape(2, 6),
        3,
        lambda p: np.maximum(radius(p[:, :2]) / 2, abs(p[:, 2]) / 3),
        lambda p: (radius(p[:, :2]) < 1) | (p[:, 2] > 0),
        5 / 8,
    ),
    "sphere": (fx.SphereShape(2), 3, lambda p: radius(p) / 2, lambda p: radius(p) < 1, 1 / 8),
    "mesh 2D": (
        fx.MeshShape(*TRIANGLES),
        2,
        lambda p: np.where(p[:, 0] < 3, p[:, 0], (p[:, 0] - 5) / 3) + p[:, 1] / 2,
        lambda p: p[:, 0] < 3,
        1 / 4,
    ),
    "mesh inside": (
        fx.MeshShape(*OCTAHEDRON, hollow=False),
        3,
        lambda p: np.abs(p).sum(axis=1),
        lambda p: np.abs(p).sum(axis=1) < 0.5,
        1 / 8,
    ),
}
SHELLS = {
    "outline": (
        fx.RectangleShape((6, 2), hollow=True),
        2,
        lambda p: reach(p, (3, 1)),
        lambda p: abs(p[:, 0]) > 2.999,
        1 / 4,
    ),
    "box faces": (
        fx.BoxShape((2, 2, 4), hollow=True),
        3,
        lambda p: reach(p, (1, 1, 2)),
        lambda p: abs(p[:, 2]) > 1.999,
        1 / 5,
    ),
    "circle": (fx.CircleShape(2), 3, lambda p: radius(p) / 2, lambda p: p[:, 0] > 1, 1 / 3),
    "wall": (
        fx.CylinderShape(2, 6, hollow=True),
        3,
        lambda p: radius(p[:, :2]) / 2,
        lambda p: p[:, 2] > 1,
        1 / 3,
    ),
    "skin": (
        fx.SphereShape(2, hollow=True),
        3,
        lambda p: radius(p) / 2,
        lambda p: p[:, 1] > 1,
        1 / 4,
    ),
    "curve": (
        fx.CurveShape([(-1, -3), (1, -3), (1, 3), (-1, 3)], closed=True),
        2,
        lambda p: reach(p, (1, 3)),
        lambda p: abs(p[:, 1]) > 2.999,
        1 / 4,
    ),
    "mesh": (fx.MeshShape(*cube()), 3, lambda p: reach(p, 1), lambda p: p[:, 0] > 0.999, 1 / 6),
}


@pytest.mark.parametrize("name", [*SOLIDS, *SHELLS])
def test_births_are_uniform_on_the_shape(name):
    shape, dims, measure, region, fraction = (SOLIDS | SHELLS)[name]
    position = sample(shape=shape, dims=dims).position
    assert 0.97 < measure(position).max() <= 1 + 1e-5
    assert (measure(position).min() > 1 - 1e-5) == (name in SHELLS)
    assert np.mean(region(position)) == pytest.approx(fraction, abs=0.025)


@pytest.mark.parametrize("name", SHELLS)
def test_speed_along_the_normal_leaves_a_shell_squarely(name):
    shape, dims, measure, *_ = SHELLS[name]
    particles = sample(FOREVER.replace(speed=6), shape=shape, dims=dims, direction="normal")
    close(radius(particles.velocity), 6)
    birthplace = particles.position - particles.velocity / 60
    slopes = [(measure(birthplace + e) - measure(birthplace - e)) for e in np.eye(dims) * 1e-3]
    outward = np.transpose(slopes) / radius(np.transpose(slopes))[:, None]
    assert np.mean(np.abs(outward - particles.velocity / 6).max(axis=1) < 0.01) > 0.99


def test_other_normals():
    def velocity(shape, dims):
        return sample(
            FOREVER.replace(speed=1), 500, shape=shape, dims=dims, direction="normal"
        ).velocity

    close(velocity(fx.DiscShape(1), 3), [(0, 0, 1)] * 500)
    close(velocity(fx.LineShape(1), 2), [(1, 0)] * 500)
    close(radius(velocity(None, 3)), 1)
    around_a_wire = velocity(fx.CurveShape([(0, 0, 0), (0, 1, 0)]), 3)
    close(around_a_wire[:, 1], 0)
    close(around_a_wire.mean(axis=0), 0, 0.1)


def test_scale_changes_the_shape_and_its_normals_but_not_the_speed():
    transform = fx.Transform((10, 0), rotation=90, scale=(3, 1))
    particles = sample(
        FOREVER.replace(speed=6), transform=transform, shape=fx.CircleShape(1), direction="normal"
    )
    x, y = (particles.position - particles.velocity / 60 - (10, 0)).T
    close(x**2 + (y / 3) ** 2, 1, 1e-4)
    close(radius(particles.velocity), 6)
    close(particles.velocity[:, 0] * y / 9 - particles.velocity[:, 1] * x, 0, 1e-4)


@pytest.mark.parametrize("hollow", [False, True])
def test_a_mask_uses_its_filled_pixels_upright(hollow, dims):
    image = np.zeros((8, 8), bool)
    image[:4, :4] = image[7, 6:] = True
    position = sample(shape=fx.MaskShape(image, pixel_size=2, hollow=hollow), dims=dims).position
    column, row = np.floor(position[:, :2] * (1, 1 if dims == 2 else -1) / 2 + 4).astype(int).T
    counts = np.zeros((8, 8))
    np.add.at(counts, (row, column), 1)
    image[1:3, 1:3] = not hollow
    assert np.array_equal(counts > 0, image)
    np.testing.assert_allclose(counts[image], counts[image].mean(), rtol=0.25)


def test_masks_come_from_surfaces_pygame_masks_and_text():
    surface = pygame.Surface((3, 2), pygame.SRCALPHA)
    surface.set_at((2, 0), "black")
    assert fx.MaskShape(surface) == fx.MaskShape(pygame.mask.from_surface(surface))
    assert fx.MaskShape(surface).image.tolist() == [[False, False, True], [False] * 3]
    x, y = sample(shape=fx.MaskShape.from_text("T", 100)).position.T
    assert 55 < np.ptp(y) < 90
    assert np.ptp(x[y < -28]) > 3 * np.ptp(x[y > 0])


def test_a_direction_aims_particles_without_turning_the_shape(dims):
    effect, aim = FOREVER.replace(speed=6), (0, -2, 0)[:dims]
    particles = sample(effect, shape=fx.RectangleShape((8, 0)), direction=aim, dims=dims)
    close(particles.velocity, [(0, -6, 0)[:dims]] * 4000, 1e-5)
    close(np.ptp(particles.position[:, :2], axis=0), (8, 0), 0.02)


def test_a_burst_takes_a_shape_and_a_range_of_counts():
    world = fx.World()
    for _ in range(200):
        world.burst(FOREVER, (0, 3), at=(100, 0), shape=pygame.Rect(0, 5, 10, 0))
    world.burst(FOREVER, 1)
    *shaped, plain = world.particles().position
    close(
        [np.min(shaped, axis=0), np.max(shaped, axis=0), plain], [(100, 5), (110, 5), (0, 0)], 0.2
    )
    assert set(world.particles().burst_amount) == {1, 2, 3}
    assert len(shaped) == pytest.approx(300, abs=45)


SHAPES = [
    fx.PointShape(),
    fx.LineShape(3),
    fx.RectangleShape((3, 2), center=(5, 1)),
    fx.BoxShape((3, 2)),
    fx.DiscShape(3),
    fx.CircleShape(3),
    fx.CylinderShape(3, 2),
    fx.SphereShape(3),
    fx.CurveShape([(0, 1), (4, 2)]),
    fx.MeshShape([(0, 0), (3, 0), (0, 2)], [(0, 1, 2)]),
    fx.PointsShape([(0, 1), (4, 2)]),
    fx.MaskShape("star", pixel_size=0.1),
    fx.ImageShape(np.ones((4, 6), bool), pixel_size=0.25),
    fx.DiscShape(3, inner_radius=1, arc=100),
    fx.TileShape(["#.#"], size=2, offset=(7, 3)),
]


def test_every_shape_scales_about_its_emitter():
    assert {type(shape).__name__ for shape in SHAPES} == {n for n in fx.__all__ if "Shape" in n}
    for shape in SHAPES:
        larger = fx.Emitter(fx.Effect(), shape=shape).scaled(4).shape
        small, large = (sample(shape=each, dims=2).position for each in (shape, larger))
        np.testing.assert_allclose(large, 4 * small, atol=1e-4, err_msg=repr(shape))


def name_of(shape):
    return type(shape).__name__


def roots_on(shape):
    world = world_with(fx.GrassPatch(shape, density=20, height=1, seed=1))
    return world.blades(1)[:, 0]


@pytest.mark.parametrize("shape", SHAPES, ids=name_of)
def test_every_shape_is_registered_and_sampled_within_its_outline(shape):
    assert type(shape) in registry._REGISTRATIONS
    marks = {fx.PointShape: [(0, 0)], fx.PointsShape: [(0, 1), (4, 2)]}
    drawn = np.array(marks.get(type(shape), shape._outline(2)[..., :2])).reshape(-1, 2)
    position = sample(count=40_000, shape=shape).position
    close([position.min(axis=0), position.max(axis=0)], [drawn.min(axis=0), drawn.max(axis=0)], 0.2)


@pytest.mark.parametrize("shape", SHAPES, ids=name_of)
def test_every_shape_that_has_a_length_or_an_area_takes_grass(shape):
    shape = shape.replace(hollow=True) if isinstance(shape, fx.SphereShape) else shape
    measure = shape._measure(2)
    assert (measure is None) == (registry.registration_of(shape).roots is None)
    if measure is not None:
        assert len(np.unique(roots_on(shape), axis=0)) == round(20 * measure)


def test_a_games_subclass_of_a_shape_works_as_its_base():
    class Puddle(fx.DiscShape):
        pass

    ours, theirs = fx.DiscShape(3), Puddle(3)
    assert np.array_equal(sample(shape=theirs).position, sample(shape=ours).position)
    assert np.array_equal(roots_on(theirs), roots_on(ours))


def test_what_a_new_shape_forgets_is_named(monkeypatch):
    @described
    class Ring(Shape):
        def _measure(self, dims):
            return 1

    with pytest.raises(TypeError, match="Ring has no @register_shape"):
        sample(shape=Ring())
    with pytest.raises(NotImplementedError, match="Ring has no _outline"):
        Ring()._outline(2)

    monkeypatch.setattr(registry, "_REGISTRATIONS", dict(registry._REGISTRATIONS))
    registry.register_shape(Ring, roots=None)(lambda shape, dims: registry.ShapeRows(kind=99))
    with pytest.raises(NotImplementedError, match="sample_shape has no branch"):
        sample(shape=Ring())
    with pytest.raises(TypeError, match="Ring has a _measure, but registers no roots"):
        roots_on(Ring())
