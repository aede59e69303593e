"""Tells each world that holds a component when one of that component's fields is assigned to."""

from __future__ import annotations

from typing import Any

from tuftfx.components.base.data import Check, Component, Data
from tuftfx.components.vector import Vector


class Watcher:
    """One component's place in one world. It and its parts report their changes here.

    A Transform notes a new position in `moved` instead, by entity, which is quicker to take up.
    `validate`, if there is one, raises for a component that this world cannot take.
    """

    __slots__ = ("changed", "component", "dims", "entity", "moved", "parts", "validate")

    def __init__(
        self,
        entity: int,
        component: Component,
        dims: int,
        changed: dict[Watcher, None],
        moved: dict[int, Vector],
    ) -> None:
        self.moved = moved
        self.entity, self.component, self.dims, self.changed = entity, component, dims, changed
        self.parts: list[Data] = []
        self.validate: Check | None = None
        component._enter(dims)
        self.refresh()

    def refresh(self) -> None:
        """Watch the component and the mutable parts that it holds now."""
        self.release()
        self.parts = [self.component, *self.component._mutable_parts()]
        self.attach()

    def attach(self) -> None:
        for part in self.parts:
            vars(part)["_watchers"] = (*part._watchers, self)

    def release(self) -> None:
        for part in self.parts:
            vars(part)["_watchers"] = tuple(w for w in part._watchers if w is not self)
        self.parts = []


def has_mutable_parts(component: Component) -> bool:
    """Whether its fields can hold data that changes, which its watchers must then watch too."""
    return component._has_parts


def restore_fields(data: Data, saved: dict[str, Any]) -> None:
    """Put back a copy of `vars(data)`, for a rollback.

    A component can be in other worlds too, which keep watching it and hear of the change.
    """
    fields, watchers = vars(data), data._watchers
    changed = watchers and any(fields[name] is not saved[name] for name in data._checks)
    fields.clear()
    fields.update(saved, _watchers=watchers)
    if changed:
        data._announce()
