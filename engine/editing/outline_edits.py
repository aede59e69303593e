"""Adds, duplicates, renames, moves and deletes the items of the outline.

Each is one step to undo, raises `EditError` if it is refused, and returns the item's new path.
"""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from tuftfx.catalogue import child_names, presets
from tuftfx.components.base.data import Data
from tuftfx.components.composite import Composite, EmitterOrComposite, parts_of
from tuftfx.components.deflectors import Deflector
from tuftfx.components.effect import Child, Effect
from tuftfx.components.emitter import Emitter, Playable
from tuftfx.components.generators import Rate
from tuftfx.components.grass import GrassPatch
from tuftfx.components.interactors import Interactor
from tuftfx.components.transform import Transform
from tuftfx.editing import toml_edits
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.fields import field_of
from tuftfx.editing.outline import effect_name, effect_path
from tuftfx.editing.references import entity_uses, name_uses, set_steps
from tuftfx.editing.rewriting import Rewriter
from tuftfx.editing.spelling import NESTING_FIELDS, names_by_child
from tuftfx.editing.starters import can_start, new_effect, new_emitter, starter, with_generator
from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.type_registry import components
from tuftfx.formats.scene_toml.writer import snake_case, unused_name

_Moved = Callable[[Place], Place | None]


class Addition(NamedTuple):
    """One choice of the Add menu. `field` is the list that it joins, if it is not a component."""

    group: str
    label: str
    make: Callable[[], Data]
    field: str = ""
    children: tuple[str, ...] = ()  # names for a preset's child effects


def additions(document: SceneDocument, path: Place) -> list[Addition]:
    """What can be added to an item or, for the empty path, to the scene as a new entity."""
    dims, value, found = document.dims, document.get(path) if path else {}, list[Addition]()
    style = {"dims": dims, "crisp": document.get(("scene", "upscale")) > 1}
    if isinstance(value, dict | Playable) and "attached" not in path[3:]:
        found += [
            Addition("Emitter", "Steady emitter", partial(new_emitter, **style)),
            Addition("Emitter", "Burst emitter", partial(new_emitter, **style, bursts=True)),
        ]
        for name, preset in presets().items():
            children = tuple(child_names(name, bool(style["crisp"])))
            found.append(Addition("Preset", name, partial(preset, **style), children=children))
    if isinstance(value, Emitter):
        for kind in field_of(Emitter, "generators").classes:
            if can_start(kind, dims):
                make = partial(starter, kind, dims)
                found.append(Addition("Generator", _words(kind.__name__), make, "generators"))
    if path and effect_path(document, path):
        for field in NESTING_FIELDS:
            found.append(
                Addition("Child effect", _words(field), partial(_child, field, **style), field)
            )
    for name, kind in components().items() if isinstance(value, dict) else ():
        is_offered = name not in value and (path or kind is not Transform)
        if is_offered and not issubclass(kind, Playable) and can_start(kind, dims):
            group = "Deflector" if issubclass(kind, Deflector) else "Other"
            group = "Force" if issubclass(kind, Interactor) else group
            group = "Grass" if kind is GrassPatch else group
            found.append(Addition(group, _words(name), partial(starter, kind, **style)))
    return found


def add(document: SceneDocument, path: Place, addition: Addition) -> Place:
    """Add something to an item. A second emitter on an entity makes a composite of the two."""
    value: Any = addition.make()
    stems = {"Emitter": "emitter", "Child effect": "child"}
    stem = stems.get(addition.group, addition.label.lower().replace(" ", "_"))
    names = names_by_child(value, addition.children) if addition.children else {}
    if isinstance(value, Emitter | Composite) and not addition.field and path:
        entity = document.get(path[:2])
        if key := next((key for key in entity if isinstance(entity[key], Playable)), None):
            return _add_parts(document, (*path[:2], key), value, stem, names)
    with document.editing(f"Add {addition.label.lower()}", path) as rewriter:
        rewriter.effect_name, rewriter.suggested_names = stem, names
        if addition.field == "generators":
            document.rewrite(rewriter, added := path, with_generator(document.get(path), value))
        elif addition.field:
            items = document.get(at := (*(effect_path(document, path) or ()), addition.field))
            document.rewrite(rewriter, at, (*items, value))
            added = (*at, len(items))
        elif path:
            added = rewriter.add_component(path, value)
        else:
            added = ("entities", unused_name(stem, document.get(("entities",))))
            table = {"Transform": rewriter.spell(_free_position(document, value))}
            rewriter.tree = toml_edits.put(rewriter.tree, added, table)
            rewriter.add_component(added, value)
    return added


def duplicate(document: SceneDocument, path: Place) -> Place:
    """Copy an item, with its effects, so that editing the copy leaves the original alone."""
    value = document.get(path)
    if len(path) == 3 and isinstance(value, Emitter):
        return _add_parts(document, path, _own_copy(value), _stem(document, path), {})
    with document.editing("Duplicate", path) as rewriter:
        if isinstance(index := path[-1], int):
            items, twin = list(document.get(path[:-1])), _own_copy(value)
            rewriter.effect_name = _stem(document, path)
            if name := getattr(value, "name", None):
                twin = twin.replace(name=unused_name(name, [each.name for each in items]))
            # At the end, where it changes no other's path or random numbers.
            document.rewrite(rewriter, path[:-1], (*items, twin))
            added: Place = (*path[:-1], len(items))
        elif len(path) == 2:
            added = _copy_table(document, rewriter, path)
        else:
            raise ValueError(f"an entity has one {index} at most: duplicate the entity")
    return added


def rename(document: SceneDocument, path: Place, name: str) -> Place:
    """Rename an item. Whatever uses the name follows, in test steps too."""
    value, new = document.get(path), (*path[:1], name) if len(path) == 2 else path
    with document.editing("Rename", path, moved=_rebased(path, new)) as rewriter:
        if not name.strip():
            raise ValueError("a name cannot be empty")
        name.encode()  # which refuses half of a surrogate pair
        old = effect_name(document, path)
        if isinstance(value, dict):
            _rename_entity(rewriter, str(path[1]), name)
        elif isinstance(value, Emitter):
            document.rewrite(rewriter, (*path, "name"), name)
            uses = [text for _, text in name_uses(document.data)]
            is_namesake = value.name in (old, None) and uses.count(old or "") == 1
            if old and is_namesake and name not in _names(rewriter):
                _rename_effect(rewriter, old, name)
        elif old is None:
            raise ValueError("it has no name")
        else:
            _rename_effect(rewriter, old, name)
    return new


def move(document: SceneDocument, path: Place, index: int) -> Place:
    """Give an item another position among its siblings. Later ones are drawn in front."""
    siblings = document.get(path[:-1])
    order = list(range(len(siblings)))
    index, moved = min(max(index, 0), order[-1]), _rebased(path, path)
    if isinstance(path[-1], int):
        order.insert(index, order.pop(path[-1]))
        moved = _reordered(path[:-1], order)
    with document.editing("Move", path, moved=moved) as rewriter:
        if isinstance(path[-1], int):
            document.rewrite(rewriter, path[:-1], tuple(siblings[each] for each in order))
        elif len(path) > 2:
            raise ValueError("an entity's components have no order")
        else:
            rewriter.tree = toml_edits.move(rewriter.tree, path, index)
    return moved(path) or path


def delete(document: SceneDocument, path: Place) -> None:
    """Delete an item, a component or a generator, and the named effects that only it used."""
    siblings, moved = document.get(path[:-1]), _rebased(path, None)
    order = [index for index in range(len(siblings)) if index != path[-1]]
    if isinstance(path[-1], int):
        moved = _reordered(path[:-1], order)
    with document.editing("Delete", path, moved=moved) as rewriter:
        used = {name for _, name in name_uses(document.data)}
        if path[0] == "effects" and len(path) == 2 and path[1] in used:
            user = next(place for place, name in name_uses(document.data) if name == path[1])
            raise ValueError(f"{'.'.join(map(str, user))} uses it")
        if isinstance(path[-1], int):
            document.rewrite(rewriter, path[:-1], tuple(siblings[each] for each in order))
        else:
            rewriter.tree = toml_edits.delete(rewriter.tree, path)
        # In a file of effects alone, each is there for its own sake.
        while path[0] == "entities" and (unused := _newly_unused(rewriter, used)):
            rewriter.tree = toml_edits.delete(rewriter.tree, ("effects", min(unused)))


def _words(name: str) -> str:
    return snake_case(name).replace("_", " ").capitalize()


def _child(field: str, dims: int, crisp: bool) -> Data:
    effect = new_effect(dims, crisp=crisp).scaled(0.5).replace(life=(0.3, 0.6))
    return Emitter(effect, Rate(20)) if field == "attached" else Child(effect, 5)


def _free_position(document: SceneDocument, component: Data) -> tuple[float, ...]:
    """The middle of the picture or, for what particles should fall on, below that."""
    is_ground = isinstance(component, Deflector | GrassPatch)
    if document.dims == 3:
        return 0.0, -1.0 if isinstance(component, Deflector) else 0.0, 0.0
    camera, (width, height) = document.get(("camera",)), document.get(("scene", "size"))
    (x, y), zoom = getattr(camera, "scroll", (0, 0)), getattr(camera, "zoom", 1)
    return (x + width / 2 / zoom) // 1, (y + height * (0.5 + 0.25 * is_ground) / zoom) // 1


def _add_parts(
    document: SceneDocument, path: Place, new: EmitterOrComposite, stem: str, names: dict[int, str]
) -> Place:
    """Add emitters to the composite at `path`, or to the emitter there, which becomes one."""
    old, whole = document.get(path), (*path[:2], "Composite")
    parts = list(parts_of(old))
    for part in parts_of(new):
        taken = [*(each.name or "" for each in parts), *document.get(("effects",))]
        parts.append(part.replace(name=unused_name(part.name or stem, taken)))
    first = whole if isinstance(old, Composite) else (*whole, "emitters", 0)
    with document.editing("Add emitter", path, moved=_rebased(path, first)) as rewriter:
        rewriter.suggested_names = names
        if isinstance(old, Composite):
            document.rewrite(rewriter, (*path, "emitters"), parts)
        else:
            rewriter.make_composite(path, parts[1:])
    kept = path if document.has(path) else whole
    return (*kept, "emitters", len(parts) - 1)


def _stem(document: SceneDocument, path: Place) -> str:
    return getattr(document.get(path), "name", None) or effect_name(document, path) or "effect"


def _own_copy(value: Any) -> Any:
    """A copy whose effects, however deep, are other objects, and so get names of their own."""
    copies: dict[int, Effect] = {}

    def own(holder: Any) -> Any:
        if (effect := getattr(holder, "effect", None)) is None:
            return holder.replace()
        if id(effect) not in copies:
            inner = {field: list(map(own, getattr(effect, field))) for field in NESTING_FIELDS}
            copies[id(effect)] = effect.replace(**inner)
        return holder.replace(effect=copies[id(effect)])

    return own(value)


def _names(rewriter: Rewriter) -> set[str]:
    return {name for key in ("effects", "shared") for name in rewriter.tree.get((key,)) or ()}


def _copy_table(document: SceneDocument, rewriter: Rewriter, path: Place) -> Place:
    """Copy an entity's or an effect's TOML, and that of each effect and component that it names."""
    renamed: dict[str, str] = {}

    def copied(place: Place) -> Any:
        holder = {"raw": copy.deepcopy(rewriter.tree.get(place))}
        for at, name in list(name_uses(holder["raw"], place)):
            *outer, last = ("raw", *at[len(place) :])
            parent: Any = holder
            for key in outer:
                parent = parent[key]
            parent[last] = twin_of(name)
        return holder["raw"]

    def twin_of(name: str) -> str:
        section = "effects" if document.has(("effects", name)) else "shared"
        value = document.get((section, name))
        if not isinstance(value, Effect | Transform | Playable):
            return name  # a look or a gradient has a name so that it is shared
        if name not in renamed:
            renamed[name] = unused_name(name, {*_names(rewriter), *renamed.values()})
            raw = copied((section, name))
            rewriter.tree = toml_edits.put(rewriter.tree, (section, renamed[name]), raw)
        return renamed[name]

    if path[0] == "effects":
        return "effects", twin_of(str(path[1]))
    table, added = copied(path), ("entities", unused_name(str(path[1]), document.get(path[:1])))
    table.pop("id", None)
    rewriter.add_entity(added, table)
    return added


def _rename_entity(rewriter: Rewriter, old: str, new: str) -> None:
    data = rewriter.tree.data
    if new == old:
        return
    if new in data["entities"]:
        raise ValueError(f"there is an entity {new!r} already")
    for place in (("entities", old), *set_steps(data, old)):
        rewriter.tree = toml_edits.rename(rewriter.tree, place, new)
    for place in entity_uses(rewriter.tree.data, old):
        rewriter.tree = toml_edits.put(rewriter.tree, place, new)


def _rename_effect(rewriter: Rewriter, old: str, new: str) -> None:
    if new == old:
        return
    if new in _names(rewriter):
        raise ValueError(f"the name {new!r} is taken")
    rewriter.tree = toml_edits.rename(rewriter.tree, ("effects", old), new)
    for place, name in name_uses(rewriter.tree.data):
        if name == old:
            rewriter.tree = toml_edits.put(rewriter.tree, place, new)


def _newly_unused(rewriter: Rewriter, used: set[str]) -> set[str]:
    left = {name for _, name in name_uses(rewriter.tree.data)}
    return (used - left) & set(rewriter.tree.get(("effects",)) or ())


def _rebased(old: Place, new: Place | None) -> _Moved:
    """Where paths go when the item at `old` goes to `new`, or is deleted."""
    return lambda path: (
        path if not toml_edits.starts_with(path, old) else new and (*new, *path[len(old) :])
    )


def _reordered(items: Place, order: list[int]) -> _Moved:
    """Where paths go when a list becomes its items with the indices in `order`."""

    def moved(path: Place) -> Place | None:
        if len(path) <= len(items) or not toml_edits.starts_with(path, items):
            return path
        index, *rest = path[len(items) :]
        return (*items, order.index(int(index)), *rest) if index in order else None

    return moved
