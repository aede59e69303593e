"""Values that differ from one particle to the next, and the checks for fields that take them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.checks import MAX_MAGNITUDE, ColorLike, Flag, VectorLike
from tuftfx.components.base.data import Check, Value, described
from tuftfx.components.base.errors import named
from tuftfx.components.base.keys import Ease, timed_keys
from tuftfx.components.vector import Vector

_MAX_OPTIONS = 1024


def _anything(value: Any) -> Any:
    """Only the field that takes a variation knows what its values should be, and checks them."""
    return value


class Variation(Value):
    """What `between`, `vary`, `choice` and `driven` return."""


@described
class Between(Variation):
    """Uniform between two values."""

    low: Annotated[Any, _anything]
    high: Annotated[Any, _anything]


@described
class Vary(Variation):
    """Uniform about a mean."""

    mean: Annotated[Any, _anything]
    variance: Annotated[Any, _anything]


@described
class Choice(Variation):
    """One of several options. With no `weights`, all are equally likely."""

    options: Annotated[tuple[Any, ...], checks.several(_anything, _MAX_OPTIONS)]
    weights: Annotated[tuple[float, ...], checks.several(checks.non_negative)] = ()

    def _check_together(self) -> None:
        if not self.options:
            raise ValueError("choice: needs at least one option")
        if self.weights and (len(self.weights) != len(self.options) or not any(self.weights)):
            raise ValueError("choice weights: needs one for each option, and not all zero")


@described
class Driven(Variation):
    """A `source` mapped through (time, value) `keys`, which blend unless taken `in_turn`."""

    source: Annotated[str, checks.text]
    keys: Annotated[tuple[tuple[float, Any], ...], _anything] = ()
    in_turn: Flag = False
    ease: Ease = "linear"


VaryingNumber: TypeAlias = float | tuple[float, float] | Variation
VaryingVector: TypeAlias = VectorLike | Variation
VaryingColor: TypeAlias = ColorLike | Variation


class RangeXY(TypedDict):
    """A range as a particle solver writes it: from `x` to `y`."""

    x: float
    y: float


def or_range_xy(check: Check) -> Check:
    """The same check, which also takes its range as a `RangeXY`."""

    def check_either(value: Any) -> Any:
        if isinstance(value, Mapping) and value.keys() != {"x", "y"}:
            raise ValueError(f"a range has the keys x (lowest) and y (highest), not {value!r}")
        return check((value["x"], value["y"]) if isinstance(value, Mapping) else value)

    return checks.wrapping(check, check_either)


def between(a: Any, b: Any) -> Variation:
    """Uniform between two values. A vector varies on each axis; a colour lies on the blend.

    Between two curves or gradients, each particle keeps one blend of them for its life.
    """
    return Between(a, b)


def vary(mean: Any, variance: Any) -> Variation:
    """Uniform within `variance` of `mean`, on each axis or channel.

    What falls outside the field's range, such as a negative life, is clamped to it.
    """
    return Vary(mean, variance)


def choice(*options: Any, weights: Any = ()) -> Variation:
    """One of `options` at random, in proportion to `weights` if they are given.

    They can be curves or gradients, of which each particle follows one.
    """
    listed = len(options) == 1 and type(options[0]) is list
    return Choice(options[0] if listed else options, weights)


def driven(source: str, *values: Any) -> Variation:
    """A value that follows something known at a particle's birth, or else its speed.

    `source` is one of these, or the name of a stamp on the emitter's points, which comes first:

    - "time": the emitter's time at the birth, from 0 to 1 through its `duration`, and again in
      each loop. With no duration, it is in seconds. It is 0 for a `Child`, and for a
      `World.burst` that is born all at once.
    - "speed": the particle's speed now, for a field that takes a `Curve` or a `Gradient`.
    - "burst_position" (0 to 1 through a shot), "burst_amount", "shot" (0, 1, 2...) or
      "parent_color".

    It is mapped through:

    - nothing: the source is the value;
    - two or more values, spread evenly as the source goes from 0 to 1;
    - one `Curve` or `Gradient`, or one dict of values, with the source as its time;
    - one `choice`, whose options are taken in turn as the source counts up.

    Unless the source is "speed", each value can be a range or a `between`.
    """
    if len(values) != 1:
        return Driven(source, tuple((i / (len(values) - 1), v) for i, v in enumerate(values)))
    if isinstance(values[0], Choice):
        return Driven(source, tuple(enumerate(values[0].options)), in_turn=True)
    if isinstance(values[0], Mapping | list):
        return Driven(source, named("driven", timed_keys(_anything), values[0]))
    curve: Any = values[0]
    if not _is_curve(curve):
        raise TypeError("driven: takes two or more values, or one Curve, Gradient, dict or choice")
    if curve != type(curve)(*curve.keys, ease=curve.ease):
        raise ValueError("driven: a Curve's scale and a Gradient's tint do not apply here")
    return Driven(source, curve.keys, ease=curve.ease)


def options_of(value: Any) -> tuple[Any, ...]:
    """What a `choice` or a `between` takes its value from, or else just the value."""
    if isinstance(value, Between):
        return value.low, value.high
    return value.options if isinstance(value, Choice) else (value,)


def option_starts(weights: Sequence[float] | NDArray[np.float64], count: int) -> list[float]:
    """The random number, from 0 to 1, at which each option of a `choice` starts."""
    shares = np.array(weights if len(weights) else [1.0] * count)
    starts: list[float] = ((shares.cumsum() - shares) / shares.sum()).tolist()
    return starts


def with_options(value: Any, check: Check) -> Any:
    """`value` with `check` applied to each of its `options_of`."""
    if isinstance(value, Between):
        return Between(check(value.low), check(value.high))
    if isinstance(value, Choice):
        return value.replace(options=tuple(map(check, value.options)))
    return check(value)


def _is_curve(value: Any) -> bool:
    """Whether it is a `Curve` or a `Gradient`, whose module imports this one."""
    return isinstance(value, Value) and not isinstance(value, Variation) and hasattr(value, "keys")


def _refuse_curves(value: Any) -> None:
    for curve in filter(_is_curve, options_of(value)):
        from tuftfx.components.effect import ATTRIBUTES  # that module imports this one

        kind = type(curve)
        takers = sorted(name for name, field in ATTRIBUTES.items() if kind in field.curve_types)
        raise TypeError(f"cannot be a {kind.__name__}, which is for: {', '.join(takers)}")


def _checked(value: Any, check: Check, check_variance: Check, check_key: Check) -> Any:
    """`value` with `check` applied to each plain value inside it.

    `check_key` is for the keys of an `fx.driven` that blends them, which can be ranges.
    """
    if not isinstance(value, Value):
        return check(value)
    if isinstance(value, Vary):
        return Vary(check(value.mean), check_variance(value.variance))
    if isinstance(value, Driven):

        def checked_key(key: Any) -> Any:
            must_be_plain = value.in_turn or isinstance(key, Choice | Driven)
            return check(key) if must_be_plain else check_key(key)

        return value.replace(keys=tuple((float(t), checked_key(v)) for t, v in value.keys))
    _refuse_curves(value)
    return with_options(value, check)


def varying_number(low: float = -MAX_MAGNITUDE, high: float = MAX_MAGNITUDE) -> Check:
    """The check of a `VaryingNumber` that lies from `low` to `high`."""
    in_range = checks.within(low, high) if low > -MAX_MAGNITUDE else checks.number

    def check(value: Any) -> Any:
        if not checks.is_sequence(value):
            return _checked(value, in_range, checks.number, check)
        if len(value) != 2:
            raise ValueError(f"must be a number or a range (low, high), not {value!r}")
        if in_range(value[0]) > in_range(value[1]):
            raise ValueError(f"a range is (low, high), not {value!r}")
        return (float(value[0]), float(value[1]))

    return checks.with_limits(check, low, high)


def varying_vector(value: Any) -> Any:
    """Check a `VaryingVector`."""
    if checks.is_sequence(value) and any(map(checks.is_sequence, value)):
        raise TypeError(f"for a range of vectors use fx.between(a, b), not {value!r}")
    return _checked(value, checks.vector, checks.number_or_vector(checks.number), varying_vector)


def varying_color(value: Any) -> Any:
    """Check a `VaryingColor`."""
    return _checked(value, checks.color, _color_variance, varying_color)


def _color_variance(value: Any) -> tuple[float, ...]:
    """One number varies red, green and blue. Alpha varies only when it is given."""
    channels = tuple(map(checks.number, value if checks.is_sequence(value) else [value] * 3))
    if len(channels) not in (3, 4):
        raise ValueError(f"a colour's variance is a number, or 3 or 4 channels, not {value!r}")
    return (*channels, 0.0)[:4]


def uniform_number(low: float, high: float, *, integer: bool = False) -> Check:
    """The check of a number that is constant or uniform, as those of a generator are."""
    varying = varying_number(low, high)

    def check(value: Any) -> Any:
        if isinstance(value, Choice | Driven):
            raise TypeError("takes a number, a range, fx.between or fx.vary")
        checked = varying(value)
        if integer and not all(end.is_integer() for end in bounds(checked)):
            raise ValueError(f"must be whole numbers, not {value!r}")
        if bounds(checked).high > high:
            raise ValueError(f"must be at most {high:g}, not {value!r}")
        return checked

    vars(check)["integer"] = integer  # for the editor
    return checks.with_limits(check, low, high)


BirthCount: TypeAlias = Annotated[
    VaryingNumber | RangeXY, or_range_xy(uniform_number(0, checks.MAX_PARTICLES, integer=True))
]
"""The births of one burst: a whole number, or a range that includes both ends."""


class Bounds(NamedTuple):
    """The ends of a range, in order."""

    low: float
    high: float


def bounds(value: Any) -> Bounds:
    """The ends of a checked number that is constant or uniform."""
    match value:
        case Between():
            return Bounds(*sorted((value.low, value.high)))
        case Vary():
            return Bounds(value.mean - abs(value.variance), value.mean + abs(value.variance))
        case (low, high):
            return Bounds(low, high)
    return Bounds(value, value)


class UniformRange(NamedTuple):
    """Every value from `low` to `high`, as `origin + t * extent`.

    `t` is from 0 to 1. If the range `is_centered` it is from -1 to 1, and differs by channel.
    """

    low: Any
    high: Any
    origin: Any
    extent: Any
    is_centered: bool = False


class WeightedOptions(NamedTuple):
    """Values to pick from, each with a weight."""

    options: list[Any]
    weights: NDArray[np.float64]


def distribution_of(value: Any, convert: Callable[[Any], Any]) -> UniformRange | WeightedOptions:
    """What a checked value is drawn from, however it was written. It cannot be `Driven`.

    `convert` makes a number or an array of each plain value inside it.
    """
    match value:
        case Vary():
            mean, variance = convert(value.mean), convert(value.variance)
            return UniformRange(mean - variance, mean + variance, mean, variance, is_centered=True)
        case Choice():
            weights = np.array(value.weights or [1.0] * len(value.options))
            return WeightedOptions(list(map(convert, value.options)), weights)
        case Between(low=low, high=high) | (low, high) if not isinstance(value, Vector):
            low, high = convert(low), convert(high)
        case _:
            low = high = convert(value)
    return UniformRange(low, high, low, high - low)
