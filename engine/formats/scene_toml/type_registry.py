"""The names that a file can use, and what each takes. All of it is read from the declarations."""

import dataclasses
import functools
import importlib
import inspect
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, ForwardRef, Union, get_args, get_origin

from tuftfx.components.base.data import Component, Data
from tuftfx.components.base.introspection import can_be_saved
from tuftfx.components.deflectors import Deflector
from tuftfx.components.interactors import Interactor

VERSION = 1
"""The format's. Every file states it, as `tuftfx = 1`."""

REFERENCES = ("use", "file", "preset")
FUNCTIONS = ("between", "vary", "choice", "driven", "Rect", "set", "type", "None")


@functools.cache
def kinds() -> dict[str, type[Data]]:
    """Every public description, by its Python name."""
    public = importlib.import_module("tuftfx")
    members = {name: vars(public).get(name) for name in public.__all__}
    found = {k: v for k, v in members.items() if isinstance(v, type) and issubclass(v, Data)}
    return {name: kind for name, kind in found.items() if can_be_saved(kind)}


@functools.cache
def components() -> dict[str, type[Data]]:
    return {name: kind for name, kind in kinds().items() if issubclass(kind, Component)}


@functools.cache
def filter_kinds() -> dict[str, type]:
    """What a filter can name."""
    return {n: kind for n, kind in kinds().items() if issubclass(kind, Interactor | Deflector)}


def public_kind(kind: type) -> type[Data] | None:
    """`kind`, or the description that it is a game's own subclass of."""
    return next((base for base in kind.__mro__ if kinds().get(base.__name__) is base), None)


_signature: Callable[[Any], inspect.Signature] = functools.cache(inspect.signature)


def parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    found = _signature(function).parameters
    return {name: each for name, each in found.items() if each.kind != each.VAR_KEYWORD}


def first_parameter(kind: type) -> str | None:
    """The one that Python takes without its name, if there is one."""
    first = next(iter(parameters(kind).values()), None)
    return None if first is None or first.kind == first.KEYWORD_ONLY else first.name


def preset_options(make: Callable[..., Any]) -> list[str]:
    """`dims` is not among them, as it is the world's."""
    return [name for name in parameters(make) if name != "dims"]


def makers(kind: type) -> dict[str, Callable[..., Any]]:
    """Other ways to make one, such as `MaskShape.from_text`."""
    names = (name for name in dir(kind) if not name.startswith("_"))
    made_by_class = (n for n in names if isinstance(inspect.getattr_static(kind, n), classmethod))
    return {name: getattr(kind, name) for name in made_by_class}


def annotation(kind: Any, name: str) -> Any:
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return next((field.type for field in fields if field.name == name), Any)


def alternatives(annotated: Any) -> Iterator[Any]:
    """The members of a union, without their checks."""
    origin = get_origin(annotated)
    if origin is Annotated:
        yield from alternatives(get_args(annotated)[0])
    elif origin in (Union, types.UnionType):
        for member in get_args(annotated):
            yield from alternatives(member)
    elif isinstance(annotated, ForwardRef):
        yield kinds().get(annotated.__forward_arg__, Any)
    elif annotated is not types.NoneType:
        yield annotated


def implied_kind(annotated: Any) -> type[Data] | None:
    """The one description that a field takes, alone or in a list. A file need not name it."""
    options = set(_items(annotated))
    return next((kind for kind in kinds().values() if options == {kind}), None)


def field_for(kind: Any, part: type) -> str | None:
    """The field of `kind` that a `part` goes in, if there is one."""
    takes = {name: [*_items(annotation(kind, name))] for name in parameters(kind)}
    bases = [base for base in part.__mro__ if base not in Component.__mro__]
    return next((name for name in takes if any(base in takes[name] for base in bases)), None)


def takes_a_dict(annotated: Any) -> bool:
    items = (get_origin(item) or item for item in _items(annotated))
    return any(item is Any or hasattr(item, "items") for item in items)


def _items(annotated: Any) -> Iterator[Any]:
    for option in alternatives(annotated):
        is_list = get_origin(option) in (Sequence, list, tuple)
        yield from _items(get_args(option)[0]) if is_list else [option]
