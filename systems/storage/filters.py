"""A table of which effects ignore which interactors and deflectors, for kernels to look up."""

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
    """

    def __init__(self, effects: EffectTable, entities: ComponentIndex) -> None:
        self.ignored = np.zeros((4, 8), bool)
        self.in_use = False
        self.classes: dict[tuple[type, str | None], int] = {}
        self._free: list[int] = []
        self._effects, self._entities = effects, entities
        self.revision = 0
        effects.on_added.append(self._add_effect)

    def class_of(self, component: Interactor | Deflector) -> int:
        """The class of an interactor or a deflector, from 1. Class 0 is never ignored."""
        key = (type(component), component.group)
        if key not in self.classes:
            self.classes[key] = self._free.pop() if self._free else len(self.classes) + 1
            self._make_room(self.classes[key], 0)
            self.revision += 1
            for slot in self._effects.entries:
                self._fill(key, slot)
        return self.classes[key]

    def release_unused(self) -> None:
        """Forget the groups that have no members left."""
        if len(self.classes) > _MAX_UNSWEPT_CLASSES:
            everything = (c for parts in self._entities.components.values() for c in parts.values())
            ours = (each for each in everything if isinstance(each, Component))
            live = {(type(each), getattr(each, "group", None)) for each in ours}
            self._free += [self.classes.pop(key) for key in list(self.classes) if key not in live]

    def _add_effect(self, slot: int) -> None:
        effect = self._effects.entries[slot].variant.effect
        self.in_use |= effect.interactors is not None or effect.deflectors is not None
        self._make_room(0, slot)
        for key in self.classes:
            self._fill(key, slot)

    def _fill(self, key: tuple[type, str | None], slot: int) -> None:
        effect = self._effects.entries[slot].variant.effect
        self.ignored[self.classes[key], slot] = ignores(effect, *key)

    def _make_room(self, number: int, slot: int) -> None:
        classes, slots = self.ignored.shape
        if number >= classes or slot >= slots:
            self.ignored = np.pad(self.ignored, ((0, number), (0, slot)))
