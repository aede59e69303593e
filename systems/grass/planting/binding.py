"""Binds roots to the faces of a skin's reference mesh."""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.base.outlines import padded
from tuftfx.components.skin import Skin, face_measures, skin_triangles
from tuftfx.systems.grass.planting.scatter import spread
from tuftfx.systems.grass.storage.tufts import compact_groups
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.vectors import (
    VEC,
    VecRows,
    cross,
    normalized,
    perpendicular,
    read_vec,
    write_vec,
)

_FaceCoordinates: TypeAlias = Annotated[Array, ArrayType(np.float32, 2)]
_ROOTS_AT_ONCE = 128


class FaceFrame(NamedTuple):
    """A point on a face, and axes there: x is along the first edge, and z is the normal."""

    origin: Vec
    x: Vec
    y: Vec
    z: Vec


@equation
def face_frame(a: Vec, b: Vec, c: Vec, u: float, v: float, dims: int) -> FaceFrame:
    """The frame at the point a + u (b - a) + v (c - a)."""
    ab, ac = b - a, c - a
    along, normal = normalized(ab, Vec(1.0, 0.0, 0.0)), Vec(0.0, 0.0, 1.0)
    if dims == 3:
        normal = normalized(cross(along, normalized(ac, along)), perpendicular(along))
    return FaceFrame(a + ab * u + ac * v, along, cross(normal, along), normal)


@kernel
def find_frames(corners: VecRows, uv: _FaceCoordinates, dims: int, frames: VecRows) -> None:
    """Write a `FaceFrame`, as four vectors, for each triangle and its (u, v)."""
    for nth in range(len(corners)):
        a, b, c = read_vec(corners[nth, 0]), read_vec(corners[nth, 1]), read_vec(corners[nth, 2])
        for place, vector in enumerate(face_frame(a, b, c, uv[nth, 0], uv[nth, 1], dims)):
            write_vec(frames[nth, place], vector)


def corners_of(skin: Skin) -> Array:
    """The corners of the reference mesh's faces, with shape (faces, 3, 3)."""
    return padded(skin.vertices)[skin_triangles(skin)]


def scattered_bindings(skin: Skin, count: int, key: int) -> Array:
    """(face, u, v) for `count` points, spread evenly over the faces that roots can bind to."""
    faces = skin_triangles(skin)
    has_area = skin.faces is not None and skin.faces.shape[1] == 3
    if not count:
        return np.zeros((0, faces.shape[1]))
    face, u, v = spread(face_measures(skin), count, key, triangles=has_area)
    return np.column_stack([face, u, v * has_area])


def nearest_bindings(skin: Skin, roots: Array) -> Array:
    """(face, u, v) for the point of the mesh that is nearest to each root."""
    usable = np.flatnonzero(face_measures(skin))
    corners, bindings = corners_of(skin)[usable], np.zeros((len(roots), 3))
    centers = corners.mean(axis=1)
    radii = np.linalg.norm(corners - centers[:, None], axis=2).max(axis=1)
    for group in compact_groups(roots, _ROOTS_AT_ONCE):
        # A face can be nearest only if its bounding ball is nearer than every face's centre.
        middle = roots[group].mean(axis=0)
        group_radius = np.linalg.norm(roots[group] - middle, axis=1).max()
        apart = np.linalg.norm(centers - middle, axis=1)
        near = np.flatnonzero(apart - radii <= apart.min() + 2 * group_radius)
        apart = np.linalg.norm(centers[near] - roots[group, None], axis=2)
        root, face = np.nonzero(apart - radii[near] <= apart.min(axis=1, keepdims=True))
        uv, distances = _nearest_points(corners[near[face]], roots[group[root]])
        order = np.lexsort((distances, root))
        best = order[np.searchsorted(root[order], np.arange(len(group)))]
        bindings[group] = np.column_stack([usable[near[face[best]]], uv[best]])
    return bindings


def _nearest_points(corners: Array, points: Array) -> tuple[Array, Array]:
    """The (u, v) of each triangle's nearest point to its own of `points`, and the distance."""
    sides, offsets = corners[:, 1:] - corners[:, :1], points - corners[:, 0]
    inside = (np.linalg.pinv(sides.transpose(0, 2, 1)) @ offsets[..., None])[..., 0].clip(0)
    options = [inside / np.maximum(inside.sum(axis=1, keepdims=True), 1)]
    for start, step in np.array([((0, 0), (1, 0)), ((0, 0), (0, 1)), ((1, 0), (-1, 1))]):
        edge, offset = step @ sides, offsets - start @ sides
        fraction = (offset * edge).sum(axis=1) / np.maximum((edge * edge).sum(axis=1), 1e-60)
        options.append(start + fraction.clip(0, 1)[:, None] * step)
    uv = np.stack(options, axis=1)
    distances = np.linalg.norm(uv @ sides - offsets[:, None], axis=2)
    return uv[np.arange(len(points)), distances.argmin(axis=1)], distances.min(axis=1)


def frames_at(skin: Skin, bindings: Array) -> tuple[Array, Array]:
    """Each bound point, and its face's axes as rows."""
    corners = corners_of(skin)[bindings[:, 0].astype(np.int64)]
    uv = np.array(bindings[:, 1:], np.float32, order="C")
    frames = np.empty((len(corners), 4, 3), np.float32)
    rows = np.ascontiguousarray(corners, np.float32).view(VEC)[..., 0]
    find_frames(rows, uv, skin.vertices.shape[1], frames.view(VEC)[..., 0])
    return frames[:, 0].astype(np.float64), frames[:, 1:].astype(np.float64)
