"""Turns TOML values into descriptions. It knows no component: see `vocabulary`.

Python's `Name(first, key=v)` is `{ Name = first, key = v }`, or `{ Name = { key = v } }`.
"""

from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any, TypeVar

import numpy as np

from tuftfx.components import checks
from tuftfx.components.data import Component, Data, suggestion
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.texture import textures_found_by
from tuftfx.formats import assets, limits
from tuftfx.formats import vocabulary as words
from tuftfx.formats.document import Document
from tuftfx.formats.functions import call_function
from tuftfx.formats.hints import hint_for, no_component, no_field
from tuftfx.formats.problems import Place, ReportedError

_Key = TypeVar("_Key")
_Given = dict[str, tuple[Any, Place]]
_IMPORT_OPTIONS = ("name", "y_up", "texture")
_TABLE_SIZE = 100
_UNSOUND = object()


class Reader:
    """Each method reports what is wrong with a value, and then raises `ReportedError`.

    Attributes:
        dims: The world's, which decides whether a mesh file keeps its Z.
    """

    def __init__(self, document: Document) -> None:
        self.document, self.dims = document, 2
        self._unread: dict[str, tuple[Any, Place, Any]] = {}
        self._read: dict[str, Any] = {}
        self._reading: list[str] = []
        self._sizes: dict[int, tuple[int, Any]] = {}

    def declare(self, name: str, raw: Any, place: Place, takes: Any = Any) -> None:
        """Give a value a name. It is read when it is first used."""
        if name in self._unread:
            self.document.report(place, f"the name {name!r} is taken by {self._unread[name][1][0]}")
        self._unread.setdefault(name, (raw, place, takes))

    def define(self, name: str, value: Any) -> None:
        """Give a name to a value that is not in the file."""
        self._unread[name], self._read[name] = (None, ("the scene",), Any), value

    def named(self, name: str) -> Any:
        if name not in self._unread:
            hint = f': write {{ file = "{name}" }}' if _suffix(name) else ""
            raise ValueError(f"nothing is named {name!r}{hint or hint_for(name, self._unread)}")
        if name in self._reading:
            raise ValueError(f"it uses itself: {' uses '.join([*self._reading, name])}")
        if len(self._reading) >= limits.DEEPEST_NESTING:
            raise ValueError(f"names use names deeper than the limit of {limits.DEEPEST_NESTING}")
        if name not in self._read:
            self._read[name] = _UNSOUND
            self._reading.append(name)
            try:
                self._read[name] = self.value(*self._unread[name])
            finally:
                self._reading.pop()
        if self._read[name] is _UNSOUND:
            raise ReportedError
        return self._read[name]

    def value(self, raw: Any, place: Place, takes: Any = Any) -> Any:
        """`takes` is the annotation of the field that it is for."""
        with self.document.needed(place):
            if isinstance(raw, str) and words.implied_kind(takes) is Effect:
                return self.named(raw)
            if isinstance(raw, dict):
                return self._bounded(self._table(raw, place, takes))
            if not isinstance(raw, list) or all(type(item) in (int, float) for item in raw):
                return raw
            items = self._each(range(len(raw)), lambda n: self.value(raw[n], (*place, n), takes))
            return self._bounded(list(items.values()))

    def field(self, kind: Any, name: str, raw: Any, place: Place) -> Any:
        """A value for one field, in its stored form."""
        with self.document.needed(place):
            if name not in words.parameters(kind):
                raise ValueError(no_field(kind, name))
            return self._checked(kind, name, self.value(raw, place, words.annotation(kind, name)))

    def effect(self, raw: Any, place: Place) -> Effect:
        effect: Effect = self.field(Emitter, "effect", raw, place)
        return effect

    def component(self, name: str, raw: Any, place: Place) -> Component:
        """`name = raw`, as an entity's table has it."""
        kinds = words.components()
        with self.document.needed(place):
            if name not in kinds:
                raise ValueError(no_component(name))
            component: Component = self.call(kinds[name], raw, place)
            return component

    def call(self, kind: type[Data], inner: Any, place: Place, beside: _Given | None = None) -> Any:
        """`Kind = inner`, with the fields that stand `beside` it."""
        rest = beside or {}
        first = words.first_parameter(kind)
        tag = _tag(inner, words.parameters(kind)) if isinstance(inner, dict) else None
        with self.document.needed(place):
            if isinstance(inner, dict) and (tag is None or _names_a_mesh(inner, kind)):
                return self._build(kind, _placed(inner, place) | rest, place)
            if tag in words.REFERENCES:
                takes = kind if kind is Emitter or first is None else words.annotation(kind, first)
                inner = self._reference(inner, place, takes)
                if isinstance(inner, kind):
                    return self._changed(inner, rest)
            if first is None:
                raise TypeError(f"{kind.__name__} takes a table of fields, such as {{}}")
            if first in rest:
                raise ValueError(f"{kind.__name__}.{first} is given twice")
            return self._build(kind, {first: (inner, place)} | rest, place)

    def _table(self, raw: dict[str, Any], place: Place, takes: Any) -> Any:
        implied = words.implied_kind(takes)
        tag = _tag(raw, words.parameters(implied) if implied else _columns(raw, takes))
        if tag in words.REFERENCES:
            return self._reference(raw, place, takes)
        if tag in words.kinds():
            rest = {key: each for key, each in _placed(raw, place).items() if key != tag}
            return self.call(words.kinds()[tag], raw[tag], (*place, tag), rest)
        if tag is None and implied:
            return self._build(implied, _placed(raw, place), place)
        if tag is None and not words.takes_a_dict(takes):
            names = [*words.kinds(), *words.FUNCTIONS, *words.REFERENCES]
            hint = next(filter(None, (suggestion(key, names) for key in raw)), "")
            raise ValueError(f"a table here starts with what it is, as {{ Rate = 50 }} does{hint}")
        values = self._each(raw, lambda key: self.value(raw[key], (*place, key)))
        return values if tag is None else call_function(tag, values)

    def _reference(self, raw: dict[str, Any], place: Place, takes: Any) -> Any:
        """`use` or `file`, and changes to what it gives."""
        changes = _placed(raw, place)
        if "use" in changes:
            value = self.named(checks.text(changes.pop("use")[0]))
        elif _suffix(name := checks.text(changes.pop("file")[0])) in assets.EFFECT_SUFFIXES:
            options = {key: changes.pop(key)[0] for key in _IMPORT_OPTIONS if key in changes}
            value = self._included(name, options)
            value = value.effect if words.implied_kind(takes) is Effect else value
        else:
            value = assets.read_asset(self.document, name, self.dims)
        return self._changed(value, changes)

    def _included(self, name: str, options: dict[str, Any]) -> Emitter:
        from tuftfx.formats.effects import read_effect  # an effect's file has a reader in turn

        document, path = self.document, self.document.locate(name)
        if any(path.samefile(outer) for outer in (document.path, *document.ancestors)):
            raise ValueError(f"{name!r} names itself, or a file that names it")
        if len(document.ancestors) >= limits.DEEPEST_INCLUSION:
            raise ValueError(
                f"files name files deeper than the limit of {limits.DEEPEST_INCLUSION}"
            )
        results, key = document.load.results, (path.resolve(), repr(options))
        if key not in results:
            results[key] = None
            with textures_found_by(document.texture):
                results[key] = read_effect(path, document, **options)
        if results[key] is None:
            raise ReportedError
        emitter: Emitter = results[key]
        return emitter.replace(generators=[each.replace() for each in emitter.generators])

    def _changed(self, value: Any, changes: _Given) -> Any:
        if changes and not isinstance(value, Data):
            raise TypeError(f"what it names has no fields, so it cannot take {', '.join(changes)}")
        scaled = changes.pop("scaled", None) if hasattr(value, "scaled") else None
        fields = self._arguments(type(value), changes)
        value = value.replace(**fields) if fields else value
        if scaled:
            with self.document.needed(scaled[1]):
                value = value.scaled(self.value(*scaled))
        return value

    def _build(self, kind: type[Data], given: _Given, place: Place) -> Any:
        make: Callable[..., Any] = kind
        if len(given) == 1 and (name := next(iter(given))) in words.makers(kind):
            make, (raw, place) = words.makers(kind)[name], given[name]
            given = _placed(self.document.table(raw, place), place)
        elif _names_a_mesh(given, kind):
            with self.document.needed(given["file"][1]):
                mesh = assets.read_mesh(self.document, checks.text(given.pop("file")[0]), self.dims)
            given = {key: (mesh[key], place) for key in mesh if key in kind._checks} | given
        taken = words.parameters(make)
        required = (
            n for n, p in taken.items() if p.default is p.empty and p.kind != p.VAR_POSITIONAL
        )
        missing = [name for name in required if name not in given]
        if missing and given.keys() <= taken.keys():  # else it is likely to be there, misspelt
            self.document.report(place, f"{make.__name__} needs {' and '.join(missing)}")
        arguments = self._arguments(make, given)
        if missing:
            raise ReportedError
        ordered = []
        for name, parameter in taken.items():
            if parameter.kind == parameter.VAR_POSITIONAL:
                before = list(taken)[: list(taken).index(name)]
                ordered = [*(arguments.pop(key) for key in before), *arguments.pop(name, ())]
        with self.document.needed(place):
            return make(*ordered, **arguments)

    def _arguments(self, make: Any, given: _Given) -> dict[str, Any]:
        return self._each(given, lambda name: self.field(make, name, *given[name]))

    def _checked(self, make: Any, name: str, value: Any) -> Any:
        if name not in getattr(make, "_checks", ()):
            is_path = name == "font" and isinstance(value, str)
            return self.document.locate(value) if is_path else value
        with textures_found_by(self.document.texture):
            return make._checks[name](value)

    def _bounded(self, value: Any) -> Any:
        """Names that each use the last one twice spell out a value too large to hash or print."""
        if self._size(value) > limits.MOST_VALUES:
            raise ValueError(f"spelt out, it is over the limit of {limits.MOST_VALUES:,} values")
        return value

    def _size(self, value: Any) -> int:
        if isinstance(value, str | np.ndarray):
            return 1 + (len(value) if isinstance(value, str) else value.nbytes) // 16
        if not isinstance(value, list | tuple | dict | Data):
            return 1
        if id(value) not in self._sizes:
            table = value._values() if isinstance(value, Data) else value
            own, parts = (_TABLE_SIZE, table.values()) if isinstance(table, dict) else (1, table)
            self._sizes[id(value)] = (own + sum(map(self._size, parts)), value)  # keeps its id
        return self._sizes[id(value)][0]

    def _each(self, keys: Iterable[_Key], read: Callable[[_Key], Any]) -> dict[_Key, Any]:
        """Read them all before giving up, so that each one's problems are reported."""
        values, failed = {}, False
        for key in keys:
            try:
                values[key] = read(key)
            except ReportedError:
                failed = True
        if failed:
            raise ReportedError
        return values


def _tag(table: dict[str, Any], fields: Iterable[str] = ()) -> str | None:
    """The key that says what a table is, if it has one."""
    names = (words.REFERENCES, words.kinds(), words.FUNCTIONS)
    tag = next((k for group in names for k in table if k in group and k not in fields), None)
    if tag in words.kinds() and (table.keys() & fields) - {*words.parameters(words.kinds()[tag])}:
        return None  # it is a table of `fields`, and the type has strayed into it
    return tag


def _columns(table: dict[str, Any], takes: Any) -> list[str]:
    """Keys that take text when they say what a table is, but here name arrays, as stamps do."""
    keys = (key for key in (*words.REFERENCES, "type") if isinstance(table.get(key), list | dict))
    return [key for key in keys if words.takes_a_dict(takes)]


def _placed(table: dict[str, Any], place: Place) -> _Given:
    return {key: (raw, (*place, key)) for key, raw in table.items()}


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def _names_a_mesh(table: dict[str, Any], kind: type[Data]) -> bool:
    return "file" in table and {"vertices", "faces"} <= kind._checks.keys()
