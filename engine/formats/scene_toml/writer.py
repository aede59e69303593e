"""Turns components and effects into TOML values: the reverse of `reader`."""

import collections
import itertools
import re
from collections.abc import Container, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.data import Data
from tuftfx.components.base.errors import named
from tuftfx.components.base.introspection import field_checks, mutable_parts, non_default_values
from tuftfx.components.base.tile_cells import Cells
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.region import Region
from tuftfx.components.texture import Texture, as_texture
from tuftfx.components.variation import Between, Choice, Driven, Vary
from tuftfx.formats.scene_toml import literals
from tuftfx.formats.scene_toml.document import TomlTable, TomlValue
from tuftfx.formats.scene_toml.type_registry import (
    field_annotation,
    filter_kinds,
    first_parameter,
    implied_kind,
    public_kind,
)

_MAX_INLINE_NUMBERS = 3000
_MAX_INLINE_CELLS = 100_000


class SceneWriter:
    """Converts values for one file, and gathers the named values and files that they refer to.

    Attributes:
        effects, shared: The file's `[effects]` and `[shared]` tables.
        sidecars: The bytes of each file that the values name and that is yet to be written.
        effect_name: What to call the next effect that has no name.
    """

    def __init__(
        self, path: Path, effects: Mapping[str, Effect] | None = None, taken: Iterable[str] = ()
    ) -> None:
        """`effects` are those that have names already, and `taken` are any other names in use."""
        self.effects: TomlTable = {}
        self.shared: TomlTable = {}
        self.sidecars: dict[Path, bytes] = {}
        self.effect_name = "effect"
        self._path = path
        self._taken = {*(effects or ()), *taken}
        self._names: dict[Data, str] = {v: k for k, v in reversed([*(effects or {}).items()])}
        self._stems: collections.Counter[str] = collections.Counter()
        self._uses: collections.Counter[Data] = collections.Counter()
        self._textures: dict[Texture, str] = {}

    def count_uses(self, values: Iterable[Data]) -> None:
        """Count the holders of each mutable part. One with two is written once, to stay shared."""
        for value in values:
            self._uses[value] += 1
            if self._uses[value] == 1:
                self.count_uses(mutable_parts(value))

    def fields(self, data: Data) -> TomlTable:
        """A table of the fields that differ from their defaults."""
        kind = self._kind(data)
        fields = {}
        for name, value in non_default_values(data).items():
            if name in field_checks(kind):
                write = partial(self.value, annotation=field_annotation(kind, name))
                fields[name] = named(f"{kind.__name__}.{name}", write, value)
        return fields

    def component(self, data: Data) -> TomlTable:
        """`Name = fields`, as an entity's table has it."""
        inner = self.value(data) if self._uses[data] > 1 else self.fields(data)
        return {self._kind(data).__name__: inner}

    def value(self, value: Any, annotation: object = Any) -> TomlValue:
        """The TOML for a stored value, in a field of the type `annotation`."""
        match value:
            case None:
                return {"None": True}
            case str():
                return value
            case int() | float():
                return _numbers(value)
            case Effect():
                name = self._name(value, self.effect_name)
                return name if implied_kind(annotation) is Effect else {"use": name}
            case Data() if self._uses[value] > 1:
                return {"use": self._name(value, snake_case(type(value).__name__))}
            case Emitter() if implied_kind(annotation) is Emitter:
                return self._part(value)
            case Data():
                return self._call(value)
            case Texture():
                return self._texture(value)
            case Cells():
                return self._cells(value)
            case np.ndarray():
                return self._array(value)
            case type() if filter_kinds().get(value.__name__) is value:
                return {"type": value.__name__}
            case _ if checks.is_rect(value):
                return {"Rect": _numbers(list(value))}
            case Mapping():
                return {checks.text(key): self.value(item) for key, item in value.items()}
            case _ if literals.is_color(value):
                return literals.as_hex(value)
            case ((str(), np.ndarray()), *_):
                return self.value(dict(value))
            case tuple() | list():
                return [self.value(item, annotation) for item in value]
        raise TypeError(f"a file cannot hold {value!r}")

    def _part(self, emitter: Emitter) -> TomlTable:
        """The table of a composite's part. Its name comes first, and is its effect's too."""
        outer, self.effect_name = self.effect_name, emitter.name or self.effect_name
        fields, self.effect_name = self.fields(emitter), outer
        return {key: fields[key] for key in sorted(fields, key=lambda key: key != "name")}

    def _kind(self, data: Data) -> type[Data]:
        if kind := public_kind(type(data)):
            return kind
        raise TypeError(f"a file cannot hold a {type(data).__name__}")

    def _name(self, data: Data, stem: str) -> str:
        """The name of a value under `[effects]` or `[shared]`, to which it is added once."""
        if data not in self._names:
            self._stems[stem] += 1
            stem = f"{stem}_{self._stems[stem]}" if self._stems[stem] > 1 else stem
            self._names[data] = unused_name(stem, self._taken)
            self._taken.add(self._names[data])
        name = self._names[data]
        if isinstance(data, Effect) and name not in self.effects:
            self.effects[name] = self.fields(data)
        elif not isinstance(data, Effect) and name not in self.shared:
            self.shared[name] = self._call(data)
        return name

    def _call(self, data: Data) -> TomlTable:
        match data:
            case Between():
                return {"between": self.value([data.low, data.high])}
            case Vary():
                return {"vary": self.value([data.mean, data.variance])}
            case Choice():
                weights = {"weights": self.value(data.weights)} if data.weights else {}
                return {"choice": self.value(list(data.options))} | weights
            case Driven():
                return {"driven": self.value(literals.driven_arguments(data))}
            case Region():
                return {"Rect": self.value(literals.as_rect(data))}
        kind, fields = self._kind(data), self.fields(data)
        if isinstance(data, Curve | Gradient):
            fields["keys"] = self.value(literals.shortest_keys(data))
        first = first_parameter(kind)
        if first in fields and not isinstance(fields[first], dict):
            return {kind.__name__: fields.pop(first)} | fields
        return {kind.__name__: fields}

    def _array(self, array: NDArray[Any]) -> TomlValue:
        if array.dtype == bool and array.ndim == 2:
            return self._texture(as_texture(array))
        if array.size > _MAX_INLINE_NUMBERS:
            return {"file": self.sidecar(array)}
        if array.dtype == np.float32:  # 0.1, and not 0.10000000149011612
            short = np.asarray(array).astype(str).astype(float)
            array = np.where(short.astype(np.float32) == array, short, array)
        return _numbers(array.tolist())

    def _cells(self, cells: Cells) -> TomlValue:
        indices, values = literals.saved_values(cells)
        is_large = indices.size > _MAX_INLINE_CELLS
        if not is_large and (rows := literals.as_rows(cells)):
            return rows
        if indices.size and not literals.is_plain(cells):
            table = {"tile_values": self.value(values[1:]), "grid": self._array(indices)}
            return table | {"origin": [cells.top, cells.left]}
        if is_large and not (cells.top or cells.left):
            return {"file": self.sidecar(cells.grid)}
        return {"set": [list(cell) for cell in cells]}

    def _texture(self, texture: Texture) -> str:
        if texture not in self._textures:
            name = literals.texture_name(texture, self._path.parent)
            self._textures[texture] = name or self.sidecar(texture)
        return self._textures[texture]

    def sidecar(self, value: Texture | NDArray[Any]) -> str:
        """The path to write for an image or an array that has no file yet."""
        name, data = literals.as_file(value)
        path = f"{self._path.stem}_files/{name}"
        self.sidecars[self._path.parent / path] = data
        return path


def _numbers(value: TomlValue) -> TomlValue:
    """A number, or nested lists of them, with 1 in place of 1.0."""
    if isinstance(value, list):
        return list(map(_numbers, value))
    if isinstance(value, float) and repr(float(value)).endswith(".0") and str(value) != "-0.0":
        return int(value)
    return value


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def unused_name(stem: str, taken: Container[str]) -> str:
    """The first of `stem`, `stem_2`, `stem_3` and so on that is not taken."""
    names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
