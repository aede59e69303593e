"""Turns an effect's attributes into rules, each of which gives one number to every new particle.

A rule fills one column of the spawn buffer, in which particles are made before they join the pool.
`apply_rule`, in `systems/emission/init_attributes.py`, runs it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components import variation
from tuftfx.components.base.attributes import Attribute
from tuftfx.components.base.checks import MAX_MAGNITUDE, in_3d
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.effect import ATTRIBUTES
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
"""A `Rule` and then its `Sampler`, as kernels read them. The keys are in `EffectTable.numbers`."""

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


class Rule(NamedTuple):
    """Fills the spawn buffer's column `target`, if the pool stores the column `needs`."""

    target: int
    needs: int
    salt: int
    min: float
    max: float
    sampler: Sampler


def rules_for(values: dict[str, Any], stamps: StampLayout, dims: int) -> list[Rule]:
    """The rules of an effect, from its `attribute_values`."""
    sources, rules = _BUILT_IN_SOURCES | stamp_columns(stamps), []
    for name, field in ATTRIBUTES.items():
        seeded_by = field
        if values[name] is None and name == "end_rotation":
            continue  # nothing reads it
        if values[name] is None and field.end_of:
            seeded_by = ATTRIBUTES[field.end_of]  # the start's value and salt make it equal
        given = 0.0 if name == "pitch" and dims == 2 else values[seeded_by.name]
        value, low, high = _at_birth(field, given)
        column, first_salt = c.column_of(field.column), salt(seeded_by.salt or seeded_by.name)
        first = c.column_of(f"{field.column}_channels") if field.kind == "color" else column
        for nth, channel in enumerate(_CHANNELS[field.kind]):
            is_unused_axis = field.kind == "vector" and nth >= dims
            sampler = _sampler(0.0 if is_unused_axis else value, channel, field, sources)
            needs = column if field.kind == "color" else first + nth
            needs = needs if needs < c.COUNT else c.LIFE  # which is always stored
            own_salt = first_salt + nth * sampler.independent
            rules.append(Rule(first + nth, needs, own_salt, low, high, sampler))
    return rules


def single_values(rules: list[Rule]) -> dict[int, int | None]:
    """For each pool column that the rules fill: its bits if they never vary, or else None."""
    constants = {
        rule.target: min(max(rule.sampler.low, rule.min), rule.max)
        for rule in rules
        if rule.sampler.mode == CONSTANT
    }
    targets = [rule.target for rule in rules if rule.target < c.COUNT]
    values = {at: bits_from_float(constants[at]) if at in constants else None for at in targets}
    for column, first in ((c.COLOR, c.CHANNELS), (c.END_COLOR, c.END_CHANNELS)):
        channels = [constants.get(first + channel) for channel in range(4)]
        packed = sum(int((v or 0) + 0.5) << 8 * i for i, v in enumerate(channels))
        values[column] = None if None in channels else wrap_int32(packed)
    return values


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


def _sampler(value: Any, channel: int | None, field: Attribute, sources: _SourceColumns) -> Sampler:
    """The sampler of a number, or of one axis or channel of a vector or a colour."""
    if type(value) is float:
        return Sampler(CONSTANT, value)
    is_color = field.kind == "color"

    def part(plain: Any) -> float:
        if channel is None or not isinstance(plain, tuple):
            return float(plain)
        return float(plain[channel] if is_color else in_3d(plain)[channel])

    if isinstance(value, Driven):
        column, width = sources[value.source]
        if value.keys:
            keys = [(time, part(plain)) for time, plain in value.keys]
            return Sampler(IN_TURN if value.in_turn else RAMP, source=column, keys=keys)
        if (channel or 0) < width or (width == 1 and channel != 3):
            return Sampler(COPY, source=column + min(channel or 0, width - 1))
        return Sampler(CONSTANT, 255.0 if is_color and channel == 3 else 0.0)
    drawn = variation.distribution_of(value, part)
    if isinstance(drawn, WeightedOptions):
        starts = (np.cumsum(drawn.weights) - drawn.weights) / drawn.weights.sum()
        return Sampler(PICK, keys=list(zip(starts, drawn.options, strict=True)))
    mode = CONSTANT if drawn.low == drawn.high else UNIFORM
    return Sampler(mode, drawn.low, drawn.high, independent=drawn.is_centered or not is_color)
