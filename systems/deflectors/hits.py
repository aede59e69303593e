"""The hits of the latest `update` or `step` call."""

from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.simulation import Event
from tuftfx.systems.storage.effects import EffectTable
from tuftfx.systems.storage.heap import record_type
from tuftfx.systems.storage.state import State

HIT = record_type(
    position=VEC, normal=VEC, speed="f4", entity="i8",
    row="i4", effect="i4", phase="f4",  # these three hold only until the step ends
)  # fmt: skip
Hits: TypeAlias = Annotated[Array, ArrayType(HIT)]

_KEPT = 2**16


class HitList(State):
    """`before_step` is how many of the `count` rows earlier steps made."""

    def __init__(self) -> None:
        self.rows = np.zeros(256, HIT)
        self.count = self.before_step = 0
        self._senders: dict[int, str] = {}
        self._senders_revision = -1

    def clear(self) -> None:
        if len(self.rows) > max(_KEPT, 8 * self.count):  # one long call made it grow
            self.rows = np.zeros(_KEPT, HIT)
        self.count = self.before_step = 0

    def close_step(self, effects: EffectTable) -> list[Event]:
        """Returns the step's messages, each once for each deflector."""
        first, self.before_step = self.before_step, self.count
        if self._senders_revision != effects.revision:
            messages = {
                slot: entry.variant.effect.message for slot, entry in effects.entries.items()
            }
            self._senders = {slot: text for slot, text in messages.items() if text is not None}
            self._senders_revision = effects.revision
        if not self._senders:
            return []
        hits = self.rows[first : self.count]
        pairs = [
            divmod(pair, 2**24)
            for pair in np.unique(hits["entity"] << 24 | hits["effect"]).tolist()
        ]
        sent = {(entity, self._senders[slot]) for entity, slot in pairs if slot in self._senders}
        return [Event("message", entity, message) for entity, message in sorted(sent)]
