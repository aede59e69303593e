"""The kernel that steps every tuft that is awake."""

from typing import NamedTuple

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.grass.collision.colliders import ANY_REFINEMENT, Colliders, may_touch
from tuftfx.systems.grass.collision.contacts import NearbyColliders, collide_tuft
from tuftfx.systems.grass.collision.surroundings import surroundings_key
from tuftfx.systems.grass.dynamics import loads
from tuftfx.systems.grass.dynamics.solver import (
    JOINT_LIMIT,
    buckle,
    can_buckle,
    swing_tuft,
    write_torques,
)
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patches import PatchRows, Vectors
from tuftfx.systems.grass.storage.tufts import (
    BLADES,
    CALM_TO_SLEEP,
    GROUP_TUFTS,
    TuftRows,
    get,
    put,
    tuft_at,
)
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, int_view, maximum, minimum, prefetch
from tuftfx.systems.kernels.types import Array, Floats, Ints, Record, f32, i32, i64, index
from tuftfx.systems.math.random import derive_key
from tuftfx.systems.math.vectors import read_vec
from tuftfx.systems.storage.filters import Ignored

# Degrees a second. Bisection leaves a blade that touches something less exact.
_STILL, _STILL_IN_CONTACT = f32(0.02), f32(1.5)
_TIME_TO_JAM = f32(5)
"""A blade that still works against the same colliders, or itself, after this long is jammed."""


class GrassStepInputs(NamedTuple):
    """What acts on blades in a step of `dt` seconds. `segment_loads` is `GrassStorage.loads`."""

    patches: PatchRows
    segment_loads: Vectors
    winds: loads.WindInputs
    colliders: Colliders
    geometry: Geometry
    tick: int
    dt: float


@equation
def _list_near_group(
    tufts: TuftRows, numbers: Ints, patches: PatchRows, colliders: Colliders, rows: Ints
) -> int:
    """List in `rows` the colliders that may touch some tufts, and return how many fit."""
    low, high, count = Vec(1e30, 1e30, 1e30), Vec(-1e30, -1e30, -1e30), 0
    for nth in range(len(numbers) if len(colliders) else 0):
        row = tufts[index(numbers[nth])]
        gap = patches[index(row.patch)].material.gap
        low, high = minimum(low, read_vec(row.low) - gap), maximum(high, read_vec(row.high) + gap)
    for nth in range(len(colliders)):
        rows[index(minimum(count, len(rows) - 1))] = nth
        count += may_touch(colliders[nth], low, high, 0.0)
    return minimum(count, len(rows))


@equation
def _avoids(row: Record, material: Record, collider: Record, ignored: Ignored) -> bool:
    """Whether a tuft's blades must avoid a collider: it is near, and their patch has chosen it."""
    return (
        may_touch(collider, read_vec(row.low), read_vec(row.high), material.gap)
        and (collider.refinement == ANY_REFINEMENT or collider.refinement == material.refinement)
        and not ignored[index(collider.filter_class), index(row.patch)]
    )


@equation
def _prefetch(blades: Floats, number: int, first: int, last: int) -> None:
    """Prefetch some of a tuft's columns.

    They are too short for the processor to foresee, and it drops too many hints at once.
    """
    for word in range(first * BLADES, last * BLADES, 16):
        prefetch(blades, number * t.SIZE + word)


@equation
def _buckle_tuft(tuft: Array, material: Record, is_jammed: bool, dt: float) -> bool:
    """Update the plastic angles of a tuft's joints, and say whether any is recovering."""
    breaks, elastic, pops = material.break_angle, material.elastic_angle, material.pop_angle
    recovered, changed = material.recovery_rate * dt, i32(0)
    for joint in range(SEGMENTS):
        for i in range(BLADES):
            was = get(tuft, t.PLASTIC + joint, i)
            bend = get(tuft, t.ANGLE + joint, i) - get(tuft, t.REST + joint, i)
            plastic = buckle(was, bend, breaks, elastic, recovered, pops)
            put(tuft, t.PLASTIC + joint, i, plastic)
            counts = (not is_jammed) | (get(tuft, t.CONTACT, i) == 0.0)
            changed = i32(changed | (counts & (abs(was) - abs(plastic) > 0.5 * recovered)))
    return changed != 0 and recovered > 0.0


@equation
def _is_folded(tuft: Array, i: int) -> bool:
    """Whether a blade is doubled back on itself. It then has so little leverage that it creeps."""
    sharpest = f32(0.0)
    for joint in range(1, SEGMENTS):
        sharpest = maximum(sharpest, abs(get(tuft, t.ANGLE + joint, i)))
    return sharpest >= JOINT_LIMIT


@equation
def _has_moved(tuft: Array, row: Record, is_jammed: bool, dt: float) -> bool:
    for i in range(row.count):
        touches = row.touched and get(tuft, t.CONTACT, i) > 0.0  # which spares a read from memory
        if is_jammed and (touches or _is_folded(tuft, i)):
            continue
        still = (_STILL_IN_CONTACT if touches else _STILL) * dt
        for joint in range(SEGMENTS):
            if abs(get(tuft, t.ANGLE + joint, i) - get(tuft, t.OLD_ANGLE + joint, i)) > still:
                return True
    return False


@equation
def load_and_swing(
    tuft: Array, row: Record, blowing: loads.PatchWinds, inputs: GrassStepInputs, scratch: Floats,
    blades: Floats, following: int,
) -> None:  # fmt: skip
    """Move a tuft's blades under their loads, and meanwhile prefetch the tuft `following` it."""
    winds, patch, stride = inputs.winds, inputs.patches[index(row.patch)], 0
    clock = f32(winds.flutter_clock)
    _prefetch(blades, following, t.RANDOM, t.RATE)
    if blowing.only >= 0:
        loads.load_from_only_wind(blowing, winds, row, patch.material, tuft, scratch, clock)
    else:
        loads.gather_winds(winds, row, tuft, scratch)
        _prefetch(blades, following, t.ROOT, t.CONTACT)
        stride = loads.gather_loads(row, patch, inputs.segment_loads, tuft, scratch, clock)
    _prefetch(blades, following, t.RATE, t.OLD_ANGLE)
    write_torques(tuft, patch, scratch, stride)
    _prefetch(blades, following, t.OLD_ANGLE, t.PLASTIC)
    swing_tuft(tuft, patch.material, scratch, f32(inputs.dt))


@equation
def collide_and_settle(
    tuft: Array, row: Record, nearby: NearbyColliders, material: Record, scratch: Floats, dt: float
) -> None:
    """Collide and buckle blades that have swung, and count how long they have been at rest."""
    if nearby.listed or row.touched:
        row.touched = collide_tuft(tuft, row.count, nearby, material, scratch, dt)
    passed = minimum(dt, 0.05)  # a step or two says little, however long they are
    row.unchanged_for += passed
    is_jammed = row.unchanged_for > _TIME_TO_JAM
    is_busy = can_buckle(material) and _buckle_tuft(tuft, material, is_jammed, dt)
    is_busy = is_busy or _has_moved(tuft, row, is_jammed, dt)
    row.calm = 0.0 if is_busy else row.calm + passed


@kernel
def step_tufts(
    numbers: Ints, scratch: Floats, lists: Ints,
    blades: Floats, tufts: TuftRows, inputs: GrassStepInputs,
) -> None:  # fmt: skip
    """Load, swing, collide and buckle the blades of the tufts with these `numbers`.

    It skips a tuft that is at rest, while its patch, its winds and what it can touch stay the same.
    `scratch` has SCRATCH_SIZE floats, and `lists` three integers for each collider that is near.
    """
    patches, _, winds, colliders, geometry, tick, dt = inputs
    capacity = len(lists) // 3
    in_group, near = int_view(lists, 0, capacity), int_view(lists, capacity, capacity)
    listed, latest_patch, on_patch = 0, i32(-1), loads.PatchWinds(i32(0), -1, i32(0), f32(0.0))
    for place in range(len(numbers)):
        if place % GROUP_TUFTS == 0:  # neighbours look for colliders together
            group = int_view(numbers, place, minimum(len(numbers) - place, GROUP_TUFTS))
            listed = _list_near_group(tufts, group, patches, colliders, in_group)
        number = i64(numbers[place])
        row = tufts[index(number)]
        patch, tuft = patches[index(row.patch)], tuft_at(blades, number)
        patch_key = derive_key(patch.placed_key, patch.revision)
        if row.patch != latest_patch:
            latest_patch, on_patch = row.patch, loads.winds_on_patch(winds, row, patch, tick)
        blowing = loads.with_local_winds(on_patch, winds, row, patch, tick)
        key = derive_key(blowing.key, patch_key)
        colliders_key, count = patch_key, 0
        for nth in range(listed):
            collider = colliders[index(in_group[nth])]
            if _avoids(row, patch.material, collider, winds.ignored):
                near[index(count)] = in_group[nth]
                colliders_key, count = derive_key(colliders_key, collider.key), count + 1
        is_disturbed = key != row.inputs_key
        if colliders_key != row.colliders_key:
            surroundings = surroundings_key(row, patch, colliders, geometry, near, count)
            is_disturbed |= surroundings != row.surroundings_key
            row.colliders_key, row.surroundings_key = colliders_key, surroundings
        if is_disturbed:
            row.inputs_key, row.calm, row.unchanged_for = key, 0.0, 0.0
        elif row.calm >= CALM_TO_SLEEP:
            continue

        following = i64(numbers[index(minimum(place + 1, len(numbers) - 1))])
        if count:
            _prefetch(blades, number, t.ROOT, t.PIN)
        load_and_swing(tuft, row, blowing, inputs, scratch, blades, following)
        spare = int_view(lists, 2 * capacity, capacity)
        nearby = NearbyColliders(colliders, geometry, near, count, spare)
        collide_and_settle(tuft, row, nearby, patch.material, scratch, f32(dt))
