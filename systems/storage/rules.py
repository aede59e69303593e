"""Turns an effect's attributes into rules, each of which gives one number to every new particle.

A rule fills one column of the spawn buffer, in which particles are made before they join the pool.
`apply_rule`, in `systems/emission/init_attributes.py`, runs it.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components import variation
from tuftfx.components.base.attributes import Attribute
from tuftfx.components.base.checks import MAX_MAGNITUDE, PLAIN_NUMBERS, in_3d
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.effect import ATTRIBUTES, Effect, attribute_values
from tuftfx.components.variation import Between, Driven, Vary, WeightedOptions
from tuftfx.systems.kernels.primitives import bits_from_float
from tuftfx.systems.math.random import salt
from tuftfx.systems.storage import columns as c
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
    "parent_color": (c.PARENT_CHANNELS, 4),
}
_CHANNELS = {"number": (None,), "vector": range(3), "color": range(4)}


class Sampler(NamedTuple):
    """How one number is found for each particle.

    Attributes:
        mode: CONSTANT is `low`, and UNIFORM lies from `low` to `high`. PICK takes a key at random.
            COPY takes the column `source` as it is; RAMP and IN_TURN look it up in the keys.
        keys: (time, value) pairs.
        independent: Whether each axis or channel has a random number of its own.
    """

    mode: int
    low: float = 0.0
    high: float = 0.0
    source: int = 0
    keys: Sequence[tuple[float, float]] = ()
    independent: bool = False


class RuleSet(NamedTuple):
    """The rules of an effect, or of one of its fields. It is cached, and must not be changed.

    Attributes:
        rows: The bytes of their RULE rows, which do not yet say where their keys are.
        keys: The keys of each that has any, by its index.
        columns: For each pool column that they fill: its bits if they never vary, or else None.
    """

    rows: bytes
    keys: Mapping[int, Sequence[tuple[float, float]]]
    columns: dict[int, int | None]


def rules_for(values: dict[str, Any], stamps: StampLayout, dims: int) -> RuleSet:
    """The rules of an effect, from its `attribute_values`."""
    return _effect_rules(tuple(values.values()), stamps, dims)


@functools.lru_cache(256)
def _effect_rules(in_order: tuple[Any, ...], stamps: StampLayout, dims: int) -> RuleSet:
    """Cached, for other worlds, and for effects that differ only in their image."""
    values = dict(zip(ATTRIBUTES, in_order, strict=True))
    rows, keys, columns = b"", {}, dict[int, int | None]()
    for name, field in ATTRIBUTES.items():
        seeded_by = field
        if values[name] is None and name == "end_rotation":
            continue  # nothing reads it
        if values[name] is None and field.end_of:
            seeded_by = ATTRIBUTES[field.end_of]  # the start's value and salt make it equal
        given = 0.0 if name == "pitch" and dims == 2 else values[seeded_by.name]
        part = _field_rules(field, seeded_by, *_at_birth(field, given), stamps, dims)
        for nth, each in part.keys.items():
            keys[len(rows) // RULE.itemsize + nth] = each
        rows += part.rows
        columns |= part.columns
    return RuleSet(rows, keys, columns)


@functools.lru_cache(512)
def _field_rules(
    field: Attribute, seeded_by: Attribute, value: Any, low: float, high: float,
    stamps: StampLayout, dims: int,
) -> RuleSet:  # fmt: skip
    """Cached, because most fields of a new effect have their default, or a value seen before."""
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
            keys[nth] = [(time + 0.0, number + 0.0) for time, number in sampler.keys]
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


def _at_birth(field: Attribute, value: Any) -> tuple[Any, float, float]:
    """What is drawn for a field's column, and the limits that it is clamped to."""
    if isinstance(value, Curve):
        return value.scale, 0, MAX_MAGNITUDE
    if field.integer:
        if not isinstance(value, tuple | Between | Vary):
            return value, field.min, MAX_MAGNITUDE
        low, high = variation.bounds(value)
        return (low, high + 1), field.min, max(high, field.min)  # its reader rounds it down
    if value is None:
        value = field.if_none
    elif isinstance(value, Gradient):
        value = value.tint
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
        if value.keys:
            keys = [(time, part(plain)) for time, plain in value.keys]
            return Sampler(IN_TURN if value.in_turn else RAMP, source=column, keys=keys)
        if (channel or 0) < width or (width == 1 and channel != 3):
            return Sampler(COPY, source=column + min(channel or 0, width - 1))
        return Sampler(CONSTANT, 255.0 if is_color and channel == 3 else 0.0)
    drawn = variation.distribution_of(value, part)
    if isinstance(drawn, WeightedOptions):
        starts = ((drawn.weights.cumsum() - drawn.weights) / drawn.weights.sum()).tolist()
        return Sampler(PICK, keys=list(zip(starts, drawn.options, strict=True)))
    mode = CONSTANT if drawn.low == drawn.high else UNIFORM
    return Sampler(mode, drawn.low, drawn.high, independent=drawn.is_centered or not is_color)


rules_for(attribute_values(Effect()), (), 2)  # so that no frame of a game pays for the defaults
