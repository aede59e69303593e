"""Lists the numbers and colours of an effect or a component, as rows of the tuning panel."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from tuftfx.components.base.data import Data
from tuftfx.components.base.introspection import field_values
from tuftfx.components.effect import Child, Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.grass import GrassPatch
from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.literals import is_color

_CLEAR, _GREEN = (255, 255, 255, 0), (90, 160, 60, 255)


class PanelRow(NamedTuple):
    """One line of the tuning panel.

    Attributes:
        key_path: The fields and indices that lead to the value.
        value: A number, numbers side by side, or a colour's channels.
        is_unset: The field is None, and `value` is what it would start as.
    """

    label: str
    key_path: Place
    value: Any
    is_unset: bool = False

    @property
    def is_color(self) -> bool:
        return is_color(self.value) and not self.is_unset


def rows_of(tunable: Data, dims: int) -> list[PanelRow]:
    """The rows for an effect or a component, in a world of `dims` dimensions."""
    if not isinstance(tunable, Emitter):
        return list(_field_rows(tunable, (), dims))
    return [
        *_rows(tunable.generators, "", ("generators",)),
        *_rows(tunable.shape, "", ("shape",)),
        *_rows(tunable.delay or None, "delay", ("delay",)),
        *_rows(tunable.offset, "offset", ("offset",)),
        *_field_rows(tunable.effect, ("effect",), dims),
    ]


def _field_rows(data: Data, key_path: Place, dims: int) -> Iterator[PanelRow]:
    for field, value in field_values(data).items():
        if value is not None:
            yield from _rows(value, "" if field == "look" else field, (*key_path, field))
        elif (initial := _initial_value(data, field, dims)) is not None:
            yield PanelRow(field, (*key_path, field), initial, is_unset=True)


def _initial_value(data: Data, field: str, dims: int) -> float | tuple[float, ...] | None:
    """The first of some plain values that an unset field takes, and that could then be dragged."""
    color = _GREEN if isinstance(data, GrassPatch) else _CLEAR
    for initial in (0.0, 1.0, 45.0, (0.0,) * dims, color):
        with contextlib.suppress(TypeError, ValueError):
            if any(_rows(getattr(data.replace(**{field: initial}), field), "", ())):
                return initial
    return None


def _rows(value: Any, label: str, key_path: Place) -> Iterator[PanelRow]:
    kinds = set(map(type, value)) if isinstance(value, tuple) else {type(value)}
    if kinds == {float} or is_color(value):
        yield PanelRow(label.strip(), key_path, value)
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            numbered = f"{label} {index + 1}" if len(value) > 1 and label else label
            yield from _rows(item, numbered, (*key_path, index))
    elif isinstance(value, Data) and not isinstance(value, Emitter | Effect | Child):
        for field, inner in field_values(value).items():
            if field == "keys":
                for index, (time, key) in enumerate(inner):
                    yield from _rows(key, f"{label} at {time:.2g}", (*key_path, field, index, 1))
            else:
                is_implied = field == label or (isinstance(inner, tuple) and field.endswith("s"))
                inner_label = label if is_implied else f"{label} {field}"
                yield from _rows(inner, inner_label, (*key_path, field))
