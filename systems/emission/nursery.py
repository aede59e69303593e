"""Fills orders. Newborns of one effect are gathered, dressed column by column, and appended."""

import math
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.systems.appearance import Color, pack_color, unpack_color
from tuftfx.systems.emission.orders import NO_RING, Orders
from tuftfx.systems.emission.shapes import POINT, POINTS, Elements, element_at, sample_shape
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import (
    Vec,
    bits_from_float,
    floor,
    greater,
    int_window,
    lesser,
)
from tuftfx.systems.kernels.types import Array, Ints, Of, Record, f32, f64, i32, i64, index
from tuftfx.systems.maths import (
    SNAP,
    ceiling,
    clamp,
    cross,
    forward_axis,
    length,
    lerp,
    limited,
    perpendicular,
    read_vec,
    sin_cos,
    unit,
)
from tuftfx.systems.pose import blend_poses, facing, read_pose, same_pose, to_world, turn
from tuftfx.systems.ramps import key_before, ramp_value
from tuftfx.systems.randomness import (
    derive_key,
    random,
    random_direction,
    random_radius,
    random_whole,
    salt,
)
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage import rules as r
from tuftfx.systems.storage.effects import EffectRows, Numbers, Rules
from tuftfx.systems.storage.pool import (
    ALIVE,
    DIMS,
    NOW,
    ROWS,
    STORED,
    STORED_COLUMNS,
    Particles,
    ints,
    is_stored,
    list_death,
)
from tuftfx.systems.storage.sources import SourceRows, count_lives

BEDS = 128
_ROW = BEDS + 16  # keeps the columns out of each other's cache sets
_GOLDEN = (math.sqrt(5) - 1) / 2
_POINT, _CONE, _JITTER = salt("point"), salt("cone"), salt("jitter direction")
LIFE_PRECISION = 2e-7  # life and phase are float32

NurseryRows: TypeAlias = Annotated[Array, Of(np.float32)]


def empty_nursery() -> Array:
    return np.zeros(r.NURSERY_COLUMNS * _ROW, np.float32)


class Ward(NamedTuple):
    """Everything that a birth reads or writes. `bits` is the nursery, seen as int32."""

    pool: Particles
    nursery: Array
    bits: Array
    numbers: Numbers
    elements: Elements


@equation
def _at(column: int, bed: int) -> int:
    return index(column * _ROW + bed)


@equation
def _get_vec(nursery: Array, column: int, bed: int) -> Vec:
    return Vec(
        nursery[_at(column, bed)], nursery[_at(column + 1, bed)], nursery[_at(column + 2, bed)]
    )


@equation
def _put_vec(nursery: Array, column: int, bed: int, v: Vec) -> None:
    nursery[_at(column, bed)] = v.x
    nursery[_at(column + 1, bed)] = v.y
    nursery[_at(column + 2, bed)] = v.z


@equation
def _fill(bits: Array, column: int, first: int, count: int, value: int) -> None:
    for i in range(count):
        bits[_at(column, first + i)] = value


@equation
def _fill_vec(bits: Array, column: int, first: int, count: int, v: Vec) -> None:
    for axis, value in enumerate((v.x, v.y, v.z)):
        _fill(bits, column + axis, first, count, bits_from_float(value))


@equation
def _time_births(ward: Ward, order: Record, nth: int, bed: int, count: int) -> None:
    """Give beds to births `nth` onward of an order: their keys, times and places in a shot."""
    nursery, bits = ward.nursery, ward.bits
    key, number, size = order.key, order.number + nth, order.shot_size
    phase, interval = order.phase, order.interval
    for i in range(count):
        bits[_at(c.KEY, bed + i)] = derive_key(key, number + i)
    if size == 0:
        for i in range(count):
            nursery[_at(c.PHASE, bed + i)] = _snapped(phase + f64(i32(nth + i)) * interval)
            nursery[_at(c.BURST_POSITION, bed + i)] = nursery[_at(c.SHOT, bed + i)] = 0.0
    else:
        places = size if order.linear else greater(size - 1, 1)
        for i in range(count):
            shot, place = divmod(nth + i, size)
            nursery[_at(c.PHASE, bed + i)] = _snapped(phase + shot * interval)
            nursery[_at(c.BURST_POSITION, bed + i)] = place / places
            nursery[_at(c.SHOT, bed + i)] = order.shot + shot
    _fill(bits, c.BURST_AMOUNT, bed, count, bits_from_float(f32(greater(size, 1))))


@equation
def _snapped(phase: float) -> float:
    return 0.0 if phase < SNAP else lesser(f32(phase), 1.0)


@equation
def _inherit(ward: Ward, order: Record, bed: int, count: int) -> None:
    bits = ward.bits
    _fill(bits, c.SOURCE, bed, count, order.owner)
    _fill(bits, c.RING_SLOT, bed, count, order.ring_slot)
    _fill(bits, c.STRAND, bed, count, order.strand)
    _fill_vec(bits, r.CARRIER_VELOCITY, bed, count, read_vec(order.velocity))
    for channel, value in enumerate(unpack_color(order.parent_color)):
        _fill(bits, r.PARENT_CHANNELS + channel, bed, count, bits_from_float(value))


@equation
def _place_births(
    ward: Ward, order: Record, source: Record, nth: int, bed: int, count: int
) -> None:
    """Find each newborn's birthplace, and the axes that it is launched about."""
    nursery, shape, dims = ward.nursery, source.shape, ward.pool[DIMS]
    start, end = read_pose(order.start), read_pose(order.end)
    forward = forward_axis(dims)
    sideways = Vec(0.0, 1.0, 0.0) if dims == 2 else Vec(1.0, 0.0, 0.0)
    if length(read_vec(source.aim)) > 0.0:
        aimed = facing(forward, read_vec(source.aim), dims)
        forward, sideways = turn(aimed, forward), turn(aimed, sideways)
    if shape.kind == POINT and not source.along_normal and same_pose(start, end):
        for column in (c.POSITION, c.PREVIOUS, c.ORIGIN):
            _fill_vec(ward.bits, column, bed, count, end.position)
        _fill_vec(ward.bits, r.AIM, bed, count, turn(end, forward))
        _fill_vec(ward.bits, r.SIDE, bed, count, turn(end, sideways))
        return

    for i in range(bed, bed + count):
        key, phase = ward.bits[_at(c.KEY, i)], nursery[_at(c.PHASE, i)]
        pose = blend_poses(
            start, end, clamp((phase - order.since) / (order.until - order.since), 0.0, 1.0)
        )
        point, normal = Vec(0.0, 0.0, 0.0), forward
        if shape.kind == POINTS:
            point, normal = _take_point(ward, order, source, order.number + nth + i - bed, i)
        elif shape.kind != POINT or source.along_normal:
            point, normal = sample_shape(ward.elements, shape, key, dims)
        _put_vec(nursery, c.ORIGIN, i, pose.position)
        _put_vec(nursery, c.PREVIOUS, i, limited(to_world(pose, point)))
        if source.local:  # the emitter carries it through the rest of the step
            pose = end
        _put_vec(nursery, c.POSITION, i, limited(to_world(pose, point)))
        aim, side = turn(pose, forward), turn(pose, sideways)
        if source.along_normal:
            aim = unit(turn(pose, normal / pose.scale), aim)
            aim, side = aim * length(normal), perpendicular(aim) * length(normal)
        _put_vec(nursery, r.AIM, i, aim)
        _put_vec(nursery, r.SIDE, i, side)


@equation
def _take_point(
    ward: Ward, order: Record, source: Record, number: int, bed: int
) -> tuple[Vec, Vec]:
    shape, nursery = source.shape, ward.nursery
    if order.by_travel:  # a sequence that shares births out evenly, even a few at a time
        share = number * _GOLDEN
        nth = element_at(ward.elements, shape, share - floor(share)) - shape.elements.first
    elif shape.in_turn:
        nth = source.turn % shape.elements.count
        source.turn += 1
    else:
        nth = random_whole(ward.bits[_at(c.KEY, bed)], _POINT, 0, shape.elements.count - 1)
    for stamp in range(shape.stamp_width):
        value = ward.numbers[shape.first_stamp + nth * shape.stamp_width + stamp]
        nursery[_at(c.STAMPS + stamp, bed)] = value
    point = ward.elements[shape.elements.first + nth]
    behind = read_vec(point.a) * (1.0 - nursery[_at(c.PHASE, bed)])
    return read_vec(point.corner) + behind, read_vec(point.normal)


@equation
def _apply_rule(ward: Ward, rule: Record, count: int) -> None:
    nursery, bits, numbers = ward.nursery, ward.bits, ward.numbers
    target, use, low, high = rule.target, rule.salt, rule.low, rule.high
    least, most = rule.least, rule.most
    if rule.mode == r.CONSTANT:
        _fill(bits, target, 0, count, bits_from_float(clamp(low, least, most)))
    elif rule.mode == r.UNIFORM:
        for bed in range(count):
            value = lerp(low, high, random(bits[_at(c.KEY, bed)], use))
            nursery[_at(target, bed)] = clamp(value, least, most)
    else:
        for bed in range(count):
            value = nursery[_at(rule.source, bed)]
            if rule.mode == r.PICK:
                share = random(bits[_at(c.KEY, bed)], use)
                value = f32(numbers[key_before(numbers, rule.first_key, rule.keys, 2, share) + 1])
            elif rule.mode == r.RAMP:
                value = f32(ramp_value(numbers, rule.first_key, rule.keys, value))
            elif rule.mode == r.IN_TURN:
                value = f32(numbers[rule.first_key + 2 * (int(floor(value)) % rule.keys) + 1])
            nursery[_at(target, bed)] = clamp(value, least, most)


@equation
def direction_in_plane(aim: Vec, side: Vec, yaw: float, spread: float, key: int) -> Vec:
    sin, cos = sin_cos(yaw + spread * (2.0 * random(key, _CONE) - 1.0))
    return aim * cos + side * sin


@equation
def direction_in_space(
    aim: Vec, side: Vec, yaw: float, pitch: float, spread: float, key: int
) -> Vec:
    """Turn by yaw and pitch, then pick evenly from the cone of `spread` about the result."""
    up = cross(aim, side) / greater(length(aim), 1e-18)
    sin, cos = sin_cos(yaw)
    aim, side = aim * cos + side * sin, side * cos - aim * sin
    sin, cos = sin_cos(pitch)
    aim, up = aim * cos + up * sin, up * cos - aim * sin
    half_sine = sin_cos(0.5 * spread)[0]
    drop = 2.0 * half_sine * half_sine * random(key, _CONE)
    sin, cos = sin_cos(360.0 * random(key, _CONE + 1))
    return aim * (1.0 - drop) + (side * cos + up * sin) * math.sqrt(
        greater(drop * (2.0 - drop), 0.0)
    )


@equation
def _launch(ward: Ward, count: int) -> None:
    nursery, bits, dims = ward.nursery, ward.bits, ward.pool[DIMS]
    if dims == 2:
        for bed in range(count):
            aim, side = _get_vec(nursery, r.AIM, bed), _get_vec(nursery, r.SIDE, bed)
            yaw, spread = nursery[_at(r.YAW, bed)], nursery[_at(r.SPREAD, bed)]
            heading = direction_in_plane(aim, side, yaw, spread, bits[_at(c.KEY, bed)])
            _put_vec(nursery, c.HEADING, bed, heading)
    else:
        for bed in range(count):
            aim, side = _get_vec(nursery, r.AIM, bed), _get_vec(nursery, r.SIDE, bed)
            yaw, spread = nursery[_at(r.YAW, bed)], nursery[_at(r.SPREAD, bed)]
            pitch, key = nursery[_at(r.PITCH, bed)], bits[_at(c.KEY, bed)]
            _put_vec(
                nursery, c.HEADING, bed, direction_in_space(aim, side, yaw, pitch, spread, key)
            )
    for bed in range(count):
        velocity = (
            _get_vec(nursery, c.HEADING, bed) * nursery[_at(r.SPEED, bed)]
            + _get_vec(nursery, r.EXTRA_VELOCITY, bed)
            + _get_vec(nursery, r.CARRIER_VELOCITY, bed) * nursery[_at(r.INHERIT, bed)]
        )
        _put_vec(nursery, c.VELOCITY, bed, limited(velocity))
    for bed in range(count):
        if nursery[_at(r.JITTER, bed)] > 0.0:
            key = bits[_at(c.KEY, bed)]
            reach = nursery[_at(r.JITTER, bed)] * random_radius(key, _JITTER + 2, dims)
            velocity = (
                _get_vec(nursery, c.VELOCITY, bed) + random_direction(key, _JITTER, dims) * reach
            )
            _put_vec(nursery, c.VELOCITY, bed, limited(velocity))
    if is_stored(ward.pool, c.HEADING):
        for bed in range(count):
            launched = unit(_get_vec(nursery, c.HEADING, bed), forward_axis(dims))
            _put_vec(nursery, c.HEADING, bed, unit(_get_vec(nursery, c.VELOCITY, bed), launched))


@equation
def _start_lives(ward: Ward, count: int, born: int, first_id: int, dt: float) -> None:
    """`born` is the tick of birth: the pool's present one for a burst, else the one before."""
    pool, nursery, bits = ward.pool, ward.nursery, ward.bits
    step = f32(dt) if born != pool[NOW] else 0.0
    per_second = 1.0 / dt
    for bed in range(count):
        phase = nursery[_at(c.PHASE, bed)]
        steps = phase + nursery[_at(c.LIFE, bed)] * per_second
        ticks = clamp(ceiling(steps - steps * LIFE_PRECISION - SNAP), 1.0, 2.0**30)
        bits[_at(c.EXPIRY, bed)] = born + i32(ticks)
        nursery[_at(c.DURATION, bed)] = (1.0 - phase) * step
        bits[_at(c.BORN, bed)] = born
        bits[_at(c.ID, bed)], bits[_at(c.ID + 1, bed)] = first_id + bed, (first_id + bed) >> 32
    for column, first in ((c.COLOR, r.CHANNELS), (c.END_COLOR, r.END_CHANNELS)):
        if is_stored(pool, column):
            for bed in range(count):
                rgb, alpha = _get_vec(nursery, first, bed), nursery[_at(first + 3, bed)]
                bits[_at(column, bed)] = pack_color(Color(rgb.x, rgb.y, rgb.z, alpha))


@equation
def _append(ward: Ward, count: int) -> None:
    pool, bits = ward.pool, ward.bits
    for stored in range(pool[STORED]):
        column = source = int(pool[STORED_COLUMNS + stored])
        if c.OLDER <= column < c.OLDER + 3:
            source = column - c.OLDER + c.PREVIOUS
        elif c.OLD_VELOCITY <= column < c.OLD_VELOCITY + 3:
            source = column - c.OLD_VELOCITY + c.VELOCITY
        rows = ints(pool, column, pool[ROWS], count)
        for bed in range(count):
            rows[bed] = bits[_at(source, bed)]
    for bed in range(count):
        if bits[_at(c.EXPIRY, bed)] == pool[NOW]:
            list_death(pool, pool[ROWS] + bed)
    pool[ROWS] += count


@equation
def _room(pool: Particles, source: Record, counts: Ints, max_particles: int) -> int:
    room = lesser(max_particles - pool[ALIVE], source.capacity - source.alive)
    if source.shared:
        room = lesser(room, source.shared_capacity - counts[source.shared])
    return i64(room)


@kernel
def give_birth(
    pool: Particles,
    nursery: NurseryRows,
    orders: Orders,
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
    ward = Ward(pool, nursery, int_window(nursery, 0, len(nursery)), numbers, elements)
    births = current = nth = 0
    while current < placed:
        slot, everywhere, beds = orders[current].effect, orders[current].everywhere, 0
        while current < placed and beds < BEDS:
            order = orders[current]
            if order.effect != slot or order.everywhere != everywhere:
                break
            source = sources[order.source]
            count = lesser(order.count - nth, _room(pool, source, counts, max_particles))
            on_ring = order.ring_turn != NO_RING
            if count <= 0 or (on_ring and nth >= source.ring_size):
                current, nth = current + 1, 0
                continue
            count = lesser(count, BEDS - beds)
            if on_ring:
                count, order.ring_slot = 1, (order.ring_turn + nth) % source.ring_size + 1
                if counts[source.ring + order.ring_slot - 1]:
                    nth += 1
                    continue
            _time_births(ward, order, nth, beds, count)
            _inherit(ward, order, beds, count)
            _place_births(ward, order, source, nth, beds, count)
            count_lives(sources, counts, order.owner, order.ring_slot, count)
            pool[ALIVE] += count
            nth, beds = nth + count, beds + count

        effect = effects[slot]
        _fill(ward.bits, c.EFFECT, 0, beds, slot)
        for rule in range(effect.rules.first, effect.rules.first + effect.rules.count):
            if is_stored(pool, rules[rule].needs):
                _apply_rule(ward, rules[rule], beds)
        if everywhere and not effect.aims:
            _fill(ward.bits, r.SPREAD, 0, beds, bits_from_float(180.0))
        _launch(ward, beds)
        _start_lives(ward, beds, born, first_id + births, dt)
        _append(ward, beds)
        births += beds
    return births
