"""Prewarming: runs a new emitter through its past, without touching anything else in the world.

The clock is wound back, and the usual systems run on rows added after all the others.
"""

import numpy as np

from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.events import Events
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.lifetime import Lifetime
from tuftfx.systems.motion.system import Motion
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.pool import FIRST, ROWS


def prewarm_emitters(sim: Simulation) -> None:
    """Prewarm each emitter that waits for it. Hits on the way send no messages."""
    emission: Emission = sim.systems[Emission]
    tracks = sim.tracks.heap.rows
    # Everything stands still meanwhile. The next step would begin with this anyway.
    tracks["start"] = tracks["end"]
    sim.tracks.revision += 1
    needs_prewarm, emission.needs_prewarm = emission.needs_prewarm, []
    with sim.systems[Deflectors].prewarming():
        for slot in needs_prewarm:
            _prewarm(sim, emission, slot)
    sim.events[:] = [event for event in sim.events if event.message is None]


def _prewarm(sim: Simulation, emission: Emission, slot: int) -> None:
    steps, present = round(emission.instances[slot].emitter.prewarm / sim.dt), sim.tick
    sim.sources.table.rows[slot]["start"] -= steps
    sim.pool.header[FIRST] = sim.pool.header[ROWS]
    try:
        for tick in range(present - steps + 1, present + 1):
            sim.tick = tick
            sim.systems[Lifetime].process()
            emission.run(np.array([slot], np.int32))
            for kind in (Interactors, Motion, Deflectors, Events):
                sim.systems[kind].process()
            sim.systems[Deflectors].hits.clear()
    finally:
        sim.set_tick(present)
        sim.pool.header[FIRST] = 0
