"""The JSON Schema of a scene file, made from the same declarations as the reader uses.

`python -m tuftfx.formats.scene_toml.schema FILE` writes it. `scene.schema.json` is that output.
"""

import argparse
import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, get_args, get_origin, is_typeddict

import numpy as np
import pygame

from tuftfx.catalogue import presets
from tuftfx.components.base.data import Data
from tuftfx.components.base.introspection import field_checks
from tuftfx.components.effect import Effect
from tuftfx.components.generators import Burst
from tuftfx.components.variation import Variation
from tuftfx.formats.scene_toml.scenes import MAX_ENTITY_ID, PICTURE_KEYS, TEST_KEYS, WORLD_KEYS
from tuftfx.formats.scene_toml.type_registry import (
    REFERENCES,
    VERSION,
    alternatives,
    components,
    factories,
    field_annotation,
    field_doc,
    filter_kinds,
    first_parameter,
    implied_kind,
    kinds,
    parameters,
    preset_options,
    summary_of,
)
from tuftfx.render.cameras import CameraLike
from tuftfx.scene import Scene
from tuftfx.world.world import World

Schema: TypeAlias = dict[str, Any]

_SCALARS = {bool: "boolean", int: "integer", float: "number", str: "string"}
_STRING, _ARRAY = {"type": "string"}, {"type": "array"}
_NUMBERS = {"type": "array", "items": {"type": "number"}}
_PAIR = _ARRAY | {"minItems": 2, "maxItems": 2}
_SHORTHANDS: dict[type, Schema] = {Effect: _STRING, Burst: _PAIR}  # a name; a time and a count


def schema() -> Schema:
    """The schema of a whole scene file, with a definition for each type that one can name."""
    entity = {name: _inner(kind) for name, kind in components().items()}
    number = {"type": "integer", "minimum": 1, "maximum": MAX_ENTITY_ID}
    cameras = [kind for kind in get_args(CameraLike) if kind in kinds().values()]
    version = {"const": VERSION, "description": "The version of the format."}
    world = {key: _documented(_world_option(key), World, key) for key in WORLD_KEYS}
    top = {
        **{key: _documented(_setting(key), Scene, key) for key in PICTURE_KEYS},
        "world": _strict_table(world),
        "camera": _any_of([*map(_fields_of, cameras), *map(_call_of, cameras), _NUMBERS]),
        "effects": _by_name(_field(Effect)),
        "shared": _by_name({}),
        "entities": _by_name(_strict_table({"id": number, **entity})),
        **{key: {"description": "Part of a scene test."} for key in TEST_KEYS},
    }
    definitions = _common_definitions()
    for kind in dict.fromkeys(kinds().values()):
        definitions |= {f"{kind.__name__}.fields": _fields(kind), kind.__name__: _call(kind)}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A tuftfx scene",
        **_tagged("tuftfx", version, **top),
        "definitions": definitions,
    }


def _common_definitions() -> dict[str, Schema]:
    variations = [
        _tagged("between", _PAIR),
        _tagged("vary", _PAIR),
        _tagged("choice", _ARRAY, weights=_NUMBERS),
        _tagged("driven", _any_of([_STRING, _ARRAY])),
    ]
    keys = {key: {key: _STRING} for key in REFERENCES} | {"preset": _preset()}
    named = [{"type": "object", "properties": keys[key], "required": [key]} for key in keys]
    return {
        "reference": _any_of([*named, _tagged("None", {"const": True})]),
        "variation": _any_of(variations),
        "Rect": _tagged("Rect", _NUMBERS | {"minItems": 4, "maxItems": 4}),
        "type": _tagged("type", {"enum": list(filter_kinds())}),
    }


def _preset() -> dict[str, Schema]:
    names = [{"const": name} | _summary(make) for name, make in presets().items()]
    options = {
        key: _field(parameters(make)[key].annotation)
        for make in presets().values()
        for key in preset_options(make)
    }
    return {"preset": _any_of(names), **options}


def _fields(kind: type[Data]) -> Schema:
    """The schema of `{ key = value }`."""
    fields = {}
    for name in parameters(kind):
        names = getattr(field_checks(kind).get(name), "names", None)
        annotation = field_annotation(kind, name)
        plain = _any_of([{"enum": list(names)}, _ref("reference")]) if names else _field(annotation)
        fields[name] = _documented(plain, kind, name)
    for name, make in factories(kind).items():
        fields[name] = _strict_table({key: {} for key in parameters(make)}) | _summary(make)
    return _strict_table(fields)


def _call(kind: type[Data]) -> Schema:
    """The schema of `{ Name = inner, key = value }`."""
    beside = {key: _ref(f"{kind.__name__}.fields/properties/{key}") for key in parameters(kind)}
    return _tagged(kind.__name__, _inner(kind), **beside)


def _inner(kind: type[Data]) -> Schema:
    first = first_parameter(kind)
    other = _field(field_annotation(kind, first), untagged=False) if first else _ref("reference")
    return _any_of([_fields_of(kind), other]) | _summary(kind)


def _field(annotation: object, *, untagged: bool = True) -> Schema:
    """The schema of a field's value. `untagged` allows a table that does not name its type."""
    options = _options(annotation)
    if untagged and (implied := implied_kind(annotation)):
        options.append(_fields_of(implied))
    if {} in options and not untagged:  # anything but a table of fields, which is checked apart
        return _any_of([{"not": {"type": "object"}}, _ref("reference"), {"required": ["set"]}])
    return {} if {} in options else _any_of([*options, _ref("reference")])


def _options(annotation: object) -> list[Schema]:
    """The schemas that an annotation allows. The empty one allows anything, so it stands alone."""
    options = [each for option in alternatives(annotation) for each in _schemas_for(option)]
    return [{}] if {} in options else options


def _schemas_for(option: Any) -> list[Schema]:
    origin = get_origin(option) or option
    if origin in _SCALARS:
        return [{"type": _SCALARS[origin]}]
    if is_typeddict(option):
        keys = {key: {"type": _SCALARS[kind]} for key, kind in option.__annotations__.items()}
        return [_strict_table(keys) | {"required": list(keys)}]
    if option is Any or not isinstance(origin, type) or hasattr(origin, "items"):
        return [{}]
    if Protocol in origin.__bases__:  # as in numpy's ArrayLike
        return [{}]
    if issubclass(origin, Variation):
        return [_ref("variation")]
    if issubclass(origin, Data):
        calls = [_call_of(kind) for kind in kinds().values() if issubclass(kind, origin)]
        return [*calls, _SHORTHANDS[origin]] if origin in _SHORTHANDS else calls
    if origin is np.ndarray or issubclass(origin, tuple):
        return [_NUMBERS if set(get_args(option)) in ({float}, {int}) else _ARRAY]
    if origin in (Sequence, list):
        item = get_args(option)[0]
        if item is float:
            return [_NUMBERS]
        return [_ARRAY | {"items": _field(item)}, *_options(item)]  # one needs no brackets
    return {pygame.Rect: [_ref("Rect")], type: [_ref("type")]}.get(origin, [])


def _setting(key: str) -> Schema:
    if key == "sky":
        return _any_of([_STRING, _ARRAY, _ref("reference")])
    return _field(Scene.__annotations__.get(key, type(getattr(Scene, key))))


def _world_option(key: str) -> Schema:
    parameter = parameters(World).get(key)
    options = _options(parameter.annotation if parameter else float)
    return _any_of([*options, _STRING | {"pattern": "^1 ?/ ?[0-9]+$"}] if key == "dt" else options)


def _documented(plain: Schema, owner: type, name: str) -> Schema:
    """Add what the owner's docstring says of a field, and its default if that is a scalar."""
    note = field_doc(owner, name)
    declared = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
    default = next((field.default for field in declared if field.name == name), None)
    description = {"description": note} if note else {}
    return plain | description | ({"default": default} if type(default) in _SCALARS else {})


def _summary(owner: object) -> Schema:
    return {"description": summary_of(owner)}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _call_of(kind: type) -> Schema:
    return _ref(kind.__name__)


def _fields_of(kind: type) -> Schema:
    return _ref(f"{kind.__name__}.fields")


def _any_of(options: list[Schema]) -> Schema:
    return {"anyOf": [each for index, each in enumerate(options) if each not in options[:index]]}


def _by_name(each: Schema) -> Schema:
    return {"type": "object", "additionalProperties": each}


def _strict_table(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _tagged(tag: str, value: Schema, /, **others: Schema) -> Schema:
    """The schema of a table that must have the key `tag`, and may have the others."""
    return _strict_table({tag: value} | others) | {"required": [tag]}


def as_text(value: Any, indent: str = "") -> str:
    """JSON with a line for each field, so that a change to one shows as a change to one line."""
    is_branch = isinstance(value, dict) and value and not value.keys() & {"anyOf", "$ref"}
    if not is_branch or len(json.dumps(value)) < 100:
        return json.dumps(value)
    lines = (f"{indent} {json.dumps(k)}: {as_text(v, indent + ' ')}" for k, v in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write the JSON Schema of a tuftfx scene file.")
    parser.add_argument("file", type=Path)
    parser.parse_args().file.write_text(as_text(schema()) + "\n", "utf-8", newline="\n")
