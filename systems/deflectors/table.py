"""One row for each deflector. Every shape is a unit shape under a pose."""

import math
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components import deflectors as components
from tuftfx.components.base.checks import in_3d
from tuftfx.components.base.introspection import outline_of
from tuftfx.components.base.outlines import padded
from tuftfx.components.region import center_of, half_of
from tuftfx.components.tiles import TileDeflector
from tuftfx.systems.deflectors.mesh import (
    FACE,
    NODE,
    Faces,
    Nodes,
    build_tree,
    cross_mesh,
    walls_of,
)
from tuftfx.systems.deflectors.shapes import (
    Crossing,
    ball_span,
    box_span,
    cross_cylinder,
    cross_plane,
    cross_shell,
)
from tuftfx.systems.deflectors.tiles import CellRows, cross_tiles
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f64
from tuftfx.systems.math.pose import POSE64, Pose, to_world
from tuftfx.systems.math.vectors import VEC, VEC64, dot, read_vec, to_float64
from tuftfx.systems.storage.heap import Heap, new_revision, record_type
from tuftfx.systems.storage.state import State

INFINITE_PLANE, PLANE, SPHERE, TUBE, CYLINDER, BOX, MESH, TILES = range(8)

FIT = record_type(center=VEC64, half=VEC64)
MAP = record_type(x=VEC64, y=VEC64, z=VEC64)
"""The rows of the matrix that takes an offset from a pose's position into its unit space."""

TREE = record_type(first_node="i4", first_face="i4", leaves="i4", leaf_size="i4")
SHAPE = record_type(
    kind="i4", fit=FIT, extent=FIT,  # `fit` maps the shape's own space, where it spans `extent`
    tree=TREE,
    grid=record_type(first="i4", width="i4", height="i4", left="i4", top="i4"),
)  # fmt: skip
DEFLECTOR = record_type(
    entity="i8", tag="i4", revision="i8", track="i4", filter_class="i4",
    friction="f8", response="f8", shape=SHAPE,
    # For the latest step: the fit that it began with, the shape's poses, and their bounds.
    last_fit=FIT, moving="?", start=POSE64, end=POSE64, from_start=MAP, from_end=MAP,
    low=VEC, high=VEC,
)  # fmt: skip
DeflectorRows: TypeAlias = Annotated[Array, ArrayType(DEFLECTOR)]

_ORIGIN, _ONES = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
_ENDLESS = 1e19


class Geometry(NamedTuple):
    nodes: Nodes
    faces: Faces
    cells: CellRows


@equation
def cross_deflector(
    geometry: Geometry, shape: Record, start: Vec, step: Vec, reach: float
) -> Crossing:
    kind = shape.kind
    if kind == INFINITE_PLANE or kind == PLANE:
        return cross_plane(start, step, reach, kind == PLANE)
    if kind == SPHERE or kind == BOX:
        span = ball_span(start, step) if kind == SPHERE else box_span(start, step)
        return cross_shell(span, reach)
    if kind == TUBE or kind == CYLINDER:
        return cross_cylinder(start, step, reach, kind == CYLINDER)
    if kind == MESH:
        return cross_mesh(geometry.nodes, geometry.faces, shape.tree, start, step, reach)
    return cross_tiles(geometry.cells, shape.grid, start, step, reach)


@equation
def fitted(pose: Pose, fit: Record) -> Pose:
    """An entity's pose as the float64 pose of its unit shape."""
    axis, w = to_float64(pose.axis), f64(pose.w)
    size = math.sqrt(dot(axis, axis) + w * w)
    exact = Pose(to_float64(pose.position), axis / size, w / size, to_float64(pose.scale))
    center = to_world(exact, read_vec(fit.center))
    return Pose(center, exact.axis, exact.w, exact.scale * read_vec(fit.half))


class GeometryStorage(State):
    """Owns the trees and grids that meshes and tile maps point into.

    Attributes:
        revision: Changes whenever one is stored.
    """

    def __init__(self, dims: int) -> None:
        self.nodes, self.faces, self.cells = Heap(NODE), Heap(FACE), Heap(np.bool_)
        self._dims, self.revision = dims, new_revision()

    @staticmethod
    def bulk_of(it: Any) -> tuple[Any, ...]:
        """The fields that are costly to turn into a shape. They are compared by identity."""
        return tuple(getattr(it, name, None) for name in ("vertices", "faces", "closed", "cells"))

    def describe(self, it: Any, unchanged: Any | None) -> Any:
        """A SHAPE row. `unchanged` is an earlier one with the same bulk."""
        shape = np.zeros((), SHAPE) if unchanged is None else np.array(unchanged)
        kind, fit = self._kind_and_fit(it)
        shape["kind"], shape["fit"] = kind, fit
        if unchanged is not None:
            return shape
        flat = kind in (PLANE, INFINITE_PLANE)
        extent = _ENDLESS if kind == INFINITE_PLANE else 1.0
        shape["extent"] = (_ORIGIN, (extent, 0.0 if flat else extent, extent))
        if kind == MESH:
            self._store_mesh(it, shape)
        elif kind == TILES:
            (height, width), left, top = it.cells.grid.shape, it.cells.left, it.cells.top
            shape["grid"] = (self.cells.store(it.cells.grid.reshape(-1)), width, height, left, top)
            self.revision = new_revision()
            middle = (left + width / 2, top + height / 2, 0)
            shape["extent"] = (middle, (width / 2, height / 2, _ENDLESS))
        return shape

    def free(self, shape: Any) -> None:
        self.free_tree(shape["tree"].item())
        self.cells.free(shape["grid"]["first"])

    def store_tree(self, elements: Array) -> tuple[int, int, int, int]:
        """A TREE row for triangles or, in 2D, for segments."""
        corners = walls_of(elements) if self._dims == 2 else elements
        nodes, faces = build_tree(corners if len(corners) else np.zeros((1, 3, 3)))
        leaves, self.revision = len(nodes) // 2, new_revision()
        return self.nodes.store(nodes), self.faces.store(faces), leaves, len(faces) // leaves

    def free_tree(self, tree: tuple[int, ...]) -> None:
        self.nodes.free(tree[0])
        self.faces.free(tree[1])

    def elements_of(self, mesh: components.MeshDeflector) -> Array:
        return outline_of(mesh, 2) if self._dims == 2 else padded(mesh.vertices)[mesh.faces]

    def _kind_and_fit(self, it: Any) -> tuple[int, tuple[Any, Any]]:
        match it:
            case components.PlaneDeflector():
                return PLANE, (_ORIGIN, it._half)
            case components.SphereDeflector():
                return SPHERE, (_ORIGIN, (it.radius,) * 3)
            case components.CylinderDeflector():
                half = (it.radius, it.radius, it.length / 2)
                return CYLINDER if it.caps else TUBE, (_ORIGIN, half)
            case components.BoxDeflector():
                return BOX, (center_of(it.size), half_of(it.size))
            case components.MeshDeflector():
                return MESH, (_ORIGIN, _ONES)
            case TileDeflector():
                return TILES, (in_3d(tuple(it.offset)), (*np.asarray(it.size), 1.0))
        return INFINITE_PLANE, (_ORIGIN, _ONES)

    def _store_mesh(self, it: Any, shape: Any) -> None:
        shape["tree"] = tree = self.store_tree(self.elements_of(it))
        low, high = np.array(self.nodes.rows[tree[0] + 1].item(), np.float64)
        shape["extent"] = (tuple((low + high) / 2), tuple((high - low) / 2))
