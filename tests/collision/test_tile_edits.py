"""Changing single tiles, which copies neither the map nor the world's table of it."""

import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import throw, world_with

import tuftfx as fx

SIDE = 24
COLUMNS = [0, 1, 2, SIDE - 1, SIDE, -1]  # the last two make the grid grow
EDITS = st.lists(st.tuples(st.sampled_from(COLUMNS[:4] * 3 + COLUMNS), st.booleans()), max_size=4)


def columns_that_stop_particles(world):
    """Which of COLUMNS have a tile in row 1."""
    for column in COLUMNS:
        throw(world, (column + 0.5, 0.5), (0, 60), contact="die")
    world.step()
    found = set(np.floor(world.hits().position[:, 0]).tolist())
    world.clear()
    return found


@settings(max_examples=30)
@given(st.lists(EDITS, max_size=5))
def test_tiles_are_as_they_were_last_set_in_each_world_and_after_a_rollback(frames):
    tiles, solid = fx.TileDeflector(np.zeros((SIDE, SIDE)), size=1), set()
    world, seldom_stepped, history = world_with(tiles), world_with(tiles), []
    for edits in frames:
        for column, is_solid in edits:
            tiles[1, column] = is_solid
            solid = solid | {column} if is_solid else solid - {column}
        assert columns_that_stop_particles(world) == solid
        history.append((world.snapshot(), tiles.cells, solid))
    assert columns_that_stop_particles(seldom_stepped) == solid
    for snapshot, cells, solid in history:
        assert (set(cells), len(cells)) == ({(1, column) for column in solid}, len(solid))
        assert {column for column in COLUMNS if (1, column) in cells} == solid
        copy = pickle.loads(pickle.dumps(cells))
        assert (copy, hash(copy), cells.grid.flags.writeable) == (cells, hash(cells), False)
        world.restore(snapshot)
        tiles[1, 0] = 0 not in solid
        assert columns_that_stop_particles(world) == solid ^ {0}


@pytest.mark.parametrize(("tile", "legend"), [(False, None), (fx.Tile(1, 0), {"/": (0, 1)})])
def test_changing_a_tile_allocates_nothing_the_size_of_the_map(tile, legend):
    tiles = fx.TileDeflector(np.ones((1000, 1000), bool), size=8, legend=legend)
    world = world_with(tiles)
    world.step()
    tracemalloc.start()
    try:
        for column in range(20):
            tiles[0, column] = tile
            world.step()
        assert tracemalloc.get_traced_memory()[1] < 100_000
    finally:
        tracemalloc.stop()
