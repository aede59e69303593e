"""Turns TOML values into descriptions. It knows no component: see `vocabulary`.

Python's `Name(first, key=v)` is `{ Name = first, key = v }`, or `{ Name = { key = v } }`.
"""

from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any, TypeVar

from tuftfx.catalogue import find_preset
from tuftfx.components.base import checks
from tuftfx.components.base.data import Component, Data
from tuftfx.components.base.errors import suggestion
from tuftfx.components.base.introspection import field_checks, field_values
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.texture import textures_found_by
from tuftfx.formats import assets
from tuftfx.formats.problems import Place, ReportedError
from tuftfx.formats.scene_toml import type_registry as words
from tuftfx.formats.scene_toml.budgets import SpeltOut, numbers_in
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.functions import call_function
from tuftfx.formats.scene_toml.hints import hint_for, no_component, no_field
from tuftfx.formats.scene_toml.names import Names

_Key = TypeVar("_Key")
_Given = dict[str, tuple[Any, Place]]
_IMPORT_OPTIONS = ("name", "y_up", "texture")


class SceneReader:
    """Each method reports what is wrong with a value, and then raises `ReportedError`.

    Attributes:
        dims: The world's, which decides whether a mesh file keeps its Z, and what a preset is.
    """

    def __init__(self, document: Document) -> None:
        self.document, self.dims = document, 2
        self.names = Names(document, self.value)
        self._spelt_out = SpeltOut()

    def value(self, raw: Any, place: Place, takes: Any = Any) -> Any:
        """`takes` is the annotation of the field that it is for."""
        with self.document.needed(place):
            if isinstance(raw, str) and words.implied_kind(takes) is Effect:
                return self.names[raw]
            if isinstance(raw, dict):
                return self._spelt_out.bounded(self._table(raw, place, takes))
            if not isinstance(raw, list) or all(type(item) in (int, float) for item in raw):
                return raw
            items = self._each(range(len(raw)), lambda n: self.value(raw[n], (*place, n), takes))
            return self._spelt_out.bounded(list(items.values()))

    def field(self, kind: Any, name: str, raw: Any, place: Place) -> Any:
        """A value for one field, in its stored form."""
        with self.document.needed(place):
            if name not in words.parameters(kind):
                raise ValueError(no_field(kind, name))
            return self._checked(kind, name, self.value(raw, place, words.annotation(kind, name)))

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
        """`use`, `file` or `preset`, and changes to what it gives."""
        changes = _placed(raw, place)
        tag, *others = (key for key in words.REFERENCES if key in changes)
        if others:
            raise ValueError(f"give {tag} or {others[0]}, not both")
        name = checks.text(changes.pop(tag)[0])
        if tag == "use":
            return self._changed(self.names[name], changes)
        if tag == "file" and PurePath(name).suffix.lower() not in assets.EFFECT_SUFFIXES:
            return self._changed(assets.read_asset(self.document, name, self.dims), changes)
        emitter = (self._preset if tag == "preset" else self._included)(name, changes)
        is_effect = words.implied_kind(takes) is Effect
        return self._changed(emitter.effect if is_effect else emitter, changes)

    def _preset(self, name: str, changes: _Given) -> Emitter:
        """It takes its options out of `changes`."""
        make = find_preset(name)
        options = words.preset_options(make)
        for key in changes.keys() - {
            *options,
            *field_checks(Emitter),
            *field_checks(Effect),
            "scaled",
        }:
            hint = hint_for(key, options)
            raise ValueError(f"{key!r} is neither an option of {name} nor a field{hint}")
        given = {key: changes.pop(key) for key in options if key in changes}
        return make(dims=self.dims, **self._arguments(make, given))

    def _included(self, name: str, changes: _Given) -> Emitter:
        """It takes its options out of `changes`."""
        from tuftfx.formats.effects import read_effect  # an effect's file has a reader in turn

        options = {key: changes.pop(key)[0] for key in _IMPORT_OPTIONS if key in changes}
        document, path = self.document, self.document.locate(name)
        document.check_may_include(path)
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
        self.document.load.arrays.add(numbers_in(fields.values()))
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
            given = {key: (mesh[key], place) for key in mesh if key in field_checks(kind)} | given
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
            made = make(*ordered, **arguments)
            self.document.load.arrays.add(numbers_in(field_values(made).values()))
            return made

    def _arguments(self, make: Any, given: _Given) -> dict[str, Any]:
        return self._each(given, lambda name: self.field(make, name, *given[name]))

    def _checked(self, make: Any, name: str, value: Any) -> Any:
        if name not in getattr(make, "_checks", ()):
            is_path = name == "font" and isinstance(value, str)
            return self.document.locate(value) if is_path else value
        with textures_found_by(self.document.texture):
            return field_checks(make)[name](value)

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


def _names_a_mesh(table: dict[str, Any], kind: type[Data]) -> bool:
    return "file" in table and {"vertices", "faces"} <= field_checks(kind).keys()
