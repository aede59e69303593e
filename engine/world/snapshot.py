"""Saves a world's state for a rollback, by walking the simulation, so no system has code for it.

The walk notes the contents of every list, dict, set, array and `State` that it reaches,
and restoring puts each back *into the same object*. So references between them, callbacks and
the components that the game holds all stay good. Immutable values are shared, and whatever
belongs to the game is left alone.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, compress
from typing import Any

import numpy as np

from tuftfx.components.base.change_tracking import Watcher, restore_fields
from tuftfx.components.base.data import Data, Value
from tuftfx.components.base.introspection import is_frozen
from tuftfx.components.vector import Vector
from tuftfx.systems.storage.component_index import ComponentMap
from tuftfx.systems.storage.state import State
from tuftfx.world.esper_context import SavedEntities

_Objects = Iterable[object]


class Snapshot:
    """A world's state at one moment, for `World.restore`. It lives in memory only."""

    def __init__(self, owner: object, entities: SavedEntities, roots: _Objects) -> None:
        self._owner, self._entities = owner, entities
        self._tables: list[tuple[Any, Any]] = []  # dicts and sets, and the attributes of objects
        self._lists: list[tuple[list[Any], list[Any]]] = []
        self._arrays: dict[int, tuple[Any, bytes]] = {}
        self._watchers: list[tuple[Watcher, list[Data]]] = []
        self._fields: list[tuple[Data, dict[str, Any]]] = []
        found, seen = list(roots), set[int]()
        while found:  # a generation at a time, and each kind all at once, to keep the loops in C
            savers = list(map(_SAVERS.__getitem__, map(type, found)))
            batches = defaultdict(list)
            for save, thing in zip(filter(None, savers), compress(found, savers), strict=True):
                if id(thing) not in seen:
                    seen.add(id(thing))
                    batches[save].append(thing)
            found = [*chain.from_iterable(save(self, batch) for save, batch in batches.items())]

    def __reduce__(self) -> Any:
        raise TypeError("a snapshot belongs to one world in one process, and cannot be copied")

    def _restore(self) -> None:
        for table, saved in self._tables:
            table.clear()
            table.update(saved)
        for items, saved in self._lists:
            items[:] = saved
        for array, content in self._arrays.values():
            memoryview(array.reshape(-1, order="A").view(np.uint8))[:] = content
        for watcher, parts in self._watchers:
            watcher.parts = parts
        for data, values in self._fields:
            restore_fields(data, values)

    def _save_dicts(self, tables: list[dict[Any, Any]]) -> _Objects:
        return chain(*tables, self._save_values(tables))

    def _save_values(self, tables: list[dict[Any, Any]]) -> _Objects:
        self._tables += zip(tables, map(dict.copy, tables), strict=True)
        return chain.from_iterable(map(dict.values, tables))

    def _save_component_maps(self, tables: list[dict[Any, Any]]) -> _Objects:
        self._save_values(tables)
        return ()

    def _save_sets(self, sets: list[set[Any]]) -> _Objects:
        self._tables += zip(sets, map(set.copy, sets), strict=True)
        return chain.from_iterable(sets)

    def _save_lists(self, lists: list[list[Any]]) -> _Objects:
        self._lists += zip(lists, map(list.copy, lists), strict=True)
        return chain.from_iterable(lists)

    def _save_tuples(self, tuples: list[tuple[Any, ...]]) -> _Objects:
        return chain.from_iterable(tuples)

    def _save_arrays(self, arrays: list[Any]) -> _Objects:
        for array in arrays:
            while isinstance(array.base, np.ndarray):
                array = array.base
            if array.flags.writeable:
                self._save_bytes(array)
        return ()

    def _save_bytes(self, array: Any) -> None:
        if array.size and id(array) not in self._arrays:
            self._arrays[id(array)] = (array, array.tobytes("A"))

    def _save_objects(self, things: list[State]) -> _Objects:
        return self._save_values(list(map(vars, things)))

    def _save_in_part(self, things: list[State]) -> _Objects:
        self._save_objects(things)
        for thing in things:
            for part in thing.arrays_in_use():
                self._save_bytes(part)
            skipped = thing.scratch_attributes
            yield from (value for name, value in vars(thing).items() if name not in skipped)

    def _save_watchers(self, watchers: list[Watcher]) -> _Objects:
        self._watchers += [(watcher, watcher.parts) for watcher in watchers]
        return chain.from_iterable(watcher.parts for watcher in watchers)

    def _save_fields(self, parts: list[Data]) -> _Objects:
        """Save components. What a field holds is immutable, the game's, or has a watcher."""
        self._fields += [(data, data.__dict__.copy()) for data in parts if not is_frozen(data)]
        return ()


class _Savers(dict[type, Any]):
    """By type, the method that saves such objects and returns what they hold, or else None."""

    def __missing__(self, kind: type) -> Any:
        return self.setdefault(kind, _saver_for(kind))


def _saver_for(kind: type) -> Any:
    for base, save in (
        (Vector | Value, None),
        (ComponentMap, Snapshot._save_component_maps),
        (dict, Snapshot._save_dicts),
        (set, Snapshot._save_sets),
        (list, Snapshot._save_lists),
        (tuple, Snapshot._save_tuples),
        (np.ndarray, Snapshot._save_arrays),
        (Watcher, Snapshot._save_watchers),
        (Data, Snapshot._save_fields),
    ):
        if issubclass(kind, base):
            return save
    if not issubclass(kind, State):
        return None
    return Snapshot._save_in_part if kind.scratch_attributes else Snapshot._save_objects


_SAVERS = _Savers()
