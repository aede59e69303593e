"""Moves the particles of a `space="local"` emitter along with it.

Particles always hold world positions, so forces, deflectors, reading and drawing need no case for
local space.
"""

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Floats, index
from tuftfx.systems.math.pose import (
    Pose,
    read_pose,
    rotate,
    rotate_back,
    same_pose,
    to_local,
    to_world,
)
from tuftfx.systems.math.vectors import keep_finite
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.paths import path_point, put_path_point
from tuftfx.systems.storage.pool import (
    FIRST,
    ROWS,
    PoolArray,
    get_int,
    get_vec,
    is_stored,
    put_vec,
    ticks_left,
)
from tuftfx.systems.storage.pose_history import TrackRows
from tuftfx.systems.storage.sources import SourceRows


@equation
def _carried(point: Vec, start: Pose, end: Pose) -> Vec:
    return keep_finite(to_world(end, keep_finite(to_local(start, point))))


@equation
def _carry(pool: PoolArray, row: int, start: Pose, end: Pose) -> None:
    for column in (c.POSITION, c.ORIGIN):
        if is_stored(pool, column):
            put_vec(pool, column, row, _carried(get_vec(pool, column, row), start, end))
    for column in c.CARRIED_VECTORS:
        if is_stored(pool, column):
            put_vec(pool, column, row, rotate(end, rotate_back(start, get_vec(pool, column, row))))


@kernel
def carry_particles(pool: PoolArray, sources: SourceRows, tracks: TrackRows) -> None:
    """Move each live particle in local space as its emitter moves in this step."""
    for row in range(pool[FIRST], pool[ROWS]):
        owner = get_int(pool, c.SOURCE, row)
        if owner > 0 and sources[index(owner)].local and ticks_left(pool, row) >= 0:
            track = tracks[index(sources[index(owner)].track)]
            start, end = read_pose(track.start), read_pose(track.end)
            if not same_pose(start, end):
                _carry(pool, row, start, end)


@kernel
def jump_particles(
    pool: PoolArray, effects: EffectRows, paths: Floats, owner: int, tracks: TrackRows, track: int
) -> None:
    """Take one emitter's particles and their past to its target, so that they leave no streak."""
    start, end = read_pose(tracks[track].end), read_pose(tracks[track].target)
    for row in range(pool[ROWS]):
        if get_int(pool, c.SOURCE, row) == owner and ticks_left(pool, row) >= 0:
            _carry(pool, row, start, end)
            for column in (c.PREVIOUS, c.OLDER):
                put_vec(pool, column, row, _carried(get_vec(pool, column, row), start, end))
            path = get_int(pool, c.PATH, row)
            points = effects[get_int(pool, c.EFFECT, row)].path_points
            for nth in range(points if path else 0):
                point = _carried(path_point(paths, path, points, nth), start, end)
                put_path_point(paths, path, points, nth, point)
