"""Makes a copy of an effect or an emitter with every length, speed and acceleration multiplied."""

from typing import Any, TypeVar

from tuftfx.components.base import checks
from tuftfx.components.base.attributes import LENGTH_UNITS, speed_driver
from tuftfx.components.base.data import Data, Value
from tuftfx.components.base.errors import named
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.variation import Between, Choice, Driven, Vary, with_options

_Data = TypeVar("_Data", bound=Data)

_PARTS = {"emitters", "effect", "generators", "shape", "attached", "on_birth", "on_death", "on_hit"}
"""The fields whose own fields are scaled in turn."""


def scaled(data: _Data, factor: float) -> _Data:
    """A copy that is `factor` times as large. Each field's unit says whether it changes."""
    copy: _Data = _scaled(data, named("scaled factor", checks.extent, factor), {})
    return copy


def _scaled(part: Any, factor: float, done: dict[Any, Any], speed_is_stamp: bool = False) -> Any:
    """`done` keeps an effect that many others share from being visited once for each."""
    if isinstance(part, tuple):
        return tuple(_scaled(each, factor, done) for each in part)
    if (key := (id(part), speed_is_stamp)) not in done:
        changes, stamps = {}, dict(getattr(getattr(part, "shape", None), "stamps", ()))
        for name, value in part._values().items():
            check = part._checks[name]
            unit = getattr(check, "unit", None)
            if (
                isinstance(value, Value)
                and getattr(check, "curve_types", None)
                and not speed_is_stamp
            ):
                value = changes[name] = _with_speeds(value, factor)
            if name in _PARTS and value != ():
                changes[name] = _scaled(value, factor, done, "speed" in stamps)
            elif unit in LENGTH_UNITS and not _is_nothing(value):
                changes[name] = times(value, factor)
            elif unit == "1/units":
                changes[name] = times(value, 1 / factor)
            elif unit == "1/units^2":
                changes[name] = times(value, 1 / factor**2)
        if "shape" in changes and part.shape._sets_size:  # sizes follow the shape's already
            size = _with_speeds(part.effect.size, factor)
            sizes = {"size": size, "end_size": part.effect.end_size}
            changes["effect"] = changes["effect"].replace(**sizes)
        done[key] = part.replace(**changes)
    return done[key]


def _with_speeds(value: Any, factor: float) -> Any:
    """A field's value, with the speeds multiplied in the keys of what follows the speed."""
    return with_options(value, lambda each: _faster(each, factor)) if speed_driver(value) else value


def _faster(value: Driven | Curve | Gradient, factor: float) -> Value:
    if isinstance(value, Curve):
        return value.replace(scale=_faster(value.scale, factor))
    if isinstance(value, Gradient):
        return value.replace(tint=_faster(value.tint, factor))
    return value.replace(keys=tuple((speed * factor, each) for speed, each in value.keys))


def _is_nothing(value: Any) -> bool:
    return value is None or (type(value) is float and value == 0)


def times(value: Any, factor: float) -> Any:
    """A field's stored value multiplied by a number, whether it is plain or varies."""
    match value:
        case Driven() if not value.keys:
            return value  # a stamp gives it as it is
        case Curve() | Driven():
            return value.replace(keys=tuple((time, times(v, factor)) for time, v in value.keys))
        case Between() | Vary():
            return type(value)(*times(tuple(value._values().values()), factor))
        case Choice():
            return value.replace(options=times(value.options, factor))
        case tuple():
            return tuple(times(each, factor) for each in value)
    return value * factor
