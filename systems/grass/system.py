"""Keeps the patches, and steps their blades."""

from typing import Any

import numpy as np

from tuftfx.components.grass import GrassPatch
from tuftfx.components.interactors import GlobalWind, LocalWind
from tuftfx.components.planting import SEGMENTS
from tuftfx.systems import threads
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.grass.blade import trace_blades
from tuftfx.systems.grass.contacts import SCRATCH_SIZE
from tuftfx.systems.grass.obstacles import Obstacles
from tuftfx.systems.grass.placing import JUMP_TO_END, JUMP_TO_START, ONLY_NEW, TRAVEL, place_blades
from tuftfx.systems.grass.plot import Ground, Plot
from tuftfx.systems.grass.step import GROUP, step_tufts
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.maths import VEC
from tuftfx.systems.randomness import key_of
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage.filters import ignores
from tuftfx.systems.storage.heap import at_least, new_revision

_TUFTS_A_THREAD = 96


class Grass(System):
    """Every patch's blades lie in one `ground`, so a step is the same few calls for any number.

    Attributes:
        plots: By entity.
        revision: Changes whenever any patch's look may have.
    """

    _scratch = ("_work", "_lists")

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self.ground, self.revision = Ground(sim.dims), 0
        self.plots: dict[int, Plot] = {}
        self._obstacles = Obstacles(sim)
        self._skinned: list[Plot] = []
        self._levels: frozenset[int] = frozenset()
        self._ignored: Array | None = None
        self._surveyed = self._stepped = 0
        self._work = np.zeros((threads.MOST_THREADS, SCRATCH_SIZE), np.float32)
        self._lists = np.zeros(0, np.int32)
        sim.entities.listen(GrassPatch, self._put, self._drop, self._vet)

    def process(self, world: object = None) -> None:
        self._stepped = self.sim.tick
        if not self.plots:
            return
        sim, ground = self.sim, self.ground
        if self._ignored is None or self._surveyed != sim.filters.revision:
            self._ignored, self._surveyed = self._survey(), sim.filters.revision
        self._place(JUMP_TO_START)
        for plot in self._skinned:
            plot.deform(1 / max(sim.until - (sim.tick - 1), 1))
        self._place(TRAVEL)
        colliders, winds = self._obstacles.posed(self._levels), sim.systems[Interactors]
        shapes = sim.systems[Deflectors].shapes
        tables = (
            ground.patches.rows, ground.loads.rows,
            self._ignored, winds.rows_of(GlobalWind), winds.rows_of(LocalWind),
            sim.tracks.heap.rows, colliders, shapes.nodes.rows, shapes.faces.rows,
            shapes.cells.rows, sim.tick, sim.tick * sim.dt, sim.dt, sim.dims,
        )  # fmt: skip
        self._step(tables, colliders)

    def _step(self, tables: tuple[Any, ...], colliders: Array) -> None:
        tufts, room = self.ground.tufts, 3 * len(colliders)
        self._lists = at_least(self._lists, room * threads.MOST_THREADS)
        tables = (tufts.blades, tufts.rows, *tables)

        def step(first: int, last: int, thread: int) -> None:
            step_tufts(first, last, self._work[thread], self._lists[room * thread :], *tables)

        threads.share(step, 0, len(tufts.rows), least=_TUFTS_A_THREAD, align=GROUP)

    def settle(self) -> None:
        """Put new and teleported blades in place, as the next step would, to be seen or read."""
        self._place(self._settling)

    def show_assigned(self) -> None:
        """Take up what was assigned since the last step, short of planting anything again."""
        entities = self.sim.entities
        for watcher in list(entities.changed) if self.plots else ():
            plot = self.plots.get(watcher.entity)
            if plot and plot.component is watcher.component and plot.is_current:
                entities.flush_one(watcher.entity, GrassPatch)

    @property
    def _settling(self) -> int:
        """Earlier in a step than this system, the tracks have moved on and the blades have not."""
        return JUMP_TO_END if self._stepped == self.sim.tick else ONLY_NEW

    def trace(self, slots: Array) -> tuple[Array, Array]:
        """The vertices of some blades and the facings there, each with shape (n, 5, dims)."""
        self.settle()
        rows = np.empty((2, len(slots), SEGMENTS + 1, 3), np.float32)
        trace_blades(self.ground.tufts.blades, slots, *rows.view(VEC)[..., 0])
        vertices, facings = rows[..., : self.sim.dims]
        return vertices, facings

    def _place(self, mode: int) -> None:
        tufts = self.ground.tufts
        place_blades(tufts.blades, tufts.rows, *self._beds(), mode)

    def _beds(self) -> tuple[Array, Array, Array, Array, int, float]:
        """What blades are placed on."""
        sim, ground = self.sim, self.ground
        skins = ground.vertices.rows, ground.corners.rows
        return ground.patches.rows, sim.tracks.heap.rows, *skins, sim.dims, sim.dt

    def _survey(self) -> Array:
        """Note what the patches need. Returns what each ignores, as `[filter class, patch]`."""
        plots, classes = self.plots.values(), self.sim.filters.classes
        self._skinned = [plot for plot in plots if plot.fields["skin"]]
        self._levels = frozenset(plot.fields["refinement"] for plot in plots)
        ignored = np.zeros((len(self.sim.filters.ignored), self.ground.patches.used), bool)
        for (kind, group), number in classes.items():
            for plot in plots:
                ignored[number, plot.number] = ignores(plot.component, kind, group)
        return ignored

    def _put(self, entity: int, it: GrassPatch) -> None:
        plot, self.revision = self.plots.get(entity), new_revision()
        if plot and plot.component is it and plot.is_current:
            surveyed = ("refinement", "interactors", "deflectors")
            if any(getattr(it, name) != plot.fields[name] for name in surveyed):
                self._ignored = None
            plot.refresh()
            return
        key = key_of(self.sim.seed, entity) if it.seed is None else key_of(it.seed)
        self.plots[entity] = Plot(self.ground, it, key, self.sim.tracks.slot(entity))
        if plot:
            plot.release()
        self._ignored = None

    def _vet(self, entity: int, it: GrassPatch) -> None:
        if plot := self.plots.get(entity):
            plot.vet()

    def _drop(self, entity: int) -> None:
        self.plots.pop(entity).release()
        self._ignored, self._skinned, self.revision = None, [], new_revision()
        if not self.plots:
            self._obstacles.forget()
