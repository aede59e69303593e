"""Describes each field of a class for the inspector, from its declaration alone."""

import dataclasses
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args, get_origin

import pygame

from tuftfx.components.base.attributes import Attribute
from tuftfx.components.base.checks import MAX_MAGNITUDE
from tuftfx.components.base.data import Check, Component, Data
from tuftfx.components.base.introspection import field_checks, field_groups
from tuftfx.components.base.merging import are_alike
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.effect import Child, Effect
from tuftfx.components.variation import Variation, choice
from tuftfx.formats.scene_toml.literals import is_color
from tuftfx.formats.scene_toml.type_registry import alternatives, field_doc, kinds, summary_of

__all__ = [
    "FieldInfo",
    "class_label",
    "field_of",
    "fields_of",
    "grouped",
    "is_in_use",
    "summary_of",
]

FALLBACK_GROUP = "Other"


@dataclass(frozen=True, eq=False)
class FieldInfo:
    """What the inspector needs to know of one field.

    Attributes:
        kind: What one plain value is: "number", "integer", "flag", "text", "option", "color",
            "vector", "pair", "texture", "object", "rect" or "other".
        forms: Those that `forms.convert` can give it. It is empty if it has no plain value.
        group: Its heading, which is "" in a class that declares none.
        low, high: The limits of a number, or None.
        default: In its stored form, and None if it `is_required`.
        is_optional: It can be None.
        is_list: It is stored as a tuple of any number of values.
        takes_vector: It can be a vector, whatever its kind, as a force or a box's size can.
        options: The words that it takes, if its kind is "option". Some take other values too.
        classes: Those that it takes, if its kind is "object".
        in_outline: It holds effects or emitters, which the outline shows.
    """

    name: str
    label: str
    doc: str
    group: str
    kind: str
    forms: tuple[str, ...]
    unit: str
    low: float | None
    high: float | None
    default: Any
    is_required: bool
    is_optional: bool
    is_list: bool
    takes_vector: bool
    options: tuple[str, ...]
    classes: tuple[type[Data], ...]
    in_outline: bool
    check: Check


_described: dict[type, tuple[FieldInfo, ...]] = {}


def fields_of(owner: type[Data]) -> tuple[FieldInfo, ...]:
    """Each field of a class, in the order of its declaration."""
    if owner not in _described:
        declared: Any = owner
        _described[owner] = tuple(_describe(owner, field) for field in dataclasses.fields(declared))
    return _described[owner]


def field_of(owner: type[Data], name: str) -> FieldInfo:
    return {field.name: field for field in fields_of(owner)}[name]


def grouped(owner: type[Data]) -> dict[str, list[FieldInfo]]:
    """The fields of a class under each heading, in the order to show them."""
    groups = {
        heading: [field_of(owner, name) for name in names]
        for heading, names in field_groups(owner).items()
    }
    for field in fields_of(owner):
        if field not in groups.setdefault(field.group, []):
            groups[field.group].append(field)
    return groups


def class_label(kind: type) -> str:
    """A class's name in words, such as "Disc shape"."""
    return re.sub("(?<=[a-z])([A-Z0-9])", lambda start: f" {start[0].lower()}", kind.__name__)


def is_in_use(field: FieldInfo, value: Any) -> bool:
    """Whether a field has been given anything but its default."""
    return field.is_required or not are_alike(value, field.default)


def _describe(owner: type[Data], field: "dataclasses.Field[Any]") -> FieldInfo:
    name, check = field.name, field_checks(owner)[field.name]
    is_required = field.default is dataclasses.MISSING
    default = None if is_required else check(field.default)
    types = list(alternatives(field.type))
    is_list = _stores_a_list(types)
    items = [item for each in types for item in _item_types(each)] if is_list else types
    bases = tuple(
        each for each in items if isinstance(each, type) and issubclass(each, Data)
        and not issubclass(each, Variation | Curve | Gradient)
    )  # fmt: skip
    options = tuple(_noted(check, "names") or _noted(check, "suggested") or ())
    kind = _kind_of(check, items, bases, options)
    low, high = _limits(check)
    groups = field_groups(owner)
    headings = (heading for heading, names in groups.items() if name in names)
    return FieldInfo(
        name=name,
        label=name.replace("_", " ").replace("color", "colour").capitalize(),
        doc=field_doc(owner, name),
        group=next(headings, FALLBACK_GROUP if groups else ""),
        kind=kind,
        forms=_forms(check, kind, types),
        unit=_noted(check, "unit") or "",
        low=low,
        high=high,
        default=default,
        is_required=is_required,
        is_optional=not is_required and default is None,
        is_list=is_list,
        takes_vector=pygame.Vector2 in types,
        options=options,
        classes=tuple(dict.fromkeys(each for each in kinds().values() if issubclass(each, bases))),
        in_outline=any(issubclass(base, Effect | Child | Component) for base in bases),
        check=check,
    )


def _noted(check: Any, name: str) -> Any:
    """What a check, or one that it wraps, says of itself."""
    while check is not None and not hasattr(check, name):
        check = getattr(check, "inner", None)
    return getattr(check, name, None)


def _limits(check: Check) -> tuple[float | None, float | None]:
    ends = (check.min, check.max) if isinstance(check, Attribute) else _noted(check, "limits")
    low, high = ends or (-MAX_MAGNITUDE, MAX_MAGNITUDE)
    return low if low > -MAX_MAGNITUDE else None, high if high < MAX_MAGNITUDE else None


def _takes(check: Check, value: Any) -> bool:
    try:
        check(value)
    except (TypeError, ValueError):
        return False
    return True


def _stores_a_list(types: list[Any]) -> bool:
    """Whether it takes a sequence of anything but numbers, and not as another form of one value."""
    sequences = [each for each in types if get_origin(each) is Sequence]
    has_items = any(get_args(each) != (float,) for each in sequences)
    return has_items and not any(get_origin(each) is os.PathLike for each in types)


def _item_types(annotation: Any) -> Iterator[Any]:
    is_sequence = get_origin(annotation) is Sequence
    yield from alternatives(get_args(annotation)[0]) if is_sequence else [annotation]


def _kind_of(check: Check, types: list[Any], bases: tuple[type, ...], options: Any) -> str:
    origins = [get_origin(each) or each for each in types]
    if options:
        return "option"
    if pygame.Surface in origins:
        return "texture"
    if pygame.Color in origins:
        return "color"
    if float in origins:
        return "integer" if _noted(check, "integer") else "number"
    if pygame.Vector2 in origins:
        return "vector"
    if type in origins or bytes in origins:
        return "other"
    plain = {bool: "flag", str: "text", int: "integer"}
    if found := next((plain[each] for each in origins if each in plain), None):
        return found
    if bases:
        return "object"
    if any(get_args(each) in ((int, int), (float, float)) for each in types):
        return "pair"
    if origins == [Any] and _noted(check, "limits"):  # a curve's scale
        return "number"
    if origins == [Any] and _takes(check, "white") and is_color(check("white")):
        return "color"  # a gradient's tint
    if origins == [Any] and _takes(check, "star"):  # a mask
        return "texture"
    return "rect" if pygame.Rect in origins else "other"


def _forms(check: Check, kind: str, types: list[Any]) -> tuple[str, ...]:
    if kind not in ("number", "integer", "color", "vector"):
        return ()
    forms, is_any = ["constant"], types == [Any]
    if Variation in types or is_any:
        plain: dict[str, list[Any]] = {"color": ["white"], "vector": [(1, 0)]}
        samples = plain.get(kind, [1, _limits(check)[0]])
        forms += ["range"] + ["choice"] * any(_takes(check, choice(each)) for each in samples)
    if Curve in types or Gradient in types:
        forms += ["curve", *["curve_range", "curve_choice"] * isinstance(check, Attribute)]
    return (*forms, *["driven"] * (isinstance(check, Attribute) or is_any))
