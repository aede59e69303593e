"""Decides which of an object's fields the inspector shows at once, and which it folds away."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tuftfx.components.base.data import Data, Value
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.looks import Sprite
from tuftfx.components.texture import Texture
from tuftfx.components.variation import Variation
from tuftfx.editing.fields import FieldInfo, fields_of, grouped, is_in_use
from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.type_registry import kinds

_BASICS = frozenset(
    {"life", "speed", "spread", "size", "color", "look", "texture", "blend", "generators"}
    | {"shape", "position", "count", "radius", "roots", "height", "density"}
)
"""The fields that a newcomer needs first, which show even while they have their defaults."""

_SHEET_FIELDS = ("grid", "frames")
_FEW_FIELDS = 8


class FieldGroup(NamedTuple):
    """The fields under one heading. `prominent` are those that are never folded away."""

    heading: str
    fields: list[FieldInfo]
    prominent: list[FieldInfo]
    in_use: list[FieldInfo]


def field_groups_of(holder: Data, search: str = "", *, is_nested: bool = False) -> list[FieldGroup]:
    """An object's groups, less what the outline shows. With a `search`, just what matches it."""
    shows_all = not is_nested and len(fields_of(type(holder))) <= _FEW_FIELDS
    groups = []
    for heading, declared in grouped(type(holder)).items():
        fields = [f for f in declared if not f.in_outline and _matches(holder, f, search)]
        if not heading:  # a base class's fields are declared first, and matter less
            fields.sort(key=lambda field: not (field.is_required or field.name in _BASICS))
        in_use = [field for field in fields if is_in_use(field, getattr(holder, field.name))]
        prominent = [
            f for f in fields if search or shows_all or f in in_use or _is_basic(holder, f)
        ]
        if fields:
            groups.append(FieldGroup(heading, fields, prominent, in_use))
    return groups


def is_object(value: Any) -> bool:
    """Whether a value is shown as fields of its own, as a look or a shape is."""
    return isinstance(value, Data) and not isinstance(value, Variation | Curve | Gradient)


def classes_for(field: FieldInfo, value: Data) -> tuple[type[Data], ...]:
    """What an object can be changed to. A field that names no class, as `roots`, takes its kin."""
    base = type(value).__mro__[1]
    if field.classes or base in (Data, Value):
        return field.classes
    return tuple(kind for kind in kinds().values() if issubclass(kind, base))


def has_match(value: Any, search: str) -> bool:
    """Whether a search finds a field inside an object, or inside any of a list of them."""
    parts = filter(is_object, value if type(value) is tuple else (value,))
    return any(field_groups_of(part, search) for part in parts)


def texture_fields(holder: Data, path: Place) -> Iterator[tuple[Place, FieldInfo]]:
    """Each field that takes an image, of the object at a path and of the objects in its fields."""
    for field in fields_of(type(holder)):
        if field.kind == "texture":
            yield (*path, field.name), field
        elif not field.in_outline and is_object(inner := getattr(holder, field.name)):
            yield from texture_fields(inner, (*path, field.name))


def _is_basic(holder: Data, field: FieldInfo) -> bool:
    if field.name in _SHEET_FIELDS and isinstance(holder, Sprite):
        return isinstance(holder.texture, Texture) and holder.texture.path is not None
    return field.name in _BASICS


def _matches(holder: Data, field: FieldInfo, search: str) -> bool:
    if not search:
        return True
    text = _comparable(f" {field.name} {field.group} {field.doc} {' '.join(field.options)}")
    is_found = all(f" {word}" in text for word in _comparable(search).split())
    return is_found or has_match(getattr(holder, field.name), search)


def _comparable(text: str) -> str:
    words = "".join(char if char.isalnum() else " " for char in text.lower())
    return words.replace("colour", "color")
