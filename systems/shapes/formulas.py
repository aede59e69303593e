"""Picks a point on any shape, and registers the shapes that have a formula for that.

A new formula takes the next kind, a branch in `sample_shape`, and a registration below.
"""

import numpy as np

from tuftfx.components import shapes
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, Record
from tuftfx.systems.math.random import random, random_direction, random_radius
from tuftfx.systems.math.vectors import unit_vectors
from tuftfx.systems.shapes.elements import (
    CELLS,
    NORMAL_SALT,
    PLACE_SALT,
    TRIANGLES,
    Elements,
    sample_elements,
)
from tuftfx.systems.shapes.registry import ElementSamples, Roots, ShapeRows, register_shape

POINT, BALL, CYLINDER, DISC = range(4)
"""The kinds that have a formula. POINT is 0, so that a zeroed source is a point."""


@equation
def sample_shape(elements: Elements, shape: Record, key: int, dims: int) -> tuple[Vec, Vec]:
    """A random point on a shape, in the local frame, and the unit normal there.

    It is not for POINTS, whose choice also depends on the spawn request.
    """
    if shape.kind == CELLS or shape.kind == TRIANGLES:
        return sample_elements(elements, shape, key)
    if POINT <= shape.kind <= DISC:
        return _sample_round(shape, key, dims)
    raise NotImplementedError("sample_shape has no branch for this kind of shape")


@equation
def _sample_round(shape: Record, key: int, dims: int) -> tuple[Vec, Vec]:
    round_axes = dims if shape.kind == POINT or shape.kind == BALL else 2
    outward = random_direction(key, NORMAL_SALT, round_axes)
    radius = shape.radius
    if not shape.hollow:
        radius *= random_radius(key, PLACE_SALT, round_axes)
    along = Vec(0.0, 0.0, shape.half_length * (2.0 * random(key, PLACE_SALT + 1) - 1.0))
    faces_forward = shape.kind == DISC and dims == 3
    return outward * radius + along, Vec(0.0, 0.0, 1.0) if faces_forward else outward


def _around_z(radius: Array, turns: Array, z: Array) -> Array:
    angle = 2 * np.pi * turns
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), z])


def _roots_on_round(rows: ShapeRows, samples: ElementSamples, dims: int) -> Roots:
    """Roots over a disc, over the skin of a ball, or along a circle."""
    _, u, v = samples
    if rows.kind == DISC:
        points = _around_z(np.sqrt(u), v, 0 * u)
        return points * rows.radius, np.zeros_like(points)
    z, turns = (2 * u - 1, v) if rows.kind == BALL and dims == 3 else (0 * u, u)
    points = _around_z(np.sqrt(1 - z * z), turns, z)
    return points * rows.radius, unit_vectors(points)


@register_shape(shapes.PointShape, roots=None)
def _point(shape: shapes.PointShape, dims: int) -> ShapeRows:
    return ShapeRows(POINT, hollow=True)


@register_shape(shapes.DiscShape, roots=_roots_on_round, flat=True)
def _disc(shape: shapes.DiscShape, dims: int) -> ShapeRows:
    return ShapeRows(DISC, shape.radius)


@register_shape(shapes.CircleShape, roots=_roots_on_round, flat=True)
def _circle(shape: shapes.CircleShape, dims: int) -> ShapeRows:
    return ShapeRows(CYLINDER, shape.radius, hollow=True)


@register_shape(shapes.CylinderShape, roots=None)
def _cylinder(shape: shapes.CylinderShape, dims: int) -> ShapeRows:
    return ShapeRows(CYLINDER, shape.radius, shape.length / 2 * (dims == 3), shape.hollow)


@register_shape(shapes.SphereShape, roots=_roots_on_round)
def _sphere(shape: shapes.SphereShape, dims: int) -> ShapeRows:
    return ShapeRows(BALL, shape.radius, hollow=shape.hollow)
