"""Step 9: acts on what the step set off: child effects, the last deaths, and emitters' events."""

import numpy as np

from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.sub_emitters import SubEmitters
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.types import Array, Ints
from tuftfx.systems.motion.system import Motion
from tuftfx.systems.simulation import Event, Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import DIED, FIRST, NOW, ROWS, PoolArray, wrap_int32
from tuftfx.systems.storage.sources import (
    IDLE,
    ORPHANED,
    RUNNING,
    STOPPED,
    SourceRows,
    count_listed_deaths,
)

_STARTED, _STOPPED, _FINISHED, _FORGOTTEN = 1, 2, 4, 8
_EVENT_NAMES = {_STARTED: "started", _STOPPED: "stopped", _FINISHED: "finished"}


@kernel
def end_step(pool: PoolArray, sources: SourceRows, count: int, counts: Ints) -> bool:
    """Count the last deaths, and note each emitter's change of state. Says whether there is any."""
    count_listed_deaths(pool, sources, counts)
    any_changed = False
    for slot in range(1, count):
        source, pending_events = sources[slot], 0
        childless = source.alive == 0 and source.descendants == 0
        if source.state == ORPHANED:
            pending_events = _FORGOTTEN if childless else 0
        else:
            if source.ran and source.state != RUNNING:
                source.state, pending_events = RUNNING, _STARTED
            if source.state == RUNNING and not source.runs_on:
                source.state, pending_events = STOPPED, pending_events | _STOPPED
            if source.state == STOPPED and childless:
                source.state, pending_events = IDLE, pending_events | _FINISHED
        source.pending_events, source.ran = pending_events, False
        any_changed |= pending_events != 0
    return any_changed


class Events(System):
    """Spawns child effects, and queues the events that handlers hear after the step."""

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self._emission = sim.systems[Emission]
        self._hits = sim.systems[Deflectors].hits
        self._movers = [sim.systems[kind] for kind in (Interactors, Motion, Deflectors)]
        self._sub_emitters = SubEmitters(sim, self._emission.rows, self._emission.spawner)

    def process(self, world: object = None) -> None:
        sim = self.sim
        sources, sim.deaths_pending = sim.sources.table, False
        if not sim.pool.header[ROWS] and sources.used == 1:
            return
        if sim.parents:
            self._spawn_children()
        if self._hits.count > self._hits.step_start:
            sim.events += self._hits.finish_step(sim.effects)
        if end_step(sim.pool.data, sources.rows, sources.used, sim.sources.counts.rows):
            self._queue_events()
        self._emission.spawner.put_in_birth_order()
        if sim.pool.is_stored(c.PATH):
            sim.paths.extend()

    def kill(self, rows: Array) -> None:
        """End living rows now. One that has children to set off waits for a step to do it in."""
        sim, pool = self.sim, self.sim.pool
        expiry, now = pool.column(c.EXPIRY, np.int32), pool.header[NOW]
        if not sim.deaths_pending:
            has_on_death = [s for s, e in sim.effects.entries.items() if e.variant.effect.on_death]
            waits = np.isin(pool.column(c.EFFECT, np.int32)[rows], has_on_death)
            expiry[rows[waits]], rows, now = wrap_int32(now + 1), rows[~waits], wrap_int32(now - 1)
        expiry[rows] = now
        pool.column(c.DEATHS, np.int32)[pool.header[DIED] :][: len(rows)] = rows
        pool.header[DIED] += len(rows)
        end_step(pool.data, sim.sources.table.rows, 0, sim.sources.counts.rows)  # only counts them

    def _spawn_children(self) -> None:
        """Run sub-emitters. Children live the rest of the step, and may have children in it."""
        pool = self.sim.pool
        window = first = pool.header[FIRST]
        last, hits, first_hit = pool.header[ROWS], self._hits, self._hits.step_start
        while first < last:
            self._sub_emitters.spawn_children(first, last, hits.rows[first_hit : hits.count])
            first, last, first_hit = last, pool.header[ROWS], hits.count
            if first < last:
                pool.header[FIRST] = first
                for system in self._movers:
                    system.process()
        pool.header[FIRST] = window

    def _queue_events(self) -> None:
        sim, emission = self.sim, self._emission
        pending_events = sim.sources.table.rows["pending_events"]
        events = []
        for slot in np.flatnonzero(pending_events).tolist():
            if pending_events[slot] == _FORGOTTEN:
                emission.rows.free(slot)
                continue
            instance, pending = emission.instances[slot], pending_events[slot]
            names = [name for bit, name in _EVENT_NAMES.items() if pending & bit]
            events += [Event(name, instance.entity) for name in names]
            if pending & _FINISHED and instance.emitter.remove_when_finished:
                emission.finished.append(instance)
        sim.events += sorted(events, key=lambda event: event.entity)
