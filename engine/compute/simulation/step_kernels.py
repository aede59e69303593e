"""Every kernel that a step can run on the GPU's particles, and its arguments there."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tuftfx.compute.device.calls import OVERRIDES, Constant, Float64, LocalArray, OneRow
from tuftfx.compute.glsl import IN_FLOAT32
from tuftfx.compute.simulation.clocks import with_clocks
from tuftfx.compute.simulation.stages import ONE_ROW, KernelCall
from tuftfx.systems.deflectors.flips import flip_stuck
from tuftfx.systems.emission.fill_kernels import remove_outside
from tuftfx.systems.emission.local_space import carry_particles, jump_particles
from tuftfx.systems.interactors.curved_forces import (
    accelerate_about_origins,
    curve_inputs,
    refresh_from_curves,
)
from tuftfx.systems.interactors.formulas import kill_zone
from tuftfx.systems.interactors.kinds import InteractorKind
from tuftfx.systems.interactors.system import FUSIBLE_KINDS, Interactors
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.lifetime import begin_block
from tuftfx.systems.motion.blocks import LANE_COUNT
from tuftfx.systems.motion.fields import apply_motion_fields
from tuftfx.systems.motion.system import Motion, move
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import put_int

OVERRIDES[kill_zone] = IN_FLOAT32  # it shares the deflectors' box, but nothing bounces off it

_NO_PATHS = LocalArray(np.float32, (1,))

ARGUMENTS: dict[Callable[..., object], Callable[..., tuple[object, ...]]] = {
    begin_block: lambda sim: ONE_ROW,
    carry_particles: lambda sim: (sim.sources.table.rows, sim.tracks.heap.rows),
    refresh_from_curves: lambda sim: (*ONE_ROW, *curve_inputs(sim)),
    accelerate_about_origins: lambda sim: (*ONE_ROW, *curve_inputs(sim)),
    move: lambda sim: ONE_ROW,
    apply_motion_fields: lambda sim: (
        *ONE_ROW, sim.systems[Motion].inputs(), LocalArray(np.float32, (LANE_COUNT,)),
    ),
    put_int: lambda sim: (Constant(c.STUCK_TO), Constant(0), Constant(0)),
    jump_particles: lambda sim, slot=0: (
        sim.effects.table.rows, _NO_PATHS, slot, sim.sources.table.rows, sim.tracks.heap.rows,
    ),
    flip_stuck: lambda sim, tag=0, track=0: (tag, sim.tracks.heap.rows, track),
    remove_outside: lambda sim, slot=0, box=(0.0,) * 4: (slot, *box),
}  # fmt: skip
"""All but the interactors', each with a function that gives its arguments after the pool."""

OCCASIONAL = (put_int, jump_particles, flip_stuck, remove_outside)
"""Those that run apart from the step's shader. Each has one shader, which takes any columns."""


def interactor_call(
    sim: Simulation, kind: InteractorKind, rows: Array, *, any_count: bool, any_filters: bool
) -> KernelCall:
    """The call that applies some rows of a kind's table.

    Its shader can be made to suit `any_count` of rows, and `any_filters` that effects may have.
    """
    inputs: Any = sim.systems[Interactors].inputs()
    rows = with_clocks(rows, inputs.time)
    inputs = inputs._replace(time=Float64(inputs.time))  # only a game's `Formula` reads it
    # Most worlds have one gravity and one atmosphere, and a loop costs more than they do.
    is_single = kind.component is None or (
        len(rows) == 1 and kind in FUSIBLE_KINDS and not any_count
    )
    exposures = LocalArray(np.float32, (int(any_filters or sim.filters.in_use),))
    return kind.apply, (*ONE_ROW, OneRow(rows) if is_single else rows, inputs, exposures)
