"""Error messages for a name in a scene file that is wrong, or in the wrong place."""

import importlib
import re
from collections.abc import Callable, Collection
from pathlib import PurePath

from tuftfx.catalogue import presets
from tuftfx.components.base.data import Component
from tuftfx.components.base.errors import suggestion
from tuftfx.formats.scene_toml.type_registry import (
    FUNCTIONS,
    REFERENCES,
    components,
    factories,
    field_for,
    kinds,
    parameters,
)

_PYTHON = re.compile(r"(?<= )fx\.(\w+)(?:\(([^()]*)\))?")


def hint_for(word: str, known: Collection[str]) -> str:
    """The nearest name or, failing that, all of them if they are few."""
    listed = f"; the choices are {', '.join(known)}" if 0 < len(known) <= 16 else ""
    return suggestion(word, known) or listed


def unknown_field(kind: Callable[..., object], name: str) -> str:
    """The message for a key that a type, a factory or a preset does not take."""
    known = [*parameters(kind), *(factories(kind) if isinstance(kind, type) else ())]
    hint = hint_for(name, known)
    if name in kinds() and (field := field_for(kind, kinds()[name])):
        hint = f"; write {field} = {{ {name} = ... }}"
    elif name in components():
        hint = "; it is a component, so it goes straight in an [entities.NAME]"
    elif name in presets() and kind.__name__ in ("Emitter", "Effect"):
        hint = f'; for the preset, write {{ preset = "{name}" }}'
    return f"{kind.__name__} has no field {name!r}{hint}"


def unknown_component(name: str) -> str:
    """The message for a key of an entity that is not a component."""
    public = vars(importlib.import_module("tuftfx")).get(name)
    owners = [owner for owner, kind in components().items() if name in parameters(kind)]
    if isinstance(public, type) and issubclass(public, Component):
        hint = " in a file: only Python can make one"
    elif 0 < len(owners) <= 3:
        hint = f"; it is a field, so write {' or '.join(f'{owner}.{name}' for owner in owners)}"
    elif name in presets():
        hint = f'; for the preset, write Emitter = {{ preset = "{name}" }}'
    elif name in REFERENCES:
        hint = f"; write it inside one, as in Emitter.{name}"
    else:
        hint = suggestion(name, components())
    return f"there is no component {name!r}{hint}"


def unknown_name(name: str, known: Collection[str], entities: Collection[str]) -> str:
    """The message for a name that neither `[effects]` nor `[shared]` has."""
    hint = hint_for(name, known)
    if PurePath(name).suffix:
        hint = f': write {{ file = "{name}" }}'
    elif name in entities:
        hint = " but an entity: put what is to be shared under [shared], and use it in both places"
    elif name in presets():
        hint = f'; for the preset, write {{ preset = "{name}" }}'
    return f"nothing is named {name!r}{hint}"


def in_toml(message: str) -> str:
    """Rewrite the Python in a check's advice as TOML: `fx.Rate(50)` becomes `{ Rate = 50 }`."""

    def rewrite(call: re.Match[str]) -> str:
        name, given = call.groups()
        if name not in (*kinds(), *FUNCTIONS):
            return call[0]
        if given is None:
            return str(name)
        return f"{{ {name} = {f'[{given}]' if ',' in given else given or '{}'} }}"

    return _PYTHON.sub(rewrite, message)
