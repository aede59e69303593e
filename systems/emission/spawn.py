"""The kernel that turns spawn requests into particles.

It gathers births of one effect in the spawn buffer, initialises them a column at a time, and
appends them to the pool.
"""

from typing import NamedTuple

from tuftfx.systems.emission import init_attributes, turns
from tuftfx.systems.emission.held_slots import holders, slot_tag
from tuftfx.systems.emission.init_motion import init_curves
from tuftfx.systems.emission.init_placement import (
    init_held_slots,
    init_parentage,
    init_placement,
    init_timing,
    tint_by_pixels,
)
from tuftfx.systems.emission.requests import NO_PARENT, SpawnRequests
from tuftfx.systems.emission.spawn_buffer import SPAWN_BUFFER_ROWS, SpawnContext, at, fill
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import bits_from_float, int_view, minimum
from tuftfx.systems.kernels.types import Floats, Ints, Longs, Record, i64
from tuftfx.systems.shapes.elements import Elements, has_no_points
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curve_keys import Keys
from tuftfx.systems.storage.effects import EffectRows, Numbers, Rules
from tuftfx.systems.storage.pool import (
    ALIVE,
    NOW,
    ROWS,
    STORED,
    STORED_COLUMNS,
    PoolArray,
    get_int,
    ints,
    is_stored,
    list_death,
)
from tuftfx.systems.storage.sources import SourceRows, count_lives


class SpawnTables(NamedTuple):
    """The tables that describe effects and emitters. `sources` and `counts` count the births.

    `held_slots` is the table of the slots that are held in attached even rings.
    """

    effects: EffectRows
    rules: Rules
    numbers: Numbers
    keys: Keys
    elements: Elements
    sources: SourceRows
    counts: Ints
    held_slots: Longs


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
        elif column == c.SERIAL:
            source = c.ID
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
    return i64(0 if has_no_points(source.shape) else room)


@equation
def _attached_holders(pool: PoolArray, held_slots: Longs, request: Record, slot: int) -> int:
    """`holders`, for the ring of the attached emitter that made `request`."""
    serial = get_int(pool, c.SERIAL, request.parent)
    return holders(held_slots, serial, slot_tag(request.attachment, slot))


@equation
def _take_slot(pool: PoolArray, tables: SpawnTables, request: Record, source: Record) -> int:
    """Move on to a ring's next slot. Returns its number, from 1, or 0 if it is still held."""
    slot = i64(source.ring_turn % source.ring_size + 1)
    source.ring_turn = slot % source.ring_size
    if request.held_column:
        return 0 if _attached_holders(pool, tables.held_slots, request, slot) else slot
    request.ring_slot = slot
    return 0 if tables.counts[source.ring + slot - 1] else slot


@kernel
def spawn_particles(
    pool: PoolArray, buffer: Floats, requests: SpawnRequests, tables: SpawnTables, batch: SpawnBatch
) -> int:
    """Fill as much of each request as there is room for, and return the number of births."""
    effects, rules, numbers, keys, elements, sources, counts, held_slots = tables
    request_count, born, first_id, max_particles, dt = batch
    context = SpawnContext(pool, buffer, int_view(buffer, 0, len(buffer)), numbers, elements)
    births = current = 0
    # A group is the requests that are merged by time. It has tried so many slots of its ring, and
    # if that is an attached one, it has room for so many more births.
    group_end = slots_tried = ring_room = 0
    while current < request_count:
        slot, everywhere, filled = requests[current].effect, requests[current].everywhere, 0
        tints = sources[requests[current].source].shape.tints
        while current < request_count and filled < SPAWN_BUFFER_ROWS:
            request = requests[current]
            if request.done == request.count:
                current += 1
                continue
            if request.effect != slot or request.everywhere != everywhere:
                break
            source, count = sources[request.source], SPAWN_BUFFER_ROWS - filled
            if source.shape.tints != tints:
                break
            takes_turns = turns.takes_turns(source)
            if takes_turns and current >= group_end:
                group_end, slots_tried = turns.end_of_group(requests, current, request_count), 0
                if request.held_column:
                    ring_room = source.capacity - _attached_holders(pool, held_slots, request, 0)
            if group_end > current + 1:
                chosen, count = turns.next_births(requests, current, group_end, count)
                request = requests[chosen]
            swaps_turns = takes_turns and request.parent != NO_PARENT
            if swaps_turns:
                turns.load_turns(pool, request, source)

            nth, left, ring_slot = request.done, request.count - request.done, 0
            count = minimum(
                minimum(count, left), _free_capacity(pool, source, counts, max_particles)
            )
            if request.held_column:
                count = minimum(count, ring_room)
            if count <= 0 or (request.on_ring and slots_tried >= source.ring_size):
                count, request.done = 0, request.count
                if request.on_ring:  # a dropped shot still uses up its turn
                    source.ring_turn = (source.ring_turn + left) % source.ring_size
            elif request.on_ring:
                ring_slot, slots_tried = _take_slot(pool, tables, request, source), slots_tried + 1
                count, request.done = minimum(ring_slot, 1), nth + 1
            else:
                request.done = nth + count
            if count:
                init_timing(context, request, nth, filled, count)
                init_parentage(context, request, filled, count)
                init_held_slots(context, request, ring_slot, filled, count)
                init_placement(context, request, source, nth, filled, count)
                count_lives(sources, counts, request.owner, request.ring_slot, count)
                pool[ALIVE] += count
                filled, ring_room = filled + count, ring_room - count
            if swaps_turns:
                turns.save_turns(pool, request, source)

        effect = effects[slot]
        fill(context.bits, c.EFFECT, 0, filled, slot)
        for rule in range(effect.rules.first, effect.rules.first + effect.rules.count):
            if is_stored(pool, rules[rule].needs):
                init_attributes.apply_rule(context, rules[rule], filled)
        tint_by_pixels(context, filled if tints else 0)
        if everywhere and not effect.aims:
            fill(context.bits, c.SPREAD, 0, filled, bits_from_float(180.0))
        init_curves(context, keys, effect, filled)
        init_attributes.init_velocity(context, filled)
        init_attributes.init_facing(context, filled, everywhere and not effect.aims)
        init_attributes.init_rotation(context, effect, filled)
        init_attributes.init_lifetime(context, filled, born, first_id + births, dt)
        _append(context, filled)
        births += filled
    return births
