"""Bends a blade out of colliders, from base to tip, by bisecting a free and a blocked angle."""

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.grass.blade import Angles, read_angles, write_angles
from tuftfx.systems.grass.collision.trials import (
    MAX_STRIDE,
    NONE,
    NOT_FOUND,
    CollidingBlade,
    SegmentRange,
    bisect,
    find_free_turn,
    first_blocked,
    turned,
)
from tuftfx.systems.grass.dynamics.solver import JOINT_LIMIT, ROOT_LIMIT
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import get, put
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import maximum, minimum
from tuftfx.systems.kernels.types import Array, f32, index
from tuftfx.systems.math.vectors import dot, read_vec

# Angles are in degrees, and rates in degrees a second.
_MAX_RETURN = f32(30)
_SLIP_RATE = f32(200)
_PRESS_RATE, _PRESSED_HEADING = f32(800), f32(88)


@equation
def _apply_turn(blade: CollidingBlade, bent: SegmentRange, turn: float, push: float) -> None:
    """Turn the blade, and take from each joint that turns any speed against the `push`."""
    tuft, i, heading, below = blade.tuft, blade.i, f32(0.0), f32(0.0)
    for joint in range(SEGMENTS):
        heading += get(tuft, t.ANGLE + joint, i)
        new_heading = turned(heading, joint, bent, turn)
        put(tuft, t.ANGLE + joint, i, new_heading - below)
        below = new_heading
        if bent.first <= joint <= bent.last and get(tuft, t.RATE + joint, i) * push <= 0.0:
            put(tuft, t.RATE + joint, i, 0.0)


@equation
def heading_of(tuft: Array, i: int, column: int, segment: int) -> float:
    """A segment's degrees from up: the sum of the angles in `column`, up to its joint."""
    heading = f32(0.0)
    for joint in range(segment + 1):
        heading += get(tuft, column + joint, i)
    return heading


@equation
def avoid(
    blade: CollidingBlade,
    segment: int, collider_row: int, lowest: int, side: float, steps: int, dt: float,
) -> bool:  # fmt: skip
    """Free a blocked segment by bowing the joints from `lowest` up to it. Says whether it is free.

    `side` is the way that the blade was being pushed, or 0. A blade that lies under a collider
    never snaps to the other side of it: it slips there, a little in each step.
    """
    tuft, i, collider = blade.tuft, blade.i, blade.colliders[index(collider_row)]
    heading = heading_of(tuft, i, t.ANGLE, segment)
    back = heading_of(tuft, i, t.OLD_ANGLE, segment) - heading
    if side == 0.0 and abs(heading) > _MAX_RETURN:
        side = 1.0 if heading > 0.0 else -1.0
    travel = read_vec(collider.travel)
    preferred = side if side else -1.0 if dot(travel, blade.plane.tangent) < 0.0 else 1.0

    # One that lies under a travelling collider waits for it to pass, which spares a long search.
    slip, waits = _SLIP_RATE * dt, get(tuft, t.UNDER, i) > 0.0 and dot(travel, travel) > 0.0
    max_turn = abs(back) + slip if waits else JOINT_LIMIT + abs(heading)
    bent, free, blocked = SegmentRange(lowest, segment), NOT_FOUND, NOT_FOUND
    for attempt in range(2 if lowest < segment else 1):
        # If the joints below are wedged, the only way out that they give is a long way round.
        trial = SegmentRange(segment if attempt else lowest, segment)
        found, beside = find_free_turn(blade, trial, back, preferred, minimum(max_turn, abs(free)))
        if abs(found) < abs(free):
            bent, free, blocked = trial, found, beside
        if free == back or abs(free) <= MAX_STRIDE:
            break
    if free == NOT_FOUND:
        if collider.moving and side:
            _apply_turn(blade, SegmentRange(lowest, segment), back, 0.0)
            put(tuft, t.SIDE, i, side)
            put(tuft, t.UNDER, i, 1.0)
        return False

    turn = bisect(blade, bent, free, blocked, steps)
    if get(tuft, t.UNDER, i):
        slips = free != back and abs(turn - back) > slip
    else:
        slips = free != back and (back - turn) * side > maximum(_MAX_RETURN, slip)
    slipped = back + (slip if turn > back else -slip)
    if slips and segment > lowest:
        wedges = first_blocked(blade, bent, slipped, SegmentRange(lowest, segment - 1))[1]
        if wedges != NONE and wedges != collider_row:
            write_angles(tuft, i, t.ANGLE, read_angles(tuft, i, t.OLD_ANGLE))
            bent, slipped = SegmentRange(0, SEGMENTS - 1), 0.0
    _apply_turn(blade, bent, slipped if slips else turn, 0.0 if slips else turn)
    if not get(tuft, t.SIDE, i):
        put(tuft, t.SIDE, i, side if slips and side else 1.0 if turn > 0.0 else -1.0)
    if slips:
        put(tuft, t.UNDER, i, 1.0)
    return not slips


@equation
def _squared_distance(x: Angles, y: Angles) -> float:
    a, b, c, d = x.a - y.a, x.b - y.b, x.c - y.c, x.d - y.d
    return a * a + b * b + c * c + d * d


@equation
def revert_unless_closer(blade: CollidingBlade, unblocked: Angles, lowest: int) -> None:
    """Go back to the last step's pose if that is free, and at least as near the `unblocked` one.

    Otherwise a wedged blade would be knocked to and fro for ever.
    """
    tuft, i = blade.tuft, blade.i
    now, was = read_angles(tuft, i, t.ANGLE), read_angles(tuft, i, t.OLD_ANGLE)
    was_closer = _squared_distance(now, unblocked) >= _squared_distance(was, unblocked)
    if lowest < SEGMENTS and (get(tuft, t.UNDER, i) or was_closer):
        write_angles(tuft, i, t.ANGLE, was)
        movable = SegmentRange(lowest, SEGMENTS - 1)
        if first_blocked(blade, movable, 0.0, movable)[0] == NONE:
            write_angles(tuft, i, t.RATE, Angles(0.0, 0.0, 0.0, 0.0))
            put(tuft, t.UNDER, i, 0.0)
        else:
            write_angles(tuft, i, t.ANGLE, now)


@equation
def press(tuft: Array, i: int, side: float, depth: float, dt: float) -> None:
    """Lay down a blade that would stand `depth` of the way into a pusher. It cannot rise."""
    heading, was, below = f32(0.0), f32(0.0), f32(0.0)
    for joint in range(SEGMENTS):
        heading += get(tuft, t.ANGLE + joint, i) * side
        was += get(tuft, t.OLD_ANGLE + joint, i) * side
        wanted = _PRESSED_HEADING * minimum(depth * (f32(joint) + 1.5), 1.0)
        pressed = maximum(heading, maximum(was, minimum(wanted, was + _PRESS_RATE * dt)))
        pressed = minimum(pressed, maximum(was, ROOT_LIMIT))
        put(tuft, t.ANGLE + joint, i, (pressed - below) * side)
        put(tuft, t.RATE + joint, i, 0.0)
        below = pressed
    put(tuft, t.SIDE, i, side)
    put(tuft, t.UNDER, i, 1.0)
