"""Small edits inside one field's value: its keys, its options, and the type that it has."""

import bisect
import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

from tuftfx.components.base.data import Data
from tuftfx.components.base.introspection import check_dims
from tuftfx.components.base.keys import value_at
from tuftfx.components.composite import Composite
from tuftfx.components.curves import key_rows
from tuftfx.components.emitter import Emitter
from tuftfx.components.generators import Burst, EvenRing
from tuftfx.components.looks import Sprite
from tuftfx.components.variation import Choice, Driven
from tuftfx.editing.fields import FieldInfo
from tuftfx.formats.scene_toml.literals import is_color

Keys = tuple[tuple[float, Any], ...]


def without(items: tuple[Any, ...], index: int) -> tuple[Any, ...]:
    return items[:index] + items[index + 1 :]


def has_plain_keys(keyed: Any) -> bool:
    """Whether a curve, a gradient or an `fx.driven` blends single numbers, or single colours."""
    is_plain = all(isinstance(value, float) or is_color(value) for _, value in keyed.keys)
    return bool(keyed.keys) and is_plain and not getattr(keyed, "in_turn", False)


def with_key_moved(keys: Keys, index: int, time: float, value: Any) -> Keys:
    """Keys with one changed. It stops at the keys on either side of it."""
    earliest = keys[index - 1][0] if index else time
    latest = keys[index + 1][0] if index + 1 < len(keys) else max(time, earliest)
    return (*keys[:index], (min(max(time, earliest), latest), value), *keys[index + 1 :])


def with_key_added(keyed: Any, time: float, value: Any = None) -> tuple[Keys, int]:
    """The keys with one more, and its index. By default it has the value that is there now."""
    if value is None:
        channels = value_at(key_rows(keyed), time)
        color = tuple(round(min(max(each, 0), 255)) for each in channels)
        value = color if len(channels) == 4 else float(f"{channels[0]:.4g}")
    index = bisect.bisect_right([each for each, _ in keyed.keys], time)
    return (*keyed.keys[:index], (time, value), *keyed.keys[index:]), index


def widest_gap(keys: Keys, end: float) -> float:
    """The time from 0 to `end` that is midway across the longest stretch with no key."""
    times = sorted({0.0, end, *(time for time, _ in keys)})
    before, after = max(itertools.pairwise(times), key=lambda pair: pair[1] - pair[0])
    return round((before + after) / 2, 4)


def with_source(driven: Driven, source: str, top_speed: float) -> Driven:
    """An `fx.driven` that follows another source, with its keys spread over that one's range."""
    keys = driven.keys
    if keys and keys[-1][0] > 0 and (source == "speed") != (driven.source == "speed"):
        factor = (top_speed if source == "speed" else 1) / keys[-1][0]
        keys = tuple((float(f"{time * factor:.4g}"), value) for time, value in keys)
    return driven.replace(source=source, keys=keys)


def weights_of(choice: Choice) -> tuple[float, ...]:
    return choice.weights or (1.0,) * len(choice.options)


def with_option_added(choice: Choice) -> Choice:
    """A choice with its last option once more."""
    return Choice(choice.options + choice.options[-1:], choice.weights + choice.weights[-1:])


def without_option(choice: Choice, index: int) -> Choice:
    return Choice(without(choice.options, index), without(choice.weights, index))


def companions(holder: Data, name: str, value: Any) -> dict[str, Any]:
    """What else must change for a field to take a value, such as a duration for a loop."""
    match holder, name:
        case Emitter(duration=None) | Composite(duration=None), "loop" if value:
            return {"duration": 1}
        case Burst(interval=0), "cycles" if value > 1:
            return {"interval": 0.25}
        case Sprite(frame_time=0), "playback" if value in ("once", "ping_pong"):
            return {"frame_time": 0.1}
        case Sprite(), "texture" if type(value) is tuple:
            return {"grid": None, "frames": None}
        case EvenRing(), "life" | "percent" if value is not None:
            return {"life" if name == "percent" else "percent": None}
    return {}


def other_types(holder: Data, field: FieldInfo, dims: int) -> dict[str, Any]:
    """What else a field can be, apart from its forms: a value for each, by a label for a menu."""
    found: dict[str, Any] = {}
    for label, value in _candidates(field, getattr(holder, field.name), dims):
        with contextlib.suppress(TypeError, ValueError):
            check_dims(holder.replace(**{field.name: value}), dims)
            found.setdefault(label, value)
    return found


def _candidates(field: FieldInfo, value: Any, dims: int) -> Iterator[tuple[str, Any]]:
    if field.kind == "number" and field.forms == ("constant",):
        if isinstance(value, tuple):
            yield "One number", max(value, key=abs)
        elif isinstance(value, float):
            # One number is an angle about Z, an acceleration along Y, or else every axis.
            axes = (0, value, 0)[:dims] if field.unit == "units/s^2" else (value,) * dims
            axes = (0, 0, value) if field.unit.startswith("degrees") else axes
            yield from (("One for each axis", each) for each in (axes, axes[:2]))
    elif field.kind == "option" and isinstance(value, tuple):
        yield from ((option.capitalize(), option) for option in field.options)
    elif field.kind == "option":
        yield "A vector", (0, -1) if dims == 2 else (0, 1, 0)
        if isinstance(value, str):
            yield "OpenGL factors", ("src_alpha", "one_minus_src_alpha")
