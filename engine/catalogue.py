"""Finds demos and presets by name. Each public module of `tuftfx.scenes` holds one demo."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import cast

from tuftfx.components.base.errors import suggestion
from tuftfx.components.composite import EmitterOrComposite
from tuftfx.scene import Scene

_PACKAGE = "tuftfx.scenes"


def demo_names() -> list[str]:
    modules = pkgutil.iter_modules(importlib.import_module(_PACKAGE).__path__)
    return sorted(name for _, name, is_package in modules if not is_package and name[0] != "_")


def find_demo(name: str) -> Callable[[], Scene]:
    """The `Scene` subclass of a demo. Raises `ValueError`, with the names, if there is none."""
    _check_among("demo", name, demo_names())
    members = vars(importlib.import_module(f"{_PACKAGE}.{name}")).values()
    kind = next(kind for kind in members if isinstance(kind, type) and issubclass(kind, Scene))
    return cast(Callable[[], Scene], kind)  # a demo's `__init__` takes no arguments


def description_of(name: str) -> str:
    """One line about a demo: the first of its class's docstring."""
    return (find_demo(name).__doc__ or "").partition("\n")[0]


def presets() -> dict[str, Callable[..., EmitterOrComposite]]:
    """The function that makes each preset, by name."""
    module = importlib.import_module(f"{_PACKAGE}.presets")
    return {name: getattr(module, name) for name in module.__all__}


def find_preset(name: str) -> Callable[..., EmitterOrComposite]:
    """The function of a preset. Raises `ValueError`, with the names, if there is none."""
    _check_among("preset", name, list(presets()))
    return presets()[name]


def child_names(preset: str, crisp: bool) -> list[str]:
    """Names for a preset's child effects, each before those of its own children."""
    table = importlib.import_module(f"{_PACKAGE}.presets.child_names").CHILD_NAMES
    return str(table[preset][crisp]).split()


def _check_among(what: str, name: str, names: list[str]) -> None:
    if name not in names:
        listed = ", ".join(names)
        raise ValueError(f"there is no {what} {name!r} among {listed}{suggestion(name, names)}")
