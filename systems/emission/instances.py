"""The running state of each emitter, spawn, composite and part that is on an entity."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from tuftfx.components.composite import Composite, EmitterOrComposite
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.spawn import emitter_of, spawn
from tuftfx.systems.storage.state import State

Emitting: TypeAlias = Emitter | spawn | Composite

KINDS = (Emitter, spawn, Composite)
EMITTER, SPAWN, COMPOSITE = range(len(KINDS))
KEYS_PER_ENTITY = 256
"""An instance's key is its entity times this, plus its place in `KINDS`. Parts follow those."""

MUST_RESTART = -1  # no emitter has this count of restarts


@dataclass
class EmitterInstance(State):
    """The running state of an emitter, a spawn, a composite, or one part of a composite.

    A composite's own source has no generators. It keeps the time, and reports the events.

    Attributes:
        slot: Its row in the source table.
        part: Which of the composite's emitters it is, if any.
        enabled, restarts: As they were when it was last seen, to tell when it must start again.
        runs: Counts its starts, so that each has its own random numbers. Starts with no step
            between them count once, as they would in a world loaded from its file.
        started_at: The tick of its latest start.
        part_keys: Those of a composite's parts.
        drawn_with: The effect that a composite began with, which its parts are drawn beside.
    """

    entity: int
    slot: int
    component: Emitting
    part: Emitter | None = None
    enabled: bool = False
    restarts: int = MUST_RESTART
    runs: int = 0
    started_at: int = -1
    part_keys: tuple[int, ...] = ()
    drawn_with: Effect | None = None

    @property
    def emitter(self) -> EmitterOrComposite:
        """What it runs."""
        component = self.component
        return self.part or (emitter_of(component) if isinstance(component, spawn) else component)

    @property
    def prewarm(self) -> float:
        """Seconds. A part has its composite's or, unless they keep one time, its own if longer."""
        component, own = self.component, self.emitter.prewarm
        if not isinstance(component, Composite):
            return own
        return component.prewarm if component.duration else max(component.prewarm, own)

    def seed_of(self, key: int) -> tuple[object, ...]:
        """What its random numbers are hashed from, beside the world's seed and its `runs`."""
        if self.emitter.seed is not None:
            return "seed", self.emitter.seed
        entity, number = divmod(key, KEYS_PER_ENTITY)
        if number < COMPOSITE:
            return "entity", 2 * entity + number
        seed = self.component.seed
        return ("part", entity, number) if seed is None else ("seeded part", seed, number)


def keys_for_parts(
    parts: Sequence[Emitter], running: Mapping[int, Emitter | None], composite_key: int
) -> list[int]:
    """A key for each part: the one that it is `running` under, or else the first that is free."""
    left, found = dict(running), list[int | None]()
    for part in parts:
        key = next((key for key, each in left.items() if each is part), None)
        found.append(key)
        if key is not None:
            del left[key]
    free = (key for key in itertools.count(composite_key + 1) if key not in found)
    return [next(free) if key is None else key for key in found]
