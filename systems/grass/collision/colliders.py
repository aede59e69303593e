"""The table of what blades avoid: deflectors and pushers, posed for the latest step."""

from typing import Annotated, TypeAlias

from tuftfx.systems.deflectors.table import (
    SHAPE,
    TILES,
    TREE,
    DeflectorRows,
)
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, ArrayType, Record
from tuftfx.systems.math.pose import POSE, Pose, pose_key, read_pose, write_pose
from tuftfx.systems.math.random import derive_key
from tuftfx.systems.math.vectors import VEC, box_gap, clamp, largest_axis, read_vec, write_vec
from tuftfx.systems.storage.heap import record_type
from tuftfx.systems.storage.pose_history import TrackRows

PUSHER = TILES + 1
ANY_REFINEMENT = -1

COLLIDER = record_type(
    # These are set as it is listed. `source` is a row of the deflectors, or a pusher's track.
    kind="i4", tag="i4", source="i4", filter_class="i4", radius="f4", refinement="i4", bulge="f4",
    tree=TREE, grid=SHAPE["grid"],
    # These are for the latest step. The pose's scale is the shape's half size.
    pose=POSE, low=VEC, high=VEC, travel=VEC, moving="?", key="i4",
)  # fmt: skip
Colliders: TypeAlias = Annotated[Array, ArrayType(COLLIDER)]


@equation
def _pose_pusher(it: Record, track: Record) -> None:
    pose = read_pose(track.end)
    radius = clamp(it.radius * largest_axis(pose.scale), 1e-9, 1e12)
    write_pose(it.pose, Pose(pose.position, pose.axis, pose.w, Vec(radius, radius, radius)))
    write_vec(it.low, pose.position - radius)
    write_vec(it.high, pose.position + radius)
    write_vec(it.travel, pose.position - read_vec(track.start.position))
    it.moving, it.key = True, pose_key(it.tag, read_pose(it.pose))


@equation
def _pose_deflector(it: Record, deflector: Record) -> None:
    write_pose(it.pose, read_pose(deflector.end))
    bulge = it.bulge * largest_axis(read_vec(it.pose.scale))
    write_vec(it.low, read_vec(deflector.low) - bulge)
    write_vec(it.high, read_vec(deflector.high) + bulge)
    write_vec(it.travel, read_vec(deflector.end.position) - read_vec(deflector.start.position))
    it.moving = deflector.moving
    it.key = derive_key(pose_key(it.tag, read_pose(it.pose)), deflector.revision)


@kernel
def pose_colliders(colliders: Colliders, deflectors: DeflectorRows, tracks: TrackRows) -> None:
    for nth in range(len(colliders)):
        it = colliders[nth]
        if it.kind == PUSHER:
            _pose_pusher(it, tracks[it.source])
        else:
            _pose_deflector(it, deflectors[it.source])


@equation
def may_touch(it: Record, low: Vec, high: Vec, gap: float) -> bool:
    """Whether it may come within `gap` of a box."""
    return box_gap(low, high, read_vec(it.low), read_vec(it.high)) <= gap
