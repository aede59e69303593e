"""A table of which effects ignore which interactors and deflectors, for kernels to look up."""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np

from tuftfx.components.base.data import Component
from tuftfx.components.deflectors import Deflector
from tuftfx.components.interactors import Interactor
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.storage.component_index import ComponentIndex
from tuftfx.systems.storage.effects import EffectTable
from tuftfx.systems.storage.state import State

Ignored: TypeAlias = Annotated[Array, ArrayType(np.bool_, 2)]
_MAX_UNSWEPT_CLASSES = 32


def ignores(owner: Any, kind: type, group: str | None) -> bool:
    """Whether an effect or a patch of grass leaves out the components of a type and group."""
    chosen = owner.deflectors if issubclass(kind, Deflector) else owner.interactors
    return chosen is not None and not any(
        item == group if isinstance(item, str) else issubclass(kind, item) for item in chosen
    )


class Filters(State):
    """Keeps each effect's `interactors` and `deflectors` filters as a table of booleans.

    A filter treats all components of one type and group alike, so they are one *class* here.

    Attributes:
        classes: The number of each (type, group).
        revision: Changes when a number is given out, which may be that of a forgotten class.
        ignored: `[class, effect slot]`.
        in_use: Whether any effect has ever had a filter.
        on_class_added: Called with the type and the group of each new class.
    """

    def __init__(self, effects: EffectTable, entities: ComponentIndex) -> None:
        self.ignored = np.zeros((4, 8), bool)
        self.in_use = False
        self.classes: dict[tuple[type, str | None], int] = {}
        self.on_class_added: list[Callable[[type, str | None], None]] = []
        self._free: list[int] = []
        self._effects, self._entities = effects, entities
        self.revision = 0
        effects.on_added.append(self._add_effect)

    def class_of(self, component: Interactor | Deflector) -> int:
        """The class of an interactor or a deflector, from 1. Class 0 is never ignored."""
        key = (type(component), component.group)
        if key not in self.classes:
            number = self._free[-1] if self._free else len(self.classes) + 1
            self._make_room(number, 0)
            self.revision += 1
            for slot in self._effects.entries:
                self._fill(key, number, slot)
            for listener in self.on_class_added:
                listener(*key)
            # Last, so that a class which is cut short is simply made again.
            self.classes[key] = self._free.pop() if self._free else number
        return self.classes[key]

    def release_unused(self) -> None:
        """Forget the groups that have no members left."""
        if len(self.classes) > _MAX_UNSWEPT_CLASSES:
            everything = (c for parts in self._entities.components.values() for c in parts.values())
            ours = (each for each in everything if isinstance(each, Component))
            live = {(type(each), getattr(each, "group", None)) for each in ours}
            kept = {key: number for key, number in self.classes.items() if key in live}
            freed = [number for key, number in self.classes.items() if key not in live]
            self.classes, self._free = kept, self._free + freed

    def _add_effect(self, slot: int) -> None:
        effect = self._effects.entries[slot].variant.effect
        self.in_use |= effect.interactors is not None or effect.deflectors is not None
        self._make_room(0, slot)
        for key, number in self.classes.items():
            self._fill(key, number, slot)

    def _fill(self, key: tuple[type, str | None], number: int, slot: int) -> None:
        effect = self._effects.entries[slot].variant.effect
        self.ignored[number, slot] = ignores(effect, *key)

    def _make_room(self, number: int, slot: int) -> None:
        classes, slots = self.ignored.shape
        if number >= classes or slot >= slots:
            larger = np.zeros((classes + number, slots + slot), self.ignored.dtype)
            larger[:classes, :slots] = self.ignored
            self.ignored = larger
