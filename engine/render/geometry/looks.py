"""How each look is drawn, on both back ends. A new look needs no other drawing code.

A look is one equation, registered with a `LookKind` that says how its row, `p.look`, is filled.
The equation returns the rectangle on screen that shows the particle's frame in its colour. It can
also add primitives of its own to `writer`, and return `NO_RECT` if it has no rectangle.
"""

from tuftfx.components import looks
from tuftfx.components.base.checks import in_3d
from tuftfx.components.mesh import Mesh
from tuftfx.render.geometry.batches import BatchWriter
from tuftfx.render.geometry.look_registry import NO_RECT, LookKind, LookParameters, LookRegistry
from tuftfx.render.geometry.meshes import add_mesh
from tuftfx.render.geometry.particle_inputs import (
    DrawnParticle,
    ParticleDrawInputs,
    angle_of,
    direction_of_travel,
    frame_of,
    is_on_owner,
    position_a_step_ago,
    streak_tail,
)
from tuftfx.render.geometry.primitives import (
    QuadStyle,
    ScreenHeading,
    ScreenRect,
    add_line,
    add_point,
    add_sprite,
    moved_by_shares,
    nudge_in_mirror,
    screen_heading,
)
from tuftfx.render.geometry.ribbons import add_ribbon
from tuftfx.render.view import (
    ScreenPoint,
    in_depth_range,
    project,
    project_direction,
    project_segment,
)
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum
from tuftfx.systems.kernels.types import Record, f32, index
from tuftfx.systems.math.pose import read_pose, to_world
from tuftfx.systems.math.vectors import VEC, clamp, lerp, read_vec, sin_cos
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import state_of
from tuftfx.systems.storage.mirrors import handedness, image_signs
from tuftfx.systems.storage.pool import DIMS, PoolArray, get_int, get_vec
from tuftfx.systems.storage.rotation import steady_rotation
from tuftfx.systems.storage.stuck_turns import may_have_turned, stuck_angle

LOOKS = LookRegistry()
_TIE_BREAK = f32(1 / 1024)  # pixels

_IMAGE_PARAMETERS: LookParameters = {
    "native_size": ("?", lambda look: look.native_size),
    "face_velocity": ("?", lambda look: getattr(look, "face_velocity", False)),
    "has_pivot": ("?", lambda look: look.pivot != looks.CENTER),
    "pivot_x": ("f4", lambda look: look.pivot[0]),
    "pivot_y": ("f4", lambda look: look.pivot[1]),
}


_SPRITE_PARAMETERS: LookParameters = {
    **_IMAGE_PARAMETERS,
    "is_plain_sprite": ("?", lambda look: not getattr(look, "face_velocity", False)),
}


@equation
def _image_size(
    writer: BatchWriter, look: Record, frame: int, size: float, center: ScreenPoint
) -> tuple[float, float]:
    """The width and height in pixels of a frame, at a particle's size."""
    image, width = writer.frames[index(frame)], size * center.pixels_per_unit
    if look.native_size:
        width *= image.native_width
    return width, width * image.aspect


@equation
def _on_pivot(look: Record, rect: ScreenRect) -> ScreenRect:
    if look.has_pivot:
        return moved_by_shares(look.style, rect, 0.5 - look.pivot_x, 0.5 - look.pivot_y)
    return rect


@LOOKS.register(
    LookKind(looks.Sprite, frames=lambda look: look, parameters=_SPRITE_PARAMETERS),
    LookKind(
        looks.Object,
        frames=lambda look: looks.Sprite(look.members),
        parameters=_SPRITE_PARAMETERS,
        when=lambda look: not isinstance(look.members[0], Mesh),
    ),
)
def sprite(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """An image as wide as the particle's size, turned about its pivot by its rotation."""
    pool, view, look = inputs.pool, writer.camera[0], p.look
    center = project(view, p.state.position)
    width, height = _image_size(writer, look, p.frame, p.state.size, center)
    angle = view.turn * angle_of(inputs, p) + (0.0 if look.face_velocity else view.roll)
    if may_have_turned(pool) and not look.face_velocity:  # a heading has turned already
        toward_eye = Vec(0.0, 0.0, 1.0) if pool[DIMS] == 2 else -read_vec(view.ahead)
        angle += view.turn * stuck_angle(pool, p.row, p.step_fraction, toward_eye)
    sin, cos = sin_cos(angle) if angle else (0.0, 1.0)
    if look.face_velocity:  # the travel is mirrored already
        x, y = project_direction(view, center, direction_of_travel(inputs, p))
        cos, sin, height = cos * x - sin * y, sin * x + cos * y, height * handedness(pool, p.row)
    elif get_int(pool, c.MIRROR, p.row):
        across, down = image_signs(pool, p.row)
        width, height = width * across, height * down
        # An image that is halfway between two pixels snaps the other way in a mirror.
        x, y = center.x + (across - 1.0) * _TIE_BREAK, center.y + (down - 1.0) * _TIE_BREAK
        center = ScreenPoint(x, y, center.depth, center.pixels_per_unit)
    return _on_pivot(look, ScreenRect(center, width, height * p.aspect, cos, sin, 0.0))


SPRITE_EXTRAS = frozenset({c.column_of("aspect"), c.MIRROR, c.SPIN_END, c.STUCK_TO})
"""While any of these columns is set, `sprite` may do more than `add_plain_sprite` does."""


@equation
def add_plain_sprite(
    writer: BatchWriter, inputs: ParticleDrawInputs, look: Record, row: int
) -> None:
    """What `sprite` comes to with no SPRITE_EXTRAS, which saves asking each particle about them."""
    pool, view, state = inputs.pool, writer.camera[0], state_of(inputs.states, row)
    center, frame = project(view, state.position), frame_of(inputs, look, row, state)
    width, height = _image_size(writer, look, frame, state.size, center)
    angle = view.turn * steady_rotation(pool, row, state.age) + view.roll
    sin, cos = sin_cos(angle) if angle else (0.0, 1.0)
    rect = _on_pivot(look, ScreenRect(center, width, height, cos, sin, 0.0))
    add_sprite(writer, QuadStyle(look.style, frame, state.color), rect)


@LOOKS.register(LookKind(looks.Point, crisp=True, parameters={"is_point": ("?", lambda _: True)}))
def point(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """One pixel. On the CPU, `points.py` does the same for a long run of them."""
    add_point(writer, p.look.style, p.state.color, project(writer.camera[0], p.state.position))
    return NO_RECT


@LOOKS.register(LookKind(looks.Line, crisp=True))
def line(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """A line over the last step's travel."""
    behind = position_a_step_ago(inputs, p)
    tail, head = project_segment(writer.camera[0], behind, p.state.position)
    across, down = image_signs(inputs.pool, p.row)
    tail, head = nudge_in_mirror(tail, across, down), nudge_in_mirror(head, across, down)
    add_line(writer, QuadStyle(p.look.style, p.frame, p.state.color), tail, head)
    return NO_RECT


@equation
def _stretched(
    writer: BatchWriter, pool: PoolArray, p: DrawnParticle,
    tail: ScreenPoint, head: ScreenPoint, heading: ScreenHeading,
) -> ScreenRect:  # fmt: skip
    """A rectangle from `tail` to `head`. At its shortest it is a square of the particle's size or,
    at a native size, the image's own shape."""
    if not in_depth_range(head):
        return NO_RECT
    (cos, sin, length), image = heading, writer.frames[index(p.frame)]
    shortest = height = p.state.size * head.pixels_per_unit
    if p.look.native_size:
        shortest *= image.native_width
        height = shortest * image.aspect
    height *= p.aspect * handedness(pool, p.row)
    slope = 0.5 * (head.depth - clamp(tail.depth, -1.0, 1.0))
    x, y = head.x - 0.5 * length * cos, head.y - 0.5 * length * sin
    center = ScreenPoint(x, y, head.depth - slope, head.pixels_per_unit)
    return ScreenRect(center, maximum(length, shortest), height, cos, sin, slope)


@LOOKS.register(
    LookKind(looks.OrientedSprite, frames=lambda look: look, parameters=_IMAGE_PARAMETERS)
)
def oriented(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """An image over the last step's travel. At rest it lies along the particle's last heading."""
    pool, view, position = inputs.pool, writer.camera[0], p.state.position
    tail, head = project_segment(view, streak_tail(inputs, p), position)
    cos, sin, length = screen_heading(tail, head)
    if length < 0.01:
        cos, sin = project_direction(view, head, direction_of_travel(inputs, p))
    return _stretched(writer, pool, p, tail, head, ScreenHeading(cos, sin, length))


def _fixed_center(look: looks.RadialSprite) -> tuple[float, ...]:
    return in_3d(look.center) if isinstance(look.center, tuple) else (0, 0, 0)


@LOOKS.register(
    LookKind(
        looks.RadialSprite,
        frames=lambda look: look,
        parameters={
            **_IMAGE_PARAMETERS,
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
    elif is_on_owner(inputs, p.row):
        source = inputs.sources[index(slot)]
        pose = read_pose(inputs.tracks[index(source.track)].target)
        center = to_world(pose, read_vec(source.offset))
    else:
        source = inputs.sources[index(slot)]
        center = lerp(read_vec(source.previous), read_vec(source.position), p.step_fraction)
    tail, head = project_segment(writer.camera[0], center, p.state.position)
    return _stretched(writer, inputs.pool, p, tail, head, screen_heading(tail, head))


@LOOKS.register(
    LookKind(
        looks.Ribbon,
        frames=lambda look: looks.Sprite(look.texture),
        parameters={
            "taper": ("?", lambda look: look.taper),
            "is_ribbon": ("?", lambda _: True),
            "is_strand": ("?", lambda look: look.through == "emitter"),
        },
        cpu_only=True,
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
        cpu_only=True,
    )
)
def mesh(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
    """The triangles of one of the look's meshes."""
    add_mesh(writer, inputs, p)
    return NO_RECT
