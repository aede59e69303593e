"""Makes a running scene of a document, less whatever is muted, and keeps one up to date."""

from collections.abc import Iterator
from typing import Any

from tuftfx.components.base.data import Component
from tuftfx.components.base.introspection import field_values
from tuftfx.components.base.merging import apply_changes, detached
from tuftfx.components.composite import Composite
from tuftfx.components.effect import Child, Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.transform import Transform
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.spelling import NESTING_FIELDS
from tuftfx.editing.toml_edits import starts_with
from tuftfx.formats.problems import Place
from tuftfx.formats.showcase import effects_in_a_grid
from tuftfx.scene import Scene
from tuftfx.world.internals import add_without_warnings, set_next_entity

Entities = dict[str, dict[str, Component]]
"""Components by their entity's name, and then by their key in the file."""


def shown_entities(document: SceneDocument) -> Entities:
    """The components to play. With no entities, each named effect gets an emitter."""
    entities: Entities = document.get(("entities",))
    if not entities and document.dims == 2:
        effects = document.get(("effects",)).items()
        heard = {name: _effect(document, ("effects", name), each) for name, each in effects}
        return {
            name: {"Transform": place, "Emitter": emitter}
            for name, place, emitter in effects_in_a_grid(heard, document.get(("scene", "size")))
            if ("effects", name) not in document.muted and _is_audible(document, ("effects", name))
        }
    if not document.muted and not document.soloed:
        return entities
    return {name: dict(_components(document, name)) for name in entities}


def build_scene(document: SceneDocument, entities: Entities | None = None) -> Scene:
    """A new scene at time 0. With nothing muted, it runs as `load_scene` of the saved file does."""
    world, numbers, copies = document.get(("world",)).make_world(), {}, dict[int, Any]()
    for name, held in (shown_entities(document) if entities is None else entities).items():
        if name in document.contents.numbers:
            set_next_entity(world, document.contents.numbers[name])
        numbers[name] = add_without_warnings(world, [detached(c, copies) for c in held.values()])
    return Scene(
        world,
        camera=detached(document.get(("camera",)), {}),
        entities=numbers,
        effects=document.get(("effects",)),
        **field_values(document.get(("scene",))),
    )


def update_scene(scene: Scene, old: Entities, new: Entities) -> bool:
    """Make a running scene follow an edit, so that its next particles show it.

    Returns False, with nothing done, if an entity or a component has been added or removed.
    """

    def layout(entities: Entities) -> list[tuple[str, list[type]]]:
        return [(name, list(map(type, held.values()))) for name, held in entities.items()]

    if layout(old) != layout(new):
        return False
    for name, held in new.items():
        entity = scene.entities.get(name)
        for before, after in zip(old[name].values(), held.values(), strict=True):
            if after is not before and entity is not None and entity in scene.world:
                apply_changes(scene.world.get(entity, type(after)), before, after)
    return True


def _components(document: SceneDocument, name: str) -> Iterator[tuple[str, Component]]:
    for key, component in document.get(entity := ("entities", name)).items():
        is_muted = entity in document.muted or (*entity, key) in document.muted
        if isinstance(component, Emitter | Composite):
            played = _played(document, (*entity, key), component)
            yield key, played.replace(enabled=False) if is_muted else played
        elif not is_muted or isinstance(component, Transform):
            yield key, component


def _is_audible(document: SceneDocument, path: Place) -> bool:
    """Whether an item is soloed, is within one that is, or gives birth to one."""
    solos = [each for each in document.soloed if document.has(each)]
    return not solos or any(starts_with(path, each) or starts_with(each, path) for each in solos)


def _played(document: SceneDocument, path: Place, value: Any) -> Any:
    """An emitter, a composite or a child, with what is muted in it turned off.

    Nothing is removed, so that the rest keeps its random numbers.
    """
    if path in document.muted or not _is_audible(document, path):
        return value.replace(count=0) if isinstance(value, Child) else value.replace(enabled=False)
    if not any(starts_with(each, path) for each in document.muted | document.soloed):
        return value
    if isinstance(value, Composite):
        parts = enumerate(value)
        return value.replace(
            emitters=[_played(document, (*path, "emitters", n), p) for n, p in parts]
        )
    return value.replace(effect=_effect(document, (*path, "effect"), value.effect))


def _effect(document: SceneDocument, path: Place, effect: Effect) -> Effect:
    if not document.muted and not document.soloed:
        return effect
    changes: dict[str, Any] = {
        field: [
            _played(document, (*path, field, n), v) for n, v in enumerate(getattr(effect, field))
        ]
        for field in NESTING_FIELDS
    }
    if document.soloed and not any(starts_with(path, each) for each in document.soloed):
        changes["opacity"] = 0  # it runs only to give birth to what is soloed
    return effect.replace(**changes)
