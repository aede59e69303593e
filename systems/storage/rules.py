"""Turns an effect's attributes into rules, each of which gives one number to every new particle.

A rule fills one column of the spawn buffer, in which particles are made before they join the pool.
`apply_rule`, in `systems/emission/init_attributes.py`, runs it.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, cast

import numpy as np

from tuftfx.components import variation
from tuftfx.components.base.attributes import Attribute, speed_driver
from tuftfx.components.base.checks import MAX_MAGNITUDE, PLAIN_NUMBERS, in_3d
from tuftfx.components.base.data import Value
from tuftfx.components.base.easing import KeyRows, linear_keys
from tuftfx.components.curves import curves_in, shared_multiplier
from tuftfx.components.effect import ATTRIBUTES, Effect, attribute_values
from tuftfx.components.variation import Between, Driven, UniformRange, Vary, WeightedOptions
from tuftfx.systems.kernels.primitives import bits_from_float
from tuftfx.systems.math.random import salt
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curve_keys import FieldKeys, field_keys
from tuftfx.systems.storage.heap import record_type
from tuftfx.systems.storage.pool import wrap_int32

CONSTANT, UNIFORM, PICK, COPY, RAMP, IN_TURN = range(6)

RULE = record_type(
    target="i4", needs="i4", salt="i4", min="f4", max="f4",
    mode="i4", low="f4", high="f4", source="i4", first_key="i4", keys="i4",
)  # fmt: skip
"""Fills the spawn buffer's column `target`, if the pool stores the column `needs`.

From `mode` on it is a `Sampler`, whose keys are in `EffectTable.numbers`."""

StampLayout = tuple[tuple[str, int], ...]
"""The name and the width of each stamp, in column order."""

_SourceColumns = dict[str, tuple[int, int]]
_BUILT_IN_SOURCES = {
    "burst_position": (c.BURST_POSITION, 1),
    "burst_amount": (c.BURST_AMOUNT, 1),
    "shot": (c.SHOT, 1),
    "time": (c.EMITTER_TIME, 1),
    "parent_color": (c.PARENT_CHANNELS, 4),
}
_DEFAULTS = attribute_values(Effect())
_END_OF = {field.end_of: name for name, field in ATTRIBUTES.items() if field.end_of}
_CHANNELS = {"number": (None,), "vector": range(3), "color": range(4)}


class Sampler(NamedTuple):
    """How one number is found for each particle.

    Attributes:
        mode: CONSTANT is `low`, and UNIFORM lies from `low` to `high`. PICK takes a key at random.
            COPY takes the column `source` as it is; RAMP and IN_TURN look it up in the keys.
        keys: (time, value) pairs or, for a RAMP, (time, low, high).
        independent: Whether each axis or channel has a random number of its own.
    """

    mode: int
    low: float = 0.0
    high: float = 0.0
    source: int = 0
    keys: KeyRows = ()
    independent: bool = False


class RuleSet(NamedTuple):
    """The rules of an effect, or of one of its fields. It is cached, and must not be changed.

    Attributes:
        rows: The bytes of their RULE rows, which do not yet say where their keys are.
        keys: The keys of each that has any, by its index.
        columns: For each pool column that they fill: its bits if they never vary, or else None.
        curves: The keys of each field that changes over life or with speed, by name.
    """

    rows: bytes
    keys: Mapping[int, KeyRows]
    columns: dict[int, int | None]
    curves: Mapping[str, FieldKeys] = MappingProxyType({})


def rules_for(values: dict[str, Any], stamps: StampLayout, dims: int) -> RuleSet:
    """The rules of an effect, from its `attribute_values`."""
    return _effect_rules(tuple(values.values()), stamps, dims)


@functools.lru_cache(256)
def _effect_rules(in_order: tuple[Any, ...], stamps: StampLayout, dims: int) -> RuleSet:
    """Cached, for other worlds, and for effects that differ only in their image."""
    values = dict(zip(ATTRIBUTES, in_order, strict=True))
    defaults, default_columns = _default_rules(dims)
    parts, columns = defaults.copy(), default_columns.copy()
    given = list(itertools.compress(ATTRIBUTES, map(operator.ne, in_order, _DEFAULTS.values())))
    curves: dict[str, FieldKeys] = {}
    for name in given + [_END_OF[start] for start in given if start in _END_OF]:
        part = parts[name] = _rules_of(name, values, stamps, dims)
        columns |= part.columns
        curves |= part.curves
    if any(each.picks for each in curves.values()):
        columns[c.KEY] = None
    rows, keys = b"", dict[int, KeyRows]()
    for part in parts.values():
        if part.keys:
            keys |= {len(rows) // RULE.itemsize + nth: each for nth, each in part.keys.items()}
        rows += part.rows
    return RuleSet(rows, keys, columns, curves)


@functools.cache
def _default_rules(dims: int) -> tuple[dict[str, RuleSet], dict[int, int | None]]:
    """Each field's rules and all of their columns, so that an effect pays only for what it sets."""
    parts = {name: _rules_of(name, _DEFAULTS, (), dims) for name in ATTRIBUTES}
    return parts, {at: bits for part in parts.values() for at, bits in part.columns.items()}


def _rules_of(name: str, values: dict[str, Any], stamps: StampLayout, dims: int) -> RuleSet:
    """The rules of one of an effect's fields."""
    field = seeded_by = ATTRIBUTES[name]
    if values[name] is None and name == "end_rotation":
        return RuleSet(b"", {}, {})  # nothing reads it
    if values[name] is None and field.end_of:
        seeded_by = ATTRIBUTES[field.end_of]  # the start's value and salt make it equal
    given = 0.0 if name == "pitch" and dims == 2 else values[seeded_by.name]
    curved = _over_life(seeded_by, given, stamps) if isinstance(given, Value) else None
    if not curved:
        return _field_rules(field, seeded_by, *_at_birth(field, given), stamps, dims)
    # A scale has only the sign of its field's limits.
    low, high = (0, 255) if field.kind == "color" else (-MAX_MAGNITUDE, MAX_MAGNITUDE)
    rules = _field_rules(
        field, seeded_by, curved[0], low if field.min < 0 else 0, high, stamps, dims
    )
    return RuleSet(rules.rows, rules.keys, rules.columns, {seeded_by.name: curved[1]})


@functools.lru_cache(512)
def _field_rules(
    field: Attribute, seeded_by: Attribute, value: Any, low: float, high: float,
    stamps: StampLayout, dims: int,
) -> RuleSet:  # fmt: skip
    """Cached, because most fields of a new effect have a value that was seen before."""
    column, first_salt = c.column_of(field.column), salt(seeded_by.salt or seeded_by.name)
    first = c.column_of(f"{field.column}_channels") if field.kind == "color" else column
    rows, keys, constants = [], {}, list[float | None]()
    for nth, channel in enumerate(_CHANNELS[field.kind]):
        is_unused_axis = field.kind == "vector" and nth >= dims
        sampler = _sampler(0.0 if is_unused_axis else value, channel, field, stamps)
        needs = column if field.kind == "color" else first + nth
        needs = needs if needs < c.COUNT else c.LIFE  # which is always stored
        own_salt = first_salt + nth * sampler.independent
        # Adding zero makes -0.0 into 0.0, which the cache could not tell it from.
        ends = sampler.low + 0.0, sampler.high + 0.0
        rule = first + nth, needs, own_salt, low, high + 0.0, sampler.mode, *ends, sampler.source
        rows.append((*rule, 0, 0))
        constants.append(min(max(ends[0], low), high + 0.0) if sampler.mode == CONSTANT else None)
        if sampler.keys:
            keys[nth] = tuple(tuple(number + 0.0 for number in key) for key in sampler.keys)
    return RuleSet(np.array(rows, RULE).tobytes(), keys, _single_values(field, column, constants))


def _single_values(
    field: Attribute, column: int, constants: list[float | None]
) -> dict[int, int | None]:
    """The `columns` of a field, from each of its axes or channels, or None for one that varies."""
    if field.kind == "color":
        packed = sum(int((v or 0) + 0.5) << 8 * i for i, v in enumerate(constants))
        return {column: None if None in constants else wrap_int32(packed)}
    in_pool = enumerate(constants if column < c.COUNT else (), column)
    return {at: None if v is None else bits_from_float(v) for at, v in in_pool}


def stamp_columns(stamps: StampLayout) -> _SourceColumns:
    """The first column and the width of each stamp, by name."""
    starts = np.cumsum([c.STAMPS, *(width for _, width in stamps)])
    return {name: (int(starts[i]), width) for i, (name, width) in enumerate(stamps)}


@functools.lru_cache(256)
def _over_life(field: Attribute, value: Any, stamps: StampLayout) -> tuple[Any, FieldKeys] | None:
    """For a value that changes over life or with speed: what is drawn at birth, and its keys."""
    by_speed = None if "speed" in dict(stamps) else speed_driver(value)
    has_curves, is_color = bool(curves_in(value)), field.kind == "color"
    if not has_curves and not by_speed:
        return None
    one = (255, 255, 255, 255) if is_color else 1.0
    drawn = None if by_speed else shared_multiplier(value)
    keys = field_keys(value if has_curves else one, by_speed, is_color)
    return one if drawn is None else drawn, keys


def _at_birth(field: Attribute, value: Any) -> tuple[Any, float, float]:
    """What is drawn for a field's column, and the limits that it is clamped to."""
    if field.integer:
        if not isinstance(value, tuple | Between | Vary):
            return value, field.min, MAX_MAGNITUDE
        low, high = variation.bounds(value)
        return (low, high + 1), field.min, max(high, field.min)  # its reader rounds it down
    if value is None:
        value = field.if_none
    elif field.plus_or_minus and value and type(value) is float:
        value = Vary(0.0, value)
    return value, field.min, field.max


def _sampler(value: Any, channel: int | None, field: Attribute, stamps: StampLayout) -> Sampler:
    """The sampler of a number, or of one axis or channel of a vector or a colour."""
    if type(value) in PLAIN_NUMBERS:
        return Sampler(CONSTANT, value)
    is_color = field.kind == "color"

    def part(plain: Any) -> float:
        if channel is None or not isinstance(plain, tuple):
            return float(plain)
        return float(plain[channel] if is_color else in_3d(plain)[channel])

    if isinstance(value, Driven):
        column, width = (_BUILT_IN_SOURCES | stamp_columns(stamps))[value.source]
        if value.in_turn:
            return Sampler(IN_TURN, source=column, keys=tuple((t, part(v)) for t, v in value.keys))
        if value.keys:
            return _ramp_sampler(value, column, part, field.kind)
        if (channel or 0) < width or (width == 1 and channel != 3):
            return Sampler(COPY, source=column + min(channel or 0, width - 1))
        return Sampler(CONSTANT, 255.0 if is_color and channel == 3 else 0.0)
    drawn = variation.distribution_of(value, part)
    if isinstance(drawn, WeightedOptions):
        starts = variation.option_starts(drawn.weights, len(drawn.options))
        return Sampler(PICK, keys=tuple(zip(starts, drawn.options, strict=True)))
    mode = CONSTANT if drawn.low == drawn.high else UNIFORM
    return Sampler(mode, drawn.low, drawn.high, independent=drawn.is_centered or not is_color)


def _ramp_sampler(value: Driven, column: int, part: Callable[[Any], float], kind: str) -> Sampler:
    """The sampler of an `fx.driven` that blends its keys, each of which can be a range."""
    ranges = [cast(UniformRange, variation.distribution_of(v, part)) for _, v in value.keys]
    rows = tuple((t, each.low, each.high) for (t, _), each in zip(value.keys, ranges, strict=True))
    independent = kind != "color" or any(each.is_centered for each in ranges)
    return Sampler(RAMP, source=column, keys=linear_keys(rows, value.ease), independent=independent)


rules_for(_DEFAULTS, (), 2)  # so that no frame of a game pays for the defaults
