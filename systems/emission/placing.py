"""What a newborn gets from its order: a key, a time, a place and axes to be launched about."""

from tuftfx.components.shapes import MOST_STAMP_NUMBERS
from tuftfx.systems.appearance import unpack_color
from tuftfx.systems.emission.beds import Ward, at, fill, fill_vec, set_vec
from tuftfx.systems.emission.shapes import POINT, POINTS, element_at, sample_shape
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, bits_from_float, floor, greater, lesser
from tuftfx.systems.kernels.types import Record, f32, f64, i32
from tuftfx.systems.maths import (
    GOLDEN,
    SNAP,
    clamp,
    forward_axis,
    length,
    limited,
    perpendicular,
    read_vec,
    unit,
)
from tuftfx.systems.pose import blend_poses, facing, read_pose, same_pose, to_world, turn
from tuftfx.systems.randomness import derive_key, random_whole, salt
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage import rules as r
from tuftfx.systems.storage.pool import DIMS, is_stored

_POINT = salt("point")


@equation
def time_births(ward: Ward, order: Record, nth: int, bed: int, count: int) -> None:
    """Give beds to births `nth` onward of an order: their keys, times and places in a shot."""
    nursery, bits = ward.nursery, ward.bits
    key, number, size = order.key, order.number + nth, order.shot_size
    phase, interval = order.phase, order.interval
    for i in range(count):
        bits[at(c.KEY, bed + i)] = derive_key(key, number + i)
    if size == 0:
        for i in range(count):
            nursery[at(c.PHASE, bed + i)] = _snapped(phase + f64(i32(nth + i)) * interval)
            nursery[at(c.BURST_POSITION, bed + i)] = nursery[at(c.SHOT, bed + i)] = 0.0
    else:
        places = size if order.linear else greater(size - 1, 1)
        for i in range(count):
            shot, place = divmod(nth + i, size)
            nursery[at(c.PHASE, bed + i)] = _snapped(phase + shot * interval)
            nursery[at(c.BURST_POSITION, bed + i)] = place / places
            nursery[at(c.SHOT, bed + i)] = order.shot + shot
    fill(bits, c.BURST_AMOUNT, bed, count, bits_from_float(f32(greater(size, 1))))


@equation
def _snapped(phase: float) -> float:
    return 0.0 if phase < SNAP else lesser(f32(phase), 1.0)


@equation
def inherit(ward: Ward, order: Record, bed: int, count: int) -> None:
    bits = ward.bits
    fill(bits, c.SOURCE, bed, count, order.owner)
    fill(bits, c.RING_SLOT, bed, count, order.ring_slot)
    fill(bits, c.STRAND, bed, count, order.strand)
    fill_vec(bits, r.CARRIER_VELOCITY, bed, count, read_vec(order.velocity))
    for channel, value in enumerate(unpack_color(order.parent_color)):
        fill(bits, r.PARENT_CHANNELS + channel, bed, count, bits_from_float(value))


@equation
def place_births(ward: Ward, order: Record, source: Record, nth: int, bed: int, count: int) -> None:
    """Find each newborn's birthplace, and the axes that it is launched about."""
    nursery, shape, dims = ward.nursery, source.shape, ward.pool[DIMS]
    _clear_stamps(ward, bed, count)
    start, end = read_pose(order.start), read_pose(order.end)
    forward = forward_axis(dims)
    sideways = Vec(0.0, 1.0, 0.0) if dims == 2 else Vec(1.0, 0.0, 0.0)
    if length(read_vec(source.aim)) > 0.0:
        aimed = facing(forward, read_vec(source.aim), dims)
        forward, sideways = turn(aimed, forward), turn(aimed, sideways)
    if shape.kind == POINT and not source.along_normal and same_pose(start, end):
        for column in (c.POSITION, c.PREVIOUS, c.ORIGIN):
            fill_vec(ward.bits, column, bed, count, end.position)
        fill_vec(ward.bits, r.AIM, bed, count, turn(end, forward))
        fill_vec(ward.bits, r.SIDE, bed, count, turn(end, sideways))
        return

    for i in range(bed, bed + count):
        key, phase = ward.bits[at(c.KEY, i)], nursery[at(c.PHASE, i)]
        share = clamp((phase - order.since) / (order.until - order.since), 0.0, 1.0)
        pose = blend_poses(start, end, share)
        point, normal = Vec(0.0, 0.0, 0.0), forward
        if shape.kind == POINTS:
            point, normal = _take_point(ward, order, source, order.number + nth + i - bed, i)
        elif shape.kind != POINT or source.along_normal:
            point, normal = sample_shape(ward.elements, shape, key, dims)
        set_vec(nursery, c.ORIGIN, i, pose.position)
        set_vec(nursery, c.PREVIOUS, i, limited(to_world(pose, point)))
        if source.local:  # the emitter carries it through the rest of the step
            pose = end
        set_vec(nursery, c.POSITION, i, limited(to_world(pose, point)))
        aim, side = turn(pose, forward), turn(pose, sideways)
        if source.along_normal:
            aim = unit(turn(pose, normal / pose.scale), aim)
            aim, side = aim * length(normal), perpendicular(aim) * length(normal)
        set_vec(nursery, r.AIM, i, aim)
        set_vec(nursery, r.SIDE, i, side)


@equation
def _clear_stamps(ward: Ward, bed: int, count: int) -> None:
    """Or a newborn with fewer than the pool stores would keep those of the last in its bed."""
    column = c.STAMPS
    while column < c.STAMPS + MOST_STAMP_NUMBERS and is_stored(ward.pool, column):
        fill(ward.bits, column, bed, count, 0)
        column += 1


@equation
def _take_point(
    ward: Ward, order: Record, source: Record, number: int, bed: int
) -> tuple[Vec, Vec]:
    shape, nursery = source.shape, ward.nursery
    if order.by_travel:  # a sequence that shares births out evenly, even a few at a time
        share = number * GOLDEN
        nth = element_at(ward.elements, shape, share - floor(share)) - shape.elements.first
    elif shape.in_turn:
        nth = source.turn % shape.elements.count
        source.turn += 1
    else:
        nth = random_whole(ward.bits[at(c.KEY, bed)], _POINT, 0, shape.elements.count - 1)
    for stamp in range(shape.stamp_width):
        value = ward.numbers[shape.first_stamp + nth * shape.stamp_width + stamp]
        nursery[at(c.STAMPS + stamp, bed)] = value
    point = ward.elements[shape.elements.first + nth]
    behind = read_vec(point.a) * (1.0 - nursery[at(c.PHASE, bed)])
    return read_vec(point.corner) + behind, read_vec(point.normal)
