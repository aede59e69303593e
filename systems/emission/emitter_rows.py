"""Keeps the source table in step with emitters, rebuilding only the part that changed."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components.base.checks import in_3d
from tuftfx.components.base.introspection import field_checks, field_values
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter, ParticleSet, capacity_of, offset_of, stamps_needed
from tuftfx.components.generators import EvenRing, Fill, Generator, PerDistance, Rate
from tuftfx.components.image_shape import ImageShape, effect_on
from tuftfx.components.shapes import PointShape, is_empty, stamps_of
from tuftfx.systems.emission import generator_rows
from tuftfx.systems.emission.schedules import GENERATOR
from tuftfx.systems.kernels.types import Array, Record
from tuftfx.systems.shapes.registry import ELEMENT, registration_of
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import DrawingPlace, EffectVariant
from tuftfx.systems.storage.heap import Heap
from tuftfx.systems.storage.rules import StampLayout
from tuftfx.systems.storage.sources import ORPHANED
from tuftfx.systems.storage.state import State

_UNLIMITED = np.iinfo(np.int32).max
_POINT = PointShape()
_SETTINGS = attrgetter(*sorted(field_checks(Emitter).keys() - {"shape", "generators"}))


class Context(NamedTuple):
    """What an emitter takes from the effect that carries it, or from its composite.

    Attributes:
        root, place: As for an `EffectVariant`.
        duration, loop: The composite's.
    """

    root: Effect | None = None
    place: DrawingPlace | None = None
    duration: float | None = None
    loop: bool = False

    def variant(
        self, effect: Effect, family: Effect, stamps: StampLayout = (), stream: str | None = None
    ) -> EffectVariant:
        return EffectVariant(effect, family, stamps, stream, self.root, self.place)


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
    schedules: tuple[_Schedule, ...] = ()
    particle_set: ParticleSet | None = None
    ring_length: int = 0
    settings: tuple[object, ...] = ()


class EmitterRows(State):
    """Writes an emitter's source, generator rows and shape elements, and frees them.

    It serves emitters on entities and emitters attached to particles alike. A `slot` is a row of
    the source table.
    """

    record_attributes = ("_inputs",)

    def __init__(self, sim: Simulation) -> None:
        self.generators, self.elements = Heap(GENERATOR), Heap(ELEMENT)
        self.fills: dict[int, Fill] = {}  # by slot, for the sources that have one
        self._sim = sim
        self._inputs: dict[int, _SourceInputs] = {}
        self._particle_sets: dict[ParticleSet, tuple[int, set[int]]] = {}  # counter, and slots

    def allocate(self) -> int:
        """The slot of a new source, which is a point with no effect and no limit."""
        slot = self._sim.sources.table.allocate()
        self._row(slot)["capacity"] = _UNLIMITED
        self._inputs[slot] = _SourceInputs()
        return slot

    def update(
        self, slot: int, emitter: Emitter, family: Effect, context: Context, *, restart: bool
    ) -> None:
        """Make a source match `emitter`. Unless `restart`, its generators carry on where they are.

        `family` is the effect that its particles are drawn and read as.
        """
        sim, inputs, capacity = self._sim, self._inputs[slot], capacity_of(emitter)
        self.set_shape(slot, emitter.shape)
        stamps = inputs.stamps
        if is_empty(emitter.shape):  # nothing is born, but the effect's rules need columns to name
            stamps = tuple((name, 1) for name in stamps_needed(emitter.effect))
        effect, tints = (
            effect_on(emitter.shape, emitter.effect),
            isinstance(emitter.shape, ImageShape),
        )
        settings = (effect, family, stamps, capacity, context, tints, *_SETTINGS(emitter))
        if not restart and settings == inputs.settings and self._change_rates(slot, emitter):
            return
        inputs.settings = ()  # until it is done, in case this call is cut short
        if emitter.space == "local" and effect.inherit != 0:  # carried, they would get it twice
            effect = effect.replace(inherit=0)
        effect_slot = sim.effects.hold(context.variant(effect, family, stamps, emitter.stream))
        row = self._row(slot)  # a new effect's attached emitters may have moved the table
        sim.effects.release_hold(row["effect"])
        shared = emitter.capacity if isinstance(emitter.capacity, ParticleSet) else None
        limits = (None if shared else capacity, emitter.limit, _UNLIMITED)
        row["effect"], row["local"] = effect_slot, emitter.space == "local"
        row["enabled"], row["offset"] = emitter.enabled, offset_of(emitter)
        _set_timing(row, emitter, context, sim.dt)
        if tints:
            sim.effects.store(effect_slot, c.COLOR, c.END_COLOR)
        row["capacity"] = min(limit for limit in limits if limit is not None)
        self._set_particle_set(slot, shared)
        self.set_direction(slot, emitter.direction)
        self._schedule(slot, emitter, restart)
        if any(isinstance(generator, EvenRing) for generator in emitter.generators):
            self._set_ring_size(slot, capacity or 1)
        inputs.settings = settings

    def retire(self, slot: int) -> None:
        """Free all that only births need. The row stays, to count its particles' deaths."""
        self.set_shape(slot, _POINT)
        self._set_schedules(slot, [], [])
        row = self._row(slot)
        self._sim.effects.release_hold(row["effect"])
        row["effect"] = row["enabled"] = row["local"] = row["track"] = row["runs_on"] = 0
        row["state"], row["previous"] = ORPHANED, row["position"]

    def retire_all_but(self, slots: set[int]) -> None:
        """Retire the sources that an exception has left with no owner."""
        for slot in sorted(self._inputs.keys() - slots):
            if self._row(slot)["state"] != ORPHANED:
                self._row(slot)["effect"] = 0  # it may have gone, and holds are counted afresh
                self.retire(slot)

    def recover(self) -> None:
        """Turn off each half-built source, free what has leaked, and list each set's members."""
        sources, sets = self._sim.sources, self._particle_sets
        sources.table.keep_only(self._inputs)
        self.generators.keep_only(sources.table.rows["generators"]["first"].tolist())
        self.elements.keep_only(sources.table.rows["shape"]["elements"]["first"].tolist())
        for _, members in sets.values():
            members.clear()
        for slot, inputs in self._inputs.items():
            row = self._row(slot)
            row["enabled"] &= bool(inputs.settings)
            row["shared"] = 0
            if inputs.particle_set is not None:
                self._join(slot, inputs.particle_set)
        for unused in [shared for shared, (_, members) in sets.items() if not members]:
            sources.counts.free(sets.pop(unused)[0])

    def free(self, slot: int) -> None:
        """Free a retired source, once nothing that it gave birth to is alive."""
        self._set_particle_set(slot, None)
        self._sim.pool.release((self, slot))
        del self._inputs[slot]
        self._sim.sources.counts.free(self._row(slot)["ring"])
        self._sim.sources.table.free(slot)

    def claim_column(self, slot: int, column: int, *, postpone: bool = False) -> None:
        """Keep a column of the pool for as long as an emitter or any of its particles lasts."""
        self._sim.pool.claim({column: None}, (self, slot), postpone=postpone)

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
        old_elements, old_stamps = row["shape"]["elements"]["first"], row["shape"]["first_stamp"]
        stamps = stamps_of(shape)
        table = np.column_stack([values for _, values in stamps]) if stamps else np.zeros((0, 0))
        span = (self.elements.store(elements), max(len(elements) - 1, 0))
        new = (*fields, False, span, numbers.store(table.ravel()), table.shape[1])
        row["shape"], inputs.shape, inputs.stamps = new, shape, stamp_layout(shape)
        self.elements.free(old_elements)
        numbers.free(old_stamps)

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
                self._join(slot, shared)
            counts.rows[row["shared"]] += row["alive"]
        row["shared_capacity"] = shared.capacity if shared else 0

    def _join(self, slot: int, shared: ParticleSet) -> None:
        if shared not in self._particle_sets:
            self._particle_sets[shared] = (self._sim.sources.counts.allocate(), set())
        self._row(slot)["shared"], members = self._particle_sets[shared]
        members.add(slot)

    def _time(self, slot: int) -> float:
        """Steps since the emitter, or its loop, came to the end of its delay."""
        row = self._row(slot)
        time = self._sim.tick - float(row["start"]) - float(row["delay"])
        return time % float(row["period"]) if row["loop"] and time > 0 else time

    def _change_rates(self, slot: int, emitter: Emitter) -> bool:
        """Take up new constant rates in place, as a game may set one in every frame.

        Returns False if a generator has changed in some other way.
        """
        sim, inputs = self._sim, self._inputs[slot]
        schedules = list(inputs.schedules)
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
                row, time = self.generators.rows[first], self._time(slot)
                generator_rows.change_rate(generator, row, sim.effects.numbers.rows, time, sim.dt)
                schedules[nth] = _Schedule(generator, values, old.number, old.row_count)
                inputs.schedules = tuple(schedules)
            first += old.row_count
        return True

    def _schedule(self, slot: int, emitter: Emitter, restart: bool) -> None:
        """Rebuild the rows of the generators that have changed, and keep those of the rest."""
        sim, row, numbers = self._sim, self._row(slot), self._sim.effects.numbers
        time, earlier = self._time(slot), () if restart else self._inputs[slot].schedules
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
        if restart or tuple(schedules) != earlier:
            self._set_schedules(slot, schedules, blocks)

    def _set_schedules(self, slot: int, schedules: list[_Schedule], blocks: list[Array]) -> None:
        """Replace a source's generator rows, and free the rates that only the old ones used."""
        if schedules and isinstance(fill := schedules[0].generator, Fill):
            self.claim_column(slot, c.KEY)
            self.fills[slot] = fill
        else:
            self.fills.pop(slot, None)
        span = self._row(slot)["generators"]
        rows = np.frombuffer(b"".join(block.tobytes() for block in blocks), GENERATOR)
        kept = rows["rate"]["first"].tolist()
        unused = set(self.generators.run(span)["rate"]["first"].tolist()).difference(kept)
        old, new = span["first"], self.generators.store(rows)
        inputs = self._inputs[slot]
        span["first"], span["count"], inputs.schedules = new, len(rows), tuple(schedules)
        self.generators.free(old)
        for ramp in unused:
            self._sim.effects.numbers.free(ramp)

    def _set_ring_size(self, slot: int, size: int) -> None:
        """Give an even ring a counter for each of its slots.

        The counters only ever grow, because live particles hold slots beyond a smaller size.
        """
        counts, row, inputs = self._sim.sources.counts, self._row(slot), self._inputs[slot]
        self.claim_column(slot, c.RING_SLOT)
        if size > inputs.ring_length:
            old, new = int(row["ring"]), counts.allocate(size)
            counts.rows[new:][: inputs.ring_length] = counts.rows[old:][: inputs.ring_length]
            row["ring"], inputs.ring_length = new, size
            counts.free(old)
        row["ring_size"] = size


def stamp_layout(shape: object) -> StampLayout:
    """The name and the width of each of a shape's stamps."""
    return tuple((name, values[:1].size) for name, values in stamps_of(shape))


def _set_timing(row: Record, emitter: Emitter, context: Context, dt: float) -> None:
    """Say when a source fires. A composite's duration cuts a part short, or loops it."""
    delay, duration, loop = emitter.delay, emitter.duration or math.inf, emitter.loop
    period, allowed = delay + duration, (context.duration or math.inf) - delay
    if not loop:
        duration, period, loop = min(duration, allowed), context.duration or period, context.loop
    end = math.inf if context.loop else allowed if loop else duration
    row["delay"], row["duration"], row["loop"] = delay / dt, duration / dt, loop
    row["period"], row["end"] = period / dt, end / dt
    row["time_per_step"] = dt / (emitter.duration or (allowed if 0 < allowed < math.inf else 1))


def _values_of(generator: Generator, emitter: Emitter) -> tuple[Any, ...]:
    """All that a generator's rows depend on: its fields and, for a ring, the capacity."""
    capacity = capacity_of(emitter) or 1 if isinstance(generator, EvenRing) else 1
    return (*field_values(generator).values(), capacity)


def _match_schedules(
    generators: Sequence[Generator], earlier: Sequence[_Schedule]
) -> list[int | None]:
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
