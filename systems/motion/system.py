"""The Motion system, which moves particles by semi-implicit Euler."""

from collections.abc import Callable

from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.kernels import kernel, threads
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.lifetime import MIN_ROWS_PER_THREAD
from tuftfx.systems.math.vectors import clamp
from tuftfx.systems.motion.fused import move_fused
from tuftfx.systems.motion.orbits import move_on_orbits
from tuftfx.systems.simulation import System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import BLOCK, DIMS, FIRST, ROWS, PoolArray, durations, floats


@kernel
def move(pool: PoolArray, first: int, last: int) -> None:
    """Move the rows from `first` up to `last` by their velocities."""
    for start in range(first, last, BLOCK):
        count = minimum(last - start, BLOCK)
        dt = durations(pool, start, count)
        for axis in range(pool[DIMS]):
            position = floats(pool, c.POSITION + axis, start, count)
            velocity = floats(pool, c.VELOCITY + axis, start, count)
            for i in range(count):
                position[i] = clamp(position[i] + velocity[i] * dt[i], -1e18, 1e18)


class Motion(System):
    """Moves each particle by its velocity, which the forces have already changed."""

    def process(self, world: object = None) -> None:
        sim = self.sim
        first, last = sim.pool.header[FIRST], sim.pool.header[ROWS]
        if last - first >= MIN_ROWS_PER_THREAD:
            job = self._move_fused if sim.is_fused else self._move
            threads.parallel_for(
                job, first, last, min_per_thread=MIN_ROWS_PER_THREAD, align=BLOCK, pieces=6
            )
        elif first < last and sim.is_fused:
            self._move_fused(first, last, 0)
        elif first < last:
            self._move(first, last, 0)

    def resume(self) -> None:
        """Leave each row where it is. The fused path may not have saved where it was before."""
        pool = self.sim.pool
        if self.sim.is_fused and not pool.is_stored(c.OLD_VELOCITY):  # see `pack_columns`
            for axis in range(pool.dims):
                pool.column(c.PREVIOUS + axis)[:] = pool.column(c.POSITION + axis)

    def field_kernels(self) -> list[tuple[Callable[..., None], tuple[Array | float, ...]]]:
        """The kernels for effects' fields that affect motion, in order. They run before `move`.

        Each comes with its arguments after `(pool, first, last)`. The GPU runs the same list.
        """
        return [(move_on_orbits, (self.sim.dt,))]

    def _move_fused(self, first: int, last: int, thread: int) -> None:
        sim = self.sim
        gravity, atmosphere, wind = sim.systems[Interactors].fusible_tables
        forces = (gravity.rows, atmosphere.rows, wind.rows)
        move_fused(sim.pool.data, first, last, *forces, sim.tracks.heap.rows)

    def _move(self, first: int, last: int, thread: int) -> None:
        pool = self.sim.pool
        if pool.any_set(c.MOTION_FIELDS):
            for apply, arguments in self.field_kernels():
                apply(pool.data, first, last, *arguments)
        move(pool.data, first, last)
