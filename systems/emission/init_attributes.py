"""Gives new particles what their effect says: their attributes, velocity, rotation and lifetime."""

import math

from tuftfx.systems.emission.init_motion import init_course
from tuftfx.systems.emission.spawn_buffer import SpawnContext, at, fill, set_vec, vec_in
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, bits_from_float, floor, maximum
from tuftfx.systems.kernels.types import Record, f32, i32
from tuftfx.systems.math.ramps import key_before, locate
from tuftfx.systems.math.random import random, random_direction, random_radius, salt
from tuftfx.systems.math.vectors import (
    DEGREES_PER_RADIAN,
    SNAP,
    ceiling,
    clamp,
    cross,
    forward_axis,
    keep_finite,
    length,
    lerp,
    normalized,
    sin_cos,
)
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage import rules as r
from tuftfx.systems.storage.appearance import Color, pack_color
from tuftfx.systems.storage.mirrors import handedness_of, mirrored_acceleration, signs_of
from tuftfx.systems.storage.pool import DIMS, NOW, is_stored

_CONE, _JITTER = salt("cone"), salt("jitter direction")
LIFE_PRECISION = 2e-7  # life and phase are float32


@equation
def apply_rule(context: SpawnContext, rule: Record, count: int) -> None:
    """Fill one column of the first `count` rows, as a `RULE` says."""
    buffer, bits, numbers = context.buffer, context.bits, context.numbers
    target, use, low, high = rule.target, rule.salt, rule.low, rule.high
    min_value, max_value = rule.min, rule.max
    if rule.mode == r.CONSTANT:
        fill(bits, target, 0, count, bits_from_float(clamp(low, min_value, max_value)))
    elif rule.mode == r.UNIFORM:
        for row in range(count):
            value = lerp(low, high, random(bits[at(c.KEY, row)], use))
            buffer[at(target, row)] = clamp(value, min_value, max_value)
    else:
        for row in range(count):
            value = buffer[at(rule.source, row)]
            if rule.mode == r.PICK:
                t = random(bits[at(c.KEY, row)], use)
                value = f32(numbers[key_before(numbers, rule.first_key, rule.keys, 2, t) + 1])
            elif rule.mode == r.RAMP:
                before, after, share = locate(numbers, rule.first_key, rule.keys, 3, value)
                lowest = lerp(numbers[before + 1], numbers[after + 1], share)
                highest = lerp(numbers[before + 2], numbers[after + 2], share)
                value = f32(lerp(lowest, highest, random(bits[at(c.KEY, row)], use)))
            elif rule.mode == r.IN_TURN:
                value = f32(numbers[rule.first_key + 2 * (int(floor(value)) % rule.keys) + 1])
            buffer[at(target, row)] = clamp(value, min_value, max_value)


@equation
def direction_in_plane(aim: Vec, side: Vec, yaw: float, spread: float, key: int) -> Vec:
    """Turn `aim` toward `side` by the yaw, and by a random angle within plus or minus `spread`."""
    sin, cos = sin_cos(yaw + spread * (2.0 * random(key, _CONE) - 1.0))
    return aim * cos + side * sin


@equation
def direction_in_space(
    aim: Vec, side: Vec, yaw: float, pitch: float, spread: float, key: int, mirror: int
) -> Vec:
    """Turn by yaw and pitch, then pick evenly from the cone of `spread` about the result."""
    up = cross(aim, side) * handedness_of(mirror) / maximum(length(aim), 1e-18)
    sin, cos = sin_cos(yaw)
    aim, side = aim * cos + side * sin, side * cos - aim * sin
    sin, cos = sin_cos(pitch)
    aim, up = aim * cos + up * sin, up * cos - aim * sin
    half_sine = sin_cos(0.5 * spread)[0]
    drop = 2.0 * half_sine * half_sine * random(key, _CONE)
    sin, cos = sin_cos(360.0 * random(key, _CONE + 1))
    outward = math.sqrt(maximum(drop * (2.0 - drop), 0.0))
    return aim * (1.0 - drop) + (side * cos + up * sin) * outward


@equation
def init_velocity(context: SpawnContext, count: int) -> None:
    """Work out each launch velocity, and the heading and orbit that follow from it."""
    buffer, bits, dims = context.buffer, context.bits, context.pool[DIMS]
    if dims == 2:
        for row in range(count):
            aim, side = vec_in(buffer, c.AIM, row), vec_in(buffer, c.SIDE, row)
            yaw, spread = buffer[at(c.YAW, row)], buffer[at(c.SPREAD, row)]
            heading = direction_in_plane(aim, side, yaw, spread, bits[at(c.KEY, row)])
            set_vec(buffer, c.HEADING, row, heading)
    else:
        for row in range(count):
            aim, side = vec_in(buffer, c.AIM, row), vec_in(buffer, c.SIDE, row)
            yaw, spread = buffer[at(c.YAW, row)], buffer[at(c.SPREAD, row)]
            pitch, key = buffer[at(c.PITCH, row)], bits[at(c.KEY, row)]
            mirror = bits[at(c.MIRROR, row)]
            heading = direction_in_space(aim, side, yaw, pitch, spread, key, mirror)
            set_vec(buffer, c.HEADING, row, heading)
    for row in range(count if is_stored(context.pool, c.MIRROR) else 0):
        mirror = bits[at(c.MIRROR, row)]
        extra, own = vec_in(buffer, c.EXTRA_VELOCITY, row), vec_in(buffer, c.ACCELERATION, row)
        set_vec(buffer, c.EXTRA_VELOCITY, row, extra * signs_of(mirror))
        set_vec(buffer, c.ACCELERATION, row, mirrored_acceleration(own, mirror))
    for row in range(count):
        velocity = (
            vec_in(buffer, c.HEADING, row) * buffer[at(c.SPEED, row)]
            + vec_in(buffer, c.EXTRA_VELOCITY, row)
            + vec_in(buffer, c.PARENT_VELOCITY, row) * buffer[at(c.INHERIT, row)]
        )
        set_vec(buffer, c.VELOCITY, row, keep_finite(velocity))
    jitters = False
    for row in range(count):
        jitters |= buffer[at(c.JITTER, row)] > 0.0
    for row in range(count if jitters else 0):
        if buffer[at(c.JITTER, row)] > 0.0:
            key = bits[at(c.KEY, row)]
            reach = buffer[at(c.JITTER, row)] * random_radius(key, _JITTER + 2, dims)
            kick = random_direction(key, _JITTER, dims) * reach * signs_of(bits[at(c.MIRROR, row)])
            set_vec(buffer, c.VELOCITY, row, keep_finite(vec_in(buffer, c.VELOCITY, row) + kick))
    init_course(context, count)
    if is_stored(context.pool, c.SPOKE) or is_stored(context.pool, c.AXIS):
        _init_orbits(context, count)
    if is_stored(context.pool, c.HEADING):
        for row in range(count):
            launched = normalized(vec_in(buffer, c.HEADING, row), forward_axis(dims))
            set_vec(buffer, c.HEADING, row, normalized(vec_in(buffer, c.VELOCITY, row), launched))


@equation
def _init_orbits(context: SpawnContext, count: int) -> None:
    buffer, forward = context.buffer, forward_axis(context.pool[DIMS])
    for row in range(count):
        spoke = normalized(vec_in(buffer, c.HEADING, row), forward)
        set_vec(buffer, c.SPOKE, row, spoke)
        set_vec(buffer, c.AXIS, row, normalized(vec_in(buffer, c.AIM, row), forward))
        radius = buffer[at(c.FIRST_ORBIT_RADIUS, row)] if is_stored(context.pool, c.SPOKE) else 0.0
        for column in (c.POSITION, c.PREVIOUS):
            set_vec(buffer, column, row, keep_finite(vec_in(buffer, column, row) + spoke * radius))


@equation
def init_facing(context: SpawnContext, count: int, everywhere: bool) -> None:
    """Face along the velocity or, with none, along the launch.

    A launch `everywhere` has no direction to keep, so those rows stay unturned.
    """
    buffer = context.buffer
    for row in range(count if is_stored(context.pool, c.FACING) else 0):
        launch = vec_in(buffer, c.AIM if everywhere else c.HEADING, row)
        set_vec(buffer, c.FACING, row, direction_or(vec_in(buffer, c.VELOCITY, row), launch))


@equation
def direction_or(motion: Vec, fallback: Vec) -> Vec:
    """`motion` as it is, or `fallback` if it is too short to have a direction."""
    return motion if length(motion) > 1e-18 else fallback


@equation
def init_rotation(context: SpawnContext, effect: Record, count: int) -> None:
    """Turn an `end_rotation` into a spin, and add the launch direction if the effect is aligned."""
    buffer = context.buffer
    for row in range(count if effect.ends_rotation else 0):
        turn = buffer[at(c.END_ROTATION, row)] - buffer[at(c.ROTATION, row)]
        life = maximum(buffer[at(c.LIFE, row)], 1e-9)
        buffer[at(c.SPIN, row)] = clamp(turn / life, -1e18, 1e18)
        if is_stored(context.pool, c.LIFE_OFFSET):
            buffer[at(c.ROTATION, row)] += turn * buffer[at(c.LIFE_OFFSET, row)]
    for row in range(count if effect.aligned else 0):
        way = normalized(vec_in(buffer, c.VELOCITY, row), vec_in(buffer, c.HEADING, row))
        way *= signs_of(context.bits[at(c.MIRROR, row)])  # angles are stored unmirrored
        buffer[at(c.ROTATION, row)] += math.atan2(way.y, way.x) * DEGREES_PER_RADIAN


@equation
def ticks_of_life(phase: float, life: float, steps_a_second: float) -> float:
    """How many steps a particle is alive in, counting the one of its birth."""
    steps = phase + life * steps_a_second
    return clamp(ceiling(steps - steps * LIFE_PRECISION - SNAP), 1.0, 2.0**30)


@equation
def init_lifetime(context: SpawnContext, count: int, born: int, first_id: int, dt: float) -> None:
    """Set each row's id and its ticks of birth and death, and pack its colours.

    `born` is the tick of birth: the pool's present one for a burst, or else the one before.
    """
    pool, buffer, bits = context.pool, context.buffer, context.bits
    step = f32(dt) if born != pool[NOW] else 0.0
    per_second = 1.0 / dt
    for row in range(count if is_stored(pool, c.LIFE_OFFSET) else 0):
        buffer[at(c.LIFE, row)] *= 1.0 - buffer[at(c.LIFE_OFFSET, row)]
    for row in range(count):
        phase = buffer[at(c.PHASE, row)]
        ticks = ticks_of_life(phase, buffer[at(c.LIFE, row)], per_second)
        bits[at(c.EXPIRY, row)] = born + i32(ticks)
        buffer[at(c.DURATION, row)] = (1.0 - phase) * step
        bits[at(c.BORN, row)] = born
        bits[at(c.ID, row)], bits[at(c.ID + 1, row)] = first_id + row, (first_id + row) >> 32
    for column, first in ((c.COLOR, c.CHANNELS), (c.END_COLOR, c.END_CHANNELS)):
        if is_stored(pool, column):
            for row in range(count):
                rgb, alpha = vec_in(buffer, first, row), buffer[at(first + 3, row)]
                bits[at(column, row)] = pack_color(Color(rgb.x, rgb.y, rgb.z, alpha))
