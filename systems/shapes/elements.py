"""Builds and samples lists of elements, for the shapes that have no formula.

An element is a corner and up to three edges. It is picked in proportion to its weight, which is
its length, area or volume.
"""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f64, index
from tuftfx.systems.math.random import random, salt
from tuftfx.systems.math.vectors import (
    axes_of,
    cross,
    dot,
    normalized,
    perpendicular,
    read_vec,
    sin_cos,
)
from tuftfx.systems.shapes.registry import ELEMENT, ElementSamples, Roots, ShapeRows

Elements: TypeAlias = Annotated[Array, ArrayType(ELEMENT)]

CELLS, TRIANGLES, POINTS = -1, -2, -3
"""The kinds of element. A cell is a segment, a parallelogram or a box. Formulas count from 0."""

_ELEMENT_SALT, PLACE_SALT, NORMAL_SALT = salt("element"), salt("place"), salt("normal")


def element_rows(
    corners: Array | list[Array], a: ArrayLike = 0, b: ArrayLike = 0, c: ArrayLike = 0, *,
    weights: ArrayLike = 1, normal: ArrayLike = 0, center: ArrayLike = 0, kind: int = CELLS,
) -> ShapeRows:  # fmt: skip
    """An element at each corner. Edges, weights and normals are one for all, or one for each.

    Where `normal` is zero, the normal points away from `center`.
    """
    rows = np.zeros(len(corners) + 1, ELEMENT)
    for name, values in {"corner": corners, "a": a, "b": b, "c": c, "normal": normal}.items():
        axes_of(rows[name])[:-1] = values
    axes_of(rows["corner"])[-1] = center
    rows["total"][:-1] = np.cumsum(np.broadcast_to(weights, len(corners)))
    return ShapeRows(kind, elements=rows)


def roots_on_elements(rows: ShapeRows, samples: ElementSamples, dims: int) -> Roots:
    """Roots of grass on any shape of cells or triangles. `u` runs along a cell's longest edge."""
    element, u, v = samples
    corner, normals = (axes_of(rows.elements[name])[element] for name in ("corner", "normal"))
    edges = np.stack([axes_of(rows.elements[name])[element] for name in "abc"], axis=1)
    if rows.kind != TRIANGLES:
        by_length = np.argsort(-np.abs(edges).sum(axis=2), axis=1)[..., None]
        edges = np.take_along_axis(edges, by_length, axis=1)
    return corner + edges[:, 0] * u[:, None] + edges[:, 1] * v[:, None], normals


@equation
def has_no_points(shape: Record) -> bool:
    """Whether it is an empty set of points, on which nothing can be born."""
    return bool(shape.kind == POINTS and shape.elements.count == 0)


@equation
def total_weight(elements: Elements, shape: Record) -> float:
    return f64(elements[index(shape.elements.first + shape.elements.count - 1)].total)


@equation
def element_at(elements: Elements, shape: Record, fraction: float) -> int:
    """The row of the element that lies `fraction` of the way through the shape's total weight."""
    return element_past(elements, shape, fraction * total_weight(elements, shape))


@equation
def element_past(elements: Elements, shape: Record, weight: float) -> int:
    """The row of the first element whose running total is above `weight`, or else of the last."""
    low = int(shape.elements.first)
    high = low + shape.elements.count - 1
    while low < high:
        middle = (low + high) >> 1
        if elements[index(middle)].total > weight:
            high = middle
        else:
            low = middle + 1
    return low


@equation
def sample_elements(elements: Elements, shape: Record, key: int) -> tuple[Vec, Vec]:
    """A random point on a shape of cells or triangles, and the unit normal there."""
    # One random number has 24 bits, which is too coarse for a shape of millions of elements.
    fraction = f64(random(key, _ELEMENT_SALT)) + random(key, _ELEMENT_SALT + 1) * (1.0 / 16777216.0)
    element = elements[index(element_at(elements, shape, fraction))]
    u, v, w = random(key, PLACE_SALT), random(key, PLACE_SALT + 1), random(key, PLACE_SALT + 2)
    if shape.kind == TRIANGLES and u + v > 1.0:
        u, v = 1.0 - u, 1.0 - v
    a, normal = read_vec(element.a), read_vec(element.normal)
    point = read_vec(element.corner) + a * u + read_vec(element.b) * v + read_vec(element.c) * w
    if dot(normal, normal) > 0.0:
        return point, normal
    if shape.hollow:  # a line in space has a whole circle of normals
        along = normalized(a, Vec(0.0, 0.0, 1.0))
        side = perpendicular(along)
        sin, cos = sin_cos(random(key, NORMAL_SALT) * 360.0)
        return point, side * cos + cross(along, side) * sin
    center = read_vec(elements[index(shape.elements.first + shape.elements.count)].corner)
    return point, normalized(point - center, Vec(1.0, 0.0, 0.0))
