"""Records where particles hit deflectors, for `World.hits`, messages and `on_hit` effects."""

from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.simulation import Event
from tuftfx.systems.storage.effects import EffectTable
from tuftfx.systems.storage.heap import new_revision, record_type
from tuftfx.systems.storage.state import State

HIT = record_type(
    position=VEC, normal=VEC, speed="f4", tick="i4", entity="i8",
    id="i4",  # the low half of the particle's. The list is in order of tick, and then of this
    row="i4", effect="i4", phase="f4",  # these three hold only until the step ends
)  # fmt: skip
HitRows: TypeAlias = Annotated[Array, ArrayType(HIT)]

_MAX_IDLE_ROWS = 2**16


class HitList(State):
    """The hits of the latest `update` or `step` call.

    Attributes:
        rows: The first `count` are in use.
        step_start: How many of those the call's earlier steps made.
        revision: Changes whenever the list is cleared.
    """

    scratch_attributes = ("rows",)

    def __init__(self) -> None:
        self.rows = np.zeros(256, HIT)
        self.count = self.step_start = self.revision = 0
        self._messages: dict[int, str] = {}
        self._messages_revision = -1

    def arrays_in_use(self) -> list[Array]:
        return [self.rows[: self.count]] if self.count else []

    def clear(self) -> None:
        count, self.count, self.step_start, self.revision = self.count, 0, 0, new_revision()
        if _MAX_IDLE_ROWS < len(self.rows) > 8 * count:  # one long call made it grow
            self.rows = np.zeros(_MAX_IDLE_ROWS, HIT)

    def finish_step(self, effects: EffectTable) -> list[Event]:
        """End a step, and return the messages that its hits send, each once for each deflector."""
        first, self.step_start = self.step_start, self.count
        if self._messages_revision != effects.revision:
            texts = {slot: entry.variant.effect.message for slot, entry in effects.entries.items()}
            self._messages = {slot: text for slot, text in texts.items() if text is not None}
            self._messages_revision = effects.revision
        if not self._messages:
            return []
        hits = self.rows[first : self.count]
        packed = np.unique(hits["entity"] << 24 | hits["effect"]).tolist()
        pairs = [divmod(pair, 2**24) for pair in packed]
        sent = {(entity, self._messages[slot]) for entity, slot in pairs if slot in self._messages}
        return [Event("message", entity, message) for entity, message in sorted(sent)]
