"""Where blades stand, how they are edited, and how they ride a skin."""

import math

import esper
import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import close, cube
from support.grass import above, lengths, lone_blade, row_of_blades

import tuftfx as fx

LINE = [(0, 0), (1, 0)]
SQUARE = [(0, 0, 0), (0, 0, 2), (2, 0, 2), (2, 0, 0)], [(0, 1, 2), (0, 2, 3)]
MAP = ["  # ", "####"]


def planted(roots, dims=2, transform=None, **fields):
    world = fx.World(dims=dims)
    patch = fx.GrassPatch(roots, **{"height": 1} | fields)
    return world, world.add(patch, transform or fx.Transform()), patch


@pytest.mark.parametrize(
    ("shape", "dims", "measure", "low", "high"),
    [
        (fx.CurveShape([(0, 5), (6, 5), (6, 9)]), 2, 10, (0, 5), (6, 9)),
        (fx.LineShape(8), 2, 8, (-4, 0), (4, 0)),
        (fx.TileDeflector(MAP, size=2), 2, 8, (0, 0), (8, 2)),
        (fx.LineShape(8), 3, 8, (-4, 0, 0), (4, 0, 0)),
        (pygame.Rect(1, 2, 4, 3), 2, 12, (1, 2), (5, 5)),
        (pygame.Rect(1, 2, 9, 0), 2, 9, (1, 2), (10, 2)),
        (fx.RectangleShape((4, 2)), 3, 8, (-2, 0, -1), (2, 0, 1)),
        (fx.RectangleShape((4, 2), hollow=True), 2, 12, (-2, -1), (2, 1)),
        (fx.BoxShape((0, 4, 2)), 3, 8, (0, -2, -1), (0, 2, 1)),
        (fx.BoxShape((2, 2, 2), hollow=True), 3, 24, (-1, -1, -1), (1, 1, 1)),
        (fx.BoxShape((0, 4, 2), hollow=True), 3, 8, (0, -2, -1), (0, 2, 1)),
        (fx.BoxShape((0, 4, 0), hollow=True), 3, 4, (0, -2, 0), (0, 2, 0)),
        (fx.DiscShape(2), 3, 4 * math.pi, (-2, 0, -2), (2, 0, 2)),
        (fx.CircleShape(2), 2, 4 * math.pi, (-2, -2), (2, 2)),
        (fx.SphereShape(1, hollow=True), 3, 4 * math.pi, (-1, -1, -1), (1, 1, 1)),
        (fx.TileShape(MAP, size=2), 2, 20, (0, 0), (8, 4)),
        (fx.TileShape(MAP, size=2, tops=True, offset=(1, 1)), 2, 8, (1, 1), (9, 3)),
        (fx.MaskShape(np.array([[0, 1], [1, 1]]), pixel_size=2), 2, 12, (-2, -2), (2, 2)),
        (fx.MeshShape(*SQUARE), 3, 4, (0, 0, 0), (2, 0, 2)),
    ],
)
def test_density_is_for_each_unit_of_length_or_area(shape, dims, measure, low, high):
    world, entity, _ = planted(shape, dims, density=100)
    roots = world.blades(entity)[:, 0]
    assert len(roots) == round(100 * measure)
    close([roots.min(axis=0), roots.max(axis=0)], [low, high], 0.1)


def test_tiles_grow_grass_on_their_open_tops():
    world, entity, _ = planted(fx.TileShape(MAP, size=2, tops=True), density=20)
    x, y = world.blades(entity)[:, 0].T
    assert (y == np.where((x >= 4) & (x <= 6), 0, 2)).all()


@pytest.mark.parametrize(
    "shape", [pygame.Rect(0, 0, 2, 2), fx.MeshShape(np.array(SQUARE[0])[:, ::2], SQUARE[1])]
)
def test_scatter_is_even(shape):
    world, entity, _ = planted(shape, density=400)
    counts = np.histogram2d(*world.blades(entity)[:, 0].T, bins=5, range=[(0, 2), (0, 2)])[0]
    assert np.abs(counts - 64).max() < 12


def test_blades_vary_and_a_seed_repeats_them():
    world, first, patch = planted(pygame.Rect(0, 0, 9, 9), density=3, height=(1, 2), lean=(5, 15))
    heights, leans = lengths(world.blades(first)).sum(axis=1), world.grass(first).angles[:, 0]
    close([heights.min(), heights.max(), leans.min() / 5, leans.max() / 5], [1, 2, 1, 3], 0.06)
    second, third, fourth = (world.add(patch.replace(seed=seed)) for seed in (None, 4, 4))
    assert (world.blades(first) != world.blades(second)).any()
    assert (world.blades(third) == world.blades(fourth)).all()


def test_arrays_give_each_root_its_own_and_roots_keep_their_order():
    random = np.random.default_rng(0)
    roots, heights = random.uniform(-9, 9, (300, 3)), random.uniform(1, 2, 300)
    ups = random.normal(size=(300, 3))
    world, entity, _ = planted(roots, 3, height=heights, up=ups)
    vertices = world.blades(entity)
    close(vertices[:, 0], roots)
    close(
        vertices[:, -1] - roots, ups / np.linalg.norm(ups, axis=1)[:, None] * heights[:, None], 1e-5
    )
    world, entity, _ = planted(LINE, height=np.array([3, 1]))
    close(world.blades(entity)[:, -1, 1], (-3, -1))


def test_blades_can_grow_along_a_shapes_normal():
    world, entity, _ = planted(fx.CircleShape(2), density=3, up="normal", lean=0, curl=0)
    close(np.linalg.norm(world.blades(entity)[:, -1], axis=1), 3)


def test_a_transform_places_turns_and_scales_a_patch():
    world, entity, _ = planted([(1, 0)], transform=fx.Transform((5, 5), rotation=90, scale=(2, 3)))
    close(world.blades(entity)[0, ::4], [(5, 7), (8, 7)], 1e-5)


def test_travel_drags_blades_behind_and_a_teleport_does_not():
    world, entity, _ = planted([(0, 0)])
    world.step()
    world.teleport(entity, (9, 0))
    close(world.blades(entity)[0, -1], (9, -1))
    world.step(3)
    close(world.grass(entity).angles, 0)
    world.get(entity, fx.Transform).position = (10, 0)
    world.step(20)
    assert world.blades(entity)[0, -1, 0] < 9.9
    world.prewarm(8)
    assert world.grass(entity).asleep.all()
    close(world.blades(entity)[0, -1], (10, -1), 1e-3)


def test_a_new_height_keeps_the_blades_and_their_bend_but_new_roots_replant():
    world, entity, patch = planted(LINE, force=(20, 0))
    grass = world.grass(entity)
    world.step(30)
    grass.remove(0)
    bend = grass.angles
    patch.height, patch.color = 2, "red"
    assert (grass.angles == bend).all()
    close(lengths(world.blades(entity)), [[0.5] * 4])
    patch.roots = [(5, 0)] * 3
    close(grass.angles, np.zeros((3, 4)))


def test_near_finds_any_part_of_a_blade(dims):
    world, row = row_of_blades(dims, count=400)
    grass = world.grass(row)
    assert grass.near(above(dims, 0, 0.6), 0.25).tolist() == [198, 199, 200, 201, 202]
    assert grass.near(above(dims, 0, 1.2), 0.21).tolist() == [200]
    assert grass.near(above(dims, 99, 0), 1).tolist() == []


def test_cutting_returns_the_tips_once_and_grass_grows_back():
    world, row = row_of_blades(force=(9, 0))
    grass = world.grass(row)
    world.step(30)
    before = world.blades(row)
    close(grass.cut([3, 5, 5], keep=0.4), before[[3, 5], -1])
    assert grass.cut([3], keep=0.5).shape == (0, 2)
    assert grass.cut([]).shape == (0, 2)
    close(lengths(world.blades(row)).sum(axis=1)[2:6], (1, 0.4, 1, 0.4))
    grass.grow(0.5)
    close(grass.grown[2:6], (1, 0.9, 1, 0.9))
    grass.grow(0.5)
    assert (grass.grown == 1).all()


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 150), st.integers(0, 99)), max_size=25))
def test_any_run_of_planting_and_removing_keeps_order_and_neighbours(edits):
    world, row = row_of_blades(count=90)
    other = world.add(fx.GrassPatch(LINE, height=3))
    grass, expected, untouched = world.grass(row), world.blades(row)[:, 0], world.blades(other)
    for plants, count, seed in edits:
        random = np.random.default_rng(seed)
        if plants:
            roots = random.uniform(-50, 50, (count % 70, 2))
            grass.plant(roots)
            expected = np.concatenate([expected, roots])
        else:
            doomed = random.random(len(expected)) < count / 150
            grass.remove(doomed)
            expected = expected[~doomed]
        world.step()
    close(world.blades(row)[:, 0], expected)
    assert grass.near((0, 0), 1e3).tolist() == list(range(len(expected)))
    assert (world.blades(other) == untouched).all()


def test_planting_one_at_a_time_wastes_little_room():
    world, entity, _ = planted([])
    for x in range(300):
        world.grass(entity).plant([(x, 0)], height=2, color="red")
    close(world.blades(entity)[:, -1], [(x, -2) for x in range(300)])
    assert len(world._patch_instance(entity)[0].storage.tufts.rows) < 20


def test_a_load_for_each_blade_stays_with_its_blade():
    world, entity, patch = planted([(0, 0), (1, 0), (2, 0)], force=[(9, 0), (0, 0), (-9, 0)])
    grass = world.grass(entity)
    grass.remove(0)
    grass.plant([(3, 0), (4, 0)])
    world.step(20)
    assert np.sign(grass.angles[:, 0]).tolist() == [0, -1, 0, 0]
    patch.tension = 50
    with pytest.raises(ValueError, match=r"GrassPatch\.velocity: has 3 rows for 4 blades"):
        patch.velocity = np.ones((3, 5, 2))
    patch.velocity = np.ones_like(world.blades(entity))
    world.step(20)
    assert (grass.angles[[0, 2, 3], 0] > 0).all()


def test_a_load_must_fit_the_blades_of_each_world_that_holds_the_patch():
    (world, entity, patch), other = planted(LINE), fx.World()
    world.grass(entity).remove(0)
    assert other.add(patch) == entity
    for rows in (1, 2):
        with pytest.raises(ValueError, match=rf"GrassPatch\.force: has {rows} rows"):
            patch.force = np.ones((rows, 2))
    other.close()
    patch.force = np.ones((1, 2))


def test_a_blade_on_a_face_with_no_area_grows_as_it_was_told():
    skin = fx.Skin([(0, 0, 0), (0, 0, 1), (0, 0, 2)], [(0, 1, 2)], bindings=[(0, 1, 0)])
    world, entity, _ = planted([(1, 0, 1)], 3, skin=skin, up=(0, 1, 0))
    close(world.blades(entity)[0, ::4], [(1, 0, 1), (1, 1, 1)])


def test_roots_bind_to_the_nearest_point_and_ride_the_deformed_mesh():
    skin = fx.Skin(*SQUARE)
    roots = [(0.5, 0, 1.5), (1.5, 0.1, 0.5), (3, 0, 0)]
    world, entity, _ = planted(roots, 3, skin=skin, tangent=(1, 0, 0), tension=1e9)
    close(world.grass(entity).bindings, [(0, 0.5, 0.25), (1, 0.25, 0.5), (1, 0, 1)])
    close(world.blades(entity)[:, ::4], [(root, np.add(root, (0, 1, 0))) for root in roots])
    skin.deformed = [(7, -x * 2, z) for x, _, z in SQUARE[0]]  # stood on edge, and stretched
    world.step(10)
    close(world.blades(entity)[0, ::4], [(7, -1, 1.5), (8, -1, 1.5)], 1e-4)
    close(world.blades(entity)[1, 0], (7.1, -3, 0.5), 1e-5)
    skin.deformed = None
    world.step(10)
    close(world.blades(entity)[:, 0], roots, 1e-5)


def test_the_nearest_face_is_found_among_large_and_small_ones():
    random = np.random.default_rng(1)
    corners = random.uniform(-5, 5, (60, 1, 3)) + random.normal(size=(60, 3, 3)) * random.uniform(
        0.05, 3, (60, 1, 1)
    )
    roots = random.uniform(-5, 5, (300, 3))
    world, entity, _ = planted(
        roots, 3, skin=fx.Skin(corners.reshape(-1, 3), np.arange(180).reshape(-1, 3))
    )
    face, u, v = world.grass(entity).bindings.T
    bound = np.einsum("nk,nkd->nd", np.column_stack([1 - u - v, u, v]), corners[face.astype(int)])
    samples = (random.dirichlet((0.4, 0.4, 0.4), 200) @ corners).reshape(-1, 3)
    nearest_sample = np.linalg.norm(samples - roots[:, None], axis=2).min(axis=1)
    assert (np.linalg.norm(bound - roots, axis=1) <= nearest_sample + 1e-4).all()


def test_bind_to_limits_binding_and_scattering():
    world, entity, _ = planted([(0.5, 0, 1.5)], 3, skin=fx.Skin(*SQUARE, bind_to=[1]))
    close(world.grass(entity).bindings, [(1, 0.5, 0)])
    world, entity, _ = planted(None, 3, skin=fx.Skin(*SQUARE, bind_to=[1]), density=50)
    roots = world.blades(entity)[:, 0]
    assert len(roots) == 100
    assert (roots[:, 0] >= roots[:, 2]).all()


def test_bindings_can_be_supplied():
    world, entity, _ = planted(None, 3, skin=fx.Skin(*SQUARE, bindings=[(0, 1, 0), (1, 0.5, 0.5)]))
    close(world.blades(entity)[:, 0], [(0, 0, 2), (2, 0, 1)])


@pytest.mark.parametrize("order", [1, -1])
def test_fur_grows_outward_from_an_outline_wound_either_way(order):
    outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])[::order]
    skin = fx.Skin(outline)
    world, entity, _ = planted(None, skin=skin, density=4, lean=0, curl=0, tension=1e9)
    close(np.abs(world.blades(entity)[:, -1]).max(axis=1), np.full(32, 2))
    skin.deformed = outline * 3
    world.step(10)
    close(np.abs(world.blades(entity)[:, -1]).max(axis=1), 4, 1e-4)


def test_a_deformation_is_spread_over_a_calls_steps():
    def run(calls):
        skin = fx.Skin(*cube())
        world, entity, _ = planted(None, 3, skin=skin, density=1)
        for call in range(calls):
            skin.deformed = np.array(cube()[0]) * (1 + (call + 1) / calls)
            world.step(12 // calls)
        return world.blades(entity)

    close(run(1), run(12), 1e-4)


def test_a_collapsed_skin_leaves_blades_whole():
    skin = fx.Skin(*cube())
    world, entity, _ = planted(None, 3, skin=skin, density=2)
    skin.deformed = np.zeros((8, 3))
    world.step(5)
    close(lengths(world.blades(entity)), 0.25)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"tangent": (0, 2)}, "tangent: is parallel to up"),
        ({"up": (1, 1), "tangent": [(1, 0), (-3, -3)]}, "tangent: is parallel to up"),
        ({"height": 0}, "height: must be from 1e-06"),
        ({"height": np.array([1, 0])}, "height: .* row 1 is not"),
        ({"height": None}, "height: is needed"),
        ({"height": [1, 2, 3]}, "height: has 3 rows for 2 blades"),
        ({"color": ["red"]}, "color: has 1 rows for 2 blades"),
        ({"break_angle": 20, "pop_angle": 25}, "pop_angle: must be at most the break angle"),
        ({"density": 3}, "density: is for scattering"),
        ({"roots": fx.DiscShape(1)}, "density: is needed"),
        ({"roots": fx.DiscShape(1e4), "density": 1}, "density: that is 314,159,265 blades"),
        ({"roots": fx.PointShape(), "density": 1}, "roots: grass is scattered along a line"),
        ({"roots": None}, "roots: are needed"),
        ({"roots": [(0, 0, 0)]}, "roots: has 3 axes"),
        ({"force": np.ones((3, 5, 2))}, "force: has 3 rows for 2 blades"),
        ({"velocity": np.ones((2, 4, 2))}, r"velocity: must be a vector, or have shape"),
        ({"up": "normal"}, 'up: "normal" needs a shape or a skin'),
        ({"skin": fx.Skin(LINE, bindings=[(0, 0, 0)])}, "skin: has 1 rows for 2 blades"),
    ],
)
def test_bad_patches_are_refused_by_name(fields, message):
    world = fx.World()
    with pytest.raises(ValueError, match=rf"GrassPatch\.{message}"):
        world.add(fx.GrassPatch(**{"roots": LINE, "height": 1} | fields))
    assert 1 not in world


def test_a_bad_change_to_a_skin_changes_nothing():
    skin = fx.Skin(*SQUARE)
    world, entity, _ = planted([(1, 0, 1)], 3, skin=skin)
    before = world.blades(entity)
    for name, value, message in [
        ("deformed", SQUARE[0][:3], r"Skin\.deformed: has shape \(3, 3\)"),
        ("bind_to", [2], r"Skin\.bind_to: names a face outside 0 to 1"),
        ("bindings", [(5, 0, 0)], r"Skin\.bindings: names a face outside"),
        ("bindings", [(0, 1, 1)], r"Skin\.bindings: row 0 lies outside its face"),
        ("bindings", [(0, 0, 0)] * 2, r"GrassPatch\.skin: has 2 rows for 1 blades"),
        ("faces", [(0, 1, 4)], r"Skin\.faces: row 0"),
    ]:
        with pytest.raises(ValueError, match=message):
            setattr(skin, name, value)
    world.step()
    close(world.blades(entity), before)


def test_bad_edits_are_refused_and_change_nothing():
    world, blade, _ = lone_blade()
    grass, before = world.grass(blade), world.digest()
    for edit, message in [
        (lambda: grass.cut([1]), "cut blades: numbers run from 0 to 0"),
        (lambda: grass.remove(-1), "remove blades: numbers run"),
        (lambda: grass.remove((0, 0)), "remove blades: must be their numbers"),
        (lambda: grass.remove([True, True]), "or a mask of 1"),
        (lambda: grass.cut(0, keep=0), "cut keep"),
        (lambda: grass.near((0, 0, 0), 1), "near place: has 3 axes"),
        (lambda: grass.near((0, 0), math.nan), "near radius"),
        (lambda: grass.plant([(0, 0, 0)]), "roots: has 3 axes"),
        (lambda: grass.plant(LINE, hight=2), "did you mean 'height'"),
        (lambda: grass.plant(pygame.Rect(0, 0, 5, 5)), "density: is needed"),
        (lambda: grass.grow(-1), "grow share"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            edit()
    assert world.digest() == before
    world.remove(blade)
    with pytest.raises(KeyError, match="not in this world"):
        len(grass)


def test_a_rect_chooses_the_blades_that_reach_into_it():
    world, entity, _ = planted([(0, 0), (10, 0), (30, 0), (50, 0)], height=20, lean=[45, 0, 0, 0])
    grass = world.grass(entity)
    assert grass.near(pygame.Rect(9, -12, 3, 3)).tolist() == [0, 1]
    assert grass.near(pygame.Rect(1, -14, 3, 3)).tolist() == []
    assert grass.near(pygame.Rect(32, -5, 16, 1), 3).tolist() == [2, 3]
    close(grass.cut(pygame.Rect(25, -30, 9, 15)), [(30, -20)])


def test_planted_blades_keep_their_own_values_until_those_are_assigned():
    world, entity, patch = planted([(0, 0), (1, 0), (2, 0)], height=5)
    world.grass(entity).plant(LINE, height=np.array([10, 20]), curl=90)
    patch.lean = 1
    world.prewarm(4)
    close(lengths(world.blades(entity)).sum(axis=1), (5, 5, 5, 10, 20), 1e-4)
    close(world.grass(entity).angles[3:], [(1, 30, 30, 30)] * 2, 0.01)
    patch.height = 7
    close(lengths(world.blades(entity)).sum(axis=1), 7, 1e-4)


@pytest.mark.parametrize(
    "meddle",
    [
        lambda world, entity: world.grass(entity).grow(0.001),
        lambda world, entity: setattr(world.get(entity, fx.GrassPatch), "color", (9, 99, 9)),
        lambda world, entity: world.grass(entity).plant([(3, 0)]),
        lambda world, entity: world.teleport(entity),
    ],
)
def test_blades_that_ride_at_a_steady_speed_feel_nothing_of_an_edit_or_a_reader(meddle):
    class Reader(esper.Processor):
        def process(self, world):
            world.blades(entity)

    place = fx.Transform()
    world, entity, _ = planted(LINE, transform=place, height=20, viscosity=0, drag=18)
    world.grass(entity).cut(0, keep=0.5)
    world.add_system(Reader(), before="Motion")
    for frame in range(150):
        place.position = (2 * frame, 0)
        world.step()
        if frame > 100:
            meddle(world, entity)
    close(world.grass(entity).angles, 0, 0.05)


def test_a_part_is_checked_and_rolled_back_from_the_moment_that_it_is_assigned():
    world, entity, patch = planted(LINE)
    patch.skin = skin = fx.Skin([(-1, 0), (2, 0), (0, 2)])
    with pytest.raises(ValueError, match="has 1 rows for 2 blades"):
        skin.bindings = [(0, 0.5, 0)]
    snapshot = world.snapshot()
    skin.deformed = skin.vertices * 2
    world.restore(snapshot)
    assert skin.deformed is None
    close(world.blades(entity)[:, 0], LINE)


def test_loads_must_fit_a_new_layout():
    world, entity, patch = planted(LINE, force=[(1, 0), (2, 0)])
    with pytest.raises(ValueError, match=r"GrassPatch\.force: has 2 rows for 3 blades"):
        patch.roots = [(0, 0)] * 3
    world.grass(entity).remove(0)
    patch.roots = [(5, 0), (6, 0)]
    patch.force = [(0, 0), (9, 0)]
    world.step(9)
    assert np.sign(world.grass(entity).angles[:, 0]).tolist() == [0, 1]
