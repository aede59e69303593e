"""The Motion system, which moves particles by semi-implicit Euler."""

import numpy as np

from tuftfx.components.interactors import Atmosphere
from tuftfx.systems.interactors.curved_forces import accelerate_about_origins, curve_inputs
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.kernels import kernel, threads
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.lifetime import MIN_ROWS_PER_THREAD
from tuftfx.systems.math.vectors import clamp
from tuftfx.systems.motion.blocks import LANE_COUNT, lane_stride
from tuftfx.systems.motion.fields import MotionInputs, apply_motion_fields
from tuftfx.systems.motion.fused import move_fused
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.heap import aligned_words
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

    scratch_attributes = ("_scratch",)

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        words = threads.MAX_THREADS * LANE_COUNT * lane_stride(BLOCK)
        scratch = aligned_words(words, np.float32, zeroed=False)
        self._scratch = list(scratch.reshape(threads.MAX_THREADS, -1))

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

    def launch(self, first: int) -> None:
        """Give a burst, in the rows from `first` on, its whole velocity before its first step."""
        self._apply_fields(first, self.sim.pool.header[ROWS], 0)

    def move_from(self, first: int) -> None:
        """Move the rows from `first` on for one step, with their effects' motion and no forces."""
        self._move(first, self.sim.pool.header[ROWS], 0)

    def inputs(self) -> MotionInputs:
        """What `apply_motion_fields` needs to know of this step."""
        sim, atmospheres = self.sim, self.sim.systems[Interactors].rows_of(Atmosphere)
        curves, filters = (sim.effects.table.rows, sim.effects.keys.rows), sim.filters
        return MotionInputs(*curves, atmospheres, filters.ignored, bool(filters.in_use), sim.dt)

    def _move_fused(self, first: int, last: int, thread: int) -> None:
        sim = self.sim
        gravity, atmosphere, wind = sim.systems[Interactors].fusible_tables
        forces = (gravity.rows, atmosphere.rows, wind.rows)
        move_fused(sim.pool.data, first, last, *forces, sim.tracks.heap.rows)
        if sim.pool.any_set(c.MOTION_FIELDS):
            self._apply_fields(first, last, thread)

    def _move(self, first: int, last: int, thread: int) -> None:
        sim, pool = self.sim, self.sim.pool
        if pool.is_stored(c.RADIAL):
            accelerate_about_origins(pool.data, first, last, *curve_inputs(sim))
        move(pool.data, first, last)
        if pool.any_set(c.MOTION_FIELDS):
            self._apply_fields(first, last, thread)

    def _apply_fields(self, first: int, last: int, thread: int) -> None:
        apply_motion_fields(self.sim.pool.data, first, last, self.inputs(), self._scratch[thread])
