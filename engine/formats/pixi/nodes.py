"""Reads a JSON file as values that know their place in it, so that each error can name that."""

import contextlib
import json
from typing import Any, TypeAlias

from tuftfx.components.base import checks
from tuftfx.components.base.data import Check
from tuftfx.formats import limits
from tuftfx.formats.io import disk
from tuftfx.formats.problems import Place
from tuftfx.formats.source_file import SourceFile

Pair: TypeAlias = tuple[float, float]

_MAX_ITEMS = 4096


class Node:
    """One value. That of a missing key is None, as is null, and both are false.

    A getter reports a value that is bad, and raises `ReportedError`.
    """

    def __init__(self, file: SourceFile, place: Place, value: Any) -> None:
        self.file, self.place, self.value = file, place, value

    def __bool__(self) -> bool:
        return bool(self.value)

    def __getitem__(self, key: str) -> "Node":
        table = {} if self.value is None else self._of_type(dict, "an object")
        return Node(self.file, (*self.place, key), table.get(key))

    def items(self, most: int = _MAX_ITEMS, fewest: int = 1) -> list["Node"]:
        values = self._of_type(list, "a list")
        with self.checked():
            if not fewest <= len(values) <= most:
                raise ValueError(f"needs from {fewest} to {most:,} items, not {len(values):,}")
        return [Node(self.file, (*self.place, nth), each) for nth, each in enumerate(values)]

    def text(self) -> str:
        return str(self._of_type(str, "a string"))

    def number(self, default: float | None = None, check: Check = checks.number) -> float:
        """It can be in quotes, as a web form leaves it. With no default it must be there."""
        if self.value in (None, "") and default is not None:
            return default
        value = self._of_type(str | int | float, "a number")
        with contextlib.suppress(ValueError):
            value = float(value) if isinstance(value, str) else value
        with self.checked():
            return float(check(value))

    def pair(self, first: str, second: str, default: float | None = 0) -> Pair:
        return self[first].number(default), self[second].number(default)

    def checked(self) -> contextlib.AbstractContextManager[None]:
        """A block whose errors are reported as problems of this value."""
        return self.file.required(self.place)

    def note(self, message: str) -> None:
        self.file.note(self.place, message)

    def _of_type(self, kind: Any, description: str) -> Any:
        with self.checked():
            if self.value is None:
                raise ValueError("it is missing")
            if not isinstance(self.value, kind):
                raise TypeError(f"must be {description}, not {json.dumps(self.value)[:40]}")
        return self.value


def root_of(file: SourceFile, data: bytes) -> Node:
    """Parse a file. Raises `FileError` unless it is JSON, and within the limits."""
    text = disk.decode_text(data)
    if text.count(",") > limits.MAX_KEYS:
        file.stop(f"it has over the limit of {limits.MAX_KEYS:,} values")
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        file.stop(f"it is not JSON: {cause} at column {error.colno}", error.lineno)
    except ValueError:  # Python's own limit on the digits of an integer
        file.stop("it has a number with thousands of digits")
    level = [value]
    for _ in range(limits.MAX_NESTING):
        groups = [each.values() if isinstance(each, dict) else each for each in level]
        level = [each for g in groups if not isinstance(g, str | int | float | None) for each in g]
    if level:
        file.stop(f"it nests deeper than the limit of {limits.MAX_NESTING}")
    return Node(file, (), value)
