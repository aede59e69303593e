"""Compares and copies components, and carries the changes between two versions over to a third."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tuftfx.components.base.data import Data
from tuftfx.components.base.introspection import field_values, is_frozen


def are_alike(a: Any, b: Any) -> bool:
    """Whether two stored values say the same. `==` compares components by identity."""
    if a is b:
        return True
    if isinstance(a, Data):
        return type(a) is type(b) and not changed_fields(a, b)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(are_alike, a, b))
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return type(a) is type(b) and np.array_equal(a, b)
    return type(a) is type(b) and bool(a == b)


def changed_fields(old: Data, new: Data) -> list[str]:
    """The names of the fields that differ between two values of one class."""
    after = field_values(new)
    return [name for name, value in field_values(old).items() if not are_alike(value, after[name])]


def detached(value: Any, copies: dict[int, Any]) -> Any:
    """A copy that shares nothing mutable with `value`. What shares `copies` shares its parts."""
    if _is_list_of_parts(value):
        return tuple(detached(item, copies) for item in value)
    if not isinstance(value, Data) or is_frozen(value):
        return value
    if id(value) not in copies:
        fields = {name: (old, detached(old, copies)) for name, old in field_values(value).items()}
        parts = {name: new for name, (old, new) in fields.items() if new is not old}
        copies[id(value)] = value.replace(**parts)
    return copies[id(value)]


def apply_changes(target: Data, old: Data, new: Data) -> None:
    """Make to `target`, which began as a copy of `old`, the changes that lead to `new`.

    A field that has been given another value since keeps it. Parts and generators stay the same
    objects where they can, so they run on. If the result would not be valid, in itself or in a
    world that holds it, this raises and changes nothing.
    """
    updates: list[tuple[Data, dict[str, Any]]] = []
    result = _merged(target, old, new, updates)
    for watcher in target._watchers:
        result._check_dims(watcher.dims)
        if watcher.validate and watcher.component is target:
            watcher.validate(result)
    for data, _ in updates:
        data._announce()  # first, so that an exception cannot leave a change unheard
    for data, fields in updates:
        vars(data).update(fields)
    target._watch_parts()


def _merged(own: Data, old: Data, new: Data, updates: list[tuple[Data, dict[str, Any]]]) -> Data:
    """A checked copy of `own` with the changes. `updates` gets what would make them in place."""
    checked, in_place = dict[str, Any](), dict[str, Any]()
    for name in changed_fields(old, new):
        mine, before, after = (getattr(each, name) for each in (own, old, new))
        if _is_list_of_parts(mine) and _is_list_of_parts(after) and len(mine) == len(before):
            pairs = list(_merged_parts(mine, before, after, updates))
            checked[name], in_place[name] = (tuple(each) for each in zip(*pairs, strict=True))
        elif are_alike(mine, before):
            checked[name] = in_place[name] = detached(after, {})
        elif isinstance(mine, Data) and type(mine) is type(before) is type(after):
            checked[name] = _merged(mine, before, after, updates)
            in_place[name] = checked[name] if is_frozen(mine) else mine
    result = own.replace(**checked)
    if not is_frozen(own):
        updates.append((own, in_place))
    return result


def _is_list_of_parts(value: Any) -> bool:
    return type(value) is tuple and any(isinstance(v, Data) and not is_frozen(v) for v in value)


def _merged_parts(
    own: tuple[Data, ...], old: tuple[Data, ...], new: tuple[Data, ...],
    updates: list[tuple[Data, dict[str, Any]]],
) -> Iterator[tuple[Data, Data]]:  # fmt: skip
    """For each new part, its checked copy and the object to keep. Class and name match them up."""
    left = [(mine, was) for mine, was in zip(own, old, strict=True) if type(mine) is type(was)]
    for part in new:
        key = type(part), getattr(part, "name", None)
        match = next((p for p in left if (type(p[1]), getattr(p[1], "name", None)) == key), None)
        if match:
            left.remove(match)
            yield _merged(*match, part, updates), match[0]
        else:
            yield (fresh := detached(part, {})), fresh
