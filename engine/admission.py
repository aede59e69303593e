"""Checks on what is given to a world, made before anything changes."""

from collections.abc import Sequence
from typing import Any

import esper

from tuftfx.components import checks
from tuftfx.components.data import Component, Data, check_axes, named, suggestion
from tuftfx.components.effect import Child, Effect, an_effect
from tuftfx.components.emitter import check_drivers
from tuftfx.components.shapes import Shape, shape
from tuftfx.components.variation import bounds
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.effects import Variant

_counts, _shape = Child._checks["count"], checks.optional(shape)
_PLAIN = (type, str, bytes, int, float, tuple, list, dict, set, type(None))


class EntityError(KeyError, ValueError):
    """An entity, or the component asked for, is not in the world."""

    __str__ = ValueError.__str__


def admit(components: Sequence[object], sim: Simulation) -> None:
    """A game's own component types are welcome; things that only look like mistakes are not."""
    roles: set[type] = set()
    for component in components:
        role = sim.entities.role(type(component))
        if isinstance(component, Component) and sim.entities.is_known(role):
            component._check_dims(sim.dims)
        elif isinstance(component, (Data, *_PLAIN)) or checks.is_rect(component):
            raise TypeError(f"{component!r} is not a component{_hint(component)}")
        if role in roles:
            raise ValueError(f"an entity has one {role.__name__} at most, but two were given")
        roles.add(role)


def _hint(mistake: object) -> str:
    if isinstance(mistake, Effect):
        return ": use fx.Emitter(effect, fx.Rate(50)), or world.burst(effect, 50)"
    if checks.is_rect(mistake):
        return ": use fx.BoxDeflector(rect), or fx.Emitter(..., shape=rect)"
    return f": call it, as {mistake.__name__}(...)" if isinstance(mistake, type) else ""


def burst_variant(effect: Effect, overrides: dict[str, Any], dims: int) -> Variant:
    named("burst effect", an_effect, effect)
    changed = effect.replace(**overrides) if overrides else effect
    changed._check_dims(dims)
    check_drivers(changed, ())
    return Variant(changed, effect)


def burst_counts(count: Any) -> tuple[int, int]:
    """The fewest and the most."""
    if type(count) is int:
        return (named("burst count", checks.particle_count, count),) * 2
    fewest, most = bounds(named("burst count", _counts, count))
    return max(int(fewest), 0), int(most)


def burst_shape(value: Any, dims: int) -> Shape | None:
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
