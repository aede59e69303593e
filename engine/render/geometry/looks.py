"""How each look is drawn, on both back ends. A new look needs no other drawing code.

A look is one equation, registered with a `LookKind` that says how its row, `p.look`, is filled.
The equation returns the rectangle on screen that shows the particle's frame in its colour. It can
also add primitives of its own to `writer`, and return `NO_RECT` if it has no rectangle.
"""

from tuftfx.components import looks
from tuftfx.components.base.checks import in_3d
from tuftfx.components.mesh import Mesh
from tuftfx.render.geometry.batches import BatchWriter
from tuftfx.render.geometry.look_registry import NO_RECT, LookKind, LookRegistry
from tuftfx.render.geometry.meshes import add_mesh
from tuftfx.render.geometry.particle_inputs import (
    DrawnParticle,
    ParticleDrawInputs,
    angle_of,
    position_a_step_ago,
    streak_tail,
)
from tuftfx.render.geometry.primitives import (
    QuadStyle,
    ScreenHeading,
    ScreenRect,
    add_line,
    add_point,
    screen_heading,
)
from tuftfx.render.geometry.ribbons import add_ribbon
from tuftfx.render.view import ScreenPoint, in_depth_range, project, project_segment
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import maximum
from tuftfx.systems.kernels.types import index
from tuftfx.systems.math.vectors import VEC, clamp, largest_axis, lerp, read_vec, sin_cos
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import get_int, get_vec

LOOKS = LookRegistry()


@LOOKS.register(
    LookKind(looks.Sprite, frames=lambda look: look),
    LookKind(
        looks.Object,
        frames=lambda look: looks.Sprite(look.members),
        when=lambda look: not isinstance(look.members[0], Mesh),
    ),
)
def sprite(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """An image as wide as the particle's size, turned by its rotation."""
    view = writer.camera[0]
    center = project(view, p.state.position)
    width = p.state.size * center.pixels_per_unit
    angle = view.turn * angle_of(inputs.pool, p) + view.roll
    sin, cos = sin_cos(angle) if angle else (0.0, 1.0)
    return ScreenRect(center, width, width * writer.frames[index(p.frame)].aspect, cos, sin, 0.0)


@LOOKS.register(LookKind(looks.Point, crisp=True, parameters={"is_point": ("?", lambda _: True)}))
def point(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """One pixel. On the CPU, `points.py` does the same for a long run of them."""
    add_point(writer, p.look.style, p.state.color, project(writer.camera[0], p.state.position))
    return NO_RECT


@LOOKS.register(LookKind(looks.Line, crisp=True))
def line(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """A line over the last step's travel."""
    behind = position_a_step_ago(inputs.pool, p)
    tail, head = project_segment(writer.camera[0], behind, p.state.position)
    add_line(writer, QuadStyle(p.look.style, p.frame, p.state.color), tail, head)
    return NO_RECT


@equation
def _stretched(
    tail: ScreenPoint, head: ScreenPoint, heading: ScreenHeading, size: float
) -> ScreenRect:
    """A rectangle from `tail` to `head`, `size` world units across and never shorter than that."""
    if not in_depth_range(head):
        return NO_RECT
    (cos, sin, length), height = heading, size * head.pixels_per_unit
    slope = 0.5 * (head.depth - clamp(tail.depth, -1.0, 1.0))
    x, y = head.x - 0.5 * length * cos, head.y - 0.5 * length * sin
    center = ScreenPoint(x, y, head.depth - slope, head.pixels_per_unit)
    return ScreenRect(center, maximum(length, height), height, cos, sin, slope)


@LOOKS.register(LookKind(looks.OrientedSprite, frames=lambda look: look))
def oriented(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """An image over the last step's travel. At rest it lies along the particle's last heading."""
    pool, view, position = inputs.pool, writer.camera[0], p.state.position
    tail, head = project_segment(view, streak_tail(pool, p), position)
    cos, sin, length = screen_heading(tail, head)
    if length < 0.01:
        reach = maximum(4.0 / head.pixels_per_unit, 1e-3 * largest_axis(position))
        ahead = project(view, position + get_vec(pool, c.HEADING, p.row) * reach)
        cos, sin, _ = screen_heading(head, ahead)
    return _stretched(tail, head, ScreenHeading(cos, sin, length), p.state.size)


def _fixed_center(look: looks.RadialSprite) -> tuple[float, ...]:
    return in_3d(look.center) if isinstance(look.center, tuple) else (0, 0, 0)


@LOOKS.register(
    LookKind(
        looks.RadialSprite,
        frames=lambda look: look,
        parameters={
            "center": (VEC, _fixed_center),
            "from_emitter": ("?", lambda look: look.center == "emitter"),
        },
    )
)
def radial(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """An image from a centre to the particle."""
    slot = get_int(inputs.pool, c.SOURCE, p.row)
    if not p.look.from_emitter:
        center = read_vec(p.look.center)
    elif slot <= 0:
        center = get_vec(inputs.pool, c.ORIGIN, p.row)
    else:
        source = inputs.sources[index(slot)]
        center = lerp(read_vec(source.previous), read_vec(source.position), p.step_fraction)
    tail, head = project_segment(writer.camera[0], center, p.state.position)
    return _stretched(tail, head, screen_heading(tail, head), p.state.size)


@LOOKS.register(
    LookKind(
        looks.Ribbon,
        frames=lambda look: looks.Sprite(look.texture),
        parameters={
            "taper": ("?", lambda look: look.taper),
            "is_strand": ("?", lambda look: look.through == "emitter"),
        },
        cpu_only="Ribbon",
    )
)
def ribbon(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """A strip of triangles through the particle's path, or through its emitter's particles."""
    add_ribbon(writer, inputs, p)
    return NO_RECT


@LOOKS.register(
    LookKind(
        looks.Object,
        frames=lambda look: look.members,
        when=lambda look: isinstance(look.members[0], Mesh),
        cpu_only="Object of meshes",
    )
)
def mesh(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """The triangles of one of the look's meshes."""
    add_mesh(writer, inputs, p)
    return NO_RECT
