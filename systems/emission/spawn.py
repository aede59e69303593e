"""Fills orders. Newborns of one effect are gathered, dressed column by column, and appended."""

from tuftfx.systems.emission.init_attributes import apply_rule, launch, start_lives, start_turning
from tuftfx.systems.emission.init_placement import inherit, place_births, time_births
from tuftfx.systems.emission.requests import NO_RING, SpawnRequests
from tuftfx.systems.emission.shapes import Elements
from tuftfx.systems.emission.spawn_buffer import BEDS, NurseryRows, SpawnContext, at, fill
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import bits_from_float, int_window, minimum
from tuftfx.systems.kernels.types import Ints, Record, i64
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage import rules as r
from tuftfx.systems.storage.effects import EffectRows, Numbers, Rules
from tuftfx.systems.storage.pool import (
    ALIVE,
    NOW,
    ROWS,
    STORED,
    STORED_COLUMNS,
    PoolArray,
    ints,
    is_stored,
    list_death,
)
from tuftfx.systems.storage.sources import SourceRows, count_lives


@equation
def _append(context: SpawnContext, count: int) -> None:
    pool, bits = context.pool, context.bits
    for stored in range(pool[STORED]):
        column = source = int(pool[STORED_COLUMNS + stored])
        if c.OLDER <= column < c.OLDER + 3:
            source = column - c.OLDER + c.PREVIOUS
        elif c.OLD_VELOCITY <= column < c.OLD_VELOCITY + 3:
            source = column - c.OLD_VELOCITY + c.VELOCITY
        rows = ints(pool, column, pool[ROWS], count)
        for bed in range(count):
            rows[bed] = bits[at(source, bed)]
    for bed in range(count):
        if bits[at(c.EXPIRY, bed)] == pool[NOW]:
            list_death(pool, pool[ROWS] + bed)
    pool[ROWS] += count


@equation
def _room(pool: PoolArray, source: Record, counts: Ints, max_particles: int) -> int:
    room = minimum(max_particles - pool[ALIVE], source.capacity - source.alive)
    if source.shared:
        room = minimum(room, source.shared_capacity - counts[source.shared])
    return i64(room)


@kernel
def spawn_particles(
    pool: PoolArray,
    spawn_buffer: NurseryRows,
    orders: SpawnRequests,
    placed: int,
    effects: EffectRows,
    rules: Rules,
    numbers: Numbers,
    elements: Elements,
    sources: SourceRows,
    counts: Ints,
    born: int,
    first_id: int,
    max_particles: int,
    dt: float,
) -> int:
    """Fill as much of each order as there is room for. Returns the number of births."""
    context = SpawnContext(
        pool, spawn_buffer, int_window(spawn_buffer, 0, len(spawn_buffer)), numbers, elements
    )
    births = current = nth = 0
    while current < placed:
        slot, everywhere, beds = orders[current].effect, orders[current].everywhere, 0
        while current < placed and beds < BEDS:
            order = orders[current]
            if order.effect != slot or order.everywhere != everywhere:
                break
            source = sources[order.source]
            count = minimum(order.count - nth, _room(pool, source, counts, max_particles))
            on_ring = order.ring_turn != NO_RING
            if count <= 0 or (on_ring and nth >= source.ring_size):
                current, nth = current + 1, 0
                continue
            count = minimum(count, BEDS - beds)
            if on_ring:
                count, order.ring_slot = 1, (order.ring_turn + nth) % source.ring_size + 1
                if counts[source.ring + order.ring_slot - 1]:
                    nth += 1
                    continue
            time_births(context, order, nth, beds, count)
            inherit(context, order, beds, count)
            place_births(context, order, source, nth, beds, count)
            count_lives(sources, counts, order.owner, order.ring_slot, count)
            pool[ALIVE] += count
            nth, beds = nth + count, beds + count

        effect = effects[slot]
        fill(context.bits, c.EFFECT, 0, beds, slot)
        for rule in range(effect.rules.first, effect.rules.first + effect.rules.count):
            if is_stored(pool, rules[rule].needs):
                apply_rule(context, rules[rule], beds)
        if everywhere and not effect.aims:
            fill(context.bits, r.SPREAD, 0, beds, bits_from_float(180.0))
        launch(context, beds)
        start_turning(context, effect, beds)
        start_lives(context, beds, born, first_id + births, dt)
        _append(context, beds)
        births += beds
    return births
