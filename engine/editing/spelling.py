"""Turns values into the TOML that an edit writes, in the short forms that a person would use."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.data import Data
from tuftfx.components.base.introspection import non_default_values
from tuftfx.components.composite import EmitterOrComposite, parts_of
from tuftfx.components.effect import Child, Effect
from tuftfx.components.generators import Burst
from tuftfx.components.texture import Texture
from tuftfx.editing.recovery import stage
from tuftfx.editing.toml_edits import strings_in
from tuftfx.formats.scene_toml import literals
from tuftfx.formats.scene_toml.document import TomlValue
from tuftfx.formats.scene_toml.type_registry import implied_kind
from tuftfx.formats.scene_toml.writer import SceneWriter

NESTING_FIELDS = ("attached", "on_birth", "on_death", "on_hit")


class _Color(str):
    """Text that stands for a colour, and so has other spellings."""


class EditWriter(SceneWriter):
    """Spells values for a file whose named values are `named`. Its `effects` are the new ones.

    Attributes:
        suggested_names: What to call particular new effects, by their `id`.
    """

    def __init__(self, path: Path, named: Mapping[str, object]) -> None:
        super().__init__(path, taken=named)
        self.suggested_names: Mapping[int, str] = {}
        self._known = {id(each): name for name, each in named.items() if isinstance(each, Effect)}

    def value(self, value: Any, annotation: object = Any) -> TomlValue:
        implied = implied_kind(annotation)
        if name := self._known.get(id(value)):
            return name if implied is Effect else {"use": name}
        if literals.is_color(value):
            return _Color(literals.as_hex(value))
        if isinstance(value, Burst) and non_default_values(value).keys() == {"time", "count"}:
            return [self.value(value.time), self.value(value.count)]
        if isinstance(value, Burst | Child) and type(value) is implied:
            return self.fields(value)
        return super().value(value, annotation)

    def sidecar(self, value: Texture | NDArray[Any]) -> str:
        return stage(*literals.as_file(value)).as_posix()

    def _name(self, data: Data, stem: str) -> str:
        return super()._name(data, self.suggested_names.get(id(data), stem))


def names_by_child(emitter: EmitterOrComposite, names: Sequence[str]) -> dict[int, str]:
    """Pair the `id` of each child effect with a name, in the order of the outline."""

    def descendants(effect: Effect) -> Iterator[int]:
        for child in (each for field in NESTING_FIELDS for each in getattr(effect, field)):
            yield id(child.effect)
            yield from descendants(child.effect)

    found = (each for part in parts_of(emitter) for each in descendants(part.effect))
    return dict(zip(dict.fromkeys(found), names, strict=False))


def as_written(new: Any, old: Any) -> Any:
    """`new`, but with each colour and number that `old` also has spelt as it is there."""
    texts = [text for _, text in strings_in(old)]

    def respelt(new: Any, old: Any) -> Any:
        if isinstance(new, _Color):
            return next((each for each in (old, *texts) if _hex_of(each) == new), str(new))
        if isinstance(new, dict):
            table = old if isinstance(old, dict) else {}
            return {key: respelt(item, table.get(key)) for key, item in new.items()}
        if isinstance(new, list):
            is_aligned = isinstance(old, list) and len(old) == len(new)
            return [respelt(item, old[n] if is_aligned else None) for n, item in enumerate(new)]
        # Undoing a `scaled` can change the last bit of a number that was not edited.
        are_numbers = isinstance(new, float) and checks.is_number(old)
        return old if are_numbers and math.isclose(new, old, rel_tol=1e-14) else new

    return respelt(new, old)


def _hex_of(raw: Any) -> str | None:
    try:
        return literals.as_hex(checks.color(raw))
    except (TypeError, ValueError):
        return None
