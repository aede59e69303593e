"""Puts each blade's root, up and tangent in the world, by its skin and its entity's pose."""

import math
from typing import NamedTuple

from tuftfx.systems.grass.planting.binding import Frame, face_frame
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patches import PatchRows, Vectors
from tuftfx.systems.grass.storage.tufts import TuftRows, get, get_vec, put, put_vec, tuft_at
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Array, Floats, Ints, Record, f32, i64, index
from tuftfx.systems.math.pose import Pose, read_pose, rotate, same_pose, to_world, write_pose
from tuftfx.systems.math.vectors import (
    DEGREES,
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
_STEPS_TO_FEEL_A_STOP = 3  # the move, the loss of its velocity, and the end of that jolt


class Skins(NamedTuple):
    """Every skin's vertices as they are now, and three vertex numbers for each face."""

    vertices: Vectors
    corners: Ints
    dims: int


@equation
def _bound_frame(skins: Skins, patch: Record, binding: Vec) -> Frame:
    first = patch.first_corner + 3 * i64(binding.x)
    a = read_vec(skins.vertices[index(patch.first_vertex + skins.corners[index(first)])])
    b = read_vec(skins.vertices[index(patch.first_vertex + skins.corners[index(first + 1)])])
    c = read_vec(skins.vertices[index(patch.first_vertex + skins.corners[index(first + 2)])])
    return face_frame(a, b, c, binding.y, binding.z, skins.dims)


@equation
def _in_frame(frame: Frame, v: Vec) -> Vec:
    return frame.x * v.x + frame.y * v.y + frame.z * v.z


@equation
def place_blade(
    tuft: Array, i: int, patch: Record, pose: Pose, skins: Skins, dt: float, travels: bool
) -> None:
    root, up = get_vec(tuft, t.HOME_ROOT, i), get_vec(tuft, t.HOME_UP, i)
    tangent, tilt = get_vec(tuft, t.HOME_TANGENT, i), f32(0.0)
    if patch.first_corner:
        frame = _bound_frame(skins, patch, get_vec(tuft, t.BINDING, i))
        root, up = frame.origin + _in_frame(frame, root), _in_frame(frame, up)
        tangent = _in_frame(frame, tangent)
        tilt = math.asin(clamp(dot(get_vec(tuft, t.FIRST_UP, i), tangent), -1.0, 1.0)) * DEGREES
    root, stretched = keep_finite(to_world(pose, root)), rotate(pose, up * pose.scale)
    up, tangent = normalized(stretched, up), rotate(pose, tangent * pose.scale)
    tangent = normalized(tangent - up * dot(tangent, up), perpendicular(up))
    is_new = get(tuft, t.LENGTH, i) == 0.0
    put(tuft, t.LENGTH, i, clamp(get(tuft, t.HEIGHT, i) * length(stretched), 1e-9, 1e12))
    put(tuft, t.TILT, i, tilt)

    if travels:
        velocity = keep_finite((root - get_vec(tuft, t.ROOT, i)) / dt)
        gained = (velocity - get_vec(tuft, t.ROOT_VELOCITY, i)) * get(tuft, t.CARRIED, i)
        put_vec(tuft, t.ROOT_VELOCITY, i, velocity)
        put_vec(tuft, t.ROOT_ACCELERATION, i, keep_finite(gained / dt))
    if travels or is_new:
        put(tuft, t.CARRIED, i, f32(travels or patch.motion == 0))
    if travels or is_new or patch.jumped:
        put_vec(tuft, t.OLD_ROOT, i, get_vec(tuft, t.ROOT, i) if travels else root)
        put_vec(tuft, t.OLD_UP, i, get_vec(tuft, t.UP, i) if travels else up)
        put_vec(tuft, t.OLD_TANGENT, i, get_vec(tuft, t.TANGENT, i) if travels else tangent)
    put_vec(tuft, t.ROOT, i, root)
    put_vec(tuft, t.UP, i, up)
    put_vec(tuft, t.TANGENT, i, tangent)


@equation
def _notice_moves(patch: Record, track: Record, mode: int) -> None:
    pose = read_pose(track.start if mode == JUMP_TO_START else track.end)
    moved = not same_pose(read_pose(patch.placed), pose)
    if mode == ONLY_NEW and patch.placed.scale.x != 0.0:  # no pose has a scale of zero
        moved = False
    else:
        write_pose(patch.placed, pose)
    patch.jumped = moved and mode != TRAVEL
    if mode == TRAVEL:
        moving = moved or patch.deforming
        patch.motion = _STEPS_TO_FEEL_A_STOP if moving else maximum(patch.motion - 1, 0)


@kernel
def place_blades(
    blades: Floats, tufts: TuftRows, patches: PatchRows, tracks: TrackRows,
    vertices: Vectors, corners: Ints, dims: int, dt: float, mode: int,
) -> None:  # fmt: skip
    """A jump puts new and teleported blades in place, and they feel nothing of it."""
    for nth in range(len(patches)):
        _notice_moves(patches[nth], tracks[patches[nth].track], mode)
    for number in range(len(tufts)):
        row = tufts[number]
        patch, travels = patches[index(row.patch)], mode == TRAVEL
        if not row.count or not (patch.motion > 0 if travels else patch.jumped or row.unplaced):
            continue
        tuft, pose = tuft_at(blades, number), read_pose(patch.placed)
        low, high = Vec(1e30, 1e30, 1e30), Vec(-1e30, -1e30, -1e30)
        for i in range(row.count):
            place_blade(tuft, i, patch, pose, Skins(vertices, corners, dims), f32(dt), travels)
            root, reach = get_vec(tuft, t.ROOT, i), get(tuft, t.LENGTH, i)
            low, high = minimum(low, root - reach), maximum(high, root + reach)
        write_vec(row.low, low)
        write_vec(row.high, high)
        row.unplaced, row.calm, row.steady = False, 0.0, 0.0
