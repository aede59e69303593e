"""Calls the game's handlers with a world's events."""

from collections.abc import Callable

import esper

from tuftfx.systems.simulation import Event
from tuftfx.world.esper_context import EsperContext

Handler = Callable[[Event], object]


class Handlers:
    """The handlers of one world, by event name.

    Unlike esper's, they are held strongly, so a lambda or a bound method goes on working.
    """

    def __init__(self, context: EsperContext) -> None:
        self._context = context
        self._by_name: dict[str, tuple[Handler, ...]] = {}

    def __bool__(self) -> bool:
        return any(self._by_name.values())

    def add(self, name: str, handler: Handler) -> None:
        self.remove(name, handler)
        self._by_name[name] += (handler,)

    def remove(self, name: str, handler: Handler) -> None:
        self._by_name[name] = tuple(h for h in self._by_name.get(name, ()) if h != handler)

    def dispatch(self, events: list[Event]) -> None:
        """Call the handlers of each event.

        A game that shares its esper world has event names of its own, so none is sent to esper.
        """
        with self._context:
            for event in events:
                for name in dict.fromkeys((event.kind, event.message or event.kind)):
                    for handler in self._by_name.get(name, ()):
                        handler(event)
                    if not self._context.is_shared:
                        esper.dispatch_event(name, event)
