"""Picking a point on a shape.

Round shapes have formulas. Every other shape is a list of *elements*, each a corner and up to
three edges, picked in proportion to its length, area or volume.
"""

from typing import Annotated, TypeAlias

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f64, index
from tuftfx.systems.math.random import random, random_direction, random_radius, salt
from tuftfx.systems.math.vectors import (
    VEC,
    cross,
    dot,
    normalized,
    perpendicular,
    read_vec,
    sin_cos,
)
from tuftfx.systems.storage.heap import record_type

POINT, BALL, CYLINDER, DISC, CELLS, TRIANGLES, POINTS = range(7)

ELEMENT = record_type(
    # For POINTS, `a` leads back to where the point was when the step began, `moved` is extra
    # travel in this step, and `total` adds up the travel.
    corner=VEC, a=VEC, b=VEC, c=VEC, normal=VEC, moved="f4", total="f8",
)  # fmt: skip
Elements: TypeAlias = Annotated[Array, ArrayType(ELEMENT)]

_ELEMENT, _PLACE, _NORMAL = salt("element"), salt("place"), salt("normal")


@equation
def element_at(elements: Elements, shape: Record, share: float) -> int:
    """The element that lies `share` of the way through the shape's running total."""
    low = int(shape.elements.first)
    high = low + shape.elements.count - 1
    wanted = share * elements[index(high)].total
    while low < high:
        middle = (low + high) >> 1
        if elements[index(middle)].total > wanted:
            high = middle
        else:
            low = middle + 1
    return low


@equation
def sample_shape(elements: Elements, shape: Record, key: int, dims: int) -> tuple[Vec, Vec]:
    """A point in the local frame, and the unit normal there. Not for POINTS."""
    if shape.kind == CELLS or shape.kind == TRIANGLES:
        return _sample_elements(elements, shape, key, dims)
    round_axes = dims if shape.kind == POINT or shape.kind == BALL else 2
    outward = random_direction(key, _NORMAL, round_axes)
    radius = shape.radius
    if not shape.hollow:
        radius *= random_radius(key, _PLACE, round_axes)
    along = Vec(0.0, 0.0, shape.half_length * (2.0 * random(key, _PLACE + 1) - 1.0))
    faces_forward = shape.kind == DISC and dims == 3
    return outward * radius + along, Vec(0.0, 0.0, 1.0) if faces_forward else outward


@equation
def _sample_elements(elements: Elements, shape: Record, key: int, dims: int) -> tuple[Vec, Vec]:
    share = f64(random(key, _ELEMENT)) + random(key, _ELEMENT + 1) * (1.0 / 16777216.0)
    element = elements[index(element_at(elements, shape, share))]
    u, v, w = random(key, _PLACE), random(key, _PLACE + 1), random(key, _PLACE + 2)
    if shape.kind == TRIANGLES and u + v > 1.0:
        u, v = 1.0 - u, 1.0 - v
    a, normal = read_vec(element.a), read_vec(element.normal)
    point = read_vec(element.corner) + a * u + read_vec(element.b) * v + read_vec(element.c) * w
    if dot(normal, normal) > 0.0:
        return point, normal
    if shape.hollow:  # a line in space has a whole circle of normals
        along = normalized(a, Vec(0.0, 0.0, 1.0))
        side = perpendicular(along)
        sin, cos = sin_cos(random(key, _NORMAL) * 360.0)
        return point, side * cos + cross(along, side) * sin
    centre = read_vec(elements[index(shape.elements.first + shape.elements.count)].corner)
    return point, normalized(point - centre, Vec(1.0, 0.0, 0.0))
