"""A world's own esper context. esper keeps one current context for the whole process."""

import itertools
import weakref
from collections.abc import Callable
from typing import Any

import esper

from tuftfx.systems.simulation import Event

Handler = Callable[[Event], object]
_names = (f"tuftfx world {number}" for number in itertools.count(1))


class Context:
    """`with context:` switches esper to it, and back to whatever was current."""

    def __init__(self) -> None:
        self._name = next(_names)
        self._outer: list[str] = []
        self._handlers: dict[str, list[Handler]] = {}
        # esper holds handlers weakly, and if one dies it looks for it in whichever context is
        # current. So it only gets relays, which outlive the context but do not keep it alive.
        self._relays: dict[str, Handler] = {}
        self.close = weakref.finalize(self, _delete, self._name, self._relays)

    def __enter__(self) -> None:
        self._outer.append(esper.current_world)
        esper.switch_world(self._name)

    def __exit__(self, *error: Any) -> None:
        esper.switch_world(self._outer.pop())

    def set_handler(self, name: str, handler: Handler) -> None:
        if handler not in self._handlers.setdefault(name, []):
            self._handlers[name].append(handler)
        if name not in self._relays:
            context = weakref.proxy(self)

            def relay(event: Event) -> None:
                for each in list(context._handlers[name]):
                    each(event)

            self._relays[name] = relay
            with self:
                esper.set_handler(name, relay)

    def remove_handler(self, name: str, handler: Handler) -> None:
        self._handlers[name] = [each for each in self._handlers.get(name, ()) if each != handler]


def _delete(name: str, relays: dict[str, Handler]) -> None:
    """`relays` is here only so that the finalizer keeps them alive until now."""
    if name in esper.list_worlds() and name != esper.current_world:
        esper.delete_world(name)
