"""The types that a scene file can name, and the fields that each takes.

All of it is read from the declarations of the public classes, so a new one needs no code here.
"""

import dataclasses
import functools
import importlib
import inspect
import re
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, ForwardRef, Union, get_args, get_origin

from tuftfx.components.base.data import Component, Data
from tuftfx.components.base.introspection import can_be_saved
from tuftfx.components.deflectors import Deflector
from tuftfx.components.interactors import Interactor

VERSION = 1
"""The version of the format. Every file states it, as `tuftfx = 1`."""

REFERENCES = ("use", "file", "preset")
"""The keys that take a table's value from elsewhere."""

FUNCTIONS = {
    "between": "[a, b]",
    "vary": "[mean, variance]",
    "choice": "[a, b, ...]",
    "driven": '["source", a, b, ...]',
    "Rect": "[left, top, width, height]",
    "set": "[[row, column], ...]",
    "tile_values": "[a, b, ...], grid = [[0, 1, 2], ...], origin = [row, column]",
    "type": '"Gravity"',
    "None": "true",
}
"""The keys that `functions.call_function` reads, each with the form of its value."""

_DOC_ENTRY = re.compile(r"^    (\w+(?:, \w+)*): (.+(?:\n        .+)*)", re.MULTILINE)


@functools.cache
def kinds() -> dict[str, type[Data]]:
    """Every public `Data` class that a file can hold, by its Python name."""
    public = importlib.import_module("tuftfx")
    members = {name: vars(public).get(name) for name in public.__all__}
    found = {k: v for k, v in members.items() if isinstance(v, type) and issubclass(v, Data)}
    return {name: kind for name, kind in found.items() if can_be_saved(kind)}


@functools.cache
def components() -> dict[str, type[Data]]:
    """The classes that an entity's table can name."""
    return {name: kind for name, kind in kinds().items() if issubclass(kind, Component)}


@functools.cache
def filter_kinds() -> dict[str, type]:
    """The classes that an effect's `interactors` and `deflectors` filters can name."""
    return {n: kind for n, kind in kinds().items() if issubclass(kind, Interactor | Deflector)}


def tags() -> list[str]:
    """Every key that can say what a table is."""
    return [*kinds(), *FUNCTIONS, *REFERENCES]


def public_kind(kind: type) -> type[Data] | None:
    """`kind`, or the public class that it is a game's own subclass of. None if there is neither."""
    return next((base for base in kind.__mro__ if kinds().get(base.__name__) is base), None)


_signature: Callable[[Any], inspect.Signature] = functools.cache(inspect.signature)


def parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The parameters of a class or a function that a file can give, by name."""
    found = _signature(function).parameters
    return {name: each for name, each in found.items() if each.kind != each.VAR_KEYWORD}


def first_parameter(kind: type) -> str | None:
    """The name of the parameter that Python takes by position, if there is one."""
    first = next(iter(parameters(kind).values()), None)
    return None if first is None or first.kind == first.KEYWORD_ONLY else first.name


def preset_options(make: Callable[..., Any]) -> list[str]:
    """The options that a file can give a preset. `dims` is not one, as it is the world's."""
    return [name for name in parameters(make) if name != "dims"]


def factories(kind: type) -> dict[str, Callable[..., Any]]:
    """The public class methods that make a `kind`, such as `MaskShape.from_text`."""
    names = (name for name in dir(kind) if not name.startswith("_"))
    made_by_class = (n for n in names if isinstance(inspect.getattr_static(kind, n), classmethod))
    return {name: getattr(kind, name) for name in made_by_class}


def field_annotation(kind: object, name: str) -> object:
    """The declared type of a field, or `Any` if `kind` declares no such field."""
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return next((field.type for field in fields if field.name == name), Any)


def field_doc(owner: type, name: str) -> str:
    """What the docstring of a class, or of a base, says of one field or argument."""
    entries = _DOC_ENTRY.findall("\n\n".join(inspect.getdoc(base) or "" for base in owner.__mro__))
    note = next((text for names, text in entries if name in names.split(", ")), "")
    return " ".join(note.split())


def summary_of(owner: object) -> str:
    """The first paragraph of a docstring, on one line."""
    return " ".join((inspect.getdoc(owner) or "").split("\n\n")[0].split())


def alternatives(annotation: object) -> Iterator[Any]:
    """The members of a union, without their checks."""
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from alternatives(get_args(annotation)[0])
    elif origin in (Union, types.UnionType):
        for member in get_args(annotation):
            yield from alternatives(member)
    elif aliased := getattr(origin or annotation, "__value__", None):  # NDArray, from numpy 2.5
        yield from alternatives(aliased)
    elif isinstance(annotation, ForwardRef):
        yield kinds().get(annotation.__forward_arg__, Any)
    elif annotation is not types.NoneType:
        yield annotation


@functools.cache
def implied_kind(annotation: object) -> type[Data] | None:
    """The only class that a field takes, alone or in a list, which a file then need not name."""
    options = set(_items(annotation))
    return next((kind for kind in kinds().values() if options == {kind}), None)


def field_for(kind: Callable[..., object], part: type) -> str | None:
    """The field of `kind` that a `part` goes in, if there is one."""
    allowed = {name: [*_items(field_annotation(kind, name))] for name in parameters(kind)}
    bases = [base for base in part.__mro__ if base not in Component.__mro__]
    return next((name for name in allowed if any(base in allowed[name] for base in bases)), None)


def takes_a_dict(annotation: object) -> bool:
    """Whether a field takes a plain mapping, so that its table need not say what it is."""
    items = (get_origin(item) or item for item in _items(annotation))
    return any(item is Any or hasattr(item, "items") for item in items)


def _items(annotation: object) -> Iterator[Any]:
    for option in alternatives(annotation):
        is_list = get_origin(option) in (Sequence, list, tuple)
        yield from _items(get_args(option)[0]) if is_list else [option]
