"""Each entity's components, and the queue of changes by which systems keep their tables current."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from tuftfx.components.base.change_tracking import Watcher, has_mutable_parts
from tuftfx.components.base.data import Component
from tuftfx.components.transform import Transform
from tuftfx.components.vector import Vector
from tuftfx.systems.storage.state import State

_Kind = TypeVar("_Kind", bound=Component)


class _Listener(NamedTuple):
    put: Callable[[int, Any], None]
    drop: Callable[[int], None]
    validate: Callable[[int, Any], None] | None


class ComponentMap(dict[type, Any]):
    """An entity's components, by type. Snapshots do not look inside them: some are the game's."""

    __slots__ = ()


class ComponentIndex(State):
    """The simulation's copy of the esper world's entities, which tells systems what changes.

    A frame's work then follows what changed, and not what exists.

    Attributes:
        components: By entity, then by type.
        changed: The watchers whose components were assigned to since the last `flush`.
        moved: The same for 2D Transforms of which only the position was, by entity.
        on_moved: Called with some of those, in place of the listener for Transforms.
        on_removed: Called with an entity after its components are gone.
        validate: Raises for a component that the back end cannot run.
    """

    def __init__(self, dims: int, validate: Callable[[Component], None] | None) -> None:
        self.components: dict[int, dict[type, Any]] = {}
        self.changed: dict[Watcher, None] = {}
        self.moved: dict[int, Vector] = {}
        self.on_moved: Callable[[dict[int, Vector]], None] = lambda positions: None
        self.on_removed: list[Callable[[int], None]] = []
        self.validate = validate
        self._dims = dims
        self._watchers: dict[tuple[int, type], Watcher] = {}
        self._listeners: dict[type, _Listener] = {}

    def listen(
        self,
        kind: type[_Kind],
        put: Callable[[int, _Kind], None],
        drop: Callable[[int], None],
        validate: Callable[[int, _Kind], None] | None = None,
    ) -> None:
        """Call `put` when a `kind` is added, replaced or changed, and `drop` when it goes.

        `validate` is called at each assignment to one, and raises to refuse it.
        """
        self._listeners[kind] = _Listener(put, drop, validate)

    def role(self, kind: type) -> type:
        """The type that a component is kept under: a subclass of ours stands in for its base."""
        if kind in self._listeners:
            return kind
        return next((base for base in kind.__mro__ if base in self._listeners), kind)

    def is_known(self, role: type) -> bool:
        """Whether a system listens for a type of component."""
        return role in self._listeners

    def attach(self, entity: int, component: object) -> None:
        """Put a component on an entity, watch it, and tell the system that listens for it."""
        kind = self.role(type(component))
        self.components.setdefault(entity, ComponentMap())[kind] = component
        if isinstance(component, Component) and kind in self._listeners:
            self._unwatch(entity, kind)
            watcher = Watcher(entity, component, self._dims, self.changed, self.moved)
            if self.validate or self._listeners[kind].validate:
                watcher.validate = functools.partial(self._validate, entity, kind)
            self._watchers[entity, kind] = watcher
            self._listeners[kind].put(entity, component)

    def detach(self, entity: int, kind: type) -> None:
        """Take a component off an entity."""
        del self.components[entity][kind]
        if self._unwatch(entity, kind):
            self._listeners[kind].drop(entity)

    def replace(self, entity: int, components: dict[type, Any]) -> None:
        """Give an entity exactly these components, by role. Those that it has already stay on."""
        present = self.components.setdefault(entity, ComponentMap())
        # A Transform comes first and goes last, so that the others are not taken along by it.
        for kind in sorted(present, key=lambda kind: kind is Transform):
            if kind not in components:
                self.detach(entity, kind)
        for kind in sorted(components, key=lambda kind: kind is not Transform):
            if kind not in present or present[kind] is not components[kind]:
                self.attach(entity, components[kind])
        present.clear()
        present.update(components)

    def remove(self, entity: int) -> None:
        """Forget an entity and all its components."""
        self.replace(entity, {})
        del self.components[entity]
        for listener in self.on_removed:
            listener(entity)

    def flush(self) -> None:
        """Tell the listeners of every change that is queued."""
        if self.moved:
            self.on_moved(self.moved)
            self.moved.clear()
        for watcher in list(self.changed):  # one at a time, so that an error loses no other
            if self.changed.pop(watcher, False) is None:
                self._notify(watcher)

    def touch(self, entity: int, kind: type) -> None:
        """Treat a component, if the entity has one, as changed in this world alone."""
        if watcher := self._watchers.get((entity, kind)):
            self.changed[watcher] = None

    def flush_one(self, entity: int, kind: type) -> None:
        """Flush one component alone: an emitter turned off and on between steps must not notice."""
        if kind is Transform and entity in self.moved:
            self.on_moved({entity: self.moved.pop(entity)})
        watcher = self._watchers.get((entity, kind))
        if watcher is not None and self.changed.pop(watcher, False) is None:
            self._notify(watcher)

    def _validate(self, entity: int, kind: type, component: Component) -> None:
        if validate := self._listeners[kind].validate:
            validate(entity, component)
        if self.validate:
            self.validate(component)

    def _notify(self, watcher: Watcher) -> None:
        component, listeners = watcher.component, self._listeners
        if has_mutable_parts(component):
            watcher.refresh()
        listener = listeners.get(type(component)) or listeners[self.role(type(component))]
        listener.put(watcher.entity, component)

    def release(self) -> None:
        """Let the components forget this world."""
        for watcher in self._watchers.values():
            watcher.release()

    @contextlib.contextmanager
    def unwatched(self) -> Iterator[None]:
        """Suspend watching, so that a rollback can swap the watchers for earlier ones."""
        self.release()
        try:
            yield
        finally:
            for watcher in self._watchers.values():
                watcher.attach()

    def _unwatch(self, entity: int, kind: type) -> bool:
        watcher = self._watchers.pop((entity, kind), None)
        if watcher is not None:
            watcher.release()
            self.changed.pop(watcher, None)
        if kind is Transform:
            self.moved.pop(entity, None)
        return watcher is not None
