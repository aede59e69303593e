"""The ways to say which tiles are ramps and platforms, and all that keeps or copies them."""

import pickle
import re

import numpy as np
import pygame
import pytest
from support import ROOT, close, sample, throw, world_with

import tuftfx as fx
from tuftfx.components.base.introspection import outline_of
from tuftfx.editing.python_text import as_python

RAMP, PLATFORM = fx.Tile(0, 1), fx.Tile(one_way=True)
ROW = [False, RAMP, True, PLATFORM, False]
FORMS = {
    "text": ([" /X-c"], {"/": RAMP, "-": {"one_way": True}, "c": False}),
    "a legend with #": ([".#=-."], {"#": (0, 1), "-": PLATFORM, ".": None}),
    "numbers": (np.array([[-1, 12, 12.5, 300, 0]]), {12: RAMP, "300": PLATFORM}),
    "CSV": ([["0", " 12", "1", "300", "-1"]], {12: RAMP, 300.0: PLATFORM}),
    "names": ({(0, 1): "hill", (0, 2): "rock", (0, 3): PLATFORM}, {"hill": RAMP}),
    "tiles": ([[0, RAMP, fx.Tile(flip_v=True), PLATFORM, None]], None),
}


def first_row(tiles):
    return [tiles[0, column] for column in range(5)]


def depths(world):
    """Where a drop lands in the middle of each of five cells, which are 1 wide."""
    for column in range(5):
        throw(world, (column + 0.5, -1), (0, 150), contact="die")
    world.step()
    found = {int(x): round(y, 2) for x, y in world.hits().position.tolist()}
    world.clear()
    return found


def saved_and_loaded(tiles, path):
    fx.save_scene(world_with(tiles), path)
    return fx.load_scene(path).world.get(1, fx.TileDeflector)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_tiles_and_keeps_them(form, tmp_path):
    cells, legend = FORMS[form]
    tiles = fx.TileDeflector(cells, size=1, legend=legend)
    copies = [pickle.loads(pickle.dumps(tiles)), eval(as_python(tiles)), tiles.replace()]
    for each in [tiles, saved_and_loaded(tiles, tmp_path / "level.toml"), *copies]:
        assert (first_row(each), each.legend) == (ROW, tiles.legend)
        assert set(each.cells) == {(0, 1), (0, 2), (0, 3)}
        assert depths(world_with(each)) == {1: 0.5, 2: 0, 3: 0}


def test_a_large_map_is_saved_beside_its_file_and_a_small_one_as_a_picture(tmp_path):
    tiles = fx.TileDeflector(np.ones((400, 400)), size=1, legend={2: RAMP})
    tiles[0, 0], tiles[0, 1], tiles[0, 3], tiles[0, 4] = 0, 2, PLATFORM, 0
    assert saved_and_loaded(tiles, tmp_path / "large.toml").cells == tiles.cells
    assert (tmp_path / "large.toml").stat().st_size < 1000
    saved_and_loaded(
        fx.TileDeflector([" /", "XX"], size=1, legend={"/": RAMP}), tmp_path / "s.toml"
    )
    assert '\n  "./",\n  "##",\n' in (tmp_path / "s.toml").read_text()


def test_a_character_is_a_block_until_a_legend_names_it():
    tiles = fx.TileDeflector(["//c"], size=1)
    world = world_with(tiles)
    assert depths(world) == {0: 0, 1: 0, 2: 0}
    snapshot = world.snapshot()
    tiles[0, 0], tiles.legend = True, {"/": RAMP, "c": False}
    assert depths(world) == {0: 0, 1: 0.5}
    world.restore(snapshot)
    assert (depths(world), first_row(tiles)[:3]) == ({0: 0, 1: 0, 2: 0}, [True] * 3)


def test_a_cell_takes_ever_new_tiles_in_a_map_that_had_only_blocks():
    tiles = fx.TileDeflector(np.zeros((9, 9)), size=1)
    world = world_with(tiles)
    for nth in range(600):
        tiles[nth % 7 + 2, 8] = fx.Tile(1, nth / 600)
        if nth % 100 == 0:
            tiles[0, 1] = fx.Tile(1, nth / 500)
            assert depths(world) == {1: round(0.5 - nth / 1000, 2)}
    for nth in range(300):
        tiles[-1 - nth, 8] = tiles[-1 - nth, 7] = fx.Tile(1, nth / 300)
        tiles[-1 - nth, 8] = tiles[-1 - nth, 7] = False
        tiles[-1 - nth, 6] = fx.Tile(1, nth / 300)
    assert [tiles[-1 - nth, 6] for nth in range(300)] == [fx.Tile(1, n / 300) for n in range(300)]
    assert len(tiles.cells.indexed().values) < 320


@pytest.mark.parametrize(
    ("legend", "message"),
    [
        ("/", "must be a dict such as"),
        ({"/": "ramp"}, "'/': must be an fx.Tile"),
        ({"/": (0, 16)}, "Tile.right: must be from 0 to 1"),
        ({"/": (0, 0)}, "for an empty cell, use False"),
        ({"/": {"oneway": True}}, "one_way"),
        ({0: RAMP}, "0 is always empty"),
        ({1.5: RAMP}, "must be whole"),
        ({"70000": RAMP}, "at most 65,535"),
        ({(0, 1): RAMP}, "a key must be text or a whole number"),
        ({1: RAMP, "1": PLATFORM}, "given twice"),
    ],
)
def test_a_bad_legend_is_refused_and_changes_nothing(legend, message):
    tiles = fx.TileDeflector(["/"], size=1, legend={"/": RAMP})
    with pytest.raises((TypeError, ValueError), match=f"TileDeflector.legend: .*{message}"):
        tiles.legend = legend
    assert tiles[0, 0] == RAMP


@pytest.mark.parametrize("rest", ["grid = [[2]], origin = [0, 0]", "grid = [[1]]"])
def test_a_files_grid_must_fit_its_values(rest, tmp_path):
    entity = f'TileDeflector = {{ size = 1, cells = {{ tile_values = ["#"], {rest} }} }}'
    (tmp_path / "bad.toml").write_text(f"tuftfx = 1\n[entities.a]\n{entity}")
    with pytest.raises(ValueError, match=r"bad.toml.*(from 0 to 1|origin = \[row, column\])"):
        fx.load_scene(tmp_path / "bad.toml")


def test_births_fill_each_tile_by_its_area():
    shape = fx.TileShape([[RAMP, 1]], size=(4, 2))
    x, y = sample(shape=shape).position.T
    assert ((x >= 0) & (x <= 8) & (y <= 2) & (y >= np.maximum(2 - x / 2, 0) - 1e-5)).all()
    close([np.mean(x < 2), np.mean(x < 4)], [1 / 12, 1 / 3], 0.025)
    assert shape != shape.replace(cells=[[fx.Tile(1, 0), 1]])


def segments(component):
    ends = outline_of(component, 2)[..., :2].round(3).tolist()
    return {tuple(sorted(map(tuple, each))) for each in ends}


def test_the_outline_has_a_ramps_three_sides_and_a_platforms_one():
    tiles = fx.TileDeflector([[RAMP, PLATFORM]], size=(4, 2), offset=(1, 0))
    expected = [((1, 2), (5, 0)), ((5, 0), (5, 2)), ((1, 2), (5, 2)), ((5, 0), (9, 0))]
    assert segments(tiles) == set(expected)


@pytest.mark.parametrize(
    ("upper", "expected"),
    [
        (RAMP, [((0, 2), (2, 0))]),
        (PLATFORM, [((0, 0), (2, 0)), ((0, 2), (2, 2))]),
        (PLATFORM.replace(flip_v=True), [((0, 2), (2, 2))]),
        (RAMP.replace(flip_v=True), [((0, 0), (2, 0)), ((0, 2), (2, 2))]),
        (fx.Tile(0.5, 0.5), [((0, 1), (2, 1))]),
        (fx.Tile(0.5, 0.5, transpose=True), [((1, 0), (2, 0)), ((0, 2), (1, 2))]),
        (fx.Tile(0, 0.5, transpose=True, flip_h=True), [((0, 0), (1, 2)), ((1, 2), (2, 2))]),
    ],
)
def test_the_tops_of_a_tile_on_a_block_are_what_is_left_open(upper, expected):
    assert segments(fx.TileShape([[upper], [1]], size=2, tops=True)) == set(expected)


def test_a_shape_with_no_top_is_refused():
    with pytest.raises(ValueError, match="none has a top"):
        fx.TileShape([[PLATFORM.replace(flip_v=True)]], size=1, tops=True)


def test_the_manuals_tiled_map_collides_where_pytmx_draws_it(monkeypatch):
    from pytmx.util_pygame import handle_transformation

    monkeypatch.chdir(ROOT)
    page, scope = (ROOT / "docs/tiles.md").read_text("utf-8"), {"fx": fx, "world": fx.World()}
    exec(re.findall(r"```python\n(import pytmx.*?)```", page, re.DOTALL)[0], scope)
    tmx, tiles, sheet = scope["tmx"], scope["tiles"], pygame.image.load("examples/level.png")
    flags = {gid: each for forms in tmx.gidmap.values() for gid, each in forms}
    assert (tiles[1, 4], tiles[1, 1], tiles[4, 4]) == (PLATFORM, False, True)
    shaped = [cell for cell in tiles.cells if tiles[cell] not in (True, PLATFORM)]
    assert len(shaped) == 7
    for cell in shaped:
        gid = scope["ground"].data[cell[0]][cell[1]]
        image = sheet.subsurface(16 * (tmx.tiledgidmap[gid] - 1), 0, 16, 16)
        drawn = pygame.surfarray.array_alpha(handle_transformation(image, flags[gid])) > 0
        births = sample(shape=fx.TileShape([[tiles[cell]]], size=16), count=1000).position
        assert drawn[tuple(births.astype(int).T)].mean() > 0.9
        close(births.mean(axis=0), np.argwhere(drawn).mean(axis=0) + 0.5, 0.6)
