"""Finds what can be tuned in a scene, and changes it while the scene runs."""

import contextlib
from pathlib import Path
from typing import Any, NamedTuple

from tuftfx.components.base.data import Data, same_objects
from tuftfx.components.base.introspection import field_values, is_frozen
from tuftfx.components.base.merging import apply_changes, are_alike, detached
from tuftfx.components.composite import Composite
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.grass import GrassPatch
from tuftfx.components.interactors import Interactor
from tuftfx.components.springs import Attractor, SpringPoints
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.paths import with_value_at
from tuftfx.editing.preview import shown_entities, update_scene
from tuftfx.editing.spelling import NESTING_FIELDS
from tuftfx.formats.importers import importer_for
from tuftfx.formats.problems import Place
from tuftfx.formats.save import save_effect, save_entity
from tuftfx.formats.scene_toml.type_registry import public_kind
from tuftfx.player.panel_rows import PanelRow, rows_of
from tuftfx.scene import Scene
from tuftfx.world.internals import simulation_of

_OTHER_KINDS = (GrassPatch, SpringPoints, Attractor, Interactor)
_Tunable = tuple[str, Data, Place]


class _Edit(NamedTuple):
    """A tuned value. `path` is its place in the scene's file, and `before` what that had there."""

    value: Any
    path: Place | None
    before: Any = None


class Tuning:
    """Edits the *tunables* of one scene, which are its effects and some of its components.

    It remembers each edit, so that they outlast a reset and a reload. `source` is what the scene
    was loaded from. If that is a TOML file, edits go through a `SceneDocument` of it.
    """

    def __init__(self, scene: Scene, source: str | None = None) -> None:
        self._scene, self._source = scene, source
        self._edits: dict[tuple[str, Place], _Edit] = {}
        self._document: SceneDocument | None = None
        self._open()

    @property
    def file(self) -> Path | None:
        """The scene's own TOML file, which `save_to_file` writes, if it has one."""
        return self._document.path if self._document else None

    def reapply_to(self, scene: Scene) -> None:
        """Tune a restarted scene from now on, and make each edit again that still fits it.

        Where the file has been given another value since, that is newer, and stays.
        """
        self._scene = scene
        self._open()
        self._edits = {key: edit for key, edit in self._edits.items() if not self._is_old(edit)}
        # Twice, because one end of a range may fit only once the other has moved.
        for (name, key_path), edit in 2 * list(self._edits.items()):
            self.try_to_set(name, key_path, edit.value)

    def tunables(self) -> dict[str, Data]:
        """Each by name: emitters, other effects, grass, springs and interactors."""
        return {name: tunable for name, (tunable, _) in self._tunables().items()}

    def rows(self, name: str) -> list[PanelRow]:
        return rows_of(self.tunables()[name], self._scene.world.dims)

    def set(self, name: str, key_path: Place, value: Any) -> None:
        """Change one value of a tunable. An effect is replaced wherever the scene uses it.

        Raises `ValueError` or `TypeError`, and changes nothing, if the field refuses it.
        """
        tunable, root = self._tunables()[name]
        document, path = self._document, (*root, *key_path)
        if document and not document.get(("entities",)) and path[3:4] == ("effect",):
            path = ("effects", path[1], *path[4:])  # a file of effects is shown with emitters
        if document and document.has(path):
            first = self._edits.get((name, key_path), _Edit(value, path, document.get(path)))
            shown = shown_entities(document)
            document.set(path, value, drag=True)
            update_scene(self._scene, shown, shown_entities(document))
            self._scene.effects = {**self._scene.effects, **document.get(("effects",))}
            self._edits[name, key_path] = first._replace(value=value)
            return
        tuned = with_value_at(tunable, key_path, value)
        old, new = _effect_in(tunable), _effect_in(tuned)
        if not is_frozen(tunable):
            apply_changes(tunable, detached(tunable, {}), tuned)
        if new is not old:
            self._swap_effects([(old, new)])
        self._edits[name, key_path] = _Edit(value, None)

    def try_to_set(self, name: str, key_path: Place, value: Any) -> bool:
        """As `set`, but returns whether it worked. The scene may have removed the value."""
        try:
            self.set(name, key_path, value)
        except (LookupError, AttributeError, TypeError, ValueError):
            return False
        return True

    def save_to_file(self) -> None:
        """Write every edit to the scene's own `file`, and change nothing else in it."""
        assert self._document, "it has a file"
        self._document.save()
        self._edits = {key: edit for key, edit in self._edits.items() if edit.path is None}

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

    def close(self) -> None:
        if self._document:
            self._document.close()
        self._document = None

    def _open(self) -> None:
        """Read the scene's file, if it has one. The scene then shares the document's effects."""
        self.close()
        if self._source is None or not self._scene.files:
            return
        with contextlib.suppress(ValueError):  # it is a test of a demo, or has just been broken
            document = None if importer_for(self._source) else SceneDocument.open(self._source)
            if document and document.path:
                self._document, ours = document, self._scene.effects
                theirs = document.get(("effects",))
                self._swap_effects([(ours[name], theirs[name]) for name in ours.keys() & theirs])

    def _is_old(self, edit: _Edit) -> bool:
        """Whether the file has changed its value since it was tuned."""
        document = self._document
        if not (document and edit.path and document.has(edit.path)):
            return False
        return not are_alike(document.get(edit.path), edit.before)

    def _swap_effects(self, pairs: list[tuple[Any, Any]]) -> None:
        """Replace the first effect of each pair with the second, wherever the scene has it."""
        swaps = {id(each): (each, new) for old, new in pairs for each in (old, new)}
        for _, component in self._components():
            _swapped(component, swaps)
        self._scene.effects = {n: _swapped(e, swaps) for n, e in self._scene.effects.items()}

    def _tunables(self) -> dict[str, tuple[Data, Place]]:
        """Each by name, with the path that it would have in the scene's file."""
        names = {entity: name for name, entity in self._scene.entities.items()}
        placed = [(e, each, self._path(names.get(e, ""), each)) for e, each in self._components()]
        others = [
            (f"{names.get(entity, entity)}: {type(each).__name__}", each, path)
            for kind in _OTHER_KINDS
            for entity, each, path in placed
            if isinstance(each, kind) and public_kind(type(each))
        ]
        holders: list[_Tunable] = []
        for entity, each, path in placed:
            name = names.get(entity, f"{type(each).__name__.lower()} {entity}")
            if isinstance(each, Composite):
                for index, part in enumerate(each):
                    title = f"{name}: {part.name or index + 1}"
                    holders.append((title, part, (*path, "emitters", index)))
            elif isinstance(getattr(each, "effect", None), Effect):
                holders.append((name, each, path))
        tunables: dict[str, tuple[Data, Place]] = {}
        for name, tunable, path in self._particle_tunables(holders) + others:
            while name in tunables:
                name += "'"
            tunables[name] = tunable, path
        return tunables

    def _path(self, entity: str, component: Data) -> Place:
        path: Place = ("entities", entity, type(component).__name__)
        if isinstance(component, Composite) and self._document and not self._document.has(path):
            return *path[:2], "Emitter"  # which stands for either, from a preset or a file
        return path

    def _particle_tunables(self, holders: list[_Tunable]) -> list[_Tunable]:
        emitters = [each for each in holders if isinstance(each[1], Emitter)]
        owned = {id(vars(each)["effect"]) for _, each, _ in emitters}
        effects: list[_Tunable] = [
            *((name, each, ("effects", name)) for name, each in self._scene.effects.items()),
            *((name, vars(each)["effect"], (*path, "effect")) for name, each, path in holders),
        ]
        found: dict[int, _Tunable] = {}
        for name, effect, path in effects:  # the list grows as it is read
            if id(effect) not in found:
                found[id(effect)] = (name, effect, path)
                lists = ((field, getattr(effect, field)) for field in NESTING_FIELDS)
                inner = [(f, n, each.effect) for f, items in lists for n, each in enumerate(items)]
                for number, (field, index, each) in enumerate(inner, 1):
                    effects.append((f"{name} > {number}", each, (*path, field, index, "effect")))
        return [*emitters, *(each for key, each in found.items() if key not in owned)]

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
