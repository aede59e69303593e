"""Stores the bulky part of deflectors: the triangles of meshes, and the cells of tile maps.

A mesh is kept in a bounding-volume tree, which is complete and implicit: node n has children 2n
and 2n + 1, so walking it needs no stack.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.base.introspection import outline_of
from tuftfx.components.base.outlines import padded
from tuftfx.components.base.tile_cells import Cells
from tuftfx.components.base.tile_outlines import surface_of
from tuftfx.components.deflectors import MeshDeflector
from tuftfx.components.tile_legend import HEIGHT_STEPS, CellValue, Tile
from tuftfx.components.tiles import TileDeflector
from tuftfx.systems.kernels.types import Array, ArrayType, Ints, Record
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.storage.heap import Heap, new_revision, record_type
from tuftfx.systems.storage.state import State

NODE = record_type(low=VEC, high=VEC)
FACE = record_type(a=VEC, b=VEC, c=VEC)
TREE = record_type(first_node="i4", first_face="i4", leaves="i4", leaf_size="i4")
TILE_GRID = record_type(first="i4", width="i4", height="i4", left="i4", top="i4", first_code="i4")
"""Where a map's cells are. `first_code` is 0 for a map of whole blocks, which has no codes."""

CellRows: TypeAlias = Annotated[Array, ArrayType(np.bool_)]

DROP_BITS = HEIGHT_STEPS.bit_length()
TRANSPOSED, INVERTED, ONE_WAY = (1 << 2 * DROP_BITS + nth for nth in range(3))
"""The flags of a tile's code. Below them is how far each end of its surface is from full height."""

ENDLESS = 1e19
"""The half extent of a shape along an axis on which it has no end."""

_MAX_LEAF_SIZE = 4


class Geometry(NamedTuple):
    """The arrays that every shape's TREE or TILE_GRID points into.

    `cells` says whether each cell holds a tile, and `codes` what shape that has.
    """

    nodes: Annotated[Array, ArrayType(NODE)]
    faces: Annotated[Array, ArrayType(FACE)]
    cells: CellRows
    codes: Ints


class GeometryStorage(State):
    """Allocates and frees the geometry of a world's deflectors.

    Attributes:
        arrays: What kernels read. It is replaced whenever anything is stored.
        revision: Changes at the same time.
    """

    def __init__(self, dims: int) -> None:
        self._nodes, self._faces, self._cells = Heap(NODE), Heap(FACE), Heap(np.bool_)
        self._codes, self._dims = Heap(np.int32), dims
        self._lent_trees: set[tuple[int, ...]] = set()
        self._publish()

    def store_mesh(self, mesh: MeshDeflector, shape: Record) -> None:
        """Store a mesh, and write its tree and its extent in a SHAPE row."""
        shape["tree"] = tree = self._store_tree(self.elements_of(mesh))
        low, high = np.array(self._nodes.rows[tree[0] + 1].item(), np.float64)
        shape["extent"] = (tuple((low + high) / 2), tuple((high - low) / 2))

    def store_tiles(self, tiles: TileDeflector, shape: Record) -> None:
        """Store a tile map's cells, and write their place and their extent in a SHAPE row."""
        cells = tiles.cells
        grid, left, top = cells.grid, cells.left, cells.top
        height, width = grid.shape
        first_code = 0
        if cells.has_shapes:
            indices, kinds = cells.tiles()
            codes = np.array(list(map(_code_of, kinds)), np.int32)
            first_code = self._codes.store(codes[indices.reshape(-1)])
        shape["grid"] = (self._cells.store(grid.reshape(-1)), width, height, left, top, first_code)
        middle = (left + width / 2, top + height / 2, 0)
        shape["extent"] = (middle, (width / 2, height / 2, ENDLESS))
        self._publish()

    def edit_tiles(self, stored: Cells, tiles: TileDeflector, shape: Record) -> bool:
        """Change a SHAPE row's `stored` cells into a tile map's in place, if few differ."""
        changes, grid = stored.differences(tiles.cells), shape["grid"]
        if changes is None:
            return False
        places, codes = list(changes), list(map(_code_of, changes.values()))
        if grid["first_code"]:
            self._codes.rows[grid["first_code"] :][places] = codes
        elif any(codes):
            return False
        self._cells.rows[grid["first"] :][places] = list(map(bool, changes.values()))
        self._publish()
        return True

    def store_tree(self, elements: Array) -> tuple[int, ...]:
        """Store triangles or, in 2D, segments, until `free_tree`. Returns their TREE row."""
        self._lent_trees.add(tree := self._store_tree(elements))
        return tree

    def _store_tree(self, elements: Array) -> tuple[int, ...]:
        corners = _upright_triangles(elements) if self._dims == 2 else elements
        nodes, faces = _build_tree(corners if len(corners) else np.zeros((1, 3, 3)))
        leaves = len(nodes) // 2
        tree = self._nodes.store(nodes), self._faces.store(faces), leaves, len(faces) // leaves
        self._publish()
        return tree

    def free(self, shape: Record) -> None:
        """Free whatever a SHAPE row points to."""
        self.free_tree(shape["tree"].item())
        self._cells.free(shape["grid"]["first"])
        self._codes.free(shape["grid"]["first_code"])

    def free_tree(self, tree: tuple[int, ...]) -> None:
        self._lent_trees.discard(tree)
        self._nodes.free(tree[0])
        self._faces.free(tree[1])

    def keep_only(self, shapes: Array) -> None:
        """Free what an exception leaked: all but these SHAPE rows', and what `store_tree` gave."""
        trees = [*shapes["tree"].tolist(), *self._lent_trees]
        self._nodes.keep_only(tree[0] for tree in trees)
        self._faces.keep_only(tree[1] for tree in trees)
        self._cells.keep_only(shapes["grid"]["first"].tolist())
        self._codes.keep_only(shapes["grid"]["first_code"].tolist())
        self._publish()

    def elements_of(self, mesh: MeshDeflector) -> Array:
        """The corners of a mesh's triangles or, in 2D, of its segments. Shape (n, 3 or 2, 3)."""
        return outline_of(mesh, 2) if self._dims == 2 else padded(mesh.vertices)[mesh.faces]

    def _publish(self) -> None:
        heaps = self._nodes, self._faces, self._cells, self._codes
        self.arrays = Geometry(*[heap.rows for heap in heaps])
        self.revision = new_revision()


def _code_of(tile: CellValue) -> int:
    """A tile's shape in one number, which is 0 for a whole block and for an empty cell."""
    if not isinstance(tile, Tile):
        return 0
    first, last, is_transposed, is_inverted = surface_of(tile)
    flags = TRANSPOSED * is_transposed | INVERTED * is_inverted | ONE_WAY * tile.one_way
    return (HEIGHT_STEPS - first) | (HEIGHT_STEPS - last) << DROP_BITS | flags


def _build_tree(corners: Array) -> tuple[Array, Array]:
    """Nodes and faces for triangles of shape (n, 3, 3). Each leaf has as many faces."""
    leaves = 1 << max((len(corners) - 1) // _MAX_LEAF_SIZE, 0).bit_length()
    count = leaves * -(-len(corners) // leaves)
    corners = corners[np.arange(count) * len(corners) // count].astype(np.float32)
    centers, order = corners.mean(axis=1), np.arange(count)
    for level in range(leaves.bit_length() - 1):  # halve each node across its longest axis
        groups = order.reshape(1 << level, -1)
        spread = centers[groups]
        longest_axis = np.ptp(spread, axis=1).argmax(axis=1)
        keys = np.take_along_axis(spread, longest_axis[:, None, None], axis=2)[..., 0]
        order = np.take_along_axis(groups, keys.argsort(axis=1, kind="stable"), axis=1).reshape(-1)
    corners = corners[order]

    bounds = np.zeros((2 * leaves, 2, 3), np.float32)
    points = corners.reshape(leaves, -1, 3)
    margin = 1e-6 * np.abs(points).max(axis=(1, 2))[:, None]
    bounds[leaves:, 0] = points.min(axis=1) - margin
    bounds[leaves:, 1] = points.max(axis=1) + margin
    for level in reversed(range(leaves.bit_length() - 1)):
        children = bounds[2 << level : 4 << level].reshape(-1, 2, 2, 3)
        bounds[1 << level : 2 << level, 0] = children[:, :, 0].min(axis=1)
        bounds[1 << level : 2 << level, 1] = children[:, :, 1].max(axis=1)
    return bounds.reshape(-1).view(NODE), corners.reshape(-1).view(FACE)


def _upright_triangles(segments: Array) -> Array:
    """For each 2D segment, an upright triangle whose slice at z = 0 is that segment."""
    height = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)[:, None] * (0, 0, 1e-3)
    return np.stack([segments[:, 0] - height, segments[:, 0] + height, segments[:, 1]], axis=1)
