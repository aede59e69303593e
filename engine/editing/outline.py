"""Lists what a document holds as a tree: entities, their components, emitters and child effects."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tuftfx.components.composite import Composite
from tuftfx.components.effect import Child, Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.transform import Transform
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.spelling import NESTING_FIELDS
from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.writer import snake_case


@dataclass(frozen=True)
class OutlineItem:
    """One row of the outline.

    Attributes:
        kind: "entity", "component", "composite", "emitter", "child" or "effect".
        detail: A few words to show beside the label, such as "on death".
    """

    path: Place
    kind: str
    label: str
    detail: str
    children: tuple["OutlineItem", ...]
    is_muted: bool
    is_soloed: bool
    can_rename: bool
    can_move: bool
    can_duplicate: bool
    can_mute: bool

    def walk(self) -> Iterator["OutlineItem"]:
        """Itself, and all that is below it."""
        yield self
        for child in self.children:
            yield from child.walk()


def outline_of(document: SceneDocument) -> tuple[OutlineItem, ...]:
    """The entities, and then the named effects that none of those shows."""
    entities = [_item(document, ("entities", name), set()) for name in document.get(("entities",))]
    shown = {effect_name(document, item.path) for each in entities for item in each.walk()}
    others = [name for name in document.get(("effects",)) if name not in shown]
    return (*entities, *(_item(document, ("effects", name), set()) for name in others))


def inspected(document: SceneDocument, path: Place) -> list[Place]:
    """The paths of the objects whose fields to show when an item is selected."""
    value = document.get(path)
    if isinstance(value, dict):
        paths = sorted(value, key=lambda key: not isinstance(value[key], Transform))
        return [each for key in paths for each in inspected(document, (*path, key))]
    has_effect = isinstance(getattr(value, "effect", None), Effect)
    return [path, (*path, "effect")] if has_effect else [path]


def effect_path(document: SceneDocument, path: Place) -> Place | None:
    """The path of the effect that an item is, or has."""
    value = document.get(path)
    if isinstance(value, Effect):
        return path
    return (*path, "effect") if isinstance(getattr(value, "effect", None), Effect) else None


def effect_name(document: SceneDocument, path: Place) -> str | None:
    """The name of the effect that an item is or has, if that has one."""
    effect = (inner := effect_path(document, path)) and document.get(inner)
    return next((name for name, each in document.get(("effects",)).items() if each is effect), None)


def _item(document: SceneDocument, path: Place, expanded: set[int]) -> OutlineItem:
    """`expanded` keeps an effect that many share from having its children listed for each."""
    value, is_listed = document.get(path), isinstance(path[-1], int)
    kind, named = _kind_of(value), effect_name(document, path)
    inner: list[Place] = []
    if kind == "entity":
        inner = [(*path, key) for key in value if not isinstance(value[key], Transform)]
    elif kind == "composite":
        inner = [(*path, "emitters", index) for index in range(len(value))]
    elif (at := effect_path(document, path)) and id(effect := document.get(at)) not in expanded:
        inner = [(*at, f, n) for f in NESTING_FIELDS for n in range(len(getattr(effect, f)))]
        expanded.add(id(effect))
    if len(path) == 2:
        label = str(path[1])
    else:
        plain = snake_case(type(value).__name__).replace("_", " ").capitalize()
        numbered = f"{plain} {int(path[-1]) + 1}" if is_listed else plain
        label = getattr(value, "name", None) or named or numbered
    return OutlineItem(
        path=path,
        kind=kind,
        label=label,
        detail=str(path[-2]).replace("_", " ") if path[-2] in NESTING_FIELDS and is_listed else "",
        children=tuple(_item(document, each, expanded) for each in inner),
        is_muted=path in document.muted,
        is_soloed=path in document.soloed,
        can_rename=kind in ("entity", "effect", "emitter") or (kind == "child" and bool(named)),
        can_move=is_listed or len(path) == 2,
        can_duplicate=is_listed or len(path) == 2 or kind == "emitter",
        can_mute=True,
    )


def _kind_of(value: Any) -> str:
    kinds = {dict: "entity", Composite: "composite", Emitter: "emitter", Child: "child"}
    return "effect" if isinstance(value, Effect) else kinds.get(type(value), "component")
