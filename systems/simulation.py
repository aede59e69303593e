"""The state that systems share, and the base of every system."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import esper

from tuftfx.components.texture import Texture
from tuftfx.systems.storage.component_index import ComponentIndex
from tuftfx.systems.storage.effects import EffectTable
from tuftfx.systems.storage.filters import Filters
from tuftfx.systems.storage.paths import Paths
from tuftfx.systems.storage.pool import NOW, Pool, wrapped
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


class Simulation(State):
    """One world's state.

    Attributes:
        tick: Steps so far, counting the one in progress.
        since, until: The time at the last `update` or `step` call and at this one, in steps.
        room: The most that can be alive in the pool: `max_particles`, less any that are on a GPU.
        recount: Makes `room` and the emitters' counts exact. They lag behind a GPU's early deaths.
        finished: The installed emitters whose entities are to be removed after this step.
        parents: How many of the effects in use have effects within them.
        new_textures: The number, from 1, of each texture that a mutation box gives out.
        is_edited: Whether the game holds arrays that are to be written back to particles.
        deaths_pending: Whether Events is still to come in this step, to act on a death.
        fusion_blockers: Whatever acts on particles between Lifetime and Motion, beyond what free flight
            can do.
        is_fused: Whether Motion does all of this step's work on each row, up to its own.
        paused: The entities whose emitters are off for now, whatever `enabled` says.
        on_release_unused: Called every few seconds, to let go of what is no longer in use.
    """

    def __init__(self, dims: int, seed: int, dt: float, max_particles: int) -> None:
        self.dims, self.seed, self.dt, self.max_particles = dims, seed, dt, max_particles
        self.room = max_particles
        self.entities = ComponentIndex(dims)
        self.pool = Pool(dims)
        self.effects = EffectTable(self.pool, dt)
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
        self.finished: list[Any] = []
        self.is_edited = self.deaths_pending = self.is_fused = False
        self.paused: set[int] = set()
        self.fusion_blockers: set[object] = set()
        tables = (self.effects, self.pool, self.paths, self.filters)
        self.on_release_unused: list[Callable[[], None]] = [
            table.release_unused for table in tables
        ]
        self.recount: Callable[[], None] = lambda: None
        self.systems: dict[type, Any] = {}

    def set_tick(self, tick: int) -> None:
        """Move both clocks. In a step only `tick` moves at first, and Lifetime moves the pool's."""
        self.tick = tick
        self.pool.header[NOW] = wrapped(tick)

    def block_fusion(self, cause: object, *, applies: bool) -> None:
        (self.fusion_blockers.add if applies else self.fusion_blockers.discard)(cause)

    @property
    def travelled(self) -> float:
        """How far the end of this step lies from the last call's poses to this call's."""
        return min((self.tick - self.since) / max(self.until - self.since, 1e-9), 1.0)


class System(esper.Processor, State):
    """One of the nine stages of a step. It works on the pool's rows from FIRST on.

    A back end's subclass of a system takes that system's name, and its place in `sim.systems`.
    """

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        role = next(kind for kind in type(self).__mro__ if System in kind.__bases__)
        self.name = role.__name__
        sim.systems[role] = self
