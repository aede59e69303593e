"""Tries turns of a blade, to find one that frees it and then the least that does.

Pushers are tested at TRIALS turns at once, in a loop that vectorises. Deflectors cost much more, so
they are tested only at the turns that the search comes to.
"""

from typing import NamedTuple

from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.grass.blade import BladePlane, direction, headings_of
from tuftfx.systems.grass.collision.colliders import Colliders
from tuftfx.systems.grass.collision.pushers import Disc, cast_segment, disc_of
from tuftfx.systems.grass.collision.segment_cast import blocks
from tuftfx.systems.grass.dynamics.solver import JOINT_LIMIT, ROOT_LIMIT
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import get
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import floor, maximum
from tuftfx.systems.kernels.types import Array, Ints, f32, i32, i64, index
from tuftfx.systems.math.vectors import clamp

NONE = -1
NOT_FOUND = f32(1e9)
UNTESTED_BASE = f32(0.02)
"""This fraction of the first segment is not tested, so that a root can stand on a deflector."""

MAX_STRIDE = f32(10)
"""The most degrees between one turn that a search tries and the next."""

TRIALS = 16
"""A power of two. A shader has no use for vector loops, so it takes 2."""


class CollidingBlade(NamedTuple):
    """Blade `i` of a tuft, and the colliders that it can reach: the first `listed` of `near`.

    Each is listed as twice its row, plus one if the gap applies to it. The first `deflectors`
    are those, and the rest are pushers.
    """

    tuft: Array
    i: int
    plane: BladePlane
    colliders: Colliders
    geometry: Geometry
    near: Ints
    deflectors: int
    listed: int
    gap: float


class SegmentRange(NamedTuple):
    """Segments `first` to `last`. In a turn, the last turns by all of it and the rest by less."""

    first: int
    last: int


@equation
def turned(heading: float, segment: int, bent: SegmentRange, turn: float) -> float:
    """A segment's heading after a turn. That stops at level, unless it already hangs lower."""
    fraction = clamp(f32(segment - bent.first + 1) / f32(bent.last - bent.first + 1), 0.0, 1.0)
    hangs = segment > 0 and abs(heading) > ROOT_LIMIT + 10.0
    limit = maximum(JOINT_LIMIT if hangs else ROOT_LIMIT, abs(heading))
    return clamp(heading + turn * fraction, -limit, limit)


@equation
def _pusher_disc(blade: CollidingBlade, nth: int) -> Disc:
    gap = blade.gap if blade.near[nth] & 1 else 0.0
    return disc_of(blade.plane, blade.colliders[index(blade.near[nth] >> 1)], gap)


@equation
def _cast(disc: Disc, heading: float, skipped: float, length: float) -> tuple[bool, Disc]:
    """`cast_segment` at a heading. Its sine and cosine are within 0.00001, at half the cost."""
    turns = heading * (1.0 / 360.0)
    x = turns - floor(turns + 0.5)
    xx, x4 = x * x, (x * x) * (x * x)
    sin = 6.2830541 - 41.331121 * xx + x4 * (81.365468 - 74.470789 * xx + 32.768526 * x4)
    cos = -19.739043 + 64.93007 * xx + x4 * (-85.284532 + 58.842105 * xx - 21.146138 * x4)
    return cast_segment(disc, x * sin, 1.0 + xx * cos, skipped, length)


@equation
def _blocked_by_disc(
    blade: CollidingBlade, disc: Disc, bent: SegmentRange, turn: float, tested: SegmentRange
) -> int:
    """After a turn, a bit for each of the `tested` segments that touches a disc.

    The segments are written out, because a loop with another inside it does not vectorise.
    """
    headings, length = headings_of(blade.tuft, blade.i), blade.plane.segment
    a, disc = _cast(disc, turned(headings.a, 0, bent, turn), UNTESTED_BASE * length, length)
    b, disc = _cast(disc, turned(headings.b, 1, bent, turn), 0.0, length)
    c, disc = _cast(disc, turned(headings.c, 2, bent, turn), 0.0, length)
    d, disc = _cast(disc, turned(headings.d, 3, bent, turn), 0.0, length)
    touching = i32(i32(a) | i32(b) << 1 | i32(c) << 2 | i32(d) << 3)
    return i32(touching & i32((2 << tested.last) - (1 << tested.first)))


@equation
def blocked_by_deflector(
    blade: CollidingBlade, bent: SegmentRange, turn: float, tested: SegmentRange
) -> tuple[int, int]:
    """As `first_blocked`, for deflectors alone."""
    plane, base, heading = blade.plane, blade.plane.root, f32(0.0)
    for segment in range(tested.last + 1 if blade.deflectors else 0):
        heading += get(blade.tuft, t.ANGLE + segment, blade.i)
        along = direction(plane, turned(heading, segment, bent, turn))
        skipped = 0.0 if segment else UNTESTED_BASE * plane.segment
        for nth in range(blade.deflectors if segment >= tested.first else 0):
            row, gap = blade.near[nth] >> 1, blade.gap if blade.near[nth] & 1 else 0.0
            collider, start = blade.colliders[index(row)], base + along * skipped
            if blocks(blade.geometry, collider, start, along, plane.segment - skipped, gap):
                return segment, i64(row)
        base += along * plane.segment
    return NONE, NONE


@equation
def first_blocked(
    blade: CollidingBlade, bent: SegmentRange, turn: float, tested: SegmentRange
) -> tuple[int, int]:
    """After a turn, the lowest blocked one of the `tested` segments, and its collider; or NONE."""
    segment, row = blocked_by_deflector(blade, bent, turn, tested)
    for nth in range(blade.deflectors, blade.listed):
        bits = _blocked_by_disc(blade, _pusher_disc(blade, nth), bent, turn, tested)
        lowest = 0 if bits & 1 else 1 if bits & 2 else 2 if bits & 4 else 3
        if bits and (segment == NONE or lowest < segment):
            segment, row = i64(lowest), i64(blade.near[nth] >> 1)
    return segment, row


@equation
def _reach(round_number: float) -> float:
    """How far out a search tries in each round, from 0: 1, 4, 13, 23, 33 degrees, and so on."""
    return maximum(maximum(3.0 * round_number + 1.0, MAX_STRIDE * round_number - 7.0), 0.0)


@equation
def _search_turn(trial: int, back: float, side: float) -> tuple[float, float]:
    """The turn that a search makes in a trial, and the one before it on the same side."""
    round_number, sign = f32(i32((trial - 1) >> 1)), side if trial & 1 else -side
    return sign * _reach(round_number) if trial else back, sign * _reach(round_number - 1.0)


@equation
def find_free_turn(
    blade: CollidingBlade, bent: SegmentRange, back: float, side: float, max_turn: float
) -> tuple[float, float]:
    """A free turn and a blocked one. It tries `back`, and then further out on each side."""
    trial, pushed = 0, i32(0)
    turn, nearer = _search_turn(trial, back, side)
    while abs(nearer) <= max_turn:
        if trial % TRIALS == 0:
            pushed = i32(0)  # a bit for each of the next trials that a pusher blocks
            for nth in range(blade.deflectors, blade.listed):
                disc = _pusher_disc(blade, nth)
                for bit in range(TRIALS):
                    tried = _search_turn(i32(trial + bit), back, side)[0]
                    pushed = _with_trial(pushed, bit, blade, disc, bent, tried)
        if _is_free(blade, bent, turn, pushed >> trial % TRIALS):
            return turn, nearer
        trial += 1
        turn, nearer = _search_turn(trial, back, side)
    return NOT_FOUND, NOT_FOUND


@equation
def bisect(
    blade: CollidingBlade, bent: SegmentRange, free: float, blocked: float, steps: int
) -> float:
    """Halve the angle between a free turn and a blocked one `steps` times. Returns the free end."""
    spacing = blocked - free
    while steps > 0:
        spacing, pushed = spacing / f32(TRIALS), i32(0)
        for nth in range(blade.deflectors, blade.listed):
            disc = _pusher_disc(blade, nth)
            for bit in range(TRIALS):
                pushed = _with_trial(pushed, bit, blade, disc, bent, free + f32(i32(bit)) * spacing)
        low, half = 0, TRIALS >> 1
        while half > 0 and steps > 0:
            middle = low + half
            low += half * _is_free(blade, bent, free + f32(middle) * spacing, pushed >> middle)
            half, steps = half >> 1, i32(steps - 1)
        free += f32(low) * spacing
    return free


@equation
def _with_trial(
    pushed: int, bit: int, blade: CollidingBlade, disc: Disc, bent: SegmentRange, turn: float
) -> int:
    """`pushed`, with a bit set if a disc blocks a turn."""
    is_blocked = _blocked_by_disc(blade, disc, bent, turn, bent) != 0
    return i32(pushed | i32(i32(is_blocked) << (bit & 31)))


@equation
def _is_free(blade: CollidingBlade, bent: SegmentRange, turn: float, pushed: int) -> bool:
    """Whether a turn frees a blade. The lowest bit of `pushed` says if a pusher blocks it."""
    is_free = pushed & 1 == 0
    if blade.deflectors and is_free:
        is_free = blocked_by_deflector(blade, bent, turn, bent)[0] == NONE
    return is_free
