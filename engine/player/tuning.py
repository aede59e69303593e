"""Finds what can be tuned in a scene, and changes it while the scene runs."""

from pathlib import Path
from typing import Any

from tuftfx.components.base.data import Data, same_objects
from tuftfx.components.base.introspection import field_values, is_frozen
from tuftfx.components.effect import Effect, inner_effects
from tuftfx.components.emitter import Emitter
from tuftfx.components.grass import GrassPatch
from tuftfx.components.interactors import Interactor
from tuftfx.components.springs import Attractor, SpringPoints
from tuftfx.formats.problems import Place
from tuftfx.formats.save import save_effect, save_entity
from tuftfx.formats.scene_toml.type_registry import public_kind
from tuftfx.player.rows import PanelRow, rows_of
from tuftfx.scene import Scene
from tuftfx.world.internals import simulation_of

_OTHER_KINDS = (GrassPatch, SpringPoints, Attractor, Interactor)


class Tuning:
    """Edits to one scene's effects and components. They outlast a reset."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._edits: dict[tuple[str, Place], Any] = {}

    def carry_over_to(self, scene: Scene) -> None:
        self._scene = scene
        # Twice, because one end of a range may fit only once the other has moved.
        for (name, place), value in 2 * list(self._edits.items()):
            self.try_to_set(name, place, value)

    def subjects(self) -> dict[str, Data]:
        """By name: emitters, effects that are no emitter's own, grass, springs and interactors."""
        subjects: dict[str, Data] = {}
        for name, subject in (*self._particle_subjects(), *self._other_subjects()):
            while name in subjects:
                name += "'"
            subjects[name] = subject
        return subjects

    def rows(self, name: str) -> list[PanelRow]:
        return rows_of(self.subjects()[name], self._scene.world.dims)

    def set(self, name: str, place: Place, value: Any) -> None:
        """Raises `ValueError` or `TypeError`, and changes nothing, if the field refuses it."""
        subject = self.subjects()[name]
        old = _effect_in(subject)
        new = _effect_in(_changed(subject, place, value))
        if new is not old:
            swaps = {id(old): (old, new), id(new): (new, new)}
            for _, component in self._components():
                _swapped(component, swaps)
            self._scene.effects = {n: _swapped(e, swaps) for n, e in self._scene.effects.items()}
        self._edits[name, place] = value

    def try_to_set(self, name: str, place: Place, value: Any) -> bool:
        """Whether it was taken. The scene may have changed or removed what `place` leads to."""
        try:
            self.set(name, place, value)
        except (LookupError, AttributeError, TypeError, ValueError):
            return False
        return True

    def save(self, name: str, path: Path) -> None:
        """An emitter or an effect alone, or any other component with the rest of its entity."""
        subject = self.subjects()[name]
        if isinstance(subject, Emitter | Effect):
            save_effect(subject, path)
        else:
            entity = next(entity for entity, each in self._components() if each is subject)
            save_entity(self._scene, entity, path)

    def _particle_subjects(self) -> list[tuple[str, Data]]:
        names = {entity: name for name, entity in self._scene.entities.items()}
        holders = [
            (names.get(entity, f"{type(each).__name__.lower()} {entity}"), each)
            for entity, each in self._components()
            if isinstance(getattr(each, "effect", None), Effect)
        ]
        emitters = [(name, each) for name, each in holders if isinstance(each, Emitter)]
        owned = {id(each.effect) for _, each in emitters}
        effects = [*self._scene.effects.items(), *((n, vars(it)["effect"]) for n, it in holders)]
        found: dict[int, tuple[str, Effect]] = {}
        for name, effect in effects:  # it grows on the way
            if id(effect) not in found:
                found[id(effect)] = (name, effect)
                inner = enumerate(inner_effects(effect), 1)
                effects += [(f"{name} > {number}", each) for number, each in inner]
        return [*emitters, *(pair for key, pair in found.items() if key not in owned)]

    def _other_subjects(self) -> list[tuple[str, Data]]:
        names = {entity: name for name, entity in self._scene.entities.items()}
        components = self._components()
        return [
            (f"{names.get(entity, entity)}: {type(each).__name__}", each)
            for kind in _OTHER_KINDS
            for entity, each in components
            if isinstance(each, kind) and public_kind(type(each))
        ]

    def _components(self) -> list[tuple[int, Data]]:
        """Those of the entities that have names come first, in the scene's order."""
        held = simulation_of(self._scene.world).entities.components
        return [
            (entity, component)
            for entity in dict.fromkeys([*self._scene.entities.values(), *held])
            for component in held.get(entity, {}).values()
            if isinstance(component, Data)
        ]


def _effect_in(subject: Data) -> Effect | None:
    effect = subject.effect if isinstance(subject, Emitter) else subject
    return effect if isinstance(effect, Effect) else None


def _changed(holder: Any, place: Place, value: Any) -> Any:
    """`holder` with one value changed: in place where it can be, and else as a copy."""
    if not place:
        return value
    key, rest = place[0], place[1:]
    if isinstance(key, int):
        return (*holder[:key], _changed(holder[key], rest, value), *holder[key + 1 :])
    return _with(holder, {key: _changed(getattr(holder, key), rest, value)})


def _swapped(value: Any, swaps: dict[int, tuple[Any, Any]]) -> Any:
    """`value` with effects swapped wherever they lie within it. What was shared stays shared.

    `swaps` holds each old value beside its new one, so that no other object can take its id.
    """
    if id(value) in swaps:
        return swaps[id(value)][1]
    if type(value) is tuple and any(isinstance(item, Data) for item in value):
        items = tuple(_swapped(item, swaps) for item in value)
        return value if same_objects(items, value) else items
    if not isinstance(value, Data):
        return value
    fields = {name: (old, _swapped(old, swaps)) for name, old in field_values(value).items()}
    changes = {name: new for name, (old, new) in fields.items() if new is not old}
    swaps[id(value)] = (value, _with(value, changes) if changes else value)
    return swaps[id(value)][1]


def _with(data: Data, changes: dict[str, Any]) -> Data:
    if is_frozen(data):
        return data.replace(**changes)
    for name, value in changes.items():
        setattr(data, name, value)
    return data
