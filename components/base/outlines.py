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


def circle_points(radius: float) -> NDArray[np.float64]:
    """A circle in the XY plane, as 65 points of which the last is the first again."""
    angles = np.arange(65) % 64 * (2 * np.pi / 64)
    return padded(np.column_stack([np.cos(angles), np.sin(angles)]) * radius)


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
