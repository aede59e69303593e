"""Declares the fields of an effect or a look that give each particle a value of its own.

Such a field is written once, with an `Attribute` in the place of its check:

    drag: Annotated[VaryingNumber, Attribute(min=0, unit="1/s")] = 0

Its check, its column in the pool, its spawn rule, its curve, and what `scaled` and `World.edit`
do with it all follow from that line. A kernel reads it from `columns.column_of(name)` or, if it
takes a curve, with `value_over_life` in `systems/storage/curves.py`.
"""

import math
from dataclasses import Field, dataclass, fields
from types import NoneType
from typing import Any, get_args

from tuftfx.components import variation
from tuftfx.components.base import checks
from tuftfx.components.base.checks import MAX_MAGNITUDE
from tuftfx.components.base.data import Check, Value
from tuftfx.components.base.errors import named
from tuftfx.components.curves import Curve, Gradient, curves_in, shared_multiplier
from tuftfx.components.variation import (
    Driven,
    Variation,
    VaryingColor,
    VaryingNumber,
    VaryingVector,
)

LENGTH_UNITS = ("units", "units/s", "units/s^2")
"""World units, and their rates. `scaled` multiplies a field that has one of these."""

_MAX_CURVES = 64
_unit = checks.one_of("", "s", "1/s", "degrees", "degrees/s", *LENGTH_UNITS)
_KINDS = {"number": VaryingNumber, "vector": VaryingVector, "color": VaryingColor}


@dataclass(eq=False, kw_only=True)
class Attribute:
    """Declares a field that gives each particle a value at birth, and checks what it is given.

    The field's type says the rest. It is `VaryingNumber`, `VaryingVector` or `VaryingColor`,
    with `| Curve` if the number can change over life, and `| None` if it is optional.

    Attributes:
        column: The name of its column, if that is not the field's own. A new field needs no line
            in `systems/storage/columns.py`: it gets the next column. That is stored whenever an
            effect in use gives the field a value, so `is_stored` says whether to do its work.
        min, max: A given number outside these is refused, and a drawn one is clamped.
        unit: "s", "1/s", "degrees", "degrees/s", "units", "units/s" or "units/s^2".
        editable: Whether `World.edit` offers its column.
        affects_motion: Whether using it makes Motion run `apply_motion_fields`.
        if_none: What its column holds when the field is None.
        end_of: The field that this is the value of at death. None here means "as at birth".
        plus_or_minus: One number x stands for the range from -x to x.
        integer: It is rounded down when it is read, and a range includes both of its ends.
        salt: What seeds its random numbers. The default is the field's name.
    """

    column: str = ""
    min: float = -MAX_MAGNITUDE
    max: float = MAX_MAGNITUDE
    unit: str = ""
    editable: bool = False
    affects_motion: bool = False
    if_none: float = 0.0
    end_of: str = ""
    plus_or_minus: bool = False
    integer: bool = False
    salt: str = ""
    name = ""

    def bind_field(self, field: Field[Any]) -> None:
        """Take the name, default and type of the field that it is declared on."""
        if self.name:  # a subclass, or a field that reuses this as its check
            return
        types = set(get_args(get_args(field.type)[0]))
        kinds = [kind for kind, union in _KINDS.items() if types.issuperset(get_args(union))]
        if len(kinds) != 1:
            raise TypeError(f"{field.name}: must be a VaryingNumber, VaryingVector or VaryingColor")
        self.name, self.kind, self.unit = field.name, kinds[0], _unit(self.unit)
        self.default: Any = field.default
        self.column = self.column or field.name
        self.is_optional, self.curve_types = NoneType in types, tuple(types & {Curve, Gradient})
        self._check: Check = variation.varying_number(self.min, self.max)
        if self.kind == "vector":
            self._check = variation.varying_vector
        elif self.kind == "color":
            self._check, self.min, self.max = variation.varying_color, 0, 255
        self._check_scale = variation.varying_number(0 if self.min >= 0 else -MAX_MAGNITUDE)
        is_plain = self.kind == "number" and not self.plus_or_minus
        self._plain_min = self.min if is_plain else math.inf

    def __call__(self, value: Any) -> Any:
        if type(value) in checks.PLAIN_NUMBERS and self._plain_min <= value <= self.max:
            return float(value)  # most fields of most effects
        if value is None and self.is_optional:
            return None
        if isinstance(value, Value) and any(type(c) in self.curve_types for c in curves_in(value)):
            if (count := len(variation.options_of(value))) > _MAX_CURVES:
                raise ValueError(f"can choose among at most {_MAX_CURVES} curves, not {count}")
            value = variation.with_options(value, self._check_option)
            shared_multiplier(value)
            return value
        if self.plus_or_minus and checks.is_number(value) and checks.number(value) < 0:
            raise ValueError(
                f"one number means plus or minus it; for exactly that, write {(value, value)}"
            )
        return self._check(value)

    def _check_option(self, option: Any) -> Any:
        """Check a curve, or a plain value that stands beside one."""
        if not isinstance(option, self.curve_types):
            plain = checks.color if self.kind == "color" else checks.number
            return self._check(plain(option))
        if isinstance(option, Curve):
            for _, number in option.keys:
                self._check(number)
            named("its scale", self._check_scale, option.scale)
        if option.keys[0][0] < 0 or option.keys[-1][0] > 1:
            raise ValueError("times are shares of a particle's life, from 0 to 1")
        return option


def speed_driver(value: Any) -> Driven | None:
    """The `fx.driven("speed", ...)` that a field's value is, or that multiplies its curves."""
    drawn = shared_multiplier(value) if curves_in(value) else value
    return drawn if isinstance(drawn, Driven) and drawn.source == "speed" else None


def declared_attributes(*kinds: Any) -> dict[str, Attribute]:
    """The attributes of some classes, by name. Raises for a field that varies and is not one."""
    found: dict[str, Attribute] = {}
    for kind in kinds:
        for field in fields(kind):
            types, check, *_ = get_args(field.type)
            label = f"{kind.__name__}.{field.name}"
            if isinstance(check, Attribute):
                if found.setdefault(field.name, check) is not check:
                    raise TypeError(f"{label}: another class has an attribute of that name")
            elif Variation in get_args(types):
                raise TypeError(f"{label}: it varies by particle, so declare it with Attribute()")
    return found
