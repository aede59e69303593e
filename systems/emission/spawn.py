"""The kernel that turns spawn requests into particles.

It gathers births of one effect in the spawn buffer, initialises them a column at a time, and
appends them to the pool.
"""

from typing import NamedTuple

from tuftfx.systems.emission import init_attributes
from tuftfx.systems.emission.init_placement import init_parentage, init_placement, init_timing
from tuftfx.systems.emission.requests import NO_RING, SpawnRequests
from tuftfx.systems.emission.spawn_buffer import SPAWN_BUFFER_ROWS, SpawnContext, at, fill
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import bits_from_float, int_view, minimum
from tuftfx.systems.kernels.types import Floats, Ints, Record, i64
from tuftfx.systems.shapes.elements import Elements
from tuftfx.systems.storage import columns as c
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


class SpawnTables(NamedTuple):
    """The tables that describe effects and emitters. `sources` and `counts` count the births."""

    effects: EffectRows
    rules: Rules
    numbers: Numbers
    elements: Elements
    sources: SourceRows
    counts: Ints


class SpawnBatch(NamedTuple):
    """What all the births of one call share. `born` is their tick, and `dt` is in seconds."""

    request_count: int
    born: int
    first_id: int
    max_particles: int
    dt: float


@equation
def _append(context: SpawnContext, count: int) -> None:
    pool, bits = context.pool, context.bits
    for stored in range(pool[STORED]):
        column = source = int(pool[STORED_COLUMNS + stored])
        if c.OLDER <= column < c.OLDER + 3:
            source = column - c.OLDER + c.PREVIOUS
        elif c.OLD_VELOCITY <= column < c.OLD_VELOCITY + 3:
            source = column - c.OLD_VELOCITY + c.VELOCITY
        values = ints(pool, column, pool[ROWS], count)
        for row in range(count):
            values[row] = bits[at(source, row)]
    for row in range(count):
        if bits[at(c.EXPIRY, row)] == pool[NOW]:
            list_death(pool, pool[ROWS] + row)
    pool[ROWS] += count


@equation
def _free_capacity(pool: PoolArray, source: Record, counts: Ints, max_particles: int) -> int:
    room = minimum(max_particles - pool[ALIVE], source.capacity - source.alive)
    if source.shared:
        room = minimum(room, source.shared_capacity - counts[source.shared])
    return i64(room)


@kernel
def spawn_particles(
    pool: PoolArray, buffer: Floats, requests: SpawnRequests, tables: SpawnTables, batch: SpawnBatch
) -> int:
    """Fill as much of each request as there is room for, and return the number of births."""
    effects, rules, numbers, elements, sources, counts = tables
    request_count, born, first_id, max_particles, dt = batch
    context = SpawnContext(pool, buffer, int_view(buffer, 0, len(buffer)), numbers, elements)
    births = current = nth = 0
    while current < request_count:
        slot, everywhere, filled = requests[current].effect, requests[current].everywhere, 0
        while current < request_count and filled < SPAWN_BUFFER_ROWS:
            request = requests[current]
            if request.effect != slot or request.everywhere != everywhere:
                break
            source = sources[request.source]
            room = _free_capacity(pool, source, counts, max_particles)
            count = minimum(request.count - nth, room)
            on_ring = request.ring_turn != NO_RING
            if count <= 0 or (on_ring and nth >= source.ring_size):
                current, nth = current + 1, 0
                continue
            count = minimum(count, SPAWN_BUFFER_ROWS - filled)
            if on_ring:
                count, request.ring_slot = 1, (request.ring_turn + nth) % source.ring_size + 1
                if counts[source.ring + request.ring_slot - 1]:
                    nth += 1
                    continue
            init_timing(context, request, nth, filled, count)
            init_parentage(context, request, filled, count)
            init_placement(context, request, source, nth, filled, count)
            count_lives(sources, counts, request.owner, request.ring_slot, count)
            pool[ALIVE] += count
            nth, filled = nth + count, filled + count

        effect = effects[slot]
        fill(context.bits, c.EFFECT, 0, filled, slot)
        for rule in range(effect.rules.first, effect.rules.first + effect.rules.count):
            if is_stored(pool, rules[rule].needs):
                init_attributes.apply_rule(context, rules[rule], filled)
        if everywhere and not effect.aims:
            fill(context.bits, c.SPREAD, 0, filled, bits_from_float(180.0))
        init_attributes.init_velocity(context, filled)
        init_attributes.init_rotation(context, effect, filled)
        init_attributes.init_lifetime(context, filled, born, first_id + births, dt)
        _append(context, filled)
        births += filled
    return births
