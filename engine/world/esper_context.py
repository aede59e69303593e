"""Switches esper to the esper world that a `World` keeps its entities in, and saves that.

esper has one current world for the whole process. It cannot make an entity with a given number,
nor say which number is next. A rollback needs both, so this module, and no other, reaches for its
private tables.
"""

import itertools
import weakref
from typing import Any, TypeAlias

import esper

SavedEntities: TypeAlias = tuple[dict[int, dict[type, Any]], set[int], int]
"""The components of each entity, the entities that await deletion, and the next number."""

_names = (f"tuftfx world {number}" for number in itertools.count(1))


class EsperContext:
    """One esper world. `with context:` makes it current, and then restores the one that was.

    Attributes:
        is_shared: Whether it is the game's own, which may change it at any time.
    """

    def __init__(self, shared_name: str | None) -> None:
        self.is_shared = shared_name is not None
        self._name = next(_names) if shared_name is None else shared_name
        self._outer: list[str] = []
        self.close = weakref.finalize(self, _delete, None if self.is_shared else self._name)

    def __enter__(self) -> None:
        self._outer.append(esper.current_world)
        if esper.current_world != self._name:
            esper.switch_world(self._name)

    def __exit__(self, *error: object) -> None:
        outer = self._outer.pop()
        if esper.current_world != outer:
            esper.switch_world(outer)

    def set_next_entity(self, number: int) -> None:
        """Choose the number that the next entity will get."""
        with self:
            esper._entity_count = itertools.count(number)

    def save(self) -> SavedEntities:
        """Which entities exist, and which components each holds."""
        with self:
            entities = {entity: parts.copy() for entity, parts in esper._entities.items()}
            next_entity = next(esper._entity_count)
            self.set_next_entity(next_entity)  # reading the number used it up
            return entities, set(esper._dead_entities), next_entity

    def load(self, saved: SavedEntities) -> None:
        """Put back what `save` returned."""
        entities, dead, next_entity = saved
        with self:
            esper.clear_database()
            for entity, parts in entities.items():
                esper._entities[entity] = parts.copy()
                for kind in parts:
                    esper._components.setdefault(kind, set()).add(entity)
            esper._dead_entities.update(dead)
            self.set_next_entity(next_entity)


def _delete(name: str | None) -> None:
    if name in esper.list_worlds() and name != esper.current_world:
        esper.delete_world(name)
