"""Picks a point on any shape, and registers the shapes that have a formula for that.

A new formula takes the next kind, a branch in `sample_shape`, and a registration below.
"""

import math
from typing import Any

import numpy as np

from tuftfx.components import shapes
from tuftfx.components.base.arcs import arc_of
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, Record, f32
from tuftfx.systems.math.random import direction_at, radius_enclosing, random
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
def sample_shape(
    elements: Elements, shape: Record, key: int, dims: int, nth: int, shot_size: int
) -> tuple[Vec, Vec]:
    """A random point on a shape, in the local frame, and the unit normal there.

    It is for birth `nth` of some shots. It is not for POINTS, whose choice depends on more.
    """
    if shape.kind == CELLS or shape.kind == TRIANGLES:
        return sample_elements(elements, shape, key)
    if POINT <= shape.kind <= DISC:
        return _sample_round(shape, key, dims, nth, shot_size)
    raise NotImplementedError("sample_shape has no branch for this kind of shape")


@equation
def _sample_round(shape: Record, key: int, dims: int, nth: int, shot_size: int) -> tuple[Vec, Vec]:
    round_axes = dims if shape.kind == POINT or shape.kind == BALL else 2
    along_arc = random(key, NORMAL_SALT)
    if shape.even and shot_size > 1:  # it takes both ends of an arc, unless they are one place
        gaps = shot_size if abs(shape.arc_sweep) == 360.0 else shot_size - 1
        along_arc = f32(nth % shot_size) / f32(gaps)
    bearing = shape.arc_start + along_arc * shape.arc_sweep
    outward = direction_at(bearing, key, NORMAL_SALT + 1, round_axes)
    radius = shape.radius
    if not shape.hollow:
        enclosed = shape.inner + (1.0 - shape.inner) * random(key, PLACE_SALT)
        axes = 3 if shape.projected else round_axes
        radius *= enclosed if shape.by_radius else radius_enclosing(enclosed, axes)
    if shape.projected:
        depth = random(key, NORMAL_SALT + 1)
        radius *= math.sqrt(1.0 - depth * depth)
    along = Vec(0.0, 0.0, shape.half_length * (2.0 * random(key, PLACE_SALT + 1) - 1.0))
    faces_forward = shape.kind == DISC and dims == 3
    return outward * radius + along, Vec(0.0, 0.0, 1.0) if faces_forward else outward


def _around_z(rows: ShapeRows, radius: Array, along_arc: Array, z: Array) -> Array:
    angle = 2 * np.pi * (rows.arc_start / 360 + along_arc * (rows.arc_sweep / 360))
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), z])


def _roots_on_round(rows: ShapeRows, samples: ElementSamples, dims: int) -> Roots:
    """Roots over a disc, over the skin of a ball, or along a circle."""
    _, u, v = samples
    if rows.kind == DISC:
        enclosed = rows.inner + (1 - rows.inner) * u
        points = _around_z(rows, enclosed if rows.by_radius else np.sqrt(enclosed), v, 0 * u)
        return points * rows.radius, np.zeros_like(points)
    z, turns = (2 * u - 1, v) if rows.kind == BALL and dims == 3 else (0 * u, u)
    points = _around_z(rows, np.sqrt(1 - z * z), turns, z)
    return points * rows.radius, unit_vectors(points)


def _round(kind: int, shape: Any, axes: int, *, hollow: bool = False) -> ShapeRows:
    """The rows of a shape that is round, and uniform in so many `axes`."""
    inner_radius, (start, sweep) = getattr(shape, "inner_radius", 0), arc_of(shape)
    return ShapeRows(
        kind, shape.radius, hollow=hollow, arc_start=start, arc_sweep=sweep,
        inner=inner_radius and (inner_radius / shape.radius) ** axes,
        even=getattr(shape, "even", False),
    )  # fmt: skip


@register_shape(shapes.PointShape, roots=None)
def _point(shape: shapes.PointShape, dims: int) -> ShapeRows:
    return ShapeRows(POINT, hollow=True)


@register_shape(shapes.DiscShape, roots=_roots_on_round, flat=True)
def _disc(shape: shapes.DiscShape, dims: int) -> ShapeRows:
    by_radius = shape.uniform == "radius"
    return _round(DISC, shape, 1 if by_radius else 2)._replace(by_radius=by_radius)


@register_shape(shapes.CircleShape, roots=_roots_on_round, flat=True)
def _circle(shape: shapes.CircleShape, dims: int) -> ShapeRows:
    return _round(CYLINDER, shape, 2, hollow=True)


@register_shape(shapes.CylinderShape, roots=None)
def _cylinder(shape: shapes.CylinderShape, dims: int) -> ShapeRows:
    rows = _round(CYLINDER, shape, 2, hollow=shape.hollow)
    return rows._replace(half_length=shape.length / 2 * (dims == 3))


@register_shape(shapes.SphereShape, roots=_roots_on_round)
def _sphere(shape: shapes.SphereShape, dims: int) -> ShapeRows:
    by_radius, projected = shape.uniform == "radius", shape.projected and dims == 2
    rows = _round(BALL, shape, 1 if by_radius else 3 if projected else dims, hollow=shape.hollow)
    return rows._replace(by_radius=by_radius, projected=projected)
