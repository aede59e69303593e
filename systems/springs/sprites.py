"""The particles that spring points are drawn as, so that points can have any look."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tuftfx.components.base.checks import MAX_MAGNITUDE
from tuftfx.components.effect import Effect
from tuftfx.systems.emission.emitter_rows import EmitterRows
from tuftfx.systems.emission.spawner import Spawner
from tuftfx.systems.kernels.types import Array, Ints
from tuftfx.systems.lifetime import Lifetime
from tuftfx.systems.simulation import Simulation, SimulationSettings
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectVariant
from tuftfx.systems.storage.mirrors import UNMIRRORED
from tuftfx.systems.storage.pool import NEWBORN, ROWS
from tuftfx.systems.storage.state import State

_ZERO = (0.0, 0.0, 0.0)
_NO_OWNER = -1


class SpriteGroup(NamedTuple):
    """The sprites of one `SpringPoints`.

    A `grid` is (columns, rows), to join by lines. `first_point` counts all sets' points from 1.
    `signs` has -1 for each axis that its entity is mirrored in.
    """

    effect: Effect
    length: int
    grid: tuple[int, int] | None
    first_point: int
    signs: tuple[float, ...] = UNMIRRORED


class SpringSprites(State):
    """A particle for each spring point, in a simulation apart from the world's own.

    They are born and drawn like any others, but never age, feel no force, and are not counted.

    Attributes:
        owners: The entity of each row, in ascending order.
        edges: Pairs of rows to be joined by lines.
    """

    def __init__(self, host: Simulation) -> None:
        self.sim = Simulation(SimulationSettings(host.dims, host.seed, host.dt, 2**30))
        self.sim.block_fusion(SpringSprites, applies=True)
        self.owners: Array = np.zeros(0, np.int64)
        self.edges = np.zeros((0, 2), np.int32)
        self._lifetime = Lifetime(self.sim)
        self._spawner = Spawner(self.sim, EmitterRows(self.sim))

    def replace(self, groups: Mapping[int, SpriteGroup | None]) -> None:
        """Give some entities new sprites, or none. The sprites of the others stay as they are."""
        is_kept = ~np.isin(self.owners, list(groups))
        owners = [np.where(is_kept, self.owners, _NO_OWNER)]
        edges = [self.edges[is_kept[self.edges[:, 0]]]]
        for entity, group in groups.items():
            if group is not None:
                owners.append(np.full(group.length, entity))
                edges += self._spawn(group)
        self._sort_rows(np.concatenate(owners), np.concatenate(edges))
        self.sim.effects.sweep()

    def _spawn(self, group: SpriteGroup) -> list[Ints]:
        """Add a group's sprites after all the others, and return their edges."""
        effect, count, grid, first_point, signs = group
        rows = np.arange(count, dtype=np.int32) + self.sim.pool.header[ROWS]
        variant = EffectVariant(effect.replace(life=MAX_MAGNITUDE), effect)
        self._spawner.next_burst_number = first_point - 1  # so that each keeps its random look
        self._spawner.burst(variant, (count, count), _ZERO, _ZERO, None, signs)
        if grid is None:
            return []
        rows = rows.reshape(grid[::-1])
        return [np.stack([a[:-1], a[1:]], axis=2).reshape(-1, 2) for a in (rows, rows.T)]

    def _sort_rows(self, owners: Array, edges: Ints) -> None:
        """Put the rows and the edges in entity order, and drop the rows that have no owner."""
        pool = self.sim.pool
        order = np.argsort(owners, kind="stable")[np.count_nonzero(owners == _NO_OWNER) :]
        for column in pool.stored_columns:
            values = pool.column(column, np.int32)
            values[: len(order)] = values[order]
        pool.header[ROWS], pool.header[NEWBORN] = len(order), 0
        self.sim.sources.recount(pool)
        new_rows = np.zeros(len(owners), np.int32)
        new_rows[order] = np.arange(len(order))
        self.owners = owners[order]
        self.edges = new_rows[edges[np.argsort(owners[edges[:, 0]], kind="stable")]]

    def begin_step(self) -> None:
        """Save the sprites' positions as their previous ones."""
        self.sim.tick += 1
        self._lifetime.process()

    def end_step(self) -> None:
        """Add their new positions to their paths, if they are drawn as ribbons."""
        if self.sim.pool.is_stored(c.PATH):
            self.sim.paths.extend()
