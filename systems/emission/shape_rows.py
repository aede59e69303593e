"""Turns shapes into what `sample_shape` reads."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuftfx.components import shapes
from tuftfx.components.base.outlines import padded
from tuftfx.components.tiles import TileShape
from tuftfx.systems.emission.shapes import (
    BALL,
    CELLS,
    CYLINDER,
    DISC,
    ELEMENT,
    POINT,
    POINTS,
    TRIANGLES,
)
from tuftfx.systems.math.vectors import axes_of, unit_vectors

_Array = NDArray[Any]
_NO_ELEMENTS = np.zeros(0, ELEMENT)
_RAYS_A_SIDE = 128


class ShapeRows(NamedTuple):
    """After the elements comes one more, whose corner is the shape's centre."""

    kind: int
    radius: float = 0
    half_length: float = 0
    hollow: bool = False
    elements: _Array = _NO_ELEMENTS


def rows_for(shape: object, dims: int) -> ShapeRows:
    match shape:
        case shapes.SphereShape():
            return ShapeRows(BALL, shape.radius, 0, shape.hollow)
        case shapes.CylinderShape():
            return ShapeRows(CYLINDER, shape.radius, shape.length / 2 * (dims == 3), shape.hollow)
        case shapes.CircleShape():
            return ShapeRows(CYLINDER, shape.radius, 0, hollow=True)
        case shapes.DiscShape():
            return ShapeRows(DISC, shape.radius)
        case shapes.LineShape():
            across, forward = np.eye(3)[[1, 0] if dims == 2 else [0, 2]]
            return _cells([-across * shape.length / 2], across * shape.length, normal=forward)
        case shapes.RectangleShape():
            center = padded(shape.center or (0, 0))
            return _box(padded(shape.size), center, 2, shape.hollow, faces_forward=dims == 3)
        case shapes.BoxShape():
            return _box(padded(shape.size), np.zeros(3), dims, shape.hollow, faces_forward=False)
        case shapes.CurveShape():
            return _curve(padded(shape.points), shape.closed, dims)
        case shapes.MeshShape():
            return _mesh(padded(shape.vertices)[shape.faces], shape.hollow, dims)
        case shapes.MaskShape():
            return _mask(shape, dims)
        case TileShape():
            across, down, _ = np.diag(padded(shape.size))
            normal = (0, -1, 0) if shape.tops else (0, 0, dims == 3)
            return _cells(padded(shape._chosen()), across, down * (not shape.tops), normal=normal)
        case shapes.PointsShape():
            normals = 0 if shape.normals is None else padded(shape.normals)
            return _cells(padded(shape.points), normal=normals, kind=POINTS)
    return ShapeRows(POINT, hollow=True)


def _cells(
    corners: Any, a: Any = 0, b: Any = 0, c: Any = 0, *,
    weights: Any = 1, normal: Any = 0, kind: int = CELLS, center: Any = 0, is_line: bool = False,
) -> ShapeRows:  # fmt: skip
    rows = np.zeros(len(corners) + 1, ELEMENT)
    for name, values in {"corner": corners, "a": a, "b": b, "c": c, "normal": normal}.items():
        axes_of(rows[name])[:-1] = values
    axes_of(rows["corner"])[-1] = center
    rows["total"][:-1] = np.cumsum(np.broadcast_to(weights, len(corners)))
    return ShapeRows(kind, hollow=is_line, elements=rows)


def _box(size: _Array, center: _Array, axes: int, hollow: bool, faces_forward: bool) -> ShapeRows:
    edges, corner = np.diag(size), center - size / 2
    if not hollow or np.count_nonzero(size) < axes - 1:  # too thin to have any side
        return _cells([corner], *edges, normal=(0, 0, faces_forward), center=center)
    sides = [(axis, far) for axis in range(axes) for far in (0, 1)]
    return _cells(
        [corner + far * edges[axis] for axis, far in sides],
        [edges[(axis + 1) % 3] for axis, _ in sides],
        [edges[(axis + 2) % 3] for axis, _ in sides],
        weights=[np.prod(np.delete(size[:axes], axis)) for axis, _ in sides],
        normal=[np.eye(3)[axis] * (2 * far - 1) for axis, far in sides],
    )


def _curve(points: _Array, closed: bool, dims: int) -> ShapeRows:
    ends = np.roll(points, -1, axis=0)
    starts, edges = (points, ends - points) if closed else (points[:-1], (ends - points)[:-1])
    normals = unit_vectors(np.cross(edges, (0, 0, 1))) if dims == 2 else 0
    return _cells(
        starts, edges, weights=np.linalg.norm(edges, axis=1), normal=normals, is_line=True
    )


def _mesh(corners: _Array, hollow: bool, dims: int) -> ShapeRows:
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    areas = np.cross(a, b)
    weights = np.linalg.norm(areas, axis=1)
    center = np.average(corners.mean(axis=1), axis=0, weights=weights)
    if dims == 3 and not hollow:
        starts, lengths = _inside_rods(corners)
        if len(starts):  # a closed mesh can still be flat, and then its faces are all there is
            return _cells(starts, lengths[:, None] * (0, 0, 1), weights=lengths, center=center)
    normals = unit_vectors(areas) if dims == 3 else 0
    return _cells(
        corners[:, 0], a, b, weights=weights, normal=normals, kind=TRIANGLES, center=center
    )


def _inside_rods(corners: _Array) -> tuple[_Array, _Array]:
    """The parts of a fine grid of rays along Z that lie inside a closed mesh: (starts, lengths)."""
    low = corners[..., :2].min(axis=(0, 1))
    pitch = np.maximum(np.ptp(corners[..., :2], axis=(0, 1)), 1e-30) / _RAYS_A_SIDE
    origin = low + pitch * (0.5003717, 0.4996183)  # off centre, so that no ray runs along an edge
    flat = (corners[..., :2] - origin) / pitch
    first = np.ceil(flat.min(axis=1)).astype(np.int64)
    extent = np.floor(flat.max(axis=1)).astype(np.int64) - first + 1
    counts = extent.prod(axis=1)
    face = np.repeat(np.arange(len(corners)), counts)
    nth = np.arange(len(face)) - np.repeat(np.cumsum(counts) - counts, counts)
    ray = first[face] + np.stack(np.divmod(nth, extent[face, 1]), axis=1)

    spokes = flat[face] - ray[:, None]
    one, other = np.roll(spokes, -1, axis=1), np.roll(spokes, -2, axis=1)
    shares = one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]
    hit = (shares > 0).all(axis=1) | (shares < 0).all(axis=1)
    depth = (shares[hit] * corners[face[hit], :, 2]).sum(axis=1) / shares[hit].sum(axis=1)
    order = np.lexsort((depth, *ray[hit].T))
    ray, depth = ray[hit][order], depth[order]

    # Along each ray, the inside runs from each even crossing to the next.
    same_ray = (ray[1:] == ray[:-1]).all(axis=1)
    places = np.arange(len(same_ray))
    ray_start = np.maximum.accumulate(np.where(np.r_[True, ~same_ray][: len(places)], places, 0))
    enters = np.flatnonzero(same_ray & ((places - ray_start) % 2 == 0) & (np.diff(depth) > 0))
    return np.column_stack([origin + ray[enters] * pitch, depth[enters]]), np.diff(depth)[enters]


def _mask(shape: shapes.MaskShape, dims: int) -> ShapeRows:
    filled = shape.image if dims == 2 else shape.image[::-1]  # y is up in 3D
    around = np.pad(filled, 1).astype(np.int8)
    left, right, above, below = (
        around[1:-1, :-2], around[1:-1, 2:], around[:-2, 1:-1], around[2:, 1:-1]
    )  # fmt: skip
    normal: Any = (0, 0, dims == 3)
    if shape.hollow:
        rows, columns = np.nonzero(filled & (left + right + above + below < 4))
        widths = np.ones(len(rows))
        outward = np.stack([(left - right)[rows, columns], (above - below)[rows, columns]], axis=1)
        normal = unit_vectors(padded(outward))
    else:  # one cell for each run of pixels in a row
        rows, columns = np.nonzero(filled & (left == 0))
        widths = np.nonzero(filled & (right == 0))[1] - columns + 1.0
    corners = np.column_stack([columns, rows]) - np.array(filled.shape[::-1]) / 2
    side = shape.pixel_size
    across = widths[:, None] * (side, 0, 0)
    return _cells(padded(corners * side), across, (0, side, 0), weights=widths, normal=normal)
