"""Changes a document's TOML so that it reads as a new value, where the file spells the old one.

- A value that is used by its name alone is changed where it is defined, for all who use it.
- Beside `preset`, `file`, or a `use` that has other keys, a change is one more key. If that has a
  `scaled`, the value is written as it is before the scaling.
- A shorthand, such as `Transform = [1, 2]`, becomes a table when another field is set.
- What can be said in none of these ways is spelt out in full.
"""

import operator
from pathlib import Path
from typing import Any, NamedTuple

from tuftfx.catalogue import find_preset
from tuftfx.components.base.data import Component, Data
from tuftfx.components.base.introspection import field_checks, non_default_values
from tuftfx.components.base.merging import are_alike, changed_fields
from tuftfx.components.base.scaling import scaled
from tuftfx.components.composite import Composite
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter, Playable
from tuftfx.components.variation import Variation
from tuftfx.editing import toml_edits
from tuftfx.editing.paths import value_at
from tuftfx.editing.spelling import EditWriter, as_written
from tuftfx.editing.toml_tree import TomlTree
from tuftfx.formats.importers import OPTION_CHECKS
from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.type_registry import (
    REFERENCES,
    field_annotation,
    first_parameter,
    implied_kind,
    preset_options,
    tags,
)

_SPELT_WHOLE = (Curve, Gradient, Variation)


class _Call(NamedTuple):
    """How a file spells one component or value.

    Attributes:
        fields: The place of each field that it has.
        table: The place of the table that takes more. None for a component's shorthand.
        reference: That table, if it starts from a name, a preset or a file.
    """

    fields: dict[str, Place]
    table: Place | None
    reference: dict[str, Any] | None = None


class Rewriter:
    """Makes one edit to `tree`, which reads as `values`. `path` is the file's.

    Attributes:
        resets: The edit is to a default, so its key is removed where that means the same.
        effect_name: What to call a new effect.
        suggested_names: What to call particular new effects instead, by their `id`.
    """

    def __init__(self, tree: TomlTree, values: dict[str, Any], path: Path) -> None:
        self.tree, self.resets, self.effect_name = tree, False, "effect"
        self.suggested_names: dict[int, str] = {}
        self._values, self._path = values, path
        self._named = values["shared"] | values["effects"]

    def change(self, root: Place, new: Any) -> None:
        """Rewrite a component, a named value, or the scene's, world's or camera's settings."""
        old = value_at(self._values, root)
        if are_alike(old, new):
            return
        if root[0] == "entities":
            self._component(root, old, new)
        elif len(root) == 2:
            self._value(root, old, new, Effect if root[0] == "effects" else Any)
        elif root == ("scene",):
            self._fields(_Call({key: (key,) for key in self.tree.data}, ()), old, new)
        elif not self._fields(self._call_in(root, type(old), is_implied=True), old, new):
            self._put(root, self.spell(new))

    def spell(self, value: Any, annotation: object = Any, *, as_table: bool = False) -> Any:
        """The TOML for a value. Each effect in it that has no name is added under `[effects]`."""
        names = dict.fromkeys(self.tree.get(("effects",)) or ()) | self._named
        writer = EditWriter(self._path, names)
        writer.effect_name = getattr(value, "name", None) or self.effect_name
        writer.suggested_names = self.suggested_names
        raw = as_written(
            writer.fields(value) if as_table else writer.value(value, annotation), None
        )
        for name, table in writer.effects.items():
            self.tree = toml_edits.put(self.tree, ("effects", name), as_written(table, None))
        return raw

    def add_component(self, entity: Place, component: Data) -> Place:
        """Write a component that the entity does not have, and return its place."""
        place = (*entity, type(component).__name__)
        self._add_table(place, self.spell(component, as_table=True))
        return place

    def add_entity(self, place: Place, table: dict[str, Any]) -> None:
        """Write a new entity, from the TOML of its components."""
        self._put(place, {key: each for key, each in table.items() if key != "Composite"})
        if "Composite" in table:
            self._add_table((*place, "Composite"), table["Composite"])

    def make_composite(self, place: Place, others: list[Emitter]) -> None:
        """Turn the emitter of an entity into the first part of a composite, as it is spelt."""
        raw, call = self.tree.get(place), self._inner_call(place, Emitter)
        parts = [raw if call and call.table else {"effect": raw}]
        parts += [self.spell(each, Emitter) for each in others]
        self._add_table((*place[:-1], "Composite"), {"emitters": parts})
        self.tree = toml_edits.take_out(self.tree, place)

    def _add_table(self, place: Place, raw: Any) -> None:
        """Write a new component. Each part of a composite is a section."""
        parts = raw.get("emitters") if isinstance(raw, dict) else None
        if not isinstance(parts, list) or not parts:
            return self._put(place, raw)
        if settings := {key: each for key, each in raw.items() if key != "emitters"}:
            self.tree = toml_edits.add_section(self.tree, place, settings)
        self.tree = toml_edits.add_section(self.tree, (*place, "emitters", 0), parts[0])
        for index, part in enumerate(parts[1:], 1):
            self.tree = toml_edits.insert(self.tree, (*place, "emitters", index), part)
        return None

    def _component(self, place: Place, old: Data, new: Data) -> None:
        if type(old) is type(new):
            if (named := self._definition(place, old)) is not None:
                return self._value(named, old, new, Any)
            if self._fields(self._inner_call(place, type(old)), old, new):
                return None
        if type(new).__name__ == place[-1]:
            return self._put(place, self.spell(new, as_table=True))
        self.add_component(place[:-1], new)
        self.tree = toml_edits.take_out(self.tree, place)
        return None

    def _value(self, place: Place, old: Any, new: Any, annotation: object) -> None:
        is_definition = len(place) == 2 and place[0] in ("effects", "shared")
        is_named = isinstance(new, Effect) and self._place_of(new) is not None
        if type(old) is type(new) and not is_named:
            named = None if is_definition else self._definition(place, old, annotation)
            if named is not None:
                return self._value(named, old, new, Effect if named[0] == "effects" else Any)
            if isinstance(old, Data) and not isinstance(old, _SPELT_WHOLE):
                is_implied = implied_kind(annotation) is type(old)
                if self._fields(self._call_in(place, type(old), is_implied=is_implied), old, new):
                    return None
            elif _holds_data(old) and _holds_data(new) and self._items(place, old, new, annotation):
                return None
        if place[0] == "effects" and is_definition:
            return self._put(place, self.spell(new, as_table=True))
        return self._put(place, self._spell_over(new, annotation, self.tree.get(place)))

    def _spell_over(self, value: Any, annotation: object, old: Any) -> Any:
        if isinstance(value, _SPELT_WHOLE) or not _has_data(value):  # so it adds no effect
            return as_written(EditWriter(self._path, {}).value(value, annotation), old)
        is_one = isinstance(value, tuple) and len(value) == 1 and not isinstance(old, list)
        return self.spell(value[0] if is_one else value, annotation)

    def _put(self, place: Place, raw: Any) -> None:
        self.tree = toml_edits.put(self.tree, place, raw)

    def _place_of(self, value: Any) -> Place | None:
        """Where this very object is defined, if it has a name."""
        names = ((s, n) for s in ("effects", "shared") for n in self._values[s])
        return next((each for each in names if value_at(self._values, each) is value), None)

    def _definition(self, place: Place, old: Any, annotation: object = Any) -> Place | None:
        """Where a value is defined, if the file has only its name at `place`."""
        raw = self.tree.get(place)
        if isinstance(raw, str) and implied_kind(annotation) is Effect:
            name = raw
        elif isinstance(raw, dict) and raw.keys() == {"use"}:
            name = raw["use"]
        else:
            return None
        if isinstance(old, Component) and type(old) is not type(self._named[name]):
            return None  # the name is of its first argument
        return ("effects" if name in self._values["effects"] else "shared", name)

    def _call_in(self, place: Place, kind: type, *, is_implied: bool) -> _Call | None:
        """The spelling of a field's value, or None if it has no table that could be edited."""
        raw = self.tree.get(place)
        if raw is None and len(place) == 1:
            return _Call({}, place)
        if not isinstance(raw, dict):
            return None
        beside = {key: (*place, key) for key in raw}
        if raw.keys() & REFERENCES:
            return _Call(beside, place, raw)
        if (inner := beside.pop(kind.__name__, None)) is None:
            return _Call(beside, place) if is_implied else None
        call = self._inner_call(inner, kind)
        return call and _Call(call.fields | beside, call.table or place, call.reference)

    def _inner_call(self, place: Place, kind: type[Data]) -> _Call | None:
        """The spelling of what follows `Kind =`."""
        raw, first = self.tree.get(place), first_parameter(kind)
        if isinstance(raw, dict):
            fields = {key: (*place, key) for key in raw}
            is_mesh = "file" in raw and "vertices" in field_checks(kind)
            if is_mesh or not raw.keys() & {*tags()} - field_checks(kind).keys():
                return _Call(fields, place)
            is_whole = isinstance(self._named.get(raw.get("use")), kind) or first is None
            if is_whole or (issubclass(kind, Playable) and raw.keys() & {"preset", "file"}):
                return _Call(fields, place, raw)
        return None if first is None else _Call({first: place}, None)

    def _fields(self, call: _Call | None, old: Any, new: Any) -> bool:
        """Rewrite the fields that differ. False, with nothing done, if `call` cannot say them."""
        if call is None:
            return False
        reference, names = call.reference or {}, changed_fields(old, new)
        options = _options_of(reference)
        known = {*field_checks(old), *options, *REFERENCES, "scaled", "toward"}
        is_refused = "preset" in reference and isinstance(old, Composite) and "emitters" in names
        if is_refused or options & {*names} or (call.table != () and call.fields.keys() - known):
            return False
        if "scaled" in reference:
            if not isinstance(factor := reference["scaled"], int | float):
                return False
            old, new = scaled(old, 1 / factor), scaled(new, 1 / factor)
        if call.table is None and names != [*call.fields]:
            ((first, place),) = call.fields.items()
            self.tree = toml_edits.wrap(self.tree, place, first)
            call = _Call({first: (*place, first)}, place)
        for name in names:
            self._field(call, name, old, new)
        return True

    def _field(self, call: _Call, name: str, old: Data, new: Data) -> None:
        before, after = getattr(old, name), getattr(new, name)
        annotation, place = field_annotation(type(old), name), call.fields.get(name)
        if name == "rotation" and "toward" in call.fields:  # which is another way to give it
            self.tree = toml_edits.delete(self.tree, call.fields["toward"])
        is_cleared = self.resets or after is None or (type(after) is tuple and not after)
        is_own_key = place is not None and place[-1] == name and not call.reference
        if place and is_own_key and is_cleared and name not in non_default_values(new):
            self.tree = toml_edits.delete(self.tree, place)
            return
        if place is None:
            assert call.table is not None
            place, reference = (*call.table, name), call.reference or {}
            is_edited = isinstance(before, Data) and type(before) is type(after)
            if is_edited and self._place_of(after) is None:
                if named := self._place_of(before):
                    self._value(named, before, after, annotation)
                    return
                if isinstance(old, Emitter) and name == "effect" and "use" not in reference:
                    keys = {*REFERENCES, *_options_of(reference)} if reference else ()
                    self._put(place, {key: reference[key] for key in reference if key in keys})
        if self.tree.get(place) is None:
            self._put(place, self._spell_over(after, annotation, None))
        else:
            self._value(place, before, after, annotation)

    def _items(self, place: Place, old: Any, new: Any, annotation: object) -> bool:
        """Rewrite a list of generators, parts or children, item by item."""
        raw = self.tree.get(place)
        if not isinstance(raw, list):  # one item needs no brackets
            if len(old) != 1:
                return False
            if len(new) == 1:
                self._value(place, old[0], new[0], annotation)
                return True
            self.tree = toml_edits.wrap(self.tree, place, None)
        elif len(raw) != len(old) or not any(isinstance(item, dict) for item in raw):
            return False
        sources = _sources(old, new)
        if len(old) == len(new) and all(source in (None, n) for n, source in enumerate(sources)):
            for index in (n for n, source in enumerate(sources) if source is None):
                self._value((*place, index), old[index], new[index], annotation)
            return True
        order: list[int | None] = list(range(len(old)))
        for index, source in enumerate(sources):
            if source is None:
                item = self.spell(new[index], annotation)
                self.tree = toml_edits.insert(self.tree, (*place, index), item)
            else:
                self.tree = toml_edits.move(self.tree, (*place, order.index(source)), index)
                order.remove(source)
            order.insert(index, source)
        for index in reversed(range(len(new), len(order))):
            self.tree = toml_edits.delete(self.tree, (*place, index))
        return True


def _options_of(reference: dict[str, Any]) -> set[str]:
    """The keys beside a reference that are its options, and so cannot be fields."""
    if "preset" in reference:
        return {*preset_options(find_preset(reference["preset"]))}
    return {*OPTION_CHECKS} if "file" in reference else set()


def _holds_data(value: Any) -> bool:
    return type(value) is tuple and bool(value) and all(isinstance(v, Data) for v in value)


def _has_data(value: Any) -> bool:
    return isinstance(value, Data) or _holds_data(value)


def _sources(old: tuple[Any, ...], new: tuple[Any, ...]) -> list[int | None]:
    """For each new item, the index of the old one that it is, or else of one that is alike."""
    found: list[int | None] = [None] * len(new)
    for test in (operator.is_, are_alike):
        for index in (n for n, source in enumerate(found) if source is None):
            candidates = sorted(range(len(old)), key=lambda n: n != index)
            matches = (n for n in candidates if n not in found and test(old[n], new[index]))
            found[index] = next(matches, None)
    return found
