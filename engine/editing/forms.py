"""Converts a field's value among its forms, keeping the look as far as the new form can.

A form is "constant", "range", "choice", "curve" (a `Gradient`, for a colour), "curve_range"
(between two curves), "curve_choice" or "driven".
"""

from typing import Any

import numpy as np

from tuftfx.components.base.attributes import Attribute
from tuftfx.components.curves import Curve, Gradient, curves_in, multiplier_of
from tuftfx.components.variation import Between, Choice, Driven, Vary, options_of
from tuftfx.components.vector import Vector
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.fields import FieldInfo, field_of, fields_of
from tuftfx.editing.starters import first_value
from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.literals import is_color

_SAMPLE_TIMES = [(nth + 0.5) / 16 for nth in range(16)]


def form_of(field: FieldInfo, value: Any) -> str | None:
    """The form that a stored value has, or None if it is unset or the field has no forms."""
    if value is None or not field.forms:
        return None
    prefix = "curve_" if curves_in(value) else ""
    match value:
        case Curve() | Gradient():
            return "curve"
        case Driven():
            return "driven"
        case Choice():
            return f"{prefix}choice"
        case Between() | Vary():
            return f"{prefix}range"
    return "range" if _is_pair(value) and "range" in field.forms else "constant"


def ends_of(value: Any) -> tuple[Any, Any]:
    """The two ends of a range, however it was written. Any other form gives its extremes."""
    if isinstance(value, Between):
        return value.low, value.high
    if isinstance(value, Vary):
        mean, variance = np.array(value.mean), np.array(value.variance)
        return _like(value.mean, mean - variance), _like(value.mean, mean + variance)
    values = _values_in(value)
    if isinstance(values[0], float):
        return min(values), max(values)
    return values[0], values[-1]


def convert(field: FieldInfo, value: Any, form: str, dims: int = 2) -> Any:
    """A stored value in another form. An unset one first gets a value."""
    if form not in field.forms:
        raise ValueError(f"{field.name} cannot be a {form.replace('_', ' ')}")
    value = first_value(None, field, dims) if value is None else value
    if form_of(field, value) == form:
        return value
    is_either_way = isinstance(field.check, Attribute) and field.check.plus_or_minus
    if is_either_way and isinstance(value, float):
        value = (-value, value)
    curves = curves_in(value)
    match form:
        case "constant" if is_either_way:
            return max(map(abs, ends_of(_at_birth(value))))
        case "constant":
            return _fitted(field, _mean(_values_in(_at_birth(value))))
        case "range":
            low, high = (_fitted(field, end) for end in ends_of(_at_birth(value)))
            return (
                (min(low, high), max(low, high)) if isinstance(low, float) else Between(low, high)
            )
        case "choice":
            return Choice(tuple(_fitted(field, each) for each in _twice(_values_in(value))))
        case "curve":
            return curves[0] if curves else _curve(field, value)
        case "driven" if curves:
            return Driven("time", curves[0].keys, ease=curves[0].ease)
        case "driven":
            start = (
                value if isinstance(value, tuple | float | Between) else _mean(_values_in(value))
            )
            return Driven("time", ((0.0, start), (1.0, start)))
    options = options_of(value) if curves else _values_in(value)
    several = _twice([each if curves_in(each) else _curve(field, each) for each in options])
    return Choice(tuple(several)) if form == "curve_choice" else Between(several[0], several[-1])


def set_form(document: SceneDocument, path: Place, form: str) -> None:
    """Switch a field to another form. A curve takes in its end value, such as `end_size`."""
    holder, name = document.get(path[:-1]), str(path[-1])
    field, value = field_of(type(holder), name), document.get(path)
    with document.editing(f"Change {name}", path) as rewriter:
        value = first_value(holder, field, document.dims) if value is None else value
        changes = {name: convert(field, value, form, document.dims)}
        for end in fields_of(type(holder)) if form.startswith("curve") else ():
            last = getattr(holder, end.name)
            if getattr(end.check, "end_of", None) == name and last is not None:
                ending = _curve(field, value, last)
                changes = {end.name: None, name: convert(field, ending, form, document.dims)}
        document.rewrite(rewriter, path[:-1], holder.replace(**changes))


def _curve(field: FieldInfo, value: Any, end: Any = None) -> Curve | Gradient:
    """A curve that gives what `value` does, and runs to `end` if there is one."""
    kind = Gradient if field.kind == "color" else Curve
    if isinstance(value, Driven) and len(value.keys) > 1 and end is None:
        first, last = value.keys[0][0], value.keys[-1][0]
        keys = [((t - first) / (last - first or 1), _mean(_values_in(v))) for t, v in value.keys]
        return kind(keys, ease=value.ease)
    values, is_particles = _values_in(value), isinstance(field.check, Attribute)
    start = _fitted(field, _mean(values))
    if len(set(values)) == 1 or not is_particles or (kind is Gradient and end is not None):
        return kind(start, start if end is None else _fitted(field, _mean(_values_in(end))))
    if kind is Gradient:
        return Gradient("white", "white", tint=value)
    # Each particle keeps its own share of the range, through the curve's scale.
    top = _fitted(field, max(values, key=abs))
    shares = sorted(_tidy(_fitted(field, each) / (top or 1)) for each in values)
    last = top if end is None else _tidy(_mean(_values_in(end)) * top / (start or top))
    scale = Choice(tuple(shares)) if isinstance(value, Choice) else (shares[0], shares[-1])
    return Curve(top, _fitted(field, last), scale=scale)


def _at_birth(value: Any) -> Any:
    """`value` with each curve as its mean over life, which still varies as its multiplier does."""
    if not (curves := curves_in(value)):
        return value
    means = [_mean([curve.evaluate(time) for time in _SAMPLE_TIMES]) for curve in curves]
    pairs = zip(means, curves, strict=True)
    return Choice(tuple(_times(m, by) for m, c in pairs for by in _values_in(multiplier_of(c))))


def _values_in(value: Any) -> list[Any]:
    """The plain values that a stored one is made of."""
    match value:
        case Curve() | Gradient():
            factor = _mean(_values_in(multiplier_of(value)))
            return [_times(each, factor) for _, each in value.keys]
        case Driven():
            return [plain for _, each in value.keys for plain in _values_in(each)] or [1.0]
        case Between() | Choice():
            return [plain for each in options_of(value) for plain in _values_in(each)]
        case Vary():
            return list(ends_of(value))
    return list(value) if _is_pair(value) else [value]


def _is_pair(value: Any) -> bool:
    return type(value) is tuple and len(value) == 2


def _twice(values: list[Any]) -> list[Any]:
    """The distinct values, and at least two, so that there is a second to edit."""
    distinct = list(dict.fromkeys(values))
    return distinct * 2 if len(distinct) == 1 else distinct


def _mean(values: list[Any]) -> Any:
    return values[0] if len(set(values)) == 1 else _like(values[0], np.mean(values, axis=0))


def _times(value: Any, factor: Any) -> Any:
    return _like(value, np.multiply(value, factor) / (255 if is_color(value) else 1))


def _like(model: Any, numbers: Any) -> Any:
    """Some numbers as a stored number, colour or vector: whichever `model` is."""
    if is_color(model):
        return tuple(int(each) for each in np.clip(np.rint(numbers), 0, 255))
    return Vector(map(_tidy, numbers)) if isinstance(model, tuple) else _tidy(numbers)


def _tidy(number: Any) -> float:
    return float(f"{number:.6g}")


def _fitted(field: FieldInfo, value: Any) -> Any:
    """A number within the field's limits."""
    if not isinstance(value, float):
        return value
    value = float(round(value)) if field.kind == "integer" else value
    value = value if field.low is None else max(value, float(field.low))
    return value if field.high is None else min(value, float(field.high))
