"""A tile map as a deflector, and as a shape."""

from collections.abc import Mapping
from dataclasses import KW_ONLY
from functools import partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks, outlines, tile_outlines
from tuftfx.components.base.checks import Flag, VectorLike
from tuftfx.components.base.data import Check, described
from tuftfx.components.base.errors import named
from tuftfx.components.base.outlines import Segments
from tuftfx.components.base.tile_cells import Cells as Cells  # older pickles look for it here
from tuftfx.components.base.tile_cells import as_cell, as_cells
from tuftfx.components.deflectors import Deflector
from tuftfx.components.shapes import Shape
from tuftfx.components.tile_legend import Tile, as_legend, cell_value


def _on_both_axes(check: Check) -> Check:
    both = checks.pair(check, "a number or (x, y)")
    return lambda value: both(value if checks.is_sequence(value) else (value, value))


_CellSize = Annotated[float | VectorLike, checks.in_units("units", _on_both_axes(checks.extent))]
_Offset = Annotated[VectorLike, checks.in_units("units", _on_both_axes(checks.number))]
_Legend = Annotated[Mapping[Any, Any] | None, as_legend]


@described
class TileDeflector(Deflector):
    """Blocks, ramps and one-way platforms on a grid. In 3D they run without end along local Z.

    Read or change one cell as `tiles[row, column]`. It reads as False, True for a whole block, or
    a `Tile`. A particle inside a solid tile can leave it.

    Attributes:
        cells: An array as `[row][column]`, solid where it is above 0; rows of text, solid where
            not " ", "." or "0"; or a set or dict of (row, column), which may be negative. Lists
            and dicts can hold a `Tile`. It is copied.
        size: Of a cell in world units, or (width, height).
        offset: Where the corner of cell (0, 0) lies, as (x, y).
        legend: The characters, names or numbers in `cells` that are not whole blocks. Each maps
            to a `Tile`, to a tile's (left, right), or to False for an empty cell.
    """

    cells: Annotated[Any, as_cells]
    _: KW_ONLY
    size: _CellSize
    offset: _Offset = (0, 0)
    legend: _Legend = None

    __iter__ = None  # __getitem__ answers for every cell, so Python's fallback would never end

    def __getitem__(self, cell: tuple[int, int]) -> bool | Tile:
        value = self.cells.value_at(*named("TileDeflector cell", as_cell, cell))
        return as_legend(self.legend).tile_for(value)

    def __setitem__(self, cell: tuple[int, int], tile: Any) -> None:
        place, value = named("TileDeflector cell", as_cell, cell), cell_value(tile)
        if self.cells.value_at(*place) != value:
            self.cells = named("TileDeflector cell", partial(self.cells.changed, *place), value)

    def _check_together(self) -> None:
        _apply_legend(self)

    def _outline(self, dims: int) -> Segments:
        return _in_local_frame(self, tile_outlines.edges(self.cells))


@described
class TileShape(Shape):
    """The tiles of a tile map.

    Attributes:
        cells, size, offset, legend: As for a `TileDeflector`.
        tops: Use only the edges that face up, and that no solid tile covers.
    """

    cells: Annotated[Any, as_cells]
    _: KW_ONLY
    size: _CellSize
    offset: _Offset = (0, 0)
    tops: Flag = False
    legend: _Legend = None

    def _check_together(self) -> None:
        _apply_legend(self)
        if not self.cells.grid.any():
            raise ValueError("TileShape.cells: none is solid")
        if self.tops and self.cells.has_shapes and not len(tile_outlines.tops(self.cells)):
            raise ValueError("TileShape.cells: none has a top that faces up")

    def _outline(self, dims: int) -> Segments:
        if not self.tops:
            return _in_local_frame(self, tile_outlines.edges(self.cells))
        starts, edges = (each.astype(np.float32) for each in top_edges(self))  # as births have them
        return np.stack([starts, starts + edges.astype(np.float64)], axis=1)

    def _measure(self, dims: int) -> float:
        width, height = np.asarray(self.size)
        if self.tops:
            return float((np.linalg.norm(top_edges(self)[1], axis=1) / width).sum() * width)
        if self.cells.has_shapes:
            return float(tile_triangles(self)[1].sum())
        return float(len(self.cells) * width * height)


def cell_corners(shape: TileShape) -> NDArray[np.float64]:
    """The first corner of each cell that has a tile, in the local frame."""
    cells = shape.cells
    return _in_local_frame(shape, np.argwhere(cells.grid)[:, ::-1] + (cells.left, cells.top))


def top_edges(shape: TileShape) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The left end of each open top in the local frame, and the vector to its right end."""
    tops = tile_outlines.tops(shape.cells)
    starts = _in_local_frame(shape, tops[:, 0])
    edges = outlines.padded((tops[:, 1] - tops[:, 0]) * np.asarray(shape.size))
    # Rounding would put half of the births on a slope inside it, and they would fall through.
    rounding = 1e-6 * (np.abs(starts) + np.abs(edges))
    is_inside_cell = (tops[:, :, 1] % 1).any(axis=1) | (edges[:, 1] != 0)
    lift = rounding[:, 1] + rounding[:, 0] * np.abs(edges[:, 1]) / edges[:, 0]
    starts[:, 1] -= lift * is_inside_cell
    return starts, edges


def tile_triangles(shape: TileShape) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Triangles that cover the tiles in the local frame, with shape (n, 3, 3), and their areas."""
    corners = _in_local_frame(shape, tile_outlines.triangles(shape.cells))
    areas = np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2]) / 2
    return corners[areas > 0], areas[areas > 0]


def _apply_legend(tiles: TileDeflector | TileShape) -> None:
    vars(tiles)["cells"] = tiles.cells.with_legend(tiles.legend)


def _in_local_frame(tiles: TileDeflector | TileShape, points: NDArray[Any]) -> NDArray[np.float64]:
    return outlines.padded(points * np.asarray(tiles.size) + tiles.offset)
