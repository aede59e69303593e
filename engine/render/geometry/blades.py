"""Adds one blade to the batches: tapered, as a strip of its image, or as a pose of its image."""

import math
from typing import NamedTuple

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.render.blade_atlas import CUT_COUNT, DEGREES_PER_LEAN, LEAN_COUNT
from tuftfx.render.geometry.batches import HARD_EDGED, BatchWriter
from tuftfx.render.geometry.blade_styles import STRIP
from tuftfx.render.geometry.primitives import (
    Corner,
    CrossSection,
    QuadStyle,
    ScreenRect,
    add_sprite,
    add_taper,
    add_triangle,
    screen_heading,
    tint,
)
from tuftfx.render.view import ScreenPoint, in_depth_range, project, toward_eye
from tuftfx.systems.grass.blade import BladePlane, direction, facing_at, plane_of
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import get, get_int, get_vec
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor, maximum, minimum
from tuftfx.systems.kernels.types import Array, Record, f32, i64, index
from tuftfx.systems.math.vectors import clamp, dot, lerp, normalized, read_vec
from tuftfx.systems.storage.appearance import Color, unpack_color


class DrawnBlade(NamedTuple):
    """Blade `i` of a tuft, `step_fraction` through the latest step. `scale` is its entity's."""

    tuft: Array
    i: int
    plane: BladePlane
    step_fraction: float
    scale: float


@equation
def read_blade(tuft: Array, i: int, step_fraction: float, travels: bool) -> DrawnBlade:
    """A blade at the drawn time. If its patch `travels`, its root is between two steps too."""
    plane = plane_of(tuft, i)
    if travels:
        root = lerp(get_vec(tuft, t.OLD_ROOT, i), plane.root, step_fraction)
        up = lerp(get_vec(tuft, t.OLD_UP, i), plane.up, step_fraction)
        tangent = lerp(get_vec(tuft, t.OLD_TANGENT, i), plane.tangent, step_fraction)
        plane = BladePlane(root, up, tangent, plane.segment)
    scale = get(tuft, t.LENGTH, i) / get(tuft, t.HEIGHT, i)
    return DrawnBlade(tuft, i, plane, step_fraction, scale)


@equation
def _angle(blade: DrawnBlade, joint: int) -> float:
    before = get(blade.tuft, t.OLD_ANGLE + joint, blade.i)
    return lerp(before, get(blade.tuft, t.ANGLE + joint, blade.i), blade.step_fraction)


@equation
def _image_of(style: Record, blade: DrawnBlade) -> int:
    chance = get(blade.tuft, t.IMAGE_RANDOM, blade.i)
    return minimum(i64(chance * f32(style.images)), style.images - 1)


@equation
def _color_at(blade: DrawnBlade, fraction: float, light: float) -> Color:
    root = unpack_color(get_int(blade.tuft, t.ROOT_COLOR, blade.i))
    tip = unpack_color(get_int(blade.tuft, t.COLOR, blade.i))
    rgb = lerp(Vec(root.red, root.green, root.blue), Vec(tip.red, tip.green, tip.blue), fraction)
    rgb = minimum(rgb * light, 255.0)
    return Color(rgb.x, rgb.y, rgb.z, lerp(root.alpha, tip.alpha, fraction))


@equation
def _cross_section(
    view: Record, style: Record, blade: DrawnBlade, position: Vec, along: Vec, fraction: float,
    bent: float,
) -> CrossSection:  # fmt: skip
    """A blade's width and colour, `fraction` of the way up, where it has `bent` so many degrees.

    A bent blade catches more light, which is what shows a gust crossing a field.
    """
    point, seen = project(view, position), f32(1.0)
    light = 1.0 if style.style.flags & HARD_EDGED else 1.0 + minimum(bent, 90.0) * 0.002
    if not style.is_2d:
        normal = facing_at(blade.plane, along, get(blade.tuft, t.TWIST, blade.i), bent)
        eye = toward_eye(view, position)
        seen = maximum(abs(dot(normal, normalized(eye - along * dot(eye, along), normal))), 0.35)
        light *= 0.72 + 0.42 * abs(dot(normal, read_vec(view.light)))
    outline = 1.0 if style.mode == STRIP else (1.0 - fraction) * (0.9 + 1.7 * fraction)
    half = 0.5 * get(blade.tuft, t.WIDTH, blade.i) * blade.scale * point.pixels_per_unit
    color = tint(style.style, _color_at(blade, fraction, light), 1.0)
    return CrossSection(point, fraction, minimum(half * seen * outline, 1e4), color)


@equation
def _edge(section: CrossSection, cos: float, sin: float, side: float) -> Corner:
    """One end of a strip's cross section. An image runs from its top, at -1, down to the root."""
    point, fraction, half, color = section
    reach = side * (half + 0.5)
    x, y, down = point.x - sin * reach, point.y + cos * reach, 1.0 - 2.0 * fraction
    return Corner(x, y, point.depth, down, reach, maximum(half, 0.5), color)


@equation
def add_bent_blade(writer: BatchWriter, style: Record, blade: DrawnBlade) -> None:
    """Add a PLAIN or STRIP blade, segment by segment. One of a few pixels has fewer pieces."""
    view, plane, grown = writer.camera[0], blade.plane, get(blade.tuft, t.GROWN, blade.i)
    position, angle, bent = plane.root, _angle(blade, 0), f32(0.0)
    along = direction(plane, angle)
    tail = _cross_section(view, style, blade, position, along, 0.0, bent)
    pixels = plane.segment * tail.point.pixels_per_unit
    skipped = 0 if pixels > 5.0 or style.mode == STRIP else 1 if pixels > 1.5 else 3
    cos, sin, begun = f32(0.0), f32(0.0), False
    for joint in range(SEGMENTS):
        if joint:
            angle += _angle(blade, joint)
            along = direction(plane, angle)
        position += along * plane.segment
        bent += abs(_angle(blade, joint) - get(blade.tuft, t.REST + joint, blade.i))
        if (joint + 1) & skipped:
            continue
        fraction = grown * f32(joint + 1) * 0.25
        head = _cross_section(view, style, blade, position, along, fraction, bent)
        new_cos, new_sin, _ = heading = screen_heading(tail.point, head.point)
        cos, sin = (cos, sin) if begun else (new_cos, new_sin)
        if in_depth_range(tail.point) and in_depth_range(head.point):
            if style.mode == STRIP:
                frame = style.first_frame + _image_of(style, blade)
                for nth in range(2):
                    a = _edge(tail, cos, sin, 1.0 if nth else -1.0)
                    b = _edge(head, new_cos, new_sin, 1.0) if nth else _edge(tail, cos, sin, 1.0)
                    c = _edge(head, new_cos, new_sin, -1.0)
                    add_triangle(writer, style.style, frame, 2.0 * tail.half_width, a, b, c)
            else:  # it reaches back far enough to fill the notch on the outside of the bend
                notch = tail.half_width * abs(cos * new_sin - sin * new_cos)
                overlap = notch + (0.05 if begun else 0.0)
                add_taper(writer, style.style, tail, head, heading, overlap)
        tail, cos, sin, begun = head, new_cos, new_sin, True


@equation
def add_posed_blade(writer: BatchWriter, style: Record, blade: DrawnBlade) -> None:
    """Add the pose whose tip leans as the blade's does, on the pixel that its root is in."""
    view, plane = writer.camera[0], blade.plane
    root, across, down = project(view, plane.root), read_vec(view.x.axis), read_vec(view.y.axis)
    up_x, up_y, cos, sin = dot(plane.up, across), dot(plane.up, down), f32(1.0), f32(0.0)
    if not abs(up_x) < -1e-4 * up_y:
        size = math.sqrt(up_x * up_x + up_y * up_y)
        cos, sin = -up_y / size, up_x / size
    lean = _angle(blade, 0) + 0.75 * _angle(blade, 1) + 0.5 * _angle(blade, 2)
    lean += 0.25 * _angle(blade, 3)
    if dot(plane.tangent, across) * cos + dot(plane.tangent, down) * sin < 0.0:
        lean = -lean
    pose = i64(clamp((lean + 90.0) * (1.0 / DEGREES_PER_LEAN) + 0.5, 0.0, LEAN_COUNT - 1))
    cut = i64(clamp(get(blade.tuft, t.GROWN, blade.i) * f32(CUT_COUNT) - 0.5, 0.0, CUT_COUNT - 1))
    number = style.first_frame + (_image_of(style, blade) * CUT_COUNT + cut) * LEAN_COUNT + pose
    frame = writer.frames[index(number)]
    scale = get(blade.tuft, t.LENGTH, blade.i) * root.pixels_per_unit / frame.blade_length
    x, y = frame.x * scale, frame.y * scale
    x, y = floor(root.x + 0.001) + x * cos - y * sin, floor(root.y + 0.5) + x * sin + y * cos
    fill = QuadStyle(style.style, number, unpack_color(get_int(blade.tuft, t.COLOR, blade.i)))
    center = ScreenPoint(x, y, root.depth, root.pixels_per_unit)
    rect = ScreenRect(center, f32(frame.width) * scale, f32(frame.height) * scale, cos, sin, 0.0)
    add_sprite(writer, fill, rect)
