"""Wireframes for the debug overlay, as arrays of segments with shape (n, 2, 3)."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base.checks import in_3d
from tuftfx.components.mesh import edges_of

Segments = NDArray[np.float64]

NOTHING: Segments = np.zeros((0, 2, 3))


def padded(vectors: Any) -> NDArray[np.float64]:
    """Vectors of two or three axes, with three."""
    array = np.asarray(vectors, np.float64)
    return np.concatenate([array, np.zeros((*array.shape[:-1], 3 - array.shape[-1]))], axis=-1)


def joined(*parts: Segments) -> Segments:
    return np.concatenate(parts)


def polyline(points: Any, *, closed: bool = False) -> Segments:
    corners = padded(points)
    segments = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
    return segments if closed else segments[:-1]


def circle_points(radius: float) -> NDArray[np.float64]:
    """65 points in the XY plane, the last the same as the first."""
    angles = np.arange(65) % 64 * (2 * np.pi / 64)
    return padded(np.column_stack([np.cos(angles), np.sin(angles)]) * radius)


def ball(radius: float, dims: int) -> Segments:
    ring = polyline(circle_points(radius))
    return ring if dims == 2 else joined(*(np.roll(ring, shift, axis=2) for shift in range(3)))


def tube(radius: float, start: float, end: float, dims: int) -> Segments:
    """A cylinder along forward. In 2D that is a rectangle."""
    if dims == 2:
        return box(((start + end) / 2, 0), ((end - start) / 2, radius), 2)
    rims = [circle_points(radius) + np.array((0, 0, z)) for z in (start, end)]
    return joined(*map(polyline, rims), np.stack(rims, axis=1)[:-1:16])


def box(center: Any, half: Any, dims: int) -> Segments:
    signs = padded(list(itertools.product((-1, 1), repeat=dims)))
    edges = [(a, b) for a, b in itertools.combinations(signs, 2) if np.abs(a - b).sum() == 2]
    return np.asarray(np.array(edges) * in_3d(half) + in_3d(center))


def mesh(vertices: Any, faces: Any) -> Segments:
    return padded(vertices).take(edges_of(faces)[0], axis=0)


def cell_edges(filled: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The sides between filled and empty cells of a grid, with shape (n, 2, 2), in (x, y)."""
    around = np.pad(filled, 1)
    level = np.argwhere(np.diff(around, axis=0)[:, 1:])[:, ::-1]
    upright = np.argwhere(np.diff(around, axis=1)[1:])[:, ::-1]
    sides = [np.stack([at, at + step], axis=1) for at, step in ((level, [1, 0]), (upright, [0, 1]))]
    return np.concatenate(sides)
