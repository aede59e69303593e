"""Puts each blade's root, up and tangent in the world, by its skin and its entity's pose."""

import math
from typing import NamedTuple

from tuftfx.systems.grass.planting.binding import FaceFrame, face_frame
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patches import PatchRows, Vectors
from tuftfx.systems.grass.storage.tufts import (
    TuftRows,
    Tufts,
    bound_groups,
    get,
    get_vec,
    put,
    put_vec,
    tuft_at,
)
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Array, Floats, Ints, Record, f32, i64, index
from tuftfx.systems.math.pose import (
    Pose,
    hash_pose,
    read_pose,
    rotate,
    same_pose,
    to_world,
    write_pose,
)
from tuftfx.systems.math.vectors import (
    DEGREES_PER_RADIAN,
    clamp,
    dot,
    keep_finite,
    length,
    normalized,
    perpendicular,
    read_vec,
    write_vec,
)
from tuftfx.systems.storage.pose_history import TrackRows

JUMP_TO_START, JUMP_TO_END, ONLY_NEW, TRAVEL = range(4)
"""The modes of placing.

A jump puts new and teleported blades at the pose that the step starts or ends with, and they feel
nothing of it. ONLY_NEW does so for new blades alone. TRAVEL moves blades to the end of the step,
and gives their roots the velocity and the acceleration of that.
"""

_STEPS_TO_FEEL_A_STOP = 3  # the move, the loss of its velocity, and the end of that jolt


class GrassPlacementInputs(NamedTuple):
    """What blades are placed on. `vertices` and `corners` are those of `GrassStorage`."""

    patches: PatchRows
    tracks: TrackRows
    vertices: Vectors
    corners: Ints
    dims: int
    dt: float


@equation
def _bound_frame(inputs: GrassPlacementInputs, patch: Record, binding: Vec) -> FaceFrame:
    first = patch.first_corner + 3 * i64(binding.x)
    a = read_vec(inputs.vertices[index(patch.first_vertex + inputs.corners[index(first)])])
    b = read_vec(inputs.vertices[index(patch.first_vertex + inputs.corners[index(first + 1)])])
    c = read_vec(inputs.vertices[index(patch.first_vertex + inputs.corners[index(first + 2)])])
    return face_frame(a, b, c, binding.y, binding.z, inputs.dims)


@equation
def _in_frame(frame: FaceFrame, v: Vec) -> Vec:
    return frame.x * v.x + frame.y * v.y + frame.z * v.z


@equation
def _place_blade(
    tuft: Array, i: int, patch: Record, pose: Pose, inputs: GrassPlacementInputs, travels: bool
) -> None:
    root, up = get_vec(tuft, t.LOCAL_ROOT, i), get_vec(tuft, t.LOCAL_UP, i)
    tangent, tilt = get_vec(tuft, t.LOCAL_TANGENT, i), f32(0.0)
    if patch.first_corner:
        frame = _bound_frame(inputs, patch, get_vec(tuft, t.BINDING, i))
        root, up = frame.origin + _in_frame(frame, root), _in_frame(frame, up)
        tangent = _in_frame(frame, tangent)
        sine = dot(get_vec(tuft, t.UNDEFORMED_UP, i), tangent)
        tilt = math.asin(clamp(sine, -1.0, 1.0)) * DEGREES_PER_RADIAN
    root, stretched = keep_finite(to_world(pose, root)), rotate(pose, up * pose.scale)
    up, tangent = normalized(stretched, up), rotate(pose, tangent * pose.scale)
    tangent = normalized(tangent - up * dot(tangent, up), perpendicular(up))
    is_new = get(tuft, t.LENGTH, i) == 0.0
    put(tuft, t.LENGTH, i, clamp(get(tuft, t.HEIGHT, i) * length(stretched), 1e-9, 1e12))
    put(tuft, t.TILT, i, tilt)

    if travels:
        dt = f32(inputs.dt)
        velocity = keep_finite((root - get_vec(tuft, t.ROOT, i)) / dt)
        gained = (velocity - get_vec(tuft, t.ROOT_VELOCITY, i)) * get(tuft, t.HAS_VELOCITY, i)
        put_vec(tuft, t.ROOT_VELOCITY, i, velocity)
        put_vec(tuft, t.ROOT_ACCELERATION, i, keep_finite(gained / dt))
    if travels or is_new:
        put(tuft, t.HAS_VELOCITY, i, f32(travels or patch.motion == 0))
    if travels or is_new or patch.jumped:
        put_vec(tuft, t.OLD_ROOT, i, get_vec(tuft, t.ROOT, i) if travels else root)
        put_vec(tuft, t.OLD_UP, i, get_vec(tuft, t.UP, i) if travels else up)
        put_vec(tuft, t.OLD_TANGENT, i, get_vec(tuft, t.TANGENT, i) if travels else tangent)
    put_vec(tuft, t.ROOT, i, root)
    put_vec(tuft, t.UP, i, up)
    put_vec(tuft, t.TANGENT, i, tangent)


@equation
def _update_patch_pose(patch: Record, track: Record, mode: int) -> None:
    pose = read_pose(track.start if mode == JUMP_TO_START else track.end)
    moved = not same_pose(read_pose(patch.placed), pose)
    if mode == ONLY_NEW and patch.placed.scale.x != 0.0:  # no pose has a scale of zero
        moved = False
    elif moved:
        write_pose(patch.placed, pose)
        patch.placed_key = hash_pose(patch.track, pose)
    patch.jumped = moved and mode != TRAVEL
    if mode == TRAVEL:
        moving = moved or patch.deforming
        patch.motion = _STEPS_TO_FEEL_A_STOP if moving else maximum(patch.motion - 1, 0)


@equation
def place_tufts(blades: Floats, tufts: TuftRows, inputs: GrassPlacementInputs, mode: int) -> None:
    """Place and bound each tuft that was written to, or whose patch's row says that it has moved.

    A read can cause a jump or a write that a step would never have seen, so those wake nothing. The
    step notices a jump by the patch's `placed_key`.
    """
    for number in range(len(tufts)):
        row = tufts[number]
        patch, travels = inputs.patches[index(row.patch)], mode == TRAVEL
        is_due = patch.motion > 0 if travels else patch.jumped or row.needs_placing
        if not row.count or not is_due:
            continue
        tuft, pose = tuft_at(blades, number), read_pose(patch.placed)
        low, high = Vec(1e30, 1e30, 1e30), Vec(-1e30, -1e30, -1e30)
        for i in range(row.count):
            _place_blade(tuft, i, patch, pose, inputs, travels)
            root, reach = get_vec(tuft, t.ROOT, i), get(tuft, t.LENGTH, i)
            low, high = minimum(low, root - reach), maximum(high, root + reach)
        write_vec(row.low, low)
        write_vec(row.high, high)
        if travels or row.needs_waking:
            row.calm, row.unchanged_for, row.colliders_key = 0.0, 0.0, 0
        row.needs_placing, row.needs_waking, row.exposure_key = False, False, 0


@kernel
def place_blades(
    blades: Floats, tufts: TuftRows, needs_placing: bool, inputs: GrassPlacementInputs, mode: int
) -> int:
    """Note in each patch's row whether it has moved, and then place the tufts that need it.

    `needs_placing` is that of the `Tufts`. Returns 1 if any tuft may have been due, and else 0.
    """
    is_due = needs_placing and mode != TRAVEL
    for nth in range(len(inputs.patches)):
        patch = inputs.patches[nth]
        _update_patch_pose(patch, inputs.tracks[patch.track], mode)
        is_due |= patch.motion > 0 if mode == TRAVEL else patch.jumped
    if is_due:
        place_tufts(blades, tufts, inputs, mode)
    return i64(is_due)


def place(tufts: Tufts, inputs: GrassPlacementInputs, mode: int) -> None:
    """Place the blades that need it, on the CPU."""
    if place_blades(tufts.blades, tufts.rows, tufts.needs_placing, inputs, mode):
        bound_groups(tufts.rows, tufts.groups)
        tufts.needs_placing &= mode == TRAVEL
