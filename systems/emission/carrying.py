"""Local space. Particles always hold world positions, and their emitter moves them with it.

So forces, deflectors, reading and drawing need no case for it.
"""

from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Floats, index
from tuftfx.systems.maths import limited, narrow
from tuftfx.systems.pose import read_pose, same_pose, to_local, to_world, turn, turn_back
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.pool import (
    FIRST,
    ROWS,
    Particles,
    get_int,
    get_vec,
    put_vec,
    ticks_left,
)
from tuftfx.systems.storage.sources import SourceRows
from tuftfx.systems.storage.tracks import TrackRows


@kernel
def carry_particles(pool: Particles, sources: SourceRows, tracks: TrackRows) -> None:
    for row in range(pool[FIRST], pool[ROWS]):
        owner = get_int(pool, c.SOURCE, row)
        if owner <= 0 or not sources[index(owner)].local or ticks_left(pool, row) < 0:
            continue
        track = tracks[index(sources[index(owner)].track)]
        start, end = read_pose(track.start), read_pose(track.end)
        if not same_pose(start, end):
            position = to_world(end, limited(to_local(start, get_vec(pool, c.POSITION, row))))
            put_vec(pool, c.POSITION, row, limited(position))
            for column in (c.VELOCITY, c.OLD_VELOCITY):
                put_vec(pool, column, row, turn(end, turn_back(start, get_vec(pool, column, row))))


@kernel
def shift_particles(
    pool: Particles, effects: EffectRows, paths: Floats, owner: int, x: float, y: float, z: float
) -> None:
    """Move one emitter's particles and their past, so that a teleport leaves no streak."""
    shift = narrow(Vec(x, y, z))
    for row in range(pool[ROWS]):
        if get_int(pool, c.SOURCE, row) == owner and ticks_left(pool, row) >= 0:
            for column in (c.POSITION, c.PREVIOUS, c.OLDER):
                put_vec(pool, column, row, limited(get_vec(pool, column, row) + shift))
            path = get_int(pool, c.PATH, row)
            for point in range(effects[get_int(pool, c.EFFECT, row)].path_points if path else 0):
                paths[path + 3 * point] += shift.x
                paths[path + 3 * point + 1] += shift.y
                paths[path + 3 * point + 2] += shift.z
