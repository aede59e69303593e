"""A description at another size: every length, speed and acceleration in it, multiplied."""

from typing import Any, TypeVar

from tuftfx.components.base import checks
from tuftfx.components.base.data import Data
from tuftfx.components.base.errors import named
from tuftfx.components.curves import Curve
from tuftfx.components.variation import Between, Choice, Driven, Vary

_Data = TypeVar("_Data", bound=Data)

_LENGTHS = {
    "speed", "velocity", "jitter", "size", "end_size", "acceleration", "radial_acceleration",
    "tangential_acceleration", "orbit_radius", "end_orbit_radius",
    "length", "radius", "center", "points", "moved", "vertices", "pixel_size", "offset",
}  # fmt: skip
"""The fields of effects and shapes that hold world units."""

_PARTS = {"effect", "generators", "shape", "attached", "on_birth", "on_death", "on_hit"}


def scaled(data: _Data, factor: float) -> _Data:
    copy: _Data = _scaled(data, named("scaled factor", checks.extent, factor), {})
    return copy


def _scaled(part: Any, factor: float, done: dict[Data, Any]) -> Any:
    """`done` keeps an effect that many others share from being visited once for each."""
    if isinstance(part, tuple):
        return tuple(_scaled(each, factor, done) for each in part)
    if part not in done:
        changes = {}
        for name, value in part._values().items():
            if name in _PARTS:
                changes[name] = _scaled(value, factor, done)
            elif name in _LENGTHS and value is not None:
                changes[name] = _times(value, factor)
            elif name == "per_unit":
                changes[name] = _times(value, 1 / factor)
        done[part] = part.replace(**changes)
    return done[part]


def _times(value: Any, factor: float) -> Any:
    match value:
        case Driven() if not value.keys:
            return value  # a stamp gives it as it is
        case Curve() | Driven():
            return value.replace(keys=tuple((time, _times(v, factor)) for time, v in value.keys))
        case Between() | Vary():
            return type(value)(*_times(tuple(value._values().values()), factor))
        case Choice():
            return value.replace(options=_times(value.options, factor))
        case tuple():
            return tuple(_times(each, factor) for each in value)
    return value * factor
