"""Faces of more than three corners become triangles that cover them exactly."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import close, cube, lit, throw, world_with

import tuftfx as fx
from tuftfx.components.base.introspection import outline_of
from tuftfx.components.base.outlines import padded

U = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
DART = [(0, 0), (2, 1), (4, 0), (2, 3)]
FRAME = [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)]
IN_LINE = [(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 1)]
REPEATS = [corner for corner in U for _ in range(2)]
SPIKE = [*U[:2], (3, 2), (5, 2), (3, 2), *U[2:]]
TOUCHING = [(0, 0), (2, 0), (2, 2), (4, 2), (4, 4), (2, 4), (2, 2), (0, 2)]
TILT = np.array([(0.6, 0, 0.8), (-0.48, 0.8, 0.36)])


def whole(corners, kind=fx.Mesh):
    return kind(corners, [range(len(corners))])


def areas(mesh):
    a, b, c = padded(mesh.vertices)[mesh.faces.T]
    return np.cross(b - a, c - a) / 2


def assert_covers(mesh):
    """Triangles with a polygon's outline overlap, or leave it, only if some face backward."""
    each = areas(mesh)
    assert len(each) == len(mesh.vertices) - 2
    close(np.linalg.norm(each, axis=1).sum(), np.linalg.norm(each.sum(axis=0)), 1e-4)
    corners = padded(mesh.vertices)
    close(each.sum(axis=0), np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0) / 2, 1e-4)


@pytest.mark.parametrize("corners", [U, DART, FRAME, IN_LINE, REPEATS, SPIKE, TOUCHING], ids=len)
def test_a_polygon_is_covered_from_any_corner_in_either_winding_and_any_plane(corners):
    for start in range(len(corners)):
        for way in (1, -1):
            flat = np.roll(corners, start, axis=0)[::way]
            assert_covers(whole(flat))
            assert_covers(whole(flat @ TILT))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=40))
def test_any_comb_is_covered_though_its_sides_touch(teeth):
    below = [(x + end, -low) for x, (low, _) in enumerate(teeth) for end in (0, 1)]
    above = [(x + end, high) for x, (_, high) in enumerate(teeth) for end in (0, 1)]
    assert_covers(whole(below + above[::-1]))


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=4, max_size=70))
def test_a_face_that_crosses_itself_still_has_its_number_of_triangles(corners):
    faces = whole(corners).faces
    assert faces.shape == (len(corners) - 2, 3)
    assert set(faces.ravel()) == set(range(len(corners)))


def star(count, depth):
    angle = np.arange(count) * 2 * np.pi / count
    radius = 1 - depth * np.random.default_rng(0).random(count)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def test_a_large_face_is_covered_and_one_past_the_limit_is_refused():
    assert_covers(whole(star(2000, 0.7)))
    with pytest.raises(ValueError, match=r"Mesh\.faces: row 0 is concave .* limit of 100,000"):
        whole(star(100_001, 0.7))


def test_a_face_that_is_not_flat_is_cut_as_seen_along_its_normal():
    mesh = whole(np.column_stack([U, [0, 0.2, -0.1, 0.1, 0, 0.2, -0.2, 0.1]]))
    close(np.abs(areas(mesh)[:, 2]).sum(), 7)


def test_a_corner_on_a_diagonal_of_a_warped_face_is_not_lost_to_rounding():
    flat = [(7, 9), (6, 7), (6, 6), (5, 6), (3, 7), (3, 3), (3, 2), (7, 7), (7, 8), (8, 9)]
    corners = np.column_stack([flat, [0, 0, 0, 0.03, 0, 0, 0, 0, 0, 0]])
    for start in range(len(corners)):
        close(np.abs(areas(whole(np.roll(corners, start, axis=0)))[:, 2]).sum(), 9.5)


@pytest.mark.parametrize(
    "corners", [star(500, 0), [(0, 0), (0.1, 0.3), (0.2, 0.6), (0.7, 2.1), (-1, 1)]], ids=len
)
def test_a_convex_face_is_a_fan_from_its_first_corner(corners):
    fan = [[0, n, n + 1] for n in range(1, len(corners) - 1)]
    for vertices in (corners, np.round(corners @ TILT, 6), corners @ TILT + 1000):
        assert whole(vertices).faces.tolist() == fan


def test_faces_keep_their_numbers_so_grass_grows_only_on_those_that_it_is_bound_to(dims):
    vertices = padded([*U, (9, 0), (9, 1), (8, 1), (8, 0)])[:, :dims]
    skin = fx.Skin(vertices, [(8, 9, 10, 11), range(8), (8, 9, 10)], bind_to=range(2, 8))
    assert skin.faces[[0, 1, 8]].tolist() == [[8, 9, 10], [8, 10, 11], [8, 9, 10]]
    world = world_with(fx.GrassPatch(skin=skin, height=1, density=70), dims=dims)
    x, y = world.blades(1)[:, 0].T[:2]
    assert len(x) == 7 * 70
    assert x.max() <= 3
    assert not ((x > 1.001) & (x < 1.999) & (y > 1.001)).any()


def test_nothing_is_born_in_the_gap_or_hits_it_in_a_face_from_a_file(tmp_path):
    lines = [f"v {x} 0 {z}" for x, z in U]
    (tmp_path / "u.obj").write_text("\n".join([*lines, "f 1 2 3 4 5 6 7 8"]))
    (tmp_path / "scene.toml").write_text(
        'tuftfx = 1\nworld.dims = 3\nentities.a.MeshDeflector.file = "u.obj"'
    )
    world = fx.load_scene(tmp_path / "scene.toml").world
    for x in (0.5, 1.5, 2.5):
        throw(world, (x, 1, 2), (0, -5, 0))
    world.step(30)
    close(world.hits().position[:, 0], [0.5, 2.5])
    mesh = world.get(1, fx.MeshDeflector)
    world.clear()
    world.burst(fx.Effect(), 7000, shape=fx.MeshShape(mesh.vertices, mesh.faces))
    x, _, z = world.particles().position.T
    assert not ((x > 1) & (x < 2) & (z > 1)).any()
    assert np.mean(z < 1) == pytest.approx(3 / 7, abs=0.02)


def test_a_drawn_mesh_shows_its_gap(draw):
    look = fx.Object(whole(U))
    picture = draw(throw(fx.World(), (10, 10), size=20, look=look))
    assert (lit(picture), picture.any(axis=2).sum()) == ((10, 10, 60, 60), 7 * 400)


def test_faces_are_cut_again_for_new_vertices():
    square = whole([(0, 0), (4, 0), (4, 4), (0, 4)], fx.MeshDeflector)
    assert_covers(square.replace(vertices=DART))
    for same in (copy.deepcopy(square), pickle.loads(pickle.dumps(square)), square):
        same.vertices = DART
        assert_covers(same)


def test_sums_over_faces_are_plain_numbers_and_arrays():
    faces = whole(U).faces
    assert (type(faces.max()), type(faces + 1)) == (np.int32, np.ndarray)


def test_a_vertex_that_is_named_twice_puts_no_wall_inside_a_2d_face():
    room = fx.MeshDeflector([(0, 0), (4, 0), (4, 4), (0, 4)], [(0, 1, 2, 2, 3)])
    assert len(outline_of(room, 2)) == 4


def test_a_solid_with_corners_in_line_is_closed():
    vertices, faces = cube()
    faces[0], faces[2] = (0, 8, 1, 3, 2), (0, 4, 5, 1, 8)
    solid = fx.MeshShape([*vertices, (-1, -1, 0)], faces, hollow=False)
    world = fx.World(dims=3)
    world.burst(fx.Effect(), 4000, shape=solid)
    close(np.abs(world.particles().position).mean(axis=0), 0.5, 0.02)
