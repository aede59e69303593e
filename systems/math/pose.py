"""Transforms as kernels hold them: `Pose` in registers, and `POSE` or `POSE64` in a table."""

import math
from typing import NamedTuple

import numpy as np

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, minimum
from tuftfx.systems.kernels.types import Record, f32
from tuftfx.systems.math.random import hash_float
from tuftfx.systems.math.vectors import (
    DEGREES_PER_RADIAN,
    VEC,
    VEC64,
    cross,
    dot,
    lerp,
    read_vec,
    same,
    sin_cos,
    smallest_axis,
    write_vec,
)

POSE = np.dtype([("position", VEC), ("axis", VEC), ("w", "f4"), ("scale", VEC)])
POSE64 = np.dtype([("position", VEC64), ("axis", VEC64), ("w", "f8"), ("scale", VEC64)])

MIN_SCALE = f32(1e-9)
"""Stands for a scale of 0, so that every pose has an inverse."""


class Pose(NamedTuple):
    """A position, a rotation and a scale. `axis` and `w` are the rotation's unit quaternion."""

    position: Vec
    axis: Vec
    w: float
    scale: Vec


@equation
def read_pose(record: Record) -> Pose:
    return Pose(read_vec(record.position), read_vec(record.axis), record.w, read_vec(record.scale))


@equation
def write_pose(record: Record, pose: Pose) -> None:
    write_vec(record.position, pose.position)
    write_vec(record.axis, pose.axis)
    write_vec(record.scale, pose.scale)
    record.w = pose.w


@equation
def same_rotation(a: Pose, b: Pose) -> bool:
    return same(a.axis, b.axis) & (a.w == b.w)


@equation
def same_pose(a: Pose, b: Pose) -> bool:
    return same(a.position, b.position) & same_rotation(a, b) & same(a.scale, b.scale)


@equation
def _hash_vec(key: int, v: Vec) -> int:
    return hash_float(hash_float(hash_float(key, v.x), v.y), v.z)


@equation
def hash_pose(key: int, pose: Pose) -> int:
    """Mix a float32 pose into the hash `key`, to tell later whether it has changed."""
    mixed = _hash_vec(_hash_vec(_hash_vec(key, pose.position), pose.axis), pose.scale)
    return hash_float(mixed, pose.w)


@equation
def rotate(pose: Pose, v: Vec) -> Vec:
    """Turn `v` by the pose's rotation alone."""
    twice = cross(pose.axis, v) * 2.0
    return v + twice * pose.w + cross(pose.axis, twice)


@equation
def rotate_back(pose: Pose, v: Vec) -> Vec:
    """The inverse of `rotate`."""
    twice = cross(v, pose.axis) * 2.0
    return v + twice * pose.w + cross(twice, pose.axis)


@equation
def rotation_pose(axis: Vec, w: float) -> Pose:
    """The pose that has only a rotation, from its unit quaternion."""
    zero = axis * 0.0
    return Pose(zero, axis, w, zero + 1.0)


@equation
def turned_by(pose: Pose, turn: Pose) -> Pose:
    """A pose that is turned further, about its own position, by the rotation of another."""
    axis = pose.axis * turn.w + turn.axis * pose.w + cross(turn.axis, pose.axis)
    w = turn.w * pose.w - dot(turn.axis, pose.axis)
    size = math.sqrt(dot(axis, axis) + w * w)
    return Pose(pose.position, axis / size, w / size, pose.scale)


@equation
def with_scale(pose: Pose, scale: Vec) -> Pose:
    return Pose(pose.position, pose.axis, pose.w, scale)


@equation
def has_zero_scale(pose: Pose, dims: int) -> bool:
    """Whether the scale is 0 along any of the world's axes."""
    return bool(smallest_axis(pose.scale, dims) <= MIN_SCALE)


@equation
def scale_signs(pose: Pose) -> Vec:
    """-1 for each axis that the pose mirrors, and 1 for the others."""
    x, y, z = pose.scale.x, pose.scale.y, pose.scale.z
    return Vec(-1.0 if x < 0.0 else 1.0, -1.0 if y < 0.0 else 1.0, -1.0 if z < 0.0 else 1.0)


@equation
def direction_to_world(pose: Pose, local: Vec) -> Vec:
    """Take a direction from the pose's frame to the world's: mirrored and turned, but as long."""
    return rotate(pose, local * scale_signs(pose))


@equation
def direction_to_local(pose: Pose, direction: Vec) -> Vec:
    """The inverse of `direction_to_world`."""
    return rotate_back(pose, direction) * scale_signs(pose)


@equation
def to_world(pose: Pose, local: Vec) -> Vec:
    """Take a point from the pose's frame to the world's: scale, rotate, and then translate."""
    return pose.position + rotate(pose, local * pose.scale)


@equation
def offset_pose(pose: Pose, offset: Vec) -> Pose:
    """The same pose, moved to a point of its own frame."""
    return Pose(to_world(pose, offset), pose.axis, pose.w, pose.scale)


@equation
def to_local(pose: Pose, point: Vec) -> Vec:
    """The inverse of `to_world`."""
    return rotate_back(pose, point - pose.position) / pose.scale


@equation
def lerp_poses(a: Pose, b: Pose, t: float) -> Pose:
    """Interpolate from `a` at t = 0 to `b` at t = 1, turning evenly by the shorter way (slerp).

    Their scales must have the same signs, as those of one track do.
    """
    if t >= 1.0:
        return b
    position = lerp(a.position, b.position, t)
    x, y = _lerp_scale(a.scale.x, b.scale.x, t), _lerp_scale(a.scale.y, b.scale.y, t)
    scale = Vec(x, y, _lerp_scale(a.scale.z, b.scale.z, t))
    if t <= 0.0 or same_rotation(a, b):
        return Pose(position, a.axis, a.w, scale)
    cosine = dot(a.axis, b.axis) + a.w * b.w
    angle = math.acos(minimum(abs(cosine), 1.0)) + 1e-6
    from_a, from_b = math.sin((1.0 - t) * angle), math.sin(t * angle)
    if cosine < 0.0:
        from_b = -from_b
    axis, w = a.axis * from_a + b.axis * from_b, a.w * from_a + b.w * from_b
    size = math.sqrt(dot(axis, axis) + w * w)
    return Pose(position, axis / size, w / size, scale)


@equation
def _lerp_scale(a: float, b: float, t: float) -> float:
    return a if a == b else a * (1.0 - t) + b * t


@equation
def look_along(position: Vec, direction: Vec, dims: int) -> Pose:
    """A pose whose forward is `direction`, with no roll. No direction leaves it unturned."""
    half_degrees = 0.5 * DEGREES_PER_RADIAN
    unscaled = Vec(1.0, 1.0, 1.0)
    if dims == 2:
        sin, cos = sin_cos(f32(math.atan2(direction.y, direction.x + 0.0)) * half_degrees)
        return Pose(position, Vec(0.0, 0.0, sin), cos, unscaled)
    horizontal = math.sqrt(direction.x * direction.x + direction.z * direction.z)
    sx, cx = sin_cos(f32(math.atan2(-direction.y, horizontal)) * half_degrees)
    sy, cy = sin_cos(f32(math.atan2(direction.x, direction.z + 0.0)) * half_degrees)
    return Pose(position, Vec(sx * cy, cx * sy, -sx * sy), cx * cy, unscaled)


@equation
def mirrored_look_along(position: Vec, direction: Vec, signs: Vec, dims: int) -> Pose:
    """The mirror image of a `look_along` pose, such that its forward is still `direction`."""
    plain = look_along(position, direction * signs, dims)
    return Pose(position, plain.axis * signs * (signs.x * signs.y * signs.z), plain.w, signs)
