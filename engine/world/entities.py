"""Keeps the simulation's entities the same as esper's, whoever changes those."""

import contextlib
from collections.abc import Iterable, Sequence
from operator import is_not
from typing import Any, TypeVar

from tuftfx.components.base import checks
from tuftfx.components.base.checks import VectorLike
from tuftfx.components.base.data import Component, same_objects
from tuftfx.components.base.errors import abridged, named
from tuftfx.components.composite import Composite
from tuftfx.components.emitter import Emitter
from tuftfx.components.follow import Follow
from tuftfx.components.transform import Transform
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.transforms.system import Transforms
from tuftfx.world.esper_context import EsperContext, Parts
from tuftfx.world.validation import EntityError, validate_components, world_vector

_Component = TypeVar("_Component")
_STANDS_IN_FOR: dict[type, type] = {Emitter: Composite, Composite: Emitter}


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
        self._unfinished: set[int] = set()  # the entities whose copies may be half made

    def add(self, components: Sequence[object]) -> int:
        validate_components(components, self._sim)
        context = self._context
        entity = context.next_entity()
        try:
            context.set_next_entity(entity + 1)
            self._change(entity, {type(part): part for part in components})
        except BaseException:  # the caller never learns its number, so could never remove it
            context.put(entity, None)
            if context.next_entity() == entity + 1:
                context.set_next_entity(entity)
            self._unfinished.add(entity)
            raise
        return entity

    def set(self, entity: int, component: object) -> None:
        present = self.parts(entity)
        validate_components([component], self._sim)
        role, before = self._entities.role(type(component)), self._context.entities[entity]
        replaced = role if role in present else _STANDS_IN_FOR.get(role, role)
        parts = _without(before, present[replaced]) if replaced in present else before
        try:
            if present.get(role) is component:  # setting it again starts it again
                self._entities.attach(entity, component)
            self._change(entity, parts | {type(component): component})
        except Exception:  # such as a lack of memory, which a second try would meet again
            self._context.put(entity, before)
            self._unfinished.add(entity)
            raise

    def remove(self, entity: int, kind: type | None = None) -> None:
        if kind is None:
            if self._context.parts(entity) is None:  # `parts` would refuse a bad component
                self.parts(entity)
            self._change(entity, None)
        else:
            component: object = self.get(entity, kind)
            self._change(entity, _without(self._context.entities[entity], component))

    def get(self, entity: int, kind: type[_Component]) -> _Component:
        if not isinstance(kind, type):
            raise TypeError(abridged(f"kind: must be a type such as fx.Emitter, not {kind!r}"))
        parts = self.parts(entity)
        for component in (parts[kind],) if kind in parts else parts.values():
            if isinstance(component, kind):
                return component
        other = _STANDS_IN_FOR.get(kind, kind)
        hint = f"; ask for its {other.__name__}" if other in parts else ""
        raise EntityError(f"entity {entity} has no {kind.__name__}{hint}")

    def parts(self, entity: int) -> dict[type, Any]:
        """An entity's components, by type. It raises if there is no such entity."""
        if entity not in self:
            if not checks.is_number(entity):
                given = type(entity).__name__
                raise TypeError(f"entity: must be a number from World.add, not of type {given}")
            raise EntityError(f"entity {entity!r} is not in this world: it may have been removed")
        return self._entities.components[entity]

    def __contains__(self, entity: int) -> bool:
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
        context = self._context
        if context.dead:
            for entity in sorted(context.dead):
                self._mirror(entity)
                if not context.is_shared:
                    context.put(entity, None)
        if context.has_changed():
            for entity in sorted(self._maybe_changed()):
                self._mirror(entity)
            context.mark_read()

    def recover(self) -> None:
        """Make esper's tables and the simulation's entities agree, after an exception at any line.

        The systems' tables must be whole by now, as it puts and drops components. What the game
        has done to a shared world waits for `sync`, as does the error for a bad component.
        """
        context = self._context
        context.reindex()
        suspects = {*self._unfinished}
        if not context.is_shared:  # a system or a handler may have been cut short
            suspects.update(context.dead, self._maybe_changed())
        for entity in sorted(suspects):
            with contextlib.suppress(TypeError, ValueError):
                self._mirror(entity)
        self._unfinished.clear()

    def _maybe_changed(self) -> Iterable[int]:
        """The entities that esper has gained or lost, and those whose components differ."""
        known, held = self._entities.components, self._context.entities
        changed = self._context.entities_with(Component) - known.keys()
        for entity, ours in known.items():  # esper cannot say which of them changed
            theirs = held.get(entity)
            if (
                theirs is None
                or len(ours) != len(theirs)
                or any(map(is_not, ours.values(), theirs.values()))
            ):
                changed.add(entity)
        return changed

    def _change(self, entity: int, parts: Parts | None) -> None:
        """Give an entity these checked components, or delete it: in esper, and then in the copy."""
        self._unfinished.add(entity)
        self._context.put(entity, parts)
        self._mirror(entity, validated=True)
        self._unfinished.discard(entity)

    def _mirror(self, entity: int, *, validated: bool = False) -> None:
        """Make the simulation's copy of one entity match esper's."""
        entities, held = self._entities, self._context.parts(entity)
        old = entities.components.get(entity)
        if held is None and old is None:
            return
        if held is not None and old is not None and same_objects(held.values(), old.values()):
            return
        if held and not validated:
            ours = [part for part in held.values() if isinstance(part, Component)]
            named(f"entity {entity}", lambda parts: validate_components(parts, self._sim), ours)
        self._unfinished.add(entity)
        if held is None:
            entities.remove(entity)
        else:
            self._replace(entity, held, may_be_another=not validated)
        self._unfinished.discard(entity)

    def _replace(self, entity: int, held: Parts, *, may_be_another: bool) -> None:
        entities = self._entities
        old = entities.components.get(entity, {})
        new = {entities.role(type(part)): part for part in held.values()}
        if old and may_be_another and not any(new.get(role) is old[role] for role in old):
            entities.remove(entity)  # `esper.clear_database` gives its number to a new entity
            old = {}
        follows_anew = Follow in new and new[Follow] is not old.get(Follow)
        if follows_anew and Transform not in new:
            new[Transform] = Transform()
            self._context.put(entity, held | {Transform: new[Transform]})
        entities.replace(entity, new)
        if follows_anew:
            self.teleport(entity, None)


def _without(parts: Parts, component: object) -> Parts:
    """Leave a component out. esper may keep it under one of its bases (`type_alias`)."""
    return {kind: part for kind, part in parts.items() if part is not component}
