"""Checks on what is given to a world, made before anything changes."""

from collections.abc import Hashable, Sequence
from functools import partial
from types import FunctionType, MethodType
from typing import Any, cast

import esper
import pygame

from tuftfx.components import checks
from tuftfx.components.checks import in_3d
from tuftfx.components.data import Check, Component, Data, abridged, check_axes, named, suggestion
from tuftfx.components.effect import Child, Effect, an_effect
from tuftfx.components.emitter import Emitter, check_driven
from tuftfx.components.formula import Formula
from tuftfx.components.generators import Bursts
from tuftfx.components.shapes import Shape, shape
from tuftfx.components.variation import bounds
from tuftfx.systems.emission.births import Nozzle
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.effects import Variant

_counts, _shape = Child._checks["count"], checks.optional(shape)
_NOWHERE, _FORWARD = (0.0, 0.0, 0.0), {2: (1.0, 0.0, 0.0), 3: (0.0, 0.0, 1.0)}
_SIMPLE, _MOST_KNOWN = {int, float, str, pygame.Color}, 64
_PLAIN = (str, bytes, int, float, tuple, list, dict, set, type(None))
_UNCALLED = (type, FunctionType, MethodType, partial)
_BURST_ARGUMENTS = {"position": "at", "pos": "at", "direction": "toward"}


class EntityError(KeyError, ValueError):
    """An entity, or the component asked for, is not in the world."""

    __str__ = ValueError.__str__


def admit(components: Sequence[object], sim: Simulation) -> None:
    """A game's own component types are welcome; things that only look like mistakes are not."""
    roles: set[type] = set()
    for component in components:
        if isinstance(component, Formula):
            sim.systems[Interactors].learn(type(component))
        role = sim.entities.role(type(component))
        if isinstance(component, Component) and sim.entities.is_known(role):
            component._check_dims(sim.dims)
            if sim.entities.vet:
                sim.entities.vet(component)
        elif isinstance(component, (Data, *_PLAIN, *_UNCALLED)) or checks.is_rect(component):
            raise TypeError(abridged(f"{component!r} is not a component{_hint(component)}"))
        if role in roles:
            raise ValueError(f"an entity has one {role.__name__} at most, but two were given")
        roles.add(role)


def _hint(mistake: object) -> str:
    if isinstance(mistake, Effect):
        return ": use fx.Emitter(effect, fx.Rate(50)), or world.burst(effect, 50)"
    if checks.is_rect(mistake):
        return ": use fx.BoxDeflector(rect), or fx.Emitter(..., shape=rect)"
    if isinstance(mistake, tuple | list) and mistake:
        is_position = all(map(checks.is_number, mistake))
        return ": use fx.Transform(position)" if is_position else ": give each as an argument"
    name = getattr(mistake, "__name__", "it")
    return f": call it, as {name}(...)" if isinstance(mistake, _UNCALLED) else ""


def esper_world_name(name: Any) -> str | None:
    if (
        name is not None
        and named("World.esper_world", checks.text, name) not in esper.list_worlds()
    ):
        hint = suggestion(name, esper.list_worlds())
        raise ValueError(f"World.esper_world: esper has no world {name!r}{hint}")
    return cast(str | None, name)


def world_vector(name: str, check: Check, value: Any, dims: int) -> tuple[float, ...]:
    """A checked vector, with three axes."""
    vector = named(name, check, value)
    if len(vector) != dims:
        named(name, lambda wrong: check_axes(wrong, dims), vector)
    return in_3d(vector)


def effect_of(value: Any) -> Effect | None:
    effect = value.effect if isinstance(value, Emitter) else value
    return cast(Effect | None, named("effect", checks.optional(an_effect), effect))


class BurstDesk:
    """Checks the arguments of `World.burst`. It remembers effects, as a game repeats itself."""

    def __init__(self, dims: int) -> None:
        self._dims = dims
        self._known: dict[Hashable, Variant] = {}

    def order(
        self, effect: Any, count: Any, at: Any, toward: Any, shape: Any, overrides: dict[str, Any]
    ) -> tuple[Variant, tuple[int, int], tuple[float, ...], tuple[float, ...], Nozzle | None]:
        """The arguments of `Births.burst`."""
        dims, counts = self._dims, burst_counts(effect, count)
        place = _NOWHERE if at is None else world_vector("burst at", checks.vector, at, dims)
        aim: tuple[float, ...] = _NOWHERE
        if toward is not None:
            aim = world_vector("burst toward", checks.direction, toward, dims)
        nozzle = None if shape is None else Nozzle(_burst_shape(shape, dims), "forward")
        if isinstance(effect, Emitter):
            effect._check_dims(dims)
            direction = effect.direction
            if toward is not None and not isinstance(direction, str):  # it takes the vector's place
                direction, toward = checks.direction(toward), None
            nozzle = Nozzle(nozzle.shape if nozzle else effect.shape, direction)
            effect, aim = effect.effect, _FORWARD[dims] if toward is None else aim
        key = _key_for(effect, overrides) if overrides else id(effect)
        variant = self._known.get(key) or self._check(key, effect, overrides)
        return variant, counts, place, aim, nozzle

    def _check(self, key: Hashable, effect: Effect, overrides: dict[str, Any]) -> Variant:
        named("burst effect", an_effect, effect)
        for name in overrides.keys() & _BURST_ARGUMENTS.keys():
            raise TypeError(f"burst has no {name!r}; did you mean {_BURST_ARGUMENTS[name]!r}?")
        changed = effect.replace(**overrides) if overrides else effect
        changed._check_dims(self._dims)
        check_driven(changed, ())
        if len(self._known) >= _MOST_KNOWN:
            self._known.clear()
        variant = Variant(changed, effect)
        if key is not None:
            self._known[key] = variant  # which keeps the effect, and so its id, from being reused
        return variant


def _key_for(effect: Effect, overrides: dict[str, Any]) -> Hashable:
    """None, unless the overrides are simple enough for their text to say all about them."""
    for value in overrides.values():
        if not _SIMPLE.issuperset(map(type, value if type(value) in (tuple, list) else (value,))):
            return None
    return id(effect), repr(overrides)


def burst_counts(effect: Any, count: Any) -> tuple[int, int]:
    """The fewest and the most."""
    if count is None:
        generators = effect.generators if isinstance(effect, Emitter) else ()
        entries = [e for each in generators if isinstance(each, Bursts) for e in each.entries]
        if not entries:
            raise TypeError("burst count: give one; only an Emitter with Bursts has its own")
        ends = zip(*(bounds(entry.count) for entry in entries), strict=True)
        count = tuple(int(sum(end)) for end in ends)
    if type(count) is int:
        count = named("burst count", checks.particle_count, count)
        return count, count
    fewest, most = bounds(named("burst count", _counts, count))
    return max(int(fewest), 0), int(most)


def _burst_shape(value: Any, dims: int) -> Shape | None:
    checked: Shape | None = named("burst shape", _shape, value)
    check_axes(checked, dims)
    return checked


def place_system(systems: list[esper.Processor], system: Any, before: Any, after: Any) -> int:
    if isinstance(system, type) or not callable(getattr(system, "process", None)):
        raise TypeError(f"system: must be an esper.Processor instance, not {system!r}")
    if any(system is other for other in systems):
        raise ValueError("system: it is already in this world")
    if before is not None and after is not None:
        raise ValueError("add_system: give before or after, not both")
    neighbour = after if before is None else before
    if neighbour is None:
        return len(systems)
    for place, other in enumerate(systems):
        if neighbour is other or neighbour in (type(other), type(other).__name__):
            return place + (before is None)
    names = [type(other).__name__ for other in systems]
    raise ValueError(
        f"{'after' if before is None else 'before'}: there is no system {neighbour!r} "
        f"among {', '.join(names)}{suggestion(neighbour, names)}"
    )
