"""Reads a particle's value of a field that can follow a `Curve` over its life.

The curve's keys are in the effect table, and each particle's `scale` is in the field's column.
The same equations serve the CPU and the GPU.
"""

from typing import NamedTuple

from tuftfx.components.base.checks import MAX_MAGNITUDE
from tuftfx.components.effect import ATTRIBUTES
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import f32, index
from tuftfx.systems.math.ramps import ramp_value
from tuftfx.systems.math.vectors import clamp, lerp
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import CURVED_FIELDS, EffectRows, Numbers
from tuftfx.systems.storage.pool import PoolArray, get, get_int


class CurvedField(NamedTuple):
    """Where a field's values are. `curve` is its index in the `curves` of an effect's row."""

    column: int
    end_column: int
    curve: int
    min: float
    max: float


def curved_field(name: str) -> CurvedField:
    """Look a field up. Keep the result in a module's constant, for equations to use."""
    if name not in CURVED_FIELDS or c.column_of(ATTRIBUTES[name].column) >= c.COUNT:
        raise ValueError(f"{name!r} must be a field that takes a Curve, with a column in the pool")
    field = ATTRIBUTES[name]
    end = next((other for other in ATTRIBUTES.values() if other.end_of == name), field)
    # Only a declared bound applies: a key times a scale may pass the limit on each.
    limits = (x * abs(x) if abs(x) == MAX_MAGNITUDE else float(x) for x in (field.min, field.max))
    columns = c.column_of(field.column), c.column_of(end.column)
    return CurvedField(*columns, CURVED_FIELDS.index(name), *limits)


@equation
def value_over_life(
    pool: PoolArray, effects: EffectRows, numbers: Numbers,
    field: CurvedField, row: int, life_fraction: float,
) -> float:  # fmt: skip
    """A particle's value now: on its curve if it has one, or else on the line to its end value."""
    curve = effects[index(get_int(pool, c.EFFECT, row))].curves[field.curve]
    value = get(pool, field.column, row)
    if not curve.count:
        return lerp(value, get(pool, field.end_column, row), f32(life_fraction))
    value *= f32(ramp_value(numbers, curve.first, curve.count, life_fraction))
    return clamp(value, f32(field.min), f32(field.max))
