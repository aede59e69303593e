"""Reads and replaces a value by its path: the keys, fields and indices that lead to it."""

from collections.abc import Mapping
from typing import Any

from tuftfx.components.base.data import Data
from tuftfx.components.base.introspection import field_checks
from tuftfx.formats.problems import Place


def value_at(root: Any, path: Place) -> Any:
    """The value at a path. Raises `LookupError` if there is none."""
    value = root
    for key in path:
        if isinstance(value, Data) and key in field_checks(value):
            value = getattr(value, str(key))
        elif isinstance(value, tuple if isinstance(key, int) else Mapping):
            container: Any = value
            value = container[key]
        else:
            raise KeyError(key)
    return value


def with_value_at(root: Any, path: Place, value: Any) -> Any:
    """A copy of `root` with one value changed. Each field on the way checks what it is given."""
    if not path:
        return value
    key = path[0]
    inner = with_value_at(value_at(root, (key,)), path[1:], value)
    if isinstance(key, int):
        return (*root[:key], inner, *root[key + 1 :])
    return root.replace(**{key: inner})
