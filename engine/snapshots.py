"""Rollback. A snapshot is found by walking the simulation, so no system has code for it.

The walk notes the contents of every list, dict, set, array and object of ours that it reaches,
and restoring puts each back *into the same object*. So references between them, callbacks and
the components that the game holds all stay good. Immutable values are shared, and whatever
belongs to the game is left alone.

A class can save it work with `_scratch`, the names of attributes that carry nothing from one
call to the next, or with `_in_use()`, which returns the parts of its arrays that do.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tuftfx.components.data import Data, Watcher
from tuftfx.components.vector import Vector
from tuftfx.systems.simulation import System

_OURS = ("tuftfx.systems.", "tuftfx.clock")


class Snapshot:
    """A world's state at one moment, for `World.restore`. It lives in memory only."""

    __slots__ = ("_arrays", "_entities", "_fields", "_lists", "_owner", "_slots", "_tables")

    def __init__(self, owner: object, entities: Any, roots: Iterable[object]) -> None:
        self._owner, self._entities = owner, entities
        self._tables: list[tuple[Any, Any]] = []  # dicts and sets, and the attributes of objects
        self._lists: list[tuple[list[Any], list[Any]]] = []
        self._arrays: dict[int, tuple[np.ndarray[Any, Any], bytes]] = {}
        self._slots: list[tuple[object, dict[str, Any]]] = []
        self._fields: list[tuple[Data, dict[str, Any]]] = []
        found, seen = list(roots), set[int]()
        while found:
            generation, found = found, []
            for thing in generation:
                save = _SAVERS[type(thing)]
                if save is not None and id(thing) not in seen:
                    seen.add(id(thing))
                    found += save(self, thing)

    def __reduce__(self) -> Any:
        raise TypeError("a snapshot belongs to one world in one process, and cannot be copied")

    def _put_back(self) -> None:
        for table, saved in self._tables:
            table.clear()
            table.update(saved)
        for items, saved in self._lists:
            items[:] = saved
        for array, content in self._arrays.values():
            _bytes_of(array)[:] = content
        for thing, values in self._slots:
            for name, value in values.items():
                setattr(thing, name, value)
        for data, values in self._fields:
            _put_fields_back(data, values)

    def _save_dict(self, table: dict[Any, Any]) -> Iterable[object]:
        self._tables.append((table, table.copy()))
        return (*table, *table.values())

    def _save_set(self, items: set[Any]) -> Iterable[object]:
        self._tables.append((items, items.copy()))
        return items

    def _save_list(self, items: list[Any]) -> Iterable[object]:
        self._lists.append((items, items.copy()))
        return items

    def _save_tuple(self, items: tuple[Any, ...]) -> Iterable[object]:
        return items

    def _save_array(self, array: Any) -> Iterable[object]:
        while isinstance(array.base, np.ndarray):
            array = array.base
        if array.flags.writeable:
            self._save_bytes(array)
        return ()

    def _save_bytes(self, array: Any) -> None:
        if array.size and id(array) not in self._arrays:
            self._arrays[id(array)] = (array, array.tobytes("A"))

    def _save_object(self, thing: Any) -> Iterable[object]:
        attributes: dict[str, Any] = vars(thing)
        self._tables.append((attributes, attributes.copy()))
        return attributes.values()

    def _save_thriftily(self, thing: Any) -> Iterable[object]:
        self._save_object(thing)
        for part in thing._in_use() if hasattr(thing, "_in_use") else ():
            self._save_bytes(part)
        return [value for name, value in vars(thing).items() if name not in thing._scratch]

    def _save_slots(self, thing: Any) -> Iterable[object]:
        values = {name: getattr(thing, name) for name in thing.__slots__ if name[:2] != "__"}
        self._slots.append((thing, values))
        return values.values()

    def _save_watcher(self, watcher: Watcher) -> Iterable[object]:
        self._slots.append((watcher, {"parts": watcher.parts}))
        return watcher.parts

    def _save_fields(self, data: Data) -> Iterable[object]:
        """What is in a field is immutable, or the game's, or has a watcher that reaches it."""
        if not data._frozen:
            self._fields.append((data, vars(data).copy()))
        return ()


class _Savers(dict[type, Callable[[Snapshot, Any], Iterable[object]] | None]):
    """By type: what notes a thing's contents and returns the things in it, if anything does."""

    def __missing__(self, kind: type) -> Any:
        self[kind] = _saver_for(kind)
        return self[kind]


def _saver_for(kind: type) -> Any:
    for base, save in (
        (Vector, None),
        (dict, Snapshot._save_dict),
        (set, Snapshot._save_set),
        (list, Snapshot._save_list),
        (tuple, Snapshot._save_tuple),
        (np.ndarray, Snapshot._save_array),
        (Watcher, Snapshot._save_watcher),
        (Data, Snapshot._save_fields),
    ):
        if issubclass(kind, base):
            return save
    if not (kind.__module__.startswith(_OURS) or issubclass(kind, System)):
        return None
    if kind.__module__.startswith("tuftfx.systems.kernels.") or _is_frozen(kind):
        return None
    if hasattr(kind, "_scratch"):
        return Snapshot._save_thriftily
    return Snapshot._save_slots if hasattr(kind, "__slots__") else Snapshot._save_object


_SAVERS = _Savers()


def _is_frozen(kind: Any) -> bool:
    return hasattr(kind, "__dataclass_params__") and kind.__dataclass_params__.frozen


def _bytes_of(array: Any) -> memoryview:
    return memoryview(array.reshape(-1, order="A").view(np.uint8))


def _put_fields_back(data: Data, saved: dict[str, Any]) -> None:
    """A component can be in other worlds too, which keep watching it and hear of the change."""
    fields, watchers = vars(data), data._watchers
    changed = watchers and any(fields[name] is not saved[name] for name in data._checks)
    fields.clear()
    fields.update(saved, _watchers=watchers)
    if changed:
        data._announce()
