"""Runs the steps of one `update` or `step` call, and tells handlers what happened in them."""

from time import perf_counter
from typing import TYPE_CHECKING, Any

import esper

from tuftfx.components.base.errors import suggestion
from tuftfx.components.transform import Transform
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.prewarm import prewarm_emitters
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.simulation import Event, NamedSystem
from tuftfx.systems.transforms.system import Transforms
from tuftfx.world.backends import Backend
from tuftfx.world.entities import EntitySync
from tuftfx.world.esper_context import EsperContext
from tuftfx.world.events import Handlers

if TYPE_CHECKING:
    from tuftfx.world.world import World


class Scheduler:
    """Runs one world's systems in order, times them, and dispatches their events.

    Attributes:
        systems: In order, the built-in ones and the user's.
        times: Seconds that each took in the last call.
    """

    def __init__(
        self, backend: Backend, context: EsperContext, entity_sync: EntitySync, handlers: Handlers
    ) -> None:
        self.systems: list[NamedSystem | esper.Processor] = list(backend.systems)
        self.times = [0.0] * len(self.systems)
        self._sim, self._context, self._entity_sync = backend.sim, context, entity_sync
        self._handlers, self._emission = handlers, backend.sim.systems[Emission]
        self._built_in_names = {id(system): system.name for system in backend.systems}
        self._has_user_systems = False

    def add(self, system: Any, before: Any, after: Any) -> None:
        """Insert a game's system: last, or else `before` or `after` another."""
        if isinstance(system, type) or not callable(getattr(system, "process", None)):
            raise TypeError(f"system: must be an esper.Processor instance, not {system!r}")
        if any(system is other for other in self.systems):
            raise ValueError("system: it is already in this world")
        if before is not None and after is not None:
            raise ValueError("add_system: give before or after, not both")
        position = len(self.systems) if before is None else self._position_of("before", before)
        if after is not None:
            position = self._position_of("after", after) + 1
        self.systems.insert(position, system)
        self.times.insert(position, 0.0)
        self._note_user_systems()

    def remove(self, system: Any) -> None:
        """Take out a game's system."""
        position = self._position_of("system", system)
        if id(self.systems[position]) in self._built_in_names:
            raise ValueError(f"system: {system!r} is built in, and stays")
        del self.systems[position], self.times[position]
        self._note_user_systems()

    def name_of(self, system: object) -> str:
        """A system's name in `stats.times`. A game's own goes by its type's."""
        return self._built_in_names.get(id(system), type(system).__name__)

    def _position_of(self, argument: str, system: Any) -> int:
        """Where a system is in the order. It is given as itself, as its type, or by its name."""
        names = list(map(self.name_of, self.systems))
        for position, other in enumerate(self.systems):
            if system is other or system in (type(other), names[position]):
                return position
        known = ", ".join(names) + suggestion(system, names)
        raise ValueError(f"{argument}: there is no system {system!r} among {known}")

    def _note_user_systems(self) -> None:
        """Note whether there are any, and whether one lies where the fused path would skip it."""
        is_users = [id(system) not in self._built_in_names for system in self.systems]
        start, end = (self._position_of("system", name) for name in ("Lifetime", "Motion"))
        self._sim.block_fusion(Scheduler, applies=any(is_users[start:end]))
        self._has_user_systems = any(is_users)

    def sync_host(self) -> None:
        """Read the game's changes to esper and to what is followed, before any time passes."""
        if self._context.is_shared:
            self._entity_sync.sync()
        self._entity_sync.follow()

    def run(self, world: "World", steps: int, since: float, until: float) -> None:
        """Take some steps. `since` and `until` are the last call's time and this one's in steps."""
        sim, emission = self._sim, self._emission
        sim.since, sim.until, sim.events = since, until, []
        sim.systems[Deflectors].hits.clear()
        self.times = [0.0] * len(self.times)
        if sim.entities.changed or sim.entities.moved:
            sim.entities.flush()
        sim.is_stepping = True
        try:
            if until > since:
                emission.begin_call()
            if self._has_user_systems:
                with self._context:
                    self._take_steps(world, steps)
            else:
                self._take_steps(world, steps)
        finally:
            sim.is_stepping = False
            sim.systems[Transforms].record()
            emission.end_call(stepped=steps > 0)

    def _take_steps(self, world: "World", steps: int) -> None:
        if self._emission.needs_prewarm:
            prewarm_emitters(self._sim)
            self._dispatch(world, list(self._sim.events))
        for step in range(steps):
            if step:
                self._entity_sync.follow()
                self._flush()
            self._step(world)

    def _step(self, world: "World") -> None:
        sim = self._sim
        sim.tick += 1
        times, events_before, started, failure = self.times, len(sim.events), perf_counter(), None
        for position, system in enumerate(self.systems):
            try:
                system.process(world)
            except Exception as error:  # half a step would lose deaths, so finish it first
                failure = failure or error
            ended = perf_counter()
            times[position] += ended - started
            started = ended
        if len(sim.events) > events_before:
            self._dispatch(world, sim.events[events_before:])
        elif self._has_user_systems:
            self._entity_sync.sync()
        self._flush()
        if failure:
            raise failure

    def _dispatch(self, world: "World", events: list[Event]) -> None:
        """Call the handlers, and then remove finished emitters that they did not start again."""
        emission = self._emission
        finished, emission.finished = [(each, each.runs) for each in emission.finished], []
        has_listeners = self._has_user_systems or bool(self._handlers)
        try:
            if has_listeners:
                self._handlers.dispatch(events)
        finally:
            if has_listeners:
                self._entity_sync.sync()
            self._flush()
            for instance, runs in finished:
                if instance.runs == runs and instance.entity in world:
                    world.remove(instance.entity)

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
