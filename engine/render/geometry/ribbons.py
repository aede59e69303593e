"""Ribbons. Neighbouring pieces share the two corners of their joint, so there is no gap."""

import math
from typing import NamedTuple

from tuftfx.render.geometry.batches import BatchWriter
from tuftfx.render.geometry.particle_inputs import ParticleDrawInputs, texture_of
from tuftfx.render.geometry.primitives import Corner, add_triangle, screen_heading, shaded
from tuftfx.render.view import ScreenPoint, in_depth, project
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Floats, Ints, Record, f32, i64, index
from tuftfx.systems.math.vectors import clamp, lerp
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import Color, InterpolatedState, position_of, state_of
from tuftfx.systems.storage.paths import path_point
from tuftfx.systems.storage.pool import get, get_int, ticks_lived

NO_LINK = -1
OLDER, NEWER = 0, 1
_MAX_HOPS = 24
_LONGEST_MITRE = f32(2)


class Joint(NamedTuple):
    left: Corner
    right: Corner
    visible: bool


class Chain(NamedTuple):
    """A ribbon's nodes. On a path they count places behind the particle in `row`, up to `pieces`.

    On a strand they are rows, and `links` holds the older and the newer neighbour of each.
    """

    stage: ParticleDrawInputs
    paths: Floats
    links: Ints
    row: int
    points: int
    pieces: int


@equation
def _next(chain: Chain, node: int, side: int) -> int:
    if not chain.points:
        return i64(chain.links[2 * node + side])
    other = node + 1 - 2 * side
    return other if 0 <= other <= chain.pieces else NO_LINK


@equation
def _locate(chain: Chain, node: int) -> tuple[Vec, float]:
    """Where a node is and, on a path, how many steps behind the particle."""
    stage, row, points = chain.stage, chain.row, chain.points
    if not points or node == 0:
        return position_of(stage.states, row if points else node), 0.0
    pool = stage.pool
    path, lived = get_int(pool, c.PATH, row), i64(ticks_lived(pool, row))
    nth = lived - node
    piece = 1.0 - get(pool, c.PHASE, row) if nth == 0 else 1.0
    point, behind = (
        path_point(chain.paths, path, points, nth),
        f32(node - 2) + piece + stage.step_fraction,
    )
    excess = behind - f32(points - 2)
    if excess > 0.0:  # the tail slides along the oldest piece, so the length stays even
        after = path_point(chain.paths, path, points, nth + 1)
        point = lerp(point, after, minimum(excess / piece, 1.0))
    return point, minimum(behind, f32(points - 2))


@equation
def _heading(
    view: Record, chain: Chain, node: int, here: ScreenPoint, side: int, width: float
) -> Vec:
    """The unit direction to one side, with how many nodes away it was measured as its z.

    Looking a width away keeps a wide ribbon smooth where its nodes wobble by a pixel.
    """
    heading = Vec(0.0, 0.0, 0.0)
    for hop in range(_MAX_HOPS):
        node = _next(chain, node, side)
        if node == NO_LINK:
            break
        there = project(view, _locate(chain, node)[0])
        cos, sin, span = screen_heading(here, there)
        if span > 1e-3 and in_depth(there):
            heading = Vec(cos, sin, f32(hop + 1))
        if span >= width:
            break
    return heading


@equation
def _joint(
    view: Record,
    style: Record,
    chain: Chain,
    node: int,
    here: ScreenPoint,
    size: float,
    color: Color,
    time: float,
) -> Joint:
    width = size * here.pixels_per_unit
    half, tangent, hops = 0.5 * clamp(width, 1.0, 1e4), Vec(0.0, 0.0, 0.0), 1.0
    for side in (OLDER, NEWER):
        heading = _heading(view, chain, node, here, side, 2.0 * half)
        tangent, hops = tangent + heading * f32(2 * side - 1), hops * heading.z
    bend = math.sqrt(tangent.x * tangent.x + tangent.y * tangent.y)
    if bend < 1e-3:  # it doubles back
        tangent, bend = heading, 1.0
    reach = half + 0.5  # the edge fades over one pixel
    mitre = reach / bend * (minimum(2.0 / bend, _LONGEST_MITRE) if hops == 1.0 else 1.0)
    packed, along = shaded(style, color, clamp(width, 0.0, 1.0)), 1.0 - 2.0 * time
    dx, dy = -tangent.y * mitre, tangent.x * mitre
    left = Corner(here.x - dx, here.y - dy, here.depth, along, -reach, half, packed)
    right = Corner(here.x + dx, here.y + dy, here.depth, along, reach, half, packed)
    return Joint(left, right, in_depth(here) and (dx != 0.0 or dy != 0.0))


@equation
def paint_ribbon(
    canvas: BatchWriter,
    stage: ParticleDrawInputs,
    look: Record,
    paths: Floats,
    links: Ints,
    row: int,
    moment: InterpolatedState,
) -> None:
    """A particle's whole path, or the piece of a strand from it to the one born before it."""
    pool, style = stage.pool, look.style
    points = i64(stage.effects[index(get_int(pool, c.EFFECT, row))].path_points)
    pieces = minimum(i64(ticks_lived(pool, row)), points - 1) if points else 1
    chain, node = Chain(stage, paths, links, row, points, pieces), 0 if points else i64(row)
    if _next(chain, node, OLDER) == NO_LINK or (points and not get_int(pool, c.PATH, row)):
        return
    frame = texture_of(stage, look, row, moment)
    extent = _locate(chain, pieces)[1] if points else 1.0

    corner = Corner(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0)
    last = Joint(corner, corner, False)
    for _ in range(pieces + 1):
        point, behind = _locate(chain, node)
        if points:
            time = clamp(behind / extent, 0.0, 1.0)
            size = moment.size * (1.0 - time if look.taper else 1.0)
        else:
            moment = state_of(stage.states, node)
            size, time = moment.size, moment.time
        here = project(canvas.camera, point)
        joint = _joint(canvas.camera, style, chain, node, here, size, moment.color, time)
        if last.visible and joint.visible:
            width = 2.0 * maximum(last.left.half_width, joint.left.half_width)
            for a, b in ((last.right, joint.right), (joint.right, joint.left)):
                add_triangle(canvas, style, frame, i64(style.flags), width, last.left, a, b)
        last, node = joint, _next(chain, node, OLDER)
