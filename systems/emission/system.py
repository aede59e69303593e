"""Runs the emitters that sit on entities."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tuftfx.components.emitter import Emitter
from tuftfx.components.shapes import PointsShape
from tuftfx.components.spawn import spawn
from tuftfx.systems.emission import requests as o
from tuftfx.systems.emission.emitter_rows import EmitterRows
from tuftfx.systems.emission.local_space import carry_particles, jump_particles
from tuftfx.systems.emission.moving_points import MovingPoints
from tuftfx.systems.emission.requests import SpawnRequests
from tuftfx.systems.emission.schedules import (
    TRAVEL,
    Generators,
    RequestQueue,
    TimeWindow,
    is_spent,
    run_generator,
)
from tuftfx.systems.emission.shapes import POINTS, Elements
from tuftfx.systems.emission.spawner import MAX_PENDING_REQUESTS, Spawner
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.types import Ints, Longs, Record, f64
from tuftfx.systems.math.pose import Pose, read_pose, same_pose, to_world
from tuftfx.systems.math.random import key_of
from tuftfx.systems.math.vectors import SNAP, length, read_vec, to_float64, write_vec
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import Numbers
from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.pool import wrapped
from tuftfx.systems.storage.pose_history import TrackRows
from tuftfx.systems.storage.sources import ORPHANED, SourceRows
from tuftfx.systems.storage.state import State

_GENERATOR_BITS = 20  # a bookmark is an emitter's place and a generator's, in one number
_DONE = -1


@equation
def _travel(source: Record, elements: Elements, start: Pose, end: Pose) -> float:
    """How far the emitter goes in this step or, if it is a set of points, they all do."""
    shape = source.shape
    if shape.kind != POINTS:
        return length(to_float64(end.position) - to_float64(start.position))
    total = f64(0.0)
    if shape.moving or not same_pose(start, end):
        for nth in range(shape.elements.first, shape.elements.first + shape.elements.count):
            point = elements[nth]
            now = to_float64(read_vec(point.corner))
            total += (
                length(to_world(end, now) - to_world(start, now + read_vec(point.a))) + point.moved
            )
            point.total = total
    return total


@kernel
def run_emitters(
    slots: Ints,
    bookmark: int,
    sources: SourceRows,
    generators: Generators,
    tracks: TrackRows,
    elements: Elements,
    numbers: Numbers,
    orders: SpawnRequests,
    tally: Longs,
    tick: int,
    dt: float,
) -> int:
    """Order this step's births. Returns where to go on from once they are filled."""
    queue = RequestQueue(orders, tally, numbers)
    skipped = bookmark & ((1 << _GENERATOR_BITS) - 1)
    for place in range(bookmark >> _GENERATOR_BITS, len(slots)):
        source = sources[slots[place]]
        start, end = read_pose(tracks[source.track].start), read_pose(tracks[source.track].end)
        if source.just_started and not source.local:  # it was idle on its way here
            start = end = read_pose(tracks[source.track].target)
        write_vec(source.previous, start.position)
        write_vec(source.position, end.position)
        begin = tick - 1 - source.start
        if not skipped:
            source.ran = source.enabled and begin == 0.0
            source.runs_on = False
        if not source.enabled or begin < 0.0:
            continue
        order = o.draft(orders, tally)
        o.set_parentage(order, source.effect, slots[place], slots[place], source.key)
        o.set_path(order, start, end, (end.position - start.position) / dt)
        order.strand = source.strand
        for nth in range(skipped, source.generators.count):
            if tally[o.PLACED] >= MAX_PENDING_REQUESTS:
                return place << _GENERATOR_BITS | nth
            generator = generators[source.generators.first + nth]
            distance = f64(0.0)
            if generator.kind == TRAVEL and (
                generator.rate.count > 1 or numbers[generator.rate.first + 1]
            ):
                distance = _travel(source, elements, start, end)
            placed = tally[o.PLACED]
            run_generator(
                queue,
                source,
                generator,
                TimeWindow(begin, begin + 1.0, begin, distance, source.key),
            )
            in_time = begin + 1.0 < source.duration - SNAP
            source.runs_on |= source.loop or (
                in_time and not is_spent(generator, numbers, begin + 1.0)
            )
            source.ran |= source.runs_on or tally[o.PLACED] > placed
        skipped = 0
    return _DONE


@dataclass
class EmitterInstance(State):
    """An emitter or a spawn on an entity. `runs` counts its starts, so that each differs.

    Starts with no step between them count once, as they would in a world loaded from its file.
    """

    entity: int
    slot: int
    component: Emitter | spawn
    enabled: bool = False
    restarts: int = 0
    runs: int = 0
    started_at: int = -1
    points: MovingPoints | None = None

    @property
    def emitter(self) -> Emitter:
        return self.component._emitter if isinstance(self.component, spawn) else self.component


class Emission(System):
    """Each birth has its own time and place within the step, and lives only the rest of it.

    Attributes:
        instances: By slot in the source table.
        needs_prewarm: The slots of emitters that have yet to be prewarmed.
        local: The slots of emitters that carry their particles along.
    """

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self.rows = EmitterRows(sim)
        self.spawner = Spawner(sim, self.rows)
        self.instances: dict[int, EmitterInstance] = {}
        self.needs_prewarm: list[int] = []
        self.local: set[int] = set()
        self._entity_table = EntityTable(np.int32)
        self._by_key: dict[int, EmitterInstance] = {}
        self._moving: dict[int, MovingPoints] = {}
        self._strands = 0
        self._just_started = False
        for rank, kind in enumerate((Emitter, spawn)):
            sim.entities.listen(kind, partial(self._put, rank), partial(self._drop, rank))
        sim.tracks.on_jump.append(self._jump)

    def process(self, world: object = None) -> None:
        if self.instances:
            sim = self.sim
            if self._moving:
                self._move_points()
            if self.local:
                carry_particles(sim.pool.data, sim.sources.table.rows, sim.tracks.heap.rows)
            self.run(self._entity_table.rows)

    def run(self, slots: Ints) -> None:
        sim, rows, births = self.sim, self.rows, self.spawner
        bookmark = 0
        while bookmark != _DONE:
            bookmark = run_emitters(
                slots, bookmark, sim.sources.table.rows, rows.generators.rows, sim.tracks.heap.rows,
                rows.elements.rows, sim.effects.numbers.rows, births.orders, births.tally,
                sim.tick, sim.dt,
            )  # fmt: skip
            births.deliver()

    def begin_call(self) -> None:
        for points in self._moving.values():
            points.begin_call()

    def end_call(self, *, stepped: bool) -> None:
        if stepped and self._just_started:
            self.sim.sources.table.rows["just_started"], self._just_started = False, False
        for points in self._moving.values():
            points.end_call()

    def _jump(self, entity: int) -> None:
        sim = self.sim
        for instance in filter(None, (self._by_key.get(2 * entity + rank) for rank in (0, 1))):
            row, tracks = sim.sources.table.rows[instance.slot], sim.tracks.heap.rows
            if instance.slot in self.local:
                effects = sim.effects.table.rows
                jump_particles(
                    sim.pool.data, effects, sim.paths.floats, instance.slot, tracks, row["track"]
                )
            else:
                row["strand"] = self._new_strand()
            row["previous"] = row["position"] = tracks[row["track"]]["target"]["position"]
            if instance.points:
                instance.points.jump()
                self._moving[instance.slot] = instance.points

    def _put(self, rank: int, entity: int, component: Any) -> None:
        sim, key = self.sim, 2 * entity + rank
        old = self._by_key.get(key)
        is_new = old is None or old.component is not component
        instance = old or self._install(key, entity, component)
        instance.component = component
        emitter, slot = instance.emitter, instance.slot
        enabled = emitter.enabled and entity not in sim.paused
        resumed = enabled and not instance.enabled
        afresh = is_new or resumed or emitter._restarts != instance.restarts
        instance.enabled, instance.restarts = enabled, emitter._restarts
        if afresh:
            self._start(instance, was_idle=old is not None)
        identity = ("entity", key) if emitter.seed is None else ("seed", emitter.seed)
        sim.sources.table.rows[slot]["key"] = key_of(sim.seed, *identity, instance.runs)
        self.rows.describe(slot, emitter, component.effect, afresh=afresh)
        sim.sources.table.rows[slot]["enabled"] = enabled
        self._set_local(slot, is_local=emitter.space == "local")
        self._follow_points(instance, is_new)

    def _install(self, key: int, entity: int, component: Any) -> EmitterInstance:
        instance = self._by_key[key] = EmitterInstance(entity, self.rows.allocate(), component)
        self.instances[instance.slot] = instance
        self._entity_table.put(key, instance.slot)
        self.rows.store(instance.slot, c.SOURCE)
        return instance

    def _start(self, instance: EmitterInstance, *, was_idle: bool) -> None:
        """Begin the schedule now. An emitter that `was_idle` leaves no births on its way here."""
        sim, emitter, slot = self.sim, instance.emitter, instance.slot
        if instance.enabled and instance.started_at != sim.tick:
            instance.runs, instance.started_at = instance.runs + 1, sim.tick
        track, row = sim.tracks.slot(instance.entity), sim.sources.table.rows[slot]
        row["start"], row["strand"], row["track"] = sim.tick, self._new_strand(), track
        if emitter.prewarm and instance.enabled and slot not in self.needs_prewarm:
            sim.recount()
            if not row["alive"]:
                self.needs_prewarm.append(slot)
        if emitter.prewarm or (instance.enabled and was_idle):
            row["just_started"] = self._just_started = True

    def _drop(self, rank: int, entity: int) -> None:
        slot = self._by_key.pop(2 * entity + rank).slot
        del self.instances[slot]
        self._entity_table.drop(2 * entity + rank)
        self._set_local(slot, is_local=False)
        self._moving.pop(slot, None)
        self.needs_prewarm = [other for other in self.needs_prewarm if other != slot]
        self.rows.strip(slot)
        row = self.sim.sources.table.rows[slot]
        row["state"], row["previous"] = ORPHANED, row["position"]

    def _set_local(self, slot: int, *, is_local: bool) -> None:
        (self.local.add if is_local else self.local.discard)(slot)
        self.sim.block_fusion(Emission, applies=bool(self.local))

    def _follow_points(self, instance: EmitterInstance, is_new: bool) -> None:
        shape = instance.emitter.shape
        if not isinstance(shape, PointsShape):
            instance.points = None
            self._moving.pop(instance.slot, None)
        elif instance.points is None or is_new:
            instance.points = self._moving[instance.slot] = MovingPoints(shape)
        elif instance.points.shape is not shape:
            instance.points.aim_at(shape)
            self._moving[instance.slot] = instance.points

    def _move_points(self) -> None:
        sim = self.sim
        for slot, points in list(self._moving.items()):
            points.step(self.rows.points_of(slot), sim.travelled, sim.until - sim.tick + 1)
            sim.sources.table.rows[slot]["shape"]["moving"] = not points.at_rest
            if points.at_rest:
                del self._moving[slot]

    def _new_strand(self) -> int:
        self._strands += 1
        return wrapped(self._strands)
