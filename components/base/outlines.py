"""Wireframes for the debug overlay, as arrays of segments with shape (n, 2, 3)."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tuftfx.components.base.checks import in_3d
from tuftfx.components.mesh import edges_of

Segments = NDArray[np.float64]

NOTHING: Segments = np.zeros((0, 2, 3))


def padded(vectors: Any) -> NDArray[np.float64]:
    """Vectors of two or three axes as float64 vectors of three, with 0 for a missing z."""
    array = np.asarray(vectors, np.float64)
    return np.concatenate([array, np.zeros((*array.shape[:-1], 3 - array.shape[-1]))], axis=-1)


def polyline(points: ArrayLike, *, closed: bool = False) -> Segments:
    """Segments through `points` in turn, and back to the first if `closed`."""
    corners = padded(points)
    segments = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
    return segments if closed else segments[:-1]


def circle_points(radius: float, start: float = 0, sweep: float = 360) -> NDArray[np.float64]:
    """An arc in the XY plane, in degrees, as 65 points. A whole circle ends on its first again."""
    angles = np.radians((start + np.arange(65) * (sweep / 64)) % 360)
    return padded(np.column_stack([np.cos(angles), np.sin(angles)]) * radius)


def sector(radius: float, inner_radius: float | None, start: float, sweep: float) -> Segments:
    """The edge of a disc, a ring or a slice of either. With no `inner_radius`, only the arc."""
    outer, inner = (circle_points(each or 0, start, sweep) for each in (radius, inner_radius))
    edges = [polyline(outer), polyline(inner) if inner_radius else NOTHING]
    if inner_radius is not None and abs(sweep) < 360:
        edges.append(np.stack([inner, outer], axis=1)[::64])
    return np.vstack(edges)


def prism(end: Segments, length: float) -> Segments:
    """Two copies of a flat outline, `length` apart along Z, and lines that join them."""
    near, far = (end + np.array((0, 0, z)) for z in (-length / 2, length / 2))
    return np.vstack([near, far, np.stack([near[::16, 0], far[::16, 0]], axis=1)])


def meridians(radius: float, start: float, sweep: float) -> Segments:
    """Half circles from pole to pole of a ball about Z, spread over an arc of its equator."""
    across, z, _ = circle_points(radius, -90, 180)[::2].T
    bearings = circle_points(1, start, sweep)[: 65 if abs(sweep) < 360 else 64 : 16]
    return np.vstack([polyline(np.outer(across, way) + np.outer(z, (0, 0, 1))) for way in bearings])


def ball(radius: float, dims: int) -> Segments:
    """A circle about the origin or, in 3D, one about each axis."""
    ring = polyline(circle_points(radius))
    return ring if dims == 2 else np.vstack([np.roll(ring, shift, axis=2) for shift in range(3)])


def tube(radius: float, start: float, end: float, dims: int) -> Segments:
    """A cylinder from `start` to `end` along forward. In 2D that is a rectangle."""
    if dims == 2:
        return box(((start + end) / 2, 0), ((end - start) / 2, radius), 2)
    rims = [circle_points(radius) + np.array((0, 0, z)) for z in (start, end)]
    return np.vstack([*map(polyline, rims), np.stack(rims, axis=1)[:-1:16]])


def box(center: Any, half: Any, dims: int) -> Segments:
    """The edges of a rectangle or a box that reaches `half` from `center` on each axis."""
    signs = padded(list(itertools.product((-1, 1), repeat=dims)))
    edges = [(a, b) for a, b in itertools.combinations(signs, 2) if np.abs(a - b).sum() == 2]
    return np.asarray(np.array(edges) * in_3d(half) + in_3d(center))


def mesh(vertices: ArrayLike, faces: NDArray[np.int32]) -> Segments:
    """Every edge of a mesh, once."""
    return padded(vertices).take(edges_of(faces)[0], axis=0)


def cell_edges(filled: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The sides between filled and empty cells of a grid, with shape (n, 2, 2), in (x, y)."""
    around = np.pad(filled, 1)
    horizontal = np.argwhere(np.diff(around, axis=0)[:, 1:])[:, ::-1]
    vertical = np.argwhere(np.diff(around, axis=1)[1:])[:, ::-1]
    sides = ((horizontal, [1, 0]), (vertical, [0, 1]))
    return np.concatenate([np.stack([start, start + step], axis=1) for start, step in sides])
