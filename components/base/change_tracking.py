"""Tells each world that holds a component when one of that component's fields is assigned to."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tuftfx.components.base.data import Check, Component, Data
from tuftfx.components.base.introspection import nested_parts


class Watcher:
    """Queues one component for one world to read again, when it or a part of it is assigned to.

    It begins to watch at the first `refresh`. Each method can be cut short and called again.

    Attributes:
        changed: The world's queue, which this adds itself to.
        moved: The same for a Transform's position alone, by entity, which is quicker to read.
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
        moved: dict[int, tuple[float, ...]],
    ) -> None:
        self.entity, self.component, self.dims = entity, component, dims
        self.changed, self.moved = changed, moved
        self.parts: list[Data] = []
        self.validate: Check | None = None
        component._enter(dims)

    def refresh(self) -> None:
        """Watch the component and the mutable parts that it holds now."""
        parts = [self.component, *nested_parts(self.component)]
        for part in self.parts if parts != self.parts else ():
            if part not in parts:
                self._leave(part)
        self.parts = parts
        self.attach()

    def attach(self) -> None:
        """Have the parts report to this watcher."""
        for part in self.parts:
            while self not in (watchers := part._watchers):
                _replace_watchers(part, watchers, (*watchers, self))

    def release(self) -> None:
        """Stop watching, until the next `attach`."""
        for part in self.parts:
            self._leave(part)

    def _leave(self, part: Data) -> None:
        while self in (watchers := part._watchers):
            _replace_watchers(part, watchers, tuple(w for w in watchers if w is not self))


def _replace_watchers(part: Data, old: tuple[Watcher, ...], new: tuple[Watcher, ...]) -> None:
    """Compare and swap, because worlds on other threads can hold the same part.

    Python changes threads only at a call or a loop, so never within the second line.
    """
    fields = vars(part)
    fields["_watchers"] = new if part._watchers is old else part._watchers


def has_mutable_parts(component: Component) -> bool:
    """Whether its fields can hold data that changes, which its watchers must then watch too."""
    return component._has_parts


def restore_fields(data: Data, saved: dict[str, Any], changed: dict[Watcher, None]) -> None:
    """Put back a copy of `vars(data)`, for a rollback of the world whose queue is `changed`.

    A component can be in other worlds too, which keep watching it and hear of the change.
    """
    if data._frozen:
        return
    fields = data.__dict__
    for watcher in data._watchers:
        if watcher.changed is not changed and _differ(fields, saved, data._checks):
            watcher.changed[watcher] = None
    fields.update(saved, _watchers=data._watchers)
    if len(fields) > len(saved):
        for name in fields.keys() - saved.keys() - {"_watchers"}:
            del fields[name]


def _differ(these: dict[str, Any], those: dict[str, Any], names: Iterable[str]) -> bool:
    return any(these[name] is not those[name] for name in names)
