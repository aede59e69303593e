"""Registers the shapes that are lists of elements: segments, cells, triangles or points."""

import numpy as np
from numpy.typing import ArrayLike

from tuftfx.components import shapes
from tuftfx.components.base.outlines import padded, polyline
from tuftfx.components.image_shape import ImageShape, center_of, pieces_of
from tuftfx.components.tiles import TileShape, cell_corners, tile_triangles, top_edges
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.vectors import GOLDEN, unit_vectors
from tuftfx.systems.shapes.elements import POINTS, TRIANGLES, element_rows, roots_on_elements
from tuftfx.systems.shapes.registry import ElementSamples, Roots, ShapeRows, register_shape

_RAYS_PER_SIDE = 128


@register_shape(shapes.PointsShape, roots=None)  # grass takes the points themselves as its roots
def _points(shape: shapes.PointsShape, dims: int) -> ShapeRows:
    normals = 0 if shape.normals is None else padded(shape.normals)
    elements = element_rows(padded(shape.points), normal=normals).elements
    return ShapeRows(POINTS, in_turn=shape.order == "in_turn", elements=elements)


@register_shape(ImageShape, roots=None)
def _image(shape: ImageShape, dims: int) -> ShapeRows:
    cells, colors = pieces_of(shape)
    # In this order, any run of births is spread over the whole image.
    order = np.argsort(np.modf(np.arange(len(cells)) * GOLDEN)[0])
    side, upright = shape.pixel_size * shape.chunk, (1, 1 if dims == 2 else -1)
    points = padded(((cells.take(order, axis=0) + 0.5) * side - center_of(shape, dims)) * upright)
    normals, rgba = (
        unit_vectors(points, (1, 0, 0)),
        colors.take(order, axis=0) * np.float32(1 / 255),
    )
    elements = element_rows(points, b=rgba[:, :3], c=rgba[:, 3:], normal=normals).elements
    return ShapeRows(POINTS, in_turn=True, tints=True, elements=elements)


def _roots_on_line(rows: ShapeRows, samples: ElementSamples, dims: int) -> Roots:
    """In 2D a line runs along Y, so it is turned to lie level."""
    points, normals = roots_on_elements(rows, samples, dims)
    return (points[:, (1, 0, 2)], np.zeros_like(normals)) if dims == 2 else (points, normals)


@register_shape(shapes.LineShape, roots=_roots_on_line)
def _line(shape: shapes.LineShape, dims: int) -> ShapeRows:
    across, forward = np.eye(3)[[1, 0] if dims == 2 else [0, 2]]
    return element_rows([-across * shape.length / 2], across * shape.length, normal=forward)


@register_shape(shapes.CurveShape, roots=roots_on_elements)
def _curve(shape: shapes.CurveShape, dims: int) -> ShapeRows:
    starts, ends = polyline(shape.points, closed=shape.closed).swapaxes(0, 1)
    edges = ends - starts
    normals = unit_vectors(np.cross(edges, (0, 0, 1))) if dims == 2 else 0
    rows = element_rows(starts, edges, weights=np.linalg.norm(edges, axis=1), normal=normals)
    return rows._replace(hollow=True)


@register_shape(shapes.RectangleShape, roots=roots_on_elements, flat=True)
def _rectangle(shape: shapes.RectangleShape, dims: int) -> ShapeRows:
    center = padded(shape.center or (0, 0))
    return _box_rows(padded(shape.size), center, 2, shape.hollow, faces_forward=dims == 3)


@register_shape(shapes.BoxShape, roots=roots_on_elements)
def _box(shape: shapes.BoxShape, dims: int) -> ShapeRows:
    return _box_rows(padded(shape.size), np.zeros(3), dims, shape.hollow, faces_forward=False)


def _box_rows(
    size: Array, center: Array, axes: int, hollow: bool, faces_forward: bool
) -> ShapeRows:
    edges, corner = np.diag(size), center - size / 2
    if not hollow or np.count_nonzero(size) < axes - 1:  # too thin to have any side
        return element_rows([corner], *edges, normal=(0, 0, faces_forward), center=center)
    sides = [(axis, far) for axis in range(axes) for far in (0, 1)]
    return element_rows(
        [corner + far * edges[axis] for axis, far in sides],
        [edges[(axis + 1) % 3] for axis, _ in sides],
        [edges[(axis + 2) % 3] for axis, _ in sides],
        weights=[np.prod(np.delete(size[:axes], axis)) for axis, _ in sides],
        normal=[np.eye(3)[axis] * (2 * far - 1) for axis, far in sides],
    )


@register_shape(TileShape, roots=roots_on_elements, flat=True)
def _tiles(shape: TileShape, dims: int) -> ShapeRows:
    across, down, _ = np.diag(padded(shape.size))
    if shape.tops:
        starts, edges = top_edges(shape)
        lengths = np.linalg.norm(edges, axis=1)
        normals = np.cross(edges, (0, 0, 1)) / lengths[:, None] + 0.0  # with no negative zeros
        return element_rows(starts, edges, weights=lengths / across[0], normal=normals)
    normal = (0, 0, dims == 3)
    if not shape.cells.has_shapes:
        return element_rows(cell_corners(shape), across, down, normal=normal)
    corners, areas = tile_triangles(shape)
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return element_rows(corners[:, 0], a, b, weights=areas, normal=normal, kind=TRIANGLES)


def _roots_on_mask(rows: ShapeRows, samples: ElementSamples, dims: int) -> Roots:
    """In 3D the image is flipped, so that it reads upright from +Z once it lies level."""
    points, normals = roots_on_elements(rows, samples, dims)
    return points * (1, -1 if dims == 3 else 1, 1), normals


@register_shape(shapes.MaskShape, roots=_roots_on_mask, flat=True)
def _mask(shape: shapes.MaskShape, dims: int) -> ShapeRows:
    filled = shape.image if dims == 2 else shape.image[::-1]  # y is up in 3D
    around = np.pad(filled, 1).astype(np.int8)
    left, right = around[1:-1, :-2], around[1:-1, 2:]
    above, below = around[:-2, 1:-1], around[2:, 1:-1]
    normal: ArrayLike = (0, 0, dims == 3)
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
    return element_rows(padded(corners * side), across, (0, side, 0), weights=widths, normal=normal)


@register_shape(shapes.MeshShape, roots=roots_on_elements)
def _mesh(shape: shapes.MeshShape, dims: int) -> ShapeRows:
    corners = padded(shape.vertices)[shape.faces]
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    areas = np.cross(a, b)
    weights = np.linalg.norm(areas, axis=1)
    center = np.average(corners.mean(axis=1), axis=0, weights=weights)
    if dims == 3 and not shape.hollow:
        starts, lengths = _interior_segments(corners)
        if len(starts):  # a closed mesh can still be flat, and then its faces are all there is
            edges = lengths[:, None] * (0, 0, 1)
            return element_rows(starts, edges, weights=lengths, center=center)
    normals = unit_vectors(areas) if dims == 3 else 0
    return element_rows(
        corners[:, 0], a, b, weights=weights, normal=normals, kind=TRIANGLES, center=center
    )


def _interior_segments(corners: Array) -> tuple[Array, Array]:
    """The parts of a fine grid of rays along Z that lie inside a closed mesh: (starts, lengths)."""
    low = corners[..., :2].min(axis=(0, 1))
    pitch = np.maximum(np.ptp(corners[..., :2], axis=(0, 1)), 1e-30) / _RAYS_PER_SIDE
    origin = low + pitch * (0.5003717, 0.4996183)  # off centre, so that no ray runs along an edge

    # Pair each face with every ray in its bounding box.
    flat = (corners[..., :2] - origin) / pitch
    first = np.ceil(flat.min(axis=1)).astype(np.int64)
    extent = np.floor(flat.max(axis=1)).astype(np.int64) - first + 1
    counts = extent.prod(axis=1)
    face = np.repeat(np.arange(len(corners)), counts)
    nth = np.arange(len(face)) - np.repeat(np.cumsum(counts) - counts, counts)
    ray = first[face] + np.stack(np.divmod(nth, extent[face, 1]), axis=1)

    # A ray crosses a face where its three barycentric weights have one sign.
    offsets = flat[face] - ray[:, None]
    one, other = np.roll(offsets, -1, axis=1), np.roll(offsets, -2, axis=1)
    weights = one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]
    hit = (weights > 0).all(axis=1) | (weights < 0).all(axis=1)
    depth = (weights[hit] * corners[face[hit], :, 2]).sum(axis=1) / weights[hit].sum(axis=1)
    order = np.lexsort((depth, *ray[hit].T))
    ray, depth = ray[hit][order], depth[order]

    # Along each ray, the inside runs from each even crossing to the next.
    same_ray = (ray[1:] == ray[:-1]).all(axis=1)
    crossing = np.arange(len(same_ray))
    starts_ray = np.r_[True, ~same_ray][: len(crossing)]
    ray_start = np.maximum.accumulate(np.where(starts_ray, crossing, 0))
    enters = np.flatnonzero(same_ray & ((crossing - ray_start) % 2 == 0) & (np.diff(depth) > 0))
    return np.column_stack([origin + ray[enters] * pitch, depth[enters]]), np.diff(depth)[enters]
