"""Segment tests against a mesh, for particles and for blades. Both walk its tree of triangles."""

from tuftfx.systems.deflectors import shapes
from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.deflectors.shapes import BladeSegment, Crossing, ParticleRay, Span, no_crossing
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Record, index
from tuftfx.systems.math.vectors import (
    absolute,
    box_gap,
    clamp,
    cross,
    dot,
    largest_axis,
    normalized,
    read_vec,
    to_float64,
)

_SEAM = 1e-9  # faces overlap by this fraction, which is far above float64's rounding
_HUGE = 1e150


@equation
def _ray_hits_node(node: Record, start: Vec, inverse_step: Vec, max_t: float) -> bool:
    a, b = (read_vec(node.low) - start) * inverse_step, (read_vec(node.high) - start) * inverse_step
    near, far = minimum(a, b), maximum(a, b)
    enter = maximum(maximum(near.x, near.y), maximum(near.z, 0.0))
    return enter <= minimum(minimum(far.x, far.y), minimum(far.z, max_t))


@equation
def _cross_face(face: Record, start: Vec, step: Vec, max_t: float) -> Crossing:
    a = to_float64(read_vec(face.a))
    ab, ac, offset = read_vec(face.b) - a, read_vec(face.c) - a, start - a
    normal = cross(ab, ac)
    height, descent = dot(offset, normal), -dot(step, normal)
    t = height / descent
    if not 0.0 < t <= max_t:  # a face with no area gives NaN, and ends here too
        return no_crossing()
    point = offset + step * t
    area = dot(normal, normal)
    u, v = dot(cross(point, ac), normal) / area, dot(cross(ab, point), normal) / area
    if u >= -_SEAM and v >= -_SEAM and u + v <= 1.0 + _SEAM:
        return Crossing(t, normal * height)
    return no_crossing()


@equation
def node_after(node: int) -> int:
    """The next to visit once a node's subtree is finished, or 0 at the end."""
    while node & 1:
        node >>= 1
    return node + (node > 0)


@equation
def cross_mesh(geometry: Geometry, shape: Record, ray: ParticleRay) -> Crossing:
    """The particle query of a mesh."""
    (start, step, max_t), tree = ray, shape.tree
    found, inverse_step, node = no_crossing(), clamp(1.0 / step, -_HUGE, _HUGE), 1
    while node:
        bounds = geometry.nodes[index(tree.first_node + node)]
        if _ray_hits_node(bounds, start, inverse_step, max_t):
            if node < tree.leaves:
                node *= 2
                continue
            first = tree.first_face + (node - tree.leaves) * tree.leaf_size
            for face in range(first, first + tree.leaf_size):
                crossing = _cross_face(geometry.faces[index(face)], start, step, max_t)
                if crossing.t < found.t:
                    found, max_t = crossing, crossing.t
        node = node_after(node)
    return found


@equation
def _bounds_span(segment: BladeSegment, a: Vec, b: Vec) -> Span:
    half = absolute(a - b) * 0.5 + (segment.gap + shapes.THIN * largest_axis(segment.step))
    return shapes.box_span((segment.start - (a + b) * 0.5) / half, segment.step / half)


@equation
def _axis_span(segment: BladeSegment, axis: Vec, a: Vec, b: Vec, c: Vec) -> Span:
    """Where a segment is level with a triangle and its gap, as measured along a unit axis."""
    at_a, at_b, at_c = dot(a, axis), dot(b, axis), dot(c, axis)
    low, high = minimum(minimum(at_a, at_b), at_c), maximum(maximum(at_a, at_b), at_c)
    half = 0.5 * (high - low) + segment.gap + shapes.THIN * largest_axis(segment.step)
    start = segment.start - axis * (0.5 * (low + high))
    span = shapes.slab_span(start / half, segment.step / half, axis)
    outward = axis * (-1.0 if dot(segment.step, axis) > 0.0 else 1.0)
    return Span(span.enter, outward, span.leave, -outward)


@equation
def _intersect_face(segment: BladeSegment, a: Vec, b: Vec, c: Vec) -> Crossing:
    """A triangle with its gap is the overlap of its box, and slabs along its normal and edges."""
    normal = normalized(cross(b - a, c - a), a * 0.0)
    span = _bounds_span(segment, minimum(minimum(a, b), c), maximum(maximum(a, b), c))
    for nth in range(4):
        edge = b - a if nth == 0 else c - b if nth == 1 else a - c
        axis = normal if nth == 3 else normalized(cross(edge, normal), normal)
        span = shapes.overlap(span, _axis_span(segment, axis, a, b, c))
    return shapes.first_inside(span, a * 0.0 + 1.0)


@equation
def intersect_mesh(geometry: Geometry, shape: Record, segment: BladeSegment) -> Crossing:
    """The blade query of a mesh."""
    tree, scale = shape.tree, segment.scale
    found, node, end = no_crossing(), 1, segment.start + segment.step
    low, high = minimum(segment.start, end) - segment.gap, maximum(segment.start, end) + segment.gap
    low, high = minimum(low / scale, high / scale), maximum(low / scale, high / scale)
    while node:
        bounds = geometry.nodes[index(tree.first_node + node)]
        if box_gap(low, high, read_vec(bounds.low), read_vec(bounds.high)) <= 0.0:
            if node < tree.leaves:
                node *= 2
                continue
            first = tree.first_face + (node - tree.leaves) * tree.leaf_size
            for nth in range(tree.leaf_size):
                face = geometry.faces[index(first + nth)]
                a, b, c = read_vec(face.a), read_vec(face.b), read_vec(face.c)
                crossing = _intersect_face(segment, a * scale, b * scale, c * scale)
                found = crossing if crossing.t < found.t else found
        node = node_after(node)
    return found
