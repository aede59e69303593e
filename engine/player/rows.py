"""The numbers and colours of a description, as the rows of the tuning panel."""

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
    """Numbers side by side, a colour's channels, or what an unset field would start as.

    Its `place` is the fields and indices that lead to the value.
    """

    label: str
    place: Place
    value: Any
    is_unset: bool = False

    @property
    def is_color(self) -> bool:
        return is_color(self.value) and not self.is_unset


def rows_of(subject: Data, dims: int) -> list[PanelRow]:
    if not isinstance(subject, Emitter):
        return list(_field_rows(subject, (), dims))
    return [
        *_rows(subject.generators, "", ("generators",)),
        *_rows(subject.shape, "", ("shape",)),
        *_field_rows(subject.effect, ("effect",), dims),
    ]


def _field_rows(data: Data, place: Place, dims: int) -> Iterator[PanelRow]:
    for field, value in field_values(data).items():
        if value is not None:
            yield from _rows(value, "" if field == "look" else field, (*place, field))
        elif (start := _start_for(data, field, dims)) is not None:
            yield PanelRow(field, (*place, field), start, is_unset=True)


def _start_for(data: Data, field: str, dims: int) -> Any:
    """The first of some plain values that an unset field takes, and that could then be dragged."""
    color = _GREEN if isinstance(data, GrassPatch) else _CLEAR
    for start in (0.0, 1.0, 45.0, (0.0,) * dims, color):
        with contextlib.suppress(TypeError, ValueError):
            if any(_rows(getattr(data.replace(**{field: start}), field), "", ())):
                return start
    return None


def _rows(value: Any, label: str, place: Place) -> Iterator[PanelRow]:
    kinds = set(map(type, value)) if isinstance(value, tuple) else {type(value)}
    if kinds == {float} or is_color(value):
        yield PanelRow(label.strip(), place, value)
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            numbered = f"{label} {index + 1}" if len(value) > 1 and label else label
            yield from _rows(item, numbered, (*place, index))
    elif isinstance(value, Data) and not isinstance(value, Emitter | Effect | Child):
        for field, inner in field_values(value).items():
            if field == "keys":
                for index, (time, key) in enumerate(inner):
                    yield from _rows(key, f"{label} at {time:.2g}", (*place, field, index, 1))
            else:
                is_implied = field == label or (isinstance(inner, tuple) and field.endswith("s"))
                longer = label if is_implied else f"{label} {field}"
                yield from _rows(inner, longer, (*place, field))
