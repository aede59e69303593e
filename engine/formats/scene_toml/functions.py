"""Reads the tables that stand for a function call: variations, and a few of Python's values."""

from typing import Any

import pygame

from tuftfx.components.base import checks
from tuftfx.components.base.tile_cells import indexed_cells
from tuftfx.components.variation import Choice, between, driven, vary
from tuftfx.formats.scene_toml.hints import hint_for
from tuftfx.formats.scene_toml.type_registry import FUNCTIONS, filter_kinds

_cell_number = checks.integer(-(2**30), 2**30)


def call_function(name: str, table: dict[str, Any]) -> object:
    """The value of a table such as `{ vary = [1, 2] }`, whose own values have been read.

    `name` is the key of the table that is among `FUNCTIONS`.
    """
    given = table.pop(name)
    weights = table.pop("weights", ()) if name == "choice" else ()
    if name == "tile_values" and isinstance(given, list) and table.keys() == {"grid", "origin"}:
        return indexed_cells(given, **table)
    if table and name != "tile_values":
        raise ValueError(f"{name} does not take {', '.join(table)}")
    match name, given:
        case "between", [low, high]:
            return between(low, high)
        case "vary", [mean, variance]:
            return vary(mean, variance)
        case "choice", [*options]:
            return Choice(tuple(options), weights)
        case "driven", str():
            return driven(given)
        case "driven", [source, *values]:
            return driven(source, *values)
        case "Rect", [_, _, _, _]:
            return _rect([checks.within(-1e9, 1e9)(each) for each in given])
        case "set", [*cells]:
            return set(map(checks.pair(_cell_number, "[row, column]"), cells))
        case "type", str():
            if given not in filter_kinds():
                hint = hint_for(given, filter_kinds())
                raise ValueError(f"there is no interactor or deflector {given!r}{hint}")
            return filter_kinds()[given]
        case "None", True:
            return None
    raise ValueError(f"write {{ {name} = {FUNCTIONS[name]} }}, not {given!r}")


def _rect(numbers: list[float]) -> "pygame.Rect | pygame.FRect":
    if all(number.is_integer() for number in numbers):
        return pygame.Rect(*map(int, numbers))
    if not hasattr(pygame, "FRect"):
        raise ValueError("a Rect with fractions needs pygame-ce")
    return pygame.FRect(*numbers)
