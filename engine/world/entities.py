"""Keeps the simulation's entities the same as esper's, whoever changes those."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import esper

from tuftfx.components.base import checks
from tuftfx.components.base.checks import VectorLike
from tuftfx.components.base.data import Component, same_objects
from tuftfx.components.base.errors import abridged, named
from tuftfx.components.follow import Follow
from tuftfx.components.transform import Transform
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.transforms.system import Transforms
from tuftfx.world.esper_context import EsperContext
from tuftfx.world.validation import EntityError, validate_components, world_vector

_Component = TypeVar("_Component")


class _ChangeSentinel:
    """A type that no entity has. esper replaces its cached query when any entity changes."""


class EntitySync:
    """Makes each change to an entity in esper, and copies esper's changes to the simulation.

    Attributes:
        fast_lookup: Components by entity and type. It is empty if the esper world is shared, as
            the game may then have changed it.
    """

    def __init__(self, sim: Simulation, context: EsperContext) -> None:
        self._sim, self._context, self._entities = sim, context, sim.entities
        self._following = sim.systems[Transforms].following
        self.fast_lookup = {} if context.is_shared else sim.entities.components
        self._unchanged: object = None

    def add(self, components: Sequence[object]) -> int:
        validate_components(components, self._sim)
        with self._context:
            entity = esper.create_entity(*components)
            self._mirror(entity, validated=True)
        return entity

    def set(self, entity: int, component: object) -> None:
        present = self.parts(entity)
        validate_components([component], self._sim)
        role = self._entities.role(type(component))
        with self._context:
            if role in present:
                _remove_component(entity, present[role])
            esper.add_component(entity, component)
            if present.get(role) is component:  # setting it again starts it again
                self._entities.attach(entity, component)
            self._mirror(entity, validated=True)

    def remove(self, entity: int, kind: type | None = None) -> None:
        with self._context:
            if kind is None:
                self.parts(entity)
                esper.delete_entity(entity, immediate=True)
            else:
                _remove_component(entity, self.get(entity, kind))
            self._mirror(entity)

    def get(self, entity: int, kind: type[_Component]) -> _Component:
        if not isinstance(kind, type):
            raise TypeError(abridged(f"kind: must be a type such as fx.Emitter, not {kind!r}"))
        parts = self.parts(entity)
        for component in (parts[kind],) if kind in parts else parts.values():
            if isinstance(component, kind):
                return component
        raise EntityError(f"entity {entity} has no {kind.__name__}")

    def parts(self, entity: int) -> dict[type, Any]:
        """An entity's components, by type. It raises if there is no such entity."""
        if entity not in self:
            if not checks.is_number(entity):
                given = type(entity).__name__
                raise TypeError(f"entity: must be a number from World.add, not of type {given}")
            raise EntityError(f"entity {entity!r} is not in this world: it may have been removed")
        return self._entities.components[entity]

    def __contains__(self, entity: int) -> bool:
        if entity not in self.fast_lookup:
            with self._context:
                self._mirror(entity)
        return entity in self._entities.components

    def teleport(self, entity: int, position: VectorLike | None) -> None:
        parts = self.parts(entity)
        if position is not None:
            world_vector("teleport position", checks.vector, position, self._sim.dims)
        if Transform not in parts:
            self.set(entity, Transform())
        if position is not None:
            parts[Transform].position = position
        elif Follow in parts:
            self._entities.flush_one(entity, Follow)
            self._following.move(entity)
        self._sim.tracks.teleport(entity)

    def follow(self) -> None:
        """Move the entities that follow the game's objects."""
        if self._following.followers:
            for entity in self._following.move_all():
                self.remove(entity)

    def sync(self) -> None:
        """Copy to the simulation whatever was done through esper itself."""
        known = self._entities.components
        with self._context:
            if not self._context.is_shared:
                esper.clear_dead_entities()
            # A deferred delete changes no query.
            maybe_changed = {entity for entity in known if not esper.entity_exists(entity)}
            if esper.get_component(_ChangeSentinel) is not self._unchanged:
                maybe_changed.update(_entities_with(Component), known)
            self._unchanged = None
            for entity in sorted(maybe_changed):
                self._mirror(entity)
            self._unchanged = esper.get_component(_ChangeSentinel)

    def _mirror(self, entity: int, *, validated: bool = False) -> None:
        """Make the simulation's copy of one entity match. Its context must be current."""
        entities = self._entities
        old = entities.components.get(entity)
        if not esper.entity_exists(entity):
            if old is not None:
                entities.remove(entity)
            return
        held: tuple[Any, ...] = esper.components_for_entity(entity)
        if old is not None and same_objects(held, old.values()):
            return
        if not validated:
            ours = [part for part in held if isinstance(part, Component)]
            named(f"entity {entity}", lambda parts: validate_components(parts, self._sim), ours)
        new = {entities.role(type(part)): part for part in held}
        if old and not validated and not any(new.get(role) is old[role] for role in old):
            entities.remove(entity)  # `esper.clear_database` gives its number to a new entity
            old = None
        follows_anew = Follow in new and new[Follow] is not (old or {}).get(Follow)
        if follows_anew and Transform not in new:
            new[Transform] = Transform()
            esper.add_component(entity, new[Transform])
        entities.replace(entity, new)
        if follows_anew:
            self.teleport(entity, None)


def _remove_component(entity: int, component: object) -> None:
    """Remove a component from esper, which may keep it under one of its bases (`type_alias`)."""
    for kind in type(component).__mro__:
        if esper.try_component(entity, kind) is component:
            esper.remove_component(entity, kind)
            return


def _entities_with(base: type[Any]) -> Iterator[int]:
    """The entities in esper that have a component of any class derived from `base`."""
    for kind in base.__subclasses__():
        yield from (entity for entity, _ in esper.get_component(kind))
        yield from _entities_with(kind)
