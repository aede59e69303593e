"""Each entity's components, and the queue of changes by which systems keep their tables current."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from tuftfx.components.base.change_tracking import Watcher, has_mutable_parts
from tuftfx.components.base.data import Component
from tuftfx.components.transform import Transform
from tuftfx.systems.storage.state import State

_Kind = TypeVar("_Kind", bound=Component)


class _Listener(NamedTuple):
    put: Callable[[int, Any], None]
    drop: Callable[[int], None]
    validate: Callable[[int, Any], None] | None


class ComponentIndex(State):
    """The simulation's copy of the esper world's entities, which tells systems what changes.

    A frame's work then follows what changed, and not what exists.

    Attributes:
        components: By entity, then by type.
        changed: The watchers whose components were assigned to since the last `flush`.
        moved: The same for Transforms of which only the position was, by entity.
        on_moved: Called with some of those, in place of the listener for Transforms.
        on_removed: Called with an entity after its components are gone.
        recover_world: Runs the whole simulation's recovery.
        needs_retry: Whether the last recovery had to leave a component out.
    """

    flat_attributes = ("changed", "moved", "_watchers", "_listeners")
    record_attributes = ("components",)  # a snapshot must not walk into the game's own components

    def __init__(self, dims: int) -> None:
        self.components: dict[int, dict[type, Any]] = {}
        self.changed: dict[Watcher, None] = {}
        self.moved: dict[int, tuple[float, ...]] = {}
        self.on_moved: Callable[[dict[int, tuple[float, ...]]], None] = lambda moved: None
        self.on_removed: list[Callable[[int], None]] = []
        self.recover_world: Callable[[], None] = lambda: None
        self.needs_retry = False
        self.dims = dims
        self._watchers: dict[tuple[int, type], Watcher] = {}
        self._listeners: dict[type, _Listener] = {}
        # Those not put since a recovery. Their systems may not know them, and so cannot drop them.
        self._unread: set[tuple[int, type]] = set()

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

    def observe(self, kind: type[_Kind], observer: Callable[[_Kind], None]) -> None:
        """Show `observer` each `kind` that is put, before the system that listens for it."""
        listener = self._listeners[kind]

        def put(entity: int, component: _Kind) -> None:
            observer(component)
            listener.put(entity, component)

        self._listeners[kind] = listener._replace(put=put)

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
        self.components.setdefault(entity, {})[kind] = component
        if isinstance(component, Component) and kind in self._listeners:
            self._unwatch(entity, kind)
            self._watch(entity, kind, component)
            self._listeners[kind].put(entity, component)
            self._unread.discard((entity, kind))

    def replace(self, entity: int, components: dict[type, Any]) -> None:
        """Give an entity exactly these components, by role. Those that it has already stay on."""
        present = self.components.setdefault(entity, {})
        # A Transform comes first and goes last, so that the others are not taken along by it.
        gone = sorted((k for k in present if k not in components), key=lambda k: k is Transform)
        for kind in gone:
            del present[kind]
            if self._unwatch(entity, kind) and (entity, kind) not in self._unread:
                self._listeners[kind].drop(entity)
        if self._unread and any((entity, kind) in self._unread for kind in gone):
            self.recover_world()
        for kind in sorted(components, key=lambda kind: kind is not Transform):
            if kind not in present or present[kind] is not components[kind]:
                self.attach(entity, components[kind])
        if list(present) != list(components):
            self.components[entity] = dict(components)

    def remove(self, entity: int) -> None:
        """Forget an entity and all its components."""
        self.replace(entity, {})
        self.components.pop(entity, None)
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
        watcher = self._watchers.get(key := (entity, kind))
        if watcher is not None and (
            self.changed.pop(watcher, False) is None or key in self._unread
        ):
            self._notify(watcher)

    def entities_with(self, kind: type) -> set[int]:
        """The entities that have a component in some role. It looks at every entity."""
        return {entity for entity, parts in self.components.items() if kind in parts}

    def recover(self) -> None:
        """Watch exactly the components that there are, after an exception at any line.

        The systems then bring their tables into line with `components`, and `put_again` follows.
        """
        for (entity, kind), watcher in list(self._watchers.items()):
            if self.components.get(entity, {}).get(kind) is watcher.component:
                watcher.refresh()
            else:
                self._unwatch(entity, kind)
        for entity, parts in self.components.items():
            for kind, component in parts.items():
                is_ours = isinstance(component, Component) and kind in self._listeners
                if is_ours and (entity, kind) not in self._watchers:
                    self._watch(entity, kind, component)
        self._unread = set(self._watchers)

    def put_again(self, left_out: set[tuple[int, type]]) -> bool:
        """Put each component that is not `left_out`. One with a change queued waits for `flush`.

        If one fails, as for lack of memory, this adds it to `left_out` and returns False.
        """
        for key in sorted(self._watchers, key=lambda key: (key[0], key[1] is not Transform)):
            watcher = self._watchers[key]
            if key[1] is Transform and watcher.entity in self.moved:
                self.changed[watcher] = None
            elif watcher not in self.changed and key not in left_out:
                try:
                    self._notify(watcher)
                except Exception:
                    left_out.add(key)
                    return False
        self.needs_retry = bool(left_out)
        return True

    def _watch(self, entity: int, kind: type, component: Component) -> None:
        watcher = Watcher(entity, component, self.dims, self.changed, self.moved)
        if validate := self._listeners[kind].validate:
            watcher.validate = functools.partial(validate, entity)
        self._watchers[entity, kind] = watcher  # first, or it could watch with nobody to stop it
        watcher.refresh()

    def _notify(self, watcher: Watcher) -> None:
        component, listeners = watcher.component, self._listeners
        if has_mutable_parts(component):
            watcher.refresh()
        listener = listeners.get(type(component)) or listeners[self.role(type(component))]
        listener.put(watcher.entity, component)
        if self._unread:
            self._unread.discard((watcher.entity, self.role(type(component))))

    def watchers(self) -> list[Watcher]:
        """One for each component that a system listens for."""
        return list(self._watchers.values())

    def release(self) -> None:
        """Let the components forget this world."""
        for watcher in self._watchers.values():
            watcher.release()

    def _unwatch(self, entity: int, kind: type) -> bool:
        if kind is Transform:
            self.moved.pop(entity, None)
        watcher = self._watchers.get((entity, kind))
        if watcher is not None:
            watcher.release()
            self.changed.pop(watcher, None)
            del self._watchers[entity, kind]
        return watcher is not None
