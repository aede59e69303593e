"""What a newborn gets from its effect: its numbers, its velocity and its span of life."""

import math

from tuftfx.systems.emission.spawn_buffer import SpawnContext, at, fill, set_vec, vec_in
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, bits_from_float, floor, maximum
from tuftfx.systems.kernels.types import Record, f32, i32
from tuftfx.systems.math.ramps import key_before, ramp_value
from tuftfx.systems.math.random import random, random_direction, random_radius, salt
from tuftfx.systems.math.vectors import (
    DEGREES,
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
from tuftfx.systems.storage.pool import DIMS, NOW, is_stored

_CONE, _JITTER = salt("cone"), salt("jitter direction")
LIFE_PRECISION = 2e-7  # life and phase are float32


@equation
def apply_rule(context: SpawnContext, rule: Record, count: int) -> None:
    spawn_buffer, bits, numbers = context.spawn_buffer, context.bits, context.numbers
    target, use, low, high = rule.target, rule.salt, rule.low, rule.high
    least, most = rule.least, rule.most
    if rule.mode == r.CONSTANT:
        fill(bits, target, 0, count, bits_from_float(clamp(low, least, most)))
    elif rule.mode == r.UNIFORM:
        for bed in range(count):
            value = lerp(low, high, random(bits[at(c.KEY, bed)], use))
            spawn_buffer[at(target, bed)] = clamp(value, least, most)
    else:
        for bed in range(count):
            value = spawn_buffer[at(rule.source, bed)]
            if rule.mode == r.PICK:
                share = random(bits[at(c.KEY, bed)], use)
                value = f32(numbers[key_before(numbers, rule.first_key, rule.keys, 2, share) + 1])
            elif rule.mode == r.RAMP:
                value = f32(ramp_value(numbers, rule.first_key, rule.keys, value))
            elif rule.mode == r.IN_TURN:
                value = f32(numbers[rule.first_key + 2 * (int(floor(value)) % rule.keys) + 1])
            spawn_buffer[at(target, bed)] = clamp(value, least, most)


@equation
def direction_in_plane(aim: Vec, side: Vec, yaw: float, spread: float, key: int) -> Vec:
    sin, cos = sin_cos(yaw + spread * (2.0 * random(key, _CONE) - 1.0))
    return aim * cos + side * sin


@equation
def direction_in_space(
    aim: Vec, side: Vec, yaw: float, pitch: float, spread: float, key: int
) -> Vec:
    """Turn by yaw and pitch, then pick evenly from the cone of `spread` about the result."""
    up = cross(aim, side) / maximum(length(aim), 1e-18)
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
def launch(context: SpawnContext, count: int) -> None:
    spawn_buffer, bits, dims = context.spawn_buffer, context.bits, context.pool[DIMS]
    if dims == 2:
        for bed in range(count):
            aim, side = vec_in(spawn_buffer, r.AIM, bed), vec_in(spawn_buffer, r.SIDE, bed)
            yaw, spread = spawn_buffer[at(r.YAW, bed)], spawn_buffer[at(r.SPREAD, bed)]
            heading = direction_in_plane(aim, side, yaw, spread, bits[at(c.KEY, bed)])
            set_vec(spawn_buffer, c.HEADING, bed, heading)
    else:
        for bed in range(count):
            aim, side = vec_in(spawn_buffer, r.AIM, bed), vec_in(spawn_buffer, r.SIDE, bed)
            yaw, spread = spawn_buffer[at(r.YAW, bed)], spawn_buffer[at(r.SPREAD, bed)]
            pitch, key = spawn_buffer[at(r.PITCH, bed)], bits[at(c.KEY, bed)]
            set_vec(
                spawn_buffer, c.HEADING, bed, direction_in_space(aim, side, yaw, pitch, spread, key)
            )
    for bed in range(count):
        velocity = (
            vec_in(spawn_buffer, c.HEADING, bed) * spawn_buffer[at(r.SPEED, bed)]
            + vec_in(spawn_buffer, r.EXTRA_VELOCITY, bed)
            + vec_in(spawn_buffer, r.CARRIER_VELOCITY, bed) * spawn_buffer[at(r.INHERIT, bed)]
        )
        set_vec(spawn_buffer, c.VELOCITY, bed, keep_finite(velocity))
    jitters = False
    for bed in range(count):
        jitters |= spawn_buffer[at(r.JITTER, bed)] > 0.0
    for bed in range(count if jitters else 0):
        if spawn_buffer[at(r.JITTER, bed)] > 0.0:
            key = bits[at(c.KEY, bed)]
            reach = spawn_buffer[at(r.JITTER, bed)] * random_radius(key, _JITTER + 2, dims)
            kick = random_direction(key, _JITTER, dims) * reach
            set_vec(
                spawn_buffer,
                c.VELOCITY,
                bed,
                keep_finite(vec_in(spawn_buffer, c.VELOCITY, bed) + kick),
            )
    if is_stored(context.pool, c.SPOKE) or is_stored(context.pool, c.AXIS):
        _start_orbits(context, count)
    if is_stored(context.pool, c.HEADING):
        for bed in range(count):
            launched = normalized(vec_in(spawn_buffer, c.HEADING, bed), forward_axis(dims))
            set_vec(
                spawn_buffer,
                c.HEADING,
                bed,
                normalized(vec_in(spawn_buffer, c.VELOCITY, bed), launched),
            )


@equation
def _start_orbits(context: SpawnContext, count: int) -> None:
    spawn_buffer, forward = context.spawn_buffer, forward_axis(context.pool[DIMS])
    for bed in range(count):
        spoke = normalized(vec_in(spawn_buffer, c.HEADING, bed), forward)
        set_vec(spawn_buffer, c.SPOKE, bed, spoke)
        set_vec(spawn_buffer, c.AXIS, bed, normalized(vec_in(spawn_buffer, r.AIM, bed), forward))
        radius = spawn_buffer[at(c.ORBIT_RADIUS, bed)] if is_stored(context.pool, c.SPOKE) else 0.0
        for column in (c.POSITION, c.PREVIOUS):
            set_vec(
                spawn_buffer,
                column,
                bed,
                keep_finite(vec_in(spawn_buffer, column, bed) + spoke * radius),
            )


@equation
def start_turning(context: SpawnContext, effect: Record, count: int) -> None:
    spawn_buffer = context.spawn_buffer
    for bed in range(count if effect.ends_rotation else 0):
        turn = spawn_buffer[at(r.END_ROTATION, bed)] - spawn_buffer[at(c.ROTATION, bed)]
        life = maximum(spawn_buffer[at(c.LIFE, bed)], 1e-9)
        spawn_buffer[at(c.SPIN, bed)] = clamp(turn / life, -1e18, 1e18)
    for bed in range(count if effect.aligned else 0):
        way = normalized(
            vec_in(spawn_buffer, c.VELOCITY, bed), vec_in(spawn_buffer, c.HEADING, bed)
        )
        spawn_buffer[at(c.ROTATION, bed)] += math.atan2(way.y, way.x) * DEGREES


@equation
def ticks_of_life(phase: float, life: float, steps_a_second: float) -> float:
    steps = phase + life * steps_a_second
    return clamp(ceiling(steps - steps * LIFE_PRECISION - SNAP), 1.0, 2.0**30)


@equation
def start_lives(context: SpawnContext, count: int, born: int, first_id: int, dt: float) -> None:
    """`born` is the tick of birth: the pool's present one for a burst, else the one before."""
    pool, spawn_buffer, bits = context.pool, context.spawn_buffer, context.bits
    step = f32(dt) if born != pool[NOW] else 0.0
    per_second = 1.0 / dt
    for bed in range(count):
        phase = spawn_buffer[at(c.PHASE, bed)]
        ticks = ticks_of_life(phase, spawn_buffer[at(c.LIFE, bed)], per_second)
        bits[at(c.EXPIRY, bed)] = born + i32(ticks)
        spawn_buffer[at(c.DURATION, bed)] = (1.0 - phase) * step
        bits[at(c.BORN, bed)] = born
        bits[at(c.ID, bed)], bits[at(c.ID + 1, bed)] = first_id + bed, (first_id + bed) >> 32
    for column, first in ((c.COLOR, r.CHANNELS), (c.END_COLOR, r.END_CHANNELS)):
        if is_stored(pool, column):
            for bed in range(count):
                rgb, alpha = vec_in(spawn_buffer, first, bed), spawn_buffer[at(first + 3, bed)]
                bits[at(column, bed)] = pack_color(Color(rgb.x, rgb.y, rgb.z, alpha))
