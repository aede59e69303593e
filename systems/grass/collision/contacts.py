"""Finds the blades that may touch a collider, and presses, grabs or bends each of them."""

from typing import NamedTuple

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.grass.blade import plane_of, read_angles
from tuftfx.systems.grass.collision import avoidance
from tuftfx.systems.grass.collision.colliders import Colliders, may_touch
from tuftfx.systems.grass.collision.grabbing import bend_to_pin, try_to_grab
from tuftfx.systems.grass.collision.pushers import cast_segment, disc_of
from tuftfx.systems.grass.collision.segment_cast import blocks
from tuftfx.systems.grass.collision.trials import (
    NONE,
    UNTESTED_BASE,
    CollidingBlade,
    SegmentRange,
    first_blocked,
)
from tuftfx.systems.grass.dynamics.loads import COS, LOAD_COLUMNS, SIN
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import BLADES, get, get_int, get_vec, put, put_int, put_vec
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import Vec, copy_record, maximum, minimum
from tuftfx.systems.kernels.types import Array, Floats, Ints, Record, f32, index
from tuftfx.systems.math.pose import read_pose, rotate
from tuftfx.systems.math.vectors import absolute, box_gap, clamp, dot, length, read_vec, sin_cos

# More columns of the scratch block: each blade's bounding box, and whether it needs the full test.
LOW, HIGH, MARK = LOAD_COLUMNS, LOAD_COLUMNS + 3, LOAD_COLUMNS + 6
SCRATCH_SIZE = (MARK + 1) * BLADES


class NearbyColliders(NamedTuple):
    """The colliders near a tuft, which are the first `listed` of `rows`.

    `blade_list` is as long as `rows`, for each blade in turn to list its own.
    """

    colliders: Colliders
    geometry: Geometry
    rows: Ints
    listed: int
    blade_list: Ints


@equation
def _write_headings(tuft: Array, i: int, scratch: Floats) -> None:
    """Write a blade's SIN and COS in the scratch block, and mark it if it was in contact."""
    heading = f32(0.0)
    for segment in range(SEGMENTS):
        heading += get(tuft, t.ANGLE + segment, i)
        sin, cos = sin_cos(heading)
        put(scratch, SIN + segment, i, sin)
        put(scratch, COS + segment, i, cos)
    put(scratch, MARK, i, get(tuft, t.CONTACT, i))


@equation
def _write_bounds(tuft: Array, i: int, scratch: Floats) -> None:
    """Write a blade's bounding box in the scratch block."""
    plane = plane_of(tuft, i)
    point = low = high = plane.root
    for segment in range(SEGMENTS):
        sin, cos = get(scratch, SIN + segment, i), get(scratch, COS + segment, i)
        step = (plane.up * cos + plane.tangent * sin) * plane.segment
        if segment == 0:
            low = high = point + step * UNTESTED_BASE
        point += step
        low, high = minimum(low, point), maximum(high, point)
    put_vec(scratch, LOW, i, low)
    put_vec(scratch, HIGH, i, high)


@equation
def _mark_pushed(tuft: Array, pusher: Record, gap: float, scratch: Floats) -> None:
    """Mark each blade that touches a pusher, or is near enough to be pressed by it."""
    for i in range(BLADES):
        plane, is_near = plane_of(tuft, i), False
        disc = disc_of(plane, pusher, gap + UNTESTED_BASE * plane.segment)
        for segment in range(SEGMENTS):
            sin, cos = get(scratch, SIN + segment, i), get(scratch, COS + segment, i)
            touches, disc = cast_segment(disc, sin, cos, 0.0, plane.segment)
            is_near |= touches
        put(scratch, MARK, i, 1.0 if is_near else get(scratch, MARK, i))


@equation
def _mark_near(collider: Record, gap: float, scratch: Floats) -> None:
    """Mark each blade whose bounding box comes within `gap` of a deflector."""
    pose = read_pose(collider.pose)
    normal, is_plane = rotate(pose, Vec(0.0, 1.0, 0.0)), collider.traits.is_infinite
    near, far = read_vec(collider.low), read_vec(collider.high)
    for i in range(BLADES):
        low, high = get_vec(scratch, LOW, i), get_vec(scratch, HIGH, i)
        is_near = box_gap(low, high, near, far) <= gap
        height = abs(dot((low + high) * 0.5 - pose.position, normal))
        is_near &= (not is_plane) | (height <= gap + 0.5001 * dot(high - low, absolute(normal)))
        put(scratch, MARK, i, 1.0 if is_near else get(scratch, MARK, i))


@equation
def _list_and_press(
    tuft: Array, i: int, nearby: NearbyColliders, gap: float, side: float, dt: float
) -> CollidingBlade:
    """List the colliders that a blade can avoid. The pushers that stand on its root flatten it."""
    colliders, geometry, rows, listed, blade_list = nearby
    plane = plane_of(tuft, i)
    depth, away, reach = f32(0.0), f32(0.0), plane.segment * f32(SEGMENTS)
    deflectors = count = 0
    for nth in range(listed):
        collider = colliders[index(rows[nth])]
        if not may_touch(collider, plane.root - reach, plane.root + reach, gap):
            continue
        has_gap = gap > 0.0
        if collider.is_pusher:
            offset = plane.root - read_vec(collider.pose.position)
            radius = collider.pose.scale.x + gap + UNTESTED_BASE * plane.segment
            if length(offset) < radius:
                nearest = offset + plane.up * clamp(-dot(offset, plane.up), 0.0, reach)
                if 1.0 - length(nearest) / radius > depth:
                    depth, away = 1.0 - length(nearest) / radius, dot(offset, plane.tangent)
                continue
        elif has_gap:  # what a blade stands on has none
            base = UNTESTED_BASE * reach
            has_gap = not blocks(geometry, collider, plane.root, plane.up, base, gap)
        blade_list[index(count)] = 2 * rows[nth] + has_gap
        count += 1
        deflectors += not collider.is_pusher  # which come first in the table
    if depth > 0.0:
        avoidance.press(tuft, i, side if side else -1.0 if away < 0.0 else 1.0, depth, dt)
        put(tuft, t.CONTACT, i, 1.0)
    return CollidingBlade(tuft, i, plane, colliders, geometry, blade_list, deflectors, count, gap)


@routine
def collide_blade(
    tuft: Array, i: int, nearby: NearbyColliders, material: Record, dt: float
) -> None:
    """Free one blade's segments from the root up, and note what it touches."""
    side, was_free = get(tuft, t.SIDE, i), not get(tuft, t.CONTACT, i)
    put(tuft, t.CONTACT, i, 0.0)
    put(tuft, t.SIDE, i, 0.0)
    blade = _list_and_press(tuft, i, nearby, material.gap, side, dt)
    is_pressed = get(tuft, t.CONTACT, i) > 0.0
    may_grab = material.grab_cosine <= 1.0 and not is_pressed
    lowest, tested, is_under, unblocked = 0, 0, False, read_angles(tuft, i, t.ANGLE)
    while tested < SEGMENTS:
        is_pinned = may_grab and get_int(tuft, t.PINNED_TO, i) != 0 and bend_to_pin(blade)
        last = SEGMENTS - 2 if is_pinned else SEGMENTS - 1
        whole, untested = SegmentRange(0, last), SegmentRange(tested, last)
        segment, row = first_blocked(blade, whole, 0.0, untested)
        if is_pinned and segment == NONE:
            put(tuft, t.CONTACT, i, f32(SEGMENTS))
            return
        put_int(tuft, t.PINNED_TO, i, 0)
        if segment == NONE:
            break
        if may_grab and was_free and tested == 0 and segment == SEGMENTS - 1:
            try_to_grab(blade, row, material.grab_cosine)
            was_free = False
            continue
        put(tuft, t.CONTACT, i, f32(segment + 1))
        if not avoidance.avoid(blade, segment, row, lowest, side, material.halving_steps, dt):
            is_under = get(tuft, t.UNDER, i) > 0.0 and get(tuft, t.SIDE, i) != 0.0
            if is_under:
                break
            lowest = segment + 1  # it is buried there, and the rest of it can still give way
        tested = segment + 1
    put(tuft, t.UNDER, i, f32(is_under))
    if tested or is_under:
        avoidance.revert_unless_closer(blade, unblocked, lowest)
    if is_pressed:
        put(tuft, t.UNDER, i, 1.0)


@equation
def collide_tuft(
    tuft: Array, count: int, nearby: NearbyColliders, material: Record, scratch: Floats, dt: float
) -> bool:
    """Collide the `count` blades of a tuft, and say whether any touches anything."""
    for i in range(BLADES):
        _write_headings(tuft, i, scratch)
    for nth in range(nearby.listed):
        collider = nearby.colliders[index(nearby.rows[nth])]
        if collider.is_pusher:
            _mark_pushed(tuft, copy_record(collider), material.gap, scratch)
            continue
        if nth == 0:  # deflectors come first
            for i in range(BLADES):
                _write_bounds(tuft, i, scratch)
        _mark_near(collider, material.gap, scratch)
    touched = False
    for i in range(count):
        if get(scratch, MARK, i):
            collide_blade(tuft, i, nearby, material, dt)
            touched |= get(tuft, t.CONTACT, i) > 0.0
    return touched
