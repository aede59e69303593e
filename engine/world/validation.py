"""Checks on what is given to a world, made before anything changes."""

from collections.abc import Sequence
from functools import partial
from types import FunctionType, MethodType
from typing import Any, TypeAlias

from tuftfx.components.base import checks
from tuftfx.components.base.checks import in_3d
from tuftfx.components.base.data import Check, Component, Data, check_axes
from tuftfx.components.base.errors import abridged, named, renamed
from tuftfx.components.base.introspection import check_dims
from tuftfx.components.composite import Composite, parts_of
from tuftfx.components.deflectors import Deflector
from tuftfx.components.effect import Effect, an_effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.file_origin import played
from tuftfx.components.formula import Formula
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.simulation import Simulation

EffectLike: TypeAlias = Effect | Emitter | Composite
"""What a world's calls take to name an effect."""

_PLAIN = (str, bytes, int, float, tuple, list, dict, set, type(None))
_UNCALLED = (type, FunctionType, MethodType, partial)


class EntityError(KeyError, ValueError):
    """An entity, or the component asked for, is not in the world."""

    __str__ = ValueError.__str__


def validate_components(components: Sequence[object], sim: Simulation) -> None:
    """Raise unless the components can go on one entity of this world.

    A game's own types are welcome, but not what is plainly a mistake, such as a bare Effect.
    """
    roles: set[type] = set()
    for component in components:
        if isinstance(component, Formula):
            sim.systems[Interactors].add_formula_type(type(component))
        role = sim.entities.role(type(component))
        if isinstance(component, Component) and sim.entities.is_known(role):
            check_dims(component, sim.dims)
        elif isinstance(component, Data) or is_mistake(component):
            raise TypeError(abridged(f"{component!r} is not a component{_hint(component)}"))
        if role in roles:
            raise ValueError(
                f"an entity has one {role.__name__} at most: add another entity for the second, "
                "with the same Transform"
            )
        roles.add(role)


def is_mistake(given: object) -> bool:
    """Whether something is plainly no component of a game's own, as a string or a class is."""
    return isinstance(given, (*_PLAIN, *_UNCALLED)) or checks.is_rect(given)


def _hint(mistake: object) -> str:
    if isinstance(mistake, Effect):
        return ": use fx.Emitter(effect, fx.Rate(50)), or world.burst(effect, 50)"
    if isinstance(mistake, Deflector):
        return (
            ": derive it from a built-in deflector, or register it in systems/deflectors/kinds.py"
        )
    if checks.is_rect(mistake):
        return ": use fx.BoxDeflector(rect), or fx.Emitter(..., shape=rect)"
    if isinstance(mistake, tuple | list) and mistake:
        is_position = all(map(checks.is_number, mistake))
        return ": use fx.Transform(position)" if is_position else ": give each as an argument"
    name = getattr(mistake, "__name__", "it")
    return f": call it, as {name}(...)" if isinstance(mistake, _UNCALLED) else ""


def world_vector(name: str, check: Check, value: Any, dims: int) -> tuple[float, ...]:
    """Check a vector argument against the world's `dims`, and return it with three axes."""
    try:
        vector = check(value)
        if len(vector) != dims:
            check_axes(vector, dims)
    except (TypeError, ValueError) as error:
        raise renamed(name, error) from None
    return in_3d(vector)


def effects_of(value: Any) -> list[Effect] | None:
    """The effects that an argument names: itself, an emitter's, a composite's, or None for all."""
    if isinstance(value, Emitter | Composite):
        return [part.effect for part in parts_of(played(value))]
    return None if value is None else [named("effect", an_effect, value)]
