"""Finds the numbers and colours of a scene's effects, and changes them while it runs."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from tuftfx.components.data import Data, same_objects
from tuftfx.components.effect import Child, Effect
from tuftfx.components.emitter import Emitter
from tuftfx.scene import Scene

Place: TypeAlias = tuple[str | int, ...]
"""The fields and indices that lead from an emitter or an effect to a value inside it."""


class Row(NamedTuple):
    """Numbers side by side, a colour's channels, or what an unset field would start as."""

    label: str
    place: Place
    value: Any
    is_color: bool = False
    is_unset: bool = False


class Tuning:
    """Edits to one scene's emitters and effects. They outlast a reset."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._edits: dict[tuple[str, Place], Any] = {}

    def carry_over_to(self, scene: Scene) -> None:
        self._scene = scene
        # Twice, because one end of a range may fit only once the other has moved.
        for (name, place), value in 2 * list(self._edits.items()):
            with contextlib.suppress(LookupError, AttributeError, TypeError, ValueError):
                self.set(name, place, value)

    def subjects(self) -> dict[str, Emitter | Effect]:
        """Each emitter, then each effect that is not an emitter's own, by name."""
        names = {entity: name for name, entity in self._scene.entities.items()}
        emitters: dict[str, Emitter] = {}
        effects = dict(self._scene.effects)
        order = {entity: place for place, entity in enumerate(names)}
        for entity, component in sorted(self._components(), key=lambda it: order.get(it[0], 1e9)):
            name = names.get(entity, f"{type(component).__name__.lower()} {entity}")
            if isinstance(component, Emitter):
                emitters[name] = component
            elif isinstance(effect := getattr(component, "effect", None), Effect):
                effects.setdefault(name, effect)
        subjects: dict[str, Emitter | Effect] = dict(emitters)
        seen = {id(emitter.effect) for emitter in emitters.values()}
        parents = [(name, emitter.effect) for name, emitter in emitters.items()]

        def add(name: str, effect: Effect) -> None:
            if id(effect) not in seen:
                seen.add(id(effect))
                while name in subjects:
                    name += "'"
                subjects[name] = effect
                parents.append((name, effect))

        for name, effect in effects.items():
            add(name, effect)
        for name, parent in parents:  # it grows on the way
            for number, inner in enumerate(parent._inner_effects(), 1):
                add(f"{name} > {number}", inner)
        return subjects

    def set(self, name: str, place: Place, value: Any) -> None:
        """Raises `ValueError` or `TypeError`, and changes nothing, if the field refuses it."""
        subject = self.subjects()[name]
        old = subject.effect if isinstance(subject, Emitter) else subject
        changed = _changed(subject, place, value)
        new = changed.effect if isinstance(changed, Emitter) else changed
        if new is not old:
            swaps = {id(old): (old, new), id(new): (new, new)}
            for _, component in self._components():
                _swapped(component, swaps)
            self._scene.effects = {n: _swapped(e, swaps) for n, e in self._scene.effects.items()}
        self._edits[name, place] = value

    def rows(self, name: str) -> list[Row]:
        subject = self.subjects()[name]
        if isinstance(subject, Effect):
            return list(self._effect_rows(subject, ()))
        own = [
            row
            for field in ("generators", "shape")
            for row in _rows(getattr(subject, field), "", (field,))
        ]
        return [*own, *self._effect_rows(subject.effect, ("effect",))]

    def _effect_rows(self, effect: Effect, place: Place) -> Iterator[Row]:
        for field, value in effect._values().items():
            if value is not None:
                yield from _rows(value, "" if field == "look" else field, (*place, field))
                continue
            for start in (0.0, (0.0,) * self._scene.world.dims, (255, 255, 255, 0)):
                with contextlib.suppress(TypeError, ValueError):
                    effect.replace(**{field: start})
                    yield Row(field, (*place, field), start, is_unset=True)
                    break

    def _components(self) -> list[tuple[int, Data]]:
        return [
            (entity, component)
            for entity, components in self._scene.world._sim.entities.components.items()
            for component in components.values()
            if isinstance(component, Data)
        ]


def _rows(value: Any, label: str, place: Place) -> Iterator[Row]:
    """Checks store a number as a float and a colour as four ints, so the types tell them apart."""
    kinds = set(map(type, value)) if isinstance(value, tuple) else {type(value)}
    if kinds == {float}:
        yield Row(label.strip(), place, value)
    elif kinds == {int} and isinstance(value, tuple) and len(value) == 4:
        yield Row(label.strip(), place, value, is_color=True)
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            numbered = f"{label} {index + 1}" if len(value) > 1 and label else label
            yield from _rows(item, numbered, (*place, index))
    elif isinstance(value, Data) and not isinstance(value, Emitter | Child):
        for field, inner in value._values().items():
            if field == "keys":
                for index, (time, key) in enumerate(inner):
                    yield from _rows(key, f"{label} at {time:.2g}", (*place, field, index, 1))
            else:
                plural = isinstance(inner, tuple) and field.endswith("s")
                yield from _rows(inner, label if plural else f"{label} {field}", (*place, field))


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
    fields = {name: (old, _swapped(old, swaps)) for name, old in value._values().items()}
    changes = {name: new for name, (old, new) in fields.items() if new is not old}
    swaps[id(value)] = (value, _with(value, changes) if changes else value)
    return swaps[id(value)][1]


def _with(data: Data, changes: dict[str, Any]) -> Data:
    if data._frozen:
        return data.replace(**changes)
    for name, value in changes.items():
        setattr(data, name, value)
    return data
