"""Moves the particles of a `space="local"` emitter along with it.

Particles always hold world positions, so forces, deflectors and reading need no case for local
space. A particle that is stuck belongs to its deflector, and is left alone.
"""

from tuftfx.systems.emission.emitter_rows import EmitterRows
from tuftfx.systems.kernels import equation, kernel, routine
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Floats, Record, index
from tuftfx.systems.math.pose import (
    Pose,
    direction_to_local,
    direction_to_world,
    read_pose,
    same_pose,
    to_world,
)
from tuftfx.systems.math.vectors import keep_finite, read_vec
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.local_frames import (
    full_scale_at,
    local_place,
    moved_rigidly,
    position_at,
)
from tuftfx.systems.storage.mirrors import (
    mirror_of_scale,
    mirrored_acceleration,
    signs_of,
    store_mirrors,
)
from tuftfx.systems.storage.paths import path_point, put_path_point
from tuftfx.systems.storage.pool import (
    DIMS,
    FIRST,
    ROWS,
    PoolArray,
    get_int,
    get_vec,
    is_stored,
    put_int,
    put_vec,
    ticks_left,
)
from tuftfx.systems.storage.pose_history import TrackRows
from tuftfx.systems.storage.sources import SourceRows

_VECTORS = (*c.CARRIED_VECTORS, c.HEADING)


@equation
def _turned(v: Vec, start: Pose, end: Pose) -> Vec:
    return direction_to_world(end, direction_to_local(start, v))


@equation
def _beside(point: Vec, before: Vec, after: Vec, start: Pose, end: Pose) -> Vec:
    """Where a point of a particle's past goes, as the particle goes from `before` to `after`."""
    return keep_finite(after + _turned(point - before, start, end))


@equation
def _is_free(pool: PoolArray, row: int) -> bool:
    """Whether a row is not stuck, and may be drawn. A dead one's ribbon still is."""
    has_ribbons = is_stored(pool, c.PATH) or is_stored(pool, c.STRAND)
    return (ticks_left(pool, row) >= 0 or has_ribbons) and get_int(pool, c.STUCK_TO, row) == 0


@routine
def _rescale(pool: PoolArray, row: int, start: Pose, end: Pose) -> Vec:
    """Update the place of a scaled emitter's particle, and return its new position."""
    place = local_place(pool, row, get_vec(pool, c.POSITION, row), start)
    put_vec(pool, c.OWN_TRAVEL, row, place.travel)
    put_vec(pool, c.FULL_SCALE, row, full_scale_at(place, end))
    return position_at(place, end)


@equation
def _carry(pool: PoolArray, row: int, source: Record, start: Pose, end: Pose) -> tuple[Vec, Vec]:
    """Take a particle from one pose to another. Returns where it was, and where it is."""
    before = get_vec(pool, c.POSITION, row)
    if source.is_scaled:
        after = _rescale(pool, row, start, end)
    else:
        after = moved_rigidly(before, start, end)
    put_vec(pool, c.POSITION, row, after)
    if is_stored(pool, c.ORIGIN):
        put_vec(pool, c.ORIGIN, row, keep_finite(to_world(end, read_vec(source.offset))))
    if is_stored(pool, c.OLDER):
        older = _beside(get_vec(pool, c.OLDER, row), before, after, start, end)
        put_vec(pool, c.OLDER, row, older)
    for column in _VECTORS:
        if is_stored(pool, column):
            put_vec(pool, column, row, _turned(get_vec(pool, column, row), start, end))
    return before, after


@kernel
def carry_particles(pool: PoolArray, sources: SourceRows, tracks: TrackRows) -> None:
    """Move each particle in local space as its emitter moves in this step."""
    for row in range(pool[FIRST], pool[ROWS]):
        owner = get_int(pool, c.SOURCE, row)
        if owner > 0 and sources[index(owner)].local and _is_free(pool, row):
            source = sources[index(owner)]
            track = tracks[index(source.track)]
            start, end = read_pose(track.start), read_pose(track.end)
            if source.is_scaled or not same_pose(start, end):
                before, after = _carry(pool, row, source, start, end)
                put_vec(pool, c.CARRIED, row, after - before)


@kernel
def jump_particles(
    pool: PoolArray, effects: EffectRows, paths: Floats, owner: int, sources: SourceRows,
    tracks: TrackRows,
) -> None:  # fmt: skip
    """Take one emitter's particles and their past to its target, so that they leave no streak.

    If the scale has changed sign, they become their mirror images, unless a call that was cut short
    has made them so already.
    """
    source, dims = sources[owner], pool[DIMS]
    start, end = read_pose(tracks[source.track].end), read_pose(tracks[source.track].target)
    mirror = mirror_of_scale(end.scale, dims)
    flip = mirror_of_scale(start.scale, dims) ^ mirror
    for row in range(pool[ROWS]):
        is_flipped = flip != 0 and get_int(pool, c.MIRROR, row) == mirror
        if get_int(pool, c.SOURCE, row) == owner and _is_free(pool, row) and not is_flipped:
            before, after = _carry(pool, row, source, start, end)
            previous = _beside(get_vec(pool, c.PREVIOUS, row), before, after, start, end)
            put_vec(pool, c.PREVIOUS, row, previous)
            put_vec(pool, c.CARRIED, row, _turned(get_vec(pool, c.CARRIED, row), start, end))
            put_int(pool, c.MIRROR, row, get_int(pool, c.MIRROR, row) ^ flip)
            acceleration = mirrored_acceleration(get_vec(pool, c.ACCELERATION, row), flip)
            put_vec(pool, c.ACCELERATION, row, acceleration)
            put_vec(pool, c.DRIFT, row, get_vec(pool, c.DRIFT, row) * signs_of(flip) + 0.0)
            path = get_int(pool, c.PATH, row)
            points = effects[get_int(pool, c.EFFECT, row)].path_points
            for nth in range(points if path else 0):
                point = _beside(path_point(paths, path, points, nth), before, after, start, end)
                put_path_point(paths, path, points, nth, point)


def store_for_scale(sim: Simulation, rows: EmitterRows, slot: int, entity: int) -> None:
    """Have the pool store what an emitter's particles need, if its entity is mirrored or scaled."""
    scale = sim.tracks.scale_of(entity)[: sim.dims]
    if min(scale) < 0:
        store_mirrors(sim.pool)
    if not {1, -1}.issuperset(scale):
        source = sim.sources.table.rows[slot]
        if source["local"] and not source["is_scaled"]:
            for name in ("local_birthplace", "own_travel", "full_scale"):
                for column in c.columns_of(name, sim.dims):
                    rows.claim_column(slot, column, postpone=True)
            sim.pool.claim({})
            source["is_scaled"] = True
