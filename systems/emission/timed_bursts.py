"""Runs the bursts that take time, such as a composite's delayed parts. They have no entity."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.systems.emission.emitter_rows import Context, EmitterRows
from tuftfx.systems.emission.requests import QUEUED
from tuftfx.systems.emission.spawner import Spawner
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Ints
from tuftfx.systems.math.pose import Pose, mirrored_look_along, to_world
from tuftfx.systems.math.random import key_of
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.mirrors import UNMIRRORED, store_mirrors
from tuftfx.systems.storage.state import State

DONE = -1
"""The cursor that `run_emitters` returns when it has been through every source."""

_INSTANT = 1e-3  # steps: long enough for the first birth of a slow `Rate` to fall due


class TimedBurst(NamedTuple):
    """An emitter that is to run once, and that ends by itself.

    Attributes:
        family: The effect that its particles are drawn and read as.
        at, aim: Where it stands, and its forward. An `aim` of zeros is all directions.
        signs: -1 for each axis that it is mirrored in.
        seed: What its random numbers are hashed from, if they are to repeat.
    """

    emitter: Emitter
    family: Effect
    context: Context
    at: tuple[float, ...]
    aim: tuple[float, ...]
    signs: tuple[float, ...]
    seed: tuple[object, ...] | None


def _pose_of(at: Sequence[float], aim: Sequence[float], signs: Sequence[float], dims: int) -> Pose:
    return mirrored_look_along(Vec(*at), Vec(*aim), Vec(*signs), dims)


def _axes(vector: Vec) -> tuple[float, float, float]:
    return float(vector.x), float(vector.y), float(vector.z)


def place_of(
    at: Sequence[float], aim: Sequence[float], signs: Sequence[float], offset: Sequence[float],
    dims: int,
) -> tuple[float, ...]:  # fmt: skip
    """Where an emitter's offset lies, in a burst `at` a point whose forward is `aim`."""
    return _axes(to_world(_pose_of(at, aim, signs, dims), Vec(*offset)))


class TimedBursts(State):
    """Gives each a source that reports no events, and retires it after its last birth.

    `request(slots, cursor, tick)` queues one step's births of some sources, as `run_emitters` does.

    Attributes:
        running: By slot, the family of each one's effect.
    """

    flat_attributes = ("running",)

    def __init__(
        self, sim: Simulation, rows: EmitterRows, spawner: Spawner,
        request: Callable[[Ints, int, int], int],
    ) -> None:  # fmt: skip
        self.running: dict[int, Effect] = {}
        self._sim, self._rows, self._spawner, self._request = sim, rows, spawner, request
        self._slots = EntityTable(np.int32)

    @property
    def slots(self) -> Ints:
        return self._slots.rows

    def play(self, bursts: Iterable[TimedBurst | tuple[Any, ...]]) -> None:
        """Start some bursts in order. A plain tuple holds the arguments of `Spawner.burst`."""
        for burst in bursts:
            if isinstance(burst, TimedBurst):
                self._start(burst)
            else:
                self._spawner.burst(*burst)

    def retire_finished(self) -> None:
        """Let go of those that had their last births in this step."""
        rows, slots = self._sim.sources.table.rows, self.slots
        has_begun = rows["start"][slots] < self._sim.tick  # not if this very step fired it
        self.stop(slots[has_begun & ~rows["runs_on"][slots]].tolist())

    def stop(self, slots: Iterable[int]) -> None:
        """Give up the births that some have yet to make."""
        for slot in slots:
            del self.running[slot]
            self._slots.drop(slot)
            self._rows.retire(slot)

    def recover(self) -> None:
        self._slots = EntityTable(np.int32)
        for slot in self.running:
            self._slots.put(slot, slot)

    def _start(self, burst: TimedBurst) -> None:
        sim, rows, emitter = self._sim, self._rows, burst.emitter
        if burst.signs != UNMIRRORED:
            store_mirrors(sim.pool)
        slot = rows.allocate()
        rows.claim_column(slot, c.SOURCE, postpone=True)  # until its effect's
        rows.update(slot, emitter, burst.family, burst.context, restart=True)
        row, pose = (
            sim.sources.table.rows[slot],
            _pose_of(burst.at, burst.aim, burst.signs, sim.dims),
        )
        row["pose"] = _axes(pose.position), _axes(pose.axis), pose.w, _axes(pose.scale)
        row["is_silent"], row["everywhere"] = True, not any(burst.aim)
        row["strand"] = own_key = self._spawner.next_burst_key()
        row["key"] = own_key if burst.seed is None else key_of(sim.seed, *burst.seed)
        if not emitter.delay:
            self._fire_first_births(slot)
        row["start"] = sim.tick
        row["previous"] = row["position"] = place_of(
            burst.at, burst.aim, burst.signs, row["offset"].item(), sim.dims
        )
        self.running[slot] = burst.family
        self._slots.put(slot, slot)

    def _fire_first_births(self, slot: int) -> None:
        """Make those that are due at time 0 now, so that they show in the frame that fired them."""
        row, queue = self._sim.sources.table.rows[slot], self._spawner.queue
        row["start"], cursor = -_INSTANT, 0
        while cursor != DONE:
            cursor = self._request(np.array([slot], np.int32), cursor, 0)
            queue.requests["phase"][: queue.totals[QUEUED]] = 0
            self._spawner.spawn_requested(in_step=False)
        row["played"] = _INSTANT
