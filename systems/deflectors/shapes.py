"""Segment tests against planes, spheres, boxes and cylinders, and the parts that all tests share.

Each shape has two queries, both in float64. A `cross_` query finds where a particle first crosses
its surface: one that starts exactly on it goes whichever way it is heading. An `intersect_` query
finds where a blade first comes within its gap of the shape.
"""

import math
from typing import NamedTuple

from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Record
from tuftfx.systems.math.vectors import absolute, dot, largest_axis

NEVER = math.inf
THIN = 1e-7
"""The half thickness that a blade finds in a flat surface, as a fraction of its segment's size."""

HUGE_HALF = 1e30
"""The half size that a blade query gives a box, along an axis on which it has no end."""

_RIM = 1 + 1e-6  # planes that meet at their edges have poses rounded to float32


class ParticleRay(NamedTuple):
    """A particle's path in a unit shape's space: `start + t * step`, for 0 < t <= `max_t`."""

    start: Vec
    step: Vec
    max_t: float


class BladeSegment(NamedTuple):
    """A segment of a blade, `start + t * step` for 0 <= t <= 1, which must keep `gap` clear.

    It is in a collider's rotated frame, but in world units, so that the gap is the same on every
    axis. The unit shape is to be multiplied by `scale`.
    """

    start: Vec
    step: Vec
    gap: float
    scale: Vec


class Crossing(NamedTuple):
    """A query's result: the segment first hits at `start + t * step`, or `t` is NEVER.

    `normal` faces the side that the segment came from, and may have any length.
    """

    t: float
    normal: Vec


class Span(NamedTuple):
    """The values of t between which a line is inside a convex solid, and its normals there."""

    enter: float
    enter_normal: Vec
    leave: float
    leave_normal: Vec


@equation
def no_crossing() -> Crossing:
    return Crossing(NEVER, Vec(NEVER, 0.0, 0.0))


@equation
def _always_or_never(inside: bool, normal: Vec) -> Span:
    return Span(-NEVER, normal, NEVER, normal) if inside else Span(NEVER, normal, -NEVER, normal)


@equation
def slab_span(start: Vec, step: Vec, axis: Vec) -> Span:
    """Where a line is within 1 of the origin, as measured along one unit axis."""
    at, speed = dot(start, axis), dot(step, axis)
    forward = axis * step
    if speed == 0.0:
        return _always_or_never(abs(at) <= 1.0, forward)
    side = 1.0 if speed > 0.0 else -1.0
    return Span((-side - at) / speed, -forward, (side - at) / speed, forward)


@equation
def ball_span(start: Vec, step: Vec) -> Span:
    """Where a line is inside the unit sphere."""
    a, b, c = dot(step, step), dot(start, step), dot(start, start) - 1.0
    nearest = start - step * (b / a)
    depth = 1.0 - dot(nearest, nearest)  # this form of the discriminant holds up from afar
    if not depth > 0.0:
        return _always_or_never(a == 0.0 and c < 0.0, start)
    larger = -(b + math.copysign(math.sqrt(a * depth), b))
    enter, leave = larger / a, c / larger
    if enter > leave:
        enter, leave = leave, enter
    return Span(enter, start + step * enter, leave, start + step * leave)


@equation
def overlap(a: Span, b: Span) -> Span:
    """The span of the solid that two solids have in common."""
    enters, leaves = a if a.enter > b.enter else b, a if a.leave < b.leave else b
    return Span(enters.enter, enters.enter_normal, leaves.leave, leaves.leave_normal)


@equation
def box_span(start: Vec, step: Vec) -> Span:
    """Where a line is within 1 of the origin on every axis."""
    x, y = slab_span(start, step, Vec(1.0, 0.0, 0.0)), slab_span(start, step, Vec(0.0, 1.0, 0.0))
    return overlap(overlap(x, y), slab_span(start, step, Vec(0.0, 0.0, 1.0)))


@equation
def cross_shell(span: Span, max_t: float) -> Crossing:
    """Where a ray first crosses the surface of a convex solid, from outside or from inside."""
    if span.enter <= span.leave:
        if 0.0 < span.enter <= max_t:
            return Crossing(span.enter, span.enter_normal)
        if span.enter <= 0.0 < span.leave <= max_t:
            return Crossing(span.leave, -span.leave_normal)
    return no_crossing()


@equation
def cross_plane(geometry: Geometry, shape: Record, ray: ParticleRay) -> Crossing:
    """The particle query of the plane y = 0: all of it, or the square within 1 of the origin."""
    t = -ray.start.y / ray.step.y
    if not 0.0 < t <= ray.max_t:
        return no_crossing()
    point = ray.start + ray.step * t
    if not shape.traits.is_infinite and (abs(point.x) > _RIM or abs(point.z) > _RIM):
        return no_crossing()
    return Crossing(t, Vec(0.0, ray.start.y, 0.0))


@equation
def cross_sphere(geometry: Geometry, shape: Record, ray: ParticleRay) -> Crossing:
    return cross_shell(ball_span(ray.start, ray.step), ray.max_t)


@equation
def cross_box(geometry: Geometry, shape: Record, ray: ParticleRay) -> Crossing:
    return cross_shell(box_span(ray.start, ray.step), ray.max_t)


@equation
def cross_cylinder(geometry: Geometry, shape: Record, ray: ParticleRay) -> Crossing:
    """The particle query of a cylinder about Z, with caps or open."""
    (start, step, max_t), flat = ray, Vec(1.0, 1.0, 0.0)
    wall, ends = ball_span(start * flat, step * flat), slab_span(start, step, Vec(0.0, 0.0, 1.0))
    if not shape.traits.is_open:
        return cross_shell(overlap(wall, ends), max_t)
    if wall.enter < wall.leave:
        if 0.0 < wall.enter <= max_t and ends.enter <= wall.enter <= ends.leave:
            return Crossing(wall.enter, wall.enter_normal)
        if 0.0 < wall.leave <= max_t and ends.enter <= wall.leave <= ends.leave:
            return Crossing(wall.leave, -wall.leave_normal)
    return no_crossing()


@equation
def round_mask(traits: Record) -> Vec:
    """1 on each axis in which a round shape is round, and 0 on any other."""
    return Vec(1.0, 1.0, 1.0 if traits.round_axes == 3 else 0.0)


@equation
def first_inside(span: Span, half: Vec) -> Crossing:
    """Where a blade's segment is first inside a solid, whose unit shape was scaled by `half`."""
    if maximum(span.enter, 0.0) <= minimum(span.leave, 1.0):
        return Crossing(maximum(span.enter, 0.0), span.enter_normal / half)
    return no_crossing()


@equation
def _solid_span(traits: Record, segment: BladeSegment, half: Vec) -> Span:
    start, step = segment.start / half, segment.step / half
    if not traits.round_axes:
        return box_span(start, step)
    axes = round_mask(traits)
    round_part = ball_span(start * axes, step * axes)
    return overlap(round_part, slab_span(start, step, Vec(0.0, 0.0, 1.0)))


@equation
def intersect_convex(geometry: Geometry, shape: Record, segment: BladeSegment) -> Crossing:
    """The blade query of planes, boxes, spheres and cylinders, which their traits tell apart.

    A shell is what lies inside the shape grown by the gap, and outside the shape shrunk by it.
    """
    traits, half, thin = shape.traits, absolute(segment.scale), THIN * largest_axis(segment.step)
    if traits.is_flat:
        half = Vec(HUGE_HALF, thin, HUGE_HALF) if traits.is_infinite else Vec(half.x, thin, half.z)
    outer = _solid_span(traits, segment, half + segment.gap)
    found = first_inside(outer, half + segment.gap)
    hollow = half - (segment.gap + thin)
    if traits.is_open:
        hollow = Vec(hollow.x, hollow.y, HUGE_HALF)
    is_hollow = not (traits.is_flat or traits.is_solid)
    if found.t < NEVER and is_hollow and minimum(minimum(hollow.x, hollow.y), hollow.z) > 0.0:
        inner = _solid_span(traits, segment, hollow)
        if inner.enter <= found.t <= inner.leave:
            if inner.leave >= minimum(outer.leave, 1.0):
                return no_crossing()
            return Crossing(inner.leave, -inner.leave_normal / hollow)
    return found
