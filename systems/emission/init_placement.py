"""Gives new particles what their spawn request says: a key, a time, a position and launch axes.

Each function fills `count` rows of the spawn buffer from `row`, with a request's births from `nth`.
"""

from tuftfx.components.shapes import MAX_STAMP_NUMBERS
from tuftfx.systems.emission.held_slots import HELD_SLOTS_END, OWN_BIRTH, slot_tag
from tuftfx.systems.emission.requests import NO_PARENT
from tuftfx.systems.emission.spawn_buffer import SpawnContext, at, fill, fill_vec, set_vec
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, bits_from_float, floor, maximum, minimum
from tuftfx.systems.kernels.types import Record, f32, f64, i32
from tuftfx.systems.math.pose import (
    direction_to_world,
    lerp_poses,
    look_along,
    read_pose,
    rotate,
    same_pose,
    to_world,
)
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
from tuftfx.systems.shapes.elements import POINTS, Elements, element_at, element_past, total_weight
from tuftfx.systems.shapes.formulas import POINT, sample_shape
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import unpack_color
from tuftfx.systems.storage.local_frames import full_scale_at_birth
from tuftfx.systems.storage.mirrors import mirror_of_scale, signs_of
from tuftfx.systems.storage.pool import DIMS, get_int, is_stored

_POINT = salt("point")


@equation
def init_timing(context: SpawnContext, request: Record, nth: int, row: int, count: int) -> None:
    """Set each birth's random key, its time within the step, and its position in its shot."""
    buffer, bits = context.buffer, context.bits
    key, number, size = request.key, request.number + nth, request.shot_size
    phase, interval = request.phase, request.interval
    for i in range(count):
        bits[at(c.KEY, row + i)] = derive_key(key, number + i)
    if size == 0:
        for i in range(count):
            buffer[at(c.PHASE, row + i)] = _snapped(phase + f64(i32(nth + i)) * interval)
            buffer[at(c.BURST_POSITION, row + i)] = buffer[at(c.SHOT, row + i)] = 0.0
    else:
        places = size if request.linear else maximum(size - 1, 1)
        for i in range(count):
            shot, place = divmod(nth + i, size)
            buffer[at(c.PHASE, row + i)] = _snapped(phase + shot * interval)
            buffer[at(c.BURST_POSITION, row + i)] = place / places
            buffer[at(c.SHOT, row + i)] = request.shot + shot
    fill(bits, c.BURST_AMOUNT, row, count, bits_from_float(f32(maximum(size, 1))))
    time, per_step = request.time, request.time_per_step
    for i in range(row, row + count):
        buffer[at(c.EMITTER_TIME, i)] = maximum(time + buffer[at(c.PHASE, i)] * per_step, 0.0)


@equation
def _snapped(phase: float) -> float:
    return 0.0 if phase < SNAP else minimum(f32(phase), 1.0)


@equation
def init_parentage(context: SpawnContext, request: Record, row: int, count: int) -> None:
    """Copy what comes from the emitter or the parent particle."""
    bits = context.bits
    fill(bits, c.SOURCE, row, count, request.owner)
    fill(bits, c.RING_SLOT, row, count, request.ring_slot)
    fill(bits, c.STRAND, row, count, request.strand)
    fill_vec(bits, c.PARENT_VELOCITY, row, count, read_vec(request.velocity))
    for channel, value in enumerate(unpack_color(request.parent_color)):
        fill(bits, c.PARENT_CHANNELS + channel, row, count, bits_from_float(value))


@equation
def init_held_slots(
    context: SpawnContext, request: Record, slot: int, row: int, count: int
) -> None:
    """Hold `slot` of the parent's ring, if there is one, and every slot that the parent holds."""
    pool, parent = context.pool, request.parent
    for column in range(c.HELD_SLOTS, HELD_SLOTS_END, 2):
        if is_stored(pool, column):
            serial = tag = i32(0)
            if column == request.held_column:
                serial = get_int(pool, c.SERIAL, parent)
                tag = i32(slot_tag(request.attachment, slot) | OWN_BIRTH)
            elif parent != NO_PARENT:
                serial = get_int(pool, column, parent)
                tag = i32(get_int(pool, column + 1, parent) & ~OWN_BIRTH)
            fill(context.bits, column, row, count, serial)
            fill(context.bits, column + 1, row, count, tag)


@equation
def init_placement(
    context: SpawnContext, request: Record, source: Record, nth: int, row: int, count: int
) -> None:
    """Find each newborn's birthplace, and the axes that it is launched about."""
    buffer, shape, dims = context.buffer, source.shape, context.pool[DIMS]
    _clear_unused(context, row, count)
    start, end = read_pose(request.start), read_pose(request.end)
    mirror = mirror_of_scale(end.scale, dims)
    fill(context.bits, c.MIRROR, row, count, mirror)
    forward = forward_axis(dims)
    sideways = Vec(0.0, 1.0, 0.0) if dims == 2 else Vec(1.0, 0.0, 0.0)
    if length(read_vec(source.aim)) > 0.0:
        aimed = look_along(forward, read_vec(source.aim), dims)
        forward, sideways = rotate(aimed, forward), rotate(aimed, sideways)
    is_plain_point = shape.kind == POINT and not source.along_normal and not source.is_scaled
    if is_plain_point and same_pose(start, end):
        for column in (c.POSITION, c.PREVIOUS, c.ORIGIN):
            fill_vec(context.bits, column, row, count, end.position)
        fill_vec(context.bits, c.AIM, row, count, direction_to_world(end, forward))
        fill_vec(context.bits, c.SIDE, row, count, direction_to_world(end, sideways))
        return

    for i in range(row, row + count):
        key, phase = context.bits[at(c.KEY, i)], buffer[at(c.PHASE, i)]
        t = clamp((phase - request.since) / (request.until - request.since), 0.0, 1.0)
        pose = lerp_poses(start, end, t)
        point, normal = Vec(0.0, 0.0, 0.0), forward
        if shape.kind == POINTS:
            point, normal = _take_point(context, request, source, request.number + nth + i - row, i)
        elif shape.kind != POINT or source.along_normal:
            point, normal = sample_shape(
                context.elements, shape, key, dims, nth + i - row, request.shot_size
            )
        birthplace = position = keep_finite(to_world(pose, point))
        if source.is_scaled:
            set_vec(buffer, c.LOCAL_BIRTHPLACE, i, point + read_vec(source.offset))
            set_vec(buffer, c.FULL_SCALE, i, full_scale_at_birth(pose.scale))
        if source.local and request.owner > 0:  # it is carried through the rest of the step
            pose, position = end, keep_finite(to_world(end, point))
            set_vec(buffer, c.CARRIED, i, position - birthplace)
        set_vec(buffer, c.ORIGIN, i, pose.position)
        set_vec(buffer, c.PREVIOUS, i, birthplace)
        set_vec(buffer, c.POSITION, i, position)
        aim, side = direction_to_world(pose, forward), direction_to_world(pose, sideways)
        if source.along_normal:
            aim = normalized(rotate(pose, normal / pose.scale), aim)
            side = perpendicular(aim * signs_of(mirror)) * signs_of(mirror)
            aim, side = aim * length(normal), side * length(normal)
        set_vec(buffer, c.AIM, i, aim)
        set_vec(buffer, c.SIDE, i, side)


@equation
def tint_by_pixels(context: SpawnContext, count: int) -> None:
    """Multiply the colours of the first `count` rows by those of the pixels that they lie on."""
    for channel in range(4):
        for row in range(count):
            pixel = context.buffer[at(c.PIXEL_CHANNELS + channel, row)]
            context.buffer[at(c.CHANNELS + channel, row)] *= pixel
            context.buffer[at(c.END_CHANNELS + channel, row)] *= pixel


@equation
def _clear_unused(context: SpawnContext, row: int, count: int) -> None:
    """Zero the stored columns that only some births set, or the rest would keep earlier values."""
    for column in range(c.CARRIED, c.FULL_SCALE + 3):
        if is_stored(context.pool, column):
            fill(context.bits, column, row, count, 0)
    column = c.STAMPS
    while column < c.STAMPS + MAX_STAMP_NUMBERS and is_stored(context.pool, column):
        fill(context.bits, column, row, count, 0)
        column += 1


@equation
def _take_turn(elements: Elements, source: Record, by_travel: bool) -> int:
    """The number of the next point. A birth `by_travel` passes over those that stood still."""
    shape, first = source.shape, source.shape.elements.first
    nth = int(source.turn) if source.turn < shape.elements.count else 0
    if by_travel:
        passed = f64(elements[first + nth - 1].total) if nth else f64(0.0)
        passed = passed if passed < total_weight(elements, shape) else f64(0.0)
        nth = element_past(elements, shape, passed) - first
    source.turn = nth + 1
    return nth


@equation
def _take_point(
    context: SpawnContext, request: Record, source: Record, number: int, row: int
) -> tuple[Vec, Vec]:
    """Choose one point of a `PointsShape`, copy its stamps, and return its position and normal."""
    shape, buffer = source.shape, context.buffer
    if shape.in_turn:
        nth = _take_turn(context.elements, source, request.by_travel)
    elif request.by_travel:  # a sequence that spreads births evenly, even a few at a time
        t = number * GOLDEN
        nth = element_at(context.elements, shape, t - floor(t)) - shape.elements.first
    else:
        nth = random_integer(context.bits[at(c.KEY, row)], _POINT, 0, shape.elements.count - 1)
    for stamp in range(shape.stamp_width):
        value = context.numbers[shape.first_stamp + nth * shape.stamp_width + stamp]
        buffer[at(c.STAMPS + stamp, row)] = value
    point = context.elements[shape.elements.first + nth]
    if shape.tints:
        set_vec(buffer, c.PIXEL_CHANNELS, row, read_vec(point.b))
        buffer[at(c.PIXEL_CHANNELS + 3, row)] = point.c.x
    behind = read_vec(point.a) * (1.0 - buffer[at(c.PHASE, row)])
    return read_vec(point.corner) + behind, read_vec(point.normal)
