"""The `__init__` of each described class, and its errors for a wrong call."""

import dataclasses
import functools
import inspect
from collections.abc import Iterable, Mapping
from dataclasses import MISSING
from inspect import Parameter
from typing import Any


def init_for(cls: type[Any]) -> Any:
    """An `__init__` that takes and assigns a dataclass's fields, in their order.

    `dataclasses` would compile one for each class, and that is a tenth of importing tuftfx.
    """
    fields = dataclasses.fields(cls)
    defaults = {field.name: _default_of(field) for field in fields}
    by_position = [field.name for field in fields if not field.kw_only]
    required = {name for name, default in defaults.items() if default is Parameter.empty}
    parameters = [
        Parameter(field.name, _kind_of(field), default=defaults[field.name]) for field in fields
    ]
    parameters.sort(key=lambda parameter: parameter.kind)
    signature = inspect.Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *parameters])

    def init(self: Any, /, *arguments: Any, **named: Any) -> None:
        given = dict(zip(by_position, arguments, strict=False), **named)
        values = defaults | given
        is_surplus = len(given) < len(arguments) + len(named) or len(values) > len(defaults)
        if is_surplus or not required <= given.keys():
            try:
                signature.bind(self, *arguments, **named)
            except TypeError as error:
                raise TypeError(f"{type(self).__name__}: {error}") from None
        for name, value in values.items():
            setattr(self, name, value)
        self.__post_init__()

    init.__name__, init.__qualname__ = "__init__", f"{cls.__qualname__}.__init__"
    vars(init)["__signature__"] = signature
    return init


def _kind_of(field: dataclasses.Field[Any]) -> Any:
    return Parameter.KEYWORD_ONLY if field.kw_only else Parameter.POSITIONAL_OR_KEYWORD


def _default_of(field: dataclasses.Field[Any]) -> Any:
    if field.default_factory is not MISSING:
        return field.default_factory()  # once is enough, because a check stores its own copy
    return Parameter.empty if field.default is MISSING else field.default


def with_hints(init: Any) -> Any:
    """Wrap an `__init__`, as Python's own errors for a wrong call do not say what was meant."""

    @functools.wraps(init)
    def hinting(self: Any, /, *arguments: Any, **fields: Any) -> None:
        try:
            init(self, *arguments, **fields)
        except TypeError:
            _explain_call(self, inspect.signature(init).parameters, len(arguments), fields)
            raise

    return hinting


def _explain_call(
    data: Any, parameters: Mapping[str, Parameter], positional: int, names: Iterable[str]
) -> None:
    for name in names:
        if name not in parameters:
            raise TypeError(data._no_field_message(name)) from None
    kinds = [each.kind for each in parameters.values()]
    named_only = [each for each in parameters.values() if each.kind is each.KEYWORD_ONLY]
    max_positional = len(parameters) - len(named_only) - 1
    if named_only and positional > max_positional and Parameter.VAR_POSITIONAL not in kinds:
        needed = [each for each in named_only if each.default is each.empty]
        wanted = ", ".join(f"{each.name}=..." for each in needed or named_only[:4])
        takes = f"{type(data).__name__} takes {max_positional} by position"
        raise TypeError(f"{takes}: name the rest, as in {wanted}") from None
