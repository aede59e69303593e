"""Spreads roots over a shape: at random, but without the clumps and gaps of pure chance."""

from typing import Any, NamedTuple

import numpy as np

from tuftfx.components import shapes
from tuftfx.components.tiles import TileShape
from tuftfx.systems.emission.shape_rows import rows_for
from tuftfx.systems.emission.shapes import TRIANGLES
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.random import derive_key, key_of, random
from tuftfx.systems.math.vectors import GOLDEN, axes_of, unit_vectors

_FLAT = (shapes.RectangleShape, shapes.DiscShape, shapes.CircleShape, shapes.MaskShape, TileShape)


def chances(key: int, ids: Any, use: str) -> Array:
    """A number from 0 to 1 for each blade."""
    return np.asarray(random(derive_key(key_of(key, use), ids), 0), np.float64)


class Spread(NamedTuple):
    """For each root, which element it is on, and two shares that place it there."""

    element: Array
    u: Array
    v: Array


def spread(weights: Array, count: int, key: int, *, triangles: bool) -> Spread:
    """One root in each equal share of the total weight, with the golden ratio across it."""
    ids, ends = np.arange(count), np.cumsum(weights)
    along = (ids + chances(key, ids, "along")) / max(count, 1) * ends[-1]
    element = np.minimum(
        np.searchsorted(ends, along, "right"), np.flatnonzero(ends < ends[-1]).size
    )
    u = 1 - (ends[element] - along) / weights[element]
    blur = (weights[element] / ends[-1] * count) ** -0.5  # about the distance between neighbours
    v = (ids * GOLDEN + chances(key, ids, "across") * np.minimum(blur, 1)) % 1
    if triangles:
        u, v = np.sqrt(u.clip(0)) * (1 - v), np.sqrt(u.clip(0)) * v
    return Spread(element, u, v)


def scatter(shape: shapes.Shape, count: int, key: int, dims: int) -> tuple[Array, Array]:
    """Roots, and the shape's normal at each. A line, or a flat shape in 3D, is laid level."""
    if not count:
        return np.zeros((0, 3)), np.zeros((0, 3))
    rows = rows_for(shape, dims)
    if len(rows.elements):
        elements = rows.elements[:-1]
        weights = np.diff(elements["total"], prepend=0)
        element, u, v = spread(weights, count, key, triangles=rows.kind == TRIANGLES)
        corner, normals = (axes_of(elements[name])[element] for name in ("corner", "normal"))
        edges = np.stack([axes_of(elements[name])[element] for name in "abc"], axis=1)
        longest = np.argsort(-np.abs(edges).sum(axis=2), axis=1)[..., None]
        if rows.kind != TRIANGLES:
            edges = np.take_along_axis(edges, longest, axis=1)
        points = corner + edges[:, 0] * u[:, None] + edges[:, 1] * v[:, None]
    else:
        points, normals = _round(shape, count, key, dims)
    if dims == 2 and isinstance(shape, shapes.LineShape):
        return points[:, (1, 0, 2)], np.zeros_like(normals)
    if dims == 3 and isinstance(shape, _FLAT):
        ahead = -1 if isinstance(shape, shapes.MaskShape) else 1  # so it reads upright from +Z
        return points[:, (0, 2, 1)] * (1, 1, ahead), normals[:, (0, 2, 1)]
    return points, normals


def _round(shape: Any, count: int, key: int, dims: int) -> tuple[Array, Array]:
    _, u, v = spread(np.ones(1), count, key, triangles=False)
    is_disc = isinstance(shape, shapes.DiscShape)
    is_globe = isinstance(shape, shapes.SphereShape) and dims == 3
    z = 2 * u - 1 if is_globe else 0 * u
    radius = np.sqrt(u if is_disc else 1 - z * z)
    turn = 2 * np.pi * (v if is_disc or is_globe else u)
    points = np.column_stack([radius * np.cos(turn), radius * np.sin(turn), z])
    return points * shape.radius, np.zeros_like(points) if is_disc else unit_vectors(points)
