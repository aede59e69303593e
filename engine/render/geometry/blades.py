"""Draws one blade: tapered, as a strip of its image, or as a pose of its image."""

import math
from typing import Annotated, NamedTuple, TypeAlias

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.render.blade_atlas import CUTS, DEGREES_A_LEAN, LEANS
from tuftfx.render.geometry.batches import HARD_EDGED, STYLE, BatchWriter
from tuftfx.render.geometry.primitives import (
    Corner,
    QuadStyle,
    add_sprite,
    add_taper,
    add_triangle,
    screen_heading,
    shaded,
)
from tuftfx.render.view import ScreenPoint, in_depth, project, toward_eye
from tuftfx.systems.grass.blade import Plane, direction, facing_at, plane_of
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import get, get_int, get_vec
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor, maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f32, i64, index
from tuftfx.systems.math.vectors import clamp, dot, lerp, normalized, read_vec
from tuftfx.systems.storage.appearance import Color, unpack_color
from tuftfx.systems.storage.heap import record_type

PLAIN, STRIP, POSED = range(3)

BLADE_STYLE = record_type(
    mode="i4", style=STYLE, first_frame="i4", images="i4", widest="f4", is_flat="?",
    layer="i4", front_layer="i4", front_from="f4", front_share="f4",
)  # fmt: skip
"""How a patch is drawn. Layers are places in the drawing order."""

BladeStyles: TypeAlias = Annotated[Array, ArrayType(BLADE_STYLE)]


class Shown(NamedTuple):
    """A blade, `step_fraction` of the way through the latest step. `scale` is its entity's."""

    tuft: Array
    i: int
    plane: Plane
    step_fraction: float
    scale: float


class _Joint(NamedTuple):
    """`share` is of the blade's full length, and `half` is half its width in pixels."""

    spot: ScreenPoint
    share: float
    half: float
    color: int


@equation
def shown_blade(tuft: Array, i: int, step_fraction: float, travels: bool) -> Shown:
    plane = plane_of(tuft, i)
    if travels:
        root = lerp(get_vec(tuft, t.OLD_ROOT, i), plane.root, step_fraction)
        up = lerp(get_vec(tuft, t.OLD_UP, i), plane.up, step_fraction)
        tangent = lerp(get_vec(tuft, t.OLD_TANGENT, i), plane.tangent, step_fraction)
        plane = Plane(root, up, tangent, plane.segment)
    return Shown(tuft, i, plane, step_fraction, get(tuft, t.LENGTH, i) / get(tuft, t.HEIGHT, i))


@equation
def _angle(blade: Shown, joint: int) -> float:
    was = get(blade.tuft, t.OLD_ANGLE + joint, blade.i)
    return lerp(was, get(blade.tuft, t.ANGLE + joint, blade.i), blade.step_fraction)


@equation
def _image_of(blade_style: Record, blade: Shown) -> int:
    return minimum(
        i64(get(blade.tuft, t.PICK, blade.i) * f32(blade_style.images)), blade_style.images - 1
    )


@equation
def _color_at(blade: Shown, share: float, light: float) -> Color:
    root = unpack_color(get_int(blade.tuft, t.ROOT_COLOR, blade.i))
    tip = unpack_color(get_int(blade.tuft, t.COLOR, blade.i))
    rgb = lerp(Vec(root.red, root.green, root.blue), Vec(tip.red, tip.green, tip.blue), share)
    rgb = minimum(rgb * light, 255.0)
    return Color(rgb.x, rgb.y, rgb.z, lerp(root.alpha, tip.alpha, share))


@equation
def _joint(
    view: Record,
    blade_style: Record,
    blade: Shown,
    point: Vec,
    along: Vec,
    share: float,
    bent: float,
) -> _Joint:
    """A bent blade catches more light, which is what shows a gust crossing a field."""
    spot, seen = project(view, point), f32(1.0)
    light = 1.0 if blade_style.style.flags & HARD_EDGED else 1.0 + minimum(bent, 90.0) * 0.002
    if not blade_style.is_flat:
        normal = facing_at(blade.plane, along, get(blade.tuft, t.TWIST, blade.i), bent)
        eye = toward_eye(view, point)
        seen = maximum(abs(dot(normal, normalized(eye - along * dot(eye, along), normal))), 0.35)
        light *= 0.72 + 0.42 * abs(dot(normal, read_vec(view.light)))
    outline = 1.0 if blade_style.mode == STRIP else (1.0 - share) * (0.9 + 1.7 * share)
    half = 0.5 * get(blade.tuft, t.WIDTH, blade.i) * blade.scale * spot.pixels_per_unit
    color = shaded(blade_style.style, _color_at(blade, share, light), 1.0)
    return _Joint(spot, share, minimum(half * seen * outline, 1e4), color)


@equation
def _edge(joint: _Joint, cos: float, sin: float, side: float) -> Corner:
    """An image runs from its top, at -1, down to the root."""
    reach, spot = side * (joint.half + 0.5), joint.spot
    x, y, down = spot.x - sin * reach, spot.y + cos * reach, 1.0 - 2.0 * joint.share
    return Corner(x, y, spot.depth, down, reach, maximum(joint.half, 0.5), joint.color)


@equation
def paint_bent(canvas: BatchWriter, blade_style: Record, blade: Shown) -> None:
    """A blade of only a few pixels is drawn in fewer pieces."""
    view, plane, grown = canvas.camera, blade.plane, get(blade.tuft, t.GROWN, blade.i)
    point, heading, bent = plane.root, _angle(blade, 0), f32(0.0)
    along = direction(plane, heading)
    tail = _joint(view, blade_style, blade, point, along, 0.0, bent)
    pixels = plane.segment * tail.spot.pixels_per_unit
    skipped = 0 if pixels > 5.0 or blade_style.mode == STRIP else 1 if pixels > 1.5 else 3
    cos, sin, begun = f32(0.0), f32(0.0), False
    for joint in range(SEGMENTS):
        if joint:
            heading += _angle(blade, joint)
            along = direction(plane, heading)
        point += along * plane.segment
        bent += abs(_angle(blade, joint) - get(blade.tuft, t.REST + joint, blade.i))
        if (joint + 1) & skipped:
            continue
        head = _joint(view, blade_style, blade, point, along, grown * f32(joint + 1) * 0.25, bent)
        new_cos, new_sin, span = screen_heading(tail.spot, head.spot)
        cos, sin = (cos, sin) if begun else (new_cos, new_sin)
        if in_depth(tail.spot) and in_depth(head.spot):
            if blade_style.mode == STRIP:
                frame, width = (
                    blade_style.first_frame + _image_of(blade_style, blade),
                    2.0 * tail.half,
                )
                for nth in range(2):
                    a = _edge(tail, cos, sin, 1.0 if nth else -1.0)
                    b = _edge(head, new_cos, new_sin, 1.0) if nth else _edge(tail, cos, sin, 1.0)
                    c = _edge(head, new_cos, new_sin, -1.0)
                    add_triangle(
                        canvas,
                        blade_style.style,
                        frame,
                        i64(blade_style.style.flags),
                        width,
                        a,
                        b,
                        c,
                    )
            else:  # it reaches back far enough to fill the notch on the outside of the bend
                overlap = tail.half * abs(cos * new_sin - sin * new_cos) + (0.05 if begun else 0.0)
                add_taper(
                    canvas, blade_style.style, tail.spot, head.spot, new_cos, new_sin, span, overlap,
                    tail.half, head.half, tail.color, head.color,
                )  # fmt: skip
        tail, cos, sin, begun = head, new_cos, new_sin, True


@equation
def paint_posed(canvas: BatchWriter, blade_style: Record, blade: Shown) -> None:
    """The pose whose tip leans as the blade's does, on the pixel that its root is in."""
    view, plane = canvas.camera, blade.plane
    root, across, down = project(view, plane.root), read_vec(view.x.axis), read_vec(view.y.axis)
    up_x, up_y, cos, sin = dot(plane.up, across), dot(plane.up, down), f32(1.0), f32(0.0)
    if not abs(up_x) < -1e-4 * up_y:
        size = math.sqrt(up_x * up_x + up_y * up_y)
        cos, sin = -up_y / size, up_x / size
    lean = _angle(blade, 0) + 0.75 * _angle(blade, 1) + 0.5 * _angle(blade, 2)
    lean += 0.25 * _angle(blade, 3)
    if dot(plane.tangent, across) * cos + dot(plane.tangent, down) * sin < 0.0:
        lean = -lean
    pose = i64(clamp((lean + 90.0) * (1.0 / DEGREES_A_LEAN) + 0.5, 0.0, LEANS - 1))
    cut = i64(clamp(get(blade.tuft, t.GROWN, blade.i) * f32(CUTS) - 0.5, 0.0, CUTS - 1))
    number = blade_style.first_frame + (_image_of(blade_style, blade) * CUTS + cut) * LEANS + pose
    frame = canvas.frames[index(number)]
    scale = get(blade.tuft, t.LENGTH, blade.i) * root.pixels_per_unit / frame.blade_length
    x, y = frame.x * scale, frame.y * scale
    x, y = floor(root.x + 0.001) + x * cos - y * sin, floor(root.y + 0.5) + x * sin + y * cos
    brush = QuadStyle(
        blade_style.style, number, unpack_color(get_int(blade.tuft, t.COLOR, blade.i))
    )
    center = ScreenPoint(x, y, root.depth, root.pixels_per_unit)
    add_sprite(canvas, brush, center, f32(frame.width) * scale, f32(frame.height) * scale, cos, sin)
