"""Subdivides a mesh toward the smooth surface that its vertices imply."""

import numpy as np

from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.vectors import unit_vectors

MAX_ELEMENTS = 2**20
_FLAT = 1e-4


def refined(elements: Array, levels: int) -> Array:
    """Subdivide triangles or segments, given as their corners, up to `levels` times.

    Flat ones stay whole, and it stops before there are more than MAX_ELEMENTS.
    """
    normals = _corner_normals(elements)
    for _ in range(levels):
        ends, end_normals = np.roll(elements, -1, axis=1), np.roll(normals, -1, axis=1)
        edges = ends - elements
        # The middle of the cubic that leaves each end of an edge square to the normal there.
        bulges = (_along(edges, end_normals) - _along(edges, normals)) / 8
        curved = (np.abs(bulges).sum(axis=2) > _FLAT * np.abs(edges).sum(axis=2)).any(axis=1)
        if len(elements) + 3 * curved.sum() > MAX_ELEMENTS:
            break
        elements = _split(elements, (elements + ends) / 2 + bulges, curved)
        normals = _split(normals, unit_vectors(normals + end_normals), curved)
    return elements


def _along(vectors: Array, normals: Array) -> Array:
    return np.asarray(normals * (vectors * normals).sum(axis=2, keepdims=True))


def _corner_normals(elements: Array) -> Array:
    """Corners that coincide share the mean of their faces' normals, weighted by angle."""
    ahead, behind = (unit_vectors(np.roll(elements, n, axis=1) - elements) for n in (-1, 1))
    if elements.shape[1] == 2:  # an outline's edges may run either way, so use its curvature
        normals = ahead
    else:
        angles = np.arccos((ahead * behind).sum(axis=2, keepdims=True).clip(-1, 1))
        normals = unit_vectors(np.cross(ahead, behind)) * angles
    corners = elements.reshape(-1, 3)
    _, vertex, uses = np.unique(corners, axis=0, return_inverse=True, return_counts=True)
    vertex, sums = vertex.reshape(elements.shape[:2]), np.zeros((len(uses), 3))
    np.add.at(sums, vertex, normals)
    is_smooth = (uses > 1)[:, None] & (np.abs(sums).sum(axis=1, keepdims=True) > _FLAT)
    return np.asarray(unit_vectors(sums * is_smooth)[vertex])


def _split(corners: Array, middles: Array, chosen: Array) -> Array:
    """Split the `chosen` elements. `middles[:, n]` lies between corner n and the next."""
    points = np.concatenate([corners, middles], axis=1)[chosen]
    is_2d = corners.shape[1] == 2
    pieces = [(0, 2), (2, 1)] if is_2d else [(0, 3, 5), (3, 1, 4), (5, 4, 2), (3, 4, 5)]
    return np.concatenate([corners[~chosen], points[:, pieces].reshape(-1, *corners.shape[1:])])
