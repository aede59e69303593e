"""Gives new particles what their curves of motion start from, and the heading that those keep."""

from tuftfx.systems.emission.spawn_buffer import SpawnContext, at, fill, set_vec, vec_in
from tuftfx.systems.interactors.curved_forces import AREA, DRAG, WEIGHT
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Record, f32
from tuftfx.systems.math.vectors import clamp, cross, dot, length, lerp, normalized
from tuftfx.systems.motion.offsets import ORBIT_RADIUS
from tuftfx.systems.motion.speed_curves import SPEED
from tuftfx.systems.motion.steering import YAW
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curve_keys import Keys
from tuftfx.systems.storage.curves import CurvedField, curve_value
from tuftfx.systems.storage.mirrors import handedness_of, signs_of
from tuftfx.systems.storage.pool import get, is_stored
from tuftfx.systems.storage.rotation import ROTATION, SPIN

_READ_AS_NUMBERS = (
    (SPEED, c.SPEED),
    (YAW, c.YAW),
    (WEIGHT, c.WEIGHT),
    (AREA, c.AREA),
    (DRAG, c.DRAG),
)
"""The fields whose own column holds their value, with that column."""


@equation
def _drawn(context: SpawnContext, column: int, row: int) -> float:
    """A newborn's value in a column. No rule has filled one that the pool does not store."""
    stored = is_stored(context.pool, column)
    return context.buffer[at(column, row)] if stored else get(context.pool, column, 0)


@routine
def _at_birth(
    context: SpawnContext, keys: Keys, curve: Record, field: CurvedField, row: int
) -> float:
    """What multiplies a newborn's `scale`."""
    key, fraction = context.bits[at(c.KEY, row)], _drawn(context, c.LIFE_OFFSET, row)
    return curve_value(keys, curve, field, key, fraction, 0.0)


@equation
def _move_scales(
    context: SpawnContext, drawn: int, scales: int, has_curve: bool, count: int
) -> None:
    buffer = context.buffer
    for row in range(count if is_stored(context.pool, scales) else 0):
        buffer[at(scales, row)] = buffer[at(drawn, row)] if has_curve else 0.0


@equation
def init_curves(context: SpawnContext, keys: Keys, effect: Record, count: int) -> None:
    """Move each curve's `scale` to its own column, and find the values at birth."""
    buffer = context.buffer
    for field, drawn in _READ_AS_NUMBERS:
        curve = effect.curves[field.curve]
        _move_scales(context, drawn, field.column, curve.by_life.count > 0, count)
        differs, factor = curve.pick.count > 0 or is_stored(context.pool, c.LIFE_OFFSET), 0.0
        for row in range(count if curve.by_life.count else 0):
            if differs or row == 0:
                factor = _at_birth(context, keys, curve, field, row)
            value = buffer[at(drawn, row)] * factor
            buffer[at(drawn, row)] = clamp(value, f32(field.min), f32(field.max))

    spin, turns = effect.curves[SPIN.curve], effect.curves[ROTATION.curve].by_life.count > 0
    spins, by_speed = spin.by_life.count > 0, spin.by_speed.count > 0
    _move_scales(context, c.ROTATION, c.ROTATION_SCALE, turns, count)
    _move_scales(context, c.SPIN, c.SPIN_SCALE, spins and not by_speed, count)
    _move_scales(context, c.SPIN, c.SPIN_BY_SPEED, by_speed, count)
    fill(context.bits, c.ROTATION, 0, count if turns else 0, 0)
    fill(context.bits, c.SPIN, 0, count if spins else 0, 0)

    curve = effect.curves[ORBIT_RADIUS.curve]
    for row in range(count if is_stored(context.pool, c.SPOKE) else 0):
        radius, end = buffer[at(c.ORBIT_RADIUS, row)], _drawn(context, c.END_ORBIT_RADIUS, row)
        if curve.by_life.count:
            radius *= _at_birth(context, keys, curve, ORBIT_RADIUS, row)
        else:
            radius = lerp(radius, end, _drawn(context, c.LIFE_OFFSET, row))
        buffer[at(c.FIRST_ORBIT_RADIUS, row)] = radius


@equation
def init_course(context: SpawnContext, count: int) -> None:
    """Keep each direction of launch, which is in HEADING, and in 3D choose the axis of `turn`."""
    buffer = context.buffer
    for row in range(count if is_stored(context.pool, c.COURSE) else 0):
        has_curve = _drawn(context, c.SPEED_SCALE, row) != 0.0
        buffer[at(c.CURVE_SPEED, row)] = buffer[at(c.SPEED, row)] if has_curve else 0.0
        set_vec(buffer, c.COURSE, row, vec_in(buffer, c.HEADING, row))
    for row in range(count if is_stored(context.pool, c.TURN_AXIS) else 0):
        signs, launch = signs_of(context.bits[at(c.MIRROR, row)]), vec_in(buffer, c.HEADING, row)
        way = normalized(vec_in(buffer, c.VELOCITY, row), normalized(launch, launch))
        z = Vec(0.0, 0.0, signs.z)
        across = z - way * dot(way, z)
        axis = normalized(across, z) if length(across) > 1e-4 else Vec(-signs.x, 0.0, 0.0)
        if _drawn(context, c.YAW_SCALE, row) != 0.0:  # it goes on turning as its launch was turned
            up = cross(vec_in(buffer, c.AIM, row), vec_in(buffer, c.SIDE, row))
            axis = normalized(up, axis) * handedness_of(context.bits[at(c.MIRROR, row)])
        set_vec(buffer, c.TURN_AXIS, row, axis)
