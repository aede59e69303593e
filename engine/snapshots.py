"""Rollback. A snapshot is found by walking the simulation, so no system has code for it.

The walk notes the contents of every list, dict, set, array and object of ours that it reaches,
and restoring puts each back *into the same object*. So references between them, callbacks and
the components that the game holds all stay good. Immutable values are shared, and whatever
belongs to the game is left alone.

A class can save it work with `_scratch`, the names of attributes that carry nothing from one
call to the next, or with `_in_use()`, which returns the parts of its arrays that do.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, compress
from typing import Any

import numpy as np

from tuftfx.components.data import Data, Value, Watcher
from tuftfx.components.vector import Vector
from tuftfx.systems.entities import Parts

_OURS = ("tuftfx.systems.", "tuftfx.clock")
_Found = Iterable[object]


class Snapshot:
    """A world's state at one moment, for `World.restore`. It lives in memory only."""

    def __init__(self, owner: object, entities: Any, roots: _Found) -> None:
        self._owner, self._entities = owner, entities
        self._tables: list[tuple[Any, Any]] = []  # dicts and sets, and the attributes of objects
        self._lists: list[tuple[list[Any], list[Any]]] = []
        self._arrays: dict[int, tuple[Any, bytes]] = {}
        self._slots: list[tuple[object, dict[str, Any]]] = []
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

    def _put_back(self) -> None:
        for table, saved in self._tables:
            table.clear()
            table.update(saved)
        for items, saved in self._lists:
            items[:] = saved
        for array, content in self._arrays.values():
            memoryview(array.reshape(-1, order="A").view(np.uint8))[:] = content
        for thing, values in self._slots:
            for name, value in values.items():
                setattr(thing, name, value)
        for data, values in self._fields:
            _put_fields_back(data, values)

    def _save_dicts(self, tables: list[dict[Any, Any]]) -> _Found:
        return chain(*tables, self._save_values(tables))

    def _save_values(self, tables: list[dict[Any, Any]]) -> _Found:
        self._tables += zip(tables, map(dict.copy, tables), strict=True)
        return chain.from_iterable(map(dict.values, tables))

    def _save_parts(self, tables: list[dict[Any, Any]]) -> _Found:
        self._save_values(tables)
        return ()

    def _save_sets(self, sets: list[set[Any]]) -> _Found:
        self._tables += zip(sets, map(set.copy, sets), strict=True)
        return chain.from_iterable(sets)

    def _save_lists(self, lists: list[list[Any]]) -> _Found:
        self._lists += zip(lists, map(list.copy, lists), strict=True)
        return chain.from_iterable(lists)

    def _save_tuples(self, tuples: list[tuple[Any, ...]]) -> _Found:
        return chain.from_iterable(tuples)

    def _save_arrays(self, arrays: list[Any]) -> _Found:
        for array in arrays:
            while isinstance(array.base, np.ndarray):
                array = array.base
            if array.flags.writeable:
                self._save_bytes(array)
        return ()

    def _save_bytes(self, array: Any) -> None:
        if array.size and id(array) not in self._arrays:
            self._arrays[id(array)] = (array, array.tobytes("A"))

    def _save_objects(self, things: list[Any]) -> _Found:
        return self._save_values(list(map(vars, things)))

    def _save_thriftily(self, things: list[Any]) -> _Found:
        self._save_objects(things)
        for thing in things:
            for part in thing._in_use() if hasattr(thing, "_in_use") else ():
                self._save_bytes(part)
            yield from (value for name, value in vars(thing).items() if name not in thing._scratch)

    def _save_slots(self, things: list[Any]) -> _Found:
        for thing in things:
            values = {name: getattr(thing, name) for name in thing.__slots__ if name[:2] != "__"}
            self._slots.append((thing, values))
            yield from values.values()

    def _save_watchers(self, watchers: list[Watcher]) -> _Found:
        self._slots += [(watcher, {"parts": watcher.parts}) for watcher in watchers]
        return chain.from_iterable(watcher.parts for watcher in watchers)

    def _save_fields(self, parts: list[Data]) -> _Found:
        """What is in a field is immutable, or the game's, or has a watcher that reaches it."""
        self._fields += [(data, data.__dict__.copy()) for data in parts if not data._frozen]
        return ()


class _Savers(dict[type, Any]):
    """By type: what notes the contents of such things and returns what is in them, if any does."""

    def __missing__(self, kind: type) -> Any:
        self[kind] = _saver_for(kind)
        return self[kind]


def _saver_for(kind: type) -> Any:
    for base, save in (
        (Vector | Value, None),
        (Parts, Snapshot._save_parts),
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
    if not any(base.__module__.startswith(_OURS) for base in kind.__mro__):
        return None
    if kind.__module__.startswith("tuftfx.systems.kernels.") or _is_frozen(kind):
        return None
    if hasattr(kind, "_scratch"):
        return Snapshot._save_thriftily
    return Snapshot._save_slots if hasattr(kind, "__slots__") else Snapshot._save_objects


_SAVERS = _Savers()


def _is_frozen(kind: Any) -> bool:
    return hasattr(kind, "__dataclass_params__") and kind.__dataclass_params__.frozen


def _put_fields_back(data: Data, saved: dict[str, Any]) -> None:
    """A component can be in other worlds too, which keep watching it and hear of the change."""
    fields, watchers = vars(data), data._watchers
    changed = watchers and any(fields[name] is not saved[name] for name in data._checks)
    fields.clear()
    fields.update(saved, _watchers=watchers)
    if changed:
        data._announce()
