"""Step 5: semi-implicit Euler. The forces have already changed the velocity."""

from tuftfx.systems import lifetime
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.kernels import kernel, threads
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.math.vectors import clamp
from tuftfx.systems.motion.fused import move_fused
from tuftfx.systems.motion.orbits import move_on_orbits
from tuftfx.systems.simulation import System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import BLOCK, DIMS, FIRST, ROWS, PoolArray, durations, floats


@kernel
def move(pool: PoolArray, first: int, last: int) -> None:
    for start in range(first, last, BLOCK):
        count = minimum(last - start, BLOCK)
        dt = durations(pool, start, count)
        for axis in range(pool[DIMS]):
            position = floats(pool, c.POSITION + axis, start, count)
            velocity = floats(pool, c.VELOCITY + axis, start, count)
            for i in range(count):
                position[i] = clamp(position[i] + velocity[i] * dt[i], -1e18, 1e18)


class Motion(System):
    def process(self, world: object = None) -> None:
        sim = self.sim
        first, last = sim.pool.header[FIRST], sim.pool.header[ROWS]
        if first < last:
            job = self._fly if sim.is_fused else self._move
            threads.parallel_for(
                job, first, last, min_per_thread=lifetime.MIN_ROWS_PER_THREAD, align=BLOCK, pieces=6
            )

    def _fly(self, first: int, last: int, thread: int) -> None:
        sim = self.sim
        gravity, atmosphere, wind = sim.systems[Interactors].steady
        forces = (gravity.rows, atmosphere.rows, wind.rows)
        move_fused(sim.pool.data, first, last, *forces, sim.tracks.heap.rows)

    def _move(self, first: int, last: int, thread: int) -> None:
        pool = self.sim.pool
        if pool.any_set(c.ORBITING):
            move_on_orbits(pool.data, first, last, self.sim.dt)
        move(pool.data, first, last)
