"""Runs the steps of one `update` or `step` call, and tells handlers what happened in them."""

from collections.abc import Callable
from operator import call, length_hint
from time import perf_counter
from typing import TYPE_CHECKING

from tuftfx.components import file_origin
from tuftfx.components.transform import Transform
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.prewarm import prewarm_emitters
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.events import Events
from tuftfx.systems.transforms.system import Transforms
from tuftfx.world.backends import Backend
from tuftfx.world.entities import EntitySync
from tuftfx.world.esper_context import EsperContext
from tuftfx.world.events import Handlers
from tuftfx.world.guard import Guard
from tuftfx.world.system_list import SystemList

if TYPE_CHECKING:
    from tuftfx.world.world import World

_MAX_STEPS_OF_READINGS = 8


class Scheduler:
    """Runs one world's systems in order, times them, and dispatches their events.

    A step that has begun is always finished. When the game's own system or handler raises, the
    step just goes on. After any other exception, `recover` runs the built-in systems that are left,
    and the next call dispatches the events that are left.
    """

    def __init__(
        self,
        backend: Backend,
        context: EsperContext,
        entity_sync: EntitySync,
        handlers: Handlers,
        guard: Guard,
    ) -> None:
        self.order, sim = SystemList(backend, context), backend.sim
        self._backend, self._sim, self._context = backend, sim, context
        self._entity_sync, self._handlers, self._guard = entity_sync, handlers, guard
        self._emission, self._events = sim.systems[Emission], sim.systems[Events]
        self._transforms, self._hits = sim.systems[Transforms], sim.systems[Deflectors].hits
        self._depth = 0  # how many calls the guard had in progress when this one began
        self._first_tick = 0
        self._position: int | None = None  # in the order, of the system that is running
        self._failure: BaseException | None = None  # what the game's own code raised in this call

    def prepare(self) -> None:
        """Read the game's changes to esper and to what is followed, before any time passes."""
        self._backend.require_ready()
        if self._context.is_shared:
            self._entity_sync.sync()
        self._entity_sync.follow()
        if file_origin.is_in_use:
            self._emission.follow_files()

    def run(self, world: "World", steps: int, since: float, until: float) -> BaseException | None:
        """Take some steps. `since` and `until` are the last call's time and this one's in steps.

        It stops after a step in which the game's own code raised, and returns that exception.
        """
        sim, events = self._sim, self._events
        sim.since, sim.until = since, until
        if events.delivered:
            sim.events[: events.delivered], events.delivered = (), 0
        self._hits.clear()
        self.order.times.clear()
        if sim.entities.needs_retry:  # once, as the game may have freed some memory since
            sim.entities.recover_world()
            sim.entities.needs_retry = False
        if sim.entities.changed or sim.entities.moved:
            sim.entities.flush()
        self._depth, self._first_tick, self._failure = len(self._guard.calls), sim.tick, None
        sim.is_stepping = True
        if until > since:
            self._emission.begin_call()
        self._take_steps(world, steps)
        if not steps and events.fills.generators:  # a view can move in a frame that takes no step
            events.fills.refresh(has_stepped=False)
        self._end_call()
        failure, self._failure = self._failure, None
        return failure

    def recover(self, depth: int) -> None:
        """End the `update` or `step` call, unless it is among the `depth` still in progress."""
        self.order.note_user_systems()
        if not self._sim.is_stepping:
            return
        if self._depth <= depth:
            self._flush()  # a system may have forgotten a component that has a change queued
            return
        if self._position is not None:
            self._backend.require_ready()
            self._finish_step(self._position)
        self._end_call()

    def _end_call(self) -> None:
        sim = self._sim
        self._transforms.record()
        self._emission.end_call(stepped=sim.tick > self._first_tick)
        sim.is_stepping = False

    def _take_steps(self, world: "World", steps: int) -> None:
        if self._emission.needs_prewarm:
            prewarm_emitters(self._sim)
            self._dispatch(world)
        elif self._sim.events or self._events.calls or self._emission.finished:  # cut short
            self._dispatch(world)
        for step in range(steps):
            if self._failure is not None:
                return
            if step and step % _MAX_STEPS_OF_READINGS == 0:
                times = self.order.times
                times.set_seconds(times.seconds(len(self.order.systems)))
            if step and self._transforms.following.followers:
                self._entity_sync.follow()
                self._settle()
                self._flush()
            if self.order.has_user_systems:
                self._context.run(self._step, world)
            else:
                self._step(world)

    def _step(self, world: "World") -> None:
        if has_user_systems := self.order.has_user_systems:
            self._run_systems(world)
        else:
            self._backend.run_built_in(self._run_systems, world)
        if len(self._sim.events) > self._events.delivered:
            self._dispatch(world)
        elif has_user_systems:
            self._entity_sync.sync()
        self._flush()

    def _run_systems(self, world: "World") -> None:
        sim, order, has_user_systems = self._sim, self.order, self.order.has_user_systems
        order.times.readings.append(clock_readings := [perf_counter()])
        sim.tick, self._position = sim.tick + 1, 0
        for self._position, system in enumerate(order.systems):
            try:
                system.process(world)
            except BaseException as error:
                if order.role_of(system):
                    raise
                self._note(error)
            if has_user_systems:
                self._settle()
            clock_readings.append(perf_counter())
        self._position = None

    def _finish_step(self, first: int) -> None:
        """Resume the system at `first`, which was cut short, and run the built-in ones after it.

        One that fails again, as for lack of memory, is left out, so that the step does end.
        """
        for position, system in enumerate(self.order.systems[first:], first):
            self._position, role = position, self.order.role_of(system)
            if role and (position == first or not self._succeeds(system.process)):
                # A second sweep is safe, and keeps the rows that the first missed out of walls.
                resume = system.process if role is Deflectors else self._sim.systems[role].resume
                self._succeeds(resume)
        self._position = None

    def _succeeds(self, action: Callable[[], object]) -> bool:
        """Call part of a step during a recovery. If it fails, recover from that too."""
        try:
            action()
        except Exception:
            self._sim.entities.recover_world()
            return False
        return True

    def _dispatch(self, world: "World") -> None:
        """Call the handlers, and then remove finished emitters that they did not start again."""
        events, finished = self._events, self._emission.finished
        if self.order.has_user_systems or self._handlers or events.calls:
            self._context.run(self._call_handlers)
            self._entity_sync.sync()
        events.delivered = len(self._sim.events)
        self._flush()
        for instance, runs in finished:
            if instance.runs == runs and instance.entity in world:
                world.remove(instance.entity)
        finished.clear()

    def _call_handlers(self) -> None:
        events = self._events
        self._make_calls()
        for event in self._sim.events[events.delivered :]:
            calls = iter(self._handlers.calls_for(event))
            events.calls, events.delivered = calls, events.delivered + 1
            self._make_calls()

    def _make_calls(self) -> None:
        """Call the handlers that have yet to hear of one event."""
        calls = self._events.calls
        while calls and length_hint(calls):
            try:
                # This takes a call and makes it with no room for a Ctrl-C in between.
                next(map(call, calls))
            except BaseException as error:
                self._note(error)
            self._settle()
        self._events.calls = None

    def _note(self, error: BaseException) -> None:
        """Keep the exception to raise after the step: the first, unless this one ends the game."""
        if self._failure is None or not isinstance(error, Exception):
            self._failure = error

    def _settle(self) -> None:
        """Finish recovering from a call that the game made in this step, and whose error it hid."""
        if len(self._guard.calls) > self._depth:
            self._guard.settle()

    def _flush(self) -> None:
        """Read the changes that systems and handlers made. What they move arrives in one step."""
        entities = self._sim.entities
        if not entities.changed and not entities.moved:
            return
        moved = [each.entity for each in entities.changed if isinstance(each.component, Transform)]
        moved += entities.moved
        entities.flush()
        for entity in moved:
            self._sim.tracks.arrive_next_step(entity)
