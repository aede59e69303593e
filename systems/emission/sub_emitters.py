"""Effects within effects: emitters that particles carry, and bursts at their births and deaths."""

from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.variation import bounds
from tuftfx.systems.deflectors.hits import Hits
from tuftfx.systems.emission import requests as o
from tuftfx.systems.emission.emitter_rows import EmitterRows
from tuftfx.systems.emission.init_attributes import LIFE_PRECISION
from tuftfx.systems.emission.requests import SpawnRequests
from tuftfx.systems.emission.schedules import (
    IRREGULAR,
    TRAVEL,
    Generators,
    RequestQueue,
    TimeWindow,
    run_generator,
)
from tuftfx.systems.emission.spawner import MAX_PENDING_REQUESTS, Spawner
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Longs, Record, f32, f64, i32, index
from tuftfx.systems.math.pose import Pose, look_along
from tuftfx.systems.math.ramps import SPAN
from tuftfx.systems.math.random import derive_key, key_of, random_integer, salt
from tuftfx.systems.math.vectors import clamp, length, lerp, read_vec
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import DIE, EffectRows, EffectVariant, Numbers
from tuftfx.systems.storage.heap import Heap, grown_to, record_type, set_fields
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
    ticks_left,
    ticks_lived,
)
from tuftfx.systems.storage.sources import SourceRows
from tuftfx.systems.storage.state import State

ATTACHED, AT_BIRTH, AT_DEATH, AT_HIT = range(4)
_TRIGGERS = {"on_birth": AT_BIRTH, "on_death": AT_DEATH, "on_hit": AT_HIT}
_COUNT = salt("children")

CHILD = record_type(
    when="i4", effect="i4", source="i4", salt="i4", fewest="i4", most="i4", aimed="?"
)
Children: TypeAlias = Annotated[Array, ArrayType(CHILD)]
Broods: TypeAlias = Annotated[Array, ArrayType(SPAN)]


@equation
def _draft_from_parent(queue: RequestQueue, pool: PoolArray, row: int, child: Record) -> Record:
    order = o.draft(queue.orders, queue.tally)
    key = derive_key(get_int(pool, c.KEY, row), child.salt)
    o.set_parentage(order, child.effect, child.source, -abs(get_int(pool, c.SOURCE, row)), key)
    order.parent_color, order.strand = get_int(pool, c.COLOR, row), key
    return order


@equation
def set_off(
    queue: RequestQueue,
    pool: PoolArray,
    row: int,
    child: Record,
    phase: float,
    at: Vec,
    aim: Vec,
    nth: int,
) -> None:
    """Order a burst from the particle in `row`. `nth` tells one from another of the same child."""
    order = _draft_from_parent(queue, pool, row, child)
    order.key = derive_key(order.key, nth)
    count = random_integer(order.key, _COUNT, child.fewest, child.most)
    pose = look_along(at, aim if child.aimed else Vec(0.0, 0.0, 0.0), pool[DIMS])
    o.set_path(order, pose, pose, get_vec(pool, c.VELOCITY, row))
    o.set_timing(order, 0, count, phase, 0.0)
    order.shot_size, order.everywhere = count, not child.aimed
    o.submit(queue.orders, queue.tally, count)


class Stretch(NamedTuple):
    """A straight part of a parent's way through the step, between two shares of it."""

    start: Vec
    since: float
    end: Vec
    until: float


@equation
def _stretch(pool: PoolArray, row: int, after_contact: bool) -> Stretch:
    """Children may be born only on lines that were swept, or a wall could be between them."""
    start, end = get_vec(pool, c.PREVIOUS, row), get_vec(pool, c.POSITION, row)
    contacts, bend = get_int(pool, c.CONTACTS, row), get_vec(pool, c.BEND, row)
    time = f64(get(pool, c.BEND + 3, row)) if contacts else f64(1.0)
    if after_contact:
        return Stretch(bend if contacts == 1 else end, time, end, f64(1.0))
    return Stretch(start, f64(birth_phase(pool, row)), bend if contacts else end, time)


@equation
def _place_on(stretch: Stretch, time: float) -> Vec:
    share = clamp((time - stretch.since) / (stretch.until - stretch.since), 0.0, 1.0)
    return stretch.end if share == 1.0 else lerp(stretch.start, stretch.end, f32(share))


@equation
def _run_attached(
    queue: RequestQueue, pool: PoolArray, row: int, child: Record, source: Record, generators: Generators,
    carries: int, age: float, stretch: Stretch, until: float,
) -> None:  # fmt: skip
    """`age` is the parent's when the step began, and it lives `until` that share of the step."""
    until, velocity = minimum(until, stretch.until), get_vec(pool, c.VELOCITY, row)
    last = _place_on(stretch, until)
    start = look_along(stretch.start, velocity, pool[DIMS])
    order = _draft_from_parent(queue, pool, row, child)
    o.set_path(order, start, Pose(last, start.axis, start.w, start.scale), velocity)
    order.since, order.until = stretch.since, until
    order.ring_slot = get_int(pool, c.RING_SLOT, row)
    distance = length(last - stretch.start)
    window = TimeWindow(maximum(age + stretch.since, 0.0), age + until, age, distance, order.key)
    for nth in range(source.generators.count):
        # All particles share one generator row, so each lends it its own state.
        generator, column = generators[source.generators.first + nth], carries + 2 * nth
        has_state = generator.kind == TRAVEL or generator.kind == IRREGULAR
        if has_state:
            generator.carry = get(pool, column, row)
            generator.fired = get_int(pool, column + 1, row)
        run_generator(queue, source, generator, window)
        if has_state:
            put(pool, column, row, generator.carry)
            put_int(pool, column + 1, row, generator.fired)


@kernel
def order_offspring(
    pool: PoolArray,
    first: int,
    last: int,
    effects: EffectRows,
    broods: Broods,
    children: Children,
    sources: SourceRows,
    generators: Generators,
    numbers: Numbers,
    orders: SpawnRequests,
    tally: Longs,
    dt: float,
) -> int:
    """Returns the row to go on from, once the orders are filled."""
    queue = RequestQueue(orders, tally, numbers)
    for row in range(first, last):
        brood = broods[index(get_int(pool, c.EFFECT, row))]
        lived, left = ticks_lived(pool, row), ticks_left(pool, row)
        if not brood.count or left < 0 or lived == 0:
            continue
        if tally[o.PLACED] >= MAX_PENDING_REQUESTS:
            return row
        age = age_in_steps(pool, row, 0.0)
        has_turned, until = get_int(pool, c.CONTACTS, row) > 0, f64(1.0)
        first_stretch = _stretch(pool, row, False)
        life = get(pool, c.LIFE, row) / dt
        if left == 0:
            until = clamp(life - age, first_stretch.since, 1.0)
            if effects[get_int(pool, c.EFFECT, row)].contact == DIE:
                until = minimum(until, first_stretch.until)
        # A birth that is due at the moment of death does not happen, however life was rounded.
        emits_until = minimum(until, life - life * LIFE_PRECISION - age) if left == 0 else until
        carries = c.CARRIES
        for nth in range(brood.first, brood.first + brood.count):
            child = children[nth]
            if child.when == ATTACHED:
                source = sources[child.source]
                for part in range(1 + has_turned if source.enabled else 0):
                    stretch = _stretch(pool, row, part == 1)
                    _run_attached(
                        queue, pool, row, child, source, generators, carries, age, stretch,
                        emits_until,
                    )  # fmt: skip
                carries += 2 * source.generators.count
            elif (child.when == AT_BIRTH and lived == 1) or (child.when == AT_DEATH and left == 0):
                phase = first_stretch.since if child.when == AT_BIRTH else until
                at = _place_on(_stretch(pool, row, phase > first_stretch.until), phase)
                set_off(queue, pool, row, child, phase, at, get_vec(pool, c.VELOCITY, row), i32(0))
    return last


@kernel
def order_splashes(
    pool: PoolArray, hits: Hits, first: int, broods: Broods, children: Children, numbers: Numbers,
    orders: SpawnRequests, tally: Longs,
) -> int:  # fmt: skip
    """Returns the hit to go on from, once the orders are filled."""
    queue = RequestQueue(orders, tally, numbers)
    for nth in range(first, len(hits)):
        if tally[o.PLACED] >= MAX_PENDING_REQUESTS:
            return nth
        hit = hits[nth]
        at, normal = read_vec(hit.position), read_vec(hit.normal)
        # The time is coarse, so that another processor's last bits give the same children.
        moment = derive_key(pool[NOW], i32(hit.phase * 16.0))
        for child in range(broods[hit.effect].count):
            splash = children[broods[hit.effect].first + child]
            if splash.when == AT_HIT:
                set_off(queue, pool, hit.row, splash, f64(hit.phase), at, normal, moment)
    return len(hits)


class SubEmitters(State):
    """Keeps, for each effect in use, the run of children that it has."""

    def __init__(self, sim: Simulation, rows: EmitterRows, births: Spawner) -> None:
        self.broods, self.children = np.zeros(8, SPAN), Heap(CHILD)
        self._sim, self._rows, self._births = sim, rows, births
        sim.effects.on_added.append(self._add)
        sim.effects.on_released.append(self._release)

    def spawn_children(self, first: int, last: int, hits: Hits) -> None:
        """Give birth to this step's offspring of a range of rows, which made `hits`."""
        sim, births = self._sim, self._births
        hit = 0
        while hit < len(hits):
            hit = order_splashes(
                sim.pool.data, hits, hit, self.broods, self.children.rows, sim.effects.numbers.rows,
                births.orders, births.tally,
            )  # fmt: skip
            births.deliver()
        while first < last:
            first = order_offspring(
                sim.pool.data, first, last, sim.effects.table.rows, self.broods, self.children.rows,
                sim.sources.table.rows, self._rows.generators.rows, sim.effects.numbers.rows,
                births.orders, births.tally, sim.dt,
            )  # fmt: skip
            births.deliver()

    def _add(self, slot: int) -> None:
        sim = self._sim
        effect: Any = sim.effects.entries[slot].variant.effect
        children: list[tuple[int, ...]] = []
        carries = c.CARRIES
        for emitter in effect.attached:
            source = self._rows.allocate()
            self._rows.describe(source, emitter, emitter.effect, afresh=True)
            row = sim.sources.table.rows[source]
            first, count = row["generators"].item()
            for kind in self._rows.generators.rows["kind"][first : first + count]:
                if kind in (TRAVEL, IRREGULAR):
                    sim.effects.store(slot, carries, carries + 1)
                carries += 2
            use = key_of(len(children), emitter.seed)
            children.append((ATTACHED, row["effect"], source, use, 0, 0, False))
        for name, when in _TRIGGERS.items():
            for child in getattr(effect, name):
                inner = sim.effects.hold(EffectVariant(child.effect, child.effect))
                fewest, most = map(int, bounds(child.count))
                aimed = child.aimed or when == AT_HIT
                children.append((when, inner, 0, key_of(len(children)), fewest, most, aimed))
                sim.effects.store(inner, c.BURST_POSITION, c.BURST_AMOUNT)
        self.broods = grown_to(self.broods, slot + 1)
        set_fields(self.broods, slot, first=self.children.store(children), count=len(children))
        if children:
            sim.parents += 1
            sim.effects.store(slot, c.KEY)

    def _release(self, slot: int) -> None:
        first, count = self.broods[slot].item()
        for child in self.children.rows[first : first + count]:
            if child["when"] == ATTACHED:
                self._rows.strip(int(child["source"]))
                self._rows.free(int(child["source"]))
            else:
                self._sim.effects.release_hold(child["effect"])
        self.children.free(first)
        self._sim.parents -= count > 0
