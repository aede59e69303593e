"""Finds demos by name. Each public module of `tuftfx.scenes` holds one; its packages do not."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import cast

from tuftfx.components.data import suggestion
from tuftfx.scene import Scene

_PACKAGE = "tuftfx.scenes"


def demo_names() -> list[str]:
    modules = pkgutil.iter_modules(importlib.import_module(_PACKAGE).__path__)
    return sorted(name for _, name, is_package in modules if not is_package and name[0] != "_")


def find_demo(name: str) -> Callable[[], Scene]:
    names = demo_names()
    if name not in names:
        raise ValueError(
            f"there is no demo {name!r} among {', '.join(names)}{suggestion(name, names)}"
        )
    members = vars(importlib.import_module(f"{_PACKAGE}.{name}")).values()
    kind = next(kind for kind in members if isinstance(kind, type) and issubclass(kind, Scene))
    return cast(Callable[[], Scene], kind)  # a demo's `__init__` takes no arguments


def description_of(name: str) -> str:
    return (find_demo(name).__doc__ or "").partition("\n")[0]
