"""The Emission system, which runs the emitters, composites and spawns that are on entities."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components import file_origin
from tuftfx.components.composite import MAX_PARTS, Composite
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter, restart_count
from tuftfx.components.shapes import PointsShape
from tuftfx.components.spawn import emitter_of, spawn
from tuftfx.components.transform import Transform
from tuftfx.systems.emission import schedules
from tuftfx.systems.emission.emitter_rows import Context, EmitterRows
from tuftfx.systems.emission.instances import (
    COMPOSITE,
    EMITTER,
    KEYS_PER_ENTITY,
    KINDS,
    MUST_RESTART,
    SPAWN,
    EmitterInstance,
    Emitting,
    keys_for_parts,
)
from tuftfx.systems.emission.local_space import carry_particles, jump_particles, store_for_scale
from tuftfx.systems.emission.moving_points import MovingPoints
from tuftfx.systems.emission.requests import QUEUED, RequestQueue, draft, set_parentage, set_path
from tuftfx.systems.emission.schedules import TRAVEL, EmitterTables, TimeWindow
from tuftfx.systems.emission.spawner import MAX_PENDING_REQUESTS, Spawner
from tuftfx.systems.emission.timed_bursts import DONE, TimedBursts
from tuftfx.systems.emission.turns import takes_turns
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.types import Ints, Record, f64
from tuftfx.systems.math.points import transform_points
from tuftfx.systems.math.pose import (
    Pose,
    has_zero_scale,
    offset_pose,
    read_pose,
    same_pose,
    to_world,
)
from tuftfx.systems.math.random import key_of
from tuftfx.systems.math.vectors import SNAP, length, read_vec, to_float64, write_vec
from tuftfx.systems.shapes.elements import POINTS, Elements
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.pool import wrap_int32
from tuftfx.systems.storage.pose_history import TrackRows

_GENERATOR_BITS = 20  # a cursor is an emitter's index and a generator's, in one number
_ALONE = Context()


@equation
def _travel(source: Record, elements: Elements, start: Pose, end: Pose) -> float:
    """How far the emitter goes in this step or, if it is a set of points, they all do.

    Each point is left with the running total, so that births go to the points that moved.
    """
    shape = source.shape
    if shape.kind != POINTS:
        return length(to_float64(end.position) - to_float64(start.position))
    total = f64(0.0)
    if shape.moving or not same_pose(start, end):
        for nth in range(shape.elements.first, shape.elements.first + shape.elements.count):
            point = elements[nth]
            now = to_float64(read_vec(point.corner))
            before = to_world(start, now + read_vec(point.a))
            total += length(to_world(end, now) - before) + point.moved
            point.total = total
    return total


@kernel
def run_emitters(
    queue: RequestQueue, tables: EmitterTables, tracks: TrackRows, elements: Elements,
    slots: Ints, cursor: int, tick: int, dt: float,
) -> int:  # fmt: skip
    """Queue this step's spawn requests for the sources in `slots`.

    It stops early if the queue fills, and returns the `cursor` to go on from, or else `DONE`.
    """
    sources, generators, numbers = tables
    skipped = cursor & ((1 << _GENERATOR_BITS) - 1)
    for i in range(cursor >> _GENERATOR_BITS, len(slots)):
        source = sources[slots[i]]
        if takes_turns(source) and queue.totals[QUEUED] > MAX_PENDING_REQUESTS // 2:
            return i << _GENERATOR_BITS  # only requests that are queued together can be merged
        start, end = read_pose(tracks[source.track].start), read_pose(tracks[source.track].end)
        if source.just_started and not source.local:  # it was idle on its way here
            start = end = read_pose(tracks[source.track].target)
        if not source.track:
            start = end = read_pose(source.pose)
        source.is_hidden = has_zero_scale(end, 3)
        offset = read_vec(source.offset)
        if length(offset) > 0.0:
            start, end = offset_pose(start, offset), offset_pose(end, offset)
        write_vec(source.previous, start.position)
        write_vec(source.position, end.position)
        elapsed = tick - 1 - source.start
        if not skipped:
            source.ran = source.enabled and elapsed == 0.0
            source.runs_on = False
        if not source.enabled or elapsed <= -1.0:
            continue
        begin = elapsed - source.delay
        request = draft(queue)
        set_parentage(request, source.effect, slots[i], slots[i], source.key)
        set_path(request, start, end, (end.position - start.position) / dt)
        request.strand, request.everywhere = source.strand, source.everywhere
        for nth in range(skipped, source.generators.count):
            queued = queue.totals[QUEUED]
            if queued >= MAX_PENDING_REQUESTS:
                return i << _GENERATOR_BITS | nth
            generator = generators[source.generators.first + nth]
            distance, rate = f64(0.0), generator.rate
            if generator.kind == TRAVEL and (rate.count > 1 or numbers[rate.first + 1]):
                distance = _travel(source, elements, start, end)
            window = TimeWindow(begin, begin + 1.0, begin, distance, source.key)
            schedules.run_generator(queue, numbers, source, generator, window)
            has_more = source.loop or not schedules.is_exhausted(generator, numbers, window.end)
            source.runs_on |= has_more and window.end < source.end - SNAP
            source.ran |= source.runs_on or queue.totals[QUEUED] > queued
        skipped = 0
    return DONE


class Prewarming(NamedTuple):
    """A prewarm of the sources in `slots`, up to the tick `present`, on rows from `first_row`."""

    slots: tuple[int, ...]
    present: int
    first_row: int


class Emission(System):
    """Spawns each step's particles from the emitters on entities.

    Each birth has its own time and place within the step, and lives only the rest of it.

    Attributes:
        instances: By slot in the source table.
        needs_prewarm: The slots of emitters that have yet to be prewarmed.
        prewarming: The prewarm that is in progress.
        finished: The emitters whose entities are to be removed after this step, unless they are
            started again, each with its `runs` so far.
        local: The slots of emitters that carry their particles along.
    """

    flat_attributes = ("_by_key",)
    record_attributes = ("instances",)

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self.rows = EmitterRows(sim)
        self.spawner = Spawner(sim, self.rows)
        self.timed_bursts = TimedBursts(sim, self.rows, self.spawner, self._request)
        self.instances: dict[int, EmitterInstance] = {}
        self.needs_prewarm: dict[int, None] = {}
        self.prewarming: Prewarming | None = None
        self.finished: list[tuple[EmitterInstance, int]] = []
        self.local: set[int] = set()
        self._entity_table = EntityTable(np.int32)
        self._by_key: dict[int, EmitterInstance] = {}
        self._points: dict[int, MovingPoints] = {}  # by slot, for shapes that are sets of points
        self._moving: dict[int, MovingPoints] = {}  # those of them that are not at rest
        self._strand_count = 0
        self._just_started = False
        sim.entities.listen(Emitter, self._put_emitter, self._drop_emitter)
        sim.entities.listen(spawn, partial(self._put, SPAWN), partial(self._drop, SPAWN))
        sim.entities.listen(Composite, self._put_composite, partial(self._drop, COMPOSITE))
        sim.tracks.on_jump.append(self._jump)
        sim.tracks.on_scaled.append(self._note_scales)

    @property
    def carries(self) -> bool:
        """Whether an emitter in local space may have to move its particles in this step."""
        return self.sim.tracks.are_moving or self.sim.pool.is_stored(c.OWN_TRAVEL)

    def process(self, world: object = None) -> None:
        if self.instances:
            sim = self.sim
            if self._moving:
                self._move_points()
            if self.local and self.carries:
                if not sim.pool.is_stored(c.CARRIED):
                    sim.pool.store_vector(c.CARRIED, owner=self)
                carry_particles(sim.pool.data, sim.sources.table.rows, sim.tracks.heap.rows)
            self.run(self._entity_table.rows)
        if self.timed_bursts.running:
            self.run(self.timed_bursts.slots)
            self.timed_bursts.retire_finished()

    def recover(self) -> None:
        """Rebuild each list of emitters. Events, which knows the attached ones, mends the rest."""
        self.spawner.recover()
        self.rows.recover()
        self.timed_bursts.recover()
        having = [self.sim.entities.entities_with(kind) for kind in KINDS]
        if file_origin.is_in_use:  # an emitter may have a stand-in. If not, its `put` drops that
            having[COMPOSITE] |= having[EMITTER]
        self._by_key = {
            key: instance
            for key, instance in self._by_key.items()
            if instance.entity in having[min(key % KEYS_PER_ENTITY, COMPOSITE)]
        }
        instances = self.instances = {instance.slot: instance for instance in self._by_key.values()}
        self._entity_table = EntityTable(np.int32)
        for key, instance in self._by_key.items():
            self._entity_table.put(key, instance.slot)
            if key % KEYS_PER_ENTITY == COMPOSITE:
                instance.part_keys = tuple(
                    filter(self._by_key.get, range(key + 1, key + 1 + MAX_PARTS))
                )
        self.needs_prewarm = {slot: None for slot in self.needs_prewarm if slot in instances}
        self.local &= instances.keys()
        self._note_local()
        self._points = {slot: each for slot, each in self._points.items() if slot in instances}
        self._moving = {s: each for s, each in self._moving.items() if self._points.get(s) is each}

    def resume(self) -> None:
        """Give up the births not yet made. An emitter that began in this step has still begun."""
        rows = self.sim.sources.table.rows
        for slot in self.instances:
            if rows[slot]["enabled"] and rows[slot]["start"] == self.sim.tick - 1:
                rows[slot]["ran"] = rows[slot]["runs_on"] = True

    def run(self, slots: Ints) -> None:
        """Spawn this step's births of the emitters in `slots`."""
        cursor = 0
        while cursor != DONE:
            cursor = self._request(slots, cursor, self.sim.tick)
            self.spawner.spawn_requested()

    def follow_files(self) -> None:
        """Have each emitter and composite that was loaded with `watch` look at its file."""
        for held in self.sim.entities.components.values():
            for kind in (Emitter, Composite):
                if kind in held:
                    file_origin.refresh(held[kind])

    def begin_call(self) -> None:
        """Called before the steps of an `update` or `step` call in which time passes."""
        for points in self._moving.values():
            points.begin_call()

    def end_call(self, *, stepped: bool) -> None:
        """Called at the end of every `update` or `step` call."""
        if stepped and self._just_started:
            self.sim.sources.table.rows["just_started"], self._just_started = False, False
        for points in self._moving.values():
            points.end_call()

    def _request(self, slots: Ints, cursor: int, tick: int) -> int:
        sim, rows, queue = self.sim, self.rows, self.spawner.queue
        # A plain tuple is quicker to build than the kernel's record.
        tables: Any = sim.sources.table.rows, rows.generators.rows, sim.effects.numbers.rows
        tracks, elements = sim.tracks.heap.rows, rows.elements.rows
        return run_emitters(queue, tables, tracks, elements, slots, cursor, tick, sim.dt)

    def _jump(self, entity: int) -> None:
        """Teleport an entity's emitters, so that they leave no births or ribbon on the way."""
        sim = self.sim
        for instance in self._instances_on(entity):
            row, tracks = sim.sources.table.rows[instance.slot], sim.tracks.heap.rows
            if instance.slot in self.local:
                pool, effects, paths = sim.pool.data, sim.effects.table.rows, sim.paths.floats
                jump_particles(pool, effects, paths, instance.slot, sim.sources.table.rows, tracks)
            else:
                row["strand"] = self._new_strand()
            position = tracks[row["track"]]["target"]["position"]
            if any(offset := row["offset"].item()):
                transform = sim.entities.components[entity].get(Transform)
                position = tuple(transform_points(np.array(offset), transform))
            row["previous"] = row["position"] = position
            if points := self._points.get(instance.slot):
                points.jump()
                self._moving[instance.slot] = points

    def _instances_on(self, entity: int) -> Iterator[EmitterInstance]:
        first, find = entity * KEYS_PER_ENTITY, self._by_key.get
        composite = find(first + COMPOSITE)
        keys = (first, first + 1, *(composite.part_keys if composite else ()))
        return filter(None, map(find, keys))

    def _note_scales(self, entity: int) -> None:
        for instance in self._instances_on(entity):
            store_for_scale(self.sim, self.rows, instance.slot, entity)

    def _put_emitter(self, entity: int, emitter: Emitter) -> None:
        """Take up an emitter or, if its file now has several, the composite that stands in."""
        if file_origin.is_in_use and Composite not in self.sim.entities.components[entity]:
            playing = file_origin.played(emitter)
            self._drop(EMITTER if isinstance(playing, Composite) else COMPOSITE, entity)
            if isinstance(playing, Composite):
                return self._put_composite(entity, playing)
        return self._put(EMITTER, entity, emitter)

    def _drop_emitter(self, entity: int) -> None:
        self._drop(EMITTER, entity)
        if Composite not in self.sim.entities.components[entity]:
            self._drop(COMPOSITE, entity)  # its stand-in

    def _put(self, kind: int, entity: int, component: Emitter | spawn) -> None:
        """Take up an emitter or a spawn that has been added, replaced or changed."""
        key, emitter = entity * KEYS_PER_ENTITY + kind, emitter_of(component)
        enabled = emitter.enabled and entity not in self.sim.paused
        instance, restart = self._read(key, component, None, enabled=enabled)
        self._write(key, instance, emitter, component.effect, _ALONE, restart=restart)

    def _put_composite(self, entity: int, composite: Composite) -> None:
        """Take up a composite. The parts that it had before carry on, unless it starts again."""
        sim, key, parts = self.sim, entity * KEYS_PER_ENTITY + COMPOSITE, composite.emitters
        enabled = composite.enabled and entity not in sim.paused
        whole, restart = self._read(key, composite, None, enabled=enabled)
        sim.sources.table.rows[whole.slot]["enabled"] = enabled
        if parts and (restart or whole.drawn_with is None):
            whole.drawn_with = parts[0].effect
        keys = keys_for_parts(parts, {k: self._by_key[k].part for k in whole.part_keys}, key)
        for gone in sorted(set(whole.part_keys).difference(keys)):
            self._forget(gone)
        whole.part_keys, slots = tuple(keys), [whole.slot]
        for nth, (part_key, part) in enumerate(zip(keys, parts, strict=True)):
            is_on = enabled and part.enabled
            instance, restarts = self._read(
                part_key, composite, part, enabled=is_on, restart=restart
            )
            rows = sim.sources.table.rows
            row, whole.runs = rows[instance.slot], whole.runs + (restarts and is_on)
            row["composite"], row["is_silent"] = whole.slot, True
            if composite.duration:
                row["start"] = rows[whole.slot]["start"]
                if whole.slot not in self.needs_prewarm:
                    self.needs_prewarm.pop(instance.slot, None)
            place = (whole.drawn_with or part.effect, nth)
            context = Context(None, place, composite.duration, composite.loop)
            self._write(part_key, instance, part, part.effect, context, restart=restarts)
            slots.append(instance.slot)
        if restart and composite.prewarm and sim.sources.table.rows["alive"][slots].any():
            self.needs_prewarm = {slot: None for slot in self.needs_prewarm if slot not in slots}
        whole.restarts = restart_count(composite)

    def _read(
        self, key: int, component: Emitting, part: Emitter | None, *, enabled: bool,
        restart: bool = False,
    ) -> tuple[EmitterInstance, bool]:  # fmt: skip
        """Find or make an instance, and start it again if that is due. Also says whether it was."""
        old = self._by_key.get(key)
        instance = old or EmitterInstance(key // KEYS_PER_ENTITY, self.rows.allocate(), component)
        if old is None:
            self.rows.claim_column(instance.slot, c.SOURCE, postpone=True)  # until its effect's
            self._by_key[key] = self.instances[instance.slot] = instance
            self._entity_table.put(key, instance.slot)
        if instance.component is not component or instance.part is not part:
            instance.restarts = MUST_RESTART
            self._update_points(instance.slot, None)
            instance.component, instance.part = component, part
        resumed = enabled and not instance.enabled
        restart = restart or resumed or restart_count(instance.emitter) != instance.restarts
        if restart:
            instance.restarts = MUST_RESTART  # until it has, in case this call is cut short
        instance.enabled = enabled
        if restart:
            self._start(instance, was_idle=old is not None)
        return instance, restart

    def _write(
        self, key: int, instance: EmitterInstance, emitter: Emitter, family: Effect,
        context: Context, *, restart: bool,
    ) -> None:  # fmt: skip
        """Make an instance's source match its emitter."""
        sim, slot = self.sim, instance.slot
        sim.sources.table.rows[slot]["key"] = key_of(
            sim.seed, *instance.seed_of(key), instance.runs
        )
        self.rows.update(slot, emitter, family, context, restart=restart)
        sim.sources.table.rows[slot]["enabled"] = instance.enabled
        self._set_local(slot, is_local=emitter.space == "local")
        store_for_scale(sim, self.rows, slot, instance.entity)
        self._update_points(slot, emitter.shape)
        instance.restarts = restart_count(emitter)

    def _start(self, instance: EmitterInstance, *, was_idle: bool) -> None:
        """Begin the schedule now. An emitter that `was_idle` leaves no births on its way here."""
        sim, prewarm, slot = self.sim, instance.prewarm, instance.slot
        if instance.enabled and instance.started_at != sim.tick:
            instance.runs, instance.started_at = instance.runs + 1, sim.tick
        track, row = sim.tracks.slot(instance.entity), sim.sources.table.rows[slot]
        row["start"], row["strand"], row["track"] = sim.tick, self._new_strand(), track
        if prewarm and instance.enabled and slot not in self.needs_prewarm:
            sim.recount()
            if not row["alive"]:
                self.needs_prewarm[slot] = None
        if prewarm or (instance.enabled and was_idle):
            row["just_started"] = self._just_started = True

    def _drop(self, kind: int, entity: int) -> None:
        key = entity * KEYS_PER_ENTITY + kind
        for each in (*self._by_key[key].part_keys, key) if key in self._by_key else ():
            self._forget(each)

    def _forget(self, key: int) -> None:
        slot = self._by_key.pop(key).slot
        del self.instances[slot]
        self._entity_table.drop(key)
        self._set_local(slot, is_local=False)
        self._update_points(slot, None)
        self.needs_prewarm.pop(slot, None)
        self.rows.retire(slot)

    def _set_local(self, slot: int, *, is_local: bool) -> None:
        (self.local.add if is_local else self.local.discard)(slot)
        self._note_local()

    def _note_local(self) -> None:
        if not self.local:
            self.sim.pool.release(self)
        self.sim.sources.has_local = bool(self.local)
        self.sim.block_fusion(Emission, applies=bool(self.local))

    def _update_points(self, slot: int, shape: object) -> None:
        points = self._points.get(slot)
        if not isinstance(shape, PointsShape):
            self._points.pop(slot, None)
            self._moving.pop(slot, None)
        elif points is None:
            self._points[slot] = self._moving[slot] = MovingPoints(shape)
        elif points.shape is not shape:
            del self._points[slot]  # half moved, it would be of no use
            points.move_to(shape)
            self._points[slot] = self._moving[slot] = points

    def _move_points(self) -> None:
        sim = self.sim
        for slot, points in list(self._moving.items()):
            points.step(self.rows.elements_of(slot), sim.travelled, sim.until - sim.tick + 1)
            sim.sources.table.rows[slot]["shape"]["moving"] = not points.at_rest
            if points.at_rest:
                del self._moving[slot]

    def _new_strand(self) -> int:
        """A number for a new ribbon, which joins only particles that have the same one."""
        self._strand_count += 1
        return wrap_int32(self._strand_count)
