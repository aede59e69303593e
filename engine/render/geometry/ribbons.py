"""Adds ribbons to the batches, as strips of triangles.

A ribbon runs along a *path*, which is one particle's recent positions, or a *strand*, which is an
emitter's particles in birth order. Neighbouring pieces share the two corners of their joint, so
there is no gap. `trails.py` says what becomes of a dead particle's.
"""

import math
from typing import NamedTuple

from tuftfx.render.geometry.batches import BatchWriter
from tuftfx.render.geometry.particle_inputs import DrawnParticle, ParticleDrawInputs, aspect_of
from tuftfx.render.geometry.primitives import Corner, add_triangle, screen_heading, tint
from tuftfx.render.geometry.trails import NEWER, NO_LINK, OLDER, steps_dead
from tuftfx.render.view import ScreenPoint, in_depth_range, project
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Record, f32, i64, index
from tuftfx.systems.math.vectors import clamp, lerp
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import Color, position_of, state_of
from tuftfx.systems.storage.mirrors import handedness
from tuftfx.systems.storage.paths import path_point
from tuftfx.systems.storage.pool import get, get_int, ticks_left, ticks_lived

_MAX_HOPS = 24
_MAX_MITRE = f32(2)


class _RibbonJoint(NamedTuple):
    """The two corners where a piece of a ribbon meets the next."""

    left: Corner
    right: Corner
    visible: bool


class _Nodes(NamedTuple):
    """The points that one ribbon runs through.

    On a path, which keeps `points` positions, a node is how many of them it lies behind the
    particle in `row`, from `head` up to `pieces`. The head is node 0 until the particle dies, and
    then falls `head_behind` steps behind. On a strand `points` is 0, and a node is a row.
    """

    inputs: ParticleDrawInputs
    row: int
    points: int
    pieces: int
    head: int
    head_behind: float
    step_fraction: float


@equation
def _next(nodes: _Nodes, node: int, side: int) -> int:
    """The neighbour of a node on its OLDER or NEWER side, or NO_LINK."""
    if not nodes.points:
        return i64(nodes.inputs.links[2 * node + side])
    other = node + 1 - 2 * side
    return other if nodes.head <= other <= nodes.pieces else NO_LINK


@equation
def _locate(nodes: _Nodes, node: int) -> tuple[Vec, float]:
    """Where a node is and, on a path, how many steps behind the particle."""
    inputs, row, points, _, head, head_behind, step_fraction = nodes
    if not points or node == head:
        return position_of(inputs.states, row if points else node), head_behind
    pool = inputs.pool
    path, lived = get_int(pool, c.PATH, row), i64(ticks_lived(pool, row))
    nth = lived - node
    piece = 1.0 - get(pool, c.PHASE, row) if nth == 0 else 1.0
    point = path_point(inputs.paths, path, points, nth)
    behind = f32(node - 2) + piece + step_fraction
    excess = behind - f32(points - 2)
    if excess > 0.0:  # the tail slides along the oldest piece, so the length stays even
        after = path_point(inputs.paths, path, points, nth + 1)
        point = lerp(point, after, minimum(excess / piece, 1.0))
    return point, minimum(behind, f32(points - 2))


@equation
def _heading(
    view: Record, nodes: _Nodes, node: int, here: ScreenPoint, side: int, width: float
) -> Vec:
    """The unit direction to one side, with how many nodes away it was measured as its z.

    Looking a width away keeps a wide ribbon smooth where its nodes wobble by a pixel.
    """
    heading = Vec(0.0, 0.0, 0.0)
    for hop in range(_MAX_HOPS):
        node = _next(nodes, node, side)
        if node == NO_LINK:
            break
        there = project(view, _locate(nodes, node)[0])
        cos, sin, length = screen_heading(here, there)
        if length > 1e-3 and in_depth_range(there):
            heading = Vec(cos, sin, f32(hop + 1))
        if length >= width:
            break
    return heading


@equation
def _joint(
    view: Record, style: Record, nodes: _Nodes, node: int, here: ScreenPoint, size: float,
    color: Color, t: float,
) -> _RibbonJoint:  # fmt: skip
    """The mitred joint at a node. `t` runs from 0 at the newest end of the ribbon to 1.

    A negative `size` flips the texture.
    """
    width = abs(size) * here.pixels_per_unit
    half, tangent, hops = 0.5 * clamp(width, 1.0, 1e4), Vec(0.0, 0.0, 0.0), 1.0
    for side in (OLDER, NEWER):
        heading = _heading(view, nodes, node, here, side, 2.0 * half)
        tangent, hops = tangent + heading * f32(2 * side - 1), hops * heading.z
    bend = math.sqrt(tangent.x * tangent.x + tangent.y * tangent.y)
    if bend < 1e-3:  # it doubles back
        tangent, bend = heading, 1.0
    reach = half + 0.5  # the edge fades over one pixel
    mitre = reach / bend * (minimum(2.0 / bend, _MAX_MITRE) if hops == 1.0 else 1.0)
    packed, along = tint(style, color, clamp(width, 0.0, 1.0)), 1.0 - 2.0 * t
    mitre = math.copysign(mitre, size)  # swapping the sides mirrors the triangles with the image
    dx, dy = -tangent.y * mitre, tangent.x * mitre
    left = Corner(here.x - dx, here.y - dy, here.depth, along, -reach, half, packed)
    right = Corner(here.x + dx, here.y + dy, here.depth, along, reach, half, packed)
    return _RibbonJoint(left, right, in_depth_range(here) and (dx != 0.0 or dy != 0.0))


@equation
def add_ribbon(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> None:
    """Add a particle's whole path, or the piece of a strand from it to the one born before it."""
    pool, view, row, state = inputs.pool, writer.camera[0], p.row, p.state
    points = i64(inputs.effects[index(get_int(pool, c.EFFECT, row))].path_points)
    pieces = minimum(i64(ticks_lived(pool, row)), points - 1) if points else 1
    head = maximum(-i64(ticks_left(pool, row)), 0) if points else 0
    dead_for = steps_dead(inputs.states, row)
    nodes = _Nodes(inputs, row, points, pieces, head, dead_for, p.step_fraction)
    node, aspect = head if points else i64(row), p.aspect
    if _next(nodes, node, OLDER) == NO_LINK or (points and not get_int(pool, c.PATH, row)):
        return
    extent = _locate(nodes, pieces)[1] if points else 1.0

    corner = Corner(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0)
    last, style = _RibbonJoint(corner, corner, False), p.look.style
    for _ in range(pieces + 1 - head):
        position, behind = _locate(nodes, node)
        if points:
            t = clamp(behind / extent, 0.0, 1.0)
            size = state.size * (1.0 - t if p.look.taper else 1.0)
        else:
            state = state_of(inputs.states, node)
            size, t = state.size, state.life_fraction
            aspect = aspect_of(inputs, node, t)
        size *= aspect * handedness(pool, row)
        joint = _joint(view, style, nodes, node, project(view, position), size, state.color, t)
        if last.visible and joint.visible:
            width = 2.0 * maximum(last.left.half_width, joint.left.half_width)
            for a, b in ((last.right, joint.right), (joint.right, joint.left)):
                add_triangle(writer, style, p.frame, width, last.left, a, b)
        last, node = joint, _next(nodes, node, OLDER)
