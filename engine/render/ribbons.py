"""Ribbons. Neighbouring pieces share the two corners of their joint, so there is no gap."""

import math
from typing import NamedTuple

from tuftfx.render.batches import Canvas, Corner, add_triangle, screen_heading, shaded
from tuftfx.render.camera import Spot, in_depth, project
from tuftfx.render.looks import PATH
from tuftfx.render.stage import Stage, texture_of
from tuftfx.systems.appearance import Color, Moment, moment_of, position_of
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, greater, lesser
from tuftfx.systems.kernels.types import Floats, Ints, Record, f32, i64, index
from tuftfx.systems.maths import clamp, lerp
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.paths import path_point
from tuftfx.systems.storage.pool import get, get_int, ticks_lived

NO_LINK = -1
_LONGEST_MITRE = f32(2)


class Joint(NamedTuple):
    left: Corner
    right: Corner
    visible: bool


@equation
def _joint(
    style: Record, older: Spot, here: Spot, newer: Spot, size: float, color: Color, along: float
) -> Joint:
    in_cos, in_sin, in_span = screen_heading(older, here)
    out_cos, out_sin, out_span = screen_heading(here, newer)
    if not (in_span > 1e-3 and in_depth(older)):
        in_cos, in_sin = out_cos, out_sin
    elif not (out_span > 1e-3 and in_depth(newer)):
        out_cos, out_sin = in_cos, in_sin
    cos, sin = in_cos + out_cos, in_sin + out_sin
    bend = math.sqrt(cos * cos + sin * sin)
    if bend < 1e-3:  # it doubles back
        cos, sin, bend = 2.0 * in_cos, 2.0 * in_sin, 2.0
    width = size * here.pixels_per_unit
    half = 0.5 * clamp(width, 1.0, 1e4)
    reach = half + 0.5  # the edge fades over one pixel
    mitre = reach * lesser(2.0 / bend, _LONGEST_MITRE) / bend
    packed, dx, dy = shaded(style, color, clamp(width, 0.0, 1.0)), -sin * mitre, cos * mitre
    left = Corner(here.x - dx, here.y - dy, here.depth, along, -reach, half, packed)
    return Joint(
        left,
        Corner(here.x + dx, here.y + dy, here.depth, along, reach, half, packed),
        in_depth(here),
    )


@equation
def _on_path(
    stage: Stage, paths: Floats, row: int, moment: Moment, points: int, back: int
) -> tuple[Vec, float]:
    """The point `back` places behind the head, and how many steps behind the head it is."""
    pool = stage.pool
    path, lived = get_int(pool, c.PATH, row), i64(ticks_lived(pool, row))
    if back <= 0:
        return moment.position, 0.0
    nth = greater(lived - lesser(back, points - 1), 0)
    point, behind = path_point(paths, path, points, nth), f32(lived - 1 - nth) + stage.blend
    if nth == 0:
        behind -= get(pool, c.PHASE, row)
    excess = behind - f32(points - 2)
    if excess > 0.0:  # the tail slides along the oldest piece, so the length stays even
        piece = 1.0 - get(pool, c.PHASE, row) if nth == 0 else 1.0
        point = lerp(point, path_point(paths, path, points, nth + 1), lesser(excess / piece, 1.0))
    return point, lesser(behind, f32(points - 2))


@equation
def paint_ribbon(
    canvas: Canvas, stage: Stage, look: Record, paths: Floats, links: Ints, row: int, moment: Moment
) -> None:
    """A particle's whole path, or the piece of a strand from it to the one born before it.

    `links` holds the older and the newer neighbour of each row.
    """
    pool, view, on_path = stage.pool, canvas.camera, look.mode == PATH
    points = i64(stage.effects[index(get_int(pool, c.EFFECT, row))].path_points)
    if on_path:
        pieces = (
            lesser(i64(ticks_lived(pool, row)), points - 1) if get_int(pool, c.PATH, row) else 0
        )
    else:
        pieces = 0 if links[2 * row] == NO_LINK else 1
    if not pieces:
        return
    frame, extent = texture_of(stage, look, row, moment), 1.0
    here = newer = project(view, moment.position)
    if on_path:
        extent = _on_path(stage, paths, row, moment, points, pieces)[1]
    elif links[2 * row + 1] != NO_LINK:
        newer = project(view, position_of(stage.moments, links[2 * row + 1]))

    corner = Corner(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0)
    last, current, behind = Joint(corner, corner, False), i64(row), 0.0
    for back in range(pieces + 1):
        size, time, older = moment.size, clamp(behind / extent, 0.0, 1.0), here
        if on_path:
            size *= 1.0 - time if look.taper else 1.0
            point, behind = _on_path(stage, paths, row, moment, points, lesser(back + 1, pieces))
            older = project(view, point)
        else:
            moment = moment_of(stage.moments, current) if back else moment
            size, time, current = moment.size, moment.time, i64(links[2 * current])
            if current != NO_LINK:
                older = project(view, position_of(stage.moments, current))
        if back < pieces and on_path and screen_heading(older, here)[2] < 0.05:
            continue  # a piece with no length has no direction either
        joint = _joint(look.style, older, here, newer, size, moment.color, 1.0 - 2.0 * time)
        if last.visible and joint.visible:
            width = 2.0 * greater(last.left.half_width, joint.left.half_width)
            for a, b in ((last.right, joint.right), (joint.right, joint.left)):
                add_triangle(
                    canvas, look.style, frame, i64(look.style.flags), width, last.left, a, b
                )
        last, newer, here = joint, here, older
