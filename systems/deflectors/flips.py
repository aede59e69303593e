"""Mirrors the particles that are stuck in a deflector, when its entity's scale changes sign."""

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.types import Record
from tuftfx.systems.math.pose import (
    Pose,
    direction_to_local,
    direction_to_world,
    read_pose,
    to_local,
    to_world,
)
from tuftfx.systems.math.vectors import keep_finite
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.mirrors import mirror_of_scale
from tuftfx.systems.storage.pool import DIMS, ROWS, PoolArray, get_int, get_vec, put_int, put_vec
from tuftfx.systems.storage.pose_history import TrackRows
from tuftfx.systems.storage.stuck_turns import flip_turn


def is_flipping(track: Record, dims: int) -> bool:
    """Whether a track that is about to jump is to be mirrored in other axes than it was."""
    old, new = (track[pose]["scale"].item()[:dims] for pose in ("end", "target"))
    return any((a < 0) != (b < 0) for a, b in zip(old, new, strict=True))


@equation
def _carry_point(pool: PoolArray, column: int, row: int, start: Pose, end: Pose) -> None:
    local = to_local(start, get_vec(pool, column, row))
    put_vec(pool, column, row, keep_finite(to_world(end, local)))


@equation
def _carry_direction(pool: PoolArray, column: int, row: int, start: Pose, end: Pose) -> None:
    local = direction_to_local(start, get_vec(pool, column, row))
    put_vec(pool, column, row, direction_to_world(end, local))


@kernel
def flip_stuck(pool: PoolArray, tag: int, tracks: TrackRows, track: int) -> None:
    """Take what is stuck in the deflector with a `tag` from its track's end to its target."""
    start, end = read_pose(tracks[track].end), read_pose(tracks[track].target)
    flip = mirror_of_scale(start.scale, pool[DIMS]) ^ mirror_of_scale(end.scale, pool[DIMS])
    for row in range(pool[ROWS]):
        if get_int(pool, c.STUCK_TO, row) == tag:
            _carry_point(pool, c.POSITION, row, start, end)
            _carry_point(pool, c.PREVIOUS, row, start, end)
            _carry_point(pool, c.OLDER, row, start, end)
            _carry_direction(pool, c.HEADING, row, start, end)
            _carry_direction(pool, c.VELOCITY, row, start, end)
            put_int(pool, c.MIRROR, row, get_int(pool, c.MIRROR, row) ^ flip)
            flip_turn(pool, row, flip, start, end)
