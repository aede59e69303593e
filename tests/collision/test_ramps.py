"""Particles against ramps, parts of blocks and one-way platforms."""

import itertools

import numpy as np
import pytest
from support import FOREVER, close, throw, world_with

import tuftfx as fx

LEGEND = {
    "/": fx.Tile(0, 1),
    "\\": fx.Tile(1, 0),
    "a": fx.Tile(0, 0.5),
    "b": fx.Tile(0.5, 1),
    "-": fx.Tile(one_way=True),
    "p": fx.Tile(0, 1, one_way=True),
}
HILL = ["   /", "  /#", " /##", "/###", "####"]
SKIN = 2e-3


def level(rows, *others, size=16, **fields):
    return world_with(fx.TileDeflector(rows, size=size, legend=LEGEND, **fields), *others)


def unit(*vector):
    return np.array(vector) / np.linalg.norm(vector)


def first_hit(world, start, travel):
    """The place and the normal of the hit on a path that takes one step, or None."""
    throw(world, start, np.multiply(travel, 60), contact="die").step()
    hits = world.hits()
    world.clear()
    return (hits.position[0], hits.normal[0]) if len(hits) else None


@pytest.mark.parametrize(
    ("transpose", "flip_h", "flip_v"), list(itertools.product((False, True), repeat=3))
)
def test_each_side_of_a_flipped_tile_is_where_its_picture_has_it(transpose, flip_h, flip_v):
    def placed(x, y):
        x, y = (y, x) if transpose else (x, y)
        return np.array((1 - x if flip_h else x, 1 - y if flip_v else y)) * (20, 10)

    tile = fx.Tile(0.25, 0.75, transpose=transpose, flip_h=flip_h, flip_v=flip_v)
    world = level([[tile]], size=(20, 10))
    for start, end, point, along in [
        ((0.5, -1), (0.5, 2), (0.5, 0.5), (1, 0.25)),
        ((0.5, 2), (0.5, -1), (0.5, 1), (0, 1)),
        ((-1, 0.9), (2, 0.9), (0, 0.9), (0, 0)),
        ((-1, 0.6), (2, 0.6), (0.3, 0.6), (1, 0.25)),
        ((2, 0.3), (-1, 0.3), (1, 0.3), (1, 0)),
    ]:
        travel = placed(*end) - placed(*start)
        position, normal = first_hit(world, placed(*start), travel)
        close(position, placed(*point), SKIN)
        close(normal @ (placed(*along) - placed(*point)), 0, 1e-5)
        assert normal @ travel < 0
    assert first_hit(world, placed(-1, 0.2), placed(2, 0.2) - placed(-1, 0.2)) is None


@pytest.mark.parametrize(
    ("rows", "slope"), [(HILL, 1), (["", "", "  ab", "ab##"], 0.5), (["   p", "  p", " p", "p"], 1)]
)
@pytest.mark.parametrize("travel", [(0, 64), (64, 64), (-16, 64), (0, 2**30)])
def test_a_hit_exactly_on_a_seam_has_the_slopes_normal(rows, slope, travel):
    world = level(rows)
    for x in (16, 32, 48):
        seam = np.array((x, 64 - slope * x))
        position, normal = first_hit(world, seam - np.divide(travel, max(travel)) * 32, travel)
        close(position, seam, SKIN)
        close(normal, unit(-slope, -1))


def test_a_drop_bounces_level_off_a_ramp():
    world = throw(level(HILL), (40, 0), (0, 600), bounce=1)
    world.step(3)
    close(world.particles().velocity, [(-600, 0)], 1e-3)
    close(world.particles().position, [(34, 24)], SKIN)


@pytest.mark.parametrize("rows", [HILL, ["   p", "  p", " p", "p"]])
def test_a_slide_down_a_ramp_gains_what_gravity_gives_and_makes_no_hits(rows):
    world = throw(level(rows, fx.Gravity(400)), (62, 2), bounce=0.5)
    for _ in range(42):
        world.step()
        assert not len(world.hits())
    close(world.particles().velocity, [(-140, 140)], 1e-2)


@pytest.mark.parametrize(
    ("rows", "friction", "xs"),
    [
        (["#\\/#", "####"], 0.1, (32, 32)),
        (["#ab#", "####"], 0.1, (16, 16)),
        (["#ab#", "####"], 0.6, (20, 41)),
        (["#  #", "#--#"], 0.3, (20, 44)),
    ],
    ids=["in a valley", "at the foot", "held on the slope", "on a platform"],
)
def test_particles_come_to_rest_and_stop_hitting(rows, friction, xs):
    world = level(rows, fx.Gravity(400), friction=friction)
    for x in (30, 35, 41):
        throw(world, (x, -4), bounce=0.3)
    world.step(150)
    before = world.particles().position
    world.step(10)
    assert not len(world.hits())
    assert not world.particles().velocity.any()
    close(world.particles().position, before, 0)
    assert ((xs[0] - 0.01 < before[:, 0]) & (before[:, 0] < xs[1] + 0.01)).all()
    assert (before[:, 1] < 16).all()


def test_a_platform_stops_only_what_comes_from_above():
    world = level(["", " -- ", "", "####"])
    close(first_hit(world, (32, -1e3), (0, 2e9))[0], (32, 16), SKIN)
    close(first_hit(world, (20, 16), (5, 5)), [(20, 16), (0, -1)], SKIN)
    for start, travel in [((20, 40), (9, -90)), ((0, 20), (90, 1)), ((60, 15), (-60, 9))]:
        assert first_hit(world, start, travel) is None
    close(first_hit(world, (20, 17), (0, 90))[0], (20, 48), SKIN)


def test_a_jump_goes_up_through_a_platform_and_lands_on_it():
    world = throw(level(["", "-", "", "#"], fx.Gravity(400)), (8, 47), (0, -200), bounce=0)
    world.step(90)
    close(world.particles().position, [(8, 16)], SKIN)


def test_a_platform_lifts_what_is_on_it_and_sinks_past_what_is_under_it():
    lift = fx.Transform()
    world = throw(throw(level(["-"], lift), (4, -5), bounce=0), (8, 5), bounce=0)
    world.step()
    lift.position = (0, 40)
    world.step()
    close(world.particles().position, [(4, -5), (8, 5)])
    lift.position = (0, -30)
    world.step()
    close(world.particles().position[:, 1], [-30, -30], SKIN)


@pytest.mark.parametrize(
    ("frame", "up"), [({"rotation": 90}, (1, 0)), ({"scale": (-2, -1)}, (0, 1))]
)
def test_the_way_through_a_platform_turns_with_its_map(frame, up):
    world, up = level(["-"], fx.Transform(**frame), offset=(-8, 0)), np.array(up)
    close(first_hit(world, up * 5, up * -10), [(0, 0), up], SKIN)
    assert first_hit(world, up * -5, up * 10) is None


def test_a_map_stands_upright_in_3d_once_it_is_mirrored():
    tiles = fx.TileDeflector(["/-"], size=1, legend=LEGEND)
    world = world_with(tiles, fx.Transform(scale=(1, -1, 1)), dims=3)
    for x in (0.25, 1.5):
        throw(world, (x, 1, 50), (0, -600, 0), contact="die")
    throw(world, (1.5, -1, 50), (0, 600, 0), contact="die").step()
    close(world.hits().position, [(0.25, -0.75, 50), (1.5, 0, 50)], SKIN)
    close(world.hits().normal, [unit(-1, 1, 0), (0, 1, 0)])


@pytest.mark.parametrize(("new", "stays"), [("p", True), ("a", False), ("-", False), (0, False)])
def test_a_stuck_particle_is_let_go_when_its_tile_changes_shape(new, stays):
    tiles = fx.TileDeflector(["/"], size=16, legend=LEGEND)
    world = throw(world_with(tiles, fx.Gravity(60)), (8, 0), (0, 600), contact="stick")
    world.step(3)
    tiles[0, 0] = new
    world.step()
    close(world.particles().velocity, [(0, 0 if stays else 1)])


def test_what_is_born_on_the_tops_of_ramps_lands_on_them():
    fields = {"size": (7.3, 5.1), "offset": (1000.1, 0.2), "legend": LEGEND}
    rows = [" /\\ ab", "/##\\"]
    world = world_with(fx.TileDeflector(rows, **fields), fx.Gravity(400))
    shape = fx.TileShape(rows, tops=True, **fields)
    world.add(fx.Emitter(FOREVER.replace(contact="die"), fx.Bursts((0, 500)), shape=shape))
    world.step(5)
    assert (world.stats.born, world.stats.alive) == (500, 0)
