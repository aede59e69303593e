"""What a newborn gets from its order: a key, a time, a place and axes to be launched about."""

from tuftfx.components.shapes import MAX_STAMP_NUMBERS
from tuftfx.systems.emission.shapes import POINT, POINTS, element_at, sample_shape
from tuftfx.systems.emission.spawn_buffer import SpawnContext, at, fill, fill_vec, set_vec
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, bits_from_float, floor, maximum, minimum
from tuftfx.systems.kernels.types import Record, f32, f64, i32
from tuftfx.systems.math.pose import lerp_poses, look_along, read_pose, rotate, same_pose, to_world
from tuftfx.systems.math.random import derive_key, random_integer, salt
from tuftfx.systems.math.vectors import (
    GOLDEN,
    SNAP,
    clamp,
    forward_axis,
    keep_finite,
    length,
    normalized,
    perpendicular,
    read_vec,
)
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage import rules as r
from tuftfx.systems.storage.appearance import unpack_color
from tuftfx.systems.storage.pool import DIMS, is_stored

_POINT = salt("point")


@equation
def time_births(context: SpawnContext, order: Record, nth: int, bed: int, count: int) -> None:
    """Give beds to births `nth` onward of an order: their keys, times and places in a shot."""
    spawn_buffer, bits = context.spawn_buffer, context.bits
    key, number, size = order.key, order.number + nth, order.shot_size
    phase, interval = order.phase, order.interval
    for i in range(count):
        bits[at(c.KEY, bed + i)] = derive_key(key, number + i)
    if size == 0:
        for i in range(count):
            spawn_buffer[at(c.PHASE, bed + i)] = _snapped(phase + f64(i32(nth + i)) * interval)
            spawn_buffer[at(c.BURST_POSITION, bed + i)] = spawn_buffer[at(c.SHOT, bed + i)] = 0.0
    else:
        places = size if order.linear else maximum(size - 1, 1)
        for i in range(count):
            shot, place = divmod(nth + i, size)
            spawn_buffer[at(c.PHASE, bed + i)] = _snapped(phase + shot * interval)
            spawn_buffer[at(c.BURST_POSITION, bed + i)] = place / places
            spawn_buffer[at(c.SHOT, bed + i)] = order.shot + shot
    fill(bits, c.BURST_AMOUNT, bed, count, bits_from_float(f32(maximum(size, 1))))


@equation
def _snapped(phase: float) -> float:
    return 0.0 if phase < SNAP else minimum(f32(phase), 1.0)


@equation
def inherit(context: SpawnContext, order: Record, bed: int, count: int) -> None:
    bits = context.bits
    fill(bits, c.SOURCE, bed, count, order.owner)
    fill(bits, c.RING_SLOT, bed, count, order.ring_slot)
    fill(bits, c.STRAND, bed, count, order.strand)
    fill_vec(bits, r.CARRIER_VELOCITY, bed, count, read_vec(order.velocity))
    for channel, value in enumerate(unpack_color(order.parent_color)):
        fill(bits, r.PARENT_CHANNELS + channel, bed, count, bits_from_float(value))


@equation
def place_births(
    context: SpawnContext, order: Record, source: Record, nth: int, bed: int, count: int
) -> None:
    """Find each newborn's birthplace, and the axes that it is launched about."""
    spawn_buffer, shape, dims = context.spawn_buffer, source.shape, context.pool[DIMS]
    _clear_stamps(context, bed, count)
    start, end = read_pose(order.start), read_pose(order.end)
    forward = forward_axis(dims)
    sideways = Vec(0.0, 1.0, 0.0) if dims == 2 else Vec(1.0, 0.0, 0.0)
    if length(read_vec(source.aim)) > 0.0:
        aimed = look_along(forward, read_vec(source.aim), dims)
        forward, sideways = rotate(aimed, forward), rotate(aimed, sideways)
    if shape.kind == POINT and not source.along_normal and same_pose(start, end):
        for column in (c.POSITION, c.PREVIOUS, c.ORIGIN):
            fill_vec(context.bits, column, bed, count, end.position)
        fill_vec(context.bits, r.AIM, bed, count, rotate(end, forward))
        fill_vec(context.bits, r.SIDE, bed, count, rotate(end, sideways))
        return

    for i in range(bed, bed + count):
        key, phase = context.bits[at(c.KEY, i)], spawn_buffer[at(c.PHASE, i)]
        share = clamp((phase - order.since) / (order.until - order.since), 0.0, 1.0)
        pose = lerp_poses(start, end, share)
        point, normal = Vec(0.0, 0.0, 0.0), forward
        if shape.kind == POINTS:
            point, normal = _take_point(context, order, source, order.number + nth + i - bed, i)
        elif shape.kind != POINT or source.along_normal:
            point, normal = sample_shape(context.elements, shape, key, dims)
        set_vec(spawn_buffer, c.ORIGIN, i, pose.position)
        set_vec(spawn_buffer, c.PREVIOUS, i, keep_finite(to_world(pose, point)))
        if source.local:  # the emitter carries it through the rest of the step
            pose = end
        set_vec(spawn_buffer, c.POSITION, i, keep_finite(to_world(pose, point)))
        aim, side = rotate(pose, forward), rotate(pose, sideways)
        if source.along_normal:
            aim = normalized(rotate(pose, normal / pose.scale), aim)
            aim, side = aim * length(normal), perpendicular(aim) * length(normal)
        set_vec(spawn_buffer, r.AIM, i, aim)
        set_vec(spawn_buffer, r.SIDE, i, side)


@equation
def _clear_stamps(context: SpawnContext, bed: int, count: int) -> None:
    """Or a newborn with fewer than the pool stores would keep those of the last in its bed."""
    column = c.STAMPS
    while column < c.STAMPS + MAX_STAMP_NUMBERS and is_stored(context.pool, column):
        fill(context.bits, column, bed, count, 0)
        column += 1


@equation
def _take_point(
    context: SpawnContext, order: Record, source: Record, number: int, bed: int
) -> tuple[Vec, Vec]:
    shape, spawn_buffer = source.shape, context.spawn_buffer
    if order.by_travel:  # a sequence that shares births out evenly, even a few at a time
        share = number * GOLDEN
        nth = element_at(context.elements, shape, share - floor(share)) - shape.elements.first
    elif shape.in_turn:
        nth = source.turn % shape.elements.count
        source.turn += 1
    else:
        nth = random_integer(context.bits[at(c.KEY, bed)], _POINT, 0, shape.elements.count - 1)
    for stamp in range(shape.stamp_width):
        value = context.numbers[shape.first_stamp + nth * shape.stamp_width + stamp]
        spawn_buffer[at(c.STAMPS + stamp, bed)] = value
    point = context.elements[shape.elements.first + nth]
    behind = read_vec(point.a) * (1.0 - spawn_buffer[at(c.PHASE, bed)])
    return read_vec(point.corner) + behind, read_vec(point.normal)
