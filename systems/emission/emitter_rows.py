"""Keeps the source table in step with emitters, rebuilding only the part that changed."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components.base.checks import in_3d
from tuftfx.components.base.introspection import field_checks, field_values
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter, ParticleSet, capacity_of
from tuftfx.components.generators import EvenRing, Generator, PerDistance, Rate
from tuftfx.components.shapes import PointShape, stamps_of
from tuftfx.systems.emission import generator_rows
from tuftfx.systems.emission.schedules import GENERATOR
from tuftfx.systems.kernels.types import Array, Record
from tuftfx.systems.shapes.registry import ELEMENT, registration_of
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectVariant
from tuftfx.systems.storage.heap import Heap
from tuftfx.systems.storage.rules import StampLayout
from tuftfx.systems.storage.state import State

_UNLIMITED = np.iinfo(np.int32).max
_POINT = PointShape()
_SETTINGS = attrgetter(*sorted(field_checks(Emitter).keys() - {"shape", "generators"}))


class _Schedule(NamedTuple):
    """What one generator was turned into.

    Attributes:
        values: Its fields at the time, and then the capacity that it was timed for.
        number: Seeds it apart from its emitter's other generators, and stays as they come and go.
        row_count: How many rows it has in the table of generators.
    """

    generator: Generator
    values: tuple[object, ...]
    number: int
    row_count: int


@dataclass
class _SourceInputs(State):
    """What a source was last built from, to tell which of its parts have changed."""

    shape: object = None
    stamps: StampLayout = ()
    schedules: list[_Schedule] = field(default_factory=list)
    particle_set: ParticleSet | None = None
    ring_length: int = 0
    settings: tuple[object, ...] = ()


class EmitterRows(State):
    """Writes an emitter's source, generator rows and shape elements, and frees them.

    It serves emitters on entities and emitters attached to particles alike. A `slot` is a row of
    the source table.
    """

    def __init__(self, sim: Simulation) -> None:
        self.generators, self.elements = Heap(GENERATOR), Heap(ELEMENT)
        self._sim = sim
        self._inputs: dict[int, _SourceInputs] = {}
        self._particle_sets: dict[ParticleSet, tuple[int, set[int]]] = {}  # counter, and slots

    def allocate(self) -> int:
        """The slot of a new source, which is a point with no effect and no limit."""
        slot = self._sim.sources.table.allocate()
        self._inputs[slot] = _SourceInputs()
        self._row(slot)["capacity"] = _UNLIMITED
        return slot

    def update(self, slot: int, emitter: Emitter, family: Effect, *, restart: bool) -> None:
        """Make a source match `emitter`. Unless `restart`, its generators carry on where they are.

        `family` is the effect that its particles are drawn and read as.
        """
        sim, inputs, capacity = self._sim, self._inputs[slot], capacity_of(emitter)
        self.set_shape(slot, emitter.shape)
        settings = (family, inputs.stamps, capacity, *_SETTINGS(emitter))
        if not restart and settings == inputs.settings and self._change_rates(slot, emitter):
            return
        inputs.settings = settings
        effect = emitter.effect
        if emitter.space == "local" and effect.inherit != 0:  # carried, they would get it twice
            effect = effect.replace(inherit=0)
        effect_slot = sim.effects.hold(EffectVariant(effect, family, inputs.stamps, emitter.stream))
        row = self._row(slot)  # a new effect's attached emitters may have moved the table
        sim.effects.release_hold(row["effect"])
        shared = emitter.capacity if isinstance(emitter.capacity, ParticleSet) else None
        limits = (None if shared else capacity, emitter.limit, _UNLIMITED)
        row["effect"], row["local"] = effect_slot, emitter.space == "local"
        row["enabled"], row["loop"] = emitter.enabled, emitter.loop
        row["duration"] = np.inf if emitter.duration is None else emitter.duration / sim.dt
        row["capacity"] = min(limit for limit in limits if limit is not None)
        self._set_particle_set(slot, shared)
        self.set_direction(slot, emitter.direction)
        self._schedule(slot, emitter, restart)
        if any(isinstance(generator, EvenRing) for generator in emitter.generators):
            self._set_ring_size(slot, capacity or 1)

    def retire(self, slot: int) -> None:
        """Free all that only births need. The row stays, to count its particles' deaths."""
        self.set_shape(slot, _POINT)
        self._set_schedules(slot, [], [])
        row = self._row(slot)
        self._sim.effects.release_hold(row["effect"])
        row["effect"] = row["enabled"] = row["local"] = row["track"] = 0

    def free(self, slot: int) -> None:
        """Free a retired source, once nothing that it gave birth to is alive."""
        self._set_particle_set(slot, None)
        self._sim.sources.counts.free(self._row(slot)["ring"])
        self._sim.sources.table.free(slot)
        self._sim.pool.release((self, slot))
        del self._inputs[slot]

    def claim_column(self, slot: int, column: int) -> None:
        """Keep a column of the pool for as long as an emitter or any of its particles lasts."""
        self._sim.pool.store(column, owner=(self, slot))

    def elements_of(self, slot: int) -> Array:
        """A writable view of the elements of a source's shape."""
        return self.elements.run(self._row(slot)["shape"]["elements"])

    def set_direction(self, slot: int, direction: object) -> None:
        """Set what a source's speed goes along, from a checked `Emitter.direction`."""
        row = self._row(slot)
        row["aim"] = in_3d(direction) if isinstance(direction, tuple) else (0, 0, 0)
        row["along_normal"] = direction == "normal"

    def set_shape(self, slot: int, shape: object) -> None:
        """Give a source a checked `Emitter.shape`. The one that it has already costs nothing."""
        inputs = self._inputs[slot]
        if shape is inputs.shape:
            return
        *fields, elements = registration_of(shape).rows(shape, self._sim.dims)
        numbers, row = self._sim.effects.numbers, self._row(slot)
        self.elements.free(row["shape"]["elements"]["first"])
        numbers.free(row["shape"]["first_stamp"])
        stamps = stamps_of(shape)
        table = np.column_stack([values for _, values in stamps]) if stamps else np.zeros((0, 0))
        span = (self.elements.store(elements), max(len(elements) - 1, 0))
        row["shape"] = (*fields, False, span, numbers.store(table.ravel()), table.shape[1])
        inputs.shape = shape
        inputs.stamps = tuple((name, values[:1].size) for name, values in stamps)

    def _row(self, slot: int) -> Record:
        return self._sim.sources.table.rows[slot]

    def _set_particle_set(self, slot: int, shared: ParticleSet | None) -> None:
        """Move a source, and the count of its live particles, to another shared capacity."""
        counts, row, inputs = self._sim.sources.counts, self._row(slot), self._inputs[slot]
        old, sets = inputs.particle_set, self._particle_sets
        if shared is not old:
            counts.rows[row["shared"]] -= row["alive"]
            if old is not None:
                sets[old][1].discard(slot)
                if not sets[old][1]:
                    counts.free(sets.pop(old)[0])
            row["shared"], inputs.particle_set = 0, shared
            if shared is not None:
                if shared not in sets:
                    sets[shared] = (counts.allocate(), set())
                row["shared"], members = sets[shared]
                members.add(slot)
            counts.rows[row["shared"]] += row["alive"]
        row["shared_capacity"] = shared.capacity if shared else 0

    def _time(self, slot: int, emitter: Emitter) -> float:
        """Steps since the emitter, or its loop, started."""
        row = self._row(slot)
        time = self._sim.tick - float(row["start"])
        return time % float(row["duration"]) if emitter.loop and time > 0 else time

    def _change_rates(self, slot: int, emitter: Emitter) -> bool:
        """Take up new constant rates in place, as a game may set one in every frame.

        Returns False if a generator has changed in some other way.
        """
        sim, schedules = self._sim, self._inputs[slot].schedules
        if len(schedules) != len(emitter.generators):
            return False
        first = int(self._row(slot)["generators"]["first"])
        for nth, (generator, old) in enumerate(zip(emitter.generators, schedules, strict=True)):
            if generator is not old.generator:
                return False
            values = _values_of(generator, emitter)
            if values != old.values:
                is_constant = type(values[0]) is type(old.values[0]) is float
                if not (is_constant and isinstance(generator, Rate | PerDistance)):
                    return False
                row, time = self.generators.rows[first], self._time(slot, emitter)
                generator_rows.change_rate(generator, row, sim.effects.numbers.rows, time, sim.dt)
                schedules[nth] = _Schedule(generator, values, old.number, old.row_count)
            first += old.row_count
        return True

    def _schedule(self, slot: int, emitter: Emitter, restart: bool) -> None:
        """Rebuild the rows of the generators that have changed, and keep those of the rest."""
        sim, row, numbers = self._sim, self._row(slot), self._sim.effects.numbers
        time, earlier = self._time(slot, emitter), [] if restart else self._inputs[slot].schedules
        first = int(row["generators"]["first"])
        ends = list(itertools.accumulate((old.row_count for old in earlier), initial=first))
        matches = _match_schedules(emitter.generators, earlier)
        taken = {earlier[nth].number for nth in matches if nth is not None}
        free_numbers = (number for number in itertools.count() if number not in taken)
        schedules, blocks = [], []
        for generator, nth in zip(emitter.generators, matches, strict=True):
            old = None if nth is None else earlier[nth]
            before = None if nth is None else self.generators.rows[ends[nth] : ends[nth + 1]].copy()
            values = _values_of(generator, emitter)
            number = old.number if old else next(free_numbers)
            if old and before is not None and old.values == values:
                rows = before
            else:
                rows = generator_rows.rows_for(generator, number, values[-1], sim.dt, numbers)
                if not restart:
                    generator_rows.resume(generator, rows, before, numbers.rows, time, sim.dt)
            schedules.append(_Schedule(generator, values, number, len(rows)))
            blocks.append(rows)
        if not all(isinstance(generator, Rate | PerDistance) for generator in emitter.generators):
            sim.effects.store(row["effect"], c.BURST_POSITION, c.BURST_AMOUNT, c.SHOT)
        if restart or schedules != earlier:
            self._set_schedules(slot, schedules, blocks)

    def _set_schedules(self, slot: int, schedules: list[_Schedule], blocks: list[Array]) -> None:
        """Replace a source's generator rows, and free the rates that only the old ones used."""
        span = self._row(slot)["generators"]
        rows = np.frombuffer(b"".join(block.tobytes() for block in blocks), GENERATOR)
        kept = rows["rate"]["first"].tolist()
        for ramp in set(self.generators.run(span)["rate"]["first"].tolist()).difference(kept):
            self._sim.effects.numbers.free(ramp)
        self.generators.free(span["first"])
        span["first"], span["count"] = self.generators.store(rows), len(rows)
        self._inputs[slot].schedules = schedules

    def _set_ring_size(self, slot: int, size: int) -> None:
        """Give an even ring a counter for each of its slots.

        The counters only ever grow, because live particles hold slots beyond a smaller size.
        """
        counts, row, inputs = self._sim.sources.counts, self._row(slot), self._inputs[slot]
        self.claim_column(slot, c.RING_SLOT)
        if size > inputs.ring_length:
            old, new = int(row["ring"]), counts.allocate(size)
            counts.rows[new:][: inputs.ring_length] = counts.rows[old:][: inputs.ring_length]
            counts.free(old)
            row["ring"], inputs.ring_length = new, size
        row["ring_size"] = size


def _values_of(generator: Generator, emitter: Emitter) -> tuple[Any, ...]:
    """All that a generator's rows depend on: its fields and, for a ring, the capacity."""
    capacity = capacity_of(emitter) or 1 if isinstance(generator, EvenRing) else 1
    return (*field_values(generator).values(), capacity)


def _match_schedules(generators: Sequence[Generator], earlier: list[_Schedule]) -> list[int | None]:
    """For each generator, the schedule that it carries on: its own, an equal one, or its type's."""
    found: list[int | None] = [None] * len(generators)
    tests: tuple[Callable[[Generator, _Schedule], bool], ...] = (
        lambda new, old: new is old.generator,
        lambda new, old: tuple(field_values(new).values()) == old.values[:-1],
        lambda new, old: True,
    )
    candidates = itertools.product(tests, enumerate(generators), enumerate(earlier))
    for test, (i, new), (nth, old) in candidates:
        is_free = found[i] is None and nth not in found
        if is_free and type(new) is type(old.generator) and test(new, old):
            found[i] = nth
    return found
