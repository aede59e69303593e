"""Draws a blade that bends, piece by piece: tapered, or as a strip of its image.

On the CPU, cross sections are traced a tuft at a time, in loops that vectorise, and the blades are
then added from far to near. A shader does both for one blade, in `add_bent_blade`.
"""

from typing import NamedTuple

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.render.geometry.batches import HARD_EDGED, BatchWriter
from tuftfx.render.geometry.blade_styles import POSED, STRIP
from tuftfx.render.geometry.blades import (
    DrawnBlade,
    GrassDrawInputs,
    drawn_angle,
    drawn_time,
    image_of,
    read_blade,
)
from tuftfx.render.geometry.primitives import (
    Corner,
    CrossSection,
    add_taper,
    add_triangle,
    screen_heading,
    tint,
)
from tuftfx.render.view import ScreenPoint, View, in_depth_range, project, toward_eye
from tuftfx.systems.grass.blade import direction, facing_at, twist_at
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import (
    BLADES,
    get,
    get_int,
    get_vec,
    put,
    put_int,
    put_vec,
    tuft_at,
)
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, copy_record, float_view, maximum, minimum
from tuftfx.systems.kernels.types import Array, Floats, Ints, Record, f32, i64, index
from tuftfx.systems.math.vectors import dot, lerp, normalized, read_vec
from tuftfx.systems.storage.appearance import Color, unpack_color

_X, _Y, _DEPTH, _SCALE, _HALF_WIDTH, _COLOR, _SECTION_COLUMNS = range(7)
_POSITION, _HEADING, _BENT = 0, 3, 4

SECTIONS_SIZE = (SEGMENTS + 1) * _SECTION_COLUMNS * BLADES
"""The floats that hold one tuft's cross sections: a few columns for each vertex."""

TRACE_SCRATCH_SIZE = 5 * BLADES


class _Vertex(NamedTuple):
    """A point of a blade in the world, with the heading of the segment that ends there.

    `bent` is how many degrees the joints below it are from rest.
    """

    position: Vec
    heading: float
    bent: float


class _Joint(NamedTuple):
    """Where the last piece of a blade ended, and its direction on screen: zero before the first."""

    section: CrossSection
    cos: float
    sin: float


@equation
def _color_at(blade: DrawnBlade, fraction: float, light: float) -> Color:
    root = unpack_color(get_int(blade.tuft, t.ROOT_COLOR, blade.i))
    tip = unpack_color(get_int(blade.tuft, t.COLOR, blade.i))
    rgb = lerp(Vec(root.red, root.green, root.blue), Vec(tip.red, tip.green, tip.blue), fraction)
    rgb = minimum(rgb * light, 255.0)
    return Color(rgb.x, rgb.y, rgb.z, lerp(root.alpha, tip.alpha, fraction))


@equation
def _fraction_at(tuft: Array, i: int, vertex: int) -> float:
    """How far a vertex is along the whole blade, which may be cut. Vertex 0 is the root."""
    return get(tuft, t.GROWN, i) * f32(vertex) * 0.25


@equation
def _trace(
    view: Record, style: Record, blade: DrawnBlade, below: _Vertex, vertex: int
) -> tuple[_Vertex, CrossSection]:
    """A vertex, from the one `below` it, and the blade's width and colour there.

    A bent blade catches more light, which is what shows a gust crossing a field.
    """
    joint = maximum(vertex - 1, 0)
    angle = drawn_angle(blade, joint)
    heading = below.heading + angle if vertex > 1 else angle
    along, rest = direction(blade.plane, heading), get(blade.tuft, t.REST + joint, blade.i)
    position = below.position + along * blade.plane.segment if vertex else blade.plane.root
    bent = below.bent + abs(angle - rest) if vertex else 0.0

    point, seen = project(view, position), f32(1.0)
    fraction = _fraction_at(blade.tuft, blade.i, vertex)
    light = 1.0 if style.style.flags & HARD_EDGED else 1.0 + minimum(bent, 90.0) * 0.002
    if not style.is_2d:
        twist = twist_at(blade.tuft, blade.i, vertex if style.is_twisted else 0)
        normal = facing_at(blade.plane, along, twist, bent)
        eye = toward_eye(view, position)
        seen = maximum(abs(dot(normal, normalized(eye - along * dot(eye, along), normal))), 0.35)
        light *= 0.72 + 0.42 * abs(dot(normal, read_vec(view.light)))
    outline = 1.0 if style.mode == STRIP else (1.0 - fraction) * (0.9 + 1.7 * fraction)
    half = 0.5 * get(blade.tuft, t.WIDTH, blade.i) * blade.scale * point.pixels_per_unit
    color = tint(style.style, _color_at(blade, fraction, light), 1.0)
    section = CrossSection(point, fraction, minimum(half * seen * outline, 1e4), color)
    return _Vertex(position, heading, bent), section


@equation
def _edge(style: Record, section: CrossSection, cos: float, sin: float, side: float) -> Corner:
    """One end of a strip's cross section. An image runs from its top, at -1, to its bottom."""
    point, fraction, half, color = section
    reach, down = side * (half + 0.5), 2.0 * style.pivot_y * (1.0 - fraction) - 1.0
    flip = -1.0 if style.is_mirrored else 1.0
    aside = reach + flip * (1.0 - 2.0 * style.pivot_x) * half
    x, y = point.x - sin * aside, point.y + cos * aside
    return Corner(x, y, point.depth, down, flip * reach, maximum(half, 0.5), color)


@equation
def _image_bottom(style: Record, root: CrossSection, head: CrossSection) -> CrossSection:
    """Where a strip starts: back along its first segment, by the part that is below the pivot."""
    fraction = 1.0 - 1.0 / style.pivot_y
    t, at = fraction / maximum(head.fraction, 1e-6), root.point
    x, y = at.x + (head.point.x - at.x) * t, at.y + (head.point.y - at.y) * t
    point = ScreenPoint(x, y, at.depth, at.pixels_per_unit)
    return CrossSection(point, fraction, root.half_width, root.color)


@equation
def _segments_per_piece(style: Record, blade: DrawnBlade, root: CrossSection) -> int:
    """A blade of a few pixels is drawn in fewer pieces."""
    pixels = blade.plane.segment * root.point.pixels_per_unit
    return 1 if pixels > 5.0 or style.mode == STRIP else 2 if pixels > 1.5 else SEGMENTS


@equation
def _add_piece(
    writer: BatchWriter, style: Record, blade: DrawnBlade, joint: _Joint, head: CrossSection
) -> _Joint:
    """Add the piece of a blade from a joint up to `head`, and return the next joint."""
    tail, cos, sin = joint
    new_cos, new_sin, _ = heading = screen_heading(tail.point, head.point)
    is_first = cos == 0.0 and sin == 0.0
    cos, sin = (new_cos, new_sin) if is_first else (cos, sin)
    if in_depth_range(tail.point) and in_depth_range(head.point):
        if style.mode == STRIP:
            frame = style.first_frame + image_of(style, blade)
            tail = _image_bottom(style, tail, head) if is_first else tail
            right = _edge(style, tail, cos, sin, 1.0)
            for nth in range(2):
                a = right if nth else _edge(style, tail, cos, sin, -1.0)
                b = _edge(style, head, new_cos, new_sin, 1.0) if nth else right
                c = _edge(style, head, new_cos, new_sin, -1.0)
                add_triangle(writer, style.style, frame, 2.0 * tail.half_width, a, b, c)
        else:  # it reaches back far enough to fill the notch on the outside of the bend
            notch = tail.half_width * abs(cos * new_sin - sin * new_cos)
            add_taper(writer, style.style, tail, head, heading, notch + (0.0 if is_first else 0.05))
    return _Joint(head, new_cos, new_sin)


@equation
def add_bent_blade(writer: BatchWriter, style: Record, blade: DrawnBlade) -> None:
    """Trace one PLAIN or STRIP blade, and add it."""
    view = writer.camera[0]
    vertex, root = _trace(view, style, blade, _Vertex(blade.plane.root, 0.0, 0.0), 0)
    joint, stride = _Joint(root, 0.0, 0.0), _segments_per_piece(style, blade, root)
    for number in range(1, SEGMENTS + 1):
        vertex, head = _trace(view, style, blade, vertex, number)
        if not number & (stride - 1):
            joint = _add_piece(writer, style, blade, joint, head)


@equation
def _columns_of(sections: Floats, place: int, vertex: int) -> Array:
    size = _SECTION_COLUMNS * BLADES
    return float_view(sections, place * SECTIONS_SIZE + vertex * size, size)


@kernel
def trace_tufts(
    grass: GrassDrawInputs, view: View, numbers: Ints, first: int, last: int,
    sections: Floats, scratch: Floats,
) -> None:  # fmt: skip
    """Write the cross sections of the tufts in `numbers`, from `first` up to `last`, that bend.

    Each tuft has SECTIONS_SIZE of `sections`. `scratch` keeps the last `_Vertex` of each blade.
    """
    camera = copy_record(view[0])
    for place in range(first, last):
        row, tuft = grass.tufts[index(numbers[place])], tuft_at(grass.blades, i64(numbers[place]))
        style = copy_record(grass.styles[index(row.patch)])
        fraction, travels = drawn_time(grass, row)
        for number in range(0 if style.mode == POSED else SEGMENTS + 1):
            columns = _columns_of(sections, place, number)
            for i in range(BLADES):
                heading, bent = get(scratch, _HEADING, i), get(scratch, _BENT, i)
                below = _Vertex(get_vec(scratch, _POSITION, i), heading, bent)
                blade = read_blade(tuft, i, fraction, travels)
                vertex, (point, _, half_width, color) = _trace(camera, style, blade, below, number)
                put_vec(scratch, _POSITION, i, vertex.position)
                put(scratch, _HEADING, i, vertex.heading)
                put(scratch, _BENT, i, vertex.bent)
                put_vec(columns, _X, i, Vec(point.x, point.y, point.depth))
                put(columns, _SCALE, i, point.pixels_per_unit)
                put(columns, _HALF_WIDTH, i, half_width)
                put_int(columns, _COLOR, i, color)


@equation
def root_depth(sections: Floats, place: int, i: int) -> float:
    """The depth of blade `i` of the tuft at a `place` among those given to `trace_tufts`."""
    return get(_columns_of(sections, place, 0), _DEPTH, i)


@equation
def _read_section(sections: Floats, place: int, blade: DrawnBlade, vertex: int) -> CrossSection:
    columns, i = _columns_of(sections, place, vertex), blade.i
    x, y, depth = get(columns, _X, i), get(columns, _Y, i), get(columns, _DEPTH, i)
    point = ScreenPoint(x, y, depth, get(columns, _SCALE, i))
    fraction = _fraction_at(blade.tuft, i, vertex)
    return CrossSection(point, fraction, get(columns, _HALF_WIDTH, i), get_int(columns, _COLOR, i))


@equation
def add_traced_blade(
    writer: BatchWriter, style: Record, blade: DrawnBlade, sections: Floats, place: int
) -> None:
    """Add a blade of the tuft at a `place` among those that were given to `trace_tufts`."""
    root = _read_section(sections, place, blade, 0)
    joint, stride = _Joint(root, 0.0, 0.0), _segments_per_piece(style, blade, root)
    number = stride
    while number <= SEGMENTS:
        head = _read_section(sections, place, blade, number)
        joint, number = _add_piece(writer, style, blade, joint, head), number + stride
