"""Keeps the last positions of particles that are drawn as ribbons.

Each such particle has a run of floats, outside the pool so that no other particle pays for it.
Point j of its life (0 is its birthplace) is at index j modulo the run's length.
"""

import numpy as np

from tuftfx.components.base.checks import MAX_MAGNITUDE
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, maximum
from tuftfx.systems.kernels.types import Array, Floats, index
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectRows, EffectTable
from tuftfx.systems.storage.pool import (
    FIRST,
    ROWS,
    Pool,
    PoolArray,
    get_int,
    get_vec,
    put_int,
    ticks_left,
    ticks_lived,
)
from tuftfx.systems.storage.state import State

_MAX_FLOATS = 2**28  # a gigabyte; particles beyond it go without a ribbon


@equation
def path_point(paths: Floats, path: int, points: int, nth: int) -> Vec:
    """Point `nth` of a particle's life, from the run of `points` that starts at `path`."""
    at = path + 3 * (nth % points)
    return Vec(paths[index(at)], paths[index(at + 1)], paths[index(at + 2)])


@equation
def put_path_point(paths: Floats, path: int, points: int, nth: int, point: Vec) -> None:
    at = path + 3 * (nth % points)
    paths[index(at)], paths[index(at + 1)], paths[index(at + 2)] = point.x, point.y, point.z


@kernel
def extend_paths(pool: PoolArray, effects: EffectRows, paths: Floats, used: int) -> int:
    """Add each particle's position to its run, and return how many floats are now needed.

    If that is more than `paths` has, some new rows went without a run.
    """
    for row in range(pool[FIRST], pool[ROWS]):
        points = effects[index(get_int(pool, c.EFFECT, row))].path_points
        if not points or ticks_left(pool, row) < 0:
            continue
        path, lived = int(get_int(pool, c.PATH, row)), ticks_lived(pool, row)
        if not path and lived <= 1:
            path, used = used, used + 3 * points
            if used > len(paths):
                continue
            put_int(pool, c.PATH, row, path)
            put_path_point(paths, path, points, 0, get_vec(pool, c.PREVIOUS, row))
        if path:
            put_path_point(paths, path, points, lived, get_vec(pool, c.POSITION, row))
    return used


@kernel
def repack_paths(pool: PoolArray, effects: EffectRows, paths: Floats, packed: Floats) -> int:
    """Copy the runs in use to `packed`, unless it is empty, and return their total length.

    `packed[0]` is in no run. It is set to 1, to show that the rows now point into `packed`.
    """
    used = 1
    for row in range(pool[ROWS]):
        path = get_int(pool, c.PATH, row)
        if path:
            size = 3 * effects[index(get_int(pool, c.EFFECT, row))].path_points
            if len(packed):
                for i in range(size):
                    packed[used + i] = paths[path + i]
                put_int(pool, c.PATH, row, used)
            used += size
    if len(packed):
        packed[0] = 1.0
    return used


@kernel
def end_of_paths(pool: PoolArray, effects: EffectRows) -> int:
    """Where the last run that a row points to ends."""
    end = 1
    for row in range(pool[ROWS]):
        path = get_int(pool, c.PATH, row)
        if path:
            end = maximum(end, path + 3 * effects[index(get_int(pool, c.EFFECT, row))].path_points)
    return end


class Paths(State):
    """Owns the runs of past positions, in `floats`. A particle's PATH column is its run's start."""

    def __init__(self, pool: Pool, effects: EffectTable) -> None:
        self.floats = np.zeros(1, np.float32)
        self._used = 1
        self._packed: Array | None = None  # the array that `floats` is moving to
        self._pool, self._effects = pool, effects

    def shift(self, rows: Array, shifts: Array) -> None:
        """Move the whole past of each of `rows`. `shifts` has shape (n, dims)."""
        paths = self._pool.column(c.PATH, np.int32)[rows]
        slots = self._pool.column(c.EFFECT, np.int32)[rows]
        for nth in np.flatnonzero(paths):
            size = 3 * self._effects.table.rows["path_points"][slots[nth]]
            points = self.floats[paths[nth] :][:size].reshape(-1, 3)[:, : shifts.shape[1]]
            points[:] = (points + shifts[nth]).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)

    def release_unused(self) -> None:
        """Free the array, once no effect has ribbons."""
        if not self._pool.is_stored(c.PATH):
            self.floats, self._used = np.zeros(1, np.float32), 1

    def recover(self) -> None:
        """Catch up with the runs that a kernel gave out or moved just before an exception."""
        if self._packed is not None and self._packed[0]:
            self.floats, self._used = self._packed, 1
        self._packed = None
        self._used = max(self._used, end_of_paths(self._pool.data, self._effects.table.rows))

    def extend(self) -> None:
        """Note where the step has left each particle."""
        pool, effects = self._pool.data, self._effects.table.rows
        needed = extend_paths(pool, effects, self.floats, self._used)
        if needed > len(self.floats):
            in_use = repack_paths(pool, effects, self.floats, self.floats[:0])
            packed = np.zeros(min(2 * (in_use + needed - self._used), _MAX_FLOATS), np.float32)
            self._packed = packed
            in_use = repack_paths(pool, effects, self.floats, packed)
            self.floats, self._used, self._packed = packed, in_use, None
            needed = extend_paths(pool, effects, self.floats, in_use)
        self._used = min(needed, len(self.floats))
