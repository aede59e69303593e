"""The base of every description: dataclasses whose fields check what is assigned to them.

A field is declared once, as `name: Annotated[type, check] = default`. The check returns the
value in its stored form, or raises; `checks` has the usual ones, and aliases such as `Flag` for the
commonest pairs. Assigning to a field of a component also tells each world that holds it (see
`change_tracking`). Other packages use `introspection`, not private members.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, dataclass_transform, get_args

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base.constructors import init_for, with_hints
from tuftfx.components.base.errors import renamed, suggestion
from tuftfx.components.vector import Vector, Vectors

if TYPE_CHECKING:
    from tuftfx.components.base.change_tracking import Watcher

Check = Callable[[Any], Any]
_Data = TypeVar("_Data", bound="Data")


@dataclass_transform(eq_default=False)
def described(cls: type[_Data]) -> type[_Data]:
    """Make `cls` a dataclass with checked fields. It keeps an `__init__` of its own."""
    dataclasses.dataclass(cls, eq=False, repr=False, init=False)
    init = vars(cls).get("__init__") or init_for(cls)
    init.__annotations__ = {}  # with their checks spelt out, they would drown help()
    cls.__init__ = with_hints(init)  # type: ignore[method-assign]
    cls._checks = {field.name: get_args(field.type)[1] for field in _fields(cls)}
    for field in _fields(cls):
        if bind_field := getattr(cls._checks[field.name], "bind_field", None):  # an `Attribute`
            bind_field(field)
    return cls


def _fields(data: Any) -> tuple[dataclasses.Field[Any], ...]:
    return dataclasses.fields(data)


class Data:
    """The base of all classes with checked fields.

    Frozen data is equal by value; data that can change, by identity.
    """

    _checks: ClassVar[dict[str, Check]] = {}
    _advice: ClassVar[Mapping[str, str]] = {}
    """What to write in place of a field that people expect, and that it does not have."""

    _groups: ClassVar[Mapping[str, str]] = {}
    """The editor's headings, each with its fields' names. A field in none is under "Other"."""

    _has_parts: ClassVar[bool] = False
    """Whether fields can hold mutable data, whose changes are then changes to this."""

    _in_files: ClassVar[bool] = True
    """False for what holds a game's own objects or code. Files neither name it nor keep it."""

    _watchers: tuple[Watcher, ...] = ()
    _ready = False
    _frozen = False

    def __post_init__(self) -> None:
        self._check_together()
        vars(self)["_ready"] = True

    def _assign(self, **values: Any) -> None:
        """The body of a hand-written `__init__`."""
        for name, value in values.items():
            setattr(self, name, value)
        self.__post_init__()

    def _check_together(self) -> None:
        """Raise if fields that are each valid contradict each other."""

    def __setattr__(self, name: str, value: Any) -> None:
        check = self._checks.get(name)
        if check is None or self._frozen:
            self._set_non_field(name, value)
            return
        fields = self.__dict__
        try:
            value = check(value)
            for watcher in self._watchers:
                check_axes(value, watcher.dims)
        except (TypeError, ValueError) as error:
            raise renamed(f"{type(self).__name__}.{name}", error) from None
        if not self._ready or value is fields.get(name):
            fields[name] = value
            return
        before = fields.copy()  # with all that `_check_together` works out from the fields
        try:
            try:
                fields[name] = value
                self._check_in_worlds()
                self._announce()
                if self._has_parts:
                    self._watch_parts()
            except BaseException:  # a check may call the game's own code
                self._put_back(before)
                raise
        except BaseException:  # again, so that a Ctrl-C just above cannot leave a refused value
            self._put_back(before)
            raise

    def _put_back(self, fields: dict[str, Any]) -> None:
        self.__dict__.update(fields)
        if self._has_parts:
            self._watch_parts()

    def _watch_parts(self) -> None:
        """Have each world that holds it check and hear of assignments to its present parts."""
        for watcher in self._watchers:
            watcher.refresh()

    def _check_in_worlds(self) -> None:
        """Raise unless its fields suit each other, what it is a part of, and each world."""
        self._check_together()
        for watcher in self._watchers:
            if watcher.component is not self:
                watcher.component._check_together()
            if watcher.validate:
                watcher.validate(watcher.component)

    def _announce(self) -> None:
        """Mark it as changed in each world that holds it."""
        for watcher in self._watchers:
            watcher.changed[watcher] = None

    def _set_non_field(self, name: str, value: Any) -> None:
        if self._frozen:
            kind = type(self).__name__
            raise AttributeError(f"this {kind} is immutable: use .replace({name}=...) for a copy")
        if not isinstance(getattr(type(self), name, None), property):
            raise AttributeError(self._no_field_message(name))
        object.__setattr__(self, name, value)

    def _no_field_message(self, name: str) -> str:
        hint = f"; {self._advice[name]}" if name in self._advice else suggestion(name, self._checks)
        return f"{type(self).__name__} has no field {name!r}{hint}"

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__}.{name} cannot be deleted")

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed. It belongs to no world."""
        copy = object.__new__(type(self))
        vars(copy).update(self._values())
        for name in changes:
            if name not in self._checks:
                raise TypeError(self._no_field_message(name))
        copy._assign(**changes)
        return copy

    def _values(self) -> dict[str, Any]:
        return {name: self.__dict__[name] for name in self._checks}

    def _non_default_values(self) -> dict[str, Any]:
        values = self._values()
        return {f.name: values[f.name] for f in _fields(self) if not _is_default(f, values[f.name])}

    def _check_dims(self, dims: int) -> None:
        """Raise unless this fits a world of `dims` axes."""
        for name, value in self._values().items():
            try:
                if isinstance(value, _MAY_HAVE_AXES):
                    check_axes(value, dims)
            except ValueError as error:
                raise renamed(f"{type(self).__name__}.{name}", error) from None

    def _identity(self) -> tuple[int, tuple[Any, ...]]:
        """The hash of frozen data, and the key that it is compared by."""
        if "_key" not in self.__dict__:
            key = (type(self), _hashable(tuple(map(self.__dict__.__getitem__, self._checks))))
            vars(self)["_key"] = (hash(key), key)
        identity: tuple[int, tuple[Any, ...]] = self.__dict__["_key"]
        return identity

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Data) and self._frozen and other._frozen:
            return self is other or self._identity() == other._identity()
        return self is other

    def __hash__(self) -> int:
        key = self.__dict__.get("_key")
        return (key or self._identity())[0] if self._frozen else object.__hash__(self)

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle belongs to no world, and hashes afresh."""
        return {k: v for k, v in vars(self).items() if k not in ("_watchers", "_key")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A field that is newer than the pickle gets its default."""
        vars(self).update(state)
        for name in self._checks.keys() - state.keys():
            vars(self)[name] = self._checks[name](getattr(type(self), name))

    def __repr__(self) -> str:
        shown = [f"{name}={value!r}" for name, value in self._non_default_values().items()]
        return f"{type(self).__name__}({', '.join(shown)})"


class Value(Data):
    """Immutable data. Change it with `replace`, which returns a copy."""

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["_frozen"] = True


class Component(Data):
    """Data that sits on an entity, and can be changed at any time."""

    def _enter(self, dims: int) -> None:
        """Fill in defaults that depend on the world's number of axes."""

    def _outline(self, dims: int) -> NDArray[np.float64]:
        """Segments in the local frame, with shape (n, 2, 3), for the debug overlay."""
        return np.zeros((0, 2, 3))


_MAY_HAVE_AXES = (tuple, Data, Vectors)


def frozen(data: _Data) -> _Data:
    """An immutable copy of `data` and its parts."""
    if data._frozen:
        return data
    copy = data.replace()
    for name, value in copy._values().items():
        if type(value) is tuple:
            vars(copy)[name] = tuple(frozen(v) if isinstance(v, Data) else v for v in value)
    vars(copy)["_frozen"] = True
    return copy


def same_objects(these: Iterable[object], those: Iterable[object]) -> bool:
    """Whether two sequences hold the very same objects.

    A field that is not assigned to keeps its object, so this finds changes at no cost.
    """
    return all(a is b for a, b in itertools.zip_longest(these, those, fillvalue=same_objects))


def check_axes(value: Any, dims: int) -> None:
    """Raise unless every vector inside `value` has `dims` axes."""
    if type(value) is Vector or type(value) is Vectors:
        axes = value.shape[-1] if isinstance(value, Vectors) else len(value)
        if axes != dims:
            raise ValueError(f"has {axes} axes, but the world has {dims}")
    elif isinstance(value, Data):
        value._check_dims(dims)
    elif isinstance(value, tuple):
        for item in value:
            if isinstance(item, _MAY_HAVE_AXES):
                check_axes(item, dims)


_NESTED = (tuple, np.ndarray)


def _hashable(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return (value.shape, value.tobytes())
    if isinstance(value, tuple):
        return (type(value), *[_hashable(v) if isinstance(v, _NESTED) else v for v in value])
    return value


def _is_default(field: dataclasses.Field[Any], value: Any) -> bool:
    if field.default is dataclasses.MISSING:
        return False
    default = get_args(field.type)[1](field.default)
    if type(value) is float:
        return repr(value) == repr(default)  # -0.0 has other bits than 0.0, and so another digest
    return bool(_hashable(value) == _hashable(default))
