"""Binds roots to the faces of a skin's reference mesh."""

import numpy as np

from tuftfx.components.outlines import padded
from tuftfx.components.skin import Skin
from tuftfx.systems.emission.shape_rows import unit_vectors
from tuftfx.systems.grass.scatter import spread
from tuftfx.systems.grass.tufts import neighbourhoods
from tuftfx.systems.kernels.types import Array

_ROOTS_AT_ONCE = 128


def corners_of(skin: Skin) -> Array:
    """With shape (faces, 3, 3)."""
    return padded(skin.vertices)[skin._triangles()]


def scattered_bindings(skin: Skin, count: int, key: int) -> Array:
    faces = skin._triangles()
    has_area = skin.faces is not None and skin.faces.shape[1] == 3
    if not count:
        return np.zeros((0, faces.shape[1]))
    face, u, v = spread(skin._measures(), count, key, triangles=has_area)
    return np.column_stack([face, u, v * has_area])


def nearest_bindings(skin: Skin, roots: Array) -> Array:
    """(face, u, v) for the point of the mesh that is nearest to each root."""
    usable = np.flatnonzero(skin._measures())
    corners, bindings = corners_of(skin)[usable], np.zeros((len(roots), 3))
    centres = corners.mean(axis=1)
    radii = np.linalg.norm(corners - centres[:, None], axis=2).max(axis=1)
    for group in neighbourhoods(roots, _ROOTS_AT_ONCE):
        # A face can be nearest only if its bounding ball is nearer than every face's centre.
        middle = roots[group].mean(axis=0)
        spread_out = np.linalg.norm(roots[group] - middle, axis=1).max()
        apart = np.linalg.norm(centres - middle, axis=1)
        near = np.flatnonzero(apart - radii <= apart.min() + 2 * spread_out)
        apart = np.linalg.norm(centres[near] - roots[group, None], axis=2)
        root, face = np.nonzero(apart - radii[near] <= apart.min(axis=1, keepdims=True))
        shares, distances = _nearest_points(corners[near[face]], roots[group[root]])
        order = np.lexsort((distances, root))
        best = order[np.searchsorted(root[order], np.arange(len(group)))]
        bindings[group] = np.column_stack([usable[near[face[best]]], shares[best]])
    return bindings


def _nearest_points(corners: Array, points: Array) -> tuple[Array, Array]:
    """(u, v) on each triangle, and the distance. It is inside the triangle or on an edge."""
    sides, offsets = corners[:, 1:] - corners[:, :1], points - corners[:, 0]
    inside = (np.linalg.pinv(sides.transpose(0, 2, 1)) @ offsets[..., None])[..., 0].clip(0)
    options = [inside / np.maximum(inside.sum(axis=1, keepdims=True), 1)]
    for start, step in np.array([((0, 0), (1, 0)), ((0, 0), (0, 1)), ((1, 0), (-1, 1))]):
        edge, offset = step @ sides, offsets - start @ sides
        share = (offset * edge).sum(axis=1) / np.maximum((edge * edge).sum(axis=1), 1e-60)
        options.append(start + share.clip(0, 1)[:, None] * step)
    shares = np.stack(options, axis=1)
    distances = np.linalg.norm(shares @ sides - offsets[:, None], axis=2)
    return shares[np.arange(len(points)), distances.argmin(axis=1)], distances.min(axis=1)


def frames_at(skin: Skin, bindings: Array) -> tuple[Array, Array]:
    """Each bound point, and its face's axes as rows: as `placing.face_frame` finds them."""
    a, b, c = corners_of(skin)[bindings[:, 0].astype(np.int64)].transpose(1, 0, 2)
    along = unit_vectors(b - a, (1, 0, 0))
    flat = skin.vertices.shape[1] == 2
    normal = unit_vectors(np.cross(b - a, c - a) * (not flat), (0, 0, 1))
    points = a + (b - a) * bindings[:, 1:2] + (c - a) * bindings[:, 2:]
    return points, np.stack([along, np.cross(normal, along), normal], axis=1)
