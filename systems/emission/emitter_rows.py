"""Keeps the source table in step with emitters, rebuilding only the part that changed."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base.checks import in_3d
from tuftfx.components.base.introspection import field_checks, field_values
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter, ParticleSet
from tuftfx.components.generators import EvenRing, Generator, PerDistance, Rate
from tuftfx.components.shapes import PointsShape
from tuftfx.systems.emission import generator_rows, shape_rows
from tuftfx.systems.emission.schedules import GENERATOR
from tuftfx.systems.emission.shapes import ELEMENT
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectVariant
from tuftfx.systems.storage.heap import Heap, set_fields
from tuftfx.systems.storage.state import State

_UNLIMITED = np.iinfo(np.int32).max
_SETTINGS = attrgetter(
    *(name for name in field_checks(Emitter) if name not in ("shape", "generators"))
)


class _Schedule(NamedTuple):
    """What one generator became: `rows` rows, and `keys` in the heap of numbers."""

    generator: Generator
    values: tuple[Any, ...]
    place: int
    rows: int
    keys: list[int]


@dataclass
class _Described(State):
    shape: object = None
    schedules: list[_Schedule] = field(default_factory=list)
    shared: ParticleSet | None = None
    ring_room: int = 0
    settings: tuple[Any, ...] = ()


class EmitterRows(State):
    """Serves emitters on entities and emitters attached to particles alike."""

    def __init__(self, sim: Simulation) -> None:
        self.generators, self.elements = Heap(GENERATOR), Heap(ELEMENT)
        self._sim = sim
        self._described: dict[int, _Described] = {}
        self._shared: dict[ParticleSet, tuple[int, set[int]]] = {}

    def allocate(self) -> int:
        slot = self._sim.sources.table.allocate()
        self._described[slot] = _Described()
        self._row(slot)["capacity"] = _UNLIMITED
        return slot

    def describe(self, slot: int, emitter: Emitter, family: Effect, *, afresh: bool) -> None:
        """Unless `afresh`, generators keep their place in their schedules."""
        sim, described = self._sim, self._described[slot]
        points = emitter.shape if isinstance(emitter.shape, PointsShape) else None
        stamps = tuple((name, values[:1].size) for name, values in points.stamps) if points else ()
        self.reshape(slot, emitter.shape)
        settings = (family, stamps, emitter._slots, *_SETTINGS(emitter))
        if not afresh and settings == described.settings and self._retune(slot, emitter):
            return
        described.settings = settings
        born = emitter.effect
        if emitter.space == "local" and born.inherit != 0:  # carried, they would get it twice
            born = born.replace(inherit=0)
        effect = sim.effects.hold(EffectVariant(born, family, stamps, emitter.stream))
        row = self._row(slot)  # a new effect's attached emitters may have moved the table
        sim.effects.release_hold(row["effect"])
        own = None if isinstance(emitter.capacity, ParticleSet) else emitter.capacity
        row["effect"], row["local"] = effect, emitter.space == "local"
        row["enabled"], row["loop"] = emitter.enabled, emitter.loop
        row["duration"] = np.inf if emitter.duration is None else emitter.duration / sim.dt
        row["capacity"] = min(n for n in (own, emitter.limit, _UNLIMITED) if n is not None)
        self._share(slot, emitter.capacity if isinstance(emitter.capacity, ParticleSet) else None)
        self.redirect(slot, emitter.direction)
        self._schedule(slot, emitter, afresh)
        if any(isinstance(generator, EvenRing) for generator in emitter.generators):
            self._ring(slot, emitter._slots or 1)

    def strip(self, slot: int) -> None:
        """Free all that only births need. The row stays, to count its particles' deaths."""
        self.reshape(slot, None)
        self._replace_schedules(slot, [], [])
        self._sim.effects.release_hold(self._row(slot)["effect"])
        set_fields(
            self._sim.sources.table.rows, slot, effect=0, enabled=False, local=False, track=0
        )

    def free(self, slot: int) -> None:
        self._share(slot, None)
        self._sim.sources.counts.free(self._row(slot)["ring"])
        self._sim.sources.table.free(slot)
        self._sim.pool.release((self, slot))
        del self._described[slot]

    def store(self, slot: int, column: int) -> None:
        """Keep a column of the pool for as long as an emitter or any of its particles lasts."""
        self._sim.pool.store(column, owner=(self, slot))

    def points_of(self, slot: int) -> NDArray[Any]:
        first, count = self._row(slot)["shape"]["elements"].item()
        return self.elements.rows[first : first + count]

    def _row(self, slot: int) -> Any:
        return self._sim.sources.table.rows[slot]

    def _share(self, slot: int, shared: ParticleSet | None) -> None:
        counts, row, described = self._sim.sources.counts, self._row(slot), self._described[slot]
        if shared is not described.shared:
            counts.rows[row["shared"]] -= row["alive"]
            if described.shared is not None:
                self._shared[described.shared][1].discard(slot)
                if not self._shared[described.shared][1]:
                    counts.free(self._shared.pop(described.shared)[0])
            row["shared"], described.shared = 0, shared
            if shared is not None:
                if shared not in self._shared:
                    self._shared[shared] = (counts.allocate(), set())
                row["shared"] = self._shared[shared][0]
                self._shared[shared][1].add(slot)
            counts.rows[row["shared"]] += row["alive"]
        row["shared_capacity"] = shared.capacity if shared else 0

    def redirect(self, slot: int, direction: object) -> None:
        row = self._row(slot)
        row["aim"] = in_3d(direction) if isinstance(direction, tuple) else (0, 0, 0)
        row["along_normal"] = direction == "normal"

    def reshape(self, slot: int, shape: object) -> None:
        if shape is self._described[slot].shape:
            return
        numbers, row = self._sim.effects.numbers, self._row(slot)
        self.elements.free(row["shape"]["elements"]["first"])
        numbers.free(row["shape"]["first_stamp"])
        *round_shape, elements = shape_rows.rows_for(shape, self._sim.dims)
        points = shape if isinstance(shape, PointsShape) else None
        stamps = np.zeros((0, 0))
        if points and points.stamps:
            stamps = np.column_stack([values for _, values in points.stamps])
        row["shape"] = (
            *round_shape,
            points is not None and points.order == "in_turn",
            False,
            (self.elements.store(elements), max(len(elements) - 1, 0)),
            numbers.store(stamps.reshape(-1)),
            stamps.shape[1],
        )
        self._described[slot].shape = shape

    def _time(self, slot: int, emitter: Emitter) -> float:
        """Steps since the emitter, or its loop, started."""
        row = self._row(slot)
        time = self._sim.tick - float(row["start"])
        return time % float(row["duration"]) if emitter.loop and time > 0 else time

    def _retune(self, slot: int, emitter: Emitter) -> bool:
        """Take up new steady rates in place, as a game may set one in every frame.

        Returns False if a generator has changed in some other way.
        """
        sim, schedules = self._sim, self._described[slot].schedules
        if len(schedules) != len(emitter.generators):
            return False
        first = int(self._row(slot)["generators"]["first"])
        for nth, (generator, old) in enumerate(zip(emitter.generators, schedules, strict=True)):
            if generator is not old.generator:
                return False
            values = _values_of(generator, emitter)
            if values != old.values:
                is_steady = type(values[0]) is type(old.values[0]) is float
                if not (is_steady and isinstance(generator, Rate | PerDistance)):
                    return False
                row, time = self.generators.rows[first], self._time(slot, emitter)
                generator_rows.retune(generator, row, sim.effects.numbers.rows, time, sim.dt)
                schedules[nth] = _Schedule(generator, values, *old[2:])
            first += old.rows
        return True

    def _schedule(self, slot: int, emitter: Emitter, afresh: bool) -> None:
        sim, row, described = self._sim, self._row(slot), self._described[slot]
        time, earlier = self._time(slot, emitter), [] if afresh else described.schedules
        first = int(row["generators"]["first"])
        ends = list(itertools.accumulate((old.rows for old in earlier), initial=first))
        matches = _matches(emitter.generators, earlier)
        taken = {earlier[nth].place for nth in matches if nth is not None}
        free_places = (place for place in itertools.count() if place not in taken)
        schedules, blocks = [], []
        for generator, nth in zip(emitter.generators, matches, strict=True):
            old = None if nth is None else earlier[nth]
            before = None if nth is None else self.generators.rows[ends[nth] : ends[nth + 1]].copy()
            values = _values_of(generator, emitter)
            if old and before is not None and old.values == values:
                schedule, rows = old._replace(generator=generator), before
            else:
                place, keys = old.place if old else next(free_places), list[int]()
                rows = generator_rows.rows_for(
                    generator, place, values[-1], sim.dt, partial(self._store, keys)
                )
                if not afresh:
                    generator_rows.resume(
                        generator, rows, before, sim.effects.numbers.rows, time, sim.dt
                    )
                schedule = _Schedule(generator, values, place, len(rows), keys)
            schedules.append(schedule)
            blocks.append(rows)
        if not all(isinstance(generator, Rate | PerDistance) for generator in emitter.generators):
            sim.effects.store(row["effect"], c.BURST_POSITION, c.BURST_AMOUNT, c.SHOT)
        if afresh or schedules != earlier:
            self._replace_schedules(slot, schedules, blocks)

    def _store(self, keys: list[int], numbers: list[float]) -> int:
        keys.append(self._sim.effects.numbers.store(numbers))
        return keys[-1]

    def _replace_schedules(
        self, slot: int, schedules: list[_Schedule], blocks: list[NDArray[Any]]
    ) -> None:
        described = self._described[slot]
        kept = {key for schedule in schedules for key in schedule.keys}
        for key in {key for schedule in described.schedules for key in schedule.keys} - kept:
            self._sim.effects.numbers.free(key)
        self.generators.free(self._row(slot)["generators"]["first"])
        rows = np.frombuffer(b"".join(block.tobytes() for block in blocks), GENERATOR)
        self._row(slot)["generators"] = (self.generators.store(rows), len(rows))
        described.schedules = schedules

    def _ring(self, slot: int, size: int) -> None:
        """The counts only ever grow, because live particles hold slots beyond a smaller size."""
        counts, row, described = self._sim.sources.counts, self._row(slot), self._described[slot]
        self.store(slot, c.RING_SLOT)
        if size > described.ring_room:
            old, new = int(row["ring"]), counts.allocate(size)
            counts.rows[new:][: described.ring_room] = counts.rows[old:][: described.ring_room]
            counts.free(old)
            row["ring"], described.ring_room = new, size
        row["ring_size"] = size


def _values_of(generator: Generator, emitter: Emitter) -> tuple[Any, ...]:
    slots = emitter._slots or 1 if isinstance(generator, EvenRing) else 1
    return (*field_values(generator).values(), slots)


def _matches(generators: Sequence[Generator], earlier: list[_Schedule]) -> list[int | None]:
    """For each generator, the schedule that it carries on: its own, else one like it."""
    found: list[int | None] = [None] * len(generators)
    tests: tuple[Callable[[Generator, _Schedule], bool], ...] = (
        lambda new, old: new is old.generator,
        lambda new, old: tuple(field_values(new).values()) == old.values[:-1],
        lambda new, old: True,
    )
    for test, (place, new), (nth, old) in itertools.product(
        tests, enumerate(generators), enumerate(earlier)
    ):
        is_free = found[place] is None and nth not in found
        if is_free and type(new) is type(old.generator) and test(new, old):
            found[place] = nth
    return found
