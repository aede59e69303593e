"""Computes a blade's shape in the world from the angles at its joints."""

from typing import NamedTuple

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import BLADES, get, get_int, get_vec, put, tuft_at
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, floor
from tuftfx.systems.kernels.types import Array, Floats, Longs, f32
from tuftfx.systems.math.vectors import VecRows, cross, sin_cos, write_vec

_BEND_THAT_HALVES_TWIST = f32(25)
_DEGREES_PER_TWIST_STEP = f32(360 / 2**16)


class BladePlane(NamedTuple):
    """The plane that a blade bends in, and `segment`, the length of each of its segments.

    A *heading* in it is degrees from up toward the tangent.
    """

    root: Vec
    up: Vec
    tangent: Vec
    segment: float


class Angles(NamedTuple):
    """A value for each joint, from the root up."""

    a: float
    b: float
    c: float
    d: float


@equation
def read_angles(tuft: Array, i: int, column: int) -> Angles:
    a, b = get(tuft, column, i), get(tuft, column + 1, i)
    return Angles(a, b, get(tuft, column + 2, i), get(tuft, column + 3, i))


@equation
def write_angles(tuft: Array, i: int, column: int, angles: Angles) -> None:
    put(tuft, column, i, angles.a)
    put(tuft, column + 1, i, angles.b)
    put(tuft, column + 2, i, angles.c)
    put(tuft, column + 3, i, angles.d)


@equation
def headings_of(tuft: Array, i: int) -> Angles:
    """Each segment's degrees from up: the sum of the angles at its joint and those below."""
    a, b, c, d = read_angles(tuft, i, t.ANGLE)
    return Angles(a, a + b, a + b + c, a + b + c + d)


@equation
def plane_of(tuft: Array, i: int) -> BladePlane:
    segment = get(tuft, t.LENGTH, i) * get(tuft, t.GROWN, i) / f32(SEGMENTS)
    up, tangent = get_vec(tuft, t.UP, i), get_vec(tuft, t.TANGENT, i)
    return BladePlane(get_vec(tuft, t.ROOT, i), up, tangent, segment)


@equation
def direction(plane: BladePlane, heading: float) -> Vec:
    """The unit vector of a heading."""
    sin, cos = sin_cos(heading)
    return plane.up * cos + plane.tangent * sin


@equation
def twist_at(tuft: Array, i: int, vertex: int) -> float:
    """Degrees by which a blade's flat side is turned about it at rest. Vertex 0 is the root."""
    twist = get(tuft, t.TWIST, i)
    if vertex:
        pair = get_int(tuft, t.TWIST_ABOVE + ((vertex - 1) >> 1), i)
        twist += f32((pair if vertex & 1 else pair >> 16) & 0xFFFF) * _DEGREES_PER_TWIST_STEP
    return twist


@equation
def facing_at(plane: BladePlane, along: Vec, twist: float, bent: float) -> Vec:
    """The normal of a blade's flat side, on a segment that runs `along` a unit vector.

    A blade bends most easily flat, so being `bent` by some degrees takes away some of its `twist`.
    """
    flat = floor(twist * (1.0 / 180.0) + 0.5) * 180.0
    sin, cos = sin_cos(flat + (twist - flat) / (1.0 + bent / _BEND_THAT_HALVES_TWIST))
    across = cross(plane.up, plane.tangent)
    return cross(across, along) * cos + across * sin


@kernel
def trace_blades(blades: Floats, slots: Longs, vertices: VecRows, facings: VecRows) -> None:
    """Write the vertices of the blades in `slots`, and the facing at each, from the root up."""
    for nth in range(len(slots)):
        tuft, i = tuft_at(blades, slots[nth] // BLADES), slots[nth] % BLADES
        plane, twist = plane_of(tuft, i), twist_at(tuft, i, 0)
        point, heading, bent = plane.root, f32(0.0), f32(0.0)
        write_vec(vertices[nth, 0], point)
        for joint in range(SEGMENTS):
            angle = get(tuft, t.ANGLE + joint, i)
            heading += angle
            along = direction(plane, heading)
            if joint == 0:
                write_vec(facings[nth, 0], facing_at(plane, along, twist, bent))
            point += along * plane.segment
            bent += abs(angle - get(tuft, t.REST + joint, i))
            write_vec(vertices[nth, joint + 1], point)
            twist = twist_at(tuft, i, joint + 1)
            write_vec(facings[nth, joint + 1], facing_at(plane, along, twist, bent))
