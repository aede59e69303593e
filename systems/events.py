"""Step 9: acts on what the step set off: child effects, the last deaths, and emitters' events."""

import contextlib
from collections.abc import Callable, Iterator

import numpy as np

from tuftfx.components.composite import removes_entity
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.fill import Fills
from tuftfx.systems.emission.sub_emitters import SubEmitters
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.types import Array, Ints, index
from tuftfx.systems.motion.system import Motion
from tuftfx.systems.simulation import Event, Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import (
    DEATHS_COUNTED,
    DIED,
    FIRST,
    NOW,
    ROWS,
    PoolArray,
    wrap_int32,
)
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
    for slot in range(1, count):  # a composite runs, and has particles, while any of its parts does
        part = sources[slot]
        if part.composite:
            whole = sources[index(part.composite)]
            whole.ran |= part.ran
            whole.runs_on |= part.runs_on
            whole.has_living_parts |= part.alive != 0 or part.descendants != 0
    any_changed = False
    for slot in range(1, count):
        source = sources[slot]
        pending_events = int(source.pending_events)  # not 0 only if an exception kept them back
        childless = source.alive == 0 and source.descendants == 0 and not source.has_living_parts
        if source.state == ORPHANED:
            pending_events = _FORGOTTEN if childless else 0
        elif not source.is_silent:
            if source.ran and source.state != RUNNING:
                source.state, pending_events = RUNNING, pending_events | _STARTED
            if source.state == RUNNING and not source.runs_on:
                source.state, pending_events = STOPPED, pending_events | _STOPPED
            if source.state == STOPPED and childless:
                source.state, pending_events = IDLE, pending_events | _FINISHED
        source.pending_events, source.ran, source.has_living_parts = pending_events, False, False
        any_changed |= pending_events != 0
    return any_changed


class Events(System):
    """Spawns child effects, and queues the events that handlers hear after the step.

    Attributes:
        delivered: How many of `sim.events` the handlers have been given.
        calls: While they are being given one, the calls of those that have yet to hear of it.
        fills: Runs the `Fill` generators, once every particle has moved.
    """

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self.delivered = 0
        self.calls: Iterator[Callable[[], object]] | None = None
        self._emission = sim.systems[Emission]
        self.fills = Fills(sim)
        self._hits = sim.systems[Deflectors].hits
        self._movers = [sim.systems[kind] for kind in (Interactors, Motion, Deflectors)]
        self._sub_emitters = SubEmitters(sim, self._emission.rows, self._emission.spawner)

    def process(self, world: object = None) -> None:
        sim = self.sim
        sim.deaths_pending = False
        if not sim.pool.header[ROWS] and sim.sources.table.used == 1:
            return
        hits = self._hits
        if self._sub_emitters.active_without_hits or (sim.parents and hits.count > hits.step_start):
            self._spawn_children()
        self._end_step()
        if self.fills.generators or self.fills.states:
            self.fills.refresh(has_stepped=True)

    def recover(self) -> None:
        """Mend the sub-emitters, and then all that depends on which sources there are."""
        sim, emission, sub_emitters = self.sim, self._emission, self._sub_emitters
        attached, held = sub_emitters.recover()
        bursts = *emission.timed_bursts.running, emission.spawner.source
        emission.rows.retire_all_but({*emission.instances, *attached, *bursts})
        sim.effects.set_holds([*held, *sim.sources.table.rows["effect"].tolist()])
        sim.sources.recount(sim.pool)

    def resume(self) -> None:
        """End the step without the children that are not yet born, as some may be."""
        sim = self.sim
        sim.deaths_pending = False
        if sim.pool.header[FIRST]:  # those that were just born may have moved through a wall
            with contextlib.suppress(MemoryError):
                sim.systems[Deflectors].process()
            sim.pool.header[FIRST] = 0
        self._end_step()

    def _end_step(self) -> None:
        sim, sources = self.sim, self.sim.sources.table
        if self._hits.count > self._hits.step_start:
            sim.events += self._hits.finish_step(sim.effects)
        if end_step(sim.pool.data, sources.rows, sources.used, sim.sources.counts.rows):
            self._queue_events()
        self._emission.spawner.put_in_birth_order()
        if sim.pool.is_stored(c.PATH):
            sim.paths.extend()

    def expiries_of_killed(self, rows: Array) -> Array:
        """The EXPIRY that ends each of some living rows now. Write it, then `count_killed`.

        One that has children to set off waits for a step to do it in.
        """
        sim, now = self.sim, self.sim.pool.header[NOW]
        if sim.deaths_pending:
            return np.full(len(rows), now, np.int32)
        has_on_death = [s for s, e in sim.effects.entries.items() if e.variant.effect.on_death]
        waits = np.isin(sim.pool.column(c.EFFECT, np.int32)[rows], has_on_death)
        return np.where(waits, np.int32(wrap_int32(now + 1)), np.int32(wrap_int32(now - 1)))

    def count_killed(self, rows: Array) -> None:
        """Take some rows off the counts of the living, but for those that wait for a step."""
        pool = self.sim.pool
        rows = rows[pool.column(c.EXPIRY, np.int32)[rows] - np.int32(pool.header[NOW]) <= 0]
        pool.column(c.DEATHS, np.int32)[pool.header[DIED] :][: len(rows)] = rows
        pool.header[DIED] += len(rows)
        self._count_listed_deaths()

    def _count_listed_deaths(self) -> None:
        sources = self.sim.sources
        end_step(self.sim.pool.data, sources.table.rows, 0, sources.counts.rows)  # of no sources

    def _spawn_children(self) -> None:
        """Run sub-emitters. Children live the rest of the step, and may have children in it."""
        pool = self.sim.pool
        window = first = pool.header[FIRST]
        last, hits, first_hit = pool.header[ROWS], self._hits, self._hits.step_start
        if pool.header[DIED] > pool.header[DEATHS_COUNTED]:  # those killed leave room for children
            self._count_listed_deaths()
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
        events, finished = [], emission.finished.copy()
        for slot in np.flatnonzero(pending_events).tolist():
            if pending_events[slot] == _FORGOTTEN:
                emission.rows.free(slot)
                continue
            instance, pending = emission.instances[slot], pending_events[slot]
            names = [name for bit, name in _EVENT_NAMES.items() if pending & bit]
            events += [Event(name, instance.entity) for name in names]
            if pending & _FINISHED and removes_entity(instance.emitter):
                finished.append((instance, instance.runs))
        events.sort(key=lambda event: event.entity)
        # One statement, so that an exception can neither lose an event nor have it come twice.
        sim.events[len(sim.events) :], emission.finished[:], pending_events[:] = events, finished, 0
