"""What the rest of tuftfx may ask of any component or value: its fields, parts and outline.

These are functions and not methods, so that a component's public attributes stay its fields.
"""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base.data import Check, Component, Data

if TYPE_CHECKING:
    from tuftfx.components.shapes import Shape


def field_checks(kind: type[Data] | Data) -> Mapping[str, Check]:
    """The check of each field, by name, in the order that they are declared."""
    return kind._checks


def field_groups(kind: type[Data]) -> dict[str, list[str]]:
    """The names of the fields under each of the editor's headings, if the class declares any."""
    return {heading: names.split() for heading, names in kind._groups.items()}


def field_values(data: Data) -> dict[str, Any]:
    """The stored value of each field, by name."""
    return data._values()


def non_default_values(data: Data) -> dict[str, Any]:
    """The fields that differ from their defaults, which are all that a file need hold."""
    return data._non_default_values()


def mutable_parts(data: Data) -> Iterator[Data]:
    """The data in its fields that can itself be changed, such as an emitter's generators."""
    for value in data._values().values():
        for part in value if type(value) is tuple else (value,):
            if isinstance(part, Data) and not part._frozen:
                yield part


def nested_parts(data: Data) -> Iterator[Data]:
    """Its `mutable_parts`, and theirs in turn, such as a composite's emitters and generators."""
    for part in mutable_parts(data):
        yield part
        if part._has_parts:
            yield from nested_parts(part)


def is_frozen(data: Data) -> bool:
    """Whether it is immutable, and so is changed with `replace`."""
    return data._frozen


def can_be_saved(kind: type[Data] | Data) -> bool:
    """Whether a file can hold it. One that holds a game's own objects or code cannot be."""
    return kind._in_files


def check_dims(data: Data, dims: int) -> None:
    """Raise `ValueError`, naming the field, unless `data` fits a world of `dims` axes."""
    data._check_dims(dims)


def outline_of(component: "Component | Shape", dims: int) -> NDArray[np.float64]:
    """Its wireframe, as segments in its local frame with shape (n, 2, 3)."""
    return component._outline(dims)
