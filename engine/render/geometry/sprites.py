"""The five modes that make one quad of each particle."""

from tuftfx.render.geometry.batches import BatchWriter
from tuftfx.render.geometry.look_table import LINE, ORIENTED, POINT, SPRITE
from tuftfx.render.geometry.particle_inputs import (
    ParticleDrawInputs,
    angle_of,
    position_a_step_ago,
    texture_of,
)
from tuftfx.render.geometry.primitives import (
    QuadStyle,
    add_line,
    add_sloping_sprite,
    screen_heading,
)
from tuftfx.render.view import ScreenPoint, in_depth, project, project_segment
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum
from tuftfx.systems.kernels.types import Record, i64, index
from tuftfx.systems.math.vectors import clamp, largest_axis, lerp, read_vec, sin_cos
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import InterpolatedState
from tuftfx.systems.storage.pool import get, get_int, get_vec
from tuftfx.systems.storage.sources import SourceRows


@equation
def _radial_center(stage: ParticleDrawInputs, look: Record, sources: SourceRows, row: int) -> Vec:
    if not look.from_emitter:
        return read_vec(look.center)
    owner = get_int(stage.pool, c.SOURCE, row)
    if owner <= 0:
        return get_vec(stage.pool, c.ORIGIN, row)
    source = sources[index(owner)]
    return lerp(read_vec(source.previous), read_vec(source.position), stage.step_fraction)


@equation
def paint_quad(
    canvas: BatchWriter,
    stage: ParticleDrawInputs,
    look: Record,
    sources: SourceRows,
    row: int,
    moment: InterpolatedState,
) -> None:
    pool, view, mode = stage.pool, canvas.camera, look.mode
    plain = mode == POINT or mode == LINE
    frame = i64(look.frames.first) if plain else texture_of(stage, look, row, moment)
    brush = QuadStyle(look.style, frame, moment.color)
    cos, sin, slope = 1.0, 0.0, 0.0
    if mode == SPRITE or mode == POINT:
        center = project(view, moment.position)
        width = height = 1.0
        if mode == SPRITE:
            width = moment.size * center.pixels_per_unit
            height = width * canvas.frames[index(brush.frame)].aspect
            angle = view.turn * angle_of(pool, row, moment) + view.roll
            if angle:
                sin, cos = sin_cos(angle)
    else:
        if mode == LINE or mode == ORIENTED:
            behind = position_a_step_ago(pool, row, stage.step_fraction)
            if mode == ORIENTED:
                behind = lerp(moment.position, behind, get(pool, c.STRETCH, row))
        else:
            behind = _radial_center(stage, look, sources, row)
        tail, head = project_segment(view, behind, moment.position)
        if mode == LINE:
            add_line(canvas, brush, tail, head)
            return
        if not in_depth(head):
            return
        cos, sin, span = screen_heading(tail, head)
        if span < 0.01 and mode == ORIENTED:
            reach = maximum(4.0 / head.pixels_per_unit, 1e-3 * largest_axis(moment.position))
            ahead = project(view, moment.position + get_vec(pool, c.HEADING, row) * reach)
            cos, sin, _ = screen_heading(head, ahead)
        height = moment.size * head.pixels_per_unit
        width = maximum(span, height)
        slope = 0.5 * (head.depth - clamp(tail.depth, -1.0, 1.0))
        x, y = head.x - 0.5 * span * cos, head.y - 0.5 * span * sin
        center = ScreenPoint(x, y, head.depth - slope, head.pixels_per_unit)
    add_sloping_sprite(canvas, brush, center, slope, width, height, cos, sin)
