"""Finds what can be tuned in a scene, and changes it while the scene runs."""

from pathlib import Path
from typing import Any

from tuftfx.components.base.data import Data, same_objects
from tuftfx.components.base.introspection import field_values, is_frozen
from tuftfx.components.composite import Composite
from tuftfx.components.effect import Effect, inner_effects
from tuftfx.components.emitter import Emitter
from tuftfx.components.grass import GrassPatch
from tuftfx.components.interactors import Interactor
from tuftfx.components.springs import Attractor, SpringPoints
from tuftfx.formats.problems import Place
from tuftfx.formats.save import save_effect, save_entity
from tuftfx.formats.scene_toml.type_registry import public_kind
from tuftfx.player.panel_rows import PanelRow, rows_of
from tuftfx.scene import Scene
from tuftfx.world.internals import simulation_of

_OTHER_KINDS = (GrassPatch, SpringPoints, Attractor, Interactor)


class Tuning:
    """Edits the *tunables* of one scene, which are its effects and some of its components.

    It remembers each edit, so that they outlast a reset.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._edits: dict[tuple[str, Place], Any] = {}

    def reapply_to(self, scene: Scene) -> None:
        """Tune a restarted scene from now on, and make each edit again that still fits it."""
        self._scene = scene
        # Twice, because one end of a range may fit only once the other has moved.
        for (name, key_path), value in 2 * list(self._edits.items()):
            self.try_to_set(name, key_path, value)

    def tunables(self) -> dict[str, Data]:
        """Each by name: emitters, other effects, grass, springs and interactors."""
        names = {entity: name for name, entity in self._scene.entities.items()}
        components = self._components()
        others = [
            (f"{names.get(entity, entity)}: {type(each).__name__}", each)
            for kind in _OTHER_KINDS
            for entity, each in components
            if isinstance(each, kind) and public_kind(type(each))
        ]
        tunables: dict[str, Data] = {}
        for name, tunable in self._particle_tunables(names) + others:
            while name in tunables:
                name += "'"
            tunables[name] = tunable
        return tunables

    def rows(self, name: str) -> list[PanelRow]:
        return rows_of(self.tunables()[name], self._scene.world.dims)

    def set(self, name: str, key_path: Place, value: Any) -> None:
        """Change one value of a tunable. An effect is replaced wherever the scene uses it.

        Raises `ValueError` or `TypeError`, and changes nothing, if the field refuses it.
        """
        tunable = self.tunables()[name]
        old = _effect_in(tunable)
        new = _effect_in(_with_value_at(tunable, key_path, value))
        if new is not old:
            swaps = {id(old): (old, new), id(new): (new, new)}
            for _, component in self._components():
                _swapped(component, swaps)
            self._scene.effects = {n: _swapped(e, swaps) for n, e in self._scene.effects.items()}
        self._edits[name, key_path] = value

    def try_to_set(self, name: str, key_path: Place, value: Any) -> bool:
        """As `set`, but returns whether it worked. The scene may have removed the value."""
        try:
            self.set(name, key_path, value)
        except (LookupError, AttributeError, TypeError, ValueError):
            return False
        return True

    def save(self, name: str, path: Path) -> None:
        """Write a file of an emitter, an effect, a part's composite, or anything else's entity."""
        tunable = self.tunables()[name]
        composites = (each for _, each in self._components() if isinstance(each, Composite))
        tunable = next((each for each in composites if tunable in each), tunable)
        if isinstance(tunable, Emitter | Composite | Effect):
            save_effect(tunable, path)
        else:
            entity = next(entity for entity, each in self._components() if each is tunable)
            save_entity(self._scene, entity, path)

    def _particle_tunables(self, names: dict[int, str]) -> list[tuple[str, Data]]:
        holders: list[tuple[str, Data]] = []
        for entity, each in self._components():
            name = names.get(entity, f"{type(each).__name__.lower()} {entity}")
            if isinstance(each, Composite):
                holders += [(f"{name}: {p.name or n}", p) for n, p in enumerate(each, 1)]
            elif isinstance(getattr(each, "effect", None), Effect):
                holders.append((name, each))
        emitters = [(name, each) for name, each in holders if isinstance(each, Emitter)]
        owned = {id(each.effect) for _, each in emitters}
        effects = [*self._scene.effects.items(), *((n, vars(c)["effect"]) for n, c in holders)]
        found: dict[int, tuple[str, Effect]] = {}
        for name, effect in effects:  # the list grows as it is read
            if id(effect) not in found:
                found[id(effect)] = (name, effect)
                inner = enumerate(inner_effects(effect), 1)
                effects += [(f"{name} > {number}", each) for number, each in inner]
        return [*emitters, *(pair for key, pair in found.items() if key not in owned)]

    def _components(self) -> list[tuple[int, Data]]:
        """Each (entity, component). Entities with names come first, in the scene's order."""
        held = simulation_of(self._scene.world).entities.components
        return [
            (entity, component)
            for entity in dict.fromkeys([*self._scene.entities.values(), *held])
            for component in held.get(entity, {}).values()
            if isinstance(component, Data)
        ]


def _effect_in(tunable: Data) -> Effect | None:
    effect = tunable.effect if isinstance(tunable, Emitter) else tunable
    return effect if isinstance(effect, Effect) else None


def _with_value_at(holder: Any, key_path: Place, value: Any) -> Any:
    """`holder` with one value changed: in place where it can be, and else as a copy."""
    if not key_path:
        return value
    key, rest = key_path[0], key_path[1:]
    if isinstance(key, int):
        return (*holder[:key], _with_value_at(holder[key], rest, value), *holder[key + 1 :])
    return _with_fields(holder, {key: _with_value_at(getattr(holder, key), rest, value)})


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
    swaps[id(value)] = (value, _with_fields(value, changes) if changes else value)
    return swaps[id(value)][1]


def _with_fields(data: Data, changes: dict[str, Any]) -> Data:
    if is_frozen(data):
        return data.replace(**changes)
    for name, value in changes.items():
        setattr(data, name, value)
    return data
