"""Where a segment first crosses a unit shape, in float64.

The segment is `start + share * step`, for shares above 0 and up to `reach`. One that starts
exactly on a shell goes whichever way it is heading.
"""

import math
from typing import NamedTuple

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.math.vectors import dot

NEVER = math.inf
_RIM = 1 + 1e-6  # planes that meet at their edges have poses rounded to float32


class Crossing(NamedTuple):
    """`normal` faces the side that the segment came from, and may have any length."""

    share: float
    normal: Vec


class Span(NamedTuple):
    """The shares between which a line is inside a convex solid, and the outward normals there."""

    enter: float
    enter_normal: Vec
    leave: float
    leave_normal: Vec


@equation
def no_crossing() -> Crossing:
    return Crossing(NEVER, Vec(NEVER, 0.0, 0.0))


@equation
def cross_plane(start: Vec, step: Vec, reach: float, bounded: bool) -> Crossing:
    share = -start.y / step.y
    if not 0.0 < share <= reach:
        return no_crossing()
    point = start + step * share
    if bounded and (abs(point.x) > _RIM or abs(point.z) > _RIM):
        return no_crossing()
    return Crossing(share, Vec(0.0, start.y, 0.0))


@equation
def _always_or_never(inside: bool, normal: Vec) -> Span:
    return Span(-NEVER, normal, NEVER, normal) if inside else Span(NEVER, normal, -NEVER, normal)


@equation
def slab_span(start: Vec, step: Vec, axis: Vec) -> Span:
    """Within 1 of the origin along one axis."""
    at, speed = dot(start, axis), dot(step, axis)
    ahead = axis * step
    if speed == 0.0:
        return _always_or_never(abs(at) <= 1.0, ahead)
    far = 1.0 if speed > 0.0 else -1.0
    return Span((-far - at) / speed, -ahead, (far - at) / speed, ahead)


@equation
def ball_span(start: Vec, step: Vec) -> Span:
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
    enters, leaves = a if a.enter > b.enter else b, a if a.leave < b.leave else b
    return Span(enters.enter, enters.enter_normal, leaves.leave, leaves.leave_normal)


@equation
def box_span(start: Vec, step: Vec) -> Span:
    x, y = slab_span(start, step, Vec(1.0, 0.0, 0.0)), slab_span(start, step, Vec(0.0, 1.0, 0.0))
    return overlap(overlap(x, y), slab_span(start, step, Vec(0.0, 0.0, 1.0)))


@equation
def cross_shell(span: Span, reach: float) -> Crossing:
    """The skin of a convex solid, from outside or from inside."""
    if span.enter <= span.leave:
        if 0.0 < span.enter <= reach:
            return Crossing(span.enter, span.enter_normal)
        if span.enter <= 0.0 < span.leave <= reach:
            return Crossing(span.leave, -span.leave_normal)
    return no_crossing()


@equation
def cross_cylinder(start: Vec, step: Vec, reach: float, capped: bool) -> Crossing:
    flat = Vec(1.0, 1.0, 0.0)
    wall, ends = ball_span(start * flat, step * flat), slab_span(start, step, Vec(0.0, 0.0, 1.0))
    if capped:
        return cross_shell(overlap(wall, ends), reach)
    if wall.enter < wall.leave:
        if 0.0 < wall.enter <= reach and ends.enter <= wall.enter <= ends.leave:
            return Crossing(wall.enter, wall.enter_normal)
        if 0.0 < wall.leave <= reach and ends.enter <= wall.leave <= ends.leave:
            return Crossing(wall.leave, -wall.leave_normal)
    return no_crossing()
