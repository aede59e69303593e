"""Sub-emitters: emitters that particles carry, and bursts at their births, deaths and hits."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from tuftfx.components.effect import nested_rings
from tuftfx.components.variation import bounds
from tuftfx.systems.deflectors.hits import HitRows
from tuftfx.systems.emission import held_slots, requests, schedules
from tuftfx.systems.emission.emitter_rows import Context, EmitterRows
from tuftfx.systems.emission.init_attributes import LIFE_PRECISION, direction_or
from tuftfx.systems.emission.requests import QUEUED, RequestQueue
from tuftfx.systems.emission.schedules import IRREGULAR, TRAVEL, EmitterTables, TimeWindow
from tuftfx.systems.emission.spawner import MAX_PENDING_REQUESTS, Spawner
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f32, f64, i32, i64, index
from tuftfx.systems.math.pose import Pose, mirrored_look_along, offset_pose
from tuftfx.systems.math.ramps import SPAN
from tuftfx.systems.math.random import derive_key, key_of, random_integer, salt
from tuftfx.systems.math.vectors import clamp, length, lerp, read_vec
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import DIE, EffectRows
from tuftfx.systems.storage.heap import Heap, grown_to, record_type
from tuftfx.systems.storage.local_frames import is_carried, share_to_come
from tuftfx.systems.storage.mirrors import mirror_signs
from tuftfx.systems.storage.pool import (
    DIMS,
    NOW,
    PoolArray,
    age_in_steps,
    birth_phase,
    get,
    get_int,
    get_vec,
    put,
    put_int,
    put_vec,
    ticks_left,
    ticks_lived,
)
from tuftfx.systems.storage.state import State
from tuftfx.systems.storage.velocity import added_velocity, whole_velocity

ATTACHED, AT_BIRTH, AT_DEATH, AT_HIT = range(4)
_TRIGGERS = {"on_birth": AT_BIRTH, "on_death": AT_DEATH, "on_hit": AT_HIT}
_COUNT_SALT = salt("children")

CHILD = record_type(
    trigger="i4", effect="i4", source="i4", salt="i4", min_count="i4", max_count="i4", aimed="?",
    attachment="i4", held_column="i4",
)  # fmt: skip
"""One sub-emitter of an effect. The bursts have counts.

An ATTACHED one has a `source`, and the `attachment` and `held_column` of its spawn requests.
"""


class ChildTables(NamedTuple):
    """Every effect's sub-emitters: `spans` gives, by effect slot, its run of `rows`."""

    spans: Annotated[Array, ArrayType(SPAN)]
    rows: Annotated[Array, ArrayType(CHILD)]


class ParentSegment(NamedTuple):
    """A straight part of a parent's path, from the fraction `since` of the step to `until`."""

    start: Vec
    since: float
    end: Vec
    until: float


@equation
def _parent_segment(pool: PoolArray, row: int, after_contact: bool) -> ParentSegment:
    """A particle's path in this step before its first contact, or after it.

    Children may be born only on lines that were swept, or a wall could be between them. So after
    several contacts, the second segment is just the end point.
    """
    start, end = get_vec(pool, c.PREVIOUS, row), get_vec(pool, c.POSITION, row)
    contacts, bend = get_int(pool, c.CONTACTS, row), get_vec(pool, c.BEND, row)
    time = f64(get(pool, c.BEND + 3, row)) if contacts else f64(1.0)
    if after_contact:
        return ParentSegment(bend if contacts == 1 else end, time, end, f64(1.0))
    return ParentSegment(start, f64(birth_phase(pool, row)), bend if contacts else end, time)


@equation
def _position_at(segment: ParentSegment, time: float) -> Vec:
    t = clamp((time - segment.since) / (segment.until - segment.since), 0.0, 1.0)
    return segment.end if t == 1.0 else lerp(segment.start, segment.end, f32(t))


@equation
def _facing(pool: PoolArray, row: int) -> Vec:
    """The way that a parent goes in this step or, if it is still, the way that it last faced."""
    motion = whole_velocity(pool, row)
    orbits = get(pool, c.ORBIT_RADIUS, row) != 0.0 or get(pool, c.END_ORBIT_RADIUS, row) != 0.0
    if orbits and not get_int(pool, c.CONTACTS, row):  # the chord suits all of the step's births
        motion = get_vec(pool, c.POSITION, row) - get_vec(pool, c.PREVIOUS, row)
    return direction_or(motion, get_vec(pool, c.FACING, row))


@equation
def _parent_pose(pool: PoolArray, row: int, position: Vec, aim: Vec) -> Pose:
    """The frame that a particle's children are born in, which is mirrored as the particle is."""
    return mirrored_look_along(position, aim, mirror_signs(pool, row), pool[DIMS])


@equation
def _draft_from_parent(queue: RequestQueue, pool: PoolArray, row: int, child: Record) -> Record:
    request = requests.draft(queue)
    key = derive_key(get_int(pool, c.KEY, row), child.salt)
    owner = -abs(get_int(pool, c.SOURCE, row))
    requests.set_parentage(request, child.effect, child.source, owner, key)
    request.parent_color, request.strand = get_int(pool, c.COLOR, row), key
    return request


@equation
def _request_burst(
    queue: RequestQueue, pool: PoolArray, row: int, child: Record,
    phase: float, position: Vec, aim: Vec, number: int,
) -> None:  # fmt: skip
    """Request a burst from the particle in `row`. `number` seeds it apart from its others."""
    request = _draft_from_parent(queue, pool, row, child)
    request.key = derive_key(request.key, number)
    count = random_integer(request.key, _COUNT_SALT, child.min_count, child.max_count)
    pose = _parent_pose(pool, row, position, aim if child.aimed else Vec(0.0, 0.0, 0.0))
    requests.set_path(request, pose, pose, whole_velocity(pool, row))
    requests.set_timing(request, 0, count, phase, 0.0)
    request.shot_size, request.everywhere = count, not child.aimed
    requests.submit(queue, count)


@equation
def _run_attached(
    queue: RequestQueue, tables: EmitterTables, pool: PoolArray, row: int, child: Record,
    state_column: int, segment: ParentSegment, until: float,
) -> None:  # fmt: skip
    """Run an attached emitter along one segment, up to the fraction `until` of the step.

    The particle keeps two columns of state for each generator, from `state_column` on.
    """
    source, age = tables.sources[child.source], age_in_steps(pool, row, 0.0)
    until, first_request = minimum(until, segment.until), queue.totals[QUEUED]
    last = _position_at(segment, until)
    request = _draft_from_parent(queue, pool, row, child)
    request.ring_slot = get_int(pool, c.RING_SLOT, row)
    request.parent, request.attachment = row, child.attachment
    request.held_column = child.held_column
    if source.local and is_carried(pool, tables.sources, row):
        # They count as their parent's emitter's own, so that it carries them too.
        request.owner = get_int(pool, c.SOURCE, row)
        last += get_vec(pool, c.CARRIED, row) * share_to_come(pool, row, f32(until))
    distance = length(last - segment.start)
    begin, time = maximum(age + segment.since, 0.0) - source.delay, age - source.delay
    window = TimeWindow(begin, time + until, time, distance, request.key)
    for nth in range(source.generators.count):
        # All particles share one generator row, so each swaps its own state in and out.
        generator, column = tables.generators[source.generators.first + nth], state_column + 2 * nth
        has_state = generator.kind == TRAVEL or generator.kind == IRREGULAR
        if has_state:
            generator.carry = get(pool, column, row)
            generator.fired = get_int(pool, column + 1, row)
        schedules.run_generator(queue, tables.numbers, source, generator, window)
        if has_state:
            put(pool, column, row, generator.carry)
            put_int(pool, column + 1, row, generator.fired)
    # The path comes last, as it is slow to work out, and in most steps nothing is requested.
    if queue.totals[QUEUED] > first_request:
        start = _parent_pose(pool, row, segment.start, get_vec(pool, c.FACING, row))
        end = offset_pose(Pose(last, start.axis, start.w, start.scale), read_vec(source.offset))
        start = offset_pose(start, read_vec(source.offset))
        for nth in range(first_request, queue.totals[QUEUED]):
            queued = queue.requests[nth]
            requests.set_path(queued, start, end, whole_velocity(pool, row))
            queued.since, queued.until = segment.since, until


@kernel
def request_children(
    queue: RequestQueue, tables: EmitterTables, children: ChildTables, effects: EffectRows,
    pool: PoolArray, first: int, last: int, dt: float,
) -> int:  # fmt: skip
    """Queue this step's attached, birth and death children of the rows from `first` to `last`.

    It stops early if the queue fills, and returns the row to go on from.
    """
    for row in range(first, last):
        span = children.spans[index(get_int(pool, c.EFFECT, row))]
        lived, left = ticks_lived(pool, row), ticks_left(pool, row)
        if not span.count or left < 0 or lived == 0:
            continue
        source = tables.sources[index(maximum(i64(get_int(pool, c.SOURCE, row)), 0))]
        if source.local and source.is_hidden:
            continue  # or a fire that has shrunk to nothing would still glow
        if queue.totals[QUEUED] >= MAX_PENDING_REQUESTS:
            return row
        age = age_in_steps(pool, row, 0.0)
        has_contact, until = get_int(pool, c.CONTACTS, row) > 0, f64(1.0)
        first_segment = _parent_segment(pool, row, False)
        life = get(pool, c.LIFE, row) / dt
        if left == 0:
            until = clamp(life - age, first_segment.since, 1.0)
            if effects[get_int(pool, c.EFFECT, row)].contact == DIE:
                until = minimum(until, first_segment.until)
        # A birth that is due at the time of death does not happen, however life was rounded.
        emits_until = minimum(until, life - life * LIFE_PRECISION - age) if left == 0 else until
        # At its birth, this step's forces and contacts had not yet turned it.
        launch = get_vec(pool, c.OLD_VELOCITY, row) + added_velocity(pool, row)
        launch = direction_or(launch, get_vec(pool, c.FACING, row))
        put_vec(pool, c.FACING, row, _facing(pool, row))
        column = c.GENERATOR_STATE
        for nth in range(span.first, span.first + span.count):
            child = children.rows[nth]
            at_birth = child.trigger == AT_BIRTH
            if child.trigger == ATTACHED:
                source = tables.sources[child.source]
                for part in range(1 + has_contact if source.enabled else 0):
                    segment = _parent_segment(pool, row, part == 1)
                    _run_attached(queue, tables, pool, row, child, column, segment, emits_until)
                column += 2 * source.generators.count
            elif (at_birth and lived == 1) or (child.trigger == AT_DEATH and left == 0):
                phase = first_segment.since if at_birth else until
                segment = _parent_segment(pool, row, phase > first_segment.until)
                position = _position_at(segment, phase)
                aim = launch if at_birth else get_vec(pool, c.FACING, row)
                _request_burst(queue, pool, row, child, phase, position, aim, i32(0))
    return last


@kernel
def request_hit_children(
    queue: RequestQueue, children: ChildTables, pool: PoolArray, hits: HitRows, first: int
) -> int:
    """Queue the `on_hit` children of the hits from `first` on.

    It stops early if the queue fills, and returns the hit to go on from.
    """
    for nth in range(first, len(hits)):
        if queue.totals[QUEUED] >= MAX_PENDING_REQUESTS:
            return nth
        hit = hits[nth]
        phase, position, normal = f64(hit.phase), read_vec(hit.position), read_vec(hit.normal)
        # The time is coarse, so that another processor's last bits give the same children.
        number = derive_key(pool[NOW], i32(hit.phase * 16.0))
        span = children.spans[hit.effect]
        for i in range(span.count):
            child = children.rows[span.first + i]
            if child.trigger == AT_HIT:
                _request_burst(queue, pool, hit.row, child, phase, position, normal, number)
    return len(hits)


class SubEmitters(State):
    """Keeps the `CHILD` rows of each effect in use, and spawns what they ask for.

    Attributes:
        active_without_hits: The slots of effects that have sub-emitters other than `on_hit`.
    """

    def __init__(self, sim: Simulation, rows: EmitterRows, spawner: Spawner) -> None:
        self.active_without_hits: set[int] = set()
        self._spans, self._children = np.zeros(8, SPAN), Heap(CHILD)
        self._sim, self._rows, self._spawner = sim, rows, spawner
        sim.effects.on_added.append(self._add)
        sim.effects.on_released.append(self._release)

    def spawn_children(self, first: int, last: int, hits: HitRows) -> None:
        """Spawn this step's children of the rows from `first` to `last`, which made `hits`."""
        sim, spawner, queue, hit = self._sim, self._spawner, self._spawner.queue, 0
        # Plain tuples are quicker to build than the kernels' records. Spawning moves none of these.
        children: Any = self._spans, self._children.rows
        tables: Any = sim.sources.table.rows, self._rows.generators.rows, sim.effects.numbers.rows
        if sim.pool.is_stored(c.SERIAL):
            spawner.held_slots = held_slots.table_of(sim.pool.data)
        while hit < len(hits):
            hit = request_hit_children(queue, children, sim.pool.data, hits, hit)
            spawner.spawn_requested()
        while first < last and self.active_without_hits:
            effects, pool = sim.effects.table.rows, sim.pool.data
            first = request_children(queue, tables, children, effects, pool, first, last, sim.dt)
            spawner.spawn_requested()

    def recover(self) -> tuple[list[int], list[int]]:
        """Forget the effects that have gone.

        Returns the slots of the attached sources, and of the effects that the other children hold.
        """
        for slot in set(range(len(self._spans))) - self._sim.effects.entries.keys():
            self._spans[slot] = 0, 0
        self.active_without_hits &= self._sim.effects.entries.keys()
        self._children.keep_only(self._spans["first"].tolist())
        self._sim.parents = int(np.count_nonzero(self._spans["count"]))
        rows = self._children.rows[self._children.rows["effect"] != 0]
        is_attached = rows["trigger"] == ATTACHED
        return rows["source"][is_attached].tolist(), rows["effect"][~is_attached].tolist()

    def _add(self, slot: int) -> None:
        sim = self._sim
        parent = sim.effects.entries[slot].variant
        effect: Any = parent.effect
        context = Context(parent.root or parent.family, parent.place)
        children: list[tuple[int, ...]] = []
        column, attachment = c.GENERATOR_STATE, 0
        for emitter in effect.attached:
            source = self._rows.allocate()
            self._rows.update(source, emitter, emitter.effect, context, restart=True)
            row = sim.sources.table.rows[source]
            for kind in self._rows.generators.run(row["generators"])["kind"]:
                if kind in (TRAVEL, IRREGULAR):
                    sim.effects.store(slot, column, column + 1)
                column += 2
            key = key_of(len(children), emitter.seed)
            held = c.HELD_SLOTS + 2 * nested_rings(emitter.effect) if row["ring_size"] else 0
            children.append((ATTACHED, row["effect"], source, key, 0, 0, True, attachment, held))
            if row["generators"]["count"]:  # only these are limited in number
                self._store_turns(slot, row, attachment, held)
                attachment += 1
        for name, trigger in _TRIGGERS.items():
            for child in getattr(effect, name):
                inner = sim.effects.hold(context.variant(child.effect, child.effect))
                counts, aimed = map(int, bounds(child.count)), child.aimed or trigger == AT_HIT
                children.append((trigger, inner, 0, key_of(len(children)), *counts, aimed, 0, 0))
                sim.effects.store(inner, c.BURST_POSITION, c.BURST_AMOUNT)
        if len(children) > len(effect.on_hit):
            self.active_without_hits.add(slot)
        self._spans = grown_to(self._spans, slot + 1)
        self._spans[slot] = self._children.store(children), len(children)
        if children:
            sim.parents += 1
            sim.effects.store(slot, c.KEY)
        aims_at_birth = any(child.aimed for child in effect.on_birth)
        if aims_at_birth:
            sim.effects.store(slot, *c.columns_of("old_velocity", sim.dims))
        if aims_at_birth or effect.attached or any(child.aimed for child in effect.on_death):
            sim.effects.store(slot, *c.columns_of("facing", sim.dims))

    def _store_turns(self, slot: int, source: Record, attachment: int, held_column: int) -> None:
        """Claim the columns in which each parent's attached emitter takes its own turns."""
        turns = c.TURNS + 2 * attachment
        if source["shape"]["in_turn"]:
            self._sim.effects.store(slot, turns)
        if held_column:
            self._sim.effects.store(slot, turns + 1, c.SERIAL, held_column, held_column + 1)

    def _release(self, slot: int) -> None:
        first, count = self._spans[slot].item()
        for child in self._children.run(self._spans[slot]):
            if child["trigger"] == ATTACHED:
                self._rows.retire(int(child["source"]))
                self._rows.free(int(child["source"]))
            else:
                self._sim.effects.release_hold(child["effect"])
        self._spans[slot] = 0, 0
        self.active_without_hits.discard(slot)
        self._children.free(first)
        self._sim.parents -= count > 0
