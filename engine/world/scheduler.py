"""Runs the steps of one `update` or `step` call, and tells handlers what happened in them."""

from time import perf_counter
from typing import Any

import esper

from tuftfx.components.base.errors import suggestion
from tuftfx.components.transform import Transform
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.prewarm import prewarm_emitters
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.simulation import Event, Simulation
from tuftfx.systems.transforms.system import Transforms
from tuftfx.world.entities import EntitySync
from tuftfx.world.esper_context import EsperContext
from tuftfx.world.events import Handlers


class Scheduler:
    """The systems of one world.

    Attributes:
        systems: In order, the built-in ones and the user's.
        times: Seconds that each took in the last call.
    """

    def __init__(
        self,
        sim: Simulation,
        systems: list[Any],
        context: EsperContext,
        entity_sync: EntitySync,
        handlers: Handlers,
    ) -> None:
        self.systems: list[esper.Processor] = systems
        self.times = [0.0] * len(self.systems)
        self.is_running = False
        self._sim, self._context, self._entity_sync = sim, context, entity_sync
        self._handlers = handlers
        self._user_systems: list[esper.Processor] = []
        self._emission: Emission = sim.systems[Emission]

    def add(self, system: Any, before: Any, after: Any) -> None:
        if isinstance(system, type) or not callable(getattr(system, "process", None)):
            raise TypeError(f"system: must be an esper.Processor instance, not {system!r}")
        if any(system is other for other in self.systems):
            raise ValueError("system: it is already in this world")
        if before is not None and after is not None:
            raise ValueError("add_system: give before or after, not both")
        place = len(self.systems) if before is None else self._place_of("before", before)
        if after is not None:
            place = self._place_of("after", after) + 1
        self.systems.insert(place, system)
        self.times.insert(place, 0.0)
        self._user_systems.append(system)
        self._update_fusion_blocker()

    def remove(self, system: Any) -> None:
        place = self._place_of("system", system)
        others = [guest for guest in self._user_systems if guest is not self.systems[place]]
        if len(others) == len(self._user_systems):
            raise ValueError(f"system: {system!r} is built in, and stays")
        del self.systems[place], self.times[place]
        self._user_systems = others
        self._update_fusion_blocker()

    def name_of(self, system: Any) -> str:
        """A system's name in `stats.times`. A game's own goes by its type's."""
        is_users = any(system is other for other in self._user_systems)
        return type(system).__name__ if is_users else str(system.name)

    def _place_of(self, argument: str, system: Any) -> int:
        """A system is given as itself, as its type, or by its type's name."""
        for place, other in enumerate(self.systems):
            if system is other or system in (type(other), self.name_of(other)):
                return place
        names = [self.name_of(other) for other in self.systems]
        raise ValueError(
            f"{argument}: there is no system {system!r} among {', '.join(names)}"
            f"{suggestion(system, names)}"
        )

    def _update_fusion_blocker(self) -> None:
        start, end = (self._place_of("system", name) for name in ("Lifetime", "Motion"))
        between = {id(system) for system in self.systems[start:end]}
        self._sim.block_fusion(
            Scheduler, applies=any(id(guest) in between for guest in self._user_systems)
        )

    def sync_host(self) -> None:
        """Take up what the game has done. If this raises, no time has passed."""
        if self._context.is_shared:
            self._entity_sync.sync()
        self._entity_sync.follow()

    def run(self, world: Any, steps: int, since: float, until: float) -> None:
        """`since` and `until` are the times of the last call and of this one, in steps."""
        sim, emission = self._sim, self._emission
        sim.since, sim.until, sim.events = since, until, []
        sim.systems[Deflectors].hits.clear()
        self.times = [0.0] * len(self.times)
        sim.entities.flush()
        self.is_running = True
        try:
            if until > since:
                emission.begin_call()
            if self._user_systems:
                with self._context:
                    self._take_steps(world, steps)
            else:
                self._take_steps(world, steps)
        finally:
            self.is_running = False
            sim.systems[Transforms].record()
            emission.end_call(stepped=steps > 0)

    def _take_steps(self, world: Any, steps: int) -> None:
        if self._emission.needs_prewarm:
            prewarm_emitters(self._sim)
            self._announce(world, list(self._sim.events))
        for step in range(steps):
            if step:
                self._entity_sync.follow()
                self._flush()
            self._step(world)

    def _step(self, world: Any) -> None:
        sim = self._sim
        sim.tick += 1
        times, earlier, started, failure = self.times, len(sim.events), perf_counter(), None
        for place, system in enumerate(self.systems):
            try:
                system.process(world)
            except Exception as error:  # half a step would lose deaths, so finish it first
                failure = failure or error
            ended = perf_counter()
            times[place] += ended - started
            started = ended
        if len(sim.events) > earlier:
            self._announce(world, sim.events[earlier:])
        elif self._user_systems:
            self._entity_sync.sync()
        self._flush()
        if failure:
            raise failure

    def _announce(self, world: Any, events: list[Event]) -> None:
        """Handlers can still use a finished emitter's entity, and keep it by starting it again."""
        sim = self._sim
        finished, sim.finished = [(each, each.runs) for each in sim.finished], []
        is_heard = bool(self._user_systems or self._handlers)
        try:
            if is_heard:
                self._handlers.announce(events)
        finally:
            if is_heard:
                self._entity_sync.sync()
            self._flush()
            for instance, runs in finished:
                if instance.runs == runs and instance.entity in world:
                    world.remove(instance.entity)

    def _flush(self) -> None:
        """What a system or a handler moves arrives in the next step, however long the call is."""
        entities = self._sim.entities
        if not entities.changed and not entities.moved:
            return
        moved = [each.entity for each in entities.changed if isinstance(each.component, Transform)]
        moved += entities.moved
        entities.flush()
        for entity in moved:
            self._sim.tracks.arrive_next_step(entity)
