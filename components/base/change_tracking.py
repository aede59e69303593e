"""Tells each world that holds a component when one of that component's fields is assigned to."""

from __future__ import annotations

from typing import Any

from tuftfx.components.base.data import Check, Component, Data
from tuftfx.components.base.introspection import mutable_parts
from tuftfx.components.vector import Vector


class Watcher:
    """Queues one component for one world to read again, when it or a part of it is assigned to.

    Attributes:
        changed: The world's queue, which this adds itself to.
        moved: The same for a 2D Transform's position alone, by entity, which is quicker to read.
        parts: The component, and the mutable data that it holds.
        validate: If there is one, it raises for a component that this world cannot take.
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
        self.entity, self.component, self.dims = entity, component, dims
        self.changed, self.moved = changed, moved
        self.parts: list[Data] = []
        self.validate: Check | None = None
        component._enter(dims)
        self.refresh()

    def refresh(self) -> None:
        """Watch the component and the mutable parts that it holds now."""
        self.release()
        self.parts = [self.component, *mutable_parts(self.component)]
        self.attach()

    def attach(self) -> None:
        """Have the parts report to this watcher."""
        for part in self.parts:
            vars(part)["_watchers"] = (*part._watchers, self)

    def release(self) -> None:
        """Stop watching, until the next `attach`."""
        for part in self.parts:
            vars(part)["_watchers"] = tuple(w for w in part._watchers if w is not self)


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
