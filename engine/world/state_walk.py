"""Finds all of a simulation's state by walking it, so that no system has code for snapshots."""

from collections.abc import Callable, Iterable
from operator import is_
from typing import Any

import numpy as np

from tuftfx.components.base.data import Data, Value
from tuftfx.components.vector import Vector
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.storage.state import State

_Visit = Callable[["StateWalk", Any], Iterable[object]]

_VISITS: dict[type, _Visit | None] = {}
"""What `_visit_for` gave for each type that a walk has met."""


class StateWalk:
    """Every container that some objects reach.

    Most frames change only numbers, and leave the same containers holding each other. Checking for
    that is several times quicker than walking, so one walk serves for as long as it `is_current`.

    Attributes:
        sets, lists, components: Those that were found.
    """

    def __init__(self, roots: Iterable[object]) -> None:
        self.sets: list[set[Any]] = []
        self.lists: list[list[Any]] = []
        self.components: list[Data] = []
        self._dicts: list[dict[Any, Any]] = []
        self._arrays: list[Array] = []
        self._record_tables: list[dict[Any, Any]] = []
        self._with_scratch: list[State] = []
        self._contents: list[Iterable[object]] = []  # a live view of each container's items
        self._listed: list[tuple[dict[str, Any], str]] = []  # the attributes that a `State` names
        found, seen = list(roots), set[int]()
        for thing in found:
            try:
                visit = _VISITS[type(thing)]
            except KeyError:
                visit = _VISITS[type(thing)] = _visit_for(type(thing))
            if visit and id(thing) not in seen:
                seen.add(id(thing))
                found += visit(self, thing)
        self._links = self._find_links()

    def is_current(self) -> bool:
        """Whether a new walk would find the same."""
        links = self._find_links()
        return len(links) == len(self._links) and all(map(is_, links, self._links))

    def dicts(self) -> list[dict[Any, Any]]:
        """Those that were found, the attributes of each `State`, and the records there are now."""
        records = [each for table in self._record_tables for each in table.values()]
        return self._dicts + [each if type(each) is dict else each.__dict__ for each in records]

    def arrays(self) -> list[Array]:
        """Those that can be written to, and the parts of scratch arrays that are in use now."""
        return self._arrays + [part for each in self._with_scratch for part in each.arrays_in_use()]

    def _find_links(self) -> list[object]:
        """Everything that decided where the walk went."""
        links = [
            each for items in self._contents for each in items if _VISITS.get(type(each), True)
        ]
        return links + [attributes[name] for attributes, name in self._listed]

    def _visit_dict(self, table: dict[Any, Any]) -> Iterable[object]:
        self._dicts.append(table)
        self._contents += table, table.values()
        return (*table, *table.values())

    def _visit_set(self, members: set[Any]) -> Iterable[object]:
        self.sets.append(members)
        self._contents.append(members)
        return members

    def _visit_list(self, items: list[Any]) -> Iterable[object]:
        self.lists.append(items)
        self._contents.append(items)
        return items

    def _visit_tuple(self, items: tuple[Any, ...]) -> Iterable[object]:
        return items

    def _visit_array(self, array: Array) -> Iterable[object]:
        if isinstance(array.base, np.ndarray):
            return (array.base,)
        if array.size and array.flags.writeable:
            self._arrays.append(array)
        return ()

    def _visit_component(self, component: Data) -> Iterable[object]:
        """What a field holds is immutable, the game's, or watched along with the component."""
        self.components.append(component)
        return ()

    def _visit_state(self, state: State) -> Iterable[object]:
        attributes = state.__dict__
        self._dicts.append(attributes)
        self._contents.append(attributes.values())
        names = state.flat_attributes + state.record_attributes + state.scratch_attributes
        if not names:
            return attributes.values()
        for name in state.flat_attributes + state.record_attributes:
            table = attributes[name]
            (self.sets if type(table) is set else self._dicts).append(table)
        for name in state.record_attributes:
            self._record_tables.append(attributes[name])
        if state.scratch_attributes:
            self._with_scratch.append(state)
        rest = attributes.copy()
        for name in names:
            self._listed.append((attributes, name))
            del rest[name]
        return rest.values()


def _visit_for(kind: type) -> _Visit | None:
    """The method that lists an object of some type and returns what it holds, if it needs any."""
    for base, visit in (
        (Vector | Value, None),
        (Data, StateWalk._visit_component),
        (State, StateWalk._visit_state),
        (dict, StateWalk._visit_dict),
        (set, StateWalk._visit_set),
        (list, StateWalk._visit_list),
        (tuple, StateWalk._visit_tuple),
        (np.ndarray, StateWalk._visit_array),
    ):
        if issubclass(kind, base):
            return visit
    return None
