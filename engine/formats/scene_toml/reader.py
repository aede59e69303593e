"""Turns TOML values into components and effects, with the types that `type_registry` lists.

Python's `Name(first, key=v)` is `{ Name = first, key = v }`, or `{ Name = { key = v } }`.
"""

from collections.abc import Callable, Container, Iterable
from pathlib import PurePath
from typing import Any, TypeVar

from tuftfx.catalogue import find_preset
from tuftfx.components.base import checks
from tuftfx.components.base.data import Component, Data
from tuftfx.components.base.errors import suggestion
from tuftfx.components.base.introspection import field_checks, field_values
from tuftfx.components.base.keys import have_times
from tuftfx.components.composite import Composite, EmitterOrComposite, independent_copy
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.texture import textures_found_by
from tuftfx.formats import assets, limits
from tuftfx.formats.importers import OPTION_CHECKS, effect_suffixes
from tuftfx.formats.problems import Place, ReportedError
from tuftfx.formats.scene_toml.budgets import ExpansionLimit, numbers_in
from tuftfx.formats.scene_toml.document import Document, TomlTable, TomlValue
from tuftfx.formats.scene_toml.functions import call_function
from tuftfx.formats.scene_toml.hints import hint_for, unknown_component, unknown_field, unknown_name
from tuftfx.formats.scene_toml.type_registry import (
    FUNCTIONS,
    REFERENCES,
    components,
    factories,
    field_annotation,
    first_parameter,
    implied_kind,
    kinds,
    parameters,
    preset_options,
    tags,
    takes_a_dict,
)

_Key = TypeVar("_Key")
_RawFields = dict[str, tuple[TomlValue, Place]]
"""Fields that are yet to be read, by name, each with its place in the file."""

_INVALID = object()  # stands for a named value that has problems


class NamedValues:
    """A file's values by name. Each is read once, when it is first used.

    `read` is `SceneReader.value`. Looking up a value that had problems raises `ReportedError`.
    """

    def __init__(
        self, document: Document, read: Callable[[TomlValue, Place, object], object]
    ) -> None:
        self._document, self._read = document, read
        self._declared: dict[str, tuple[TomlValue, Place, object]] = {}
        self._values: dict[str, object] = {}
        self._reading: list[str] = []

    def declare(self, name: str, raw: TomlValue, place: Place, annotation: object) -> None:
        """Record where a name is defined, without reading its value yet."""
        if name in self._declared:
            section = self._declared[name][1][0]
            self._document.report(place, f"the name {name!r} is taken by {section}")
        self._declared.setdefault(name, (raw, place, annotation))

    def add_external(self, name: str, value: object) -> None:
        """Give a name to a value from elsewhere, unless the file has its own use for the name."""
        if name not in self._declared:
            self._declared[name], self._values[name] = ({}, (), Any), value

    def __getitem__(self, name: str) -> object:
        if name not in self._declared:
            entities = self._document.data.get("entities")
            entities = entities if isinstance(entities, dict) else {}
            raise ValueError(unknown_name(name, self._declared, entities))
        if name in self._reading:
            raise ValueError(f"it uses itself: {' uses '.join([*self._reading, name])}")
        if len(self._reading) >= limits.MAX_NESTING:
            raise ValueError(f"names use names deeper than the limit of {limits.MAX_NESTING}")
        if name not in self._values:
            self._values[name] = _INVALID
            self._reading.append(name)
            try:
                self._values[name] = self._read(*self._declared[name])
            finally:
                self._reading.pop()
        if self._values[name] is _INVALID:
            raise ReportedError
        return self._values[name]


class SceneReader:
    """Reads the values of one document, and resolves the names, presets and files in them.

    Each method reports what is wrong with a value, and then raises `ReportedError`.

    Attributes:
        dims: The world's, which decides whether a mesh file keeps its Z, and what a preset is.
    """

    def __init__(self, document: Document) -> None:
        self.document, self.dims = document, 2
        self.names = NamedValues(document, self.value)
        self._expansion = ExpansionLimit()

    def value(self, raw: TomlValue, place: Place, annotation: object = Any) -> Any:
        """The Python value that `raw` stands for, in a field of the type `annotation`."""
        with self.document.required(place):
            if isinstance(raw, str) and implied_kind(annotation) is Effect:
                return self.names[raw]
            if isinstance(raw, dict):
                return self._expansion.check(self._table(raw, place, annotation))
            if not isinstance(raw, list) or all(type(item) in (int, float) for item in raw):
                return raw
            indices = range(len(raw))
            items = _read_all(indices, lambda n: self.value(raw[n], (*place, n), annotation))
            return self._expansion.check(list(items.values()))

    def field(self, kind: Any, name: str, raw: TomlValue, place: Place) -> Any:
        """A value for one field, in its stored form."""
        with self.document.required(place):
            if name not in parameters(kind):
                raise ValueError(unknown_field(kind, name))
            value = self.value(raw, place, field_annotation(kind, name))
            if isinstance(kind, type) and name in field_checks(kind):
                with textures_found_by(self.document.texture):
                    stored = field_checks(kind)[name](value)
                # The times that values with none are given depend on the curve's ease.
                return (
                    [v for _, v in stored] if name == "keys" and not have_times(value) else stored
                )
            is_path = name == "font" and isinstance(value, str)
            return self.document.locate(value) if is_path else value

    def component(self, name: str, raw: TomlValue, place: Place) -> Component:
        """The component that `name = raw` stands for in an entity's table."""
        with self.document.required(place):
            if name not in components():
                raise ValueError(unknown_component(name))
            component: Component = self.call(components()[name], raw, place)
            return component

    def call(
        self, kind: type[Data], inner: TomlValue, place: Place, beside: _RawFields | None = None
    ) -> Any:
        """The value of `Kind = inner`, with the fields that stand `beside` it in its table."""
        rest = beside or {}
        first = first_parameter(kind)
        tag = _tag(inner, parameters(kind)) if isinstance(inner, dict) else None
        with self.document.required(place):
            if isinstance(inner, dict) and (tag is None or _names_a_mesh(inner, kind)):
                return self._build(kind, _with_places(inner, place) | rest, place)
            if isinstance(inner, dict) and tag in REFERENCES:
                # A preset or a file may be either of the two, so Emitter stands for both.
                whole = (Emitter, Composite) if kind is Emitter else kind
                is_whole = kind in (Emitter, Composite) or first is None
                wanted = kind if is_whole else field_annotation(kind, first or "")
                inner = self._reference(inner, place, wanted)
                if isinstance(inner, whole):
                    return self._with_changes(inner, rest)
            if first is None:
                raise TypeError(f"{kind.__name__} takes a table of fields, such as {{}}")
            if first in rest:
                raise ValueError(f"{kind.__name__}.{first} is given twice")
            return self._build(kind, {first: (inner, place)} | rest, place)

    def _table(self, raw: TomlTable, place: Place, annotation: object) -> Any:
        implied = implied_kind(annotation)
        tag = _tag(raw, parameters(implied) if implied else _stamp_keys(raw, annotation))
        if tag in REFERENCES:
            return self._reference(raw, place, annotation)
        if tag in kinds():
            rest = _with_places(raw, place)
            return self.call(kinds()[tag], *rest.pop(tag), rest)
        if tag is None and implied:
            return self._build(implied, _with_places(raw, place), place)
        if tag is None and not takes_a_dict(annotation):
            hint = next(filter(None, (suggestion(key, tags()) for key in raw)), "")
            raise ValueError(f"a table here starts with what it is, as {{ Rate = 50 }} does{hint}")
        values = _read_all(raw, lambda key: self.value(raw[key], (*place, key)))
        return values if tag is None else call_function(tag, values)

    def _reference(self, raw: TomlTable, place: Place, annotation: object) -> Any:
        """The value of a table with `use`, `file` or `preset`. Its other keys change a copy."""
        changes = _with_places(raw, place)
        tag, *others = (key for key in REFERENCES if key in changes)
        if others:
            raise ValueError(f"give {tag} or {others[0]}, not both")
        name = checks.text(changes.pop(tag)[0])
        if tag == "use":
            return self._with_changes(self.names[name], changes)
        if tag == "file" and PurePath(name).suffix.lower() not in effect_suffixes():
            return self._with_changes(assets.read_asset(self.document, name, self.dims), changes)
        emitter = (self._preset if tag == "preset" else self._included)(name, changes)
        if implied_kind(annotation) is not Effect:
            return self._with_changes(emitter, changes)
        if isinstance(emitter, Composite):
            raise TypeError(f"{name!r} is a Composite of several emitters, and not one effect")
        return self._with_changes(emitter.effect, changes)

    def _preset(self, name: str, changes: _RawFields) -> EmitterOrComposite:
        """A preset's emitter. The preset's options are taken out of `changes`."""
        make = find_preset(name)
        options = preset_options(make)
        known = {*options, *field_checks(Emitter), *field_checks(Effect), "scaled"}
        for key in changes.keys() - known:
            hint = hint_for(key, options)
            raise ValueError(f"{key!r} is neither an option of {name} nor a field{hint}")
        given = {key: changes.pop(key) for key in options if key in changes}
        return make(dims=self.dims, **self._arguments(make, given))

    def _included(self, name: str, changes: _RawFields) -> EmitterOrComposite:
        """The emitter in another file. The options of `load_effect` are taken out of `changes`."""
        from tuftfx.formats.effects import read_effect  # an effect's file has a reader in turn

        options = {key: changes.pop(key)[0] for key in OPTION_CHECKS if key in changes}
        document, path = self.document, self.document.locate(name)
        document.check_may_include(path)
        results, key = document.session.results, (path.resolve(), repr(options))
        if key not in results:
            results[key] = None
            with textures_found_by(document.texture):
                results[key] = read_effect(path, document, **options).emitter
        if results[key] is None:
            raise ReportedError
        return independent_copy(results[key])

    def _with_changes(self, value: Any, changes: _RawFields) -> Any:
        if changes and not isinstance(value, Data):
            raise TypeError(f"what it names has no fields, so it cannot take {', '.join(changes)}")
        scaled = changes.pop("scaled", None) if hasattr(value, "scaled") else None
        fields = self._arguments(type(value), changes)
        self.document.session.arrays.add(numbers_in(fields.values()))
        value = value.replace(**fields) if fields else value
        if scaled:
            with self.document.required(scaled[1]):
                value = value.scaled(self.value(*scaled))
        return value

    def _build(self, kind: type[Data], given: _RawFields, place: Place) -> Any:
        """Call a type, or the factory of it that `given` names, with the fields in `given`."""
        make: Callable[..., Any] = kind
        if len(given) == 1 and (name := next(iter(given))) in factories(kind):
            make, (raw, place) = factories(kind)[name], given[name]
            given = _with_places(self.document.table(raw, place), place)
        elif _names_a_mesh(given, kind):
            with self.document.required(given["file"][1]):
                mesh = assets.read_mesh(self.document, checks.text(given.pop("file")[0]), self.dims)
            given = {key: (mesh[key], place) for key in mesh if key in field_checks(kind)} | given
        accepted = parameters(make)
        without_default = (name for name, each in accepted.items() if each.default is each.empty)
        variadic = [name for name, each in accepted.items() if each.kind == each.VAR_POSITIONAL]
        missing = [name for name in without_default if name not in (*given, *variadic)]
        if missing and given.keys() <= accepted.keys():  # else it is likely to be there, misspelt
            self.document.report(place, f"{make.__name__} needs {' and '.join(missing)}")
        arguments = self._arguments(make, given)
        if missing:
            raise ReportedError
        positional = []
        for name in variadic:
            before = list(accepted)[: list(accepted).index(name)]
            positional = [*(arguments.pop(key) for key in before), *arguments.pop(name, ())]
        with self.document.required(place):
            made = make(*positional, **arguments)
            self.document.session.arrays.add(numbers_in(field_values(made).values()))
            return made

    def _arguments(self, make: Callable[..., Any], given: _RawFields) -> dict[str, Any]:
        return _read_all(given, lambda name: self.field(make, name, *given[name]))


def _read_all(keys: Iterable[_Key], read: Callable[[_Key], Any]) -> dict[_Key, Any]:
    """Read every key before giving up, so that each one's problems are reported."""
    values, failed = {}, False
    for key in keys:
        try:
            values[key] = read(key)
        except ReportedError:
            failed = True
    if failed:
        raise ReportedError
    return values


def _tag(table: TomlTable, fields: Iterable[str] = ()) -> str | None:
    """The key that says what a table is, if it has one."""
    names = (REFERENCES, kinds(), FUNCTIONS)
    tag = next((k for group in names for k in table if k in group and k not in fields), None)
    if tag in kinds() and (table.keys() & fields) - {*parameters(kinds()[tag])}:
        return None  # it is a table of `fields`, and the type has strayed into it
    return tag


def _stamp_keys(table: TomlTable, annotation: object) -> list[str]:
    """Keys that take text when they say what a table is, but here name arrays, as stamps do."""
    keys = (key for key in (*REFERENCES, "type") if isinstance(table.get(key), list | dict))
    return [key for key in keys if takes_a_dict(annotation)]


def _with_places(table: TomlTable, place: Place) -> _RawFields:
    return {key: (raw, (*place, key)) for key, raw in table.items()}


def _names_a_mesh(keys: Container[str], kind: type[Data]) -> bool:
    return "file" in keys and {"vertices", "faces"} <= field_checks(kind).keys()
