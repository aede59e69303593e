"""An effect as a list of rules, each of which gives one number to every newborn.

Births are made in the *nursery*: a few hundred rows that have every column of the pool, and
more that only a birth needs. A rule fills one of its columns, in a loop that vectorises.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components.base.checks import MAX_MAGNITUDE, in_3d
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.effect import Effect
from tuftfx.components.looks import Object, OrientedSprite, Sprite
from tuftfx.components.variation import Between, Choice, Driven, Vary, bounds
from tuftfx.systems.kernels.primitives import bits_from_float
from tuftfx.systems.math.random import salt
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.heap import record_type
from tuftfx.systems.storage.pool import wrapped

SPEED, SPREAD, YAW, PITCH, JITTER, INHERIT = range(c.COUNT, c.COUNT + 6)
EXTRA_VELOCITY, AIM, SIDE, CARRIER_VELOCITY = range(INHERIT + 1, INHERIT + 13, 3)
CHANNELS, END_CHANNELS, PARENT_CHANNELS = range(CARRIER_VELOCITY + 3, CARRIER_VELOCITY + 15, 4)
END_ROTATION = PARENT_CHANNELS + 4
SPAWN_BUFFER_COLUMNS = END_ROTATION + 1

CONSTANT, UNIFORM, PICK, COPY, RAMP, IN_TURN = range(6)

RULE = record_type(
    mode="i4", target="i4", needs="i4", source="i4", salt="i4", first_key="i4", keys="i4",
    low="f4", high="f4", least="f4", most="f4",
)  # fmt: skip

StampLayout = tuple[tuple[str, int], ...]
"""The name and the width of each stamp, in column order."""


class Distribution(NamedTuple):
    """How one number is found. `keys` are (time, value) pairs."""

    mode: int
    low: float = 0.0
    high: float = 0.0
    source: int = 0
    keys: Sequence[tuple[float, float]] = ()
    independent: bool = False


class Rule(NamedTuple):
    """Fill nursery column `target`, unless pool column `needs` is not stored."""

    target: int
    needs: int
    salt: int
    least: float
    most: float
    draw: Distribution


class _Field(NamedTuple):
    name: str
    target: int
    least: float = -MAX_MAGNITUDE
    most: float = MAX_MAGNITUDE


_NUMBERS = (
    _Field("life", c.LIFE, 0),
    _Field("speed", SPEED),
    _Field("spread", SPREAD, 0, 180),
    _Field("jitter", JITTER, 0),
    _Field("inherit", INHERIT),
    _Field("rotation", c.ROTATION),
    _Field("spin", c.SPIN),
    _Field("weight", c.WEIGHT),
    _Field("area", c.AREA, 0),
    _Field("bounce", c.BOUNCE, 0),
    _Field("drag", c.DRAG, 0),
    _Field("radial_acceleration", c.RADIAL),
    _Field("tangential_acceleration", c.TANGENTIAL),
    _Field("orbit_radius", c.ORBIT_RADIUS),
    _Field("orbit_speed", c.ORBIT_SPEED),
)
_VECTORS = (_Field("velocity", EXTRA_VELOCITY), _Field("acceleration", c.ACCELERATION))


def rules_for(effect: Effect, stamps: StampLayout, dims: int) -> list[Rule]:
    sources = _sources(stamps)
    rules = [
        _rule(field, _draw(value, None, sources)) for field, value in _number_fields(effect, dims)
    ]
    for field in _VECTORS:
        value = getattr(effect, field.name) or (0.0, 0.0)
        draws = [
            _draw(value, axis, sources) if axis < dims else Distribution(CONSTANT)
            for axis in range(3)
        ]
        rules += [_rule(field, draw, axis) for axis, draw in enumerate(draws)]
    start = effect.color.tint if isinstance(effect.color, Gradient) else effect.color
    end = ("color", start) if effect.end_color is None else ("end_color", effect.end_color)
    for name, value, target, column in (
        ("color", start, CHANNELS, c.COLOR),
        (*end, END_CHANNELS, c.END_COLOR),
    ):
        for channel in range(4):
            draw = _draw(value, channel, sources, is_color=True)
            rules.append(_rule(_Field(name, target, 0, 255), draw, channel, needs=column))
    return rules


def single_values(rules: list[Rule]) -> dict[int, int | None]:
    """For each pool column that the rules fill, its bits if they never vary."""
    constants = {
        rule.target: min(max(rule.draw.low, rule.least), rule.most)
        for rule in rules
        if rule.draw.mode == CONSTANT
    }
    values = {
        rule.target: bits_from_float(constants[rule.target]) if rule.target in constants else None
        for rule in rules
        if rule.target < c.COUNT
    }
    for column, first in ((c.COLOR, CHANNELS), (c.END_COLOR, END_CHANNELS)):
        channels = [constants.get(first + channel) for channel in range(4)]
        packed = sum(int((v or 0) + 0.5) << 8 * i for i, v in enumerate(channels))
        values[column] = None if None in channels else wrapped(packed)
    return values


def _number_fields(effect: Effect, dims: int) -> Iterator[tuple[_Field, Any]]:
    yield from ((field, getattr(effect, field.name)) for field in _NUMBERS)
    for name, target in (("yaw", YAW), ("pitch", PITCH)):
        angle = 0.0 if dims == 2 and target == PITCH else getattr(effect, name)
        yield _Field(name, target), Vary(0.0, angle) if angle and type(angle) is float else angle

    # An end that is not given repeats the start's rule with the start's salt, and so equals it.
    size = effect.size.scale if isinstance(effect.size, Curve) else effect.size
    yield _Field("size", c.SIZE, 0), size
    if effect.end_size is None:
        yield _Field("size", c.END_SIZE, 0), size
    else:
        yield _Field("end_size", c.END_SIZE, 0), effect.end_size
    end = "orbit_radius" if effect.end_orbit_radius is None else "end_orbit_radius"
    yield _Field(end, c.END_ORBIT_RADIUS), getattr(effect, end)
    if effect.end_rotation is not None:
        yield _Field("end_rotation", END_ROTATION), effect.end_rotation

    look = effect.look
    frame: Any = look.start_frame if isinstance(look, Sprite) else 0.0
    if isinstance(look, Object):
        frame = (0.0, len(look.members) - 1.0)
    if isinstance(frame, tuple | Between | Vary):
        low, high = bounds(frame)
        yield _Field("frame", c.FRAME, 0, max(high, 0)), (low, high + 1)  # drawing rounds it down
    else:
        yield _Field("frame", c.FRAME, 0), frame
    yield (
        _Field("frame_time", c.FRAME_TIME, 0),
        look.frame_time if isinstance(look, Sprite) else 0.0,
    )
    yield _Field("stretch", c.STRETCH, 0), look.stretch if isinstance(look, OrientedSprite) else 1.0


def _sources(stamps: StampLayout) -> dict[str, tuple[int, int]]:
    """The first nursery column and the width of everything that can drive a value."""
    sources = {
        "burst_position": (c.BURST_POSITION, 1),
        "burst_amount": (c.BURST_AMOUNT, 1),
        "shot": (c.SHOT, 1),
        "parent_color": (PARENT_CHANNELS, 4),
    }
    return sources | stamp_columns(stamps)


def stamp_columns(stamps: StampLayout) -> dict[str, tuple[int, int]]:
    starts = np.cumsum([c.STAMPS, *(width for _, width in stamps)])
    return {name: (int(starts[i]), width) for i, (name, width) in enumerate(stamps)}


def _rule(field: _Field, draw: Distribution, channel: int = 0, needs: int = c.LIFE) -> Rule:
    target = field.target + channel
    needs = target if target < c.COUNT else needs
    use = salt(field.name) + channel * draw.independent
    return Rule(target, needs, use, field.least, field.most, draw)


def _draw(
    value: Any, channel: int | None, sources: dict[str, tuple[int, int]], *, is_color: bool = False
) -> Distribution:
    def part(plain: Any) -> float:
        if channel is None or not isinstance(plain, tuple):
            return float(plain)
        return float(plain[channel] if is_color else in_3d(plain)[channel])

    match value:
        case Between():
            return _uniform(part(value.low), part(value.high), independent=not is_color)
        case Vary():
            mean, variance = part(value.mean), part(value.variance)
            return _uniform(mean - variance, mean + variance, independent=True)
        case Choice():
            weights = np.array(value.weights or [1.0] * len(value.options))
            starts = (np.cumsum(weights) - weights) / weights.sum()
            return Distribution(PICK, keys=list(zip(starts, map(part, value.options), strict=True)))
        case Driven():
            column, width = sources[value.source]
            if value.keys:
                keys = [(time, part(plain)) for time, plain in value.keys]
                return Distribution(IN_TURN if value.in_turn else RAMP, source=column, keys=keys)
            if (channel or 0) < width or (width == 1 and channel != 3):
                return Distribution(COPY, source=column + min(channel or 0, width - 1))
            return Distribution(CONSTANT, 255.0 if is_color and channel == 3 else 0.0)
        case tuple() if channel is None:
            return _uniform(*value)
    return Distribution(CONSTANT, part(value))


def _uniform(low: float, high: float, *, independent: bool = False) -> Distribution:
    return Distribution(CONSTANT if low == high else UNIFORM, low, high, independent=independent)
