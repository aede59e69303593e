"""The table of what blades avoid: deflectors and pushers, posed for the latest step."""

from typing import Annotated, TypeAlias

from tuftfx.systems.deflectors.kinds import SHAPE
from tuftfx.systems.deflectors.table import DeflectorRows
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, ArrayType, Record
from tuftfx.systems.math.pose import POSE, Pose, hash_pose, read_pose, write_pose
from tuftfx.systems.math.random import derive_key
from tuftfx.systems.math.vectors import VEC, box_gap, clamp, largest_axis, read_vec, write_vec
from tuftfx.systems.storage.heap import record_type
from tuftfx.systems.storage.pose_history import TrackRows

ANY_REFINEMENT = -1
"""The `refinement` of a collider that is not a mesh, and so serves every patch."""

SHAPE_FIELDS = ("kind", "traits", "tree", "grid")
"""What a collider has of its deflector's SHAPE row, so that a query can take it for one."""

COLLIDER = record_type(
    **{name: SHAPE[name] for name in SHAPE_FIELDS},
    # These are set as it is listed. `source` is a row of the deflectors, or a pusher's track.
    is_pusher="?", tag="i4", source="i4", filter_class="i4", radius="f4",
    refinement="i4", bulge="f4",  # how far a refined mesh reaches past its deflector's bounds
    # These are for the latest step. The pose's scale is the shape's half size.
    pose=POSE, low=VEC, high=VEC, travel=VEC, moving="?", key="i4",
)  # fmt: skip
Colliders: TypeAlias = Annotated[Array, ArrayType(COLLIDER)]


@equation
def _pose_pusher(collider: Record, track: Record) -> None:
    pose = read_pose(track.end)
    radius = clamp(collider.radius * largest_axis(pose.scale), 1e-9, 1e12)
    write_pose(collider.pose, Pose(pose.position, pose.axis, pose.w, Vec(radius, radius, radius)))
    write_vec(collider.low, pose.position - radius)
    write_vec(collider.high, pose.position + radius)
    write_vec(collider.travel, pose.position - read_vec(track.start.position))
    collider.moving, collider.key = True, hash_pose(collider.tag, read_pose(collider.pose))


@equation
def _pose_deflector(collider: Record, deflector: Record) -> None:
    write_pose(collider.pose, read_pose(deflector.end))
    bulge = collider.bulge * largest_axis(read_vec(collider.pose.scale))
    write_vec(collider.low, read_vec(deflector.low) - bulge)
    write_vec(collider.high, read_vec(deflector.high) + bulge)
    travel = read_vec(deflector.end.position) - read_vec(deflector.start.position)
    write_vec(collider.travel, travel)
    collider.moving = deflector.moving
    collider.key = derive_key(hash_pose(collider.tag, read_pose(collider.pose)), deflector.revision)


@kernel
def pose_colliders(colliders: Colliders, deflectors: DeflectorRows, tracks: TrackRows) -> None:
    """Write each collider's pose, bounds and travel, and `key`, a hash that changes with them."""
    for nth in range(len(colliders)):
        collider = colliders[nth]
        if collider.is_pusher:
            _pose_pusher(collider, tracks[collider.source])
        else:
            _pose_deflector(collider, deflectors[collider.source])


@equation
def may_touch(collider: Record, low: Vec, high: Vec, gap: float) -> bool:
    """Whether a collider's bounds come within `gap` of a box."""
    return box_gap(low, high, read_vec(collider.low), read_vec(collider.high)) <= gap
