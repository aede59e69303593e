"""Step 5: semi-implicit Euler. The forces have already changed the velocity."""

from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.primitives import lesser
from tuftfx.systems.maths import clamp
from tuftfx.systems.orbits import circle
from tuftfx.systems.simulation import System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import BLOCK, DIMS, FIRST, ROWS, Particles, durations, floats


@kernel
def move(pool: Particles, first: int, last: int) -> None:
    for start in range(first, last, BLOCK):
        count = lesser(last - start, BLOCK)
        dt = durations(pool, start, count)
        for axis in range(pool[DIMS]):
            position = floats(pool, c.POSITION + axis, start, count)
            velocity = floats(pool, c.VELOCITY + axis, start, count)
            for i in range(count):
                position[i] = clamp(position[i] + velocity[i] * dt[i], -1e18, 1e18)


class Motion(System):
    def process(self, world: object = None) -> None:
        pool = self.sim.pool
        if pool.header[ROWS]:
            if pool.is_stored(c.RADIAL) or pool.is_stored(c.ORBIT_RADIUS):
                circle(pool.data, pool.header[FIRST], pool.header[ROWS], self.sim.dt)
            move(pool.data, pool.header[FIRST], pool.header[ROWS])
