"""Writes an effect or a component as the Python that would make it."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.builtin_textures import SHAPES
from tuftfx.components.base.data import Data
from tuftfx.components.base.introspection import field_values, non_default_values
from tuftfx.components.base.tile_cells import Cells
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.region import Region
from tuftfx.components.texture import Texture, as_texture
from tuftfx.components.variation import Between, Choice, Driven, Vary
from tuftfx.editing.recovery import is_staged
from tuftfx.formats.io import disk
from tuftfx.formats.scene_toml import literals
from tuftfx.formats.scene_toml.type_registry import kinds, parameters, public_kind

_LINE_LENGTH = 96
_MAX_INLINE_NUMBERS = 100
_FOLDER = "tuftfx-files"


def as_python(value: Any, folder: Path = Path(), prefix: str = "") -> str:
    """A Python expression for a value, which needs `fx`, `np` and `pygame` in scope.

    Paths start from `folder`, and are written after `prefix`. Large arrays, and images that have
    no file of the user's own, are saved there, in `tuftfx-files/`.
    """
    write = functools.partial(as_python, folder=folder, prefix=prefix)
    match value:
        case Data():
            name, positional, keywords = _constructor_of(value)
            named = [f"{key}={write(each)}" for key, each in keywords.items()]
            return _bracketed(f"{name}(", [*map(write, positional), *named], ")")
        case Texture():
            is_own = value.path is None or not is_staged(value.path)
            name = (is_own and literals.texture_name(value, folder)) or _save(value, folder)
            return prefix * (name not in SHAPES) + repr(name)
        case Cells():
            rows = literals.as_rows(value)
            if rows or literals.is_plain(value):
                return write(rows) if rows else repr(set(value))
            return write({cell: value.value_at(*cell) for cell in value})
        case np.ndarray() if value.dtype == bool and value.ndim == 2:
            return write(as_texture(value))
        case np.ndarray() if value.size > _MAX_INLINE_NUMBERS:
            return f"np.load({prefix}{_save(value, folder)!r})"
        case np.ndarray():
            return repr(value.tolist())
        case type():
            return "fx." * (kinds().get(value.__name__) is value) + value.__name__
        case float():
            return repr(int(value) if value.is_integer() and abs(value) < 1e15 else value)
        case _ if literals.is_color(value):
            return f'"{literals.as_hex(value)}"'
        case _ if checks.is_rect(value):
            return f"pygame.{'Rect' if isinstance(value, pygame.Rect) else 'FRect'}{tuple(value)}"
        case Mapping():
            pairs = [f"{write(key)}: {write(item)}" for key, item in value.items()]
            return _bracketed("{", pairs, "}")
        case tuple() if len(value) > 1 and all(isinstance(each, int | float) for each in value):
            return _bracketed("(", list(map(write, value)), ")")
        case tuple() | list():
            return _bracketed("[", list(map(write, value)), "]")
    return repr(value)


def _save(value: Texture | NDArray[Any], folder: Path) -> str:
    name, data = literals.as_file(value)
    (folder / _FOLDER).mkdir(exist_ok=True)
    disk.write_atomically(folder / _FOLDER / name, data)
    return f"{_FOLDER}/{name}"


def _constructor_of(data: Data) -> tuple[str, list[Any], dict[str, Any]]:
    """The name of what makes it, with the positional and the keyword arguments."""
    fields = non_default_values(data)
    match data:
        case Between() | Vary():
            return f"fx.{type(data).__name__.lower()}", list(field_values(data).values()), {}
        case Choice():
            return "fx.choice", list(fields.pop("options")), fields
        case Driven():
            return "fx.driven", literals.driven_arguments(data), {}
        case Region():
            box = literals.as_rect(data)
            return "pygame.Rect" if all(map(float.is_integer, box)) else "pygame.FRect", box, {}
        case Curve() | Gradient():
            keys = fields.pop("keys")
            times = dict(keys)
            return f"fx.{type(data).__name__}", [times if len(times) == len(keys) else keys], fields
    kind, positional = public_kind(type(data)) or type(data), list[Any]()
    for name, parameter in parameters(kind).items():
        if name not in fields or parameter.kind is parameter.KEYWORD_ONLY:
            break
        value = fields.pop(name)
        positional += value if parameter.kind is parameter.VAR_POSITIONAL else [value]
    if "stamps" in fields:
        fields["stamps"] = dict(fields["stamps"])
    return f"fx.{kind.__name__}", positional, fields


def _bracketed(opening: str, items: list[str], closing: str) -> str:
    """Items between brackets: on one line if they fit, and otherwise one to a line."""
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= _LINE_LENGTH and "\n" not in line:
        return line
    rows = "".join(f"\n{item}," for item in items).replace("\n", "\n    ")
    return f"{opening}{rows}\n{closing}"
