"""Calls the game's handlers with a world's events."""

from collections.abc import Callable
from functools import partial

import esper

from tuftfx.systems.simulation import Event
from tuftfx.world.esper_context import EsperContext
from tuftfx.world.spelling import SpellChecker

Handler = Callable[[Event], object]


class Handlers:
    """The handlers of one world, by event name.

    Unlike esper's, they are held strongly, so a lambda or a bound method goes on working.
    """

    def __init__(self, context: EsperContext, spelling: SpellChecker) -> None:
        self._context, self._spelling = context, spelling
        self._by_name: dict[str, tuple[Handler, ...]] = {}

    def __bool__(self) -> bool:
        return any(self._by_name.values()) or self._context.has_handlers

    def add(self, name: str, handler: Handler) -> None:
        self._spelling.note_handler(name)
        self._by_name[name] = (*self._others(name, handler), handler)

    def remove(self, name: str, handler: Handler) -> None:
        self._spelling.note_handler(name)
        self._by_name[name] = self._others(name, handler)

    def calls_for(self, event: Event) -> list[Callable[[], object]]:
        """The calls that tell an event's handlers of it. Make them with the context current.

        A game that shares its esper world has event names of its own, so none is sent to esper.
        """
        calls: list[Callable[[], object]] = []
        for name in dict.fromkeys((event.kind, event.message or event.kind)):
            calls += [partial(handler, event) for handler in self._by_name.get(name, ())]
            if self._context.has_handlers:
                calls.append(partial(esper.dispatch_event, name, event))
        return calls

    def _others(self, name: str, handler: Handler) -> tuple[Handler, ...]:
        return tuple(each for each in self._by_name.get(name, ()) if each != handler)
