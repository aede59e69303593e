"""Runs `Fill` generators, which keep the box around a moving view evenly full.

A fill simulates the part that is in its box of an emitter that covers all of space, and has always
run. After each step it removes the particles that have left the box, and adds two kinds:

- *Arrivals*, of any age, are in the box now and were not a step ago. Either they moved or it did.
- *Newborns* replace those that die of age, anywhere in the box.

Whether a particle is an arrival depends on its own velocity, which only its birth decides. So
*candidates* are spawned wherever one could be, and those that fail are taken back unseen. The flow
across each edge is then right for any mix of speeds and any wind, with no formula for it.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field

import numpy as np

from tuftfx.components.base.errors import named
from tuftfx.components.generators import Fill, moving_rect
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission import fill_kernels as kernels
from tuftfx.systems.emission.fill_kernels import (
    DEATH_RATE,
    LIFE,
    TRAVEL,
    Admission,
    Candidates,
    FillBox,
)
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.interactors.system import FUSIBLE_KINDS, Interactors
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.motion.system import Motion
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import BLOCK, ROWS
from tuftfx.systems.storage.state import State

_NOWHERE = FillBox(0.0, 0.0, 0.0, 0.0)
_DECAY_PER_CANDIDATE = 0.999  # of the maxima, so that they follow a change of effect or of wind
_TRAVEL_ALLOWANCE = 1.25  # for a particle that is faster than any seen lately
_MIN_BORDER = 0.001  # of the box's width, so that a wind which rises is noticed
_MAX_LIFE_RATIO = 32  # lives shorter than this part of the longest are not all replaced


@dataclass
class _FillState(State):
    """The running state of one source's `Fill`.

    Attributes:
        box: What was full at the last refresh.
        started: The source's `start` at that time, or None if it was not emitting.
        spawned: Its candidates so far, which seeds the next.
        carry: The parts of an arrival and of a newborn that are still owed.
        maxima: Of its recent candidates, by `TRAVEL`, `LIFE` and `DEATH_RATE`.
    """

    box: FillBox = _NOWHERE
    started: float | None = None
    spawned: int = 0
    carry: tuple[float, float] = (0.5, 0.5)
    maxima: Array = field(default_factory=lambda: np.zeros(3, np.float32))


class Fills(State):
    """Keeps the view of each `Fill` full.

    Attributes:
        generators, states: By slot in the source table.
        on_remove: Called with a slot and its box, for a back end to remove its own particles.
    """

    def __init__(self, sim: Simulation) -> None:
        self._sim, self._emission = sim, sim.systems[Emission]
        self.generators = self._emission.rows.fills
        self.states: dict[int, _FillState] = {}
        self.on_remove: list[Callable[[int, FillBox], None]] = []
        self._before_candidates: tuple[int, int] | None = None  # the rows, and `sim.born`

    def refresh(self, *, has_stepped: bool) -> None:
        """Follow each view, at the end of a step or of a call that took none."""
        if self._emission.prewarming:
            return
        for slot in self.states.keys() - self.generators.keys():
            del self.states[slot]
        for slot in sorted(self.generators):
            if slot not in self.states:
                self.states[slot] = _FillState()
            self._refresh(slot, self.generators[slot], self.states[slot], has_stepped)

    def note_clear(self) -> None:
        """Have each view that `World.clear` has emptied filled again at once."""
        for state in self.states.values():
            state.started = None

    def abandon_candidates(self) -> None:
        """Remove the candidates that an exception has left unplaced or untested, if any."""
        if self._before_candidates is not None:
            (first, born), spawner = self._before_candidates, self._emission.spawner
            spawner.recover()
            self._sim.pool.header[ROWS] = first
            spawner.take_back(self._sim.born - born)
            self._before_candidates = None

    def _refresh(self, slot: int, fill: Fill, state: _FillState, has_stepped: bool) -> None:
        sim, sources, box, time = self._sim, self._sim.sources, _box_of(fill), self._time_of(slot)
        started = None if time is None else float(sources.table.rows[slot]["start"])
        if not has_stepped and box == state.box and started == state.started:
            return
        kernels.remove_and_count(sim.pool.data, sources.table.rows, sources.counts.rows, slot, box)
        for remove in self.on_remove:
            remove(slot, box)
        if time is not None:
            earlier = state.box
            if started != state.started:
                sim.recount()
                earlier = earlier if sources.table.rows[slot]["alive"] else _NOWHERE
            rate = _birth_rate(state.maxima) if has_stepped and _area(earlier) else 0.0
            admission = Admission(box, earlier, has_stepped, rate, fill.outdoors)
            self._add(slot, state, admission, time)
        state.box, state.started, self._before_candidates = box, started, None

    def _time_of(self, slot: int) -> float | None:
        """Steps since a source, or its loop, began to emit. None if it is not emitting now."""
        row = self._sim.sources.table.rows[slot]
        time = self._sim.tick - row["start"] - row["delay"]
        in_loop = time % row["period"] if row["loop"] else time
        is_on = row["enabled"] and 0 <= time < row["end"] and in_loop < row["duration"]
        return float(in_loop) if is_on else None

    def _add(self, slot: int, state: _FillState, admission: Admission, time: float) -> None:
        """Spawn candidates, and keep those that are new to the box."""
        sim, pool, fill, box = self._sim, self._sim.pool, self.generators[slot], admission.box
        if not (area := _area(box)):
            return
        travel = _TRAVEL_ALLOWANCE * float(state.maxima[TRAVEL])
        border = admission.steps * max(travel, _MIN_BORDER * (box.right - box.left))
        hole = _inner_part(admission.earlier, border, box)
        full = min(fill.density * area, fill.max_count)
        arrivals, arrival_carry = divmod(full * (1 - _area(hole) / area) + state.carry[0], 1)
        newborns, newborn_carry = divmod(full * admission.birth_rate + state.carry[1], 1)
        first, number, count = pool.header[ROWS], state.spawned, int(arrivals + newborns)
        state.carry, state.spawned = (arrival_carry, newborn_carry), number + count
        if not count:
            return
        self._before_candidates = first, sim.born
        spawner, sources, tracks = self._emission.spawner, sim.sources, sim.tracks.heap.rows
        kernels.request_candidates(
            spawner.queue, sources.table.rows, tracks, slot, number, count, time
        )
        spawner.spawn_requested(in_step=False)
        if not (count := pool.header[ROWS] - first):
            return
        candidates = Candidates(first, first + int(arrivals))
        kernels.scatter(pool.data, candidates, box, hole, sim.dt)
        kernels.backdate(pool.data, candidates, self._try_steady_forces(first))
        sim.systems[Motion].move_from(first)
        state.maxima *= _DECAY_PER_CANDIDATE**count
        deflectors = sim.systems[Deflectors]
        # Between steps, a deflector's change of size must be left for the next one to sweep.
        with nullcontext() if admission.steps else deflectors.prewarming():
            deflectors.placed_rows()
        refused = kernels.admit(
            pool.data, candidates, admission, deflectors.tables(), sources.table.rows,
            sources.counts.rows, np.empty(count, np.int32), state.maxima,
        )  # fmt: skip
        spawner.take_back(refused)

    def _try_steady_forces(self, first: int) -> Array:
        """Apply two steps of the forces that are the same everywhere to the rows from `first` on.

        Returns the `trials` of `kernels.backdate`.
        """
        sim, pool, interactors = self._sim, self._sim.pool, self._sim.systems[Interactors]
        last, inputs = pool.header[ROWS], interactors.inputs()
        steady = [
            (kind, table)
            for kind, table in interactors.acting()
            if kind.component is None or kind in FUSIBLE_KINDS
        ]
        exposures = np.empty(BLOCK if sim.filters.in_use else 0, np.float32)
        x, y = pool.column(c.VELOCITY)[first:], pool.column(c.VELOCITY + 1)[first:]
        trials = np.empty(4 * (last - first), np.float32)
        for at in (0, 2):
            trials[at::4], trials[at + 1 :: 4] = x, y
            for kind, table in steady:
                kind.apply(pool.data, first, last, table, inputs, exposures)
        return trials


def _box_of(fill: Fill) -> FillBox:
    """A fill's view as it is now, with its margin. An empty view has none."""
    x, y, width, height = named("Fill.view", moving_rect, fill.view)
    if not width or not height:
        return _NOWHERE
    (left, right), (top, bottom) = sorted((x, x + width)), sorted((y, y + height))
    margin = float(fill.margin)
    return FillBox(left - margin, top - margin, right + margin, bottom + margin)


def _area(box: FillBox) -> float:
    return (box.right - box.left) * (box.bottom - box.top)


def _inner_part(earlier: FillBox, border: float, box: FillBox) -> FillBox:
    """The part of `box` that is more than `border` inside `earlier`, where nothing can arrive."""
    left, right = max(earlier.left + border, box.left), min(earlier.right - border, box.right)
    top, bottom = max(earlier.top + border, box.top), min(earlier.bottom - border, box.bottom)
    if left < right and top < bottom:
        return FillBox(left, top, right, bottom)
    return FillBox(box.left, box.top, box.left, box.top)


def _birth_rate(maxima: Array) -> float:
    """The share of a full box to spawn as newborns in a step: enough for the shortest lives."""
    death_rate, life = float(maxima[DEATH_RATE]), float(maxima[LIFE])
    return min(death_rate, _MAX_LIFE_RATIO / life) if life else 1.0
