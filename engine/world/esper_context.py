"""Reads and writes the tables of the esper world that a `World` keeps its entities in.

esper's functions act only on the current world, which every thread shares. They also cannot make
an entity with a given number, nor say which is next, and a rollback needs both. So this module
works on esper's private tables, which are alike from 2.1 to 3.9, and never switches worlds.
"""

import itertools
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import esper

from tuftfx.components.base import checks
from tuftfx.components.base.errors import named, suggestion
from tuftfx.world import esper_routing
from tuftfx.world.esper_routing import GAME, Variables

Parts: TypeAlias = dict[type, Any]
"""An entity's components, by the type that esper keeps each under."""

SavedEntities: TypeAlias = tuple[dict[int, Parts], set[int], int]
"""The components of each entity, the entities that await deletion, and the next number."""

ESPER_2_WORLD: Any = GAME.get("World")
"""The class `esper.World`. It is None from 3.0 on, where worlds have names instead."""

# In these, a switch of worlds loses the flag that says that the cached queries are stale.
_SWITCH_FORGETS_CHANGES = GAME.get("version") in ("3.6", "3.7")
_private_numbers = itertools.count(1)


class _ChangeSentinel:
    """A type that no entity has. esper drops its cached query when any entity changes."""


class EsperContext:
    """One esper world. Its entities are the primary state; its index and caches follow from them.

    Attributes:
        is_shared: Whether it is the game's own, which may change it at any time.
    """

    def __init__(self, *, is_shared: bool) -> None:
        self.is_shared = is_shared
        self._last_read: object = None

    def run(self, function: Callable[..., object], *args: Any) -> None:
        """Call `function`, which runs a game's code. To that code, this world is current."""
        raise NotImplementedError

    def adopt(self, system: object) -> None:
        """Give a game's system whatever it needs to reach this world."""

    @property
    def has_handlers(self) -> bool:
        """Whether any esper handler is to hear our events. A game's own world has its own names."""
        return not self.is_shared and bool(self._variables().get("event_registry"))

    @property
    def entities(self) -> dict[int, Parts]:
        """Every entity, those that await deletion too. Change them only by `put`."""
        return self._variables()["_entities"]  # type: ignore[no-any-return]

    @property
    def dead(self) -> set[int]:
        """The entities that await deletion."""
        return self._variables()["_dead_entities"]  # type: ignore[no-any-return]

    def parts(self, entity: int) -> Parts | None:
        """An entity's components, or None if it does not exist or awaits deletion."""
        variables = self._variables()
        return None if entity in variables["_dead_entities"] else variables["_entities"].get(entity)

    def entities_with(self, base: type) -> set[int]:
        """The entities that have a component of any class derived from `base`."""
        index = self._variables()["_components"]
        return set[int]().union(*(index[kind] for kind in index if issubclass(kind, base)))

    def put(self, entity: int, parts: Parts | None) -> None:
        """Give an entity exactly these components, or delete it for None.

        The index never lists what an entity lacks, so no query raises if this is cut short.
        """
        variables, was_read = self._variables(), not self.has_changed()
        entities, index = variables["_entities"], variables["_components"]
        self._clear_caches()
        for kind in entities.get(entity, {}).keys() - (parts or ()):
            _unlist(index, kind, [entity])
        if parts is None:
            entities.pop(entity, None)
            variables["_dead_entities"].discard(entity)
        else:
            entities[entity] = parts
            for kind in parts:
                index.setdefault(kind, set()).add(entity)
        if was_read:
            self.mark_read()

    def has_changed(self) -> bool:
        """Whether anything but `put` may have changed an entity since `mark_read`.

        A deferred deletion does not count, as it changes no query.
        """
        variables = self._variables()
        cached = variables["_get_component_cache"].get(_ChangeSentinel, ())
        return cached is not self._last_read or variables.get("_cache_dirty", False)

    def mark_read(self) -> None:
        """Note that every change so far has been seen."""
        if self._variables().get("_cache_dirty"):
            self._clear_caches()
            self._assign("_cache_dirty", False)
        self._last_read = self._variables()["_get_component_cache"].setdefault(_ChangeSentinel, [])

    def next_entity(self) -> int:
        """The number that the next entity will get."""
        return int(repr(self._variables()["_entity_count"]).strip("count()"))  # `next` uses it up

    def set_next_entity(self, number: int) -> None:
        """Choose the number that the next entity will get."""
        self._assign("_entity_count", itertools.count(number))

    def save(self) -> SavedEntities:
        """Which entities exist, and which components each holds."""
        entities = {entity: parts.copy() for entity, parts in self.entities.items()}
        return entities, set(self.dead), self.next_entity()

    def load(self, saved: SavedEntities) -> None:
        """Put back what `save` returned. If it is cut short, call it again."""
        entities, dead, next_entity = saved
        variables = self._variables()
        self._clear_caches()
        for name in ("_dead_entities", "_components", "_entities"):
            variables[name].clear()
        variables["_entities"].update({entity: parts.copy() for entity, parts in entities.items()})
        variables["_dead_entities"].update(dead)
        self.set_next_entity(next_entity)
        self.reindex()

    def reindex(self) -> None:
        """Make the index agree with the entities. If it does already, queries keep their order."""
        entities, index = self.entities, self._variables()["_components"]
        self._clear_caches()
        for kind, members in list(index.items()):
            _unlist(index, kind, [each for each in members if kind not in entities.get(each, ())])
        for entity, parts in entities.items():
            for kind in parts:
                index.setdefault(kind, set()).add(entity)
        self.dead.intersection_update(entities)

    def close(self) -> None:
        """Let go of the entities, unless they are the game's."""
        if not self.is_shared:
            self.load(({}, set(), 1))

    def _variables(self) -> Variables:
        raise NotImplementedError

    def _assign(self, name: str, value: object) -> None:
        self._variables()[name] = value

    def _clear_caches(self) -> None:
        variables = self._variables()
        variables["_get_component_cache"].clear()
        variables["_get_components_cache"].clear()


def _unlist(index: dict[type, set[int]], kind: type, entities: Iterable[int]) -> None:
    members = index.get(kind, set())
    for entity in entities:
        members.discard(entity)
    if not members:
        index.pop(kind, None)


class _PrivateContext(EsperContext):
    """A world for esper 3 that esper's own list does not have, so no other thread can see it."""

    def __init__(self) -> None:
        super().__init__(is_shared=False)
        self._own = esper_routing.new_variables()

    def run(self, function: Callable[..., object], *args: Any) -> None:
        if "process" not in self._own:  # not before, as only the garbage collector can free a copy
            name = f"tuftfx world {next(_private_numbers)}"
            self._own = esper_routing.copy_of_esper(self._own, name)
        esper_routing.run_in(self._own, function, *args)

    def _variables(self) -> Variables:
        return self._own


class _NamedContext(EsperContext):
    """One of a game's worlds in esper 3, whether or not it is current."""

    def __init__(self, name: str) -> None:
        super().__init__(is_shared=True)
        self._name = name

    def run(self, function: Callable[..., object], *args: Any) -> None:
        esper_routing.run_in(self._name, function, *args)

    def has_changed(self) -> bool:
        return super().has_changed() or (_SWITCH_FORGETS_CHANGES and len(esper.list_worlds()) > 1)

    def _variables(self) -> Variables:
        return esper_routing.variables_of(self._name)

    def _assign(self, name: str, value: object) -> None:
        variables = self._variables()
        variables[name] = value
        # Before 3.8, esper goes back to what it stored even for a world that is now current.
        esper_routing.store(self._name, variables)


class _ObjectContext(EsperContext):
    """An `esper.World` of esper 2, where no world is current, and handlers belong to none."""

    def __init__(self, shared: object | None) -> None:
        super().__init__(is_shared=shared is not None)
        self._world = ESPER_2_WORLD() if shared is None else shared

    def run(self, function: Callable[..., object], *args: Any) -> None:
        function(*args)

    def adopt(self, system: object) -> None:
        """Set a processor's `world` as esper would, unless it has its own use for that name."""
        if isinstance(system, esper.Processor):
            present = vars(system).get("world")
            if present is None or isinstance(present, ESPER_2_WORLD):
                vars(system)["world"] = self._world

    def next_entity(self) -> int:
        return int(self._variables()["_next_entity_id"]) + 1

    def set_next_entity(self, number: int) -> None:
        self._assign("_next_entity_id", number - 1)

    def _variables(self) -> Variables:
        return vars(self._world)


def esper_context(esper_world: Any) -> EsperContext:
    """Check `World`'s argument of that name, and return its context. None is a private one."""
    if ESPER_2_WORLD:
        if esper_world is None or isinstance(esper_world, ESPER_2_WORLD):
            return _ObjectContext(esper_world)
        raise TypeError(
            f"World.esper_world: worlds have no names in esper {GAME['version']}; give your "
            f"esper.World itself, not {esper_world!r}"
        )
    if esper_world is None:
        return _PrivateContext()
    name, known = named("World.esper_world", checks.text, esper_world), esper.list_worlds()
    if name not in known:
        raise ValueError(f"World.esper_world: esper has no world {name!r}{suggestion(name, known)}")
    return _NamedContext(name)
