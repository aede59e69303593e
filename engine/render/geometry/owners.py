"""Draws each particle in local space on its owner.

The drawn time is up to a step behind, but a game draws its ship where it last put it. So a local
particle keeps its place in its emitter's frame, and that frame is drawn at the track's target.
"""

import numpy as np

from tuftfx.systems.kernels import equation, kernel, routine
from tuftfx.systems.kernels.primitives import Vec, minimum
from tuftfx.systems.kernels.types import Record, f32, index
from tuftfx.systems.math.pose import has_zero_scale, read_pose, rotate, rotate_back, same_rotation
from tuftfx.systems.math.vectors import same, smallest_axis
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import SIZE, VISIBLE, StateArray, X, Y, Z, position_of
from tuftfx.systems.storage.local_frames import (
    is_carried,
    local_place,
    moved_rigidly,
    position_at,
    share_to_come,
    travel_scale,
)
from tuftfx.systems.storage.pool import DIMS, PoolArray, get_int, get_vec
from tuftfx.systems.storage.pose_history import TRACK, TrackRows
from tuftfx.systems.storage.sources import SourceRows

NO_TRACKS = np.zeros(0, TRACK)

_SHRINKS_BELOW = f32(0.5)
"""A particle keeps its size down to this share of its full scale, and then shrinks to nothing."""


def tracks_of_owners(sim: Simulation) -> TrackRows:
    """The tracks to draw local particles on, or none if all of those are in place already."""
    if not sim.sources.has_local:
        return NO_TRACKS
    rows = sim.tracks.rows_to_draw()
    is_still = rows is sim.tracks.heap.rows and not sim.tracks.are_moving
    return NO_TRACKS if is_still and not sim.pool.is_stored(c.OWN_TRAVEL) else rows


@equation
def source_of(pool: PoolArray, sources: SourceRows, row: int) -> Record:
    return sources[index(get_int(pool, c.SOURCE, row))]


@routine
def _on_scaled_owner(pool: PoolArray, track: Record, row: int, point: Vec) -> tuple[Vec, float]:
    place, target = local_place(pool, row, point, read_pose(track.end)), read_pose(track.target)
    shrink = minimum(smallest_axis(travel_scale(place, target), pool[DIMS]) / _SHRINKS_BELOW, 1.0)
    return position_at(place, target), 0.0 if has_zero_scale(target, pool[DIMS]) else shrink


@equation
def on_owner(
    pool: PoolArray, source: Record, tracks: TrackRows, row: int, point: Vec
) -> tuple[Vec, float]:
    """Where to draw a point of a carried particle's own path, and what to multiply its size by."""
    track = tracks[index(source.track)]
    end, target = read_pose(track.end), read_pose(track.target)
    if source.is_scaled or not same(end.scale, target.scale):
        return _on_scaled_owner(pool, track, row, point)
    if same_rotation(end, target):
        return point + (target.position - end.position), 1.0
    return moved_rigidly(point, end, target), 1.0


@equation
def direction_on_owner(source: Record, tracks: TrackRows, direction: Vec) -> Vec:
    """How to draw a direction of a carried particle."""
    track = tracks[index(source.track)]
    return rotate(read_pose(track.target), rotate_back(read_pose(track.end), direction))


@equation
def place_on_owner(
    pool: PoolArray, sources: SourceRows, tracks: TrackRows, states: StateArray, row: int,
    step_fraction: float,
) -> None:  # fmt: skip
    """Move a row's interpolated state to where it is drawn, if the row is carried."""
    if is_carried(pool, sources, row):
        to_come, at = share_to_come(pool, row, step_fraction), index(row)
        here = position_of(states, row) + get_vec(pool, c.CARRIED, row) * to_come
        drawn, shrink = on_owner(pool, source_of(pool, sources, row), tracks, row, here)
        states[X, at], states[Y, at], states[Z, at] = drawn.x, drawn.y, drawn.z
        states[SIZE, at] = states[SIZE, at] * shrink
        if shrink == 0.0:  # points and lines have no size to lose
            states[VISIBLE, at] = 0.0


@kernel
def place_on_owners(
    pool: PoolArray, sources: SourceRows, tracks: TrackRows, states: StateArray,
    step_fraction: float, first: int, last: int,
) -> None:  # fmt: skip
    """Call `place_on_owner` for the rows from `first` up to `last`."""
    for row in range(first, last):
        place_on_owner(pool, sources, tracks, states, row, f32(step_fraction))
