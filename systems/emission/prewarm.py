"""Prewarming: runs a new emitter through its past, without touching anything else in the world.

The clock is wound back, and the usual systems run on rows added after all the others.
"""

import numpy as np

from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.system import Emission, Prewarming
from tuftfx.systems.events import Events
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.lifetime import Lifetime
from tuftfx.systems.motion.system import Motion
from tuftfx.systems.simulation import Event, Simulation
from tuftfx.systems.storage.pool import ALIVE, FIRST, NEWBORN, ROWS
from tuftfx.systems.storage.sources import RUNNING


def prewarm_emitters(sim: Simulation) -> None:
    """Prewarm each emitter that waits for it. Hits on the way send no messages."""
    emission: Emission = sim.systems[Emission]
    tracks = sim.tracks.heap.rows
    # Everything stands still meanwhile. The next step would begin with this anyway.
    tracks["start"] = tracks["end"]
    sim.tracks.revision += 1
    with sim.systems[Deflectors].prewarming():
        together: dict[tuple[int, int], list[int]] = {}  # a composite's parts share their past
        for slot in emission.needs_prewarm:
            instance = emission.instances[slot]
            together.setdefault((instance.entity, id(instance.component)), []).append(slot)
        for slots in together.values():
            _prewarm(sim, emission, slots)


def abandon_prewarm(sim: Simulation) -> None:
    """End a prewarm that an exception has cut short, if any. Its particles are removed."""
    emission, header = sim.systems[Emission], sim.pool.header
    if emission.prewarming is None:
        return
    slots, present, first_row = emission.prewarming
    for slot in slots:
        emission.needs_prewarm.pop(slot, None)
    emission.spawner.recover()  # so that the ids of those particles are not used again
    header[ROWS], header[NEWBORN] = first_row, min(header[NEWBORN], first_row)
    sim.systems[Deflectors].hits.clear()
    rows, started = sim.sources.table.rows, Event("started", emission.instances[slots[0]].entity)
    row = rows[rows[slots[0]]["composite"] or slots[0]]
    if row["state"] != RUNNING and not row["pending_events"] and started not in sim.events:
        # It has not run a whole step, so it has yet to report its start.
        rows["start"][list(slots)] = present
    _return_to_present(sim, emission, present)


def _prewarm(sim: Simulation, emission: Emission, listed: list[int]) -> None:
    lengths, present = [round(emission.instances[s].prewarm / sim.dt) for s in listed], sim.tick
    prewarming = Prewarming(tuple(listed), present, sim.pool.header[ROWS])
    emission.prewarming = prewarming
    for slot in listed:
        del emission.needs_prewarm[slot]
    sim.sources.table.rows["start"][listed] -= lengths
    sim.pool.header[FIRST] = prewarming.first_row
    slots, systems = np.array(listed, np.int32), sim.systems
    lifetime, interactors, motion = systems[Lifetime], systems[Interactors], systems[Motion]
    deflectors, events, hits = systems[Deflectors], systems[Events], systems[Deflectors].hits
    dead_before_first = prewarming.first_row - sim.pool.header[ALIVE]
    for sim.tick in range(present - max(lengths) + 1, present + 1):
        lifetime.process(None, dead_before_first)
        emission.run(slots)
        interactors.process()
        motion.process()
        deflectors.process()
        events.process()
        if hits.count:
            hits.clear()
    _return_to_present(sim, emission, present)


def _return_to_present(sim: Simulation, emission: Emission, present: int) -> None:
    sim.set_tick(present)
    sim.events[:] = [event for event in sim.events if event.message is None]
    sim.pool.header[FIRST], sim.deaths_pending, emission.prewarming = 0, False, None
