"""Where a segment of a blade first meets a collider.

A deflector is a shell, with a patch's gap on either side of it. Pushers and tiles are solid.
"""

from typing import NamedTuple

from tuftfx.systems.deflectors.mesh import node_after
from tuftfx.systems.deflectors.shapes import (
    NEVER,
    Crossing,
    Span,
    ball_span,
    box_span,
    no_crossing,
    overlap,
    slab_span,
)
from tuftfx.systems.deflectors.table import (
    BOX,
    CYLINDER,
    INFINITE_PLANE,
    MESH,
    PLANE,
    SPHERE,
    TILES,
    TUBE,
    Geometry,
)
from tuftfx.systems.deflectors.tiles import grid_corner, is_solid
from tuftfx.systems.grass.collision.colliders import PUSHER, may_touch
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import Vec, floor, maximum, minimum
from tuftfx.systems.kernels.types import Record, f64, i64, index
from tuftfx.systems.math.pose import read_pose, rotate_back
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

_THIN = 1e-7
_ENDLESS = 1e30


class Segment(NamedTuple):
    """A segment in a collider's turned frame, in world units."""

    start: Vec
    step: Vec
    gap: float


@equation
def _first_inside(span: Span, half: Vec) -> Crossing:
    """Where a stick is first inside a solid, whose unit shape was scaled by `half`."""
    if maximum(span.enter, 0.0) <= minimum(span.leave, 1.0):
        return Crossing(maximum(span.enter, 0.0), span.enter_normal / half)
    return no_crossing()


@equation
def _solid_span(kind: int, stick: Segment, half: Vec) -> Span:
    start, step = stick.start / half, stick.step / half
    if kind == BOX or kind == PLANE or kind == INFINITE_PLANE:
        return box_span(start, step)
    axes = Vec(1.0, 1.0, 1.0 if kind == SPHERE or kind == PUSHER else 0.0)
    round_part = ball_span(start * axes, step * axes)
    return overlap(round_part, slab_span(start, step, Vec(0.0, 0.0, 1.0)))


@equation
def _meet_convex(kind: int, stick: Segment, size: Vec) -> Crossing:
    """A shell is what lies inside the swollen shape and outside the shrunken one."""
    half, thin = absolute(size), _THIN * largest_axis(stick.step)
    if kind == PLANE or kind == INFINITE_PLANE:
        half = Vec(half.x, thin, half.z) if kind == PLANE else Vec(_ENDLESS, thin, _ENDLESS)
    outer = _solid_span(kind, stick, half + stick.gap)
    found = _first_inside(outer, half + stick.gap)
    hollow = half - (stick.gap + thin)
    if kind == TUBE:
        hollow = Vec(hollow.x, hollow.y, _ENDLESS)
    is_hollow = kind == SPHERE or kind == BOX or kind == TUBE or kind == CYLINDER
    if found.share < NEVER and is_hollow and minimum(minimum(hollow.x, hollow.y), hollow.z) > 0.0:
        inner = _solid_span(kind, stick, hollow)
        if inner.enter <= found.share <= inner.leave:
            if inner.leave >= minimum(outer.leave, 1.0):
                return no_crossing()
            return Crossing(inner.leave, -inner.leave_normal / hollow)
    return found


@equation
def _box_around(stick: Segment, a: Vec, b: Vec) -> Span:
    half = absolute(a - b) * 0.5 + (stick.gap + _THIN * largest_axis(stick.step))
    return box_span((stick.start - (a + b) * 0.5) / half, stick.step / half)


@equation
def _between(stick: Segment, axis: Vec, a: Vec, b: Vec, c: Vec) -> Span:
    """Where a stick is level with a triangle and its gap, as measured along a unit axis."""
    at_a, at_b, at_c = dot(a, axis), dot(b, axis), dot(c, axis)
    low, high = minimum(minimum(at_a, at_b), at_c), maximum(maximum(at_a, at_b), at_c)
    half = 0.5 * (high - low) + stick.gap + _THIN * largest_axis(stick.step)
    span = slab_span((stick.start - axis * (0.5 * (low + high))) / half, stick.step / half, axis)
    outward = axis * (-1.0 if dot(stick.step, axis) > 0.0 else 1.0)
    return Span(span.enter, outward, span.leave, -outward)


@equation
def _meet_face(stick: Segment, a: Vec, b: Vec, c: Vec) -> Crossing:
    normal = normalized(cross(b - a, c - a), a * 0.0)
    span = _box_around(stick, minimum(minimum(a, b), c), maximum(maximum(a, b), c))
    for nth in range(4):
        edge = b - a if nth == 0 else c - b if nth == 1 else a - c
        axis = normal if nth == 3 else normalized(cross(edge, normal), normal)
        span = overlap(span, _between(stick, axis, a, b, c))
    return _first_inside(span, a * 0.0 + 1.0)


@equation
def _meet_mesh(geometry: Geometry, tree: Record, stick: Segment, scale: Vec) -> Crossing:
    found, node, end = no_crossing(), 1, stick.start + stick.step
    low, high = minimum(stick.start, end) - stick.gap, maximum(stick.start, end) + stick.gap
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
                crossing = _meet_face(stick, a * scale, b * scale, c * scale)
                found = crossing if crossing.share < found.share else found
        node = node_after(node)
    return found


@equation
def _meet_tiles(geometry: Geometry, grid: Record, stick: Segment, size: Vec) -> Crossing:
    found, half = no_crossing(), absolute(size) * 0.5 + stick.gap
    half = Vec(half.x, half.y, _ENDLESS)
    start, end = stick.start / size, (stick.start + stick.step) / size
    margin = absolute(stick.gap / size)
    low = minimum(start, end) - margin - grid_corner(grid)
    high = maximum(start, end) + margin - grid_corner(grid)
    left, top = i64(clamp(low.x, 0.0, grid.width)), i64(clamp(low.y, 0.0, grid.height))
    for row in range(top, i64(clamp(floor(high.y) + 1.0, 0.0, grid.height))):
        for column in range(left, i64(clamp(floor(high.x) + 1.0, 0.0, grid.width))):
            if is_solid(geometry.cells, grid, column, row):
                centre = (grid_corner(grid) + Vec(column + 0.5, row + 0.5, 0.0)) * size
                span = box_span((stick.start - centre) / half, stick.step / half)
                crossing = _first_inside(span, half)
                found = crossing if crossing.share < found.share else found
    return found


@routine
def meet(geometry: Geometry, it: Record, start: Vec, end: Vec, gap: float) -> Crossing:
    """Where a segment first comes within `gap` of a collider. The normal is in its turned frame."""
    pose = read_pose(it.pose)
    offset = rotate_back(pose, to_float64(start) - pose.position)
    stick, size = (
        Segment(to_float64(offset), to_float64(rotate_back(pose, end - start)), f64(gap)),
        pose.scale,
    )
    if it.kind == MESH:
        return _meet_mesh(geometry, it.tree, stick, to_float64(size))
    if it.kind == TILES:
        return _meet_tiles(geometry, it.grid, stick, to_float64(size))
    return _meet_convex(it.kind, stick, to_float64(size))


@equation
def blocks(geometry: Geometry, it: Record, start: Vec, along: Vec, span: float, gap: float) -> bool:
    """Whether it is within `gap` of a segment that runs `span` along a unit vector."""
    if it.kind == PUSHER:
        offset, reach = read_vec(it.pose.position) - start, it.pose.scale.x + gap
        apart = offset - along * clamp(dot(offset, along), 0.0, span)
        return bool(dot(apart, apart) < reach * reach)
    end = start + along * span
    near = may_touch(it, minimum(start, end), maximum(start, end), gap)
    return near and meet(geometry, it, start, end, gap).share < NEVER
