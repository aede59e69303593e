"""The esper world that a world's entities live in. esper has one current for the whole process.

esper cannot make an entity with a given number, nor say which number is next. A rollback needs
both, so this module, and no other, reaches for its tables.
"""

import itertools
import weakref
from typing import Any

import esper

_names = (f"tuftfx world {number}" for number in itertools.count(1))


class EsperContext:
    """`with context:` switches esper to it, and back to whatever was current.

    Attributes:
        is_shared: Whether it is the host's, which may change it at any time.
    """

    def __init__(self, hosts: str | None) -> None:
        self.is_shared = hosts is not None
        self._name = next(_names) if hosts is None else hosts
        self._outer: list[str] = []
        self.close = weakref.finalize(self, _delete, None if self.is_shared else self._name)

    def __enter__(self) -> None:
        self._outer.append(esper.current_world)
        if esper.current_world != self._name:
            esper.switch_world(self._name)

    def __exit__(self, *error: Any) -> None:
        outer = self._outer.pop()
        if esper.current_world != outer:
            esper.switch_world(outer)

    @property
    def next_entity(self) -> int:
        with self:
            number = next(esper._entity_count)
            esper._entity_count = itertools.count(number)
        return number

    @next_entity.setter
    def next_entity(self, number: int) -> None:
        with self:
            esper._entity_count = itertools.count(number)

    def save(self) -> tuple[Any, ...]:
        """Which entities exist, and which components each holds."""
        with self:
            entities = {entity: parts.copy() for entity, parts in esper._entities.items()}
            return entities, set(esper._dead_entities), self.next_entity

    def load(self, saved: tuple[Any, ...]) -> None:
        entities, dead, next_entity = saved
        with self:
            esper.clear_database()
            for entity, parts in entities.items():
                esper._entities[entity] = parts.copy()
                for kind in parts:
                    esper._components.setdefault(kind, set()).add(entity)
            esper._dead_entities.update(dead)
            self.next_entity = next_entity


def _delete(name: str | None) -> None:
    if name is not None and name in esper.list_worlds() and name != esper.current_world:
        esper.delete_world(name)
