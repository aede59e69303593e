"""Each blade's own shape at rest, as angles or as a curve, and a facing for each vertex."""

import numpy as np
import pytest
from support import axes, close
from support.grass import above, lengths

import tuftfx as fx

ANGLES = np.array([(0, 0, 90, 0), (30, -60, 60, -60), (-80, 20, 20, 20)], float)


def planted(roots, **fields):
    world, patch = fx.World(dims=np.shape(roots)[-1]), fx.GrassPatch(roots, **fields)
    return world, world.add(patch), patch


def curves_in_random_planes(dims, count=80):
    """Curves of five evenly spaced points, which set out in every direction."""
    random = np.random.default_rng(0)
    headings = np.radians(random.uniform(-1, 1, (count, 4)) * (180, 70, 70, 70)).cumsum(axis=1)
    headings[:9] = headings[:9, :1]  # straight
    planes = np.linalg.qr(random.normal(size=(count, dims, 2)))[0].transpose(0, 2, 1)
    steps = np.stack([np.cos(headings), np.sin(headings)], axis=2) @ planes
    steps *= random.uniform(0.2, 1, (count, 1, 1))
    return np.concatenate([random.uniform(-5, 5, (count, 1, dims)), steps], axis=1).cumsum(axis=1)


def test_each_blade_rests_at_its_own_angles_and_returns_to_them(dims):
    fields = {"height": 1, "tangent": axes(dims, 1), "rest_angles": ANGLES, "drag": 16}
    world, entity, patch = planted([axes(dims)] * 3, **fields)
    close(world.blades(entity)[0, -1], above(dims, 0.5, 0.5))
    patch.force = axes(dims, 30)
    world.step(15)
    assert np.abs(world.grass(entity).angles - ANGLES).max(axis=1).min() > 5
    world.grass(entity).remove(0)
    patch.force, patch.rest_angles, patch.lean = None, ANGLES[::-1], 5
    world.step(150)
    close(world.grass(entity).angles, ANGLES[1::-1] + np.array([5, 0, 0, 0]), 0.05)


def test_blades_that_are_given_as_curves_lie_on_them_and_stay_there(dims):
    curves = curves_in_random_planes(dims)
    world, entity, patch = planted(curves)
    close(world.blades(entity), curves, 1e-4)
    patch.color, patch.lean = "red", 0
    world.step(30)
    close(world.blades(entity), curves, 1e-4)
    patch.height = 8
    close(lengths(world.blades(entity)), 2, 1e-4)


def test_a_curve_of_any_number_of_points_keeps_its_ends_and_gets_equal_segments():
    turn = np.linspace(0, 1, 200) ** 2 * np.pi  # half a circle, in ever longer steps
    world, entity, _ = planted([np.column_stack([1 - np.cos(turn), -np.sin(turn)])])
    close(world.grass(entity).angles, [(22.5, 45, 45, 45)], 0.02)
    world.grass(entity).plant([[(5, 0), (5, -8)], [(7, 0), (7, 4)]])
    close(world.blades(entity)[:, -1], [(2, 0), (5, -8), (7, 4)], 1e-5)
    world.grass(entity).plant([[(0, 0), (0, -1), (0, -1), (0, -6), (6, -6)]])
    close(world.blades(entity)[3], [(0, 0), (0, -3), (0, -6), (3, -6), (6, -6)], 1e-4)


def test_a_straight_curve_bends_along_its_tangent_and_a_spiral_is_flattened():
    spiral = [(0, 0, 0), (1, 2, 0.1), (3, 3, -0.1), (5, 3, 0.1), (7, 2, 0)]
    straight = np.linspace((0, 0, 0), (1, 1, 0), 5)
    world, entity, _ = planted([straight, spiral], tangent=(0, 0, 1), force=(0, 0, 9))
    close(world.blades(entity)[1, ::4], [(0, 0, 0), (7, 2, 0)], 0.1)
    assert np.linalg.svd(world.blades(entity)[1])[1][2] < 1e-5
    world.step(9)
    assert world.blades(entity)[0, -1, 2] > 0.01


def test_curves_ride_a_skin():
    skin, curve = fx.Skin([(-1, 0), (1, 0), (0, 2)]), [(0, 0), (0, -1), (0, -2), (1, -2), (2, -2)]
    world, entity, _ = planted([curve], skin=skin, tension=1e9)
    skin.deformed = [(0, -1), (0, 1), (-2, 0)]  # a quarter turn
    world.step(20)
    close(world.blades(entity)[0], [(-y, x) for x, y in curve], 1e-3)


def test_each_vertex_faces_as_it_was_told_at_rest(dims):
    curves = curves_in_random_planes(dims)
    along = np.diff(curves, axis=1)[:, [0, 0, 1, 2, 3]]
    given = np.random.default_rng(1).normal(size=curves.shape)
    square = given - along * ((given * along).sum(axis=2) / (along**2).sum(axis=2))[..., None]
    world, entity, _ = planted(curves, facing=given)
    world.grass(entity).remove(0)
    world.restore(world.snapshot())
    close(
        world.grass(entity).facing, (square / np.linalg.norm(square, axis=2)[..., None])[1:], 1e-3
    )


def test_a_facing_for_each_point_of_a_curve_is_carried_to_the_vertices():
    turn = np.radians(np.linspace(0, 160, 9))
    facing = np.column_stack([np.cos(turn), 0 * turn, np.sin(turn)])
    world, entity, _ = planted([np.linspace((0, 0, 0), (0, 8, 0), 9)], facing=[facing])
    close(world.grass(entity).facing[0], facing[::2], 1e-3)


def test_a_blade_is_drawn_narrow_where_it_is_turned_edge_on(draw):
    def widths(facing):
        fields = {"height": 4, "width": 1, "color": "white", "root_color": "white"}
        world, _, _ = planted([(0, 0, 0)], tangent=(0, 0, 1), facing=facing, **fields)
        pixels = draw(world, camera=fx.Camera3D((0, 2, 6), (0, 2, 0)))
        red = pixels[..., 0].astype(float)
        return red.sum(axis=1) / red.max(axis=1).clip(1)

    ahead, aside = (0, 0, 1), (1, 0, 0)
    flat, twisted = widths(ahead), widths([[ahead, ahead, aside, ahead, ahead]])
    assert twisted[48] == pytest.approx(0.35 * flat[48], abs=0.5)
    lowest = np.flatnonzero(flat)[-5]
    assert twisted[lowest] == pytest.approx(flat[lowest], rel=0.15)
    assert flat[lowest] > 9


def test_rest_shapes_and_facings_are_saved_in_files(tmp_path):
    curves = curves_in_random_planes(3, 12)
    world, entity, _ = planted(curves, facing=curves[::-1], rest_angles=np.eye(12, 4))
    fx.save_scene(fx.Scene(world), tmp_path / "hair.toml")
    loaded = fx.load_scene(tmp_path / "hair.toml").world
    assert np.array_equal(loaded.blades(entity), world.blades(entity))
    assert np.array_equal(loaded.grass(entity).facing, world.grass(entity).facing)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"rest_angles": ANGLES}, "rest_angles: has 3 rows for 2 blades"),
        ({"rest_angles": np.zeros((2, 5))}, r"rest_angles: must be 4 angles.*shape \(2, 5\)"),
        ({"rest_angles": [(0,) * 4, (0, 181, 0, 0)]}, "rest_angles: .* row 1 is not"),
        ({"rest_angles": np.full((2, 4), np.nan)}, "rest_angles: must be finite"),
        ({"roots": np.zeros((2, 5, 2))}, "roots: curve 0 has no length"),
        ({"roots": np.ones((2, 1, 2))}, "roots: must have shape"),
        ({"roots": [[(0, 0), (0, 1)], [(0, 0), (0, 1), (0, 2)]]}, "roots: .* rows of one length"),
        ({"roots": np.arange(12).reshape(2, 2, 3)}, "roots: has 3 axes"),
        ({"facing": np.ones((2, 4, 2))}, "facing: has 4 for each blade"),
        ({"facing": np.ones((3, 5, 2))}, "facing: has 3 rows for 2 blades"),
        ({"facing": np.ones((2, 5, 3))}, "facing: has 3 axes"),
        ({"facing": np.eye(2, 10).reshape(2, 5, 2)}, "facing: .* row 0 has a zero"),
    ],
)
def test_bad_shapes_are_refused_by_name(fields, message):
    with pytest.raises((TypeError, ValueError), match=rf"GrassPatch\.{message}"):
        fx.World().add(fx.GrassPatch(**{"roots": [(0, 0), (1, 0)], "height": 1} | fields))
