"""The values of a file that have names. Each is read once, when it is first used."""

from collections.abc import Callable
from typing import Any

from tuftfx.formats import limits
from tuftfx.formats.problems import Place, ReportedError
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.hints import no_name

_UNSOUND = object()


class Names:
    """`read` is `Reader.value`."""

    def __init__(self, document: Document, read: Callable[[Any, Place, Any], Any]) -> None:
        self._document, self._read = document, read
        self._written: dict[str, tuple[Any, Place, Any]] = {}
        self._values: dict[str, Any] = {}
        self._reading: list[str] = []

    def declare(self, name: str, raw: Any, place: Place, takes: Any) -> None:
        if name in self._written:
            section = self._written[name][1][0]
            self._document.report(place, f"the name {name!r} is taken by {section}")
        self._written.setdefault(name, (raw, place, takes))

    def lend(self, name: str, value: Any) -> None:
        """Give a name to a value from elsewhere, unless the file has its own use for the name."""
        if name not in self._written:
            self._written[name], self._values[name] = (None, (), Any), value

    def __getitem__(self, name: str) -> Any:
        if name not in self._written:
            entities = self._document.data.get("entities")
            entities = entities if isinstance(entities, dict) else {}
            raise ValueError(no_name(name, self._written, entities))
        if name in self._reading:
            raise ValueError(f"it uses itself: {' uses '.join([*self._reading, name])}")
        if len(self._reading) >= limits.MAX_NESTING:
            raise ValueError(f"names use names deeper than the limit of {limits.MAX_NESTING}")
        if name not in self._values:
            self._values[name] = _UNSOUND
            self._reading.append(name)
            try:
                self._values[name] = self._read(*self._written[name])
            finally:
                self._reading.pop()
        if self._values[name] is _UNSOUND:
            raise ReportedError
        return self._values[name]
