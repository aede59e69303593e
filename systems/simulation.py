"""The state that systems share, and the base of every system."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar, cast

import esper

from tuftfx.components.texture import Texture
from tuftfx.systems.storage.component_index import ComponentIndex
from tuftfx.systems.storage.effects import EffectTable
from tuftfx.systems.storage.filters import Filters
from tuftfx.systems.storage.paths import Paths
from tuftfx.systems.storage.pool import NOW, Pool, wrap_int32
from tuftfx.systems.storage.pose_history import PoseHistory
from tuftfx.systems.storage.sources import Sources
from tuftfx.systems.storage.state import State


@dataclass(frozen=True)
class Event:
    """Something that happened to an entity.

    Attributes:
        kind: For an emitter, "started", "stopped", or "finished" after its last death.
            For a deflector, "message".
        message: What an effect sent to the deflector that it hit.
    """

    kind: str
    entity: int
    message: str | None = None


class SimulationSettings(NamedTuple):
    """What is fixed for a simulation's whole life. Each is as for a `World`."""

    dims: int
    seed: int
    dt: float
    max_particles: int


class OffloadingBackend(Protocol):
    """What systems need of a back end that keeps particles outside the pool, as on a GPU."""

    @property
    def has_mutated_particles(self) -> bool:
        """Whether a mutation box may have changed any of those particles."""

    def count_offloaded(self) -> int:
        """Make every count of live particles exact, and return how many are outside the pool."""

    def add_formula_type(self, component: type) -> None:
        """Learn of a game's `Formula`, before one of that type is added."""


class Simulation(State):
    """One world's state: its particles, its tables and its systems.

    Attributes:
        backend: None when every particle is in the pool.
        systems: The built-in ones, by type.
        tick: Steps so far, counting the one in progress.
        since, until: The time at the last `update` or `step` call and at this one, in steps.
        room: The most that can be alive in the pool: `max_particles`, less any that are offloaded.
        parents: How many of the effects in use have effects within them.
        new_textures: The number, from 1, of each texture that a mutation box gives out.
        is_stepping: Whether an `update` or `step` call is in progress.
        open_edit: Returns something for as long as the latest `World.edit` block is open.
        deaths_pending: Whether Events is still to come in this step, to act on a death.
        fusion_blockers: Whatever acts on particles between Lifetime and Motion, and so rules out
            the fused path in `motion/fused.py`.
        is_fused: Whether this step takes that path.
        paused: The entities whose emitters are off for now, whatever `enabled` says.
        on_release_unused: Called every few seconds, to free what is no longer in use.
    """

    def __init__(
        self, settings: SimulationSettings, backend: OffloadingBackend | None = None
    ) -> None:
        # CPython reads attributes more slowly once an object has 30, and this has 29.
        self.dims, self.seed, self.dt, self.max_particles = settings
        self.backend = backend
        self.room = self.max_particles
        self.entities = ComponentIndex(self.dims)
        self.pool = Pool(self.dims)
        self.effects = EffectTable(self.pool, self.dt)
        self.tracks = PoseHistory(self.entities)
        self.sources = Sources()
        self.paths = Paths(self.pool, self.effects)
        self.filters = Filters(self.effects, self.entities)
        self.new_textures: dict[Texture, int] = {}
        self.parents = 0
        self.tick = 0
        self.since = self.until = 0.0
        self.born = self.dropped = 0
        self.events: list[Event] = []
        self.is_stepping = self.deaths_pending = self.is_fused = False
        self.open_edit: Callable[[], object] | None = None
        self.paused: set[int] = set()
        self.fusion_blockers: set[type] = set()
        tables = (self.effects, self.pool, self.paths, self.filters)
        self.on_release_unused: list[Callable[[], None]] = [each.release_unused for each in tables]
        self.systems = cast(SystemsByType, {})

    def set_tick(self, tick: int) -> None:
        """Move both clocks. In a step only `tick` moves at first, and Lifetime moves the pool's."""
        self.tick = tick
        self.pool.header[NOW] = wrap_int32(tick)

    def recount(self) -> None:
        """Make `room` and the emitters' counts exact. They lag behind early deaths on a GPU."""
        if self.backend:
            self.backend.count_offloaded()

    def block_fusion(self, cause: type, *, applies: bool) -> None:
        """Say whether `cause` now rules out the fused path."""
        (self.fusion_blockers.add if applies else self.fusion_blockers.discard)(cause)

    @property
    def is_edited(self) -> bool:
        """Whether the game holds arrays that are to be written back to particles."""
        return self.open_edit is not None and self.open_edit() is not None

    @property
    def travelled(self) -> float:
        """How far the end of this step lies from the last call's poses to this call's, 0 to 1."""
        return min((self.tick - self.since) / max(self.until - self.since, 1e-9), 1.0)


class NamedSystem(Protocol):
    """A built-in system as the scheduler sees it. `name` is its key in `stats.times`."""

    name: str

    def process(self, world: object = None) -> None:
        """Do this system's part of one step."""


class System(esper.Processor, State):
    """One of the nine stages of a step. It works on the pool's rows from FIRST on.

    A back end's subclass of a system takes that system's name, and its place in `sim.systems`.
    """

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        role = next(kind for kind in type(self).__mro__ if System in kind.__bases__)
        self.name = role.__name__
        sim.systems[role] = sim.systems[type(self)] = self

    def recover(self) -> None:
        """Make this system's state whole, after an exception at any line of any of its methods.

        It brings its tables into line with `sim.entities.components`, and every component is then
        put again. It changes nothing that is whole, and can itself be cut short and called again.
        """

    def resume(self) -> None:
        """Do what the rest of the step needs of this system, after its `process` was cut short.

        That call may have done none of its work, or all of it. The world has recovered since. By
        default what was not done stays undone.
        """


_System = TypeVar("_System", bound=System)


class SystemsByType(Protocol):
    """The type of a dict in which each system is under its class: `sim.systems[Emission]`."""

    def __getitem__(self, kind: type[_System], /) -> _System: ...
    def __setitem__(self, kind: type[System], system: System, /) -> None: ...
