"""Pins a blade's tip where it is struck nearly head-on, and bows the blade in an arch to it."""

import math

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.grass.blade import direction
from tuftfx.systems.grass.collision.avoidance import heading_of
from tuftfx.systems.grass.collision.segment_cast import intersect
from tuftfx.systems.grass.collision.trials import CollidingBlade
from tuftfx.systems.grass.dynamics.solver import ROOT_LIMIT
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import get, get_int, get_vec, put, put_int, put_vec
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, minimum
from tuftfx.systems.kernels.types import f32, i32, index
from tuftfx.systems.math.pose import read_pose, rotate, to_local, to_world
from tuftfx.systems.math.vectors import (
    DEGREES_PER_RADIAN,
    cross,
    dot,
    length,
    normalized,
    to_float32,
)

_MIN_CHORD = f32(0.3)
_MAX_OUT_OF_PLANE = f32(0.2)
_GLANCING = f32(0.4)  # the cosine at which a tip slides off


@equation
def _packed(normal: Vec) -> int:
    """A unit vector in ten bits for each axis, which is enough to tell a glancing surface."""
    steps = normal * 511.0 + 512.5
    return i32(i32(steps.x) | i32(steps.y) << 10 | i32(steps.z) << 20)


@equation
def _unpacked(bits: int) -> Vec:
    return (Vec(f32(bits & 1023), f32(bits >> 10 & 1023), f32(bits >> 20)) - 512.0) / 511.0


@equation
def arch_angle(chord: float) -> float:
    """The bend at each joint of an even arch whose ends are this fraction of its length apart.

    With c the cosine of half that bend, chord = 2 c^3 - c, which Newton's method solves.
    """
    c = f32(1.0)
    for _ in range(6):
        c -= (2.0 * c * c * c - c - chord) / (6.0 * c * c - 1.0)
    return 2.0 * DEGREES_PER_RADIAN * math.acos(minimum(c, 1.0))


@equation
def try_to_grab(blade: CollidingBlade, collider_row: int, min_cosine: float) -> None:
    """Pin a blade whose last segment is blocked, if it hits the surface squarely enough."""
    tuft, i, plane = blade.tuft, blade.i, blade.plane
    collider, base, along = blade.colliders[index(collider_row)], plane.root, plane.up * 0.0
    for segment in range(SEGMENTS):
        base += along * plane.segment
        along = direction(plane, heading_of(tuft, i, t.ANGLE, segment))
    crossing = intersect(blade.geometry, collider, base, base + along * plane.segment, blade.gap)
    pose = read_pose(collider.pose)
    normal = to_float32(normalized(crossing.normal, crossing.normal * 0.0))
    if 0.0 < crossing.t <= 1.0 and -dot(along, rotate(pose, normal)) >= min_cosine:
        pin = base + along * (plane.segment * (f32(crossing.t) - 1e-3))
        put_int(tuft, t.PINNED_TO, i, collider.tag)
        put_vec(tuft, t.PIN, i, to_local(pose, pin))
        put_int(tuft, t.PIN_NORMAL, i, _packed(normal))


@equation
def bend_to_pin(blade: CollidingBlade) -> bool:
    """Bow a pinned blade to its pin, and say whether it could be."""
    tuft, i, plane = blade.tuft, blade.i, blade.plane
    for nth in range(blade.listed):
        collider = blade.colliders[index(blade.near[nth] >> 1)]
        if collider.tag != get_int(tuft, t.PINNED_TO, i):
            continue
        pose = read_pose(collider.pose)
        offset = to_world(pose, get_vec(tuft, t.PIN, i)) - plane.root
        offset = offset / (plane.segment * f32(SEGMENTS))
        across, up = dot(offset, plane.tangent), dot(offset, plane.up)
        chord = math.sqrt(across * across + up * up)
        normal = rotate(pose, _unpacked(get_int(tuft, t.PIN_NORMAL, i)))
        squareness = -dot(offset, normal) / length(offset)
        aside = abs(dot(offset, cross(plane.up, plane.tangent)))
        if not _MIN_CHORD <= chord <= 1.0 or aside > _MAX_OUT_OF_PLANE:
            return False
        curl = heading_of(tuft, i, t.OLD_ANGLE, SEGMENTS - 1) - get(tuft, t.OLD_ANGLE, i)
        bend = arch_angle(chord) * (-1.0 if curl < 0.0 else 1.0)
        at_root = math.atan2(across, up) * DEGREES_PER_RADIAN - 1.5 * bend
        if squareness < _GLANCING or abs(at_root) > ROOT_LIMIT:
            return False
        for joint in range(SEGMENTS):
            put(tuft, t.ANGLE + joint, i, bend if joint else at_root)
            put(tuft, t.RATE + joint, i, 0.0)
        return True
    return False
