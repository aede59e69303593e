"""Says which particles stay in the CPU's pool, where the ordinary systems step them.

Births and events are made on the CPU, which could learn of a GPU particle's hit or death only by
waiting for it. A shader builds a fixed number of quads, but no ribbon or mesh. And a game's formula
can use Python that has no GLSL. A child that meets none of these moves to the GPU like any other
particle.
"""

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.effect import Effect, inner_effects
from tuftfx.components.looks import Look
from tuftfx.compute.simulation.pages import Columns
from tuftfx.render.geometry.looks import LOOKS
from tuftfx.systems.emission.held_slots import HELD_SLOTS_END
from tuftfx.systems.interactors.kinds import InteractorKind
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.filters import ignores
from tuftfx.systems.storage.pool import merged_claims

_FilterClasses = frozenset[tuple[type, str | None]]
_HELD_SLOT_TAGS = range(c.HELD_SLOTS + 1, HELD_SLOTS_END, 2)


def is_drawn_on_cpu(look: Look) -> bool:
    return LOOKS.find(look)[1].cpu_only


def _needs_cpu(effect: Effect, formulas: _FilterClasses) -> bool:
    sets_off = any(inner_effects(effect)) or effect.message is not None
    feels_formula = not all(ignores(effect, kind, group) for kind, group in formulas)
    return sets_off or feels_formula or is_drawn_on_cpu(effect.look)


class CpuOnlyRows:
    """Finds the rows of a simulation's pool that cannot move to the GPU.

    Attributes:
        without_glsl: The kinds of interactor that no shader can run.
        formulas: The type and group of each such interactor in the world. The effects that one of
            them acts on stay, so this may change only while no row is on the GPU.
    """

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self.without_glsl: set[InteractorKind] = set()
        self.formulas: _FilterClasses = frozenset()
        self._known: tuple[object, NDArray[np.bool_] | None] = None, None
        self._narrowed: tuple[object, Columns] | None = None

    def find_formulas(self) -> _FilterClasses:
        """What `formulas` should be now."""
        if not self.without_glsl:
            return frozenset()
        acting = self._sim.systems[Interactors].acting()
        tables = (table for kind, table in acting if kind in self.without_glsl)
        numbers = {number for table in tables for number in table["filter_class"].tolist()}
        return frozenset(key for key, n in self._sim.filters.classes.items() if n in numbers)

    def by_effect(self) -> NDArray[np.bool_] | None:
        """For each effect slot, whether its particles stay. It is None if no effect's do."""
        effects = self._sim.effects
        if self._known[0] != (key := (effects.revision, self.formulas)):
            stays = np.zeros(effects.table.used, bool)
            for slot, entry in effects.entries.items():
                stays[slot] = _needs_cpu(entry.variant.effect, self.formulas)
            self._known = key, stays if stays.any() else None
        return self._known[1]

    def other_columns(self) -> Columns:
        """The columns of the rows that do not stay. They pay for no field of those that do."""
        sim, stays = self._sim, self.by_effect()
        columns = Columns.of(sim.pool, sim.dt)
        if stays is None:
            return columns
        staying = {sim.effects.entries[slot] for slot in np.flatnonzero(stays).tolist()}
        claims = sim.pool.claims_of_all_but(staying)
        if self._narrowed is None or self._narrowed[0] != (columns, claims):
            self._narrowed = (columns, claims), columns.narrowed(merged_claims(claims))
        return self._narrowed[1]

    def by_row(self) -> NDArray[np.bool_]:
        """For each row, whether it stays.

        So does one that holds a slot of an attached even ring, because its parent looks for it.
        """
        pool, by_effect = self._sim.pool, self.by_effect()
        effects = pool.column(c.EFFECT, np.int32)
        if by_effect is None:
            return np.zeros(len(effects), bool)
        stays = by_effect.take(effects)
        for column in filter(pool.is_stored, _HELD_SLOT_TAGS):
            stays |= pool.column(column, np.int32) != 0
        return stays
