"""The particles that spring points are drawn as, so that points can have any look."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tuftfx.components.base.checks import MAX_MAGNITUDE
from tuftfx.components.effect import Effect
from tuftfx.systems.emission.emitter_rows import EmitterRows
from tuftfx.systems.emission.spawner import Spawner
from tuftfx.systems.lifetime import Lifetime
from tuftfx.systems.simulation import Simulation, SimulationSettings
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectVariant
from tuftfx.systems.storage.pool import ROWS
from tuftfx.systems.storage.state import State

_ZERO = (0.0, 0.0, 0.0)


class SpriteGroup(NamedTuple):
    """The sprites of one `SpringPoints`. A `grid` is (columns, rows), to join by lines."""

    effect: Effect
    length: int
    grid: tuple[int, int] | None


class SpringSprites(State):
    """A particle for each spring point, in a simulation apart from the world's own.

    They are born and drawn like any others, but never age, feel no force, and are not counted.
    `edges` holds pairs of rows to be joined by lines.
    """

    def __init__(self, host: Simulation) -> None:
        self.sim = Simulation(SimulationSettings(host.dims, host.seed, host.dt, 2**30))
        self.sim.block_fusion(SpringSprites, applies=True)
        self.edges = np.zeros((0, 2), np.int32)
        self._lifetime = Lifetime(self.sim)
        self._spawner = Spawner(self.sim, EmitterRows(self.sim))

    def rebuild(self, groups: Sequence[SpriteGroup]) -> list[int]:
        """Replace every sprite. Returns the first row of each group."""
        self._lifetime.clear()
        starts, edges = [], [self.edges[:0]]
        for effect, count, grid in groups:
            starts.append(self.sim.pool.header[ROWS])
            variant = EffectVariant(effect.replace(life=MAX_MAGNITUDE), effect)
            self._spawner.next_burst_number = starts[-1]  # so that each keeps its random look
            self._spawner.burst(variant, (count, count), _ZERO, _ZERO)
            if grid:
                rows = np.arange(count, dtype=np.int32).reshape(grid[::-1]) + starts[-1]
                edges += [np.stack([a[:-1], a[1:]], axis=2).reshape(-1, 2) for a in (rows, rows.T)]
        self.edges = np.concatenate(edges)
        return starts

    def begin_step(self) -> None:
        """Save the sprites' positions as their previous ones."""
        self.sim.tick += 1
        self._lifetime.process()

    def end_step(self) -> None:
        """Add their new positions to their paths, if they are drawn as ribbons."""
        if self.sim.pool.is_stored(c.PATH):
            self.sim.paths.extend()
