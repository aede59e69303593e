"""Finds where a file uses a named value or an entity, so that a new name can follow."""

import functools
from collections.abc import Iterator
from typing import Any

from tuftfx.components.effect import Effect
from tuftfx.editing.toml_edits import strings_in
from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.type_registry import (
    field_annotation,
    first_parameter,
    implied_kind,
    kinds,
)

_ENTITY_KEYS = ("entity", "move", "remove", "cut", "grass")
"""In a test's steps: the argument, and the actions and expectations that can have it alone."""


@functools.cache
def _naming_keys() -> set[str]:
    """The keys whose text is a name. Among them is each class that takes an effect first."""
    first = {n: field_annotation(kind, first_parameter(kind) or "") for n, kind in kinds().items()}
    return {"use", "effect", *(name for name in first if implied_kind(first[name]) is Effect)}


def name_uses(value: Any, place: Place = ()) -> Iterator[tuple[Place, str]]:
    """Each use of an effect's or a shared value's name, in the TOML value at `place`."""
    for at, text in strings_in(value, place):
        if (at[0] == "effects") if len(at) == 2 else (at[-1] in _naming_keys()):
            yield at, text


def entity_uses(data: dict[str, Any], name: str) -> Iterator[Place]:
    """The places of the strings, in a test's steps, that name an entity."""
    for place, text in strings_in(data.get("step", []), ("step",)):
        if text == name and next(k for k in reversed(place) if isinstance(k, str)) in _ENTITY_KEYS:
            yield place


def set_steps(data: dict[str, Any], name: str) -> Iterator[Place]:
    """The place of each `set.NAME` in a test's steps."""
    for index, step in enumerate(data.get("step", [])):
        if isinstance(step, dict) and isinstance(step.get("set"), dict) and name in step["set"]:
            yield "step", index, "set", name
